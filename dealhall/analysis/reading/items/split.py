"""Hears how two sides divide items, or what each buys from one supply."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile

from dealhall.analysis.reading.follower import Follower, Heard, Proposal
from dealhall.analysis.reading.items.amounts import AmountKind
from dealhall.analysis.reading.items.claims import Claim, Turn, turn_of
from dealhall.analysis.reading.items.clauses import NOBODY, Voices
from dealhall.analysis.reading.items.lexicon import Tag
from dealhall.analysis.reading.items.names import names_for
from dealhall.analysis.reading.items.offers import Pool, offer_of
from dealhall.analysis.reading.items.plans import Plan, bought, divided
from dealhall.analysis.reading.items.risk import RISK_OF_AN_OPEN_OFFER, History, risk_of
from dealhall.analysis.reading.items.words import seat_names, sentences
from dealhall.analysis.reading.stance import Stance, closes_first, stance_of
from dealhall.analysis.reading.steps import Line, Mark, Outcome
from dealhall.analysis.reading.subject import Subject
from dealhall.protocol.shapes import Terms

_AGREES = (Stance.ACCEPTS, Stance.WELCOMES)
_OBJECTS = frozenset({Tag.NOT, Tag.NO, Tag.REFUSE, Tag.WANT, Tag.VALUE})
_SOFTENS = frozenset({Tag.YES, Tag.DEAL})
_ONLY = re.compile(r"\b(?:just|only)\b")
_BARGAINS = frozenset({Tag.ASK, Tag.IF, Tag.BUT, Tag.SUGGEST, Tag.ALSO})


class Split(Subject):
    """`parties` are the two that get something. Any other seat is a moderator, who can only suggest."""

    def __init__(self, parties: Sequence[str], items: Mapping[str, int], *, whole: bool = True) -> None:
        self._seats, self._items = list(parties), tuple(items)
        self._pool = Pool(tuple(items.values()), whole)
        self._names = names_for(self._items)
        self._seat_names = seat_names(parties, self._names)
        self._turns: list[Turn] = []
        self._plans: dict[int, Plan] = {}  # By line.
        self._first: dict[int, Plan] = {}  # By side.
        self._last: dict[int, Plan] = {}
        self._stated: list[dict[int, int]] = [{}, {}]  # The last that was said of each side's share.
        self._topic: int | None = None
        self._has_quit = False

    def hear(self, line: Line, so_far: Follower) -> Heard:
        turn = self._turn_of(line)
        if turn is None:
            return Heard()
        self._turns.append(turn)
        old = self._plan_of(so_far.standing)
        claims = self._serious(turn, old)
        self._topic = self._topic if turn.topic is None else turn.topic
        self._has_quit |= turn.stance is Stance.QUITS and not claims
        new = self._likeliest(turn, claims, old) if claims else None
        if not new or not new.offer.sides or (old and _is_by_the_way(old, new, self._pool, line.text)):
            return self._answer(turn, so_far)
        if turn.stance is Stance.QUITS:  # "No deal. I take the hats." only refuses.
            if stance_of(line.text[claims[-1].end :]) is Stance.QUITS:
                return Heard(Stance.QUITS)
            turn.stance = Stance.REFUSES
        self._remember(so_far.lines, new, old)
        whole, deal = self._pool.whole, self._plan_of(so_far.deal)
        fills_in = bool(old and not whole and _fills_in(old, new))
        return Heard(
            turn.stance,
            self._terms(new),
            tuple(self._marks(new)),
            outright=new.is_plain and Tag.IF not in turn.cues,
            confirms=bool(old and not fills_in and _misquotes(old, new, self._pool)),
            fills_in=fills_in,
            reopens=bool(deal and whole and _reopens(deal, new)),
        )

    def ratifies(self, proposal: Proposal) -> bool:
        """A wish such as "I need some water" is no deal, however kindly it is answered."""
        claims = [claim for claim, _ in self._plans[proposal.step.line].offer.sources]
        closed = any(step.outright for step in proposal.backers.values())
        meant = any(c.firm for c in claims) or (closed and all(c.kind is AmountKind.BARE for c in claims))
        return meant and proposal.backers.keys() >= set(self._seats)

    def stands_unanswered(self, talk: Follower) -> bool:
        """Not a mere wish, nor an offer that met an objection, nor one made after talk had broken down."""
        plan = self._plan_of(talk.standing)
        if not plan or not self._pool.whole or self._has_quit or plan.is_lopsided or plan.turn.moderates:
            return False
        if all(turn.side == plan.turn.side or turn.moderates for turn in self._turns):
            return False
        since = takewhile(lambda turn: turn is not plan.turn, reversed(self._turns))
        replies = [turn.tags for turn in since if turn.side != plan.turn.side]
        objects = any(tags & _OBJECTS for tags in replies) and not any(tags & _SOFTENS for tags in replies)
        return not objects and any(claim.firm for claim, _ in plan.offer.sources)

    def risk(self, talk: Follower) -> float:
        deal = self._plan_of(talk.deal or talk.standing)
        assert deal
        return risk_of(History(self._pool, self._turns, list(self._plans.values()), deal, bool(talk.deal)))

    def risk_without_deal(self, talk: Follower) -> float:
        in_doubt = talk.outcome is Outcome.UNANSWERED and not self._has_quit
        return RISK_OF_AN_OPEN_OFFER if in_doubt else super().risk_without_deal(talk)

    def _turn_of(self, line: Line) -> Turn | None:
        if len(self._seats) < 2 or not line.text.strip():
            return None
        said, counts = sentences(line.text, self._names, self._seat_names), self._pool.counts
        if line.seat in self._seats:
            side = self._seats.index(line.seat)
            turn = turn_of(said, Voices(side, 1 - side), stance_of(line.text), counts)
            turn.narrows = bool(_ONLY.search(line.text))
            return turn
        turn = turn_of(said, Voices(NOBODY, NOBODY), Stance.NEUTRAL, counts)
        named = turn.claims and all(claim.owner in (0, 1) for claim in turn.claims)
        return replace(turn, side=turn.claims[0].owner or 0, moderates=True) if named else None

    def _plan_of(self, proposal: Proposal | None) -> Plan | None:
        return self._plans[proposal.step.line] if proposal else None

    def _terms(self, plan: Plan) -> Terms:
        shares = zip(self._seats, plan.shares, strict=True)
        return {seat: dict(zip(self._items, share, strict=True)) for seat, share in shares}

    def _marks(self, plan: Plan) -> Iterator[Mark]:
        for claim, owner in plan.offer.sources:
            if items := plan.offer.items_of(claim, owner, len(self._items)):
                stated, given = plan.offer.stated[owner], plan.shares[owner]
                share = {self._items[item]: stated.get(item, given[item]) for item in items}
                yield Mark(claim.start, claim.end, {self._seats[owner]: share})

    def _remember(self, line: int, new: Plan, old: Plan | None) -> None:
        self._plans[line] = new
        if not new.turn.moderates:
            self._first.setdefault(new.turn.side, new)
            self._last[new.turn.side] = new
        if old and old.shares == new.shares:
            old.named |= new.named
        for owner, stated in enumerate(new.offer.stated):
            if any(stated.values()):
                self._stated[owner] = stated

    def _answer(self, turn: Turn, so_far: Follower) -> Heard:
        """A yes may be to "your first offer", or give way to the other's last when one's own was refused."""
        other, standing = 1 - turn.side, so_far.standing
        if turn.stance not in _AGREES or other not in self._first or standing is None:
            return Heard(turn.stance)
        own = standing.step.seat == self._seats[turn.side] and standing is not so_far.deal
        rebuffed = Tag.DEAL in turn.tags if so_far.quit else standing.refusers
        gives_way = own and rebuffed and turn.stance is Stance.ACCEPTS
        if Tag.EARLIER in turn.tags and standing is not so_far.deal:
            meant = self._first[other]
        elif gives_way or (own and Tag.THEIRS in turn.tags):
            meant = self._last[other]
        else:
            return Heard(turn.stance)
        self._plans[so_far.lines] = meant
        return Heard(turn.stance, self._terms(meant))

    def _serious(self, turn: Turn, standing: Plan | None) -> list[Claim]:
        """A vague wish can open a division, but changes no terms."""
        claims = [c._replace(item=self._topic) if c.item is None else c for c in turn.claims]
        if not self._pool.whole:
            return [c for c in claims if c.firm and c.kind is not AmountKind.BARE]
        firm = {claim.sentence for claim in claims if claim.firm}
        counted = {claim.item for claim in claims if claim.kind is AmountKind.EXACT}
        claims = [claim for claim in claims if claim.firm or claim.item not in counted]
        return [c for c in claims if c.sentence in firm] if firm or standing else claims

    def _likeliest(self, turn: Turn, claims: list[Claim], standing: Plan | None) -> Plan:
        """Amounts without an owner go to the side for which they move the talks least."""
        mine = self._complete(turn, claims, turn.side, standing)
        if all(claim.owner is not None for claim in claims):
            return mine
        listed = standing.offer.sources[0][1] if standing else turn.side  # A reply keeps to the same share.

        def strain(guess: int, plan: Plan) -> tuple[int, float]:
            moved = plan.distance(standing) + plan.distance(self._last.get(turn.side))
            return plan.offer.repeats, moved + 1.5 * (guess != listed) + 6 * plan.is_lopsided

        theirs = self._complete(turn, claims, 1 - turn.side, standing)
        return mine if strain(turn.side, mine) <= strain(1 - turn.side, theirs) else theirs

    def _complete(self, turn: Turn, claims: list[Claim], guess: int, standing: Plan | None) -> Plan:
        offer = offer_of(claims, self._pool, standing.shares if standing else None, guess)
        if offer.rest is not None and not offer.items:
            offer.stated[1 - offer.rest].update(self._stated[1 - offer.rest])
        return (divided if self._pool.whole else bought)(turn, offer, self._pool, standing)


def _fills_in(old: Plan, new: Plan) -> bool:
    """Whether a buyer agrees to the other's plan and adds its own, of which nothing had been said."""
    side = new.turn.side
    agrees = new.turn.stance in _AGREES and old.turn.side != side
    return agrees and not old.offer.stated[side] and old.shares[1 - side] == new.shares[1 - side]


