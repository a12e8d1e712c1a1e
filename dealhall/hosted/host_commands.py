"""A host's commands. Each is journalled as it is given."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from dealhall.journal import people


class StrictBody(BaseModel, strict=True, extra="forbid"):
    """The body of a request from a page."""


class Plain(StrictBody):
    action: Literal["pause", "resume", "lock", "unlock", "end", "close"]


class Start(StrictBody):
    action: Literal["start"]
    fill: bool = True


class AddTime(StrictBody):
    action: Literal["add_time"]
    seconds: Annotated[float, Field(ge=1, le=3600)]
    market: Annotated[int, Field(ge=1, le=10**6)] | None = None


class EndReading(StrictBody):
    action: Literal["end_reading"]
    market: Annotated[int, Field(ge=1, le=10**6)] | None = None


class Announce(StrictBody):
    action: Literal["announce"]
    text: Annotated[str, Field(max_length=500)]


class AboutPerson(StrictBody):
    action: Literal["mute", "unmute", "remove", "stand_in"]
    person: int


class Change(StrictBody):
    action: Literal["settings"]
    start: people.StartRule | None = None
    alone: bool | None = None
    show_names: bool | None = None
    fallback: people.Fallback | None = None


Command = Annotated[
    Plain | Start | AddTime | EndReading | Announce | AboutPerson | Change, Field(discriminator="action")
]
