"""The studio's web server."""

import os
import secrets
import socket
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket

from tactiled.api.endpoints import PUBLISH
from tactiled.errors import SettingsError, TactiledError
from tactiled.studio.actions import Action, Simulator, Studio
from tactiled.studio.guard import Guard
from tactiled.studio.live import stream_to

__all__ = ["Simulator", "serve"]

PAGE = Path(__file__).parent / "page"
MAX_REQUEST_BYTES = 1 << 22


def serve(
    endpoint: str = PUBLISH,
    folder: Path = Path("recordings"),
    http_port: int = 0,
    simulator: Simulator | None = None,
    key: Path | None = None,
    browser: bool = True,
) -> None:
    """Prints the URL as its first line, then serves until Ctrl-C. Call it on the main thread."""
    studio, token = Studio(endpoint, folder.resolve(), simulator, key), secrets.token_urlsafe(24)
    guard = Guard(_app(studio, token, endpoint, key), token)
    try:
        listener = socket.create_server(("127.0.0.1", http_port))
    except OSError as error:
        raise SettingsError(
            f"port {http_port}: {os.strerror(error.errno or 0)}. Choose another with --http-port."
        ) from None
    # Accepted sockets inherit this. Without it a small frame waits up to 40 ms for the one before.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
    print(f"{address}?token={token}\nTouches are saved in {studio.shelf.folder}. Ctrl-C ends.", flush=True)
    has_screen = sys.platform == "darwin" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}
    if browser and has_screen and sys.stdout.isatty():
        threading.Thread(
            target=webbrowser.open, args=(f"{address}?ticket={guard.ticket}",), daemon=True
        ).start()
    config = uvicorn.Config(
        guard, log_level="error", ws_per_message_deflate=False, ws_max_size=1024, timeout_graceful_shutdown=2
    )
    with listener, suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _app(studio: Studio, token: str, endpoint: str, key: Path | None) -> Starlette:
    def page(request: Request) -> Response:
        return HTMLResponse((PAGE / "index.html").read_text("utf-8").replace("{token}", token))

    async def live(tab: WebSocket) -> None:
        await run_in_threadpool(studio.show_shelf)
        await stream_to(tab, studio.bulletin, endpoint, key)
        if not studio.bulletin.has_readers:  # nobody would see touches being saved
            await run_in_threadpool(studio.teaching.stop)

    async def act(request: Request) -> Response:
        if int(request.headers.get("content-length", MAX_REQUEST_BYTES)) >= MAX_REQUEST_BYTES:
            return JSONResponse({"error": "the request is too large."}, 413)
        body = await request.body()
        return await _answer(lambda: studio.perform(msgspec.json.decode(body, type=Action)))

    async def picture(request: Request) -> Response:
        return await _answer(lambda: studio.shelf.picture(request.query_params.get("touch", "")))

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        yield
        await run_in_threadpool(studio.close)

    private = [
        WebSocketRoute("/live", live),
        Route("/act", act, methods=["POST"]),
        Route("/picture", picture),
        Mount("/page", StaticFiles(directory=PAGE)),
    ]
    return Starlette(routes=[Route("/", page), Mount(f"/{token}", routes=private)], lifespan=lifespan)


async def _answer(job: Callable[[], object]) -> Response:
    try:
        return Response(msgspec.json.encode(await run_in_threadpool(job)), media_type="application/json")
    except (TactiledError, msgspec.DecodeError, UnicodeError, OSError) as error:
        return JSONResponse({"error": str(error)}, 400)
