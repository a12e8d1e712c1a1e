"""The report, in real Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support.commands import dealhall, program, rows
from tests.support.studies import ours, write_study

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def visit():
    path = program("chromium-headless-shell")
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=flags) as browser,
    ):

        def open_report(folder):
            page, trouble = browser.new_context(offline=True).new_page(), []
            page.on("request", lambda request: request.url.startswith("file:") or trouble.append(request.url))
            page.on("pageerror", lambda error: trouble.append(error))
            page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
            page.goto((folder / "report.html").as_uri())
            page.wait_for_function(
                "[...document.querySelectorAll('.chart')].every(c => c.querySelector('svg'))"
            )
            assert trouble == []
            return page

        yield open_report


def test_the_report_works_offline_and_shows_the_figures_of_the_result_files(freight_run, visit):
    page = visit(freight_run)
    payoffs = [
        f"{float(row['mean_payoff']):,.2f}".replace("-", "−") for row in rows(freight_run / "summary.csv")
    ]
    assert page.locator(".board td b").all_inner_texts() == payoffs
    assert page.locator("#scarcity .scatterlayer .trace").count() == 18
    assert page.locator("#duel .scatterlayer .trace").count() == 18
    assert page.locator("#day .chart").count() == 9
    assert page.locator("#day .scatterlayer .point").count() > 50
    assert page.locator(".warning").count() == 0


def test_names_stay_text_and_trouble_is_flagged(tmp_path, visit):
    name = "</script><img src=x onerror=alert(1)>[/b]{{7*7}}"
    conditions = [{"name": "<b>few</b>", "seats": {"shipper": 1}, "blocks": 2}, {"name": "all", "blocks": 1}]
    study = write_study(tmp_path, ["r", {"name": name, "use": "rv"}, ours("Raiser")], conditions=conditions)
    dealhall("run", study, "--out", tmp_path / "run")
    page = visit(tmp_path / "run")
    assert page.locator("img").count() == 0
    assert name in page.locator("#leaderboards").inner_text()
    assert "<b>few</b>" in page.locator("#scarcity .xtick").first.text_content()
    assert "raiser" in page.locator("#conduct").inner_text()
    assert page.locator(".warning").is_visible()


def test_the_report_shows_answers_the_duel_and_unfamiliar_inputs(designed_run, visit):
    page = visit(designed_run)
    assert page.locator(".question h2").all_inner_texts() == ["<i>Well?</i>", "Does rl earn more than r?"]
    answers = [
        f"{float(a['difference']):+,.2f}".replace("-", "−") for a in rows(designed_run / "answers.csv")
    ]
    assert page.locator(".question td b").all_inner_texts() == answers
    wins = sum(row["verdict"] == "better" for row in rows(designed_run / "comparisons.csv"))
    assert page.locator(".matrix td.better").count() == wins > 0
    assert page.locator("#duel .scatterlayer .trace").count() == 5
    assert "rl beats opt in the duel, but is beaten here." in page.locator("#duel").inner_text()
    assert "=<b>mood</b>" in page.locator("#inputs").inner_text()


def test_the_talking_games_reports_chart_their_own_measures(allocation_run, trust_run, visit):
    page = visit(allocation_run)
    assert page.locator("#efficiency .scatterlayer .point").count() == 24
    assert page.locator("#baselines .scatterlayer .point").count() == 3 * 4
    assert "no findings" in page.locator(".warning").inner_text()
    page = visit(trust_run)
    (gap,) = (row for row in rows(trust_run / "measures.csv") if row["measure"] == "gap")
    assert page.locator("#gap .chart").first.evaluate("chart => chart.data[0].x[0]") == pytest.approx(
        100 * float(gap["value"]), abs=1e-3
    )
    assert [
        page.locator(f"#{id} .scatterlayer .point").count() for id in ("agreement", "trust", "detection")
    ] == [8, 10, 10]


def test_an_analysed_report_shows_failure_rates_and_examples_with_their_evidence(
    allocation_run, tmp_path, visit
):
    dealhall("analyze", run := shutil.copytree(allocation_run, tmp_path / "run"))
    page = visit(run)
    assert page.locator("#grounding .measures tbody tr").count() == 24
    assert page.locator("#examples .example").count() <= page.locator("#examples .evidence").count() > 0
    assert page.locator("#efficiency .chart").count() == 2
