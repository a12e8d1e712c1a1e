"""People and their host do things at random, with the hub killed now and then, on a fake clock."""

import asyncio
from contextlib import AsyncExitStack, suppress
from random import Random

import pytest

from dealhall.analysis.files import write_results
from dealhall.analysis.grounding.files import analyse
from dealhall.analysis.results import Results
from dealhall.analysis.verify import verify
from dealhall.base.errors import UserError
from dealhall.hosted.admission import join
from dealhall.hosted.progress import Progress
from dealhall.journal.entries import Kind
from dealhall.journal.outcomes import IDLE, incidents, outcomes
from dealhall.journal.store import Journal
from dealhall.protocol.codec import MSGPACK
from dealhall.study.loading import load_study
from dealhall.web.event.host_view import host_view
from dealhall.web.event.person_view import own_view
from dealhall.web.event.projector import projector_view
from tests.support.rooms import Page, Room, command
from tests.support.studies import claimed, write_study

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


class Walk(Room):
    def __init__(self, loaded, folder, use, seed):
        super().__init__(loaded, folder)
        self.use, self.draws = use, Random(seed)

    def step(self):
        event, draws = self.event, self.draws
        if len(event.participants.people) < 3 or draws.random() < 0.05:
            event.ask(join(event, "", None, consent=True), "ready")
        person = draws.choice(list(event.participants.people.values()))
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
            for id in list(event.seating.sessions[person.number].requests)[:1]:
                move = {"type": draws.choice(["leave", "say"]), "table": draws.randint(1, 9), "text": "Hm"}
                page.send(MSGPACK.encode({"type": "replies", "replies": [{"request": id, "moves": [move]}]}))
        elif action in ("back", "alone"):
            event.ask(person, action if draws.random() < 0.9 else "quit")
        elif action == "view":
            assert host_view(event, "") and projector_view(event) and own_view(event, person, "")
        elif action == "host":
            about = [{"action": one, "person": person.number} for one in ("mute", "unmute", "stand_in")]
            fallback = draws.choice(["stand_in", "stand_in", "defaults", "wait"])
            commands = [{"action": one} for one in ("start", "start", "pause", "resume", "resume", "resume")]
            commands += [
                *about,
                {"action": "add_time", "seconds": 1},
                {"action": "settings", "fallback": fallback},
            ]
            event.execute(
                command(draws.choice(commands) if draws.random() < 0.97 else about[0] | {"action": "remove"})
            )

    async def run(self, lives, steps):
        for life in range(lives):
            async with AsyncExitStack() as stack:
                await self.boot(stack)
                for _ in range(steps):
                    with suppress(UserError):
                        self.step()
                    await self.wait(self.draws.choice([0, 0.1, 0.5, 2]))
                if life >= lives - 2:
                    self.event.execute(command({"action": "end"}))
                    await self.wait(0)
                if life == lives - 1:
                    self.event.execute(command({"action": "resume"}))
                    while not self.event.may_close:
                        assert self.now < 10_000, "the event is stuck"
                        await self.wait(1)
                    self.event.execute(command({"action": "close"}))
                    await self.server.done
        return self.event


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.full_size)])
@pytest.mark.parametrize("name", GAMES)
@pytest.mark.full_size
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
    with claimed(folder := tmp_path / "run", loaded):
        event = asyncio.run(Walk(loaded, folder, use, seed).run(lives=5, steps=70))
    seated = [person for market in event.progress.markets for person in market.people]
    assert len(seated) == len(set(seated)) and not event.at("playing")
    with Journal(folder) as journal:
        write_results(Results(journal), replace=True)
        assert verify(journal).finished and analyse(journal).episodes == journal.count(Kind.OUTCOME) > 0
        every = list(outcomes(journal, with_idle=True))
        own = [outcome for outcome in every if outcome.agent == "people"]
        assert own and any(outcome.person and outcome.agent == "stand-in" for outcome in outcomes(journal))
        assert [
            one
            for one in incidents(journal)
            if one.agent == "stand-in" and one.kind not in ("late", "missed")
            if "a stand-in proposes nothing" not in one.detail  # A blocker's skips its proposals.
        ] == []
        recalled = Progress.of(journal).of_person
    for person, parts in event.progress.of_person.items():
        for agent, credits in (
            ("people", ["own"]),
            ("stand-in", ["shared", "stand_in"]),
            (IDLE, ["no_move", "no_turn"]),
        ):
            assert parts.payoffs(*credits) == [
                o.payoff for o in every if (o.person, o.agent) == (person, agent)
            ]
        assert [part.seat_moves for part in parts] == [o.moves for o in every if o.person == person]
        assert parts == recalled[person] and all(part.moves >= 0 for part in parts)
        assert parts.moves or not parts.payoffs("own", "shared")


@pytest.mark.parametrize("seed", [0, 2])
def test_a_stand_ins_unfamiliar_inputs_are_not_put_down_to_the_person(tmp_path, seed):
    hub, people = {"move_seconds": 3, "break_seconds": 1}, {"grace_seconds": 2, "stand_in": "rl"}
    study = write_study(tmp_path, [PEOPLE, "r"], rules={"turns": 4}, hub=hub, people=people)
    with claimed(folder := tmp_path / "run", loaded := load_study(study)):
        asyncio.run(Walk(loaded, folder, "opt2", seed).run(lives=2, steps=70))
    with Journal(folder) as journal:
        assert {one.agent for one in Results(journal).unfamiliar} == {"stand-in"}
