"""A TOML file that can say where in it a mistake lies, and what was probably meant."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, Self, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from dealhall.base.errors import UserError, suggest
from dealhall.base.files import read_text

KeyPath = tuple[str | int, ...]
Model = TypeVar("Model", bound=BaseModel)

_MOST_BYTES = 2**20
# What word processors, chat programs and web pages put in place of quotes and spaces.
_TYPESET = str.maketrans("\u201c\u201d\u2018\u2019\u00a0\u202f\u2212", "\"\"''  -", "\u200b\ufeff")
_DEEPEST = (
    16  # Parts of a dotted key, and brackets within brackets. tomllib's cost is the square of the first.
)
_HEADER = re.compile(r"\s*+(\[\[?)([\w.\-\s\"']++)\]\]?\s*+(#.*)?$")
_KEY = re.compile(r"([\w.\-\s\"']++)=")
# Strings and comments, each of which matches even if it is never closed, and the marks that give structure.
_TOKEN = re.compile(
    r'"""(?:\\.?|[^\\])*?(?:"{3,5}|\Z)|"(?:\\[^\n]|[^"\\\n])*+"?'
    r"|'''.*?(?:'{3,5}|\Z)|'[^'\n]*+'?|#[^\n]*+|(?P<mark>[][{}.,=\n])",
    re.DOTALL,
)
_NEEDS = {
    "int_type": "a whole number",
    "float_type": "a number",
    "finite_number": "a finite number",
    "string_type": "text in quotes",
    "bool_type": "true or false",
    "list_type": "a list in [brackets]",
    "dict_type": "a table",
    "greater_than": "above {gt:g}",
    "greater_than_equal": "at least {ge:,}",
    "less_than": "below {lt:g}",
    "less_than_equal": "at most {le:,}",
    "too_short": "a list of at least {min_length}",
}


class TomlSource:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._text = text = read_text(path, _MOST_BYTES)
        try:
            try:
                self.data: dict[str, Any] = self._parse()
            except tomllib.TOMLDecodeError:
                self._text = text.translate(_TYPESET)
                self.data = self._parse()
        except ValueError as error:
            raise UserError(
                f"{path} is not valid TOML: {str(error)[:200]}.{self._hint(str(error))}"
            ) from None

    def _parse(self) -> dict[str, Any]:
        dots = depth = 0
        for token in _TOKEN.finditer(self._text):
            if not (mark := token["mark"]):
                continue
            dots = dots + 1 if mark == "." else 0
            depth = max(0, depth + (mark in "[{") - (mark in "]}"))
            if dots >= _DEEPEST or depth > _DEEPEST:
                line = self._text.count("\n", 0, token.start()) + 1
                what = (
                    f'A key may have {_DEEPEST} dotted parts at most. Text goes in "quotes".'
                    if dots
                    else f"Lists and tables may be nested {_DEEPEST} deep at most."
                )
                raise UserError(f"{self.path}, line {line}: {what}")
        return tomllib.loads(self._text)

    @classmethod
    def of(cls, name: str, data: dict[str, Any]) -> Self:
        """Tables that a command made up. Their mistakes are in its arguments, and have no place to name."""
        source = cls.__new__(cls)
        source.path, source.data, source._text = Path(name), data, ""
        source.error = lambda key_path, message: UserError(message)  # type: ignore[method-assign]
        return source

    def _hint(self, error: str) -> str:
        if not (found := re.search(r"line (\d+)", error)):
            return ""
        line = self._text.split("\n")[int(found[1]) - 1].strip()
        if "\\" in line:
            advice = "Write a path with forward slashes."
        elif re.search(r"=\s*-?\.\d", line):
            advice = "Write a digit before the point, as in 0.5."
        elif "Invalid value" in error:
            advice = 'Text goes in "quotes", and true and false are in lower case.'
        elif re.search(r"=\s*[-$]?\d+[,%\s]", line):
            advice = "Write a number as plain digits, with a point for any decimals."
        elif "twice" in error or "overwrite" in error:
            advice = "It is given twice. Each agent or condition starts with double brackets: [[agents]]."
        else:
            advice = "A setting is written as key = value."
        return f"\n  {line[:120]!r}\n{advice}"

    def error(self, key_path: KeyPath, message: str) -> UserError:
        name = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in key_path).lstrip(
            "."
        )
        line = self._line_of(key_path)
        return UserError(
            f"{self.path}{f', line {line}' if line else ''}{f', {name}' if name else ''}: {message}"
        )

    def _line_of(self, key_path: KeyPath) -> int | None:
        lines: dict[KeyPath, int] = {}
        counts: dict[str, int] = {}
        table: KeyPath = ()
        for number, line in enumerate(self._text.split("\n"), start=1):
            if header := _HEADER.match(line):
                first, *rest = _parts(header[2])
                if header[1] == "[[" and not rest:
                    counts[first] = counts.get(first, -1) + 1
                table = (first, counts[first], *rest) if first in counts else (first, *rest)
                lines.setdefault(table, number)
                lines.setdefault((first,), number)
            elif key := _KEY.match(line):
                lines.setdefault((*table, *_parts(key[1])), number)
        return next((lines[key_path[:n]] for n in range(len(key_path), 0, -1) if key_path[:n] in lines), None)

    def choose(self, key_path: KeyPath, word: object, choices: Iterable[str], what: str) -> str:
        """The one of `choices` that `word` spells, in any letter case."""
        known = {choice.casefold(): choice for choice in choices}
        if isinstance(word, str) and word.strip().casefold() in known:
            return known[word.strip().casefold()]
        raise self.error(key_path, f"There is no {what} {word!r}. {suggest(str(word), known.values())}")

    def validate(self, model: type[Model], table: dict[str, Any], key_path: KeyPath) -> Model:
        table = dict(table)
        for key, value in table.items():
            if key not in model.model_fields:
                raise self.error(
                    (*key_path, key), f"Unknown key {key!r}. {self._whither(key, model, key_path)}"
                )
            if get_origin(kind := model.model_fields[key].annotation) is Literal:
                table[key] = self.choose((*key_path, key), value, get_args(kind), key)
        try:
            return model.model_validate(table)
        except ValidationError as error:
            first = error.errors()[0]
            raise self.error((*key_path, *first["loc"]), _plainly(first)) from None

    @staticmethod
    def _whither(key: str, model: type[BaseModel], key_path: KeyPath) -> str:
        if key_path and key in ("game", "seed", "title"):
            return "It belongs at the top of the file, above the first [table]."
        if not key_path and key in ("blocks", "episodes", "seats"):
            return "It belongs under [[conditions]]."
        return suggest(key, model.model_fields)


def _parts(dotted: str) -> list[str]:
    return [part.strip().strip("\"'") for part in dotted.split(".")]


def _plainly(error: ErrorDetails) -> str:
    if error["type"] == "missing":
        return "This is required."
    if error["type"] == "list_type" and error["loc"] in (("agents",), ("conditions",)):
        return f"Start each one with double brackets: [[{error['loc'][0]}]]."
    if needs := _NEEDS.get(error["type"]):
        bounds = {
            k: int(v) if v == int(v) else v
            for k, v in error.get("ctx", {}).items()
            if type(v) in (int, float)
        }
        return f"It must be {needs.format(**bounds)}, not {error['input']!r:.80}."
    return error["msg"].removeprefix("Value error, ")
