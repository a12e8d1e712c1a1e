"""A paid study in a browser, from the link to the file that the host pays from."""

import io
import zipfile

import pytest
from playwright.sync_api import expect

from tests.support.browsers import PHONE
from tests.support.commands import rows, until
from tests.support.events import EventInThread, Refused
from tests.support.players import accessible, button, join, ready, sees
from tests.support.studies import write_study

pytestmark = pytest.mark.browser

ID = "5f3a9c0e7b21d4006a8e1c42"
PAY = {"currency": "GBP", "show_up": 2.5, "rate": 0.125, "floor": 0.2, "cap": 5, "episodes": "one"}


def test_a_person_sees_the_rule_and_then_the_sum_that_the_hosts_file_pays(browsers, tmp_path):
    agents, hub = [{"name": "people", "human": True, "copies": 2}], {"move_seconds": 600, "break_seconds": 0}
    study = write_study(
        tmp_path, agents, game="allocation", blocks=1, episodes=1, hub=hub, people={"pay": PAY}
    )
    with EventInThread(study) as event:
        page = join(browsers.open(f"{event.join_url}&PROLIFIC_PID={ID}", **PHONE))
        sees(page, "You get £1.25 for every 10 points")
        sees(page, "One round is drawn by lot")
        accessible(page)
        ready(page)
        partner = event.person(plays=False, participant=ID.replace("42", "43"))
        event.act("start")
        host = browsers.open(event.host_url)
        expect(host.locator("#pay")).to_contain_text("The bonus file is ready once the event has ended")
        leave = {"type": "leave", "table": 1}
        partner.send(leave, request=until(lambda: partner.heard("request"))[0]["id"])
        commit = {"type": "commit", "table": 1, "terms": {partner.brief["seat"]: {}}}
        partner.send(commit, request=until(lambda: partner.heard("request")[1:])[0]["id"])
        page.get_by_label("Purchase: r3 for you").fill("2")
        button(page, "Commit").click()
        sees(page, "The lot fell on round 1. You earned 10 points, worth £1.25.")
        expect(page.get_by_role("row", name="Total")).to_contain_text("£3.75")
        accessible(page)

        event.act("end")
        with pytest.raises(Refused, match="401"):
            event.fetch("/api/host/bonus", token=partner.token)
        lines = browsers.download(button(host, "Download the bonus file")).read_bytes()
        assert lines.decode() == f"{ID},1.25\n{ID[:-2]}43,0.20\n"
        expect(host.locator("#pay")).to_contain_text("£6.45 is owed: £5.00 in show-up fees and £1.45")
        accessible(host)
        with event.fetch("/api/host/data", token=event.host_token) as response:
            assert zipfile.ZipFile(io.BytesIO(response.read())).read("private/bonus.csv") == lines
        event.close_down()
    assert (event.folder / "private/bonus.csv").read_bytes() == lines
    assert [row["total"] for row in rows(event.folder / "private/pay.csv")] == ["3.75", "2.70"]
