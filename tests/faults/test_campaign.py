import random

import numpy as np
import pytest

from tactiled.emulator.loopback import Loopback
from tactiled.link import wiring
from tactiled.link.session import Session, Stamped
from tactiled.sensor.settings import Sensor
from tactiled.wire import packets, slip
from tactiled.wire.codec import encode
from tactiled.wire.frames import encode_frame
from tests.faults import LONG
from tests.rig import make_stand
from tests.scenes import damage, relative_error, thing

both = pytest.mark.parametrize("chip", [False, True], ids=["emulator", "chip"])


def test_no_damaged_frame_is_delivered_wrong_and_every_loss_is_counted():
    session = Session(setup := wiring.configuration(Sensor()), 500_000, 0)
    chance, rng, total = random.Random(11), np.random.default_rng(11), 1_000_000 if LONG else 20_000
    shape = (setup.rows, setup.columns)
    pictures = [
        np.where(rng.random(shape) < share, rng.integers(0, 200, shape), -1)
        for share in np.linspace(0, 1, 97)
    ]
    bodies = [encode_frame(0, 0, 0, counts, counts.clip(0).sum(axis=0) % 1024)[7:] for counts in pictures]
    # Both counters wrap early on.
    first_seq, first_us, delivered = 60_000, 2**32 - 5_000_000, []
    session.feed(encode(packets.Hello(packets.VERSION, 0, first_us, 0, 0, 0, 0)), 0)
    session.feed(encode(packets.Ack(1, 0)), 0)
    frames = total * 11 // 10 + 1
    for index in range(frames):
        head = packets.FrameHead.LAYOUT.pack(
            3, (first_seq + index) % 2**16, (first_us + index * 2500) % 2**32, 0, 0, 0
        )
        line = slip.wrap(head[:7] + bodies[index % 97])
        line = damage(line, chance) if index % 11 else line
        cut = chance.randrange(len(line) + 1)
        for event in (*session.feed(line[:cut], index / 400), *session.feed(line[cut:], index / 400)):
            assert isinstance(event, Stamped)
            delivered.append(number := event.seq - first_seq)
            assert np.array_equal(event.scan.counts, pictures[number % 97])
            assert round(event.device_time * 1e6) == first_us + number * 2500
    assert set(delivered) >= set(range(0, frames, 11))
    assert len(delivered) + session.counters.lost == frames
    assert session.counters.corrupt >= 0.95 * session.counters.lost > 0.85 * total


@both
@pytest.mark.parametrize("seed", range(20) if LONG else [3])
def test_frames_are_right_through_any_mix_of_faults_and_back_within_a_second(chip, seed):
    chance, truth = random.Random(seed), thing()
    loop = Loopback(make_stand(chip=chip, seed=seed)).settle()
    stand, heard = loop.stand, []
    stand.hand.hold(truth)
    loop.run(0.05)
    faults = {
        "noise": lambda data: damage(data, chance) if data and chance.random() < 0.1 else data,
        "silence": lambda data: b"",
        "garbage": lambda data: chance.randbytes(40),
        "replay": lambda data: heard.pop(0) if heard else b"",
        "reset": lambda data: stand.device.reset() or b"",
    }
    for name in chance.sample([*faults] * 2, 10):
        stand.damage = faults[name]
        frames = loop.run(chance.choice((0.01, 0.2, 0.7)))
        stand.damage = lambda data: heard.append(data) or data
        recovery = loop.run(1.0)
        assert recovery, name
        assert recovery[-1].stamped.host_time > stand.time - 0.1, name
        assert all(relative_error(frame.reading.pressure, truth) < 0.05 for frame in frames + recovery), name


@both
def test_field_11_errors_at_the_fast_speed_make_it_fall_back_for_good(chip):
    loop, chance = Loopback(make_stand(chip=chip)).settle(), random.Random(2)
    session = loop.stream.session
    assert session.baud == 1_000_000
    loop.stand.hand.hold(thing())
    loop.stand.damage = lambda data: (
        damage(data, chance) if data and session.baud > 500_000 and chance.random() < 0.05 else data
    )
    loop.run(1.5)
    lost = session.counters.lost
    assert len(loop.run(1)) > 300
    assert (session.baud, session.counters.lost) == (500_000, lost)


def test_field_12_replayed_frames_are_dropped():
    loop, heard = Loopback(make_stand()).settle(), []
    loop.stand.hand.hold(thing())
    loop.stand.damage = lambda data: heard.append(data) or data
    last = loop.run(0.1)[-1].stamped.seq
    loop.stand.damage = lambda data: data + heard.pop(0)
    numbers = [frame.stamped.seq for frame in loop.run(0.1)]
    assert numbers == list(range(last + 1, last + 1 + len(numbers)))
    assert loop.stream.session.counters.repeated > 30


def test_the_host_is_silent_until_a_hello_that_it_understands():
    session = Session(wiring.configuration(Sensor()), 1_000_000, 0)
    session.feed(b"Hello from another sketch\r\n" * 50 + encode(packets.Ack(1, 0)), 0)
    session.feed(slip.wrap(bytes([packets.Hello.ID, packets.VERSION + 1])), 0)
    assert session.take_outgoing() == b""
    assert "tactile flash" in session.refusal
    session.feed(encode(packets.Hello(packets.VERSION, 0, 0, 0, 0, 0, 0)), 1)
    assert session.take_outgoing()
