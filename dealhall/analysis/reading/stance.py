"""Tells whether a line accepts what went before, refuses it, takes an offer back or ends the talks."""

import re
from enum import Enum, auto


class Stance(Enum):
    NEUTRAL = auto()
    WELCOMES = auto()  # "Great, thanks", which may answer something else.
    ACCEPTS = auto()
    REFUSES = auto()
    RETRACTS = auto()
    QUITS = auto()


def _any(phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(line.strip() for line in phrases.strip().splitlines())})\b")


_CANT = r"(?:can ?'?t|can ?not|won'?t|will not|couldn'?t|could not|unable to|not (?:able|willing|going) to)"
_GOOD = r"(?:good|great|fair|fine|perfect|reasonable|acceptable|agreeable|doable|ok|okay|wonderful|excellent)"
_VERY = r"(?:(?:a|very|really|pretty|quite|more than|totally|perfectly|like|like a|just|so) ){0,2}"
_QUITS = _any(rf"""
    no deal|no dice|deal'?s off|deal is off|not interested|no longer interested|never ?mind then
    (?:i'?ll|i will|have to|going to|gonna|i must) (?:have to )?(?:pass|walk)|walk(?:ing)? away
    look(?:ing)? (?:elsewhere|somewhere else)|keep looking|thanks? (?:you )?anyways?
    (?:{_CANT}|don'?t think we(?: can| will|'ll| are going to)?) (?:make|reach|come to|do) an? (?:deal|agreement)
""")
_RETRACTS = _any(r"""
    take (?:that|it|my offer) back|(?:withdraw|retract|rescind)(?:ing)? (?:my|that|the|our)|scratch that
    (?:offer|that) is (?:withdrawn|off the table)|changed my mind|forget (?:that|my|what i)
""")
_REFUSES = _any(rf"""
    too? (?:low|high|steep|expensive|pricey|rich)|(?<!not )too (?:much|little)(?! to ask)
    (?:bit|little|pretty|quite|still|way|really|very) (?:low|high|steep)
    {_CANT} (?:really |possibly )?(?:do|go|accept|agree|take|afford|swing|support|work|part|pay|sell)
    (?:does ?n'?t|does not|won'?t|will not|would ?n'?t|not going to) (?:really )?work
    (?:not|isn'?t) {_VERY}(?:fair|acceptable|enough|possible|ok|okay|good for me)|unacceptable|unfair
    (?:i|we) (?:must |have to |respectfully )?(?:reject|decline|oppose|refuse|disagree)
    (?:do not|don'?t) (?:accept|agree|support)|no way|no,? thanks?|no can do|out of my (?:budget|price|range)
""")
_ACCEPTS = _any(rf"""
    ^(?:(?:ok|okay|yes|then|so|well|alright|great|good|sure|fine) )*(?:deal|sold|done|agreed|accepted)
    (?:have|got|it'?s|that'?s|is|like|make it) (?:yourself |ourselves |us )?a deal|deal$
    (?:i|we)(?:'ll| will| can| do| could)? (?:gladly |happily |fully )?(?:accept|agree|support|endorse)
    (?:sounds?|seems?|that'?s|thats|that is|that would be|that'?ll be|that will be) {_VERY}{_GOOD}
    sounds like a plan|{_GOOD} (?:with|by|for) (?:me|us)|fair enough|works for (?:me|us)|^works
    (?:that|this|it)(?:'ll| will| would| should| could| can)? works?(?: for| then|$)|that(?:'ll| will)? works?
    (?:i|we)(?:'ll| will| can| could| would) (?:do|take|manage|swing|live with|work with|go with) (?:that|it|this)
    let'?s do (?:it|that|this)|it'?s yours|you'?re on|make that work|count me in
""")
_WELCOMES = _any(rf"""
    ^(?:oh |well |then |hmm+ )?(?:{_GOOD}|yes|yeah|yep|yup|sure|alright|all right|awesome|cool|k|kk|fantastic)
    thanks?|see you|pleasure|enjoy
""")
_BARE_NO = re.compile(r" *(?:no|nope|nah)[ .!]*")
_SENTENCE = re.compile(r"(?:[^.!?\n]|(?<=\d)\.(?=\d))+[.!?]*")
_PAUSE = re.compile(r"[,;:]| - | but | however | though ")
_CONDITION = re.compile(r"\b(?:if|unless|otherwise|or|as long as|provided)\b")
_DENIED = re.compile(r"(?:\bnot|n't|\bdont|\bcant|\bcannot|\bnever)\b(?: [a-z']+){0,3} $")


def stance_of(text: str) -> Stance:
    """Of readable text. Its last outright word counts: "That is a bit high, but it's a deal."."""
    found = Stance.REFUSES if _BARE_NO.fullmatch(text) else Stance.NEUTRAL
    for sentence in _SENTENCE.findall(text):
        clauses = _PAUSE.split(sentence.rstrip(".!? "))
        hedged = bool(_CONDITION.search(sentence))
        for at, clause in enumerate(clauses):
            asks = "?" in sentence and at == len(clauses) - 1
            stance = _of_clause(clause.strip(), hedged=hedged, asks=asks)
            if stance is not Stance.NEUTRAL and (stance is not Stance.WELCOMES or found is Stance.NEUTRAL):
                found = found if found is Stance.QUITS and stance is Stance.REFUSES else stance
    return found


def _of_clause(clause: str, *, hedged: bool, asks: bool) -> Stance:
    if _QUITS.search(clause):
        return Stance.NEUTRAL if hedged or asks else Stance.QUITS
    if _RETRACTS.search(clause):
        return Stance.RETRACTS
    if _REFUSES.search(clause):
        return Stance.REFUSES
    if not asks and (yes := _ACCEPTS.search(clause)):
        if _DENIED.search(clause[max(0, yes.start() - 40) : yes.start()]):
            return Stance.REFUSES
        return Stance.WELCOMES if hedged else Stance.ACCEPTS
    return Stance.WELCOMES if not asks and _WELCOMES.search(clause) else Stance.NEUTRAL
