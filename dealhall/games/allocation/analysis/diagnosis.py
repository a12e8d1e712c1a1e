"""What a buyer could have earned, and what became of the plans that it agreed."""

from collections.abc import Iterator

from dealhall.analysis.diagnosis.traits import TIMING, Count, Diagnosis, Span, Trait
from dealhall.games.allocation.public.purchases import Pool, best_within
from dealhall.journal.transcript import Transcript
from dealhall.protocol.games import Facts
from dealhall.protocol.shapes import bare


def _alone(facts: Facts) -> Span:
    pool = Pool.of(facts)
    return 0, best_within(pool, pool.projects(facts["projects"]), pool.supply).reward


def _read(transcript: Transcript) -> Iterator[Count]:
    (settlement,), accepts = transcript.of_type("settlement"), transcript.of_type("accept")
    offers = {offer["offer"]: offer["terms"] for offer in transcript.of_type("offer")}
    for seat in transcript.agents:
        yield seat, "overdrawn", bool(settlement["overdrawn"]), 1
        if accepts:
            yield (
                seat,
                "broken",
                bare(offers[accepts[-1]["offer"]])[seat] != bare(settlement["terms"])[seat],
                1,
            )


DIAGNOSIS = Diagnosis(
    lambda briefs, seat, table: _alone(briefs[seat]["facts"]),
    "Offers and terms are a share of what it could earn with the pool to itself.",
    [
        Trait(
            "broken",
            "Agreements that it broke",
            "it buys something else after {} of its agreements",
            "It breaks agreements",
        ),
        Trait(
            "overdrawn",
            "{Episodes} with the pool overdrawn",
            "the pool is overdrawn in {} of {episodes}",
            "It overdraws the pool",
            weight=TIMING,
        ),
    ],
    _read,
    without=["matched"],  # It means only that the pool held.
    episode="round",
)
