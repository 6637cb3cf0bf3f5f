"""`tactile calibrate`, from measurements to files."""

from pathlib import Path
from typing import Literal

import msgspec

from tactiled.data.files import written
from tactiled.errors import DataError
from tactiled.sensor.settings import load_sensor
from tactiled.tools.calibration.findings import calibration_report
from tactiled.tools.calibration.fit import fit_curves
from tactiled.tools.calibration.loading import measure_loads
from tactiled.tools.calibration.measurements import append_measurements, read_measurements
from tactiled.tools.direct import open_board
from tactiled.training import report_html, report_text


def calibrate(
    measurements: Path | None,
    output: Path,
    per: Literal["pad", "taxel"],
    area_mm2: float | None,
    force: bool,
    port: str | None,
    setup: str | None,
    connect: str,
) -> None:
    if output.suffix != ".json":
        raise DataError(f"{output}: a calibration is a .json file. Name one with -o.")
    page, log = output.with_suffix(".html"), output.with_suffix(".csv")
    for path in (output, page) if measurements else (output, page, log):
        if path.exists() and not force:
            raise DataError(f"{path} exists. Choose another name with -o, or replace it with --force.")
    if measurements:
        sensor = load_sensor(setup or "palm")
    else:
        with open_board(port, setup, connect) as board:
            sensor, measurements = board.sensor, log
            step = 0
            for step, taken in enumerate(measure_loads(board, area_mm2), 1):
                if step == 1:
                    log.unlink(missing_ok=True)
                # Saved as they are taken, so that nothing has to be weighed twice.
                append_measurements(log, taken)
        if not step:
            raise DataError("no load was measured.")

    fit = fit_curves(read_measurements(measurements, sensor.shape), sensor, per)
    report = calibration_report(fit, sensor)
    for path, content in (
        (output, msgspec.json.encode(fit.calibration)),
        (page, report_html.render(report).encode()),
    ):
        with written(path) as file:
            file.write(content)
    report_text.show(report)
    print(
        f"The plots are in {page}. To use the fit, add this to the sensor's settings: "
        f'calibration = "{output}"'
    )
