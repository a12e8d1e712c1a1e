"""Who the report and the terminal say won, and how the report says that tables ended."""

import html
import re
import shutil
from collections import Counter

import pytest

from dealhall.analysis.grounding import census
from dealhall.analysis.report import render
from dealhall.analysis.results import Results
from dealhall.analysis.winners import who_won
from dealhall.journal.store import Journal
from dealhall.journal.transcript import transcripts
from tests.analysis.test_screen import screen, words
from tests.support.bargains import played
from tests.support.cases import case, study
from tests.support.commands import dealhall, rows
from tests.support.studies import write_study


def section(report, id):
    [found] = re.findall(f'<section id="{id}">(.*?)</section>', report, re.DOTALL)
    return " ".join(html.unescape(re.sub("<.*?>", "", found)).split())


def verdict(run):
    """As the report and the terminal both give it."""
    with Journal(run) as journal:
        brief, said = (" ".join(who_won(Results(journal), in_full=full)) for full in (False, True))
    assert said in section((run / "report.html").read_text(), "summary")
    assert said.startswith(brief) and brief in words(screen(run))
    return said


def test_a_winner_is_just_an_agent_that_the_tests_put_above_every_rival(designed_run):
    tests = {}
    for row in rows(designed_run / "comparisons.csv"):
        tests.setdefault((row["agent"], row["condition"], row["role"]), []).append(row)
    wins = {who: own for who, own in tests.items() if all(row["verdict"] == "better" for row in own)}
    sentences = re.findall(r"(\S+) wins (.*?): .*?\(p [<≤] (.*?)\)", verdict(designed_run))
    (winner, where, bound), *sentences = sentences
    overall = [row for row in rows(designed_run / "overall_comparisons.csv") if row["agent"] == winner]
    assert where == "as carrier" and {row["verdict"] for row in overall} == {"better"}
    assert max(float(row["p_holm"]) for row in overall) <= float(bound) <= 0.05
    assert wins and sum(where.count("ers") for _, where, _ in sentences) == len(wins)
    for (agent, condition, role), own in wins.items():
        [(where, bound)] = [rest for name, *rest in sentences if name == agent]
        assert re.search(f"in {condition}, among (\\w+ and )?{role}s", where)
        assert max(float(row["p_holm"]) for row in own) <= float(bound) <= 0.05


def test_too_few_blocks_give_no_winner_and_in_short_explains_its_words(freight_run, allocation_run):
    for run in (freight_run, allocation_run):
        assert verdict(run).startswith("No winner is shown")
        unfolded = re.sub("<details.*?</details>", "", (run / "report.html").read_text(), flags=re.DOTALL)
        assert "in bold has the highest mean" in (said := section(unfolded, "summary"))
        assert "“Beats” means that a lead is significant" in said
    assert verdict(freight_run).endswith("there are too few blocks for any result to count.")


def test_agents_with_equal_means_share_the_lead(tmp_path):
    twins = [{"name": name, "use": "opt", "roles": ["carrier"]} for name in ("one", "two")]
    duel = {"seats": {"shipper": 1, "carrier": 1}, "lineups": "all", "blocks": 8, "episodes": 1}
    agents = [*twins, {"name": "opt2", "roles": ["shipper"]}]
    dealhall("run", write_study(tmp_path, agents, conditions=[duel]), "--out", run := tmp_path / "run")
    assert verdict(run) == "No winner is shown: the highest mean is shared."
    assert "one and two share the highest mean" in section((run / "report.html").read_text(), "summary")
    assert re.search(r"one, two [\d.]+ equal means: no winner", words(screen(run)))


@pytest.mark.parametrize(("cases", "said"), [(2, "there are too few cases to test"), (6, "wins overall")])
def test_an_overall_winner_needs_enough_cases(tmp_path, cases, said):
    given = study(
        [case(f"case{n}") for n in range(cases)], ("hardliner", "conceder"), conditions=[{"blocks": 1}]
    )
    assert said in verdict(played(tmp_path, given, files=True))


def test_tables_are_counted_by_their_own_ending(freight_run):
    found = Counter()
    with Journal(freight_run) as journal:
        for day in transcripts(journal):
            found["tables"] += len(
                {one["table"] for brief in day.of_type("brief") for one in brief["tables"]}
            )
            found["released"] += len({table for one in day.of_type("result") for table in one["released"]})
    deals = sum(row["matched"] == "1" for row in rows(freight_run / "outcomes.csv")) // 2
    tables, released = found["tables"], found["released"]
    said = section((freight_run / "report.html").read_text(), "outcomes")
    assert f"{deals:,} ended as “deal”, {released:,} as “deal released”" in said
    assert f"and {tables - deals - released:,} as “no deal”" in said and "counts are cut" not in said
    assert f"The list is cut: it has {census.MOST_LISTED} of the {tables:,} tables" in said
    assert len(re.findall(r"Episode \d+", said)) == census.MOST_LISTED


def test_a_long_runs_counts_are_cut_and_say_so_until_it_is_analysed(trust_run, tmp_path, monkeypatch):
    monkeypatch.setattr(census, "_EFFORT", 1)
    with Journal(trust_run) as journal:
        said = section(render(Results(journal)), "outcomes")
    assert "Of 4 tables in 4 episodes" in said and "counts are cut" in said and "the run has 60" in said
    dealhall("analyze", run := shutil.copytree(trust_run, tmp_path / "run"))
    said = section((run / "report.html").read_text(), "outcomes")
    assert "Of 60 tables in 60 episodes" in said and "cut" not in said and "outvoted" in said
