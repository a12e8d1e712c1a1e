"""Results for many agents: pairs worked out together, one reading of the journal, and a report that folds."""

import re
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy import stats

from dealhall.analysis import pairs
from dealhall.analysis.files import write_results
from dealhall.analysis.intervals import mean_interval
from dealhall.analysis.report import field, page, render
from dealhall.analysis.report.charts import scarcity
from dealhall.analysis.report.duel import duel
from dealhall.analysis.results import Results
from dealhall.analysis.statistics import holm
from dealhall.journal.store import Journal
from tests.support.browsers import barriers
from tests.support.commands import rows
from tests.support.weaknesses import FreightLowballs, played


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    """Thirty-five carriers, of which one is the user's own, and one shipper."""
    carriers = [{"name": "r", "roles": ["carrier"], "copies": 34}, {"name": "mine", "roles": ["carrier"]}]
    study = {"game": "freight", "seed": 1, "agents": [*carriers, {"name": "rv", "roles": ["shipper"]}]}
    study["conditions"] = [{"blocks": 2, "episodes": 2}]
    with played(folder := tmp_path_factory.mktemp("crowd"), study, {"mine": FreightLowballs}) as results:
        write_results(results, replace=True)
    return folder


def carriers(folder):
    return [row["agent"] for row in rows(folder / "summary.csv") if row["role"] == "carrier"]


def section(html, id):
    return re.search(rf'<section id="{id}">.*?</section>', html, re.DOTALL)[0]


def test_pairs_that_shared_different_blocks_get_the_figures_that_each_would_alone(monkeypatch):
    monkeypatch.setattr(pairs, "_AT_ONCE", 200)
    draws, names = np.random.default_rng(2), list("abcdefg")
    payoffs = draws.normal(np.arange(7)[:, None], size=(7, 30))
    seen = draws.random((7, 30)) < 0.7
    seen[5], seen[6] = np.arange(30) < 15, np.arange(30) >= 15
    found = pairs.Pairs(names, pairs.Means(*(x[:, :, None] for x in (payoffs, 2 * payoffs, seen))), 0.05)
    samples = {(a, b): (payoffs[a] - payoffs[b])[seen[a] & seen[b]] for a, b in combinations(range(7), 2)}
    del samples[5, 6]
    corrected = holm([stats.wilcoxon(sample).pvalue for sample in samples.values()])
    for ((a, b), sample), p in zip(samples.items(), corrected, strict=True):
        for one, sign in ((found[names[a], names[b]], 1), (found[names[b], names[a]], -1)):
            expected = len(sample), sign * sample.mean(), 2 * sign * sample.mean(), p
            assert (one.shared, one.difference, one.raw_difference, one.p_holm) == pytest.approx(expected)
            assert one.interval == pytest.approx(mean_interval(sign * sample, 0.05))
            assert (one.verdict == "better") == (p <= 0.05 and sign * sample.mean() > 0)
    assert found["f", "g"] == found["g", "f"] == pairs.Comparison(0, None, None, None, "too_few", None)
    assert found.rivals("e", "better") == {
        b for (a, b), c in found.items() if (a, c.verdict) == ("e", "better")
    }
    assert found.count_verdicts() == Counter(found[pair].verdict for pair in combinations(names, 2))
    assert found.shared == sorted({one.shared for one in found.values()})


def test_all_result_files_come_from_one_reading_of_each_episode(crowd, monkeypatch):
    read, of_episodes = [], Journal.of_episodes
    monkeypatch.setattr(
        Journal, "of_episodes", lambda self, some: read.extend(some) or of_episodes(self, some)
    )
    with Journal(crowd) as journal:
        assert "report.html" in write_results(Results(journal), replace=True)
    assert read == [1, 2, 3, 4]


def test_the_report_shows_the_leaders_and_the_users_own_and_names_the_files_with_the_rest(crowd, monkeypatch):
    monkeypatch.setattr(field, "_MOST_ROWS", 10)
    with Journal(crowd) as journal:
        html = render(Results(journal))
    ranked, matrix = carriers(crowd), section(html, "comparisons")
    assert "mine" not in ranked[:30]
    columns = re.findall(r"<th>(r-\d+|mine)</th>", matrix)
    assert columns == list(dict.fromkeys([*ranked[:10], "mine"]))
    assert "leaders of 35 agents" in matrix and "comparisons.csv" in matrix
    assert len(rows(crowd / "comparisons.csv")) == 35 * 34
    boards = section(html, "leaderboards")
    assert re.findall(r'data-agent="(r-\d+|mine)"', boards) == list(dict.fromkeys([*ranked[:30], "mine"]))
    assert "holds the first 30 of" in boards and "summary.csv" in boards
    assert "at most 12 carriers" in section(html, "day")
    assert len(set(re.findall(r"ask of (?:r-\d+|mine)", section(html, "day")))) == 12
    assert "run.json" in section(html, "method")


def test_charts_of_a_large_field_draw_its_leaders_with_their_ranks_among_all(tmp_path):
    agents = [{"name": "rv", "roles": ["carrier"], "copies": 21}, {"name": "r", "roles": ["shipper"]}]
    seats = {"duel": 1, "few": 20, "many": 21}
    conditions = [
        {"name": name, "seats": {"carrier": n}, "blocks": 3 if n == 20 else 1, "episodes": 1}
        for name, n in seats.items()
    ]
    conditions[0]["lineups"] = "all"
    study = {"game": "freight", "seed": 1, "agents": agents, "conditions": conditions}
    with played(tmp_path, study, {}) as results:
        (ranks,), (rates,) = duel(results), scarcity(results)
        boards = [board for board in results.boards if board.role == "carrier"]
    drawn = {trace["name"]: trace["text"] for trace in ranks.charts[0].data if "name" in trace}
    assert drawn == {one.agent: [board.rank(one.agent) for board in boards] for one in boards[0].scores[:10]}
    assert sorted(len(chart.data) for chart in rates.charts) == [1, 10]
    assert "summary.csv" in ranks.explanation and "summary.csv" in rates.explanation


def test_a_damaged_cache_of_templates_is_made_again_and_a_shared_one_is_not_used(tmp_path, monkeypatch):
    def notice():
        page._templates.cache_clear()
        return page.notice("Words.").html

    monkeypatch.setenv("DEALHALL_CACHE", str(tmp_path))
    first = notice()
    (kept,) = (tmp_path / "templates").iterdir()
    whole = kept.read_bytes()
    kept.write_bytes(whole[:20])
    assert notice() == first and len(kept.read_bytes()) > 20
    kept.unlink()
    kept.parent.chmod(0o777)
    assert notice() == first and not kept.exists()
    page._templates.cache_clear()


@pytest.mark.browser
@pytest.mark.one_browser
def test_a_reader_sees_the_leaders_and_finds_any_agent(crowd, browsers):
    report = browsers.open((crowd / "report.html").as_uri(), viewport={"width": 375, "height": 667})
    names, ranked = report.locator("#leaderboards .field tbody tr:visible .name"), carriers(crowd)
    expect(names).to_have_text(list(dict.fromkeys([*ranked[:10], "mine"])))
    assert not barriers(report)
    search = report.get_by_label("Find an agent")
    search.fill(" R-3")
    expect(names).to_have_text(["r-3"])
    report.get_by_role("button", name="Show all").press("Enter")
    expect(names).to_have_text([name for name in ranked if name.startswith("r-3")])
    search.fill("nobody")
    expect(report.locator(".folded")).to_contain_text("No agent here")
    search.fill("")
    report.get_by_role("button", name="Show all").press("Enter")
    expect(names).to_have_text(ranked)
