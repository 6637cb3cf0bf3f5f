"""A sensor's model at work: results for touches, and explorations over several."""

import functools
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tactiled.api.messages import ModelInfo, Result, Verdict
from tactiled.api.requests import Explore
from tactiled.arrays import Floats
from tactiled.daemon.worker import Worker
from tactiled.errors import ControlError
from tactiled.inference.exploration import Exploration
from tactiled.inference.model import Model, Prediction
from tactiled.sensor.grasp import Sample, window_frame
from tactiled.sensor.settings import Sensor
from tactiled.sensor.touches import Grasped

#: A model this quick runs between two frames.
QUICK_S = 0.001
Stamp = tuple[str, float, str]  # sensor, time, run
Failed = Callable[[Exception], None]


class Served(NamedTuple):
    info: ModelInfo
    classify: Callable[[Floats], Prediction]
    quick: bool


def load_served(path: str, sensor: Sensor, scale: float | None, content: bytes | None = None) -> Served:
    model = Model(path, content)
    classify = model.for_sensor(sensor.signature(), scale)
    began = time.thread_time()
    classify(np.ones(sensor.shape, np.float32))
    info = ModelInfo(path, list(model.card.labels), model.card.recipe, model.card.simulated)
    return Served(info, classify, time.thread_time() - began < QUICK_S)


class Recogniser:
    def __init__(self, served: Served | None, worker: Worker, publish: Callable[[Result], None]) -> None:
        self.served, self.worker, self._publish = served, worker, publish
        self.last: Result | None = None
        self.verdict: Verdict | None = None
        self.problem: str | None = None
        self._exploration: Exploration | None = None
        self._foreseen: tuple[Sequence[Sample], Callable[[], Prediction]] | None = None

    def use(self, served: Served | None) -> None:
        if served and self.served and served.info.labels != self.served.info.labels:
            self._finish()
        self.served, self.problem, self._foreseen = served, None, None

    def foresee(self, window: Sequence[Sample]) -> None:
        """Runs the model while the grasp is still being confirmed, so that the final result is ready."""
        if (served := self.served) and not self.worker.pending:
            job = functools.cache(lambda: served.classify(window_frame(window)))
            self._foreseen = window, job
            self.worker.submit(job, lambda _: None, lambda _: None, served.quick)

    def on_grasp(self, grasp: Grasped, stamp: Stamp) -> None:
        served = self.served
        if served is None or (self.worker.pending and not grasp.final):
            return

        def done(prediction: Prediction) -> None:
            result = _result(stamp, grasp.touch, grasp.final, prediction, grasp.whole)
            if grasp.final:
                if self._exploration and served is self.served:
                    self._exploration.add(prediction, grasp.touch, fault=not grasp.whole)
                    result.exploration = self._judge(self._exploration, self._exploration.done)
                self.last = result
            self._publish(result)

        def failed(error: Exception) -> None:
            self.problem = f"the model failed on touch {grasp.touch}: {error}"
            even = dict.fromkeys(served.info.labels, 1 / len(served.info.labels))
            done(Prediction(served.info.labels[0], 1 / len(even), False, even))

        foreseen = self._foreseen[1] if self._foreseen and self._foreseen[0] is grasp.window else None
        self.worker.submit(foreseen or (lambda: served.classify(grasp.frame())), done, failed, served.quick)

    def classify(
        self, frame: Floats, stamp: Stamp, touch: int | None, done: Callable[[Result], None], failed: Failed
    ) -> None:
        served = self._require_model()
        self.worker.submit(
            lambda: _result(stamp, touch, False, served.classify(frame), bool(frame.any())),
            done,
            failed,
            served.quick,
        )

    def explore(self, request: Explore, after_touch: int) -> Verdict:
        self._require_model()
        self._exploration = Exploration(request.method, request.until, request.max_touches, after_touch)
        self.verdict = Verdict(
            self.verdict.id + 1 if self.verdict else 1, 0, False, 0.0, None, 0.0, False, {}
        )
        return self.verdict

    def conclude(self, done: Callable[[Verdict | None], None], failed: Failed) -> None:
        """Queues behind the touches still being classified, so that they count."""
        if self.verdict is None:
            raise ControlError("no exploration was started. Start one with `tactile ctl explore`.")
        self.worker.submit(lambda: None, lambda _: done(self._finish()), failed, quick=True)

    def _finish(self) -> Verdict | None:
        return self._judge(self._exploration, True) if self._exploration else self.verdict

    def _judge(self, exploration: Exploration, finished: bool) -> Verdict:
        answer = exploration.answer
        said = (
            (answer.label, answer.confidence, answer.known, answer.probabilities)
            if answer
            else (None, 0.0, False, {})
        )
        number = self.verdict.id if self.verdict else 1
        self.verdict = Verdict(number, exploration.touches, finished, exploration.certainty, *said)
        if finished:
            self._exploration = None
        return self.verdict

    def _require_model(self) -> Served:
        if self.served is None:
            raise ControlError("the daemon has no model. Give it one with `tactile ctl model FILE`.")
        return self.served


def _result(stamp: Stamp, touch: int | None, final: bool, prediction: Prediction, whole: bool) -> Result:
    known = prediction.known and whole
    return Result(
        *stamp, touch, final, prediction.label, prediction.confidence, known, prediction.probabilities
    )
