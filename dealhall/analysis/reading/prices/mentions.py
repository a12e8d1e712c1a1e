"""Tells what each sum in a line is doing there: an offer, a price turned down, a discount, or an aside."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from dealhall.analysis.reading.phrases import CANT, anywhere, either, following, leading
from dealhall.analysis.reading.prices.measures import is_measure
from dealhall.analysis.reading.prices.numbers import Number, numbers


class Use(Enum):
    OFFER = auto()  # "I can do 90."
    BOUND = auto()  # "I can't go below 90."
    PLAIN = auto()  # Nothing near it tells.
    REFUSED = auto()  # "90 is too low."
    ASIDE = auto()  # "I paid 200 for it."
    LESS = auto()  # "Another 20 off."
    MORE = auto()
    FEE = auto()  # "Plus 10 for delivery."


class Mention(NamedTuple):
    number: Number
    use: Use
    settled: bool  # "90 it is."
    echoes: bool  # "90?", which may be disbelief.
    clause: str  # The words around it.

    @property
    def is_bare(self) -> bool:
        """As in "OK, 90?"."""
        return len(self.clause.split()) <= 1

    @property
    def bargains(self) -> bool:
        """Whether it would be taken for an offer even after a deal."""
        return self.is_bare or bool(_BARGAINS.search(self.clause) and not _ANOTHER_THING.search(self.clause))


_REACH = 70  # Characters on either side.
_PAUSE = re.compile(r"[!?;\n]|[.,](?!\d)| (?:but|however|so|because|since|-)(?= )")
_NOT = rf"(?:{CANT}|wouldn'?t|don'?t|doesn'?t|do not|does not|not|never|no way)"
_FILLER = either("""
    about|around|like|maybe|say|just|only|an even|even|roughly|probably|possibly|a total|another
    it|that|this|them|you|me|a|the|your|my|price|offer|rent|to|for|at|with|of|on|is|be|would|down|up|as
    low|high|closer|back|and|now
""")
_OFFERING = either("""
    do|go|come|offer(?:ing|ed)?|tak(?:e|ing)|accept(?:ing)?|pay(?:ing)?|giv(?:e|ing)|ask(?:ing)?|bid
    (?:how|what) (?:about|does|would|is)|say|said|meant?|call|settle|agree|meet|make|consider|try|round
    propos(?:e|al|ing)|suggest|counter(?:offer|-offer)?|sell|buy|yours|have it|get it|let it go|part with
    lower|drop|raise|increase|reduce|bring|stretch|afford|swing|manage|spend|budget|thinking|hoping
    get|need|want|looking|price|deal|firm|stick|only have|all i have|least|lowest|highest|best|most|max
