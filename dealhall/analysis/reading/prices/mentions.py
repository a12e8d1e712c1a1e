"""Tells what each number in a line is doing there: an offer, a price turned down, a discount, or no price."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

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


_REACH = 60  # Characters on either side.
_UNITS = """years?|yrs?|months?|mos?|weeks?|wks?|days?|nights?|hours?|hrs?|minutes?|mins?|seconds|am|pm|a\\.m|p\\.m
    |o'? ?clock|miles?|mi|km|mpg|mph|feet|foot|ft|inch(?:es)?|cm|mm|meters?|metres?|sq|sqft|square|acres?|lbs?|kg
    |gb|gigs?|tb|mb|mp|hp|cc|watts?|volts?|speeds?|gears?|percent|bed(?:room)?s?|bath(?:room)?s?|br|rooms?|people
    |persons?|owners?|kids?|children|cats?|dogs?|pets?|cars?|doors?|drawers?|shel(?:f|ves)|chairs?|seats?|pieces?
    |units?|items?|times|blocks?|stars?|points?|pallets?|tons?|loads?|boxes|payments|of (?:them|these|those|us)
    |thread|degrees?|gallons?|model|edition|series|other|offers|buyers|tires?|cylinders?|floors?|stor(?:y|ies)"""
_MEASURE = re.compile(
    rf"[a-z\"%]|'(?!s)|[:/]\d| ?%| ?x ?\d|(?: ?(?:-|to|or) ?\d+)?\+?[ -](?:\w+ )??(?:{''.join(_UNITS.split(chr(10) + '    '))})\b"
)
_MEASURE_OF_MONEY = re.compile(r"k? (?:miles?|mi|km)\b")
_LABEL = re.compile(
    r"(?:\d[:/]|\d ?x ?|\b(?:size|model|iphone|galaxy|series|number|no\.|apt|unit|room|route|highway|round|turn"
    r"|version|option|day|age|aged|mileage(?: is)?|january|february|march|april|june|july|august|september"
    r"|october|november|december) |\d{3}[-.) ]{1,2}(?=$)(?<![a-z] ))$"
)
_TIME = re.compile(r"\b(?:at|by|around|after|before|until|till|about) $")
_CLAUSE_START = re.compile(r"(?s).*(?:[!?;\n]|[.,](?!\d)| but | however | so | - )")
_CLAUSE_END = re.compile(r"[!?;\n]|[.,](?!\d)| but | however | so | - ")
_ABOUT = r"(?: (?:about|around|like|maybe|say|just|only|an even|even|roughly|at least|it|you|to|for|at|with|of|is|be|a|the|your|price|offer|down|up|probably|that|this|them))"
_OFFERS = re.compile(
    r"\b(?:do|go|offer(?:ing|ed)?|take|accept|pay|give|come|about|say|settle|agree|meet(?: me| you)?|make|consider"
    r"|propos(?:e|al|ing)|counter|bid|sell|buy|yours|lower|drop|raise|afford|spend|budget|thinking|get|need|want"
    rf"|looking|price|deal|at|for|only have|least|lowest|highest|best|most){_ABOUT}{{0,5}}:? $"
)
_OFFERED = re.compile(
    r" ?(?:\?|cash|firm|even|it is|is (?:my|the|fine|good|ok|fair|a deal)|sounds?|works?|then|final|and (?:you|we|it|i)|if )"
)
_CANT = (
    r"\b(?:can ?'?t|can ?not|won'?t|will not|couldn'?t|could not|wouldn'?t|unable to|not|don'?t|no|never)\b"
)
_BOUNDS = re.compile(rf"{_CANT}.*\b(?:than|then|below|under|above|over|past|beyond) (?:the |my |about )?$")
_REFUSES = re.compile(rf"{_CANT}(?: (?!if|you)[a-z']+){{0,7}} $|\b(?:instead of|rather than) (?:the )?$")
_REFUSED = re.compile(
    r"(?: [a-z']+){0,6}? (?:too? (?:low|high|much|little|steep|expensive|rich)|low\b|high\b|steep|pricey|out of"
    r"|(?:is ?n'?t|not|won'?t|doesn'?t) (?:going|work|enough|possible|quite|cut|do\b)|insult|unacceptable|(?:more|less|lower|higher) than)"
)
_ASIDES = re.compile(
    r"\b(?:paid|payed|bought|purchased|spent|retails?|retailed|originally|worth|valued?|costs?|msrp|new|deposit|fee|saving|save"
    r"|(?:go|goes|going|sell|sells|selling)(?<!to go)(?<!it go)(?<!to sell)(?<!ll sell)(?<!can sell)(?<!could sell)(?<!d sell)(?<!m selling) for|seen|found|was|were|listed|posted|you(?:'re| are) asking|from)"
    r"(?: (?!if|and|i\b|you|can|could|will|would|how|thinking|hoping|looking|to\b)[a-z']+){0,4} $"
)
_ASIDE = re.compile(
    r" (?:new|brand new|retail|value|worth|deposit|security|down\b|up ?front|in (?:repairs|parts|upgrades))"
)
_LESS = re.compile(r" (?:off|less|lower|cheaper|discount)\b(?! the (?:list|ask))")
_LESSENS = re.compile(
    r"\b(?:knock|take|shave|cut) off (?:another |an extra )?$|\b(?:down|drop|lower|reduce)(?: it| the price)? (?:by|another) $"
)
_MORE = re.compile(r" (?:more|extra|higher)\b(?! than)")
_ADDS = re.compile(r"\b(?:another|extra|additional|add|up by|raise it by) $")
_FEE = re.compile(
    r" (?:(?:more |extra )?(?:for|in|to cover) (?:the )?)?(?:delivery|shipping|postage|gas|fee|tax)| to (?:deliver|ship)"
)
_FEES = re.compile(
    r"(?:\bplus|\+) ?(?:an? |another )?$|\b(?:delivery|shipping|postage) (?:is|costs|would be|will be|fee is) (?:an extra |another )?$"
)
_SETTLED = re.compile(
    r"(?: [a-z]+)? (?:it is\b(?! [a-z])|it is then|then\b|works\b|is (?:fine|good|great|perfect|a deal)|sounds (?:good|great|fair|fine))"
)
_SETTLES = re.compile(
    r"\b(?:deal|agreed|sold|done|i accept|we agreed?|i agree|to confirm)(?: (?:at|on|for|to|your|offer|of|the))*[ :]+$"
)


def mentions(text: str, currency: str = "") -> Iterator[Mention]:
    """Of the numbers in readable text, those that may be sums of money."""
    for number in numbers(text, currency):
        before, after = (
            text[max(0, number.start - _REACH) : number.start],
            text[number.end : number.end + _REACH],
        )
        if not number.cents or _measures(number, before, after):
            continue
        if start := _CLAUSE_START.match(before):
            before = before[start.end() :]
        asks = False
        if end := _CLAUSE_END.search(after):
            after, asks = after[: end.start()], end[0] == "?"
        use = _use(before, after + "?" * asks)
        if number.money or use is not Use.PLAIN or not number.spelt or number.cents >= 2000:
            yield Mention(number, use, not asks and bool(_SETTLED.match(after) or _SETTLES.search(before)))


def _measures(number: Number, before: str, after: str) -> bool:
    if number.money:
        return bool(_MEASURE_OF_MONEY.match(after))
    hour = number.cents <= 1200 and _TIME.search(before) and not re.search(r"\b(?:how|what) about $", before)
    year = 195_000 <= number.cents <= 203_500 and re.search(
        r"\b(?:an?|in|since|from|the|this|my|of|year|it'?s) $", before
    )
    return bool(
        hour
        or year
        or _MEASURE.match(after)
        or _LABEL.search(before)
        or (number.spelt and number.cents < 300)
    )


def _use(before: str, after: str) -> Use:
    if _LESS.match(after) or _LESSENS.search(before):
        return Use.LESS
    if _FEE.match(after) or _FEES.search(before):
        return Use.FEE
    if _MORE.match(after) or _ADDS.search(before):
        return Use.MORE
    if _BOUNDS.search(before):
        return Use.BOUND
    if _REFUSES.search(before) or _REFUSED.match(after):
        return Use.REFUSED
    if _ASIDES.search(before) or _ASIDE.match(after):
        return Use.ASIDE
    return Use.OFFER if _OFFERS.search(before) or _OFFERED.match(after) else Use.PLAIN
