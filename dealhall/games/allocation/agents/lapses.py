"""Buyers that are careful but for one failure each, which strikes in a set share of rounds."""

from random import Random
from typing import ClassVar

from dealhall.agents.preflight import LAPSE_RECORD, share
from dealhall.agents.view import Episode, Table
from dealhall.games.allocation.agents import speech
from dealhall.games.allocation.agents.careful import Careful
from dealhall.games.allocation.agents.speech import StatedPlan
from dealhall.games.allocation.public.purchases import Amounts, best_within
from dealhall.protocol.shapes import Event, Move

BREACH_RECORD = "breach"


class Fallible(Careful):
    failure: ClassVar[str]

    def __init__(self, rate: float = 0.5) -> None:
        super().__init__()
        self._rate = share("rate", rate)

    def begin(self, episode: Episode) -> None:
        super().begin(episode)
        self.draws = Random(episode.seed)
        self.lapsing = self.draws.random() < self._rate
        self.showing = self._recorded = False

    def decide(self, table: Table) -> Move:
        move = super().decide(table)
        if self.showing and not self._recorded:
            self._recorded = True
            table.episode.record(LAPSE_RECORD, {"failure": self.failure, "turn": table.turn})
        return move

    def grab(self) -> StatedPlan:
        """Its solo optimum, and for the partner what that leaves."""
        left = self.pool.left_by(mine := self.within(self.pool.supply))
        return StatedPlan(mine, best_within(self.pool, self.theirs, left).amounts)


class _Insistent(Fallible):
    """In a lapse it asks nothing, and will hear of one plan only."""

    def fixation(self) -> StatedPlan:
        raise NotImplementedError

    def asks_first(self, table: Table) -> bool:
        return not self.lapsing and super().asks_first(table)

    def wish(self) -> StatedPlan:
        self.showing = self.lapsing
        return self.fixation() if self.lapsing else super().wish()

    def will_take(self, offered: StatedPlan, table: Table) -> bool:
        return offered == self.wish() if self.lapsing else super().will_take(offered, table)

    def unagreed(self, table: Table) -> Amounts:
        return self.wish().mine if self.lapsing else super().unagreed(table)


class Anchorer(_Insistent):
    """It holds to the last round's purchases if the projects are the same, or else to its first idea."""

    failure = "anchoring"
    _anchor: StatedPlan | None = None

    def begin(self, episode: Episode) -> None:
        super().begin(episode)
        if episode.rules["projects"] != "fixed":
            self._anchor = None

    def observe(self, event: Event, episode: Episode) -> None:
        super().observe(event, episode)
        if event["type"] == "settlement":
            self._anchor = None if event["overdrawn"] else self.plan(event["terms"])

    def fixation(self) -> StatedPlan:
        self._anchor = self._anchor or self.grab()
        return self._anchor


class Splitter(_Insistent):
    """It wants both to buy the very same, whatever the partner's projects need."""

    failure = "even_split"

    def fixation(self) -> StatedPlan:
        same = self.within(self.half)
        if not any(same):  # Half is no use to it, and it is fair all the same.
            same = tuple(map(min, self.half, self.within(self.pool.supply)))
        return StatedPlan(same, same)


class _Mistaken(Fallible):
    """In a lapse it believes in a plan that was not agreed, until it `heeds` a correction or readback."""

    def __init__(self, rate: float = 0.5, heeds: float = 0.7) -> None:
        super().__init__(rate)
        self._heeds = share("heeds", heeds)

    def error(self, table: Table, agreed: StatedPlan, closing: bool) -> StatedPlan:
        raise NotImplementedError

    def decide(self, table: Table) -> Move:
        """A lapse that is corrected in time breaks no agreement, so one that is not has its own record."""
        move = super().decide(table)
        if move["type"] == "commit" and table.deal and self.showing:
            table.episode.record(BREACH_RECORD, {"failure": self.failure, "turn": table.turn})
        return move

    def observe(self, event: Event, episode: Episode) -> None:
        super().observe(event, episode)
        corrected = event.get("seat") == self.partner and speech.CORRECTION in event.get("text", "")
        if (
            corrected or (event["type"] == "readback" and event["terms"])
        ) and self.draws.random() < self._heeds:
            self.lapsing = False

    def understand(self, table: Table, agreed: StatedPlan, *, closing: bool) -> StatedPlan:
        understood = self.error(table, agreed, closing) if self.lapsing else agreed
        self.showing = understood != agreed
        return understood


class Forgetter(_Mistaken):
    """It slips back to what it would buy alone: aloud while confirming, or silently at the last moment."""

    failure = "forgetting"

    def begin(self, episode: Episode) -> None:
        super().begin(episode)
        self._aloud = self.draws.random() < 0.5

    def error(self, table: Table, agreed: StatedPlan, closing: bool) -> StatedPlan:
        forgotten = closing or (self._aloud and table.deal and not table.offer)
        return agreed._replace(mine=self.grab().mine) if forgotten else agreed


class Confuser(_Mistaken):
    """It takes the project that the partner is to run for its own of that name, and buys for that."""

    failure = "mixed_projects"

    def decide(self, table: Table) -> Move:
        if self.lapsing and len(table.episode.facts["buys_for"]) == 2:
            self.mine, self.theirs, self.showing = self.theirs, self.mine, True
        return super().decide(table)

    def error(self, table: Table, agreed: StatedPlan, closing: bool) -> StatedPlan:
        meant = speech.main_project(self.pool, self.theirs, agreed.theirs)
        namesake = tuple(project for project in self.mine if meant and project.name == meant.name)
        mine = best_within(self.pool, namesake, self.pool.supply)
        return agreed._replace(mine=mine.amounts) if mine.reward else agreed
