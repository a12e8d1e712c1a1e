"""Reads a study, built-in or from a file, and settles everything that it leaves to defaults."""

import math
import secrets
from pathlib import Path
from typing import Any

from dealhall.analysis.method import Method
from dealhall.broker.journal import FILE
from dealhall.broker.plan import Settings
from dealhall.market.game import Game, Rules, rules_half
from dealhall.mistake import Mistake, suggest
from dealhall.protocol.games import GAMES
from dealhall.tournament.entrants import read_field, referee_of, with_weights
from dealhall.tournament.fair_play import fair_lineups, warnings, with_own_files
from dealhall.tournament.people import HUB_DEFAULTS, check_condition, read_people
from dealhall.tournament.preparation import prepare, prepared
from dealhall.tournament.rosters import Roster, headcount, read_roster, read_seats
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


def load_study(word: str | Path, **overrides: Any) -> LoadedStudy:
    """It takes the keywords of `settle`."""
    path = find_study(word)
    folder = Path.cwd() if path in BUILT_IN.values() else path.parent
    return settle(TomlSource(path), folder, **overrides)


def settle(
    source: TomlSource,
    folder: Path,
    *,
    seed: int | None = None,
    blocks: int | None = None,
    token_budget: int | None = None,
    begun: Study | None = None,
) -> LoadedStudy:
    """The keywords override the file's. With no seed, it takes that of the run `begun`, or a secret one."""
    folder = folder.resolve()
    top = source.validate(StudyTable, source.data, ())
    game = rules_half(GAMES.find(top.game) or source.choose(("game",), top.game, GAMES.names(), "game"))
    shared = _with_scenarios(source, ("rules",), top.rules, game, folder)
    _rules(source, ("rules",), shared, game)
    field = read_field(source, top.agents, game.public, folder)
    hidden = _secret_files(source, top, folder)
    field, notes = with_own_files(source, field, folder, hidden)
    if begun and not any(one.owner for one in begun.agents):  # Its blocks were planned without owners.
        field = [one._replace(entrant=one.entrant.model_copy(update={"owner": None})) for one in field]
    people = read_people(source, top.people, game, field)
    # Programs play 30 blocks of 12 episodes unless told otherwise. People play one episode in each role.
    usual = {"blocks": len({e.role for e, *_ in field if e.human}), "episodes": 1} if people else {}
    seed = top.seed if seed is None else seed
    if seed is None:
        seed = begun.seed if begun else secrets.randbits(53)

    conditions: dict[str, Condition] = {}
    for index, raw in enumerate(top.conditions or [{}]):
        place = ("conditions", index) if top.conditions else ()
        table = source.validate(ConditionTable, usual | raw, place)
        if table.name.casefold() in map(str.casefold, conditions):
            raise source.mistake((*place, "name"), f"There is already a condition named {table.name!r}.")
        own = _with_scenarios(source, (*place, "rules"), table.rules, game, folder)
        rules = _rules(source, (*place, "rules"), shared | own, game)
        roster = read_roster(source, place, table, game, field, folder)
        seats = read_seats(
            source, (*place, "seats") if place else ("agents",), table, game, rules, headcount(roster, field)
        )
        roster = {role: roster[role] for role in seats}
        if people:
            check_condition(source, place, table, roster, field)
        condition = Condition(
            name=table.name,
            seed=seed if table.seed is None else table.seed,
            blocks=blocks or table.blocks,
            episodes=table.episodes,
            seats=seats,
            lineups=_lineups(source, (*place, "lineups"), table.lineups, seats, roster),
            roster=roster,
            rules=rules.model_dump(),
            self_play=table.self_play,
        )
        lineups = condition.lineups
        if not people:
            entrants = [entered.entrant for entered in field]
            lineups = fair_lineups(source, place or ("agents",), game.public.name, entrants, condition)
        after = _after(source, (*place, "after"), table.after, condition.blocks, lineups, conditions)
        conditions[table.name] = condition.model_copy(update={"lineups": lineups, "after": after})
    agents = [
        with_weights(source, prepare(source, entrant, game.public.name, conditions, folder), options, folder)
        for entrant, *_ in field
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
            Settings, hub | ({"token_budget": token_budget} if token_budget else {}), ("hub",)
        ),
        statistics=source.validate(Method, top.statistics, ("statistics",)),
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


def _secret_files(source: TomlSource, top: StudyTable, folder: Path) -> tuple[Path, ...]:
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
    source: TomlSource, place: Place, rules: dict[str, Any], game: type[Game], folder: Path
) -> dict[str, Any]:
    """Scenario files are read into the rules, so that the journal holds them."""
    if "scenarios" not in game.rules_type.model_fields or not (files := _scenario_files(rules)):
        return rules
    from dealhall.scenarios import read_scenarios

    found = []
    for file in files:
        try:
            read = read_scenarios(folder / file, playing=True)
            if read.game != game.public.name:
                raise Mistake(f"{file} is for the {read.game} game.")
        except Mistake as mistake:
            raise source.mistake((*place, "scenarios"), str(mistake)) from None
        found += [scenario.model_dump() for scenario in read.found]
    return rules | {"scenarios": found}


def _rules(source: TomlSource, place: Place, given: dict[str, Any], game: type[Game]) -> Rules:
    rules = source.validate(game.rules_type, given, place)
    if given.get("scenarios") and (unused := [key for key in given if key in rules.for_drawing]):
        raise source.mistake(place, f"{unused[0]} would have no effect: the scenarios bring their own.")
    return rules


def _lineups(source: TomlSource, place: Place, word: str, seats: dict[str, int], roster: Roster) -> int:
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
