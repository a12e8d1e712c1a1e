"""A language model as a second reader of spoken deals. What it gives is model-labelled, and kept apart."""

import asyncio
import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from dealhall.agents import text_interface
from dealhall.agents.llm.asking import try_out
from dealhall.agents.llm.deal_questions import Dialogue, Question, question_for
from dealhall.agents.llm.endpoint import Endpoint
from dealhall.agents.llm.reply import read_reply
from dealhall.agents.llm.responses import Busy, Messages, Unusable
from dealhall.agents.llm.settings import read_settings
from dealhall.protocol.games import form_of
from dealhall.protocol.quoting import as_json

CACHE = "model_labels.jsonl"
_WAITS = (1, 4, 16, 60)


class DealReader:
    """Its replies are kept in the run's folder as they come, so that none is paid for twice."""

    def __init__(self, model: str, endpoint: str | None, folder: Path) -> None:
        self._settings = read_settings({"model": model} | ({"endpoint": endpoint} if endpoint else {}))
        self._runner = asyncio.Runner()
        self._endpoint = Endpoint(self._settings)
        self._path = folder / CACHE
        self._calls: dict[str, dict[str, Any]] = {}
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            with suppress(ValueError, KeyError, TypeError):  # A kill may have cut one short.
                call = json.loads(line)
                self._calls[call["id"]] = call

    def __enter__(self) -> Self:
        self._runner.run(try_out(self._settings))
        return self

    def __exit__(self, *_: object) -> None:
        self._runner.run(self._endpoint.close())
        self._runner.close()

    def read(self, dialogue: Dialogue) -> dict[str, Any]:
        label: dict[str, Any] = {"model": self._settings.model, "spoken": None, "risk": None}
        if not dialogue.talk:
            return label | {"problem": "There is no talk to read."}
        if not (question := question_for(dialogue)):
            return label | {"problem": "A model cannot be asked for this game's terms."}
        split, people = question.form, len(dialogue.briefs)
        form = form_of({"spoken": {"anyOf": [split, {"type": "null"}]}, "risk": {"type": "number"}})
        task = (
            f"{'Two' if people <= 2 else people} people bargain{question.subject}. "
            f"{text_interface.QUOTES}"
            f'Reply with one JSON object. "spoken" is {question.meaning} the deal that they reached, '
            f"{text_interface.sketch(split)}, or null if they reached none. "
            '"risk" is the chance, from 0 to 1, that they understood it differently.'
        )
        talk = "\n".join(f"{as_json(seat)}: {text_interface.quoted(text)}" for seat, text in dialogue.talk)
        call = self._call([{"role": "system", "content": task}, {"role": "user", "content": talk}], form)
        try:
            return label | _checked(read_reply(call, "spoken")[0], question)
        except text_interface.Unclear as unclear:
            return label | {"problem": str(unclear)}

    def _call(self, messages: Messages, form: dict[str, Any]) -> dict[str, Any]:
        id = hashlib.blake2b(
            json.dumps([self._settings.model, messages]).encode(), digest_size=12
        ).hexdigest()
        if id not in self._calls:
            self._calls[id] = {"id": id, **self._runner.run(self._patiently(messages, form))}
            with self._path.open("a", encoding="utf-8") as file:
                file.write("\n" + json.dumps(self._calls[id]))
        return self._calls[id]

    async def _patiently(self, messages: Messages, form: dict[str, Any]) -> dict[str, Any]:
        for wait in _WAITS:
            try:
                call = await self._endpoint.complete(self._settings, messages, form)
                if call["finish"] == "timeout":
                    await self._endpoint.check_alive(self._settings)
                return call
            except Busy as busy:
                trouble = str(busy)
                await asyncio.sleep(min(max(wait, busy.seconds), _WAITS[-1]))
        raise Unusable(f"{trouble} The labels so far are kept, and the same command goes on from them.")


def _checked(answer: dict[str, Any], question: Question) -> dict[str, Any]:
    spoken, risk = answer["spoken"], answer.get("risk")
    if type(risk) not in (int, float) or not 0 <= answer["risk"] <= 1:
        raise text_interface.Unclear("Its risk is no number from 0 to 1.")
    if spoken is None:
        return {"spoken": None, "risk": risk}
    if not isinstance(spoken, dict):
        raise text_interface.Unclear("Its deal is no JSON object.")
    try:
        return {"spoken": None, "risk": risk} | question.read(spoken)
    except ValueError as error:
        raise text_interface.Unclear(str(error)) from None
