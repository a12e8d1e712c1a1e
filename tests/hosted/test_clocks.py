"""A market's clocks, as the host adds time, waits for somebody who is gone, pauses and ends."""

import asyncio

import pytest

from dealhall.analysis.verify import verify
from dealhall.journal.entries import Kind
from dealhall.journal.store import Journal
from dealhall.web.event.host_view import host_view
from dealhall.web.event.person_view import own_view
from tests.support.rooms import open_room
from tests.support.studies import write_study

SHIPPER = {"name": "people", "human": True, "roles": ["shipper"]}
HARD = {"name": "r", "roles": ["carrier"]}
HUB = {"move_seconds": 30, "floor_seconds": 100, "break_seconds": 20}


def study_of(folder, pacing, agents=(SHIPPER, HARD), **more):
    rules = {"pacing": pacing, "turns": 10, "lane_price_max": 1000}
    return write_study(folder, agents, hub=HUB, rules=rules, **more)


def in_room(study, *scripts):
    """Each script has a server of its own, so there is a restart between any two."""

    async def run(script):
        async with open_room(study) as room:
            await script(room)

    for script in scripts:
        asyncio.run(run(script))
    with Journal(study.parent / "event") as journal:
        verify(journal)


def market(room):
    return host_view(room.event, "")["markets"][0]


def turn(room):
    return room.event.block_of(room.event.progress.markets[0]).block.play.turn


def events(room, kind):
    with Journal(room.folder) as journal:
        return [one for entry in journal.of_kind(Kind.TURN) for one in entry.body if one["type"] == kind]


async def start(room, **how):
    person = room.person(**how)
    await room.wait(0)
    room.act("start")
    await room.until(lambda: market(room)["ms"], step=0)
    return person


def test_time_that_is_added_to_a_floor_is_shared_by_its_turns_and_outlives_a_restart(tmp_path):
    async def first(room):
        await start(room, attentive=False)
        room.act("add_time", seconds=100)
        assert market(room)["ms"] == 200_000
        await room.until(lambda: turn(room) == 4, step=1)
        assert room.now == 60

    async def second(room):
        await room.until(lambda: market(room)["ms"], step=0)
        assert (turn(room), market(room)["ms"], market(room)["of"]) == (4, 140_000, 200_000)
        await room.until(lambda: market(room)["round"] == 2, step=1)
        assert market(room)["of"] == 100_000

    in_room(study_of(tmp_path, "open"), first, second)


@pytest.mark.parametrize(("state", "seconds"), [("reading", 50), ("turn", 30), ("break", 20)])
def test_time_that_is_added_to_any_other_wait_outlives_a_restart(tmp_path, state, seconds):
    async def first(room):
        await start(room, attentive=state == "break")
        await room.until(lambda: market(room)["state"] == state, step=0)
        await room.wait(0)
        room.act("add_time", seconds=60)
        await room.wait(0)

    async def second(room):
        await room.until(lambda: market(room)["ms"], step=0)
        assert (market(room)["state"], market(room)["ms"]) == (state, 1000 * (seconds + 60))

    in_room(study_of(tmp_path, "turns", people={"reading_seconds": 50 * (state == "reading")}), first, second)


@pytest.mark.parametrize("pacing", ["turns", "open"])
@pytest.mark.parametrize("how", ["return", "stand_in", "end"])
def test_a_market_that_waits_for_somebody_stands_still_until_they_return_or_the_host_goes_on(
    tmp_path, pacing, how
):
    async def script(room):
        person = await start(room, attentive=False)
        await room.until(lambda: room.now >= 2, step=1)
        room.close_page(person)
        await room.wait(0)
        before, on_turn = market(room), turn(room)
        assert before["held"] and before["missed"] == [person.number]
        for action in ("pause", "resume"):
            await room.wait(300)
            room.act(action)
        await room.wait(300)
        assert (market(room), turn(room), events(room, "defaulted")) == (before, on_turn, [])

        if how == "return":
            room.open_page(person).attentive = False
        else:
            room.act(how, **({"person": person.number} if how == "stand_in" else {}))
        await room.until(lambda: not market(room)["held"], step=0)
        if how == "return":
            assert market(room)["ms"] == before["ms"]
            room.pages[person.number].attentive = True
        await room.until(lambda: room.event.progress.at_rest, step=1)
        assert bool(room.event.progress.of_person[person.number].moves) == (how == "return")

    in_room(study_of(tmp_path, pacing, blocks=1, episodes=1, people={"fallback": "wait"}), script)


def test_rounds_are_counted_through_a_market_and_a_pause_or_an_end_is_told_as_it_is(tmp_path):
    def where(room, *keys):
        told = own_view(room.event, room.event.participants.people[1], "")["market"]
        return tuple(told[key] for key in keys)

    async def script(room):
        person = room.person()
        await room.wait(0)
        room.act("pause")
        room.act("start")
        await room.wait(5)
        assert where(room, "state", "round", "rounds") == ("paused", 1, 6)
        room.act("resume")
        await room.until(lambda: where(room, "round", "state") == (3, "break"), step=1)
        room.pages[person.number].attentive = False
        await room.until(lambda: where(room, "round") == (4,), step=1)
        assert where(room, "part", "parts", "last") == (2, 2, False)
        room.act("end")
        assert where(room, "round", "last") == (4, True)
        room.pages[person.number].attentive = True
        await room.until(lambda: room.event.progress.scenes[1].matched, step=1)
        await room.until(lambda: room.event.may_close, step=0)
        assert where(room, "state", "round") == ("finished", 4)

    in_room(study_of(tmp_path, "turns", blocks=2, episodes=3), script)


@pytest.mark.parametrize("paused", [False, True])
def test_the_end_does_not_wait_for_a_break(tmp_path, paused):
    async def script(room):
        await start(room)
        await room.until(lambda: market(room)["state"] == "break", step=0)
        if paused:
            room.act("pause")
        room.act("end")
        await room.until(lambda: room.event.may_close, step=0)
        assert (room.now, market(room)["round"]) == (0, 1)

    in_room(study_of(tmp_path, "turns"), script)
