"""The process that trains for the studio: a Job on its input, and JSON lines of progress on its output."""

import os
import sys
from pathlib import Path

import msgspec

from tactiled.data.files import written
from tactiled.errors import TactiledError
from tactiled.studio.shelf import Shelf
from tactiled.studio.training import Job, Report
from tactiled.training.train import train


def main() -> None:
    job = msgspec.json.decode(sys.stdin.buffer.read(), type=Job)
    model = Path(job.model)
    try:
        keys, samples = Shelf(Path(job.folder)).samples(job.sensor)
        model.parent.mkdir(exist_ok=True)
        summary = train(
            samples, model, progress=lambda step, done: _say(step=step, done=done), simulated=job.simulated
        )
        assert samples.labels is not None
        answers = zip(keys, samples.labels.tolist(), summary.predicted.tolist(), strict=True)
        card = summary.card
        report = Report(job.sensor.name, model.name, card.labels, card.score, card.notes, list(answers))
        with written(model.with_suffix(".json")) as file:
            file.write(msgspec.json.encode(report))
    except (TactiledError, OSError) as error:
        _say(error=str(error))
        sys.exit(1)


def _say(**fields: object) -> None:
    os.write(sys.stdout.fileno(), msgspec.json.encode(fields) + b"\n")


if __name__ == "__main__":
    main()
