"""Tells what a message says aloud from its author's reasoning, its tool calls and its attachments."""

import re
from typing import NamedTuple

from dealhall.analysis.importers.corpus import label, spoken

# The types of part in OpenAI's two APIs, and in Anthropic's. Gemini's parts have none.
_SPEECH = ("", "text", "input_text", "output_text", "refusal")
_REASONING = ("thinking", "reasoning", "reasoning_text", "summary_text")
_DEEPEST = 4
_THOUGHT_TAG = re.compile(r"<(/?)(think|thinking|thought|reason|reasoning|scratchpad)>", re.IGNORECASE)


class Content(NamedTuple):
    speech: str = ""
    reasoning: str = ""
    others: int = 0  # Parts that are neither.


def joined(parts: list[Content]) -> Content:
    if len(parts := [part for part in parts if any(part)]) < 2:
        return parts[0] if parts else Content()
    return Content(
        "\n".join(part.speech for part in parts if part.speech),
        "\n\n".join(part.reasoning for part in parts if part.reasoning),
        sum(part.others for part in parts),
    )


def unspoken(content: Content) -> Content:
    return Content("", "\n\n".join(filter(None, (content.speech, content.reasoning))), content.others)


def read_content(value: object, depth: int = 0) -> Content:
    """Only a part that is known to be speech is taken for it, so that no new kind of part can leak."""
    if isinstance(value, str):
        return _from_text(spoken(value))
    if not isinstance(value, dict | list):
        return Content(label(value))
    if depth > _DEEPEST:
        return Content(others=1)
    if isinstance(value, list):
        return joined([read_content(part, depth + 1) for part in value])

    def under(*keys: str) -> Content:
        return joined([read_content(value.get(key), depth + 1) for key in keys])

    kind = label(value.get("type") or value.get("content_type"))
    if kind in _REASONING or value.get("thought"):
        thought = unspoken(under("thinking", "reasoning", "summary", "content", "text"))
        return thought if any(thought) else Content(others=1)  # An API may withhold it.
    if kind in _SPEECH and value.keys() & {"text", "refusal", "parts", "value"}:
        return under("text", "refusal", "parts", "value")
    return Content(others=1)


def _from_text(text: str) -> Content:
    """Open models reason between tags. A prompt may have opened the first, and a cut leaves the last open."""
    if "<" not in text:
        return Content(text)
    said: list[str] = []
    thought: list[str] = []
    at, opened = 0, ""
    for tag in _THOUGHT_TAG.finditer(text):
        closes, name = bool(tag[1]), tag[2].lower()
        if opened and not (closes and name == opened):
            continue
        (thought if opened or (closes and not at) else said).append(text[at : tag.start()].strip())
        at, opened = tag.end(), "" if closes else name
    (thought if opened else said).append(text[at:].strip())
    return Content("\n".join(filter(None, said)), "\n\n".join(filter(None, thought)))
