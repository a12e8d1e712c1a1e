"""What a person does on their page, and what the journal then holds."""

import re

from playwright.sync_api import expect

from dealhall.analysis.verify import verify
from dealhall.journal.entries import Kind
from dealhall.journal.store import Journal
from tests.support.browsers import barriers
from tests.support.commands import until

HOSTILE = "<img src=x onerror=alert(1)> \u202eevil\x00 " + "W" * 400


def button(within, name):
    """Its name need only begin so."""
    return within.get_by_role("button", name=re.compile(f"^{re.escape(name)}"))


def sees(within, text):
    """On the screen, and not only in what screen readers are told."""
    shown = within.locator("#page, dialog") if hasattr(within, "goto") else within
    expect(shown.get_by_text(text).filter(visible=True).first).to_be_visible()


def accessible(page):
    """Only colours differ between the schemes."""
    for scheme, only in (("dark", ["color-contrast", "link-in-text-block"]), ("light", None)):
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        assert barriers(page, only) == [], scheme


def join(page, name=""):
    page.get_by_label("Your name").fill(name)
    button(page, "Join").click()
    sees(page, "How to play")
    return page


def ready(page):
    button(page, "I am ready").click()
    sees(page, "You are in the lobby")
    return page


def seated(event, count=2):
    """Scripted people who have been given seats and do nothing by themselves, by role."""
    people = [event.person(plays=False) for _ in range(count)]
    until(lambda: event.state()["started"])
    event.act("start", fill=True)
    until(lambda: all(person.heard("brief") and person.heard("clock") for person in people))
    return {person.brief["role"]: person for person in people}


def take_over(browsers, person, **options):
    """A scripted person goes on in a browser, by their rejoin link."""
    person.drop()
    page = browsers.open(f"{person.event.url}/#{person.token}", **options)
    sees(page, "You are ")
    return page


def tab_to(page, target, key=None):
    """Reaches a control by keyboard alone, and waits until it can be used.

    It goes towards it, since past the page's end lies Firefox's toolbar.
    """
    expect(target).to_be_visible()
    for _ in range(80):
        if not (focus := target.evaluate("(node) => node.compareDocumentPosition(document.activeElement)")):
            expect(target).to_be_enabled()
            return page.keyboard
        page.keyboard.press(key or ("Shift+Tab" if focus & 4 else "Tab"))  # 4: the focus is after it.
    raise AssertionError(f"The keyboard never reached {target}.")


def cut_off_next_move(page, *, arrives):
    """The connection breaks just before, or just after, the page's next move leaves."""
    page.evaluate(
        """(arrives) => {
            const send = WebSocket.prototype.send;
            WebSocket.prototype.send = function (frame) {
                if (!frame.includes('"replies"')) return send.call(this, frame);
                WebSocket.prototype.send = send;
                if (arrives) send.call(this, frame);
                this.close();
            };
        }""",
        arrives,
    )


def delay_next_move(page):
    """The page's next move is slow on the wire. It arrives when the function returned is called."""
    page.evaluate(
        """() => {
            const send = WebSocket.prototype.send;
            WebSocket.prototype.send = function (frame) {
                if (!frame.includes('"replies"')) return send.call(this, frame);
                WebSocket.prototype.send = send;
                window.release = () => send.call(this, frame);
            };
        }"""
    )
    return lambda: page.evaluate("release()")


def verified_events(event):
    """Verifies the run as it stands, and returns every event of its turns and refusals."""
    with Journal(event.folder) as journal:
        verify(journal)
        return [
            one for kind in (Kind.TURN, Kind.REFUSAL) for entry in journal.of_kind(kind) for one in entry.body
        ]
