"""Finds the models and firmware sources that ship with the package."""

from pathlib import Path


def bundled(name: str) -> Path:
    """`name` is a path from the top of the repository; a wheel carries those under `bundled/`."""
    package = Path(__file__).parent
    in_wheel = package / "bundled" / name
    return in_wheel if in_wheel.exists() else package.parent.parent / name
