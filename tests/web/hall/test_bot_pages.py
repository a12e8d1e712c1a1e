import html
import io
import json
import re
import shlex
import signal
import zipfile
from contextlib import suppress

import pytest
from playwright.sync_api import expect
from sqlalchemy import select
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from dealhall.hall.tables import Bot, Ladder, Version
from dealhall.runtime.confinement.sandbox import obstacle
from dealhall.study.authoring import authoring_of
from tests.support.commands import node, until
from tests.support.halls import running_hall
from tests.support.zips import zipped

pytestmark = pytest.mark.process

# It tries what confinement forbids, on the test's own hall, and has one harmless error in each episode.
CURIOUS = """
import os, socket
from dealhall import Agent

class Curious(Agent):
    def begin(self, episode):
        raise ValueError("<b>early</b>")

    def decide(self, table):
        readable = [os.path.basename(path) for path in ["notes.txt", *{paths!r}] if os.path.exists(path)]
        with socket.socket() as one:
            print("reads", *readable, "and reaches", one.connect_ex(("127.0.0.1", {port})) == 0)
        return table.propose(table.points.best)
"""


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    words = "--game", "bargain", "--games-at-once", "4", "--rest", "86400", *["--trust"] * bool(obstacle())
    with running_hall(tmp_path_factory.mktemp("bots") / "hall", *words) as running:
        with running.hall.reading() as db:
            running.new = f"/bots/new?ladder={db.scalar(select(Ladder.id))}"
        yield running


def uploaded(running, client, name, file, data):
    answer = client.post(running.new, data={"name": name}, files={"file": (file, data)})
    assert answer.status_code == 303, answer.text
    return answer.headers["location"].removesuffix("/manage")


def shown(client, bot):
    return html.unescape(client.get(f"{bot}/manage").text)


def hello(running, token):
    """None while the ladders are starting."""
    with suppress(ConnectionClosed), connect(running.socket_url, proxy=None) as socket:
        socket.send(json.dumps({"type": "hello", "protocol": 1, "token": token}))
        return json.loads(socket.recv(30))["type"]


def token_in(answer):
    return re.search(r"export DEALHALL_TOKEN=([^<\s]+)", answer.text)[1]


@pytest.mark.parametrize(
    ("name", "file", "words"),
    [
        ("<i>", "a.py", "1 to 40 letters"),
        ("Boulware", "a.py", "is taken"),
        ("node_modules", "a.py", "cannot be called"),
        ("fine", "a.rar", "is none of those"),
        ("fine", "a.zip", "is no zip"),
        ("fine", None, "Choose a file"),
    ],
)
def test_a_mistake_shows_the_form_again(running, name, file, words):
    files = {"file": (file, b"pass")} if file else None
    answer = running.client("bob").post(running.new, data={"name": name}, files=files)
    assert answer.status_code == 400 and words in answer.text
    assert f'value="{html.escape(name)}"' in answer.text


def test_a_bot_needs_a_ladder_that_is_there(running):
    bob = running.client("bob")
    assert {bob.get(f"/bots/new?ladder={word}").status_code for word in ("99", "x", "9" * 30)} == {404}


