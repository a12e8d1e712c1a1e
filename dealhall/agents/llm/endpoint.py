"""Requests to an OpenAI-compatible server, and the tests that tell its faults from its model's."""

import asyncio
import re
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from dealhall.agents.llm import responses
from dealhall.agents.llm.responses import FILTERED, LONGEST_REPLY, Busy, Call, Messages, Trouble, Unusable
from dealhall.agents.llm.settings import ModelSettings
from dealhall.agents.llm.truncation import Truncation
from dealhall.base.errors import UserError
from dealhall.protocol.address import is_loopback
from dealhall.protocol.errors import printable
from dealhall.protocol.games import form_of

try:
    import openai
except ImportError:
    openai = None  # type: ignore[assignment]

Form = dict[str, Any]
Checked = Callable[[Call], object]  # It is told of each request that only tests the server.

TRIAL_FORM = form_of({"ready": {"type": "boolean"}})
_PLAINER = {"schema": "json", "json": "none"}
_NO_STRUCTURE = re.compile(r"response.?format|json.?(schema|object|mode)|structured|grammar|guided", re.I)
_UNBILLED = {"prompt_tokens": 0, "completion_tokens": 0}


def trial(settings: ModelSettings) -> Messages:
    """A question that the weakest model can answer, with every role of message that its moves will have."""
    answer = '{"ready": true}'
    system = [{"role": "system", "content": f"Always reply with {answer}."}] * (len(settings.halves) > 1)
    asked = {"role": "user", "content": f"Reply with the JSON object {answer}."}
    return [*system, asked, {"role": "assistant", "content": answer}, asked]


