"""What the page can ask for."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from tactiled.api.client import Client
from tactiled.api.messages import Status
from tactiled.errors import ControlError
from tactiled.studio.live import Bulletin
from tactiled.studio.shelf import Shelf
from tactiled.studio.teaching import Teaching
from tactiled.studio.training import Training


class Simulator(NamedTuple):
    """Objects that the user can press on an emulated sensor. `press` is called on a worker thread."""

    names: Sequence[str]
    press: Callable[[str], object]


class Action(msgspec.Struct, forbid_unknown_fields=True):
    do: Literal["tare", "teach", "stop", "edit", "train", "cancel", "use", "explore", "conclude", "press"]
    sensor: str = ""
    label: str | None = None
    touches: list[str] = []
    deleted: bool | None = None


class Studio:
    def __init__(self, endpoint: str, folder: Path, simulator: Simulator | None, key: Path | None) -> None:
        self._connect, self._simulator = partial(Client, endpoint, key=key), simulator
        self._connect(topics=()).close()  # refuses a malformed endpoint or key now
        self.bulletin, self.shelf = Bulletin(), Shelf(folder)
        self.teaching = Teaching(folder, self._connect, self.bulletin, self.show_shelf)
        self.training = Training(folder, self.bulletin, simulated=simulator is not None)
        objects = list(simulator.names) if simulator else []
        self.bulletin.post("studio", {"endpoint": endpoint, "folder": str(folder), "objects": objects})

    def show_shelf(self) -> None:
        self.bulletin.post("shelf", self.shelf.reload())

    def perform(self, action: Action) -> Status | None:
        """Gives the sensor's new status, where the daemon was asked."""
        match action.do:
            case "teach":
                self.teaching.start(action.sensor, self.shelf.spelled(action.label or ""))
            case "stop":
                self.teaching.stop()
            case "edit":
                try:
                    self.shelf.edit(action.touches, action.label, action.deleted)
                finally:
                    self.show_shelf()
            case "cancel":
                self.training.cancel()
            case "press":
                if not self._simulator or not action.label or action.label not in self._simulator.names:
                    raise ControlError("there is no such simulated object. Reload the page.")
                self._simulator.press(action.label)
            case _:
                with self._connect(sensor=action.sensor, topics=()) as daemon:
                    self._ask(daemon, action)
                    return daemon.status()
        return None

    def _ask(self, daemon: Client, action: Action) -> None:
        if action.do in ("train", "use"):
            # What is pressed from here on is being tried, and must not be saved under the last name.
            self.teaching.stop()
        match action.do:
            case "tare":
                daemon.tare()
            case "train":
                self.training.start(daemon.setup().settings)
            case "use":
                daemon.use_model(self.training.latest_model(action.sensor))
            case "explore":
                daemon.explore()
            case "conclude":
                daemon.conclude()

    def close(self) -> None:
        self.training.cancel()
        self.teaching.stop()
