"""The Python way to listen to the daemon and command it."""

import math
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, Self, TypeVar

import msgspec
import zmq

from tactiled.api import messages, requests
from tactiled.api.endpoints import PUBLISH, remote_control
from tactiled.api.keys import secure_client
from tactiled.api.messages import Frame, Message, Result, Setup, Status, Verdict
from tactiled.errors import ControlError

Kind = TypeVar("Kind", bound=Message)
TIMEOUT_S = 5.0
MODEL_TIMEOUT_S = 60.0


class Client:
    """Use it from one thread.

    `topics` are queued in order for `receive` and iteration, from the moment that the client is made.
    `latest` needs none of them. `control` is found through the daemon's status unless given.
    `key` is a file from `tactile service remote`, for a daemon on another machine.
    """

    def __init__(
        self,
        endpoint: str = PUBLISH,
        *,
        sensor: str | None = None,
        topics: Iterable[str] = ("frame", "contact", "result", "status"),
        control: str | None = None,
        key: str | Path | None = None,
    ) -> None:
        topics = [topics] if isinstance(topics, str) else list(topics)
        if unknown := set(topics) - set(messages.KINDS):
            raise ControlError(
                f"no topic is called {unknown.pop()!r}; there are {', '.join(messages.KINDS)}."
            )
        self.endpoint, self.sensor = endpoint, sensor
        self._control, self._key = control, key
        self._newest: dict[str, zmq.Socket[bytes]] = {}
        self._seen: dict[str, Message] = {}
        self._stream = self._connect(zmq.SUB, endpoint)
        for topic in topics:
            self._stream.subscribe(messages.prefix(topic, sensor))

    def receive(self, timeout_s: float | None = None) -> Message | None:
        """The next message in order, or None if none comes in time."""
        if timeout_s is not None and not self._stream.poll(math.ceil(max(timeout_s, 0) * 1000)):
            return None
        return messages.decode(self._stream.recv())

    def __iter__(self) -> Iterator[Message]:
        while True:
            yield messages.decode(self._stream.recv())

    def wait_for(self, kind: type[Kind], timeout_s: float = TIMEOUT_S) -> Kind:
        """The next queued message of a kind; those before it are dropped."""
        deadline = time.monotonic() + timeout_s
        while (left_s := deadline - time.monotonic()) > 0:
            if isinstance(message := self.receive(left_s), kind):
                return message
        raise self._silence(kind.TOPIC)

    def latest(self, kind: type[Kind] = Frame, timeout_s: float = TIMEOUT_S) -> Kind:  # type: ignore[assignment]
        """The newest message of a kind, however slowly this is called. It waits only for the first.

        If the daemon stops, the last one is given again: see its `age_s`.
        """
        topic = kind.TOPIC
        if topic not in self._newest:
            # CONFLATE keeps one message a socket, so each topic needs its own.
            self._newest[topic] = self._connect(zmq.SUB, self.endpoint, conflate=True)
            self._newest[topic].subscribe(messages.prefix(topic, self.sensor))
        if self._newest[topic].poll(0 if topic in self._seen else math.ceil(timeout_s * 1000)):
            self._seen[topic] = messages.decode(self._newest[topic].recv())
        if not isinstance(message := self._seen.get(topic), kind):
            raise self._silence(topic)
        return message

    def statuses(self) -> list[Status]:
        return self.request(requests.GetStatus(sensor=self.sensor)).status or []

    def status(self) -> Status:
        first, *others = self.statuses()
        if others:
            names = ", ".join(status.sensor for status in (first, *others))
            raise ControlError(f"the daemon has several sensors; name one of {names}.")
        return first

    def setup(self) -> Setup:
        return _given(self.request(requests.GetSetup(sensor=self.sensor)).setup)

    def last_result(self) -> Result | None:
        return self.request(requests.GetResult(sensor=self.sensor)).result

    def tare(self) -> None:
        """Returns once the new rest level is in force."""
        self.request(requests.Tare(sensor=self.sensor), timeout_s=3 * TIMEOUT_S)

    def classify(self) -> Result:
        return _given(self.request(requests.Classify(sensor=self.sensor), timeout_s=MODEL_TIMEOUT_S).result)

    def use_model(self, path: str | Path, scale: float | None = None) -> None:
        """Sends the file itself, so the daemon need not be able to read it."""
        request = requests.UseModel(sensor=self.sensor, path=str(Path(path).absolute()), scale=scale)
        self.request(request, Path(path).read_bytes(), timeout_s=MODEL_TIMEOUT_S)

    def explore(
        self,
        method: Literal["sum", "max"] = "sum",
        until: float | None = None,
        max_touches: int | None = None,
    ) -> Verdict:
        request = requests.Explore(sensor=self.sensor, method=method, until=until, max_touches=max_touches)
        return _given(self.request(request).exploration)

    def conclude(self) -> Verdict:
        request = requests.EndExploration(sensor=self.sensor)
        return _given(self.request(request, timeout_s=MODEL_TIMEOUT_S).exploration)

    def request(
        self, request: requests.Request, *parts: bytes, timeout_s: float = TIMEOUT_S
    ) -> requests.Reply:
        endpoint = self._control or self._find_control()
        # A socket a request: one that timed out can then never be answered, or sent, late.
        with self._connect(zmq.REQ, endpoint) as socket:
            socket.send_multipart([msgspec.json.encode(request), *parts])
            if not socket.poll(math.ceil(timeout_s * 1000)):
                raise ControlError(
                    f"no answer at {endpoint}. Is tactiled running, and are you its user or in its group?"
                )
            reply = msgspec.json.decode(socket.recv(), type=requests.Reply)
        if not reply.ok:
            raise ControlError(reply.error)
        return reply

    def close(self) -> None:
        for socket in (self._stream, *self._newest.values()):
            socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _find_control(self) -> str:
        if self._key:
            return remote_control(self.endpoint)
        with Client(self.endpoint, topics=["status"]) as listener:
            self._control = listener.wait_for(Status).control
        return self._control

    def _connect(self, kind: int, endpoint: str, conflate: bool = False) -> "zmq.Socket[bytes]":
        socket: zmq.Socket[bytes] = zmq.Context.instance().socket(kind)
        socket.linger, socket.conflate, socket.rcvhwm = 0, conflate, 10_000
        try:
            if self._key:
                secure_client(socket, Path(self._key))
            socket.connect(endpoint)
        except zmq.ZMQError:
            socket.close()
            raise ControlError(f"{endpoint!r} is not an endpoint such as {PUBLISH}.") from None
        return socket

    def _silence(self, topic: str) -> ControlError:
        whose = f" of sensor {self.sensor!r}" if self.sensor else ""
        return ControlError(f"no {topic}{whose} came from {self.endpoint}. Is tactiled running there?")


Part = TypeVar("Part")


def _given(part: Part | None) -> Part:
    if part is None:
        raise ControlError("the daemon's reply lacks what was asked for. Are both the same version?")
    return part
