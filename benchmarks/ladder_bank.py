"""A bank of real games among a ladder's house bots, played in this process, for `ladder.py` to draw on."""

import json
import random
from collections import Counter
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from dealhall.agents.loading import load_agent
from dealhall.analysis.parts import part_of
from dealhall.base.sources import ArgumentSource
from dealhall.hall.ladders import CaseDraft, read_cases
from dealhall.hall.play.cells import settings_of
from dealhall.hall.play.standings import scoring_of
from dealhall.journal.plan import Place, Plan
from dealhall.market.seeds import derive
from dealhall.protocol.games import public_half
from dealhall.protocol.registry import manifest_of, short_name
from dealhall.runtime.local import LocalBlock
from dealhall.study.agents import own_agents
from dealhall.study.loading import resolve_study
from tests.support.ladders import Field

Outcome = list[tuple[float, float]]  # Each rated seat's score and stake.


class Bank(Field):
    """Every pair plays every case from both sides so many `times`. The games are `kept` in a folder."""

    def __init__(self, game: str, scenarios: list[str], times: int, kept: Path | None) -> None:
        all_rules = [{}, *({"scenarios": f"{game}.{name}"} for name in scenarios)]
        drafts = [one for rules in all_rules for one in read_cases(game, rules, manifest_of(game).folder)]
        uses = own_agents(public_half(game))
        self.names = [short_name(use) for use in uses]
        cases = {at + 1: draft.seats for at, draft in enumerate(drafts)}
        settings = list(settings_of(cases))
        keys = [(*pair, *setting) for pair in combinations(range(len(uses)), 2) for setting in settings]
        file = kept and kept / f"{game}-{times}.json"
        if file and file.exists():
            games = json.loads(file.read_text())
        else:
            rules, kinds = [_resolved(game, one, uses) for one in drafts], list(map(load_agent, uses))
            games = [
                [
                    _play(game, drafts[case - 1], rules[case - 1], [(kinds[a], own), (kinds[b], other)], seed)
                    for seed in (derive(0, a, b, case, own, time) for time in range(times))
                ]
                for a, b, case, own, other in keys
            ]
            if file:
                file.write_text(json.dumps(games))
        self.games: dict[tuple[Any, ...], list[Outcome]] = dict(zip(keys, games, strict=True))
        self.count = len(keys) * times
        self.games |= {
            (b, a, case, other, own): [one[::-1] for one in some]
            for (a, b, case, own, other), some in self.games.items()
        }
        super().__init__(self._means(settings), cases, len(uses), scoring_of(game))

    def _means(self, settings: list[Any]) -> Any:
        """Net of luck, since the bank's own draws were not the same for all."""
        count = len(self.names)
        means = np.zeros((count, count, len(settings)))
        for at, setting in enumerate(settings):
            own = [
                np.array([[one[0] for one in self.games[a, b, *setting]] for b in range(count) if b != a])
                for a in range(count)
            ]
            usual = np.mean([one[..., 1] for one in own])
            for a, (score, stake) in enumerate(one.transpose(2, 0, 1) for one in own):
                slope = np.clip(np.polyfit(stake.ravel(), score.ravel(), 1)[0], 0, 1) if stake.std() else 0
                means[a, np.arange(count) != a, at] = (score - slope * (stake - usual)).mean(axis=1)
        return means

    def play(self, case: int, seats: list[tuple[int, str]], draws: random.Random) -> Outcome:
        (first, own), (second, other) = seats
        return draws.choice(self.games[first, second, case, own, other])


def _resolved(game: str, case: CaseDraft, uses: list[str]) -> dict[str, Any]:
    condition = {"name": case.name, "blocks": 1, "episodes": case.episodes, "seats": case.seats}
    agents = [{"name": short_name(use), "use": use} for use in uses]
    tables = {"game": game, "rules": case.rules, "agents": agents, "conditions": [condition]}
    return resolve_study(ArgumentSource(Path("game"), tables), Path()).study.conditions[0].rules


def _play(
    game: str, case: CaseDraft, rules: dict[str, Any], seats: list[tuple[Any, str]], seed: int
) -> Outcome:
    assert Counter(role for _, role in seats) == case.seats, "A bank has only cases of two seats."
    in_order = sorted(seats, key=lambda seat: list(case.seats).index(seat[1]))
    places = tuple(Place(role, role, role, 0) for _, role in in_order)
    plan = Plan("bank", 1, 1, case.episodes, seed, rules, places)
    block = LocalBlock(game, plan, [kind() for kind, _ in in_order])
    scale, luck, unit = part_of(game, "scale"), part_of(game, "luck"), 10 ** public_half(game).decimals
    found: dict[str, Outcome] = {role: [] for _, role in seats}
    for _ in range(case.episodes):
        block.open_episode()
        stakes = luck.stakes([view.brief for view in block.views.values()]) if luck else {}
        for seat, view in block.views.items():
            low, high = scale.span(view.brief) if scale else (0, unit)
            found[seat].append(((view.payoff - low) / (high - low), stakes.get(seat, 0) / unit))
    return [(fmean(one[0] for one in some), fmean(one[1] for one in some)) for some in found.values()]
