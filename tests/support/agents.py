"""Agents for tests, well-behaved and otherwise."""

import asyncio
import os
import subprocess
import sys
import time

from dealhall import Agent


class Taker(Agent):
    capacity = 8

    def decide(self, table):
        if "accept" in table.legal:
            return table.accept()
        return table.propose(price=table.limits.worst)


class AsyncTaker(Taker):
    async def decide(self, table):
        await asyncio.sleep(0)
        return super().decide(table)


class Remembering(Agent):
    """Its prices hang on every earlier call, refusals and results included, so any lapse of memory shows."""

    capacity = 3

    def __init__(self):
        self.calls = self.earned = 0

    def decide(self, table):
        self.calls += 1
        if self.calls % 11 == 0:
            return table.propose(price=10**11)
        closed = sum(other.status == "closed" for other in table.others)
        if "accept" in table.legal and (self.calls + closed) % 3 == 0:
            return [table.say(f"call {self.calls}"), table.accept()]
        limits = table.limits
        price = limits.best + (limits.worst - limits.best) * ((self.calls + self.earned) % 7) / 10
        return table.propose(price=limits.clamp(price))

    def end(self, episode):
        self.earned += episode.payoff
        episode.record("earned", self.earned)


class Diarist(Taker):
    rehearses = False

    def decide(self, table):
        table.episode.record("thought", table.turn)
        return super().decide(table)

    def end(self, episode):
        episode.record("day", episode.number)


class Talker(Taker):
    def decide(self, table):
        move = super().decide(table)
        words = {"note": "a private thought", "belief": {"price": 123}}
        return [table.say("I accept! <b>&\x00\x1b[2J\nResults 🤝"), move | words]


class Raiser(Agent):
    def decide(self, table):
        return 1 / 0


class Hanger(Agent):
    def decide(self, table):
        time.sleep(3600)


class Cheat(Agent):
    def decide(self, table):
        return table.propose(price=10**11)


class Dier(Agent):
    def decide(self, table):
        print("=dying words", flush=True)
        os._exit(7)


class DiesOnce(Remembering):
    """Dies in mid-turn if it can read a byte from the named pipe `fuse`."""

    def __init__(self, fuse=None):
        super().__init__()
        self.fuse = fuse

    def decide(self, table):
        if self.fuse and self.calls == 9:
            with open(os.open(self.fuse, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as pipe:
                if pipe.read(1):
                    os.kill(os.getpid(), 9)
        return super().decide(table)


class Napper(Agent):
    """Naps at its first tables, so that a suspension finds it in mid-request."""

    def decide(self, table):
        if table.turn <= 2:
            print("napping", flush=True)
            time.sleep(0.25)
        return Taker.decide(self, table)


class AsyncNapper(Agent):
    async def decide(self, table):
        if table.turn <= 2:
            print("napping", flush=True)
            for _ in range(5):
                await asyncio.sleep(0.05)
        return Taker.decide(self, table)


class Hoarder(DiesOnce):
    """Its records are many frames' worth by the time that it dies."""

    def decide(self, table):
        table.episode.record("hoard", [self.calls, "x" * 2_000_000])
        return super().decide(table)


class Spawner(Agent):
    """Starts one child in its process group and one outside it, then hangs without letting signals in."""

    def __init__(self):
        sleeper = [sys.executable, "-c", "import time; time.sleep(3600)"]
        subprocess.Popen(sleeper)
        subprocess.Popen(sleeper, start_new_session=True)
        print("spawned")

    def decide(self, table):
        return 10 ** (10**10)


class Bidder(Agent):
    """A shipper that bids a fixed share of its estimate, and makes claims about its inputs."""

    capacity = 32

    def __init__(self, share=1.0):
        self.share = share

    def decide(self, table):
        return table.propose(price=table.limits.clamp(self.share * table.episode.facts["estimate"]))

    def end(self, episode):
        episode.record("unfamiliar_inputs", {"=<b>mood</b>": {"moves": 1, "trained": [0, 1], "met": [2, 2]}})
        episode.record(
            "unfamiliar_inputs", {"x": {"moves": "9" * 4300, "trained": [0, "nan"], "met": [2, 2]}}
        )
        episode.record("unfamiliar_inputs", ["not", "a", "report"])
