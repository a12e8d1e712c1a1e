import re
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from dealhall import open_run
from dealhall.analysis.diagnosis import record
from dealhall.analysis.diagnosis.contrast import Contrast, Gap, Match, correct
from dealhall.analysis.diagnosis.pages import Diagnoses
from dealhall.analysis.diagnosis.seats import Totals
from dealhall.analysis.diagnosis.tables import COSTLIEST, DIAGNOSIS
from dealhall.analysis.diagnosis.traits import GENERAL
from dealhall.analysis.diagnosis.wording import Wording
from dealhall.analysis.moments import run_mark
from dealhall.analysis.report import render
from dealhall.analysis.report.agents import own_page, shareable_page
from dealhall.games.freight.agents.rv import RV
from dealhall.journal.plan import AgentId
from dealhall.journal.transcript import read_transcript
from tests.support.browsers import resize
from tests.support.charts import assert_readable
from tests.support.commands import dealhall
from tests.support.contracts import case
from tests.support.studies import write_study
from tests.support.weaknesses import (
    FIELDS,
    Crashes,
    FreightLate,
    Greets,
    Illegal,
    Shuns,
    mixed,
    planted,
    played,
)

# The committee and duo are slow, so their other weaknesses are left to benchmarks/weaknesses.py.
SLOW = {"committee": (8, [None, "yields", "greedy"]), "duo": (9, ["clashes"])}
QUICK = {name: (14, [None, *field.plants]) for name, field in FIELDS.items()}


@pytest.mark.parametrize(
    ("game", "field", "weakness", "blocks"),
    [
        case(name.split()[0], name, weakness, blocks)
        for name, (blocks, weaknesses) in (QUICK | SLOW).items()
        for weakness in weaknesses
    ],
)
def test_the_planted_weakness_is_named_first_and_a_copy_of_the_leader_has_none(
    tmp_path, request, game, field, weakness, blocks
):
    if game == "duo":
        request.getfixturevalue("showdown")
    with planted(tmp_path, field, weakness, 1, blocks) as results:
        page = Diagnoses(results).page("mine")
    assert page.is_tested
    assert [one.heading for one in page.findings[:1]] == (
        [FIELDS[field].plants[weakness][1]] if weakness else []
    )


def market(folder, own, rival=RV, blocks=12, **more):
    kinds = {"mine": own, "rival": rival}
    agents = [{"name": name, "roles": ["carrier"]} for name in kinds]
    agents += [{"name": "opt", "roles": ["carrier"]}, {"name": "rv", "roles": ["shipper"], "copies": 2}]
    conditions = [{"name": "hidden_name", "blocks": blocks, "episodes": 4}]
    study = {"game": "freight", "seed": 918273645, "agents": agents, "conditions": conditions}
    return played(folder, study | more, kinds)


