"""Parts a sentence into clauses, each with the amounts that it mentions and the side that gets them."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from dealhall.analysis.reading.items.amounts import AmountKind, Mention
from dealhall.analysis.reading.items.lexicon import Tag, Word

_VERBS = (Tag.TAKE, Tag.HAVE, Tag.WANT, Tag.DO, Tag.GIVE, Tag.SPLIT)
_PERSONS = (Tag.SELF, Tag.ME, Tag.WE, Tag.YOU, Tag.SEAT)
_PAUSES = (Tag.COMMA, Tag.AND, Tag.STOP, Tag.ASK)


NOBODY = -1
"""In place of a side that the words point to without telling which, as "you" does among three."""


class Voices(NamedTuple):
    """The sides that "I" and "you" stand for."""

    me: int
    you: int

    def facing(self, side: int) -> int:
        """The one that a side gives to, or trades with."""
        return NOBODY if side not in self or side == NOBODY else self.me if side == self.you else self.you


@dataclass(slots=True)
class Clause:
    subject: int | None = None
    verb: Tag | None = None
    owner: int | None = None
    hint: int | None = None
    """The owner of the list that it may go on with: "a hat for me, and two books"."""
    negated: bool = False
    idle: bool = False
    """It values, explains or wonders, and so proposes nothing."""
    shared: bool = False
    in_return: bool = False
    """It is the second half of "this for that", where neither has an owner."""
    excepting: bool = False
    alternative: bool = False
    """It has gone on to a second choice, which is not read."""
    found: list[Mention] = field(default_factory=list)
    comma: int = 0
    """How many mentions came before the last comma."""
    joint: int = 0
    """How many came before the last "and"."""
    gap: int = 0
    """Words since the last verb or mention."""

    @property
    def numbered(self) -> bool:
        return any(mention.kind is AmountKind.EXACT for mention in self.found)


class _Parser:
    """Sees one word at a time, with the tags before and after it."""

    def __init__(self, voices: Voices, topic: int | None, terse: bool) -> None:
        self.voices = voices
        self.topic, self.terse = topic, terse
        self.clause = Clause()
        self.done: list[Clause] = []
        self.outer = Clause()  # The one that a remark in brackets broke into.

    def close(self, following: Clause | None = None) -> Clause:
        if self.clause.found:
            self.done.append(self.clause)
        self.clause = following or Clause()
        return self.clause

    def cut(self, at: int) -> Clause:
        """Moves the mentions from a position on into a clause of their own."""
        found = self.clause.found
        self.clause.found = found[:at]
        return self.close(Clause(found=found[at:]))

    def assign(self, owner: int) -> None:
        """An owner that is named without a verb: "two hats for you", "for me, two hats"."""
        clause = self.clause
        if clause.found:
            if clause.owner not in (None, owner) and (at := clause.comma or clause.joint):
                clause = self.cut(at)
            clause.owner = owner
            self.close(Clause(hint=owner))
        elif clause.verb is None:
            clause.owner = owner

    def person(self, word: Word, before: Tag, after: Tag) -> None:
        clause = self.clause
        side = (
            word.value if word.tag is Tag.SEAT else self.voices.you if word.tag is Tag.YOU else self.voices.me
        )
        if before is Tag.GIVE:
            clause.owner, clause.gap = side, 0
        elif before in (Tag.FOR, Tag.TO) and after not in _VERBS and (after is not Tag.TO or clause.found):
            if after is Tag.ITEM and 0 < len(clause.found) == max(clause.joint, clause.comma):
                self.close(Clause(owner=side))  # "..., and for you two hats".
            elif clause.gap <= 2:
                self.assign(side)
        elif before is Tag.ITEM and after in _PAUSES and clause.owner is clause.subject is None:
            self.assign(side)
        elif word.tag is Tag.WE and clause.subject is None and after is Tag.DO:
            self.close()
        else:
            self.close(Clause(side, idle=clause.idle and not clause.found and clause.gap == 0))

    def verb(self, word: Word, before: Tag) -> None:
        clause = self.clause
        if clause.found:
            purpose = before is Tag.TO and word.tag is not Tag.GIVE
            clause = self.close(Clause(clause.subject, idle=purpose))
        clause.gap = 0
        if word.tag is Tag.DO:
            clause.verb = clause.verb or Tag.DO
            return
        if word.tag is Tag.SPLIT:
            clause.shared, clause.owner = True, self.voices.me
        elif word.tag is Tag.GIVE:
            clause.owner = self.voices.you if clause.subject is None else self.voices.facing(clause.subject)
        elif clause.subject is not None:
            clause.owner = clause.subject
        else:
            command = word.tag is not Tag.WANT and word.text in ("take", "keep", "have", "grab", "buy")
            clause.owner = self.voices.me if not command or before is Tag.TO else self.voices.you
        clause.verb = word.tag

    def mention(self, mention: Mention, before: Tag, after: Tag) -> None:
        clause = self.clause
        if mention.item is not None:
            self.topic = mention.item
        elif mention.kind not in (AmountKind.REST, AmountKind.EACH):
            if after is Tag.WORD or (mention.kind is AmountKind.PLURAL and clause.verb is None):
                return
            mention = mention._replace(item=self.topic, implied=True)
        if clause.found:
            if before is Tag.OR or clause.alternative:
                clause.alternative = (before is Tag.OR and len(clause.found) > 1) or clause.alternative
                return
            is_none = mention.kind is AmountKind.EXACT and not mention.amount  # "The mugs but no lamp".
            if clause.excepting and clause.owner is not None and not is_none:
                clause = self.close(
                    Clause(owner=self.voices.facing(clause.owner), negated=clause.negated, idle=clause.idle)
                )
            elif clause.gap > 2 or (mention.kind is AmountKind.REST and before is not Tag.AND):
                clause = self.close()
        elif (
            clause.verb and not clause.negated and clause.gap > (4 if mention.kind is AmountKind.EXACT else 2)
        ):
            clause = self.close()
        elif (
            not clause.verb
            and clause.subject is not None
            and clause.gap > 1
            and mention.kind is AmountKind.REST
        ):
            clause = self.close()  # "I can figure the rest out".
        clause.found.append(mention)
        clause.gap = 0

    def comma(self, before: Tag, after: Tag) -> None:
        clause = self.clause
        if clause.negated or clause.idle:
            self.close()
        elif clause.found:
            clause.comma = len(clause.found)
        elif clause.hint is not None and after is Tag.ITEM and not clause.gap:
            return
        elif clause.owner is None or after is not Tag.ITEM or before is Tag.WORD:
            self.close()

    def remark(self, word: Word, before: Tag, after: Tag) -> None:
        """Where a sentence turns to what things are worth, a proposal before that point still counts."""
        clause = self.clause
        if clause.idle:
            return
        if word.tag is Tag.VALUE:
            if clause.found and clause.verb not in (None, Tag.DO):
                clause = self.cut(clause.comma or len(clause.found))
            clause.idle = True
        elif before is Tag.ITEM and after not in (Tag.MINE, Tag.YOURS, Tag.YES, Tag.FOR):
            last = clause.comma or len(clause.found) - 1
            clause = self.cut(last if clause.verb else clause.comma if clause.subject is not None else 0)
            clause.idle = after is Tag.ITEM or not (self.terse and clause.numbered)
        elif after is Tag.ITEM and clause.found:
            self.close(Clause(idle=True))

    def word(self, word: Word, before: Tag, after: Tag) -> None:
        clause, tag = self.clause, word.tag
        if tag is Tag.WORD:
            clause.gap += 1
        elif tag in _PERSONS:
            self.person(word, before, after)
        elif tag is Tag.CALLED:
            self.voices = self.voices._replace(
                you=self.voices.you if word.value == self.voices.me else word.value
            )
        elif tag is Tag.OPEN:
            self.outer = Clause(
                clause.subject, clause.verb, clause.owner, negated=clause.negated, idle=clause.idle
            )
        elif tag is Tag.CLOSE:
            self.close(replace(self.outer, found=[]))
        elif tag in _VERBS:
            self.verb(word, before)
        elif tag in (Tag.MINE, Tag.YOURS):
            self.assign(self.voices.me if tag is Tag.MINE else self.voices.you)
        elif tag is Tag.FOR and after is Tag.ITEM and clause.found:
            if clause.owner is None and not (clause.negated or clause.idle):
                self.close(Clause(in_return=True))
                return
            clause.owner = self.voices.you if clause.owner is None else clause.owner
            self.close(
                Clause(owner=self.voices.facing(clause.owner), negated=clause.negated, idle=clause.idle)
            )
        elif tag is Tag.EXCEPT or (tag is Tag.BUT and before is after is Tag.ITEM):
            clause.excepting = True
        elif tag is Tag.NOT:
            if clause.found and (clause.verb or clause.owner is not None):
                clause = self.close(Clause(clause.subject))
            clause.negated = True
        elif tag is Tag.WITHOUT:
            self.close(Clause(owner=self.voices.me, idle=not clause.negated))
        elif tag in (Tag.VALUE, Tag.BE):
            self.remark(word, before, after)
        elif tag is Tag.ASIDE:
            self.close(Clause(idle=True))
        elif tag in (Tag.BUT, Tag.IF, Tag.THEN, Tag.SUGGEST):
            self.close(Clause(clause.subject if tag is Tag.BUT else None))
        elif tag is Tag.COMMA:
            self.comma(before, after)
        elif tag is Tag.AND:
            clause.joint = len(clause.found)
        elif tag is Tag.EACH:
            clause.shared = True
        elif tag is Tag.THEM and before in (Tag.TAKE, Tag.HAVE) and clause.owner == self.voices.you:
            self.mention(Mention(None, AmountKind.BARE, start=word.start, end=word.end), before, after)
        else:
            clause.gap += 1


def clauses(
    parts: list[Word | Mention], tags: list[Tag], voices: Voices, topic: int | None, terse: bool
) -> tuple[list[Clause], int | None]:
    """Also gives the item last named, which is the one that a bare number refers to."""
    parser = _Parser(voices, topic, terse)
    for before, part, after in zip([Tag.STOP, *tags], parts, [*tags[1:], Tag.STOP], strict=False):
        if isinstance(part, Mention):
            parser.mention(part, before, after)
        else:
            parser.word(part, before, after)
    parser.close()
    return parser.done, parser.topic
