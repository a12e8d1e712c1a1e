"""Reports a mistake in what a user wrote: where it is, what is wrong, and what was probably meant."""

import difflib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from dealhall.base.errors import UserError, suggest

KeyPath = tuple[str | int, ...]  # Keys, and places in lists from 0.
Model = TypeVar("Model", bound=BaseModel)

_NEEDS = {
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "int_from_float": "a whole number",
    "float_type": "a number",
    "float_parsing": "a number",
    "finite_number": "a finite number",
    "string_type": "text in quotes",
    "bool_type": "true or false",
    "list_type": "a list in [brackets]",
    "dict_type": "{map}",
    "model_type": "{map}",
    "literal_error": "{expected}",
    "greater_than": "above {gt:,}",
    "greater_than_equal": "at least {ge:,}",
    "less_than": "below {lt:,}",
    "less_than_equal": "at most {le:,}",
}
_LENGTHS = {
    "string_too_short": "It must have {min_length:,} or more characters.",
    "string_too_long": "It may have at most {max_length:,} characters.",
    "too_short": "It must have at least {min_length:,} in it, not {actual_length}.",
    "too_long": "It may have at most {max_length:,} in it, not {actual_length}.",
}


class Source:
    """Where some settings came from: here a file, whose mistakes are placed by their keys.

    `belongs` says where a key should be, for those that are often put in the wrong table.
    """

    _map: ClassVar[str] = "a map"

    def __init__(self, path: Path, data: Any = None, belongs: Mapping[str, str] | None = None) -> None:
        self.path = path
        self.data = data
        self._belongs = belongs or {}

    def error(self, key_path: KeyPath, message: str) -> UserError:
        place = self._place(key_path)
        return UserError(f"{place}: {message}" if place else message)

    def choose(self, key_path: KeyPath, word: object, choices: Iterable[str], what: str) -> str:
        """The one of `choices` that `word` spells, in any letter case."""
        known = {choice.casefold(): choice for choice in choices}
        if isinstance(word, str) and word.strip().casefold() in known:
            return known[word.strip().casefold()]
        raise self.error(key_path, f"There is no {what} {word!r}. {suggest(str(word), known.values())}")

    def validate(self, model: type[Model], given: Any, key_path: KeyPath = ()) -> Model:
        """What was given at `key_path`, as a `model`. A choice among words may be in any letter case."""
        for key, field in model.model_fields.items():
            if get_origin(field.annotation) is Literal and isinstance(given, dict) and key in given:
                given = given | {
                    key: self.choose((*key_path, key), given[key], get_args(field.annotation), key)
                }
        try:
            return model.model_validate(given)
        except ValidationError as error:
            # A misspelt key is also a missing one, and the first says more.
            first = min(error.errors(), key=lambda one: one["type"] != "extra_forbidden")
            place = (*key_path, *_within(given, first))
            raise self.error(place, self._explain(first, model, place)) from None

    def _place(self, key_path: KeyPath) -> str:
        return ", ".join(filter(None, (str(self.path), dotted(key_path))))

    def _explain(self, error: ErrorDetails, model: type[BaseModel], place: KeyPath) -> str:
        kind, given, key = error["type"], error["input"], str(error["loc"][-1]) if error["loc"] else ""
        if kind == "extra_forbidden":
            keys = [field.alias or name for name, field in model.model_fields.items()]
            nearest = suggest(key, keys) if len(error["loc"]) == 1 else ""
            advice = f"It belongs {self._belongs[key]}." if key in self._belongs else nearest
            return f"Unknown key {key!r}. {advice}".strip()
        if kind == "missing":
            near = difflib.get_close_matches(key, [str(one) for one in given if one != key], n=1, cutoff=0.8)
            return f"It has no {key!r}, which is required." + "".join(
                f" Is {one!r} misspelt?" for one in near
            )
        facts = {
            k: int(v) if type(v) is float and v.is_integer() else v for k, v in error.get("ctx", {}).items()
        }
        if kind in _LENGTHS:
            return _LENGTHS[kind].format(**facts)
        if kind in _NEEDS:
            return f"It must be {_NEEDS[kind].format(map=self._map, **facts)}, not {self._shown(given)}."
        return f"{error['msg'].removeprefix('Value error, ').rstrip('.')}.".replace("?.", "?")

    def _shown(self, given: object) -> str:
        if isinstance(given, dict | list):
            return "a list" if isinstance(given, list) else self._map
        return "empty" if given is None else f"{given!r:.80}"


class DictSource(Source):
    """Settings given from Python. A place is written as the expression that reaches it."""

    _map = "a dict"

    def _place(self, key_path: KeyPath) -> str:
        return f"{self.path}{''.join(f'[{part!r}]' for part in key_path)}"


class ArgumentSource(Source):
    """Settings that a command made from its arguments. The user has seen no keys, so none is named."""

    def _place(self, key_path: KeyPath) -> str:
        return ""


def dotted(key_path: KeyPath) -> str:
    """As in `agents[1].name`: people count from 1."""
    return "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in key_path).lstrip(".")


def _within(given: Any, error: ErrorDetails) -> KeyPath:
    """The error's place, less a key that is missing and the labels that pydantic adds to keys and unions."""
    parts = error["loc"][:-1] if error["type"] == "missing" else error["loc"]
    for depth, part in enumerate(parts):
        if part == "[key]" or given is error["input"]:
            return parts[:depth]
        try:
            given = given[part]
        except (LookupError, TypeError):  # A validator has reshaped it.
            break
    return tuple(part for part in parts if part != "[key]")
