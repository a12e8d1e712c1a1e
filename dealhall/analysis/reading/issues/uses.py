"""Tells whether a line puts each of its options forward, turns it down, or only discusses it."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator
from enum import IntEnum, auto
from itertools import groupby, pairwise
from typing import NamedTuple

from dealhall.analysis.reading.issues.mentions import Mention
from dealhall.analysis.reading.issues.words import Key, stem, stems
from dealhall.analysis.reading.phrases import anywhere, either, following, leading
from dealhall.analysis.reading.stance import Stance, stance_of


class Use(IntEnum):
    """Of two for one issue, the greater is meant."""

    ASIDE = auto()  # "You asked for June."
    CHOICE = auto()  # "June or August."
    REFUSED = auto()  # "June doesn't work."
    WISH = auto()  # "I was hoping for June", "no later than June".
    PLAIN = auto()
    OFFER = auto()  # "I can do June."
    SETTLED = auto()  # "June it is."


class Said(NamedTuple):
    mention: Mention
    use: Use
    welcome: bool  # Its clause says yes.


class Uses(NamedTuple):
    said: list[Said]
    rest: str  # The line without the clauses that name an issue or an option.


_REACH = 120
_NAME = "\ufffc"  # Stands for each letter of an option, so that "no relocation" denies nothing.
_LINKS = either("""
    but|however|though|although|because|since|so|if|provided|as long as|in exchange|in return|whereas|while
    and (?:i|we|you|that|it)
""")
_END = re.compile(rf"[!?;\n]+|[.,](?!\d)| - |(?= {_LINKS}\b)")
_NOT = r"(?:not|no|never|neither|nor|cannot|cant|wont|dont|doesnt|isnt|unable|\w{1,8}n't)"
_SOON = r"(?: [a-z]+){0,2}"
_DENIED = anywhere(rf"{_NOT}|(?:reject|oppos|refus|declin)\w*|against|rule out|impossible|hard to")
_NO_DENIAL = anywhere(r"""
    why not|why don't|(?:don't|wouldn't|not) mind|no (?:problem|objection|issue)s?|not only|wouldn't it
""")
_REPLACED = leading(rf"(?:instead of|rather than|except|other than|forget|drop|give up){_SOON}")
_BOUND = leading(rf"(?:than|below|under|above|over|past|beyond|before|until|after|exceed|without){_SOON}")
_BAD = either("""
    out|impossible|unacceptable|difficult|tough|hard|steep|low|high|tight|(?<!no )(?<!not a )problem|stretch
    non-?starter|deal-?breaker|off the table|beyond|above|below|under|insufficient|unrealistic
    (?:more|less) than
""")
_FINE = either("""
    work|possible|feasible|acceptable|option|enough|do|doable|good|ok|okay|fly|happen|happening|suit|fit|cut
    meet|viable|ideal|realistic|go|something|available|fair
""")
_FAULTED = anywhere(rf"""
    (?<!not )too \w+
    (?:is|are|seems?|be) (?:(?!not |fine |ok |good )\w+ ){{0,3}}{_BAD}(?! (?:fine|fair|enough|priority))
    {_NOT} (?!problem|issue|more|less|later|earlier|mind|bad)(?:\w+ ){{0,3}}?{_FINE}
