"""Finds the conversation, the speaker and the text among a table's columns, however they are spelt."""

from collections.abc import Sequence
from typing import NamedTuple

from dealhall.analysis.importers.corpus import label, plain

ONE = "none"  # Given as the conversation's column, it makes the whole file one conversation.


def _with_ids(words: str) -> list[str]:
    endings = ("", "id", "name", "no", "nr", "num", "number", "code", "label")
    return [word + ending for word in words.split() for ending in endings]


_TALKS = "conversation conv convo dialogue dialog negotiation chat thread dyad pair transcript episode game"
_TEXTS = "text message utterance content messagetext utterancetext chattext messagebody messagecontent body"
_SPELLINGS = {  # The likeliest first.
    "conversation": [*_with_ids(f"{_TALKS} room channel group session"), "source", "id"],
    "speaker": _with_ids("speaker sender author from participant player user nickname agent party role who"),
    "text": f"{_TEXTS} msg said speech words parts value".split(),
    "turn": [*_with_ids("turn"), "turnindex", "order", "sequence", "seq"],
}
_SPELLINGS["speaker"] += ["person", "name"]


class Wanted(NamedTuple):
    """The columns as the user named them, each by its heading or its number from 1."""

    conversation: str | None = None
    speaker: str | None = None
    text: str | None = None

    @property
    def numbered(self) -> bool:
        return all(name and (name.isdecimal() or name == ONE) for name in self)


class Columns(NamedTuple):
    """Positions, or None for those not found."""

    conversation: int | None
    speaker: int | None
    text: int | None
    turn: int | None
    role: int | None = None  # As a chat API gives it. It may be the speaker's column too.
    name: int | None = None  # Where the speaker's column is the role: the name that stands beside it.

    def missing(self, wanted: Wanted) -> list[str]:
        absent = [name for name in Wanted._fields if getattr(self, name) is None]
        return [name for name in absent if not (name == "conversation" and wanted.conversation == ONE)]


def find_columns(headings: Sequence[object], wanted: Wanted) -> Columns:
    names = [plain(label(heading)) for heading in headings]
    given = {role: name for role, name in wanted._asdict().items() if name}
    found: dict[str, int | None] = {role: _named(headings, name) for role, name in given.items()}
    bare = [plain(label(heading).split("(")[0]) for heading in headings]  # "Speaker (A or B)"
    for role, spellings in _SPELLINGS.items():
        if role not in given:
            places = (
                at
                for word in spellings
                for at in range(len(names))
                if word in (names[at], bare[at].rstrip("s"))
            )
            found[role] = next((at for at in places if at not in found.values()), None)
    found["role"] = names.index("role") if "role" in names else None
    if found["role"] is not None and found["role"] == found["speaker"] and not wanted.speaker:
        found["name"] = names.index("name") if "name" in names else None
    return Columns(**found)


def _named(headings: Sequence[object], name: str) -> int | None:
    for fold in (label, plain):
        if fold(name) and fold(name) in (names := [fold(label(heading)) for heading in headings]):
            return None if name == ONE else names.index(fold(name))
    return int(name) - 1 if name.isdecimal() and len(name) < 6 and 1 <= int(name) <= len(headings) else None
