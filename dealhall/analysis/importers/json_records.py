"""Reads the records of a JSON array or of JSON Lines, and loses only the broken ones."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from dealhall.analysis.importers.corpus import Corpus

_DECODER = json.JSONDecoder(strict=False)
_BETWEEN = re.compile(r"[\s,\ufeff]*")
_OPENING = re.compile(r'\s*(\[\s*)?\{\s*["}]')


def is_json(text: str) -> bool:
    return bool(_OPENING.match(text))


def with_keys(*keys: str) -> Callable[[str], bool]:
    """A test for JSON that has all these keys, at any depth. Words inside a string do not pass for one."""
    patterns = [re.compile(rf'"{re.escape(key)}"\s*:') for key in keys]
    return lambda text: is_json(text) and all(pattern.search(text) for pattern in patterns)


def json_records(text: str, corpus: Corpus) -> Iterator[tuple[str, Any]]:
    """Each record with its place."""
    text = text.rstrip()
    return _array(text, corpus) if text.lstrip().startswith("[") else _lines(text, corpus)


def _array(text: str, corpus: Corpus) -> Iterator[tuple[str, Any]]:
    at, number = text.index("[") + 1, 0
    while (at := _past_gap(text, at)) < len(text):
        if text[at] in "[]":  # Arrays may have been joined end to end.
            at += 1
            continue
        number += 1
        try:
            record, at = _DECODER.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            # The next record is taken to begin as this one does.
            opening = re.match(r'\{\s*"[^"]*"', text[at : at + 200])
            following = text.find(opening[0], at + 1) if opening else -1
            rest = ", and nothing after it could be read" * (following < 0)
            corpus.skip(f"record {number}", f"{_fault(error, f' ({error})')}{rest}", text[at : at + 200])
            at = len(text) if following < 0 else following
        else:
            yield f"record {number}", record


def _lines(text: str, corpus: Corpus) -> Iterator[tuple[str, Any]]:
    at, line, counted = 0, 1, 0
    while (at := _past_gap(text, at)) < len(text):
        line, counted = line + text.count("\n", counted, at), at
        end = found if (found := text.find("\n", at)) >= 0 else len(text)
        try:
            if text[at:end].rstrip().endswith(("{", "[", ",")):  # A record set over several lines.
                record, at = _DECODER.raw_decode(text, at)
            else:
                record, length = _DECODER.raw_decode(text[at:end])
                at += length
        except (ValueError, RecursionError) as error:
            corpus.skip(f"line {line}", _fault(error), text[at:end])
            at = end
        else:
            yield f"line {line}", record


def _fault(error: Exception, detail: str = "") -> str:
    deep = isinstance(error, RecursionError)
    return "its lists or maps are nested hundreds deep" if deep else f"it is not valid JSON{detail}"


def _past_gap(text: str, at: int) -> int:
    return gap.end() if (gap := _BETWEEN.match(text, at)) else at
