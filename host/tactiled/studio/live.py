"""Streams to one tab: the daemon's messages, and the studio's own state in the same form."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
import zmq
import zmq.asyncio
from starlette.websockets import WebSocket, WebSocketDisconnect

from tactiled.api.keys import secure_client
from tactiled.api.messages import prefix

#: Twice a screen's rate, so that each refresh finds a fresh frame.
FRAME_INTERVAL_S = 1 / 125
FRAMES_IN_FLIGHT = 3


class Bulletin:
    """The newest value of each part of the studio's state. A slow tab skips values; it never queues them."""

    def __init__(self) -> None:
        self._values: dict[str, str] = {}
        self._readers: dict[asyncio.Event, asyncio.AbstractEventLoop] = {}

    @property
    def has_readers(self) -> bool:
        return bool(self._readers)

    def post(self, topic: str, value: object) -> None:
        """From any thread."""
        self._values[topic] = f"{topic} {msgspec.json.encode(value).decode()}"
        for changed, loop in list(self._readers.items()):
            loop.call_soon_threadsafe(changed.set)

    async def send_changes(self, tab: WebSocket) -> None:
        changed, sent = asyncio.Event(), dict[str, str]()
        self._readers[changed] = asyncio.get_running_loop()
        try:
            while True:
                changed.clear()
                for topic, text in list(self._values.items()):
                    if sent.get(topic) != text:
                        sent[topic] = text
                        await tab.send_text(text)
                await changed.wait()
        finally:
            del self._readers[changed]


async def stream_to(tab: WebSocket, bulletin: Bulletin, endpoint: str, key: Path | None) -> None:
    """Until the tab goes. It acknowledges each frame, and gets the newest whenever it has room for one."""
    sensor = tab.query_params.get("sensor")
    room = asyncio.Semaphore(FRAMES_IN_FLIGHT)

    async def frames() -> None:
        with _subscribed(endpoint, key, [prefix("frame", sensor)], newest_only=True) as socket:
            while True:
                await room.acquire()
                frame = await socket.recv()
                # Watching a socket makes ZeroMQ set one message aside, where CONFLATE cannot replace it.
                if await socket.poll(0):
                    frame = await socket.recv()
                await tab.send_text(frame.decode())
                await asyncio.sleep(FRAME_INTERVAL_S)

    async def events() -> None:
        own = [prefix(topic, sensor) for topic in ("contact", "result")] if sensor else []
        with _subscribed(endpoint, key, [prefix("status"), *own]) as socket:
            while True:
                await tab.send_text((await socket.recv()).decode())

    async def acknowledgements() -> None:
        async for _ in tab.iter_text():
            room.release()

    await tab.accept()
    jobs = [acknowledgements(), bulletin.send_changes(tab), events(), *([frames()] if sensor else [])]
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        # Starlette raises RuntimeError for a send that crosses the tab's goodbye.
        with suppress(WebSocketDisconnect, RuntimeError):
            await next(asyncio.as_completed(tasks))
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


@contextmanager
def _subscribed(
    endpoint: str, key: Path | None, prefixes: list[bytes], newest_only: bool = False
) -> Iterator[zmq.asyncio.Socket]:
    with zmq.asyncio.Context.instance().socket(zmq.SUB) as socket:
        socket.linger, socket.conflate = 0, newest_only
        if key:
            secure_client(socket, key)  # type: ignore[arg-type]
        socket.connect(endpoint)
        for start in prefixes:
            socket.subscribe(start)
        yield socket
