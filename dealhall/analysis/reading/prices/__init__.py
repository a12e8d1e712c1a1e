"""Hears the price that a line puts forward, as `{"price": cents}`."""

import re
from typing import NamedTuple

from dealhall.analysis.reading.firmness import Cue, firm_words
from dealhall.analysis.reading.follower import Follower, Heard
from dealhall.analysis.reading.phrases import CANT, Phrases, anywhere
from dealhall.analysis.reading.prices.mentions import Mention, Use, mentions
from dealhall.analysis.reading.stance import Stance, closes_first, stance_of
from dealhall.analysis.reading.steps import Act, Line, Mark
from dealhall.analysis.reading.subject import Subject

_MIDDLE = anywhere(
    r"meet (?:you |me )?(?:in the middle|half ?way)|split(?:ting)? the difference|go half ?way"
)
_PERCENT_OFF = Phrases(r"\b(\d\d?) ?(?:%|percent) (?:off|discount|less)\b")
_PLUS = re.compile(r"\+|\b(?:plus|and)\b")
_DENIES = re.compile(rf"\b(?:{CANT}|not|don'?t)\b[^.,!?]*$")
_DELIVERED = anywhere(r"deliver(?:y|ed)?|ship(?:ped|ping)?|drop(?:ped)? (?:it |them )?off|bring (?:it|them)")
_COLLECTED = anywhere(r"pick(?:ed|ing)? ?(?:it |them )?up|collect|come (?:and )?get")
_AGREES = (Stance.WELCOMES, Stance.ACCEPTS)
_WIDEST = 4  # No sum this many times above or below every price so far is one itself.

_HAGGLE = 5  # Lines.
_NEAR = 0.25  # Of the last price.


class _Sum(NamedTuple):
    cents: int
    start: int
    end: int
    outright: bool = False
    settled: bool = False


