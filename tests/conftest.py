import subprocess
import sys

import pytest

import tactiled  # noqa: F401  Before any test imports onnxruntime, to switch its telemetry off.
from benchmarks.measure import PUBLIC_DATA


def pytest_addoption(parser):
    parser.addoption("--port", help="also run the board contract against a real Mega on this port")


@pytest.fixture(scope="session")
def public_data():
    if not PUBLIC_DATA.is_dir():
        pytest.skip("the public data sets are absent; set TACTILED_DATA to their folder")
    return PUBLIC_DATA


@pytest.fixture(scope="session")
def tactile():
    """Runs the real command, and fails on a traceback or an unexpected exit status."""

    def run(*arguments, fails=False, **options):
        command = [sys.executable, "-m", "tactiled", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert (done.returncode != 0) == fails, done.stdout + done.stderr
        return done

    return run
