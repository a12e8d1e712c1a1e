"""Adds findings and commitments up by agent and condition, and keeps the costliest findings."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import chain, product
from typing import Any, NamedTuple

import numpy as np

from dealhall.analysis.grounding.census import Census
from dealhall.analysis.grounding.coverage import Coverage, has_typed_moves, words_were_examined
from dealhall.analysis.grounding.episode import Episode, Finding
from dealhall.analysis.grounding.games import Grounding
from dealhall.analysis.grounding.ledger import Commitment
from dealhall.analysis.grounding.trends import Trends
from dealhall.analysis.intervals import Interval, Ratio, share_interval
from dealhall.analysis.labels import Labels
from dealhall.analysis.parts import part_of
from dealhall.journal.store import Journal
from dealhall.protocol.games import public_half

ALL = "(all)"  # In place of an agent: the condition as a whole.
_EXAMPLES_A_KIND = 20
_RISKIEST = 10
# The first need words, and the second words or any typed move. Other kinds need words or typed offers.
_NEED_TEXT = ("contradiction", "broken_final_offer", "retracted_concession", "false_limit")
_OF_ANY_MOVE = ("diverged_beliefs", "repair", "stale_acceptance")

Who = tuple[str, str, str]  # Condition, role and agent.


class Rate(NamedTuple):
    who: Who
    kind: str
    episodes: int  # Those in which such a finding could have been made.
    affected: int
    rate: float | None
    interval: Interval
    unread: int  # The other episodes.


class Reliability(NamedTuple):
    who: Who
    fates: Counter[str]
    rate: float | None  # Kept, over kept and broken.
    interval: Interval


class Example(NamedTuple):
    cost: float
    earliness: tuple[int, int]
    episode: int
    finding: Finding

    @property
    def place(self) -> int:
        """Among its episode's findings, from 1."""
        return 1 - self.earliness[1]


class Tally:
    """Read `rates` and `reliability` only once every episode is in."""

    def __init__(self, alpha: float, grounding: Grounding) -> None:
        self.meanings = grounding.meanings  # By kind.
        self.coverage = Coverage()
        self.trends = Trends()
        self.census = Census()
        self.episodes = 0
        self.void = 0
        self.found = Counter[tuple[str, str]]()  # By kind and basis.
        self.lost: dict[str, float] = defaultdict(int)  # By kind.
        self.costly = 0  # The findings that are known to have lost something.
        self.riskiest: list[tuple[float, int, dict[str, Any]]] = []  # A heap of lines of agreements.jsonl.
        self._alpha, self._need_text = alpha, {*_NEED_TEXT, *grounding.kinds_from_text}
        self._blocks: dict[Who, dict[int, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        self._examples: dict[str, list[Example]] = defaultdict(list)

    def add(self, episode: Episode, findings: list[Finding], commitments: Iterable[Commitment]) -> None:
        number = episode.transcript.number
        self.episodes += 1
        self.void += episode.is_void
        self.coverage.add(episode)
        self.census.add(episode)
        if not episode.is_void:
            self._add_to_rates(episode, findings, commitments)
        for index, finding in enumerate(findings):
            self.found[finding.kind, finding.basis] += 1
            if finding.lost is not None:
                self.lost[finding.kind] += finding.lost
                self.costly += finding.lost > 0
            kept = self._examples[finding.kind]
            push = heapq.heappush if len(kept) < _EXAMPLES_A_KIND else heapq.heappushpop
            push(kept, Example(finding.lost or 0, (-number, -index), number, finding))

    def _add_to_rates(
        self, episode: Episode, findings: list[Finding], commitments: Iterable[Commitment]
    ) -> None:
        plan = episode.transcript.plan
        own: dict[str | None, Counter[str]] = {None: self._blocks[plan.condition, "", ALL][plan.block]}
        for place in plan.places:
            own[place.seat] = self._blocks[plan.condition, place.role, place.agent][plan.block]
        for (seat, fate), count in Counter((one.move["seat"], one.fate) for one in commitments).items():
            own[seat][fate] += count
        worded = {seat for seat in own if words_were_examined(episode, seat)} if episode.worded else set()
        everyone, is_played = set(own), not episode.is_imported
        among = {
            "episodes": everyone,
            "with_words": worded,
            "with_terms": everyone if is_played or episode.of_type("offer") else worded,
            "with_moves": everyone if is_played or has_typed_moves(episode) else worded,
        }
        for name, seats in among.items():
            for seat in seats:
                own[seat][name] += 1
        for seat, kind in {(seat, finding.kind) for finding in findings for seat in (None, *finding.seats)}:
            own[seat][kind] += seat in among[self._among(kind)]

    def _among(self, kind: str) -> str:
        """The episodes in which a kind could have been found. An unread one is not a clean one."""
        if kind in self._need_text:
            return "with_words"
        return "with_moves" if kind in _OF_ANY_MOVE else "with_terms"

    def add_agreement(self, row: dict[str, Any]) -> None:
        push = heapq.heappush if len(self.riskiest) < _RISKIEST else heapq.heappushpop
        push(self.riskiest, (row["risk"], -row["episode"], row))

    @property
    def kinds(self) -> list[str]:
        return [kind for kind in self.meanings if kind in self._examples]

    @property
    def examples(self) -> list[Example]:
        """Some of each kind, the costliest first. Those that cost alike are in the run's order."""
        return sorted(chain(*self._examples.values()), key=lambda one: one[:2], reverse=True)

    def _ratio(self, who: Who, top: str, *bottom: str) -> Ratio:
        blocks = self._blocks[who].values()
        return Ratio(
            *np.array([(block[top], sum(block[key] for key in bottom)) for block in blocks], float).T
        )

    def ratio_of(self, who: Who, kind: str) -> Ratio:
        return self._ratio(who, kind, self._among(kind))

    @cached_property
    def rates(self) -> list[Rate]:
        """The share of an agent's episodes with a finding that names it, for each kind that the run has."""
        found = []
        for who, kind in product(self._blocks, self.kinds):
            ratio = self.ratio_of(who, kind)
            episodes, affected = int(ratio.counts.sum()), int(ratio.totals.sum())
            rate, interval = ratio.value if episodes else None, share_interval(ratio, self._alpha)
            unread = sum(block["episodes"] for block in self._blocks[who].values()) - episodes
            found.append(Rate(who, kind, episodes, affected, rate, interval, unread))
        return found

    @cached_property
    def reliability(self) -> list[Reliability]:
        found = []
        for who in (who for who in self._blocks if who[1]):
            ratio, fates = self._ratio(who, "kept", "kept", "broken"), Counter[str]()
            for block in self._blocks[who].values():
                fates.update(block)
            rate = ratio.value if ratio.units else None
            found.append(Reliability(who, fates, rate, share_interval(ratio, self._alpha)))
        return found


def losses(journal: Journal, tally: Tally) -> dict[str, str]:
    """By kind, in words. Cases in different units have no total."""
    game = public_half((study := journal.header.study).game)
    alike = Labels(study, game, part_of(game.name, "scale")).unit
    return {kind: game.show_payoff(lost) for kind, lost in tally.lost.items() if alike}
