import os
import signal
import socket
import stat
import subprocess
import sys
from pathlib import Path

import pytest
import zmq

from tactiled import Client, Frame, Status, TactiledError
from tactiled.api.requests import GetStatus
from tactiled.emulator.pty import PtyBoard
from tactiled.emulator.served import free_endpoint
from tactiled.link import boards, port
from tests.rig import PALM_MODEL, PATIENCE_S, ROOT, Daemon, make_stand, next_final, rig, until
from tests.scenes import thing


def refusal(*arguments, **options):
    command = [sys.executable, "-m", "tactiled.cli.serve", "--publish", free_endpoint(), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S, check=False, **options)
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    return line


def test_bad_input_gets_one_line(palm, tmp_path):
    (tmp_path / "text").write_text("hello")
    (tmp_path / "typo.toml").write_text(
        '[sensors.a]\nport = "x"\n\n[sensors.b]\nport = "y"\nmodle = "m.onnx"\n'
    )
    assert "no such port" in refusal("--port", tmp_path / "gone")
    assert "not a serial port" in refusal("--port", tmp_path / "text")
    assert "not an ONNX model" in refusal("--port", "x", "--model", tmp_path / "text")
    assert "16x16 sensor, not 5x5x5" in refusal(
        "--port", "x", "--model", PALM_MODEL, "--sensor", "fingertips"
    )
    assert "line 6: `modle` is not a setting. Did you mean `model`" in refusal(
        "--config", tmp_path / "typo.toml"
    )
    assert "service remote" in refusal("--port", "x", "--control", "tcp://*:1")
    assert "is not a socket" in refusal("--port", "x", "--control", f"ipc://{tmp_path}/text")
    assert "cannot listen" in refusal("--port", "x", "--publish", "5556")
    assert (tmp_path / "text").read_text() == "hello"


def test_a_second_daemon_takes_neither_the_port_nor_a_socket(palm):
    before = palm.daemon.wait_status()
    assert "busy" in refusal("--port", palm.board.port)
    assert "in use" in refusal("--port", "x", "--publish", palm.endpoint)
    assert "in use" in refusal("--port", "x", "--control", before.control)
    with palm.client() as client:
        assert (client.status().run, client.status().connected) == (before.run, True)


def test_by_default_only_its_user_and_group_can_command_it(palm):
    psutil = pytest.importorskip("psutil")
    path = Path(palm.daemon.wait_status().control.removeprefix("ipc://"))
    assert stat.S_IMODE(path.stat().st_mode) == 0o660
    listening = [c for c in psutil.Process(palm.daemon.process.pid).net_connections() if c.status == "LISTEN"]
    assert [connection.laddr.ip for connection in listening] == ["127.0.0.1"]


def test_a_model_is_served_without_onnxruntime_s_telemetry(tmp_path):
    with Daemon(
        "--port", tmp_path / "absent", "--wait", "--model", PALM_MODEL, env={"HOME": str(tmp_path)}
    ) as daemon:
        daemon.wait_status(lambda status: status.model)
    assert list(tmp_path.iterdir()) == []


