"""Tells whether a line accepts what went before, refuses it, takes an offer back or ends the talks."""

import re
from enum import Enum, auto
from functools import lru_cache

from dealhall.analysis.reading.phrases import CANT, anywhere


class Stance(Enum):
    NEUTRAL = auto()
    WELCOMES = auto()  # "Great, thanks", which may answer something else.
    ACCEPTS = auto()
    REFUSES = auto()
    RETRACTS = auto()
    QUITS = auto()


_GOOD = r"(?:good|great|fair|fine|perfect|reasonable|acceptable|agreeable|doable|ok|okay|wonderful|excellent)"
_VERY = r"(?:(?:a|very|really|pretty|quite|more than|totally|perfectly|like|just|so) ){0,2}"
_DOUBT = r"(?:do not|don'?t) think (?:we|i|it|that|this)(?: can| could| will|'ll|'?s| is| are)?(?: going to)?"
_QUITS = anywhere(rf"""
    step (?:back|away) from (?:this|the) (?:deal|trade|negotiation)
    (?<!than )no deal|no dice|deal'?s off|deal is off|no longer interested
    (?<!i )not interested(?! in)|never ?mind then
    (?:i'?ll|i will|have to|going to|gonna|gotta|i must) (?:have to )?(?:pass|walk|quit)
    (?<!both )(?<!each )(?<!both can )walk(?:ing)? away(?! with| happy| a winner| satisfied| feeling)
    (?:look(?:ing)?|go|buy|try) (?:elsewhere|somewhere else)|keep looking|thanks? (?:you )?anyways?
    (?:{CANT}|{_DOUBT}) (?:be able to )?(?:(?:make|reach|come to|do) an? (?:deal|agreement)|work out)(?! yet)
    if you change your mind|no agreement|agree to disagree|forget it(?: then)?$|(?:i'?m|we'?re) out$
    (?:i|we) withdraw$|found (?:another|a cheaper) one|won'?t be (?:coming|buying)|sold it to|been sold
""")
_RETRACTS = anywhere(r"""
    take (?:that|it|my offer) back|(?:withdraw|retract|rescind)(?:ing)? (?:my|that|the|our)|scratch that
    (?:offer|that) is (?:withdrawn|off the table)|changed my mind|forget (?:that|my|what i)
""")
_REFUSES = anywhere(rf"""
    (?<!not )too? (?:low|high|steep|expensive|pricey|rich)|^(?:\S+ ){{0,3}}(?<!not )too (?:much|little)
    (?:bit|little|pretty|quite|still|way|really|very) (?:low|high|steep)(?! (?:qual|mile|dem|end))
    (?:{CANT}|{_DOUBT}) (?:really |possibly )?(?:accept|agree|afford|swing|support|part|pay|sell|work)
    (?:{CANT}|{_DOUBT}) (?:really |possibly )?(?:do|go|take) (?:that|it|this|any|so|with|\W?\d+)
    (?:{CANT}|{_DOUBT}) (?:really |possibly )?(?:do|go|take) (?:much |for )?(?:lower|higher|less|more|below)
    (?:does ?n'?t|does not|won'?t|will not|would ?n'?t|not going to|not gonna) (?:really )?work(?: for|$)
    (?:not|isn'?t|n'?t be) {_VERY}(?:fair|acceptable|enough|possible|ok|okay|good for me)|unacceptable|unfair
    (?:i|we) (?:must |have to |will |'ll )?(?:respectfully )?(?:reject|decline|oppose|refuse|disagree)
    (?:do not|don'?t) (?:accept|agree|support)|out of my (?:budget|price|range)|don'?t want it
    (?:beyond|exceeds|over|above|outside) (?:my|our) budget|more than (?:i|we) (?:can|could)|rather keep
    not a chance|not (?:going to |gonna )?happen(?:ing)?|hardly [a-z]+ fair
    yeah right|absolutely not|wish (?:i|we) could|no way|no thanks?|no can do|no sorry|sorry no|how about no
""")
_ACCEPTS = anywhere(rf"""
    ^(?:(?:ok|okay|yes|then|so|well|alright|great|good|sure|fine) )*(?:deal|sold|done|agreed?|accepted)
    (?:have|got|it'?s|that'?s|is|like|make it) (?:yourself |ourselves |us )?a deal|gotta deal
    (?<!a )(?<!the )(?<!this )(?<!that )(?<!your )(?<!no )deal$
    (?:i|we)(?:'ll| will| can| do| could)? (?:gladly |happily |fully )?(?:accept|support|endorse)
    (?:i'?m|i am|we'?re|we are) (?:\w+ )?(?:happy|pleased|glad|willing|ready|prepared) to accept
    (?:i|we) (?:have |'ve )?decided to accept|i would like to accept|^i (?:[a-z']+ ){{1,6}}and accept
    (?:i|we)(?:'ll| will| can| do| could)? (?:gladly |happily |fully )?agree(?! (?:that|it|the|they|you))
    (?:happy|pleased|glad|delighted) to (?:accept|agree)|consider it (?:done|sold)|(?:i'?m|we'?re) in$
    (?:i|we)(?:'ll| will) buy (?:it|them)|that'?ll do|sounds like a winner|have yourself a buyer
    (?:sounds?|seems?|that'?s|thats|that is|that would be|that'?ll be|that will be) {_VERY}{_GOOD}
    (?:offer|proposal|deal|split) (?:is|would be) {_VERY}{_GOOD}
    (?:agrees|accepts)$
    sounds (?:[a-z]+ly |about )?(?:{_GOOD}|al+ ?right|right)|can deal with that
    that(?:'ll| will) have to (?:do|work)
    (?:i'?m|i am|i'?d be|i would be) {_GOOD} with (?:that|this)|ill agree|i would agree to (?:that|this)
    sounds like a plan|{_GOOD} (?:with|by|for) (?:me|us)|fair enough|works? for (?:me|us)|^works
    (?:this|it)(?:'ll| will| would| should| could| can) work(?: then|$)
    that(?:'ll|'d| will| would| should| could| can)? works?
    (?:i|we)(?:'ll| will| can| could| would) (?:do|take|manage|swing|(?:live|work|go) with) (?:that|it|this)
    let'?s do (?:it|that|this)|it'?s yours|you'?re on|you(?:'ve)? got it|make that work|count me in
""")
_WELCOMES = anywhere(rf"""
    ^(?:oh |well |then |hmm+ |very )?(?:{_GOOD}|yes|yeah?|yep|yup|sure|al+ ?right|awesome|cool|kk?|fantastic)
    ^(?:absolutely|definitely|certainly|of course|no problem|why not)$|^come (?:and )?get it
    ^(?:very well|exactly|correct)$
    yes$|thank(?:s| you)(?! for (?:your|the) (?:time|offer|interest|info))
    see you|pleasure|enjoy
""")
_SIGNS_OF_YES = re.compile("[\U0001f44d\U0001f44c\U0001f91d]|:(?:thumbsup|ok_hand|handshake):")
_BARE_NO = re.compile(r" *(?:no|nope|nah)(?:,? (?:sorry|thanks|thank you))?[ .!]*")
_BARE_THANKS = re.compile(r" *(?:(?:ok|okay),? )?thank(?:s| you)[ .!]*")
_OPENS_WITH_NO = re.compile(r" *(?:(?:sorry|hmm+|um+|oh),? )?(?:no|nope|nah) ?[,.!]")
_HESITATES = anywhere(r"""
    unfortunately|afraid|sorry|expensive|pricey|good (?:morning|afternoon|evening|day|luck)
""")
_DEFERS = anywhere(r"""
    think (?:it over|about it|on it)|get back to you|let you know(?! when| what time)|sleep on it
    let me (?:think|check|ask|see|talk)
    (?:have|need) to (?:think|check|ask|talk)|i'?ll consider
""")
_GOES_ON_BARGAINING = anywhere(r"""
    but|if|however|though|actually|instead|provided|as long as|except|unless|rather|also
    (?:how|what) about|(?:can|could|would|will) (?:you|we|i) (?:do|take|go|make(?! change)|have|get|accept)
""")
_YES = (Stance.WELCOMES, Stance.ACCEPTS)
_BARE = 30  # Characters.
_SENTENCE = re.compile(r"(?:[^.!?\n]|(?<=\d)\.(?=\d))+[.!?]*")
_PAUSE = re.compile(r"[,;:]| - | but | however | though | (?=(?:can|could|would|will) (?:we|you)\b)")
_CONDITION = anywhere("if|unless|otherwise|or|as long as|provided")
_ON_TERMS = re.compile(r"\d\S* and (?:\S+ )?$")  # "90 and we have a deal."
_DENIED = re.compile(r"(?:\bnot|n't|\bdont|\bcant|\bcannot|\bnever)(?: [a-z']+){0,3} $")
_OF_THE_DEAL = anywhere("deal|agreed?|works?|ok|okay|sounds?|accept|fair|good|think|say|when|where|what time")


