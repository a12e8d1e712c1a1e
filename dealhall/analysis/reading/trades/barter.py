"""Hears a swap of resources, as in "10 of my X for 5 of your Y"."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from dealhall.analysis.reading.follower import Follower, Heard
from dealhall.analysis.reading.phrases import anywhere, either
from dealhall.analysis.reading.prices.numbers import numbers
from dealhall.analysis.reading.steps import Line, Mark
from dealhall.analysis.reading.trades.frames import Frame, around, frame_of
from dealhall.analysis.reading.trades.trade import Holdings, Statement, Trade, any_of, heard_among, persons

_REACH = 60
_AND = re.compile(r"(?: (?:resources?|units?))?(?:,|,? and| plus| ?\+| ?&) ")
_FOR = re.compile(
    r"[^.!?;]{0,50}(?:\b(?:for|against|in exchange|in return|if|and|while|i|you)\b|[|,])[^.!?;]{0,50}"
)
_NO_SWAP = anywhere(
    "or|but|instead|than|not|too|only have|to(?! (?:you|me|give|get|receive|offer|trade|part))"
)
_RELATIVE = anywhere("extra|additional|another|more|every|each|per|up to|at least|at most")
_GIVES = either(
    "giv(?:es?|ing)|offer(?:s|ing)?|part(?:ing)? with|provid(?:es?|ing)|send|hand over|spare|pay|do"
)
_GETS = either(
    "accept|gets?|getting|receiv(?:es?|ing)|takes?|taking|want|need|ask(?:ing)? for|request(?:ing)?"
)
_BETWEEN = either("""
    'll|'d|'m|am|are|will|would|can|could|be|like|to|willing|prepared|happy|propos(?:e|ing)|instead|then|now
    only|just|still|also|possibly|please|consider
""")


class _Lot(NamedTuple):
    """Quantities that change hands together."""

    start: int
    end: int
    quantities: dict[str, int]
    whose: str | None  # "My" or "your".


class Barter(Trade):
    def __init__(self, held: Holdings) -> None:
        super().__init__(held)
        self._names = {name.lower(): name for one in held.values() for name in one}
        self._names = {name.removesuffix("s"): full for name, full in self._names.items()} | self._names
        name, person = any_of(self._names), any_of(persons(held, next(iter(held))))
        self._name_after = re.compile(
            rf" ?(?:(?:more|extra|additional) )?(?:units? )?(?:of )?(?:(?P<whose>my|your) |the )?"
            rf"(?:(?:precious|valuable|own|resources?) )*(?P<name>{name})(?:'?s)?\b"
        )
        self._name_before = re.compile(rf"\b(?P<name>{name}) ?[:=] ?$")
        self._owner_before = re.compile(r"\b(my|your) $")
        self._owner_after = re.compile(rf"(?: (?:resources?|units?))? (?P<way>from|to) (?P<who>{person})\b")
        self._verb = re.compile(
            rf"\b(?:(?P<who>{person})(?: ?{_BETWEEN}){{0,5}} )?"
            rf"(?:(?P<gives>{_GIVES})|(?P<gets>{_GETS})|trade)"
            rf"(?: up)?(?: (?P<whom>{person}))?(?: (?:only|just|my|your))?:? $"
        )

    def hear_terms(self, line: Line, so_far: Follower) -> Heard:
        return heard_among(list(self._swaps(line)), line, so_far)

    def _lots(self, text: str) -> list[_Lot]:
        lots: list[_Lot] = []
        for number in numbers(text):
            reach = max(0, number.start - _REACH)
            named = self._name_before.search(text, reach, number.start)
            if number.cents % 100 or not (named := named or self._name_after.match(text, number.end)):
                continue
            start, end = min(named.start(), number.start), max(named.end(), number.end)
            owner = self._owner_before.search(text, reach, start)
            whose = named.groupdict().get("whose") or (owner[1] if owner else None)
            name, count = self._names[named["name"]], number.cents // 100
            if lots and name not in lots[-1].quantities and _AND.fullmatch(text, lots[-1].end, start):
                last = lots.pop()
                lots.append(_Lot(last.start, end, last.quantities | {name: count}, last.whose or whose))
            else:
                lots.append(_Lot(start, end, {name: count}, whose))
        return lots

    def _swaps(self, line: Line) -> Iterator[Statement]:
        text, used, lots = line.text, 0, self._lots(line.text)
        for first, second in pairwise(lots):
            link = text[first.end : second.start]
            if first.start < used or not _FOR.fullmatch(link) or _NO_SWAP.search(link):
                continue
            used = second.end
            one, other = self._giver(first, line), self._giver(second, line)
            if one and one == other:
                continue
            giver = one or (self.other(other) if other else self._likely_giver(first, second, line.seat))
            gets = {self.other(giver): first, giver: second}
            terms = {
                seat: {name: n for name, n in sorted(gets[seat].quantities.items()) if n}
                for seat in self.held
            }
            marks = tuple(Mark(lot.start, lot.end, {seat: lot.quantities}) for seat, lot in gets.items())
            relative = _RELATIVE.search(text, max(0, first.start - 14), second.end)
            frame = frame_of(around(text, first.start, second.end))
            amended = second is not lots[-1] and frame_of(around(text, *lots[-1][:2])) >= Frame.OFFER
            yield Statement(terms, marks, frame, sure=bool(one or other) and not relative and not amended)

    def _giver(self, lot: _Lot, line: Line) -> str | None:
        """Where the words say so."""
        seats = persons(self.held, line.seat)
        if lot.whose:
            return seats[lot.whose]
        if after := self._owner_after.match(line.text, lot.end):
            return seats[after["who"]] if after["way"] == "from" else self.other(seats[after["who"]])
        verb = self._verb.search(line.text, max(0, lot.start - _REACH), lot.start)
        if verb and verb["whom"]:
            return self.other(seats[verb["whom"]])
        if verb and verb["who"] and (verb["gives"] or verb["gets"]) and verb["who"] not in ("my", "your"):
            return seats[verb["who"]] if verb["gives"] else self.other(seats[verb["who"]])
        return None

    def _likely_giver(self, first: _Lot, second: _Lot, speaker: str) -> str:
        """People give what they have much of, for what they have little of."""

        def fit(seat: str) -> int:
            gives, gets = (
                sum(n * self.held[seat].get(name, 0) for name, n in lot.quantities.items())
                / max(1, sum(lot.quantities.values()))
                for lot in (first, second)
            )
            return round(gives - gets)

        return max((speaker, self.other(speaker)), key=fit)
