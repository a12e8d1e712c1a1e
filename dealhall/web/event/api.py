"""A live event's API. It gives out tokens and shows how things stand. Moves go by the protocol."""

import asyncio
import hmac
import re
import sys
import tempfile
import time
import unicodedata
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self
from urllib.parse import urlsplit

import segno
from pydantic import TypeAdapter
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from dealhall.broker.output import error_frame
from dealhall.broker.rate_limit import RateLimit
from dealhall.broker.server import Server
from dealhall.broker.transports import HELLO_SECONDS
from dealhall.hosted import comprehension, data
from dealhall.hosted.admission import Browser, TurnedAway, arrive, join
from dealhall.hosted.debrief import read_slides
from dealhall.hosted.host_commands import Command
from dealhall.hosted.leaving import RETURN_SUBMISSION
from dealhall.hosted.links import read_link
from dealhall.hosted.live_event import Conflict, LiveEvent
from dealhall.hosted.participants import Person
from dealhall.hosted.practice import open_practice
from dealhall.journal.store import CannotWrite
from dealhall.protocol.address import is_loopback
from dealhall.protocol.codec import codec_of
from dealhall.protocol.errors import Code, Refusal
from dealhall.runtime.keys import Keys
from dealhall.web.event.bodies import Answering, Arriving, Asking, Checking, Joining, read_body
from dealhall.web.event.host_view import View, host_view
from dealhall.web.event.pay_view import bonus_download
from dealhall.web.event.person_view import own_view, roles_for_people, room_view
from dealhall.web.event.projector import debrief_version, projector_view
from dealhall.web.event.sockets import SiteSockets, next_frame

_ADDRESSES_KEPT = 10_000
_NO_STORE = {"cache-control": "no-store"}


class Links(NamedTuple):
    room: str
    join_url: str
    host_url: str
    watch_url: str
    local_only: bool

    @classmethod
    def of(cls, keys: Keys, base: str) -> Self:
        room, local = f"{keys.room[:4]}-{keys.room[4:]}", is_loopback(urlsplit(base).hostname or "")
        return cls(
            room, f"{base}/?room={room}", f"{base}/host#{keys.host}", f"{base}/watch#{keys.watch}", local
        )

    def qr(self) -> str:
        return segno.make(self.join_url, micro=False).svg_data_uri(scale=8, border=3, light="#fff")


_COMMAND = TypeAdapter[Command](Command)


def bearer(request: Request) -> str:
    return request.headers.get("authorization", "").removeprefix("Bearer ").strip()


def _check_key(request: Request, key: str, whose: str) -> None:
    if not hmac.compare_digest(bearer(request).encode(), key.encode()):
        raise HTTPException(401, f"That is not this event's {whose}.")


