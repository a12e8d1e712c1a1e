"""The limits on connections to any site of ours, in process and with small numbers."""

import asyncio
import struct
from contextlib import asynccontextmanager, suppress
from itertools import islice

import pytest
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute

from dealhall.broker.transports import listener
from dealhall.web.site import bind, serving, site

HEAD = b" HTTP/1.1\r\nHost: 127.0.0.1\r\n"
UPGRADE = b"Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"


@pytest.fixture(autouse=True)
def few_strangers(monkeypatch):
    monkeypatch.setattr(listener, "STRANGERS", 20)
    monkeypatch.setattr(listener, "_SWEEP_SECONDS", 0.02)


@asynccontextmanager
async def opened():
    """Gives a function that connects and sends, and an event that lets /slow answer."""
    ready, writers = asyncio.Event(), []

    async def size(request):
        return Response(f"{len(await request.body())}.")

    async def slow(request):
        await ready.wait()
        return Response("slow.")

    async def attend(socket):
        await socket.accept()
        await socket.receive()

    async def dial(data=b""):
        reader, writer = await asyncio.open_connection(*bound.getsockname())
        writers.append(writer)
        writer.write(data)
        return reader, writer

    routes = [Route("/", size, methods=["GET", "POST"]), Route("/slow", slow), WebSocketRoute("/ws", attend)]
    with bind("127.0.0.1", 0) as bound:
        async with asyncio.timeout(30), serving(site(routes), bound):
            yield dial, ready
            for writer in writers:
                writer.close()


async def answer(reader):
    await reader.readuntil(b"\r\n\r\n")
    return await reader.readuntil(b".")


async def closed(reader):
    with suppress(ConnectionError):
        await reader.read()


def test_idle_connections_give_way_but_one_that_waits_for_its_answer_stays():
    async def visit():
        async with opened() as (dial, ready):
            waiting, _ = await dial(b"GET /slow" + HEAD + b"\r\n")
            assert await answer((await dial(b"GET /" + HEAD + b"\r\n"))[0]) == b"0."
            idle = [await dial(b"GET /" + HEAD) for _ in range(60)]
            assert await answer((await dial(b"GET /" + HEAD + b"\r\n"))[0]) == b"0."
            await asyncio.gather(*(closed(reader) for reader, _ in idle[:40]))
            ready.set()
            assert await answer(waiting) == b"slow."

    asyncio.run(visit())


@pytest.mark.parametrize("start", [b"", b"GET /", b"POST /" + HEAD + b"Content-Length: 9\r\n\r\n1"])
def test_a_request_that_is_never_finished_is_cut_off(monkeypatch, start):
    monkeypatch.setattr(listener, "HELLO_SECONDS", 0.05)

    async def visit():
        async with opened() as (dial, _):
            assert await (await dial(start))[0].read() == b""

    asyncio.run(visit())


def test_a_proxy_may_send_any_amount_over_one_connection():
    async def visit():
        async with opened() as (dial, _):
            reader, writer = await dial()
            for _ in range(5):
                writer.write(b"POST /" + HEAD + b"Content-Length: 1000000\r\n\r\n" + bytes(10**6))
                assert await answer(reader) == b"1000000."

    asyncio.run(visit())


def test_unfinished_requests_are_limited_in_all(monkeypatch):
    monkeypatch.setattr(listener, "ALL_STRANGERS_BYTES", 10**6)

    async def visit():
        async with opened() as (dial, _):
            start = b"POST /" + HEAD + b"Content-Length: 999999\r\n\r\n" + bytes(400_000)
            ends = [asyncio.create_task(closed((await dial(start))[0])) for _ in range(10)]
            for end in islice(asyncio.as_completed(ends), 8):
                await end
            assert await answer((await dial(b"GET /" + HEAD + b"\r\n"))[0]) == b"0."

    asyncio.run(visit())


@pytest.mark.parametrize(
    "flood",
    [
        b"\x02\x80" + bytes(4) + bytes([0, 128, 0, 0, 0, 0]) * 20_000,
        b"\x82\xff" + struct.pack(">Q", 2**23) + bytes(2**22),
    ],
    ids=["empty fragments", "a large frame"],
)
def test_a_strangers_websocket_holds_little(monkeypatch, flood):
    monkeypatch.setattr(listener, "HELLO_SECONDS", 3600)

    async def visit():
        async with opened() as (dial, _):
            key = b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
            reader, writer = await dial(b"GET /ws" + HEAD + UPGRADE + key)
            assert b" 101 " in await reader.readuntil(b"\r\n\r\n")
            writer.write(flood)
            await closed(reader)

    asyncio.run(visit())
