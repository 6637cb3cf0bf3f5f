"""DESVM's search beside SciPy's, on 350 simulated grasps of 125 taxels, one core each."""

import time
from collections.abc import Iterator

import numpy as np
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


def run() -> Iterator[Row]:
    task, fresh = (make_task(simulated(SHAPE, each, seed, NOISE_KPA)) for each, seed in ((70, 1), (600, 2)))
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
    baseline = f"SciPy {theirs_s:.1f} s for {theirs.nfev} points; ours {ours_s:.1f} s"
    yield Row("desvm search on 350x125, speed-up", theirs_s / ours_s, "x", "timed", baseline, at_least=10)
    rival = percent(unit * 2 ** theirs.x[0], 2 ** theirs.x[1])
    name = f"desvm accuracy on {len(fresh)} new grasps"
    yield Row(name, percent(ours.gamma, ours.cost), "%", "simulated", f"SciPy's choice {rival:.2f}%")
    baseline = f"SciPy's best {100 * (1 - theirs.fun):.2f}%"
    yield Row("desvm best cross-validated accuracy", 100 * ours.best[-1], "%", "simulated", baseline)
