"""Hears the split of a pot that one side holds, as in "you get $40, I keep $60" and "50-50"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dealhall.analysis.reading.follower import Follower, Heard
from dealhall.analysis.reading.phrases import anywhere, either, following, leading
from dealhall.analysis.reading.prices.measures import is_measure
from dealhall.analysis.reading.prices.numbers import Number, numbers
from dealhall.analysis.reading.steps import Line, Mark
from dealhall.analysis.reading.trades.frames import Around, Frame, around, frame_of
from dealhall.analysis.reading.trades.trade import Holdings, Statement, Trade, any_of, heard_among, persons
from dealhall.protocol.shapes import Terms

_BESIDE = 80  # Characters.
_RATIO = re.compile(r" ?[-/:] ?|-to-")
_EVENLY = anywhere(r"""
    (?:split|divid|shar)[a-z]* (?:[a-z$0-9,]+ ){0,4}(?:evenly|equally|in half|down the middle)
    (?:evenly|equally) (?:split|divid|shar)[a-z]*|fifty[- ]fifty|half and half|half each
    (?<!more )(?<!nearly )(?<!almost )(?<!most )(?:even|equal) (?:split|division)
""")
_ROUGHLY = anywhere("more|almost|nearly|roughly|closer|eventually|later|future|next|towards?|end up")
_HALF = re.compile(r"\bhalf(?= of (?:the|my|your|it)\b| (?:the|my|your)\b|[.,!?])")
_PERCENT = following("%|percent|per cent")
_EACH = following("each|apiece|a piece|for (?:each|both)|to each")
_BOTH = leading(r"(?:both|each)(?: of us)? (?:[a-z]+ ){0,2}(?:gets?|have|has|with|receives?|keeps?|takes?)")
_BOTH_GIVE = leading(r"(?:both|each) (?:give|trade|contribute|put in)")
_MORE_BEFORE = leading(r"(?:another|extra|additional|further|by|add|adding)(?: just| only)?")
_MORE_AFTER = following("more|extra|less|fewer|additional|higher|lower")
_IN_RETURN = leading("(?:exchange|return|trade|[0-9][a-z ]{0,9}) for(?: your| just| only)?")
_ONLY = "(?: (?:just|only|a|an|the|total|of|full|remaining|other|generous|mere|least|at|all|with|about))*"
_KEEPS = either("""
    gets?|getting|keeps?|keeping|retain(?:s|ing)?|receiv(?:es?|ing)|takes?|taking
    (?:would|will|'ll|'d) (?:still )?have
    (?:ends?|ending) up|walks? away|(?:am|are|be) left
""")
_GIVES = either(
    "giv(?:es?|ing)|offer(?:s|ing)?|sends?|sending|transfer(?:s|ring)?|shar(?:es?|ing)|part with|provide"
)
_BETWEEN = either("""
    'll|'d|'m|am|are|will|would|can|could|be|like|to|willing|prepared|happy|propos(?:e|ing)|instead|then|now
    only|just|still|also|possibly|please|consider|agree
