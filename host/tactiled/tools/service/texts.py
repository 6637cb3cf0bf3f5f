"""The unit file and the udev rule."""

import os
import re
import stat
import sys
from pathlib import Path

import tactiled
from tactiled.errors import SettingsError
from tactiled.link.boards import Board

FOLDER = Path("etc/tactiled")
CONFIG = FOLDER / "tactiled.toml"
UNIT = Path("etc/systemd/system/tactiled.service")
NETWORK_DROP_IN = Path(f"{UNIT}.d/remote.conf")
USERS = Path("etc/sysusers.d/tactiled.conf")
RULES = Path("etc/udev/rules.d")
#: What the unit's sandbox replaces with empty folders.
HIDDEN = tuple(map(Path, ("/home", "/root", "/run/user", "/tmp", "/var/tmp")))


def unit_text(port_group: str) -> str:
    binds = "\n".join(f"BindReadOnlyPaths={_quoted(path)}" for path in hidden_code())
    template = Path(__file__).with_name("tactiled.service").read_text()
    return template.format(
        python=_quoted(Path(sys.executable)), config=CONFIG, port_group=port_group, binds=binds
    )


def hidden_code() -> list[Path]:
    """The folders that this Python and this package run from, where the sandbox would hide them."""
    places = {Path(sys.prefix), Path(sys.base_prefix), Path(tactiled.__file__).parents[1]}
    link = Path(sys.executable)
    while link.is_symlink():
        link = link.parent / link.readlink()
        places.add(Path(os.path.normpath(link.parent)))
    places |= {place.resolve() for place in places}
    hidden = {place for place in places if any(map(place.is_relative_to, HIDDEN))}
    outermost = sorted(place for place in hidden if not hidden.intersection(place.parents))
    for place in (*outermost, Path(tactiled.__file__)):
        if not place.stat().st_mode & stat.S_IROTH:
            raise SettingsError(f"the service's user could not read {place}. Run: chmod -R o+rX {place}")
    return outermost


def udev_rule(board: Board, name: str) -> str:
    """Matches this one board: by serial number or, lacking one, by the socket that it is in."""
    key, mark = (
        ("ATTRS{serial}", board.serial_number)
        if board.serial_number
        else ("KERNELS", (board.location or "").partition(":")[0])
    )
    # Anything else is special to udev, where `?` stands for any one character.
    mark = re.sub(r"[^\w .:-]", "?", mark)
    return (
        f'SUBSYSTEM=="tty", ATTRS{{idVendor}}=="{board.vendor:04x}", '
        f'ATTRS{{idProduct}}=="{board.product:04x}", '
        f'{key}=="{mark}", SYMLINK+="tactiled/{name}", ENV{{ID_MM_DEVICE_IGNORE}}="1", '
        f'ENV{{ID_MM_PORT_IGNORE}}="1"\n'
    )


def _quoted(path: Path) -> str:
    if re.search(r"""[:"'\\$\x00-\x1f]""", str(path)):
        raise SettingsError(f"systemd cannot run from {str(path)!r}. Install tactiled under a plainer path.")
    return '"' + str(path).replace("%", "%%") + '"'
