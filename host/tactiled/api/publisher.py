"""Publishes messages, and knows which are wanted, so that the rest are never built."""

import zmq

from tactiled.api import messages
from tactiled.api.messages import Message


class Publisher:
    def __init__(self) -> None:
        self._subscriptions: dict[zmq.Socket[bytes], set[bytes]] = {}
        self._wanted: dict[tuple[str, str], bool] = {}

    def add(self, socket: "zmq.Socket[bytes]") -> None:
        """`socket` is an XPUB that is not yet bound."""
        socket.xpub_verbose = True
        socket.maxmsgsize = 4096
        self._subscriptions[socket] = set()

    def note_subscription(self, socket: "zmq.Socket[bytes]") -> bool:
        """Call when `socket` is readable. True if someone has just subscribed."""
        notice = socket.recv()
        subscriptions = self._subscriptions[socket]
        self._wanted.clear()
        joined = notice[:1] == b"\1"
        (subscriptions.add if joined else subscriptions.discard)(notice[1:])
        return joined

    def wants(self, topic: str, sensor: str) -> bool:
        wanted = self._wanted.get((topic, sensor))
        if wanted is None:
            start = messages.prefix(topic, sensor)
            wanted = self._wanted[topic, sensor] = any(
                start.startswith(prefix) or prefix.startswith(start)
                for prefixes in self._subscriptions.values()
                for prefix in prefixes
            )
        return wanted

    def publish(self, message: Message) -> None:
        """Never blocks: ZeroMQ drops what a stalled subscriber has no room for."""
        data = messages.encode(message)
        for socket in self._subscriptions:
            socket.send(data)
