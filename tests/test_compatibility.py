"""What users may rely on: journals of every format so far, and the public Python API."""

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
from dealhall.journal.header import FORMAT
from dealhall.journal.store import Journal
from dealhall.journal.transcript import Narrator, transcripts
from dealhall.protocol.games import public_half
from dealhall.protocol.registry import own_games
from tests.support.commands import ROOT, dealhall, rows

# Never write these again. A change that they no longer pass needs a migration.
KEPT = sorted((ROOT / "tests/journals").glob("format-*/*"))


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
