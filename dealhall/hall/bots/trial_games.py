"""The job that checks a version: it finds the agent, loads it, and plays one episode in each role."""

import asyncio
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import select

from dealhall.base.errors import Stopped, UserError
from dealhall.hall.bots.reports import for_author, printed
from dealhall.hall.home import Hall
from dealhall.hall.ladders import read_cases
from dealhall.hall.play.game import study_of
from dealhall.hall.play.matchmaking import Pairing
from dealhall.hall.play.roster import Player
from dealhall.hall.tables import Bot, BotKind, Case, Ladder, Version
from dealhall.journal.entries import Kind
from dealhall.journal.outcomes import incidents
from dealhall.journal.plan import AgentId, Plan
from dealhall.journal.store import Journal
from dealhall.market.game import rules_half
from dealhall.protocol.games import listed
from dealhall.protocol.shapes import MOVE_TYPES
from dealhall.runtime.host_options import HostOptions
from dealhall.runtime.processes import Processes
from dealhall.runtime.run import Run
from dealhall.runtime.trial import place_in_script, unfit_entries
from dealhall.study.agents import own_agents
from dealhall.study.entries import check_entry
from dealhall.study.loading import LoadedStudy

GAME_SECONDS = 45  # A slow bot is judged by what it has done by then.
MOST_ROLES = 4
_MISSING = re.compile(r"No module named|Cannot find (module|package)")
_NO_INSTALLING = " The hall installs no packages. Put the code that it needs in your zip."


class Verdict(NamedTuple):
    plays: bool
    problem: str = ""  # Its first line stands alone.
    output: str = ""


class _Trial(NamedTuple):
    role: str
    moves: int
    defaults: int
    errors: list[str]
    output: str


def check_version(hall: Hall, version_id: int) -> Verdict:
    with hall.reading() as db:
        version = db.get_one(Version, version_id)
        bot = db.get_one(Bot, version.bot_id)
        game = db.get_one(Ladder, bot.ladder_id).game
        cases = list(
            db.scalars(select(Case).filter_by(ladder_id=bot.ladder_id, retired=False).order_by(Case.id))
        )
    # A hidden case is never a ladder's.
    cases += (Case(id=0, **drawn._asdict()) for drawn in read_cases(game, {}, hall.folder))
    player = Player(bot.id, version.id, bot.ladder_id, game, bot.name, bot.kind, None, upload=version.upload)
    try:
        check_entry(hall.folder / (version.upload or "") / bot.name, hall.folder)
        roles = (bot.roles or list(cases[0].seats))[:MOST_ROLES]
        studies = {AgentId(bot.name, role): _study(hall, player, role, cases) for role in roles}
        if unfit := unfit_entries(next(iter(studies.values()))):
            raise UserError(unfit[bot.name] + _NO_INSTALLING * bool(_MISSING.search(unfit[bot.name])))
        return _judge(asyncio.run(_play_all(hall, studies)))
    except UserError as mistake:
        return Verdict(False, for_author(hall, str(mistake)))


def _study(hall: Hall, player: Player, role: str, cases: list[Case]) -> LoadedStudy:
    """It has the limits of a ladder's game."""
    case, game = next(one for one in cases if role in one.seats), rules_half(player.game)
    other = max(Counter(case.seats) - Counter([role]), key=lambda one: one != role)
    use = game.stand_ins.get(other) or own_agents(game.public, other)[0]
    house = Player(0, 0, player.ladder, player.game, "house (opponent)", BotKind.HOUSE, None, use=use)
    short = Case(name=case.name, rules=case.rules, seats=case.seats, episodes=1)
    return study_of(hall, Pairing(case.id, ((player, role), (house, other))), short)


async def _play_all(hall: Hall, studies: dict[AgentId, LoadedStudy]) -> list[_Trial]:
    processes = Processes()  # For its folder, which goes even if this process is killed.
    try:
        return [await _play(hall, who, one, processes.temporary / who.slug) for who, one in studies.items()]
    finally:
        await processes.close()


async def _play(hall: Hall, who: AgentId, loaded: LoadedStudy, folder: Path) -> _Trial:
    with Run(loaded, folder, HostOptions(trusted=hall.settings.trusted)) as run:
        asyncio.get_running_loop().call_later(GAME_SECONDS, run.stop, Stopped())
        with suppress(Stopped):
            await run.play()
    with Journal(folder) as journal:
        plans = (Plan.from_body(entry.body) for entry in journal.of_kind(Kind.BLOCK))
        seats = {place.seat for plan in plans for place in plan.places if place.who == who}
        own = [e for entry in journal.of_kind(Kind.TURN) for e in entry.body if e.get("seat") in seats]
        had = [one for one in incidents(journal) if one.agent == who.agent]
    output = printed(hall, folder, who)
    errors = [
        for_author(hall, one.detail) + place_in_script(output) * (one.kind == "crashed")
        for one in sorted(had, key=lambda one: one.kind not in ("crashed", "failed", "error", "refused"))
    ]
    moves = sum(e["type"] in MOVE_TYPES - {"say"} and not e.get("default") for e in own)
    return _Trial(who.role, moves, sum(e["type"] == "defaulted" for e in own), errors, output)


def _judge(trials: list[_Trial]) -> Verdict:
    roles: dict[str, list[str]] = {}  # By error, since most are the same in every role.
    for trial in trials:
        for error in trial.errors:
            roles.setdefault(" ".join(error.split()), []).append(trial.role)
    lines = [f"As {listed(some)}: {error}" for error, some in roles.items()]
    output = "\n\n".join(f"[As {one.role}]\n{one.output}" for one in trials if one.output)
    if any(one.moves for one in trials) or not any(one.defaults or one.errors for one in trials):
        return Verdict(True, "\n".join(lines), output)
    return Verdict(False, "\n".join(["It made no legal move in its trial games.", *lines]), output)
