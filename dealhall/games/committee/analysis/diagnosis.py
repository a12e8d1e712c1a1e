"""What a party could have scored, how it voted, and how its proposals fared."""

from collections.abc import Iterator

from dealhall.analysis.diagnosis.traits import TIMING, Count, Diagnosis, Span, Trait
from dealhall.games.committee.public import Committee
from dealhall.journal.transcript import Transcript
from dealhall.protocol.games import Facts


def _above_threshold(facts: Facts) -> Span:
    return facts["threshold"], sum(max(points.values()) for points in facts["scores"].values())


def _read(transcript: Transcript) -> Iterator[Count]:
    briefs, game = {brief["seat"]: brief for brief in transcript.of_type("brief")}, Committee()
    terms = {offer["offer"]: offer["terms"] for offer in transcript.of_type("offer")}
    for event in transcript.events:
        if event["type"] == "tally":
            yield event["proposer"], "voted_down", not event["passed"], 1
        elif event["type"] in ("accept", "reject") and "default" not in event:
            brief, is_for = briefs[event["seat"]], event["type"] == "accept"
            gain = (
                game.payoff(brief["role"], brief["facts"], {}, terms[event["offer"]])
                - brief["facts"]["threshold"]
            )
            if gain > 0:
                yield event["seat"], "against_a_gain", not is_for, 1
            elif gain < 0:
                yield event["seat"], "for_a_loss", is_for, 1


DIAGNOSIS = Diagnosis(
    lambda briefs, seat, table: _above_threshold(briefs[seat]["facts"]),
    "Offers and terms run from its threshold, at 0%, to its best deal.",
    [
        Trait(
            "against_a_gain",
            "Votes against a gain",
            "it votes against {} of the deals above its threshold",
            "It asks for more",
        ),
        Trait(
            "for_a_loss",
            "Votes for a loss",
            "it votes for {} of the deals below its threshold",
            "It concedes more",
        ),
        Trait(
            "voted_down",
            "Its proposals voted down",
            "{} of its proposals fail",
            "Its proposals are voted down",
            weight=TIMING,
        ),
    ],
    _read,
    without=["matched"],  # With one table, it is the same as `deals`.
    episode="meeting",
)
