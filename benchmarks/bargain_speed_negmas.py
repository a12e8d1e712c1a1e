"""NegMAS's half of bargain_speed.py: the same negotiations in its own loop, with nothing on disk.

It reads them as JSON, and writes their ends and its offers a second. Its time-based negotiator concedes by
the same formula as dealhall's. Unless they are to be `stock`, four things are set to match:

- Its time runs from 1/(n+1) to n/(n+1), and dealhall's from 0 to 1. It is given a curve on that clock.
- It takes a little less than its aim, by 0.0001. That is made too small to matter.
- Among deals that are worth the same to it, it offers whichever an unstable sort put first. Here that is
  the first in the case's order. Each side's deals are sorted once, off the clock, not in each negotiation.
- Its last offer goes unanswered. It gets one step more, in which no new offer counts.
"""

import json
import sys
import time
from typing import Any

from negmas import SAOMechanism, make_issue
from negmas.negotiators.helpers import PolyAspiration
from negmas.preferences import LinearAdditiveUtilityFunction
from negmas.preferences.inv_ufun import PresortingInverseUtilityFunction
from negmas.sao import TimeBasedConcedingNegotiator


class WholeClock(PolyAspiration):
    def __init__(self, strategy: str, turns: int) -> None:
        super().__init__(1.0, strategy)
        self.turns = turns

    def utility_at(self, t: float) -> float:
        step = round(t * (self.turns + 2)) - 1
        return super().utility_at(min(1.0, step / (self.turns - 1)))


class Case:
    def __init__(self, described: dict[str, Any]) -> None:
        self.issues = [make_issue(values, name) for name, values in described["issues"].items()]
        self.utilities, self.inverses = [], []
        for side in described["sides"]:
            rows = [
                dict(zip(*pair, strict=True))
                for pair in zip(described["issues"].values(), side["points"], strict=True)
            ]
            utility = LinearAdditiveUtilityFunction(rows, issues=self.issues, reserved_value=side["no_deal"])
            inverse = PresortingInverseUtilityFunction(utility)
            inverse.init()
            inverse.outcomes = sorted(
                utility.outcome_space.enumerate(), key=lambda one: round(utility(one), 10)
            )
            self.utilities.append(utility)
            self.inverses.append(inverse)

    def negotiate(self, strategies: list[str], turns: int, stock: bool) -> tuple[Any, int]:
        """The terms and the round of the agreement, if any, and the number of offers."""
        mechanism = SAOMechanism(issues=self.issues, n_steps=turns + (not stock))
        for strategy, utility, inverse in zip(strategies, self.utilities, self.inverses, strict=True):
            if stock:
                negotiator = TimeBasedConcedingNegotiator(offering_curve=strategy)
            else:
                negotiator = TimeBasedConcedingNegotiator(
                    offering_curve=WholeClock(strategy, turns),
                    eps=1e-9,
                    ufun_inverter=lambda _, its=inverse: its,
                )
            mechanism.add(negotiator, ufun=utility)
        state = mechanism.run()
        agreed = state.agreement is not None and not (state.step > turns and state.new_offers)
        return [state.agreement, state.step] if agreed else None, len(mechanism.extended_trace)


if __name__ == "__main__":
    job = json.load(sys.stdin)
    cases = {name: Case(described) for name, described in job["cases"].items()}
    offers, start, used = 0, time.perf_counter(), time.process_time()
    while not offers or time.perf_counter() - start < job["seconds"]:
        played = [cases[case].negotiate(pair, job["turns"], job["stock"]) for case, pair in job["lineups"]]
        offers += sum(count for _, count in played)
    rate, cost = offers / (time.perf_counter() - start), (time.process_time() - used) / offers
    print(json.dumps({"ends": [end for end, _ in played], "rate": rate, "cost": cost}))
