"""Events in a real hall, set up through its forms."""

import html
import re

from tests.support.events import _Client


def draft(host, game, upload=None, **fields):
    """Return the path of its page."""
    made = host.post("/events/new", data={"game": game}, files=upload and {"upload": upload})
    assert made.status_code == 303, made.text
    if fields:
        saved = host.post(made.headers["location"], data=fields)
        assert saved.status_code == 303, saved.text
    return made.headers["location"].removesuffix("/edit")


class HallEvent(_Client):
    """Opens a draft. It is then used as a served event is."""

    def __init__(self, host, path):
        super().__init__(None)
        self.path, page = path, host.post(f"{path}/open", follow_redirects=True).text
        links = dict(re.findall(r'id="(join|host|projector)"[^>]*?(?:href="|>)(http[^"<]+)', page))
        assert len(links) == 3, page
        self._take_links(*(html.unescape(link).partition("&")[0] for link in links.values()))

    def wait_for_results(self):
        return
