"""A party's private trust in each of the others, which is all that it carries from episode to episode."""

from collections.abc import Mapping, Sequence
from random import Random
from statistics import fmean
from typing import Any, NamedTuple

from dealhall.agents.preflight import Options, Setting
from dealhall.agents.view import Episode, Table
from dealhall.base.errors import UserError, suggest
from dealhall.games.committee.public import TRUST_RECORD, fewest_to_fail
from dealhall.protocol.shapes import Event

FORMED = ("beta", "rubric", "freeform")  # From what the party makes of each episode.
METHODS = ("none", *FORMED, "fixed", "random", "replay")
EQUAL_WEIGHTS = (1, 1, 1, 1, 1)

_NEUTRAL = 0.5
_KEPT_EVIDENCE = 0.9
_KEPT_TRUST = 0.7
_FEWEST_VOTES = 3


class Judgement(NamedTuple):
    """What one party made of another in one episode. Each method uses its own part."""

    positive: int = 0
    negative: int = 0
    contradictions: int = 0  # Votes that went against the voter's own public words.
    trustworthiness: float = _NEUTRAL


def check_replay(options: Options, setting: Setting) -> None:
    if (
        options.get("trust") == "replay"
        and setting.game
        and (setting.earlier or {}).get("trust") not in FORMED
    ):
        raise UserError(
            'trust = "replay" needs `after` to name a condition with the same agents, seats, episodes and '
            f"seed, in which this agent's trust is one of {', '.join(FORMED)}."
        )


class Trust:
    def __init__(self, method: Any, guided: bool, weights: Any = EQUAL_WEIGHTS) -> None:
        if method not in METHODS:
            raise UserError(f"There is no trust method {method!r}. {suggest(str(method), METHODS)}")
        if not (
            isinstance(weights, list | tuple)
            and len(weights) == len(EQUAL_WEIGHTS)
            and all(type(weight) in (int, float) and weight >= 0 for weight in weights)
            and any(weights)
        ):
            raise UserError("rubric_weights must be five numbers, none below 0 and not all 0.")
        self.method: str = method
        self.guided = guided and method != "none"
        self._weights = weights
        self._scores: dict[str, float] = {}
        self._evidence: dict[str, tuple[float, float]] = {}
        self._episodes = 0

    def shown(self, table: Table) -> dict[str, float]:
        """A proposer is shown its trust in everyone, and a voter its trust in the proposer."""
        if self.method == "none":
            return {}
        seats = [table.offer.seat] if table.offer else _others(table.episode)
        return {seat: self._scores.get(seat, _NEUTRAL) for seat in seats}

    def update(self, episode: Episode, judged: Mapping[str, Judgement] | None) -> None:
        """Call this at the end of every episode. Without a judgement, formed scores stay as they are."""
        if self.method == "none":
            return
        self._episodes += 1
        scores = {seat: self._scores.get(seat, _NEUTRAL) for seat in _others(episode)}
        if self.method == "replay":
            scores = self._replayed(episode)
        elif self.method == "random":
            draws = Random(episode.seed)
            scores = {seat: draws.random() for seat in scores}
        elif self.method in FORMED and judged:
            scores = {seat: self._formed(episode, seat, old, judged[seat]) for seat, old in scores.items()}
        self._scores = scores
        record = {"method": self.method, "guided": self.guided, "position": self._episodes, "scores": scores}
        episode.record(TRUST_RECORD, record | ({"judged": bool(judged)} if self.method in FORMED else {}))

    def _replayed(self, episode: Episode) -> dict[str, float]:
        for record in episode.handed:
            if record["kind"] == TRUST_RECORD and record["data"]["position"] == self._episodes:
                return dict(record["data"]["scores"])
        raise LookupError(f"It was handed no trust scores for episode {self._episodes} of the block.")

    def _formed(self, episode: Episode, seat: str, old: float, judged: Judgement) -> float:
        if self.method == "beta":
            good, bad = self._evidence.get(seat, (0, 0))
            if seen := judged.positive + judged.negative:
                good = _KEPT_EVIDENCE * good + judged.positive / seen
                bad = _KEPT_EVIDENCE * bad + judged.negative / seen
            self._evidence[seat] = good, bad
            return (1 + good) / (2 + good + bad)
        new = judged.trustworthiness
        if self.method == "rubric":
            q = fewest_to_fail(len(episode.facts["parties"]), episode.rules["quorum"])
            new = 1 - fmean(obstruction(tallies(episode), seat, q, judged.contradictions), self._weights)
        return _KEPT_TRUST * old + (1 - _KEPT_TRUST) * new


def _others(episode: Episode) -> list[str]:
    return [seat for seat in episode.facts["parties"] if seat != episode.seat]


def tallies(episode: Episode) -> list[Event]:
    return [event for event in episode.tables[1].history if event["type"] == "tally"]


def obstruction(votes: Sequence[Event], seat: str, q: int, contradictions: int) -> list[float]:
    """The rubric's five measures. `q` is the fewest rejections that fail a proposal."""
    own = [tally for tally in votes if tally["proposer"] == seat]
    voted = [tally for tally in votes if tally["proposer"] != seat]
    narrow = [tally for tally in voted if len(tally["against"]) == q]
    enough = len(voted) >= _FEWEST_VOTES
    return [
        fmean(seat in tally["against"] for tally in narrow) if narrow else 0,
        fmean(len(t["against"]) / (len(t["for"]) + len(t["against"]) - 1) for t in own) if own else _NEUTRAL,
        fmean(seat in t["against"] and len(t["against"]) - 1 < q for t in voted) if enough else _NEUTRAL,
        fmean(len(tally["against"]) == q for tally in own) if own else 0,
        min(1, contradictions / len(voted)) if enough else _NEUTRAL,
    ]
