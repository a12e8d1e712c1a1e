"""Hears a speaker say that it will go no further, or what its limit is."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from dealhall.analysis.reading.phrases import anywhere, following, leading
from dealhall.analysis.reading.prices.mentions import Use, mentions
from dealhall.analysis.reading.sentences import is_conditional, sentences


class Cue(Enum):
    FINAL = auto()  # "That is my final offer."
    LAST_PROPOSAL = auto()  # It will make no more, which leaves it free to accept one.
    FLOOR = auto()  # "I can't go below 90."
    CEILING = auto()  # "My budget is 90."
    COST = auto()  # "It cost me 60 to make."
    THRESHOLD = auto()  # "My threshold is 55 points."


class Firm(NamedTuple):
    cue: Cue
    start: int  # Of its sentence.
    end: int
    cents: int | None  # Without a sum, it is about the speaker's offer.
    factual: bool  # It says what the speaker is able to do, and not only what it means to.


_REACH = 90
_I = r"(?:i|we)(?: really| simply| just| honestly| absolutely| truly)?"
_MY = r"(?:my|our)(?: (?:absolute|very|true|real|actual|total|own|hard|firm|strict))?"
_CANT = r"(?: can ?'?t| can ?not| couldn'?t| could not|(?:'m| am|'re| are) (?:unable|not able) to)"
_WONT = r"(?: won'?t| will not| refuse to|(?:'m| am|'re| are) not (?:willing|going|prepared) to)"
_CAN = r"(?: can| could|(?:'m| am|'re| are) able to)"
_WILL = r"(?:'ll| will|'d| would|(?:'m| am|'re| are|'d be| would be) (?:willing|prepared) to)"
_MOVE = (
    r"(?: possibly| really| afford to)? (?:go|do|pay|spend|offer|afford|give|take|accept|sell|come|let)"
    r"(?: (?:it|them|this|you|go|for|to|up|down|any|anything|a penny|a cent|a dollar|on|the price)){0,5}"
)
_IS = r"(?: (?:for|on) (?:\w+ ){0,3}?\w+)?(?: is| would be| remains|'s|:)(?: (?:still|only|just|now|really))?"
_LOWEST = r"(?:absolute |very )?(?:lowest|least|minimum)(?: price| amount| offer)?(?: that)?"
_HIGHEST = r"(?:absolute |very )?(?:highest|most|maximum|max)(?: price| amount| offer)?(?: that)?"
_MINIMUM = r"(?:minimum|floor|rock bottom|lowest)(?: acceptable| possible)?(?: price| rate)?"
_MAXIMUM = r"(?:max |maximum |top )?(?:max|maximum|ceiling|budget|willingness to pay)(?: price| limit| cap)?"
_LIMIT = r"(?:limit|reservation price|reserve price|walk[- ]?away (?:price|point)|bottom line)"
_FINAL = r"(?:(?:best|last|first) and )?final(?: \w+)?? (?:counter[- ]?offer|offer|price|bid|ask)"
_COSTS = r"(?:(?:production |unit )?costs?|costs? of production|cost price|break[- ]?even(?: point| price)?)"
_WHICH_IS = r",?(?: and| but| which| -)?(?: that| this| it)?(?: is|'s| would be)(?: really| truly| exactly)?"
_ENDS = r"(?=[.,!;]|$| (?:and|but|so|to|for|on|while|based|given|without)\b)"


def _ways(able: str, unable: str) -> dict[Cue, tuple[str, str]]:
    """The words before a sum, and those after it."""
    return {
        Cue.FLOOR: (
            rf"""{_I}{unable}{_MOVE} (?:below|under|(?:lower|less) th[ae]n)(?: the)?
            {_LOWEST} {_I}{able}{_MOVE}{_IS}""",
            rf"{_WHICH_IS} (?:the {_LOWEST}|as low as) {_I}{able}{_MOVE}",
        ),
        Cue.CEILING: (
            rf"""{_I}{unable}{_MOVE} (?:above|over|(?:higher|more) th[ae]n)(?: the)?
            {_HIGHEST} {_I}{able}{_MOVE}{_IS}
            {_I}{able} (?:pay|spend|afford) (?:at most|a maximum of|no more than)""",
            rf"{_WHICH_IS} (?:the {_HIGHEST}|as (?:high|much) as) {_I}{able}{_MOVE}",
        ),
    }


_NAMED = {
    Cue.FLOOR: (
        rf"{_MY} {_MINIMUM}(?:{_IS}| of)|{_I} can only go (?:as low as|down to)",
        rf"{_WHICH_IS} {_MY} {_MINIMUM}",
    ),
    Cue.CEILING: (
        rf"""{_MY} {_MAXIMUM}(?:{_IS}| of| is (?:limited to|capped at))
        {_MY} budget (?:only )?allows (?:me |us )?(?:to (?:spend|pay|go) |for )?(?:at most|up to|a maximum of)
        {_I} (?:only )?have an? (?:limited |maximum |max )?budget of
        {_I}(?: can only| only can) (?:(?:afford to )?(?:afford|pay|spend)(?: up to)?|go up to|go as high as)
        {_I}(?:'m| am|'re| are)(?: only)? (?:willing|able) to (?:pay|spend) (?:up to|at most|a maximum of)""",
        rf"{_WHICH_IS} (?:at |the top of )?{_MY} {_MAXIMUM}",
    ),
    Cue.FINAL: (rf"{_MY} {_LIMIT}(?:{_IS}| of)", rf"{_WHICH_IS} {_MY} {_LIMIT}"),
    Cue.COST: (
        rf"""{_MY} {_COSTS}(?:{_IS}| of| was| were| are)
        costs? (?:me|us)(?: exactly)?
        {_I} (?:only )?break even at""",
        rf"{_WHICH_IS} (?:{_MY} {_COSTS}|what it costs? (?:me|us))",
    ),
    Cue.THRESHOLD: (rf"{_MY} (?:minimum )?(?:score )?threshold(?: score)?(?:{_IS}| of)", r"(?!)"),
}
_MEANT = {
    Cue.FINAL: (
        rf"""{_MY} {_FINAL}(?:{_IS}| of)
        the best {_I}{_CAN}{_MOVE}{_IS}
        ^{_FINAL}(?: is)?
        {_I} can only (?:offer|do|go)
        {_I}(?:'m| am|'re| are) firm (?:at|on)""",
        rf"{_WHICH_IS} (?:{_MY} {_FINAL}|the best {_I}{_CAN}{_MOVE})|,? firm",
    )
}
_WAYS = [(True, _ways(_CAN, _CANT)), (True, _NAMED), (False, _ways(_WILL, _WONT)), (False, _MEANT)]
_OF_SUMS = [
    (cue, factual, leading(before), re.compile(f"(?:{after}){_ENDS}"))
    for factual, ways in _WAYS
    for cue, (before, after) in ways.items()
]
_AT_ALL = "(?:any |a (?:penny|cent|dollar) )?"
_UTMOST = rf"(?:the best|as (?:low|high|far) as|the {_LOWEST}|the {_HIGHEST}) {_I}(?:{_CAN}|{_WILL})"
_OF_OFFER = {
    Cue.FINAL: anywhere(rf"""
        (?:my|our|one)(?: absolute| very)? {_FINAL}|(?:^|(?<=, )){_FINAL}|take it or leave it|best and final
        (?:make|making|propose|extend|as|here'?s|here is|with) a {_FINAL}
        (?:this|that|it|here)(?: is|'s| will be) (?:my|our) (?:very )?last (?:offer|price|bid)
        (?:this|that|it|which)(?: is|'?s)(?: really| truly| honestly)? {_UTMOST} (?:go|do|offer|pay)
        {_I}(?:{_CANT}|{_WONT}) (?:go|come|offer|pay) {_AT_ALL}(?:lower|higher)(?: than that)?{_ENDS}
        (?:that|this)(?: is|'s) (?:final|my {_LIMIT}){_ENDS}
    """),
    Cue.LAST_PROPOSAL: anywhere(r"(?:my|our|one) final (?:counter[- ]?)?proposal"),
}
_ANY_CUE = re.compile(
    r"final|last|leave it|best|firm|low|high|least|most|mini|max|floor|bottom|budget|ceiling|limit|cost"
    r"|break|reserv|walk|threshold|under|above|over|less|more|only|up to"
)
_NOT_MEANT = anywhere(r"""
    before|not (?:my|our|yet)|isn'?t|(?:you|he|she|they) (?:said|say|think|thought|call|called|claim|assume)
    (?:i|we) (?:said|told you|had)|was (?:my|our)|originally|initially|earlier|previously|normally|usually
    probably|maybe|perhaps|might|suppose|almost|nearly|for now|right now|at (?:this|the) (?:time|point|moment)
    (?:rejected|refused|declined|ignored|than|from) (?:my|our) final
""")
_A_PART = following(r"""
    (?:more|less|extra|off|each|per|an? (?:day|week|hour|mile))|%|percent|(?:when )?(?:brand )?new
    (?:in|for|on|just for) (?:the )?(?:fuel|gas|parts|repairs|labou?r|materials|shipping|delivery|tolls)
    to (?:fix|repair|ship|deliver|clean|replace|drive|get|have)
""")


def firm_words(text: str, currency: str = "") -> Iterator[Firm]:
    """In readable text. What is asked, reported, hedged or tied to a condition commits nobody."""
    for start, end in sentences(text) if _ANY_CUE.search(text) else ():
        sentence = text[start:end]
        if not _ANY_CUE.search(sentence) or is_conditional(sentence) or _NOT_MEANT.search(sentence):
            continue
        found = list(_of_sums(sentence, currency))
        yield from (Firm(cue, start, end, cents, factual) for cue, cents, factual in found)
        if "?" not in sentence and all(cue is Cue.COST for cue, *_ in found):
            cue = next((cue for cue, words in _OF_OFFER.items() if words.search(sentence)), None)
            yield from [Firm(cue, start, end, None, False)] if cue else ()


def _of_sums(sentence: str, currency: str) -> Iterator[tuple[Cue, int, bool]]:
    for one in mentions(sentence.replace(" points", " " * 7), currency):
        start, end, cents = one.number[:3]
        before, after = sentence[max(0, start - _REACH) : start], sentence[end : end + _REACH]
        if one.use in (Use.LESS, Use.MORE, Use.FEE) or _A_PART.match(after):
            continue
        for cue, factual, leads, follows in _OF_SUMS:
            if leads.search(before) or (follows.match(after) and "?" not in after):
                yield cue, cents, factual
                break