@lru_cache(4096)
def stance_of(text: str) -> Stance:
    """Of readable text. Its last outright word counts, as in "A bit high, but it's a deal"."""
    found = Stance.REFUSES if _BARE_NO.fullmatch(text) else Stance.NEUTRAL
    text = _SIGNS_OF_YES.sub("yes.", text)
    for sentence in _SENTENCE.findall(text):
        clauses = _PAUSE.split(sentence.rstrip(".!? "))
        hedged = bool(_CONDITION.search(sentence.replace("if you change your mind", "")))
        for at, clause in enumerate(clauses):
            asks = sentence.endswith("?") and at == len(clauses) - 1
            stance = _of_clause(" ".join(clause.split()), hedged=hedged, asks=asks)
            if stance in (Stance.NEUTRAL, Stance.WELCOMES) and _DEFERS.search(clause):
                stance, found = Stance.NEUTRAL, Stance.NEUTRAL if found in _YES else found
            if stance is not Stance.NEUTRAL and (stance is not Stance.WELCOMES or found is Stance.NEUTRAL):
                found = found if found is Stance.QUITS and stance is Stance.REFUSES else stance
    if found is Stance.WELCOMES and (asks_something_else(text) or _HESITATES.search(text)):
        return Stance.NEUTRAL
    return found


