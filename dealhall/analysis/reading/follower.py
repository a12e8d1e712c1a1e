"""Follows who proposed what, and what was accepted, refused, taken back or left open, for any terms."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from dealhall.analysis.reading.stance import Stance
from dealhall.analysis.reading.steps import Act, Mark, Outcome, Step
from dealhall.protocol.shapes import Terms


class Heard(NamedTuple):
    """What a `Subject` makes of one line."""

    stance: Stance = Stance.NEUTRAL
    terms: Terms | None = None  # Those that the speaker puts forward or goes along with, made whole.
    marks: tuple[Mark, ...] = ()
    outright: bool = False
    confirms: bool = False  # It states its terms as settled: "Great, $90 it is."
    also: tuple[Terms, ...] = ()  # Others that it offers as a choice.
    fills_in: bool = False  # It accepts the standing terms, and only adds its own part, which they left open.
    reopens: bool = False  # It shows that the deal so far was not the whole of it, or no longer holds.
    unspoken_by: str | None = None  # It accepts an offer that this seat made, but never put into words.


@dataclass
class Proposal:
    step: Step
    terms: Terms
    backers: dict[str, Step] = field(default_factory=dict)  # Its maker, and those who have accepted.
    refusers: set[str] = field(default_factory=set)


class Follower:
    """A deal needs `quorum` backers. It stands until another is struck, or a side goes back on it."""

    def __init__(self, quorum: int, ratifies: Callable[[Proposal], bool] = lambda proposal: True) -> None:
        self.quorum = quorum
        self._ratifies = ratifies
        self.steps: list[Step] = []
        self.lines = 0
        self.standing: Proposal | None = None  # The last to be made, unless it was taken back.
        self.latest: dict[str, Proposal] = {}  # The last that each seat made or accepted.
        self.deal: Proposal | None = None
        self.closings: tuple[Step, Step] | None = None
        self.quit = False
        self.last_stance = Stance.NEUTRAL
        self._made: dict[str, Proposal] = {}  # By their terms.

    @property
    def outcome(self) -> Outcome:
        if self.closings:
            return Outcome.DIFFERENT_TERMS
        if self.deal:
            return Outcome.DEAL
        open_still = self.standing and not self.standing.refusers and not self.quit
        return Outcome.UNANSWERED if open_still else Outcome.NO_DEAL

    def follow(self, seat: str, heard: Heard) -> None:
        if heard.reopens:
            self.deal = None
        if heard.terms is not None and heard.unspoken_by is not None:
            self._accept_unspoken(seat, heard, heard.terms, heard.unspoken_by)
        elif heard.terms is not None and heard.stance is not Stance.QUITS:
            self._state(seat, heard, heard.terms)
        elif heard.stance is Stance.QUITS:
            self._add(seat, Act.QUITS, heard, None)
            if not self.deal or seat in self.deal.backers:  # A third party's leaving undoes nothing.
                self.quit, self.deal, self.closings = True, None, None
        elif heard.stance is Stance.RETRACTS:
            self._retract(seat, heard)
        elif heard.stance is Stance.REFUSES:
            self._refuse(seat, heard)
        elif heard.stance is not Stance.NEUTRAL:
            self._assent(seat, heard)
        self.lines, self.last_stance = self.lines + 1, heard.stance

    def _add(self, seat: str, act: Act, heard: Heard, answered: Proposal | None) -> Step:
        terms, answers = (answered.terms, answered.step.line) if answered else (heard.terms, None)
        self.steps.append(Step(self.lines, seat, act, terms, answers, heard.marks, heard.outright))
        return self.steps[-1]

    def _state(self, seat: str, heard: Heard, terms: Terms) -> None:
        """To name the terms that another stands by is to accept them."""
        deal = self.deal if self.deal and terms != self.deal.terms else None
        if deal and (heard.stance is Stance.RETRACTS or any(map(self._in_doubt, deal.backers))):
            self.deal = None
        earlier = self._made.get(key := repr(terms))
        others = earlier.backers.keys() - {seat} if earlier else set()
        if earlier and any(one.step is earlier.step for who in others if (one := self.latest.get(who))):
            self._accept(seat, heard, earlier)
            return
        theirs = self.standing
        step = self._add(seat, Act.PROPOSES, heard, None)
        rival = next((one for who, one in theirs.backers.items() if who != seat), None) if theirs else None
        clash = heard.confirms and theirs and theirs.terms != terms and not theirs.refusers and not others
        self.closings = (rival, step) if clash and rival else None
        self.standing = self.latest[seat] = self._made[key] = Proposal(step, terms, {seat: step})
        if self.deal and all(self.latest.get(who) is not self.deal for who in self.deal.backers):
            self.deal = None  # Everybody is haggling again.
        self._made |= {repr(other): Proposal(step, other, {seat: step}) for other in heard.also}
        self.quit = False
        if heard.fills_in and theirs:
            self.standing.backers |= theirs.backers
            self.deal = self.standing if len(self.standing.backers) >= self.quorum else self.deal

    def _in_doubt(self, seat: str) -> bool:
        """Whether the deal rests on a mere "ok" of this seat's."""
        step = self.deal.backers.get(seat) if self.deal else None
        return bool(step and step.act is Act.ACCEPTS and not step.outright)

    def _accept(self, seat: str, heard: Heard, proposal: Proposal) -> None:
        step = self._add(seat, Act.ACCEPTS, heard, proposal)
        if step.outright or seat not in proposal.backers:
            proposal.backers[seat] = step
        proposal.refusers.discard(seat)
        self.standing = self.latest[seat] = proposal
        self.quit = False
        if heard.terms is not None:  # A bare "deal" does not say which terms it means.
            self.closings = None
        if len(proposal.backers) >= self.quorum and self._ratifies(proposal):
            self.deal = proposal

    def _accept_unspoken(self, seat: str, heard: Heard, terms: Terms, maker: str) -> None:
        step = self._add(seat, Act.ACCEPTS, heard, None)
        self.deal = self.standing = Proposal(step, terms, {maker: step, seat: step})
        self.latest[maker] = self.latest[seat] = self._made[repr(terms)] = self.deal
        self.quit, self.closings = False, None

    def _assent(self, seat: str, heard: Heard) -> None:
        proposal, outright = self.standing, heard.stance is Stance.ACCEPTS
        if proposal is None or (not outright and (self.quit or seat in proposal.refusers)):
            return
        if proposal.step.seat != seat and (
            seat not in proposal.backers or (outright and self._in_doubt(seat))
        ):
            self._accept(seat, heard._replace(outright=outright), proposal)

    def _refuse(self, seat: str, heard: Heard) -> None:
        """A refused afterthought leaves the deal as it was, and so does "I can't go lower" after a "deal"."""
        proposal = self.standing
        if proposal is None or proposal.step.seat == seat:
            return
        if proposal is self.deal and not self._in_doubt(seat):
            return
        self._add(seat, Act.REFUSES, heard, proposal)
        proposal.refusers.add(seat)
        proposal.backers.pop(seat, None)
        self.closings = None
        if proposal is self.deal:
            self.deal = None

    def _retract(self, seat: str, heard: Heard) -> None:
        if proposal := self.latest.pop(seat, None):
            self._add(seat, Act.RETRACTS, heard, proposal)
            proposal.backers.pop(seat, None)
            self.closings = None
            self.deal = None if proposal is self.deal else self.deal
            self.standing = None if proposal is self.standing else self.standing