class Endpoint:
    """It learns what the server lacks from the server's own refusals."""

    def __init__(self, settings: ModelSettings) -> None:
        if openai is None:
            raise UserError("It needs the llm extra: pip install 'dealhall[llm]', or in a clone, '.[llm]'.")
        self.slots = asyncio.Semaphore(settings.concurrency)
        self.resume_at = 0.0  # After a rate limit, every call of this process waits until then.
        self._key, self._variable, self._url = settings.key, settings.key_variable, settings.endpoint
        self._structure: dict[str, str] = {}  # By model.
        self._limit_name: dict[str, str] = {}
        self._truncation = defaultdict[str, Truncation](Truncation)
        local = is_loopback(urlsplit(self._url).hostname or "")
        self._client = openai.AsyncOpenAI(
            base_url=self._url,
            api_key=self._key or "none",
            max_retries=0,
            timeout=None,
            http_client=openai.DefaultAsyncHttpxClient(trust_env=not local, follow_redirects=False),
        )

    async def close(self) -> None:
        await self._client.close()

    async def complete(
        self, settings: ModelSettings, messages: Messages, form: Form, checked: Checked = lambda call: None
    ) -> Call:
        """A finished call, whose `finish` says if it gave no whole reply. Otherwise it raises Trouble."""

        async def count(prompt: Messages) -> int | None:
            found = await self._for_one_token(settings, prompt, form, checked)
            return found["prompt_tokens"] or None if found and "estimated" not in found else None

        call = await self._request(settings, messages, form)
        tokens, truncation = call["prompt_tokens"], self._truncation[settings.model]
        try:
            if "estimated" not in call and await truncation.is_cut(messages, tokens, count, trial(settings)):
                raise Unusable(
                    f"{self._url} cuts long prompts without saying so: the model read only {tokens:,} "
                    "tokens of this one. Give the server a longer context. For Ollama, set "
                    "OLLAMA_CONTEXT_LENGTH."
                )
        except Trouble as trouble:
            trouble.call = call
            raise
        return call

    async def check_alive(self, settings: ModelSettings, checked: Checked = lambda call: None) -> None:
        """After a time-out: was the model slow, or has its server gone silent? Raise Trouble if so."""
        call = await self._for_one_token(settings, trial(settings), TRIAL_FORM, checked)
        if call and call["finish"] == "timeout":
            raise Unusable(
                f"{self._url} does not answer even a tiny request in {settings.seconds:g} seconds. If it "
                "queues requests, lower the concurrency."
            )

    async def _for_one_token(
        self, settings: ModelSettings, messages: Messages, form: Form, checked: Checked
    ) -> Call | None:
        """None if the server will not take it, as some will not with so low a limit."""
        with suppress(Unusable):
            checked(
                call := await self._request(settings.model_copy(update={"max_tokens": 1}), messages, form)
            )
            return call
        return None

    async def _request(self, settings: ModelSettings, messages: Messages, form: Form) -> Call:
        model, structure = settings.model, settings.structured
        while True:
            mode = self._structure.get(model, "schema") if structure == "auto" else structure
            limit = self._limit_name.get(model, "max_tokens")
            fields = {**settings.request, limit: settings.max_tokens, **_response_format(mode, form)}
            call: Call = {"model": model, "endpoint": self._url, "structured": mode}
            call |= {"reply": "", "reasoning": ""}
            started = time.monotonic()
            response = await self._post(settings, messages, fields)
            call["seconds"] = round(time.monotonic() - started, 3)
            if response is None:
                return call | {"finish": "timeout"} | responses.estimated(messages, "")
            body = responses.parse(response.text)
            if isinstance(served := body.get("model"), str) and served:
                call["served"] = self._clean(served)[:500]
            failure = responses.failure_in(response.status_code, body, response.text)
            usage = responses.counted(body)
            if not failure:
                found = {key: self._clean(text) for key, text in self._reply(body, response.text).items()}
                return (
                    call
                    | found
                    | (usage or responses.estimated(messages, found["reply"] + found["reasoning"]))
                )
            said = self._one_line(failure.complaint)
            how = f"{response.status_code} with a failure" if response.is_success else response.status_code
            call["error"] = said = f"{self._url} answered {how}: {said}"
            if failure.is_bad_sample:
                call |= {"finish": "invalid_json", "reply": self._clean(failure.sample)}
                return call | (usage or responses.estimated(messages, failure.sample))
            call |= usage or _UNBILLED
            if failure.is_filtered:
                return call | {"finish": FILTERED}
            refused = failure.status in (400, 422, 500, 501)
            if refused and limit == "max_tokens" and "max_completion_tokens" in failure.reason:
                self._limit_name[model] = "max_completion_tokens"
            elif (
                refused and structure == "auto" and mode in _PLAINER and _NO_STRUCTURE.search(failure.reason)
            ):
                self._structure[model] = _PLAINER[mode]
            else:
                advice = (
                    f"Check the key in {self._variable}." if self._key else f"Put a key in {self._variable}."
                )
                trouble = failure.trouble(said, advice, _seconds(response.headers.get("retry-after", "")))
                trouble.call = call
                raise trouble

    async def _post(self, settings: ModelSettings, messages: Any, fields: dict[str, Any]) -> Any:
        """The HTTP response, whatever its status, or None if none came in time."""
        create = self._client.chat.completions.with_raw_response.create
        try:
            async with asyncio.timeout(settings.seconds):
                return (
                    await create(model=settings.model, messages=messages, extra_body=fields)
                ).http_response
        except TimeoutError:
            return None
        except openai.APIStatusError as error:
            return error.response
        except openai.APIConnectionError as error:
            cause = self._clean(str(error.__cause__ or error)) or "the connection failed"
            raise Busy(f"Nothing answers at {self._url}: {cause.rstrip('.')}.") from None

    def _reply(self, body: dict[str, Any], text: str) -> dict[str, str]:
        if found := responses.reply_in(body):
            return found
        sent = self._one_line(text)[:200]
        raise Busy(f"{self._url} sent no chat completion, but {sent!r}. Most addresses end in /v1.")

    def _one_line(self, text: str) -> str:
        return " ".join(self._clean(text).split())[:400]

    def _clean(self, text: str) -> str:
        """Servers echo keys in their errors, whole or by their two ends."""
        if len(self._key) >= 8:
            text = text.replace(self._key, "[key]")
            text = re.sub(
                rf"{re.escape(self._key[:3])}\S{{0,20}}?[*.…]{{2,}}{re.escape(self._key[-4:])}", "[key]", text
            )
        return printable(text[:LONGEST_REPLY])


def _seconds(header: str) -> float:
    try:
        return max(0.0, float(header))
    except ValueError:
        return 0.0


def _response_format(mode: str, form: Form) -> dict[str, Any]:
    schema = {"type": "json_schema", "json_schema": {"name": "reply", "strict": True, "schema": form}}
    return (
        {} if mode == "none" else {"response_format": schema if mode == "schema" else {"type": "json_object"}}
    )
