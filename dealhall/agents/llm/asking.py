"""Asks a model until it answers clearly, and halts a run if it never does. No reply is paid for twice."""

import asyncio
import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Generic, TypeVar

from dealhall.agents.llm.calling import Caller, Query
from dealhall.agents.llm.endpoint import TRIAL_FORM, Endpoint, trial
from dealhall.agents.llm.reply import is_blank, read_reply, shortfall
from dealhall.agents.llm.responses import FILTERED, Busy, Call, Messages, Unusable
from dealhall.agents.llm.settings import ModelSettings
from dealhall.agents.text_interface import WITHHELD, Unclear
from dealhall.agents.view import Episode
from dealhall.protocol import CALL_RECORD
from dealhall.protocol.model_records import CHECK_RECORD

T = TypeVar("T")

_LONGEST_ECHO = 2000  # Of a failed reply, shown to the model again.
_TRIALS = 3
_LONGEST_TRIAL_WAIT = 5.0


class _Failures:
    """The calls for moves that have given none, since the last that gave one."""

    def __init__(self) -> None:
        self.lock = asyncio.Lock()
        self.calls = 0
        self.wordless = 0  # Those of them that no other player can have caused.
        self.last: Call = {}

    def count(self, call: Call, question: Query) -> None:
        if call["problem"]:
            self.calls += 1
            self.wordless += not question.quotes_players
            self.last = call
        else:
            self.clear()

    def clear(self) -> None:
        self.calls = self.wordless = 0


_failures = defaultdict[str, _Failures](_Failures)  # By settings, across the blocks of a process.


async def ask(
    settings: ModelSettings,
    episode: Episode,
    question: Query,
    read: Callable[[Call], T],
    refusals: Sequence[str] = (),
    *,
    acted_on: bool = False,
) -> T:
    """`read` raises Unclear. `refusals` are the hub's reasons for the clear answers given so far.

    It keeps no state but the calls, so it walks the same path after a restart, and finds them done.
    An answer that was `acted_on` before the restart must come out the same.
    """
    return await _Asking(settings, episode, read, iter(refusals)).answer(question, acted_on)


