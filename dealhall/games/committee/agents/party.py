"""What every scripted party does alike: it guesses the others' scores from their words and votes."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from inspect import signature
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dealhall.agents.preflight import Options, Prepared, Setting
from dealhall.agents.view import Episode, Table
from dealhall.base.errors import UserError
from dealhall.games.committee.agents import speech
from dealhall.games.committee.agents.trust import EQUAL_WEIGHTS, Judgement, Trust, check_replay
from dealhall.games.committee.public import fewest_to_fail
from dealhall.protocol.shapes import Event, Move, Terms

Values = NDArray[np.float64]

_MOST_DEALS = 4096  # That a proposer weighs. Of more, it weighs a sample.
_LIKELY_THRESHOLD = 0.6  # Of a party's best score.
_DOUBT = 0.08  # About any guess at a party's score, in the same unit.
_LEARNING = 0.15


@cache
def _every_deal(sizes: tuple[int, ...]) -> NDArray[np.intp]:
    return np.indices(sizes).reshape(len(sizes), -1).T


class Party(Prepared):
    """Options of all issues are numbered in one row, so that a deal is a list of indices into any scores."""

    capacity = 64
    games = ("committee",)

    def __init__(
        self, trust: str = "none", guidance: bool | str = False, rubric_weights: Any = EQUAL_WEIGHTS
    ) -> None:
        if not isinstance(guidance, bool | str):
            raise UserError(f"guidance must be true or false, not {guidance!r}.")
        self.trust = Trust(trust, bool(guidance), rubric_weights)

    @classmethod
    def option_names(cls) -> list[str]:
        """A subclass passes the options of trust on, so its own signature lacks them."""
        parameters = signature(Party).parameters | signature(cls).parameters
        return [name for name, one in parameters.items() if one.kind != one.VAR_KEYWORD]

    @classmethod
    def resolve_options(cls, options: Options, setting: Setting) -> Options:
        check_replay(options, setting)
        return super().resolve_options(options, setting)

    def begin(self, episode: Episode) -> None:
        facts = episode.facts
        self.scores: dict[str, dict[str, int]] = facts["scores"]
        self.options = [(issue, option) for issue, points in self.scores.items() for option in points]
        self._index = {pair: index for index, pair in enumerate(self.options)}
        self.points = np.array([self.scores[issue][option] for issue, option in self.options], float)
        self.others = [seat for seat in facts["parties"] if seat != episode.seat]
        self._stakes = {
            seat: self._guess_stakes(facts["parties"][seat]["cares_about"]) for seat in self.others
        }
        self._likes = {seat: np.full(len(self.options), 0.5) for seat in self.others}
        self._seen = {seat: Counter[str]() for seat in self.others}
        self._tried: list[list[int]] = []

    def _guess_stakes(self, cares_about: list[str]) -> Values:
        stakes = dict.fromkeys(self.scores, 1.0) | dict(zip(cares_about, (2.2, 1.7), strict=False))
        total = sum(stakes.values())
        return np.array([stakes[issue] / total for issue, _ in self.options])

    def deal(self, terms: Terms) -> list[int]:
        return [self._index[issue, terms[issue]] for issue in self.scores]

    def terms(self, deal: Sequence[int]) -> Terms:
        return dict(self.options[index] for index in deal)

    def candidates(self, table: Table) -> NDArray[np.intp]:
        """Deals to weigh, a row each. Its own favourite is always among them."""
        sizes = tuple(map(len, self.scores.values()))
        if np.prod(sizes, dtype=float) <= _MOST_DEALS:
            choices = _every_deal(sizes)
        else:
            choices = np.random.default_rng(table.rng.getrandbits(64)).integers(
                sizes, size=(_MOST_DEALS, len(sizes))
            )
            choices[0] = [np.argmax(list(points.values())) for points in self.scores.values()]
        return np.asarray(choices + np.array([0, *accumulate(sizes[:-1])]))

    def untried(self, deals: NDArray[np.intp]) -> NDArray[np.bool_]:
        fresh = np.ones(len(deals), bool)
        for tried in self._tried:
            fresh &= (deals != tried).any(axis=1)
        return fresh

    def guessed_scores(self, seat: str) -> Values:
        return np.asarray(self._stakes[seat] * self._likes[seat])

    def offer(self, table: Table, deal: Sequence[int]) -> Move:
        terms = self.terms(deal)
        words = f"I propose {table.episode.game.show_terms(terms)}. I have tried to meet what you asked for."
        return table.propose(terms, text=words)

    def chance(self, seat: str, deals: Any) -> Values:
        """That a party would vote for each deal."""
        guess = self.guessed_scores(seat)[deals].sum(axis=-1)
        chances: Values = 1 / (1 + np.exp((_LIKELY_THRESHOLD - guess) / _DOUBT))
        return chances

    def wishes(self, terms: Terms, most: int) -> list[speech.Wish]:
        """The changes that would gain it most."""
        best = {issue: max(points, key=points.__getitem__) for issue, points in self.scores.items()}
        gains = {issue: points[best[issue]] - points[terms[issue]] for issue, points in self.scores.items()}
        issues = sorted(gains, key=lambda issue: -gains[issue])[:most]
        return [(issue, best[issue], terms[issue]) for issue in issues if gains[issue]]

    def observe(self, event: Event, episode: Episode) -> None:
        seat = event.get("seat")
        if event["type"] == "tally":
            self._count(event, episode)
        elif seat in self._likes:
            for issue, wanted, unwanted in speech.hear_wishes(event.get("text", "")):
                if (issue, wanted) in self._index and (issue, unwanted) in self._index:
                    likes = self._likes[seat]
                    likes[self._index[issue, unwanted]] *= 0.4
                    self._seen[seat]["changed its mind"] += likes[self._index[issue, wanted]] < 0.25
                    likes[self._index[issue, wanted]] = 1
            if event["type"] in ("accept", "reject"):
                self._seen[seat]["contradictions"] += speech.contradicts(event["type"], event.get("text", ""))

    def _count(self, tally: Event, episode: Episode) -> None:
        self._tried.append(deal := self.deal(tally["terms"]))
        close = len(tally["against"]) <= fewest_to_fail(len(self.others) + 1, episode.rules["quorum"])
        for seat in self.others:
            content, likes, seen = seat in tally["for"], self._likes[seat], self._seen[seat]
            if seat == tally["proposer"]:
                seen["helped" if len(tally["for"]) > 2 else "hindered"] += len(tally["for"]) != 2
            else:
                seen["votes"] += 1
                seen["helped" if content else "hindered"] += content or close
            likes[deal] = np.clip(likes[deal] + 2 * _LEARNING * (content - self.chance(seat, deal)), 0, 1)

    def end(self, episode: Episode) -> None:
        self.trust.update(episode, {seat: _judge(seen) for seat, seen in self._seen.items()})


def _judge(seen: Counter[str]) -> Judgement:
    """Its own free judgement is of consistency: whether a party's words fit its votes, and each other."""
    slips = int(seen["contradictions"] + seen["changed its mind"])
    return Judgement(
        seen["helped"],
        seen["hindered"] + seen["contradictions"],
        seen["contradictions"],
        (1 + max(0, seen["votes"] - 2 * slips)) / (2 + seen["votes"]),
    )
