"""Reads cases: spreadsheets, TOML files, and Genius and GeniusWeb folders."""

import warnings
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from dealhall.analysis.importers.cases import CaseFacts
from dealhall.base.errors import UserError
from dealhall.games.bargain.rules.case import Case, Side
from dealhall.games.bargain.scenarios import genius, geniusweb, table, toml_case
from dealhall.journal.store import FILE
from dealhall.protocol.games import Facts
from dealhall.study.scenarios import ScenarioPath, ScenarioReader, Solution, visible

_SHEETS = (".csv", ".tsv", ".xlsx", ".xlsm")
_UNREAD_SHEETS = (".xls", ".ods", ".numbers")  # Known, so that the refusal can say what to do.
_DEEPEST = 8
_MOST_FOLDERS = 20_000


class _Reader(ScenarioReader):
    layout = (
        "A case to bargain over is a spreadsheet, a TOML file with [sides] or a table, "
        "or a Genius or GeniusWeb folder."
    )
    suffixes = (*_SHEETS, ".toml", ".xml")
    built_in = {  # noqa: RUF012
        path.stem: path for path in sorted(Path(__file__).parents[1].glob("cases/*.toml"))
    }

    def recognises(self, given: ScenarioPath) -> bool:
        path, suffix = given.path, given.path.suffix.casefold()
        if path.is_dir():
            return any(map(_is_part, visible(path)))
        if suffix == ".toml":
            return toml_case.is_case(path)
        return (
            suffix in (*_SHEETS, *_UNREAD_SHEETS)
            or _is_part(path)
            or (suffix == ".txt" and table.is_headed(path))
        )

    def read(self, given: ScenarioPath, *, playing: bool) -> list[Case]:
        path = given.path.parent if _is_part(given.path) else given.path
        if path.is_dir():
            kind = genius if any(map(genius.is_genius, visible(path))) else geniusweb
            return [kind.read_folder(path)]
        return [toml_case.read_case(path)] if path.suffix.casefold() == ".toml" else table.read_cases(path)

    def solve(self, scenario: Case) -> Solution:
        from dealhall.games.bargain.analysis.solution import solve_case  # It loads NumPy.

        return Solution(*solve_case(scenario))

    def case_facts(self, scenario: Case) -> CaseFacts:
        issues = scenario.model_dump(include={"issues"})["issues"]
        return CaseFacts(issues, {side.name: _scored(side) for side in scenario.sides})

    def within(self, folder: Path) -> list[Path]:
        """At any depth. A sheet that a TOML case takes its table from is no case of its own."""
        found = list(_cases_below(folder, 0, count()))
        tables = {file.resolve() for path in found for file in _table_of(path)}
        return [path for path in found if path.resolve() not in tables and _counts_as_a_case(path)]

    def other_files(self, path: Path) -> list[Path]:
        if _is_part(path):
            return list(filter(_is_part, visible(path.parent)))
        is_collection = path.is_dir() and not self.recognises(ScenarioPath(path))
        return [file for one in (self.within(path) if is_collection else [path]) for file in _table_of(one)]


def _scored(side: Side) -> Facts:
    if side.bonuses:
        return {}
    scores = {
        issue: points if isinstance(points, dict) else {str(value): worth for value, worth in points}
        for issue, points in side.points.items()
    }
    return {"scores": scores, "threshold": side.no_deal}


def _is_part(path: Path) -> bool:
    """Of a folder that is one case."""
    return genius.is_genius(path) or geniusweb.is_geniusweb(path)


def _counts_as_a_case(path: Path) -> bool:
    if path.is_dir() or path.suffix.casefold() not in _SHEETS or table.is_headed(path):
        return True
    warnings.warn(
        f"{path} is passed over. In a folder, a case's header needs `issue` and `option`.", stacklevel=1
    )
    return False


def _table_of(path: Path) -> list[Path]:
    file = path.suffix.casefold() == ".toml" and path.is_file() and toml_case.table_file(path)
    return [file] if file else []


def _cases_below(folder: Path, depth: int, opened: Iterator[int]) -> Iterator[Path]:
    if depth > _DEEPEST or next(opened) > _MOST_FOLDERS:
        raise UserError(
            f"Cases are looked for {_DEEPEST} folders deep, in {_MOST_FOLDERS:,} folders at most, "
            f"and {folder} is past that. Name a folder nearer to them."
        )
    entries = visible(folder)
    if depth and any(map(_is_part, entries)):
        yield folder
        return
    for path in entries:
        suffix = path.suffix.casefold()
        if path.is_dir():
            if not (path / FILE).exists():  # A run's results are tables too.
                yield from _cases_below(path, depth + 1, opened)
        elif (suffix == ".toml" and toml_case.is_case(path)) or suffix in _SHEETS:
            yield path


SCENARIOS = _Reader()
