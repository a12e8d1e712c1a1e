"""The one screen with which a run ends."""

import html
import io
from pathlib import Path

import pytest
from rich.console import Console

from dealhall.analysis.results import Results
from dealhall.cli.leaderboard import show_results
from dealhall.journal.outcomes import Incident
from dealhall.journal.store import Journal
from tests.support.commands import ROOT, rows


def screen(run, width=80, incidents=()):
    console = Console(file=io.StringIO(), width=width, markup=False)
    with Journal(run) as journal:
        results = Results(journal)
        results.incidents += incidents
        show_results(console, results, Path("runs/a"))
    return console.file.getvalue().splitlines()


def words(lines):
    return " ".join(" ".join(lines).split())


@pytest.mark.parametrize("width", [80, 200])
@pytest.mark.parametrize("name", ["freight_run", "allocation_run", "trust_run", "designed_run"])
def test_it_fits_and_ends_with_the_report(request, name, width):
    lines = screen(request.getfixturevalue(name), width)
    assert len(lines) <= 21 and max(map(len, lines)) <= min(width, 100)
    assert lines[-1] == "Report: runs/a/report.html"


def test_each_leader_is_said_to_beat_just_those_that_the_tests_show(designed_run):
    said, leaders, claims = words(screen(designed_run)), {}, set()
    for row in rows(designed_run / "summary.csv"):
        leaders.setdefault((row["condition"], row["role"]), row)
    for (condition, role), leader in leaders.items():
        verdicts = [
            row["verdict"]
            for row in rows(designed_run / "comparisons.csv")
            if (row["condition"], row["role"], row["agent"]) == (condition, role, leader["agent"])
        ]
        wins = verdicts.count("better")
        claim = {len(verdicts): "beats every rival", 0: "not shown to beat anyone"}.get(wins)
        claims.add(claim := claim or f"beats {wins} of {len(verdicts)} rivals")
        assert f"{condition} {role} {leader['agent']} {float(leader['mean_payoff']):,.2f} {claim}" in said
    assert len(claims) > 1 and "Does rl earn more than r?" in said


def test_no_win_is_claimed_from_too_few_blocks(freight_run):
    said = words(screen(freight_run))
    assert said.count("too few blocks to test") == 8 and "Also in the report: leaderboards" in said


def test_many_conditions_are_summed_up_and_the_report_has_all_that_was_left_out(allocation_run):
    report = html.unescape((allocation_run / "report.html").read_text())
    leader = words(screen(allocation_run)).partition(". ")[0]
    assert leader.endswith("of 24 conditions, and is shown to beat every rival in none") and leader in report
    with Journal(allocation_run) as journal:
        remarks = list(Results(journal).of_game.remarks())
    assert len(remarks) == 6 and all(part in report for one in remarks for part in (one.heading, *one.lines))


def test_a_small_study_shows_every_agent():
    said = words(screen(run := ROOT / "tests/journals/format-1/freight", 100))
    with Journal(run) as journal:
        scores = [score for board in Results(journal).boards for score in board.scores]
    assert len(scores) > 2 and all(f"{one.agent} {one.mean_payoff:,.2f}" in said for one in scores)


@pytest.mark.parametrize(("repeats", "shown"), [(1, 3), (99, 1)])
def test_trouble_is_shown_with_its_cause_and_capped_to_fit(freight_run, repeats, shown):
    incidents = [Incident(f"a{n}", "carrier", "failed", 2, "Oh\x1b[2J" * repeats) for n in range(40)]
    lines = screen(freight_run, 80, incidents)
    assert [line[:41] for line in lines if "times" in line] == [
        f"a{n} (carrier): failed (2 times). Oh\\x1b[2J" for n in range(shown)
    ]
    assert f"{40 - shown} more, and every cause: runs/a/incidents.csv" in lines
    assert sum(1 + len(line) // 81 for line in lines) <= 21