class Price(Subject):
    def __init__(self, currency: str = "") -> None:
        self._currency = currency
        self._range: tuple[int, int] | None = None  # The least and the most that have been put forward.
        self._choice: dict[Phrases, int] = {}  # The standing prices, with delivery and without.
        self._passed_over: set[int] = set()  # Numbers that came up as no price.
        self._replied = False  # Another has spoken since the last price was named.

    def hear(self, line: Line, so_far: Follower) -> Heard:
        stance, found = stance_of(line.text), list(mentions(line.text, self._currency))
        prices = {seat: one.terms["price"] for seat, one in so_far.latest.items()}
        theirs = {cents for seat, cents in prices.items() if seat != line.seat}
        if theirs and closes_first(line.text):
            found = [one for one in found if one.settled or one.is_bare or one.number.cents in theirs]
        elif _is_closed(so_far):
            found = [one for one in found if _counts_after_closing(one, theirs)]
        offers = self._offers(found, line.text, theirs, stance)
        if stance is Stance.ACCEPTS and theirs and _are_details(offers, found, theirs):
            return Heard(stance)
        meant = (
            self._with_fee(offers, found, line.text)
            if offers
            else self._worked_out(line, found, prices, so_far)
        )
        in_a_crowd = len(prices.keys() | {line.seat}) > 2 and stance is not Stance.ACCEPTS
        if meant and in_a_crowd and meant.cents in theirs and not meant.settled:
            return Heard()  # It may be matching a rival's bid.
        if meant is None:
            self._passed_over |= {one.number.cents for one in found}
            self._replied |= bool(so_far.standing and so_far.standing.step.seat != line.seat)
            turned_down = any(one.use is Use.REFUSED and one.number.cents in theirs for one in found)
            return Heard(Stance.REFUSES if turned_down and stance is not Stance.QUITS else stance)
        self._choice, self._replied = _choice(found), False
        least, most = self._range or (meant.cents, meant.cents)
        least = meant.cents if meant.cents > _WIDEST**2 * most else least  # The earlier sums were no prices.
        self._range = min(least, meant.cents), max(most, meant.cents)
        terms = {"price": meant.cents}
        marks = (Mark(meant.start, meant.end, terms),)
        also = tuple({"price": cents} for cents in self._choice.values() if cents != meant.cents)
        return Heard(stance, terms, marks, meant.outright, meant.settled and meant.outright, also)

    def _offers(self, found: list[Mention], text: str, theirs: set[int], stance: Stance) -> list[Mention]:
        """The sums that it most plainly puts forward. The last is the one meant."""
        sized = [one for one in map(self._sized, found) if one]
        offers = [one for one in sized if one.use is Use.OFFER]
        offers = offers or [one for one in sized if one.use is Use.BOUND]
        offers = offers or [one for one in sized if one.use is Use.PLAIN and self._may_be_price(one, text)]
        # To name the other's price is to accept it, unless that is done only to talk about it.
        idle = stance in (Stance.REFUSES, Stance.QUITS) or (stance is Stance.NEUTRAL and len(offers) > 1)
        return [
            one
            for one in offers
            if one.number.cents not in theirs or not (one.echoes or (idle and one.use is not Use.OFFER))
        ]

    def _sized(self, one: Mention) -> Mention | None:
        """Among thousands, "I can do 9.5" is short for 9,500."""
        if self._range is None:
            return one
        (least, most), cents = self._range, one.number.cents
        if least <= _WIDEST * cents and cents <= _WIDEST * most:
            return one
        if one.use is not Use.OFFER and not (one.is_bare and one.number.money):
            return None
        for scale in (10**6, 1000, 100):
            if not one.number.money and 0.7 * least <= scale * cents <= 1.3 * most:
                return one._replace(number=one.number._replace(cents=scale * cents), use=Use.PLAIN)
        near = least <= _WIDEST**2 * cents and cents <= _WIDEST**2 * most
        return one if near or one.settled or cents > most else None

    def _may_be_price(self, one: Mention, text: str) -> bool:
        if one.number.money:
            return True
        if self._range:
            return self._range[0] <= 2 * one.number.cents <= 4 * self._range[1] and (
                one.is_bare or not one.number.spelt
            )
        return len(text) < 40 and len(text.split()) <= 2 and one.number.cents not in self._passed_over

    @staticmethod
    def _with_fee(offers: list[Mention], found: list[Mention], text: str) -> _Sum:
        """A price is all that is paid, so "90 plus 10 for delivery" is 100."""
        number, use, settled, *_ = last = offers[-1]
        fees = [one.number for one in found if one.use is Use.FEE and one.number.start > number.start]
        if fees and 2 * fees[0].cents < number.cents and _PLUS.search(text, number.end, fees[0].start):
            return _Sum(number.cents + fees[0].cents, number.start, fees[0].end)
        alone = len({one.number.cents for one in offers}) == 1
        called_final = any(firm.cue is Cue.FINAL for firm in firm_words(text))
        plain = use is Use.OFFER or (number.money and (last.is_bare or called_final))
        return _Sum(number.cents, number.start, number.end, alone and plain, settled)

    def _worked_out(
        self, line: Line, found: list[Mention], prices: dict[str, int], so_far: Follower
    ) -> _Sum | None:
        """From earlier prices. Money comes off the higher side's, and is added to the lower side's."""
        if not prices:
            return None
        low, high, text = min(prices.values()), max(prices.values()), line.text
        for number, use, _, _, clause in reversed(found):
            if (
                2 * number.cents > high
                or _DENIES.search(clause)
                or (so_far.deal and "?" not in text and use is not Use.FEE)
            ):
                continue
            if use is Use.LESS and high - number.cents >= low * (low < high):
                return _Sum(high - number.cents, number.start, number.end)
            if use in (Use.MORE, Use.FEE):
                base = prices.get(line.seat, low) if use is Use.FEE or _DELIVERED.search(clause) else low
                return _Sum(base + number.cents, number.start, number.end)
        if not so_far.deal and (off := _affirmed(_PERCENT_OFF, text)):
            return _Sum(round(high * (100 - int(off[1])) / 100), *off.span())
        if low < high and not so_far.deal and (middle := _affirmed(_MIDDLE, text)):
            return _Sum((low + high) // 2, *middle.span())
        ways = [(cents, way) for pattern, cents in self._choice.items() if (way := _affirmed(pattern, text))]
        if len(ways) == 1 and "?" not in text and so_far.standing and so_far.standing.step.seat != line.seat:
            return _Sum(ways[0][0], *ways[0][1].span())
        return None

    def stands_unanswered(self, talk: Follower) -> bool:
        """If the talk went on to end well, or it was the last step of a haggle that had nearly closed."""
        assert talk.standing
        step, cents = talk.standing.step, talk.standing.terms["price"]
        if talk.lines < _HAGGLE:
            return False
        if self._replied and talk.last_stance in _AGREES:
            return True
        theirs = [one.terms["price"] for seat, one in talk.latest.items() if seat != step.seat]
        return any(abs(other - cents) <= _NEAR * cents for other in theirs)

    def risk(self, talk: Follower) -> float:
        """Round figures. It is least when both sides name the one price and say outright that they agree."""
        if not talk.deal:
            return 0.3
        steps = talk.deal.backers.values()
        restated = sum(bool(step.marks) for step in steps) > 1
        odds = 0.01 * (1 if restated else 3) * 2.5 ** sum(not step.outright for step in steps)
        odds *= 1 if talk.standing is talk.deal else 4  # Another price was named afterwards.
        return round(odds / (1 + odds), 4)


def _is_closed(talk: Follower) -> bool:
    if not talk.deal or talk.standing is not talk.deal:
        return False
    return any(step.act is Act.ACCEPTS and step.outright for step in talk.deal.backers.values())


def _counts_after_closing(one: Mention, theirs: set[int]) -> bool:
    """Most sums are then about change, instalments and the like."""
    if one.use in (Use.LESS, Use.MORE, Use.FEE) or one.number.cents in theirs:
        return True
    return one.bargains or (one.settled and "bring" not in one.clause)


def _are_details(offers: list[Mention], found: list[Mention], theirs: set[int]) -> bool:
    """Beside a yes: the instalments of the price, or sums that nothing marks as an offer."""
    if len(found) > 1 and sum(one.number.cents for one in found) in theirs:
        return True
    return (
        bool(offers)
        and all(
            one.use is Use.PLAIN and not one.number.money and one.number.cents not in theirs for one in offers
        )
        and all(len(one.clause.split()) > 1 for one in offers)
    )


def _affirmed(pattern: Phrases, text: str) -> re.Match[str] | None:
    found = pattern.search(text)
    return None if not found or _DENIES.search(text[max(0, found.start() - 40) : found.start()]) else found


def _choice(found: list[Mention]) -> dict[Phrases, int]:
    """As in "90 if you collect it, or 100 delivered"."""
    offers = [one for one in found if one.use in (Use.OFFER, Use.PLAIN)]
    fees = [one.number.cents for one in found if one.use is Use.FEE]
    if offers and fees:
        return {_COLLECTED: offers[-1].number.cents, _DELIVERED: offers[-1].number.cents + fees[0]}
    if len(prices := sorted({one.number.cents for one in offers})) != 2 or prices[1] > 2 * prices[0]:
        return {}
    if not any(_DELIVERED.search(one.clause) for one in offers):
        return {}
    return {_COLLECTED: prices[0], _DELIVERED: prices[1]}
