"""Finds a payoff table's header in a sheet, and tells what each column is."""

import re
from collections import Counter
from itertools import islice, pairwise
from typing import NamedTuple

from dealhall.base.cell_numbers import is_number
from dealhall.base.cells import Cell, Sheet

_HEADER_WITHIN = 100  # Rows that have something.
_ISSUE = re.compile(
    r"(negotiation )?(issue|topic|item|term|attribute|thema|themen"
    r"|tema|sujet|enjeu|onderwerp|asunto)s?( name)?"
)
_OPTION = re.compile(
    r"(option|choice|level|alternative|outcome"
    r"|optionen|opci[oó]n|opciones|opzione|opção|optie|choix)s?( name)?"
)
_UNITS = r"(points?|pts|payoffs?|scores?|values?|utility|punkte|puntos)"
_POINTS = re.compile(_UNITS)
_SUMS = r"(total|sum|joint|combined|both|diff|difference|average|mean|max|min|summe|gesamt)"
_DERIVED = re.compile(rf"{_SUMS}( {_SUMS})?( {_UNITS}| gains?)?|{_UNITS} {_SUMS}")
_NOTES = re.compile(
    r"(\w+ ){0,2}(note|comment|remark|description|explanation|rationale|detail"
    r"|notiz|notizen|kommentar|nota)s?( \d+)?"
    r"|about|why|type|(issue |option |row )?(|id|no|nr|number|code)"
    r"|issue|option|row|index|order|rank|unnamed \d+"
)


class Header(NamedTuple):
    row: int
    issue: int  # A column, as is the next.
    option: int
    known_words: int  # Of those two.


def words(cell: Cell) -> str:
    """In lower case, with no punctuation."""
    return " ".join(re.findall(r"[^\W_]+", cell.text[:200].casefold()))


def find_header(sheet: Sheet) -> Header | None:
    """The row that says "issue" and "option". Failing that, one of four or more names above some numbers."""
    rows = list(islice(sheet.rows.items(), _HEADER_WITHIN))
    found = []
    for number, cells in rows:
        issue, option = (
            next((at for at, cell in cells.items() if kind.fullmatch(words(cell))), None)
            for kind in (_ISSUE, _OPTION)
        )
        if issue is not None and option is not None:
            return Header(number, issue, option, 2)
        if len(cells) >= 3 and not any(map(is_number, cells.values())):
            if issue is not None and (after := [at for at in cells if at > issue]):
                found.append(Header(number, issue, after[0], 1))
            elif option:
                found.append(
                    Header(number, max((at for at in cells if at < option), default=option - 1), option, 1)
                )
    for (number, cells), (_, below) in pairwise(rows):
        if len(cells) >= 4 and not any(map(is_number, cells.values())):
            issue, option, *rest = cells
            if sum(at in below and is_number(below[at]) for at in rest) >= 2:
                found.append(Header(number, issue, option, 0))
    return found[0] if found else None


def fit(sheet: Sheet) -> tuple[int, int]:
    """How well a separator suits a text."""
    header = find_header(sheet)
    return (header.known_words, len(sheet.rows[header.row])) if header else (-1, 0)


def has_second_row(sheet: Sheet, header: Header) -> bool:
    """As where "Points" is merged above the sides' names."""
    below = sheet.rows.get(header.row + 1, {})
    return bool(below) and not (
        below.keys() & {header.issue, header.option} or any(map(is_number, below.values()))
    )


def side_columns(sheet: Sheet, header: Header, rows: list[int]) -> list[Cell]:
    """The cell that names each side, in its column. The other columns of `rows` are notes or sums."""
    columns: dict[int, list[Cell]] = {}
    for row in rows:
        for at, cell in sheet.rows[row].items():
            if at not in (header.issue, header.option):
                columns.setdefault(at, []).append(cell)
    two_rows = has_second_row(sheet, header)
    sides: list[Cell] = []
    for at, cells in sorted(columns.items()):
        name = _name(sheet, header.row, at, two_rows=two_rows)
        numbers = [
            cell for cell in cells if cell.unsaved or (is_number(cell) and len(cell.text.strip("-–—")))
        ]
        beside_a_side = bool(sides) and sides[-1].column == at - 1
        if name.text and _DERIVED.fullmatch(words(name)):
            continue
        if not name.text or _NOTES.fullmatch(words(name)):
            split = [cell for cell in numbers if cell.text.isdigit() and sheet.separator == ","]
            if beside_a_side and split:
                raise sheet.error(
                    split[0],
                    f"{split[0].text!r:.80} is under no side's name. "
                    'A number with a comma in it needs quotes, as in "1,200".',
                )
            if numbers and not name.text and (beside_a_side or at == header.option + 1):
                raise sheet.error(
                    name, f"This column has numbers, as in {numbers[0].address}, and no side's name."
                )
        elif numbers or 2 * sum(bool(re.match(r"\W{0,2}\d\S*$", cell.text)) for cell in cells) > len(cells):
            sides.append(name)
    if len(sides) == 1 and _POINTS.fullmatch(words(sides[0])) and sheet.title:
        return [sides[0]._replace(text=sheet.title)]
    counts = Counter(side.text.casefold() for side in sides)
    if twice := [side for side in sides if counts[side.text.casefold()] > 1]:
        raise sheet.error(
            twice[-1], f"Two columns are headed {twice[-1].text!r:.80}. Give each its side's name."
        )
    return sides


def _name(sheet: Sheet, row: int, column: int, *, two_rows: bool) -> Cell:
    """A heading such as "Points" leaves the name to the cell above or below it."""
    own = sheet.cell(row, column)
    stack = [sheet.cell(row + 1, column), own] if two_rows else [own]
    if _POINTS.fullmatch(words(own)):
        stack.append(sheet.cell(row - 1, column))
    return next((cell for cell in stack if cell.text and not _POINTS.fullmatch(words(cell))), own)
