"""Runs training in another process at low priority, and keeps what it found beside each model."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from tactiled.errors import ModelError
from tactiled.inference.card import Score
from tactiled.sensor.settings import Sensor
from tactiled.studio.live import Bulletin

REPORT_VERSION = 1


class Job(msgspec.Struct):
    folder: str
    model: str
    sensor: Sensor
    simulated: bool


class Report(msgspec.Struct):
    sensor: str
    model: str
    labels: tuple[str, ...]
    score: Score | None
    notes: tuple[str, ...]
    #: A touch's id, its label, and the answer for it while it was held out ("" if it never was).
    answers: list[tuple[str, str, str]]
    version: int = REPORT_VERSION


class Training:
    def __init__(self, folder: Path, bulletin: Bulletin, simulated: bool) -> None:
        self._folder, self._bulletin, self._simulated = folder, bulletin, simulated
        self._models = folder / "models"
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._post_reports()
        bulletin.post("training", {})

    def start(self, sensor: Sensor) -> None:
        with self._lock:
            if self._process:
                raise ModelError("a model is being trained already. Wait for it, or cancel it.")
            model = self._models / f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{sensor.name}.onnx"
            # -P: a file in the user's folder must not shadow a module. Its own session: Ctrl-C is ours.
            command = [sys.executable, "-P", "-m", "tactiled.studio.trainer"]
            self._process = process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
        os.setpriority(os.PRIO_PROCESS, process.pid, min(os.nice(0) + 10, 19))
        self._bulletin.post("training", {"step": "Reading the touches", "done": 0})
        job = Job(str(self._folder), str(model), sensor, self._simulated)
        threading.Thread(target=self._follow, args=(process, job), daemon=True).start()

    def cancel(self) -> None:
        if process := self._process:
            process.terminate()

    def latest_model(self, sensor: str) -> Path:
        if not (report := self._reports().get(sensor)):
            raise ModelError("no model has been trained for this sensor. Teach two objects, then train.")
        return Path(report.model)

    def _follow(self, process: subprocess.Popen[bytes], job: Job) -> None:
        assert process.stdin and process.stdout
        last = {}
        with suppress(BrokenPipeError), process:
            process.stdin.write(msgspec.json.encode(job))
            process.stdin.close()
            for line in process.stdout:
                with suppress(msgspec.DecodeError):  # a library may print too
                    last = msgspec.json.decode(line, type=dict)
                    self._bulletin.post("training", last)
        if process.wait() not in (0, -signal.SIGTERM) and "error" not in last:
            last = {"error": "training stopped unexpectedly. The terminal that runs the studio says why."}
        self._post_reports()
        self._process = None
        self._bulletin.post("training", last if "error" in last else {})

    def _reports(self) -> dict[str, Report]:
        """The newest for each sensor, among those that can be read and whose model is still there."""
        reports = {}
        for path in sorted(self._models.glob("*.json")):
            with suppress(msgspec.DecodeError, OSError):
                report = msgspec.json.decode(path.read_bytes(), type=Report)
                model = path.with_suffix(".onnx")
                if report.version <= REPORT_VERSION and model.exists():
                    reports[report.sensor] = msgspec.structs.replace(report, model=str(model))
        return reports

    def _post_reports(self) -> None:
        self._bulletin.post("reports", self._reports())
