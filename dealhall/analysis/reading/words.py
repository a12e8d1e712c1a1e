"""Cuts a line of talk into sentences of tagged words."""

from collections.abc import Iterator
from typing import NamedTuple

from dealhall.analysis.reading.lexicon import NUMBERS, PHRASES, Tag
from dealhall.analysis.reading.names import Names, split

_LONGEST = {words[0]: len(words) for words in sorted(PHRASES, key=len)}
_COUNTING = (Tag.NUMBER, Tag.THE, Tag.A, Tag.BOTH, Tag.ALL)


class Word(NamedTuple):
    tag: Tag
    text: str = ""
    value: int = 0
    """A number's amount, or an item's index."""
    plural: bool = False


def _word(words: list[str], at: int, names: Names, counted: bool) -> tuple[Word, int]:
    """What starts at a position, and how many words it spans."""
    text = words[at]
    for span in range(min(names.longest, len(words) - at) if text in names.openers else 0, 0, -1):
        if name := names.exact.get(tuple(words[at : at + span])):
            return Word(Tag.ITEM, text, *name), span
    for span in range(min(_LONGEST.get(text, 0), len(words) - at), 0, -1):
        if tag := PHRASES.get(tuple(words[at : at + span])):
            return Word(tag, " ".join(words[at : at + span])), span
    if text in NUMBERS:
        return Word(Tag.NUMBER, text, NUMBERS[text]), 1
    if text.isdecimal() and len(text) < 13:
        return Word(Tag.NUMBER, text, int(text)), 1
    if name := names.near(text[:41], counted):
        return Word(Tag.ITEM, text, *name), 1
    return Word(Tag.WORD, text), 1


def sentences(text: str, names: Names) -> Iterator[list[Word]]:
    """Each ends with its stop or question mark."""
    words = split(text)
    sentence: list[Word] = []
    at = 0
    while at < len(words):
        last = sentence[-1] if sentence else Word(Tag.STOP)
        word, span = _word(words, at, names, last.tag in _COUNTING)
        at += span
        if word.tag is last.tag is Tag.ITEM and word.value == last.value:
            sentence[-1] = word
        elif word.tag is not Tag.SKIP:
            sentence.append(word)
        if word.tag in (Tag.STOP, Tag.ASK):
            yield sentence
            sentence = []
    if sentence:
        yield [*sentence, Word(Tag.STOP)]
