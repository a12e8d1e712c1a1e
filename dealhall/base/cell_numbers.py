"""Reads the numbers in a sheet's cells, with the decimal mark that the sheet as a whole uses."""

import math
import re
import unicodedata
import warnings
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from dealhall.base.cells import Cell, Sheet

_LONGEST = 60
_TYPESET = str.maketrans("\u2212\u2013\u2014\u2011\u2019", "----'")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_UNIT = re.compile(
    r"(?<![a-z])(?:(?:us|au?|ca?|nz|hk|r|s)?\$|usd|eur|gbp|chf|jpy|cny|inr|cad|aud|sek|nok|dkk|pln|brl"
    r"|kr\.?|zł|kč|rs\.?|fr\.|points?|pts?\.?)(?![a-z])"
)
_SHAPE = re.compile(r"([-+(]?) *([\d.,](?:[\d.,' ]*[\d.,])?)(e[-+]?\d{1,2})? *(%?) *([-)]?)", re.ASCII)
_SIGNS = {"": 1, "+": 1, "-": -1, "()": -1}
# By the decimal mark. Groups are of three digits, or of two before the last as in India.
_DIGITS = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}})"
        rf"(?:[{mark}]\d*)?"
    )
    for mark, group in (".,", ",.")
}
_IMPLIED = {",": ".", ";": ","}  # A separator's decimal mark.


class _Written(NamedTuple):
    digits: str
    readings: dict[str, float]  # By the decimal mark.

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1


@lru_cache(maxsize=4096)
def _written(text: str) -> _Written | None:
    if len(text) > _LONGEST:
        return None
    text = _UNIT.sub("", text.translate(_FULL_WIDTH).translate(_TYPESET).casefold())
    text = "".join(one for one in text if unicodedata.category(one) != "Sc").strip().removeprefix("'")
    if text == "-":  # Zero, in the accounting format.
        text = "0"
    if not (found := _SHAPE.fullmatch(text)) or not any(map(str.isdigit, found[2])):
        return None
    before, digits, exponent, percent, after = found.groups("")
    if not (sign := _SIGNS.get(before + after)):
        return None
    readings = {}
    for mark, pattern in _DIGITS.items():
        if pattern.fullmatch(digits) and not (exponent and re.search(rf"[^\d{mark}]", digits)):
            plain = re.sub(rf"[^\d{mark}]", "", digits).replace(mark, ".")
            readings[mark] = float(sign * Decimal(plain + exponent) / (100 if percent else 1))
    return _Written(digits, readings) if readings else None


def is_number(cell: Cell) -> bool:
    return cell.number is not None or _written(cell.text) is not None


def read_numbers(sheet: Sheet, cells: Sequence[Cell]) -> dict[Cell, int | float]:
    """Of those of `cells` that are numbers. A percentage is a hundredth, as it is to a spreadsheet."""
    written = {cell: one for cell in cells if cell.number is None and (one := _written(cell.text))}
    mark = _decimal_mark(sheet, written)
    numbers = {cell: one.readings[mark] for cell, one in written.items()}
    # A workbook keeps 17 digits, and shows and exports 15.
    numbers |= {cell: float(f"{cell.number:.15g}") for cell in cells if cell.number is not None}
    return {cell: int(n) if n.is_integer() else n for cell, n in numbers.items() if math.isfinite(n)}


def _decimal_mark(sheet: Sheet, written: dict[Cell, _Written]) -> str:
    clues: dict[str, Cell] = {}
    for cell, one in written.items():
        if len(one.readings) == 1:
            clues.setdefault(next(iter(one.readings)), cell)
    if len(clues) > 1:
        first, second = clues.values()
        raise sheet.error(
            second,
            f"{second.text!r} and {first.text!r} in {first.address} use commas and points differently. "
            "Write all numbers one way.",
        )
    ambiguous = {cell: one for cell, one in written.items() if one.is_ambiguous}
    if not ambiguous:
        return next(iter(clues), ".")
    # Nobody writes 1,200 for 1.2, unless by a format that gives every number three decimals.
    cell = next((cell for cell, one in ambiguous.items() if one.digits.endswith("0")), next(iter(ambiguous)))
    digits = ambiguous[cell].digits
    as_decimal, as_thousands = (",", ".") if "," in digits else (".", ",")
    small, large = (f"{ambiguous[cell].readings[mark]:g}" for mark in (as_decimal, as_thousands))
    doubt = f"{cell.text!r} could be {small} or {large}"
    advice = "Write numbers with no thousands separator, and with other than three decimals."
    for mark, clue in clues.items():
        if mark == as_decimal and digits.endswith("0") and not re.search(r"[.,]\d{3}$", written[clue].digits):
            raise sheet.error(cell, f"{doubt}, since {clue.address} has {clue.text!r}. {advice}")
        return mark
    whole = [int(one.digits) for one in written.values() if one.digits.isdigit()]
    implied = _IMPLIED.get(sheet.separator)
    both = len({one.digits[-4] for one in ambiguous.values()}) > 1
    if digits.endswith("0") and not both and (100 if implied else 0) <= max(whole, default=-1) < 1000:
        return as_thousands
    if not implied:
        raise sheet.error(cell, f"{doubt}. {advice}")
    if both or (sheet.separator, as_decimal) != (",", ","):
        read = small if implied == as_decimal else large
        warnings.warn(
            f"{sheet.place(cell)}: {doubt}. It is read as {read}, as is usual in a file separated by "
            f"{sheet.separator!r}. {advice}",
            stacklevel=1,
        )
    return implied
