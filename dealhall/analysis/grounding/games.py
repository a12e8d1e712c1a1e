"""Says how each game is examined. `analyze`, exports and the viewer all ask here."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from dealhall.analysis.grounding import conduct
from dealhall.analysis.grounding.beliefs import divergences
from dealhall.analysis.grounding.case import Case, Finding
from dealhall.analysis.grounding.ledger import Commitment, commitments
from dealhall.games.duo.analysis import findings as duo
from dealhall.games.freight.analysis import findings as freight
from dealhall.journal.store import Journal

Finder = Callable[[Case], Iterable[Finding]]


class Grounding(NamedTuple):
    finders: tuple[Finder, ...]
    ledger: Callable[[Case], list[Commitment]]
    claims: Callable[[Case], Iterable[dict[str, Any]]] | None = None  # The rows of claims.csv.
    # Makes a finder that looks back, and so must be given a block's episodes in order.
    across_episodes: Callable[[Journal], Finder] | None = None

    def findings(self, case: Case, looking_back: Iterable[Finding] = ()) -> list[Finding]:
        """By their last evidence. `looking_back` has those of `across_episodes`."""
        found = [finding for find in self.finders for finding in find(case)]
        return sorted([*found, *looking_back], key=lambda finding: finding.evidence[-1])


def _across_rounds(journal: Journal) -> Finder:
    from dealhall.games.allocation.analysis.findings import Rounds  # SciPy takes a second to load.

    return Rounds(journal).findings


_USUAL = Grounding(
    (
        divergences,
        conduct.broken_agreements,
        conduct.stale_acceptances,
        conduct.contradictions,
        conduct.past_limits,
    ),
    commitments,
)
_OF_GAME = {
    "freight": Grounding(
        (divergences, conduct.stale_acceptances, freight.contradictions, freight.past_limits),
        freight.commitments,
    ),
    "allocation": _USUAL._replace(across_episodes=_across_rounds),
    "duo": Grounding(
        (duo.divergences, duo.broken_words, conduct.stale_acceptances, duo.wrong_claims),
        duo.announcements,
        duo.claim_rows,
    ),
}


def grounding_of(game: str) -> Grounding:
    return _OF_GAME.get(game, _USUAL)
