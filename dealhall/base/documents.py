"""Reads JSON and YAML as people save them, and gives the types in which to describe their layout."""

import json
import math
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import BaseModel, ConfigDict, PlainValidator, model_validator
from pydantic_core import PydanticKnownError

from dealhall.base.errors import UserError
from dealhall.base.files import read_text

MOST_BYTES = 32 * 2**20
_MOST_YAML_BYTES = 2**20  # It is parsed a hundred times more slowly.
_DEEPEST = 64
_NUMBER = re.compile(r"[-+]?(\d{1,15}(\.\d*)?|\.\d+)([eE][-+]?\d{1,2})?", re.ASCII)


def find(folder: Path, name: str) -> Path:
    """The entry of that name in any letter case, as on the systems where many such folders are made."""
    if not (folder / name).exists():
        with suppress(OSError):
            return next((p for p in folder.iterdir() if p.name.casefold() == name.casefold()), folder / name)
    return folder / name


def _once_each(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    found: dict[Any, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) is not value and found[key] != value:
            raise ValueError(f"the key {key!r:.80} is given twice, with different values")
    return found


class _Loader(yaml.SafeLoader):
    """Scalars stay text, so that an option called `no`, `010` or `1.10` keeps its name."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith(":merge")]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        if getattr(node, "flat", False):
            return
        keys = [key for key, _ in node.value if isinstance(key, yaml.ScalarNode) and key.value != "<<"]
        seen: set[str] = set()
        for key in keys:
            if key.value in seen:
                raise ValueError(f"line {key.start_mark.line + 1} gives the key {key.value!r:.80} again")
            seen.add(key.value)
        super().flatten_mapping(node)
        # Without its overridden keys, a merge of merges cannot grow without bound.
        node.value = list(
            {getattr(k, "value", k) if k.id == "scalar" else k: (k, v) for k, v in node.value}.values()
        )
        node.flat = True  # type: ignore[attr-defined]


def _bounded(path: Path, document: Any, most_values: int) -> Any:
    """Aliases let a short file hold a vast document, or an endless one."""
    level = [document]
    for _ in range(_DEEPEST + 1):
        if not (nests := [one for one in level if isinstance(one, dict | list)]):
            return document
        if (most_values := most_values - sum(map(len, nests))) < 0:
            raise UserError(f"{path} has aliases that expand to over {_MOST_YAML_BYTES:,} values, the limit.")
        level = [part for one in nests for part in (one.values() if isinstance(one, dict) else one)]
    raise RecursionError


def read_document(path: Path) -> Any:
    text = read_text(path, MOST_BYTES)
    is_json = path.suffix.casefold() == ".json"
    try:
        try:
            return _bounded(path, json.loads(text, object_pairs_hook=_once_each), len(text))
        except json.JSONDecodeError:
            if is_json:
                raise
        if len(text) > _MOST_YAML_BYTES:
            raise UserError(f"{path} is over {_MOST_YAML_BYTES:,} characters, which is too large for YAML.")
        documents = [document for document in yaml.load_all(text, _Loader) if document]
        if len(documents) == 1:
            _bounded(path, documents[0], _MOST_YAML_BYTES)
    except RecursionError:
        raise UserError(
            f"{path} has lists or maps nested over {_DEEPEST} deep, which is the limit."
        ) from None
    except (ValueError, yaml.YAMLError) as error:
        cause = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())[:300]
        raise UserError(f"{path} is not valid {'JSON' if is_json else 'YAML'}: {cause}.") from None
    if len(documents) > 1:
        raise UserError(f"{path} holds {len(documents)} YAML documents. Give each scenario its own file.")
    return documents[0] if documents else None


def as_number(value: object) -> int | float | None:
    """Whole where it can be. None for anything that is not plainly a number."""
    if isinstance(value, str) and _NUMBER.fullmatch(text := value.strip().replace("\u2212", "-")):
        value = float(text)
    if isinstance(value, float) and math.isfinite(value):
        return int(value) if value.is_integer() else value
    return value if type(value) is int else None


def _number(value: object) -> int | float:
    if (number := as_number(value)) is None:
        raise PydanticKnownError("float_type")
    return number


Number = Annotated[int | float, PlainValidator(_number)]  # Also from text, as YAML's scalars are.


class Layout(BaseModel):
    """A map in somebody else's format. Unknown keys are passed over, and a number will do for text."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _default_for_empty(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        optional = {name for name, field in cls.model_fields.items() if not field.is_required()}
        return {key: value for key, value in given.items() if key not in optional or value not in (None, "")}
