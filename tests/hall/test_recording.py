"""What is entered when a game ends, and what pages then read."""

from contextlib import contextmanager
from itertools import count
from statistics import fmean

import pytest
from sqlalchemy import insert, select

from dealhall.analysis.grounding.episode import TEXT, Finding
from dealhall.analysis.grounding.examination import episodes, examine
from dealhall.hall.home import Settings, claim
from dealhall.hall.ladders import case_names, open_ladder, read_cases
from dealhall.hall.ladders.leaderboard import leaderboard
from dealhall.hall.ladders.replays import permitted
from dealhall.hall.ladders.results import PAGE, by_opponent, by_role, findings_of, ladder_games, version_games
from dealhall.hall.play import findings
from dealhall.hall.play.recording import end_game
from dealhall.hall.tables import Game, GameStatus, Seat
from dealhall.journal.entries import Kind
from dealhall.journal.outcomes import outcomes
from dealhall.journal.store import FILE, Journal
from tests.support.ladder_games import house_bot, play_game, rewrite_journal

pytestmark = pytest.mark.full_size  # Each plays a whole game.


@contextmanager
def opened(folder, database=None):
    with claim(Settings(data=folder, database=database)) as hall:
        with hall.writing() as db:
            open_ladder(db, "allocation", read_cases("allocation", {}, folder), public=True)
        yield hall


@pytest.fixture
def hall(tmp_path):
    with opened(tmp_path) as hall:
        yield hall


@pytest.fixture
def bots(hall):
    return [house_bot(hall, "allocation", name) for name in ("forgetter", "careful")]


@pytest.fixture
def game(hall, bots):
    return play_game(hall, *((bot, "buyer", bot.use) for bot in bots))


def counts(hall, bot, *, for_author=False):
    with hall.reading() as db:
        found = findings_of(db, bot.version_id, for_author=for_author)
        return found.examined, {row.kind: row.games for row in found.counts}


def games_of(hall, bot):
    with hall.reading() as db:
        return sum(one.games for one in by_opponent(db, bot.version_id))


def change_moves(hall, game, change):
    def changed(entry):
        yield entry._replace(body=list(map(change, entry.body))) if entry.kind == Kind.TURN else entry

    rewrite_journal(hall.game_folder(game), changed)


def test_a_broken_agreement_counts_once_against_its_maker_and_links_to_a_move(hall, bots):
    game = play_game(hall, *((bot, "buyer", "careful") for bot in bots))
    with Journal(hall.game_folder(game)) as journal:
        seat = next(
            seat for seat, name in next(episodes(journal)).transcript.agents.items() if name == "forgetter"
        )
    breach = {"terms": {seat: {"r1": 1, "r2": 1, "r3": 1}}}
    change_moves(hall, game, lambda e: e | breach if (e["type"], e.get("seat")) == ("commit", seat) else e)
    end_game(hall, game)
    end_game(hall, game)
    examined, kinds = counts(hall, bots[0])
    assert (examined, kinds["broken_agreement"], games_of(hall, bots[0])) == (1, 1, 1)
    assert "broken_agreement" not in counts(hall, bots[1])[1]
    with hall.reading() as db, Journal(hall.game_folder(game)) as journal:
        rows = findings_of(db, bots[0].version_id, for_author=False).counts
        ((number, episode, move),) = next(row.examples for row in rows if row.kind == "broken_agreement")
        assert number == game
        assert permitted(journal, ())[episode - 1].events[move - 1]["type"] in (
            "accept",
            "locked",
            "leave",
            "say",
        )


def test_a_finding_is_counted_only_for_those_who_may_know_it(hall, bots, game, monkeypatch):
    def planted(journal):
        episode, _ = next(examine(journal))
        seats = sorted(episode.briefs, key=lambda seat: episode.transcript.agents[seat] != "forgetter")
        own, other = (episode.briefs[seat]["id"] for seat in seats)
        move = episode.of_type("offer")[0]["id"]
        yield (
            episode,
            [
                Finding("contradiction", seats[:1], [move], ""),
                Finding("past_limit", seats[:1], [own, move], "", private=True),
                Finding("stale_acceptance", seats[:1], [own], ""),
                Finding("false_limit", seats[:1], [other], "", private=True),
                Finding("ambiguous_name", seats[:1], [move], "", private=True),
                Finding("diverged_beliefs", seats, [move], "", private=True),
                Finding("repair", seats, [move], "", details={"by": seats[0]}),
                Finding("repair", seats, [move], "", TEXT, details={"by": seats[1]}),
            ],
        )

    monkeypatch.setattr(findings, "examine", planted)
    end_game(hall, game)
    assert counts(hall, bots[0]) == (1, {"contradiction": 1})
    assert set(counts(hall, bots[0], for_author=True)[1]) == {
        "contradiction",
        "past_limit",
        "stale_acceptance",
    }
    assert counts(hall, bots[1]) == counts(hall, bots[1], for_author=True) == (1, {"repair": 1})


