"""The report in a real browser: its figures, and that all of it can be read on a phone and by keyboard."""

import asyncio
import json
import shutil
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from dealhall.analysis.files import write_results
from dealhall.analysis.latex import escape
from dealhall.analysis.results import Results
from dealhall.journal.store import Journal
from tests.support.browsers import barriers, resize
from tests.support.charts import assert_readable, label_faults
from tests.support.commands import dealhall, rows
from tests.support.rooms import open_room
from tests.support.studies import ours, write_study
from tests.support.viewers import viewing

pytestmark = pytest.mark.browser


@pytest.fixture
def visit(browsers):
    return lambda run: browsers.open((run / "report.html").as_uri(), viewport={"width": 375, "height": 667})


def figures_of(figure):
    """A chart's text alternative, opened by keyboard."""
    figure.locator("summary").press("Enter")
    expect(figure.locator("tbody tr").first).to_be_visible()
    return figure.locator("tr").evaluate_all("rows => rows.map(r => [...r.cells].map(c => c.textContent))")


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
    headings, *listed = figures_of(page.locator("#scarcity figure").first)
    rates = {
        (row["agent"], row["condition"]): round(100 * float(row["match_rate"]), 1)
        for row in rows(freight_run / "summary.csv")
        if row["role"] == "shipper" and row["condition"] != "duel"
    }
    assert headings[-1] == "match rate"
    assert {(a, c.split(":")[0]): float(rate.split("%")[0]) for a, c, rate in listed} == rates

    page.locator("#tables summary").press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.press("End")
    expect(page.get_by_label("Outcome")).to_have_value("no_deal")
    shown = page.locator("#tables tbody tr:visible")
    expect(shown.locator("td b")).to_have_text(["No deal"] * 20)
    expect(shown.filter(has_text=", from table").first).to_be_visible()
    expect(page.get_by_role("status")).to_contain_text("This report holds")
    page.get_by_role("button", name="Show more").press("Enter")
    expect(shown.nth(20).get_by_role("link")).to_be_focused()
    assert_readable(page)
    page.get_by_label("Condition").select_option("duel")
    expect(page.get_by_role("status")).to_have_text("No table ended so.")


def test_names_stay_text_in_the_page_and_in_what_it_saves_and_trouble_is_flagged(tmp_path, visit, browsers):
    name = "</script><img src=x onerror=alert(1)>[/b]{{7*7}}"
    conditions = [{"name": "<b>few</b>", "seats": {"shipper": 1}, "blocks": 2}, {"name": "all", "blocks": 1}]
    study = write_study(tmp_path, ["r", {"name": name, "use": "rv"}, ours("Raiser")], conditions=conditions)
    dealhall("run", study, "--out", tmp_path / "run")
    page = visit(tmp_path / "run")
    assert page.locator("img").count() == 0
    assert name in page.locator("#leaderboards").inner_text()
    assert "<b>few</b>" in page.locator("#scarcity .xtick").first.text_content()
    assert figures_of(page.locator("#scarcity figure").first)[1][1].startswith("<b>few</b>")
    assert "raiser" in page.locator("#conduct").inner_text()
    assert page.locator(".warning").is_visible()
    assert label_faults(page) == barriers(page) == []
    resize(page, 1280, 900)
    boards = page.locator("#leaderboards .card")
    assert boards.evaluate_all("all => all.every(card => card.scrollWidth <= card.clientWidth)")

    def saved(section, kind):
        button = page.locator(section).get_by_role("button", name=f"Save {kind}").first
        return browsers.download(button).read_text(encoding="utf-8")

    cards = page.locator(".card:has(table, .chart)")
    assert cards.filter(has_not=page.locator(".save")).count() == 0
    assert escape(name) in (table := saved("#leaderboards", "LaTeX")) and escape("<b>few</b>") in table
    assert all(
        escape(payoff) in table for payoff in page.locator(".board").first.locator("td b").all_inner_texts()
    )
    assert saved("#method", "LaTeX") == escape((tmp_path / "run/methods.txt").read_text()) + "\n"
    letters = "".join(map(chr, range(0x260))) + "--–''−≤中😀\u202e\u2028e\u0301"
    assert page.evaluate("text => report.escaped(text)", letters) == escape(letters)
    for section, shape, words in (
        ("#scarcity", "path", name),
        ("#leaderboards", "circle", "Meanpayoffindollars"),
        ("#outcomes", "rect", "<b>few</b>"),
    ):
        picture = ElementTree.fromstring(svg := saved(section, "SVG"))
        assert words.replace(" ", "") in "".join(picture.itertext()).replace(" ", "")
        assert picture.find("{*}rect").get("fill") == "#fff" and len(picture.findall(f".//{{*}}{shape}")) > 1
        assert picture.get("width") == "640" and "var(" not in svg and picture.find(".//{*}img") is None


