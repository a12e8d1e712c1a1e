"""What each person is owed. It follows from the journal and the list of people, and from nothing else."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from dealhall.hosted.participants import Participants, Person
from dealhall.hosted.participation import PAID, Part
from dealhall.hosted.progress import Progress
from dealhall.journal.pay import exact
from dealhall.journal.study import Study
from dealhall.market.seeds import Draws
from dealhall.protocol.games import public_half
from dealhall.study.pay import labels_of

_NOTHING = Decimal("0.00")
_STEP_SECONDS = 1.0  # Waiting is counted and saved this often.


class Owed(NamedTuple):
    show_up: Decimal
    performance: Decimal
    waiting: Decimal
    at_rate: Decimal  # The pay for performance, before its floor and cap.
    points: Decimal  # The payoff that it is for, in the game's unit.
    drawn: int | None  # The episode that the lot fell on.
    seconds: int  # Of paid waiting.
    removed: bool

    @property
    def total(self) -> Decimal:
        return self.show_up + self.performance + self.waiting

    @property
    def bonus(self) -> Decimal:
        """Prolific pays the fee as the study's reward, but not for a submission that is returned."""
        return self.total if self.removed else self.total - self.show_up


def to_cents(amount: Decimal) -> Decimal:
    return amount.quantize(_NOTHING, ROUND_HALF_UP) + 0  # The sum has no negative zero.


class Payroll:
    def __init__(self, study: Study, progress: Progress) -> None:
        assert study.people and study.people.pay
        self.rule, self.progress = study.people.pay, progress
        self.game, self.labels = public_half(study.game), labels_of(study)
        self._seed, self._people = study.seed, study.people
        self._counted_at: float | None = None

    def count_waiting(self, waiting: Sequence[Person], participants: Participants, now: float) -> None:
        """Call it often. Time is saved as it is counted, so a restart neither loses nor adds any."""
        if not self.rule.waiting_per_minute:
            return
        if self._counted_at is None or not waiting:
            self._counted_at = now
        elif (passed := now - self._counted_at) >= _STEP_SECONDS:
            self._counted_at = now
            for person in waiting:
                person.waited += passed
            participants.save(*waiting)

    def is_settled(self, person: Person) -> bool:
        """Whether their sum can no longer change. No lot is drawn before, as it would tell what counts."""
        market = self.progress.market_of.get(person.number)
        return bool(person.exit or (self.progress.has_played_out(market) if market else self.progress.ended))

    def owed(self, person: Person) -> Owed:
        rule, drawn = self.rule, None
        parts = [part for part in person.episodes(self.progress) if part.over]
        if rule.episodes == "one":
            drawn = self._drawn(person, parts) if self.is_settled(person) else None
            parts = [part for part in parts if part.episode == drawn]
        earned = [(part, self._points(part.payoff)) for part in parts if part.payoff and part.credit in PAID]
        at_rate = to_cents(sum((points * self._rate(part) for part, points in earned), _NOTHING))
        took_part = self._took_part(person)
        floor = rule.floor if took_part and person.number in self.progress.market_of else 0
        performance = max(at_rate, exact(floor))
        performance = performance if rule.cap is None else min(performance, exact(rule.cap))
        seconds = min(round(person.waited), 60 * rule.most_waiting_minutes)
        return Owed(
            show_up=to_cents(exact(rule.show_up) * took_part),
            performance=to_cents(performance),
            waiting=to_cents(exact(rule.waiting_per_minute) * seconds / 60),
            at_rate=at_rate,
            points=sum((points for _, points in earned), Decimal(0)),
            drawn=drawn,
            seconds=seconds,
            removed=person.exit == "removed",
        )

    def _took_part(self, person: Person) -> bool:
        """They made a move, or were given no chance to. On Prolific, either code earns the fee."""
        if person.exit == "quit":
            return False
        if self.progress.of_person[person.number].moves:
            return True
        return person.stage(self.progress, self._people) == "timed_out"

    def _drawn(self, person: Person, parts: list[Part]) -> int | None:
        """Episodes that they sat out or quit stay in the draw, or it would pay to stop after a good one.

        Their own code seeds it, since they cannot know that until the end.
        """
        if not (market := self.progress.market_of.get(person.number)):
            return None
        void = {part.episode for part in parts if part.payoff is None}
        held = set(market.episodes if person.exit == "quit" else (part.episode for part in parts)) - void
        order = Draws(self._seed, "pay", person.code).shuffled(market.episodes)
        return next((episode for episode in order if episode in held), None)

    def _points(self, payoff: float) -> Decimal:
        return exact(payoff) if self.game.fractional else exact(payoff).scaleb(-self.game.decimals)

    def _rate(self, part: Part) -> Decimal:
        return self.rule.rate_of(self.labels.side(part.condition, part.place.role))