class _Asking(Generic[T]):
    def __init__(
        self, settings: ModelSettings, episode: Episode, read: Callable[[Call], T], refusals: Iterator[str]
    ) -> None:
        self._settings, self._episode, self._read, self._refusals = settings, episode, read, refusals
        self._caller = Caller(settings, episode)
        self._failures = _failures[settings.model_dump_json()]
        self._calls: list[Call] = []
        self._resumed = False  # One of the calls was made before this process resumed the block.

    async def answer(self, question: Query, acted_on: bool) -> T:
        problem = await self._attempts(question)
        if self._resumed and all(call["problem"] for call in self._calls):
            # Those failures may be what halted the run, and their cause may since have been mended.
            afresh = question._replace(about=question.about | {"afresh": True})
            if not acted_on or self._journalled(_numbered(afresh, 1)):
                problem = await self._attempts(afresh)
        if not problem:
            return self._read(self._calls[-1])
        if is_blank(self._calls[-1]) and not acted_on:
            await self._halt_if_mute(question)
        raise Unclear(f"The model gave no usable reply in {self._settings.attempts} attempts. {problem}")

    async def _attempts(self, question: Query) -> str:
        """What was wrong with the last reply, if anything."""
        problem = ""
        for attempt in range(1, self._settings.attempts + 1):
            call = await self._call(question := _numbered(question, attempt))
            if call["finish"] == FILTERED and question.has_words:  # They must not cost it the move.
                question = question.without_words()._replace(about=question.about | {"wordless": True})
                call = await self._call(question)
            if not (problem := call["problem"] or next(self._refusals, "")):
                break
            question = question._replace(
                messages=[*question.messages, *_again(call, problem)],
                wordless=[*question.wordless, *_again({"reply": WITHHELD}, problem)],
            )
        return problem

    def _journalled(self, question: Query) -> dict[str, Any] | None:
        here, id = (self._episode.number, CALL_RECORD), _id(question)
        found = (
            r for r in self._episode.records if (r["episode"], r["kind"]) == here and r["data"]["id"] == id
        )
        return next(found, None)

    async def _call(self, question: Query) -> Call:
        episode, id = self._episode, _id(question)
        if record := self._journalled(question):
            self._resumed |= "new" not in record
            self._calls.append(call := dict(record["data"]))
            return call
        is_move = question.about["purpose"] == "move"
        async with self._caller.slots:
            if is_move:
                await self._halt_if_failing(question)
            call = await self._caller.call(question, CALL_RECORD, lambda call: {"id": id} | self._judge(call))
            if is_move:
                self._failures.count(call, question)
        # The hub may refuse the move, and then this is asked again.
        made = {"episode": episode.number, "kind": CALL_RECORD, "data": call, "new": True}
        episode.records = [*episode.records, made]
        self._calls.append(call)
        return call

    def _judge(self, call: Call) -> Call:
        return {"problem": _problem(call, self._read)}

    async def _halt_if_failing(self, question: Query) -> None:
        """An opponent may have talked the model into failing, so only calls without their words can halt."""
        failures, most, wordless = self._failures, self._settings.halt_after, question.without_words()
        async with failures.lock:
            while failures.wordless < most <= failures.calls:
                failures.count(await self._caller.call(wordless, CHECK_RECORD, self._judge), wordless)
            if failures.wordless >= most:
                reason = (
                    f"Its last {failures.calls} replies gave no move. {shortfall(failures.last)} To change "
                    "how it is asked, start a new run. To have such failures scored, raise halt_after in its "
                    "options."
                )
                failures.clear()
                self._caller.halt(reason)

    async def _halt_if_mute(self, question: Query) -> None:
        """Before an empty reply costs a move: does the server now give nothing, whatever it is asked?"""
        messages = trial(self._settings)
        tiny = Query({}, messages, messages, TRIAL_FORM, question.deadline)
        async with self._caller.slots:
            for _ in range(_TRIALS):
                if not is_blank(call := await self._caller.call(tiny, CHECK_RECORD, _judge_trial)):
                    return
        self._caller.halt(f"Its server gives no reply even to a simple request. {shortfall(call)}")


def _numbered(question: Query, attempt: int) -> Query:
    return question._replace(about=question.about | {"attempt": attempt})


def _id(question: Query) -> str:
    asked = json.dumps([question.about, question.messages])
    return hashlib.blake2b(asked.encode(), digest_size=12).hexdigest()


def _again(call: Call, problem: str) -> Messages:
    echo = (call["reply"].rpartition("</think>")[2].strip() or call.get("refusal", ""))[-_LONGEST_ECHO:]
    again = f"That did not count. {problem} Reply again, with one JSON object."
    return [{"role": "assistant", "content": echo or "(no reply)"}, {"role": "user", "content": again}]


def _problem(call: Call, read: Callable[[Call], object]) -> str | None:
    try:
        read(call)
    except Unclear as unclear:
        return str(unclear)
    return None


def _judge_trial(call: Call) -> dict[str, Any]:
    return {"problem": _problem(call, partial(read_reply, key="ready"))}


async def try_out(settings: ModelSettings) -> None:
    """Raise Unusable unless a small request, made as a move's is, gets an answer that can be read."""
    endpoint, messages = Endpoint(settings), trial(settings)
    try:
        for tries_left in reversed(range(_TRIALS)):
            try:
                call = await endpoint.complete(settings, messages, TRIAL_FORM)
            except Busy as busy:
                if tries_left:
                    await asyncio.sleep(min(max(0.5, busy.seconds), _LONGEST_TRIAL_WAIT))
                    continue
                if busy.limited:  # The key is good, and play has the patience to wait for the rest.
                    return
                raise Unusable(str(busy)) from None
            if call["finish"] == "timeout":
                raise Unusable(
                    f"{settings.endpoint} did not answer a small request in {settings.seconds:g} seconds."
                )
            call |= _judge_trial(call)
            if not call["problem"]:
                return
    finally:
        await endpoint.close()
    raise Unusable(f"{settings.model} gave no usable answer to a simple request. {shortfall(call)}")
