"""A crowd of people on open floors at once: the time until a move is seen, and whether any is lost."""

import argparse
import asyncio
import gc
import http.client
import json
import multiprocessing
import re
import socket
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crowd_players import PING, Player, Sent, Tally, clock, dial, ping
from websockets.asyncio.client import ClientConnection
from websockets.asyncio.server import ServerConnection, serve

from dealhall.journal.entries import Kind
from dealhall.journal.store import Journal

STUDY = """
game = "freight"
seed = {seed}
rules = {{ pacing = "open" }}
hub = {{ floor_seconds = {floor}, break_seconds = 1 }}
agents = [{{ name = "people", human = true, copies = {side} }}]
conditions = [{{ seats = {{ shipper = {side}, carrier = {side} }}, blocks = 1, episodes = 1 }}]
"""
COMMAND = [sys.executable, "-m", "dealhall"]
SPARE = 2  # Seconds of quiet before the bell.


def call(port: int, path: str, token: str = "", body: Any = None) -> bytes:
    link = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    link.request(
        "POST" if body else "GET", path, body and json.dumps(body), {"authorization": f"Bearer {token}"}
    )
    answer = link.getresponse()
    content = answer.read()
    link.close()
    assert answer.status == 200, content
    return content


async def poll(port: int, path: str, token: str, seconds: float) -> None:
    while True:
        await asyncio.to_thread(call, port, path, token)
        await asyncio.sleep(seconds)


async def through_hub(port: int, token: str, options: argparse.Namespace, base: str = "") -> Tally:
    """`base` is the event's path in a hall."""

    async def host(**action: Any) -> Any:
        return json.loads(await asyncio.to_thread(call, port, f"{base}/api/host", token, action))

    tally, state, players = Tally(), await host(), []
    async with asyncio.timeout(options.seconds + 180), asyncio.TaskGroup() as tasks:
        for _ in range(options.players):
            form = {"code": state["room"], "name": "", "participant": None, "consent": True}
            key = json.loads(await asyncio.to_thread(call, port, f"{base}/api/join", "", form))["token"]
            me = json.loads(await asyncio.to_thread(call, port, f"{base}/api/me", key, {"action": "ready"}))
            player = Player(me["number"], tally, options)
            players.append((player, tasks.create_task(player.play(port, key, base))))
        while not (state["started"] and sum(one["present"] for one in state["people"]) == options.players):
            await asyncio.sleep(0.2)
            state = await host()
        screens = [
            tasks.create_task(poll(port, f"{base}/api/host", token, 1)),
            tasks.create_task(poll(port, f"{base}/api/watch", state["watch_url"].partition("#")[2], 0.3)),
        ]
        state = await host(action="start", fill=False)
        tally.markets = {one["number"]: one["market"] for one in state["people"]}
        await asyncio.wait([task for _, task in players])
        for screen in screens:
            screen.cancel()
        while any(market["state"] != "finished" for market in (await host(action="end"))["markets"]):
            await asyncio.sleep(0.2)
        await host(action="close")
    tally.seats = {(tally.markets[one.number], one.brief["seat"]): one.number for one, _ in players}
    return tally


def relay(bound: socket.socket) -> None:
    """The least that a server could do: pass `RECIPIENT FRAME` on unread, and echo it as the hub does."""
    links: dict[str, ServerConnection] = {}

    async def attend(link: ServerConnection) -> None:
        links[link.request.path[1:]] = link
        async for text in link:
            if text != PING:
                await links[text.partition(" ")[0]].send(text)
            await link.send(text)

    async def listen() -> None:
        async with serve(attend, sock=bound, compression=None, ping_interval=None) as server:
            await server.serve_forever()

    asyncio.run(listen())


async def through_relay(port: int, played: Tally) -> Tally:
    """The same frames, between the same players, at the same times."""
    tally, delivered = Tally(), asyncio.Event()

    async def listen(number: int, link: ClientConnection) -> None:
        async for text in link:
            now, (recipient, _, frame) = clock(), text.partition(" ")
            if recipient == str(number):
                tally.seen[json.loads(frame)["replies"][0]["key"]].append((number, now))
                if len(tally.seen) == len(played.sent):
                    delivered.set()

    links = {number: await dial(port, f"/{number}") for number in played.markets}
    tasks = [asyncio.create_task(listen(number, link)) for number, link in links.items()]
    tasks += [asyncio.create_task(ping(link, 2 * n / len(links))) for n, link in links.items()]
    shift = clock() + 0.5 - min(move.at for move in played.sent.values())
    for tag, move in played.sent.items():
        await asyncio.sleep(move.at + shift - clock())
        tally.sent[tag] = move._replace(at=clock())
        await links[move.player].send(f"{played.recipient(move)} {move.frame}")
    await asyncio.wait_for(delivered.wait(), 60)
    for task in tasks:
        task.cancel()
    await asyncio.gather(*(link.close() for link in links.values()))
    return tally


