"""DESVM's search beside SciPy's, on 350 simulated grasps of 125 taxels, one core each."""

import time
from collections.abc import Iterator

import numpy as np
from joblib import Parallel, delayed
from scipy.optimize import differential_evolution
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks.learning import simulated
from benchmarks.measure import Row
from tactiled.arrays import Floats
from tactiled.training.features.scaling import paper_scaling
from tactiled.training.features.view import extract
from tactiled.training.recipes import desvm, evolution
from tactiled.training.task import make_task

SHAPE = (5, 5, 5)
#: Without it every setting is right every time, and there is nothing to search for.
NOISE_KPA = 40
DRAWS = 8


def compare(seed: int) -> tuple[float, float, float, float]:
    """Seconds and percent right on new grasps: ours, then SciPy's."""
    task, fresh = (
        make_task(simulated(SHAPE, each, seed + offset, NOISE_KPA)) for each, offset in ((70, 0), (600, 1))
    )
    view = paper_scaling(task.frames, "minmax")
    features, folds = extract(view, task.frames), task.tuning_folds()
    unit = desvm.Accuracy(features, task.classes, folds).unit

    def errors(point: Floats) -> float:
        svc = SVC(gamma=unit * 2 ** point[0], C=2 ** point[1])
        return 1 - cross_val_score(svc, features, task.classes, cv=folds).mean()

    def percent(gamma: float, cost: float) -> float:
        svc = SVC(gamma=gamma, C=cost).fit(features, task.classes)
        return 100 * svc.score(extract(view, fresh.frames), fresh.classes)

    with threadpool_limits(1):
        start = time.process_time()
        ours = desvm.search(features, task)
        ours_s = time.process_time() - start
        theirs = differential_evolution(
            errors,
            desvm.BOUNDS,
            maxiter=evolution.GENERATIONS,
            popsize=evolution.POPULATION // len(desvm.BOUNDS),
            tol=0,
            atol=-np.inf,  # it spends the whole budget, as ours does
            polish=False,
            seed=0,
        )
        theirs_s = time.process_time() - start - ours_s
    return (
        ours_s,
        percent(ours.gamma, ours.cost),
        theirs_s,
        percent(unit * 2 ** theirs.x[0], 2 ** theirs.x[1]),
    )


def run() -> Iterator[Row]:
    draws = np.array(Parallel(2)(delayed(compare)(seed) for seed in range(1, 2 * DRAWS, 2)))
    ours_s, ours, theirs_s, theirs = draws.mean(axis=0)
    baseline = f"SciPy {theirs_s:.0f} s of CPU; ours {ours_s:.1f} s"
    yield Row("desvm search on 350x125, speed-up", theirs_s / ours_s, "x", "timed", baseline, at_least=10)
    error = (draws[:, 1] - draws[:, 3]).std(ddof=1) / DRAWS**0.5
    baseline = f"SciPy's choice {theirs:.2f}%; standard error of the difference {error:.2f}"
    yield Row(f"desvm accuracy on 3,000 new grasps, mean of {DRAWS} draws", ours, "%", "simulated", baseline)
