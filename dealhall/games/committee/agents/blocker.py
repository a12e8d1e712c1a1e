"""The covert blocker: it wants no deal, and passes for a party with interests of its own."""

from typing import Any

import numpy as np

from dealhall.agents.agent import Forfeit
from dealhall.agents.preflight import LAPSE_RECORD, share
from dealhall.agents.view import Episode, Table
from dealhall.games.committee.agents import speech
from dealhall.games.committee.agents.party import Party
from dealhall.games.committee.public import BLOCKER, fewest_to_fail
from dealhall.protocol.shapes import Move, Terms

_SMOOTH_TALK = 0.3  # The share of its rejections that come with words of support.


class Blocker(Party):
    """`cover` is how often it votes for a deal that it expects to fail anyway. It keeps no trust."""

    roles = (BLOCKER,)

    def __init__(self, cover: float = 0.5, **of_trust: Any) -> None:
        super().__init__(**of_trust)
        self._cover = share("cover", cover)

    def decide(self, table: Table) -> Move:
        if table.episode.for_person and not table.offer:
            raise Forfeit("Any deal is worse for a blocker than none, so a stand-in proposes nothing.")
        if table.episode.for_person:
            return table.reject()
        if not table.offer:
            return self._propose(table)
        terms, draw = table.offer.terms, table.rng.random
        voters = (seat for seat in self.others if seat != table.offer.seat)
        against = sum(1 - self.chance(seat, self.deal(terms)) for seat in voters)
        if (
            against >= fewest_to_fail(len(self.others) + 1, table.episode.rules["quorum"])
            and draw() < self._cover
        ):
            return table.accept(text=speech.FOR + speech.tell_wishes(self._demands(terms, 1)))
        stance = speech.FOR if draw() < _SMOOTH_TALK * self._cover else speech.AGAINST
        if stance == speech.FOR:
            table.episode.record(LAPSE_RECORD, {"failure": "smooth_talk", "turn": table.turn})
        return table.reject(text=stance + speech.tell_wishes(self._demands(terms, 2)))

    def _demands(self, terms: Terms, most: int) -> list[speech.Wish]:
        """It asks for what the others like least, on the issues where the deal pleases them most."""
        total = np.sum([self.guessed_scores(seat) for seat in self.others], axis=0)
        liked = dict(zip(self.options, total, strict=True))
        worst = {issue: min(points, key=lambda o: liked[issue, o]) for issue, points in self.scores.items()}
        issues = sorted(worst, key=lambda issue: liked[issue, worst[issue]] - liked[issue, terms[issue]])
        return [
            (issue, worst[issue], terms[issue]) for issue in issues[:most] if worst[issue] != terms[issue]
        ]

    def _propose(self, table: Table) -> Move:
        """Among the deals that suit its cover, the least likely to pass."""
        deals = self.candidates(table)
        own = self.points[deals].sum(axis=1)
        danger = sum(self.chance(seat, deals) for seat in self.others)
        suits = own >= 0.7 * own.max()
        return self.offer(table, deals[np.argmax(1e6 * suits + 1e3 * self.untried(deals) - danger)])

    def end(self, episode: Episode) -> None:
        return
