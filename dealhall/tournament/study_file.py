"""Reads a study, built-in or from a file, and settles everything that it leaves to defaults."""

import math
from pathlib import Path
from typing import Any

from dealhall.analysis.method import Method
from dealhall.broker.journal import FILE
from dealhall.broker.plan import Settings
from dealhall.market.game import Game, rules_half
from dealhall.mistake import Mistake, suggest
from dealhall.protocol.games import GAMES
from dealhall.tournament.entrants import Field, check_options, read_field, with_weights
from dealhall.tournament.study import Condition, LoadedStudy, Question, Study
from dealhall.tournament.study_format import MOST_LINEUPS, ConditionTable, QuestionTable, StudyTable
from dealhall.tournament.toml_source import Place, TomlSource

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).with_name("studies").glob("*.toml"))}


def find_study(word: str | Path) -> Path:
    path = Path(word)
    if path.suffix in (".py", ".js", ".mjs"):
        raise Mistake(f"{path} is an agent, not a study. `dealhall benchmark` plays an agent on its own.")
    if path.exists() and not path.is_dir():
        return path
    if built_in := BUILT_IN.get(str(word).casefold()):
        return built_in
    if (path / FILE).is_file():
        raise Mistake(f"{path} is a run. To resume it, name its study: dealhall run STUDY --out {path}")
    if path.is_dir():
        raise Mistake(f"{path} is a folder. Name a study: a TOML file, or one of {', '.join(BUILT_IN)}.")
    nearby = [str(file) for file in path.parent.glob("*.toml*")]
    raise Mistake(f"There is no study {str(word)!r}. {suggest(str(word), [*BUILT_IN, *nearby])}")


def load_study(
    word: str | Path, *, seed: int | None = None, blocks: int | None = None, default_seed: int = 0
) -> LoadedStudy:
    """`seed` and `blocks` override the file's. `default_seed` serves if neither names a seed."""
    path = find_study(word)
    folder = Path.cwd() if path in BUILT_IN.values() else path.parent
    return settle(TomlSource(path), folder, seed=seed, blocks=blocks, default_seed=default_seed)


def settle(
    source: TomlSource,
    folder: Path,
    *,
    seed: int | None = None,
    blocks: int | None = None,
    default_seed: int = 0,
) -> LoadedStudy:
    top = source.validate(StudyTable, source.data, ())
    game = rules_half(GAMES.find(top.game) or source.choose(("game",), top.game, GAMES.names(), "game"))
    source.validate(game.rules_type, top.rules, ("rules",))
    field = read_field(source, top.agents, game.public, folder)
    seed = next(given for given in (seed, top.seed, default_seed) if given is not None)

    conditions: dict[str, Condition] = {}
    for index, raw in enumerate(top.conditions or [{}]):
        place = ("conditions", index) if top.conditions else ()
        table = source.validate(ConditionTable, raw, place)
        if table.name.casefold() in map(str.casefold, conditions):
            raise source.mistake((*place, "name"), f"There is already a condition named {table.name!r}.")
        roster = _roster(source, place, table, game, field, folder)
        seats = _seats(source, (*place, "seats") if place else ("agents",), table, game, roster)
        lineups = _lineups(source, (*place, "lineups"), table.lineups, seats, roster)
        conditions[table.name] = Condition(
            name=table.name,
            seed=seed if table.seed is None else table.seed,
            blocks=blocks or table.blocks,
            episodes=table.episodes,
            seats=seats,
            lineups=lineups,
            roster=roster,
            rules=source.validate(game.rules_type, top.rules | table.rules, (*place, "rules")).model_dump(),
            after=_after(source, (*place, "after"), table.after, blocks or table.blocks, lineups, conditions),
        )
    agents = [
        with_weights(source, entrant, options, folder)
        for entrant, _ in field
        if (
            options := [
                c.roster[entrant.role][entrant.name]
                for c in conditions.values()
                if entrant.name in c.roster[entrant.role]
            ]
        )
    ]
    study = Study(
        game=game.public.name,
        seed=seed,
        hub=source.validate(Settings, top.hub, ("hub",)),
        statistics=source.validate(Method, top.statistics, ("statistics",)),
        agents=agents,
        conditions=list(conditions.values()),
        questions=[
            _question(source, ("questions", index), raw, list(conditions.values()))
            for index, raw in enumerate(top.questions)
        ],
    )
    return LoadedStudy(study, top.title or source.path.stem, source.path.stem, folder.resolve())


