"""Finds the options that a line names, and ties each to one issue or to none."""

import re
from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import NamedTuple

from dealhall.analysis.reading.issues.amounts import is_near, plain, value_of
from dealhall.analysis.reading.issues.vocabulary import (
    EVERYDAY,
    LONGEST_NAME,
    UNITS,
    Issue,
    Named,
    Value,
    Vocabulary,
)
from dealhall.analysis.reading.issues.words import Word, stems, words

_REACH = 7  # Words between an option and the name of its issue.
_BREAK = re.compile(r"[,;!?\n+&]|\.(?!\d)")
_JOINS = stems("and but with plus if while")
_FOLLOWS_A_SUM = EVERYDAY | stems("instead sounds seems please though however annually total flat firm max")
_KINDS_OF_UNIT = stems("paid business working full calendar")
_LABEL = re.compile(r"\b(?:round|turn|step|item|issue|point|option|number|page|scores?(?: of| is)?) $")
_NUMBERS_A_LIST = re.compile(r"(?m)^ *\d{1,2}[.)] ")
_NONE_BEFORE = re.compile(
    r"\b(?:no|without|zero|drop(?:ping)?|skip(?:ping)?|waiv(?:e|ing)|forgo|forego|forget(?: about)?|give up)"
    r"(?: (?:an?|the|any|my|on))* $"
)
_NONE_AFTER = re.compile(
    r"(?: \w+)?(?: is| will be| are)? (?:not (?:included|covered|needed)|waived|excluded)\b"
)
_SOME_BEFORE = re.compile(
    r"(?:\b(?:with|plus|and|include[sd]?|including|cover(?:ing)?|add|offer|provide|pay(?: for)?|throw in|get"
    r"|need|want|like|do|give you|allow|keep|paid|yes (?:to|on))|[+,])(?: (?:an?|the|your|my|full))* $"
)
_SOME_AFTER = re.compile(
    r"(?: \w+)?(?: is| will be| are)? (?:included|covered|paid|provided|allowed|fine|ok)\b"
)


class Mention(NamedTuple):
    start: int
    end: int
    issue: str
    value: Value | None  # None where only the issue is named. A number may be one that the case has not.
    sure: bool = False


