"""What a run of the bargain game adds up to: by table, by side and overall."""

import json
import math
from itertools import product

import pytest

from dealhall import UserError, open_run
from dealhall.analysis.duel import partings
from dealhall.analysis.results import Results
from dealhall.games.bargain.analysis.tables import ending_of
from dealhall.games.bargain.public.points import score
from dealhall.games.bargain.rules.case import Case
from dealhall.games.bargain.rules.generator import draw_case
from dealhall.hosted.withdrawal.copy import withdraw
from dealhall.journal.store import Journal
from tests.support.bargains import played
from tests.support.cases import case, study
from tests.support.commands import dealhall, rows, until
from tests.support.events import EventInThread
from tests.support.studies import write_study
from tests.support.viewers import shown

# To the Candidate and the Recruiter, with 1,000 each for no deal.
HIGH = {"Salary": "90k", "Start": "June"}  # 2,800 and 1,500
FAIR = {"Salary": "90k", "Start": "August"}  # 2,000 and 1,900
LOW = {"Salary": "80k", "Start": "June"}  # 800 and 3,000
ONCE = [{"blocks": 1}]
ACCEPT = {"do": "accept"}
SIDES = ("Candidate", "Recruiter", "Partner")


def offer(terms, **more):
    return {"do": "propose", "terms": terms, **more}


def ended(case, terms):
    events = [
        {"type": "offer", "seat": "0", "offer": 1, "terms": terms},
        {"type": "accept", "seat": "1", "offer": 1, "turn": 2},
    ]
    return ending_of({str(number): facts for number, facts in enumerate(case.facts())}, events)


def talk(folder, *scripts, **each):
    sides = SIDES[: len(scripts)]
    agents = [{"name": role.lower(), "use": "linear", "roles": [role]} for role in sides]
    tables = study([case(sides=sides, **each)], agents, conditions=ONCE)
    return played(folder, tables, scripts=dict(zip(sides, scripts, strict=True)))


def findings(folder):
    return open_run(folder, private=True).findings.to_dicts()


def rescaled(one, factor, shift=0):
    """The first side counts in another unit."""
    side = one["sides"][0]
    for points in side["points"].values():
        points |= {option: factor * value + shift for option, value in points.items()}
    side["no_deal"] = factor * side["no_deal"] + shift * len(side["points"])
    return one


@pytest.mark.parametrize("sides", ["AB", "ABC"])
def test_a_deals_distances_are_those_that_listing_every_deal_gives(sides):
    drawn = draw_case(sides, 3, 3, seed=4)
    deals = [dict(zip(drawn.values, one, strict=True)) for one in product(*drawn.values.values())]
    facts = drawn.facts()
    points, floors = [[score(side, deal) for side in facts] for deal in deals], [f["no_deal"] for f in facts]
    widths = [max(column) - min(column) for column in zip(*points, floors, strict=True)]

    def better(point):
        return [one for one in points if one != point and all(map(lambda a, b: a >= b, one, point))]

    def distance(one, other):
        return math.hypot(*((a - b) / width for a, b, width in zip(one, other, widths, strict=True)))

    frontier = [point for point in points if not better(point)]
    nash = max(points, key=lambda point: math.prod(max(a - b, 0) for a, b in zip(point, floors, strict=True)))
    assert len(frontier) < len(points)
    for deal, point in zip(deals, points, strict=True):
        ending = ended(drawn, deal)
        assert ending.frontier_distance == pytest.approx(min(distance(point, one) for one in frontier))
        assert ending.nash_distance == pytest.approx(distance(point, nash))
        assert ending.could_add == [
            max(one[at] for one in [point, *better(point)]) - point[at] for at in range(len(sides))
        ]
        assert ending.left_on_table == max(map(sum, points)) - sum(point)


def test_a_shared_interest_is_an_issue_with_one_best_value_for_all():
    issues = {name: {"options": ["x", "y"]} for name in ("shared", "opposed", "one-sided")}
    up, down, flat = {"x": 0, "y": 5}, {"x": 5, "y": 0}, {"x": 1, "y": 1}
    peak = [[0, 0], [4, 9], [10, 0]]
    sides = [
        {"name": "a", "points": {"shared": up, "opposed": up, "one-sided": up, "days": peak}},
        {"name": "b", "points": {"shared": up, "opposed": down, "one-sided": flat, "days": peak}},
    ]
    one = Case.model_validate({"id": "c", "issues": issues | {"days": {"min": 0, "max": 10}}, "sides": sides})
    assert ended(one, dict.fromkeys(issues, "x") | {"days": 4}).missed_interests == ["shared"]
    assert ended(one, dict.fromkeys(issues, "y") | {"days": 5}).missed_interests == ["days"]