def closes_first(text: str) -> bool:
    """Whether it opens with a bare, outright yes and keeps to it, so that the rest is by the way."""
    first = _SENTENCE.match(text)
    if not first or len(first[0]) > _BARE or any(map(str.isdigit, first[0])):
        return False
    return stance_of(first[0]) is Stance.ACCEPTS and not _GOES_ON_BARGAINING.search(text, first.end())


def in_reply(stance: Stance, text: str, *, to_a_question: bool, to_an_answer: bool) -> Stance:
    """A plain yes or no is about the terms, unless something else has just been asked or answered."""
    if to_an_answer and _BARE_THANKS.fullmatch(text):
        return Stance.NEUTRAL
    if to_a_question:
        return Stance.NEUTRAL if stance is Stance.WELCOMES or _BARE_NO.fullmatch(text) else stance
    is_no = stance in (Stance.NEUTRAL, Stance.WELCOMES) and _OPENS_WITH_NO.match(text)
    return Stance.REFUSES if is_no else stance


def asks_something_else(text: str) -> bool:
    """Whether it ends on a question that is not about closing the deal. A "yes" would answer that."""
    end = text.rfind("?")
    start = max(text.rfind(stop, 0, end) for stop in ".!,\n")
    return end >= 0 and not _OF_THE_DEAL.search(text, start + 1, end)


def _of_clause(clause: str, *, hedged: bool, asks: bool) -> Stance:
    if _QUITS.search(clause):
        return Stance.NEUTRAL if hedged or asks else Stance.QUITS
    if _RETRACTS.search(clause):
        return Stance.RETRACTS
    if _REFUSES.search(clause):
        return Stance.REFUSES
    if not asks and (yes := _ACCEPTS.search(clause)):
        if _DENIED.search(before := clause[max(0, yes.start() - 40) : yes.start()]):
            return Stance.REFUSES
        return Stance.WELCOMES if hedged or _ON_TERMS.search(before) else Stance.ACCEPTS
    return Stance.WELCOMES if not asks and _WELCOMES.search(clause) else Stance.NEUTRAL
