import json

import numpy as np
import pytest

from benchmarks.suites.nineteen_networks import save_random_weights
from tactiled.errors import DataError
from tactiled.training import studies
from tactiled.training.cluster import workers
from tactiled.training.task import make_task
from tactiled.training.trials import Outcome, explored


def tables(sections):
    return {section.title: section for section in sections if hasattr(section, "rows")}


@pytest.fixture(scope="module")
def task(touches):
    return make_task(touches(["battery", "golf_ball", "coffee_cup", "brush"], each=12))


def test_the_studies_agree_with_each_other(task):
    found = tables(studies.run(task, ["networks", "pairs", "touches"], ["gnb", "knn"], [], 3))
    networks, pairs = found["Networks"].rows, found["Pairs"].rows
    assert [row[0] for row in pairs] == ["gnb", "knn", "gnb+knn"]
    for name, least, most, mean, deviation, _, megabytes in networks:
        assert 25 < mean < 100 and least <= mean <= most and deviation >= 0 and megabytes > 0, name
    by_class = np.array([row[1:] for row in found["Accuracy of each class, %"].rows])
    assert by_class.mean(axis=0) == pytest.approx([row[3] for row in networks], abs=0.02)
    touches = found["Accuracy against the number of touches, %"]
    assert touches.columns[1:3] == ["gnb, sum", "gnb, max"]
    assert [row[0] for row in touches.rows] == [1, 2, 3, 4, 5, 6]
    assert touches.rows[0][1::2] == pytest.approx([row[3] for row in pairs], abs=0.02)


def test_explorations_draw_different_touches_of_one_class():
    # One touch in five is wrong and sure of it: it wins any maximum that it is in, and no sum of three.
    own = np.array([[0.0, 1.0]] + [[0.9, 0.1]] * 4)
    outcome = Outcome(np.repeat([0, 1], 5), np.concatenate([own, own[:, ::-1]]))
    assert [explored(outcome, count, "max").percent for count in (1, 3, 5)] == pytest.approx([80, 40, 0])
    assert explored(outcome, 3, "sum").percent == 100


def test_a_dask_cluster_does_the_fits_and_gives_the_same_figures(task):
    distributed = pytest.importorskip("distributed")
    arguments = task, ["pairs"], ["gnb", "knn"], [], 2
    with distributed.LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        with workers(1, cluster.scheduler_address):
            remote = studies.run(*arguments)
        assert cluster.workers[0].state.executed_count >= 4
    assert remote == studies.run(*arguments)


def test_a_user_studies_resolution(tactile, saved, tmp_path):
    pytest.importorskip("torch")
    save_random_weights("squeezenet", tmp_path / "squeezenet.pth")
    done = tactile(
        *("evaluate", saved, "--study", "resolution", "--recipe", "squeezenet", "--resolutions", "4,64"),
        *("--frozen", "--weights", tmp_path, "--repeats", 2, "--jobs", 1, "--json"),
    )
    table = json.loads(done.stdout)["sections"][0]
    coarse, fine = table["rows"]
    assert (coarse[0], fine[0]) == ("4x4", "64x64") and coarse[3] < fine[3]


@pytest.mark.parametrize(
    ("names", "recipes", "resolutions", "cause"),
    [
        (["speed"], ["gnb"], [], "no study is called 'speed'"),
        (["pairs"], ["gnb", "gnb"], [], "two recipes"),
        (["resolution"], ["gnb"], [], "pretrained network"),
        (["touches"], ["gnb"], [32], "--study resolution"),
    ],
)
def test_a_study_that_cannot_be_run_says_why(task, names, recipes, resolutions, cause):
    with pytest.raises(DataError, match=cause):
        studies.run(task, names, recipes, resolutions, 2)