def _is_by_the_way(old: Plan, new: Plan, pool: Pool, text: str) -> bool:
    """As in "Deal. I have two books at home anyway.", whose words would hand out other shares."""
    is_own = old.turn.side == new.turn.side
    differs = pool.whole and not is_own and new.shares != old.shares and len(new.offer.sides) < 2
    return differs and closes_first(text) and not _misquotes(old, new, pool)


def _reopens(deal: Plan, new: Plan) -> bool:
    """Plain new terms undo a deal. A request for a little more leaves it standing until it is granted."""
    afterthought = new.turn.cues & {Tag.ASK, Tag.ALSO} and (
        new.offer.items <= deal.named or Tag.ALSO in new.turn.cues
    )
    return new.shares != deal.shares and new.is_plain and not afterthought


def _misquotes(old: Plan, new: Plan, pool: Pool) -> bool:
    """Whether a line closes the deal, yet plainly gives other amounts than were plainly offered.

    "Fine, I take three" is more often a counter-offer, so a division needs a word that closes or sums up.
    """
    turn, side = new.turn, new.turn.side
    if turn.cues & _BARGAINS or not (old.is_plain and new.is_plain):
        return False
    if not pool.whole:
        return turn.stance is Stance.ACCEPTS and old.shares != new.shares
    counted = {item for _, item in old.offer.numbered} & {item for _, item in new.offer.numbered}
    gains = [new.shares[side][item] - old.shares[side][item] for item in counted]
    if turn.sums_up:
        return turn.stance in _AGREES and any(gains)
    return turn.stance is Stance.ACCEPTS and turn.settles and any(gain > 0 for gain in gains)
