"""Cuts what is left of a run into batches of whole blocks, and gathers what hubs play into its journal."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

from dealhall.base.version import VERSION
from dealhall.journal.entries import Entry, Kind
from dealhall.journal.plan import Plan
from dealhall.journal.store import Journal, Stored, Writer
from dealhall.journal.study import Study
from dealhall.study.lineups import in_order_of_play, plans

_OUTCOME, _CLOSE, _INCIDENT = Kind.OUTCOME.value, Kind.CLOSE.value, Kind.INCIDENT.value


class Batch(NamedTuple):
    bare_plans: list[Plan]  # Without their rules, which may be large, and which every hub has.
    history: list[Entry]  # What these blocks, or those that they come after, hold already.

    def plans(self, rules: dict[str, dict[str, Any]]) -> list[Plan]:
        """`rules` has each condition's."""
        return [_with_rules(plan, rules) for plan in self.bare_plans]


def _with_rules(plan: Plan, rules: dict[str, dict[str, Any]]) -> Plan:
    after = plan.after and _with_rules(plan.after, rules)
    return replace(plan, rules=rules.get(plan.condition, {}), after=after)


class Batches:
    """It gives each block out once. Any first part of a hub's entries is as good as a killed run's."""

    def __init__(self, study: Study, journal: Journal, writer: Writer) -> None:
        self._study, self._journal, self._writer = study, journal, writer
        self._closed, self._opened = (set(journal.episodes_with(kind)) for kind in (Kind.CLOSE, Kind.BLOCK))
        self._linked = any(condition.after for condition in study.conditions)
        self._groups = self._grouped()
        self.played = journal.count(Kind.OUTCOME)
        self.blocks_left = sum(one.blocks * one.lineups for one in study.conditions) - len(self._closed)
        writer.append([Entry(Kind.START, 0, {"start": journal.count(Kind.START) + 1, "dealhall": VERSION})])

    def _grouped(self) -> Iterator[list[Plan]]:
        """Blocks of one number stay together, for `after`."""
        if self._linked:
            return (list(group) for _, group in groupby(plans(self._study), key=lambda plan: plan.block))
        return ([plan] for plan in in_order_of_play(plans(self._study), self._study))

    def take(self, episodes: float, blocks: float) -> Batch | None:
        """The next blocks, until there are enough by either measure. None once all are given out."""
        chosen: list[Plan] = []
        for group in self._groups:
            for plan in (plan for plan in group if plan.first not in self._closed):
                chosen.append(plan)
                episodes -= plan.length
            if chosen and (episodes <= 0 or len(chosen) >= blocks):
                break
        if not chosen:
            return None
        begun = {
            one.first: one
            for plan in chosen
            for one in (plan.after, plan)
            if one and one.first in self._opened
        }
        history = [entry for plan in begun.values() for entry in self._journal.of_episodes(plan.episodes)]
        ordered = in_order_of_play(chosen, self._study) if self._linked else chosen
        return Batch([_with_rules(plan, {}) for plan in ordered], history)

    def gather(self, rows: list[Stored]) -> int:
        """Commit all that is about the run, and not about the hub that played it. Count the closed blocks."""
        if rows := [row for row in rows if row[1] or row[0] == _INCIDENT]:
            self._writer.append_stored(rows)
        kinds = [row[0] for row in rows]
        self.blocks_left -= (closed := kinds.count(_CLOSE))
        self.played += kinds.count(_OUTCOME)
        return closed

    def finish(self) -> None:
        if self.blocks_left:
            raise RuntimeError(f"The hubs have ended, and {self.blocks_left} blocks are not accounted for.")
        self._writer.append([Entry(Kind.FINISH, 0, {"episodes": self.played})])
