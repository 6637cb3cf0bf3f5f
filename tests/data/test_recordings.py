import json
import resource
import shutil
import signal
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from tactiled.api.messages import Contact, Frame, Raw, Setup
from tactiled.data.load import load, stream
from tactiled.data.options import DataOptions
from tactiled.data.recorder import Recorder
from tactiled.data.samples import load_samples, one_per_touch
from tactiled.emulator import objects
from tactiled.emulator.served import free_endpoint
from tactiled.errors import DataError
from tactiled.sensor.settings import Sensor
from tests.rig import next_contact, rig

#: Written by release 0.1 from an emulated 4x3 pad: twice a bar on row 1 at 100 kPa, then twice a dot at 200.
FORMAT_1 = Path(__file__).parent / "recording-format-1"
SMALL_PAD = 'rows = "D22-D25"\ncolumns = "A0-A2"\n'
PALM = (1, 16, 16)


@pytest.fixture(scope="module")
def bench():
    with rig() as running:
        yield running


@pytest.fixture
def record(bench, tmp_path):
    started = []

    def start(label, *arguments):
        command = [sys.executable, "-m", "tactiled", "record", "--label", label, "--connect", bench.endpoint]
        process = subprocess.Popen([*command, *arguments], cwd=tmp_path, stdout=-1, stderr=-1, text=True)
        started.append(process)
        assert process.stdout.readline().startswith(f"Recording {label}")
        return process

    yield start
    bench.hand.hold(np.zeros(PALM))
    bench.daemon.wait_status(lambda status: status.touch is None)
    for process in started:
        process.kill()
        process.communicate()


def picture(name, seed=0):
    return objects.press(name, PALM, np.random.default_rng(seed))


def test_a_recording_of_format_1_still_opens():
    samples = load_samples([FORMAT_1])
    truth = np.zeros((4, 1, 4, 3))
    truth[:2, 0, 1, :], truth[2:, 0, 2, 1] = 100, 200
    np.testing.assert_allclose(samples.frames, truth, atol=4)
    assert (samples.labels.tolist(), len(set(samples.groups))) == (["bar", "bar", "dot", "dot"], 2)
    np.testing.assert_allclose(one_per_touch(load([FORMAT_1])).frames, samples.frames, rtol=1e-5)


def test_field_3_a_recording_gives_the_published_pressure_from_raw_counts(bench, record, tmp_path):
    process = record("cup", "--count", "1")
    with bench.client("frame", "contact") as client:
        bench.press(picture("coffee_cup"))
        published = {}
        while not (isinstance(message := client.receive(60), Contact) and message.state == "end"):
            if isinstance(message, Frame):
                published[message.device_time] = message.array
    assert process.wait(60) == 0
    data = load([tmp_path / "recordings"])
    assert len(data) > 50 and data.signature == Sensor().signature()
    np.testing.assert_allclose(data.frames[:, 0], [published[time] for time in data.times], atol=0.01)
    with np.load(next(tmp_path.rglob("000001-1.npz"))) as arrays:
        assert arrays["counts"].shape == (len(data), 16, 16) and arrays["counts"].dtype == np.int16


def test_a_kill_loses_only_the_touch_under_way_and_a_second_run_adds_a_session(bench, record, tmp_path):
    process = record("cup")
    bench.press(picture("coffee_cup"))
    assert process.stdout.readline().startswith("Saved touch 1")
    with bench.client("contact") as client:
        bench.hand.hold(picture("pen"))
        next_contact(client, "start")
        process.kill()
        process = record("ball")  # the pen is still down, and is not a ball
        bench.hand.hold(np.zeros(PALM))
        next_contact(client, "end")
    bench.press(picture("golf_ball"))
    assert process.stdout.readline().startswith("Saved touch 1")
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0
    samples = load_samples([tmp_path / "recordings"])
    assert samples.labels.tolist() == ["cup", "ball"] and len(set(samples.groups)) == 2
    np.testing.assert_allclose(samples.frames[1], picture("golf_ball"), rtol=0.05, atol=4)


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size")
def test_a_full_disk_loses_only_the_touch_under_way(bench, record, tmp_path):
    process = record("cup")
    bench.press(picture("coffee_cup"))
    assert process.stdout.readline().startswith("Saved touch 1")
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (2000, 2000))
    bench.press(picture("coffee_cup", 1))
    assert process.wait(60) == 1
    (line,) = process.stderr.read().splitlines()
    assert "File too large" in line and "1 touch" in line
    assert len(load_samples([tmp_path / "recordings"])) == 1
    assert len(list(tmp_path.glob("recordings/*/*"))) == 3