def test_long_names_are_whole_on_a_phone_and_a_spoilt_label_would_be_noticed(tmp_path, visit):
    agents = [{"name": f"{use}-with-a-rather-long-name", "use": use} for use in ("r", "rv", "opt")]
    agents.append({"name": "W" * 30, "use": "opt"})
    conditions = [{"name": "duel", "seats": {"shipper": 1, "carrier": 1}, "lineups": "all", "blocks": 1}]
    conditions += [
        {"name": f"unbrokenlongname_of_{n}_shippers", "seats": {"shipper": n}, "blocks": 4, "episodes": 1}
        for n in (1, 2, 3, 4)
    ]
    dealhall("run", write_study(tmp_path, agents, conditions=conditions), "--out", tmp_path / "run")
    page = visit(tmp_path / "run")
    assert page.locator("#duel .chart, #scarcity .chart").count() == 4 and label_faults(page) == []
    page.locator("#duel .chart").first.evaluate(
        """chart => {
          const [a, b, c, d] = chart.querySelectorAll(".xtick text");
          a.setAttribute("transform", b.getAttribute("transform"));
          c.setAttribute("transform", "translate(-500)");
          d.remove();
        }"""
    )
    assert {fault.split(" | ")[1] for fault in label_faults(page)} == {"overlap", "clipped", "missing"}


@pytest.mark.one_browser
def test_the_report_shows_answers_the_duel_and_unfamiliar_inputs(designed_run, visit):
    page = visit(designed_run)
    assert page.locator("[id^=question] h2").all_inner_texts() == [
        "<i>Well?</i>",
        "Does rl earn more than r?",
    ]
    answers = [
        f"{float(a['difference']):+,.2f}".replace("-", "−") for a in rows(designed_run / "answers.csv")
    ]
    assert page.locator("[id^=question] td b").all_inner_texts() == answers
    wins = sum(row["verdict"] == "better" for row in rows(designed_run / "comparisons.csv"))
    assert page.locator(".matrix td.better").count() == wins > 0
    assert page.locator("#duel .scatterlayer .trace").count() == 5
    assert "rl beats opt in the duel, but is beaten here." in page.locator("#duel").inner_text()
    assert "=<b>mood</b>" in page.locator("#inputs").inner_text()
    assert label_faults(page) == barriers(page) == []


@pytest.mark.one_browser
def test_a_committees_report_charts_its_trust(trust_run, visit):
    page = visit(trust_run)
    (gap,) = (row for row in rows(trust_run / "measures.csv") if row["measure"] == "gap")
    assert page.locator("#gap .chart").first.evaluate("chart => chart.data[0].x[0]") == pytest.approx(
        100 * float(gap["value"]), abs=1e-3
    )
    assert [
        page.locator(f"#{id} .scatterlayer .point").count() for id in ("agreement", "trust", "detection")
    ] == [8, 10, 10]
    trust = [
        float(row["trust"])
        for row in rows(trust_run / "trust.csv")
        if (row["condition"], row["position"], row["in_role"]) == ("scores", "5", "blocker")
    ]
    what, episode, mean, _ = figures_of(page.locator("#trust figure"))[-1]
    assert (what, episode) == ("trust in blocker", "5")
    assert float(mean) == pytest.approx(sum(trust) / len(trust), abs=1e-3)
    assert_readable(page)


