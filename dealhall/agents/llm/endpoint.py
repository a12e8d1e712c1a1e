"""One request to an OpenAI-compatible server, and what to make of each way in which it can fail."""

import asyncio
import json
import re
import time
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from dealhall.agents.llm.settings import Settings
from dealhall.mistake import Mistake
from dealhall.protocol.address import is_loopback
from dealhall.protocol.errors import printable

try:
    import openai
except ImportError:
    openai = None  # type: ignore[assignment]

Messages = list[dict[str, str]]

_LONGEST_REPLY = 400_000  # Characters. With its reasoning, it must fit a record and a note.
_PLAINER = {"schema": "json", "json": "none"}
_NO_STRUCTURE = re.compile(r"response.?format|json.?(schema|object|mode)|structured|grammar|guided", re.I)
_FILTERED = re.compile(r"content.?(filter|policy|management)|usage polic|moderation|safety", re.I)
_TOO_LONG = re.compile(r"context.?(length|size|window)|maximum context|prompt is too long", re.I)


class Busy(Exception):
    """Worth trying again, after the seconds that the server asks for if it does."""

    def __init__(self, reason: str, seconds: float = 0, limited: bool = False) -> None:
        super().__init__(reason)
        self.seconds = seconds
        self.limited = limited


class Unusable(Mistake):
    """No fault of the model's play, and no use trying again until somebody mends it."""


