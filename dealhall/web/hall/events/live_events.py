"""Keeps open events playing: wakes each when somebody comes, and sees a closed one to its results."""

import asyncio
import traceback
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from dealhall.base import log
from dealhall.base.errors import Halted, Stopped, UserError
from dealhall.base.words import counted
from dealhall.hall.events import folders, records
from dealhall.hall.service import Service
from dealhall.hall.storage.database import Unavailable
from dealhall.hall.tables import EventStatus
from dealhall.journal.store import FILE, CannotWrite
from dealhall.web.hall.events.mounted import Mount, MountedEvent
from dealhall.web.hall.rendering import render

MOST_AWAKE = 20
IDLE_SECONDS = 900
LOADING_SECONDS = 120
RESULTS_SECONDS = 1800
_SPARE_SECONDS = 30  # One that has been unused for so long makes room for another.


class Away(Exception):
    """Why an event's pages are not there. With 410 they give up, and with 503 they keep trying."""

    def __init__(self, status: int, title: str, words: str) -> None:
        super().__init__(words)
        self.status, self.title = status, title


async def serve_from(
    find: Callable[[Any], Awaitable[Mount]], key: object, scope: Scope, receive: Receive, send: Send
) -> None:
    try:
        mount = await find(key)
    except Away as away:
        if scope["type"] == "websocket":
            await send({"type": "websocket.close"})
            return
        response: Response = JSONResponse({"error": str(away)}, away.status)
        if "/api/" not in scope["path"]:
            response = render("events/away", away.status, title=away.title, words=str(away), code=away.status)
        await response(scope, receive, send)
    else:
        await mount.serve(scope, receive, send)


def cause_of(error: Exception) -> str:
    if isinstance(error, UserError | Halted | CannotWrite | OSError):
        return str(error)
    log.warning("an event failed", cause="".join(traceback.format_exception(error)))
    return f"dealhall met a fault of its own ({type(error).__name__}). The hall's log has the details."


class LiveEvents:
    def __init__(self, service: Service, base: str) -> None:
        self._service, self._hall, self._base = service, service.hall, base
        self._awake: dict[int, Mount] = {}
        self._stopping = False

    def url_of(self, number: int) -> str:
        return f"{self._base}/events/{number}/live"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await serve_from(self.wake, scope["path_params"]["event"], scope, receive, send)

    async def wake(self, number: int) -> Mount:
        while not self._stopping:
            if mount := self._awake.get(number):
                await mount.settled.wait()
                if mount.router:
                    return mount
                await asyncio.wait([mount.task])
                if mount.is_lost:
                    break  # Its row could not be written, so it would only be tried again and again.
            await self._check_open(number)
            if number not in self._awake:
                await self._make_room()
            if number not in self._awake and len(self._awake) < MOST_AWAKE and not self._stopping:
                mount = Mount(self.url_of(number), {"home": f"/events/{number}"}, IDLE_SECONDS)
                self._awake[number], mount.task = mount, asyncio.create_task(self._play(number, mount))
        raise Away(503, "One moment", "The server is starting again.")

    async def resume(self, _: Service) -> None:
        """Those that were awake when the hall stopped. One of them may have been about to close."""
        for event in await asyncio.to_thread(records.with_status, self._hall, EventStatus.OPEN):
            with suppress(Away):
                await self.wake(event.id)

    async def stop_hostless(self, _: Service) -> None:
        if self._awake:
            barred = await asyncio.to_thread(records.without_a_host, self._hall)
            await stop_all(mount for number, mount in self._awake.items() if number in barred)

    async def write_results(self, _: Service) -> None:
        for event in await asyncio.to_thread(records.with_status, self._hall, EventStatus.CLOSING):
            run, problem = self._hall.folder / event.folder / folders.RUN, ""
            try:
                await self._service.jobs.run(RESULTS_SECONDS, folders.write_results, str(run))
            except UserError as error:
                problem = str(error)
            closing = [EventStatus.CLOSING]
            await asyncio.to_thread(records.move, self._hall, event.id, closing, EventStatus.CLOSED, problem)

    async def close(self) -> None:
        self._stopping = True
        await stop_all(self._awake.values())

    async def _check_open(self, number: int) -> None:
        try:
            event = await asyncio.to_thread(records.find, self._hall, number)
            barred = await asyncio.to_thread(records.without_a_host, self._hall)
        except Unavailable as error:
            raise Away(503, "One moment", str(error)) from None
        if not event or event.status is EventStatus.DRAFT:
            raise Away(404, "There is no such event", "Check your link, or ask your host for it.")
        if number in barred:
            raise Away(503, "This event has stopped", "Its host may not hold events in this hall just now.")
        if event.status is EventStatus.FAILED:
            words = "Its host can resume it from the hall's Events page. What was played is kept."
            raise Away(503, "This event has stopped", words)
        if event.status not in records.IS_OPEN:
            words = "Thank you for coming. Ask your host about your pay, or a code that is not shown here."
            raise Away(410, "This event is closed", words)

    async def _make_room(self) -> None:
        if len(self._awake) >= MOST_AWAKE:
            idlest = max(self._awake.values(), key=lambda mount: mount.unused_seconds)
            if idlest.unused_seconds < _SPARE_SECONDS:
                words = (
                    f"It plays {counted(MOST_AWAKE, 'event')} at once. This one starts when there is room."
                )
                raise Away(503, "The hall is full", words)
            await idlest.stop()

    async def _play(self, number: int, mount: Mount) -> None:
        hall, among = self._hall, records.IS_OPEN
        try:
            if event := await asyncio.to_thread(records.move, hall, number, among, EventStatus.OPEN):
                status, problem = await self._outcome(hall.folder / event.folder, mount)
                await asyncio.to_thread(records.move, hall, number, among, status, problem)
        except Unavailable:
            mount.is_lost = True
        finally:
            del self._awake[number]
            mount.settled.set()

    async def _outcome(self, folder: Path, mount: Mount) -> tuple[EventStatus, str]:
        run = folder / folders.RUN
        try:
            if not await asyncio.to_thread((run / FILE).exists):
                await self._service.jobs.run(LOADING_SECONDS, folders.begin, str(folder), str(run), False)
            event = await asyncio.to_thread(lambda: MountedEvent(folders.as_begun(run), run, mount))
            async with event:
                await event.play()
        except Unavailable:
            raise
        except Stopped:
            return EventStatus.OPEN if self._stopping else EventStatus.ASLEEP, ""
        except Exception as error:
            return EventStatus.FAILED, cause_of(error).replace(f"{folder}/", "")
        return EventStatus.CLOSING, ""


async def stop_all(mounts: Iterable[Mount]) -> None:
    """One that is still loading is not waited for."""
    for mount in (mounts := list(mounts)):
        if not mount.settled.is_set():  # Later, so that its task has begun, and tidies up after itself.
            asyncio.get_running_loop().call_soon(mount.task.cancel)
    await asyncio.gather(*(mount.stop() for mount in mounts))
