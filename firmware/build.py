"""`make firmware`: builds with Debian's toolchain where it is installed, else with PlatformIO's."""

import shutil
import sys
from pathlib import Path

from tactiled.errors import TactiledError
from tactiled.tools.firmware import default_toolchain, run_platformio

BUILD = Path(__file__).parents[1] / "build"

try:
    elf = run_platformio(BUILD / "project", default_toolchain())
except TactiledError as error:
    sys.exit(str(error))
for image in (elf, elf.with_suffix(".hex")):
    print(shutil.copy(image, BUILD))
