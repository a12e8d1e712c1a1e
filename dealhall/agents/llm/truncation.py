"""Tells whether a server has cut a prompt to fit its context, as Ollama does without a word."""

from collections.abc import Awaitable, Callable

from dealhall.agents.llm.responses import Messages

# The server's count of a prompt's tokens, if it gives one.
Count = Callable[[Messages], Awaitable[int | None]]

_SHORTEST_CONTEXT = 128
_MOST_BYTES_A_TOKEN = 6  # Our prompts take three or four.
_ROUND = 256, 500  # Contexts are nearly always a multiple of one of these.
_SLACK = 4  # Tokens.
_PADDING = "Ignore this line: " + " ".join(map(str, range(20))) + ".\n"


def _size(messages: Messages) -> int:
    return sum(len(message["content"].encode(errors="replace")) for message in messages)


class Truncation:
    """Of one model. A count that looks cut is put to a test: does it grow when the prompt does?"""

    def __init__(self) -> None:
        self._peak = 0, 0  # The highest count so far, and the size of that prompt.
        self._whole = 0, 0  # The same, among prompts that passed the test.
        self._counts_in_earnest = True

    async def is_cut(self, messages: Messages, tokens: int, count: Count, tiny: Messages) -> bool:
        size = _size(messages)
        suspect = self._is_suspect(tokens, size)
        self._peak = max(self._peak, (tokens, size), key=lambda seen: seen[0])
        if not suspect:
            return False
        # It goes in the first user message, which is lost whether a server drops tokens or whole messages.
        at = next(n for n, message in enumerate(messages) if message["role"] == "user")
        padded = [m | {"content": _PADDING + m["content"]} if n == at else m for n, m in enumerate(messages)]
        if (more := await count(padded)) is None or abs(more - tokens) > _SLACK:
            self._whole = max(self._whole[0], tokens), max(self._whole[1], size)
            return False
        self._counts_in_earnest = await count(tiny) != tokens  # Some proxies give one number for everything.
        return self._counts_in_earnest

    def _is_suspect(self, tokens: int, size: int) -> bool:
        known = tokens <= self._whole[0] and size <= self._whole[1]
        if known or tokens < _SHORTEST_CONTEXT or not self._counts_in_earnest:
            return False
        stuck = tokens <= self._peak[0] and size > self._peak[1] + _SLACK * _MOST_BYTES_A_TOKEN
        is_round = any((tokens + _SLACK) % step <= 2 * _SLACK for step in _ROUND)
        return stuck or is_round or size > _MOST_BYTES_A_TOKEN * tokens
