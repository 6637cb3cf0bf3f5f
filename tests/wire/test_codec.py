import random
import tomllib
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from protocol.generate import ROOT, generated
from tactiled.wire import packets, slip
from tactiled.wire.codec import Decoder, Foreign, encode
from tactiled.wire.frames import Scan, decode_frame, encode_frame
from tests.scenes import damage

VECTORS = tomllib.loads((ROOT / "protocol/vectors.toml").read_text())
seeded = settings(max_examples=60, derandomize=True, deadline=None)
pictures = arrays(np.int16, st.tuples(st.integers(1, 32), st.integers(1, 32)), elements=st.integers(-1, 1023))


def content_of(counts, seq=7):
    return encode_frame(seq, 99, 1, counts, counts.clip(0).sum(axis=0).clip(0, 1023))


def test_generated_files_are_fresh():
    stale = [path for path, text in generated() if (ROOT / path).read_text() != text]
    assert not stale, "run python -m protocol.generate"


def test_vectors():
    ping, ack, frame = (bytes.fromhex(VECTORS[name]["line"]) for name in ("ping", "ack", "frame"))
    assert encode(packets.Ping(VECTORS["ping"]["tag"])) == ping
    answer, scan = Decoder().feed(ack + frame)
    assert answer == packets.Ack(VECTORS["ack"]["tag"], VECTORS["ack"]["verdict"])
    for field, value in VECTORS["frame"].items():
        assert field == "line" or np.array_equal(getattr(scan, field), value)
    assert slip.wrap(encode_frame(*scan[:5])) == frame


@seeded
@given(pictures, st.integers(1, 300))
def test_any_frame_survives_any_chunking(counts, chunk):
    line, decoder = slip.wrap(content_of(counts)) * 2, Decoder()
    scans = [scan for at in range(0, len(line), chunk) for scan in decoder.feed(line[at : at + chunk])]
    assert len(scans) == 2
    assert np.array_equal(scans[1].counts, counts)
    assert np.array_equal(scans[1].whole, (counts >= 0).all(axis=0))


@seeded
@given(pictures, st.data())
def test_a_true_crc_does_not_excuse_a_wrong_length(counts, data):
    content = content_of(counts)
    assert decode_frame(content + b"\0") is None
    assert decode_frame(content[: data.draw(st.integers(0, len(content) - 1))]) is None


def test_the_largest_frame_fits():
    counts = np.full((32, 32), 0x100 | packets.SLIP_END, np.int16)
    (scan,) = Decoder().feed(slip.wrap(content_of(counts)))
    assert np.array_equal(scan.counts, counts)


@pytest.mark.parametrize("chunk", [1, 7, 4096])
def test_field_6_damage_spoils_one_frame_and_never_the_next(chunk):
    chance, rng = random.Random(chunk), np.random.default_rng(chunk)
    for _ in range(300):
        first, second = (rng.integers(-1, 200, (5, 7)).astype(np.int16) for _ in range(2))
        line = damage(slip.wrap(content_of(first, 1)), chance) + slip.wrap(content_of(second, 2))
        decoder = Decoder()
        found = [item for at in range(0, len(line), chunk) for item in decoder.feed(line[at : at + chunk])]
        scans = [item for item in found if isinstance(item, Scan)]
        assert scans[-1].seq == 2
        assert all(np.array_equal(scan.counts, (first, second)[scan.seq - 1]) for scan in scans)


def test_endless_garbage_takes_bounded_memory():
    decoder = Decoder()
    tracemalloc.start()
    for _ in range(2000):
        assert not decoder.feed(b"x" * 8192)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000
    assert decoder.feed(encode(packets.Ping(1))) == [None, packets.Ping(1)]


def test_a_hello_of_any_later_version_is_understood_that_far():
    assert Decoder().feed(slip.wrap(bytes([packets.Hello.ID, 9, 1, 2, 3]))) == [Foreign(9)]
