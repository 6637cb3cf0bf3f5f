import ast
import dataclasses
import itertools
import runpy
import shutil
import subprocess
import sys
import types

import numpy as np
import pytest
from rosbags.typesys import Stores, get_typestore

from tactiled.emulator.hand import Move, press
from tests.rig import ROOT, until
from tests.scenes import thing

EXAMPLES = ROOT / "examples"


def pressing(hand, going):
    moves = itertools.cycle([press(thing(), 0.2)])
    hand.play(
        itertools.chain.from_iterable(itertools.takewhile(lambda _: going(), moves)), [Move(0.1, thing() * 0)]
    )


@pytest.mark.parametrize("name", ["subscribe.py", "subscribe_async.py", "subscribe.c", "subscribe.mjs"])
def test_subscribers_print_what_is_pressed(palm, name, tmp_path):
    command = [sys.executable, EXAMPLES / name]
    if name.endswith(".c"):
        command = [tmp_path / "subscribe"]
        subprocess.run(
            ["cc", "-Wall", "-Werror", EXAMPLES / name, "-o", *command, "-lzmq", "-lcjson"], check=True
        )
    elif name.endswith(".mjs"):
        if not (shutil.which("node") and (EXAMPLES / "node_modules").exists()):
            pytest.skip("needs Node.js and `npm install` in examples/; `make test` does both")
        command = ["node", EXAMPLES / name]
    with subprocess.Popen([*command, palm.endpoint], stdout=subprocess.PIPE, text=True) as example:
        pressing(palm.hand, lambda: example.returncode is None)
        line = example.stdout.readline()
        example.terminate()
    until(lambda: palm.hand.idle)
    assert line == "golf_ball\n"


def test_the_ros_bridge_publishes_what_ros_defines(palm, monkeypatch):
    """rclpy is a stand-in here; the message classes and their serialiser are from ROS's definitions."""
    ast.parse((EXAMPLES / "ros2_bridge.py").read_text(), feature_version=(3, 10))
    store, published = get_typestore(Stores.ROS2_HUMBLE), {}
    for name, kind in store.types.items():
        package, _, short = name.partition("/msg/")
        if f"{package}.msg" not in sys.modules:
            monkeypatch.setitem(sys.modules, package, types.ModuleType(package))
            monkeypatch.setitem(sys.modules, f"{package}.msg", types.ModuleType(f"{package}.msg"))
        setattr(sys.modules[f"{package}.msg"], short, kind)

    def publisher(kind, topic, depth):
        def publish(message):
            if hasattr(message, "data"):
                message = dataclasses.replace(message, data=np.frombuffer(message.data, np.uint8))
            copy = store.deserialize_cdr(store.serialize_cdr(message, kind.__msgtype__), kind.__msgtype__)
            published.setdefault(topic, []).append(copy)

        return types.SimpleNamespace(publish=publish)

    def running():
        return len(published.get("tactile/palm/result", ())) < 2

    node = types.SimpleNamespace(
        create_publisher=publisher, declare_parameter=lambda *_: types.SimpleNamespace(value=palm.endpoint)
    )
    nothing = dict.fromkeys(("init", "spin_once", "try_shutdown"), lambda *_, **__: None)
    monkeypatch.setitem(
        sys.modules, "rclpy", types.SimpleNamespace(create_node=lambda _: node, ok=running, **nothing)
    )
    monkeypatch.setitem(
        sys.modules, "rclpy.executors", types.SimpleNamespace(ExternalShutdownException=SystemExit)
    )
    pressing(palm.hand, running)
    runpy.run_path(str(EXAMPLES / "ros2_bridge.py"), run_name="__main__")
    until(lambda: palm.hand.idle)

    assert published["tactile/palm/result"][-1].status[0].message == "golf_ball"
    assert published["diagnostics"][0].status[0].level == 0
    assert {message.status[0].message for message in published["tactile/palm/contact"]} == {"start", "end"}
    image = max(published["tactile/palm/palm/pressure"], key=lambda image: image.data.view("f4").sum())
    assert image.data.view("f4").reshape(image.height, image.width) == pytest.approx(thing()[0], abs=6)
    assert image.header.stamp.sec > 1.7e9
    force_n = min(message.wrench.force.z for message in published["tactile/palm/palm/wrench"])
    assert force_n == pytest.approx(-thing().sum() * 3.5**2 / 1000, rel=0.05)
