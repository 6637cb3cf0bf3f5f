import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tactiled.data.load import load
from tactiled.data.options import DataOptions, parse_shape
from tactiled.data.readers import rows as row_reader
from tactiled.data.samples import load_samples
from tactiled.errors import DataError

CLEAN = "time,label,r0c0,r0c1,r1c0,r1c1\n0.5,coffee cup,1.5,0,1234.25,4\n1.5,clé,5,6,7,0.125\n"
MOVIE = (
    "DATA_TYPE MOVIE\r\nFILENAME C:\\Müller\r\nROWS 2\r\nCOLS 3\r\nSECONDS_PER_FRAME 0.02\r\nSTART_FRAME "
    "1\r\n"
    "END_FRAME 2\r\nUNITS PSI\r\nASCII_DATA @@\r\n\r\nFrame 1\r\nB,1,B\r\n0,2.5,0\r\n\r\nFrame "
    "2\r\nB,0,B\r\n0,0,10\r\n@@"
)


@pytest.fixture(params=["as a small file", "as a large file"])
def read(tmp_path, request, monkeypatch):
    if "large" in request.param:
        monkeypatch.setattr(row_reader, "PANDAS_CHARACTERS", 0)

    def read(content, labelled=False, **options):
        (tmp_path / "data.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load([tmp_path / "data.csv"], DataOptions(**options), labelled)

    return read


def as_text(values, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in np.asarray(values).tolist())


def numbers(*shape):
    return np.random.default_rng(0).integers(0, 999, shape)


SAVED_AS = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "german": CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
    "french": CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1\u202f234"),
    "thousands": CLEAN.replace("1234.25", '"1,234.25"'),
    "spaces": CLEAN.replace(",", " , "),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "title": "sep=,\nPad 3,,,,,\n\n" + CLEAN + ",,,,,\n\n",
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
    "joined": CLEAN.replace("1.5,clé", CLEAN.splitlines()[0] + "\n# second run\n1.5,clé"),
    "total row": CLEAN + "Total,,6.5,6,1241.25,4.125\n",
    "numpy header": "# " + CLEAN,
    "headings": CLEAN.replace("time,label", "Time (ms),Object")
    .replace("0.5,c", "500,c")
    .replace("1.5,c", "1500,c"),
    "pandas index": "".join(f"{row or ''},{line}\n" for row, line in enumerate(CLEAN.splitlines())),
    "column order": "r1c1,r0c0,r1c0,r0c1,label,time\n4,1.5,1234.25,0,coffee cup,0.5\n0.125,5,7,6,clé,1.5",
    "line break": CLEAN.replace("coffee cup", '"coffee\ncup"'),
    "decomposed": CLEAN.replace("é", "e\u0301"),
    "clock": CLEAN.replace("0.5,c", "1970-01-01 00:00:00.5,c").replace("1.5,c", "1970-01-01 00:00:01.5,c"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(read, form):
    data = read(SAVED_AS[form])
    assert data.frames.tolist() == [[[[1.5, 0], [1234.25, 4]]], [[[5, 6], [7, 0.125]]]]
    assert data.labels.tolist() == ["coffee cup", "clé"]
    assert data.times.tolist() == [0.5, 1.5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace(",6,", ",n/a,"), r"line 3, column 4: 'n/a' is not a number"),
        (CLEAN.replace(",6,", ",NaN,"), "line 3, column 4"),
        (CLEAN.replace(",6,", ",,"), "line 3, column 4: the cell is empty"),
        (CLEAN + "2,cup,1,2\n", "line 4 has 4 cells"),
        (CLEAN + "2,cup,1,2,3,4,5\n", "line 4 has 7 cells"),
        (CLEAN + '2,"cup,1,2,3,4\n', "never closed"),
        (CLEAN.encode("utf-16"), "--encoding"),
        (CLEAN.encode("cp1252"), "--encoding"),
        ("a1;a2;a3;a4\n1.234;5;6;7\n", "--decimal"),
        ("", "no rows of numbers"),
        (as_text(numbers(20, 25)), "--shape 5x5 or --shape 20x25"),
        (as_text(numbers(5, 257)), "--label-from"),
        ("touch,time,a1,a2,a3,a4\n1,0,1,2,3,4\n2,1,1,2,3,4\n1,2,1,2,3,4\n", "touch 1 are not together"),
        (MOVIE[:-12], "frame 2 has 1 of its 2 rows"),
    ],
    ids=lambda value: None if len(value) < 40 else "",
)
def test_a_doubtful_table_is_refused_with_its_cause(read, content, message):
    with pytest.raises(DataError, match=rf"data\.csv: .*{message}"):
        read(content)


