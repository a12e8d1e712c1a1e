"""Hears one line: who is to get each amount that it mentions."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from dealhall.analysis.reading.items.amounts import AmountKind, Mention, mentions
from dealhall.analysis.reading.items.clauses import Clause, Voices, clauses
from dealhall.analysis.reading.items.lexicon import Tag, Word
from dealhall.analysis.reading.stance import Stance

_PAST = "took kept bought had got gave wanted needed offered said asked proposed suggested mentioned"
_SUMMING_UP = frozenset({"so", "confirm", "confirming", "recap", "summarize", "summarise"})
_HANDING = frozenset({Tag.TAKE, Tag.GIVE, Tag.WANT, Tag.FOR, Tag.MINE, Tag.YOURS, Tag.SELF})
_RECALLING = frozenset(_PAST.split())


class Claim(NamedTuple):
    owner: int | None
    """The side that gets it, where the words say so."""
    item: int | None
    kind: AmountKind
    amount: int
    implied: bool
    """Its item is the one last talked of."""
    firm: bool
    """Clear enough to change the terms, which "I need some water" is not."""
    sentence: int
    start: int
    end: int
    in_return: bool
    """Without an owner, it goes the opposite way to the others that have none."""


@dataclass
class Turn:
    side: int
    stance: Stance
    claims: list[Claim] = field(default_factory=list)
    tags: set[Tag] = field(default_factory=set)
    cues: set[Tag] = field(default_factory=set)
    """The tags of those sentences that made claims."""
    topic: int | None = None
    closes: bool = False
    """It says "deal" or "thanks"."""
    miscounts: bool = False
    """It speaks in the plural of an item of which there is one."""
    punctuated: bool = False
    moderates: bool = False
    """It is a third party's, and `side` is only the first that it names."""
    narrows: bool = False
    """It says "just" or "only", and so may give up what it leaves out."""
    settles: bool = False
    """It says "deal" or "agreed"."""
    sums_up: bool = False
    """It gives its amounts as those already agreed: "So I get two"."""
    in_doubt: bool = False
    """It may be telling what was said before, or an owner was taken from the list before."""


def _meant(clause: Clause, voices: Voices, counts: tuple[int, ...], terse: bool) -> list[Mention]:
    """A denial proposes nothing, except that to refuse to give an item away is to claim it."""
    if clause.idle:
        return []
    if clause.negated:
        if clause.verb is not Tag.GIVE or clause.owner != voices.you:
            return []
        return [
            m for m in clause.found if m.kind is not AmountKind.EXACT or m.item is None or counts[m.item] == 1
        ]
    if clause.owner is clause.subject is clause.hint is None and not terse:
        return [m for m in clause.found if not m.implied] if clause.numbered else []
    return clause.found


def _lists_the_pool(claims: list[Claim], counts: tuple[int, ...]) -> bool:
    """As in "We have three hats and a ball to divide"."""
    listed = {claim.item: claim.amount for claim in claims if claim.kind is AmountKind.EXACT}
    return len(counts) > 1 and listed == dict(enumerate(counts)) and len({c.owner for c in claims}) == 1


def turn_of(sentences: Iterable[list[Word]], voices: Voices, stance: Stance, counts: tuple[int, ...]) -> Turn:
    side = voices.me
    turn = Turn(side, stance)
    for number, sentence in enumerate(sentences):
        parts = mentions(sentence, counts)
        tags = [part.tag if isinstance(part, Word) else Tag.ITEM for part in parts]
        terse = tags.count(Tag.WORD) <= 1 and len(tags) < 8 and Tag.WANT not in tags
        found, turn.topic = clauses(parts, tags, voices, turn.topic, terse)
        made = len(turn.claims)
        for clause in found:
            owner = side if clause.negated else clause.owner
            if owner is None and clause.verb is None:
                owner = clause.hint if clause.subject is None else clause.subject
                turn.in_doubt |= clause.hint is not None
            hands_over = clause.verb in (Tag.TAKE, Tag.GIVE) or (clause.verb is Tag.HAVE and owner != side)
            for item, kind, count, implied, start, end in _meant(clause, voices, counts, terse):
                if clause.shared and kind in (AmountKind.PLURAL, AmountKind.BARE, AmountKind.OTHER):
                    kind = AmountKind.HALF
                firm = (
                    terse or (hands_over and count != 1)
                    if kind is AmountKind.BARE
                    else kind is not AmountKind.VAGUE
                )
                turn.claims.append(
                    Claim(owner, item, kind, count, implied, firm, number, start, end, clause.in_return)
                )
        if _HANDING.isdisjoint(tags) and _lists_the_pool(turn.claims[made:], counts):
            del turn.claims[made:]
        turn.closes |= any(word.tag is Tag.DEAL or word.text.startswith("thank") for word in sentence)
        unconditional = sentence[:3] if len(turn.claims) > made else sentence
        turn.settles |= any(word.text in ("deal", "agreed") for word in unconditional)
        turn.miscounts |= any(word.plural and counts[word.value] == 1 for word in sentence)
        turn.punctuated = bool(sentence[-1].text)
        turn.tags.update(tags)
        if len(turn.claims) > made:
            turn.sums_up |= any(word.text in _SUMMING_UP for word in sentence[:3])
            turn.in_doubt |= any(word.text in _RECALLING for word in sentence)
            turn.cues.update(tags, [Tag.ALSO] if tags[0] is Tag.AND else [])
    return turn