class Endpoint:
    """It learns what the server lacks from the server's own refusals."""

    def __init__(self, settings: Settings) -> None:
        if openai is None:
            raise Mistake("It needs the llm extra: pip install 'dealhall[llm]', or in a clone, '.[llm]'.")
        self.slots = asyncio.Semaphore(settings.concurrency)
        self.resume_at = 0.0  # After a rate limit, every call of this process waits until then.
        self._key, self._variable, self._url = settings.key, settings.key_variable, settings.endpoint
        self._structure: dict[str, str] = {}  # By model.
        self._limit_name: dict[str, str] = {}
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

    async def complete(self, settings: Settings, messages: Messages, form: dict[str, Any]) -> dict[str, Any]:
        """The facts of a finished call, as they are journalled. `finish` says if it gave no whole reply."""
        model = settings.model
        while True:
            structure = settings.structured
            mode = self._structure.get(model, "schema") if structure == "auto" else structure
            limit = self._limit_name.get(model, "max_tokens")
            body = {**settings.request, limit: settings.max_tokens, **_response_format(mode, form)}
            started = time.monotonic()
            try:
                found = await self._post(settings, messages, body)
            except openai.APIStatusError as error:
                words = self._clean(error.response.text)
                refused = error.status_code in (400, 422, 500, 501)
                if refused and limit == "max_tokens" and "max_completion_tokens" in words:
                    self._limit_name[model] = "max_completion_tokens"
                    continue
                if refused and structure == "auto" and mode in _PLAINER and _NO_STRUCTURE.search(words):
                    self._structure[model] = _PLAINER[mode]
                    continue
                found = self._failure(error, " ".join(words.split())[:300])
            facts = {"model": model, "endpoint": self._url, "structured": mode, "reply": "", "reasoning": ""}
            return facts | {"seconds": round(time.monotonic() - started, 3)} | found

    async def _post(self, settings: Settings, messages: Any, body: dict[str, Any]) -> dict[str, Any]:
        create = self._client.chat.completions.with_raw_response.create
        try:
            async with asyncio.timeout(settings.seconds):
                response = await create(model=settings.model, messages=messages, extra_body=body)
        except TimeoutError:
            return {"finish": "timeout", **_usage(None, messages, "")}
        except openai.APIConnectionError as error:
            cause = self._clean(str(error.__cause__ or error)) or "the connection failed"
            raise Busy(f"Nothing answers at {self._url}: {cause.rstrip('.')}.") from None
        try:
            answer = json.loads(response.text)
            choice = (answer["choices"] or [{"message": {}}])[0]
            message = choice["message"]
            reply = message.get("content") or ""
            thought = message.get("reasoning_content") or message.get("reasoning")
            if isinstance(reply, list):
                reply = "".join(part.get("text", "") for part in reply if part.get("type") == "text")
            finish = "length" if len(reply) > _LONGEST_REPLY else str(choice.get("finish_reason") or "stop")
            words = {
                "reply": self._clean(reply),
                "reasoning": self._clean(str(thought or "")),
                "finish": finish,
            }
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            sent = " ".join(self._clean(response.text).split())[:200]
            raise Busy(
                f"{self._url} sent no chat completion, but {sent!r}. Most addresses end in /v1."
            ) from None
        return words | _usage(answer.get("usage"), messages, words["reply"] + words["reasoning"])

    def _failure(self, error: "openai.APIStatusError", words: str) -> dict[str, Any]:
        status = error.status_code
        said = f"{self._url} answered {status}: {words}"
        if status in (401, 403):
            advice = f"Check the key in {self._variable}." if self._key else f"Put a key in {self._variable}."
            raise Unusable(f"{said} {advice}")
        if _TOO_LONG.search(words):
            raise Unusable(f"{said} Give the server a longer context.")
        if status in (408, 409, 429) or status >= 500:
            if "insufficient_quota" in words:
                raise Unusable(said)
            seconds = 0.0
            with suppress(ValueError):
                seconds = max(0.0, float(error.response.headers.get("retry-after", "")))
            raise Busy(said, seconds, limited=status == 429)
        if status not in (400, 422):
            raise Unusable(f"{said} Check the model's name, and the address: most end in /v1.")
        if not _FILTERED.search(words):  # That alone is about this prompt, and would never be mended.
            raise Unusable(said)
        return {"finish": "content_filter", "error": said, "prompt_tokens": 0, "completion_tokens": 0}

    async def check_alive(self, settings: Settings) -> None:
        """After a time-out: was the model slow, or has its server gone silent? Any answer will do."""
        ping: Any = [{"role": "user", "content": "Say OK."}]
        try:
            async with asyncio.timeout(settings.seconds):
                with suppress(openai.APIStatusError):
                    await self._client.chat.completions.create(
                        model=settings.model, messages=ping, max_tokens=1
                    )
        except (TimeoutError, openai.APIConnectionError):
            raise Unusable(
                f"{self._url} does not answer even a tiny request in {settings.seconds:g} seconds. If it "
                "queues requests, lower the concurrency."
            ) from None

    def _clean(self, text: str) -> str:
        """Servers echo keys in their errors, whole or by their two ends."""
        if len(self._key) >= 8:
            text = text.replace(self._key, "[key]")
            text = re.sub(
                rf"{re.escape(self._key[:3])}\S{{0,20}}?[*.…]{{2,}}{re.escape(self._key[-4:])}", "[key]", text
            )
        return printable(text[:_LONGEST_REPLY])


def _response_format(mode: str, form: dict[str, Any]) -> dict[str, Any]:
    schema = {"type": "json_schema", "json_schema": {"name": "reply", "strict": True, "schema": form}}
    return (
        {} if mode == "none" else {"response_format": schema if mode == "schema" else {"type": "json_object"}}
    )


def _usage(usage: Any, messages: Messages, reply: str) -> dict[str, Any]:
    """A server that counts nothing must not switch the token budget off."""
    counts = (
        {key: usage.get(key) for key in ("prompt_tokens", "completion_tokens")} if type(usage) is dict else {}
    )
    if (
        counts
        and all(type(count) is int and 0 <= count < 2**32 for count in counts.values())
        and any(counts.values())
    ):
        return counts
    prompt = sum(len(message["content"]) for message in messages)
    return {"prompt_tokens": -(-prompt // 4), "completion_tokens": -(-len(reply) // 4), "estimated": True}
