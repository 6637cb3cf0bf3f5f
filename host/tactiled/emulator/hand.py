"""What presses on the simulated sensor, and when. Its times are the simulated board's."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from tactiled.arrays import Floats
from tactiled.emulator import objects

GAP_S = 0.25


class Move(NamedTuple):
    seconds: float
    #: kPa [pads, H, W], fixed or as a function of the time into the move.
    pressure: Floats | Callable[[float], Floats]
    label: str | None = None


def press(
    frame: Floats, hold_s: float = 0.8, ramp_s: float = 0.04, gap_s: float = GAP_S, label: str | None = None
) -> list[Move]:
    return [
        Move(ramp_s, lambda time: frame * (time / ramp_s), label),
        Move(hold_s, frame),
        Move(ramp_s, lambda time: frame * (1 - time / ramp_s)),
        Move(gap_s, np.zeros_like(frame)),
    ]


def press_objects(
    shape: tuple[int, int, int], seed: int, hold_s: float, names: list[str] | None = None
) -> Iterator[Move]:
    """Simulated objects in shuffled rounds, at random poses, for ever."""
    rng = np.random.default_rng(seed)
    names = names or objects.names(shape)
    for name in names:
        objects.press(name, shape, rng)  # Refuses an unknown name now, not in the simulation's thread.
    rounds = (name for _ in itertools.count() for name in rng.permutation(names).tolist())
    return (move for name in rounds for move in press(objects.press(name, shape, rng), hold_s, label=name))


class Hand:
    """Other threads may call `play` and `hold` while the simulation runs."""

    def __init__(self, shape: tuple[int, int, int]) -> None:
        self.shape = shape
        self._held: Floats = np.zeros(shape)
        self._plays: deque[Iterator[Move]] = deque()
        self._move: Move | None = None
        self._began = 0.0
        #: Called as each labelled move begins.
        self.on_label: Callable[[str], None] = lambda label: None

    def play(self, *moves: Iterable[Move]) -> None:
        """Queues moves, which are taken only as they are reached."""
        self._plays.append(itertools.chain(*moves))

    def hold(self, frame: Floats) -> None:
        """What lies on the sensor whenever no move does."""
        self._held = frame

    @property
    def idle(self) -> bool:
        return not self._plays

    def at(self, time: float) -> Floats:
        while self._plays and (self._move is None or time >= self._began + self._move.seconds):
            self._began = time if self._move is None else self._began + self._move.seconds
            self._move = next(self._plays[0], None)
            if self._move is None:
                self._plays.popleft()
            elif self._move.label:
                self.on_label(self._move.label)
        if self._move is None:
            return self._held
        pressure = self._move.pressure
        return pressure(time - self._began) if callable(pressure) else pressure
