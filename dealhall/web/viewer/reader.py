"""Finds its way about a journal by the indexes, so that a long run opens as fast as a short one."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from dealhall.base.errors import UserError
from dealhall.journal.entries import EVENT_KINDS
from dealhall.journal.plan import Place
from dealhall.journal.store import FILE, Damaged, Journal
from dealhall.journal.transcript import Transcript
from dealhall.protocol.games import Facts, Public, public_half
from dealhall.protocol.shapes import Terms

_BEGUN = "select distinct episode from entries where kind = 'brief' and"
_IS_EVENTS = " or ".join(f"+kind = '{kind}'" for kind in EVENT_KINDS)


class Unknown(Public):
    """Speaks plainly for a game whose package is not installed."""

    name = ""

    def payoff(self, role: str, facts: Facts, table_facts: Facts, terms: Terms) -> int:
        raise KeyError(role)

    def show_payoff(self, payoff: int) -> str:
        return f"{payoff:,}"


class Reader(Journal):
    """The journal as it stood when opened. Episode numbers may have gaps."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.hold_still()

    @cached_property
    def game(self) -> Public:
        try:
            return public_half(self.header.study.game)
        except (KeyError, ImportError):
            return Unknown()

    @property
    def version(self) -> int:
        """It grows with every commit."""
        return int(self._column("select id from head")[0])

    def after(self, episode: int, limit: int = 1) -> list[int]:
        return self._column(f"{_BEGUN} episode > ? order by episode limit ?", episode, limit)

    def before(self, episode: int) -> list[int]:
        return self._column(f"{_BEGUN} episode < ? order by episode desc limit 1", episode)

    def begun(self) -> int:
        filed = "select distinct episode as number from entries"
        briefed = "select 1 from entries where episode = number and kind = 'brief'"
        return int(self._column(f"select count(*) from ({filed}) where exists ({briefed})")[0])

    def stored_after(self, episode: int) -> Iterator[tuple[int, list[bytes]]]:
        """Each later episode that has begun, with its entries of events, still packed."""
        query = f"select episode, body from entries where episode > ? and ({_IS_EVENTS}) order by episode"
        with self._reading():
            for number, rows in groupby(self._db.execute(query, (episode,)), itemgetter(0)):
                yield number, [row[1] for row in rows]

    def _column(self, query: str, *values: int) -> list[Any]:
        with self._reading():
            return [row[0] for row in self._db.execute(query, values)]


@contextmanager
def readable(folder: Path) -> Iterator[Path]:
    """The journal's path, or that of a private copy.

    SQLite reads a killed run's log only through an index beside it, which a read-only folder may lack.
    """
    path = folder / FILE if folder.is_dir() else folder
    try:
        Journal(path).close()
    except UserError as mistake:
        log, index = (Path(f"{path}-{ending}") for ending in ("wal", "shm"))
        if isinstance(mistake, Damaged) or index.is_file() or not log.is_file():
            raise
        with tempfile.TemporaryDirectory() as scratch:
            try:
                copy, _ = (Path(shutil.copyfile(file, Path(scratch, file.name))) for file in (path, log))
            except OSError:
                raise mistake from None
            yield copy
    else:
        yield path


def source_in(transcript: Transcript) -> str | None:
    """An imported episode's own id. It is text, since JavaScript would round a long number."""
    return next((str(truth["source"]) for truth in transcript.of_type("truth") if "source" in truth), None)


def label(place: Place, transcript: Transcript | None = None) -> str:
    """Who holds a seat: an agent's name, with the person's number if it has one."""
    if not place.person:
        return place.agent
    if transcript and (shared := transcript.stood_in.get(place.seat)):
        return shared.name()
    return f"{place.agent} #{place.person}"
