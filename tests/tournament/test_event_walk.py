"""People and their host do things at random, with the hub killed now and then, on a fake clock."""

import asyncio
from contextlib import AsyncExitStack, closing, suppress
from random import Random

import pytest
from pydantic import TypeAdapter

from dealhall.agents.client import Client, TurnedAway
from dealhall.agents.dispatch import Dispatcher
from dealhall.agents.loading import load_agent
from dealhall.analysis.files import write_results
from dealhall.analysis.grounding.files import analyse
from dealhall.analysis.outcomes import incidents, outcomes
from dealhall.analysis.results import Results
from dealhall.analysis.verify import verify
from dealhall.broker.journal import FILE, Journal, Writer
from dealhall.broker.member import Connection, token_hash
from dealhall.broker.server import Server
from dealhall.broker.steered import SteeredHub
from dealhall.market.game import rules_half
from dealhall.mistake import Mistake
from dealhall.protocol.codec import MSGPACK
from dealhall.tournament.event.event import Event
from dealhall.tournament.event.orders import Order
from dealhall.tournament.folder import claim
from dealhall.tournament.run import study_agenda
from dealhall.tournament.study_file import load_study
from dealhall.web.projector import projector_view
from dealhall.web.views import host_view, own_view
from tests.support.studies import write_study

PEOPLE = {"name": "people", "human": True, "copies": 2}
GAMES = {
    "floor": ("freight", "opt2", [PEOPLE, "r"], {"pacing": "open", "turns": 4}, {}),
    "turns": ("freight", "opt2", [PEOPLE, "r"], {"turns": 4}, {}),
    "allocation": ("allocation", "careful", [PEOPLE], {"partner": "shifting", "exchanges": 2}, {}),
    "committee": (
        "committee",
        "general",
        [PEOPLE],
        {"rounds": 2},
        {"general": 2, "hard_bargainer": 1, "blocker": 1},
    ),
}
order = TypeAdapter(Order).validate_python


class Page:
    """A built-in agent behind a token, which can fall silent."""

    def __init__(self, walk, use, token):
        self.frames, self.attentive, self.server = [], True, walk.server
        self.connection = Connection("walk", self)
        self.client = Client(token, 99, MSGPACK, self.send, walk.server.now)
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


