"""Splits a spreadsheet or delimited text into numbered rows of cells."""

import csv
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from dealhall.base.errors import UserError

SEPARATORS = ",;\t|"
_LONGEST_CELL = 2**29


class Row(NamedTuple):
    place: str
    cells: list[Any]
    lines: range = range(0)  # Of a text, from 0.


def is_workbook(path: Path) -> bool:
    return path.suffix.casefold() == ".xlsx" or zipfile.is_zipfile(path)


@contextmanager
def open_workbook(path: Path, most_bytes: int) -> Iterator[Any]:
    """Its sheets are parsed as they are read, so a flaw may come to light anywhere in the block."""
    from openpyxl import load_workbook

    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > most_bytes:
                raise UserError(f"{path} unpacks to over {most_bytes:,} bytes, which is too large to import.")
            workbook = load_workbook(file, read_only=True, data_only=True)
            for sheet in workbook.worksheets:
                sheet.reset_dimensions()  # Some programs record a wrong size, which would cut rows off.
            yield workbook
    except UserError:
        raise
    except FileNotFoundError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    except Exception as error:  # openpyxl passes on whatever its ZIP and XML readers raise.
        raise UserError(
            f"{path} is not a sound .xlsx workbook ({error}). Save it as one, or CSV, with no password."
        ) from None


def workbook_sheets(path: Path, most_bytes: int) -> dict[str, list[Row]]:
    sheets = {}
    with open_workbook(path, most_bytes) as workbook:
        for sheet in workbook.worksheets:
            rows = enumerate(sheet.iter_rows(values_only=True), start=1)
            sheets[sheet.title] = [Row(f"row {n}", list(map(unescaped, cells))) for n, cells in rows]
    return sheets


def unescaped(cell: object) -> object:
    return re.sub("_x000D_\n?|\r\n", "\n", cell) if isinstance(cell, str) else cell


def delimited_rows(lines: list[str], separator: str) -> Iterator[Row]:
    """As a spreadsheet would read them. Each line has its line feed."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    reader, first = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
    for cells in reader:
        yield Row(f"line {first}", cells, range(first - 1, reader.line_num))
        first = reader.line_num + 1


def check_quotes(path: Path, lines: list[str], row: Row, separator: str) -> None:
    """A stray quotation mark would silently turn the rows below it into one cell's text."""
    if len(row.lines) < 2:
        return
    own, cells = lines[row.lines.start : row.lines.stop], row.cells
    try:
        list(csv.reader(own, delimiter=separator, skipinitialspace=True, strict=True))
        like_rows = (line for line in own[1:] if line.count(separator) >= len(cells) - 1)
        stray = bool(cells[0]) and any(line.startswith(cells[0] + separator) for line in like_rows)
    except csv.Error:
        stray = True
    if stray:
        raise UserError(
            f"{path}, {row.place}: A quotation mark opens a cell, which runs on to line {row.lines.stop}. "
            'If the mark is part of the text, put the cell in quotes and double the mark, as in """so".'
        )
