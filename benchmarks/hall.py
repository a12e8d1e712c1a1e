"""A hall under load: people's moves beside busy bots, memory over many games, and pages over very many."""

import argparse
import asyncio
import gc
import multiprocessing
import os
import random
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
from crowd import SPARE, through_hub, unaccounted
from crowd_players import Tally
from sqlalchemy import func, select

from dealhall.agents.connect import play
from dealhall.agents.loading import load_agent
from dealhall.hall.play import recording
from dealhall.hall.play.findings import count_findings
from dealhall.hall.play.roster import Roster, read_roster
from dealhall.hall.play.standings import rate_ladder
from dealhall.hall.tables import Event, Game, GameStatus, Seat, Trouble, UserKind

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.support.commands import until
from tests.support.halls import RunningHall, running_hall

AGENTS = {"freight": "rv", "bargain": "boulware"}
SIDE = 5  # Shippers, and carriers, in each market of an event.
GAMES_A_COMMIT = 500


def attend(url: str, tokens: list[tuple[str, str]]) -> None:
    """The bots share a process. They would be on other machines, so it yields to the hall's."""

    async def everybody() -> None:
        await asyncio.gather(*(play(load_agent(use), url, token, patience=300) for use, token in tokens))

    os.nice(5)
    asyncio.run(everybody())


@contextmanager
def busy_hall(bots: int) -> Iterator[RunningHall]:
    """Half of its bots play each game, with no rest. Each has played by the time that this is entered."""
    words = "--game", "freight", "--game", "bargain", "--rest", 0
    with tempfile.TemporaryDirectory() as scratch, running_hall(Path(scratch, "hall"), *words) as running:
        games = [list(AGENTS)[number % 2] for number in range(bots)]
        made = [running.connected_bot(f"bot {number}", game) for number, game in enumerate(games)]
        tokens = [(AGENTS[game], token) for game, (_, token) in zip(games, made, strict=True)]
        guests = multiprocessing.get_context("spawn").Process(
            target=attend, args=(running.socket_url, tokens)
        )
        guests.start()
        try:
            for bot, _ in made:
                until(lambda bot=bot: running.finished_games(bot) or not guests.is_alive(), 300)
            yield running
            assert guests.is_alive()
        finally:
            guests.kill()
            guests.join()


def faults_of_ladders(running: RunningHall) -> int:
    with running.hall.reading() as db:
        missed = db.scalar(select(func.sum(Trouble.times)).where(Trouble.kind.in_(["missed", "late"]))) or 0
        void = db.scalar(select(func.count()).select_from(Game).filter_by(status=GameStatus.VOID))
    print(f"{missed} missed deadlines, {void} void games")
    return missed + void


def open_event(running: RunningHall, seconds: float) -> tuple[str, str]:
    """Through the host's form. Return its path, and its host's token."""
    form = {"pacing": "open", "floor_seconds": seconds + SPARE, "break_seconds": 1, "reading_seconds": 0}
    form |= {"blocks": 1, "episodes": 1, "start": "host", "id_parameters": "name"}
    form |= {
        "people_0": SIDE,
        "people_1": SIDE,
        "bot_seats_0": 0,
        "bot_seats_1": 0,
        "bots_0": "",
        "bots_1": "",
    }
    with running.client("Hana", UserKind.HOST) as host:
        edit = host.post("/events/new", data={"game": "freight"}).headers["location"]
        saved = host.post(edit, data=form)
        assert saved.status_code == 303, saved.text
        host.post(f"{(path := saved.headers['location'])}/open")
        return f"{path}/live", re.search(r"/host#([\w-]+)", host.get(path).text)[1]


def crowd(options: argparse.Namespace) -> int:
    with busy_hall(options.bots) as running:
        events = [open_event(running, options.seconds) for _ in range(options.events)]

        async def everybody() -> list[Tally]:
            return await asyncio.gather(*(through_hub(running.port, key, options, at) for at, key in events))

        gc.disable()  # The players' own pauses would be charged to the server.
        before, began = running.finished_games(), time.monotonic()
        tallies = asyncio.run(everybody())
        pace = (running.finished_games() - before) / (time.monotonic() - began)
        gc.enable()
        with running.hall.reading() as db:
            folders = [
                running.folder / one / "run" for one in db.scalars(select(Event.folder).order_by(Event.id))
            ]
        lost = sum(len(unaccounted(*pair)) for pair in zip(tallies, folders, strict=True))
        errors, whole = sum(tally.errors.total() for tally in tallies), Tally()
        for number, tally in enumerate(tallies):
            whole.sent |= {f"{number} {tag}": move for tag, move in tally.sent.items()}
            whole.seen |= {f"{number} {tag}": seen for tag, seen in tally.seen.items()}
        print(f"{options.events} events of {options.players} people: {len(whole.sent):,} moves")
        print("Until a move is seen: median {:.1f} ms, 99th {:.1f}, worst {:.1f}".format(*whole.delays()))
        print(f"{lost} moves lost or doubled, {errors} errors")
        print(f"{options.bots} connected bots: {pace:.1f} games a second meanwhile")
        return lost + errors + faults_of_ladders(running)


