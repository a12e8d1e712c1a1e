"""A class in a room on a fake clock: reading before play, what the projector withholds, and the debrief."""

import asyncio
import json
from xml.etree.ElementTree import fromstring

import pytest

from dealhall.analysis.verify import verify
from dealhall.hosted.data import write_people
from dealhall.hosted.debrief import read_slides, write_debrief
from dealhall.hosted.participants import read_participants
from dealhall.journal.entries import Kind
from dealhall.journal.store import Journal
from dealhall.protocol.codec import MSGPACK
from dealhall.study.loading import load_study
from dealhall.web.event.host_view import host_view
from dealhall.web.event.projector import projector_view
from tests.support.commands import rows
from tests.support.rooms import open_room
from tests.support.studies import write_study

CLASS = {"name": "class", "human": True}
SHEET = """issue,option,Candidate,Recruiter
Salary,80k,0,3
,90k,2000,1.5
Start,June,800,0
,August,0,0.125
City,Porto,0,0
,Lisbon,300,0.25
No deal,,1000,1.2
"""


def study_of(folder, pacing="turns", **more):
    (folder / "job.csv").write_text(SHEET)
    rules = {"scenarios": "job.csv", "turns": 2, "pacing": pacing}
    hub = {"move_seconds": 5, "floor_seconds": 10, "break_seconds": 1}
    return write_study(
        folder, [CLASS], **{"game": "bargain", "rules": rules, "hub": hub, "conditions": None} | more
    )


def in_room(study, script):
    async def run():
        async with open_room(study) as room:
            return await script(room)

    return asyncio.run(run())


async def seat(room, count=2):
    people = [room.person("bargain.conceder", attentive=False) for _ in range(count)]
    await room.wait(0)
    room.act("start")
    await room.wait(0)
    return people


def heard(room, person, kind):
    frames = map(MSGPACK.decode, room.pages[person.number].frames)
    return [one for frame in frames for one in frame.get("messages", ()) if one["type"] == kind]


async def say_ready(room, person, *moves):
    reply = {"request": heard(room, person, "read")[-1]["id"], "moves": list(moves)}
    room.pages[person.number].send(MSGPACK.encode({"type": "replies", "replies": [reply]}))
    await room.wait(0)


