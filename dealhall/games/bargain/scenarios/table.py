"""Reads a payoff table from a spreadsheet: an issue, an option, and a column of points for each side."""

import math
import re
import unicodedata
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from dealhall.base.cell_numbers import is_number, read_numbers
from dealhall.base.cells import Cell, Sheet, read_sheets
from dealhall.base.errors import UserError
from dealhall.base.sources import Source
from dealhall.games.bargain.public.issues import Number
from dealhall.games.bargain.rules.case import LARGEST, MOST_ISSUES, MOST_OPTIONS, MOST_SIDES, Case
from dealhall.games.bargain.scenarios.header import (
    Header,
    find_header,
    fit,
    has_second_row,
    side_columns,
    words,
)

_LONGEST_NAME = 200
_LAYOUT = "A payoff table has a row such as: issue, option, Buyer, Seller."
_SURELY_NO_DEAL = re.compile(r"(.* )?(no ?deal|batna)( .*)?")
_NO_DEAL = re.compile(
    rf"{_SURELY_NO_DEAL.pattern}|(no agreement|impasse|disagreement|walk ?away"
    r"|reserv(ation|ed)|outside option)"
    r"( (value|points?|price|payoff))?|keine einigung|sin acuerdo|pas d accord"
)
_TOTAL = re.compile(r"(grand |sub ?)?(totals?|sum|summe|gesamt)( (points|score|possible))*")
_SUMMARY = re.compile(
    rf"{_TOTAL.pattern}|(max(imum)?|min(imum)?|best|worst|average|mean|highest|lowest|total)( .*)?"
    r"|.* (sub)?total"
)


@dataclass
class Table:
    title: str  # Of its sheet.
    sides: list[str]
    points: dict[str, dict[str, list[Number]]] = field(default_factory=dict)  # By issue, option and side.
    no_deal: list[Number] | None = None


def is_headed(path: Path) -> bool:
    """Whether it says "issue" and "option", which sets it apart from other sheets in a folder."""
    return any(fit(sheet)[0] == 2 for sheet in read_sheets(path, fit))


def read_cases(path: Path) -> list[Case]:
    tables, cases = read_tables(path), []
    for table in tables:
        sides = [
            {
                "name": name,
                "points": {
                    issue: {option: numbers[at] for option, numbers in options.items()}
                    for issue, options in table.points.items()
                },
                "no_deal": table.no_deal[at] if table.no_deal else 0,
            }
            for at, name in enumerate(table.sides)
        ]
        issues = {issue: {"options": list(options)} for issue, options in table.points.items()}
        name = path.stem + f": {table.title}" * (len(tables) > 1)
        cases.append(
            Source(path).validate(Case, {"id": name[:_LONGEST_NAME], "issues": issues, "sides": sides})
        )
    return cases


def read_tables(path: Path) -> list[Table]:
    """One for each sheet that has one. Where every sheet has a single side, they are joined."""
    if path.suffix.casefold() in (".xls", ".ods", ".numbers"):
        raise UserError(f"{path} is a kind of spreadsheet that is not read. Save it as .xlsx or CSV.")
    headed = [(sheet, header) for sheet in read_sheets(path, fit) if (header := find_header(sheet))]
    if not headed:
        raise UserError(f"{path} has no header with the words 'issue' and 'option'. {_LAYOUT}")
    most = max(header.known_words for _, header in headed)
    readers = [_Reader(sheet, header) for sheet, header in headed if header.known_words == most]
    if whole := [reader for reader in readers if len(reader.sides) > 1]:
        return [reader.read() for reader in whole]
    if len(single := [reader for reader in readers if reader.sides]) > 1:
        return [_joined(single)]
    sheet, header = (first := (single or readers)[0]).sheet, first.header
    raise sheet.error(
        sheet.cell(header.row, header.issue),
        f"Two or more sides need a column of points here, and {'one' if single else 'none'} has. {_LAYOUT}",
    )