def test_the_figures_are_those_of_a_join_of_the_deals_and_outcomes_and_the_words_give_them(tmp_path):
    with market(tmp_path, FreightLate) as results:
        page = Diagnoses(results).page("mine")
        words, leader = "\n".join(Wording(results).lines(page)), page.standings[0].contrast.rival
        worst = read_transcript(results.journal, page.costliest[0].played.episode)
    run = open_run(tmp_path)
    rows = run.diagnosis.filter(agent="mine", rival=leader).to_dicts()
    figures = {row["trait"]: row for row in rows if not row["opponent"]}
    by_block, turns = [], []
    for agent, column in (("mine", "value"), (leader, "rival_value")):
        deals = [deal for deal in run.deals.to_dicts() if deal["agents"][1] == agent]
        days = {(d["block"], d["episode"]) for d in deals} - {
            (d["block"], d["episode"]) for d in deals if d["kept"]
        }
        turns.append(np.mean([deal["turn"] for deal in deals]))
        by_block.append([Counter(block for block, _ in days)[block] / 4 for block in range(1, 13)])
        assert figures["closing_turn"][column] == pytest.approx(turns[-1], abs=1e-6)
        assert figures["all_dropped"][column] == pytest.approx(len(days) / 48, abs=1e-6)
        assert figures["dropped"][column] == pytest.approx(np.mean([not d["kept"] for d in deals]), abs=1e-6)
    (gap,) = (gap for gap in page.standings[0].contrast.traits if gap.trait.name == "all_dropped")
    assert gap.p == pytest.approx(stats.ttest_rel(*by_block).pvalue)
    assert (
        f"1. It closes later. As carrier, its deals close on turn {turns[0]:.1f}, against {turns[1]:.1f}"
        in words
    )
    paid = run.outcomes.filter(role="carrier").pivot("agent", index="episode", values="payoff").to_dicts()
    shortfalls = sorted((min(day["rival"], day["opt"]) - day["mine"] for day in paid), reverse=True)
    assert run.costliest.filter(agent="mine")["shortfall"].to_list() == pytest.approx(
        [one for one in shortfalls[:6] if one > 0]
    )
    event = worst.events[page.costliest[0].played.move - 1]
    (brief,) = (one for one in worst.of_type("brief") if worst.agents[one["seat"]] == "mine")
    assert event["table"] in [table["table"] for table in brief["tables"]]


class Waits(FreightLate):
    def weigh(self, at):
        return at.opening, False


def test_an_agent_that_closes_late_and_so_has_its_deals_dropped_is_told_both(tmp_path):
    with market(tmp_path, Waits, blocks=20) as results:
        words = "\n".join(Wording(results).lines(Diagnoses(results).page("mine")))
    assert re.search(
        r"1\. It closes later\. As carrier, its deals close on turn 1\d\.\d, against \d\.\d for", words
    )
    assert re.search(r"all its deals are dropped on \d\d% of days, against \d+% for", words)


class LeavesDearLanes(RV):
    def decide(self, table):
        return table.leave() if table.facts["lane_price"] > 200000 else super().decide(table)


def test_each_finding_links_to_a_table_that_shows_it_and_both_tables_read_the_run_once(tmp_path, monkeypatch):
    with market(tmp_path, LeavesDearLanes, blocks=20) as results:
        diagnoses = Diagnoses(results)
        page = diagnoses.page("mine")
        episode, move = next(one for one in page.findings if one.heading == "It walks away").example()
        transcript, html = read_transcript(results.journal, episode), own_page(diagnoses, [page])
        assert list(DIAGNOSIS.rows(results))
        monkeypatch.delattr(record.Record, "reader")
        assert list(COSTLIEST.rows(results))
    event = transcript.events[move - 1]
    assert (event["type"], transcript.agents[event["seat"]]) == ("leave", "mine")
    assert html.count("See <a") == len(page.findings[:5]) and f"#episode={episode}&amp;move={move}&" in html


def with_partners(own, rivals):
    """The opponents that are named, if a seat that keeps one deal earns these means with three of them."""
    cells, noise, partners = {}, np.random.default_rng(1), [AgentId(name, "carrier") for name in "abc"]
    for agent, means in (("mine", own), ("leader", rivals)):
        for block in range(20):
            totals = Totals(dropped=[0, 1])
            for who, mean in zip(partners, means + noise.uniform(0, 5, 3), strict=True):
                totals.add(("payoff", who), mean)
                totals.add(("payoff", None), mean)
            cell = record.Cell(block, 0, totals, [None])
            cells.setdefault(("market", AgentId(agent, "shipper")), {})[block, 0] = cell
    run = SimpleNamespace(cells=cells, traits=[], bit=lambda who: 0)
    correct([(contrast := Contrast(run, "mine", "leader", [Match("shipper", "market", "market")]), 1)])
    return [gap.opponent.agent for gap in contrast.opponents if gap.is_shown(0.05)]


