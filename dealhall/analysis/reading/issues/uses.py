"""Tells whether a line puts each of its options forward, turns it down, or only discusses it."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from enum import IntEnum, auto
from itertools import groupby, pairwise
from typing import NamedTuple

from dealhall.analysis.reading.issues.mentions import Mention
from dealhall.analysis.reading.phrases import anywhere, either, following, leading
from dealhall.analysis.reading.stance import Stance, stance_of


class Use(IntEnum):
    """Of two for one issue, the greater is meant."""

    ASIDE = auto()  # "You asked for June."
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
    you(?:'ve| have|'re| are|'d)? (?:\w+ly )?(?:ask|want|said|mention|propos|suggest|offered|prefer|request)\w*
    your (?:\w+ )?(?:offer|proposal|request|ask|preference|suggestion|need|interest|desire)
    (?:another|other|competing|previous|earlier|original|initial) (?:offer|job|company|supplier|proposal)
    last (?:year|time|month)|currently|current|elsewhere|competitors?|market|average|typically
    usually|normally|originally|initially|used to|i (?:make|earn)|i know|i understand|why(?! not| don)
    options are|choices are|between|ranges?|whether|compared (?:to|with)
""")
_FROM = leading(rf"(?:from|than|versus|vs){_SOON}")
_OVER = re.compile(rf"{_NAME} over $")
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
    (?:send|prepare|draft) (?:over |you )?the (?:contract|paperwork|letter|agreement)|see you|glad we
""")
_CLOSES = following(r"""
    \W*(?:(?:ok|okay|yes|so|then)\W+)?(?:great|deal|agreed|done|perfect|excellent|wonderful)(?= *[,.!:-])
    \W*(?:(?:i|we) accept|(?:it's|we have) a deal)
""")
_IT_IS = following("it is(?! [a-z])|it is then")
_HEDGED = anywhere("if|but|however|provided|as long as|instead|unless|except|only|actually|though")
_GLUE = anywhere("and|or|nor|with|plus|an?|the|of|in|at|on|for|then|days?|date|year|budget")
_EITHER = re.compile(rf" ?(?:,? ?or{_SOON}|/|-|to|and) ?")


def uses(text: str, mentions: Iterable[Mention]) -> Uses:
    found = sorted(mentions, key=lambda one: one.start)
    masked = _replaced(text, [one[:2] for one in found], _NAME)
    ends = [0, *(end.end() for end in _END.finditer(masked)), len(text)]
    clauses = [
        _Clause(masked, ends[at - 1], ends[at], list(named))
        for at, named in groupby(found, lambda one: bisect_right(ends, one.start))
    ]
    said = list(_in_lists(masked, clauses))
    for at, (left, right) in enumerate(pairwise(list(said))):
        one, other = left.mention, right.mention
        rivals = (
            one.issue == other.issue and None not in (one.value, other.value) and one.value != other.value
        )
        moves = _FROM.search(masked[max(0, one.start - 30) : one.start])
        if (
            rivals
            and not moves
            and _EITHER.fullmatch(masked, one.end, other.start)
            and left.use > Use.REFUSED
        ):
            said[at], said[at + 1] = left._replace(use=Use.ASIDE), right._replace(use=Use.ASIDE)
    return Uses(said, _replaced(text, [(clause.start, clause.end) for clause in clauses], ","))


def _replaced(text: str, spans: Iterable[tuple[int, int]], letter: str) -> str:
    parts, at = [], 0
    for start, end in spans:
        if end > at:
            parts += [text[at:start], letter * (end - max(at, start))]
            at = end
    return "".join(parts) + text[at:]


class _Clause:
    def __init__(self, line: str, start: int, end: int, named: list[Mention]) -> None:
        self.start, self.end, self.named = start, end, named
        self.text = line[start:end]
        self.is_list = not re.search("[a-z]", _GLUE.sub("", self.text))
        self.stance = stance_of(re.sub(f"{_NAME}+(?: {_NAME}+)*", "that", self.text))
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
        if _FAULTED.search(after):
            return Use.REFUSED
        aside, takes = _ASIDE.search(before), _OFFER.search(before)
        taken = self.stance is Stance.ACCEPTS or (aside and takes and takes.start() < aside.start())
        if _OVER.search(before) or (
            _FROM.search(before) and (_NAME in before + after or "from" not in before)
        ):
            return Use.ASIDE
        if (aside or _PAST.match(after)) and not taken:
            return Use.ASIDE
        if _IT_IS.match(after):
            return Use.SETTLED
        return Use.OFFER if takes or taken else Use.WISH if _WISH.search(before) else Use.PLAIN


def _in_lists(line: str, clauses: list[_Clause]) -> Iterator[Said]:
    """The items of a list share the verb that leads it, or the one that ends it."""
    runs: list[list[_Clause]] = []
    for clause in clauses:
        last = runs[-1][-1] if runs else None
        joined = last and last.end == clause.start and last.text.endswith(",")
        if last and joined and (clause.is_list or all(one.is_list for one in runs[-1][-9:])):
            runs[-1].append(clause)
        else:
            runs.append([clause])
    recap = _RECAP.search(line)
    closes = _CLOSES.match(line) and not _HEDGED.search(line) and "?" not in line
    hedge = _HEDGED.search(line, recap.end()) if recap else None
    for run in runs:
        head = next((clause for clause in run if not clause.is_list), run[0])
        is_series = bool(re.search(r"\b(?:and|or|nor)\b", run[-1].text))
        shared = head.uses[-1] if is_series or head.uses[-1] > Use.REFUSED else Use.PLAIN
        for clause in run:
            for one, use in zip(clause.named, clause.uses, strict=True):
                use = shared if clause.is_list and clause is not head and use is Use.PLAIN else use
                recapped = recap and recap.start() < one.start < (hedge.start() if hedge else len(line))
                if use >= Use.PLAIN and (recapped or (closes and (head.is_list or _CLOSES.match(head.text)))):
                    use = Use.SETTLED
                if use is Use.PLAIN and any(_IT_IS.match(line, last.end) for last in run[-1].named[-1:]):
                    use = Use.SETTLED
                yield Said(one, use, head.stance in (Stance.ACCEPTS, Stance.WELCOMES))