def test_an_upload_is_checked_after_a_kill_plays_confined_and_outlasts_a_bad_version(running):
    if cause := obstacle():
        pytest.skip(cause)
    eve, folder = running.client("eve"), running.folder
    rival = uploaded(running, fay := running.client("fay"), "rival", "theirs.py", b"(")
    assert fay.get(f"{rival}/versions/1/download").content == b"("
    (case := folder / "competitions/hidden.csv").parent.mkdir(exist_ok=True)
    case.write_text("issue,option,A,B")
    paths = [*folder.glob("uploads/*/rival/theirs.py"), folder / "hall.db", case, folder / "games"]
    code = CURIOUS.format(paths=list(map(str, paths)), port=running.port)
    bot = uploaded(running, eve, "curious", "c.zip", zipped({"c/agent.py": code, "c/notes.txt": "mine"}))
    running.stop(signal.SIGKILL)
    with running.hall.reading() as db:
        assert db.scalar(select(Version.status).join(Bot).where(Bot.name == "curious")) == "checking"
    running.start()
    until(lambda: "Replay</a>" in (page := shown(eve, bot)) and "badge bad" in page)
    assert len(paths) == 4 and all(path.exists() for path in paths)
    page = shown(eve, bot)
    assert set(re.findall(r"reads .* and reaches \w+", page)) == {"reads notes.txt and reaches False"}
    assert "It can play, but had errors" in page and str(folder) not in page
    errors = page.partition("Recent errors")[2]
    assert "ValueError: <b>early</b> (agent.py, line 7)" in errors and 'href="/games/' in errors
    assert "<b>" not in eve.get(f"{bot}/manage").text

    eve.post(f"{bot}/upload", files={"file": ("agent.py", b"def (")})
    until(lambda: eve.get(f"/api{bot}/checking").json() == 0)
    assert "Version 2 failed its check. Version 1 stays" in shown(eve, bot)
    assert eve.post(f"{bot}/versions/2/play").status_code == 400
    assert eve.post(f"{bot}/versions/2/delete").status_code == 303
    assert eve.get(f"{bot}/versions/2/download").status_code == 404
    with zipfile.ZipFile(io.BytesIO(eve.get(f"{bot}/versions/1/download").content)) as archive:
        assert archive.read("curious/agent.py").decode() == code
    eve.post(f"{bot}/retire")


@pytest.mark.node
@pytest.mark.one_browser
def test_a_javascript_starter_is_uploaded_in_a_browser_and_plays_on_the_ladder(running, browsers, tmp_path):
    node()
    starter = authoring_of("bargain").starter_text("agent.mjs")
    (file := tmp_path / "bot.zip").write_bytes(zipped({"bot/agent.mjs": starter, "__MACOSX/bot/._a": ""}))
    page = running.page(browsers, "/bots", "gus")
    page.get_by_role("link", name="bargain").click()
    page.get_by_label("Its name").fill("Zoë 2")
    page.get_by_label("Its code").set_input_files(file)
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_role("status")).to_contain_text("checking version 1")
    expect(page.get_by_text("Current", exact=True)).to_be_visible(timeout=120_000)
    expect(page.get_by_text("Has errors")).to_have_count(0)

    with running.hall.reading() as db:
        bot = db.scalar(select(Bot).filter_by(name="Zoë 2"))
    until(lambda: running.finished_games(bot))
    page.reload()
    expect(page.get_by_text("last played")).to_be_visible()
    expect(page.get_by_text("None.", exact=True)).to_be_visible()  # A move that it missed would be an error.


def test_a_token_is_shown_once_and_can_be_replaced_and_revoked(running):
    """It comes last, since a bot that says hello and goes holds up a game."""
    ann = running.client("ann")
    answer = ann.post(running.new, data={"name": "far", "kind": "connected"})
    first, bot = token_in(answer), re.search(r"(/bots/\d+)/manage", answer.text)[1]
    command = shlex.split(re.search(r">(DEALHALL_TOKEN=[^<]+)", answer.text)[1])
    assert command[0].endswith(first) and command[-2:] == ["--connect", running.socket_url]
    assert first not in shown(ann, bot)
    second = token_in(ann.post(f"{bot}/token"))
    until(lambda: hello(running, second) == "welcome")
    assert hello(running, first) == "error"
    assert ann.post(f"{bot}/versions").status_code == 303 and "Version 2" in shown(ann, bot)
    ann.post(f"{bot}/revoke")
    until(lambda: hello(running, second) == "error")
    ann.post(f"{bot}/retire")
    assert "Bring it back first" in ann.post(f"{bot}/token").text and "Retired" in ann.get("/bots").text
    ann.post(f"{bot}/bring-back")
    assert "Retired" not in ann.get("/bots").text
