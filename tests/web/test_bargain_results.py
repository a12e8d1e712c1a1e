"""The bargain game's report and viewer panels, in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.bargains import played
from tests.support.browsers import PHONE, barriers
from tests.support.cases import case, study
from tests.support.charts import assert_readable
from tests.support.viewers import shown, viewing

pytestmark = pytest.mark.browser

HOSTILE = "</script><img src=x onerror=alert(1)>%{x}" + "W" * 80


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    hostile = json.loads(
        json.dumps(case(sides=("<b>A</b>", "B"))).replace("June", HOSTILE).replace("Start", HOSTILE)
    )
    cases = [hostile, case("three", "ABC"), case("c"), case("d")]
    return played(tmp_path_factory.mktemp("run"), study(cases, conditions=[{"blocks": 1}]), files=True)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_report_draws_a_case_when_it_is_opened(run, browsers):
    page = browsers.open((run / "report.html").as_uri(), **PHONE)
    expect(page.locator(".overall tbody tr")).to_have_count(2)
    expect(page.locator(".chart svg")).to_have_count(0)
    for number, charts in ((1, 3), (2, 4)):
        page.locator(f"#case-{number} > summary").click()
        expect(page.locator(f"#case-{number} .chart:has(.point)")).to_have_count(charts)
    expect(page.locator("#case-1 .xtitle").first).to_have_text("<b>A</b>, points")
    assert fits(page) and not page.locator("img").count()
    expect(page.locator(".verdict").first).to_contain_text("No winner is shown overall")
    assert_readable(page)


def test_the_offers_dance_as_one_steps_and_a_seat_sees_no_frontier(run, browsers):
    offers = [event for event in shown(run, 1)["events"] if event["data"]["type"] == "offer"]
    with viewing(run, 1) as link:
        page = browsers.open(link, **PHONE)
        dots, points = page.locator(".dance .offers circle"), page.locator("table.points")
        expect(dots).to_have_count(len(offers))
        expect(page.locator(".dance circle.frontier")).to_have_count(4)
        expect(page.locator(".dance .struck")).to_have_count(1)
        assert fits(page) and not barriers(page)
        page.keyboard.press("ArrowRight")
        expect(dots).to_have_count(1)
        expect(points.locator("tr", has_text="Total").locator("b")).to_have_text(["2,800", "1,500"])
        expect(points).to_contain_text(HOSTILE)
        page.get_by_label("View").select_option("second-1")
        expect(page.locator(".dance")).to_have_count(0)
        expect(points.locator("thead th")).to_have_text(["Issue", "Terms", "B"])
