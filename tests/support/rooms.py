"""A live event in the test's own process, on a fake clock."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from types import SimpleNamespace

from pydantic import TypeAdapter

from dealhall.agents.client import Client, TurnedAway
from dealhall.agents.dispatch import Dispatcher
from dealhall.agents.loading import load_agent
from dealhall.broker.server import Transport
from dealhall.broker.session import Connection, token_hash
from dealhall.hosted.admission import join
from dealhall.hosted.host_commands import Command
from dealhall.hosted.live_event import LiveEvent
from dealhall.journal.store import FILE, Journal, Writer
from dealhall.protocol.codec import MSGPACK
from dealhall.runtime.workload import resume_state
from dealhall.study.loading import load_study
from tests.support.studies import claimed

command = TypeAdapter(Command).validate_python


class Page:
    """A built-in agent behind a token, which can fall silent."""

    def __init__(self, room, use, token):
        self.frames, self.attentive, self.server = [], True, room.server
        self.connection = Connection("room", self)
        self.client = Client(token, 99, MSGPACK, self.send, room.server.now)
        self.dispatcher = Dispatcher(load_agent(use), self.client)
        self.client.hello()

    def send(self, frame):
        self.server.receive(self.connection, frame)

    async def act(self):
        self.send(MSGPACK.encode({"type": "ping"}))
        if self.attentive:
            frames, self.frames = self.frames, []
            with suppress(TurnedAway):
                await self.dispatcher.take(frames)


class ToPages(Transport):
    def send(self, page, frame):
        page.frames.append(frame)


class Room:
    def __init__(self, loaded, folder):
        self.loaded, self.folder, self.now = loaded, folder, 0.0

    async def boot(self, stack):
        study = self.loaded.study
        writer, journal = (
            stack.enter_context(closing(Writer(self.folder / FILE))),
            stack.enter_context(Journal(self.folder)),
        )
        hashes = {entrant.who: token_hash(str(entrant.who)) for entrant in study.programs}
        past, clock = resume_state(journal, study), SimpleNamespace(now=lambda *_: self.now)
        self.event = LiveEvent(self.loaded, journal, past, hashes, writer, self._start_when_all_are_in, clock)
        self.server = self.event.server
        ToPages(self.server, "room")
        stack.push_async_callback(self.server.close)
        stack.callback(self.event.close)
        self.programs, self.pages = [Page(self, e.use, str(e.who)) for e in study.programs], {}

    def _start_when_all_are_in(self):
        if not self.event.hub.started and self.event.hub.all_in:
            self.event.hub.start()

    async def wait(self, seconds):
        self.now += seconds
        for page in (*self.programs, *self.pages.values()):
            await page.act()
        self.event.tick()
        for _ in range(6):
            await asyncio.sleep(0)
        assert not (self.server.done.done() and self.server.done.exception())

    def act(self, action, **more):
        self.event.execute(command({"action": action, **more}))

    def person(self, use="opt2", *, attentive=True, participant=None):
        """Somebody who is present and ready, and plays as the built-in agent would."""
        person = join(self.event, "", participant, consent=True)
        self.event.ask(person, "ready")
        self.open_page(person, use).attentive = attentive
        return person

    def open_page(self, person, use="opt2"):
        self.pages[person.number] = Page(self, use, person.token)
        return self.pages[person.number]

    def close_page(self, person):
        self.server.disconnected(self.pages.pop(person.number).connection)

    async def until(self, condition, step=0.1):
        for _ in range(int(3000 / step) if step else 300):
            if condition():
                return
            await self.wait(step)
        raise AssertionError("waited in vain")

    async def play_out(self):
        await self.until(lambda: self.event.progress.at_rest)

    async def close_down(self):
        self.act("end")
        await self.play_out()
        self.act("close")
        await self.server.done


@asynccontextmanager
async def open_room(study):
    """Its folder is `event`, beside the study. Opening it again is a restart."""
    room = Room(load_study(study), study.parent / "event")
    async with AsyncExitStack() as stack:
        stack.enter_context(claimed(room.folder, room.loaded))
        await room.boot(stack)
        yield room
