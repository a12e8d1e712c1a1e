"""Reads a run's episodes once, however many tables and summaries are made from them.

A reader is a generator that is sent each episode in turn and then None, and returns what it found:

    def count_offers() -> Reader[int]:
        count = 0
        while visit := (yield):
            count += len(visit.episode.offers) if visit.episode else 0
        return count
"""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from dealhall.analysis.grounding.episode import Episode, Finding
from dealhall.analysis.grounding.games import Finder, Grounding, grounding_of
from dealhall.analysis.grounding.ledger import Commitment
from dealhall.journal.entries import Kind
from dealhall.journal.plan import Plan
from dealhall.journal.store import Journal
from dealhall.journal.transcript import Transcript, transcript_in
from dealhall.protocol.games import public_half

if TYPE_CHECKING:
    from dealhall.analysis.grounding.dialogues import Dialogues, Part
    from dealhall.analysis.results import Results

Found = TypeVar("Found")


class _Run:
    """What the visits of one pass share."""

    def __init__(self, journal: Journal) -> None:
        self.journal, self.game = journal, public_half(journal.header.study.game)

    @cached_property
    def grounding(self) -> Grounding:
        return grounding_of(self.journal.header.study.game)

    @cached_property
    def look_back(self) -> Finder | None:
        return self.grounding.across_episodes(self.journal) if self.grounding.across_episodes else None

    @cached_property
    def dialogues(self) -> "Dialogues":
        from dealhall.analysis.grounding.dialogues import Dialogues

        return Dialogues(self.journal.header.study)


class Visit:
    """An episode of a block that has begun. Each part is worked out once, and only if a reader asks.

    All readers are given the same objects, so none may change them.
    """

    def __init__(self, run: _Run, plan: Plan, number: int) -> None:
        self._run, self.plan, self.number = run, plan, number

    @cached_property
    def transcript(self) -> Transcript | None:
        """None if it has not begun."""
        transcript = transcript_in(self._run.journal, self.number, self.plan)
        return transcript if transcript.events else None

    @cached_property
    def episode(self) -> Episode | None:
        """None if it has not ended."""
        episode = Episode(self.transcript, self._run.game) if self.transcript else None
        return episode if episode and episode.of_type("result") else None

    @cached_property
    def findings(self) -> list[Finding]:
        """Some look back at the episode before, so ask for those of a whole block, or of its start."""
        if not self.episode:
            return []
        look_back = self._run.look_back
        return self._run.grounding.findings(self.episode, look_back(self.episode) if look_back else ())

    @cached_property
    def ledger(self) -> list[Commitment]:
        return self._run.grounding.ledger(self.episode) if self.episode else []

    @cached_property
    def parts(self) -> "list[list[Part]]":
        """For each dialogue, each seat's part in it."""
        return list(self._run.dialogues.parts(self.episode, self.findings)) if self.episode else []


Reader = Generator[None, Visit | None, Found]


def visits(journal: Journal) -> Iterator[Visit]:
    run = _Run(journal)
    for opening in journal.of_kind(Kind.BLOCK):
        plan = Plan.from_body(opening.body)
        yield from (Visit(run, plan, number) for number in plan.episodes)


def read_once(journal: Journal, *readers: Reader[Any]) -> list[Any]:
    """What each returns. One may return early, and if one fails, all are closed."""
    found: dict[Reader[Any], Any] = {}

    def send(visit: Visit | None) -> None:
        for reader in readers:
            if reader not in found:
                try:
                    reader.send(visit)
                except StopIteration as end:
                    found[reader] = end.value

    with ExitStack() as stack:
        for reader in readers:
            stack.enter_context(closing(reader))
        send(None)  # Each runs up to its first `yield`.
        for visit in visits(journal) if len(found) < len(readers) else ():
            send(visit)
            if len(found) == len(readers):
                break
        send(None)
    return [found[reader] for reader in readers]


class Gathered(Generic[Found]):
    """What a reader finds in a run, kept with its results. Unless `gather` found it, it takes a pass."""

    def __init__(self, reader: Callable[["Results"], Reader[Found]]) -> None:
        self.reader = reader

    def __call__(self, results: "Results") -> Found:
        if self not in results.gathered:
            gather(results, self)
        return cast(Found, results.gathered[self])


def gather(results: "Results", *wanted: Gathered[Any], also: Iterable[Reader[Any]] = ()) -> list[Any]:
    """Find all of these in one pass, which serves other readers too. Return what those return."""
    missing = [one for one in dict.fromkeys(wanted) if one not in results.gathered]
    found = read_once(results.journal, *(one.reader(results) for one in missing), *also)
    results.gathered.update(zip(missing, found, strict=False))
    return found[len(missing) :]


class ByEpisode(Generic[Found]):
    """A table's `rows`, where each episode has its own. An export writes all such tables side by side."""

    def __init__(self, of_visit: Callable[[Visit], Iterable[Found]]) -> None:
        self.of_visit = of_visit

    def __call__(self, results: "Results") -> Iterator[Found]:
        return (row for visit in visits(results.journal) for row in self.of_visit(visit))
