"""What a stand-in may do in a person's seat, and who plays when it fails. The clock is a fake."""

import asyncio
from pathlib import Path

import pytest

from dealhall.analysis.verify import verify
from dealhall.base.errors import UserError
from dealhall.broker.session import token_hash
from dealhall.journal.entries import Kind
from dealhall.journal.outcomes import incidents, outcomes
from dealhall.journal.store import Journal
from dealhall.protocol.codec import MSGPACK
from dealhall.protocol.shapes import MOVE_TYPES, bare
from dealhall.study.loading import load_study
from tests.support import stand_ins
from tests.support.rooms import Page, open_room
from tests.support.studies import write_study

PEOPLE = {"name": "people", "human": True}
PAIR = PEOPLE | {"copies": 2}
REMOTE = {"name": "bot", "remote": True, "stand_in": True}
HUB = {"move_seconds": 4, "floor_seconds": 12, "break_seconds": 0, "join_seconds": 2}
FILE = Path(stand_ins.__file__)
# For each game: a study's agents, and the agent that its one person plays as.
TABLES = {
    "freight": ([PEOPLE | {"roles": ["carrier"]}, {"name": "opt2", "roles": ["shipper"]}], "r"),
    "allocation": ([PEOPLE, "careful"], "careful"),
    "bargain": ([PEOPLE | {"roles": ["first"]}, {"name": "hardliner", "roles": ["second"]}], "boulware"),
    "committee": ([PEOPLE | {"roles": ["general"]}, {"name": "general", "copies": 3}], "general"),
}


def study_of(folder, agents, game="allocation", **more):
    more = {"hub": HUB, "blocks": 1, "episodes": 1, "people": {"reading_seconds": 0}} | more
    return write_study(folder, agents, game=game, **more)


def play(study, script, *, to_the_end=True):
    """The copies of a remote stand-in have their names for tokens."""

    async def run():
        async with open_room(study) as room:
            own = room.loaded.study
            tokens = {e.who: token_hash(str(e.who)) for one in own.stand_ins for e in one.entrants}
            with Journal(room.folder) as journal:
                room.event.seating.stand_ins.add_own(own, tokens, None, journal.of_kind(Kind.TAKEOVER))
            await script(room)
            if to_the_end:
                await room.play_out()
            await room.wait(0.1)
            return room.event.seating.stand_ins.reports()

    return asyncio.run(run())


def connect(room, kind):
    entrants = (entrant for one in room.loaded.study.stand_ins for entrant in one.entrants)
    room.programs += (pages := [Page(room, f"{FILE}:{kind}", str(entrant.who)) for entrant in entrants])
    return pages


async def seat(room, *uses):
    people = [room.person(use or "careful", attentive=bool(use)) for use in uses]
    await room.wait(0.1)
    room.act("start", fill=True)
    return people


def read(folder):
    """Every event, and the seats that were people's."""
    with Journal(folder / "event") as journal:
        verify(journal)
        kinds = Kind.BRIEF, Kind.TURN, Kind.REFUSAL
        events = [
            event | {"episode": entry.episode}
            for entry in journal.of_episodes(range(1, 1000))
            if entry.kind in kinds
            for event in entry.body
        ]
        return events, [one for one in outcomes(journal) if one.person], incidents(journal)


def no_deal(events, outcome):
    of_seat = (e for e in events if (e.get("seat"), e["episode"]) == (outcome.seat, outcome.episode))
    facts = next(of_seat)["facts"]
    return facts.get("no_deal", facts.get("threshold", 0))


@pytest.mark.parametrize("reckless", [False, True])
@pytest.mark.parametrize("game", TABLES)
def test_a_stand_in_is_marked_sends_no_words_and_makes_no_deal_worse_than_none(tmp_path, game, reckless):
    agents, use = TABLES[game]

    async def script(room):
        connect(room, "Reckless")
        [person] = await seat(room, use)
        room.act("stand_in", person=person.number)

    play(study_of(tmp_path, [*agents, *[REMOTE] * reckless], game, episodes=8), script)
    events, results, trouble = read(tmp_path)
    own = [e for e in events if e["type"] in MOVE_TYPES and e["seat"] == results[0].seat]
    assert own and all(e.get("stand_in") and not e.get("text") for e in own)
    assert not any("stand_in" in e for e in events if e.get("seat") != results[0].seat)
    assert [(one.agent, one.defaults) for one in results] == [("stand-in", 0)] * 8
    outvoted = {e["episode"] for e in events if e.get("passed") and results[0].seat in e["against"]}
    assert all(one.payoff >= no_deal(events, one) for one in results if one.episode not in outvoted)
    refusals = [e["message"] for e in events if e["type"] == "refused"]
    assert bool(refusals) == reckless and all(words.startswith("A stand-in m") for words in refusals)
    assert any((one.agent, one.kind) == ("stand-in-1", "failed") for one in trouble) == reckless


