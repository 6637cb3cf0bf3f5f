import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.browser import studio
from tactiled.data.samples import load_samples
from tactiled.emulator import objects
from tactiled.emulator.pty import PtyBoard
from tactiled.emulator.served import free_endpoint
from tests.rig import Daemon, make_stand, rig, until

PALM = (1, 16, 16)
#: Simulated object, and the name that it is taught under.
TAUGHT = {
    "golf_ball": "ball",
    "remote_controller": "../<img src=x onerror=alert(1)>",
    "plastic_tongs": "tongs",
}
FORMAT_1 = Path(__file__).parents[1] / "data/recording-format-1"


def thumbnails(page, label):
    return page.get_by_role("region", name=label, exact=True).locator(".thumb")


def colour_at(page, selector, x, y):
    """Of a canvas, at shares of its width and height."""
    read = "(c, [x, y]) => [...c.getContext('2d').getImageData(x * c.width, y * c.height, 1, 1).data]"
    return page.locator(selector).first.evaluate(read, [x, y])


@pytest.mark.timeout(600)
def test_teach_three_objects_train_and_recognise_them(page, tmp_path, tactile):
    rng, folder = np.random.default_rng(11), tmp_path / "taught"
    with rig() as bench:

        def press(name, times=1):
            bench.press(*(objects.press(name, PALM, rng) for _ in range(times)), hold_s=0.2)

        with studio(bench.endpoint, folder) as url:
            page.goto(url)
            page.get_by_role("button", name="Teach it an object").click()
            expect(page.locator("#prompt")).to_contain_text("Nothing has been taught")
            for name, label in TAUGHT.items():
                page.get_by_label("Object name").fill(label)
                page.keyboard.press("Enter")
                expect(page.locator("#prompt")).to_contain_text(f"Recording “{label}”")
                press(name, 7)
                expect(thumbnails(page, label)).to_have_count(7)
                if label != "tongs":
                    page.keyboard.press("Enter")
                    expect(page.locator("#record")).to_have_text("Record")
            press("golf_ball")  # by mistake, as tongs
            expect(thumbnails(page, "tongs")).to_have_count(8)
            until(lambda: colour_at(page, ".thumb canvas", 0.5, 0.5)[3] == 255)

            page.get_by_role("button", name="Train", exact=True).click()
            expect(page.get_by_role("progressbar")).to_be_visible()
            page.get_by_role("button", name="tongs, taken for ball").last.click()
            assert sum(map(int, page.locator("tbody td").all_inner_texts())) == 22
            page.get_by_label("Label", exact=True).fill("Ball")
            page.keyboard.press("Enter")
            expect(thumbnails(page, "ball")).to_have_count(8)
            expect(page.locator("#training")).to_contain_text("have changed")
            thumbnails(page, "ball").first.press("Delete")
            expect(thumbnails(page, "ball")).to_have_count(7)
            assert len(load_samples([folder])) == 21
            page.locator("#bin summary").click()
            page.get_by_role("button", name="ball, deleted").click()
            page.get_by_role("button", name="Restore").click()
            expect(thumbnails(page, "ball")).to_have_count(8)
            page.get_by_role("button", name="Train again").click()
            expect(page.locator(".score")).to_have_text("100%")

        expect(page.locator("#outage")).to_contain_text("The studio has stopped")
        with studio(bench.endpoint, folder) as url:
            page.goto(url)
            page.get_by_role("tab", name="Teach").click()
            expect(page.locator("#objects .thumb")).to_have_count(22)
            page.get_by_role("button", name="Put it to work").click()
            expect(page.locator(".verdict")).to_have_text("Press an object")
            for name, label in TAUGHT.items():
                press(name)
                expect(page.locator("#answer .bars span").first).to_have_text(label)
            bench.press(np.full(PALM, 40.0))
            expect(page.locator(".verdict")).to_have_text("Not something I was taught")

            page.get_by_role("button", name="Start").click()
            expect(page.locator("#explore")).to_have_text("Next object")
            press("golf_ball", 3)
            expect(page.locator("#evidence .detail")).to_contain_text("After 3 touches: ball")
            expect(page.locator(".steps li")).to_have_count(3)
            page.get_by_role("button", name="Next object").click()
            expect(page.locator(".steps li")).to_have_count(0)
            assert page.locator("main img").count() == 0
            page.set_viewport_size({"width": 340, "height": 700})
            for step in "123":
                page.keyboard.press(step)
                assert page.evaluate("document.documentElement.scrollWidth") <= 340

    assert [path.name for path in tmp_path.iterdir()] == ["taught"]
    lines = tactile("predict", max(folder.glob("models/*.onnx")), folder, "--json").stdout.splitlines()
    assert [json.loads(line)["label"] for line in lines] == load_samples([folder]).labels.tolist()


