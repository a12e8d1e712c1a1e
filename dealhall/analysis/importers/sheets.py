"""Splits a spreadsheet or delimited text into numbered rows of cells."""

import csv
import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from dealhall.analysis.importers.corpus import MOST_BYTES
from dealhall.base.errors import UserError

SEPARATORS = ",;\t|"


class Row(NamedTuple):
    place: str
    cells: list[Any]


def is_workbook(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            start = file.read(4)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    if start == b"\xd0\xcf\x11\xe0":
        raise UserError(f"{path} is an old or a locked workbook. Save it as .xlsx or CSV, with no password.")
    return start == b"PK\x03\x04"


def workbook_sheets(path: Path) -> dict[str, list[Row]]:
    from openpyxl import load_workbook

    sheets = {}
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MOST_BYTES:
                raise UserError(f"{path} unpacks to over {MOST_BYTES:,} bytes, which is too large to import.")
            for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # Some programs record a wrong size, which would cut rows off.
                rows = enumerate(sheet.iter_rows(values_only=True), start=1)
                sheets[sheet.title] = [Row(f"row {n}", list(map(_unescaped, cells))) for n, cells in rows]
    except UserError:
        raise
    except Exception as error:  # openpyxl passes on whatever its ZIP and XML readers raise.
        raise UserError(f"{path} is not a sound .xlsx workbook ({error}). Save it as .xlsx or CSV.") from None
    return sheets


def _unescaped(cell: object) -> object:
    return re.sub("_x000D_\n?|\r\n", "\n", cell) if isinstance(cell, str) else cell


def delimited_rows(lines: list[str], separator: str) -> Iterator[Row]:
    """A stray quotation mark is taken as text, so that it cannot swallow the rows below."""
    csv.field_size_limit(max(csv.field_size_limit(), 2**24))
    at = 0
    while at < len(lines):
        rest = (f"{lines[index]}\n" for index in range(at, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            cells, length = next(reader), reader.line_num
            if length > 1 and _swallows(lines[at : at + length], cells, separator):
                raise csv.Error
        except csv.Error:
            cells, length = _loosely(lines[at], separator), 1
        yield Row(f"line {at + 1}", cells)
        at += length


def _swallows(lines: list[str], cells: list[str], separator: str) -> bool:
    """Whether a line inside a quoted cell begins as the cell's own row does."""
    return bool(cells[0]) and any(
        line.startswith(cells[0] + separator) and line.count(separator) >= len(cells) - 1
        for line in lines[1:]
    )


def _loosely(line: str, separator: str) -> list[str]:
    """Quotation marks count only where they enclose a whole cell."""
    mark = re.escape(separator)
    cells = re.findall(rf'(?: *"((?:[^"]|"")*)" *|([^{mark}]*)){mark}', line + separator)
    return [quoted.replace('""', '"') or bare for quoted, bare in cells]
