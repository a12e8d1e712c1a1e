"""One move through the hub to its counterpart, on each transport, beside a bare relay of three processes."""

import asyncio
import multiprocessing
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Awaitable, Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

import aiomqtt
import zmq
from playing import played
from websockets.asyncio.client import connect
from websockets.asyncio.server import serve

from dealhall import Agent, Table
from dealhall.journal.entries import Kind
from dealhall.journal.store import Journal
from dealhall.runtime.mosquitto import find_mosquitto, free_port

HOPS = 3000
STUDY = f"""
game = "freight"
rules = {{ turns = 100 }}
agents = [{{ use = "{Path(__file__).resolve()}:Stamper" }}]
conditions = [{{ blocks = 1, episodes = {HOPS // 100} }}]
"""
NO_DELAY = [(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)]
SPAWN = multiprocessing.get_context("spawn")


class Stamper(Agent):
    def decide(self, table: Table) -> Any:
        return table.propose(price=table.limits.best, note=str(time.monotonic()))


def through_hub(transport: str) -> list[float]:
    """From one agent's `decide` to the other's, with the SDK at both ends and the journal between."""
    with played(STUDY, "--transport", transport) as (folder, _), Journal(folder) as journal:
        offers = [e for turn in journal.of_kind(Kind.TURN) for e in turn.body if e["type"] == "offer"]
    assert len(offers) == HOPS
    return [float(offer["note"]) for offer in offers]


async def rally(
    side: int, send: Callable[[bytes], Awaitable], receive: Callable[[], Awaitable]
) -> list[float]:
    stamps = []
    await asyncio.sleep(2 - 2 * side)  # The first to move lets the other connect.
    for hop in range(side, HOPS, 2):
        if hop:
            await receive()
        stamps.append(time.monotonic())
        await send(bytes([1 - side]) + bytes(100))
    return stamps


async def on_zmq(port: int, side: int | None) -> list[float]:
    """Blocking sockets, which is as bare as Python gets. The side of None is the relay."""
    link = zmq.Context.instance().socket(zmq.ROUTER if side is None else zmq.DEALER)
    if side is None:
        link.bind(f"tcp://127.0.0.1:{port}")
        while True:
            _, frame = link.recv(), link.recv()
            link.send(b"%d" % frame[0], zmq.SNDMORE)
            link.send(frame)
    link.routing_id = b"%d" % side
    link.connect(f"tcp://127.0.0.1:{port}")

    async def send(frame: bytes) -> None:
        link.send(frame)

    async def receive() -> None:
        link.recv()

    return await rally(side, send, receive)


async def on_ws(port: int, side: int | None) -> list[float]:
    links = {}

    async def attend(link: Any) -> None:
        links[int(link.request.path[1:])] = link
        async for frame in link:
            if frame[0] in links and links[frame[0]].close_code is None:
                await links[frame[0]].send(frame)

    if side is None:
        await (await serve(attend, "127.0.0.1", port, compression=None)).serve_forever()
    async with connect(f"ws://127.0.0.1:{port}/{side}", compression=None, proxy=None) as link:
        stamps = await rally(side, link.send, link.recv)
        await asyncio.sleep(0.2)
        return stamps


async def on_mqtt(port: int, side: int | None) -> list[float]:
    """The relay is a client of the broker, as the hub is."""
    async with aiomqtt.Client("127.0.0.1", port, socket_options=NO_DELAY) as link:
        await link.subscribe("up" if side is None else f"down/{side}")
        if side is None:
            async for message in link.messages:
                await link.publish(f"down/{message.payload[0]}", message.payload)
        return await rally(side, lambda frame: link.publish("up", frame), lambda: anext(link.messages))


def take_part(transport: str, port: int, side: int | None) -> list[float]:
    return asyncio.run({"zmq": on_zmq, "ws": on_ws, "mqtt": on_mqtt}[transport](port, side))


def through_relay(transport: str) -> list[float]:
    port, broker_port = free_port("127.0.0.1"), free_port("127.0.0.1")
    port = broker_port if transport == "mqtt" else port
    with tempfile.NamedTemporaryFile("w", buffering=1) as settings, SPAWN.Pool(3) as pool:
        print(f"listener {broker_port} 127.0.0.1\nallow_anonymous true\nset_tcp_nodelay true", file=settings)
        with subprocess.Popen([find_mosquitto(), "-c", settings.name], stderr=subprocess.DEVNULL) as broker:
            try:
                time.sleep(0.5)
                pool.apply_async(take_part, (transport, port, None))
                time.sleep(3)
                first, second = pool.starmap(take_part, [(transport, port, 0), (transport, port, 1)], 1)
            finally:
                broker.terminate()
    return sorted(first + second)


def median_hop(stamps: list[float]) -> float:
    return 1000 * statistics.median(b - a for a, b in pairwise(stamps))


if __name__ == "__main__":
    for name in ("zmq", "ws", "mqtt"):
        bare, ours = median_hop(through_relay(name)), median_hop(through_hub(name))
        print(f"{name:5} dealhall {ours:5.2f} ms   bare relay {bare:5.2f} ms   {ours / bare:4.1f} times")
