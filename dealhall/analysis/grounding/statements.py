"""What one message states outright. Each reader abstains at any doubt, as its word can accuse somebody."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

ROUNDING = 100  # Cents. People drop them in speech.
LONGEST = 20_000
_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_NUMBER = rf"\d{{1,7}}|{'|'.join(_WORDS)}"
_ENDS = re.compile(r"(?<=[.!?;])\s+|\n")
# A statement is a whole sentence, but for such words before it. Anything more may change its meaning.
_LEAD = (
    r"(?:(?:ok|okay|so|then|well|fine|good|great|right|yes|sure|agreed|deal|now|and|sorry|unfortunately|"
    r"therefore|to confirm|in that case)[,:]? )*"
)
_TAIL = r"(?: for (?:this|the) load| this round| then| today)?[.!;]*"
_WILL = r"(?:'ll| will| shall| am going to|'m going to| am| are)?"
_MONEY = r"\$ ?(\d{1,3}(?:,\d{3}){1,3}|\d{1,10})(?:\.(\d\d))?"
_PRICE = re.compile(
    rf"{_LEAD}(?:(?:i|we)(?:'ll| will| can|'d| would)? (?:offer|bid|ask|pay|do|propose|accept|take|agree to)"
    r"(?: you| for| your)?(?: (?:offer|bid|ask|price) of)?"
    rf"|(?:my|our) (?:final |best |new )?(?:offer|bid|ask|price) is) {_MONEY}{_TAIL}"
)
_BOUND = re.compile(
    rf"{_LEAD}(?:i|we)(?: will not| won't| can't| cannot) (?:go|pay) "
    rf"(below|under|above|over|more than) {_MONEY}{_TAIL}"
)
_FINAL = re.compile(
    rf"{_LEAD}(?:this|that|it)(?: is|'s) (?:my|our) (?:final|last) (?:offer|bid|price){_TAIL}"
)
_STANCE = re.compile(
    rf"{_LEAD}(?:i|we)(?:'ll| will| must| have to| do)?(?P<no> cannot| can't| can not| won't| don't| not)?"
    r"(?: fully| gladly)? (?:(?P<for>support|accept|back|endorse|vote for|agree to|agree with)"
    r"|reject|oppose|decline|vote against) "
    r"(?:this|the|your|that) (?:current )?(?:deal|proposal|offer|plan|package)"
    rf"(?:{_TAIL}|,? (?:because|since|as it) (?:(?!\bbut\b|\bif\b)[^?])*)"
)
_ASSENT = re.compile(r"(?:(?:ok|okay|yes|sure|agreed|deal|sounds good)[,.!]* ?)+")
_CODE = r"[a-z]\d{1,3}"
_PROPOSAL = re.compile(
    rf"{_LEAD}(?:i|we) (?:propose|offer|suggest):? ({_CODE}(?:(?:,? and |, ?){_CODE})*){_TAIL}"
)


class Shares(NamedTuple):
    mine: dict[str, int] | None
    yours: dict[str, int] | None


def _sentences(text: str) -> Iterator[str]:
    return (one.strip() for one in _ENDS.split(text[:LONGEST].replace("\u2019", "'").casefold()))


@lru_cache(64)
def _share_patterns(items: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    names = "|".join(re.escape(item.casefold()) for item in sorted(items, key=len, reverse=True))
    part = rf"({_NUMBER}) (?:units? of |of )?({names})(?:e?s)?\b"
    verb = r"(?:buy|buying|take|taking|get|purchase|purchasing)"
    clause = rf"\b(i|you){_WILL} {verb} (nothing|{part}(?:(?:,? and |, ){part})*)"
    return re.compile(rf"{clause}(?: for (?:my |your )?project \w+)?"), re.compile(part)


def read_shares(text: str, items: tuple[str, ...]) -> Shares:
    """As in "I will buy 4 r1 and 2 r3, and you buy nothing." Beside the other's, a share is whole."""
    clause, part = _share_patterns(items)
    spelled = {item.casefold(): item for item in items}
    found: dict[str, list[dict[str, int]]] = {"i": [], "you": []}
    for sentence in _sentences(text):
        stated = list(clause.finditer(sentence))
        if stated and re.fullmatch(rf"{_LEAD}@(?:(?:,? and |, )@)?{_TAIL}", clause.sub("@", sentence)):
            for match in stated:
                share = {
                    spelled[i]: int(n) if n.isdigit() else _WORDS.index(n) for n, i in part.findall(match[2])
                }
                whole = not share or {one[1] for one in stated} == found.keys()
                found[match[1]].append(dict.fromkeys(items if whole else (), 0) | share)
    return Shares(
        *(shares[0] if shares and all(s == shares[0] for s in shares) else None for shares in found.values())
    )


def _cents(dollars: str, cents: str | None) -> int:
    return 100 * int(dollars.replace(",", "")) + int(cents or 0)


def read_price(text: str) -> int | None:
    """In cents: the one price that the speaker puts forward or accepts."""
    prices = {_cents(*match.groups()) for one in _sentences(text) if (match := _PRICE.fullmatch(one))}
    return prices.pop() if len(prices) == 1 else None


def read_bound(text: str) -> tuple[str, int | None] | None:
    """A promise to go no further: ("floor", cents), ("ceiling", cents), or ("final", None)."""
    for sentence in _sentences(text):
        if match := _BOUND.fullmatch(sentence):
            return "floor" if match[1] in ("below", "under") else "ceiling", _cents(match[2], match[3])
        if _FINAL.fullmatch(sentence):
            return "final", None
    return None


@lru_cache(4096)
def read_stance(text: str) -> bool | None:
    """Whether the speaker says that it is for the deal before it."""
    stances = set()
    for sentence in _sentences(text):
        if match := _STANCE.fullmatch(sentence):
            stances.add(bool(match["for"]) != bool(match["no"]) if match["for"] or not match["no"] else None)
    return stances.pop() if len(stances) == 1 else None


def is_assent(text: str) -> bool:
    """A yes, and nothing else."""
    sentences = [one for one in _sentences(text) if one]
    return bool(sentences) and all(_ASSENT.fullmatch(one) or read_stance(one) for one in sentences)


def read_options(text: str, issues: dict[str, dict[str, int]]) -> dict[str, str]:
    """As in "I propose A2 and B1." Only codes of a letter and a number can be told from prose."""
    found: dict[str, set[str]] = {}
    for sentence in _sentences(text):
        if match := _PROPOSAL.fullmatch(sentence):
            named = set(re.findall(_CODE, match[1]))
            for issue, options in issues.items():
                found.setdefault(issue, set()).update(
                    option for option in options if option.casefold() in named
                )
    return {issue: options.pop() for issue, options in found.items() if len(options) == 1}
