"""What people are owed, what they are told of it, and the files that they are paid from."""

import asyncio
from collections import Counter
from decimal import Decimal
from types import SimpleNamespace

import pytest

from dealhall.base.errors import UserError
from dealhall.hosted.live_event import Conflict
from dealhall.hosted.markets import Market
from dealhall.hosted.participants import Person, read_participants
from dealhall.hosted.participation import Part
from dealhall.hosted.pay import Payroll
from dealhall.hosted.pay_files import bonus_lines, write_pay
from dealhall.hosted.pay_words import rule_in_words, sum_in_words
from dealhall.hosted.progress import Progress
from dealhall.journal.entries import Entry, Kind
from dealhall.journal.outcomes import outcomes
from dealhall.journal.plan import Place
from dealhall.journal.store import Journal
from dealhall.study.loading import load_study
from dealhall.web.event.pay_view import bonus_download, pay_view
from dealhall.web.event.person_view import own_view
from tests.support.commands import rows
from tests.support.rooms import open_room
from tests.support.studies import write_study

PEOPLE = [{"name": "people", "human": True}]
RULE = {"currency": "GBP", "show_up": 2.5, "rate": 0.01, "waiting_per_minute": 0.3}
IDS = [f"5f3a9c0e7b21d4006a8e1c4{n}" for n in range(6)]


def study_of(pay, game):
    given = {"game": game, "seed": 1, "people": {"pay": {"currency": "GBP"} | pay}}
    given["agents"] = [PEOPLE[0] | {"copies": 2 if game == "allocation" else 1}]
    return load_study(given | {"rules": {"scenarios": "job-offer"} if game == "bargain" else {}}).study


def played(pay, payoffs, game="allocation", *, idle=(), **person):
    """A person whose market of four episodes ended after these payoffs. They sat out the `idle` ones."""
    study = study_of(pay, game)
    progress, condition = Progress(study), study.conditions[0]
    market = Market(1, condition.name, 1, 1, 1, 4, [1])
    progress.see([Entry(Kind.MARKET, 0, vars(market)), Entry(Kind.HOST, 0, {"action": "end"})])
    place = Place("a", next(iter(condition.seats)), "people", 0, person=1)
    for episode, payoff in enumerate(payoffs, 1):
        part = Part(episode, condition.name, place, seat_moves=1, over=True, payoff=payoff)
        if episode in idle:
            part.note_stand_in(1)
        progress.of_person[1].append(part)
    who = Person(number=1, token="t", name="", joined=0, code="A", ready_since=1, **person)
    return SimpleNamespace(payroll=(payroll := Payroll(study, progress)), person=who, owed=payroll.owed(who))


@pytest.mark.parametrize(
    ("pay", "payoffs", "performance"),
    [
        ({"rate": 0.1}, [3, 4, None, 5], "1.20"),
        ({"rate": 0.005}, [1, 100, 100], "1.01"),  # In floating point, 1.005 would round down.
        ({"rate": 0.004}, [1, 1, 1, 1], "0.02"),  # Rounded once, and not for each episode.
        ({"rate": 0.1}, [10, -4], "0.60"),
        ({"rate": 0.1}, [-10], "0.00"),
        ({"rate": 0.1, "floor": 0.5}, [-10], "0.50"),
        ({"rate": 0.1, "cap": 3}, [20, 20], "3.00"),
        ({"rate": 0.1, "cap": 0}, [20], "0.00"),
    ],
)
def test_pay_for_results_is_exact_and_stays_between_its_floor_and_its_cap(pay, payoffs, performance):
    owed = played(pay | {"show_up": 2}, payoffs).owed
    assert (str(owed.performance), owed.total) == (performance, 2 + Decimal(performance))


