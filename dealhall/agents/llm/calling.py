"""Makes one call for an episode: waits out the server's troubles, and journals all that it costs."""

import asyncio
import math
import time
from collections.abc import Callable
from random import random
from typing import Any, NamedTuple, NoReturn

from dealhall.agents.llm.endpoint import Endpoint, Form
from dealhall.agents.llm.responses import FILTERED, Busy, Call, Messages, Rejected, Trouble, Unusable
from dealhall.agents.llm.settings import ModelSettings
from dealhall.agents.view import Episode
from dealhall.base import log
from dealhall.protocol import HALT_RECORD
from dealhall.protocol.model_records import CHECK_RECORD, OUTAGE_RECORD

_FIRST_WAIT = 0.5
_LONGEST_WAIT = 30.0
_TIME_TO_HALT = 1.0

_endpoints: dict[tuple[str, str], Endpoint] = {}  # All the blocks of a process share their limits.


class Query(NamedTuple):
    about: dict[str, Any]  # Its `purpose`, and the `table` and `turn` of a move.
    messages: Messages
    wordless: Messages  # The same, with everything that the players said left out.
    form: Form
    deadline: float = math.inf  # An outage must halt the run before it costs the move.

    @property
    def has_words(self) -> bool:
        """A player's, or those of the model's own failed replies."""
        return self.messages != self.wordless

    @property
    def quotes_players(self) -> bool:
        return any(
            a != b and a["role"] != "assistant" for a, b in zip(self.messages, self.wordless, strict=True)
        )

    def without_words(self) -> "Query":
        return self._replace(messages=self.wordless)


class Caller:
    """Hold one of its `slots` while it calls."""

    def __init__(self, settings: ModelSettings, episode: Episode) -> None:
        place = settings.endpoint, settings.key_variable
        self._endpoint = _endpoints.get(place) or _endpoints.setdefault(place, Endpoint(settings))
        self._settings, self._episode = settings, episode
        self.slots = self._endpoint.slots

    async def call(self, question: Query, kind: str, judge: Callable[[Call], Call]) -> Call:
        """Journal a record of this kind, with the fields that `judge` adds. Or halt, and raise Unusable."""
        endpoint, episode = self._endpoint, self._episode
        waited, pause, last_try = 0.0, _FIRST_WAIT, question.deadline - _TIME_TO_HALT
        while True:
            await asyncio.sleep(max(0, endpoint.resume_at - time.monotonic()))
            async with episode.paying():
                try:
                    call = question.about | await self._once(question) | {"waited": round(waited, 3)}
                except Trouble as trouble:
                    self._outage(question, trouble)
                    if not isinstance(trouble, Busy):
                        self.halt(str(trouble))
                    wait = max(trouble.seconds, pause * (0.5 + random()))
                    if waited + wait > self._settings.patience or time.monotonic() + wait > last_try:
                        self.halt(str(trouble))
                    log.warning("waiting for the model's server", seconds=round(wait, 1), why=str(trouble))
                    endpoint.resume_at = max(endpoint.resume_at, time.monotonic() + wait)
                    waited, pause = waited + wait, min(2 * pause, _LONGEST_WAIT)
                    continue
                call |= judge(call)
                episode.record(kind, call | {"messages": question.messages})
                return call

    def halt(self, reason: str) -> NoReturn:
        log.warning("the model cannot play", reason=reason)  # For a guest, whose halt no hub heeds.
        self._episode.record(HALT_RECORD, reason)
        raise Unusable(reason) from None

    async def _once(self, question: Query) -> Call:
        endpoint, settings = self._endpoint, self._settings
        try:
            call = await endpoint.complete(settings, question.messages, question.form, self._checked)
        except Rejected as rejection:
            # Every filter has its own wording. If the server takes the question without the players' words,
            # they were the cause, and must not halt the run.
            if not (question.has_words and rejection.call):
                raise
            self._checked(await endpoint.complete(settings, question.wordless, question.form, self._checked))
            return rejection.call | {"finish": FILTERED}
        try:
            if call["finish"] == "timeout":
                await endpoint.check_alive(settings, self._checked)
        except Trouble as trouble:
            trouble.call = call
            raise
        return call

    def _checked(self, call: Call) -> None:
        self._episode.record(CHECK_RECORD, call)

    def _outage(self, question: Query, trouble: Trouble) -> None:
        unbilled = {"model": self._settings.model, "prompt_tokens": 0, "completion_tokens": 0, "seconds": 0}
        self._episode.record(
            OUTAGE_RECORD, question.about | (trouble.call or unbilled) | {"error": str(trouble)}
        )
