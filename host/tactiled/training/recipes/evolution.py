"""Differential evolution as in the DESVM paper: rand/1/bin, with F falling and CR rising linearly."""

from collections.abc import Callable, Iterator

import numpy as np

from tactiled.arrays import Floats

POPULATION = 50
GENERATIONS = 50
F_MAX, F_MIN = 1.0, 0.2
CR_MAX, CR_MIN = 0.9, 0.1

#: The fitness of a point. One that is below the second argument may be reported as any value below it.
Fitness = Callable[[Floats, float], float]


def mutation_factor(generation: int) -> float:
    return (F_MAX - F_MIN) * (GENERATIONS - generation) / GENERATIONS + F_MIN  # eq. 5


def crossover_rate(generation: int) -> float:
    return CR_MIN + (CR_MAX - CR_MIN) * generation / GENERATIONS  # eq. 6


def evolve(fitness: Fitness, bounds: Floats, rng: np.random.Generator) -> Iterator[tuple[Floats, Floats]]:
    """Maximises within `bounds` [D, 2]. Yields each generation and its fitness, from the random first."""
    low, high = bounds.T
    everyone = np.arange(POPULATION)

    def scatter() -> Floats:
        return low + rng.random((POPULATION, len(bounds))) * (high - low)  # eq. 1

    population = scatter()
    scores = np.array([fitness(point, -np.inf) for point in population])
    yield population, scores
    for generation in range(1, GENERATIONS + 1):
        # Three others each, all different: the first three of a random order that puts oneself last.
        r1, r2, r3 = np.argsort(rng.random((POPULATION, POPULATION)) + np.eye(POPULATION))[:, :3].T
        mutants = population[r1] + mutation_factor(generation) * (population[r2] - population[r3])  # eq. 2
        mutants = np.where((mutants < low) | (mutants > high), scatter(), mutants)
        crossed = rng.random(population.shape) <= crossover_rate(generation)
        crossed[everyone, rng.integers(len(bounds), size=POPULATION)] = True
        trials = np.where(crossed, mutants, population)  # eq. 3
        trial_scores = np.array([fitness(*pair) for pair in zip(trials, scores, strict=True)])
        wins = trial_scores >= scores  # eq. 4
        population, scores = np.where(wins[:, None], trials, population), np.where(wins, trial_scores, scores)
        yield population, scores