@pytest.mark.parametrize("reckless", [False, True])
def test_a_stand_in_keeps_the_plan_that_its_person_agreed(tmp_path, reckless):
    async def script(room):
        connect(room, "Reckless")
        person, _ = await seat(room, "splitter", "splitter")
        await room.until(
            lambda: (active := room.event.hub.blocks.get(1)) and active.block.play.tables[1].deal
        )
        room.act("stand_in", person=person.number)
        room.pages[person.number].attentive = False

    play(study_of(tmp_path, [PAIR, *[REMOTE] * reckless]), script)
    events, _, _ = read(tmp_path)
    [accept] = [e for e in events if e["type"] == "accept"]
    [plan] = [e["terms"] for e in events if e["type"] == "offer" and e["offer"] == accept["offer"]]
    [commit] = [e for e in events if e["type"] == "commit" and e.get("stand_in")]
    assert bare(commit["terms"]) == {commit["seat"]: bare(plan)[commit["seat"]]}
    assert "stand_in" not in accept and any(e["type"] == "refused" for e in events) == reckless


def test_only_the_seats_own_page_is_told_of_the_mark_and_an_empty_seat_keeps_its_words(tmp_path):
    def moves_told(page):
        messages = [one for frame in page.frames for one in MSGPACK.parse(frame).get("messages", ())]
        return [e for message in messages for e in message.get("events", ()) if e["type"] == "say"]

    async def script(room):
        connect(room, "Teller")
        await seat(room, None, None, None)
        await room.wait(0.1)
        full = next(market for market in room.event.progress.markets if len(market.people) == 2)
        away, partner = (room.event.participants.people[number] for number in full.people)
        room.act("stand_in", person=away.number)
        await room.until(lambda: room.event.progress.of_person[away.number][0].stand_in_moves)
        room.event.ask(away, "back")
        room.close_page(away)
        (reloaded := room.open_page(away)).attentive = False
        await room.wait(0.1)
        assert [e["text"] for e in moves_told(reloaded) if e.get("stand_in")] == [""]
        assert not any("stand_in" in e or e["text"] for e in moves_told(room.pages[partner.number]))
        [alone] = set(room.pages) - set(full.people)
        await room.until(lambda: any("My secret" in e["text"] for e in moves_told(room.pages[alone])))

    play(study_of(tmp_path, [PAIR, REMOTE]), script, to_the_end=False)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("away", "not connected"),
        ("drops", "not connected"),
        ("hangs", "did not answer"),
        ("raises", "no idea"),
    ],
)
def test_the_games_own_stand_in_follows_one_that_fails_and_no_move_is_lost(tmp_path, fault, words):
    async def script(room):
        for page in connect(room, "Raises") if fault != "away" else ():
            page.attentive = fault == "raises"
        [person] = await seat(room, "careful")
        room.act("stand_in", person=person.number)
        await room.wait(0.1)
        if fault == "drops":
            room.server.disconnected(room.programs.pop().connection)

    hub = HUB | {"move_seconds": 8}
    [report] = play(study_of(tmp_path, [PEOPLE, "careful", REMOTE], hub=hub), script)
    assert (report["replaced"], report["built_in"]) == (1, "careful") and words in report["trouble"]
    _, [result], trouble = read(tmp_path)
    assert (result.agent, result.defaults) == ("stand-in", 0) and result.payoff > 0
    assert any(words in one.detail for one in trouble if one.agent == "stand-in-1")


def test_on_an_open_floor_one_that_stops_answering_is_replaced(tmp_path):
    async def script(room):
        for page in connect(room, "Raises"):
            page.attentive = False
        [person] = await seat(room, "r")
        room.act("stand_in", person=person.number)

    study = study_of(tmp_path, [*TABLES["freight"][0], REMOTE], "freight", rules={"pacing": "open"})
    [report] = play(study, script)
    assert (report["replaced"], report["trouble"]) == (1, "It stopped answering.")
    assert read(tmp_path)[1][0].moves