def test_a_rate_is_for_the_unit_that_people_are_shown():
    assert str(played({"rate": 0.01}, [25_050], "freight").owed.performance) == "2.51"
    assert str(played({"rate": 10}, [0.7251], "bargain").owed.performance) == "7.25"
    by_side = played({"rate": {"CANDIDATE": 0.001, "recruiter": 0.5}}, [3000], "bargain")
    assert str(by_side.owed.performance) == "3.00"
    assert rule_in_words(by_side.payroll)[:2] == [
        "As Candidate, you get £0.01 for every 10 points that you earn in the game.",
        "As Recruiter, you get £0.50 for every 1 point that you earn in the game.",
    ]


def test_the_lot_is_even_and_sitting_out_or_quitting_never_raises_the_chance_of_a_good_episode():
    pay, payoffs = {"rate": 1, "episodes": "one"}, [10, 20, None, 40]
    full, sat_out, quit = (
        played(pay, payoffs),
        played(pay, payoffs, idle=[2, 4]),
        played(pay, payoffs, exit="quit", left_after=1),
    )

    def sums(one):
        people = (one.person.model_copy(update={"code": str(code)}) for code in range(600))
        return Counter(int(one.payroll.owed(person).performance) for person in people)

    assert sums(full).keys() == {10, 20, 40} and all(160 < count < 240 for count in sums(full).values())
    assert sums(sat_out) == {10: sums(full)[10], 0: 600 - sums(full)[10]}
    assert sums(quit).keys() == {0, 10} and sums(quit)[10] < sums(full)[10]


def test_a_person_is_told_the_rule_and_how_their_sum_came_about():
    one = played(RULE | {"episodes": "one", "floor": 1, "cap": 4}, [50], "freight", waited=75)
    assert rule_in_words(one.payroll) == [
        "You get £2.50 for taking part.",
        "You get £0.01 for every $1.00 of play money that you earn in the game.",
        "One {episode} is drawn by lot at the end, and only that one is paid. "
        "If you made no move in it, it is worth 0.",
        "Your pay for results is never less than £1.00, or more than £4.00.",
        "Once you are ready, you get £0.30 a minute while you wait for a seat with this page open, "
        "for up to 30 minutes.",
        "If you quit or never make a move, you lose the pay for taking part and that minimum for results.",
    ]
    why = "The lot fell on {episode} 1. You earned $0.50 of play money, worth £0.01."
    assert [tuple(line.values()) for line in sum_in_words(one.payroll, one.person)] == [
        ("Taking part", "£2.50", ""),
        ("Results", "£1.00", f"{why} The least that is paid is £1.00."),
        ("Waiting", "£0.38", "For 1 minute and 15 seconds."),
        ("Total", "£3.88", ""),
    ]


def test_the_bonus_file_has_bare_lines_and_none_that_could_spoil_the_rest():
    one = played({"rate": 100, "show_up": 3}, [12])
    ids = [IDS[0], None, "a,99", "=1+1", "{{%PROLIFIC_PID%}}", "a b"]
    people = [one.person.model_copy(update={"participant": id}) for id in ids]
    unseated = one.person.model_copy(update={"number": 2, "participant": IDS[1]})
    assert bonus_lines(one.payroll, [*people, unseated]) == f"{IDS[0]},1200.00\n"


@pytest.mark.parametrize(
    ("pay", "cause"),
    [
        ({"currency": "pounds"}, "no currency 'pounds'"),
        ({"show_up": 4.255}, "at most two decimals"),
        ({"show_up": "£4"}, "show_up"),
        ({"rate": -1}, "A rate is a number from 0 up"),
        ({"rate": "2p"}, "A rate is a number from 0 up"),
        ({"floor": 2, "cap": 1}, "cap must not be below floor"),
        ({"rate": {"shipper": 1}}, "no rate for 'carrier'"),
        ({"rate": {"shipper": 1, "carier": 1}}, "Did you mean 'carrier'"),
        ({"rate": {"shipper": 1, "carrier": 1, "Carrier": 2}}, "two rates"),
        ({"cap": 3}, "nobody would be paid for results"),
        ({"showup": 1}, "show_up"),
    ],
)
def test_a_rule_that_makes_no_sense_is_refused_with_its_cause(pay, cause):
    with pytest.raises(UserError, match=cause):
        study_of(pay, "freight")