async def pass_time(room, seconds):
    for _ in range(seconds // 5):
        await room.wait(5)


def market(room):
    return host_view(room.event, "")["markets"][0]


def readers(room):
    return [one["number"] for one in host_view(room.event, "")["people"] if one["awaited"]]


def causes(study):
    with Journal(study.parent / "event") as journal:
        verify(journal)
        return [entry.body["cause"] for entry in journal.of_kind(Kind.READY)]


@pytest.mark.parametrize(("pacing", "phase", "ms"), [("turns", "turn", 5000), ("open", "floor", 10_000)])
def test_no_clock_runs_until_everybody_has_read(tmp_path, pacing, phase, ms):
    async def script(room):
        ada, bo = await seat(room)
        assert heard(room, ada, "events")[0]["events"][0]["type"] == "brief"
        await say_ready(room, ada, {"type": "leave", "table": 1})
        await pass_time(room, 60)
        assert (market(room)["state"], readers(room)) == ("reading", [bo.number])
        assert not [
            one for who in (ada, bo) for kind in ("request", "floor") for one in heard(room, who, kind)
        ]
        await say_ready(room, bo)
        assert (market(room)["state"], market(room)["ms"]) == (phase, ms)

    in_room(study := study_of(tmp_path, pacing), script)
    assert causes(study) == ["said", "said"]


def test_reading_has_a_limit_which_pauses_and_added_time_put_off(tmp_path):
    async def script(room):
        await seat(room)
        room.act("add_time", seconds=10)
        room.act("pause")
        await pass_time(room, 50)
        room.act("resume")
        await pass_time(room, 25)
        assert (market(room)["state"], market(room)["ms"]) == ("reading", 5000)
        await room.wait(5)
        assert (market(room)["state"], market(room)["ms"]) == ("turn", 5000)

    in_room(study := study_of(tmp_path, people={"reading_seconds": 20}), script)
    assert causes(study) == ["timeout", "timeout"]


@pytest.mark.parametrize("fallback", ["stand_in", "defaults"])
def test_somebody_who_has_gone_is_not_waited_for(tmp_path, fallback):
    async def script(room):
        ada, bo = await seat(room)
        await say_ready(room, ada)
        room.close_page(bo)
        await room.until(lambda: market(room)["state"] != "reading", 5)
        assert room.now <= 45

    in_room(study := study_of(tmp_path, people={"fallback": fallback}), script)
    assert causes(study) == ["said", "away"]


def test_somebody_who_comes_back_while_others_read_gets_to_read_too(tmp_path):
    async def script(room):
        ada, bo = await seat(room)
        room.close_page(bo)
        await pass_time(room, 45)
        assert (readers(room), market(room)["stand_ins"]) == ([ada.number], 1)
        room.open_page(bo, "bargain.conceder").attentive = False
        await room.wait(1)
        await say_ready(room, ada)
        assert (market(room)["state"], readers(room)) == ("reading", [bo.number])

    in_room(study_of(tmp_path), script)


def test_a_restarted_hub_asks_only_those_who_had_not_read_and_the_host_can_start_them(tmp_path):
    async def before(room):
        await say_ready(room, (await seat(room))[0])

    async def after(room):
        await room.wait(0)
        assert (market(room)["state"], readers(room)) == ("reading", [2])
        room.act("pause")
        room.act("end_reading")
        await room.wait(1)
        assert readers(room) == []

    async def later(room):
        room.act("resume")
        await room.wait(0)
        assert market(room)["state"] == "turn"

    study = study_of(tmp_path)
    for script in (before, after, later):
        in_room(study, script)
    assert causes(study) == ["said", "host"]


def test_a_minimal_study_has_pairs_who_keep_their_side_and_have_time(tmp_path):
    study = load_study(study_of(tmp_path, hub=None)).study
    (condition,) = study.conditions
    assert (condition.seats, condition.blocks, condition.episodes) == ({"Candidate": 1, "Recruiter": 1}, 1, 1)
    assert (study.people.rotate, study.people.reading_seconds, study.hub.move_seconds) == (False, 900, 300)


async def agree(room, number, *offers):
    """The sides offer these in turn, and the last is accepted. None walks away."""
    active = room.event.block_of(room.event.progress.markets[number - 1])
    for turn, terms in enumerate([*offers, "accept"][: len(offers) + bool(offers[-1])]):
        move = {
            "type": "offer",
            "terms": dict(zip(("Salary", "Start", "City"), (terms or "").split(), strict=False)),
        }
        move = {"accept": {"type": "accept", "offer": turn}, None: {"type": "leave"}}.get(terms, move)
        ((seat, request),) = active.seats.waiting.items()
        reply = {"request": request.owed_ids()[0], "moves": [move | {"table": 1}]}
        page = room.pages[active.block.plan.place(seat).person]
        page.send(MSGPACK.encode({"type": "replies", "replies": [reply]}))
        await room.wait(0)


def test_the_projector_tells_nothing_until_nobody_is_still_to_play_and_then_the_debrief(tmp_path):
    def withheld(room):
        view = projector_view(room.event)
        told = json.dumps(view)
        return not view["debrief"] and not view["standings"] and "90k" not in told and "Lisbon" not in told

    async def script(room):
        await seat(room, 6)
        room.act("end_reading")
        await room.wait(0)
        await agree(room, 1, "90k June Lisbon")
        await agree(room, 2, "90k June Lisbon", "90k August Porto")
        room.act("lock")
        await room.wait(2)
        assert withheld(room), "a market is in play"
        room.act("unlock")
        await agree(room, 3, "90k June Porto", None)
        await room.play_out()
        assert withheld(room), "anybody could still join"
        late = room.person("bargain.conceder")
        room.act("lock")
        assert withheld(room), "somebody is in the lobby"
        room.event.ask(late, "quit")
        assert projector_view(room.event)["debrief"]
        room.event.participants.update(room.event.participants.people[1], name="<b>Ada\u202e")
        named = projector_view(room.event), read_slides(room.folder, room.event.participants.people)
        room.act("settings", show_names=False)
        await room.close_down()
        return named, projector_view(room.event)

    (view, slides), unnamed = in_room(study := study_of(tmp_path), script)
    by_side = {
        side: [one["total"] for one in view["standings"] if one["group"] == side]
        for side in ("Candidate", "Recruiter")
    }
    assert by_side == {"Candidate": [3100, 2000, 1000], "Recruiter": [1.75, 1.625, 1.2]}
    words = {slide.title: slide.words for slide in slides}
    assert (
        "2 of 3; pairs agreed; 1 on the frontier; 1 could gain more; 1 no deal"
        in words["Every deal against the frontier"]
    )
    assert "550; points left; by the mean deal" in words["Value left on the table"]
    assert words["1 of 2 deals missed a shared interest"].endswith("City; Porto; Lisbon")
    assert "<b>Ada " in "".join(fromstring(slides[-1].svg).itertext())
    assert "Ada" not in json.dumps(unnamed) and unnamed["debrief"] != view["debrief"]
    with Journal(folder := study.parent / "event") as journal:
        verify(journal)
        write_people(journal, people := read_participants(folder))
        write_debrief(journal, people)
    page = (folder / "private/debrief.html").read_text()
    assert page.count("<img ") == len(slides) and "Ada" not in page
    paid = {row["payoff"] for row in rows(folder / "private/people.csv")}
    assert paid == {"3100", "2000", "1000", "1.75", "1.625", "1.2", "0"}


def test_an_odd_student_out_reads_and_then_plays_a_stand_in(tmp_path):
    async def script(room):
        people = await seat(room, 3)
        await pass_time(room, 10)
        assert [(one["state"], one["stand_ins"]) for one in host_view(room.event, "")["markets"]] == [
            ("reading", 0),
            ("reading", 1),
        ]
        for person in people:
            await say_ready(room, person)
            room.pages[person.number].attentive = True
        await room.play_out()
        return [len(room.event.progress.of_person[person.number]) for person in people]

    assert in_room(study_of(tmp_path), script) == [1, 1, 1]


@pytest.mark.parametrize(
    ("case", "seats", "told"),
    [
        ("used-car", {"Buyer": 1, "Seller": 1}, "Every deal: Price; No side loses from 7,600 to 9,400"),
        ("festival", {"Promoter": 1, "Council": 1, "Residents": 1}, "Every deal, side by side; Dashes mark"),
        ("job-offer", {"Candidate": 2, "Recruiter": 1}, "1; of the deals were kept;; 1 person had none"),
    ],
)
def test_the_debrief_suits_a_price_a_group_and_a_market(tmp_path, case, seats, told):
    async def script(room):
        for _ in range(sum(seats.values())):
            room.person("bargain.conceder")
        await room.wait(0)
        room.act("start")
        await room.play_out()
        return read_slides(room.folder, room.event.participants.people)

    top = {"game": "bargain", "conditions": [{"seats": seats}], "hub": {"break_seconds": 0}}
    top |= {"rules": {"scenarios": case, "turns": 3}, "people": {"reading_seconds": 0}}
    slides = in_room(write_study(tmp_path, [CLASS | {"copies": 2}], **top), script)
    assert told in slides[0].words
    assert all(fromstring(slide.svg).get("viewBox") for slide in slides)


def test_the_built_in_exercise_seats_pairs_on_an_open_floor():
    (condition,) = load_study("bargain-live").study.conditions
    assert (condition.seats, condition.rules["pacing"]) == ({"Candidate": 1, "Recruiter": 1}, "open")
