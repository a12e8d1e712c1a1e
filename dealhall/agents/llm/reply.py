"""Finds the one JSON answer in a model's reply, and its private reasoning. It never picks among several."""

import json
import re
from typing import Any

from dealhall.agents.words import Unclear
from dealhall.protocol.codec import check_plain

_OPEN = re.compile(r"<(think|thinking|reasoning)>|\[THINK\]", re.IGNORECASE)
_CLOSE = re.compile(r"</(think|thinking|reasoning)>|\[/THINK\]", re.IGNORECASE)
_MOST_BRACES = 200
_FAILURES = {
    "timeout": "No reply came in time. Answer more briefly.",
    "length": "The reply was cut off at the token limit. Answer more briefly.",
    "content_filter": "The server withheld the reply.",
    "rejected": "The server rejected the request.",
}


def read_reply(call: dict[str, Any], key: str) -> tuple[dict[str, Any], str]:
    """The object that has `key`, and the words around it."""
    if failure := _FAILURES.get(call["finish"]):
        raise Unclear(failure)
    thought, rest = "", call["reply"].strip()
    if not rest.startswith("{") and (
        closes := list(_CLOSE.finditer(rest))
    ):  # The opening tag may be missing.
        thought, rest = _OPEN.sub("", rest[: closes[-1].start()]), rest[closes[-1].end() :].strip()
    if not rest:
        raise Unclear("The reply was empty.")
    if _OPEN.search(rest) or _CLOSE.search(rest):
        raise Unclear("The reply mixed its thinking with its answer. Finish thinking first.")
    answers, prose = _objects(rest)
    answers = [answer for answer in answers if key in answer]
    if not answers:
        raise Unclear(f'The reply held no valid JSON object with a "{key}".')
    if any(answer != answers[0] for answer in answers):
        raise Unclear("The reply held several different answers. Give just one.")
    try:
        check_plain(answers[0])
    except ValueError as error:
        raise Unclear(str(error)) from None
    return answers[0], "\n\n".join(filter(None, map(str.strip, (call["reasoning"], thought, prose))))


def _objects(text: str) -> tuple[list[dict[str, Any]], str]:
    """The outermost objects, and the text outside them."""
    decoder, prose, at = json.JSONDecoder(object_pairs_hook=_once_each, strict=False), "", 0
    found: list[dict[str, Any]] = []
    for _ in range(_MOST_BRACES):
        if (start := text.find("{", at)) < 0:
            return found, re.sub(r"```\w*", "", prose + text[at:])
        try:
            value, end = decoder.raw_decode(text, start)
        except Unclear:
            raise
        except (ValueError, RecursionError):
            # What looks like an answer and does not parse may be the one that was meant.
            if re.match(r"\{\s*[\"']\w+[\"']\s*:", text[start : start + 200]):
                raise Unclear("The reply held JSON that is not valid.") from None
            prose, at = prose + text[at : start + 1], start + 1
        else:
            found.append(value)
            prose, at = prose + text[at:start], end
    raise Unclear("The reply held too many braces to tell which is the answer.")


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if any(found[key] != value for key, value in pairs):
        raise Unclear("The reply gave one field twice, with different values.")
    return found
