"""Gathers quantities and item names into mentions, such as "two of the hats" or "the rest"."""

from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

from dealhall.analysis.reading.items.lexicon import Tag, Word


class AmountKind(Enum):
    EXACT = auto()  # two hats, both hats, the only hat
    PLURAL = auto()  # the hats: all of them, unless some are given out by number
    BARE = auto()  # water, hat: one or all of several
    VAGUE = auto()  # some hats
    MORE = auto()  # another hat
    OTHER = auto()  # the other hats
    HALF = auto()
    REST = auto()  # everything else
    EACH = auto()  # one of each


class Mention(NamedTuple):
    item: int | None
    """None where it is left to be understood, as in "you get two"."""
    kind: AmountKind
    amount: int = 0
    implied: bool = False
    start: int = 0
    end: int = 0


_QUANTITY = frozenset(
    {Tag.NUMBER, Tag.A, Tag.THE, Tag.ALL, Tag.BOTH, Tag.HALF, Tag.SOME, Tag.MORE, Tag.OTHER, Tag.UNIT}
    | {Tag.REST, Tag.NO, Tag.NOTHING, Tag.PART}
)
_LONGEST_SHARED = 8  # Words. They are read again for each item.
_JOINTS = (Tag.AND, Tag.COMMA)
_TO_A_SIDE = (Tag.MINE, Tag.YOURS, Tag.TO, Tag.FOR)  # "Water: all yours".
_GOODS = ("item", "thing", "stuff", "object", "good")
_EXTRA = ("extra", "additional")


def _number(run: list[Word]) -> int | None:
    return next((word.value for word in run if word.tag is Tag.NUMBER), None)


def _denominator(run: list[Word]) -> int:
    return next((word.value for word in run if word.tag is Tag.PART), 0)


