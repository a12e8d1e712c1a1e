"""Sets other people's text apart from ours, in what a language model reads."""

import json
import re

# So that no chat template's special token, such as <|im_end|> or [INST], can be spelled inside a quote.
_DEFUSED = {ord(sign): f"\\u{ord(sign):04x}" for sign in "<[\u0085\u2028\u2029"}
_HARMLESS_NAME = re.compile(r"[\w-]+( [\w-]+){0,2}")


def as_json(value: object) -> str:
    """On one line. It is still JSON, unless it holds a list."""
    return json.dumps(value, ensure_ascii=False).translate(_DEFUSED)


def as_name(name: str) -> str:
    """A seat can be named after a side of somebody's case. Only a few plain words go without quotes."""
    return name if _HARMLESS_NAME.fullmatch(name) else as_json(name)
