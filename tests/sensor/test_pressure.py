import numpy as np
import pytest

from tactiled.emulator.circuit import solve_circuit
from tactiled.emulator.hand import Move
from tactiled.emulator.loopback import Loopback
from tactiled.emulator.material import Material
from tactiled.sensor.pressure import Converter, RestLevel
from tactiled.sensor.settings import Sensor
from tactiled.sensor.touches import Ended, Started
from tests.rig import make_stand
from tests.scenes import relative_error, spots, thing


@pytest.mark.parametrize(
    "settings", [{}, {"series_ohm": 150}, {"sense_ohm": 4700}, {"amplified": True, "sense_ohm": 470}]
)
def test_without_noise_the_inverse_undoes_the_circuit(settings):
    sensor, rng = Sensor(**settings), np.random.default_rng(3)
    for _ in range(30):
        kpa = rng.uniform(5, 200, (16, 16)) * (rng.random((16, 16)) < rng.uniform(0.05, 0.9))
        counts = solve_circuit(sensor, kpa**0.97 / 228_000).transfer * 1023
        seen = Converter(sensor).pressure(counts, counts.sum(axis=0), RestLevel(np.zeros((16, 16)), 0, 0))
        assert relative_error(seen[0], kpa) < 0.01


def test_a_shorted_taxel_or_a_stuck_column_spoils_only_its_own_column():
    sensor, kpa = Sensor(), spots((slice(3, 8), slice(2, 6), 60))[0]
    siemens = kpa**0.97 / 228_000
    siemens[5, 10] = 1
    counts = solve_circuit(sensor, siemens).transfer * 1023
    totals = counts.sum(axis=0)
    counts[:, 14] = totals[14] = 1023
    converter, rest = Converter(sensor), RestLevel(np.zeros((16, 16)))
    solved = converter.solve(counts.round(), totals.round(), rest)
    assert solved.saturated_columns == [10, 14]
    assert relative_error(converter.pressure_of(solved, rest)[0, :, :10], kpa[:, :10]) < 0.03


@pytest.mark.parametrize("series_ohm", [0, 1000])
def test_any_counts_give_finite_pressures(series_ohm):
    converter, rng = Converter(Sensor(series_ohm=series_ohm)), np.random.default_rng(4)
    for _ in range(200):
        counts = np.where(rng.random((16, 16)) < rng.random() ** 3, rng.integers(0, 1024, (16, 16)), -1)
        seen = converter.pressure(counts, rng.integers(0, 1024, 16), RestLevel(rng.random((16, 16)) * 100))
        assert np.isfinite(seen).all()


def test_a_saturated_column_is_flagged():
    loop = Loopback(make_stand(Sensor(sense_ohm=10_000))).settle()
    loop.stand.hand.hold(spots((slice(0, 16), 3, 200), (2, 9, 50)))
    assert loop.run(0.1)[-1].reading.saturated == list(range(3, 256, 16))


@pytest.mark.parametrize("material", ["paper", "velostat"])
def test_field_8_a_pad_pressed_at_start_up_shows_it_and_mends(material):
    stand = make_stand(material=material)
    stand.hand.hold(spots((4, 4, 150), (9, 9, 15)))
    loop = Loopback(stand).settle()
    assert loop.run(0.1)[-1].reading.pressure[0, 4, 4] == pytest.approx(150, rel=0.15)
    stand.hand.hold(spots())
    loop.run(0.6)
    stand.hand.hold(spots((9, 9, 15)))
    assert loop.run(0.1)[-1].reading.pressure[0, 9, 9] == pytest.approx(15, abs=2)


def test_one_scan_that_reads_low_does_not_lower_the_rest_level():
    loop = Loopback(make_stand(Sensor(full_scan=True, max_rate=10), material="velostat")).settle()
    film, before = loop.stand.film, loop.stream.path.rest.microsiemens
    for _ in range(5):
        film.rest_siemens /= 2
        loop.run(0.1, step_s=0.025)
        film.rest_siemens *= 2
        loop.run(0.6, step_s=0.025)
    assert loop.stream.path.rest.microsiemens.mean() == pytest.approx(before.mean(), rel=0.02)


def test_field_10_rest_follows_drift():
    loop = Loopback(make_stand(Sensor(max_rate=10, max_baud=500_000), material="velostat")).settle()
    for _ in range(400):
        loop.stand.film.rest_siemens *= 1.001
        frames = loop.run(1, step_s=0.1)
    assert not loop.touch_events
    assert frames[-1].reading.pressure.sum() < 5


def test_a_load_that_takes_minutes_to_build_is_not_taken_for_drift():
    loop = Loopback(make_stand(Sensor(max_rate=10, max_baud=500_000), material="velostat")).settle()
    loop.stand.hand.play([Move(200, lambda time: spots((3, 3, time / 4)))])
    assert loop.run(199, step_s=0.1)[-1].reading.pressure.max() == pytest.approx(50, rel=0.1)


def test_field_10_a_grasp_held_for_an_hour_is_not_swallowed():
    sensor = Sensor(rows="D22-D25", columns="A0-A3", max_rate=10, max_baud=500_000)
    loop = Loopback(make_stand(sensor, material="velostat")).settle()
    grasp = spots((1, 1, 120), (1, 2, 12), (2, 2, 4), shape=sensor.shape)
    loop.stand.hand.hold(grasp)
    for _ in range(60):
        frames = loop.run(60, step_s=0.1)
    seen = np.mean([frame.reading.pressure for frame in frames], axis=0)
    assert seen == pytest.approx(grasp * 1.05, abs=1.5)
    loop.stand.hand.hold(grasp * 0)
    loop.run(1, step_s=0.1)
    assert [type(event) for event in loop.touch_events if isinstance(event, Started | Ended)] == [
        Started,
        Ended,
    ]


def test_what_a_load_leaves_behind_ends_its_touch_and_starts_none():
    loop = Loopback(
        make_stand(material=Material((10_000, 100_000), creep=0.06, creep_s=0.3, recovery_s=30))
    ).settle()
    loop.stand.hand.hold(thing() * (280 / thing().max()))
    loop.run(1.5)
    loop.stand.hand.hold(spots())
    loop.run(0.2)
    assert isinstance(loop.touch_events[-1], Ended)
    assert loop.run(1)[-1].reading.pressure.max() < 4
    assert loop.stream.path.touches.count == 1