class Walk:
    def __init__(self, loaded, folder, use, seed):
        self.loaded, self.folder, self.use, self.draws = loaded, folder, use, Random(seed)
        self.now = 0.0

    async def boot(self, stack):
        study = self.loaded.study
        writer, journal = (
            stack.enter_context(closing(Writer(self.folder / FILE))),
            stack.enter_context(Journal(self.folder)),
        )
        hashes = {entrant.who: token_hash(str(entrant.who)) for entrant in study.programs}
        hub = SteeredHub(rules_half(study.game), (), hashes, study.hub, study_agenda(journal, study).past)
        self.server = server = Server(hub, writer, lambda: hub.started or hub.awaited or hub.start())
        server.now, server.transports["walk"] = lambda *_: self.now, self
        stack.push_async_callback(server.close)
        self.event = stack.enter_context(closing(Event(self.loaded, self.folder, journal, server)))
        self.programs, self.pages = [Page(self, e.use, str(e.who)) for e in study.programs], {}

    def send(self, page, frame):
        page.frames.append(frame)

    async def close(self):
        return

    async def wait(self, seconds):
        self.now += seconds
        for page in (*self.programs, *self.pages.values()):
            await page.act()
        self.event.look()
        for _ in range(6):
            await asyncio.sleep(0)
        assert not (self.server.done.done() and self.server.done.exception())

    def step(self):
        event, draws = self.event, self.draws
        if len(event.register.people) < 3 or draws.random() < 0.05:
            event.ask(event.join("", None, consent=True), "ready")
        person = draws.choice(list(event.register.people.values()))
        action = draws.choice(
            ["open"] * 6 + ["close", "doze", "bid", "back", "host", "host", "host", "view", "alone"]
        )
        page = self.pages.get(person.number)
        if action == "open" and not (page and page.attentive and draws.random() < 0.8):
            self.pages[person.number] = Page(self, self.use, person.token)
        elif action == "close" and page:
            self.server.disconnected(self.pages.pop(person.number).connection)
        elif action == "doze" and page:
            page.attentive = False
        elif action == "bid" and page:
            for id in list(event.seating.members[person.number].stalls)[:1]:
                move = {"type": draws.choice(["leave", "say"]), "table": draws.randint(1, 9), "text": "Hm"}
                page.send(MSGPACK.encode({"type": "replies", "replies": [{"request": id, "moves": [move]}]}))
        elif action in ("back", "alone"):
            event.ask(person, action if draws.random() < 0.9 else "quit")
        elif action == "view":
            assert host_view(event, "") and projector_view(event) and own_view(event, person, "")
        elif action == "host":
            about = [{"action": one, "person": person.number} for one in ("mute", "unmute", "stand_in")]
            fallback = draws.choice(["stand_in", "stand_in", "defaults", "wait"])
            orders = [{"action": one} for one in ("start", "start", "pause", "resume", "resume", "resume")]
            orders += [
                *about,
                {"action": "add_time", "seconds": 1},
                {"action": "settings", "fallback": fallback},
            ]
            event.obey(
                order(draws.choice(orders) if draws.random() < 0.97 else about[0] | {"action": "remove"})
            )

    async def run(self, lives, steps):
        for life in range(lives):
            async with AsyncExitStack() as stack:
                await self.boot(stack)
                for _ in range(steps):
                    with suppress(Mistake):
                        self.step()
                    await self.wait(self.draws.choice([0, 0.1, 0.5, 2]))
                if life >= lives - 2:
                    self.event.obey(order({"action": "end"}))
                    await self.wait(0)
                if life == lives - 1:
                    self.event.obey(order({"action": "resume"}))
                    while not self.event.may_close:
                        assert self.now < 10_000, "the event is stuck"
                        await self.wait(1)
                    self.event.obey(order({"action": "close"}))
                    await self.server.done
        return self.event


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", GAMES)
def test_the_event_always_ends_with_a_sound_journal_and_sums_that_agree(tmp_path, name, seed):
    game, use, agents, rules, seats = GAMES[name]
    hub = {"move_seconds": 3, "floor_seconds": 8, "break_seconds": 1}
    conditions = [{"name": one, "blocks": 3, "episodes": 2, "seats": seats} for one in ("a", "b")]
    people = {"grace_seconds": 2, "alone": True}
    more = {"statistics": {"unit": ("block", "episode")[seed % 2], "resamples": 200}}
    more |= {"questions": [{"agent": "people", "rival": "r"}]} if "r" in agents else {}
    loaded = load_study(
        write_study(
            tmp_path, agents, game=game, rules=rules, hub=hub, conditions=conditions, people=people, **more
        )
    )
    with claim(folder := tmp_path / "run", loaded):
        event = asyncio.run(Walk(loaded, folder, use, seed).run(lives=5, steps=70))
    seated = [person for market in event.progress.markets for person in market.people]
    assert len(seated) == len(set(seated)) and not event.at("playing")
    with Journal(folder) as journal:
        write_results(Results(journal), replace=True)
        assert verify(journal).finished and analyse(journal).episodes == journal.header["episodes"] > 0
        own = [outcome for outcome in outcomes(journal) if outcome.agent == "people"]
        assert own and any(outcome.person and outcome.agent == "stand-in" for outcome in outcomes(journal))
        assert [
            one
            for one in incidents(journal)
            if one.agent == "stand-in" and one.kind not in ("late", "missed")
        ] == []
    for person, earned in event.progress.earned.items():
        payoffs = [outcome.payoff for outcome in own if outcome.person == person]
        assert (earned.episodes, earned.total) == (len(payoffs), sum(payoffs))


@pytest.mark.parametrize("seed", [0, 2])
def test_a_stand_ins_unfamiliar_inputs_are_not_put_down_to_the_person(tmp_path, seed):
    hub, people = {"move_seconds": 3, "break_seconds": 1}, {"grace_seconds": 2, "stand_in": "rl"}
    study = write_study(tmp_path, [PEOPLE, "r"], rules={"turns": 4}, hub=hub, people=people)
    with claim(folder := tmp_path / "run", loaded := load_study(study)):
        asyncio.run(Walk(loaded, folder, "opt2", seed).run(lives=2, steps=70))
    with Journal(folder) as journal:
        assert {one.agent for one in Results(journal).unfamiliar} == {"stand-in"}
