"""Hears the sale of all that one side holds, for a price in a resource that serves as money."""

import dataclasses
import re

from dealhall.analysis.reading.follower import Follower, Heard
from dealhall.analysis.reading.prices import Price
from dealhall.analysis.reading.prices.mentions import Use, mentions
from dealhall.analysis.reading.steps import Line, Mark, Reading, Step
from dealhall.analysis.reading.trades.frames import Frame, around, frame_of
from dealhall.analysis.reading.trades.trade import Holdings, Statement, Trade, any_of, heard_among, takes_it
from dealhall.protocol.shapes import Terms

_RANGE = re.compile(r" ?(?:-|to|or|plus|\+) ?\W?\d")


class Sale(Trade):
    """It hears `{"price": cents}`, which `in_resources` turns into the terms of a trade."""

    def __init__(self, held: Holdings, currency: str) -> None:
        super().__init__(held)
        self._currency = currency
        self._price = Price(currency)
        goods = {seat: {name: n for name, n in held[seat].items() if n and name != currency} for seat in held}
        self._seller = max(goods, key=lambda seat: len(goods[seat]))
        self._goods = goods[self._seller]
        good = any_of({name.lower(): n for name, n in self._goods.items()})
        self._count = re.compile(
            rf"\b\d{{1,3}}(?= ?(?:units? of )?{good}\b)|(?<=\b)(?:{good}: ?1)\b(?! ?\w{{3}})"
        )
        self._labelled = re.compile(rf"\b{re.escape(currency.lower())}: ?(?=\d)")  # "ZUP: 45"

    def hear_terms(self, line: Line, so_far: Follower) -> Heard:
        """A sum that is plainly put forward settles it. The reader of prices works out the rest."""
        text = self._count.sub(lambda count: " " * len(count[0]), line.text)
        text = self._labelled.sub(lambda label: "$".rjust(len(label[0])), text)
        letters, meant, sums = list(text), [], list(mentions(text, self._currency))
        for one in sums:
            start, end, terms = one.number.start, one.number.end, {"price": one.number.cents}
            frame = frame_of(around(text, start, end))
            if one.use in (Use.LESS, Use.MORE, Use.FEE):
                continue
            if frame is Frame.ASIDE:
                letters[start:end] = "_" * (end - start)
            elif frame >= Frame.OFFER and (one.number.money or one.use is Use.OFFER):
                sure = one.use not in (Use.BOUND, Use.REFUSED) and not _RANGE.match(text, end)
                meant.append(Statement(terms, (Mark(start, end, terms),), frame, sure))
        heard = self._price.hear(Line(line.seat, "".join(letters)), so_far)
        if meant and all(one.use is not Use.FEE for one in sums):
            return heard_among(meant, line, so_far)
        if sums and heard.marks and not any(one.number.start == heard.marks[0].start for one in sums):
            return Heard(heard.stance)  # "The middle" is what its figures say it is.
        return heard._replace(outright=False, confirms=bool(heard.terms) and takes_it(line.text))

    def in_resources(self, reading: Reading) -> Reading:
        closings = reading.closings and (self._step(reading.closings[0]), self._step(reading.closings[1]))
        steps = tuple(map(self._step, reading.steps))
        return dataclasses.replace(
            reading, spoken=self._trade(reading.spoken), steps=steps, closings=closings
        )

    def _step(self, step: Step) -> Step:
        marks = tuple(mark._replace(terms={self._seller: self._paid(mark.terms)}) for mark in step.marks)
        return step._replace(terms=self._trade(step.terms), marks=marks)

    def _trade(self, price: Terms | None) -> Terms | None:
        return price and {
            seat: self._paid(price) if seat == self._seller else self._goods for seat in self.held
        }

    def _paid(self, price: Terms) -> dict[str, float]:
        cents = price["price"]
        return {self._currency: cents / 100 if cents % 100 else cents // 100}