def test_an_analysed_report_leads_from_its_costliest_findings_to_their_moments(
    allocation_run, tmp_path, visit, browsers
):
    dealhall("analyze", run := shutil.copytree(allocation_run, tmp_path / "run"))
    page = visit(run)
    assert page.locator("#efficiency .scatterlayer .point").count() == 24
    assert page.locator("#baselines .scatterlayer .point").count() == 3 * 4
    assert "no findings" in page.locator(".warning").inner_text()
    assert page.locator("#grounding .measures tbody tr").count() == 24
    assert page.locator(".kinds").evaluate("table => table.getBoundingClientRect().right") < 375
    findings = [json.loads(line) for line in (run / "findings.jsonl").read_text().splitlines()]
    costliest = sorted(findings, key=lambda one: -(one["lost"] or 0))[:10]
    assert page.locator("#costliest .example > h3 + p").all_inner_texts() == [
        one["explanation"] for one in costliest
    ]
    page.locator(".ranking a").last.press("Enter")
    expect(card := page.locator(".example:target")).to_be_focused()
    marked = card.locator(".evidence").evaluate_all("lines => lines.map(line => line.value)")
    assert marked == sorted(costliest[-1]["evidence"])
    with viewing(run) as link:  # On a port of its own, and not the usual one.
        moment = card.get_by_role("link").get_attribute("href").partition("#")[2]
        viewer = browsers.open(f"{link}&{moment}")
        expect(viewer.get_by_role("heading", name=f"Episode {costliest[-1]['episode']}")).to_be_visible()
    viewer.close()
    assert_readable(page)


@pytest.mark.showdown
@pytest.mark.one_browser
def test_a_duo_report_names_no_winner_among_partners(duo_run, visit):
    page = visit(duo_run)
    expect(page.locator(".verdict").first).to_contain_text("no agent is named the winner")
    expect(page.locator("#outcomes")).to_contain_text("not one side's win rates")
    assert_readable(page)


@pytest.fixture(scope="module")
def event_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("event")
    conditions = [{"name": name, "blocks": 1, "episodes": 1} for name in ("calm", "hurried")]
    study = write_study(folder, [{"name": "people", "human": True}], conditions=conditions)

    async def play():
        async with open_room(study) as room:
            for _ in range(8):
                room.person()
            room.act("start")
            await room.play_out()
            return room.folder

    with Journal(run := asyncio.run(play())) as journal:
        write_results(Results(journal), replace=True)
    return run


@pytest.mark.one_browser
def test_a_live_events_report_compares_its_conditions_and_counts_the_groups(event_run, visit):
    page = visit(event_run)
    expect(page.locator("#summary")).to_contain_text("2 in calm and 2 in hurried")
    expect(page.locator("#summary")).to_contain_text("too few groups")
    expect(page.locator("#conditions tbody tr").first).to_contain_text("2 groups")
    assert_readable(page)


def test_imported_talk_has_its_outcomes_at_once_and_each_chart_names_sides_in_one_way(tmp_path, visit):
    talks = {
        "desk": [("seller", "The desk is $120."), ("buyer", "I offer $80."), ("seller", "I can do $95.")],
        "vase": [("Ana", "How about $50?")],
    }
    lines = [
        (id, *line)
        for id, talk in talks.items()
        for line in (*talk, ("buyer" if talk[1:] else "Bo", "Deal."))
    ]
    (tmp_path / "talk.csv").write_text("\n".join(map(",".join, [("id", "speaker", "text"), *lines])))
    dealhall(
        "import", "chat", tmp_path / "talk.csv", "--conversation", "id", "--out", run := tmp_path / "run"
    )
    page = visit(run)
    page.locator("#tables summary").press("Enter")
    expect(page.locator("#tables tbody tr").first).to_contain_text("Deal (read from text): $95")
    assert_readable(page)
    dealhall("analyze", run)
    page = visit(run)
    legends = [" ".join(one.split()) for one in page.locator("figure .legend").all_inner_texts()]
    assert legends == ["buyer seller side not known", "seller"]
    assert_readable(page)