def _joined(readers: list["_Reader"]) -> Table:
    tables = [reader.read() for reader in readers]
    offered = [{(issue, option) for issue in one.points for option in one.points[issue]} for one in tables]
    for reader, own in zip(readers, offered, strict=True):
        if odd := own ^ offered[0]:
            issue, option = min(odd)
            raise reader.sheet.error(
                None,
                f"Only one of this sheet and {tables[0].title!r} has the option {option!r} of {issue!r}.",
            )
    points = {
        issue: {option: [one.points[issue][option][0] for one in tables] for option in options}
        for issue, options in tables[0].points.items()
    }
    no_deal = [one.no_deal[0] if one.no_deal else 0 for one in tables]
    given = any(one.no_deal for one in tables)
    return Table("", [one.sides[0] for one in tables], points, no_deal if given else None)


class _Reader:
    def __init__(self, sheet: Sheet, header: Header) -> None:
        self.sheet, self.header = sheet, header
        last = header.row + has_second_row(sheet, header)
        heading = self._labels(header.row)
        self._rows = [row for row in sheet.rows if row > last and self._labels(row) != heading]
        self.sides = side_columns(sheet, header, self._rows)
        if len(self.sides) > MOST_SIDES:
            raise sheet.error(self.sides[MOST_SIDES], f"A case may have {MOST_SIDES} sides.")
        for row in (row for row in sheet.rows if row > last and self._labels(row) == heading):
            for side in (side for side in self.sides if side.row == header.row):
                if words(cell := sheet.cell(row, side.column)) != words(side):
                    raise sheet.error(
                        cell, f"This header differs from the first, which has {side.text!r:.80}."
                    )
        self._table = Table(sheet.title, [self._name(side) for side in self.sides])
        self._numbers: dict[Cell, Number] = {}
        self._spellings: dict[str, str] = {}
        self._first_rows: dict[str, int] = {}  # Of each issue.
        self._issue = ""
        self._sums: list[float] = [0] * len(self.sides)  # Of every option so far.
        self._best: dict[str, list[Number]] = {}  # By issue.
        self._totals: list[list[float]] = []  # What a row of sums could have here, once asked for.

    def read(self) -> Table:
        sheet = self.sheet
        columns = {side.column for side in self.sides}
        cells = [cell for row in self._rows for at, cell in sheet.rows[row].items() if at in columns]
        self._numbers = read_numbers(sheet, cells)
        end = max((cell.row for cell in cells if cell.unsaved or is_number(cell)), default=math.inf)
        for row in self._rows:
            if row <= end or not self._is_footnote(row):
                self._read_row(row)
        if not self._table.points:
            raise sheet.error(
                sheet.cell(self.header.row, self.header.option), "There is no option below this."
            )
        self._refuse_stray_issues()
        return self._table

    def _refuse_stray_issues(self) -> None:
        """A misspelt issue, or a last row that is no issue at all, would add its points to every deal."""
        points = self._table.points
        real = [name for name, options in points.items() if len(options) > 1]
        for name in (name for name, options in points.items() if len(options) == 1):
            (numbers,), advice = points[name].values(), ""
            if others := get_close_matches(name, real, n=1, cutoff=0.8):
                advice = f"Is it {others[0]!r}? If not, give it a name that is less alike."
            elif real and any(numbers) and self._first_rows[name] > self._first_rows[real[-1]]:
                advice = (
                    "If this row has the values of no deal, call it No deal, and if it has sums, Total. "
                    "If every deal does earn these points, move it above the other issues."
                )
            if advice:
                cell = self.sheet.cell(self._first_rows[name], self.header.issue)
                raise self.sheet.error(cell, f"The issue {name!r} has one option. {advice}")

    def _is_footnote(self, row: int) -> bool:
        """Of a row below the last number, which could also be an option whose points were forgotten."""
        above, (issue, option) = self._labels(row - 1), self._labels(row)
        if any(self.sheet.cell(row, side.column).text for side in self.sides):
            return not option and not _NO_DEAL.fullmatch(words(self.sheet.cell(row, self.header.issue)))
        follows_points = self._issue and self.sheet.cell(row - 1, self.sides[0].column).text
        return not (option and (follows_points or (all(above) and not issue)))

    def _labels(self, row: int) -> list[str]:
        return [self.sheet.cell(row, at).text.casefold() for at in (self.header.issue, self.header.option)]

    def _read_row(self, row: int) -> None:
        issue, option = (self.sheet.cell(row, at) for at in (self.header.issue, self.header.option))
        cells = [self.sheet.cell(row, side.column) for side in self.sides]
        has_points = any(cell.unsaved or cell in self._numbers for cell in cells)
        if _NO_DEAL.fullmatch(words(issue)) or (not issue.text and _SURELY_NO_DEAL.fullmatch(words(option))):
            if self._table.no_deal:
                raise self.sheet.error(issue if issue.text else option, "There is already a row for no deal.")
            if any(cell.text for cell in cells) or has_points:
                self._table.no_deal = self._points(cells)
            self._issue = ""
        elif option.text:
            if issue.text or not self._is_sum(option, cells):
                self._add_option(issue, option, cells)
        elif not has_points:
            if issue.text and not issue.text.startswith("#"):  # An issue above its options, or a remark.
                self._issue = issue.text
        elif not (_SUMMARY.fullmatch(words(issue)) if issue.text else self._adds_up(cells)):
            raise self.sheet.error(
                option,
                "This row has points and no option. Name one, or begin the row with 'No deal' or 'Total'.",
            )

    def _is_sum(self, option: Cell, cells: list[Cell]) -> bool:
        """Of a row with no issue. "Total" and "Maximum" are also names of options."""
        if _SUMMARY.fullmatch(label := words(option)) and self._adds_up(cells):
            return True
        if _TOTAL.fullmatch(label) or _NO_DEAL.fullmatch(label):
            raise self.sheet.error(
                option,
                f"If {option.text!r:.80} is an option, write its issue beside it. "
                "If not, move it to the column of issues.",
            )
        return False

    def _adds_up(self, cells: list[Cell]) -> bool:
        """To the sum of all options so far, of this issue's, or of each issue's best."""
        if not self._totals and sum(map(len, self._table.points.values())) > 1:
            groups = self._table.points.get(self._issue, {}).values(), self._best.values()
            self._totals = [self._sums]
            self._totals += [list(map(sum, zip(*one, strict=True))) for one in groups if len(one) > 1]
        given = [self._numbers.get(cell, math.nan) for cell in cells]
        return any(all(map(math.isclose, given, total)) for total in self._totals)

    def _add_option(self, issue: Cell, option: Cell, cells: list[Cell]) -> None:
        if not (name := self._name(issue) or self._issue[:_LONGEST_NAME]):
            raise self.sheet.error(issue, f"The option {option.text!r:.80} needs its issue here.")
        spelling = unicodedata.normalize("NFKC", name).casefold().rstrip(".: ")
        self._issue = name = self._spellings.setdefault(spelling, name)
        self._first_rows.setdefault(name, option.row)
        options = self._table.points.setdefault(name, {})
        if self._name(option) in options:
            raise self.sheet.error(option, f"{name} already has the option {option.text!r}.")
        options[option.text] = points = self._points(cells)
        self._sums = [total + one for total, one in zip(self._sums, points, strict=True)]
        self._totals = []
        self._best[name] = list(map(max, self._best.get(name, points), points))
        if len(options) > MOST_OPTIONS or len(self._table.points) > MOST_ISSUES:
            raise self.sheet.error(
                option, f"A case may have {MOST_ISSUES} issues, with {MOST_OPTIONS:,} options for each."
            )

    def _name(self, cell: Cell) -> str:
        self._check_saved(cell)
        if len(cell.text) > _LONGEST_NAME:
            raise self.sheet.error(cell, f"A name may have {_LONGEST_NAME} characters.")
        return cell.text

    def _points(self, cells: list[Cell]) -> list[Number]:
        for side, cell in zip(self.sides, cells, strict=True):
            self._check_saved(cell)
            if cell not in self._numbers:
                raise self.sheet.error(
                    cell,
                    f"{side.text}'s points must be a number, not {cell.text!r:.80}."
                    if cell.text
                    else f"{side.text} has no points here. Write 0 for none, or head the column 'Notes' "
                    "if it is no side.",
                )
            if abs(self._numbers[cell]) > LARGEST:
                raise self.sheet.error(cell, f"Points may be {LARGEST:,} at most, above or below zero.")
        return [self._numbers[cell] for cell in cells]

    def _check_saved(self, cell: Cell) -> None:
        if cell.unsaved:
            raise self.sheet.error(
                cell,
                "This formula was saved with no result. Open the file in a spreadsheet, and save it again.",
            )