@pytest.mark.parametrize("cause", ["a fault", "too much text"])
def test_a_game_that_cannot_be_examined_still_counts(hall, bots, game, monkeypatch, cause):
    if cause == "a fault":
        monkeypatch.setattr(findings, "examine", lambda journal: 1 / 0)
    else:
        change_moves(
            hall, game, lambda e: e | {"text": "I take 2 r1. " * 2000} if e["type"] == "offer" else e
        )
    end_game(hall, game)
    assert (games_of(hall, bots[0]), counts(hall, bots[0])) == (1, (0, {}))


def test_a_bot_whose_text_was_slow_to_read_waits_to_be_read_again(hall, game, monkeypatch):
    clock, costs = [1.0], count(step=2)
    monkeypatch.setattr(findings, "monotonic", lambda: clock[0])
    monkeypatch.setattr(findings, "thread_time", lambda: next(costs))
    monkeypatch.setattr(findings, "_unread_until", {})
    monkeypatch.setattr(findings, "examine", lambda journal: ())

    def is_read(size):
        change_moves(hall, game, lambda e: e | {"text": "a" * size} if e["type"] == "offer" else e)
        with Journal(hall.game_folder(game)) as journal:
            return findings.read_findings(journal) is not None

    monkeypatch.setattr(findings, "MOST_CHARACTERS", 10**6)
    assert [is_read(7000), is_read(7000), is_read(1)] == [True, False, True]
    clock[0] += 101
    assert is_read(7000)


def test_both_databases_give_a_recorded_game_back(tmp_path, database):
    with opened(tmp_path, database) as hall:
        own, other = (house_bot(hall, "allocation", name) for name in ("forgetter", "careful"))
        end_game(hall, number := play_game(hall, (own, "buyer", own.use), (other, "buyer", other.use)))
        with hall.reading() as db, Journal(hall.game_folder(number)) as journal:
            score = fmean(one.payoff for one in outcomes(journal) if one.agent == own.name)
            assert [one[:4] for one in by_opponent(db, own.version_id)] == [("careful", other.id, 1, score)]
            assert [one[:4] for one in by_role(db, own.version_id)] == [("drawn", "buyer", 1, score)]
            (shown,) = ladder_games(db, own.ladder_id).games
            assert [shown] == version_games(db, own.version_id).games
            assert {side.name: side.score for side in shown.sides}[own.name] == score
            assert len(leaderboard(db, own.ladder_id)) == 5
        assert counts(hall, own)[0] == 1


def test_a_damaged_journal_voids_its_game(hall, bots, game):
    file = hall.game_folder(game) / FILE
    file.write_bytes(file.read_bytes()[:4096])
    end_game(hall, game)
    with hall.reading() as db:
        assert (db.get_one(Game, game).status, games_of(hall, bots[0])) == (GameStatus.VOID, 0)


def add_games(hall, bots, many, status):
    with hall.writing() as db:
        row = {
            "ladder_id": bots[0].ladder_id,
            "case_id": min(case_names(db, bots[0].ladder_id)),
            "status": status,
        }
        ids = db.scalars(insert(Game).returning(Game.id), [row] * many).all()
        seat = {"role": "buyer", "score": 1 if status is GameStatus.FINISHED else None}
        seats = [
            seat | {"game_id": id, "version_id": b.version_id, "agent": b.name} for id in ids for b in bots
        ]
        db.execute(insert(Seat), seats)


def test_pages_list_every_finished_game_once_and_do_no_more_work_as_games_are_added(hall, bots):
    ladder, version = bots[0].ladder_id, bots[0].version_id

    def steps():
        """Of SQLite's virtual machine, for all that the pages ask."""
        taken = []
        with hall.reading() as db:
            raw = db.connection().connection.driver_connection
            raw.set_progress_handler(lambda: taken.append(1), 10)
            leaderboard(db, ladder), by_opponent(db, version), by_role(db, version)
            for before in (None, 30):
                ladder_games(db, ladder, before=before), version_games(db, version, before)
                ladder_games(db, ladder, min(case_names(db, ladder)), before)
            raw.set_progress_handler(None, 0)
        return len(taken)

    for many, status in ((PAGE + 5, GameStatus.FINISHED), (2, GameStatus.VOID), (PAGE, GameStatus.FINISHED)):
        add_games(hall, bots, many, status)
    with hall.reading() as db:
        finished = db.scalars(select(Game.id).filter_by(status=GameStatus.FINISHED)).all()
        for ask in (
            lambda at: ladder_games(db, ladder, before=at),
            lambda at: version_games(db, version, at),
        ):
            pages = [ask(None)]
            while pages[-1].older:
                pages.append(ask(pages[-1].older))
            assert [one.id for page in pages for one in page.games] == sorted(finished, reverse=True)
    few = steps()
    add_games(hall, bots, 1000, GameStatus.FINISHED)
    assert steps() < 1.1 * few
