"""What one line says of a case, before anything is carried over from earlier lines."""

import re
from collections.abc import Collection
from itertools import pairwise

from dealhall.analysis.reading.issues.mentions import Mentions
from dealhall.analysis.reading.issues.uses import Said, Use, uses
from dealhall.analysis.reading.issues.vocabulary import Vocabulary
from dealhall.analysis.reading.phrases import anywhere
from dealhall.analysis.reading.stance import Stance, closes_first, stance_of
from dealhall.analysis.reading.steps import Mark
from dealhall.protocol.shapes import Terms

YES = (Stance.ACCEPTS, Stance.WELCOMES)
_MOST_CHOICES = 10
_RESERVED = anywhere("but|however|though|still|now|next|what about|how about|as for")
_DEFERS = anywhere(r"""
    (?:me|to|ll|will) (?:think|sleep|consider|check|ask|consult|talk to)|get back to you|let (?:you|me) know
    (?:that|it|this) (?:back )?(?:to|by|past) (?:my|our|the)
""")
_THANKS = anywhere("thanks|thank you")
_HALFWAY = anywhere("in the middle|half ?way|split the difference")
_ANOTHER_CHOICE = anywhere(r"or|alternatively|otherwise|(?:option|package|offer) (?:\d|b|c|two|three)")
_IN_PASSING = anywhere("by the way|btw|anyway|incidentally|fyi")
_PLAIN_NO = re.compile(r"(?:^|[,.!?] ?)(?:no|nope|never) ?(?:[.!]|$)")


class Speech:
    """`topic` has the issues that the talk was last about, and `table` the terms that stand.

    Once a deal is `closed`, an option that comes up in passing changes nothing.
    """

    def __init__(
        self, text: str, case: Vocabulary, topic: Collection[str], table: Terms, *, closed: bool
    ) -> None:
        self._text, self._case, self.asks = text, case, "?" in text
        mentions = Mentions(text, case, topic)
        self.said, rest = uses(text, mentions, case.cues)
        self.named = {one.mention.issue for one in self.said}
        self.unclear = mentions.doubts | set(self.named or topic if _HALFWAY.search(text) else ())
        self.unclear |= {one.mention.issue for one in self.said if one.use is Use.CHOICE}
        forward = [one for one in map(self._positive, self.said) if one.use >= Use.WISH]
        forward = [one for one in forward if one.mention.value is not None]
        if (
            closed
            and len(forward) == 1
            and forward[0].use is Use.PLAIN
            and not self.asks
            and _IN_PASSING.search(text)
        ):
            forward = []
        if table and closes_first(text):  # "Deal. I'll give my notice in May."
            forward = [one for one in forward if one.use is Use.SETTLED or not _changes(one, table)]
        self.choices = self._choices(forward)
        self.chosen = _firmest(forward)
        for issue in {i for one in self.choices for i in one if one[i] != self.chosen[i].mention.value}:
            self.unclear.add(issue)
            del self.chosen[issue]
        self.stated = {issue: one.mention.value for issue, one in self.chosen.items()}
        self.unclear -= self.stated.keys()
        self.refused = {
            issue: table[issue]
            for (_, _, issue, value, _), use, _ in self.said
            if use is Use.REFUSED and issue in table and value in (None, table[issue])
            if self.stated.get(issue) != table[issue]
        }
        self.defers = bool(_DEFERS.search(text))
        self.stance = self._stance(rest, is_whole=len(table) == len(case.issues))

    @property
    def marks(self) -> tuple[Mark, ...]:
        found = sorted((one.mention for one in self.chosen.values()), key=lambda one: one.start)
        return tuple(Mark(one.start, one.end, {one.issue: one.value}) for one in found)

    @property
    def is_sure(self) -> bool:
        return not self.unclear and all(
            one.mention.sure and one.use > Use.WISH for one in self.chosen.values()
        )

    @property
    def closes(self) -> bool:
        """Whether it says "deal" of the whole, and not only of the options that it names."""
        return self.stance is Stance.ACCEPTS or any(one.use is Use.SETTLED for one in self.chosen.values())

    @property
    def is_warm(self) -> bool:
        return self.stance in YES or any(one.welcome or one.use > Use.PLAIN for one in self.chosen.values())

    @property
    def holds_back(self) -> bool:
        """As in "Fine, but what about the start?"."""
        return self.defers or bool(self.said and (self.asks or _RESERVED.search(self._text)))

    @property
    def turns_elsewhere(self) -> bool:
        return self.defers or self.asks or self.named > self.stated.keys()

    def _stance(self, rest: str, *, is_whole: bool) -> Stance:
        rest = re.sub(",+", ",", rest)
        stance = stance_of(rest)
        if stance is Stance.WELCOMES and not is_whole:
            stance = stance_of(_THANKS.sub("", rest))
        if stance is Stance.NEUTRAL and self.said and _PLAIN_NO.search(rest):
            return Stance.REFUSES
        last_word = stance is Stance.ACCEPTS and stance_of(_DEFERS.sub(",", rest)) is stance
        return Stance.NEUTRAL if self.defers and stance in YES and not last_word else stance

    def _positive(self, one: Said) -> Said:
        """To refuse one of two options, yes and no, is to ask for the other."""
        issue = self._case.issues[one.mention.issue]
        if one.use is Use.REFUSED and issue.something and one.mention.value == issue.something:
            return Said(one.mention._replace(value=issue.nothing, sure=False), Use.WISH, welcome=False)
        return one

    def _choices(self, forward: list[Said]) -> list[Terms]:
        """As in "90k with June, or 80k with August"."""
        choices: list[Terms] = [{one.mention.issue: one.mention.value} for one in forward[:1]]
        for last, one in pairwise(said.mention for said in forward):
            if choices[-1].get(one.issue, one.value) != one.value:
                if len(choices) == _MOST_CHOICES or not _ANOTHER_CHOICE.search(
                    self._text, last.end, one.start
                ):
                    return []
                choices.append({})
            choices[-1][one.issue] = one.value
        return choices if len(choices) > 1 else []


def _changes(one: Said, table: Terms) -> bool:
    return bool(table.get(one.mention.issue, one.mention.value) != one.mention.value)


def _firmest(forward: list[Said]) -> dict[str, Said]:
    """For each issue, the last of the options that are put forward most firmly."""
    return {one.mention.issue: one for one in sorted(forward, key=lambda one: one.use)}