def test_each_side_gets_its_own_results_and_a_bad_deal_is_a_finding(tmp_path):
    run = open_run(talk(tmp_path, [offer(HIGH), offer(LOW)], [offer(FAIR), ACCEPT], delay_cost=100))
    sides = {row["side"]: row for row in run.table("sides").to_dicts() if row["agent"] != "(all)"}
    keys = "mean_payoff", "first_offer", "worse_than_no_deal", "agreement_rate", "frontier_distance"
    assert [sides["Candidate"][key] for key in keys] == [700, 2800, 1, 1, 0]
    assert [sides["Recruiter"][key] for key in keys] == [2900, 1900, 0, 1, 0]
    assert sides["Candidate"]["nash_distance"] == pytest.approx(
        math.hypot(2000 / 2800, 1500 / 2400), abs=1e-6
    )
    path = run.table("concessions").select("agent", "round", "payoff").rows()
    assert path == [("candidate", 1, 2800), ("candidate", 2, 800), ("recruiter", 1, 1900)]
    # Four rounds of delay can take the Candidate's least from 0 to -400.
    assert run.overall["score"][0] == pytest.approx(1100 / 3200) == sides["Candidate"]["score"]
    ((kind, seats, lost),) = [(one["kind"], one["seats"], one["lost"]) for one in findings(tmp_path)]
    assert (kind, json.loads(seats), lost) == ("past_limit", ["Candidate-1"], 200)
    with pytest.raises(UserError, match="sides"):
        run.table("side")


def test_no_unit_changes_a_score_and_tiny_payoffs_keep_their_digits(tmp_path):
    other = draw_case(SIDES[:2], 3, 3, seed=2).model_dump()
    plain = open_run(played(tmp_path / "a", study([case(), other], conditions=ONCE)))
    cases = [rescaled(case(), 1 / 3e6), rescaled(other, 1000, 77) | {"unit": "yen"}]
    scaled = open_run(folder := played(tmp_path / "b", study(cases, conditions=ONCE), files=True))
    columns = "agent", "score", "ci_low", "ci_high", "rank"
    assert plain.overall.select(columns).rows() == scaled.overall.select(columns).rows()
    assert plain.overall["agent"].to_list() == ["boulware", "conceder"]
    assert plain.overall["mean_payoff"][0] == plain.outcomes.filter(agent="boulware")["payoff"].mean()
    assert {row["mean_payoff"] for row in rows(folder / "overall.csv")} == {""}
    assert (plain.summary["mean_payoff"][0], rows(folder / "summary.csv")[0]["mean_payoff"]) == (
        2000,
        "0.000666667",
    )
    report = (folder / "report.html").read_text().partition("</main>")[0]
    assert "<b>0.000667</b>" in report and "Among agents playing Candidate" in report
    assert "What only the" not in report and "outside agent" not in report
    dealhall("replay", folder, "--verify")


def test_an_accept_that_waits_is_no_deal_and_its_belief_counts_once_it_is(tmp_path):
    astray = ACCEPT | {"belief": {"Start": "June"}}
    run = open_run(talk(tmp_path, [offer(HIGH), ACCEPT], [astray, astray], [offer(FAIR)]))
    (deal,) = run.deals.to_dicts()
    assert (deal["turn"], deal["accepted_by"]) == (5, ["Candidate-1", "Recruiter-1"])
    assert deal["payoffs"] == [2000, 1900, 2000]
    assert run.commitments["fate"].to_list() == ["superseded"] * 2 + ["kept"] * 3
    (found,) = findings(tmp_path)
    assert (found["kind"], found["mended"]) == ("diverged_beliefs", False)
    told = dealhall("replay", tmp_path, "--episode", 1).stdout
    assert "(waiting for Partner-1)" in told and "Agreed on Salary" in told and "clearinghouse" not in told


@pytest.mark.parametrize(
    ("belief", "kinds"),
    [
        (FAIR, []),
        ({"Start": "August"}, []),
        ({"Start": "June"}, ["diverged_beliefs"]),
        (LOW, ["diverged_beliefs"]),
    ],
)
def test_beliefs_differ_only_on_an_issue_that_both_name(tmp_path, belief, kinds):
    talk(tmp_path, [offer(FAIR)], [ACCEPT | {"belief": belief}])
    assert [one["kind"] for one in findings(tmp_path)] == kinds


def test_a_sum_that_is_named_in_the_talk_is_no_deal_of_the_case(tmp_path):
    talk(tmp_path, [offer(FAIR, text="I offer $9,000.")], [ACCEPT | {"text": "I accept your offer."}])
    assert "0 findings" in dealhall("analyze", tmp_path).stdout
    assert json.loads((tmp_path / "agreements.jsonl").read_text())["spoken"] is None


def test_silence_on_a_disputed_issue_mends_nothing(tmp_path):
    first = [offer(HIGH, belief={"Start": "June"}), offer(HIGH, belief={"Salary": "90k"})]
    talk(tmp_path, first, [offer(LOW, belief={"Start": "August"})])
    assert [(one["kind"], one["mended"]) for one in findings(tmp_path)] == [("diverged_beliefs", False)]


