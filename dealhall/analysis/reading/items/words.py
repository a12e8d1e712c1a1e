"""Cuts a line of talk into sentences of tagged words."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from dealhall.analysis.reading.items.lexicon import NUMBERS, PARTS, PHRASES, Tag, Word
from dealhall.analysis.reading.items.names import EVERYDAY, Names, Token, one_slip, tokens, words_of
from dealhall.analysis.reading.items.tables import TABLE, in_words

_LONGEST = {words[0]: len(words) for words in sorted(PHRASES, key=len)}
_DETERMINERS = (Tag.THE, Tag.A, Tag.BOTH, Tag.ALL)
_LISTED = (*_DETERMINERS, Tag.NUMBER, Tag.ITEM, Tag.NOTHING)
_HEADS = ("i", "ill", "you", "can", "the", "one", "two", "and", "all", "a")
_TAILS = frozenset({"take", "get", "want", "need", "have", "keep", "rest", "give"})
_AFTER_A_NAME = frozenset(
    {":", "gets", "takes", "keeps", "buys", "receives", "has", "will", "would", "can", "should"}
)
_DENOMINATORS = frozenset(map(str, range(1, 13)))
_SLIPS = {"oyu": "you", "yuo": "you", "eyou": "you", "giv": "give", "tkae": "take", "teh": "the"}
_OPENS_A_SHARE = frozenset({"the", "a", "an", "both", "all", "everything", "nothing", *NUMBERS})
_LONG = ("everything", "remainder", "initial", "original")


Seats = dict[tuple[str, ...], int]


def seat_names(seats: Sequence[str], names: Names) -> Seats:
    """A seat may be called "you" or "them", and those words keep their usual sense."""
    spelled = {tuple(words_of(seat)): at for at, seat in enumerate(seats)}
    return {
        name: at
        for name, at in spelled.items()
        if name and name not in names.exact and PHRASES.get(name, Tag.A) is Tag.A
    }


def _seat(words: list[str], at: int, seats: Seats, last: Tag) -> tuple[Word, int] | None:
    """Where "Ann gets" or "for Ann" shows that a seat is given something, or "Ann, you" who "you" is."""
    for name, seat in seats.items():
        if name[0] != words[at] or tuple(words[at : at + len(name)]) != name:
            continue
        following, second, *_ = *words[at + len(name) : at + len(name) + 2], ".", "."
        is_article = name in PHRASES and following.isalnum()
        listed = last in (Tag.COMMA, Tag.AND) and (following in _OPENS_A_SHARE or following.isdecimal())
        if following in _AFTER_A_NAME or (not is_article and (listed or last in (Tag.TO, Tag.FOR, Tag.GIVE))):
            return Word(Tag.SEAT, words[at], seat), len(name)
        if (
            "you" in (following, second)
            and not is_article
            and last in (Tag.STOP, Tag.BREAK, Tag.COMMA, Tag.AND)
        ):
            return Word(Tag.CALLED, words[at], seat), len(name)
    return None


@lru_cache(maxsize=8192)
def _mended(word: str, names: Names) -> tuple[str, ...]:
    """Parts two words that ran together, and repairs a slip in a long word that matters."""
    if word in _LONGEST or word in names.openers:
        return (word,)
    if word in _SLIPS:
        return (_SLIPS[word],)
    if word.endswith("and") and (word[:-3],) in names.exact:
        return word[:-3], "and"
    if word[0] == "x" and word[1:].isdecimal():
        return "x", word[1:]
    for head in _HEADS:
        tail = word.removeprefix(head)
        if tail != word and (tail in _TAILS or (head != "i" and len(tail) > 2 and (tail,) in names.exact)):
            return head, tail
    return (next((known for known in _LONG if word[0] == known[0] and one_slip(word, known)), word),)


def _word(words: list[str], at: int, names: Names, last: Tag) -> tuple[Word, int]:
    """What starts at a position, and how many words it spans."""
    text = words[at]
    for span in range(min(names.longest, len(words) - at) if text in names.openers else 0, 0, -1):
        if name := names.exact.get(tuple(words[at : at + span])):
            return Word(Tag.ITEM, text, *name), span
    if name := names.exact.get(("".join(words[at : at + 2]),)):
        return Word(Tag.ITEM, text, *name), 2
    if last is Tag.NUMBER and text == "/" and (below := "".join(words[at + 1 : at + 2])) in _DENOMINATORS:
        return Word(Tag.PART, text, int(below)), 2
    if last in (Tag.NUMBER, Tag.A) and text in PARTS:
        return Word(Tag.PART, text, PARTS[text]), 1
    for span in range(min(_LONGEST.get(text, 0), len(words) - at), 0, -1):
        if tag := PHRASES.get(tuple(words[at : at + span])):
            return Word(tag, text if span == 1 else " ".join(words[at : at + span])), span
    if text in NUMBERS:
        return Word(Tag.NUMBER, text, NUMBERS[text]), 1
    if text.isdecimal() and len(text) < 13:
        return Word(Tag.NUMBER, text, int(text)), 1
    if name := names.near(text, last is Tag.NUMBER or (last in _DETERMINERS and text not in EVERYDAY)):
        return Word(Tag.ITEM, text, *name), 1
    return Word(Tag.WORD, text), 1


def _parted(token: Token, names: Names) -> list[Token]:
    head, *tail = _mended(token.text, names)
    joint = token.start + len(head) if tail else token.end
    return [Token(head, token.start, joint), *(Token(word, joint, token.end) for word in tail)]


def _tagged(text: str, start: int, end: int, names: Names, seats: Seats, last: Tag) -> Iterator[Word]:
    placed = [part for token in tokens(text, start, end) for part in _parted(token, names)]
    words = [token.text for token in placed]
    at, in_brackets = 0, False
    while at < len(words):
        word, span = _seat(words, at, seats, last) or _word(words, at, names, last)
        word = Word(*word[:4], placed[at].start, placed[at + span - 1].end)
        at += span
        if word.tag is Tag.LABEL and at < len(words) and words[at].isalnum():
            at += words[at] == "a" or words[at] not in _LONGEST
        if word.tag in (Tag.OPEN, Tag.CLOSE):
            was_open, in_brackets = in_brackets, word.tag is Tag.OPEN
            word = word if was_open != in_brackets else Word(Tag.SKIP)
        if word.tag is not Tag.SKIP:
            last = word.tag
            yield word


def _words(text: str, names: Names, seats: Seats) -> Iterator[Word]:
    at = 0
    for table in TABLE.finditer(text):
        yield from _tagged(text, at, table.start(), names, seats, Tag.STOP)
        yield from in_words(table, lambda start, end: list(_tagged(text, start, end, names, seats, Tag.FOR)))
        at = table.end()
    yield from _tagged(text, at, len(text), names, seats, Tag.STOP)


def sentences(text: str, names: Names, seats: Seats) -> Iterator[list[Word]]:
    """Each ends with a stop or a question mark. A list may run over several lines, or read "hats: 2"."""
    sentence: list[Word] = []
    for word in _words(text, names, seats):
        if sentence and sentence[-1].tag is Tag.BREAK:
            if word.tag is Tag.BREAK:
                continue
            sentence.pop()
            if word.tag not in _LISTED:
                yield [*sentence, Word(Tag.STOP)]
                sentence = []
            elif sentence and sentence[-1].tag is Tag.ITEM:
                sentence.append(Word(Tag.AND))
        last = sentence[-1] if sentence else Word(Tag.STOP)
        if last.text in (":", "=", "x") and word.tag is Tag.NUMBER and _uncounted(sentence[-3:-1]):
            sentence[-2:] = word, sentence[-2]
        elif word.tag is last.tag is Tag.ITEM and word.value == last.value:
            sentence[-1] = word._replace(start=last.start)
        else:
            if last.tag is Tag.COLON:
                sentence.pop()
            sentence.append(word)
        if word.tag in (Tag.STOP, Tag.ASK):
            yield sentence
            sentence = []
    if sentence:
        yield [*sentence, Word(Tag.STOP)]


def _uncounted(words: list[Word]) -> bool:
    return bool(words) and words[-1].tag is Tag.ITEM and words[0].tag not in (Tag.NUMBER, Tag.A)
