import io
import time

import pytest
from sqlalchemy import select

from dealhall.base.errors import UserError
from dealhall.hall.bots import own_bots, uploads
from dealhall.hall.bots.checks import record
from dealhall.hall.bots.reports import OUTPUT_BYTES, for_author, printed, recent_errors
from dealhall.hall.bots.trial_games import Verdict, check_version
from dealhall.hall.home import Settings, claim
from dealhall.hall.ladders import open_ladder, read_cases
from dealhall.hall.tables import Bot, Case, Game, Ladder, Trouble, User, UserKind, Version
from dealhall.journal.plan import AgentId
from dealhall.runtime.confinement.hints import hint
from tests.support.commands import node
from tests.support.zips import zipped

AGENT = "from dealhall import Agent\nclass Mine(Agent):\n    def decide(self, table):\n        {}\n"


class Author:
    def __init__(self, hall):
        self.hall = hall
        with hall.writing() as db:
            db.add(user := User(name="ann", name_key="ann", kind=UserKind.ENTRANT))
            self.user, self.ladder = user, open_ladder(db, "bargain", [], public=True)

    def upload(self, bot=None, text="pass", file="agent.py", name="mine"):
        """The bot, and the id of its new version."""
        sent = own_bots.Sent(io.BytesIO(text if type(text) is bytes else text.encode()), file, time.time())
        if bot:
            own_bots.upload_version(self.hall, self.user, bot, sent)
        else:
            bot = own_bots.upload_bot(self.hall, self.user, self.ladder, name, [], sent)
        with self.hall.reading() as db:
            return bot, db.scalar(select(Version.id).order_by(Version.id.desc()))

    def check(self, text, file="agent.py"):
        verdict = check_version(self.hall, self.upload(text=text, file=file)[1])
        assert str(self.hall.folder) not in str(verdict) and "entry" not in verdict.problem
        return verdict

    def current(self, bot):
        with self.hall.reading() as db:
            return db.get(Bot, bot.id).version_id

    def stored(self):
        return sorted(path.name for path in (self.hall.folder / "uploads").glob("*"))


@pytest.fixture
def ann(tmp_path):
    with claim(Settings(data=tmp_path / "hall", trusted=True)) as hall:
        yield Author(hall)


@pytest.fixture
def anywhere(tmp_path, database):
    with claim(Settings(data=tmp_path / "hall", database=database, trusted=True)) as hall:
        yield Author(hall)


def test_only_the_newest_good_version_becomes_current(anywhere):
    ann = anywhere
    bot, first = ann.upload()
    second, third, fourth = (ann.upload(bot)[1] for _ in range(3))
    record(ann.hall, fourth, Verdict(False))
    assert ann.current(bot) is None
    record(ann.hall, third, Verdict(True))
    record(ann.hall, first, Verdict(True))
    record(ann.hall, fourth, Verdict(True))  # A second verdict counts for nothing.
    assert ann.current(bot) == third
    with ann.hall.writing() as db:
        own_bots.go_back(db, ann.user, db.get(Bot, bot.id), db.get(Version, first))
        for unfit in (second, fourth):
            with pytest.raises(UserError, match="passed its check"):
                own_bots.go_back(db, ann.user, db.get(Bot, bot.id), db.get(Version, unfit))
    record(ann.hall, second, Verdict(True))
    assert ann.current(bot) == first


@pytest.mark.parametrize(
    ("limit", "value", "words"),
    [("MOST_BOTS", 1, "Retire one"), ("VERSIONS_A_DAY", 1, "24 hours"), ("STORED_BYTES", 10_000, "Delete")],
)
def test_an_upload_over_a_limit_leaves_nothing(ann, monkeypatch, limit, value, words):
    monkeypatch.setattr(own_bots, limit, value)
    ann.upload()
    before = ann.stored()
    with pytest.raises(UserError, match=words):
        ann.upload(name="other")
    assert ann.stored() == before and len(before) == 1


def test_a_ladder_that_closes_during_an_upload_refuses_it(ann):
    class Slow(io.BytesIO):
        def read(self, size):
            with ann.hall.writing() as db:
                db.get(Ladder, ann.ladder.id).playing = False
            return b"pass"

    bot, _ = ann.upload()
    with pytest.raises(UserError, match="closed"):
        own_bots.upload_version(ann.hall, ann.user, bot, own_bots.Sent(Slow(), "a.py", time.time()))
    with ann.hall.writing() as db, pytest.raises(UserError, match="closed"):
        own_bots.set_retired(db, ann.user, bot, True)
    assert len(ann.stored()) == 1


def test_uploads_are_refused_where_they_cannot_be_confined(ann, monkeypatch):
    monkeypatch.setattr(uploads, "obstacle", lambda: "that needs Linux")
    ann.upload()
    ann.hall.settings.trusted = False
    with pytest.raises(UserError, match="cannot confine"):
        ann.upload(name="other")


