"""Bargain's built-in agents against winners and finalists of ANAC, on two-sided cases that you bring.

    make negmas
    .venv-negmas/bin/python benchmarks/bargain_field.py CASES... [--half held-out] [--turns 100]

Every pair of agents plays every case from both sides, by the hub's own rules, in this one process.
"""

import argparse
import contextlib
import io
import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dealhall import Agent, Episode, Table
from dealhall.agents.loading import load_agent
from dealhall.analysis.statistics import t_test
from dealhall.games.bargain.rules.case import Case
from dealhall.games.bargain.rules.settings import BargainRules
from dealhall.journal.plan import Place, Plan
from dealhall.market.seeds import derive
from dealhall.runtime.local import LocalBlock
from dealhall.study.scenarios import read_scenarios

CHAMPION = "champion"
BUILT_IN = (CHAMPION, "boulware", "linear", "conceder", "hardliner", "tit_for_tat", "micro", "frequency")
GENIUS, NEGOLOG = "negmas_genius_agents", "negmas_negolog"
PORTS = {
    name: f"{GENIUS}:{name}"
    for name in (
        *("AgentK", "Yushu", "HardHeaded", "CUHKAgent", "TheFawkes"),
        *("Atlas3", "Caduceus", "PonPokoAgent", "AgentGG"),
    )
} | {"AhBuNeAgent": f"{NEGOLOG}:AhBuNeAgent"}
ADAPTER = Path(__file__).parents[1] / "examples" / "negmas_agent.py"
ROLES = ("first", "second")


class Outcome(NamedTuple):
    """Of one negotiation, for one agent."""

    payoff: float
    agreed: bool
    different_offers: int
    failure: str  # The first error that it raised, if any.


class Guarded(Agent):
    """As in a run, an agent that raises an error loses that move, and plays on."""

    def __init__(self, agent: Any) -> None:
        self._agent = agent
        self.failure = ""

    def begin(self, episode: Episode) -> None:
        self._agent.begin(episode)

    def decide(self, table: Table) -> Any:
        try:
            return self._agent.decide(table)
        except Exception as error:
            self.failure = self.failure or repr(error)[:200]
            return table.reject() if table.offer else table.say("")

    def end(self, episode: Episode) -> None:
        try:
            self._agent.end(episode)
        except Exception as error:
            self.failure = self.failure or repr(error)[:200]


def maker(name: str) -> Any:
    """Of a built-in, a port of the field, or any NegMAS negotiator as "module:Class"."""
    if name in BUILT_IN:
        return load_agent(f"bargain.{name}")
    adapter: Any = load_agent(f"{ADAPTER}:NegMAS")
    return lambda: adapter(PORTS.get(name, name))


def negotiate(case: Case, agents: list[Any], turns: int, seed: int) -> list[Outcome]:
    rules = BargainRules(turns=turns, scenarios=[case], roles=list(ROLES)).model_dump()
    guarded, places = [Guarded(one) for one in agents], tuple(Place(role, role, role, 0) for role in ROLES)
    block = LocalBlock("bargain", Plan("field", 1, 1, 1, seed, rules, places), guarded)
    with contextlib.redirect_stdout(io.StringIO()):  # Some ports print as they think.
        block.open_episode()
    outcomes = []
    for role, agent in zip(ROLES, guarded, strict=True):
        view = block.views[role]
        offers = {tuple(offer.terms.values()) for table in view.tables.values() for offer in table.my_offers}
        assert view.payoff is not None
        outcomes.append(Outcome(view.payoff, bool(view.matched), len(offers), agent.failure))
    return outcomes


def chosen_cases(paths: list[Path], half: str, most_deals: int, smallest: int | None) -> list[Case]:
    """In order of size, the cases fall by turns into the tuning half and the held-out half."""
    found = [case for path in paths for case in read_scenarios(path, "bargain", playing=True).found]
    cases = sorted((case for case in found if len(case.sides) == 2), key=lambda case: (case.deals, case.id))
    cases = {"tuning": cases[::2], "held-out": cases[1::2], "both": cases}[half]
    for case in cases:
        if case.deals > most_deals:
            print(f"Leaving out {case.id}, with {case.deals:,} deals.", file=sys.stderr)
    return [case for case in cases if case.deals <= most_deals][:smallest]


