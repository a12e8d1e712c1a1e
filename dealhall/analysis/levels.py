"""Gives any table that names a condition a column for each of the study's factors, with its level."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from dealhall.analysis.table_format import Columns, ResultTable, Row, Source
from dealhall.journal.study import Study, level_in_words


def level_columns(study: Study) -> dict[str, type]:
    """The prefix keeps a factor such as `model` or `turns` apart from a table's own column of that name.

    A level is text, spelt as in the condition's name and the table of effects, so that they all join.
    """
    return {f"factor_{factor.name}": str for factor in study.factors}


def levels_by_condition(study: Study) -> dict[str, Row]:
    return {
        condition.name: {f"factor_{name}": level_in_words(level) for name, level in condition.levels.items()}
        for condition in study.conditions
    }


def with_levels(table: ResultTable[Source], study: Study) -> ResultTable[Source]:
    """The new columns come last."""
    if not study.factors or "condition" not in table.columns:
        return table
    added, levels = level_columns(study), levels_by_condition(study)

    def columns(source: Source) -> Columns:
        return {**table.columns_of(source), **added}

    def rows(source: Source) -> Iterator[Row | Sequence[Any]]:
        at = list(table.columns_of(source)).index("condition")
        for row in table.rows(source):
            if isinstance(row, dict):
                yield row | levels.get(row["condition"], {})
            else:
                yield *row, *map(levels.get(row[at], {}).get, added)

    return replace(table, rows=rows, more_columns=columns)
