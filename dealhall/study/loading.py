"""Reads a study, built-in or from a file, and fills in everything that it leaves to defaults."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from dealhall.base.errors import UserError, suggest
from dealhall.base.sources import DictSource, KeyPath, Source
from dealhall.base.toml_source import TomlSource
from dealhall.journal.settings import HubSettings, StatisticsSettings
from dealhall.journal.store import FILE
from dealhall.journal.study import Condition, Question, Study
from dealhall.market.game import rules_half
from dealhall.protocol import limits
from dealhall.protocol.registry import built_in_studies, find_game, game_names
from dealhall.study.agent_files.packages import digest
from dealhall.study.agents import read_agents, referee_of, with_weights
from dealhall.study.conditions import ConditionReader
from dealhall.study.drafts import read_drafts, secret_files
from dealhall.study.entries import read_field
from dealhall.study.experiment import with_experiment
from dealhall.study.factors import FactorReader
from dealhall.study.fair_play import warnings, with_own_files
from dealhall.study.file_format import (
    MOST_BLOCKS,
    WHERE_KEYS_BELONG,
    QuestionTable,
    StudyTable,
)
from dealhall.study.pay import with_rates_by_side
from dealhall.study.people import HUB_DEFAULTS, read_people
from dealhall.study.preflight import prepare, prepared
from dealhall.study.scenarios import refuse_as_study
from dealhall.study.stand_ins import StandInReader


@dataclass(frozen=True)
class LoadedStudy:
    """What belongs to this machine and this file stays out of the study, and so out of a run's identity."""

    study: Study
    title: str
    name: str
    folder: Path  # Agents' files are found from here, and their processes start here.
    secrets: tuple[Path, ...] = ()  # The study's file and its scenarios', which no agent may see.
    notes: tuple[str, ...] = ()  # What its host should know before it is played.
    command: tuple[str, ...] = ()  # As the journal's header keeps them, for whoever would repeat the run.
    digest: str = ""

    def hiding(self, *paths: Path) -> "LoadedStudy":
        """With more that no agent may see."""
        return replace(self, secrets=(*self.secrets, *paths))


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
    try:
        path = find_study(fspath(study))
        built_in = path in built_in_studies().values()
        loaded = resolve_study(
            TomlSource(path, WHERE_KEYS_BELONG), Path.cwd() if built_in else path.parent, **overrides
        )
        if not path.is_file():  # A pipe cannot be read again.
            return loaded
        blocks = ("--blocks", str(overrides["blocks"])) if overrides.get("blocks") else ()
        command = "run", path.stem if built_in else path.name, *blocks
        return replace(loaded, command=command, digest="" if built_in else digest(path))
    except UserError:
        if str(study).casefold() not in built_in_studies():
            refuse_as_study(Path(study))
        raise


def resolve_study(
    source: Source,
    folder: Path,
    *,
    seed: int | None = None,
    blocks: int | None = None,
    token_budget: int | None = None,
    begun: Study | None = None,
    unfit: Mapping[str, str] | None = None,
) -> LoadedStudy:
    """The keywords override the file's. With no seed, it takes that of the run `begun`, or a secret one."""
    folder = folder.resolve()
    for name, value, least, most in (("seed", seed, 0, limits.INTEGER), ("blocks", blocks, 1, MOST_BLOCKS)):
        if value is not None and not (type(value) is int and least <= value <= most):
            raise UserError(f"{name} must be a whole number from {least} to {most:,}, not {value!r:.80}.")
    top = source.validate(StudyTable, source.data, ())
    game = rules_half(find_game(top.game) or source.choose(("game",), top.game, game_names(), "game"))
    roles, drafts = read_drafts(source, top, game, folder)
    field = read_field(source, top.agents, folder, begun, unfit or {})
    listed = read_agents(source, top.agents, game.public, roles, folder, field.entrants)
    factors = []
    if top.factors:  # They are read by the roles and agents, and a level's case may then rename the roles.
        factors = FactorReader(source, game, roles, listed, folder).read(top.factors)
        before, (roles, drafts) = roles, read_drafts(source, top, game, folder, factors)
        listed = (
            listed
            if roles == before
            else read_agents(source, top.agents, game.public, roles, folder, field.entrants)
        )
    choosing = StandInReader(source, game, roles, folder, begun)
    built_in, standing_in = choosing.choose((top.people or {}).get("stand_in", {}), listed)
    hidden = (*secret_files(source, top, drafts, game.public.name, folder), *field.secrets(folder))
    playing = [*(entry for entry in listed if not entry.stands_in), *standing_in]
    playing, notes = with_own_files(source, playing, folder, hidden, begun)
    entries = [entry for entry in playing if not entry.stands_in]
    given = (top.people or {}) | {"stand_in": built_in} if built_in or top.people else top.people
    people = read_people(source, given, game, roles, entries, begun)
    seed = top.seed if seed is None else seed
    if seed is None:
        seed = begun.seed if begun else secrets.randbits(53)
    reader = ConditionReader(game, roles, entries, folder)
    conditions: dict[str, Condition] = {}
    for draft in drafts:
        conditions[draft.name] = reader.read(draft, seed, blocks, conditions)
    agents = [
        with_weights(source, prepare(source, entrant, game.public.name, conditions, folder), options, folder)
        for entrant, *_ in entries
        if (options := [c.options_of(entrant) for c in conditions.values() if c.has(entrant)])
    ]
    agents += referee_of(game.public)
    needed = max((kind.move_seconds for entrant in agents if (kind := prepared(entrant.use))), default=0)
    hub: dict[str, Any] = {**HUB_DEFAULTS, **game.event_hub_defaults} if people else {}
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
        left_out=field.left_out,
        stand_ins=[choosing.finish(entry, listed) for entry in playing if entry.stands_in],
        conditions=list(conditions.values()),
        questions=[
            _question(source, ("questions", index), raw, list(conditions.values()))
            for index, raw in enumerate(top.questions)
        ],
    )
    study = with_experiment(source, study, factors, top.measures)
    study, name = with_rates_by_side(source, study), source.path.stem
    return LoadedStudy(
        study, top.title or name, name, folder, hidden, (*field.notes, *notes, *warnings(study))
    )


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