def test_the_map_shows_true_pressure_and_each_outage(page, tmp_path):
    endpoint, frame = free_endpoint(), np.zeros(PALM)
    frame[0, :2, 1:3] = 150
    with studio(endpoint, tmp_path) as url, PtyBoard(make_stand(), tmp_path / "board") as board:
        page.goto(url)
        expect(page.locator("#outage")).to_contain_text(f"Nothing is publishing at {endpoint}")
        with Daemon("--port", board.port, publish=endpoint):
            expect(page.locator("#link")).to_have_text("Live")
            board.stand.hand.hold(frame)
            expect(page.locator("#force")).to_have_text(re.compile(r"7\.[2-5] N"))
            page.locator("#map").focus()
            for key in ("ArrowRight", "ArrowRight", "ArrowDown"):
                page.keyboard.press(key)
            expect(page.locator("#probe")).to_have_text(re.compile(r"Row 1, column 1: 1[45]\d\.\d kPa"))
            box = page.locator("#map").bounding_box()
            page.mouse.move(box["x"] + box["width"] / 2 + 3, box["y"] + box["height"] / 2 + 3)
            expect(page.locator("#probe")).to_have_text("Row 8, column 8: 0.0 kPa")
            page.get_by_role("button", name="Tare").click()
            expect(page.locator("#peak")).to_have_text(re.compile(r"^\d kPa"))
            board.unplug()
            expect(page.locator("#outage")).to_contain_text("The board is not answering")
            expect(page.locator("#force")).to_have_text("–")
            board.plug()
            expect(page.locator("#link")).to_have_text("Live")
        expect(page.locator("#link")).to_have_text("No daemon")


def test_each_sensor_has_its_own_picture_and_touches(page, tmp_path):
    shutil.copytree(FORMAT_1, tmp_path / "taught")
    (tmp_path / "both.toml").write_text(
        '[sensors.hand]\npreset = "fingertips"\nport = "a"\n'
        '[sensors.pad]\nrows = "D22-D25"\ncolumns = "A0-A3"\nport = "b"\n'
    )
    with (
        PtyBoard(make_stand("fingertips"), tmp_path / "a") as hand,
        Daemon("--config", tmp_path / "both.toml") as daemon,
        studio(daemon.endpoint, tmp_path / "taught") as url,
    ):
        page.goto(url)
        page.get_by_label("Sensor", exact=True).select_option("hand")
        expect(page.locator("#facts")).to_contain_text("5 pads of 5 × 5")
        hand.stand.hand.hold(np.eye(5)[0, :, None, None] * np.full((5, 5), 150))
        page.locator("#map").press("ArrowDown")
        expect(page.locator("#probe")).to_have_text(re.compile(r"thumb, row 0, column 0: 1[45]\d"))
        page.keyboard.press("2")
        expect(page.locator("#objects .thumb")).to_have_count(0)
        page.get_by_label("Sensor", exact=True).select_option("pad")
        expect(page.locator("#objects .thumb")).to_have_count(4)
        expect(page.locator("#link")).to_have_text("No board")
        page.get_by_role("button", name="Train", exact=True).click()
        expect(page.locator("#training")).to_contain_text("recorded on other pins")


def test_field_3_the_scale_is_fixed_and_the_smoothing_is_bicubic(page, tmp_path):
    with studio(free_endpoint(), tmp_path) as url:
        page.goto(url)
        shades, ramp = page.evaluate("""async () => {
            const { drawFrame, bicubic } = await import(new URL("page/heatmap.js", document.baseURI));
            const canvas = Object.assign(document.createElement("canvas"), { width: 2, height: 1 });
            const shade = (pressure) => {
                drawFrame(canvas, { shape: [1, 2], pressure }, 300, false);
                return [...canvas.getContext("2d").getImageData(0, 0, 1, 1).data];
            };
            return [[[150, 0], [150, 300], [300, 0]].map(shade), [...bicubic([0, 1, 4, 9, 16, 25], 1, 6, 2)]];
        }""")
    assert shades[0] == shades[1] != shades[2]
    # With a = -0.5, and with no other value, cubic convolution reproduces a parabola.
    assert ramp[3:9] == pytest.approx((np.arange(3, 9) / 2 - 0.25) ** 2)
