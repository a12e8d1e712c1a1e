"""Asks a model until it answers clearly. Every call is journalled, and none is ever paid for twice."""

import asyncio
import hashlib
import json
import math
import time
from collections.abc import Callable, Sequence
from random import random
from typing import Any, NamedTuple, TypeVar

from dealhall.agents.llm.endpoint import Busy, Endpoint, Messages, Unusable
from dealhall.agents.llm.settings import Settings
from dealhall.agents.view import Episode
from dealhall.agents.words import Unclear
from dealhall.protocol import CALL_RECORD, HALT_RECORD
from dealhall.protocol.games import form_of

T = TypeVar("T")
Call = dict[str, Any]

_FIRST_WAIT = 0.5
_LONGEST_WAIT = 30.0
_TIME_TO_HALT = 1.0
_LONGEST_ECHO = 2000  # Of a failed reply, shown to the model again.

_endpoints: dict[tuple[str, str], Endpoint] = {}  # All the blocks of a process share their limits.


class Question(NamedTuple):
    about: dict[str, Any]  # Its `purpose`, and the `table` and `turn` of a move.
    messages: Messages
    form: dict[str, Any]
    deadline: float = math.inf  # An outage must halt the run before it costs the move.


async def ask(
    settings: Settings,
    episode: Episode,
    question: Question,
    read: Callable[[Call], T],
    refusals: Sequence[str] = (),
) -> T:
    """`read` raises Unclear. `refusals` are the hub's reasons for the clear answers given so far.

    It keeps no state but the calls, so it walks the same path after a restart, and finds them done.
    """
    messages, refused, problem = question.messages, iter(refusals), ""
    for attempt in range(1, settings.attempts + 1):
        call = await _call(settings, episode, question._replace(messages=messages), attempt, read)
        if not (problem := call["problem"] or next(refused, "")):
            return read(call)
        echo = call["reply"].rpartition("</think>")[2].strip()[-_LONGEST_ECHO:] or "(no reply)"
        again = f"That did not count. {problem} Reply again, with one JSON object."
        messages = [*messages, {"role": "assistant", "content": echo}, {"role": "user", "content": again}]
    raise Unclear(f"The model gave no usable reply in {settings.attempts} attempts. {problem}")


async def _call(
    settings: Settings, episode: Episode, question: Question, attempt: int, read: Callable[[Call], object]
) -> Call:
    about = {**question.about, "attempt": attempt}
    id = hashlib.blake2b(json.dumps([about, question.messages]).encode(), digest_size=12).hexdigest()
    for record in episode.records:
        same = record["episode"] == episode.number and record["kind"] == CALL_RECORD
        if same and record["data"]["id"] == id:
            return dict(record["data"])
    place = settings.endpoint, settings.key_variable
    endpoint = _endpoints.get(place) or _endpoints.setdefault(place, Endpoint(settings))
    waited, pause, last_try = 0.0, _FIRST_WAIT, question.deadline - _TIME_TO_HALT
    async with endpoint.slots:
        while True:
            await asyncio.sleep(max(0, endpoint.resume_at - time.monotonic()))
            async with episode.paying():
                try:
                    call = await endpoint.complete(settings, question.messages, question.form)
                    if call["finish"] == "timeout":
                        await endpoint.check_alive(settings)
                except (Busy, Unusable) as trouble:
                    wait = max(getattr(trouble, "seconds", 0), pause * (0.5 + random()))
                    if (
                        isinstance(trouble, Unusable)
                        or waited + wait > settings.patience
                        or time.monotonic() + wait > last_try
                    ):
                        episode.record(HALT_RECORD, str(trouble))
                        raise Unusable(str(trouble)) from None
                    endpoint.resume_at = max(endpoint.resume_at, time.monotonic() + wait)
                    waited, pause = waited + wait, min(2 * pause, _LONGEST_WAIT)
                    continue
                call = {"id": id, **about, **call, "waited": round(waited, 3)}
                call["problem"] = _problem(call, read)
                episode.record(CALL_RECORD, call | {"messages": question.messages})
                # The hub may refuse the move, and then this is asked again.
                episode.records = [
                    *episode.records,
                    {"episode": episode.number, "kind": CALL_RECORD, "data": call},
                ]
                return call


def _problem(call: Call, read: Callable[[Call], object]) -> str | None:
    try:
        read(call)
    except Unclear as unclear:
        return str(unclear)
    return None


async def try_out(settings: Settings) -> None:
    """Raise Unusable unless one small request is answered. A rate limit shows that the key is good."""
    endpoint = Endpoint(settings)
    messages = [{"role": "user", "content": 'Reply with the JSON object {"ready": true}.'}]
    try:
        for tries_left in (2, 1, 0):
            try:
                call = await endpoint.complete(settings, messages, form_of({"ready": {"type": "boolean"}}))
                break
            except Busy as busy:
                if busy.limited:
                    return
                if not tries_left:
                    raise Unusable(str(busy)) from None
                await asyncio.sleep(_FIRST_WAIT)
    finally:
        await endpoint.close()
    if call["finish"] == "timeout":
        raise Unusable(f"{settings.endpoint} did not answer a small request in {settings.seconds:g} seconds.")