def test_each_option_settles_its_doubt(read):
    assert read(CLEAN.encode("utf-16"), encoding="utf-16").labels[1] == "clé"
    assert read("a1;a2;a3;a4\n1.234;5;6;7\n", decimal=",").frames.max() == 1234
    values = numbers(20, 25)
    assert read(as_text(values), shape=parse_shape("5x5")).frames.shape == (20, 1, 5, 5)
    assert read(as_text(values), shape=parse_shape("20x25")).frames.shape == (1, 1, 20, 25)
    assert read(as_text(values), likely_shape=(1, 5, 5)).frames.shape == (20, 1, 5, 5)
    picked = read(as_text(values), label_from="25", values="2-17")
    assert picked.labels.tolist() == list(map(str, values[:, 24]))
    assert np.array_equal(picked.frames.reshape(20, 16), values[:, 1:17])
    assert np.array_equal(
        read(as_text(values), shape=(1, 5, 5), invert=1023).frames.ravel(), 1023 - values.ravel()
    )


def test_grids_are_read_alone_or_between_blank_lines(read):
    grids = numbers(3, 7, 5)
    assert np.array_equal(read(as_text(grids[0], "  ")).frames[0, 0], grids[0])
    assert np.array_equal(read("\n".join(map(as_text, grids))).frames[:, 0], grids)
    indexed = ",0,1,2,3,4\n" + as_text(np.column_stack([range(7), grids[0]]))
    assert np.array_equal(read(indexed).frames[0, 0], grids[0])


def test_grids_and_touches_may_straddle_the_pieces_of_a_long_file(read, tmp_path, monkeypatch):
    monkeypatch.setattr(row_reader, "BLOCK_CHARACTERS", 200)
    grids = numbers(90, 7, 5)
    assert np.array_equal(read(as_text(grids.reshape(-1, 5)), shape=(1, 7, 5)).frames[:, 0], grids)
    rows = [[row // 30, row / 100, 0, 0, 0, 1 + row // 30] for row in range(90)]
    read("touch,time,a1,a2,a3,a4\n" + as_text(rows))
    assert load_samples([tmp_path]).frames[:, 0, 1, 1].tolist() == [1, 2, 3]


def test_the_decimal_mark_may_show_late(read):
    assert read(
        "r0c0;r0c1;r1c0;r1c1\n" + "0;0;0;0\n" * 500 + "1,234;0,5;0;0\n"
    ).frames.max() == pytest.approx(1.234)


def test_a_rising_first_column_is_time_and_a_text_column_is_the_label(read):
    values = numbers(4, 9)
    data = read("".join(f"{row / 4},{as_text([values[row]]).strip()},{'ab'[row % 2]}x\n" for row in range(4)))
    assert np.array_equal(data.frames.reshape(4, 9), values)
    assert (data.times.tolist(), data.labels.tolist()) == ([0, 0.25, 0.5, 0.75], ["ax", "bx", "ax", "bx"])


def test_numbered_families_are_pads_and_a_lone_number_is_no_taxel(read):
    data = read("object,slipped,ff_1,ff_2,ff_3,th_1,th_2,th_3\ncup,1,1,2,3,4,5,6\nCup.,0,1,2,3,4,5,6\n")
    assert data.frames[0].tolist() == [[[1, 2, 3]], [[4, 5, 6]]]
    assert data.labels.tolist() == ["cup", "cup"]


def test_files_whose_pads_are_in_another_order_are_not_mixed(tmp_path):
    (tmp_path / "a.csv").write_text("ff_1,ff_2,th_1,th_2\n1,2,3,4\n")
    (tmp_path / "b.csv").write_text("th_1,th_2,ff_1,ff_2\n3,4,1,2\n")
    with pytest.raises(DataError, match=r"--values 'ff_\*,th_\*'"):
        load([tmp_path])
    assert (
        load([tmp_path], DataOptions(values="ff_*,th_*")).frames.reshape(2, 4).tolist() == [[1, 2, 3, 4]] * 2
    )


def test_lists_in_cells_are_pads(read):
    data = read('stamp,rosbagTimestamp,electrodes,electrodes\n,1542626996500000000,"[1, 2]","[3, 4]"\n')
    assert data.frames.tolist() == [[[[1, 2]], [[3, 4]]]]
    assert data.times[0] == pytest.approx(1542626996.5, abs=1e-3)


def test_a_row_without_a_label_is_named_when_labels_are_needed(read):
    with pytest.raises(DataError, match="frame 2 has no label"):
        read(CLEAN.replace("clé", ""), labelled=True)


def test_a_tekscan_movie_is_converted_to_kpa(read):
    data = read(MOVIE.encode("cp1252"))
    assert (data.units, data.times.tolist()) == ("kPa", [0, 0.02])
    np.testing.assert_allclose(
        data.frames[:, 0] / 6.894757, [[[0, 1, 0], [0, 2.5, 0]], [[0, 0, 0], [0, 0, 10]]], 1e-6
    )


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.integers(0, len(CLEAN)), st.integers(0, 4), st.text(',;"\n\t .e-[0x', max_size=3))
def test_damage_never_crashes_the_reader(tmp_path_factory, place, cut, inserted):
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    path.write_text(CLEAN[:place] + inserted + CLEAN[place + cut :], "utf-8")
    try:
        assert np.isfinite(load([path]).frames).all()
    except DataError as error:
        assert error.__cause__ is None, "an unforeseen error was dressed up as a damaged file"
