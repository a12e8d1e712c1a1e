"""Reads a study's rules and scenario files, which decide its conditions' names and its roles."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dealhall.base.errors import UserError
from dealhall.base.sources import KeyPath, Source
from dealhall.journal.study import Level, Stratum
from dealhall.market.game import Game, Rules
from dealhall.protocol.registry import manifest_of
from dealhall.study.factors import Cell, Declared, cell_name, cells
from dealhall.study.file_format import MOST_CROSSED_CONDITIONS, ConditionTable, StudyTable
from dealhall.study.scenarios import read_scenarios, scenario_files

_LONGEST_CASE = 70


class Draft(NamedTuple):
    """A condition before it has agents. One table of the file gives one for each case at each level."""

    name: str
    suffix: str  # What its levels and its case add to the name of its table.
    source: Source
    key_path: KeyPath
    table: ConditionTable
    rules: Rules
    levels: dict[str, Level]
    stratum: Stratum


def read_drafts(
    source: Source, top: StudyTable, game: type[Game], folder: Path, factors: Sequence[Declared] = ()
) -> tuple[Sequence[str], list[Draft]]:
    """The study's roles, and its drafts."""
    shared = _with_scenarios(source, ("rules",), top.rules, game, folder)
    _rules(source, ("rules",), shared, game)
    drafts: dict[str, Draft] = {}
    for index, raw in enumerate(top.conditions or [{}]):
        key_path = ("conditions", index) if top.conditions else ()
        first: set[str] = set()
        for cell in cells(source, key_path, raw, factors):
            own = list(_by_case(cell, key_path, shared, game, folder))
            cases = {draft.stratum.case for draft in own}
            if cases != (first := first or cases):
                raise cell.source.error(
                    (*key_path, "rules"), "Every level must play the same cases, or else one case each."
                )
            for draft in own:
                if drafts.setdefault(draft.name.casefold(), draft) is not draft:
                    message = f"There is already a condition named {draft.name!r}."
                    raise source.error((*key_path, "name"), message)
            if factors and len(drafts) > MOST_CROSSED_CONDITIONS:
                raise source.error(
                    ("factors",),
                    f"With its conditions and cases, these make over {MOST_CROSSED_CONDITIONS:,} conditions.",
                )
    roles, played = game.with_roles([draft.rules for draft in drafts.values()])
    return roles, [one._replace(rules=rules) for one, rules in zip(drafts.values(), played, strict=True)]


def _by_case(
    cell: Cell, key_path: KeyPath, shared: dict[str, Any], game: type[Game], folder: Path
) -> Iterator[Draft]:
    source, here = cell.source, (*key_path, "rules")
    table = source.validate(ConditionTable, cell.raw, key_path)
    rules = _rules(source, here, shared | _with_scenarios(source, here, table.rules, game, folder), game)
    try:
        cases = game.by_case(rules)
    except ValueError as error:
        raise source.error(here, str(error)) from None
    levels, several = cell_name(cell.levels), len(cases) > 1
    for case, (_, own) in zip(_labels([case for case, _ in cases]), cases, strict=True):
        suffix = f" {levels}" * bool(levels) + f"/{case}" * several
        unnamed = suffix.lstrip() if levels else case
        name = unnamed if unnamed and "name" not in table.model_fields_set else table.name + suffix
        stratum = Stratum(table=table.name, case=case * several)
        yield Draft(name, suffix, source, key_path, table, own, cell.levels, stratum)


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


def secret_files(
    source: Source, top: StudyTable, drafts: Sequence[Draft], game: str, folder: Path
) -> tuple[Path, ...]:
    tables = [top.rules, *(draft.table.rules for draft in drafts)]
    names = dict.fromkeys(name for rules in tables for name in _scenario_files(rules))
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