""")
_ASIDE = anywhere(r"""
    you(?:'ve| have|'re| are|'d)? (?:\w+ly )?(?:ask|want|said|mention|propos|suggest|offered|prefer)\w*
    your (?:\w+ )?(?:offer|proposal|request|ask|preference|suggestion|need|interest|desire)
    (?:another|other|competing|previous|earlier|original|initial) (?:offer|job|company|supplier|proposal)
    last (?:year|time|month)|currently|current|elsewhere|competitors?|market|average|typically
    usually|normally|originally|initially|used to|i (?:make|earn)|i know|i understand|why(?! not| don)
    you(?:'re| are) (?:offer|say|propos)ing|(?:for|appreciate) (?:offering|proposing|suggesting|the offer)
    options are|choices are|between|ranges?|whether|compared (?:to|with)
""")
_FROM = leading(rf"(?:from|than|versus|vs){_SOON}")
_NO_TERM = anywhere(r"""
    (?<!if )(?:i|we|it) (?:was|were|had)(?! (?:\w+ing|like))
    repl(?:y|ies)|respond|get back|let you know|call you
""")
_BARELY_DENIED = following(r"(?:is|does|wo|would|ca)(?:n'?t| not)(?= *(?:[.,!;]|$))")
_SMALL_TALK = anywhere("anyway|by the way|btw|i'm|i am|my")
_SUPPOSED = anywhere("if|suppose|supposing|imagine|hypothetically|maybe|perhaps|might")
_PAST = following(
    r"(?:\w+ ){0,2}(?:was|were)(?! (?:fine|ok|agreed))|currently|elsewhere|at my current|where i"
)
_WISH = anywhere("hop(?:ed|ing)|ideal(?:ly)?|prefer(?:red|ence)?|wanted|would have|would've|love|rather")
_OFFER = anywhere(r"""
    propos\w+|offer\w*|suggest\w*|counter\w*|(?:how|what) about|what if|let'?s|accept|agree|settle
    willing|make it
    (?:can|could|will|ll|would|d) (?:\w+ )?(?:do|go|take|give|live|meet|make|start|come|move)
""")
_RECAP = anywhere(r"""
    to (?:confirm|recap|summari[sz]e|sum up)|confirm(?:ing|ed)|recap|(?:final|agreed) (?:terms|agreement)
    (?<!if )(?<!once )(?<!when )(?:we|as)(?:'ve| have|'re| are)? (?:all )?(?:agreed|settled)
    so,? (?:that's|that is|we have|we're at)|(?:write|draw|writing) (?:it |that |this )?up
    (?:send|prepare|draft) (?:over |you )?the (?:contract|paperwork|letter|agreement)|see you (?:in|on)
""")
_CLOSES = following(r"""
    (?:great|deal|agreed|done|perfect|excellent|wonderful)(?= ?[,.!:-])
    (?:sounds (?:good|great)|that works(?: for me)?)(?= ?[,.!:-])
    (?:i|we) accept|(?:it's|we have|you have) a deal
""")
_OPENING = re.compile(r"\W{0,9}(?:(?:ok|okay|yes|so|then|alright)\W{1,9})?")
_IT_IS = following("it is(?! [a-z])|it is then")
_HEDGED = anywhere(
    "if|but|however|provided|as long as|instead|unless|except|only|actually|though|or|deal,? at"
)
_MOVES_ON = re.compile(rf"{_HEDGED.pattern}|\b(?:now|next|want|need|propose|suggest|counter|about)\b")
_GLUE = stems("and or nor with plus a an the of in at on for so then day date year month per budget")
_EITHER = re.compile(rf" ?(?:,? ?or{_SOON}|/|-|to|and) ?")


def uses(text: str, mentions: Iterable[Mention], cues: Container[Key]) -> Uses:
    """`cues` are the words that name issues."""
    found = sorted(mentions, key=lambda one: one.start)
    masked = _replaced(text, [one[:2] for one in found], _NAME)
    ends = [0, *(end.end() for end in _END.finditer(masked)), len(text)]
    clauses = [
        _Clause(masked, ends[at - 1], ends[at], list(named), cues)
        for at, named in groupby(found, lambda one: bisect_right(ends, one.start))
    ]
    said = list(_in_lists(masked, clauses))
    for at, (left, right) in enumerate(pairwise(list(said))):
        one, other = left.mention, right.mention
        if one.issue != other.issue or None in (one.value, other.value) or one.value == other.value:
            continue
        moves = _FROM.search(masked[max(0, one.start - 30) : one.start])
        if masked[one.end : other.start] == " over ":
            said[at + 1] = right._replace(use=Use.ASIDE)
        elif not moves and left.use > Use.REFUSED and _EITHER.fullmatch(masked, one.end, other.start):
            said[at], said[at + 1] = left._replace(use=Use.CHOICE), right._replace(use=Use.CHOICE)
    return Uses(said, _replaced(text, [(clause.start, clause.end) for clause in clauses], ","))


def _replaced(text: str, spans: Iterable[tuple[int, int]], letter: str) -> str:
    parts, at = [], 0
    for start, end in spans:
        if end > at:
            parts += [text[at:start], letter * (end - max(at, start))]
            at = end
    return "".join(parts) + text[at:]


class _Clause:
    def __init__(self, line: str, start: int, end: int, named: list[Mention], cues: Container[Key]) -> None:
        self.start, self.end, self.named = start, end, named
        self.text = line[start:end]
        self.is_list = all(
            key in _GLUE or key in cues for key in map(stem, re.findall("[a-z]{1,60}", self.text))
        )
        self.is_supposed = bool(_SUPPOSED.search(self.text))
        self.stance = stance_of(re.sub(f"{_NAME}+(?: {_NAME}+)*", "that", self.text.replace("thank", "")))
        self.uses = [
            self._use(
                line[max(start, one.start - _REACH) : one.start], line[one.end : min(end, one.end + _REACH)]
            )
            for one in named
        ]

    def _use(self, before: str, after: str) -> Use:
        if _REPLACED.search(before) and not _BOUND.search(before) and not _NO_DENIAL.search(before):
            return Use.REFUSED
        if _DENIED.search(before) and not _NO_DENIAL.search(before):
            return Use.WISH if _BOUND.search(before) else Use.REFUSED
        if _FAULTED.search(after) or _BARELY_DENIED.match(after):
            return Use.REFUSED
        aside, takes = _ASIDE.search(before), _OFFER.search(before)
        taken = self.stance is Stance.ACCEPTS or (aside and takes and takes.end() < aside.start())
        if _FROM.search(before) and (_NAME in before + after or "from" not in before):
            return Use.ASIDE
        if ((aside or _PAST.match(after)) and not taken) or (
            _NO_TERM.search(before) and not _WISH.search(before)
        ):
            return Use.ASIDE
        if _IT_IS.match(after):
            return Use.SETTLED
        return Use.OFFER if takes or taken else Use.WISH if _WISH.search(before) else Use.PLAIN


def _lists(clauses: list[_Clause]) -> list[list[_Clause]]:
    """Each with the clause that leads it, or the one that ends it."""
    runs: list[list[_Clause]] = []
    for clause in clauses:
        last = runs[-1][-1] if runs else None
        joined = last and last.end == clause.start and last.text.endswith(",")
        if joined and (clause.is_list or all(one.is_list for one in runs[-1][-9:])):
            runs[-1].append(clause)
        else:
            runs.append([clause])
    return runs


def _closes(text: str) -> bool:
    opening = _OPENING.match(text)
    return bool(opening and _CLOSES.match(text, opening.end()))


def _in_lists(line: str, clauses: list[_Clause]) -> Iterator[Said]:
    """The items of a list share its verb. After "deal", a list is a recap, and other talk is small talk."""
    recap = _RECAP.search(line)
    hedge = _MOVES_ON.search(line, recap.end()) if recap else None
    recapped = range(recap.start(), hedge.start() if hedge else len(line)) if recap else range(0)
    is_firm = not _HEDGED.search(line) and not re.match(r" ?no\b", line)
    closes = is_firm and _closes(line) and "?" not in line
    opening = line[: clauses[0].start] if closes and clauses else ""
    opens_closed, is_deal = _closes(opening), stance_of(opening) is Stance.ACCEPTS
    for run in _lists(clauses):
        head = next((clause for clause in run if not clause.is_list), run[0])
        is_series = bool(re.search(r"\b(?:and|or|nor)\b", run[-1].text))
        shared = head.uses[-1] if is_series or head.uses[-1] > Use.REFUSED else Use.PLAIN
        settled = (
            (opens_closed and head.is_list)
            or (closes and _closes(head.text))
            or run[-1].uses[-1] is Use.SETTLED
        )
        chat = is_deal and bool(_SMALL_TALK.search(head.text))
        for clause in run:
            for one, use in zip(clause.named, clause.uses, strict=True):
                use = shared if clause.is_list and clause is not head and use is Use.PLAIN else use
                if use >= Use.PLAIN and (settled or one.start in recapped):
                    use = Use.SETTLED
                elif use is Use.PLAIN and chat:
                    use = Use.ASIDE
                if use is Use.SETTLED and (
                    run[-1].text.endswith("?") or not (is_firm or one.start in recapped)
                ):
                    use = Use.OFFER
                mention = one._replace(sure=False) if clause.is_supposed else one
                yield Said(mention, use, head.stance in (Stance.ACCEPTS, Stance.WELCOMES))
