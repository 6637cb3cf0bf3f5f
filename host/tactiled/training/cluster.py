"""Where the repeats of a study run: on this computer's cores, or on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

import joblib

from tactiled.errors import DataError

CONNECT_TIMEOUT_S = 10


@contextmanager
def workers(jobs: int, address: str | None = None) -> Iterator[None]:
    """Inside this, a plain `joblib.Parallel()` uses `jobs` processes (-1: one a core), or that cluster."""
    if address is None:
        if jobs == 0:
            raise DataError("--jobs is 0. Give the number of processes, or -1 for one a core.")
        with joblib.parallel_config(n_jobs=jobs):
            yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise DataError(
            "--cluster needs Dask, which is not installed. Run: pip install distributed"
        ) from None
    try:
        client = Client(address, timeout=CONNECT_TIMEOUT_S)
    except (OSError, ValueError):
        raise DataError(
            f"no Dask scheduler answers at {address}. Give the address that `dask scheduler` printed."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_TIMEOUT_S)
        except TimeoutError:
            raise DataError(f"the cluster has no workers. Start one: dask worker {address}") from None
        with joblib.parallel_config(backend="dask", client=client, n_jobs=-1):
            yield
