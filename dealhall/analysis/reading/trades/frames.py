"""Tells from the words around some terms whether they are put forward, accepted, or only talked about."""

import re
from enum import IntEnum, auto
from typing import NamedTuple

from dealhall.analysis.reading.phrases import CANT, anywhere, either, following, leading


class Frame(IntEnum):
    """In rising order of how plainly the speaker stands by the terms."""

    ASIDE = auto()  # "Your offer of 5 is too low."
    PLAIN = auto()  # Nothing near them tells.
    OFFER = auto()
    ACCEPT = auto()


class Around(NamedTuple):
    """The rest of a clause, each with a space on the inner side."""

    before: str
    after: str
    asks: bool
    qualified: bool  # It goes on with a "but".


_REACH = 160
_PAUSE = re.compile(r"[!?;\n]|\.(?!\d)|\b(?:but|however|so(?! far)|because|since|although|though|yet)\b")
_COMMA = re.compile(r",(?!\d)| - |(?<=[a-z])-(?=how |what |let)")
_OFFER = r"(?:counter[- ]?)?(?:offer|proposal|proposition|request|suggestion|demand|price|bid|ask)"
_EARLIER = "(?:previous|last|initial|original|earlier|first|opening|prior|current)"
_SAID = "(?:offered|proposed|suggested|asked|requested|gave|given|said)"
_STILL = "(?: [a-z]+ly| only| still| now| already| do| both)?"
_CUES = {
    "accepts": rf"""
        accept(?:ing)?|agree(?:ing)?(?: to| with| on)?|(?:take|go with) your(?: [a-z-]+){{0,3}} {_OFFER}
    """,
    "recalls": rf"""
        your (?:[a-z-]+ ){{0,3}}(?:{_OFFER}|trade|split|terms|idea|willingness)|(?:my|the) {_EARLIER}
        (?:you|i)(?:'ve| have| had)?(?: [a-z]+)? {_SAID}
        you(?:'re| are)? (?:[a-z]+ing|offer(?= me)|want|propose|suggest)
    """,
    "remarks": rf"""
        thanks?|thank you|appreciate|grateful|understand|realize|noticed?|see that|heard?|while
        to think|imagine
        (?:kind|generous|nice) of you(?: to offer)?|you (?:think|expect|call)|thinking (?:i|that i)\S*
        (?:i|you|we){_STILL} (?:have(?! to| a (?:deal|new|counter))|hold)
        start(?:s|ed) (?:off )?with|out of|of (?:the|my|your)$|total of|pot of|instead of|than|from|between
        (?<!go )up to|at most|at least|maximum|minimum|beyond|above|below|over|under|towards?|closer to|away
        worth|costs?|costed|was|were|received|took|spent|invested|paid
    """,
    "offers": rf"""
        propos(?:e|ing)|suggest(?:ing)?|counter(?:ing|ed)?|offering(?= you)|(?:how|what) about
        what if|how does|what do you (?:think|say)
        (?:i|i'm|i am|i'll|will|can|could|to|me|i'd|would) (?:[a-z]+ )?offer(?:ing)?|let'?s|let us|say$
        (?:my|an?|another|this|new|final)(?: [a-z]+){{0,2}} {_OFFER}(?: is| of| to)?|willing to|prepared to
        (?:would|could|can|will) (?:you|we)|(?:i|we)(?:'ll|'d| will| can| could| would)
        if you (?:could|can|would)|how do you feel|(?:^|and |please )give me|i (?:give|want|need|ask|request)
        ask(?:ing)? for|fair (?:[a-z]+ ){{1,6}}would be
    """,
    "muses": r"i (?:still |do )?(?:think|believe|feel)",
}
_FRAMES = {"recalls": Frame.ASIDE, "remarks": Frame.ASIDE, "offers": Frame.OFFER, "muses": Frame.PLAIN}
_CUE = re.compile("|".join(rf"\b(?P<{kind}>{either(cues)})\b" for kind, cues in _CUES.items()))
_DENIES = anywhere(rf"{CANT}|not|no way|never|[a-z]+n't|reject|decline|refuse|hardly|why would|unwilling")
_WHY_NOT = anywhere("why (?:don't|not)")
_UNDECIDED = anywhere(r"if|would|could|'d|you|you'll|we can|might|may|hope|before|consider|please|should")
_DISOWNED = following(rf"""
    (?:[a-z'$0-9]+ ){{0,7}}?{
    either(r'''
        too [a-z]+|is (?:the|your|my) cost
        (?:is|'s) (?:[a-z]+ ){0,2}(?:more|less|higher|lower) than(?! fair| gen| reas)
        (?:is|was|are|would|does|do|will)(?: ?n'?t| not| hardly| still)|won'?t|unfair|unacceptable
        insult(?:ing)?|laughable|ridiculous|pathetic|a joke|steep|undervalues
        (?:is|seems|feels) (?:a bit|quite)(?! fair| reas)
        (?:as |that )?you (?:proposed|offered|suggested)|is a (?:good )?start
        earlier|previously|last (?:time|round)
    ''')
}
""")
_UP_TO_THE_VERB = r"(?:(?!and |that |which |as |if )[a-z'$0-9]+ ){0,7}?(?:is|would be|seems|sounds)(?: like)?"
_PRAISED = following(
    rf"{_UP_TO_THE_VERB} (?:(?:a|very|quite|more than|more) ){{0,2}}(?:fair(?:er)?|reasonable|good)"
)
_TAKEN = following(rf"{_UP_TO_THE_VERB} (?:[a-z]+ and )?(?:acceptable|agreeable|accepted)|works for me")
_MEETS = leading(r"(?:(?:meet|settl)[a-z]*\b.* (?:at|on)|(?:to|i will|i can|i could) sell\b.* for)")
_ANSWERS = re.compile(
    r"^your |\b(?:accept|agree|thank|appreciat|understand|glad|grateful|willingness|you (?:to|for))"
)
_RAISED = anywhere(
    r"(?:increas|rais|lower|reduc|adjust|revis|improv|bump)[a-z]*\b.*\b(?:offer|proposal)\b.* to"
)
# A cue such as "I would" makes an offer only if it leads straight to the terms, or by words of trade.
_STRAIGHT = re.compile(r"(?:[ :,'-]|\b(?:an?|the|this|of|at|for|to|on|with|just|only|say|is|be|even)\b)*")
_OF_TRADE = re.compile(
    r"\b"
    + either("""
        offer|propos|counter|suggest|bid|price|amount|deal|trad|swap|exchang|split|divid|shar|compromis
        pay|buy|purchas|sell|giv|get|keep|tak|receiv|transfer|provid|spare|part|accept|agree|ask|start
        settl|meet|consider|do\\b|go\\b|going|come|make it|rais|increas|lower|reduc|try|stick|like
    """)
)
_IDLE = re.compile(
    r"\b"
    + either("""
    (?:love|wish|lose|losing|left with|(?:profit|margin) of|elsewhere|forget|reconsider)(?: [a-z]+){0,3} $
    why|explain|as (?:high|low) as
    (?:could|would|should) have|consider your $
""")
)
_IDLE_AFTER = following(
    r"remaining|left(?! for)|(?:of |in )?(?:profit|margin)|if (?:i|you) (?:reject|refuse)"
)
_TAKEN_BACK = re.compile(r",? ?(?:but|though|although)\b(?! only| no more| that(?:'s| is) (?:my|it|all))")


