"""Tells the numbers that are no money: a model year, a time, a size, a count, a telephone number."""

import re

from dealhall.analysis.reading.phrases import Phrases, either, following, leading
from dealhall.analysis.reading.prices.numbers import Number

_UNITS = either(r"""
    years?|yrs?|months?|mos?|weeks?|wks?|days?|nights?|hours?|hrs?|minutes?|mins?|seconds|[ap]\.?m|o'? ?clock
    miles?|mi|km|mpg|mph|feet|foot|ft|inch(?:es)?|cm|mm|meters?|metres?|yards?|sq|sqft|square|acres?
    lbs?|kg|kilos?|oz|tons?|tonnes?|gallons?|litres?|liters?|degrees?|percent|per cent
    gb|gigs?|tb|mb|mp|hp|cc|watts?|volts?|speeds?|gears?|cylinders?|thread|pack|stars?|points?
    bed(?:room)?s?|bath(?:room)?s?|br|rooms?|floors?|stor(?:y|ies)|doors?|drawers?|shel(?:f|ves)|blocks?
    people|persons?|owners?|kids?|children|cats?|dogs?|pets?|buyers|offers|others?|employees
    cars?|chairs?|seats?|tires?|pieces?|units?|items?|copies|pallets?|boxes|shares|payments|times|rounds?
    of (?:them|these|those|us)|model|edition|series|different
""")
_KINDS = "more|extra|other|whole|full|short|business|original|city|highway|new|little|big|large|small"
_MEASURE = Phrases(
    rf"[a-z\"%\u201d]|'(?!s)|[:/]\d| ?%| ?x ?\d|[-.]\d{{3}}[-.]\d{{4}}|-\d{{4}}\b(?<!00)"
    rf"|(?: ?(?:-|to|or) ?\d+)?\+?[ -](?:(?:{_KINDS}) )?{_UNITS}\b"
)
_GOES_ON = either(r"""
    and|or|but|if|as|so|then|than|for|to|in|on|at|with|without|since|because|though|plus|per|a|an|the
    is|was|it|its|i|ill|im|you|we|that|this|my|will|would|could|can|works?|sounds?|seems?|ok|okay|deal
    cash|firm|even|final|total|flat|each|off|less|more|extra|lower|higher|now|right|today|please|max|tops
    instead|too|not|isn|won|doesn|no|yes|thanks?|delivered|shipped|obo|just|only|still|might|should|take
    maybe|perhaps|dollars?|here|tonight|apiece|unless|lol
""")
_COUNTS = Phrases(rf" (?!{_GOES_ON}\b)[a-z]")  # A small number before any other word counts something.
_DISTANCE = following("miles?|mi|km")
_IN_A_ROW = re.compile(r"(?:\d[:/']|\d ?x ?|\b\d{3}[-.]|\(\d{3}\) ?)$")
_LABELLED = leading(r"""
    rooms? \d+ (?:or|and)
    size|model|iphone|galaxy|series|number|no\.|apt|apartment|unit|room|route|highway
    round|turn|version|option|page
    day|age|aged|mileage(?: is)?|(?:credit )?score(?: is| of)?|all|both|player|proposal|step|floor
    january|february|march|april|june|july|august|september|october|november|december
""")
_BEFORE_AN_HOUR = leading(r"""
    (?:you|there|over|by|come|up|it|tomorrow|today|tonight|\w+day) (?:at|around|about)(?: about| around)?
    by|after|before|until|till
""")
_BEFORE_A_TIME = leading(r"(?:come|there|over|by|see you|tomorrow|today|tonight) (?:at|around|by)")
_PLACE = following(r"(?:(?!and |if |i |to |for |on )\w+ ){1,2}(?:street|st|avenue|ave|road|rd|lane|blvd)")
_BEFORE_A_YEAR = leading(r"an?|in|since|from|this|my|your|year|early|late|built|until")
_YEARS = range(195_000, 203_600, 100)
_TIMES = frozenset(100 * (100 * hour + minute) for hour in range(1, 13) for minute in (0, 15, 30, 45))
_HOURS = range(100, 1300, 100)


def is_measure(number: Number, before: str, after: str) -> bool:
    """Given the words on either side of it."""
    if number.money:
        return bool(_DISTANCE.match(after))
    return bool(
        _MEASURE.match(after)
        or (number.cents < 2000 and _COUNTS.match(after))
        or _IN_A_ROW.search(before)
        or _LABELLED.search(before)
        or (number.spelt and number.cents < 300)  # "This one", "the two".
        or (number.cents in _HOURS and _BEFORE_AN_HOUR.search(before))
        or (number.cents in _YEARS and number.end - number.start == 4 and _BEFORE_A_YEAR.search(before))
        or (number.cents in _YEARS and number.cents % 5000 and before.endswith("the "))
        or (number.cents in _TIMES and _BEFORE_A_TIME.search(before))
        or (not number.spelt and _PLACE.match(after))
    )
