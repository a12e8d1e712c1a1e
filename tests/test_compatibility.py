"""What users may rely on: the journals and halls of every release, and the public Python API."""

import html
import json
import re
import shutil
import sqlite3
from contextlib import closing
from pkgutil import resolve_name

import pytest

import dealhall as package
from dealhall.analysis.export import export
from dealhall.analysis.grounding.files import analyse
from dealhall.analysis.verify import verify
from dealhall.hall.home import Settings, claim
from dealhall.hall.migrations import revisions
from dealhall.hall.storage.restore import restore
from dealhall.journal.header import FORMAT
from dealhall.journal.store import Journal
from dealhall.journal.transcript import Narrator, transcripts
from dealhall.protocol.games import public_half
from dealhall.protocol.registry import own_games
from tests.support.commands import ROOT, dealhall, rows, until
from tests.support.full_hall import greeting, rows_in
from tests.support.halls import running_hall

# Never write these again. A change that they no longer pass needs a migration.
KEPT = sorted((ROOT / "tests/journals").glob("format-*/*"))
HALLS = sorted((ROOT / "tests/halls").glob("*.tgz"))


def test_every_format_and_every_game_has_a_kept_journal():
    assert {path.name for path in KEPT} >= set(own_games())
    assert {path.parent.name for path in KEPT} == {f"format-{number + 1}" for number in range(FORMAT)}


@pytest.mark.parametrize("kept", KEPT, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_kept_journal_verifies_and_is_told_analysed_and_exported_whole(kept, tmp_path):
    with Journal(run := shutil.copytree(kept, tmp_path / "run")) as journal:
        verified, game = verify(journal), public_half(journal.header.study.game)
        told = [list(Narrator(transcript, game).lines()) for transcript in transcripts(journal)]
        assert verified.finished and len(told) == analyse(journal).episodes == verified.episodes > 0
        export(journal, tmp_path / "export", "csv", private=True)
    assert sum(row["default"] == "0" for row in rows(tmp_path / "export/moves.csv")) == verified.moves
    assert (run / "journal.db").read_bytes() == (kept / "journal.db").read_bytes()


def newer(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute(f"pragma user_version = {FORMAT + 1}")


def foreign(path):
    path.unlink()
    with closing(sqlite3.connect(path)) as db:
        db.execute("create table recipes (name)")


def truncated(path):
    path.write_bytes(path.read_bytes()[:9000])


@pytest.mark.parametrize(
    ("spoil", "words"), [(newer, "Upgrade it"), (foreign, "not a dealhall"), (truncated, "damaged")]
)
def test_a_journal_that_cannot_be_read_is_named_and_left_untouched(tmp_path, spoil, words):
    run = shutil.copytree(ROOT / "tests/journals/format-1/freight", tmp_path / "run")
    spoil(run / "journal.db")
    before = {path.name: path.read_bytes() for path in run.iterdir()}
    for command in (["run", "freight", "--out", run], ["analyze", run], ["view", run, "--no-open"]):
        assert words in dealhall(*command, status=2).stderr
    assert {path.name: path.read_bytes() for path in run.iterdir()} == before


def test_the_latest_tables_have_a_kept_hall():
    assert HALLS[-1].stem == revisions()[-1], "Run: python -m tests.halls.make"


def pages_from_home(client):
    """Each that can be reached by links, which must all work. Making the zip of an event's data is slow."""
    pages, paths = {}, {"/"}
    while paths:
        answer = client.get(path := paths.pop())
        assert answer.status_code == 200, path
        pages[path] = answer.text
        found = map(html.unescape, re.findall(r'<a [^>]*href="(/[^"#]*)', answer.text))
        paths |= {one for one in found if one not in pages and not one.endswith("/data")}
    return pages


@pytest.mark.process
@pytest.mark.parametrize("kept", HALLS, ids=lambda path: path.stem)
def test_a_kept_hall_opens_whole(kept, tmp_path):
    facts = json.loads(kept.with_suffix(".json").read_text())
    ids, people = facts["ids"], facts["people"]
    restore(kept, folder := tmp_path / "hall", None)
    with claim(Settings(data=folder)) as hall:
        assert rows_in(hall).items() >= facts["rows"].items()
    with running_hall(folder, "--game", "bargain", "--games-at-once", 0) as running:
        assert "/join/" not in running.printed  # Its owner has a password.
        ann, host = running.client(), running.client()
        for name, client in (("Ann", ann), ("Host", host)):
            assert client.post("/sign-in", data={"name": name, "password": facts["password"]}).is_redirect
        anns, hosts = pages_from_home(ann), pages_from_home(host)
        assert "code-of-Ann" in anns[f"/bots/{ids['upload']}/versions/1/download"]
        assert "log-of-Ann" in anns[f"/bots/{ids['upload']}/manage"]
        assert f"/competitions/{ids['finished']}/bundle.zip" in anns
        assert "Ann,Ann-final,1," in hosts[f"/competitions/{ids['finished']}/grades.csv"]
        assert "hidden-name" in hosts[f"/competitions/{ids['cup']}"]
        assert "id-of-Ann" in hosts[f"/events/{ids['closed']}/files/pay.csv"]
        assert "title-of-event" in hosts[f"/events/{ids['draft']}/edit"]
        assert ann.get(f"/api/games/{ids['game']}/episode").json()["events"]
        assert json.loads(until(lambda: greeting(running.socket_url, facts["bot"])))["agent"] == "Ann-remote"
        for path, state in (("/events/{open}/live/api/me", "open"), ("/api/events/{closed}/code", "closed")):
            assert ann.get(
                path.format(**ids), headers={"authorization": f"Bearer {people[state]}"}
            ).is_success


TABLE = re.findall(r"(?m)^\| `(dealhall[\w.]*)` \| (.*?) \|", (ROOT / "docs/api.md").read_text())
API = [(module, name) for module, cell in TABLE for name in re.findall(r"`(\w+)`", cell)]


def test_the_package_exports_what_the_manual_declares():
    assert {name for module, name in API if module == "dealhall"} == set(package.__all__)


@pytest.mark.parametrize(
    ("module", "name"),
    [pytest.param(*one, marks=[pytest.mark.train] * one[0].endswith(".ppo")) for one in API],
)
def test_every_name_of_the_public_api_exists(module, name):
    assert resolve_name(f"{module}:{name}") is not None