def _of_item(run: list[Word], item: Word, total: int) -> Mention:
    tags = {word.tag for word in run}
    number = _number(run)
    if Tag.NO in tags or Tag.NOTHING in tags:
        return Mention(item.value, AmountKind.EXACT, 0)
    if Tag.PART in tags:
        amount, odd = divmod(total * (number or 1), _denominator(run))
        return Mention(item.value, AmountKind.VAGUE if odd or amount > total else AmountKind.EXACT, amount)
    if Tag.MORE in tags and (number or any(word.text == "another" for word in run)):
        return Mention(item.value, AmountKind.MORE, number or 1)
    if number is not None:
        return Mention(item.value, AmountKind.EXACT, number)
    if Tag.OTHER in tags or Tag.REST in tags:
        return Mention(item.value, AmountKind.OTHER, max(0, total - 1) if item.plural else 1)
    if Tag.HALF in tags:
        return Mention(item.value, AmountKind.HALF)
    if Tag.ALL in tags or total == 1:
        return Mention(item.value, AmountKind.EXACT, total)
    if Tag.BOTH in tags:
        return Mention(item.value, AmountKind.EXACT, 2 if item.plural else total)
    if Tag.SOME in tags or Tag.MORE in tags or (Tag.THE not in tags and any(w.text in _EXTRA for w in run)):
        return Mention(item.value, AmountKind.VAGUE, (total + 1) // 2)
    if Tag.A in tags:
        return Mention(item.value, AmountKind.EXACT, 1)
    if item.plural:
        return Mention(item.value, AmountKind.PLURAL, total)
    return Mention(item.value, AmountKind.BARE, total if Tag.THE in tags else 1)


def _of_nothing(run: list[Word], following: Word, counts: tuple[int, ...]) -> Mention | None:
    tags = {word.tag for word in run}
    number = _number(run)
    if Tag.PART in tags:
        amount, odd = divmod(counts[0] * (number or 1), _denominator(run))
        if odd or amount > counts[0] or len(set(counts)) > 1:
            return None
        number = amount
    if number and Tag.REST in tags and run[0].tag is Tag.NUMBER and Tag.UNIT in tags:
        return Mention(None, AmountKind.EACH, number)  # "One of the others".
    if Tag.REST in tags:
        other_sense = run[-1].tag is not Tag.REST and following.tag in (Tag.WORD, Tag.THING)
        other_sense &= not following.text.startswith(_GOODS)  # "The rest of your trip" is no share.
        return (
            None if other_sense or tags & {Tag.A, Tag.NOTHING, Tag.SOME} else Mention(None, AmountKind.REST)
        )
    if following.tag in (Tag.VALUE, Tag.THING):
        return None
    if number is not None:
        if following.tag in (Tag.EACH, Tag.EVERYTHING) and (run[-1].tag is Tag.UNIT or " " in following.text):
            return Mention(None, AmountKind.EACH, number)
        if Tag.OTHER in tags and number == 1:
            return Mention(None, AmountKind.OTHER, 1)
        return Mention(None, AmountKind.MORE if Tag.MORE in tags else AmountKind.EXACT, number)
    if Tag.OTHER in tags and following.tag is not Tag.WORD:
        return Mention(None, AmountKind.OTHER, 1)
    if (Tag.BOTH in tags or Tag.ALL in tags) and following.tag in (Tag.THEM, Tag.STOP, Tag.ASK, Tag.IF):
        return Mention(None, AmountKind.PLURAL)
    if Tag.ALL in tags and following.tag is Tag.BUT:
        return Mention(None, AmountKind.REST)
    is_nothing = Tag.NOTHING in tags and following.tag not in (Tag.WORD, Tag.TO, Tag.BUT, Tag.BE)
    return Mention(None, AmountKind.EACH, 0) if is_nothing else None


def _placed(mention: Mention, words: list[Word]) -> Mention:
    return mention._replace(start=min(word.start for word in words), end=max(word.end for word in words))


def _goes_on(before: list[Word | Mention], phrase: list[Word], item: Word) -> bool:
    """Whether a quantity covers the next item too, as in "two bags of rice and flour"."""
    if len(phrase) > _LONGEST_SHARED:
        return False
    joints = list(takewhile(lambda part: isinstance(part, Word) and part.tag in _JOINTS, before[:-4:-1]))
    listed = before[-len(joints) - 1] if 0 < len(joints) < len(before) else None
    if not isinstance(listed, Mention) or listed.item is None or item.plural or phrase[-1].plural:
        return False
    return any(word.tag in (Tag.UNIT, Tag.ALL) for word in phrase) or (_number(phrase) or 0) > 1


def _all_of(part: Word | Mention, all_: Word, counts: tuple[int, ...]) -> Word | Mention:
    if isinstance(part, Word) or part.item is None or part.kind is not AmountKind.BARE:
        return part
    return part._replace(kind=AmountKind.EXACT, amount=counts[part.item], end=all_.end)


def mentions(sentence: list[Word], counts: tuple[int, ...]) -> list[Word | Mention]:
    """The sentence, with a mention in place of each phrase that names an amount."""
    out: list[Word | Mention] = []
    run: list[Word] = []
    shared: list[Word] = []  # The last item to have a quantity of its own, with that quantity.
    for word in sentence:
        if word.tag is Tag.ITEM:
            shared = (
                shared if not run and counts[word.value] > 1 and _goes_on(out, shared, word) else [*run, word]
            )
            out.append(_placed(_of_item(shared[:-1], word, counts[word.value]), [*run, word]))
            run = []
            continue
        fresh = bool(run) and run[-1].tag in (Tag.NO, Tag.REST) and word.tag is not Tag.UNIT
        if run and (word.tag not in _QUANTITY or fresh):
            if out and len(run) == 1 and run[0].tag is Tag.ALL and word.tag in _TO_A_SIDE:
                out[-1] = _all_of(out[-1], run[0], counts)
            mention = _of_nothing(run, word, counts)
            each = [word] if mention and mention.kind is AmountKind.EACH and mention.amount else []
            out.extend([_placed(mention, run + each)] if mention else (w for w in run if w.tag is Tag.NO))
            run = []
            if each:
                continue
        if word.tag in _QUANTITY:
            run.append(word)
        else:
            out.append(
                _placed(Mention(None, AmountKind.REST), [word]) if word.tag is Tag.EVERYTHING else word
            )
    return out
