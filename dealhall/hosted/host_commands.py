"""A host's commands. Each is journalled as it is given."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from dealhall.journal import people


class _Command(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class Plain(_Command):
    action: Literal["pause", "resume", "lock", "unlock", "end", "close"]


class Start(_Command):
    action: Literal["start"]
    fill: bool = True


class AddTime(_Command):
    action: Literal["add_time"]
    seconds: Annotated[float, Field(ge=1, le=3600)]
    market: Annotated[int, Field(ge=1, le=10**6)] | None = None


class Announce(_Command):
    action: Literal["announce"]
    text: Annotated[str, Field(max_length=500)]


class AboutPerson(_Command):
    action: Literal["mute", "unmute", "remove", "stand_in"]
    person: int


class Change(_Command):
    action: Literal["settings"]
    start: people.StartRule | None = None
    alone: bool | None = None
    fallback: people.Fallback | None = None


Command = Annotated[Plain | Start | AddTime | Announce | AboutPerson | Change, Field(discriminator="action")]
