"""Reads a study, built-in or from a file, and fills in everything that it leaves to defaults."""

import math
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from dealhall.base.errors import UserError, suggest
from dealhall.base.sources import DictSource, KeyPath, Source
from dealhall.base.toml_source import TomlSource
from dealhall.journal.settings import HubSettings, StatisticsSettings
from dealhall.journal.store import FILE
from dealhall.journal.study import Condition, Question, Roster, Study
from dealhall.market.game import Game, Rules, rules_half
from dealhall.protocol import limits
from dealhall.protocol.registry import built_in_studies, find_game, game_names, manifest_of
from dealhall.study.agents import read_agents, referee_of, with_weights
from dealhall.study.fair_play import fair_lineups, warnings, with_own_files
from dealhall.study.file_format import (
    MOST_BLOCKS,
    MOST_LINEUPS,
    WHERE_KEYS_BELONG,
    ConditionTable,
    QuestionTable,
    StudyTable,
)
from dealhall.study.people import HUB_DEFAULTS, check_condition, read_people
from dealhall.study.preflight import prepare, prepared
from dealhall.study.rosters import headcount, read_roster, read_seats
from dealhall.study.scenarios import read_scenarios


@dataclass(frozen=True)
class LoadedStudy:
    """What belongs to this machine and this file stays out of the study, and so out of a run's identity."""

    study: Study
    title: str
    name: str
    folder: Path  # Agents' files are found from here, and their processes start here.
    secrets: tuple[Path, ...] = ()  # The study's file and its scenarios', which no agent may see.
    notes: tuple[str, ...] = ()  # What its host should know before it is played.


def find_study(word: str | Path) -> Path:
    path = Path(word)
    if path.suffix in (".py", ".js", ".mjs"):
        raise UserError(f"{path} is an agent, not a study. `dealhall benchmark` plays an agent on its own.")
    if path.exists() and not path.is_dir():
        return path
    if built_in := built_in_studies().get(str(word).casefold()):
        return built_in
    if (path / FILE).is_file():
        raise UserError(f"{path} is a run. To resume it, name its study: dealhall run STUDY --out {path}")
    if path.is_dir():
        raise UserError(
            f"{path} is a folder. Name a study: a TOML file, or one of {', '.join(built_in_studies())}."
        )
    nearby = [str(file) for file in path.parent.glob("*.toml*")]
    raise UserError(f"There is no study {str(word)!r}. {suggest(str(word), [*built_in_studies(), *nearby])}")


def load_study(study: str | PathLike[str] | Mapping[str, Any], **overrides: Any) -> LoadedStudy:
    """It takes the keywords of `resolve_study`."""
    if isinstance(study, Mapping):
        return resolve_study(
            DictSource(Path("study"), dict(study), WHERE_KEYS_BELONG), Path.cwd(), **overrides
        )
    path = find_study(fspath(study))
    folder = Path.cwd() if path in built_in_studies().values() else path.parent
    return resolve_study(TomlSource(path, WHERE_KEYS_BELONG), folder, **overrides)


def resolve_study(
    source: Source,
    folder: Path,
    *,
    seed: int | None = None,
    blocks: int | None = None,
    token_budget: int | None = None,
    begun: Study | None = None,
) -> LoadedStudy:
    """The keywords override the file's. With no seed, it takes that of the run `begun`, or a secret one."""
    folder = folder.resolve()
    for name, value, least, most in (("seed", seed, 0, limits.INTEGER), ("blocks", blocks, 1, MOST_BLOCKS)):
        if value is not None and not (type(value) is int and least <= value <= most):
            raise UserError(f"{name} must be a whole number from {least} to {most:,}, not {value!r:.80}.")
    top = source.validate(StudyTable, source.data, ())
    game = rules_half(find_game(top.game) or source.choose(("game",), top.game, game_names(), "game"))
    shared = _with_scenarios(source, ("rules",), top.rules, game, folder)
    _rules(source, ("rules",), shared, game)
    entries = read_agents(source, top.agents, game.public, folder)
    hidden = _secret_files(source, top, folder)
    entries, notes = with_own_files(source, entries, folder, hidden, begun)
    people = read_people(source, top.people, game, entries)
    # Programs play 30 blocks of 12 episodes unless told otherwise. People play one episode in each role.
    usual = {"blocks": len({e.role for e, *_ in entries if e.human}), "episodes": 1} if people else {}
    seed = top.seed if seed is None else seed
    if seed is None:
        seed = begun.seed if begun else secrets.randbits(53)

    conditions: dict[str, Condition] = {}
    for index, raw in enumerate(top.conditions or [{}]):
        key_path = ("conditions", index) if top.conditions else ()
        table = source.validate(ConditionTable, usual | raw, key_path)
        if table.name.casefold() in map(str.casefold, conditions):
            raise source.error((*key_path, "name"), f"There is already a condition named {table.name!r}.")
        own = _with_scenarios(source, (*key_path, "rules"), table.rules, game, folder)
        rules = _rules(source, (*key_path, "rules"), shared | own, game)
        roster = read_roster(source, key_path, table, game, entries, folder)
        seats = read_seats(
            source,
            (*key_path, "seats") if key_path else ("agents",),
            table,
            game,
            rules,
            headcount(roster, entries),
        )
        roster = {role: roster[role] for role in seats}
        if people:
            check_condition(source, key_path, table, roster, entries)
        condition = Condition(
            name=table.name,
            seed=seed if table.seed is None else table.seed,
            blocks=blocks or table.blocks,
            episodes=table.episodes,
            seats=seats,
            lineups=_lineups(source, (*key_path, "lineups"), table.lineups, seats, roster),
            roster=roster,
            rules=rules.model_dump(),
            self_play=table.self_play,
        )
        lineups = condition.lineups
        if not people:
            entrants = [entry.entrant for entry in entries]
            lineups = fair_lineups(source, key_path or ("agents",), game.public.name, entrants, condition)
        after = _after(source, (*key_path, "after"), table.after, condition.blocks, lineups, conditions)
        conditions[table.name] = condition.model_copy(update={"lineups": lineups, "after": after})
    agents = [
        with_weights(source, prepare(source, entrant, game.public.name, conditions, folder), options, folder)
        for entrant, *_ in entries
        if (options := [c.options_of(entrant) for c in conditions.values() if c.has(entrant)])
    ]
    agents += referee_of(game.public)
    needed = max((kind.move_seconds for entrant in agents if (kind := prepared(entrant.use))), default=0)
    hub: dict[str, Any] = dict(HUB_DEFAULTS) if people else {}
    hub |= ({"move_seconds": needed} if needed > hub.get("move_seconds", 0) else {}) | top.hub
    study = Study(
        game=game.public.name,
        seed=seed,
        hub=source.validate(
            HubSettings, hub | ({"token_budget": token_budget} if token_budget else {}), ("hub",)
        ),
        statistics=source.validate(StatisticsSettings, top.statistics, ("statistics",)),
        agents=agents,
        people=people,
        conditions=list(conditions.values()),
        questions=[
            _question(source, ("questions", index), raw, list(conditions.values()))
            for index, raw in enumerate(top.questions)
        ],
    )
    name = source.path.stem
    return LoadedStudy(study, top.title or name, name, folder, hidden, (*notes, *warnings(study)))


