import shutil
import sqlite3
from contextlib import closing
from random import Random

import pytest

from dealhall.analysis.verify import verify
from dealhall.base.errors import UserError
from dealhall.journal.entries import Kind
from dealhall.journal.header import Header
from dealhall.journal.store import Journal, Writer
from tests.support.commands import ROOT, dealhall, rows
from tests.support.studies import ours, write_study


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replay")
    dealhall("run", write_study(folder, ["opt", ours("Talker"), ours("Cheat")]), "--out", folder / "run")
    return folder / "run"


@pytest.fixture
def run(played, tmp_path):
    return shutil.copytree(played, tmp_path / "run")


def check(folder):
    with Journal(folder) as journal:
        return verify(journal)


def test_a_transcript_tells_the_episode_and_keeps_users_text_as_text(played):
    text = dealhall("replay", played, "--episode", 3).stdout
    assert text.startswith("Episode 3: freight, condition main, block 2")
    for words in ("(opt)", "offers $", 'private note: "a private thought"', "private belief: $1.23"):
        assert words in text
    assert "is refused (out_of_limits)" in text
    assert "leaves (by default)" in text
    assert 'says "I accept! <b>&\\u0000\\u001b[2J\\nResults 🤝"' in text
    shipper = next(row for row in rows(played / "outcomes.csv") if row["episode"] == "3")
    assert f"${float(shipper['payoff']):,.2f}" in text.split("\nResults\n")[1]


def test_an_episode_or_a_run_that_does_not_exist_is_named(played, tmp_path):
    assert "episodes 1 to 4" in dealhall("replay", played, "--episode", 0, status=2).stderr
    assert "no journal" in dealhall("replay", tmp_path, status=2).stderr


def test_a_sound_run_verifies_from_its_journal_alone_and_is_left_untouched(played, tmp_path):
    shutil.copy(played / "journal.db", tmp_path)
    assert "Verified: 4 episodes" in dealhall("replay", tmp_path, "--verify").stdout
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [(played / "journal.db").read_bytes()]


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("delete from entries where id = 9", "entry 9 is missing"),
        ("delete from entries where id = (select max(id) from entries)", "does not end where"),
        ("delete from entries", "first entry is missing"),
        ("update entries set time = time + 1 where id = 9", "entry 9 is not as"),
        ("update entries set body = 'text' where id = 9", "damaged"),
        ("update entries set episode = episode + 1 where id = 9", "entry 9 is not as"),
        ("drop table head", "damaged"),
        ("pragma user_version = 99", "format 99"),
        ("pragma application_id = 0", "not a dealhall journal"),
    ],
)
def test_a_tampered_journal_fails(run, statement, words):
    with closing(sqlite3.connect(run / "journal.db")) as db, db:
        db.execute(statement)
    assert words in dealhall("replay", run, "--verify", status=2).stderr


def test_a_cut_or_overwritten_file_fails(run):
    path, draws = run / "journal.db", Random(0)
    whole = path.read_bytes()
    damaged = [whole[:size] for size in (0, 50, 5000, len(whole) // 2, len(whole) - 1)]
    damaged += [whole[:at] + draws.randbytes(4096) + whole[at + 4096 :] for at in range(0, len(whole), 4096)]
    for content in damaged:
        path.write_bytes(content)
        with pytest.raises(UserError, match=r"journal\.db"):
            check(run)


def raise_payoff(entry):
    if entry.kind == Kind.OUTCOME:
        entry.body[0]["payoff"] += 1


def change_price(by):
    def change(entry):
        for event in entry.body if entry.kind == Kind.TURN else ():
            if event["type"] == "offer":
                event["terms"]["price"] += by

    return change


def drop_move(entry):
    if entry.kind == Kind.TURN:
        del entry.body[0]


@pytest.mark.parametrize(
    ("forge", "words"),
    [
        (raise_payoff, "where the rules give"),
        (change_price(-1), "does not follow"),
        (change_price(10**9), "moved illegally"),
        (drop_move, "did not move once"),
    ],
)
def test_a_forgery_with_a_sound_chain_of_digests_fails_on_the_rules(run, tmp_path, forge, words):
    with Journal(run) as journal:
        header, *entries = journal.of_episodes(range(99))
    for entry in entries:
        forge(entry)
    Writer.create(tmp_path / "journal.db", Header.model_validate(header.body))
    with closing(Writer(tmp_path / "journal.db")) as writer:
        writer.append(entries)
    with pytest.raises(UserError, match=words):
        check(tmp_path)


@pytest.mark.parametrize("name", ["outcomes.csv", "summary.csv", "comparisons.csv"])
def test_an_edited_result_file_fails_and_one_that_was_only_saved_again_does_not(run, name):
    text = (run / name).read_text()
    (run / name).write_bytes(text.replace("\n", "\r\n").replace(".00,", ",").encode("utf-8-sig"))
    assert check(run).finished
    (run / name).write_text(text.replace(",opt,", ",cheat,", 1))
    with pytest.raises(UserError, match=name):
        check(run)


@pytest.mark.parametrize(("episodes", "words"), [(0, "Nothing to verify"), (1, "is cut short")])
def test_a_copy_that_lacks_the_end_of_its_run_is_not_verified(tmp_path, episodes, words):
    with Journal(ROOT / "tests/journals/format-1/freight") as whole:
        kept = [entry for entry in whole.of_episodes(range(1, episodes + 1)) if entry.kind != Kind.CLOSE]
        Writer.create(tmp_path / "journal.db", whole.header, kept)
    if episodes:  # Alone, it cannot be told from a run that was stopped.
        assert "The run is unfinished" in dealhall("replay", tmp_path, "--verify").stdout
        (tmp_path / "run.json").write_text('{"finished": true}')
    done = dealhall("replay", tmp_path, "--verify", status=2)
    assert words in done.stderr and "unfinished" in done.stderr and "journal.db-wal" in done.stderr
    assert "Verified" not in done.stdout
