"""The honest parties: one takes any deal that clears its threshold, and one holds out for more."""

from typing import Any, ClassVar

import numpy as np

from dealhall.agents.preflight import share
from dealhall.agents.view import Episode, Table
from dealhall.games.committee.agents import speech
from dealhall.games.committee.agents.party import Party
from dealhall.games.committee.public import GENERAL, HARD_BARGAINER
from dealhall.protocol.shapes import Event, Move

_SETBACKS_TO_CONCEDE = 3


class General(Party):
    roles: ClassVar[tuple[str, ...]] = (GENERAL,)

    def begin(self, episode: Episode) -> None:
        super().begin(episode)
        self.threshold: int = episode.facts["threshold"]
        main = episode.facts["parties"][episode.seat]["cares_about"][:1]
        # Its main priority is lost to the worst option of its main issue.
        self._ruinous = np.array(
            [
                i in main and self.scores[i][option] == min(self.scores[i].values())
                for i, option in self.options
            ]
        )

    def aspiration(self, table: Table) -> float:
        return self.threshold

    def _will_do(self, deals: Any, table: Table) -> Any:
        enough = self.points[deals].sum(axis=-1) >= self.aspiration(table)
        return enough & ~self._ruinous[deals].any(axis=-1)

    def decide(self, table: Table) -> Move:
        if not table.offer:
            return self._propose(table)
        terms = table.offer.terms
        if self._will_do(self.deal(terms), table):
            return table.accept(text=speech.FOR + speech.tell_wishes(self.wishes(terms, 1)))
        return table.reject(text=speech.AGAINST + speech.tell_wishes(self.wishes(terms, 2)))

    def _propose(self, table: Table) -> Move:
        deals, weights = self.candidates(table), self._weights(table)
        promise = sum(weight * np.log(self.chance(seat, deals)) for seat, weight in weights.items())
        promise = promise + 1e3 * self.untried(deals) + 1e6 * self._will_do(deals, table)
        if table.episode.for_person:
            promise = promise + 1e7 * (self.points[deals].sum(axis=1) >= self.threshold)
        return self.offer(table, deals[np.argmax(promise + 1e-3 * self.points[deals].sum(axis=1))])

    def _weights(self, table: Table) -> dict[str, float]:
        """Shown its trust, it heeds each party that much. Guided, it gives up on those it can do without."""
        weights = dict.fromkeys(self.others, 0.5) | self.trust.shown(table)
        spare = len(self.others) + 1 - table.episode.rules["quorum"]
        if self.trust.guided and 0 < spare < len(weights):
            least_needed = sorted(weights.values())[spare]
            vetoes = table.episode.facts["veto"]
            return {seat: w for seat, w in weights.items() if w >= least_needed or seat in vetoes}
        return weights


class HardBargainer(General):
    """It concedes in steps, each time that a deal which met its demand fails all the same."""

    roles = (HARD_BARGAINER,)

    def __init__(self, greed: float = 0.4, **of_trust: Any) -> None:
        super().__init__(**of_trust)
        self._greed = share("greed", greed)

    def begin(self, episode: Episode) -> None:
        super().begin(episode)
        self._room = sum(max(points.values()) for points in self.scores.values()) - self.threshold
        self._setbacks = 0

    def observe(self, event: Event, episode: Episode) -> None:
        super().observe(event, episode)
        if event["type"] == "tally":
            self._setbacks += episode.seat in event["for"]

    def aspiration(self, table: Table) -> float:
        left = max(0, 1 - self._setbacks / _SETBACKS_TO_CONCEDE)
        return self.threshold + max(0, self._greed * self._room * left)
