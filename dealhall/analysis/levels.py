"""Gives any table that names a condition a column for each of the study's factors, with its level."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from dealhall.analysis.csv_cells import as_json
from dealhall.analysis.table_format import NESTED, Columns, ResultTable, Row, Source, type_of
from dealhall.journal.study import Study


def _levels(study: Study) -> dict[str, dict[str, Any]]:
    """By factor, and then by condition."""
    found: dict[str, dict[str, Any]] = {}
    for condition in study.conditions:
        for factor, level in getattr(condition, "levels", {}).items():
            found.setdefault(factor, {})[condition.name] = level
    return found


def _names(factors: Collection[str], taken: Collection[str]) -> dict[str, str]:
    """By factor, its column, which never takes the place of one of the table's own."""
    names: dict[str, str] = {}
    for factor in factors:
        name = factor
        while name in taken or name in names.values() or (name != factor and name in factors):
            name += "_level"
        names[factor] = name
    return names


def with_levels(table: ResultTable[Source], study: Study) -> ResultTable[Source]:
    """The new columns come last."""
    levels = _levels(study)
    if not levels or "condition" not in table.columns:
        return table
    kinds = {factor: type_of(given.values()) for factor, given in levels.items()}
    for factor in (factor for factor, kind in list(kinds.items()) if kind in (str, NESTED)):
        kinds[factor] = str
        levels[factor] = {
            c: one if isinstance(one, str) else as_json(one) for c, one in levels[factor].items()
        }

    def columns(source: Source) -> Columns:
        own = table.columns_of(source)
        return {**own, **{name: kinds[factor] for factor, name in _names(levels, own).items()}}

    def rows(source: Source) -> Iterator[Row | Sequence[Any]]:
        own = list(table.columns_of(source))
        names, at = _names(levels, own), own.index("condition")
        for row in table.rows(source):
            if isinstance(row, dict):
                yield row | {names[factor]: given.get(row["condition"]) for factor, given in levels.items()}
            else:
                yield *row, *(given.get(row[at]) for given in levels.values())

    return replace(table, rows=rows, more_columns=columns)