def takeovers(folder):
    with Journal(folder / "event") as journal:
        return [(entry.body["agent"], entry.body["seat"]) for entry in journal.of_kind(Kind.TAKEOVER)]


def test_a_remote_copy_never_has_two_seats_of_a_round_even_after_a_restart(tmp_path):
    async def first(room):
        connect(room, "Teller")
        person, _ = await seat(room, None, None)
        await room.wait(0.1)
        room.act("stand_in", person=person.number)
        await room.wait(0.1)
        room.event.ask(person, "back")

    async def second(room):
        await room.wait(0.1)
        room.act("stand_in", person=2)
        room.act("stand_in", person=1)
        await room.wait(1)
        connect(room, "Teller")  # It is a little late.

    play(study := study_of(tmp_path, [PAIR, REMOTE]), first, to_the_end=False)
    play(study, second)
    (_, one), (_, other), _ = found = takeovers(tmp_path)
    assert found == [("stand-in-1", one), ("stand-in", other), ("stand-in-1", one)] and one != other


def test_a_stand_in_does_not_meet_its_owners_agent(tmp_path):
    async def script(room):
        connect(room, "Teller")
        [person] = await seat(room, "careful")
        room.act("stand_in", person=person.number)

    rival = {"name": "rival", "use": f"{FILE}:Teller", "owner": "bot"}
    [report] = play(study_of(tmp_path, [PEOPLE, rival, REMOTE]), script)
    assert "may not meet itself" in report["trouble"]
    assert [agent for agent, _ in takeovers(tmp_path)] == ["stand-in"]


def test_a_study_names_a_stand_in_by_use_or_by_entry(tmp_path):
    def loaded(agents, given=None):
        people = {"stand_in": given} if given else None
        study = load_study(write_study(tmp_path, [PEOPLE, *agents], people=people)).study
        own = {one.agent.role: (one.agent.name, one.options, one.copies) for one in study.stand_ins}
        return study.people.stand_in, own, {entrant.name for entrant in study.programs}

    usual, teller = {"shipper": "rv", "carrier": "rv"}, f"{FILE}:Teller"
    assert loaded([{"name": "r", "roles": ["carrier"]}], "R") == (dict.fromkeys(usual, "r"), {}, {"r"})
    assert loaded([], {"carrier": teller}) == (usual, {"carrier": ("Teller", {}, 32)}, set())
    entry = {"name": "mine", "use": teller, "options": {"greeting": "Hi"}, "roles": ["shipper"]}
    assert loaded([entry], "mine") == (usual, {"shipper": ("mine", {"greeting": "Hi"}, 32)}, {"mine"})
    assert loaded([REMOTE | {"copies": 3}], {"shipper": "opt"}) == (
        usual | {"shipper": "opt"},
        {"carrier": ("bot", {}, 3)},
        set(),
    )


@pytest.mark.parametrize(
    ("agents", "given", "words"),
    [
        ([PEOPLE, REMOTE], "bott", "no stand-in 'bott'. Did you mean 'bot'"),
        ([PEOPLE], "lost.py:Bot", "There is no file"),
        ([PEOPLE], ["r"], "must name an agent"),
        ([PEOPLE, REMOTE], "r", "would never play"),
        ([PEOPLE, REMOTE, REMOTE | {"name": "other"}], None, "would never play"),
        ([PEOPLE, REMOTE | {"roles": ["shipper"]}], {"carrier": "bot"}, "does not play a carrier"),
        (["r", REMOTE], None, "No agent has human = true"),
        ([PEOPLE | {"stand_in": True}], None, "no meaning for people"),
        ([PEOPLE, REMOTE | {"replicates": [{}]}], None, "cannot have replicates"),
        ([PEOPLE, REMOTE, {"name": "Stand-in-2", "use": "r"}], None, "kept for a stand-in"),
    ],
)
def test_a_mistake_about_a_stand_in_names_its_cause(tmp_path, agents, given, words):
    with pytest.raises(UserError, match=words):
        load_study(write_study(tmp_path, agents, people=given and {"stand_in": given}))
