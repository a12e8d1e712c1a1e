"""Reads a server's response: the model's reply, or whose fault it is that there is none."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from dealhall.base.errors import UserError

Call = dict[str, Any]  # The facts of one request, as they are journalled.
Messages = list[dict[str, str]]

LONGEST_REPLY = 400_000  # Characters. With its reasoning, it must fit a record and a note.
FILTERED = "content_filter"
_BROKEN_OFF = ("error", "aborted", "abort", "insufficient_system_resource")
_FINISHES = {"model_length": "length", "max_tokens": "length"}
_QUOTING = ("flagged_input", "failed_generation", "input")  # Players' words, which must decide nothing.
_FLAGGED = re.compile(
    r"content.?(filter|policy|management)|usage polic|flagged|safety system|prohibited.content", re.I
)
_TOO_LONG = re.compile(
    r"context.?(length|size|window)|maximum context|(prompt|input) is too long|reduce the length"
    r"|too many (input )?tokens|input token count",
    re.I,
)


class Trouble(Exception):
    """No fault of the model's play."""

    call: Call | None = None  # What the request cost.


class Busy(Trouble):
    """Worth trying again, after the seconds that the server asks for if it does."""

    def __init__(self, reason: str, seconds: float = 0, limited: bool = False) -> None:
        super().__init__(reason)
        self.seconds = seconds
        self.limited = limited


class Unusable(Trouble, UserError):
    """No use trying again until somebody mends it."""


class Rejected(Unusable):
    """For a reason that we do not know, and which may lie in the prompt's words."""


class Failure(NamedTuple):
    status: int  # That the server sent, or would have sent if it had not already begun a 200.
    complaint: str  # For a reader.
    reason: str  # The server's own words, without any that it quotes.
    sample: str  # The reply, if the server threw it away as bad JSON.

    @property
    def is_bad_sample(self) -> bool:
        return self.status == 400 and "json_validate_failed" in self.reason

    @property
    def is_filtered(self) -> bool:
        return self.status in (400, 403, 422, 451) and bool(_FLAGGED.search(self.reason))

    def trouble(self, said: str, key_advice: str, retry_after: float) -> Trouble:
        status = self.status
        if status == 413 or (status != 429 and _TOO_LONG.search(self.reason)):
            return Unusable(f"{said} Give the server a longer context.")
        if status in (408, 409, 429) or status >= 500:
            if "insufficient_quota" in self.reason:
                return Unusable(said)
            return Busy(said, retry_after, limited=status == 429)
        if status in (401, 403):
            return (Rejected if status == 403 else Unusable)(f"{said} {key_advice}")
        if status in (400, 422, 451):
            return Rejected(said)
        advice = "" if status == 402 else " Check the model's name, and the address: most end in /v1."
        return Unusable(said + advice)


def parse(text: str) -> dict[str, Any]:
    """The body's JSON object, which some servers wrap in a list. It is empty if there is none."""
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return _object(body[0] if isinstance(body, list) and body else body)


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _choice(body: dict[str, Any]) -> dict[str, Any]:
    choices = body.get("choices")
    return _object(choices[0]) if isinstance(choices, list) and choices else {}


def failure_in(status: int, body: dict[str, Any], text: str) -> Failure | None:
    """A gateway sends its 200 before the model begins, and so must put a failure in the body."""
    choice = _choice(body)
    error = body.get("error") or choice.get("error")
    sample = str(_object(error).get("failed_generation") or "")
    if status >= 300:
        return Failure(status, text, " ".join(_words(body)) if body else text, sample)
    if error:
        return Failure(
            _status_of(error), json.dumps(error, ensure_ascii=False), " ".join(_words(error)), sample
        )
    if choice.get("finish_reason") in _BROKEN_OFF:
        return Failure(502, f"Its finish_reason is {choice['finish_reason']}.", "", "")
    return Failure(502, f"It gave no choices: {text}", "", "") if "choices" in body and not choice else None


def _status_of(error: Any) -> int:
    for key in ("code", "status"):
        if re.fullmatch(r"[45]\d\d", code := str(_object(error).get(key))):
            return int(code)
    words = " ".join(_words(error))
    return 400 if _FLAGGED.search(words) or re.search("invalid_request|json_validate_failed", words) else 502


def _words(value: Any, depth: int = 6) -> Iterator[str]:
    if isinstance(value, str):
        # A gateway passes on its provider's error as a string of JSON.
        yield from _words(inner, depth - 1) if value.startswith("{") and (inner := parse(value)) else [value]
    elif depth > 0 and isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from () if key in _QUOTING else _words(part, depth - 1)


def reply_in(body: dict[str, Any]) -> dict[str, str] | None:
    """None if it is no chat completion."""
    choice = _choice(body)
    message, finish = _object(choice.get("message")), str(choice.get("finish_reason") or "stop")
    finish = FILTERED if finish.startswith(FILTERED) else _FINISHES.get(finish, finish)
    reply, refusal = message.get("content") or "", message.get("refusal")
    if isinstance(reply, list):
        parts = [_object(part) for part in reply]
        reply = "".join(str(part.get("text", "")) for part in parts if part.get("type") == "text")
        refusal = refusal or "".join(str(part.get("refusal") or "") for part in parts)
    if not isinstance(reply, str) or not (isinstance(choice.get("message"), dict) or finish == FILTERED):
        return None
    found = {
        "reply": reply,
        "reasoning": str(message.get("reasoning_content") or message.get("reasoning") or ""),
        "finish": "length" if len(reply) > LONGEST_REPLY else finish[:200],
    }
    return found | ({"finish": "refusal", "refusal": str(refusal)[:10_000]} if refusal else {})


def counted(body: dict[str, Any]) -> dict[str, int] | None:
    """The server's count. Here `completion_tokens` always includes reasoning, as some servers' does not."""
    usage = _object(body.get("usage"))
    details = _object(usage.get("completion_tokens_details"))
    prompt, completion, total = (
        _count(usage, f"{kind}_tokens") for kind in ("prompt", "completion", "total")
    )
    reasoning = _count(details, "reasoning_tokens") or _count(usage, "reasoning_tokens") or 0
    if prompt is None or (completion is None and total is None):
        return None
    completion = completion or 0
    if total and total > prompt + completion:
        completion = total - prompt
    elif reasoning > completion:  # So it cannot be a part of it.
        completion += reasoning
    return {"prompt_tokens": prompt, "completion_tokens": completion} if prompt or completion else None


def _count(holder: dict[str, Any], key: str) -> int | None:
    count = holder.get(key)
    return count if type(count) is int and 0 <= count < 2**32 else None


def estimated(messages: Messages, reply: str) -> Call:
    """A server that counts nothing must not switch the token budget off."""
    prompt = sum(len(message["content"]) for message in messages)
    return {"prompt_tokens": -(-prompt // 4), "completion_tokens": -(-len(reply) // 4), "estimated": True}
