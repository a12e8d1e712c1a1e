"""Reads the bodies of requests, and says what a person's may hold."""

import unicodedata
from collections.abc import Callable
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, Field, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request

from dealhall.base.errors import UserError
from dealhall.hosted.host_commands import StrictBody
from dealhall.hosted.links import ID_CHARS, is_one_line
from dealhall.protocol.errors import Code, Refusal

T = TypeVar("T")

_BODY_BYTES = 2**20


def _one_line(text: str) -> str:
    if not is_one_line(text.strip()):
        raise ValueError("It must be plain text on one line")
    return unicodedata.normalize("NFC", text.strip())


class Arriving(StrictBody):
    code: Annotated[str, Field(max_length=100)]
    participant: Annotated[str, Field(max_length=ID_CHARS), AfterValidator(_one_line)] | None = None
    query: Annotated[str, Field(max_length=8000)] = ""
    key: Annotated[str, Field(min_length=32, max_length=200)] | None = None


class Joining(Arriving):
    name: Annotated[str, Field(max_length=40), AfterValidator(_one_line)] = ""
    consent: bool = False


class Asking(StrictBody):
    action: Literal["ready", "unready", "alone", "back", "quit"]


class Checking(StrictBody):
    answers: list[str | int | float | None]


class Answering(StrictBody):
    answers: dict[str, str | int | float | None]


async def read_body(request: Request, validate: Callable[[bytes], T]) -> T:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > _BODY_BYTES:
            raise HTTPException(413, f"A request may have {_BODY_BYTES:,} bytes.")
    try:
        return validate(body)
    except ValidationError as error:
        raise UserError(
            Refusal.invalid(Code.BAD_FRAME, "request", error).message.removeprefix("request.")
        ) from None
