"""Answers the control socket."""

from collections.abc import Callable

import msgspec
import zmq

from tactiled.api import requests
from tactiled.api.requests import Reply
from tactiled.daemon.recogniser import Served, load_served
from tactiled.daemon.station import Station
from tactiled.errors import ControlError, TactiledError

#: Room for the largest of the paper's networks.
MAX_REQUEST_BYTES = 1 << 30
LONGEST_LOAN_S = 600.0
Respond = Callable[[Reply], None]


def serve_request(socket: "zmq.Socket[bytes]", stations: dict[str, Station]) -> None:
    """Call when the ROUTER `socket` is readable. The reply may follow later."""
    parts = socket.recv_multipart()
    # A REQ client puts an empty part after its address; a DEALER may not.
    start = parts.index(b"") + 1 if b"" in parts[:-1] else 1
    address, (body, *attached) = parts[:start], parts[start:]

    def respond(reply: Reply) -> None:
        socket.send_multipart([*address, msgspec.json.encode(reply)])

    try:
        request = msgspec.json.decode(body, type=requests.AnyRequest)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        respond(Reply(False, f"not a request: {error}."))
        return
    try:
        if isinstance(request, requests.GetStatus) and request.sensor is None:
            respond(Reply(True, status=[station.status() for station in stations.values()]))
        else:
            _obey(request, attached[0] if attached else None, _choose(stations, request.sensor), respond)
    except TactiledError as error:
        respond(Reply(False, str(error)))


def _choose(stations: dict[str, Station], name: str | None) -> Station:
    if name is None and len(stations) == 1:
        return next(iter(stations.values()))
    if name not in stations:
        problem = f"no sensor is called {name!r}" if name else "the daemon has several sensors"
        raise ControlError(f"{problem}; name one of {', '.join(stations)}.")
    return stations[name]


def _obey(request: requests.Request, content: bytes | None, station: Station, respond: Respond) -> None:
    recogniser, touches = station.recogniser, station.stream.path.touches

    def finished(error: Exception | None = None) -> None:
        respond(Reply(error is None, str(error) if error else None))

    def switch(served: Served) -> None:
        recogniser.use(served)
        station.announce()
        finished()

    match request:
        case requests.GetStatus():
            respond(Reply(True, status=[station.status()]))
        case requests.GetSetup():
            respond(Reply(True, setup=station.setup()))
        case requests.GetResult():
            respond(Reply(True, result=recogniser.last))
        case requests.Tare():
            station.tare(finished)
        case requests.Classify():
            sensed = station.require_frame()
            frame, stamp = sensed.reading.pressure, station.stamp(sensed)
            recogniser.classify(
                frame, stamp, touches.touch, lambda result: respond(Reply(True, result=result)), finished
            )
        case requests.UseModel(path=path, scale=scale):
            recogniser.worker.submit(
                lambda: load_served(path, station.sensor, scale, content), switch, finished
            )
        case requests.Explore():
            respond(Reply(True, exploration=recogniser.explore(request, touches.count)))
        case requests.EndExploration():
            recogniser.conclude(lambda verdict: respond(Reply(True, exploration=verdict)), finished)
        case requests.Borrow(seconds=seconds):
            station.let_go("the port is lent to a tool.", min(max(seconds, 0), LONGEST_LOAN_S))
            finished()
        case requests.GiveBack():
            if station.connection.port is None:
                station.let_go("the port is being taken back.", 0)
            finished()
