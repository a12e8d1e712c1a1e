"""Draws committee scenarios in which few deals satisfy every honest party."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import accumulate, pairwise
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from dealhall.games.committee.public import BLOCKER
from dealhall.games.committee.rules.deals import margins
from dealhall.games.committee.rules.settings import CommitteeRules, Scenario
from dealhall.market.seeds import Draws

BEST = 100
_MOST_TRIES = 100
_DEALS_A_DRAW = 2 * 10**6  # Scored over all its tries, so that a large scenario gets fewer.

_Rows = list[list[int]]


class _Design(NamedTuple):
    issues: int
    options: int
    threshold_min: int
    threshold_max: int
    feasible_min: int
    feasible_max: int


def party_ids(count: int) -> list[str]:
    return [f"p{number}" for number in range(1, count + 1)]


def draw_scenario(rules: CommitteeRules, roles: Sequence[str], seed: int) -> Scenario:
    return _draw(_Design(*(getattr(rules, name) for name in _Design._fields)), tuple(roles), seed)


@lru_cache(1024)  # Conditions share their seeds.
def _draw(rules: _Design, roles: tuple[str, ...], seed: int) -> Scenario:
    """Scores are drawn until the thresholds leave the wanted number of deals.

    Many parties or few issues may never give that. Then the thresholds of the nearest try all move alike.
    A blocker's scores are drawn like anyone's: they are its cover.
    """
    draws, tries = Draws(seed, "scores"), []
    for _ in range(min(_MOST_TRIES, max(1, _DEALS_A_DRAW // (len(roles) * rules.options**rules.issues)))):
        drawn = [
            (_rows(rules, draws), draws.between(rules.threshold_min, rules.threshold_max)) for _ in roles
        ]
        honest = (margins(*party) for party, role in zip(drawn, roles, strict=True) if role != BLOCKER)
        tries.append((_shift(rules, reduce(np.minimum, honest)), drawn))
        if tries[-1][0] == 0:
            break
    shift, drawn = min(tries, key=lambda one: abs(one[0]))
    issues = {
        issue: [f"{issue}{n + 1}" for n in range(rules.options)] for issue in ascii_uppercase[: rules.issues]
    }
    parties = [
        {
            "id": id,
            "role": role,
            "threshold": BEST + 1 if role == BLOCKER else min(BEST, threshold + shift),
            "scores": {
                i: dict(zip(issues[i], row, strict=True)) for i, row in zip(issues, rows, strict=True)
            },
        }
        for id, role, (rows, threshold) in zip(party_ids(len(roles)), roles, drawn, strict=True)
    ]
    described = {issue: {"options": dict.fromkeys(options, "")} for issue, options in issues.items()}
    return Scenario.model_validate({"id": "drawn", "issues": described, "parties": parties})


def _shift(rules: _Design, least_margins: np.ndarray) -> int:
    """The least change in the thresholds that leaves enough deals and, ties aside, not too many."""
    ranked = np.sort(least_margins)[::-1]
    highest = int(ranked[rules.feasible_min - 1])
    lowest = int(ranked[rules.feasible_max]) + 1 if rules.feasible_max < len(ranked) else min(0, highest)
    return min(highest, max(0, lowest))


def _rows(rules: _Design, draws: Draws) -> _Rows:
    """Issues' weights add up to BEST. On each, one option gets the whole weight, and one gets nothing."""
    shares = list(accumulate(0.2 + draws.fraction() for _ in range(rules.issues)))
    cuts = [0, *(round(BEST * share / shares[-1]) for share in shares)]
    return [
        draws.shuffled([high - low, 0, *(draws.between(0, high - low) for _ in range(rules.options - 2))])
        for low, high in pairwise(cuts)
    ]
