import numpy as np
import pytest
from sklearn.model_selection import cross_val_predict
from sklearn.svm import SVC

from tactiled.training.recipes import evolution
from tactiled.training.recipes.desvm import BOUNDS, Accuracy, search
from tactiled.training.task import make_task


def test_the_schedules_are_the_papers_lines():
    assert [evolution.mutation_factor(g) for g in (0, 25, 50)] == pytest.approx([1.0, 0.6, 0.2])
    assert [evolution.crossover_rate(g) for g in (0, 25, 50)] == pytest.approx([0.1, 0.5, 0.9])


def test_evolution_finds_the_top_of_a_rugged_landscape_within_its_budget():
    tried = []

    def rastrigin(point, _to_beat):
        tried.append(point)
        return -np.sum((point - 1) ** 2 - 10 * np.cos(2 * np.pi * (point - 1)))

    history = list(evolution.evolve(rastrigin, np.array([[-5.0, 5.0]] * 2), np.random.default_rng(0)))
    population, scores = history[-1]
    np.testing.assert_allclose(population[scores.argmax()], 1, atol=0.02)
    assert len(tried) == 50 * 51 and np.abs(tried).max() <= 5
    assert (np.diff([scores for _, scores in history], axis=0) >= 0).all()


def test_the_fitness_with_its_short_cuts_is_cross_validated_accuracy(clouds):
    task = make_task(clouds())
    features, folds = task.frames.reshape(60, -1), task.tuning_folds()
    accuracy = Accuracy(features, task.classes, folds)
    for point in [(gamma, cost) for gamma in (-3.0, 0.0, 3.0) for cost in (10.0, 8.0, 3.0, -1.0)]:
        gamma, cost = accuracy.parameters(np.array(point))
        plain = np.mean(
            cross_val_predict(SVC(gamma=gamma, C=cost), features, task.classes, cv=folds) == task.classes
        )
        assert plain - 1e-9 <= accuracy(np.array(point), 1.0) < 1
        assert accuracy(np.array(point), plain - 0.01) == pytest.approx(plain)


def test_the_search_finds_a_gamma_that_the_default_misses(clouds):
    task = make_task(clouds(classes=2, each=60))
    stripes = np.column_stack([np.arange(120) // 2 % 4 * 2 + task.classes, np.zeros(120)]).astype(np.float32)
    stripes += np.random.default_rng(0).normal(0, 0.05, stripes.shape)
    assert SVC().fit(stripes, task.classes).score(stripes, task.classes) < 0.8
    for gamma_only in (True, False):
        found = search(stripes, task, gamma_only)
        assert (
            SVC(gamma=found.gamma, C=found.cost).fit(stripes, task.classes).score(stripes, task.classes) == 1
        )
        assert len(found.best) == 51 and found.mean[0] < found.mean[-1] <= found.best[-1]
        assert found.cost == 1 if gamma_only else np.log2(found.cost) <= BOUNDS[1, 1]
