"""The allocation game's measures: efficiency, the four failures, the baselines and the readback."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from dealhall.analysis.intervals import Ratio
from dealhall.analysis.measures import GameResults, Remark, in_points
from dealhall.analysis.table_format import Row
from dealhall.games.allocation.public import Allocation
from dealhall.journal.study import Condition
from dealhall.journal.transcript import Transcript
from dealhall.protocol.shapes import Terms, bare

LOSSES = ("lost_to_reasoning", "lost_to_coordination", "lost_to_information")
_REMARKS = {
    "gained_by_talk": "gained over no talk",
    "gained_by_readback": "gained by the readback",
    "gained_by_history": "gained over a shifting partner",
    "lost_to_information": "lost for having to tell each other",
    "lost_to_coordination": "lost by two who know everything, beyond the oracle",
    "lost_to_reasoning": "lost even by the oracle",
}


def is_even(bought: Terms) -> bool:
    first, second = bought.values()
    shared = first.keys() & second.keys()
    return bool(shared) and all(first[resource] == second[resource] for resource in shared)


def like(conditions: dict[str, Condition], condition: Condition, **changed: Any) -> str | None:
    """The first condition that differs from this one in just these rules."""
    design = attrgetter("seed", "roster", "episodes", "lineups")
    wanted = condition.rules | changed, design(condition)
    return next((name for name, c in conditions.items() if (c.rules, design(c)) == wanted), None)


class AllocationResults(GameResults):
    shares = (
        *("efficiency", "optimal", "suboptimal", "overdrawn", "agreed"),
        *("anchoring", "even_split", "broken", "diverged"),
    )
    means = ("compatibility",)
    headline = ("efficiency", "optimal", "overdrawn", "broken")

    def read(self, transcript: Transcript, previous: Row | None) -> Row:
        (truth,), (settlement,) = transcript.of_type("truth"), transcript.of_type("settlement")
        bought, overdrawn = settlement["terms"], bool(settlement["overdrawn"])
        reward = sum(result["payoff"] for result in transcript.of_type("result"))
        suboptimal = not overdrawn and reward < truth["joint"]
        offers = {offer["offer"]: bare(offer["terms"]) for offer in transcript.of_type("offer")}
        agreed = next((offers[accept["offer"]] for accept in reversed(transcript.of_type("accept"))), None)
        beliefs = [bare(commit["belief"]) for commit in transcript.of_type("commit") if "belief" in commit]
        words = Allocation().show_terms(_in_order(bought))
        chosen = not any("default" in commit for commit in transcript.of_type("commit"))
        fixed = transcript.plan.rules["projects"] == "fixed"
        if fixed and chosen and previous and previous["suboptimal"] and not previous["defaulted"]:
            previous["anchoring"] = int(previous["bought"] == words)
        return {
            "scenario": truth["scenario"],
            "compatibility": truth["joint"] / sum(truth["solo"].values()),
            "optimum": truth["joint"],
            "reward": reward,
            "efficiency": reward / truth["joint"],
            "optimal": int(reward == truth["joint"]),
            "suboptimal": int(suboptimal),
            "overdrawn": int(overdrawn),
            "agreed": int(bool(agreed)) if transcript.of_type("brief")[0]["turns"] > 1 else None,
            "anchoring": None,
            "even_split": int(is_even(bought)) if suboptimal and chosen else None,
            "broken": int(agreed != bought) if agreed and chosen else None,
            "diverged": int(beliefs[0] != beliefs[1]) if len(beliefs) == len(bought) else None,
            "defaulted": int(not chosen),
            "bought": words,
        }

    def compare(self, condition: Condition) -> None:
        name, rules = condition.name, condition.rules
        if rules["partner"] == "stable" and (other := like(self.conditions, condition, partner="shifting")):
            self.keep_difference(name, "gained_by_history", other, *self.paired("efficiency", name, other))
        if rules["readback"] and (other := like(self.conditions, condition, readback=False)):
            self.keep_difference(name, "gained_by_readback", other, *self.paired("efficiency", name, other))
            self.keep_difference(name, "mended_by_readback", other, *self.paired("broken", other, name))
        if rules["baseline"] != "none":
            return
        oracle, transparent, silent = (
            like(self.conditions, condition, baseline=b) for b in ("oracle", "transparent", "no_talk")
        )
        if silent:
            self.keep_difference(name, "gained_by_talk", silent, *self.paired("efficiency", name, silent))
        if oracle and transparent:  # On blocks that all three have, so that the parts add up.
            alone, knowing, telling = self.paired("efficiency", oracle, transparent, name)
            reasoning, coordination, information = LOSSES
            self.keep(name, reasoning, oracle, Ratio(alone.counts - alone.totals, alone.counts), share=True)
            self.keep_difference(name, coordination, transparent, alone, knowing)
            self.keep_difference(name, information, transparent, knowing, telling)

    def remarks(self) -> Iterator[Remark]:
        for name, words in _REMARKS.items():
            if lines := [f"{one.condition}: {in_points(one)}" for one in self.named([name])]:
                yield Remark(f"Points of efficiency {words}:", lines)


def _in_order(terms: Terms) -> Terms:
    return {seat: dict(sorted(purchase.items())) for seat, purchase in terms.items()}
