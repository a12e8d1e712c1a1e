"""How a study's cases become conditions, roles and line-ups, and what the journal keeps of them."""

import sqlite3
import zlib
from collections import Counter
from contextlib import closing

import pytest

from dealhall import UserError, run_study
from dealhall.analysis.verify import verify
from dealhall.journal.entries import Kind
from dealhall.journal.plan import AgentId
from dealhall.journal.store import Journal
from dealhall.market.game import rules_half
from dealhall.protocol.registry import find_agent
from dealhall.study.lineups import in_order_of_play, plans
from dealhall.study.loading import load_study
from tests.support.cases import case, study
from tests.support.commands import TEST_AGENTS, rows
from tests.support.simulation import Faults, Simulation

AGENTS = ("boulware", "linear", "conceder")
OUTSIDER = {"name": "mine", "use": f"{TEST_AGENTS}:Taker"}


def lineups(tables, **overrides):
    planned = plans(load_study(tables, **overrides).study)
    return Counter((plan.condition, *(place.agent for place in plan.places)) for plan in planned)


def test_every_pair_plays_every_case_from_both_sides():
    found = lineups(study([case("x"), case("y")], AGENTS), blocks=2)
    assert found == {(id, a, b): 2 for id in "xy" for a in AGENTS for b in AGENTS if a != b}


def test_an_agent_meets_itself_only_when_alone_or_asked_to():
    assert lineups(study([case()], ["linear"]), blocks=1) == {("offer", "linear", "linear"): 1}
    assert len(lineups(study([case()], AGENTS, conditions=[{"self_play": True}]))) == 9


def test_an_outside_agent_has_one_seat_among_three_parties():
    found = lineups(study([case(sides="ABC")], ["linear", OUTSIDER]))
    assert sorted(lineup.index("mine") for lineup in found) == [1, 2, 3]
    assert {lineup.count("mine") for lineup in found} == {1}


@pytest.mark.parametrize(
    ("cases", "roles"),
    [
        ([case("x"), case("y", ("Recruiter", "Candidate"))], ["Candidate", "Recruiter"]),
        ([case("x"), case("y", "ABC")], ["first", "second", "third"]),
        ([case("x", ("=1+1", "B"))], ["first", "second"]),
        ([case("x", ("player", "referee"))], ["first", "second"]),
    ],
)
def test_the_roles_are_the_sides_where_all_cases_share_them(cases, roles):
    run = Simulation(study(cases, conditions=[{"blocks": 1}])).run()
    assert run.study.roles == roles
    sides = {(brief["role"], brief["facts"]["side"]) for brief in run.events("brief")}
    assert all(role == side for role, side in sides) == (roles[0] != "first")
    assert not run.events("refused", "defaulted")


def test_a_role_of_any_name_has_safe_file_names():
    assert "/" not in AgentId("a", "Buyer / tenant").slug
    assert AgentId("a", "Käufer").slug != AgentId("a", "Köufer").slug


def test_each_condition_is_played_on_each_case_under_a_name_of_its_own():
    tables = [{"name": "short"}, {"name": "long", "rules": {"turns": 9}, "after": "short"}]
    conditions = load_study(study([case("=x"), case("X")], conditions=tables)).study.conditions
    assert [(one.name, one.after) for one in conditions] == [
        ("short/x", None),
        ("short/X (2)", None),
        ("long/x", "short/x"),
        ("long/X (2)", "short/X (2)"),
    ]


def test_sides_and_parties_choose_among_many_profiles():
    many = [case("x", "ABCD")]
    assert load_study(study(many, rules={"sides": ["d", "B"]})).study.roles == ["D", "B"]
    pairs = load_study(study(many, rules={"sides": ["A", "B", "C"], "parties": 2})).study.conditions
    assert [one.name for one in pairs] == ["x: A, B", "x: A, C", "x: B, C"]


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ({"rules": {"sides": ["A", "Z"]}}, "which has A, B and C"),
        ({"rules": {"parties": 4}}, "has 3 sides"),
        ({"rules": {"issues": 3}}, "would have no effect"),
        ({"conditions": [{"seats": {"A": 2}}]}, "A market needs two sides"),
    ],
)
def test_a_study_that_does_not_fit_its_case_says_why(more, words):
    with pytest.raises(UserError, match=words):
        load_study(study([case("x", "ABC")], **more))


