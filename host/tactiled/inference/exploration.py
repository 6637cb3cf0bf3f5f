"""Object exploration: one answer from several touches of one object. No I/O and no clock."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np

from tactiled.arrays import Floats
from tactiled.errors import ModelError, SettingsError
from tactiled.inference.model import Prediction

Rule = Literal["sum", "max"]
RULES: tuple[Rule, ...] = get_args(Rule)
#: The least that one touch leaves to any class, so that no single touch rules a class out for good.
LEAST_PROBABILITY = 1e-4


def pool(probabilities: Floats, rule: Rule = "sum") -> Floats:
    """[..., touches, K] to [..., K], scaled to sum to 1: equations 19 and 18 of the palm paper."""
    pooled = probabilities.sum(axis=-2) if rule == "sum" else probabilities.max(axis=-2)
    return pooled / pooled.sum(axis=-1, keepdims=True)


class Exploration:
    """The evidence about one object. Make a new one for the next object, so that nothing carries over.

    `after_touch` is the number of the newest touch so far, finished or not: it may be of the last object.
    With `sure`, the exploration is `done` once `certainty` reaches it; with `max_touches`, after that many.
    """

    def __init__(
        self,
        rule: str = "sum",
        sure: float | None = None,
        max_touches: int | None = None,
        after_touch: int | None = None,
    ) -> None:
        if rule not in RULES:
            raise SettingsError(f"touches cannot be combined by {rule!r}. Choose from {', '.join(RULES)}.")
        if sure is not None and not 0 < sure < 1:
            raise SettingsError(f"a certainty of {sure} cannot be waited for. Give one between 0 and 1.")
        if max_touches is not None and max_touches < 1:
            raise SettingsError(f"an exploration cannot end after {max_touches} touches. Give 1 or more.")
        self.rule: Rule = rule
        self.sure, self.max_touches = sure, max_touches
        self.touches = 0
        self._known_touches = 0
        self._last_touch = after_touch
        self._labels: list[str] = []
        self._pooled = self._log_likelihood = np.zeros(0)

    def add(self, prediction: Prediction, touch: int | None = None, fault: bool = False) -> bool:
        """Takes a touch's final prediction, and says whether it counted.

        It does not if a fault cut it short, if it began before the exploration or has counted already,
        or if the exploration is done.
        """
        stale = touch is not None and self._last_touch is not None and touch <= self._last_touch
        if fault or stale or self.done:
            return False
        if not self.touches:
            self._labels = list(prediction.probabilities)
            self._pooled = self._log_likelihood = np.zeros(len(self._labels))
        elif prediction.probabilities.keys() != set(self._labels):
            raise ModelError("the model changed during the exploration. Start a new exploration.")
        row = np.array([prediction.probabilities[label] for label in self._labels])
        self._pooled = self._pooled + row if self.rule == "sum" else np.maximum(self._pooled, row)
        if prediction.known:
            self._log_likelihood = self._log_likelihood + np.log(row.clip(LEAST_PROBABILITY))
            self._known_touches += 1
        self.touches += 1
        self._last_touch = self._last_touch if touch is None else touch
        return True

    @property
    def answer(self) -> Prediction | None:
        """None before the first touch. It is `known` when at least half of the touches were."""
        if not self.touches:
            return None
        probabilities = dict(zip(self._labels, (self._pooled / self._pooled.sum()).tolist(), strict=True))
        label = self._labels[self._pooled.argmax()]
        return Prediction(label, probabilities[label], self._known, probabilities)

    @property
    def certainty(self) -> float:
        """The chance that the answer is right, if the known touches err independently.

        The answer's confidence cannot serve: it is a mean, so touches that agree never raise it.
        """
        if not self._known:
            return 0.0
        odds = np.exp(self._log_likelihood - self._log_likelihood.max())
        return float(odds[self._pooled.argmax()] / odds.sum())

    @property
    def done(self) -> bool:
        if self.max_touches is not None and self.touches >= self.max_touches:
            return True
        return self.sure is not None and self.certainty >= self.sure

    @property
    def _known(self) -> bool:
        return 0 < self.touches <= 2 * self._known_touches


def combine(predictions: Sequence[Prediction], rule: str = "sum") -> Prediction:
    """The answer from all of these touches of one object."""
    exploration = Exploration(rule)
    for prediction in predictions:
        exploration.add(prediction)
    if (answer := exploration.answer) is None:
        raise ModelError("there are no touches to combine. Give data with at least one.")
    return answer