class EventApi:
    def __init__(self, event: LiveEvent, keys: Keys, base: str, in_hall: View | None = None) -> None:
        """`in_hall` is what the pages are told of a hall that the event is in."""
        self._event = event
        self._keys = keys
        self._base = base
        self._hall: View = {"hall": in_hall} if in_hall else {}
        self.links = links = Links.of(keys, base)
        self._invitation = {"room": links.room, "join_url": links.join_url, "qr": links.qr()}
        self._guesses: dict[str, RateLimit] = {}
        self._practices: dict[int, Server] = {}
        self._commands_done = deque[str](maxlen=1000)
        self._zipping = asyncio.Lock()
        self._drawing = asyncio.Lock()
        self._slides: View = {}

    def routes(self) -> list[Route | WebSocketRoute]:
        return [
            self._json_route("/api/room", self._room, "GET"),
            self._json_route("/api/arrive", self._arrive, "POST"),
            self._json_route("/api/join", self._join, "POST"),
            self._json_route("/api/me", self._me, "GET", "POST"),
            self._json_route("/api/check", self._check, "POST"),
            self._json_route("/api/survey", self._survey, "POST"),
            self._json_route("/api/host", self._host, "GET", "POST"),
            self._json_route("/api/watch", self._watch, "GET"),
            self._json_route("/api/watch/debrief", self._debrief, "GET"),
            Route("/api/host/data", self._download),
            self._json_route("/api/host/bonus", self._bonus, "GET"),
            WebSocketRoute("/practice", self._practice),
        ]

    def _json_route(self, path: str, answer: Callable[[Request], Any], *methods: str) -> Route:
        async def respond(request: Request) -> Response:
            if self._event.server.done.done():
                raise HTTPException(503, "The server is stopping.")
            try:
                view = await answer(request)
            except Conflict as conflict:
                raise HTTPException(409, str(conflict)) from None
            except CannotWrite as error:
                self._event.server.fail(error)
                raise HTTPException(503, "The server cannot write to its disk.") from None
            await asyncio.sleep(0)  # The hub commits what was just done before anybody is told of it.
            return view if isinstance(view, Response) else JSONResponse(view, headers=_NO_STORE)

        return Route(path, respond, methods=methods)

    def _check_code(self, request: Request, code: str) -> None:
        """An address has 30 wrong tries, then one each two seconds. With none left, a right code fails."""
        address = request.client.host if request.client else ""
        if address not in self._guesses and len(self._guesses) >= _ADDRESSES_KEPT:
            del self._guesses[next(iter(self._guesses))]
        tries = self._guesses.setdefault(address, RateLimit(0.5, 30))
        if not tries.spend(1, time.monotonic()):
            raise HTTPException(429, "Too many wrong codes. Wait a few seconds, and try again.")
        plain = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", code)).upper()
        if not hmac.compare_digest(plain.encode(), self._keys.room.encode()):
            raise HTTPException(404, "There is no room with that code.")
        tries.adjust(1)

    def _person(self, request: Request) -> Person:
        if not (person := self._event.participants.holder_of(bearer(request))):
            raise HTTPException(401, "You have not joined this event.")
        return person

    def _own_view(self, person: Person) -> View:
        return own_view(self._event, person, self._keys.event) | self._hall

    async def _room(self, request: Request) -> View:
        self._check_code(request, request.query_params.get("code", "")[:100])
        return room_view(self._event, self._keys.event) | self._hall

    async def _arrive(self, request: Request) -> View:
        """What joining would lead to, before anybody is asked for consent or a name."""
        asked = await read_body(request, Arriving.model_validate_json)
        self._check_code(request, asked.code)
        link = read_link(self._event.people, asked.query, asked.participant)
        view = {
            "token": None,
            "refusal": None,
            "on_declining": RETURN_SUBMISSION * link.from_prolific or None,
        }
        try:
            person = arrive(self._event, link, Browser(asked.key, bearer(request)))
        except TurnedAway as refusal:
            return view | {"refusal": {"title": refusal.title, "words": str(refusal)}}
        return view | {"token": person and person.token}

    async def _join(self, request: Request) -> View:
        asked = await read_body(request, Joining.model_validate_json)
        self._check_code(request, asked.code)
        browser = Browser(asked.key, bearer(request))
        person = join(
            self._event,
            asked.name,
            asked.participant,
            consent=asked.consent,
            query=asked.query,
            browser=browser,
        )
        return {"token": person.token}

    async def _me(self, request: Request) -> View:
        person = self._person(request)
        if request.method == "POST":
            action = (await read_body(request, Asking.model_validate_json)).action
            if action in ("ready", "alone"):
                comprehension.require_pass(self._event, person)
            self._event.ask(person, action)
        return self._own_view(person)

    async def _check(self, request: Request) -> View:
        person = self._person(request)
        answers = (await read_body(request, Checking.model_validate_json)).answers
        comprehension.submit(self._event, person, answers)
        return self._own_view(person)

    async def _survey(self, request: Request) -> View:
        person = self._person(request)
        self._event.answer(person, (await read_body(request, Answering.model_validate_json)).answers)
        return self._own_view(person)

    async def _host(self, request: Request) -> View:
        _check_key(request, self._keys.host, "host token")
        if request.method == "POST":
            command = await read_body(request, _COMMAND.validate_json)
            # A browser repeats a request whose connection is cut before the answer.
            once = request.query_params.get("once", "")[:100]
            if not (once and once in self._commands_done):
                self._event.execute(command)
                self._commands_done.append(once)
        links = {"watch_url": self.links.watch_url, "local_only": self.links.local_only}
        place = self._hall or {"folder": str(self._event.folder)}
        return host_view(self._event, self._base) | self._invitation | links | place

    async def _watch(self, request: Request) -> View:
        _check_key(request, self._keys.watch, "projector key")
        return projector_view(self._event) | self._invitation

    async def _debrief(self, request: Request) -> View:
        _check_key(request, self._keys.watch, "projector key")
        event = self._event
        async with self._drawing:
            if (version := debrief_version(event)) and version != self._slides.get("version"):
                await asyncio.sleep(0)  # The hub first commits what has just ended.
                slides = await asyncio.to_thread(read_slides, event.folder, dict(event.participants.people))
                shown = [{"words": slide.words, "image": slide.image} for slide in slides]
                self._slides = {"version": version, "slides": shown}
        if not version or version != debrief_version(event):
            raise Conflict("The debrief waits until nobody is still to play.")
        return self._slides

    async def _bonus(self, request: Request) -> Response:
        _check_key(request, self._keys.host, "host token")
        return bonus_download(self._event)

    async def _download(self, request: Request) -> Response:
        _check_key(request, self._keys.host, "host token")
        async with self._zipping:
            with tempfile.TemporaryDirectory() as scratch:
                target = Path(scratch, "data.zip")
                command = sys.executable, "-P", "-m", data.__name__, self._event.folder, target
                zipping = await asyncio.create_subprocess_exec(*command, stderr=asyncio.subprocess.PIPE)
                _, errors = await zipping.communicate()
                if zipping.returncode:
                    cause = errors.decode(errors="replace").strip().rpartition("\n")[2]
                    raise HTTPException(500, f"The data could not be gathered: {cause}")
                headers = {"content-disposition": 'attachment; filename="dealhall-data.zip"'}
                return Response(target.read_bytes(), media_type="application/zip", headers=headers)

    async def _practice(self, socket: WebSocket) -> None:
        await socket.accept()
        event, roles = self._event, roles_for_people(self._event)
        with suppress(TimeoutError, WebSocketDisconnect, Refusal):
            hello = await asyncio.wait_for(next_frame(socket), HELLO_SECONDS)
            said = codec_of(hello).decode(hello) if len(hello) < 4096 else None
            person = event.participants.holder_of(str(said.get("token"))) if type(said) is dict else None
            role = socket.query_params.get("role", roles[0])
            waiting = person and event.stage(person) in ("rules", "lobby")
            if not (person and waiting and event.people.practice and role in roles):
                await socket.send_json(error_frame(Code.BAD_TOKEN, "There is no practice for you now."))
                await socket.close()
                return
            if earlier := self._practices.get(person.number):
                earlier.done.cancel()
            self._practices[person.number] = server = open_practice(event.study, role, person.token)
            serving = asyncio.create_task(SiteSockets(server).serve(socket, hello))
            try:
                await asyncio.wait([serving, server.done], return_when=asyncio.FIRST_COMPLETED)
            finally:
                if self._practices.get(person.number) is server:
                    del self._practices[person.number]
                await server.close()
            await serving
