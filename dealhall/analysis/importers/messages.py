"""Reads the messages of a chat table, from delimited text, a workbook or JSON."""

import io
import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from dealhall.analysis.importers.columns import ONE, Columns, Wanted, find_columns
from dealhall.analysis.importers.corpus import MOST_BYTES, Corpus, label, plain, spoken
from dealhall.analysis.importers.json_records import json_records
from dealhall.base.errors import UserError, suggest
from dealhall.base.files import read_text
from dealhall.base.sheets import (
    SEPARATORS,
    Row,
    check_quotes,
    delimited_rows,
    is_workbook,
    workbook_sheets,
)
from dealhall.journal.transcript import harmless
from dealhall.protocol.games import listed

_HEADER_WITHIN = 50  # Rows.
_JSON = re.compile(r'\s*(\[\s*)?\{\s*["}]')


class Message(NamedTuple):
    place: str
    conversation: str | None  # None where the file has no such column, and empty where the cell is.
    speaker: str
    text: str
    turn: str


class _Header(NamedTuple):
    at: int  # -1 where there is none.
    cells: list[Any]
    columns: Columns
    missing: list[str]


def read_messages(path: Path, wanted: Wanted, sheet: str | None, corpus: Corpus) -> list[Message]:
    if is_workbook(path):
        return list(_from_rows(path, _sheet(path, wanted, sheet, corpus), wanted, None, corpus))
    if sheet:
        raise UserError(f"--sheet is for an .xlsx workbook, and {path} is none.")
    text = read_text(path, MOST_BYTES)
    if _JSON.match(text) or path.suffix.casefold() in (".json", ".jsonl", ".ndjson"):
        return list(_from_json(text, wanted, corpus))
    lines = [line.lstrip("\ufeff") for line in io.StringIO(text)]  # Each of several joined files has a mark.

    def fit(separator: str) -> tuple[int, int]:
        """The separator is the one under which a header names the columns."""
        header = _header(delimited_rows(lines, separator), wanted)
        return -len(header.missing), len(header.cells)

    rows = list(delimited_rows(lines, separator := max(SEPARATORS, key=fit)))
    for row in rows:
        check_quotes(path, lines, row, separator)
    return list(_from_rows(path, rows, wanted, separator, corpus))


def _sheet(path: Path, wanted: Wanted, name: str | None, corpus: Corpus) -> list[Row]:
    sheets = workbook_sheets(path, MOST_BYTES)
    if name:
        for title, rows in sheets.items():
            if title.strip().casefold() == name.strip().casefold():
                return rows
        raise UserError(f"{path} has no sheet {name!r}. {suggest(name, sheets)}")
    filled = {title: rows for title, rows in sheets.items() if any(_filled(row.cells) for row in rows)}
    lacks = {title: len(_header(rows, wanted).missing) for title, rows in filled.items()}
    if len(whole := [repr(title) for title in lacks if not lacks[title]]) > 1:
        raise UserError(f"{path} has chat in the sheets {listed(whole)}. Choose one with --sheet.")
    best = min(lacks, key=lacks.__getitem__, default="")
    if len(filled) > 1:
        corpus.remarks.append(f"Only the sheet {best!r} was read.")
    return filled.get(best, [])


def _filled(cells: list[Any]) -> int:
    """The width of a row, less its trailing blanks."""
    return next((at for at in range(len(cells), 0, -1) if label(cells[at - 1])), 0)


def _header(rows: Iterable[Row], wanted: Wanted) -> _Header:
    """The first of the rows that name the most of the columns."""
    best = _Header(-1, [], Columns(None, None, None, None), list(Wanted._fields))
    for at, (_, cells, _) in enumerate(islice((row for row in rows if _filled(row.cells)), _HEADER_WITHIN)):
        columns = find_columns(cells, wanted)
        missing = columns.missing(wanted)
        if missing == ["conversation"] and not wanted.conversation and _filled(cells) == 2:
            missing = []
        if len(missing) < len(best.missing) or (len(missing) == len(best.missing) and best.at < 0):
            best = _Header(at, cells, columns, missing)
    if wanted.numbered and not best.missing:
        guessed = find_columns(best.cells, Wanted())
        if guessed.text != best.columns.text and guessed.speaker != best.columns.speaker:
            return best._replace(at=-1, columns=best.columns._replace(turn=None))
    return best