@pytest.mark.filterwarnings("error")
def test_a_fee_alone_is_a_rule():
    study = study_of({"show_up": 3}, "freight")
    assert study.as_stored()["people"]["pay"]["show_up"] == 3
    assert rule_in_words(Payroll(study, Progress(study)))[0] == "You get £3.00 for taking part."


def live_study(folder, **pay):
    rules, hub = {"turns": 4, "lane_price_max": 1000}, {"move_seconds": 3, "break_seconds": 1}
    people = {"pay": RULE | pay, "lobby_seconds": 3600}
    return write_study(folder, PEOPLE, rules=rules, hub=hub, episodes=3, blocks=1, people=people)


def told(room, person):
    lines = own_view(room.event, room.event.participants.people[person.number], "")["pay"]
    return lines and lines[-1]["amount"]


def test_waiting_is_paid_while_ready_and_present_and_survives_a_restart(tmp_path):
    study = live_study(tmp_path, most_waiting_minutes=2)

    async def wait(room, seconds):
        for _ in range(seconds):
            await room.wait(1)

    async def run():
        async with open_room(study) as room:
            stays, goes, reads = (room.person(participant=id) for id in IDS[:3])
            room.event.ask(reads, "unready")
            await wait(room, 41)
            room.close_page(goes)
            await wait(room, 20)
        async with open_room(study) as room:
            room.now = 5000
            people = room.event.participants.people.values()
            assert [str(room.event.payroll.owed(one).waiting) for one in people] == ["0.30", "0.20", "0.00"]
            room.open_page(stays)
            await wait(room, 100)
            assert told(room, stays) is None
            room.act("end")
            assert [told(room, one) for one in people] == ["£3.10", "£2.70", "£2.50"]
            assert bonus_download(room.event).body.decode() == f"{IDS[0]},0.60\n{IDS[1]},0.20\n"

    asyncio.run(run())


def test_removal_stand_ins_and_a_restart_leave_sums_as_they_were_and_the_files_agree(tmp_path):
    study, said = live_study(tmp_path, waiting_per_minute=0), {}

    async def run():
        async with open_room(study) as room:
            removed, *others = (room.person(participant=id) for id in IDS[:4])
            await room.wait(0.1)
            room.act("start")
            own = room.event.progress.of_person[removed.number]
            await room.until(lambda: len(own) == 2 and own[1].moves and not own[1].over, step=0.01)
            before = room.event.payroll.owed(removed)
            room.act("remove", person=removed.number)
            await room.wait(0.1)
            assert before.performance and told(room, removed) == f"£{before.total}"
        async with open_room(study) as room:
            for person in others:
                room.open_page(person)
            with pytest.raises(Conflict, match="can still change"):
                bonus_download(room.event)
            await room.play_out()
            assert room.event.progress.of_person[removed.number][1].payoff
            assert told(room, removed) == f"£{before.total}"
            room.act("end")
            said.update({one.participant: told(room, one) for one in (removed, *others)})
            downloaded = bonus_download(room.event).body
            assert downloaded.startswith(f"{IDS[0]},{before.total}\n".encode())
            assert pay_view(room.event)["fees"] == "£7.50"
            await room.close_down()
            return downloaded

    downloaded, folder = asyncio.run(run()), tmp_path / "event"
    with Journal(folder) as journal:
        write_pay(journal, read_participants(folder))
        earned = Counter()
        for one in outcomes(journal):
            earned[one.person] += one.payoff
    table = rows(folder / "private/pay.csv")
    assert {row["participant"]: f"£{row['total']}" for row in table} == said
    assert [Decimal(row["points"]) * 100 for row in table[1:]] == [earned[number] for number in (2, 3, 4)]
    lines = "".join(f"{row['participant']},{row['bonus']}\n" for row in table if row["in_bonus_file"] == "1")
    assert (folder / "private/bonus.csv").read_bytes() == downloaded == lines.encode() != b""
