"""Reads a study's rules and scenario files, which decide its conditions' names and its roles."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dealhall.base.errors import UserError
from dealhall.base.sources import KeyPath, Source
from dealhall.market.game import Game, Rules
from dealhall.protocol.registry import manifest_of
from dealhall.study.file_format import ConditionTable, StudyTable
from dealhall.study.scenarios import read_scenarios, scenario_files

_LONGEST_CASE = 70


class Draft(NamedTuple):
    """A condition before it has agents. One table of the file gives a draft for each of its cases."""

    name: str
    suffix: str  # What its case adds to the name of its table.
    key_path: KeyPath
    table: ConditionTable
    rules: Rules


def read_drafts(
    source: Source, top: StudyTable, game: type[Game], folder: Path
) -> tuple[Sequence[str], list[Draft]]:
    """The study's roles, and its drafts."""
    shared = _with_scenarios(source, ("rules",), top.rules, game, folder)
    _rules(source, ("rules",), shared, game)
    drafts: dict[str, Draft] = {}
    for index, raw in enumerate(top.conditions or [{}]):
        key_path = ("conditions", index) if top.conditions else ()
        table = source.validate(ConditionTable, raw, key_path)
        here = (*key_path, "rules")
        rules = _rules(source, here, shared | _with_scenarios(source, here, table.rules, game, folder), game)
        try:
            cases = game.by_case(rules)
        except ValueError as error:
            raise source.error(here, str(error)) from None
        for case, (_, own) in zip(_labels([case for case, _ in cases]), cases, strict=True):
            suffix = f"/{case}" * (len(cases) > 1)
            name = case if case and "name" not in table.model_fields_set else table.name + suffix
            if name.casefold() in drafts:
                raise source.error((*key_path, "name"), f"There is already a condition named {name!r}.")
            drafts[name.casefold()] = Draft(name, suffix, key_path, table, own)
    roles, played = game.with_roles([draft.rules for draft in drafts.values()])
    return roles, [one._replace(rules=rules) for one, rules in zip(drafts.values(), played, strict=True)]


def _labels(cases: Sequence[str]) -> list[str]:
    """Each is its own, on one line, and no formula to a spreadsheet."""
    labels: dict[str, str] = {}
    for case in cases:
        words = "".join(letter if letter.isprintable() else " " for letter in case).lstrip("=+-@ ")
        label = stem = words[:_LONGEST_CASE].strip() or "case" * bool(case)
        number = 1
        while label.casefold() in labels:
            label = f"{stem} ({(number := number + 1)})"
        labels[label.casefold()] = label
    return list(labels.values())


def secret_files(source: Source, top: StudyTable, game: str, folder: Path) -> tuple[Path, ...]:
    tables = [top.rules, *(table.get("rules") for table in top.conditions)]
    names = [name for rules in tables if isinstance(rules, dict) for name in _scenario_files(rules)]
    files = [file.resolve() for name in names for file in scenario_files(Path(name), game, folder)]
    return *[source.path.resolve()] * source.path.is_file(), *files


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
            read = read_scenarios(Path(file), game.public.name, playing=True, folder=folder)
        except UserError as mistake:
            raise source.error((*key_path, "scenarios"), str(mistake)) from None
        found += [scenario.model_dump() for scenario in read.found]
    return rules | {"scenarios": found}


def _rules(source: Source, key_path: KeyPath, given: dict[str, Any], game: type[Game]) -> Rules:
    rules = source.validate(game.rules_type, given, key_path)
    if given.get("scenarios") and (unused := [key for key in given if key in rules.for_drawing]):
        raise source.error(key_path, f"{unused[0]} would have no effect: the scenarios bring their own.")
    return rules
