"""What a person and their host see of a stand-in."""

import pytest
from playwright.sync_api import expect

from tests.support.browsers import PHONE
from tests.support.commands import until
from tests.support.events import EventInThread
from tests.support.players import accessible, button, join, ready, sees
from tests.support.studies import write_study

pytestmark = pytest.mark.browser


def test_on_return_a_stand_ins_moves_are_announced_and_labelled_and_gave_nothing_away(browsers, tmp_path):
    agents = [
        {"name": "people", "human": True, "copies": 2},
        {"name": "far", "remote": True, "stand_in": True},
    ]
    hub = {"move_seconds": 600, "join_seconds": 0.1}
    with EventInThread(
        write_study(tmp_path, agents, game="allocation", blocks=1, episodes=1, hub=hub)
    ) as event:
        page = ready(join(browsers.open(event.join_url, **PHONE)))
        partner = event.person(plays=False)
        event.act("start")
        event.act("stand_in", person=1)
        [request] = until(lambda: partner.heard("request"))
        partner.send({"type": "say", "table": 1, "text": "What do you need?"}, request=request["id"])
        [offer] = until(lambda: partner.heard("offer"))
        assert not offer.keys() & {"text", "stand_in"}

        button(page, "I am back").click()
        for reloaded in (False, True):
            if reloaded:
                page.reload()
            sees(page, "Your stand-in proposed")
            sees(page, "A stand-in made 1 move for you")
            expect(page.locator("#page").get_by_text("You proposed")).to_have_count(0)
        accessible(page)
        passing = {"type": "say", "table": 1, "text": ""}
        partner.send(passing, request=until(lambda: partner.heard("request")[1:])[0]["id"])
        button(page, "Pass").click()
        sees(page, "You passed")
        expect(page.locator("#page").get_by_text("A stand-in made")).to_have_count(0)

        host = browsers.open(event.host_url)
        expect(host.locator("#programs")).to_contain_text("careful, has taken 1 seat in its place")
