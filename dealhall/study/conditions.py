"""Gives each condition its agents, seats, line-ups and length."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dealhall.base.sources import KeyPath, Source
from dealhall.journal.study import Condition, Roster
from dealhall.market.game import Game
from dealhall.study.agents import AgentEntries
from dealhall.study.drafts import Draft
from dealhall.study.fair_play import fair_lineups
from dealhall.study.file_format import MOST_LINEUPS, ConditionTable
from dealhall.study.people import check_condition
from dealhall.study.rosters import headcount, read_roster, read_seats

_ROUND_ROBIN_BLOCKS = 5


@dataclass(frozen=True)
class ConditionReader:
    game: type[Game]
    roles: Sequence[str]
    entries: AgentEntries
    folder: Path

    def read(self, draft: Draft, seed: int, blocks: int | None, earlier: dict[str, Condition]) -> Condition:
        """`blocks` overrides the file's."""
        source, game, entries, key_path = draft.source, self.game, self.entries, draft.key_path
        roster = read_roster(source, key_path, draft.table, self.roles, entries, self.folder)
        here = (*key_path, "seats") if key_path or draft.table.seats else ("agents",)
        seats = read_seats(source, here, draft.table, game, draft.rules, headcount(roster, entries))
        roster = {role: roster[role] for role in seats}
        if people := any(entry.entrant.human for entry in entries):
            check_condition(source, key_path, draft.table, roster, entries)
        table = self._with_defaults(draft.table, seats, roster)
        condition = Condition(
            name=draft.name,
            seed=seed if table.seed is None else table.seed,
            blocks=blocks or table.blocks,
            episodes=table.episodes,
            seats=seats,
            lineups=_lineups(source, (*key_path, "lineups"), table.lineups, seats, roster),
            roster=roster,
            rules=draft.rules.model_dump(),
            self_play=table.self_play,
        )
        if draft.levels:
            condition = condition.model_copy(update={"levels": draft.levels, "stratum": draft.stratum})
        lineups = condition.lineups
        if not people:
            one_table = game.round_robin and max(seats.values()) == 1
            if one_table and not table.self_play and min(map(len, roster.values())) > 1:
                condition = condition.model_copy(update={"no_mirror": True})
            entrants = [entry.entrant for entry in entries]
            lineups = fair_lineups(source, key_path or ("agents",), game.public.name, entrants, condition)
        word = table.after and table.after + draft.suffix
        after = _after(source, (*key_path, "after"), word, condition.blocks, lineups, earlier)
        return condition.model_copy(update={"lineups": lineups, "after": after})

    def _with_defaults(self, table: ConditionTable, seats: dict[str, int], roster: Roster) -> ConditionTable:
        """Programs usually play 30 blocks of 12 episodes, and people one episode in each role."""
        usual: dict[str, int | str] = {}
        if peoples_roles := {entry.entrant.role for entry in self.entries if entry.entrant.human}:
            usual = {"blocks": 1 if self.game.round_robin else len(peoples_roles), "episodes": 1}
        elif self.game.round_robin:
            usual = {"episodes": 1}
            few = len(seats) == 2 or (
                len(seats) == 3 and math.prod(map(len, roster.values())) <= MOST_LINEUPS
            )
            if max(seats.values()) == 1 and few and "lineups" not in table.model_fields_set:
                usual |= {"lineups": "all", "blocks": _ROUND_ROBIN_BLOCKS}
        return table.model_copy(update={key: usual[key] for key in usual.keys() - table.model_fields_set})


def _lineups(source: Source, key_path: KeyPath, word: str, seats: dict[str, int], roster: Roster) -> int:
    if source.choose(key_path, word, ("rotate", "all"), "way to line up") == "rotate":
        return 1
    count = math.prod(math.comb(len(agents), seats[role]) for role, agents in roster.items())
    if count > MOST_LINEUPS:
        raise source.error(
            key_path, f"There are {count:,} line-ups, and at most {MOST_LINEUPS:,} can play each block."
        )
    return count


def _after(
    source: Source,
    key_path: KeyPath,
    word: str | None,
    blocks: int,
    lineups: int,
    earlier: dict[str, Condition],
) -> str | None:
    if word is None:
        return None
    other = earlier[source.choose(key_path, word, earlier, "earlier condition")]
    if other.blocks < blocks:
        raise source.error(
            key_path, f"{other.name!r} has only {other.blocks} blocks for these {blocks} to follow."
        )
    if other.lineups != lineups:
        raise source.error(
            key_path,
            f"{other.name!r} plays each block with {other.lineups} line-ups, and this with {lineups}.",
        )
    return other.name
