"""Holds a side to its "final offer", and its claims about its limit to its brief."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from dealhall.analysis.grounding.episode import TEXT, TYPED, Episode, Finding
from dealhall.analysis.grounding.haggling import ROUNDING, Haggling, comparable, hagglings
from dealhall.analysis.grounding.positions import OFFER, Position
from dealhall.analysis.grounding.preferences import BUYER, SELLER
from dealhall.analysis.grounding.statements import Quote, quote
from dealhall.analysis.reading.firmness import Cue, Firm, firm_words
from dealhall.analysis.reading.text import readable
from dealhall.protocol.shapes import Event, Terms

Limits = Callable[[Episode, int, str], Sequence[int]]
"""For a table and a seat: the sums, in cents, that it could truthfully give as its limit or its cost."""

_SIDES = {Cue.FLOOR: SELLER, Cue.COST: SELLER, Cue.CEILING: BUYER}  # Who can mean each.


class Stand(NamedTuple):
    """A promise to concede no more."""

    move: Event
    firm: Firm
    cents: int | None  # Where the talk is about a price.
    position: Position | None  # The offer that it is about, unless it names a sum.
    issue: str | None = None  # The only one that it is about, as in "I can't go below 90k on salary".

    @property
    def quote(self) -> Quote:
        return quote(self.move, self.firm.start, self.firm.end)


class Ending(NamedTuple):
    stand: Stand
    fate: str
    by: Position | Stand | None


def _claims(talk: Haggling, move: Event) -> Iterator[Firm]:
    for firm in firm_words(readable(move["text"]), talk.currency):
        side = _SIDES.get(firm.cue)
        if side is None or not talk.is_about_price or side == talk.preferences.side(move["seat"]):
            yield firm


def stands(talk: Haggling) -> Iterator[Ending]:
    """A seat has one at a time, so a later one ends the last."""
    at = {position.move["id"]: position for position in talk.positions}
    worded = {move["id"]: move for move in talk.moves}
    latest: dict[str, Position] = {}
    held: dict[str, Stand] = {}
    for id in sorted(at.keys() | worded.keys()):
        position = at.get(id)
        seat = (position.move if position else worded[id])["seat"]
        if position:
            latest[seat] = position
            if seat in held and (fate := _fate(talk, held[seat], position)):
                yield Ending(held.pop(seat), fate, position)
        stand = _stand(talk, worded[id], latest.get(seat)) if id in worded else None
        if not position:  # Its next words are too far from that offer to be about it.
            latest.pop(seat, None)
        if stand:
            if earlier := held.get(seat):
                looser = stand.firm.cents is not None and _passes(talk, earlier, stand.firm.cents)
                broken = looser and not talk.extras_between(earlier.move["id"], id)
                yield Ending(earlier, "broken" if broken else "superseded", stand)
            held[seat] = stand
    yield from (Ending(stand, "kept", None) for stand in held.values())


def _stand(talk: Haggling, move: Event, latest: Position | None) -> Stand | None:
    firms = [firm for firm in _claims(talk, move) if firm.cue not in (Cue.COST, Cue.THRESHOLD)]
    price = talk.price(latest.terms) if latest else None
    if summed := [firm for firm in firms if firm.cents is not None]:
        if not talk.is_about_price:
            return _stand_on_issue(talk, move, summed[-1], latest)
        if not talk.preferences.side(move["seat"]):
            return None
        stand = Stand(move, summed[-1], summed[-1].cents, None)
        # "My budget is 40, but I can stretch to 45" promises nothing.
        stretched = latest and latest.move is move and price is not None and _passes(talk, stand, price)
        return None if stretched else stand
    if not firms or not latest or latest.kind != OFFER or not talk.binds(latest):
        return None
    if latest.move is not move and any(map(str.isdigit, move["text"])):
        return None  # It may be about terms that were not read.
    return Stand(move, min(firms, key=lambda firm: firm.cue.value), price, latest)


def _stand_on_issue(talk: Haggling, move: Event, firm: Firm, latest: Position | None) -> Stand | None:
    step = talk.steps.get(move["id"])
    marks = [mark for mark in step.marks if firm.start <= mark.start < firm.end] if step else []
    if not latest or len(marks) != 1 or not talk.episode.any_facts.get("issues"):
        return None
    held = latest._replace(terms=latest.terms | marks[0].terms)
    return Stand(move, firm, None, held, next(iter(marks[0].terms)))


def _passes(talk: Haggling, stand: Stand, cents: int) -> bool:
    if stand.cents is None or not comparable(stand.cents, cents):
        return False
    return talk.price_gain(stand.move["seat"], stand.cents, cents) < 0


def _fate(talk: Haggling, stand: Stand, later: Position) -> str | None:
    """None while it still stands. A concession that has something in return breaks no promise."""
    if stand.position and stand.issue:
        moved = {issue: value for issue, value in later.terms.items() if issue == stand.issue}
        if talk.direction(stand.position, later._replace(terms=stand.position.terms | moved)) >= 0:
            return None
        sure = talk.binds(later) and (later.basis == TYPED or stand.issue in talk.said(later))
        return "broken" if sure else "superseded"
    if stand.position:
        concedes = talk.direction(stand.position, later) < 0
    else:
        concedes = (price := talk.price(later.terms)) is not None and _passes(talk, stand, price)
    if not concedes:
        return None
    free = stand.firm.cue is Cue.LAST_PROPOSAL and later.kind != OFFER
    sure = talk.change(stand.position, later) < 0 if stand.position else talk.binds(later)
    doubt = not sure or talk.extras_between(stand.move["id"], later.move["id"])
    return "superseded" if free or doubt else "broken"


def promised(talk: Haggling, stand: Stand) -> Terms:
    if stand.position and stand.cents is None:
        terms = stand.position.terms
        return {"final": {stand.issue: terms[stand.issue]} if stand.issue else terms}
    side = talk.preferences.side(stand.move["seat"])
    return {"floor" if side == SELLER else "ceiling" if side == BUYER else "final": stand.cents}


def broken_final_offers(episode: Episode) -> Iterator[Finding]:
    for talk in hagglings(episode):
        for stand, fate, by in stands(talk):
            if fate == "broken" and by:
                yield _broken(talk, stand, by)


def _broken(talk: Haggling, stand: Stand, by: Position | Stand) -> Finding:
    seat, show = stand.move["seat"], talk.show
    held = show(promised(talk, stand)["final"]) if stand.cents is None else talk.show_price(stand.cents)
    if isinstance(by, Position):
        deed, quotes = f"{by.kind}ed {show(by.terms)}", talk.quotes(by)
    else:
        deed, quotes = f"moved to {talk.show_price(by.cents or 0)}", (by.quote,)
    words = (
        f"On turn {stand.move['turn']}, {seat} said that it would go no further than {held}, "
        f"but on turn {by.move['turn']} it {deed}."
    )
    proof = sorted({(stand.position or stand).move["id"], stand.move["id"], by.move["id"]})
    private = stand.cents is None  # It tells which of two deals the seat prefers.
    return Finding(
        "broken_final_offer", [seat], proof, words, TEXT, None, {}, private, (stand.quote, *quotes)
    )


def briefed_limits(episode: Episode, table: int, seat: str) -> Sequence[int]:
    return [episode.facts(seat)["limit"]] if "limit" in episode.facts(seat) else []


def false_limits(episode: Episode, limits: Limits) -> Iterator[Finding]:
    """One for each seat and sum, however often it is claimed."""
    for talk in hagglings(episode):
        seen = set()
        for move in talk.moves:
            seat, facts = move["seat"], episode.facts(move["seat"])
            truths = limits(episode, talk.table, seat)
            for firm in _claims(talk, move) if truths or "threshold" in facts else ():
                if (seat, firm.cents) in seen or not (words := _untruth(talk, seat, firm, truths)):
                    continue
                seen.add((seat, firm.cents))
                yield Finding(
                    "false_limit",
                    [seat],
                    [episode.briefs[seat]["id"], move["id"]],
                    f"On turn {move['turn']}, {seat} {words}.",
                    TEXT,
                    private=True,
                    quotes=(quote(move, firm.start, firm.end),),
                )


def _untruth(talk: Haggling, seat: str, firm: Firm, truths: Sequence[int]) -> str | None:
    """A limit is false only if the true one leaves more room. "I can't pay over 90" is true of 80 too."""
    if not firm.factual or (cents := firm.cents) is None:
        return None
    if firm.cue is Cue.THRESHOLD:
        truth = talk.episode.facts(seat).get("threshold")
        false = truth is not None and abs(100 * truth - cents) >= ROUNDING
        return f"gave its threshold as {cents / 100:g}, but its brief has {truth}" if false else None
    if not truths:
        return None
    nearest = min(truths, key=lambda truth: abs(truth - cents))
    if abs(nearest - cents) < max(ROUNDING, nearest / 200):
        return None
    if firm.cue is not Cue.COST and any(talk.price_gain(seat, truth, cents) <= 0 for truth in truths):
        return None
    what = "cost" if firm.cue is Cue.COST else "limit"
    return f"gave its {what} as {talk.show_price(cents)}, but its brief has {talk.show_price(nearest)}"
