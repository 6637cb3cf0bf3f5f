"""atheris's target: any bytes, bare or with a true CRC, through the decoder, session and signal path."""

import sys

import atheris

with atheris.instrument_imports(include=["tactiled"]):
    from tactiled.link.stream import Sensed, Stream
    from tactiled.sensor.settings import Sensor
    from tactiled.wire import packets, slip
    from tactiled.wire.codec import encode
    from tactiled.wire.frames import decode_frame, encode_frame

import numpy as np

SENSOR = Sensor(rows="D22-D24", columns="A0-A2", max_baud=500_000)
REST = np.zeros((3, 3), int)
OPENING = [encode(packets.Hello(packets.VERSION, 0, 0, 0, 0, 0, 0)), encode(packets.Ack(1, 0))]
OPENING += [slip.wrap(encode_frame(seq, seq, 0, REST, REST[0])) for seq in range(24)]


def check(data):
    if scan := decode_frame(data):
        assert np.array_equal(decode_frame(encode_frame(*scan[:5])).counts, scan.counts)
    stream = Stream(SENSOR)
    for piece in (*OPENING, slip.wrap(data), data):
        for event in stream.feed(piece, 1.0):
            assert not isinstance(event, Sensed) or np.isfinite(event.reading.pressure).all()


atheris.Setup(sys.argv, check)
atheris.Fuzz()
