"""Both stand-ins on the simulated circuit, with the host's whole signal path, in simulated time."""

import msgspec
import numpy as np
import pytest

from tactiled.emulator.bridge import BRIDGES
from tactiled.emulator.device import Adc
from tactiled.emulator.loopback import Loopback
from tactiled.link.wiring import overload_advice
from tactiled.sensor.settings import PRESETS, Sensor, load_sensor
from tests.rig import make_stand
from tests.scenes import relative_error, spots, thing

pytestmark = pytest.mark.parametrize("chip", [False, True], ids=["emulator", "chip"])
MULTIPLEXED_HAND = Sensor(rows="D22-D26", columns="A0:0-15, A9:0-8", mux_select="D4-D7")
OTHERS = [
    MULTIPLEXED_HAND,
    Sensor(rows="D53-D22", columns="A15:0-15, A3:15-0", mux_select="D2, D9, D13, A0", flip_rows=True),
    Sensor(
        rows="D7, A2, D44, D14, D39, D3, D20", columns="A9, A0, A15, A4, A7", transpose=True, mask=((0, 0),)
    ),
    Sensor(rows="D5", columns="A8"),
    Sensor(sense_ohm=10_000),
    Sensor(amplified=True, sense_ohm=2200),
    msgspec.structs.replace(load_sensor("flexitac-16x16"), rows="Q15-Q0", amplified=True),
]


def seen(loop, frame, seconds=0.05):
    loop.stand.hand.hold(frame)
    loop.run(0.03)
    frames = loop.run(seconds)
    while len(frames) < 4:
        frames += loop.run(seconds)
    return np.array([sensed.reading.pressure for sensed in frames[2:]])


@pytest.mark.parametrize(
    "sensor", [*map(load_sensor, PRESETS), *OTHERS], ids=[*PRESETS, *map(str, range(len(OTHERS)))]
)
def test_every_wiring_gives_the_true_picture(chip, sensor):
    loop = Loopback(make_stand(sensor, chip, adc=Adc(1, 2 * (not sensor.pull_up)))).settle()
    rng, layout = np.random.default_rng(5), sensor.layout()
    kpa = rng.uniform(15, 40 if sensor.pull_up else 120, sensor.wire_shape)
    truth = layout.arrange(kpa * (rng.random(kpa.shape) < max(0.15, 1 / kpa.size)))
    if chip:
        loop.stand.device.shortest_settling_us()
    assert relative_error(seen(loop, truth)[-1], truth) < 0.05
    assert not chip or loop.stand.device.shortest_settling_us() >= 5
    assert not seen(loop, truth * 0)[-1].any()


def test_no_pin_is_driven_until_the_wiring_is_told(chip):
    stand = make_stand(chip=chip)
    assert b"".join(stand.step(0.01, b"", 500_000) for _ in range(30))
    assert stand.device.driven_pins() == set()
    Loopback(stand).settle()
    assert stand.device.driven_pins() == set(range(22, 38))


@pytest.mark.parametrize("material", ["paper", "velostat"])
def test_field_1_and_2_no_ghost_and_no_dimming(chip, material):
    loop = Loopback(make_stand(chip=chip, material=material)).settle()
    assert not seen(loop, spots((3, 3, 300), (3, 12, 300), (12, 3, 300)))[:, 0, 12, 12].any()
    alone = seen(loop, spots((8, 8, 50)))[:, 0, 8, 8].mean()
    crowded = seen(loop, spots((8, 8, 50), (slice(0, 6), 8, 200), (8, slice(10, 15), 200)))[:, 0, 8, 8].mean()
    assert (alone, crowded) == pytest.approx((50, 50), rel=0.03)


def test_field_3_the_scale_is_fixed(chip):
    loop = Loopback(make_stand(chip=chip)).settle()
    assert seen(loop, thing()).sum(axis=(1, 2, 3)).mean() == pytest.approx(thing().sum(), rel=0.03)
    assert seen(loop, thing() / 2).sum(axis=(1, 2, 3)).mean() == pytest.approx(thing().sum() / 2, rel=0.03)


@pytest.mark.parametrize("noise", [0.5, 4.0])
def test_field_5_thresholds_come_from_the_noise(chip, noise):
    loop = Loopback(make_stand(chip=chip, material="velostat", adc=Adc(noise))).settle()
    assert loop.stream.path.rest.noise_counts == pytest.approx(noise, rel=0.2)
    loop.run(0.5)
    assert not loop.touch_events
    assert seen(loop, spots((5, 5, 4 * max(noise, 0.8))))[:, 0, 5, 5].all()


def test_a_light_touch_shows_beside_a_heavy_press_on_its_column(chip):
    loop = Loopback(make_stand(chip=chip, material="velostat")).settle()
    heavy = spots((slice(0, 4), 6, 250))
    assert not seen(loop, heavy)[:, 0, 10, 6].any()
    assert seen(loop, heavy + spots((10, 6, 12)))[:, 0, 10, 6].mean() == pytest.approx(12, abs=1.5)


@pytest.mark.parametrize(("bridge", "baud"), [("clean", 1_000_000), ("16u2", 500_000)])
def test_field_11_the_speed_is_tested_and_then_nothing_is_lost(chip, bridge, baud):
    loop = Loopback(make_stand(chip=chip, bridge=BRIDGES[bridge]())).settle()
    assert len(seen(loop, np.full((1, 16, 16), 100.0), 0.8)) > 140
    session = loop.stream.session
    assert (session.baud, session.counters.lost, session.counters.corrupt) == (baud, 0, 0)


def test_an_overloaded_row_is_released_and_the_named_resistor_cures_it(chip):
    crush = np.full((1, 16, 16), 220.0)
    loop = Loopback(make_stand(chip=chip)).settle()
    loop.stand.hand.hold(crush)
    loop.run(0.15)
    assert not chip or loop.stand.device.driven_pins() == set()
    advice = overload_advice(Sensor(), *msgspec.structs.astuple(loop.troubles[0]))
    loop.stand.hand.hold(thing())
    loop.run(0.6)
    assert len(loop.run(0.1)) > 30

    cured = Loopback(make_stand(Sensor(series_ohm=float(advice.rpartition("= ")[2][:-1])), chip)).settle()
    assert relative_error(seen(cured, crush, 0.2).mean(axis=0), crush) < 0.05
    assert not cured.troubles
