"""Hears one line: who is to get each amount that it mentions, and whether it accepts or refuses."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from dealhall.analysis.reading.amounts import Kind, Mention, mentions
from dealhall.analysis.reading.lexicon import Tag
from dealhall.analysis.reading.stance import Stance, stance_of
from dealhall.analysis.reading.words import Word

_VERBS = frozenset({Tag.TAKE, Tag.HAVE, Tag.WANT, Tag.DO, Tag.GIVE, Tag.SPLIT})
_END = Word(Tag.STOP)


class Claim(NamedTuple):
    owner: int | None
    """The side that gets it, where the words say so."""
    item: int | None
    kind: Kind
    count: int
    sentence: int
    wish: bool
    """Put as a need, rather than as terms."""


@dataclass
class Turn:
    side: int
    claims: list[Claim] = field(default_factory=list)
    stance: Stance = Stance.NEUTRAL
    cues: set[Tag] = field(default_factory=set)
    """The kinds of word in the sentences that made claims."""
    tags: set[Tag] = field(default_factory=set)
    topic: int | None = None
    asks: bool = False


@dataclass
class _Clause:
    subject: int | None = None
    verb: Tag | None = None
    owner: int | None = None
    negated: bool = False
    idle: bool = False
    shared: bool = False
    excepting: bool = False
    found: list[Mention] = field(default_factory=list)
    comma: int = 0
    joint: int = 0
    gap: int = 0


class _Parser:
    def __init__(self, turn: Turn, counts: tuple[int, ...]) -> None:
        self.turn, self.counts = turn, counts
        self.me, self.you = turn.side, 1 - turn.side
        self.clause = _Clause()
        self.sentence = 0
        self.alternative = False

    def close(self, following: _Clause | None = None) -> None:
        clause, self.clause = self.clause, following or _Clause()
        if clause.idle or (clause.negated and clause.verb is not Tag.GIVE):
            return
        owner = clause.owner
        if clause.negated:
            if owner != self.you:
                return
            owner = self.me
        if clause.verb is None and owner is None:
            owner = clause.subject
        wish = clause.verb is Tag.WANT or clause.negated
        for item, kind, count in clause.found:
            if clause.negated and kind is Kind.EXACT and item is not None and self.counts[item] > 1:
                continue
            if clause.shared and kind in (Kind.PLURAL, Kind.BARE, Kind.OTHER):
                kind = Kind.HALF
            self.turn.claims.append(Claim(owner, item, kind, count, self.sentence, wish))

    def cut(self, at: int) -> None:
        """Leaves the mentions from a position on to a clause of their own."""
        found = self.clause.found
        self.clause.found = found[:at]
        self.close(_Clause(found=found[at:]))

    def assign(self, owner: int) -> None:
        """An owner named after the amounts: "two hats for you"."""
        clause = self.clause
        if not clause.found:
            if clause.verb is None:
                clause.owner = owner
            return
        if clause.owner not in (None, owner) and (at := clause.comma or clause.joint):
            self.cut(at)
        self.clause.owner = owner
        self.close()

    def person(self, side: int, word: Word, before: Tag, after: Tag) -> None:
        clause = self.clause
        if before is Tag.GIVE:
            clause.owner = side
        elif before in (Tag.FOR, Tag.TO) and after not in _VERBS:
            if clause.gap <= 2:
                self.assign(side)
        elif word.tag is Tag.WE and clause.subject is None and after is Tag.DO:
            self.close()
        else:
            self.close(_Clause(side, idle=clause.idle and not clause.found and clause.gap == 0))

    def verb(self, word: Word, before: Tag) -> None:
        clause = self.clause
        if clause.found:
            if before is Tag.TO and word.tag is not Tag.GIVE:
                self.close(_Clause(clause.subject, idle=True))
                return
            self.close(_Clause(clause.subject, negated=before is Tag.NOT))
            clause = self.clause
        subject = clause.subject
        if word.tag is Tag.DO:
            clause.verb = clause.verb or Tag.DO
            return
        if word.tag is Tag.SPLIT:
            clause.shared = True
        elif word.tag is Tag.GIVE:
            clause.owner = self.you if subject is None else 1 - subject
        elif subject is None:
            clause.owner = self.me if word.tag is Tag.WANT or word.text.startswith("get") else self.you
        else:
            clause.owner = subject
        clause.verb = word.tag

    def mention(self, mention: Mention, before: Tag, after: Tag) -> None:
        clause = self.clause
        if mention.item is not None:
            self.turn.topic = mention.item
        elif mention.kind not in (Kind.REST, Kind.EACH):
            if after is Tag.WORD and clause.verb is None:
                return
            mention = mention._replace(item=self.turn.topic)
        if before is Tag.OR and clause.found:
            return
        if clause.found and clause.gap > 2:
            self.close()
            clause = self.clause
        if clause.excepting and clause.owner is not None:
            self.close(_Clause(owner=1 - clause.owner))
            clause = self.clause
        clause.found.append(mention)
        clause.gap = 0

    def word(self, word: Word, before: Tag, after: Tag) -> None:
        clause, tag = self.clause, word.tag
        if tag in (Tag.SELF, Tag.ME, Tag.WE, Tag.YOU):
            self.person(self.you if tag is Tag.YOU else self.me, word, before, after)
        elif tag in _VERBS:
            self.verb(word, before)
        elif tag in (Tag.MINE, Tag.YOURS):
            self.assign(self.me if tag is Tag.MINE else self.you)
        elif tag is Tag.FOR and after is Tag.ITEM and clause.found:
            giver = self.you if clause.owner is None else clause.owner
            clause.owner = giver
            self.close(_Clause(owner=1 - giver, negated=clause.negated, idle=clause.idle))
        elif tag is Tag.EXCEPT or (tag is Tag.BUT and after is Tag.ITEM and before is Tag.ITEM):
            clause.excepting = True
        elif tag is Tag.NOT:
            if clause.found and (clause.verb or clause.owner is not None):
                self.close(_Clause(clause.subject))
            self.clause.negated = True
        elif tag is Tag.WITHOUT:
            self.close(_Clause(owner=self.me, idle=not clause.negated))
        elif tag is Tag.VALUE:
            if clause.found and clause.verb not in (None, Tag.DO) and (clause.comma or clause.gap < 9):
                self.cut(clause.comma or len(clause.found))
            self.clause.idle = True
        elif tag is Tag.ASIDE:
            self.close(_Clause(idle=True))
        elif tag in (Tag.BUT, Tag.IF, Tag.SUGGEST):
            self.close(_Clause(clause.subject if tag is Tag.BUT else None))
        elif tag is Tag.COMMA:
            if clause.negated or clause.idle or not clause.found:
                self.close(
                    clause
                    if clause.owner is not None
                    and not clause.found
                    and not (clause.negated or clause.idle)
                    and after is Tag.ITEM
                    and before is not Tag.WORD
                    else None
                )
            else:
                clause.comma = len(clause.found)
        elif tag is Tag.AND:
            clause.joint = len(clause.found)
        elif tag is Tag.EACH:
            clause.shared = True
        else:
            clause.gap += 1

    def read(self, sentence: list[Word]) -> None:
        parts = mentions(sentence, self.counts)
        tags = [Tag.STOP, *(part.tag if isinstance(part, Word) else Tag.ITEM for part in parts), Tag.STOP]
        made = len(self.turn.claims)
        for before, part, after in zip(tags, parts, tags[2:], strict=False):
            if isinstance(part, Mention):
                self.mention(part, before, after)
            else:
                self.word(part, before, after)
        self.close()
        self.sentence += 1
        self.turn.tags.update(tags)
        if len(self.turn.claims) > made:
            self.turn.cues.update(tags)


def hear(sentences: Iterable[list[Word]], side: int, counts: tuple[int, ...]) -> Turn:
    turn = Turn(side)
    parser = _Parser(turn, counts)
    for sentence in sentences:
        parser.read(sentence)
        turn.stance = max(turn.stance, stance_of(sentence))
        turn.asks = sentence[-1].tag is Tag.ASK
    return turn
