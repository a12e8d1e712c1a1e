"""Reads a TOML file, and finds the line of each key in it."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import ErrorDetails

from dealhall.base.errors import UserError
from dealhall.base.files import read_text
from dealhall.base.sources import KeyPath, Source, dotted

_MOST_BYTES = 2**20
# What word processors, chat programs and web pages put in place of quotes and spaces.
_TYPESET = str.maketrans("\u201c\u201d\u2018\u2019\u00a0\u202f\u2212", "\"\"''  -", "\u200b\ufeff")
# Parts of a dotted key, and brackets within brackets. tomllib's cost is the square of the first.
_DEEPEST = 16
_PART = re.compile(r"""[\w-]++|"(?:\\.|[^"\\])*+"|'[^']*+'""")
_DOTTED = rf"(?:{_PART.pattern}|[.\s])++"
_HEADER = re.compile(rf"\s*+(\[\[?)({_DOTTED})\]\]?\s*+(#.*)?$")
_KEY = re.compile(rf"({_DOTTED})=")
# Strings and comments, each of which matches even if it is never closed, and the marks that give structure.
_TOKEN = re.compile(
    r'"""(?:\\.?|[^\\])*?(?:"{3,5}|\Z)|"(?:\\[^\n]|[^"\\\n])*+"?'
    r"|'''.*?(?:'{3,5}|\Z)|'[^'\n]*+'?|#[^\n]*+|(?P<mark>[][{}.,=\n])",
    re.DOTALL,
)


class TomlSource(Source):
    """A TOML file, whose mistakes are placed by their lines as well."""

    _map = "a table"

    def __init__(self, path: Path, belongs: Mapping[str, str] | None = None) -> None:
        text = read_text(path, _MOST_BYTES)
        try:
            try:
                data = _parse(path, text)
            except tomllib.TOMLDecodeError:  # Within a string, typeset quotes are meant, so not at first.
                data = _parse(path, text := text.translate(_TYPESET))
        except ValueError as error:
            raise UserError(f"{path} is not valid TOML: {error!s:.200}.{_hint(text, str(error))}") from None
        super().__init__(path, data, belongs)
        self._lines = _TOKEN.sub(_without_long_text, text).split("\n")

    def _place(self, key_path: KeyPath) -> str:
        line = self._line_of(key_path)
        return ", ".join(filter(None, (str(self.path), f"line {line}" if line else "", dotted(key_path))))

    def _explain(self, error: ErrorDetails, model: type[BaseModel], place: KeyPath) -> str:
        if error["type"] == "list_type" and isinstance(error["input"], dict):
            line = self._line_of(place)
            if line and _HEADER.match(self._lines[line - 1]):
                name = ".".join(part for part in place if isinstance(part, str))
                return f"Start each one with double brackets: [[{name}]]."
        return super()._explain(error, model, place)

    def _line_of(self, key_path: KeyPath) -> int | None:
        lines: dict[KeyPath, int] = {}
        counts: dict[str, int] = {}
        table: KeyPath = ()
        for number, line in enumerate(self._lines, start=1):
            if header := _HEADER.match(line):
                first, *rest = _parts(header[2])
                if header[1] == "[[" and not rest:
                    counts[first] = counts.get(first, -1) + 1
                table = (first, counts[first], *rest) if first in counts else (first, *rest)
                lines.setdefault(table, number)
                lines.setdefault((first,), number)
            elif key := _KEY.match(line):
                parts = _parts(key[1])
                for length in range(1, len(parts) + 1):
                    lines.setdefault((*table, *parts[:length]), number)
        return next((lines[key_path[:n]] for n in range(len(key_path), 0, -1) if key_path[:n] in lines), None)


def _without_long_text(token: re.Match[str]) -> str:
    """The lines of a story may look like keys and headers."""
    return token[0] if "\n" not in token[0] else "\n" * token[0].count("\n")


def _parse(path: Path, text: str) -> dict[str, Any]:
    dots = depth = 0
    for token in _TOKEN.finditer(text):
        if not (mark := token["mark"]):
            continue
        dots = dots + 1 if mark == "." else 0
        depth = max(0, depth + (mark in "[{") - (mark in "]}"))
        if dots >= _DEEPEST or depth > _DEEPEST:
            line = text.count("\n", 0, token.start()) + 1
            what = (
                f'A key may have {_DEEPEST} dotted parts at most. Text goes in "quotes".'
                if dots
                else f"Lists and tables may be nested {_DEEPEST} deep at most."
            )
            raise UserError(f"{path}, line {line}: {what}")
    return tomllib.loads(text)


def _hint(text: str, error: str) -> str:
    if not (found := re.search(r"line (\d+)", error)):
        return ""
    line = text.split("\n")[int(found[1]) - 1].strip()
    if "\\" in line:
        advice = "Write a path with forward slashes."
    elif re.search(r"=\s*-?\.\d", line):
        advice = "Write a digit before the point, as in 0.5."
    elif "Invalid value" in error:
        advice = 'Text goes in "quotes", and true and false are in lower case.'
    elif re.search(r"\[.*\d,0\d\d\b", line):
        advice = "Write a number with no thousands separator."
    elif re.search(r"=\s*[-$]?\d+[,%\s]", line):
        advice = "Write a number as plain digits, with a point for any decimals."
    elif "twice" in error or "overwrite" in error:
        advice = "It is given twice."
        if re.search(r"^\s*\[+(agents|conditions)\b", text, re.MULTILINE):
            advice += " Each agent or condition starts with double brackets: [[agents]]."
    elif re.match(r"(\[+[\w.-]++|[\w.-]++(?=.*=))( +\w|[^\w\s=\]\"'])|[\[\w.-]*[^\x00-\x7f].*[]=]", line):
        advice = 'A name with spaces, accents or signs goes in quotes, as in [table."Two words"].'
    else:
        advice = "A setting is written as key = value."
    return f"\n  {line[:120]!r}\n{advice}"


def _parts(key: str) -> list[str]:
    return [part[1:-1] if part[0] in "\"'" else part for part in _PART.findall(key)]
