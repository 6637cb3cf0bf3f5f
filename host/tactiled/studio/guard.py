"""Admits only the browser that was given the studio's URL."""

import secrets

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; frame-ancestors 'none'; form-action 'none'"),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]


class Guard:
    """The page is `/?token=T`, and all else lies under `/T/`. A cookie would reach every local port."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token
        #: Works once. It stands in for the token on a browser's command line, which other users can read.
        self.ticket: str | None = secrets.token_urlsafe(24)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        await self._answerer(HTTPConnection(scope))(scope, receive, send_with_headers)

    def _answerer(self, request: HTTPConnection) -> ASGIApp:
        # Any port, so that an SSH tunnel works; a site that rebinds its own name to loopback fails here.
        host, path = request.headers.get("host", ""), request.scope["path"]
        name, _, port = host.partition(":")
        if name not in ("127.0.0.1", "localhost") or not (port or "80").isdigit():
            return _refusal(request, "The studio answers only as 127.0.0.1 or localhost.")
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return _refusal(request, "The studio does not answer other sites.")
        if (
            self.ticket
            and request.scope["type"] == "http"
            and _same(request.query_params.get("ticket"), self.ticket)
        ):
            self.ticket = None
            return RedirectResponse(f"/?token={self._token}")
        given = request.query_params.get("token") if path == "/" else "".join(path.split("/")[1:2])
        if not _same(given, self._token):
            return _refusal(
                request, "Open the whole address that `tactile studio` printed. It is new at each start."
            )
        return self._app


def _same(given: str | None, secret: str) -> bool:
    return secrets.compare_digest((given or "").encode(), secret.encode())


def _refusal(request: HTTPConnection, reason: str) -> ASGIApp:
    async def close(scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "websocket.close", "code": 1008})

    return close if request.scope["type"] == "websocket" else PlainTextResponse(reason, 403)