def _from_rows(
    path: Path, rows: list[Row], wanted: Wanted, separator: str | None, corpus: Corpus
) -> Iterator[Message]:
    if not (rows := [row for row in rows if _filled(row.cells)]):
        return
    header = _header(rows, wanted)
    columns, names, width = header.columns, [label(cell) for cell in header.cells], _filled(header.cells)
    if header.missing:
        lacking = [
            f"{role} {getattr(wanted, role)!r}" if getattr(wanted, role) else role for role in header.missing
        ]
        options = listed([f"--{role}" for role in header.missing])
        alone = f" If it is all one conversation, give --conversation {ONE}." * (
            "conversation" in header.missing
        )
        raise UserError(
            f"{path} has no column for the {listed(lacking, 'or')}. Its {rows[header.at].place} has: "
            f"{harmless(', '.join(names[:width])):.300}. Give {options} a heading, or a number from 1.{alone}"
        )
    if header.at < 0:
        corpus.remarks.append(f"No header was found, so {rows[0].place} was read as a message.")
    elif header.at > 0:
        corpus.remarks.append(
            f"The header is on {rows[header.at].place}. What is above it was taken as a title."
        )
    if header.at >= 0 and width > 3:
        read = [
            f"{names[at]!r} as the {role}"
            for role, at in zip(Wanted._fields, columns, strict=False)
            if at is not None
        ]
        corpus.remarks.append(f"Read {listed(read)}.")
    heading, joined = [plain(name) for name in names[:width]], []
    for place, cells, _ in rows[header.at + 1 :]:
        if header.at >= 0 and [plain(label(cell)) for cell in cells[:width]] == heading:
            continue
        if separator and (filled := _filled(cells)) > len(names):
            if columns.text != len(names) - 1:
                corpus.skip(place, f"it has {filled} cells, and the header {len(names)}", _shown(cells))
                continue
            glue = separator + " " * (separator in ",;")
            cells = [*cells[: columns.text], glue.join(cells[columns.text : filled])]
            joined.append(place)
        yield from _message(place, cells, columns, corpus)
    if joined:
        corpus.remarks.append(
            f"Rows with too many cells, joined into their text: {len(joined):,}, the first on {joined[0]}."
        )


def _shown(cells: list[Any]) -> str:
    return " | ".join(map(label, cells))


def _message(place: str, cells: list[Any], columns: Columns, corpus: Corpus) -> Iterator[Message]:
    conversation, speaker, text, turn = (
        cells[at] if at is not None and at < len(cells) else None for at in columns
    )
    if not label(speaker) or not label(text):
        corpus.skip(place, f"it has no {'text' if label(speaker) else 'speaker'}", _shown(cells))
        return
    words = spoken(text) if isinstance(text, str) else label(text)
    talk = None if columns.conversation is None else label(conversation)
    yield Message(place, talk, label(speaker), words, label(turn))


def _from_json(text: str, wanted: Wanted, corpus: Corpus) -> Iterator[Message]:
    @cache
    def columns_of(keys: tuple[str, ...]) -> Columns:
        return find_columns(keys, wanted)

    def read(place: str, record: object, within: str | None, depth: int) -> Iterator[Message]:
        if not isinstance(record, dict):
            corpus.skip(place, "it is not a JSON object", record)
            return
        columns, cells = columns_of(tuple(record)), list(record.values())
        lists = [cell for cell in cells if isinstance(cell, list) and cell and isinstance(cell[0], dict)]
        if lists and depth < 2 and (columns.text is None or not label(cells[columns.text])):
            # A whole conversation in one record, or else a wrapper around the records.
            own = place if columns.conversation is None else label(cells[columns.conversation]) or place
            inner = next((one for one in lists if columns_of(tuple(one[0])).text is not None), lists[0])
            for number, one in enumerate(inner, start=1):
                yield from read(f"{place}, item {number}", one, own, depth + 1)
        elif missing := [role for role in columns.missing(wanted) if role != "conversation" or not within]:
            corpus.skip(
                place, f"it has no {listed(missing, 'or')} (name the key with --{missing[0]})", record
            )
        else:
            own_id = columns.conversation is not None and plain(list(record)[columns.conversation]) != "id"
            for message in _message(place, cells, columns, corpus):
                yield message._replace(conversation=within) if within and not own_id else message

    for place, record in json_records(text, corpus):
        yield from read(place, record, None, 0)
