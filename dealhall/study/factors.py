"""Reads a study's [factors], and crosses them with one table of its [[conditions]]."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel
from pydantic_core import ErrorDetails

from dealhall.base.errors import UserError, suggest
from dealhall.base.sources import KeyPath, Source, dotted
from dealhall.journal.settings import check_label
from dealhall.journal.study import Factor, Level, level_in_words
from dealhall.market.game import Game
from dealhall.study.agents import AgentEntries, options_of
from dealhall.study.file_format import MOST_CELLS, MOST_LEVELS, WHERE_KEYS_BELONG, ConditionTable
from dealhall.study.rosters import EVERYONE

_OF_A_CONDITION = ("episodes", "seed")
_NOT_OF_A_LEVEL = ("name", "after", "blocks")
_DEPTHS = {"rules": 2, "seats": 2, "agents": 2, "options": 3}  # At which a condition's settings are.
_NAMED_LEVELS = "give each level a name and a table, as in short = { rules = { turns = 6 } }"


class Setting(NamedTuple):
    """One value of a condition's table."""

    key: tuple[str, ...]
    value: Any
    origin: KeyPath


class Declared(NamedTuple):
    name: str
    key_path: KeyPath
    levels: list[tuple[Level, list[Setting]]]

    @property
    def factor(self) -> Factor:
        return Factor(name=self.name, levels=[level for level, _ in self.levels])


class Cell(NamedTuple):
    """A table of [[conditions]] at one level of each factor."""

    levels: dict[str, Level]
    raw: dict[str, Any]
    source: Source


class FactorReader:
    def __init__(
        self, source: Source, game: type[Game], roles: Sequence[str], entries: AgentEntries, folder: Path
    ) -> None:
        self._source, self._roles, self._entries = source, roles, entries
        self._rules = list(game.rules_type.model_fields)
        uses = {entry.entrant.use for entry in entries if entry.entrant.use}
        self._options = {use: options_of(use, folder) or [] for use in uses}

    def read(self, given: dict[str, Any]) -> list[Declared]:
        found: dict[str, Declared] = {}
        for one in (one for key, value in given.items() for one in self._declared(key, value)):
            if found.setdefault(one.name.casefold(), one) is not one:
                raise self._source.error(one.key_path, f"There is already a factor named {one.name!r}.")
        if (cells := math.prod(len(one.levels) for one in found.values())) > MOST_CELLS:
            raise self._source.error(
                ("factors",), f"These levels cross in {cells:,} ways, and a study may have {MOST_CELLS}."
            )
        return list(found.values())

    def _declared(self, key: str, given: Any) -> Iterator[Declared]:
        here: KeyPath = ("factors", key)
        kinds = {type(one) for one in given.values()} if isinstance(given, dict) else None
        if isinstance(given, list):
            yield self._listed(key, here, given, self._keys_of(key, here))
        elif kinds == {list}:
            names = [name for entry in self._entries for name in (entry.entrant.name, entry.family)]
            if key == "rules":
                raise self._source.error(here, f"Write a rule by itself, as in {next(iter(given))} = [...].")
            agent = self._source.choose(here, key, names, "agent")
            for option, values in given.items():
                keys = [("options", agent, option)]
                yield self._listed(f"{agent}_{option}", (*here, option), values, keys)
        elif kinds == {dict}:
            levels = [(name, self._settings((*here, name), table)) for name, table in given.items()]
            yield self._checked(key, here, levels)
        else:
            raise self._source.error(here, f"List its levels in [brackets], or {_NAMED_LEVELS}.")

    def _keys_of(self, name: str, here: KeyPath) -> list[tuple[str, ...]]:
        """What a bare name sets. Only an agent that is known to have the option gets it, or a misspelt
        rule would be taken for an option and change nothing.
        """
        having = [e.family for e in self._entries if name in self._options.get(e.entrant.use or "", ())]
        if name in self._rules:
            return [("rules", name)]
        if name in _OF_A_CONDITION:
            return [(name,)]
        if roles := [role for role in self._roles if role.casefold() == name.casefold()]:
            return [("agents", roles[0])]
        if having:
            return [("options", agent, name) for agent in dict.fromkeys(having)]
        if name in WHERE_KEYS_BELONG:
            raise self._source.error(here, f"It is no factor. It belongs {WHERE_KEYS_BELONG[name]}.")
        known = [*self._rules, *self._roles, *(key for keys in self._options.values() for key in keys)]
        raise self._source.error(
            here,
            f"There is no rule, role or option {name!r}. {suggest(name, dict.fromkeys(known))} "
            f"For an option of one agent, write AGENT.{name} = [...].",
        )

    def _listed(
        self, name: str, here: KeyPath, values: list[Any], keys: Sequence[tuple[str, ...]]
    ) -> Declared:
        if any(type(value) not in (str, int, float, bool) for value in values):
            raise self._source.error(here, f"A listed level is one word or number. Or {_NAMED_LEVELS}.")
        levels = [
            (value, [Setting(key, [value] if key[0] == "agents" else value, here) for key in keys])
            for value in values
        ]
        return self._checked(name, here, levels)

    def _settings(self, here: KeyPath, table: dict[str, Any]) -> list[Setting]:
        for key in (key for key in table if key in _NOT_OF_A_LEVEL):
            raise self._source.error((*here, key), "A level cannot set it. It belongs under [[conditions]].")
        for key in (key for key in table if key in self._rules and key not in ConditionTable.model_fields):
            raise self._source.error((*here, key), f"It is a rule, so write rules.{key} = ...")
        self._source.validate(ConditionTable, table, here)
        return list(_settings_in(table, here))

    def _checked(self, name: str, here: KeyPath, levels: list[tuple[Level, list[Setting]]]) -> Declared:
        source = self._source
        if not 2 <= len(levels) <= MOST_LEVELS:
            raise source.error(here, f"A factor has from 2 to {MOST_LEVELS} levels, not {len(levels)}.")
        try:
            name = check_label(name)
            levels = [(check_label(one) if isinstance(one, str) else one, sets) for one, sets in levels]
        except ValueError as error:
            raise source.error(here, f"{error} For such a value, {_NAMED_LEVELS}.") from None
        values = [level for level, _ in levels]
        words = [level_in_words(level).casefold() for level in values]
        for index, level in enumerate(values):
            if isinstance(level, float) and not math.isfinite(level):
                raise source.error(here, f"A level must be a finite number, not {level}.")
            if level in values[:index] or words[index] in words[:index]:
                raise source.error(here, f"The level {level_in_words(level)!r} is given twice.")
        for setting in (one for _, sets in levels for one in sets if one.key[0] == "options"):
            for entrant, _, family, *_ in self._entries:
                meant = setting.key[1].casefold() in (EVERYONE, entrant.name.casefold(), family.casefold())
                if meant and any(setting.key[-1] in options for options in entrant.replicates):
                    raise source.error(
                        setting.origin, f"The replicates of {family} set {setting.key[-1]!r} as well."
                    )
        return Declared(name, here, levels)


