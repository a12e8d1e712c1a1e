"""Games of which nothing is kept: a visitor's against a house bot, and a host's preview of an event."""

import asyncio
import secrets
import shutil
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import NamedTuple

from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from dealhall.base.errors import Stopped, UserError
from dealhall.broker.rate_limit import RateLimit
from dealhall.hall.events import folders
from dealhall.hall.service import Service
from dealhall.study.loading import LoadedStudy
from dealhall.web.event.host_view import View
from dealhall.web.hall.events.live_events import LOADING_SECONDS, Away, cause_of, serve_from, stop_all
from dealhall.web.hall.events.mounted import Mount, MountedEvent, VisitorsGame

MOST_GAMES = 100
MOST_AT_AN_ADDRESS = 10
MOST_PREVIEWS = 6  # Their bots are processes, as in the event itself.
LEFT_SECONDS = 60
_STARTS_A_SECOND, _STARTS_AT_ONCE = 0.2, 20  # From one address.
_SPARE_SECONDS = 5  # A game that has been unused for so long makes room for its address's next.
_PREVIEW_LEFT_SECONDS = 600  # Its first screens ask the server for nothing.
_LONGEST_SECONDS = 2 * 3600
_ADDRESSES_KEPT = 10_000


class _Game(NamedTuple):
    mount: Mount
    player: str | int  # A visitor's address, or a host.


class TemporaryGames:
    def __init__(self, service: Service, base: str, scratch: Path) -> None:
        self._service, self._base, self._scratch = service, base, scratch
        self._games: dict[str, _Game] = {}
        self._starts: dict[str, RateLimit] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await serve_from(self._find, scope["path_params"]["key"], scope, receive, send)

    def note_start(self, address: str) -> None:
        """Before any work is done for it."""
        if address not in self._starts and len(self._starts) >= _ADDRESSES_KEPT:
            del self._starts[next(iter(self._starts))]
        starts = self._starts.setdefault(address, RateLimit(_STARTS_A_SECOND, _STARTS_AT_ONCE))
        if not starts.spend(1, time.monotonic()):
            raise HTTPException(429, "You have started many games just now. Wait a few seconds.")

    async def against_bot(self, loaded: LoadedStudy, address: str, in_hall: View) -> str:
        """Return the path at which the visitor has their seat."""

        async def make(run: Path, mount: Mount) -> MountedEvent:
            return await asyncio.to_thread(VisitorsGame, loaded, run, mount)

        own = self._of(address)
        await stop_all(one for one in own[: len(own) // 2] if one.unused_seconds > _SPARE_SECONDS)
        if len(self._of(address)) >= MOST_AT_AN_ADDRESS:
            words = (
                f"{MOST_AT_AN_ADDRESS} games are being played from your address. Finish or leave one first."
            )
            raise HTTPException(429, words)
        path, mount = await self._start(address, MOST_GAMES, in_hall, LEFT_SECONDS, make)
        return f"{path}/#{mount.token}"

    async def preview(self, folder: Path, host: int, in_hall: View) -> str:
        """Return the path by which to join. It takes the place of the host's last preview."""
        room = ""

        async def make(run: Path, mount: Mount) -> MountedEvent:
            nonlocal room
            room = await self._service.jobs.run(LOADING_SECONDS, folders.begin, str(folder), str(run), True)
            return await asyncio.to_thread(lambda: MountedEvent(folders.as_begun(run), run, mount))

        await stop_all(self._of(host))
        path, _ = await self._start(host, MOST_PREVIEWS, in_hall, _PREVIEW_LEFT_SECONDS, make)
        return f"{path}/?room={room}"

    async def close(self) -> None:
        await stop_all(game.mount for game in self._games.values())

    def _of(self, player: str | int) -> list[Mount]:
        return [game.mount for game in self._games.values() if game.player == player]

    async def _find(self, key: str) -> Mount:
        if not ((game := self._games.get(key)) and game.mount.router):
            raise Away(410, "This game is over", "It was unrated, and nothing of it is kept.")
        return game.mount

    async def _start(
        self,
        player: str | int,
        most: int,
        in_hall: View,
        left_seconds: float,
        make: Callable[[Path, Mount], Awaitable[MountedEvent]],
    ) -> tuple[str, Mount]:
        if sum(type(game.player) is type(player) for game in self._games.values()) >= most:
            raise HTTPException(503, "All the hall's tables for this are taken. Try again in a minute.")
        path, cause = f"/play/{(key := secrets.token_urlsafe(12))}", "It was stopped."
        mount = Mount(self._base + path, in_hall, left_seconds, _LONGEST_SECONDS)
        run = self._scratch / f"game-{key}"

        async def play() -> None:
            nonlocal cause
            try:
                async with (event := await make(run, mount)):
                    await event.play()
            except Stopped:
                pass
            except Exception as error:
                cause = cause_of(error)
            finally:
                del self._games[key]
                mount.settled.set()
                await asyncio.to_thread(shutil.rmtree, run, ignore_errors=True)

        self._games[key], mount.task = _Game(mount, player), asyncio.create_task(play())
        await mount.settled.wait()
        if not mount.router:
            raise UserError(f"The game could not start. {cause}")
        return path, mount
