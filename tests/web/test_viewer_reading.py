"""The viewer's marks on the words that terms were read from, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.analysis.test_dialogues import imported
from tests.support.browsers import PHONE, barriers, tap
from tests.support.viewers import viewing

pytestmark = pytest.mark.browser

ASKING = "\U0001f6b2\U0001f6b2 <b>Hi</b>, I can do $140 for you."
TALK = [
    ("apart", "seller", ASKING),
    ("apart", "buyer", "Great, $104 it is."),
    ("chat", "buyer", "Hello there, how are you?"),
]


def test_terms_and_quotes_are_marked_at_their_words_and_an_unread_dialogue_says_so(tmp_path, browsers):
    with viewing(imported(tmp_path, TALK), 1) as link:
        page = browsers.open(f"{link}&q=do $1", **PHONE)
        reading, findings = (page.locator(f'[data-panel="{t}"]') for t in ("Read from the text", "Findings"))
        expect(page.locator(".term")).to_have_text(["$140", "$104"])
        expect(page.locator(".said").first).to_have_text(ASKING)
        assert "".join(page.locator(".said mark").all_text_contents()) == "do $1"
        expect(page.locator(".read").first).to_have_text("Read: proposes $140")
        expect(reading).to_contain_text("Closed on different terms")
        tap(findings.locator(".finding > a").first)
        expect(page.locator(".quoted.chosen .term")).to_have_text(["$140", "$104"])
        assert barriers(page) == []

        page.get_by_role("combobox", name="View").select_option("buyer")
        expect(page.locator("#notice")).to_contain_text("only what buyer saw")
        expect(page.locator(".term, .quoted, .read")).to_have_count(0)
        expect(reading).to_have_count(0)

        page.get_by_role("combobox", name="View").select_option("")
        tap(page.get_by_role("button", name="Next episode"))
        expect(reading).to_contain_text("Not read: no terms were found.")
        expect(findings).to_contain_text("Nothing could be checked")
        expect(findings).not_to_contain_text("None in this episode")
        page.goto(link)
        expect(page.locator("#list .kinds")).to_have_text(["Diverged beliefs", "Not examined"])
