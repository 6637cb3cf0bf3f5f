"""The fault campaign. `make faults` runs it at full length."""

import os

LONG = bool(os.environ.get("TACTILED_LONG"))
