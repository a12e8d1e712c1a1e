"""Hears how three or more sides divide items. It reads only what leaves no doubt about who gets what."""

from collections.abc import Iterator, Mapping, Sequence

from dealhall.analysis.reading.follower import Follower, Heard, Proposal
from dealhall.analysis.reading.items.amounts import AmountKind
from dealhall.analysis.reading.items.claims import Claim, Turn, turn_of
from dealhall.analysis.reading.items.clauses import NOBODY, Voices
from dealhall.analysis.reading.items.lexicon import Tag
from dealhall.analysis.reading.items.names import names_for
from dealhall.analysis.reading.items.words import seat_names, sentences
from dealhall.analysis.reading.stance import Stance, stance_of
from dealhall.analysis.reading.steps import Line, Mark, Unread
from dealhall.analysis.reading.subject import Subject
from dealhall.protocol.shapes import Terms

MOST_SEATS = 20
_RISK = 0.05  # About that of plain terms between two. No corpus of groups was at hand to check it on.
_COUNTED = (AmountKind.EXACT, AmountKind.PLURAL, AmountKind.BARE)
_DOUBTFUL = frozenset({Tag.EACH, Tag.SPLIT, Tag.OR, Tag.EXCEPT, Tag.ALSO})

Stated = dict[int, dict[int, int]]  # By side, then by item.


class GroupSplit(Subject):
    """A deal gives every item away, and is backed by all who have asked for anything or been offered it."""

    def __init__(self, parties: Sequence[str], items: Mapping[str, int], *, whole: bool = True) -> None:
        self._seats, self._items, self._counts = list(parties), tuple(items), tuple(items.values())
        self._whole = whole
        self._names = names_for(self._items)
        self._seat_names = seat_names(parties, self._names)
        self._stated: Stated = {}
        self._heir: int | None = None  # Who gets the rest.
        self._concerned: set[str] = set()
        self._lost_track = False

    def can_follow(self, speakers: int) -> bool:
        return self._whole and len(self._seats) <= MOST_SEATS

    def hear(self, line: Line, so_far: Follower) -> Heard:
        side = self._seats.index(line.seat) if line.seat in self._seats else NOBODY
        said = sentences(line.text, self._names, self._seat_names)
        stance = Stance.NEUTRAL if side == NOBODY else stance_of(line.text)
        turn = turn_of(said, Voices(side, NOBODY), stance, self._counts)
        heard = [claim for claim in turn.claims if claim.item is not None or not claim.implied]
        if side != NOBODY and (stance is Stance.REFUSES or any(c.owner in (side, None) for c in heard)):
            self._concerned.add(line.seat)
        claims = [claim for claim in heard if claim.firm]
        if not claims or stance is Stance.QUITS:
            left_out = bool(so_far.deal and line.seat not in so_far.deal.backers)
            return Heard(stance, reopens=left_out and stance is Stance.REFUSES)
        self._lost_track = not self._take_in(turn, claims)
        if self._lost_track:
            self._stated, self._heir, self.unread = {}, None, Unread.MORE_SPEAKERS
            return Heard(reopens=True)
        terms = self._terms()
        self._concerned.update(seat for seat, share in terms.items() if any(share.values()))
        return Heard(
            stance,
            terms,
            tuple(self._marks(claims, terms)),
            outright=not turn.in_doubt and not turn.cues & {Tag.IF, Tag.NOT},
            reopens=bool(so_far.deal and so_far.deal.terms != terms),
        )

    def ratifies(self, proposal: Proposal) -> bool:
        given = tuple(sum(share[item] for share in proposal.terms.values()) for item in self._items)
        return given == self._counts and not self._lost_track and proposal.backers.keys() >= self._concerned

    def risk(self, talk: Follower) -> float:
        return _RISK

    def _take_in(self, turn: Turn, claims: list[Claim]) -> bool:
        """A line replaces the shares that it speaks of, and any amounts that it leaves no room for."""
        new: Stated = {}
        heirs: set[int] = set()
        taken = [0] * len(self._counts)
        for claim in claims:
            if claim.owner is None or claim.owner == NOBODY:
                return False
            share = new.setdefault(claim.owner, {})
            if claim.kind is AmountKind.REST:
                heirs.add(claim.owner)
            elif claim.kind is not AmountKind.EACH or claim.amount:  # "Nothing" is an empty share.
                amount = self._amount(claim, taken)
                if claim.item is None or amount is None or claim.item in share:
                    return False
                share[claim.item] = amount
                taken[claim.item] += amount
        if turn.cues & _DOUBTFUL or len(heirs) > 1 or any(map(int.__gt__, taken, self._counts)):
            return False
        kept = {side: share for side, share in self._stated.items() if side not in new}
        for item, total in enumerate(self._counts):
            if taken[item] + sum(share.get(item, 0) for share in kept.values()) > total:
                kept = {side: share | {item: 0} for side, share in kept.items()}
        self._stated = kept | new
        self._heir = heirs.pop() if heirs else None if self._heir in new else self._heir
        return True

    def _amount(self, claim: Claim, taken: list[int]) -> int | None:
        if claim.item is None or (claim.implied and claim.kind is not AmountKind.EXACT):
            return None
        if claim.kind is AmountKind.OTHER and taken[claim.item]:
            return self._counts[claim.item] - taken[claim.item]
        return claim.amount if claim.kind in _COUNTED else None

    def _terms(self) -> Terms:
        shares = [
            [self._stated.get(side, {}).get(item, 0) for item in range(len(self._items))]
            for side in range(len(self._seats))
        ]
        if self._heir is not None:
            for item, total in enumerate(self._counts):
                shares[self._heir][item] += total - sum(share[item] for share in shares)
        return {
            seat: dict(zip(self._items, share, strict=True))
            for seat, share in zip(self._seats, shares, strict=True)
        }

    def _marks(self, claims: list[Claim], terms: Terms) -> Iterator[Mark]:
        for claim in claims:
            seat = self._seats[claim.owner or 0]
            items = self._items if claim.item is None else [self._items[claim.item]]
            yield Mark(claim.start, claim.end, {seat: {item: terms[seat][item] for item in items}})
