import json
import time

import jsonschema
import numpy as np
import pytest
import zmq

from benchmarks.suites.end_to_end import recognise_through_firmware
from tactiled import Client, Frame, Raw, Status, TactiledError
from tactiled.emulator.hand import press
from tactiled.emulator.served import free_endpoint
from tactiled.sensor.pressure import Converter
from tests.rig import PALM_MODEL, PATIENCE_S, ROOT, firmware, next_contact, next_final, until
from tests.scenes import spots, thing


def subscriber(endpoint, prefix, **options):
    socket = zmq.Context.instance().socket(zmq.SUB)
    for name, value in {"linger": 0, "rcvtimeo": PATIENCE_S * 1000, "rcvhwm": 0, **options}.items():
        setattr(socket, name, value)
    socket.connect(endpoint)
    socket.subscribe(prefix)
    return socket


def schema(name):
    return jsonschema.Draft202012Validator(json.loads((ROOT / f"protocol/schemas/{name}.json").read_text()))


def test_real_traffic_is_one_compact_part_that_fits_its_schema(palm):
    seen = {}
    with subscriber(palm.endpoint, "") as socket:
        socket.recv()
        palm.press(thing())
        while not any(message["state"] == "end" for message in seen.get("contact", ())):
            (data,) = socket.recv_multipart()
            topic, _, body = data.decode().partition(" ")
            assert body.startswith('{"sensor":"palm","time":')
            seen.setdefault(topic, []).append(json.loads(body, parse_constant=pytest.fail))
    assert set(seen) == {"frame", "raw", "contact", "result", "status", "setup"}
    for topic, messages in seen.items():
        for message in messages[:: 1 + len(messages) // 8]:
            schema(topic).validate(message)
    assert [result["final"] for result in seen["result"]] == [False, True]
    assert sum(seen["result"][-1]["probabilities"].values()) == pytest.approx(1, abs=1e-5)
    assert (np.diff([frame["seq"] for frame in seen["frame"]]) == 1).all()
    assert np.diff([frame["device_time"] for frame in seen["frame"]]).max() < 0.1
    assert not schema("frame").is_valid(seen["frame"][0] | {"seq": "one"})


def test_the_control_socket_speaks_plain_json(palm):
    with zmq.Context.instance().socket(zmq.REQ) as socket:
        socket.rcvtimeo = PATIENCE_S * 1000
        socket.connect(palm.daemon.wait_status().control)
        for command in ("status", "setup", "tare", "classify", "result", "explore", "conclude"):
            schema("request").validate({"command": command})
            socket.send_json({"command": command})
            schema("reply").validate(reply := socket.recv_json())
            assert reply["ok"]
        for nonsense in (
            b"",
            b"\xff",
            b"[]",
            b'{"command":"dance"}',
            b'{"command":"tare","sensor":"foot"}',
            b"[" * 100_000,
        ):
            socket.send(nonsense)
            assert socket.recv_json()["error"]


def test_frames_give_force_area_and_centre_and_raw_gives_the_same_pressure(palm):
    with palm.client("frame", "raw") as client:
        palm.press(spots((2, 4, 100), (2, 8, 100)))
        while (frame := client.wait_for(Frame)).array.max() < 95 or frame.array.sum() < 197:
            pass
        raw = client.wait_for(Raw)
        recomputed = Converter(client.setup().settings).pressure(*raw.arrays())
    (pad,) = frame.pads
    assert (frame.shape, frame.calibrated, raw.seq) == ([16, 16], False, frame.seq)
    assert (pad.force_n, pad.area_mm2) == pytest.approx((200 * 3.5**2 / 1000, 2 * 3.5**2), rel=0.03)
    assert pad.centre == pytest.approx((2, 6), abs=0.1)
    assert recomputed[0] == pytest.approx(frame.array, abs=0.01)


def test_field_15_the_newest_frame_wins_however_far_behind_the_reader_is(palm):
    with palm.client("frame") as client:
        first = client.latest()
        palm.press(thing())
        assert client.latest().seq > first.seq + 100 > client.wait_for(Frame).seq
        assert first.age_s > client.latest().age_s > -0.01
        assert abs(client.latest().time - time.time()) < PATIENCE_S


def test_field_16_a_late_subscriber_learns_the_state_and_conflate_works(palm):
    with palm.client("result") as client:
        palm.press(thing("pen"))
        final = next_final(client)
    with subscriber(palm.endpoint, 'status {"sensor":"palm"', conflate=True) as late:
        assert json.loads(late.recv().partition(b" ")[2])["result"]["touch"] == final.touch


def test_a_tare_ends_the_touch_and_zeroes_the_load(palm):
    with palm.client("contact", "result") as client:
        palm.hand.hold(thing())
        next_contact(client, "start")
        client.tare()
        assert next_contact(client, "end").reason == "tare"
        assert client.classify().known is False
        tared = client.latest().seq
        until(lambda: client.latest().seq > tared and client.latest().array.max() < 6)
        palm.hand.hold(spots())
        until(lambda: client.latest().seq > tared + 40)
        palm.press(thing())
        assert next_final(client).label == "golf_ball"


def test_an_exploration_combines_its_own_touches_only(palm, tactile):
    ctl = ("ctl", "--connect", palm.endpoint)
    with palm.client("result") as client:
        palm.hand.hold(thing("pen"))
        until(lambda: client.status().touch)
        tactile(*ctl, "explore")
        palm.hand.hold(spots())
        assert next_final(client).label == "pen"
        until(lambda: client.status().touch is None)
        palm.press(thing("battery", 1), thing("battery", 2))
        assert [next_final(client).exploration.touches for _ in range(2)] == [1, 2]
        verdict = json.loads(tactile(*ctl, "conclude").stdout)
        assert (verdict["label"], verdict["touches"], verdict["finished"]) == ("battery", 2, True)

        client.explore("max", until=0.9)
        palm.press(thing(seed=1), thing(seed=2))
        ended = client.status().exploration
        assert (ended.label, ended.finished, ended.id) == ("golf_ball", True, verdict["id"] + 1)
        assert next_final(client).exploration.finished
        assert next_final(client).exploration is None


def test_switching_model_loses_no_frame_and_a_bad_one_is_refused(palm, tactile, tmp_path):
    (tmp_path / "notes.onnx").write_text("not a model")
    with palm.client("frame") as client:
        palm.hand.hold(thing())
        client.use_model(ROOT / "models/palm-cnn.onnx")
        assert client.status().model.recipe == "cnn"
        with pytest.raises(TactiledError, match="not an ONNX model"):
            client.use_model(tmp_path / "notes.onnx")
        with pytest.raises(TactiledError, match="5x5x5"):
            client.use_model(ROOT / "models/fingertips-desvm.onnx")
        client.use_model(PALM_MODEL)
        assert client.classify().label == "golf_ball"
        last = client.latest().seq
        palm.hand.hold(spots())
        numbers = [client.wait_for(Frame).seq]
        while numbers[-1] < last:
            numbers.append(client.wait_for(Frame).seq)
        until(lambda: client.status().touch is None)
    assert (np.diff(numbers) == 1).all()
    assert json.loads(tactile("ctl", "--connect", palm.endpoint, "status").stdout)["lost"] == 0


def test_watch_draws_the_sensor_and_its_results(palm, tactile):
    palm.hand.play(*(press(thing(), 0.3) for _ in range(8)))
    shown = tactile(
        "watch",
        "--connect",
        palm.endpoint,
        "--seconds",
        2,
        env={"FORCE_COLOR": "1", "TERM": "xterm-256color"},
    )
    until(lambda: palm.hand.idle)
    assert "golf_ball" in shown.stdout
    assert "nominal kPa" in shown.stdout
    assert shown.stdout.count("\x1b[48;5;") > 256


def test_with_no_daemon_the_client_says_so():
    with Client(free_endpoint()) as client, pytest.raises(TactiledError, match="Is tactiled running"):
        client.latest(Status, timeout_s=0.1)


def test_field_18_an_idle_daemon_has_no_thread_that_spins(palm):
    psutil = pytest.importorskip("psutil")
    process = psutil.Process(palm.daemon.process.pid)
    # A spinning thread is runnable whenever we look; how busy the computer is does not matter.
    until(lambda: all(psutil.Process(thread.id).status() == "sleeping" for thread in process.threads()))
    assert process.num_threads() <= 6


def test_the_firmware_names_public_objects_for_a_plain_subscriber(public_data, tactile, tmp_path):
    """A fifth of the acceptance benchmark, which presses all 220."""
    firmware()
    finals, labels = recognise_through_firmware(public_data, tmp_path, every=5)
    assert [result["touch"] for result in finals] == list(range(1, len(labels) + 1))
    assert np.mean([result["label"] == label for result, label in zip(finals, labels, strict=True)]) >= 0.85
