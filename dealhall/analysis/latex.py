"""Writes a table as a LaTeX `tabular`, which needs no package. The report's buttons escape text alike."""

import json
import math
import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from dealhall.analysis.csv_cells import as_json
from dealhall.analysis.labels import figure, places_for
from dealhall.analysis.table_format import P_VALUE, ResultTable, Source
from dealhall.base.files import atomic_text

_LONGEST_LINE = 45  # A column with longer text wraps.


@cache
def _letters() -> tuple[dict[str, str], re.Pattern[str]]:
    found = json.loads((files("dealhall.analysis") / "report/static/latex.json").read_text(encoding="utf-8"))
    return found["commands"], re.compile(found["unknown"])


def _letter(letter: str) -> str:
    commands, unknown = _letters()
    if letter in commands or not unknown.match(letter):
        return commands.get(letter, letter)
    code = f"{{[}}U+{ord(letter):04X}{{]}}"
    if unicodedata.category(letter)[0] == "C":
        return code
    return rf"\ifdefined\Umathchar {letter}\else{code}\fi{{}}"  # pdfLaTeX would stop at it.


def escape(text: str) -> str:
    text = re.sub(r"[ \t\r\n]+", " ", unicodedata.normalize("NFC", text)).strip(" ")
    parts = re.split(r"(?<=-)(?=[-–—])|(?<=')(?=')|(?<=,)(?=,)", text)  # Such pairs would join into one sign.
    return "{}".join("".join(map(_letter, part)) for part in parts)


def _words(values: Sequence[Any], kind: type | str) -> list[str]:
    places = places_for(one for one in values if isinstance(one, float) and math.isfinite(one))

    def shown(value: Any) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if kind == P_VALUE:
            return "<0.001" if value < 0.001 else f"{value:.3f}"
        if isinstance(value, int | float):
            return figure(value, places) if isinstance(value, float) else f"{value:,}".replace("-", "−")
        return value if isinstance(value, str) else as_json(value)

    return ["" if value is None else shown(value) for value in values]


def write_latex(path: Path, table: ResultTable[Source], source: Source) -> int:
    """Figures are rounded for print. Return the count of rows."""
    kinds, rows = table.columns_of(source), list(table.records(source))
    columns = [[name, *_words([row[name] for row in rows], kind)] for name, kind in kinds.items()]
    sides = "".join(
        "r"
        if isinstance(kind, str) or kind in (int, float)
        else "l"
        if max(map(len, cells)) <= _LONGEST_LINE
        else r"p{0.3\linewidth}"
        for kind, cells in zip(kinds.values(), columns, strict=True)
    )
    head, *body = (" & ".join(map(escape, cells)) + r" \\" for cells in zip(*columns, strict=True))
    lines = rf"\begin{{tabular}}{{{sides}}}", r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}"
    with atomic_text(path) as file:
        file.write("\n".join(lines) + "\n")
    return len(rows)
