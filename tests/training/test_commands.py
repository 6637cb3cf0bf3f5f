import base64
import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest

from tactiled.training.evaluate import Answers

NAMES = np.array(["<script>alert(1)</script>", "$5 [bold]杯", "two\x1b[2Jlines"])


@pytest.fixture(scope="module")
def folder(tactile, clouds, tmp_path_factory):
    """`data.npz`, with awkward labels, and `m.onnx`, taught on it."""
    folder = tmp_path_factory.mktemp("commands")
    np.savez(folder / "data.npz", frames=clouds(each=8, noise=0.4).frames[:, 0], labels=np.repeat(NAMES, 8))
    said = tactile("train", "data.npz", "-o", "m.onnx", cwd=folder).stdout
    assert re.search(r"Held-out accuracy: \d+\.\d% of 24 samples", said) and "\x1b" not in said
    return folder


def test_predict_gives_a_line_a_frame_in_order(tactile, folder, clouds):
    order = np.random.default_rng(0).permutation(6000)
    np.save(folder / "many.npy", clouds(each=2000, noise=0.1).frames[order, 0])
    answers = [
        json.loads(line)
        for line in tactile("predict", "m.onnx", "many.npy", "--json", cwd=folder).stdout.splitlines()
    ]
    assert [answer["label"] for answer in answers] == NAMES[order // 2000].tolist()
    assert set(answers[0]) == {"label", "confidence", "known", "probabilities"}
    assert sum(answers[0]["probabilities"].values()) == pytest.approx(1)
    assert answers[0]["confidence"] == max(answers[0]["probabilities"].values())


def test_predict_gives_a_line_a_touch_and_explores(tactile, folder, clouds):
    frames = np.repeat(clouds(each=2, noise=0.1).frames, 30, axis=0)
    touches = np.arange(180) // 30
    np.savez(
        folder / "touches.npz",
        frames=frames,
        touches=touches,
        times=np.arange(180) / 100,
        labels=NAMES[touches // 2],
    )
    said = tactile("predict", "m.onnx", "touches.npz", cwd=folder).stdout
    assert "6 of 6 agree" in said and "\x1b" not in said
    lines = tactile(
        "predict", "m.onnx", "touches.npz", "--explore", "max", "--json", cwd=folder
    ).stdout.splitlines()
    assert [(answer["label"], answer["touches"]) for answer in map(json.loads, lines)] == [
        (name, 2) for name in NAMES
    ]


def test_predict_names_a_wrong_shape(tactile, folder):
    np.save(folder / "other.npy", np.ones((3, 4, 4)))
    said = tactile("predict", "m.onnx", "other.npy", cwd=folder, fails=True).stderr
    assert "for a 2x3 sensor, not 4x4" in said and said.count("\n") == 1


def test_the_measures_are_the_papers():
    answers = Answers(truth=np.array([0, 0, 0, 1]), given=np.array([0, 0, 1, 1]), details={})
    assert answers.measures() == pytest.approx([75, (100 + 50) / 2, (200 / 3 + 100) / 2, (80 + 200 / 3) / 2])


def test_evaluate_writes_the_papers_tables_and_a_page_that_stands_alone(tactile, folder):
    arguments = ("data.npz", "--repeats", 2, "--folds", 2, "--json", "--html", "report.html")
    report = json.loads(tactile("evaluate", *arguments, cwd=folder).stdout)
    sections = {section["title"]: section for section in report["sections"]}
    recipes = ["gnb", "knn", "tree", "forest", "plain-svm", "desvm", "auto"]
    assert [row[0] for row in sections["Cross-validation"]["rows"]] == recipes
    for name, accuracy, *_ in sections["Random splits"]["rows"]:
        counts = np.array(sections[f"Confusion: {name}"]["counts"])
        assert 100 * counts.trace() / counts.sum() == pytest.approx(accuracy) and accuracy > 60
    assert len(sections["Convergence: desvm"]["x"]) == 51

    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "<script" not in page and "http:" not in page and "https:" not in page
    pictures = re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', page)
    assert len(pictures) == page.count("src=") == 10
    assert NAMES[1] in "".join(ElementTree.fromstring(base64.b64decode(pictures[-1])).itertext())


def test_evaluate_tests_a_model_and_untaught_classes(tactile, folder, clouds):
    frames = np.concatenate([clouds(each=5, noise=0.1, seed=1).frames, np.full((5, 1, 2, 3), 50)])
    np.savez(folder / "later.npz", frames=frames, labels=np.repeat([*NAMES, "new"], 5))
    report = json.loads(tactile("evaluate", "later.npz", "--model", "m.onnx", "--json", cwd=folder).stdout)
    assert report["sections"][0]["rows"] == [["m.onnx", *[100] * 6]]
    said = tactile("evaluate", "data.npz", "--untaught", 1, "--repeats", 2, cwd=folder).stdout
    assert "AUROC" in said and re.search(r"auto( +\d+\.\d\d){3}", said)
