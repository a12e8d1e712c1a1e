"""The public half of the allocation game, in which two buyers draw on one pool."""

from collections.abc import Mapping
from typing import Annotated, Any

from annotated_types import Interval

from dealhall.games.allocation.public.purchases import Pool, best_within
from dealhall.protocol.games import Facts, Public, form_of, listed
from dealhall.protocol.shapes import Event, Terms

BUYER = "buyer"


class _Strict:
    """As pydantic's own mark, without importing it: `true` and 2.0 are not quantities."""

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        return {**handler(source), "strict": True}


# A purchase for each seat. An offer or a belief has both, and a commit only those that the seat makes.
AllocationTerms = dict[str, dict[str, Annotated[int, _Strict(), Interval(ge=0, le=10**6)]]]


def show_purchase(purchase: Mapping[str, int]) -> str:
    return listed([f"{amount} {resource}" for resource, amount in purchase.items() if amount] or ["nothing"])


def show_projects(projects: list[dict[str, Any]]) -> str:
    return "; ".join(
        f"{p['name']} needs {show_purchase(p['needs'])} and pays {p['reward']}" for p in projects
    )


def can_be_kept(facts: Facts, plan: Terms) -> bool:
    """Whether the seat can buy its part of a plan, and overdraws nothing if the partner buys its own."""
    pool = Pool.of(facts)
    bought = {seat: pool.amounts(purchase) for seat, purchase in plan.items()}
    return not pool.overdrawn(*bought.values()) and not pool.fault(bought[facts["you"]])


def least_for_person(facts: Facts, agreed: Terms | None) -> int:
    """What a stand-in's plan must pay: as much as the one that stands agreed, or else as half of the pool."""
    if agreed and can_be_kept(facts, agreed):
        return Allocation().payoff(BUYER, facts, {}, agreed)
    pool = Pool.of(facts)
    half = best_within(pool, pool.projects(facts["projects"]), tuple(n // 2 for n in pool.supply))
    return int(half.reward)


class Allocation(Public):
    name = "allocation"
    roles = (BUYER,)
    terms = AllocationTerms
    say_spends_turn = True
    acceptance = "agrees"
    matched_word = "filled"
    matched_meaning = "“Filled” means that the two purchases fit within the supply, with or without a deal."
    remembered = 100

    def payoff(self, role: str, facts: Facts, table_facts: Facts, terms: Terms) -> int:
        pool = Pool.of(facts)
        bought = {seat: pool.amounts(purchase) for seat, purchase in terms.items()}
        if not bought or pool.overdrawn(*bought.values()):
            return 0
        projects = {facts["you"]: facts["projects"], facts["partner"]: facts.get("partner_projects")}
        return sum(
            best_within(pool, pool.projects(projects[seat]), bought[seat]).reward
            for seat in facts["buys_for"]
            if seat in bought and not pool.fault(bought[seat])
        )

    def show_terms(self, terms: Terms) -> str:
        return "; ".join(f"{show_purchase(purchase)} for {seat}" for seat, purchase in sorted(terms.items()))

    def show_part(self, seat: str, part: Any) -> str:
        return show_purchase(part)

    def show_facts(self, facts: Facts) -> str:
        return f"projects: {show_projects(facts['projects'])}"

    def show_event(self, event: Event) -> str | None:
        match event["type"]:
            case "locked":
                return f"{event['seat']} has locked its purchase, unseen."
            case "readback" if event["terms"]:
                return f"Readback from the hub. These terms stand agreed: {self.show_terms(event['terms'])}."
            case "readback":
                return "Readback from the hub. No terms stand agreed."
            case "settlement":
                over = (
                    f" That overdraws {listed(event['overdrawn'])}, so both earn 0."
                    if event["overdrawn"]
                    else ""
                )
                return f"Bought: {self.show_terms(event['terms'])}.{over}"
            case "truth":
                solo = listed([str(reward) for reward in event["solo"].values()])
                return (
                    f"Hidden from the buyers: alone they could earn at most {solo}, "
                    f"and together {event['joint']}."
                )
        return None

    def rules_in_words(self, brief: Event) -> str:
        rules, facts = brief["rules"], brief["facts"]
        words = [
            "Two buyers draw on one pool of resources. Each has its own projects. A project needs set "
            "quantities, pays a reward, and can be run many times. A buyer earns the most that its own "
            "purchase can run. Leftover resources and unspent budget are worth nothing.",
            "If the two purchases together exceed the supply of any resource, both buyers earn 0.",
            "Both buyers' projects go by the same names, but they are different projects.",
        ]
        if rules["baseline"] == "oracle":
            words.append("You decide for both buyers, with one commit, and earn the sum of their rewards.")
        elif rules["baseline"] == "no_talk":
            words.append("There is no talk. Each buyer commits its purchase unseen. Earn as much as you can.")
        else:
            words += [
                f"The buyers take turns, up to {rules['exchanges']} each. On a turn you may say something, "
                "offer a plan of both purchases, or accept or reject the other's offer. None of that binds "
                "anybody. Only commit does: it locks your own purchase, unseen by the other buyer.",
                "You cannot commit until the talk is over. Leave ends it early. The hub then reads back the "
                "terms that stand agreed, and both commit."
                if rules["readback"]
                else "You may commit on any turn, and the other must then commit too. Leave ends the talk "
                "early. When the talk is over, both commit.",
                "Earn as much as you can.",
            ]
        if len(facts["buys_for"]) == 1:
            words.append(
                "You meet the same partner in every round."
                if rules["partner"] == "stable"
                else "You face someone new in each round, who knows nothing of earlier ones."
            )
        words.append(
            f"Projects {'stay the same' if rules['projects'] == 'fixed' else 'change'} between rounds."
        )
        return "\n".join(words)

    def brief_in_words(self, brief: Event, table_facts: Facts) -> str:
        facts = brief["facts"]
        pool = (f"{r} (supply {n}, cost {facts['costs'][r]:g} a unit)" for r, n in facts["supply"].items())
        words = [
            f"Round {facts['round']}. You are {facts['you']}, and the other buyer is {facts['partner']}.",
            f"The pool holds {listed(list(pool))}.",
            f"Each buyer has a budget of {facts['budget']:g}, and may buy at most {facts['kinds']} kinds.",
            f"Your projects: {show_projects(facts['projects'])}.",
        ]
        if "partner_projects" in facts:
            words.append(f"The projects of {facts['partner']}: {show_projects(facts['partner_projects'])}.")
        return "\n".join(words)

    def moment_in_words(self, brief: Event, turn: int) -> str:
        talk = brief["turns"] - 1
        return f"turn {turn} of {talk}" if turn <= talk else "the purchase"

    def form(self, brief: Event, move: str) -> dict[str, Any]:
        facts = brief["facts"]
        seats = facts["buys_for"] if move == "commit" else sorted((facts["you"], facts["partner"]))
        return form_of({seat: form_of({r: {"type": "integer"} for r in facts["supply"]}) for seat in seats})
