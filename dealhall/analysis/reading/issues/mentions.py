"""Finds the options that a line names, and ties each to one issue or to none."""

import re
from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import NamedTuple

from dealhall.analysis.reading.issues.amounts import meanings
from dealhall.analysis.reading.issues.vocabulary import (
    EVERYDAY,
    LONGEST_NAME,
    UNITS,
    Issue,
    Named,
    Value,
    Vocabulary,
)
from dealhall.analysis.reading.issues.words import MONTHS, Word, stem, stems, words
from dealhall.analysis.reading.phrases import anywhere, following, leading

_REACH = 7  # Words between an option and the name of its issue.
_BREAK = re.compile(r"[,;!?\n+&]|\.(?!\d)")
_JOINS = stems("and but with plus if while")
_FOLLOWS_A_SUM = EVERYDAY | stems("instead sounds seems please though however annually total flat firm max")
_KINDS_OF_UNIT = stems("paid business working full calendar")
_LABEL = re.compile(r"\b(?:round|turn|step|item|issue|point|option|number|page|scores?(?: of| is)?) $")
_RELATIVE_BEFORE = leading(
    r"another|extra|additional|(?:up|down|it|raise|lower|increase|cut|reduce) (?:\w+ )?by"
)
_RELATIVE_AFTER = following(r"(?:\w+ )?(?:more|less|fewer|extra|higher|lower|sooner|later|earlier)(?! than)")
_NUMBERS_A_LIST = re.compile(r"(?m)^ {0,8}\d{1,2}[.)] ")
_NONE_BEFORE = re.compile(
    r"\b(?:no|non|without|zero|drop(?:ping)?|skip(?:ping)?|waiv(?:e|ing)|fore?go|forget(?: about)?|give up)"
    r"(?: (?:an?|the|any|my|on))*[ -]$"
)
_GRANTED = "included|covered|paid|provided|allowed"
_NONE_AFTER = following(
    rf"(?:\w+ )?(?:(?:is|are|be) )?(?:(?:not|\w+n't)(?: be)? (?:{_GRANTED}|needed)|waived)"
)
_OWN = "(?: (?:an?|the|your|my|full))*"
_SOME_BEFORE = leading(rf"""
    (?:with|plus|include[sd]?|including|cover(?:ing)?|add|throw in|get|keep|paid|allow){_OWN}
    (?:offer|provide|pay(?: for)?|need|want|like|do|give you|yes (?:to|on)){_OWN}
""")
_SOME_AFTER = following(rf"(?:\w+ )?(?:(?:is|are|be) )?(?:{_GRANTED}|fine|ok)")
_LISTED_BEFORE, _LISTED_AFTER = re.compile(r"(?:[+,]|\band) ?$"), re.compile(r" ?(?:[,.!?+\n]|and\b|$)")
_BOTH = anywhere("both|each")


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
        self._words = words(self._text, fine=case.fine, signed=case.signed)
        self._phrases = list(self._number_phrases())
        self._cues = [self._cued_by(at) if w.key in case.cues else [] for at, w in enumerate(self._words)]
        self._filled: set[tuple[int, str]] = set()  # Phrases, each with an issue that has its option there.
        self.doubts: set[str] = set()  # Issues that an option or a number may or may not be meant for.

    def __iter__(self) -> Iterator[Mention]:
        taken = bytearray(len(self._text))
        for label, start, end, issue, option in self._case.labels.find(self._text):
            taken[label:end] = b"\1" * (end - label)
            yield Mention(start, end, issue, option, True)
        yield from (one for one in self._in_prose() if not taken[one.start])

    def _in_prose(self) -> Iterator[Mention]:
        at, cues = 0, []
        while at < len(self._words):
            length, found = self._option_at(at)
            if found:
                self._filled.add((self._phrases[at], found.issue))
                yield found
            elif len(issues := self._cues[at]) == 1:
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
                if 0 <= at < len(self._words) and self._cues[at] and self._phrases[at] == phrase:
                    found += [name for name in self._cues[at] if (phrase, name) not in self._filled]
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
        if word.key in MONTHS and (other := self._other_date(at, named or [])):
            return 1, other
        if named and self._is_foreign(self._next(at)) and not self._ends(named[0].option, word):
            return 1, None  # "Live streaming" is no "Live band".
        return 1, self._choose(named, at, at, whole=False) if named else None

    def _other_date(self, at: int, named: list[Named]) -> Mention | None:
        """A month that the case has not, or another day of one, which must not pass for an option."""
        dates = [issue.name for issue in self._case.issues.values() if issue.is_date]
        start, end, *_ = self._words[at]
        day = next((w for w in self._words[max(0, at - 1) : at + 2] if self._is_day(w, start, end)), None)
        if len(dates) != 1 or (not named and self._words[at].key in self._case.starts):
            return None
        if named and (not day or re.search(rf"(?<!\d)0?{day.key:.0f}(?!\d)|^\D*$", named[0].option)):
            return None
        start, end = (min(start, day.start), max(end, day.end)) if day else (start, end)
        return Mention(start, end, dates[0], self._text[start:end])

    def _is_day(self, word: Word, start: int, end: int) -> bool:
        between = self._text[word.end : start] if word.start < start else self._text[end : word.start]
        return isinstance(word.key, Decimal) and 1 <= word.key <= 31 and between in (" ", " of ")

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
        topical = [one for one in alone if one.issue in self._topic] or alone
        if not beside and len(topical) != 1:
            self.doubts.update(one.issue for one in topical)
            return None
        chosen = (beside or topical)[0]
        return Mention(start, end, chosen.issue, chosen.option, whole or self._words[first].key in MONTHS)

    def _is_bound(self, first: int, last: int, issue: str) -> bool:
        """An everyday word must touch its issue's name: "high priority", "priority: high"."""
        for at in (last + 1, first - 1, first - 2, first - 3):
            if 0 <= at < len(self._words) and issue in self._cues[at]:
                between = {word.key for word in self._words[at + 1 : first]}
                if between <= {"is", "be", "in", "on", "at", "to", "will"}:
                    return True
        return False

    def _amount(self, at: int, number: Decimal) -> Mention | None:
        word, after, unit = self._words[at], self._next(at), self._unit(at)
        before = self._text[max(0, word.start - 30) : word.start]
        is_known = bool(after and (after.key in self._case.cues or after.key in self._case.starts))
        if not unit and self._is_in_a_date(at):
            return None
        if _LABEL.search(before) or (word.spelt and number == 1 and not unit and not is_known):
            return None
        beside = self._beside(at, at)
        if _RELATIVE_BEFORE.search(before) or _RELATIVE_AFTER.match(self._text[word.end : word.end + 30]):
            self.doubts.update(name for name in beside[:1] or self._topic if self._case.issues[name].span)
            return None
        values, exact = meanings(self._case.issues.values(), number, unit, money=word.money)
        end = after.end if after and after.key == unit else word.end
        # A noun after it, as in "90k miles", makes it a count of something else.
        foreign = not (unit or word.money) and self._is_foreign(after)
        for name in beside:
            if name in exact or (name in values and not foreign):
                return Mention(word.start, end, name, values[name], name in exact)
        if after and foreign and (number < 1000 or self._text[after.end - 1] == "s"):
            return None
        telling = bool(unit) or word.money or number >= 1000
        likely = [name for name in values if name in self._topic]
        if telling and len(exact) == 1 and len(self._topic) > 1:
            likely = list(exact)
        elif not likely and (telling or (number >= 20 and not exact)):
            likely = list(values)
        likely = [name for name in likely if name in exact] or likely
        if len(likely) != 1:
            self.doubts.update(likely)
            return None
        return Mention(word.start, end, likely[0], values[likely[0]], telling and exact == set(likely))

    def _is_in_a_date(self, at: int) -> bool:
        months = (word for word in self._words[max(0, at - 1) : at + 2] if word.key in MONTHS)
        return any(self._is_day(self._words[at], month.start, month.end) for month in months)

    def _is_foreign(self, word: Word | None) -> bool:
        return bool(
            word
            and isinstance(word.key, str)
            and word.key not in _FOLLOWS_A_SUM
            and not self._case.has(word.key)
        )

    def _ends(self, option: str, word: Word) -> bool:
        return stem(option.lower().split()[-1]) == word.key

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

    def _all_or_nothing(self, at: int, issue: Issue) -> Mention:
        start, end = self._words[at][:2]
        before, after = self._text[max(0, start - 30) : start], self._text[end : end + 40]
        if issue.nothing is not None and ((no := _NONE_BEFORE.search(before)) or _NONE_AFTER.match(after)):
            return Mention(start - len(no[0]) if no else start, end, issue.name, issue.nothing, True)
        listed = _LISTED_BEFORE.search(before) and _LISTED_AFTER.match(after)
        if issue.something and (listed or _SOME_BEFORE.search(before) or _SOME_AFTER.match(after)):
            return Mention(start, end, issue.name, issue.something)
        if self._filled and _BOTH.search(before + " " + after):  # "6,000 for both the bonus and training."
            self.doubts.add(issue.name)
        return Mention(start, end, issue.name, None)