def test_replay_gives_the_daemon_the_recorded_touches(tactile, tmp_path):
    tactile("train", FORMAT_1, "-o", tmp_path / "m.onnx", "--recipe", "knn")
    lines = tactile("replay", FORMAT_1, "--model", tmp_path / "m.onnx", "--publish", free_endpoint()).stdout
    assert [line.split()[2:5] for line in lines.splitlines()] == [
        [name, "->", name] for name in ("bar", "bar", "dot", "dot")
    ]


def test_replay_refuses_frames_of_another_size(tactile, tmp_path):
    np.savez(tmp_path / "a.npz", frames=np.ones((2, 9, 9)), units="kPa")
    assert "--sensor" in tactile("replay", tmp_path, "--publish", free_endpoint(), fails=True).stderr


def test_other_settings_recompute_a_recording(tmp_path):
    def recomputed(text):
        (tmp_path / "pad.toml").write_text(text)
        return load_samples([FORMAT_1], DataOptions(sensor=str(tmp_path / "pad.toml")))

    original = load_samples([FORMAT_1])
    for text in (
        SMALL_PAD + "flip_rows = true",
        SMALL_PAD.replace("D22-D25", "D25-D22") + "sense_ohm = 4700",
    ):
        turned = recomputed(text)
        np.testing.assert_allclose(turned.frames, original.frames[:, :, ::-1], rtol=1e-4)
        assert turned.signature != original.signature
    stiffer = recomputed(SMALL_PAD + "curve_a_ohm = 456000")
    np.testing.assert_allclose(stiffer.frames.max(), original.frames.max() * 2 ** (1 / 0.97), rtol=1e-3)
    with pytest.raises(DataError, match="other pins"):
        recomputed(SMALL_PAD.replace("A0-A2", "A1-A3"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda session: session.update(version=2, sensor=None), "format 2.*Upgrade"),
        (
            lambda session: session["sensor"].update(flip_rows=True),
            "another calibration or orientation.*--sensor",
        ),
    ],
)
def test_a_session_that_does_not_fit_is_refused_by_name(tmp_path, change, message):
    path = next(Path(shutil.copytree(FORMAT_1, tmp_path / "copy")).glob("*/session.json"))
    change(session := json.loads(path.read_text()))
    path.write_text(json.dumps(session))
    with pytest.raises(DataError, match=message):
        load([tmp_path])


def test_a_zipped_recording_opens_and_a_damaged_touch_is_named(tmp_path):
    assert len(load_samples([shutil.make_archive(tmp_path / "sent", "zip", FORMAT_1)])) == 4
    next(Path(shutil.copytree(FORMAT_1, tmp_path / "copy")).glob("*/000002-1.npz")).write_bytes(b"PK")
    with pytest.raises(DataError, match=r"000002-1\.npz is missing or damaged.*000002\.json"):
        load([tmp_path / "copy"])


def feed_touch(recorder, scans, end, run="a"):
    counts, rest = [40] * 256, [0.0] * 256
    recorder.feed(Contact("palm", 0, run, 1, "start"))
    for seq in range(scans):
        recorder.feed(Raw("palm", 0, run, seq, seq / 500, 1, [16, 16], counts, [640] * 16, rest, 0, 1))
    return recorder.feed(end)


def test_a_long_touch_is_written_and_read_in_bounded_memory(tmp_path):
    peaks = []
    for scans in (4_500, 13_000):
        recorder = Recorder(tmp_path / str(scans), "seat")
        recorder.feed(Setup("palm", 0, "a", Sensor()))
        tracemalloc.start()
        feed_touch(recorder, scans, Contact("palm", 0, "a", 1, "end", "released"))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]
    sizes = [len(piece) for piece in stream([tmp_path / "13000"])]
    assert sum(sizes) == 13_000 and len(sizes) > 1


def test_brushes_and_faults_are_not_saved_and_new_settings_start_a_session(tmp_path):
    recorder = Recorder(tmp_path, "cup")
    recorder.feed(Setup("palm", 0, "a", Sensor()))
    assert "brush" in feed_touch(recorder, 9, Contact("palm", 0, "a", 1, "end", "released", brief=True))
    assert "fault" in feed_touch(recorder, 99, Contact("palm", 0, "a", 1, "end", "fault"))
    assert not list(tmp_path.iterdir())
    assert feed_touch(recorder, 700, Setup("palm", 0, "b", Sensor(flip_rows=True))).ended == "fault"
    feed_touch(recorder, 99, Contact("palm", 0, "b", 1, "end", "released"), run="b")
    flips = [json.loads(path.read_text())["sensor"]["flip_rows"] for path in tmp_path.glob("*/session.json")]
    assert sorted(flips) == [False, True]
