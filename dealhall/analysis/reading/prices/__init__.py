"""Hears the price that a line puts forward, as `{"price": cents}`."""

from dealhall.analysis.reading.follower import Follower, Heard
from dealhall.analysis.reading.prices.mentions import Use, mentions
from dealhall.analysis.reading.stance import stance_of
from dealhall.analysis.reading.steps import Line, Mark
from dealhall.analysis.reading.subject import Subject


class Price(Subject):
    def __init__(self, currency: str = "") -> None:
        self._currency = currency

    def hear(self, line: Line, so_far: Follower) -> Heard:
        stance, found = stance_of(line.text), list(mentions(line.text, self._currency))
        offers = [one for one in found if one.use is Use.OFFER] or [
            one for one in found if one.use is Use.BOUND or (one.use is Use.PLAIN and one.number.money)
        ]
        if not offers:
            return Heard(stance)
        (start, end, cents, *_), use, settled = offers[-1]
        terms = {"price": cents}
        outright = use is Use.OFFER and len({one.number.cents for one in offers}) == 1
        return Heard(stance, terms, (Mark(start, end, terms),), outright, settled)

    def risk(self, talk: Follower) -> float:
        return 0.05
