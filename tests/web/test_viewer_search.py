"""Ruling episodes out from their bytes changes no hit, and spares the reading of the rest."""

import random
import sqlite3
from contextlib import closing

import pytest

from dealhall.journal.entries import Entry, Kind
from dealhall.journal.store import FILE, Damaged
from dealhall.web.viewer import listing
from tests.support.commands import ROOT
from tests.support.viewers import SEATS, begin_journal, ending, listed, move, opening

SAID = {
    1: {},
    2: {"text": "die Straße da"},
    3: {"text": "nothing", "note": "ZOE\u0308 pays ٤٢"},
    4: {"text": "stra", "note": "sse"},
    5: {"text": random.Random(1).randbytes(150_000).hex() + " strasse"},
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with closing(begin_journal(folder := tmp_path_factory.mktemp("run"), "freight")) as writer:
        for number, words in SAID.items():
            writer.append([*opening(number, "a"), move(number, SEATS[0], "leave", **words), ending(number)])
        block, briefs = opening(6, "a")
        writer.append([block, Entry(Kind.BRIEF, 6, [*briefs.body, {"type": "notice", "text": "Strasse"}])])
    return folder


@pytest.mark.parametrize(
    ("wanted", "found"), [("STRASSE", [2, 5, 6]), ("zoë pays 42", [3]), ("stra\nsse", []), ("shipper", [])]
)
def test_a_search_finds_words_however_they_are_spelt_and_wherever_they_are_stored(run, wanted, found):
    assert list(listed(run, q=wanted)) == found


@pytest.mark.parametrize(
    ("name", "wanted"), [("imported", "cha"), ("allocation", "E"), ("imported", "LAMP"), ("event", "fair")]
)
def test_the_hits_are_those_of_reading_every_episode(name, wanted, monkeypatch):
    rows = listed(folder := ROOT / "tests/journals/format-1" / name, q=wanted)
    monkeypatch.setattr(listing, "may_match", lambda *_, **__: True)
    assert rows == listed(folder, q=wanted) != {}


def test_only_episodes_that_may_match_are_parsed(run, monkeypatch):
    parsed, read = [], listing.read_transcript
    monkeypatch.setattr(listing, "read_transcript", lambda *at: parsed.append(at[1]) or read(*at))
    assert list(listed(run, q="zoë")) == [3]
    assert parsed == [3, 5]  # The last is too large to skim.


def test_a_damaged_episode_is_not_passed_over(run, tmp_path):
    (tmp_path / FILE).write_bytes((run / FILE).read_bytes())
    with closing(sqlite3.connect(tmp_path / FILE)) as db, db:
        db.execute("update entries set body = x'789c0102' where episode = 1 and kind = 'turn'")
    with pytest.raises(Damaged):
        listed(tmp_path, q="zebra")