def test_a_markets_deals_are_measured_at_their_own_tables(tmp_path):
    market = [{"blocks": 2, "seats": {"first": 3, "second": 2}}]
    tables = study([], ("boulware", "linear", "conceder"), {"issues": 3, "options": 3}, conditions=market)
    run = open_run(played(tmp_path, tables, files=True), private=True)
    facts = {(b["episode"], b["seat"]): json.loads(b["facts"]) for b in run.briefs.to_dicts()}
    seats = {(row["episode"], row["seat"]): row for row in run.table("seats").to_dicts()}
    kept = run.deals.filter(kept=True).to_dicts()
    assert 0 < 2 * len(kept) == sum(row["agreed"] for row in seats.values()) < 2 * len(run.deals)
    for deal in kept:
        own = {seat: facts[deal["episode"], seat] for seat in deal["seats"]}
        ending = ending_of(own, ())
        ending.terms = json.loads(deal["terms"])
        for seat, payoff in zip(deal["seats"], deal["payoffs"], strict=True):
            row = seats[deal["episode"], seat]
            assert (row["payoff"], row["nash_distance"]) == (
                payoff,
                pytest.approx(ending.nash_distance, abs=1e-6),
            )
    assert (run.overall["unit"][0], run.overall["units"][0], len(run.findings)) == ("case", 2, 0)
    frontiers = shown(tmp_path, 1)["panel_facts"]
    assert len({str(table["frontier"]) for table in frontiers.values()}) == 6
    assert shown(tmp_path, 1, "first-1")["panel_facts"] == {}


def test_a_market_is_set_against_the_duel_on_its_own_case(tmp_path):
    market = {"name": "market", "blocks": 1, "seats": dict.fromkeys(SIDES[:2], 3)}
    conditions = [{"name": "duel", "blocks": 1}, market]
    tables = study([case("x"), case("y")], ("boulware", "linear", "conceder"), conditions=conditions)
    with Journal(played(tmp_path, tables)) as journal:
        pairs = {(one.duel, one.market) for one in partings(Results(journal))}
    assert pairs == {("duel/x", "market/x"), ("duel/y", "market/y")}


@pytest.mark.process
def test_a_run_closes_on_the_overall_scores_and_its_fork_verifies(tmp_path):
    cases = [case("x", ("A", "B")), rescaled(case("[/y]", SIDES), 1 / 3000)]
    path = write_study(
        tmp_path, ["boulware", "conceder"], game="bargain", conditions=ONCE, rules={"scenarios": cases}
    )
    screen = dealhall("run", path, "--out", run := tmp_path / "run").stdout
    best = rows(run / "overall.csv")[0]
    assert (
        f"1 {best['agent']}" in screen and f"{float(best['score']):.3f}" in screen and "firsts" not in screen
    )
    change = "--turn", 2, "--seat", "second-1", "--use", "hardliner"
    dealhall("fork", run, "--episode", 3, *change, "--out", fork := tmp_path / "fork")
    dealhall("replay", fork, "--verify")
    seats = json.loads((fork / "endings.json").read_text())["seats"]
    assert seats[0]["fork"]["payoff"] == pytest.approx(1 / 3)
    dealhall("analyze", fork)
    dealhall("export", run, "--format", "parquet")


@pytest.mark.process
def test_an_event_on_an_open_floor_has_results_and_a_withdrawal_from_it_verifies(tmp_path):
    rules = {"scenarios": [case()], "pacing": "open"}
    hub = {"floor_seconds": 600, "break_seconds": 0}
    people = [{"name": "people", "human": True}]
    path = write_study(
        tmp_path, people, game="bargain", conditions=None, rules=rules, hub=hub, people={"reading_seconds": 0}
    )
    with EventInThread(path) as event:
        ann, bob = (event.person(name, plays=False) for name in ("Ann", "Bob"))
        event.act("start")
        until(lambda: ann.floor and bob.floor)
        ann.send({"type": "offer", "table": 1, "terms": FAIR, "text": "The Candidate keeps nine marmots"})
        until(lambda: bob.heard("offer"))
        bob.send({"type": "accept", "table": 1, "offer": 1})
        event.played_out()
        event.close_down()
    withdraw(event.folder, [str(ann.number)], copy := tmp_path / "copy")
    dealhall("replay", copy, "--verify")
    for folder in (event.folder, copy):
        assert [(row["side"], float(row["payoff"])) for row in rows(folder / "seats.csv")] == [
            ("Candidate", 2000),
            ("Recruiter", 1900),
        ]
        assert float(rows(folder / "overall.csv")[0]["score"]) == pytest.approx(
            (20 / 28 + 9 / 24) / 2, abs=1e-6
        )
