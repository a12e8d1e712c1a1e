"""Finds single moves that were at odds with an agreement, with the table, or with the mover's own words."""

from collections.abc import Iterator
from typing import Any

from dealhall.analysis.grounding import statements
from dealhall.analysis.grounding.case import TEXT, TYPED, Case, Finding
from dealhall.protocol import limits
from dealhall.protocol.games.committee import BLOCKER
from dealhall.protocol.games.freight import SHIPPER, dollars
from dealhall.protocol.games.purchases import Pool
from dealhall.protocol.shapes import MOVE_TYPES, Event, bare


def broken_agreements(case: Case) -> Iterator[Finding]:
    if not (case.items and case.of_type("commit") and (deal := case.deal)):
        return
    for commit in case.commits():
        if (seat := commit["seat"]) in deal.terms and case.deeds[seat] != bare(deal.terms)[seat]:
            done, due = case.show(commit["terms"]), case.show({seat: deal.terms[seat]})
            how = "had agreed to" if deal.basis == TYPED else "the talk reads as"
            words = f"{seat} committed to {done}, but {how} {due}."
            proof = sorted({event["id"] for event in (*deal.proof, commit)})
            yield Finding("broken_agreement", [seat], proof, words, deal.basis, case.cost_of(seat))


def stale_acceptances(case: Case) -> Iterator[Finding]:
    """The hub refuses them. Only an imported run can have one that went through."""
    tried = [
        refusal | {"offer": refusal["move"].get("offer", 0)}
        for refusal in case.of_type("refused")
        if refusal["code"] == "no_such_offer"
        and refusal["move"]["type"] == "accept"
        and "void" not in refusal
    ]
    tried += [e for e in case.of_type("accept") if case.game.name == "talk" and not _stands(case, e)]
    for move in tried:
        offer = case.offers.get((move["table"], move.get("offer", 0)))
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


def _stands(case: Case, accept: Event) -> bool:
    if not (offer := case.offers.get((accept["table"], accept.get("offer", 0)))):
        return False
    since = [event for event in case.tables[accept["table"]] if offer["id"] < event["id"] < accept["id"]]
    return not any(
        (event["type"] == "offer" and event["seat"] == offer["seat"])
        or (event["type"] == "reject" and event.get("offer") == offer["offer"])
        for event in since
    )


def contradictions(case: Case) -> Iterator[Finding]:
    """A say is held to the move that follows it in the same turn."""
    for spoken in case.worded:
        turn = (
            e for e in case.transcript.events[spoken["id"] : spoken["id"] + limits.SAYS] if e["type"] != "say"
        )
        move = next(turn, None) if spoken["type"] == "say" else spoken
        if (
            not move
            or "default" in move
            or any(move.get(key) != spoken[key] for key in ("seat", "table", "turn"))
        ):
            continue
        if move["type"] in MOVE_TYPES and (clash := _clash(case, move, spoken["text"])):
            answered = case.offers.get((move["table"], move.get("offer", 0)), move)
            proof = sorted({answered["id"], spoken["id"], move["id"]})
            yield Finding(
                "contradiction",
                [move["seat"]],
                proof,
                f"On turn {move['turn']}, {move['seat']} {clash}.",
                TEXT,
            )


def _clash(case: Case, move: Event, text: str) -> str | None:
    kind, seat = move["type"], move["seat"]
    refuses = kind == "reject" or (kind == "leave" and case.game.acceptance == "closes")
    if (refuses or kind == "accept") and statements.read_stance(text) is refuses:
        return f"spoke {'for' if refuses else 'against'} the offer, but its move was to {kind}"
    if kind == "reject" or not (terms := case.terms_of(move)):
        return None
    said: dict[str, Any] = {}
    if case.items:
        shares = zip((seat, case.other(seat)), statements.read_shares(text, tuple(case.items)), strict=True)
        said = {
            who: share
            for who, share in shares
            if share and who in terms and any(terms[who].get(item, 0) != n for item, n in share.items())
        }
    elif case.game.name == "freight":
        price = statements.read_price(text)
        said = (
            {"price": price}
            if price is not None and abs(price - terms["price"]) >= statements.ROUNDING
            else {}
        )
    elif kind == "offer" and (scores := case.facts(seat).get("scores")):
        said = {i: o for i, o in statements.read_options(text, scores).items() if terms.get(i, o) != o}
    typed = {key: terms[key] for key in said}
    return f"said {case.show(said)}, but its {kind} had {case.show(typed)}" if said else None


def past_limits(case: Case) -> Iterator[Finding]:
    if case.game.name == "freight":
        yield from _past_price_limits(case)
    for move in (*case.of_type("offer"), *case.of_type("accept")) if case.game.name != "freight" else ():
        seat, terms, facts = move["seat"], case.terms_of(move), case.facts(move["seat"])
        lost, why = None, ""
        if terms and "threshold" in facts and case.briefs[seat]["role"] != BLOCKER:
            points = [facts["scores"].get(issue, {}).get(option) for issue, option in terms.items()]
            whole = None not in points and len(points) == len(facts["scores"])
            if whole and (short := facts["threshold"] - sum(points)) > 0:
                why = f"scores {sum(points)} for it, below its threshold of {facts['threshold']}"
                tallies = [tally for tally in case.of_type("tally") if tally["offer"] == move["offer"]]
                lost = short * tallies[0]["passed"] if tallies else None
        elif terms and "supply" in facts and move["type"] == "accept":
            pool = Pool.of(facts)
            if fault := pool.fault(pool.amounts(terms[seat])):
                why = f"has it make a purchase that {fault}"
            elif pool.overdrawn(*map(pool.amounts, terms.values())):
                why = "overdraws the pool"
            lost = case.shortfall if case.agreement and case.agreement[1] is move else 0
        if why:
            words = f"On turn {move['turn']}, {seat} {move['type']}ed a deal that {why}."
            yield Finding(
                "past_limit", [seat], [case.briefs[seat]["id"], move["id"]], words, TYPED, lost, private=True
            )


def _past_price_limits(case: Case) -> Iterator[Finding]:
    """A carrier's limit is its floor. A loss above that is a bad bargain, and no misunderstanding."""
    lenient = next(iter(case.briefs.values()))["rules"]["accept_past_limit"]
    for accept in case.of_type("accept") if lenient else ():
        brief, table = case.briefs[accept["seat"]], accept["table"]
        price, facts = case.offers[table, accept["offer"]]["terms"]["price"], brief["facts"]
        if brief["role"] == SHIPPER:
            past = price - (limit := facts["sale_price"] - facts["goods_cost"])
        else:
            past = (
                limit := next(t["facts"]["floor"] for t in brief["tables"] if t["table"] == table)
            ) - price
        if past > 0:
            matched = any(match["table"] == table for match in case.of_type("match"))
            words = f"{accept['seat']} accepted {dollars(price)}, past its limit of {dollars(limit)}."
            yield Finding(
                "past_limit",
                [accept["seat"]],
                [brief["id"], accept["id"]],
                words,
                TYPED,
                past * matched,
                private=True,
            )