def test_an_opponent_is_named_only_for_a_shortfall_that_is_its_own_and_is_not_made_up_elsewhere():
    assert with_partners([60, 100, 20], [800, 100, 20]) == ["a"]
    assert with_partners([60, 400, 320], [800, 100, 20]) == []
    assert with_partners([400, 50, 10], [800, 100, 20]) == []


def test_a_share_differs_by_100_points_at_most_and_no_marked_interval_spans_zero():
    deals = Gap(GENERAL[0], None, 0.02, 0.9, 12, np.array([-1.0] * 11 + [0]))
    assert deals.interval(0.05)[0] == -1
    skewed = Gap(None, None, 0, 1, 12, np.array([-2.0] * 11 + [4]), p_holm=0.01)
    assert skewed.interval(0.05)[1] > 0 and not skewed.is_shown(0.05)


DIES = """
import os
from dealhall.games.freight.agents.rv import RV

class Bot(RV):
    def decide(self, table):
        if table.episode.number > 1:
            print("last-words", flush=True)
            os._exit(3)
        return super().decide(table)
"""


@pytest.mark.process
def test_a_process_that_died_is_said_to_have_and_its_absence_is_not_taken_for_play(tmp_path):
    (entries := tmp_path / "entries").mkdir()
    (entries / "Dée.py").write_text(DIES)
    (entries / "Cy.py").write_text("from dealhall import Agent\ndef broken(:\n")
    agents = [{"entries": "entries", "roles": ["carrier"]}, "rv", "opt"]
    study, run = write_study(tmp_path, agents, blocks=8, episodes=2, hub={"restarts": 1}), tmp_path / "run"
    dealhall("run", study, "--out", run)
    said = dealhall("diagnose", run, "Dée").stdout
    assert "Its process crashed as carrier, 2 times. It was given up, and played no later episode." in said
    assert re.search(r"in episode \d+: It exited with status 3\. It printed: last-words", said)
    assert re.findall(r"^  \d\. (.*?)\.", said, re.MULTILINE) == ["It is absent"]
    assert "last-words" in (run / "agent.Dée.html").read_text()
    rows = open_run(run).diagnosis.filter(agent="Dée").to_dicts()
    figures = {row["trait"]: row for row in rows if not row["opponent"]}
    assert figures["failed"]["value"] > 0 == figures["missed"]["value"]
    assert all(row["units"] <= 1 for row in rows if row["trait"] == "deals")
    assert open_run(run).costliest.filter(agent="Dée").is_empty()
    assert re.search("Cy was left out.*syntax error", dealhall("diagnose", run, "cy", status=2).stderr)


@pytest.mark.parametrize(("entrants", "listed"), [(["greeter", "bo_li"], True), (["greeter"], False)])
def test_a_page_to_hand_over_names_no_other_entrant_even_by_leaving_one_out(tmp_path, entrants, listed):
    kinds = {"mine": mixed(Shuns, RV), "ana_g": RV, "greeter": mixed(Greets, RV), "bo_li": RV}
    agents = [{"name": name, "roles": ["carrier"]} for name in ("mine", "ana_g")]
    agents += [{"name": name, "roles": ["shipper"]} for name in (*entrants, "rv")]
    study = {"game": "freight", "seed": 1, "agents": agents, "conditions": [{"blocks": 14, "episodes": 3}]}
    with played(tmp_path, study, kinds) as results:
        diagnoses = Diagnoses(results)
        hosts, html = own_page(diagnoses, [diagnoses.page("mine")]), shareable_page(diagnoses, "mine", str)
    assert "It does worse with greeter" in hosts and "It does worse with one opponent" in html
    assert [(name in hosts, name in html) for name in ("ana_g", *entrants)] == [(True, False)] * (
        1 + len(entrants)
    )
    assert ("<th>rv</th>" in html) == ("Payoff with" in html) == listed


class Secretive(RV):
    def decide(self, table):
        if table.rng.random() < 0.005:
            raise RuntimeError("rivals-secret")
        return super().decide(table) | {"note": "rivals-note"}


