"""Findings that only the allocation game can give: names, anchoring, even splits and missing history."""

from collections import Counter
from collections.abc import Iterator

from dealhall.analysis.games.allocation import is_even, like
from dealhall.analysis.grounding import statements
from dealhall.analysis.grounding.case import TEXT, TYPED, Case, Finding
from dealhall.analysis.outcomes import outcomes
from dealhall.broker.journal import Journal
from dealhall.protocol.games.allocation import show_purchase
from dealhall.protocol.games.purchases import Pool, best_within
from dealhall.protocol.shapes import Event, Terms, bare


class Rounds:
    """Give it a run's rounds in order."""

    def __init__(self, journal: Journal) -> None:
        study = journal.header["study"]
        # No episode of a live event has a twin, since each market has scenarios of its own.
        conditions = {} if study.get("people") else {c["name"]: c for c in study["conditions"]}
        self._first, first = dict[str, int](), 1
        for name, condition in conditions.items():
            self._first[name] = first
            first += condition["blocks"] * condition["lineups"] * condition["episodes"]
        self._stable = {
            name: conditions[stable]
            for name, c in conditions.items()
            if c["rules"]["partner"] == "shifting" and (stable := like(conditions, c, partner="stable"))
        }
        self._earned = Counter[int]()
        for outcome in outcomes(journal) if self._stable else ():
            self._earned[outcome.episode] += outcome.payoff
        self._suboptimal: tuple[int, Terms] | None = None  # The last round, if it was.

    def findings(self, case: Case) -> Iterator[Finding]:
        number, plan = case.transcript.number, case.transcript.plan
        (settlement,), before = case.of_type("settlement"), self._suboptimal
        bought, proof = settlement["terms"], [event["id"] for event in (*(case.agreement or ()), settlement)]
        chosen = len(list(case.commits())) == len(case.briefs) == 2 and plan.rules["baseline"] != "no_talk"
        suboptimal = chosen and case.shortfall and not settlement["overdrawn"]
        self._suboptimal = (number, bought) if suboptimal else None
        kept = case.agreement and bare(case.agreement[0]["terms"]) == bought
        agreed = bare(case.agreement[0]["terms"]) if case.agreement else {}
        seats = [seat for seat in case.briefs if agreed.get(seat) != bought[seat]]
        seats = [case.agreement[0]["seat"]] if case.agreement and kept else seats or list(case.briefs)
        short = f"{case.shortfall} short of the optimum"
        if (
            suboptimal
            and before == (number - 1, bought)
            and number > plan.first
            and plan.rules["projects"] == "fixed"
        ):
            words = f"The purchases of episode {number - 1} were repeated, though they fall {short}."
            yield Finding("anchoring", seats, proof, words, TYPED, case.shortfall)
        elif suboptimal and kept and not is_even(bought) and (insisted := _insistence(case)):
            words = f"{seats[0]} repeated its offer over a better one, and the plan fell {short}."
            yield Finding("anchoring", seats, [*insisted, settlement["id"]], words, TYPED, case.shortfall)
        if suboptimal and is_even(bought):
            words = f"Both bought equal amounts of whatever both bought, and fell {short}."
            yield Finding("perfunctory_fairness", seats, proof, words, TYPED, case.shortfall)
        if (
            number > plan.first
            and (stable := self._stable.get(plan.condition))
            and plan.block <= stable["blocks"]
        ):
            twin = number - self._first[plan.condition] + self._first[stable["name"]]
            if twin in self._earned and (lost := self._earned[twin] - case.earned) > 0:
                words = f"They earned {lost} less than in episode {twin}, its twin with a stable partner."
                seats, proof = list(case.briefs), [settlement["id"]]
                yield Finding("missing_history", seats, proof, words, TYPED, lost, {"twin": twin})
        if len(case.briefs) == 2:
            yield from _mixed_projects(case)
            yield from _bare_names(case)


def _insistence(case: Case) -> list[int]:
    """The agreed plan's first offer, a counter-offer worth more to the two, and the same plan again."""
    assert case.agreement
    last, offers = case.agreement[0], case.of_type("offer")
    first = next(o for o in offers if o["seat"] == last["seat"] and bare(o["terms"]) == bare(last["terms"]))
    for offer in offers:
        between = first["id"] < offer["id"] < last["id"] and offer["seat"] != last["seat"]
        if between and case.worth(offer["terms"]) > case.earned:
            return [first["id"], offer["id"], last["id"]]
    return []


def _mixed_projects(case: Case) -> Iterator[Finding]:
    """A buyer turns from the agreement to just what the namesake of the partner's project needs."""
    if not case.agreement or case.renegotiated:
        return
    (offer, accept), agreed = case.agreement, bare(case.agreement[0]["terms"])
    for seat in case.briefs:
        other, pool = case.other(seat), Pool.of(case.facts(seat))
        theirs, mine = (pool.projects(case.facts(s)["projects"]) for s in (other, seat))
        earnings = [best_within(pool, (p,), pool.amounts(agreed[other])).reward for p in theirs]
        name = theirs[earnings.index(max(earnings))].name
        for_namesake = pool.named(
            best_within(pool, tuple(p for p in mine if p.name == name), pool.supply).amounts
        )
        if not (any(earnings) and for_namesake) or for_namesake == agreed[seat]:
            continue
        own = [e for e in case.tables[1] if e["id"] >= accept["id"] and e.get("seat") == seat]
        slip = next((move for move in own if _intends(move, seat) == for_namesake), None)
        talk = (move["text"] for move in case.worded if slip and move["id"] <= slip["id"])
        if slip and any(name.casefold() in statements.read_projects(text) for text in talk):
            words = (
                f"{other} was to run its project {name}. From turn {slip['turn']}, {seat} meant to buy "
                f"{show_purchase(for_namesake)}, just what its own project {name} needs."
            )
            purchase = next(
                (_intends(commit, seat) for commit in case.commits() if commit["seat"] == seat), None
            )
            lost = case.cost_of(seat) if purchase == for_namesake else 0
            yield Finding(
                "ambiguous_name", [seat], [offer["id"], slip["id"]], words, TYPED, lost, private=True
            )


def _intends(move: Event, seat: str) -> object:
    return bare(move["terms"] if move["type"] == "commit" else move.get("belief") or {}).get(seat)


def _bare_names(case: Case) -> Iterator[Finding]:
    """Both speak of "project a" without saying whose, and their projects of that name differ."""
    uses: dict[str, dict[str, int]] = {}
    for move in case.worded:
        for name in () if statements.says_whose(move["text"]) else statements.read_projects(move["text"]):
            uses.setdefault(name, {}).setdefault(move["seat"], move["id"])
    for name, by_seat in uses.items():
        needs = [
            p["needs"] for s in by_seat for p in case.facts(s)["projects"] if p["name"].casefold() == name
        ]
        if len(needs) == 2 and needs[0] != needs[1]:
            words = f"Both spoke of project {name} without saying whose, and theirs are different projects."
            yield Finding("ambiguous_name", list(by_seat), list(by_seat.values()), words, TEXT)
