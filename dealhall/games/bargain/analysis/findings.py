"""Finds deals that a side would have done better without, and the price at which that begins."""

from collections.abc import Iterator
from itertools import pairwise

from dealhall.analysis.grounding.episode import TYPED, Episode, Finding
from dealhall.analysis.grounding.games import Grounding
from dealhall.games.bargain.public import Limits
from dealhall.games.bargain.public.issues import plain
from dealhall.games.bargain.public.points import score


def worse_than_no_deal(episode: Episode) -> Iterator[Finding]:
    """It cost what leaving on that turn would have paid, less the deal. A released deal cost nothing."""
    kept, show = {match["table"] for match in episode.of_type("match")}, episode.game.payoff_in_words
    for closing in (accept for accept in episode.of_type("accept") if "waiting" not in accept):
        table, turn = closing["table"], closing["turn"]
        offer = episode.offers[table, closing["offer"]]
        accepts = (e for e in episode.tables[table] if e["type"] == "accept" and e["offer"] == offer["offer"])
        for seat, move in {move["seat"]: move for move in (offer, *accepts)}.items():
            brief, facts = episode.briefs[seat], episode.facts(seat)
            if (payoff := score(facts, offer["terms"])) < facts["no_deal"]:
                paid = episode.game.payoff_on_turn(brief, {}, offer["terms"], turn)
                lost = plain(Limits.on(turn, brief["rules"], facts).no_deal - paid) * (table in kept)
                words = (
                    f"On turn {move['turn']}, {seat} {move['type']}ed a deal worth {show(brief, payoff)} "
                    f"to it, where no deal is worth {show(brief, facts['no_deal'])}."
                )
                evidence = sorted({brief["id"], move["id"], closing["id"]})
                yield Finding("past_limit", [seat], evidence, words, TYPED, lost, private=True)


def limits(episode: Episode, table: int, seat: str) -> list[int]:
    """Where a price is the only issue: the one at which a deal is worth just as much as none."""
    facts = episode.facts(seat)
    curve = next(iter(facts["points"].values()))
    if len(facts["issues"]) > 1 or facts["bonuses"] or not isinstance(curve, list):
        return []
    return [
        round(100 * (left + (right - left) * (facts["no_deal"] - low) / (high - low)))
        for (left, low), (right, high) in pairwise(curve)
        if low != high and min(low, high) <= facts["no_deal"] <= max(low, high)
    ]


GROUNDING = Grounding(finders=[worse_than_no_deal], limits=limits)