""")
_OFFERS = leading(rf"""
    {_OFFERING}(?: {_FILLER}){{0,6}}
    (?:buy|purchase|sell|get|have|take|give|let|do|rent)(?: [a-z']+){{1,5}} for(?: {_FILLER})?
    ^(?:it'?s|now)|(?:rent|salary|rate|total) (?:is|of|would be)|from \W?[\d,.k]+ (?:down )?to
    (?:least|lowest|highest|best|most) (?:price |offer )?(?:that )?(?:i|we|id)\b.{{0,40}} (?:is|be)
""")
_OFFERED = following(r"""
    \?|cash|firm|even|then|final|obo|total|it is|sounds?|(?:will |would )?works?|if|and (?:you|we|it|i)
    (?:is|be|would be) (?:my|our|the (?:lowest|highest|best|most|deal)|as|fine|good|ok|okay|fair|a deal|all)
""")
_BOUNDS = leading(rf"""
    (?:{_NOT}|no|nothing)\b.*\b(?:than|then|that|below|under|above|over|past|beyond)(?: {_FILLER})?
    (?:no|nothing) (?:more|less|lower|higher)
""")
_REFUSES = leading(rf"""
    {_NOT}(?: (?!if|unless|and\b|you\b|mind|only)[a-z']+){{0,7}}
    (?:instead of|rather than|reject|decline|refuse|no to)(?: {_FILLER}){{0,3}}
""")
_OBJECTION = either(rf"""
    too? (?:low|high|much|little|steep|expensive|rich)
    (?:bit|little|pretty|quite|still) (?:low|high|much)
    steep|pricey|out of|a lot|insult(?:ing)?|unacceptable|exceeds
    (?:is|'s) (?:way |far |well )?(?:above|below|over|beyond|outside)
    (?:is ?n'?t|{_NOT}) (?:going|work|enough|possible|quite|cut|cover|fair|acceptable)
    (?:is|'s) (?:[a-z]+ ){{0,2}}(?:more|less|lower|higher) than
""")
_REFUSED = following(rf"""
    (?:(?!and |if |as |that |the )[a-z']+ ){{0,6}}?{_OBJECTION}
""")
_OTHER_SUMS = either("""
    paid|payed|bought|purchased|spent|owe|retails?|retailed|originally|msrp|worth|valued?|books? out
    costs?|production|brand new|deposit|fee|sav(?:e|es|ing)|loss|los(?:e|ing)|profit|difference|change for
    (?:goes|going|sells|selling|they go|these go|they sell|these sell) for|seen|saw|found|was|were
    listed|posted|listing|you(?:'re| are| were)? asking|you (?:said|offered|mentioned)|from
    (?:another|other|(?:had|have|got|gotten)(?: an)?) offers?
    someone|somebody|others|similar|elsewhere|online
""")
_TURNS_TO_OFFER = r"if|and\b|i\b|i'|you|we\b|can|could|will|would|how|think|hop|look|wonder|to\b"
_ASIDES = leading(rf"""
    {_OTHER_SUMS}(?: (?!{_TURNS_TO_OFFER})[a-z']+){{0,5}}
""")
_ASIDE = following(r"""
    new|brand new|retail|value|worth|deposit|security|down|up ?front|online|elsewhere|profit|loss|difference
    in (?:repairs|parts|upgrades|stores?)|(?:asking|list|listing) price|(?:to|for) (?:fix|repair|replace)
""")
_LESSENS = leading(rf"""
    (?:knock|take|shave|cut|taking|knocking) off(?: {_FILLER}| an extra| max){{0,4}}
    (?:down|drop|lower|reduce|discount)(?: it| the price| my price)? (?:by|another|an additional|an extra)
    discount of
""")
_LESS = following(r"(?:more )?off|less(?! than)|lower|cheaper|discount")
_ADDS = leading(r"another|extra|additional|add|(?:up|raise it|increase it|raise my offer) by")
_MORE = following(r"(?:more|extra|higher)(?! than)")
_SHIPPING = "(?:delivery|shipping|postage)"
_FEES = re.compile(
    rf"(?:\bplus|\+) ?(?:an? |another )?$|\b{_SHIPPING} (?:is|costs|would be|will be|fee is) $"
)
_FEE = following(rf"(?:more |extra )?(?:(?:for|in|to cover) (?:the )?(?:{_SHIPPING}|gas)|{_SHIPPING} fee)")
_SETTLES = leading(rf"""
    (?:agreed|sold|done|i accept|we agreed?|i agree|to confirm|have a deal|^ ?deal)(?: {_FILLER}){{0,4}}
    see you [a-z ]{{0,20}}with(?: the)?|i'?ll bring(?: the)?
""")
_BARGAINS = anywhere(r"""
    (?:i|we|you)(?:'ll|'d| can| could| will| would)?(?: \w+)? (?:do|go|offer|take|accept|pay|give|meet|sell)
    (?:how|what) (?:about|does)|make it|come (?:down|up)|price|asking|want|need|lowest|best|final|deal|budget
""")
_ANOTHER_THING = anywhere("also|another|matching|as well|the (?:other|rest|first)")
_SO_FAR_SO_GOOD = re.compile(
    r"\b(?:deal|agreed|sounds good|(?:great|perfect|good|ok|okay|right)[,.!] so|to confirm)[,.!:]* $"
)
_WELL_THEN = following(r", (?:perfect|great)")
_SETTLED = following(r"""
    it is(?! [a-z])|it is then|then$|works(?! better)|is (?:fine|good|great|perfect|a deal|the deal)
    (?:sounds|seems) (?:good|great|fair|fine|perfect|reasonable)
""")


def mentions(text: str, currency: str = "") -> Iterator[Mention]:
    """Of the numbers in readable text, those that may be sums of money."""
    for number in numbers(text, currency):
        before = text[max(0, number.start - _REACH) : number.start]
        after = text[number.end : number.end + _REACH]
        if not number.cents or is_measure(number, before, after):
            continue
        sums_up = _SO_FAR_SO_GOOD.search(before) and after[:1] in ".!"
        sums_up = sums_up or bool(not before.strip() and _WELL_THEN.match(after))
        before, pause = _PAUSE.split(before)[-1], _PAUSE.search(after)
        asks = bool(pause and pause[0] == "?")
        after = after[: pause.start()] if pause else after
        settled = not asks and bool(sums_up or _SETTLED.match(after) or _SETTLES.search(before))
        use = _use(" ".join(before.split()) + " ", " ".join(after.split()) + "?" * asks)
        use = Use.OFFER if settled and use is Use.PLAIN else use
        clause = f"{before} {after}"
        echoes = asks and not clause.strip()
        yield Mention(number, use, settled and " if " not in f" {clause}", echoes, clause)


def _use(before: str, after: str) -> Use:
    if _FEE.match(after) or _FEES.search(before):
        return Use.FEE
    if _LESS.match(after) or _LESSENS.search(before):
        return Use.LESS
    if _MORE.match(after) or _ADDS.search(before):
        return Use.MORE
    if _BOUNDS.search(before):
        return Use.BOUND
    if _REFUSES.search(before) or _REFUSED.match(after):
        return Use.REFUSED
    if _ASIDES.search(before) or _ASIDE.match(after):
        return Use.ASIDE
    return Use.OFFER if _OFFERS.search(before) or _OFFERED.match(after) else Use.PLAIN
