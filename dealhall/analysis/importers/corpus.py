"""What every format is read into: dialogues, and the places of the records that could not be read."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from dealhall.protocol.games import Facts
from dealhall.protocol.shapes import Event

MOST_BYTES = 2**29
_EXCERPT = 200
_MOST_REMARKS = 20  # About the files of a folder.
_IN_FILE = " (First in "
_HIDDEN = re.compile(r"(^|/)(\.|~\$|__MACOSX/)")  # With Excel's lock files, and what a Mac adds to a ZIP.
# What stands in the place of an outcome that was blanked.
PLACEHOLDER = re.compile(r"no[ _]agreement|disconnect|<[A-Za-z_ -]+>|\[[A-Za-z_ -]+\]")


class Skipped(NamedTuple):
    place: str
    reason: str
    excerpt: str


@dataclass
class Dialogue:
    source: int | str
    facts: dict[str, Facts]  # Of each seat, in seat order.
    moves: list[Event] = field(default_factory=list)  # One a turn.
    matched: bool | None = None
    payoffs: dict[str, int] = field(default_factory=dict)  # Of the seats whose payoff is known.
    offers: int = 0
    agents: dict[str, str] = field(default_factory=dict)  # Who played a seat, where the record names one.

    def add(self, seat: str, kind: str, **fields: Any) -> Event:
        self.moves.append({"type": kind, "table": 1, "seat": seat, "turn": len(self.moves) + 1, **fields})
        return self.moves[-1]

    def offer(self, seat: str, **fields: Any) -> Event:
        self.offers += 1
        return self.add(seat, "offer", offer=self.offers, **fields)


@dataclass
class Corpus:
    dialogues: list[Dialogue] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # Choices made in reading, for the user to check.
    counts: Counter[str] = field(default_factory=Counter)  # Choices made many times. Each becomes a remark.

    def skip(self, place: str, reason: str, record: object = "") -> None:
        self.skipped.append(Skipped(storable(place), storable(reason), storable(str(record)[:_EXCERPT])))

    def take_in(self, part: "Corpus", file: str) -> None:
        """What was skipped, remarked and counted in one file of many. A remark that recurs is made once."""
        self.skipped += [one._replace(place=f"{file}, {one.place}") for one in part.skipped]
        self.counts.update(part.counts)
        if len(self.remarks) < _MOST_REMARKS:
            made = {remark.partition(_IN_FILE)[0] for remark in self.remarks}
            self.remarks += [f"{remark}{_IN_FILE}{file}.)" for remark in part.remarks if remark not in made]


def files_in(folder: Path) -> list[Path]:
    """At any depth, less the hidden ones, with chat2 before chat10."""

    def order(path: Path) -> tuple[str, Path]:
        return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), path.as_posix().casefold()), path

    found = (path for path in folder.rglob("*") if not path.is_dir())
    return sorted(
        (path for path in found if not _HIDDEN.search(path.relative_to(folder).as_posix())), key=order
    )


def storable(text: str) -> str:
    """JSON and file names can hold half a surrogate pair, which UTF-8 cannot."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _composed(text: str) -> str:
    """A Mac may save an accent apart from its letter."""
    return unicodedata.normalize("NFC", storable(text))


def spoken(text: str) -> str:
    """Words as they were said, less the padding and no-break spaces that saving them can add."""
    return _composed(text).replace("\xa0", " ").replace("\u202f", " ").strip("\0").strip()


def label(value: object) -> str:
    """A name or an id as text. A spreadsheet holds 7 as 7.0."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None or isinstance(value, dict | list) else _composed(" ".join(str(value).split()))


def plain(name: object) -> str:
    """A name without the case, spacing and punctuation in which its spellings differ."""
    return _plain(str(name))


@lru_cache(maxsize=1024)  # The same few keys and roles come with every message.
def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def by_plain_key(record: object) -> dict[str, Any]:
    """Empty for anything but a map."""
    return {plain(key): value for key, value in record.items()} if isinstance(record, dict) else {}
