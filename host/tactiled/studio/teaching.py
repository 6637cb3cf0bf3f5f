"""Records touches under the name that the user gave, on a thread of its own."""

import threading
from collections.abc import Callable
from pathlib import Path

from tactiled.api.client import Client
from tactiled.data.recorder import TOPICS, Recorder
from tactiled.errors import TactiledError
from tactiled.studio.live import Bulletin


class Teaching:
    def __init__(
        self, folder: Path, connect: Callable[..., Client], bulletin: Bulletin, saved: Callable[[], None]
    ) -> None:
        self._folder, self._connect, self._bulletin, self._saved = folder, connect, bulletin, saved
        #: One a sensor, kept so that all that is taught in one sitting is one session.
        self._recorders: dict[str, Recorder] = {}
        self._thread: threading.Thread | None = None
        self._stop, self._lock = threading.Event(), threading.RLock()
        bulletin.post("teaching", {})

    def start(self, sensor: str, label: str) -> None:
        with self._lock:
            self.stop()
            self._folder.mkdir(parents=True, exist_ok=True)
            recorder = self._recorders.setdefault(sensor, Recorder(self._folder))
            recorder.label = label
            self._stop.clear()
            self._thread = threading.Thread(target=self._record, args=(sensor, recorder), daemon=True)
            self._thread.start()

    def stop(self) -> None:
        with self._lock:
            self._stop.set()
            if self._thread:
                self._thread.join()

    def _record(self, sensor: str, recorder: Recorder) -> None:
        state, error = {"sensor": sensor, "label": recorder.label}, None
        try:
            with self._connect(sensor=sensor, topics=TOPICS) as client:
                recorder.attach(client)
                self._bulletin.post("teaching", state)
                for event in recorder.listen(client, self._stop.is_set):
                    if not isinstance(event, str):
                        self._saved()
                    self._bulletin.post(
                        "teaching", state | {"notice": event if isinstance(event, str) else None}
                    )
        except TactiledError as refusal:
            error = str(refusal)
        except OSError as failure:
            error = (
                f"the touch could not be saved in {self._folder}: {failure.strerror}. Earlier ones are safe."
            )
        finally:
            self._bulletin.post("teaching", {"error": error})