class Mentions:
    """Of one readable line. `topic` has the issues that the talk was last about."""

    def __init__(self, text: str, case: Vocabulary, topic: Collection[str]) -> None:
        self._text = _NUMBERS_A_LIST.sub(lambda found: " " * len(found[0]), text)
        self._case, self._topic = case, topic
        self._words = words(self._text, fine=case.fine)
        self._phrases = list(self._number_phrases())
        self._filled: set[tuple[int, str]] = set()  # Phrases, each with an issue that has its option there.
        self.doubts = 0  # Options that could not be tied to one issue.

    def __iter__(self) -> Iterator[Mention]:
        at, cues = 0, []
        while at < len(self._words):
            length, found = self._option_at(at)
            if found:
                self._filled.add((self._phrases[at], found.issue))
                yield found
            elif len(issues := self._cued_by(at)) == 1:
                cues.append((at, issues[0]))
                self._topic = issues
            at += length
        for at, issue in cues:
            if (self._phrases[at], issue) not in self._filled:
                yield self._all_or_nothing(at, self._case.issues[issue])

    def _number_phrases(self) -> Iterator[int]:
        phrase = end = 0
        for word in self._words:
            phrase += word.key in _JOINS or bool(_BREAK.search(self._text, end, word.start))
            end = word.end
            yield phrase

    def _cued_by(self, at: int) -> list[str]:
        """A word of two issues' names, as in "signing bonus" and "annual bonus", needs the word beside it."""
        issues = self._case.cues.get(self._words[at].key, [])
        beside = {word.key for word in self._words[max(0, at - 1) : at + 2]} - {self._words[at].key}
        return [name for name in issues if self._case.issues[name].cues & beside] or issues

    def _beside(self, first: int, last: int) -> list[str]:
        """The issues that are named in the same phrase and still lack an option, nearest first."""
        found, phrase = [], self._phrases[first]
        for distance in range(1, _REACH + 1):
            for at in (first - distance, last + distance):
                if 0 <= at < len(self._words) and self._phrases[at] == phrase:
                    found += [name for name in self._cued_by(at) if (phrase, name) not in self._filled]
        return found

    def _option_at(self, at: int) -> tuple[int, Mention | None]:
        """With the number of words that it takes."""
        word = self._words[at]
        if word.key in self._case.starts:
            keys = tuple(one.key for one in self._words[at : at + LONGEST_NAME])
            for length in range(len(keys), 0, -1):
                named = self._case.names.get(keys[:length])
                if named and (found := self._choose(named, at, at + length - 1, whole=True)):
                    return length, found
        if isinstance(word.key, Decimal):
            return 1, self._amount(at, word.key)
        named = self._case.parts.get(word.key)
        return 1, self._choose(named, at, at, whole=False) if named else None

    def _choose(self, named: list[Named], first: int, last: int, *, whole: bool) -> Mention | None:
        start, end = self._words[first].start, self._words[last].end
        if re.search(r"[;!?\n]|\.\s", self._text[start:end]) and not re.search("[.;!?]", named[0].option):
            return None
        by_issue = {one.issue: one for one in named}
        if len(by_issue) < len(named):  # Options that differ only in what is not heard: "C" and "C++".
            said = self._text[start : end + 3]
            named = sorted(
                (one for one in named if said.startswith(one.option.lower())), key=lambda n: n.option
            )
            by_issue = {one.issue: one for one in named}
        beside = [by_issue[name] for name in self._beside(first, last) if name in by_issue]
        beside = [one for one in beside if one.alone or self._is_bound(first, last, one.issue)]
        alone = [one for one in by_issue.values() if one.alone]
        if len(alone) > 1:
            alone = [one for one in alone if one.issue in self._topic]
            self.doubts += not beside and len(alone) != 1
        if not beside and len(alone) != 1:
            return None
        chosen = (beside or alone)[0]
        return Mention(start, end, chosen.issue, chosen.option, whole)

    def _is_bound(self, first: int, last: int, issue: str) -> bool:
        """An everyday word must touch its issue's name: "high priority", "priority: high", "start in May"."""
        for at in (last + 1, first - 1, first - 2, first - 3):
            if 0 <= at < len(self._words) and issue in self._cued_by(at):
                between = {word.key for word in self._words[at + 1 : first]}
                if between <= {"is", "be", "in", "on", "at", "to", "will", "dat", "date"}:
                    return True
        return False

    def _amount(self, at: int, number: Decimal) -> Mention | None:
        word, after = self._words[at], self._next(at)
        if _LABEL.search(self._text[max(0, word.start - 12) : word.start]):
            return None
        unit = self._unit(at)
        end = after.end if after and after.key == unit else word.end
        issues = [
            one
            for one in self._case.issues.values()
            if one.span and (one.money or not word.money or not one.units)
        ]
        fits = {one.name: value for one in issues if (value := value_of(one, number, unit)) is not None}
        near = {one.name for one in issues if is_near(one, number, unit)}
        short = {  # "95" for 95,000.
            one.name: value
            for one in issues
            if not unit and 10 <= number < 1000 and (value := value_of(one, number * 1000, "")) is not None
        }
        foreign = bool(after and not unit and after.key not in _FOLLOWS_A_SUM and not self._is_known(after))
        vague = (
            word.spelt and number == 1 and not unit and not (after and self._is_known(after))
        )  # "That one."
        for name in () if vague else self._beside(at, at):
            if name in fits or ((name in near or name in short) and not foreign):
                value = fits.get(name, short.get(name, plain(number, name)))
                return Mention(word.start, end, name, value, name in fits)
        if vague or (foreign and not word.money and (number < 1000 or (word.end == end and not fits))):
            return None
        telling = bool(unit) or word.money or number >= 1000
        if telling and len(fits) == 1 and not (near - fits.keys()) & set(self._topic):
            ((name, value),) = fits.items()
            return Mention(word.start, end, name, value, not foreign)
        likely = fits.keys() | near | short.keys()
        topical = [name for name in likely if name in self._topic]
        topical = [name for name in topical if name in fits] or topical
        if not topical and (telling or (short and number >= 20)):
            topical = list(fits or likely)
        if len(topical) != 1 or foreign:
            self.doubts += len(topical) > 1 and bool(fits)
            return None
        return Mention(
            word.start,
            end,
            topical[0],
            fits.get(topical[0], short.get(topical[0], plain(number, topical[0]))),
        )

    def _next(self, at: int) -> Word | None:
        """The word that follows with no more than a space or a hyphen between."""
        after = self._words[at + 1] if at + 1 < len(self._words) else None
        return after if after and self._text[self._words[at].end : after.start] in ("", " ", "-") else None

    def _unit(self, at: int) -> str:
        """As in "20 days" and "20 vacation days"."""
        after = self._next(at)
        if after and after.key not in UNITS and (after.key in self._case.cues or after.key in _KINDS_OF_UNIT):
            after = self._next(at + 1)
        return str(after.key) if after and after.key in UNITS and not self._words[at].money else ""

    def _is_known(self, word: Word) -> bool:
        return word.key in self._case.cues or word.key in self._case.starts

    def _all_or_nothing(self, at: int, issue: Issue) -> Mention:
        start, end = self._words[at][:2]
        before, after = self._text[max(0, start - 30) : start], self._text[end : end + 40]
        if issue.nothing is not None and ((no := _NONE_BEFORE.search(before)) or _NONE_AFTER.match(after)):
            return Mention(start - len(no[0]) if no else start, end, issue.name, issue.nothing, True)
        if issue.something and (_SOME_BEFORE.search(before) or _SOME_AFTER.match(after)):
            return Mention(start, end, issue.name, issue.something)
        return Mention(start, end, issue.name, None)
