"""Parts a line into sentences, and tells terms that are another's, or come with a condition or an extra."""

import re
from collections.abc import Iterator

from dealhall.analysis.reading.phrases import anywhere

_SENTENCE = re.compile(r"[^\s.!?](?:[^.!?\n]|\.(?=\d)){0,1000}[.!?]{0,9}")
_COURTESY = anywhere(r"""
    (?:know|see|wondering|wonder|tell me|confirm) if
    if (?:that|this|it)(?:'s| is| would be| sounds)? (?:works?|ok|okay|fine|good|acceptable|agreeable|alright)
    if you(?:'re| are)? (?:agree|interested|like|want it|accept)
""")
_CONDITION = anywhere(r"if|unless|provided|providing|as long as|so long as|on condition|assuming|in case")
_EXTRA = anywhere(r"""
    deliver\w*|ship(?:ping|ped)?|postage|pick\w* (?:\w+ )?up|pickup|collect|drop\w* (?:it|them) off
    bring (?:it|them)|throw\w* in|toss in|includ(?:e|ed|ing)|add(?:ing)? in|bundle|warranty|install\w*
    (?:with|without|plus) (?:the|an?|free)(?! (?:price|offer|counter\w*|fair|small|deal|new|final|revised)\b)
    for (?:both|all|the (?:pair|set|lot|two))(?! of us| parties| sides)
    utilities|deposit|lease|up ?front|in advance|cash
""")
_ANOTHERS = anywhere(r"""
    you(?:'re| are| were)? (?:offering|asking|selling|proposing)|you want to|your (?:\w+ ){0,2}(?:offer|price)
    you(?:'ve| have)? (?:offered|asked|proposed|suggested|said|mentioned|listed)|your (?:\w+ )?proposal
    your counter\S*|(?:i|we) (?:appreciate|understand)|thanks? (?:you )?for
""")
_CLAUSE = re.compile(r"(?s).*(?:[!?;\n]|[.,](?!\d)|\b(?:but|and|so)\b)")


def sentences(text: str) -> Iterator[tuple[int, int]]:
    """Where each starts and ends."""
    return ((found.start(), found.start() + len(found[0].rstrip())) for found in _SENTENCE.finditer(text))


def is_conditional(text: str) -> bool:
    """Of readable text. "Let me know if that works" sets no condition."""
    return bool(_CONDITION.search(_COURTESY.sub("", text)))


def is_anothers(before: str) -> bool:
    """Of the readable words before some terms: whether they bring up the other side's."""
    clause = before[found.end() :] if (found := _CLAUSE.match(before)) else before
    return bool(_ANOTHERS.search(clause))


def has_extras(text: str) -> bool:
    """Of readable text: it speaks of something besides the goods, such as delivery, that can move a price."""
    return bool(_EXTRA.search(text))
