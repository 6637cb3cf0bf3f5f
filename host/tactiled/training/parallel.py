"""Runs fits side by side and reports their progress as one."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import TypeVar

from joblib import cpu_count
from threadpoolctl import threadpool_limits

from tactiled.training.task import Progress, part_of

Result = TypeVar("Result")
#: Each fit holds its own tables, so more threads would mostly add memory.
MOST_THREADS = 4


def run_all(jobs: Sequence[Callable[[Progress], Result]], progress: Progress, threads: bool) -> list[Result]:
    if not threads:
        return [job(part_of(progress, i / len(jobs), (i + 1) / len(jobs))) for i, job in enumerate(jobs)]
    done = [0.0] * len(jobs)
    lock, stopped = threading.Lock(), threading.Event()

    def run(index: int) -> Result:
        def report(step: str, share: float) -> None:
            if stopped.is_set():  # a thread cannot be interrupted, so it asks at each step
                raise CancelledError
            with lock:
                done[index] = max(done[index], share)
                progress(step, sum(done) / len(done))

        result = jobs[index](report)
        done[index] = 1
        return result

    # Whole fits share the cores better than BLAS does, and the result no longer depends on their number.
    with threadpool_limits(1), ThreadPoolExecutor(min(cpu_count(), MOST_THREADS)) as pool:
        try:
            return list(pool.map(run, range(len(jobs))))
        finally:
            stopped.set()
