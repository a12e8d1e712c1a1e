"""`showdown`: the duo battle's referee, which puts each question to the real simulator."""

import asyncio
import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from dealhall.agents.agent import Forfeit
from dealhall.agents.preflight import Options, Prepared
from dealhall.agents.view import Table
from dealhall.base.errors import UserError
from dealhall.games.duo.referee import cache
from dealhall.protocol import HALT_RECORD, REFEREE, limits
from dealhall.protocol.shapes import Move

BRIDGE = Path(__file__).with_suffix(".cjs")
_START_SECONDS = 30
_ANSWER_SECONDS = (1, 10)  # The least and the most. An answer usually takes a few thousandths of one.


class Broken(Exception):
    """The simulator died, hung or talked nonsense."""


class Simulator:
    """One Node process, which plays all of this process's battles."""

    def __init__(self) -> None:
        self._process: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()

    async def answer(self, question: dict[str, Any], deadline: float) -> Any:
        """A fault gets one more try in a new process, so only a battle that breaks it twice is lost.

        Raise UserError if it cannot be started at all.
        """
        async with self._turn:
            # Most of the time is kept for starting it twice more, which a busy machine does slowly.
            patience = min(max((deadline - time.monotonic()) / 8, _ANSWER_SECONDS[0]), _ANSWER_SECONDS[1])
            with suppress(Broken):
                return await self._try(question, patience)
            return await self._try(question, patience)

    async def _try(self, question: dict[str, Any], patience: float) -> Any:
        process = self._process or await self.start()
        assert process.stdin
        process.stdin.write(json.dumps(question).encode() + b"\n")
        return await self._read(process, patience)

    async def start(self) -> asyncio.subprocess.Process:
        pipe, node = asyncio.subprocess.PIPE, cache.find("node")
        for last in (False, True):
            try:
                self._process = process = await asyncio.create_subprocess_exec(
                    node,
                    BRIDGE,
                    cache.home(),
                    stdin=pipe,
                    stdout=pipe,
                    stderr=pipe,
                    limit=limits.FRAME_BYTES,
                )
                await self._read(process, _START_SECONDS)
                break
            except (Broken, OSError) as fault:
                if last:
                    raise UserError(
                        f"Pokémon Showdown does not start. {fault} Try `{cache.COMMAND}`."
                    ) from None
        return process

    async def _read(self, process: asyncio.subprocess.Process, seconds: float) -> Any:
        assert process.stdout
        try:
            async with asyncio.timeout(seconds):
                return json.loads(await process.stdout.readline())
        except TimeoutError:
            await self.stop()
            raise Broken(f"It gave no answer in {seconds:.0f} seconds.") from None
        except ValueError:
            raise Broken(f"It stopped. {await self.stop()}".strip()) from None
        except asyncio.CancelledError:  # Its answer would be taken for the next question's.
            await self.stop()
            raise

    async def stop(self) -> str:
        """Return the error that it printed, if any."""
        process, self._process = self._process, None
        if not process:
            return ""
        with suppress(ProcessLookupError):
            process.kill()
        printed = (await process.communicate())[1].decode(errors="replace").splitlines()
        return next((line.strip()[:300] for line in printed if "Error" in line), "")


_simulators = WeakKeyDictionary[asyncio.AbstractEventLoop, Simulator]()


class Showdown(Prepared):
    games = ("duo",)
    roles = (REFEREE,)
    capacity = limits.CAPACITY
    rehearses = False
    move_seconds = 90  # Room for the simulator to hang twice on one battle while the others wait.

    @classmethod
    def preflight(cls, options: Options) -> None:
        if not cache.is_installed():
            raise UserError(
                f"The duo battle needs Pokémon Showdown, which is not installed. Run: {cache.COMMAND}"
            )
        cache.find("node")

    async def decide(self, table: Table) -> Move:
        simulator = _simulators.setdefault(asyncio.get_running_loop(), Simulator())
        try:
            return table.commit(await simulator.answer(table.limits, table.episode.deadline))
        except UserError as mistake:  # Every battle would fail, so the run stops, to be resumed.
            table.episode.record(HALT_RECORD, str(mistake))
            raise Forfeit(str(mistake)) from None
        except Broken as fault:
            raise Forfeit(f"Pokémon Showdown failed twice on this battle. {fault}") from None
