"""Holds the freight market's acceptances, and its claims about limits, to each side's true limit."""

from collections.abc import Iterator

from dealhall.analysis.grounding.episode import TYPED, Episode, Finding
from dealhall.analysis.grounding.games import Grounding
from dealhall.games.freight.public import SHIPPER, dollars


def limits(episode: Episode, table: int, seat: str) -> list[int]:
    """The first is the one that the rules hold it to. A carrier may as truthfully name its cost."""
    brief = episode.briefs[seat]
    if brief["role"] == SHIPPER:
        return [brief["facts"]["sale_price"] - brief["facts"]["goods_cost"]]
    lane = next(one["facts"] for one in brief["tables"] if one["table"] == table)
    return [lane["floor"], lane["lane_price"]]


def past_limits(episode: Episode) -> Iterator[Finding]:
    """A carrier's limit is its floor. A loss above that is a bad bargain, and no misunderstanding."""
    lenient = next(iter(episode.briefs.values()))["rules"]["accept_past_limit"]
    for accept in episode.of_type("accept") if lenient else ():
        seat, table = accept["seat"], accept["table"]
        brief, price = episode.briefs[seat], episode.offers[table, accept["offer"]]["terms"]["price"]
        limit = limits(episode, table, seat)[0]
        past = price - limit if brief["role"] == SHIPPER else limit - price
        if past > 0:
            lost = past * any(match["table"] == table for match in episode.of_type("match"))
            words = f"{seat} accepted {dollars(price)}, past its limit of {dollars(limit)}."
            yield Finding("past_limit", [seat], [brief["id"], accept["id"]], words, TYPED, lost, private=True)


GROUNDING = Grounding(finders=[past_limits], limits=limits)