def test_a_page_to_hand_over_has_no_secret_and_no_figure_of_a_rivals_errors(tmp_path):
    with market(
        tmp_path,
        mixed(Crashes, RV),
        Secretive,
        agents=[
            {"name": "mine", "roles": ["carrier"]},
            {"name": "rival", "roles": ["carrier"]},
            {"name": "rv", "roles": ["shipper"], "copies": 2},
        ],
    ) as results:
        diagnoses = Diagnoses(results)
        assert "rivals-secret" in {one.words.split(": ")[-1][:13] for one in diagnoses.record.errors.values()}
        html = shareable_page(diagnoses, "mine", "games/{}.txt".format)
        secrets = ["rivals-", "918273645", run_mark(results.header), "hidden_name", "short of", "127.0.0.1"]
    assert [one for one in secrets if one in html] == []
    assert "&lt;b&gt;planted" in html and "/home/host" not in html
    assert re.search(r"its code fails in \d+% of days\.", html)
    assert re.search(r"Days with a crash</th><td>[\d.]+%</td><td>·</td>\s*<td class=\"\">·</td>", html)
    assert {re.sub(r"\d+", "N", link) for link in re.findall(r'href="(.*?)"', html)} == {"games/N.txt"}


def test_too_few_blocks_name_nothing_and_hand_over_no_figures(tmp_path):
    with market(tmp_path, mixed(Illegal, FreightLate), blocks=4) as results:
        diagnoses = Diagnoses(results)
        assert "It takes 5 shared blocks" in list(Wording(results).lines(diagnoses.page("mine")))[-1]
        assert "<table" not in shareable_page(diagnoses, "mine", str)
        assert "nothing to compare" in shareable_page(diagnoses, "nobody", str)


def test_a_report_has_the_users_agents_first_and_reads_only_the_start_of_a_long_run(tmp_path, monkeypatch):
    monkeypatch.setattr(record, "_EFFORT", 2000)
    agents = [{"name": "rv", "roles": ["carrier"], "copies": 13}, {"name": "mine", "roles": ["carrier"]}]
    study = {"game": "freight", "seed": 1, "agents": [*agents, {"name": "r", "roles": ["shipper"]}]}
    study["conditions"] = [{"blocks": 20, "episodes": 3}]
    with played(tmp_path, study, {"mine": FreightLate}) as results:
        html = render(results)
        read = [
            Diagnoses(results, whole=whole).page("mine").standings[0].contrast.units
            for whole in (False, True)
        ]
    names = re.findall(r'class="agent"><summary><h3>(\S+)', html)
    assert (names[0], len(names)) == ("mine", 12)
    assert "2 more agents" in html and "its first blocks alone" in html
    assert 5 < read[0] < read[1] == 20
    assert "Its page:" in dealhall("diagnose", tmp_path, "RV-13").stdout
    assert "rv-13" in (tmp_path / "agent.rv-13.html").read_text()
    assert "'mine'" in dealhall("diagnose", tmp_path, "mien", status=2).stderr


def test_the_page_is_readable_and_shows_an_error_as_text(tmp_path, browsers):
    with market(tmp_path, mixed(Crashes, FreightLate)) as results:
        diagnoses = Diagnoses(results)
        (path := tmp_path / "page.html").write_text(own_page(diagnoses, [diagnoses.page("mine")]))
    page = browsers.open(path.as_uri())
    assert "<b>planted</b>" in page.locator("li").first.inner_text()
    assert "#episode=" in page.get_by_role("link").last.get_attribute("href")
    assert_readable(page)
    resize(page, 1280, 900)
    lines = """cells => cells.map(cell => {
        cell.textContent = "Negotiator";
        const range = document.createRange();
        range.selectNodeContents(cell);
        return range.getClientRects().length;
    })"""
    assert set(page.locator("table.beside thead th:nth-child(2)").evaluate_all(lines)) == {1}
