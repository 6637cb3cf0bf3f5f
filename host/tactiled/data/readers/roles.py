"""The names under which files keep what is not a taxel."""

import re

from tactiled.arrays import Floats
from tactiled.data.naming import names_a_column
from tactiled.data.options import DataOptions

#: Earlier names win.
_NAMES = {
    "labels": "label class object classname objectname category target posture gesture objectid classid",
    "groups": "group session recording recordingid subject person participant",
    "touches": "touch touchid grasp graspid",
    "times": "time t timestamp rosbagtimestamp second sec elapsed datetime millis micros ms",
    "units": "unit",
}
_TIME_UNITS = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "ns": 1e-9}
_TIME_UNITS |= {"millis": 1e-3, "micros": 1e-6}


def plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).lower()


def find_roles(names: list[str], options: DataOptions) -> dict[str, int]:
    """Maps a Dataset's field to the place in `names` of the column or array that fills it."""
    places = {plain(name): place for place, name in reversed(list(enumerate(names)))}
    roles = {}
    for role, known in _NAMES.items():
        endings = ("", "s", "es", *(_TIME_UNITS if role == "times" else ()))
        spellings = (name + ending for name in known.split() for ending in endings)
        if (found := next((name for name in spellings if name in places), None)) is not None:
            roles[role] = places[found]
    for role, choice in (("labels", options.label_from), ("groups", options.group_from)):
        if choice is not None and names_a_column(choice):
            roles.pop(role, None)
            if plain(choice) in places:
                roles[role] = places[plain(choice)]
    return roles


def in_seconds(ticks: Floats, name: str) -> Floats:
    """By the unit in a name such as `time_ms` or `Time (ms)`, or else by the size of a Unix time."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[MUN]s$)", " ", name).lower())
    largest = ticks.max(initial=0)
    by_size = next((unit for unit in (1e-9, 1e-6, 1e-3) if largest * unit > 1e9), 1.0)
    return ticks * _TIME_UNITS.get("".join(words[-1:]), by_size)
