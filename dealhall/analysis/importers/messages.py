"""Reads the messages of a chat table, from delimited text or a workbook."""

import io
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from dealhall.analysis.importers.columns import ONE, Columns, Wanted, find_columns
from dealhall.analysis.importers.content import Content, joined, read_content
from dealhall.analysis.importers.corpus import MOST_BYTES, Corpus, label, plain
from dealhall.base.errors import UserError, suggest
from dealhall.base.sheets import (
    SEPARATORS,
    Row,
    check_quotes,
    delimited_rows,
    workbook_sheets,
)
from dealhall.journal.transcript import harmless
from dealhall.protocol.games import listed

_HEADER_WITHIN = 50  # Rows.
_NOTHING = Content()
NOT_SPEECH = "Tool calls, images and other parts that are not speech, left out"
# Roles, as `plain` spells them: those that speak in chat APIs and their data sets, and those that do not.
API_SPEAKERS = {"user", "assistant", "model", "human", "gpt", "ai"}
NOBODY = {"system", "developer", "tool", "function", "ipython", "observation"} | {
    kind + part for kind in ("tool", "function") for part in ("call", "response", "result", "output")
}


class Message(NamedTuple):
    place: str
    conversation: str | None  # None where the file has no such column, and empty where the cell is.
    speaker: str
    text: str
    turn: str = ""
    role: str = ""
    note: str = ""  # Private reasoning.
    in_json: bool = False
    unnamed: bool = False  # Its conversation has no id, and goes by its place in the file.


class _Header(NamedTuple):
    at: int  # -1 where there is none.
    cells: list[Any]
    columns: Columns
    missing: list[str]


def read_workbook(
    path: Path, wanted: Wanted, sheet: str | None, corpus: Corpus, *, alone: bool
) -> list[Message]:
    return list(_from_rows(path, _sheet(path, wanted, sheet, corpus), wanted, None, corpus, alone=alone))


def read_delimited(path: Path, text: str, wanted: Wanted, corpus: Corpus, *, alone: bool) -> list[Message]:
    """A file that is not `alone` in its folder needs no column for the conversation."""
    lines = [line.lstrip("\ufeff") for line in io.StringIO(text)]  # Each of several joined files has a mark.

    def fit(separator: str) -> tuple[int, int]:
        """The separator is the one under which a header names the columns."""
        header = _header(delimited_rows(lines, separator), wanted)
        return -len(header.missing), len(header.cells)

    rows = list(delimited_rows(lines, separator := max(SEPARATORS, key=fit)))
    for row in rows:
        check_quotes(path, lines, row, separator)
    return list(_from_rows(path, rows, wanted, separator, corpus, alone=alone))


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
        if (
            missing == ["conversation"]
            and not wanted.conversation
            and _filled(cells) == 2 + (columns.name is not None)
        ):
            missing = []
        if len(missing) < len(best.missing) or (len(missing) == len(best.missing) and best.at < 0):
            best = _Header(at, cells, columns, missing)
    if wanted.numbered and not best.missing:
        guessed = find_columns(best.cells, Wanted())
        if guessed.text != best.columns.text and guessed.speaker != best.columns.speaker:
            return best._replace(at=-1, columns=best.columns._replace(turn=None))
    return best


def _from_rows(
    path: Path, rows: list[Row], wanted: Wanted, separator: str | None, corpus: Corpus, *, alone: bool
) -> Iterator[Message]:
    if not (rows := [row for row in rows if _filled(row.cells)]):
        return
    header = _header(rows, wanted)
    columns, names, width = header.columns, [label(cell) for cell in header.cells], _filled(header.cells)
    if header.missing and (alone or wanted.conversation or header.missing != ["conversation"]):
        lacking = [
            f"{role} {getattr(wanted, role)!r}" if getattr(wanted, role) else role for role in header.missing
        ]
        options = listed([f"--{role}" for role in header.missing])
        hint = f" If it is all one conversation, give --conversation {ONE}." * (
            "conversation" in header.missing
        )
        raise UserError(
            f"{path} has no column for the {listed(lacking, 'or')}. Its {rows[header.at].place} has: "
            f"{harmless(', '.join(names[:width])):.300}. Give {options} a heading, or a number from 1.{hint}"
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
    heading, mended = [plain(name) for name in names[:width]], []
    for place, cells, _ in rows[header.at + 1 :]:
        if header.at >= 0 and [plain(label(cell)) for cell in cells[:width]] == heading:
            continue
        if separator and (filled := _filled(cells)) > len(names):
            if columns.text != len(names) - 1:
                corpus.skip(place, f"it has {filled} cells, and the header {len(names)}", _shown(cells))
                continue
            glue = separator + " " * (separator in ",;")
            cells = [*cells[: columns.text], glue.join(cells[columns.text : filled])]
            mended.append(place)
        yield from message_of(place, cells, columns, corpus)
    if mended:
        corpus.remarks.append(
            f"Rows with too many cells, joined into their text: {len(mended):,}, the first on {mended[0]}."
        )


def _shown(cells: list[Any]) -> str:
    return " | ".join(map(label, cells))


def message_of(
    place: str, cells: list[Any], columns: Columns, corpus: Corpus, beside: Content = _NOTHING
) -> Iterator[Message]:
    """One with no words is given too, if it has other content: who is there helps to tell who is nobody."""
    conversation, speaker, text, turn, role, name = (
        cells[at] if at is not None and at < len(cells) else None for at in columns
    )
    speaker, role, content = label(speaker), label(role), joined([beside, read_content(text)])
    if plain(role) in API_SPEAKERS:
        speaker = label(name) or speaker or role
    elif plain(role) in NOBODY:
        speaker = speaker or role
    if not speaker or not any(content):
        shown = _shown([cell for at, cell in enumerate(cells) if at in columns and at != columns.text])
        corpus.skip(place, f"it has no {'text' if speaker else 'speaker'}", f"{shown} | {content.speech}")
        return
    corpus.counts[NOT_SPEECH] += content.others
    talk = None if columns.conversation is None else label(conversation)
    yield Message(place, talk, speaker, content.speech, label(turn), role, content.reasoning)