def _settings_in(table: dict[str, Any], origin: KeyPath, key: tuple[str, ...] = ()) -> Iterator[Setting]:
    for word, value in table.items():
        own = (*key, word)
        if isinstance(value, dict) and len(own) < _DEPTHS.get(own[0], 1):
            yield from _settings_in(value, origin, own)
        else:
            yield Setting(own, value, (*origin, *own))


def _collide(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    return all(
        a.casefold() == b.casefold() or EVERYONE in (a, b) for a, b in zip(first, second, strict=False)
    )


def cells(
    source: Source, key_path: KeyPath, raw: dict[str, Any], factors: Sequence[Declared]
) -> Iterator[Cell]:
    """The last factor varies fastest. With no factors, the one cell is the table itself."""
    if not factors:
        yield Cell({}, raw, source)
        return
    source.validate(ConditionTable, raw, key_path)
    own = list(_settings_in(raw, key_path))
    for chosen in product(*(factor.levels for factor in factors)):
        settings = list(own)
        for _, added in chosen:
            for new, old in product(added, settings):
                if _collide(new.key, old.key):
                    raise source.error(
                        new.origin, f"{dotted(old.origin)} sets {dotted(new.key)} too. Set it in one place."
                    )
            settings += added
        merged: dict[str, Any] = {}
        for key, value, _ in settings:
            table = merged
            for word in key[:-1]:
                table = table.setdefault(word, {})
            table[key[-1]] = value
        levels = {factor.name: level for factor, (level, _) in zip(factors, chosen, strict=True)}
        yield Cell(levels, merged, _CellSource(source, key_path, settings[len(own) :], levels))


def cell_name(levels: dict[str, Level]) -> str:
    return " ".join(f"{name}={level_in_words(level)}" for name, level in levels.items())


class _CellSource(Source):
    """Places a mistake in a crossed condition at the level that brought it."""

    def __init__(
        self, source: Source, key_path: KeyPath, settings: Sequence[Setting], levels: dict[str, Level]
    ) -> None:
        super().__init__(source.path, source.data)
        self._source, self._depth, self._settings, self._levels = source, len(key_path), settings, levels

    def error(self, key_path: KeyPath, message: str) -> UserError:
        key = key_path[self._depth :]
        for one in self._settings:
            if key[: len(one.key)] == one.key:
                return self._source.error(one.origin, message)
        near = [one.origin[:2] for one in self._settings if key and one.key[: len(key)] == key]
        return self._source.error(near[0] if near else key_path, f"With {cell_name(self._levels)}: {message}")

    def _explain(self, error: ErrorDetails, model: type[BaseModel], place: KeyPath) -> str:
        return self._source._explain(error, model, place)