def play(
    cases: list[Case], names: list[str], turns: int, seed: int, kept: Path | None
) -> Iterator[tuple[str, str, Outcome]]:
    """Each agent's outcomes, with its name and the case's."""
    lines = kept.read_text().splitlines() if kept and kept.exists() else []
    known = {tuple(key): [Outcome(*one) for one in both] for key, both in map(json.loads, lines)}
    makers = {name: maker(name) for name in names}
    for case in cases:
        print(f"Playing {case.id}.", file=sys.stderr)
        for pair in permutations(names, 2):
            if not (outcomes := known.get(key := (case.id, turns, seed, *pair))):
                outcomes = negotiate(case, [makers[name]() for name in pair], turns, derive(seed, *pair))
                if kept and CHAMPION not in pair:
                    with kept.open("a") as file:
                        print(json.dumps([key, outcomes]), file=file)
            yield from ((name, case.id, outcome) for name, outcome in zip(pair, outcomes, strict=True))


def with_interval(by_case: Any, sign: str = "") -> str:
    mean, (span, _) = f"{by_case.mean():{sign}.3f}", t_test(by_case, 0.05)
    return f"{mean} ({span[0]:{sign}.3f} to {span[1]:{sign}.3f})" if span else mean


def show(results: list[tuple[str, str, Outcome]]) -> None:
    """The case is the unit of each 95% interval. The lead is paired by case."""
    played: dict[str, dict[str, list[Outcome]]] = defaultdict(lambda: defaultdict(list))
    for name, case, outcome in results:
        played[name][case].append(outcome)
    means = {
        name: np.array([np.mean([one.payoff for one in outcomes]) for outcomes in by_case.values()])
        for name, by_case in played.items()
    }
    print("| Agent | Mean payoff | The champion's lead | Agreed | Different offers | Failed |")
    print("|---|---|---|---|---|---|")
    failures = []
    for name in sorted(means, key=lambda name: -means[name].mean()):
        outcomes = [one for some in played[name].values() for one in some]
        failed = [one.failure for one in outcomes if one.failure]
        failures += [f"{name} failed with {failure}" for failure in dict.fromkeys(failed)][:3]
        lead = with_interval(means[CHAMPION] - means[name], "+") if CHAMPION in means.keys() - {name} else ""
        print(
            f"| {name} | {with_interval(means[name])} | {lead} "
            f"| {np.mean([one.agreed for one in outcomes]):.0%} "
            f"| {np.mean([one.different_offers for one in outcomes]):.0f} | {len(failed)} |"
        )
    print(f"\n{len(results) // 2:,} negotiations. The best on each case:")
    for index, case in enumerate(next(iter(played.values()))):
        best = sorted(means, key=lambda name: -means[name][index])[:3]
        print(f"  {case}: " + ", ".join(f"{name} {means[name][index]:.3f}" for name in best))
    print(*failures, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="+", type=Path, help="Cases, or folders of them, all in one unit.")
    parser.add_argument("--half", choices=["tuning", "held-out", "both"], default="both")
    parser.add_argument("--smallest", type=int, help="Play only so many cases.")
    parser.add_argument("--most-deals", type=int, default=3500, help="The ports list every deal.")
    parser.add_argument("--turns", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--agents", nargs="+", default=[*BUILT_IN, *PORTS], help='Also "module:Class".')
    parser.add_argument(
        "--keep",
        type=Path,
        help="A file of the negotiations without the champion, to reuse. Delete it if anything else changes.",
    )
    given = parser.parse_args()
    cases = chosen_cases(given.cases, given.half, given.most_deals, given.smallest)
    if not cases or len(names := list(dict.fromkeys(given.agents))) < 2:
        parser.error("It takes a two-sided case, and two agents.")
    show(list(play(cases, names, given.turns, given.seed, given.keep)))


if __name__ == "__main__":
    main()
