"""Reads a workbook or delimited text as the cells that a person sees, each with its address."""

import io
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import iterparse

from dealhall.base.cell_formats import shown
from dealhall.base.errors import UserError
from dealhall.base.files import read_text
from dealhall.base.sheets import (
    SEPARATORS,
    check_quotes,
    delimited_rows,
    is_workbook,
    open_workbook,
    unescaped,
)

_MOST_BYTES = 4 * 2**20
_MOST_UNPACKED_BYTES = 32 * 2**20
_MOST_CELLS = 2_000_000  # Of a workbook, with the empty ones between.
_ROWS_TRIED = 200  # With each separator.
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))


class Cell(NamedTuple):
    row: int  # From 1.
    column: int  # From 0.
    text: str = ""  # As it is shown, with single spaces.
    number: float | None = None  # Where a workbook stores one.
    unsaved: bool = False  # A formula with no result beside it.

    @property
    def address(self) -> str:
        letters, rest = "", self.column + 1
        while rest:
            rest, letter = divmod(rest - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"{letters}{self.row}"


@dataclass(frozen=True)
class Sheet:
    path: Path
    title: str  # Empty for a text file.
    separator: str  # Empty for a workbook.
    rows: dict[int, dict[int, Cell]]  # Just the cells that have something, in order.

    def cell(self, row: int, column: int) -> Cell:
        return self.rows.get(row, {}).get(column) or Cell(row, column)

    def place(self, cell: Cell | None = None) -> str:
        parts = str(self.path), self.title and f"sheet {self.title!r}", cell and f"cell {cell.address}"
        return ", ".join(filter(None, parts))

    def error(self, cell: Cell | None, message: str) -> UserError:
        return UserError(f"{self.place(cell)}: {message}")


def read_sheets(path: Path, fit: Callable[[Sheet], tuple[int, ...]]) -> list[Sheet]:
    """A workbook's visible sheets, or a text's one sheet, split by the separator that has the best `fit`."""
    if is_workbook(path):
        with open_workbook(path, _MOST_UNPACKED_BYTES) as workbook:
            return _visible_sheets(path, workbook)
    lines = list(io.StringIO(read_text(path, _MOST_BYTES)))
    filled = [line for line in lines if line.strip(SEPARATORS + ' "\n')][:_ROWS_TRIED]
    separator = max(SEPARATORS, key=lambda one: fit(_split(path, filled, one, checked=False)))
    return [_split(path, lines, separator, checked=True)]


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())


def _split(path: Path, lines: list[str], separator: str, *, checked: bool) -> Sheet:
    rows = {}
    for number, row in enumerate(delimited_rows(lines, separator), start=1):
        if checked:
            check_quotes(path, lines, row, separator)
        texts = ((column, _tidy(text)) for column, text in enumerate(row.cells) if text)
        if cells := {column: Cell(number, column, text) for column, text in texts if text}:
            rows[number] = cells
    return Sheet(path, "", separator, rows)


def _visible_sheets(path: Path, workbook: Any) -> list[Sheet]:
    room = _MOST_CELLS

    def use(count: int) -> None:
        nonlocal room
        if (room := room - count) < 0:
            raise UserError(f"{path} spans over {_MOST_CELLS:,} cells. Copy the table to a new workbook.")

    sheets = []
    for sheet in (one for one in workbook.worksheets if one.sheet_state == "visible"):
        cells = {}
        for number, row in enumerate(sheet.iter_rows(), start=1):
            use(len(row) + 1)
            for column, one in enumerate(row):
                if one.value is not None:
                    text = _tidy(shown(unescaped(one.value), one.number_format))
                    stored = one.value if type(one.value) in (int, float) else None
                    if text or stored is not None:
                        cells[number, column] = Cell(number, column, text, stored)
        _add_merges_and_formulas(sheet, cells, use)
        rows: dict[int, dict[int, Cell]] = {}
        for number, column in sorted(cells):
            rows.setdefault(number, {})[column] = cells[number, column]
        sheets.append(Sheet(path, sheet.title, "", rows))
    return sheets


def _add_merges_and_formulas(
    sheet: Any, cells: dict[tuple[int, int], Cell], use: Callable[[int], None]
) -> None:
    """openpyxl tells of neither when it streams values. A merged number counts in each of its cells."""
    from openpyxl.utils import range_boundaries

    with sheet._get_source() as source:
        for _, element in iterparse(source):
            tag = element.tag.rpartition("}")[2]
            if tag == "mergeCell":
                left, top, right, bottom = range_boundaries(element.get("ref"))
                if (first := cells.get((top, left - 1))) and first.number is not None:
                    use((bottom - top + 1) * (right - left + 1))
                    for row in range(top, bottom + 1):
                        for column in range(left - 1, right):
                            cells[row, column] = first._replace(row=row, column=column)
            elif tag == "c" and element.find("{*}f") is not None and element.get("t") != "str":
                if not element.findtext("{*}v") and element.get("r"):
                    left, top, *_ = range_boundaries(element.get("r"))
                    cells[top, left - 1] = Cell(top, left - 1, f"={element.findtext('{*}f')}", unsaved=True)
            elif tag == "row":
                element.clear()
