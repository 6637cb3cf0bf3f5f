import msgspec
import numpy as np
import pytest

from tactiled.errors import ModelError, SettingsError
from tactiled.sensor.calibration import Calibration, Curve
from tactiled.sensor.settings import Sensor, load_sensor
from tactiled.sensor.signature import converter


@pytest.fixture
def load(tmp_path):
    def write(text):
        (tmp_path / "pad.toml").write_text(text)
        return load_sensor(tmp_path / "pad.toml")

    return write


def test_field_9_geometry_is_a_setting_and_a_clash_is_named(load):
    assert load('rows = "D2-D8"\ncolumns = "a0 - a4"').shape == (1, 7, 5)
    with pytest.raises(SettingsError, match=r"line 2: `rows` .*D0 belongs to the UART"):
        load('name = "x"\nrows = "D0-D6"')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n\nflip_row = true", r"line 3: `flip_row` is not a setting. Did you mean `flip_rows`"),
        ('sense_ohm = "1k"', r"line 1: `sense_ohm` is wrong"),
        ("sense_ohm = nan", r"`sense_ohm` is wrong"),
        ('rows = "A0, D22"', "A0 is already used in columns"),
        ('rows = "D22, D22"', "D22 is already used in rows"),
        ('rows = "D2-D40"', "39 lines"),
        ('rows = "D99"', "no pin D99"),
        ('rows = "banana"', "not a pin"),
        ('columns = "D5"', "not an analog input"),
        ('columns = "A0:0-3"', "needs more pins in mux_select"),
        ('rows = "Q0-Q3"', "shift register output"),
        ("mask = [[16, 0]]", "outside the 16x16"),
        ('pads = [{name="a", rows=[0,5]}, {name="b", rows=[5,9]}]', "overlap"),
        ('preset = "hand"', "must be one of"),
        ('calibration = "none.json"', "No such file"),
        ("version = 2", "reads version 1"),
        ("rows = D22", "not valid TOML.*line 1"),
    ],
)
def test_mistakes_are_named(load, text, message):
    with pytest.raises(SettingsError, match=message):
        load(text)


def test_a_file_from_windows_reads_the_same(tmp_path):
    (tmp_path / "pad.toml").write_bytes(b'\xef\xbb\xbfrows = [22, "D23"]\r\nsense_ohm = 470\r\n')
    sensor = load_sensor(tmp_path / "pad.toml")
    assert (sensor.shape, sensor.sense_ohm) == ((1, 2, 16), 470)


def test_flips_masks_and_pads_place_each_taxel():
    scanned = np.arange(1.0, 7.0).reshape(2, 3)
    small = Sensor(rows="D2-D3", columns="A0-A2")

    def picture(**changes):
        return (
            msgspec.convert(msgspec.to_builtins(small) | changes, Sensor).layout().arrange(scanned).tolist()
        )

    assert picture(flip_columns=True) == [[[3, 2, 1], [6, 5, 4]]]
    assert picture(flip_rows=True, transpose=True) == [[[4, 1], [5, 2], [6, 3]]]
    assert picture(mask=[[0, 1]]) == [[[1, 0, 3], [4, 5, 6]]]
    pads = [{"name": "a", "rows": [0, 0]}, {"name": "b", "rows": [1, 1], "columns": [2, 1]}]
    assert picture(pads=pads) == [[[1, 2, 3]], [[6, 5, 0]]]


def test_a_model_s_frames_are_restored_after_a_flip_or_a_first_calibration():
    taught, frame = Sensor(), np.random.default_rng(0).uniform(5, 200, (1, 16, 16))
    flipped = converter(Sensor(flip_rows=True).signature(), taught.signature())
    assert np.allclose(flipped(frame[:, ::-1]), frame)
    calibrated = Sensor(calibration=Calibration(overall=Curve(100_000, -0.8)))
    true_kpa = (228_000 * frame**-0.97 / 100_000) ** (1 / -0.8)
    assert np.allclose(converter(calibrated.signature(), taught.signature())(true_kpa), frame)
    with pytest.raises(ModelError, match="another calibration"):
        converter(taught.signature(), calibrated.signature())
    with pytest.raises(ModelError, match="other pins"):
        converter(Sensor(rows="D23-D38").signature(), taught.signature())
