"""Public images, pressed on the simulated circuit, through the real firmware and daemon to a subscriber."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import zmq

from benchmarks.measure import FIRMWARE, PUBLIC_DATA, Row
from tactiled.emulator.chip import SimulatedChip
from tactiled.emulator.device import Adc
from tactiled.emulator.hand import press
from tactiled.emulator.pty import PtyBoard
from tactiled.emulator.served import free_endpoint, start_daemon
from tactiled.emulator.stand import Stand
from tactiled.sensor.settings import Sensor

SEED = 2027


def recognise_through_firmware(
    data: Path, folder: Path, every: int = 1
) -> tuple[list[dict[str, Any]], list[str]]:
    """Every final result, and the labels of what was pressed."""
    images = np.load(data / "taislab-22/16x16-kpa.npz")
    frames, labels, rng = images["frames"], images["labels"], np.random.default_rng(SEED)
    by_class = np.array([rng.permutation(np.flatnonzero(labels == label)) for label in np.unique(labels)])
    taught, pressed = by_class[:, :40].ravel(), by_class[:, 40:].ravel()[::every]
    np.savez(folder / "taught.npz", frames=frames[taught], labels=labels[taught], units="kPa")
    train = [sys.executable, "-m", "tactiled", "train", "taught.npz", "-o", "model.onnx"]
    subprocess.run(train, cwd=folder, check=True, capture_output=True)

    stand, endpoint = Stand(Sensor(), SimulatedChip(Sensor(), Adc(), FIRMWARE, seed=SEED)), free_endpoint()
    socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.SUB)
    with PtyBoard(stand) as board, socket:
        daemon = start_daemon("--port", board.port, "--model", folder / "model.onnx", "--publish", endpoint)
        try:
            socket.rcvtimeo = 60_000
            socket.connect(endpoint)
            socket.subscribe("result ")
            socket.subscribe("status ")
            while b'"connected":true' not in socket.recv():
                pass
            stand.hand.play(*(press(frames[index][None], hold_s=0.4) for index in pressed))
            finals, quiet_statuses = [], 0
            while quiet_statuses < 2:
                topic, _, body = socket.recv().partition(b" ")
                if topic == b"result" and (result := json.loads(body))["final"]:
                    finals.append(result)
                quiet_statuses += topic == b"status" and stand.hand.idle
        finally:
            daemon.terminate()
            daemon.wait()
    return finals, labels[pressed].tolist()


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        finals, labels = recognise_through_firmware(PUBLIC_DATA, Path(folder))
    touches = [result["touch"] for result in finals]
    once = sum(touches.count(touch) == 1 for touch in range(1, len(labels) + 1)) - max(
        len(finals) - len(labels), 0
    )
    right = sum(result["label"] == label for result, label in zip(finals, labels, strict=False))
    yield Row(
        "Touches with exactly one final result", once, f"of {len(labels)}", "simulated", at_least=len(labels)
    )
    yield Row("Held-out taislab-22 images named", 100 * right / len(labels), "%", "simulated", at_least=92)