def test_the_sweep_takes_only_what_a_kill_left_or_an_author_deleted(ann):
    bot, first = ann.upload()
    record(ann.hall, first, Verdict(True))
    record(ann.hall, second := ann.upload(bot)[1], Verdict(True))
    with pytest.raises(KeyboardInterrupt), uploads.stored(ann.hall, io.BytesIO(b"1"), "a.py", "lost"):
        raise KeyboardInterrupt
    (ann.hall.folder / "uploads/of-another-database").mkdir()
    with ann.hall.writing() as db:
        bot, kept = db.get(Bot, bot.id), db.get(Version, second)
        own_bots.delete_files(ann.hall, db, bot, db.get(Version, first))
        with pytest.raises(UserError, match="in use"):
            own_bots.delete_files(ann.hall, db, bot, kept)
        assert own_bots.stored_bytes(db, ann.user) == kept.bytes
    uploads.release(ann.hall, kept.upload)  # As after a kill just past the commit.
    uploads.sweep(ann.hall, time.time() - 60)
    assert len(ann.stored()) == 7
    uploads.sweep(ann.hall, time.time() + 60)
    assert ann.stored() == [kept.upload.removeprefix("uploads/"), "of-another-database"]


def test_a_retired_bot_can_give_back_its_room_and_then_returns_with_no_version(ann):
    bot, version = ann.upload()
    record(ann.hall, version, Verdict(True))
    with ann.hall.writing() as db:
        own_bots.set_retired(db, ann.user, bot := db.get(Bot, bot.id), True)
        own_bots.delete_files(ann.hall, db, bot, db.get(Version, version))
        assert (own_bots.stored_bytes(db, ann.user), bot.version_id) == (0, version)
        own_bots.set_retired(db, ann.user, bot, False)
    assert ann.current(bot) is None


@pytest.mark.parametrize(
    ("game", "public", "roles"),
    [
        ("freight", True, ["shipper", "carrier"]),
        ("freight", False, []),
        ("bargain", True, []),
        ("duo", True, []),
    ],
)
def test_roles_are_chosen_only_where_they_are_fixed_and_differ(game, public, roles):
    assert own_bots.roles_to_choose(Ladder(game=game, public=public)) == roles


def test_an_error_that_comes_in_every_game_is_listed_once_and_hides_no_other(ann):
    version = ann.upload()[1]
    with ann.hall.writing() as db:
        db.add(case := Case(ladder_id=ann.ladder.id, name="own", rules={}, seats={}, episodes=1))
        db.flush()
        for number, detail in enumerate(["rare"] + ["usual"] * 25, 1):
            db.add(Game(id=number, ladder_id=ann.ladder.id, case_id=case.id))
            db.flush()
            db.add(Trouble(version_id=version, game_id=number, kind="failed", times=2, detail=detail))
    with ann.hall.reading() as db:
        found = [(one.text, one.game.id, one.other_games) for one in recent_errors(ann.hall, db, version)]
    assert found == [("usual", 26, 24), ("rare", 1, 0)]


def test_an_author_reads_the_end_of_a_log_with_no_paths_or_grants(ann, tmp_path, monkeypatch):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/a.b.log").write_text(f'File "{ann.hall.folder}/uploads/1/a/agent.py"\n' * 999 + "end\0")
    text = printed(ann.hall, tmp_path, AgentId("a", "b"))
    assert len(text) < OUTPUT_BYTES and "uploads" not in text and text.endswith('".../agent.py"\nend\ufffd')
    monkeypatch.setenv("HOST_KEY", "1")
    assert for_author(ann.hall, "Lost." + hint("KeyError: 'HOST_KEY'", ())) == "Lost."
    for failure in ("MemoryError", "EAGAIN", "ENETUNREACH", "ENOENT"):
        told = for_author(ann.hall, hint(failure, ()))
        assert told.startswith(" A confined agent") and told.count(".") == 1


def test_a_check_finds_a_syntax_error_without_running_anything(ann):
    verdict = ann.check(zipped({"x/agent.py": "import os\ndef f(:\n"}), "x.zip")
    assert not verdict.plays and verdict.problem.startswith("agent.py has a syntax error on line 2")


@pytest.mark.process
def test_a_check_says_where_loading_failed(ann):
    verdict = ann.check("\nimport nowhere\n" + AGENT.format("pass"), "my bot.PY")
    assert not verdict.plays and "'nowhere' (my bot.py, line 2). The hall installs no" in verdict.problem


@pytest.mark.node
def test_a_check_says_where_a_script_is_broken(ann):
    node()
    verdict = ann.check("process.env.DEALHALL_URL;\n\nlet = = 1;\n", "my bot.mjs")
    assert (
        not verdict.plays and "SyntaxError" in verdict.problem and "(my bot.mjs, line 3)" in verdict.problem
    )


@pytest.mark.process
def test_a_version_that_makes_no_legal_move_in_its_role_fails(ann):
    with ann.hall.writing() as db:
        ladder = open_ladder(db, "freight", read_cases("freight", {}, ann.hall.folder), public=True)
    sent = own_bots.Sent(io.BytesIO(AGENT.format("print('hm'); 1 / 0").encode()), "agent.py", time.time())
    bot = own_bots.upload_bot(ann.hall, ann.user, ladder, "mine", ["carrier"], sent)
    with ann.hall.reading() as db:
        verdict = check_version(ann.hall, db.scalar(select(Version.id).filter_by(bot_id=bot.id)))
    assert verdict.problem.splitlines() == [
        "It made no legal move in its trial games.",
        "As carrier: ZeroDivisionError: division by zero (agent.py, line 4)",
    ]
    assert not verdict.plays and "hm" in verdict.output and "shipper" not in verdict.output