def around(text: str, start: int, end: int) -> Around:
    before, after = _PAUSE.split(text[max(0, start - _REACH) : start])[-1], text[end : end + _REACH]
    pause = _PAUSE.search(after)
    asks, qualified = bool(pause and pause[0] == "?"), bool(pause and _TAKEN_BACK.match(after, pause.start()))
    after = after[: pause.start()] if pause else after
    return Around(" ".join(before.split()) + " ", " " + " ".join(after.split()), asks, qualified)


def frame_of(near: Around) -> Frame:
    clause = _COMMA.split(near.before)[-1].lstrip()
    meant = _WHY_NOT.sub("", clause)
    if (
        _DENIES.search(meant)
        or _IDLE.search(meant)
        or _DISOWNED.match(near.after)
        or _IDLE_AFTER.match(near.after)
    ):
        return Frame.ASIDE
    if (_RAISED.search(clause) and "my " in clause) or (
        _MEETS.search(clause) and not _ANSWERS.search(clause)
    ):
        frame = Frame.OFFER
    else:
        frame = _by_cues(clause, near)
    return Frame.PLAIN if frame is Frame.OFFER and near.qualified else frame


def _by_cues(clause: str, near: Around) -> Frame:
    """The nearest counts: in the same clause, or failing that, in the same sentence."""
    words = clause if _CUE.search(clause) else near.before.lstrip()
    frame, kind, undecided = Frame.PLAIN, None, near.asks or " if " in near.after
    for cue in _CUE.finditer(words):
        kind = str(cue.lastgroup)
        if kind == "accepts":
            frame = Frame.OFFER if undecided or _UNDECIDED.search(words, 0, cue.start()) else Frame.ACCEPT
        elif frame is not Frame.ACCEPT or kind == "remarks":  # "I accept your offer of" still accepts.
            frame = _FRAMES[kind]
        if frame is Frame.OFFER and not (
            _STRAIGHT.fullmatch(words, cue.end()) or _OF_TRADE.search(words, cue.start())
        ):
            frame = Frame.PLAIN
    praised = _PRAISED.match(near.after)
    if (frame is Frame.PLAIN or kind == "recalls") and not undecided and _TAKEN.match(near.after):
        return Frame.ACCEPT
    if frame is Frame.ASIDE:  # "Thanks for waiting, 5 would be fair."
        elsewhere = words is not clause
        return (
            Frame.PLAIN
            if (elsewhere and near.asks) or (praised and (elsewhere or kind == "recalls"))
            else frame
        )
    return Frame.OFFER if kind == "muses" and frame is Frame.PLAIN and praised else frame
