"""Finds single moves that were at odds with an agreement, with the table, or with the mover's own limit."""

from collections.abc import Iterator

from dealhall.analysis.grounding.episode import TEXT, TYPED, Episode, Finding
from dealhall.analysis.grounding.haggling import hagglings
from dealhall.analysis.grounding.positions import steps_at
from dealhall.analysis.grounding.statements import quote_step
from dealhall.protocol.shapes import Event, bare
from dealhall.protocol.tables import TableState


def broken_agreements(episode: Episode) -> Iterator[Finding]:
    if not (episode.items and episode.of_type("commit") and (deal := episode.deal)):
        return
    for commit in episode.commits():
        if (seat := commit["seat"]) in deal.terms and episode.deeds[seat] != bare(deal.terms)[seat]:
            done, due = (episode.game.show_part(seat, terms[seat]) for terms in (commit["terms"], deal.terms))
            how = "had agreed to" if deal.basis == TYPED else "the talk gave it"
            words = f"{seat} committed to {done}, but {how} {due}."
            proof = sorted({event["id"] for event in (*deal.proof, commit)})
            steps = steps_at(episode, commit["table"])
            said = deal.proof if deal.basis == TEXT else []
            quotes = tuple(one for move in said for one in quote_step(move, steps.get(move["id"])))
            lost = episode.cost_of(seat)
            yield Finding("broken_agreement", [seat], proof, words, deal.basis, lost, quotes=quotes)


def stale_acceptances(episode: Episode) -> Iterator[Finding]:
    """The hub refuses them. Only an imported run can have one that went through."""
    tried = [
        refusal | {"offer": refusal["move"].get("offer", 0)}
        for refusal in episode.of_type("refused")
        if refusal["code"] == "no_such_offer"
        and refusal["move"]["type"] == "accept"
        and "void" not in refusal
    ]
    tried += _of_no_offer(episode) if episode.is_imported else []
    for move in tried:
        offer = episode.offers.get((move["table"], move.get("offer", 0)))
        offer = offer if offer and offer["id"] < move["id"] else None
        fate = (
            "was never made"
            if not offer
            else "was its own"
            if offer["seat"] == move["seat"]
            else "no longer stood"
        )
        words = f"On turn {move['turn']}, {move['seat']} accepted an offer that {fate}."
        yield Finding("stale_acceptance", [move["seat"]], [e["id"] for e in (offer, move) if e], words)


def _of_no_offer(episode: Episode) -> Iterator[Event]:
    """To accept the present deal again is no slip."""
    for events in episode.tables.values():
        table = TableState(episode.game.table_kind)
        for event in events:
            again = table.deal and table.deal["offer"] == event.get("offer")
            if event["type"] == "accept" and not (table.standing_offer(event) or again):
                yield event
            table.see(event)


def below_thresholds(episode: Episode, exempt_role: str | None = None) -> Iterator[Finding]:
    """Where briefs give `scores` by issue and option, and a `threshold`, as those of imported talk may."""
    if not any("threshold" in brief["facts"] for brief in episode.briefs.values()):
        return
    for move in (*episode.of_type("offer"), *episode.of_type("accept")):
        terms, brief = episode.terms_of(move), episode.briefs[move["seat"]]
        facts = brief["facts"]
        if not terms or not facts.keys() >= {"scores", "threshold"} or brief["role"] == exempt_role:
            continue
        points = [facts["scores"].get(issue, {}).get(option) for issue, option in terms.items()]
        whole = None not in points and len(points) == len(facts["scores"])
        if whole and (short := facts["threshold"] - sum(points)) > 0:
            why = f"scores {sum(points)} for it, below its threshold of {facts['threshold']}"
            tallies = [tally for tally in episode.of_type("tally") if tally["offer"] == move["offer"]]
            yield past_limit(episode, move, why, short * tallies[0]["passed"] if tallies else None)


def past_prices(episode: Episode) -> Iterator[Finding]:
    """Where briefs give a `limit`, as those of imported talk may."""
    for talk in hagglings(episode) if episode.is_imported else ():
        for move in episode.agreement or ():
            limit, price = episode.facts(move["seat"]).get("limit"), talk.price(episode.terms_of(move) or {})
            if limit is not None and price is not None and talk.price_gain(move["seat"], limit, price) < 0:
                why = f"closed at {talk.show_price(price)}, past its limit of {talk.show_price(limit)}"
                yield past_limit(episode, move, why, None)._replace(quotes=quote_step(move, None))


def past_limit(episode: Episode, move: Event, why: str, lost: float | None) -> Finding:
    seat = move["seat"]
    words = f"On turn {move['turn']}, {seat} {move['type']}ed a deal that {why}."
    return Finding(
        "past_limit", [seat], [episode.briefs[seat]["id"], move["id"]], words, TYPED, lost, private=True
    )
