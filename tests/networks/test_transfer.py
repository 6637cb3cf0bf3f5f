import numpy as np
import pytest

from benchmarks.suites.nineteen_networks import check, save_random_weights
from tactiled.errors import DataError, ModelError
from tactiled.training.networks import recipes
from tactiled.training.networks.catalog import NETWORKS
from tactiled.training.networks.options import read_options
from tactiled.training.recipe import find_recipe
from tactiled.training.task import make_task

torch = pytest.importorskip("torch")


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    path = tmp_path_factory.mktemp("weights") / "squeezenet.pth"
    save_random_weights("squeezenet", path)
    return path


def fit(name, data, **options):
    return find_recipe(name, options).fit(make_task(data, options=options))


@pytest.mark.parametrize("name", ["squeezenet", "shufflenet", "resnet18"])
def test_a_network_of_each_library_learns_and_its_export_matches(name, tmp_path):
    result = check(name, tmp_path)
    assert result.percent >= 80 and result.difference < 0.001
    assert b"site-packages" not in (tmp_path / "model.onnx").read_bytes()


def test_the_schedule_and_rates_are_the_papers():
    from tactiled.training.networks.transfer import learning_rate

    assert [learning_rate(1, epoch) for epoch in (0, 7, 8, 16, 29)] == pytest.approx([1, 1, 0.1, 0.01, 0.001])
    rates, counts = np.unique([network.learning_rate for network in NETWORKS.values()], return_counts=True)
    assert (rates.tolist(), counts.tolist()) == ([1e-5, 1e-4, 1e-3, 1e-2], [1, 4, 4, 10])


def test_a_frozen_network_keeps_its_weights_and_sees_each_frame_once(touches, weights, monkeypatch):
    from tactiled.training.networks.extractor import Extractor

    seen, original = [], Extractor.images
    monkeypatch.setattr(
        Extractor, "images", lambda self, frames: seen.extend(frames) or original(self, frames)
    )
    data = touches(["golf_ball", "pen"])
    for _ in range(2):
        fitted = fit("squeezenet", data, weights=weights.parent, frozen=True, resolution=48)
    assert len(seen) == len(data)
    given = torch.load(weights)
    assert all(
        torch.equal(given[key], kept.cpu()) for key, kept in fitted.extractor.backbone.state_dict().items()
    )
    fresh = touches(["golf_ball", "pen"], seed=1)
    assert fitted.predict(fresh.frames)[0].argmax(axis=1).tolist() == [0] * 12 + [1] * 12


def test_the_search_keeps_the_rate_that_validates_best(touches, weights):
    data = touches(["golf_ball", "coffee_cup"], each=30)
    details = fit(
        "squeezenet", data, weights=weights, learning_rate="search", resolution=32, epochs=8
    ).details
    tried = details["validation_accuracy"]
    assert {"1e-05", "0.0001", "0.001"} <= set(tried) and len(set(tried.values())) > 1
    assert tried[f"{details['learning_rate']:g}"] == max(tried.values())


def test_weights_are_read_from_safetensors_with_any_classifier(weights, tmp_path):
    from safetensors.torch import save_file

    from tactiled.training.networks.backbones import pretrained

    state = torch.load(weights) | {"classifier.1.bias": torch.zeros(365)}
    save_file(state, tmp_path / "places.safetensors")
    loaded = pretrained("squeezenet", tmp_path / "places.safetensors").state_dict()
    assert torch.equal(loaded["features.0.weight"], state["features.0.weight"])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda state: dict(list(state.items())[1:]), "lacks features.0.weight"),
        (lambda state: state | {"features.99.weight": torch.zeros(1)}, "extra features.99.weight"),
        (lambda state: state | {"features.0.bias": torch.zeros(1)}, "wrong size"),
        (lambda state: torch.nn.Linear(1, 1), "neither safetensors nor plain"),
        (lambda state: [1, 2], "does not hold weights"),
    ],
)
def test_other_weights_are_an_error_not_a_random_start(damage, cause, weights, touches, tmp_path):
    torch.save(damage(torch.load(weights)), tmp_path / "other.pth")
    with pytest.raises(ModelError, match=cause):
        fit("squeezenet", touches(each=2), weights=tmp_path / "other.pth")


def test_missing_weights_are_an_error(touches, tmp_path, monkeypatch):
    def unreachable(*_):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", unreachable)
    data = touches(each=2)
    with pytest.raises(ModelError, match=r"hub has no weights for places365-googlenet\. Pass --weights"):
        fit("places365-googlenet", data)
    with pytest.raises(ModelError, match=r"could not be fetched.*--weights"):
        fit("resnet18", data)
    with pytest.raises(ModelError, match="no such weights file"):
        fit("resnet18", data, weights=tmp_path / "absent.pth")


def test_without_pytorch_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setattr(recipes, "find_spec", lambda _: None)
    with pytest.raises(DataError, match="pip install torch"):
        find_recipe("cnn")


@pytest.mark.parametrize(
    "wrong",
    [
        {"resolution": 513},
        {"resolution": "64x"},
        {"learning_rate": "nan"},
        {"learning_rate": "fast"},
        {"epochs": 0},
        {"frozen": True, "epochs": 3},
    ],
)
def test_wrong_options_are_refused(wrong):
    with pytest.raises(DataError):
        read_options(wrong)