def test_an_outside_agent_plays_all_cases_in_one_process_and_never_one_twice():
    other = case("other")
    for holder in (other["issues"], *(side["points"] for side in other["sides"])):
        holder["Begin"] = holder.pop("Start")
    loaded = load_study(study([case(), other], [*AGENTS, OUTSIDER])).study
    first, second, third, *_ = in_order_of_play(plans(loaded), loaded)
    known = [rules_half("bargain").memorable(one.rules, one.seed) for one in (first, second, third)]
    assert known[0].isdisjoint(known[1]) and known[0] == known[2]


def test_an_owner_on_both_sides_of_a_market_has_no_table_with_itself():
    seats = {"Candidate": 3, "Recruiter": 3}
    loaded = load_study(
        study([case()], ["linear", "conceder", OUTSIDER], conditions=[{"seats": seats}])
    ).study
    plan = next(plans(loaded))
    game = rules_half("bargain")
    play = game(game.rules_type(**plan.rules), [p.as_seat() for p in plan.places], plan.seed).next_episode()
    own = tuple(place.seat for place in plan.places if place.agent == "mine")
    assert len(play.tables) == 6 and own not in [table.seats for table in play.tables.values()]


@pytest.mark.parametrize(
    "condition",
    [{"rules": {"scenarios": [case("x", "ABC")]}}, {"seats": {"first": 3, "second": 2}}],
    ids=["three parties", "market"],
)
@pytest.mark.parametrize("pacing", ["turns", "open"])
def test_play_reaches_deals_and_survives_crashes(condition, pacing):
    condition = condition | {"blocks": 1, "lineups": "rotate", "episodes": 2}
    tables = study([], AGENTS, {"pacing": pacing}, conditions=[condition], hub={"floor_seconds": 3})
    calm, rough = Simulation(tables).run(), Simulation(tables, Faults(agent_death=0.05, hub_death=0.05)).run()
    assert calm.events("match") and not calm.events("defaulted")
    assert len(rough.bodies(Kind.OUTCOME)) == 2
    assert pacing == "open" or rough.bodies(Kind.TURN) == calm.bodies(Kind.TURN)


def test_a_short_name_means_the_agent_of_the_studys_game():
    assert (find_agent("Champion", "bargain"), find_agent("champion")) == ("bargain.champion", "champion")
    assert find_agent("boulware") == "bargain.boulware"


@pytest.mark.process
def test_a_case_is_stored_once_and_payoffs_are_in_its_own_unit(tmp_path):
    run_study(study([case(discount=0.5)]), tmp_path, blocks=3)
    with closing(sqlite3.connect(tmp_path / "journal.db")) as db:
        stored = b"".join(zlib.decompress(body) for (body,) in db.execute("select body from entries"))
    assert stored.count(b"told to everybody") == stored.count(b"only the Recruiter") == 1
    with Journal(tmp_path) as journal:
        assert verify(journal).episodes == 6
        briefs = [brief for entry in journal.of_kind(Kind.BRIEF) for brief in entry.body]
    assert [brief["facts"]["points"] for brief in briefs] == [side["points"] for side in case()["sides"]] * 6
    # They agree on 90k and August, in the last of four rounds.
    paid = {(row["role"], float(row["payoff"])) for row in rows(tmp_path / "outcomes.csv")}
    assert paid == {("Candidate", round(2000 * 0.5**0.75, 10)), ("Recruiter", round(1900 * 0.5**0.75, 10))}
