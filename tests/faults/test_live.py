"""Faults under a real daemon."""

import signal

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tactiled import Contact, Frame
from tactiled.emulator.hand import Move
from tactiled.wire import packets, slip
from tests.rig import PALM_MODEL, PATIENCE_S, next_contact, next_final, rig, until
from tests.scenes import spots, thing


def test_unplugging_ends_the_touch_and_replugging_resumes():
    with rig(model=PALM_MODEL) as running, running.client("contact", "result") as client:
        ball = thing()
        running.hand.play([Move(600, lambda time: ball * (0.7 + 0.3 * np.sin(9 * time)))])
        started = next_contact(client, "start")
        running.board.unplug()
        final = next_final(client)
        assert (final.touch, final.known) == (started.touch, False)
        assert client.wait_for(Contact).reason == "fault"
        assert running.daemon.wait_status(lambda status: not status.connected).problem
        running.board.plug()
        assert running.daemon.wait_status().run != started.run


def test_field_12_a_stall_reopens_the_port_and_other_firmware_is_named():
    with rig() as running:
        running.board.hung = True
        assert "silent" in running.daemon.wait_status(lambda status: status.problem).problem
        running.daemon.wait_status(lambda status: "no hello" in status.problem)
        running.board.stand.damage = lambda data: data and slip.wrap(bytes([packets.Hello.ID, 99]))
        running.board.hung = False
        running.daemon.wait_status(lambda status: "protocol 99" in status.problem)
        running.board.stand.damage = lambda data: data
        assert running.daemon.wait_status().problem is None


def test_a_daemon_that_was_stopped_counts_what_it_missed():
    with rig() as running, running.client("frame") as client:
        running.hand.hold(thing())
        first, before = client.wait_for(Frame).seq, running.board.stand.time
        running.daemon.process.send_signal(signal.SIGSTOP)
        until(lambda: running.board.stand.time > before + 2)
        running.daemon.process.send_signal(signal.SIGCONT)
        frames = [client.wait_for(Frame, PATIENCE_S)]
        while frames[-1].seq < first + 1200:
            frames.append(client.wait_for(Frame, PATIENCE_S))
        assert client.status().lost == frames[-1].seq - first - len(frames) > 0


def test_an_overload_is_in_the_status_with_its_cure():
    with rig() as running:
        running.hand.hold(spots((slice(None), slice(None), 250)))
        status = running.daemon.wait_status(lambda status: status.overloads > 1)
        assert "series_ohm = " in status.problem


def test_a_model_slower_than_the_touches_costs_no_frame_and_no_result(tmp_path):
    model = onnx.load(PALM_MODEL)
    for node in model.graph.node:
        node.input[:] = ["late" if name == "frames" else name for name in node.input]
    model.graph.initializer.append(numpy_helper.from_array(np.array([1500, 1500]), "size"))
    chore = [
        helper.make_node("ReduceMin", ["frames"], ["least"], keepdims=0),
        helper.make_node("Expand", ["least", "size"], ["m0"]),
    ]
    chore += [helper.make_node("MatMul", [f"m{step}", "m0"], [f"m{step + 1}"]) for step in range(6)]
    chore += [
        helper.make_node("ReduceMin", ["m6"], ["nothing"], keepdims=0),
        helper.make_node("Add", ["frames", "nothing"], ["late"]),
    ]
    for node in reversed(chore):
        model.graph.node.insert(0, node)
    onnx.save(model, tmp_path / "slow.onnx")
    with rig(model=tmp_path / "slow.onnx") as running, running.client("result") as client:
        running.press(thing(), thing("pen"), thing("battery"), hold_s=0.15)
        finals = [next_final(client) for _ in range(3)]
        assert [(final.touch, final.label) for final in finals] == [
            (1, "golf_ball"),
            (2, "pen"),
            (3, "battery"),
        ]
        assert client.status().lost == 0