@contextmanager
def hosted(study: Path, folder: Path) -> Iterator[tuple[int, str]]:
    """The port and the host's token."""
    with subprocess.Popen(
        [*COMMAND, "serve", study, "--out", folder], stdout=subprocess.PIPE, text=True
    ) as hub:
        try:
            link = next(found for line in hub.stdout if (found := re.search(r":(\d+)/host#(\S+)", line)))
            yield int(link[1]), link[2]
            hub.communicate(timeout=120)
            assert hub.returncode == 0
        finally:
            hub.terminate()


@contextmanager
def relayed() -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as bound:
        bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        process = multiprocessing.get_context("spawn").Process(target=relay, args=(bound,))
        process.start()
        try:
            yield bound.getsockname()[1]
        finally:
            process.terminate()
            process.join()


def unaccounted(tally: Tally, folder: Path) -> list[str]:
    """The moves that were neither delivered and journalled just once, nor only refused to their sender."""
    with Journal(folder) as journal:
        kept = Counter(e["text"] for turn in journal.of_kind(Kind.TURN) for e in turn.body if "text" in e)

    def is_sound(tag: str, move: Sent) -> bool:
        seen, refused = ([who for who, _ in found.get(tag, ())] for found in (tally.seen, tally.refused))
        return (seen, kept[tag], refused) in (([tally.recipient(move)], 1, []), ([], 0, [move.player]))

    return [tag for tag, move in tally.sent.items() if not is_sound(tag, move)] + [*kept.keys() - tally.sent]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=200)
    parser.add_argument("--side", type=int, default=5, help="shippers, and carriers, in each market")
    parser.add_argument("--rate", type=float, default=1, help="moves a second by each player, on average")
    parser.add_argument("--seconds", type=float, default=60, help="of play")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if min(options.players, options.side, options.rate, options.seconds) <= 0:
        parser.error("the players, side, rate and seconds must be above 0")
    if options.players % (2 * options.side):
        parser.error("the players must fill whole markets: give a multiple of twice --side")
    gc.disable()  # The players' own pauses would be charged to the server.
    with tempfile.TemporaryDirectory() as scratch:
        study, folder = Path(scratch, "study.toml"), Path(scratch, "run")
        study.write_text(
            STUDY.format(seed=2**50 + options.seed, side=options.side, floor=options.seconds + SPARE)
        )
        with hosted(study, folder) as (port, token):
            hub = asyncio.run(through_hub(port, token, options))
        with relayed() as port:
            bare = asyncio.run(through_relay(port, hub))
        faults = unaccounted(hub, folder)
        verified = subprocess.run([*COMMAND, "replay", folder, "--verify"], stdout=subprocess.DEVNULL)
    markets, moves = len(set(hub.markets.values())), len(hub.sent)
    print(f"{options.players} players in {markets} markets: {moves:,} moves in {options.seconds:g} s")
    print(f"{'':16}{'median':>9}{'99th':>9}{'worst':>9}")
    ratios = [ours / least for ours, least in zip(hub.delays(), bare.delays(), strict=True)]
    for name, row in (("dealhall, ms", hub.delays()), ("bare relay, ms", bare.delays()), ("ratio", ratios)):
        print(f"{name:16}" + "".join(f"{figure:9.1f}" for figure in row))
    codes = Counter(code for refusals in hub.refused.values() for _, code in refusals)
    print(f"{len(hub.seen):,} seen by their counterpart, {len(hub.refused):,} refused {dict(codes)}")
    print(f"{len(faults)} lost or doubled {faults[:5]}, {hub.errors.total()} errors {dict(hub.errors)}")
    print("The journal verifies." if verified.returncode == 0 else "The journal does NOT verify.")
    sys.exit(bool(faults or hub.errors or verified.returncode))


if __name__ == "__main__":
    main()
