"""How often the studio draws a 32x32 sensor, and how old each frame is when it reaches the screen.

The emulator, the daemon, the studio and a Chromium without a GPU share this computer. Its screen
refreshes 60 times a second, which bounds the rate.
"""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from benchmarks.browser import chromium, studio
from benchmarks.measure import Row
from tactiled.emulator import objects
from tactiled.emulator.pty import PtyBoard
from tactiled.emulator.served import free_endpoint, start_daemon
from tactiled.emulator.stand import Stand
from tactiled.sensor.settings import load_sensor

SECONDS = 10
LARGEST_SENSOR = 'rows = "D22-D53"\ncolumns = "A0:0-15, A1:0-15"\nmux_select = "D4-D7"\n'
# A drawing is on the screen by the next refresh, so its age is taken then.
WATCH = """seconds => new Promise(done => {
    const ages = [], map = document.querySelector("#map"), start = performance.now();
    let last, refreshes = 0;
    map.addEventListener("drawn", ({detail: scanned}) => {
        if (scanned !== last) requestAnimationFrame(() => ages.push(Date.now() - 1000 * scanned));
        last = scanned;
    });
    (function count(now) {
        refreshes += 1;
        if (now - start < 1000 * seconds) requestAnimationFrame(count);
        else done([ages, refreshes, (now - start) / 1000]);
    })(start);
})"""


def run() -> Iterator[Row]:
    with ExitStack() as running:
        folder, endpoint = Path(running.enter_context(tempfile.TemporaryDirectory())), free_endpoint()
        (folder / "sensor.toml").write_text(LARGEST_SENSOR)
        sensor = load_sensor(folder / "sensor.toml")
        board = running.enter_context(PtyBoard(Stand(sensor)))
        arguments = ("--port", board.port, "--sensor", folder / "sensor.toml", "--publish", endpoint)
        running.callback(running.enter_context(start_daemon(*arguments)).terminate)
        page = running.enter_context(chromium()).new_page(viewport={"width": 1360, "height": 860})
        page.goto(running.enter_context(studio(endpoint, folder / "recordings")))
        page.wait_for_selector("#link.on")
        board.stand.hand.hold(objects.press("scissors", sensor.shape, np.random.default_rng(0)) / 2)
        for mode in ("Raw", "Bicubic"):
            page.get_by_text(mode, exact=True).click()
            page.wait_for_timeout(2000)
            ages_ms, refreshes, seconds = page.evaluate(WATCH, SECONDS)
            name, scans = f"32x32, {mode.lower()}", page.inner_text("#vitals").split()[0]
            bounds = f"{refreshes / seconds:.0f} refreshes/s, {scans} scans/s"
            yield Row(
                f"{name}: new frames drawn", round(len(ages_ms) / seconds), "/s", "simulated", bounds, 60
            )
            for label, percentile in (("median", 50), ("p99", 99)):
                age_ms = float(np.percentile(ages_ms, percentile))
                yield Row(f"{name}: scan to screen, {label}", age_ms, "ms", "simulated", at_most=50)