def test_field_20_no_port_is_opened_unless_named_or_flashed(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert "--port" in refusal()
    gripper = boards.Board("/dev/ttyACM0", "Uno", 0x2341, 0x43, "GRIPPER")
    mega = boards.Board("/dev/ttyACM1", "Mega", 0x2341, 0x42, "PALM")
    monkeypatch.setattr(boards, "candidates", lambda: [gripper, mega])
    with pytest.raises(TactiledError, match=r"none was opened.*ttyACM0 \(Uno\), /dev/ttyACM1 \(Mega\)"):
        boards.find_flashed()
    boards.remember(mega.device)
    monkeypatch.setattr(
        boards, "candidates", lambda: [boards.Board("/dev/ttyACM7", "Mega", 0x2341, 0x42, "PALM")]
    )
    assert boards.find_flashed() == "/dev/ttyACM7"
    monkeypatch.setattr(
        boards, "candidates", lambda: [boards.Board("/dev/ttyACM1", "Mega", 0x2341, 0x42, "OTHER")]
    )
    with pytest.raises(TactiledError, match="none was opened"):
        boards.find_flashed()


@pytest.mark.parametrize(
    ("code", "program", "cure"),
    [(13, "", "dialout"), (2, "brltty", "brltty"), (16, "ModemManager", "service install")],
)
def test_field_14_the_cause_is_named_with_its_cure(monkeypatch, code, program, cure):
    def refuse(*_, **__):
        raise port.serial.SerialException(code, "could not open")

    monkeypatch.setattr(port.serial, "Serial", refuse)
    monkeypatch.setattr(port, "is_running", lambda name: name == program)
    with pytest.raises(TactiledError, match=cure):
        port.Port("/dev/ttyUSB0")


def test_it_is_ready_before_the_board_appears_and_feeds_the_watchdog(tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(tmp_path / "notify"))
        manager.settimeout(PATIENCE_S)
        variables = {
            "NOTIFY_SOCKET": str(tmp_path / "notify"),
            "WATCHDOG_USEC": "600000",
            "JOURNAL_STREAM": "1:1",
        }
        with Daemon("--port", tmp_path / "board", env=os.environ | variables) as daemon:
            assert [manager.recv(99) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
            assert "no such port" in daemon.wait_status(lambda status: status.problem).problem
            with PtyBoard(make_stand(), tmp_path / "board"):
                daemon.wait_status()
                daemon.process.terminate()
                until(lambda: manager.recv(99) == b"STOPPING=1")
                daemon.process.wait()
            assert [line[:3] for line in daemon.log.splitlines()] == ["<6>", "<4>", "<6>"]


def test_several_sensors_fail_and_reload_apart(tmp_path):
    config = tmp_path / "tactiled.toml"
    palm = f'[sensors.left]\nport = "left"\nmodel = "{PALM_MODEL}"\n'
    hand = (
        '[sensors.hand]\nport = "hand"\npreset = "fingertips"\nmodel = '
        f'"{ROOT}/models/fingertips-desvm.onnx"\n'
    )
    config.write_text(palm + hand)
    with (
        PtyBoard(make_stand(), tmp_path / "left") as left,
        PtyBoard(make_stand("fingertips"), tmp_path / "hand") as right,
        Daemon("--config", config) as daemon,
    ):
        first = daemon.wait_status(sensor="left")
        daemon.wait_status(sensor="hand")
        with daemon.client("result", "frame", sensor="hand") as client:
            assert client.wait_for(Frame).shape == [5, 5, 5]
            right.stand.hand.hold(thing("cube", shape=(5, 5, 5)))
            assert next_final(client).label == "cube"
        with daemon.client() as client, pytest.raises(TactiledError, match="name one of left, hand"):
            client.tare()
        right.unplug()
        daemon.wait_status(lambda status: not status.connected, "hand")

        for broken, complaint in (
            (palm + "flip_row = true\n", "line 4"),
            (palm.replace("svm", "none"), "no such model"),
        ):
            config.write_text(broken)
            daemon.process.send_signal(signal.SIGHUP)
            until(lambda complaint=complaint: complaint in daemon.log)
        config.write_text(palm.replace("svm", "cnn"))
        daemon.process.send_signal(signal.SIGHUP)
        now = daemon.wait_status(lambda status: status.model.recipe == "cnn", "left")
        assert (now.run, now.lost, now.connected) == (first.run, 0, True)

        config.write_text(palm + "flip_rows = true\n")
        daemon.process.send_signal(signal.SIGHUP)
        daemon.wait_status(lambda status: status.connected and status.run != first.run)
        with daemon.client() as client:
            left.stand.hand.hold(thing())
            until(lambda: client.latest().array == pytest.approx(thing()[0, ::-1], abs=6))


def test_other_machines_need_a_listed_key(tactile, tmp_path):
    config, listen = tmp_path / "tactiled.toml", free_endpoint()
    config.write_text("# mine\n")
    for name in ("robot", "laptop"):
        tactile("service", "remote", name, "--listen", listen, "--config", config, cwd=tmp_path)
    assert config.read_text().startswith("# mine\n")
    assert not any(
        path.stat().st_mode & 0o077 for path in (tmp_path / "robot.key", tmp_path / "keys/server.key_secret")
    )
    with rig("--config", config):
        (tmp_path / "keys/allowed/laptop.key").unlink()
        with (
            Client(listen, key=tmp_path / "laptop.key") as revoked,
            Client(listen) as keyless,
            Client(listen, key=tmp_path / "robot.key") as robot,
        ):
            robot.tare()
            for _ in range(3):
                assert robot.wait_for(Status, PATIENCE_S).connected
            assert revoked.receive(0) is None
            assert keyless.receive(0) is None
            with pytest.raises(TactiledError, match="no answer"):
                revoked.request(GetStatus(), timeout_s=0.5)


def test_a_stalled_subscriber_holds_up_nobody(palm):
    with zmq.Context.instance().socket(zmq.SUB) as stalled, palm.client("result") as client:
        stalled.rcvhwm, stalled.rcvbuf, stalled.linger = 1, 1024, 0
        stalled.connect(palm.endpoint)
        stalled.subscribe("")
        palm.press(thing(), thing("pen"), hold_s=1.5)
        assert [next_final(client).label for _ in range(2)] == ["golf_ball", "pen"]
        assert client.status().lost == 0
