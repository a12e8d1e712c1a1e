"""What one message states outright. Each reader abstains at any doubt, as its word can accuse somebody."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_LONGEST = 20_000
_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_NUMBER = rf"\d{{1,7}}|{'|'.join(_WORDS)}"
_ENDS = re.compile(r"(?<=[.!?;])\s+|\n")
_DOUBT = re.compile(
    r"\?|n't\b|\b(if|unless|provided|suppose|or|not|never|cannot|could|might|maybe|perhaps|about|around|roughly|"
    r"instead|rather|more|less|extra|another|also|last|previous|earlier|next|said|say|assuming|otherwise)\b"
)
_WILL = r"(?:'ll| will| shall| am going to|'m going to| am| are)?"
_MONEY = (
    r"\$ ?(\d{1,3}(?:,\d{3}){1,3}|\d{1,10})(?:\.(\d\d))?"
    r"(?![.,]\d|\w| (?:thousand|million|billion|per|a |an |each|off))"
)
_PRICE = re.compile(
    r"\b(?:i|we)(?:'ll| will| can|'d| would)? (?:offer|bid|ask|pay|do|propose|accept|take|agree to)"
    rf"(?: you| for| your)?(?: (?:offer|bid|ask|price) of)? {_MONEY}"
    rf"|\b(?:my|our) (?:final |best |new )?(?:offer|bid|ask|price) is {_MONEY}"
)
_BOUND = re.compile(
    rf"\b(?:i|we)(?: will not| won't| can't| cannot) (?:go|pay) (below|under|above|over|more than) {_MONEY}"
)
_FINAL = re.compile(r"\b(?:this|that|it)(?: is|'s) (?:my|our) (?:final|last) (?:offer|bid|price)\b")
_STANCE = re.compile(
    r"\b(?:i|we)(?:'ll| will| must| have to| do)?(?P<no> cannot| can't| can not| won't| don't| not)?"
    r"(?: fully| gladly)? (?:(?P<for>support|accept|back|endorse|vote for|agree to|agree with)"
    r"|reject|oppose|decline|vote against) "
    r"(?:this|the|your|that) (?:current )?(?:deal|proposal|offer|plan|package)(?P<rest>.*)"
)
_HEDGE = re.compile(
    r"^'s|\?|\b(but|if|unless|only|in (?:principle|spirit|part)|provided|once|until|to|that|of|for)\b"
)
_PROPOSAL = re.compile(r"\b(?:i|we) (?:propose|offer|suggest)\b")
_PROJECT = re.compile(r"(?:\b(my|our|your|their|its|own|'s) )?\bproject[ _](\w{1,80})")


class Shares(NamedTuple):
    mine: dict[str, int] | None
    yours: dict[str, int] | None


def _sentences(text: str) -> Iterator[str]:
    return iter(_ENDS.split(text[:_LONGEST].replace("\u2019", "'").casefold()))


@lru_cache(64)
def _share_patterns(items: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    names = "|".join(re.escape(item.casefold()) for item in sorted(items, key=len, reverse=True))
    part = rf"({_NUMBER}) (?:units? of |of )?({names})(?:e?s)?\b"
    verb = r"(?:buy|buying|take|taking|get|purchase|purchasing)"
    return re.compile(rf"\b(i|you){_WILL} {verb} (nothing|(?:{part}(?:,? and |, )?)+)"), re.compile(part)


def read_shares(text: str, items: tuple[str, ...]) -> Shares:
    """As in "I will buy 4 r1 and 2 r3, and you buy nothing." Beside the other's, a share is whole."""
    clause, part = _share_patterns(items)
    spelled = {item.casefold(): item for item in items}
    found: dict[str, list[dict[str, int]]] = {"i": [], "you": []}
    for sentence in _sentences(text):
        stated = [] if _DOUBT.search(sentence) else list(clause.finditer(sentence))
        # Any item that the clauses leave unread may change their meaning.
        if stated and not any(name in clause.sub("", sentence) for name in spelled):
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
    prices = {
        _cents(match[1] or match[3], match[2] or match[4])
        for sentence in _sentences(text)
        if "$" in sentence and not _DOUBT.search(sentence)
        for match in _PRICE.finditer(sentence)
    }
    return prices.pop() if len(prices) == 1 else None


def read_bound(text: str) -> tuple[str, int | None] | None:
    """A promise to go no further: ("floor", cents), ("ceiling", cents), or ("final", None)."""
    for sentence in _sentences(text):
        if not re.search(r"\?|\b(if|unless|yet|now)\b", sentence):
            if match := _BOUND.search(sentence):
                return "floor" if match[1] in ("below", "under") else "ceiling", _cents(match[2], match[3])
            if _FINAL.search(sentence):
                return "final", None
    return None


@lru_cache(4096)
def read_stance(text: str) -> bool | None:
    """Whether the speaker says that it is for the deal before it."""
    stances = set()
    for sentence in _sentences(text):
        if match := _STANCE.search(sentence):
            if (
                _HEDGE.search(match["rest"])
                or _DOUBT.search(sentence[: match.start()])
                or "while" in sentence
            ):
                return None
            stances.add(bool(match["for"]) != bool(match["no"]) if match["for"] or not match["no"] else None)
    return stances.pop() if len(stances) == 1 else None


def read_options(text: str, issues: dict[str, dict[str, int]]) -> dict[str, str]:
    """As in "I propose A2 and B1." Only codes of a letter and a number can be told from prose."""
    found: dict[str, set[str]] = {}
    for sentence in _sentences(text):
        if (match := _PROPOSAL.search(sentence)) and not _DOUBT.search(sentence) and " from " not in sentence:
            named = set(re.findall(r"\b[a-z]\d{1,3}\b(?!\.\d)", sentence[match.end() :]))
            for issue, options in issues.items():
                found.setdefault(issue, set()).update(
                    option for option in options if option.casefold() in named
                )
    return {issue: options.pop() for issue, options in found.items() if len(options) == 1}


def read_projects(text: str) -> list[tuple[str, str]]:
    """Each project that is named, after the word that says whose it is, if any does."""
    return _PROJECT.findall(text[:_LONGEST].replace("\u2019", "'").casefold())