def _secret_files(source: Source, top: StudyTable, folder: Path) -> tuple[Path, ...]:
    tables = [top.rules, *(table.get("rules") for table in top.conditions)]
    names = [name for rules in tables if isinstance(rules, dict) for name in _scenario_files(rules)]
    return *[source.path.resolve()] * source.path.is_file(), *((folder / name).resolve() for name in names)


def _scenario_files(rules: dict[str, Any]) -> list[str]:
    named = rules.get("scenarios")
    files = [named] if isinstance(named, str) else named
    if isinstance(files, list) and all(isinstance(file, str) and "\0" not in file for file in files):
        return [file.replace("\\", "/") for file in files]
    return []


def _with_scenarios(
    source: Source, key_path: KeyPath, rules: dict[str, Any], game: type[Game], folder: Path
) -> dict[str, Any]:
    """Scenario files are read into the rules, so that the journal holds them."""
    if not manifest_of(game.public.name).scenarios or not (files := _scenario_files(rules)):
        return rules
    found = []
    for file in files:
        try:
            read = read_scenarios(folder / file, game.public.name, playing=True)
        except UserError as mistake:
            raise source.error((*key_path, "scenarios"), str(mistake)) from None
        found += [scenario.model_dump() for scenario in read.found]
    return rules | {"scenarios": found}


def _rules(source: Source, key_path: KeyPath, given: dict[str, Any], game: type[Game]) -> Rules:
    rules = source.validate(game.rules_type, given, key_path)
    if given.get("scenarios") and (unused := [key for key in given if key in rules.for_drawing]):
        raise source.error(key_path, f"{unused[0]} would have no effect: the scenarios bring their own.")
    return rules


def _lineups(source: Source, key_path: KeyPath, word: str, seats: dict[str, int], roster: Roster) -> int:
    if source.choose(key_path, word, ("rotate", "all"), "way to line up") == "rotate":
        return 1
    count = math.prod(math.comb(len(agents), seats[role]) for role, agents in roster.items())
    if count > MOST_LINEUPS:
        raise source.error(
            key_path, f"There are {count:,} line-ups, and at most {MOST_LINEUPS:,} can play each block."
        )
    return count


def _question(
    source: Source, key_path: KeyPath, raw: dict[str, Any], conditions: list[Condition]
) -> Question:
    table = source.validate(QuestionTable, raw, key_path)
    sides = [agents for condition in conditions for agents in condition.roster.values()]
    names = list(dict.fromkeys(name for agents in sides for name in agents))
    agent, rival = (source.choose((*key_path, key), raw[key], names, "agent") for key in ("agent", "rival"))
    if agent == rival or not any(agent in agents and rival in agents for agents in sides):
        raise source.error(
            (*key_path, "rival"),
            f"The rival must be another agent that shares a role and a condition with {agent!r}.",
        )
    return Question(title=table.title or f"Does {agent} earn more than {rival}?", agent=agent, rival=rival)


def _after(
    source: Source,
    key_path: KeyPath,
    word: str | None,
    blocks: int,
    lineups: int,
    earlier: dict[str, Condition],
) -> str | None:
    if word is None:
        return None
    other = earlier[source.choose(key_path, word, earlier, "earlier condition")]
    if other.blocks < blocks:
        raise source.error(
            key_path, f"{other.name!r} has only {other.blocks} blocks for these {blocks} to follow."
        )
    if other.lineups != lineups:
        raise source.error(
            key_path,
            f"{other.name!r} plays each block with {other.lineups} line-ups, and this with {lineups}.",
        )
    return other.name
