import pytest

from tests.rig import PALM_MODEL, rig


@pytest.fixture(scope="module")
def palm():
    """One daemon for a module's tests, which leave it untouched and with its model."""
    with rig(model=PALM_MODEL) as running:
        yield running