""")


class _Return(NamedTuple):
    """A sum that the holder is to be given."""

    start: int
    end: int
    cents: int


class Pot(Trade):
    def __init__(self, held: Holdings) -> None:
        super().__init__(held)
        [self._name] = {name for one in held.values() for name in one}
        self._size = sum(sum(one.values()) for one in held.values())
        self._holder = max(held, key=lambda seat: sum(held[seat].values()))
        self._taker = self.other(self._holder)
        person, name = any_of(persons(held, self._holder)), re.escape(self._name.lower())
        self._verb = re.compile(
            rf"\b(?:(?:{_GIVES}|leav(?:es?|ing)|grant) (?P<whom>{person})"
            rf"|(?P<who>(?!my |your ){person})(?: ?{_BETWEEN}){{0,5}} ?(?:(?P<gives>{_GIVES})|{_KEEPS}))"
            rf"{_ONLY}(?: {name}:?)? $"
        )
        self._whose = re.compile(
            rf"(?: (?:out )?of (?:my|your|the)(?: \S+)?(?: {name})?)? "
            r"(?:(?:goes|going|stays) )?(?:for|to|with) "
            rf"(?P<whom>(?!my |your |i ){person})\b(?! to\b)"
        )
        self._favour = re.compile(rf"\bin (?:(my|your) favou?r|favou?r of ({person})\b)")

    def hear_terms(self, line: Line, so_far: Follower) -> Heard:
        text = line.text
        found = self._net(list(self._of_numbers(line, so_far)))
        for words in (*_EVENLY.finditer(text), *_HALF.finditer(text)):
            near = around(text, *words.span())
            # Beside figures, these words are often only praise for them.
            loose = _ROUGHLY.search(near.before) or any(one.frame >= Frame.OFFER for one in found[-9:])
            if not loose and self._size % 2 == 0:
                found.append(
                    self._share(self._taker, self._size / 2, words.span(), frame_of(near), sure=True)
                )
        return heard_among(found, line, so_far)

    def _net(self, read: list[Statement | _Return]) -> list[Statement]:
        """What is to be given back comes off the gift beside it. The words then state no share outright."""
        found = [one for one in read if isinstance(one, Statement)]
        back = next((one for one in reversed(read) if isinstance(one, _Return)), None)
        if back is None:
            return found
        netted = []
        for one in found:
            start, end, _ = one.marks[0]
            if abs(start - back.start) < _BESIDE:
                share = one.terms[self._taker].get(self._name, 0) - back.cents / 100
                span = min(start, back.start), max(end, back.end)
                one = self._share(self._taker, share, span, one.frame, sure=False)
            netted.append(one)
        return netted

    def _terms(self, seat: str, share: float) -> Terms:
        shares = {seat: share, self.other(seat): self._size - share}
        whole = {one: int(n) if n == int(n) else round(n, 2) for one, n in shares.items()}
        return {one: {self._name: whole[one]} if whole[one] else {} for one in self.held}

    def _share(
        self, seat: str, share: float, span: tuple[int, int], frame: Frame, *, sure: bool
    ) -> Statement:
        terms = self._terms(seat, share)
        return Statement(
            terms, (Mark(*span, {seat: {self._name: terms[seat].get(self._name, 0)}}),), frame, sure
        )

    def _of_numbers(self, line: Line, so_far: Follower) -> Iterator[Statement | _Return]:
        found, at = list(numbers(line.text, self._name.lower().removesuffix("s"))), 0
        while at < len(found):
            first, second = found[at], found[min(at + 1, len(found) - 1)]
            is_ratio = first is not second and _RATIO.fullmatch(line.text, first.end, second.start)
            one = self._of_ratio(first, second, line, so_far) if is_ratio else self._of_sum(first, line)
            at += 2 if is_ratio else 1
            if one:
                yield one

    def _of_ratio(self, first: Number, second: Number, line: Line, so_far: Follower) -> Statement | None:
        """Of sums, or of percentages. Which side comes first is seldom said."""
        total = (first.cents + second.cents) / 100
        if total not in (self._size, 100) or not total:
            return None
        near, span = around(line.text, first.start, second.end), (first.start, second.end)
        larger = max(first.cents, second.cents) * self._size / total / 100
        if favour := self._favour.search(near.after):
            seat = persons(self.held, line.seat)[favour[1] or favour[2]]
        elif so_far.standing and so_far.standing.terms == self._terms(self._taker, larger):
            seat = self._taker
        else:
            seat = self._holder
        sure = (bool(favour) or first.cents == second.cents) and larger == int(larger)
        sure = sure and not _ROUGHLY.search(near.before)
        return self._share(
            seat, larger if total == self._size else round(larger), span, frame_of(near), sure=sure
        )

    def _of_sum(self, number: Number, line: Line) -> Statement | _Return | None:
        near, share = around(line.text, number.start, number.end), number.cents / 100
        quoted = near.before.endswith("' ") and near.after.startswith(" '")
        if quoted:
            near = near._replace(before=near.before[:-2], after=near.after[2:])
        if percent := _PERCENT.match(near.after):
            share, near = self._size * share / 100, near._replace(after=near.after[percent.end() :])
        elif not quoted and is_measure(
            number,
            line.text[max(0, number.start - 40) : number.start],
            line.text[number.end : number.end + 40],
        ):
            return None
        if share > self._size or _MORE_BEFORE.search(near.before) or _MORE_AFTER.match(near.after):
            return None
        span, frame = (number.start, number.end), frame_of(near)
        if _BOTH_GIVE.search(near.before):
            return None
        if 2 * share == self._size and (_EACH.match(near.after) or _BOTH.search(near.before)):
            return self._share(self._taker, share, span, frame, sure=True)
        seat, given = self._owner(near, line.seat)
        if (given and seat == self._holder) or (not seat and _IN_RETURN.search(near.before)):
            return _Return(*span, number.cents) if share and frame is not Frame.ASIDE else None
        if not seat and (share in (0, self._size) or not (number.money or frame >= Frame.OFFER)):
            return None
        # A sum that is nobody's in so many words is what the holder gives.
        return self._share(seat or self._taker, share, span, frame, sure=bool(seat) and share == int(share))

    def _owner(self, near: Around, speaker: str) -> tuple[str | None, bool]:
        """Who gets a sum, where the words say so, and whether it is given rather than kept."""
        seats = persons(self.held, speaker)
        if verb := self._verb.search(near.before):
            given = bool(verb["gives"] or (verb["whom"] and not verb[0].startswith("leav")))
            seat = seats[verb["whom"] or verb["who"]]
            return self.other(seat) if verb["gives"] else seat, given
        whose = self._whose.match(near.after)
        return seats[whose["whom"]] if whose else None, False