def _roster(
    source: TomlSource, place: Place, table: ConditionTable, game: type[Game], field: Field, folder: Path
) -> dict[str, dict[str, dict[str, Any]]]:
    roles, names = game.public.roles, [entrant.name for entrant, _ in field]
    here = (*place, "agents")
    chosen = dict.fromkeys(roles, names)
    if isinstance(table.agents, list):
        chosen = dict.fromkeys(roles, _names(source, here, table.agents, names, "agent"))
    elif isinstance(table.agents, dict):
        for word, listed in table.agents.items():
            role = source.choose((*here, word), word, roles, "role")
            able = [entrant.name for entrant, _ in field if entrant.role == role]
            chosen[role] = _names(source, (*here, word), listed, able, role)
    elif table.agents is not None:
        raise source.mistake(here, "It must be a list of names, or a table with such a list for a role.")

    roster: dict[str, dict[str, dict[str, Any]]] = {role: {} for role in roles}
    here = (*place, "options")
    overrides = {
        source.choose((*here, word), word, names, "agent"): given for word, given in table.options.items()
    }
    for entrant, options in field:
        if entrant.name in chosen[entrant.role]:
            check_options(source, (*here, entrant.name), entrant.use, overrides.get(entrant.name, {}), folder)
            roster[entrant.role][entrant.name] = options | overrides.get(entrant.name, {})
    return roster


def _names(source: TomlSource, place: Place, listed: object, known: list[str], what: str) -> list[str]:
    if not isinstance(listed, list):
        raise source.mistake(place, f"It must be a list in [brackets], not {listed!r:.80}.")
    return [source.choose(place, word, known, what) for word in listed]


def _seats(
    source: TomlSource,
    place: Place,
    table: ConditionTable,
    game: type[Game],
    roster: dict[str, dict[str, Any]],
) -> dict[str, int]:
    seats = {role: len(agents) for role, agents in roster.items()}
    for word, count in table.seats.items():
        role = source.choose((*place, word), word, roster, "role")
        if count > len(roster[role]):
            raise source.mistake(
                (*place, word),
                f"{count} {role} seats need as many agents, and there are {len(roster[role])}. "
                "Seat fewer, add agents, or set copies on one.",
            )
        seats[role] = count
    try:
        game.check_seats(seats)
    except ValueError as error:
        raise source.mistake(place, str(error)) from None
    return seats


def _lineups(
    source: TomlSource, place: Place, word: str, seats: dict[str, int], roster: dict[str, dict[str, Any]]
) -> int:
    if source.choose(place, word, ("rotate", "all"), "way to line up") == "rotate":
        return 1
    count = math.prod(math.comb(len(agents), seats[role]) for role, agents in roster.items())
    if count > MOST_LINEUPS:
        raise source.mistake(
            place, f"There are {count:,} line-ups, and at most {MOST_LINEUPS:,} can play each block."
        )
    return count


def _question(source: TomlSource, place: Place, raw: dict[str, Any], conditions: list[Condition]) -> Question:
    table = source.validate(QuestionTable, raw, place)
    sides = [agents for condition in conditions for agents in condition.roster.values()]
    names = list(dict.fromkeys(name for agents in sides for name in agents))
    agent, rival = (source.choose((*place, key), raw[key], names, "agent") for key in ("agent", "rival"))
    if agent == rival or not any(agent in agents and rival in agents for agents in sides):
        raise source.mistake(
            (*place, "rival"),
            f"The rival must be another agent that shares a role and a condition with {agent!r}.",
        )
    return Question(title=table.title or f"Does {agent} earn more than {rival}?", agent=agent, rival=rival)


def _after(
    source: TomlSource,
    place: Place,
    word: str | None,
    blocks: int,
    lineups: int,
    earlier: dict[str, Condition],
) -> str | None:
    if word is None:
        return None
    other = earlier[source.choose(place, word, earlier, "earlier condition")]
    if other.blocks < blocks:
        raise source.mistake(
            place, f"{other.name!r} has only {other.blocks} blocks for these {blocks} to follow."
        )
    if other.lineups != lineups:
        raise source.mistake(
            place, f"{other.name!r} plays each block with {other.lineups} line-ups, and this with {lineups}."
        )
    return other.name
