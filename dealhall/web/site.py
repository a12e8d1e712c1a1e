"""What every site of ours shares: the static files, the checks on each request, and the way to listen."""

import asyncio
import logging
import socket
import ssl
import time
from collections.abc import AsyncIterator, Callable, Collection, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from pathlib import Path
from typing import cast
from urllib.parse import urlsplit

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.frames import Frame

from dealhall.base.errors import UserError
from dealhall.broker.rate_limit import RateLimit
from dealhall.broker.transports import CUT_OFF_BYTES
from dealhall.broker.transports.listener import PART_BYTES, Caller, Listener, bind_socket
from dealhall.protocol.address import is_loopback, join_host

STATIC = Path(__file__).with_name("static")

_PING_SECONDS = 20  # A proxy closes a quiet WebSocket: nginx after 60 seconds.
_SIP_BYTES = 2**12  # Of a WebSocket, in one pass of the loop. They may be hundreds of frames.
_MQTT_CONNECT = 0x10  # No HTTP request starts with it.

# Trusted types make the browser refuse any string as markup, so users' text can only ever be text.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "content-security-policy": POLICY,
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-cache",
}


def page(path: str, folder: str) -> Route:
    return Route(path, lambda request: FileResponse(STATIC / folder / "index.html"))


def site(
    routes: Sequence[BaseRoute], names: Collection[str] | None = (), public_url: str | None = None
) -> ASGIApp:
    """It answers to loopback's names and to `names`, or to any name if that is None.

    Pages at `public_url` are its own, whatever Host the proxy there passes on.
    A route may set its own policy headers.
    One that raises UserError or HTTPException answers `{"error": its sentence}`.
    """
    app = Starlette(
        routes=[*routes, Mount("/static", StaticFiles(directory=STATIC))],
        exception_handlers={UserError: _explain, HTTPException: _explain},
    )
    return _Guard(app, names, public_url)


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    return JSONResponse({"error": str(error)}, 400)


class _Guard:
    """Turns away other sites' pages, also those that point a name of their own at this machine."""

    def __init__(self, app: ASGIApp, names: Collection[str] | None, public_url: str | None) -> None:
        self._app = app
        self._public = urlsplit(public_url or "")
        self._names = None if names is None else {name.casefold() for name in names}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update({name: value for name, value in _HEADERS.items() if name not in headers})
            await send(message)

        if not (fault := self._fault(Headers(scope=scope))):
            await self._app(scope, receive, send_guarded)
        elif scope["type"] == "http":
            await JSONResponse({"error": fault}, 403)(scope, receive, send_guarded)
        else:
            await send({"type": "websocket.close"})

    def _fault(self, headers: Headers) -> str | None:
        host = headers.get("host", "").casefold()
        try:
            name = urlsplit(f"//{host}").hostname or ""
            origin = urlsplit(headers.get("origin", "").casefold())
        except ValueError:
            return "The request's Host or Origin is malformed."
        if not (self._names is None or name in self._names or is_loopback(name)):
            return "This server does not answer to that name."
        if "origin" not in headers or (self._public.netloc and origin == self._public):
            return None
        # A proxy may drop the port from the public name. That name with no port is then another site.
        if origin.netloc == host and not (self._public.port and self._public.netloc.startswith(f"{host}:")):
            return None
        own = f" This site is {self._public.geturl()}." if self._public.netloc else ""
        return f"Requests from other sites are refused.{own}"


def bind(host: str, port: int) -> socket.socket:
    try:
        return bind_socket(host, port)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise UserError(
            f"Cannot listen on {join_host(host, port)}: {cause}. Choose another --port."
        ) from None


# A browser's idle connection outlasts the moment that a stopping server waits, which is no fault.
logging.getLogger("uvicorn.error").addFilter(lambda record: "graceful shutdown" not in str(record.msg))


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # They are the command's to handle.


class _HTTPOrMQTT(asyncio.Protocol):
    def __init__(self, http: Callable[[], asyncio.Protocol], mqtt: Callable[[], asyncio.Protocol]) -> None:
        self._http = http
        self._mqtt = mqtt

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._transport.set_protocol(protocol := self._mqtt() if data[0] == _MQTT_CONNECT else self._http())
        protocol.connection_made(self._transport)
        protocol.data_received(data)


class _WebSocket(WebSocketsSansIOProtocol):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.app_state["caller"].read_bytes = _SIP_BYTES
        self._pings = RateLimit(10, 100)
        super().connection_made(transport)

    def handle_ping(self) -> None:
        """Pongs wait for no reader, and no other limit sees them."""
        if self._pings.spend(1, time.monotonic()):
            super().handle_ping()
        else:
            self.app_state["caller"].cut()

    def handle_cont(self, event: Frame) -> None:
        self.app_state["caller"].hold(PART_BYTES)
        super().handle_cont(event)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        # It is in a cycle of references, and would keep these until the collector came.
        self.conn.reader.buffer.clear()
        self.frames = []


async def _counted(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    """A connection that asks for pages is a stranger's, except while a whole request waits for its answer."""
    if scope["type"] != "http":
        await app(scope, receive, send)
        return
    caller: Caller = scope["state"]["caller"]
    body_bytes = 0
    if not any(name in (b"content-length", b"transfer-encoding") for name, _ in scope["headers"]):
        caller.admit(lambda: True)

    async def receive_counted() -> Message:
        nonlocal body_bytes
        message = await receive()
        body_bytes += len(message.get("body", b""))
        return message

    async def send_counted(message: Message) -> None:
        if message["type"] == "http.response.start":
            head = (scope["raw_path"], scope["query_string"], *map(b":   ".join, scope["headers"]))
            caller.release(body_bytes + sum(map(len, head)))
            caller.start_over()
        await send(message)

    await app(scope, receive_counted, send_counted)


@asynccontextmanager
async def serving(
    app: ASGIApp,
    bound: socket.socket,
    tls: ssl.SSLContext | None = None,
    mqtt: Callable[[Caller], asyncio.Protocol] | None = None,
) -> AsyncIterator[None]:
    """With `mqtt`, the same port takes MQTT's clients too."""
    config = uvicorn.Config(
        partial(_counted, app),
        interface="asgi3",
        lifespan="off",
        log_config=None,
        log_level="error",
        access_log=False,  # Links hold room codes and participant ids.
        server_header=False,
        ws=_WebSocket,
        ws_max_size=CUT_OFF_BYTES,
        ws_per_message_deflate=False,
        ws_ping_interval=_PING_SECONDS,
        ws_ping_timeout=None,
        timeout_graceful_shutdown=1,
    )
    config.load()
    server = _Server(config)

    def http(caller: Caller) -> asyncio.Protocol:
        return config.http_protocol_class(  # type: ignore[call-arg]
            config=config, server_state=server.server_state, app_state={"caller": caller}
        )

    def make_protocol(caller: Caller) -> asyncio.Protocol:
        return _HTTPOrMQTT(partial(http, caller), partial(mqtt, caller)) if mqtt else http(caller)

    task = asyncio.create_task(server.serve([]))
    listener = Listener(bound, make_protocol, tls)
    try:
        yield
    finally:
        listener.stop_accepting()
        server.should_exit = True
        await task
        await listener.close()
