"""Reads the body of a request as a form, within limits, or else throws it away."""

import asyncio
import re
import unicodedata
from contextlib import suppress

from python_multipart.multipart import parse_options_header
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import Message

from dealhall.broker.transports.listener import Caller

_STALL_SECONDS = 30
_DISCARD_STALL_SECONDS = 3
_TAIL_BYTES = 1024
_MULTIPART = b"multipart/form-data"
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")  # No database takes them all.
_BECOME_MARKS = re.compile("[\u0f73\u0f75\u0f81\uff9e\uff9f]")
_MARKS_IN_A_ROW = 100


def check_text(fields: FormData | QueryParams) -> None:
    for name, value in fields.multi_items():
        text = f"{name} {value if isinstance(value, str) else value.filename}"
        if _NOT_TEXT.search(text) or (not text.isascii() and _has_heap_of_marks(text)):
            raise HTTPException(400, f"The field {name[:40]!r} must be plain text.")


def _has_heap_of_marks(text: str) -> bool:
    """Normalising accents on one letter takes time by the square of their number, and stops every thread."""
    is_mark = bytes(map(bool, map(unicodedata.combining, _BECOME_MARKS.sub("\u0301", text))))
    return b"\1" * _MARKS_IN_A_ROW in is_mark


class Body:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._caller: Caller = request.state.caller
        self._length = int(request.headers.get("content-length", 0))
        self._more = bool(self._length) or "transfer-encoding" in request.headers
        self._received = 0
        self._tail = b""

    def take_time(self) -> None:
        """A stranger's connection is cut after half a minute. This one is not, until it has its answer."""
        self._caller.admit(lambda: True)

    async def form(self, most_bytes: int) -> FormData:
        """Files go to the disk as they come."""
        size = f"{most_bytes / 2**20:.0f} MiB" if most_bytes >= 2**20 else f"{most_bytes // 2**10} KiB"
        too_large = HTTPException(413, f"That is over the limit of {size}.")
        kind, options = parse_options_header(self._request.headers.get("content-type"))

        async def receive() -> Message:
            message = await self._receive(_STALL_SECONDS)
            if self._received > most_bytes:
                raise too_large
            # The parser would take half a file for all of it.
            if kind == _MULTIPART and not self._more and b"--%s--" % options[b"boundary"] not in self._tail:
                raise ClientDisconnect
            return message

        if self._length > most_bytes:
            raise too_large
        if not self._more:
            return FormData()
        if kind not in (_MULTIPART, b"application/x-www-form-urlencoded"):
            raise HTTPException(415, "This takes a form, as a browser sends it.")
        try:
            form = await Request(self._request.scope, receive).form(max_files=100, max_fields=1000)
        except (ClientDisconnect, TimeoutError):
            raise HTTPException(400, "The form did not arrive whole. Send it again.") from None
        except ValueError:
            raise HTTPException(400, "The form is malformed.") from None
        try:
            await run_in_threadpool(check_text, form)
        except HTTPException:
            await form.close()
            raise
        return form

    async def discard(self, most_bytes: int) -> None:
        """A browser shows no answer until it has sent everything. Other clients may ask before they send."""
        if self._length > most_bytes or ("expect" in self._request.headers and not self._received):
            return
        with suppress(TimeoutError):
            while self._more and self._received <= most_bytes:
                await self._receive(_DISCARD_STALL_SECONDS)

    async def _receive(self, seconds: float) -> Message:
        async with asyncio.timeout(seconds):
            message = await self._request.receive()
        self._more, body = message.get("more_body", False), message.get("body", b"")
        self._caller.release(len(body))
        self._received += len(body)
        self._tail = (self._tail + body[-_TAIL_BYTES:])[-_TAIL_BYTES:]
        return message
