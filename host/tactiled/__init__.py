"""Touch sensing and object recognition for resistive pressure matrices."""

import importlib
import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tactiled.api.client import Client
    from tactiled.api.messages import Contact, Frame, Raw, Result, Setup, Status
    from tactiled.errors import TactiledError

# Otherwise onnxruntime keeps a device identifier and reports usage. It reads this as it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = ["Client", "Contact", "Frame", "Raw", "Result", "Setup", "Status", "TactiledError"]
_HOMES = {"Client": "api.client", "TactiledError": "errors"}


def __getattr__(name: str) -> object:
    # On demand, so that the command line starts without NumPy.
    if name not in __all__:
        raise AttributeError(f"module 'tactiled' has no attribute {name!r}")
    return getattr(importlib.import_module(f"tactiled.{_HOMES.get(name, 'api.messages')}"), name)
