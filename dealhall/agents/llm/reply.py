"""Finds the one JSON answer in a model's reply, and its private reasoning. It never picks among several."""

import json
import re
from typing import Any, NamedTuple

from dealhall.agents.text_interface import Unclear
from dealhall.protocol.codec import check_plain

_OPEN = re.compile(r"<(think|thinking|reasoning)>|\[THINK\]", re.IGNORECASE)
_CLOSE = re.compile(r"</(think|thinking|reasoning)>|\[/THINK\]", re.IGNORECASE)
_FENCE = re.compile(r"```\w*")
_MOST_BRACES = 200
_FAILURES = {
    "timeout": "No reply came in time. Answer more briefly.",
    "length": "The reply was cut off at the token limit. Answer more briefly.",
    "content_filter": "The server withheld the reply.",
    "refusal": "The reply was a refusal.",
    "invalid_json": "The reply held JSON that is not valid.",
}


def read_reply(call: dict[str, Any], key: str) -> tuple[dict[str, Any], str]:
    """The object that has `key`, and the words around it."""
    if failure := _FAILURES.get(call["finish"]):
        raise Unclear(failure)
    thought, rest = "", call["reply"].strip()
    closes = list(_CLOSE.finditer(rest))  # The opening tag may be missing.
    if closes and not rest.startswith("{"):
        thought, rest = _OPEN.sub("", rest[: closes[-1].start()]), rest[closes[-1].end() :].strip()
    if not rest:
        raise Unclear("The reply was empty.")
    if _OPEN.search(rest) or _CLOSE.search(rest):
        raise Unclear("The reply mixed its thinking with its answer. Finish thinking first.")
    found = [span for span in _objects(rest) if key in span.value]
    if not found:
        raise Unclear(f'The reply held no valid JSON object with a "{key}".')
    answer, start, end = found[-1]
    if any(span.value != answer for span in found):
        raise Unclear("The reply held several different answers. Give just one.")
    # One within a sentence, or with words after it, may be a quotation or a draft.
    before = _FENCE.sub("", rest[:start]).rstrip(" \t")
    if _FENCE.sub("", rest[end:]).strip() or before[-1:] not in ("", "\n", ":", "}"):
        raise Unclear("The JSON object must stand on its own, at the end of the reply.")
    try:
        check_plain(answer)
    except ValueError as error:
        raise Unclear(str(error)) from None
    return answer, "\n\n".join(filter(None, map(str.strip, (call["reasoning"], thought, before))))


def is_blank(call: dict[str, Any]) -> bool:
    """Nothing came, though the model neither refused nor ran out of time or tokens."""
    return call["finish"] == "content_filter" or not (call["finish"] in _FAILURES or call["reply"].strip())


def shortfall(call: dict[str, Any]) -> str:
    """What was wrong with a call, for whoever must mend it."""
    if call["finish"] == "length":
        return "The reply was cut off at the token limit. Raise max_tokens, which includes reasoning."
    if call["finish"] == "timeout":
        return "No reply came in time. Raise seconds, or lower the concurrency."
    if "error" in call:
        return str(call["error"])
    if is_blank(call) and call["reasoning"]:
        return (
            "The reply was empty, and all its words were in the reasoning field. Check the server's "
            'reasoning parser, or try structured = "none".'
        )
    words = call.get("refusal") or call["reply"]
    return f"{call['problem']} It said {words!r:.200}." if words else str(call["problem"])


class _Span(NamedTuple):
    value: dict[str, Any]
    start: int
    end: int


def _objects(text: str) -> list[_Span]:
    """The outermost ones."""
    decoder, found, at = json.JSONDecoder(object_pairs_hook=_once_each, strict=False), list[_Span](), 0
    for _ in range(_MOST_BRACES):
        if (start := text.find("{", at)) < 0:
            return found
        try:
            value, at = decoder.raw_decode(text, start)
            found.append(_Span(value, start, at))
        except Unclear:
            raise
        except (ValueError, RecursionError):
            # What looks like an answer and does not parse may be the one that was meant.
            if re.match(r"\{\s*[\"']?\w+[\"']?\s*:", text[start : start + 200]):
                raise Unclear("The reply held JSON that is not valid.") from None
            at = start + 1
    raise Unclear("The reply held too many braces to tell which is the answer.")


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if any(found[key] != value for key, value in pairs):
        raise Unclear("The reply gave one field twice, with different values.")
    return found
