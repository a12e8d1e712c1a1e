"""For soak.py: an engine whose link misbehaves. It prints each fault, and every event that it is sent."""

import asyncio
import json
import os
import signal
import sys
from random import Random

from dealhall.agents import connect
from dealhall.agents.links import Link, open_link
from dealhall.agents.loading import load_agent
from dealhall.protocol import TOKEN_VARIABLE, URL_VARIABLE

# The chance of each, for every frame.
FAULTS = {"repeated": 0.15, "slow": 0.15, "lost": 0.004, "cut": 0.004, "flood": 0.004, "agent killed": 0.001}


def note(what: object) -> None:
    """Confined, it can leave no file but its log. A kill may have cut the last line short."""
    print(f"\n{json.dumps(what, separators=(',', ':'))} NOTED", end="", flush=True)


class Faulty(Link):
    def __init__(self, link: Link) -> None:
        self.address, self.codec = link.address, link.codec
        self._link, self._draws, self._cut = link, Random(), False

    @property
    def broken(self) -> bool:
        return self._cut or self._link.broken

    def _fault(self) -> str | None:
        (fault,) = self._draws.choices([*FAULTS, None], [*FAULTS.values(), 1 - sum(FAULTS.values())])
        if fault:
            note({"fault": fault})
        if fault == "agent killed":
            os.kill(os.getpid(), signal.SIGKILL)
        if fault == "flood":
            for number in range(200):
                self._link.send(b'{"type": "ping"}' if number % 10 else b"{rubbish")
        self._cut |= fault == "cut"
        return fault

    def send(self, frame: bytes) -> None:
        if self._cut:
            return
        if (fault := self._fault()) == "slow":  # And so overtaken by later ones.
            asyncio.get_running_loop().call_later(0.05 * self._draws.random(), self._link.send, frame)
        elif fault not in ("lost", "cut"):
            for _ in range(1 + (fault == "repeated")):
                self._link.send(frame)

    async def receive(self, seconds: float) -> list[bytes]:
        passed = []
        for frame in [] if self._cut else await self._link.receive(seconds):
            for message in self.codec.parse(frame).get("messages", ()):
                if message["type"] == "events":
                    note(message)
            if (fault := self._fault()) == "slow":
                await asyncio.sleep(0.01 * self._draws.random())
            passed += [frame] * (0 if self._cut or fault == "lost" else 1 + (fault == "repeated"))
        return passed

    async def connect(self) -> None:
        await self._link.connect()
        self._cut = False

    async def drain(self) -> None:
        await self._link.drain()

    async def close(self) -> None:
        await self._link.close()


if __name__ == "__main__":
    connect.open_link = lambda url, token: Faulty(open_link(url, token))
    connect.run(load_agent(sys.argv[1]), os.environ[URL_VARIABLE], os.environ[TOKEN_VARIABLE])