def memory(options: argparse.Namespace) -> int:
    with busy_hall(options.bots) as running:
        main = psutil.Process(running.process.pid)
        (ladders,) = (child for child in main.children() if "dealhall.hall.play" in child.cmdline())
        print(f"{'games':>8}{'main, MB':>12}{'ladders, MB':>14}{'open files':>12}")
        rows = []
        for tenth in range(1, 11):
            while (games := running.finished_games()) < options.games * tenth / 10:
                assert ladders.is_running()
                time.sleep(1)
            rows.append(sizes := [process.memory_info().rss / 1e6 for process in (main, ladders)])
            print(
                f"{games:8,}{sizes[0]:12.1f}{sizes[1]:14.1f}{main.num_fds() + ladders.num_fds():12}",
                flush=True,
            )
        ratios = (last / early for early, last in zip(rows[1], rows[-1], strict=True))
        print("Five times the games: main {:.2f} times the memory, ladders {:.2f}".format(*ratios))
        return faults_of_ladders(running)


def enter_games(running: RunningHall, bots: int, games: int) -> dict[str, str]:
    """Made-up results, counted and rated as real ones are. Return the paths to ask for."""
    hall, draws = running.hall, random.Random(1)
    bot, *_ = [running.connected_bot(f"bot {number}")[0] for number in range(bots)]
    with hall.reading() as db:
        roster = read_roster(db, Roster())
    skills = {player: draws.uniform(0.3, 0.7) for player in roster.players}
    for first in range(0, games, GAMES_A_COMMIT):
        with hall.writing() as db:
            for _ in range(min(GAMES_A_COMMIT, games - first)):
                case, pair = draws.choice(list(roster.cases.values())), draws.sample(roster.players, 2)
                game = Game(ladder_id=case.ladder_id, case_id=case.id, status=GameStatus.FINISHED, bytes=1)
                db.add(game)
                db.flush()
                seats = [
                    Seat(game_id=game.id, version_id=player.version, agent=player.name, role=role)
                    for player, role in zip(pair, draws.sample(list(case.seats), 2), strict=True)
                ]
                db.add_all(seats)
                for player, seat, opponent in zip(pair, seats, reversed(seats), strict=True):
                    result = recording.Result(skills[player] + draws.uniform(-0.3, 0.3), 0, 1, False, [])
                    recording._count(db, game, seat, opponent, result)
                    count_findings(db, seat, [])
    rate_ladder(hall, bot.ladder_id)
    assert running.finished_games() == games
    return {
        "the ladder": f"/ladders/{bot.ladder_id}",
        "a bot's page": f"/bots/{bot.id}",
        "/api/ladder": "/api/ladder?game=bargain",
    }


def pages(options: argparse.Namespace) -> int:
    """Two halls with the same bots are asked by turns, so that the machine's moods fall on both."""
    sizes, words = (options.few, options.many), ("--game", "bargain", "--games-at-once", 0)
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        halls = [stack.enter_context(running_hall(Path(scratch, name), *words)) for name in ("few", "many")]
        paths, _ = (enter_games(one, options.rated, size) for one, size in zip(halls, sizes, strict=True))
        clients = [stack.enter_context(one.client()) for one in halls]
        print(f"{'median, ms':14}{sizes[0]:10,}{sizes[1]:10,}{'ratio':>8}")
        for name, path in paths.items():
            times = [
                [client.get(path).raise_for_status().elapsed.total_seconds() for client in clients]
                for _ in range(options.requests)
            ]
            few, many = (1000 * statistics.median(column) for column in zip(*times, strict=True))
            print(f"{name:14}{few:10.1f}{many:10.1f}{many / few:8.2f}")
    return 0


def main() -> None:
    parts, parser = (
        {"crowd": crowd, "memory": memory, "pages": pages},
        argparse.ArgumentParser(description=__doc__),
    )
    parser.add_argument("part", nargs="?", choices=parts, help="by default, all three")
    parser.add_argument("--bots", type=int, default=200, help="connected, in crowd and memory")
    parser.add_argument("--events", type=int, default=3)
    parser.add_argument("--players", type=int, default=30, help=f"in each event, a multiple of {2 * SIDE}")
    parser.add_argument("--rate", type=float, default=1, help="moves a second by each player, on average")
    parser.add_argument("--seconds", type=float, default=60, help="of the events' play")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--games", type=int, default=10_000, help="played, in memory")
    parser.add_argument("--rated", type=int, default=50, help="bots beside the house's, in pages")
    parser.add_argument("--few", type=int, default=1000, help="games, in pages")
    parser.add_argument("--many", type=int, default=100_000)
    parser.add_argument("--requests", type=int, default=200, help="for each page")
    options = parser.parse_args()
    if min(value for value in vars(options).values() if isinstance(value, int | float)) <= 0:
        parser.error("every number must be above 0")
    if options.players % (2 * SIDE):
        parser.error(f"the players must fill whole markets: give a multiple of {2 * SIDE}")
    sys.exit(bool(sum(part(options) for name, part in parts.items() if options.part in (name, None))))


if __name__ == "__main__":
    main()
