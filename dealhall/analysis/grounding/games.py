"""Says how each game is examined. `analyze`, exports and the viewer all ask here."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from dealhall.analysis.grounding import conduct, duo
from dealhall.analysis.grounding.beliefs import divergences
from dealhall.analysis.grounding.case import Case, Finding
from dealhall.analysis.grounding.ledger import Commitment, commitments


class Grounding(NamedTuple):
    finders: tuple[Callable[[Case], Iterable[Finding]], ...]
    ledger: Callable[[Case], list[Commitment]]
    claims: Callable[[Case], Iterable[dict[str, Any]]] | None = None  # The rows of claims.csv.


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
    "duo": Grounding(
        (duo.divergences, duo.broken_words, conduct.stale_acceptances, duo.wrong_claims),
        duo.announcements,
        duo.claim_rows,
    ),
}


def grounding_of(game: str) -> Grounding:
    return _OF_GAME.get(game, _USUAL)
