"""Runs slow jobs off the frame loop, in order, and hands their outcomes back to it."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

Outcome = TypeVar("Outcome")


class Worker:
    def __init__(self, wake: Callable[[], None]) -> None:
        self._wake = wake
        self._pool = ThreadPoolExecutor(1)
        self.pending: deque[tuple[Future[Any], Callable[[Any], None], Callable[[Exception], None]]] = deque()

    def submit(
        self,
        job: Callable[[], Outcome],
        done: Callable[[Outcome], None],
        failed: Callable[[Exception], None],
        quick: bool = False,
    ) -> None:
        """A `quick` job runs here and now if none is waiting: a thread would take longer than it does."""
        if quick and not self.pending:
            _deliver(job, done, failed)
            return
        future = self._pool.submit(job)
        self.pending.append((future, done, failed))
        future.add_done_callback(lambda _: self._wake())

    def collect(self, wait: bool = False) -> None:
        while self.pending and (wait or self.pending[0][0].done()):
            future, done, failed = self.pending.popleft()
            _deliver(future.result, done, failed)

    def close(self) -> None:
        self.collect(wait=True)
        self._pool.shutdown()


def _deliver(
    job: Callable[[], Outcome], done: Callable[[Outcome], None], failed: Callable[[Exception], None]
) -> None:
    try:
        outcome = job()
    except Exception as error:  # A broken model must not stop the frames.
        failed(error)
    else:
        done(outcome)
