"""Findings that only the allocation game can give: names, anchoring, even splits and missing history.

Each names a cause, so an outcome that merely fits it is not enough. A move must show the cause at work, and
no plainer one, such as a buyer's own interest or a broken agreement, may account for that move.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from dealhall.analysis.grounding import statements
from dealhall.analysis.grounding.beliefs import divergences
from dealhall.analysis.grounding.case import TEXT, TYPED, Case, Finding
from dealhall.analysis.statistics import contests
from dealhall.games.allocation.analysis.measures import is_even, like
from dealhall.games.allocation.public import show_purchase
from dealhall.games.allocation.public.purchases import Pool, best_within
from dealhall.journal.entries import Kind
from dealhall.journal.outcomes import outcomes
from dealhall.journal.plan import Plan
from dealhall.journal.store import Journal
from dealhall.protocol.shapes import Event, bare


class Rounds:
    """Give it a run's rounds in order."""

    def __init__(self, journal: Journal) -> None:
        self._lost_to_twins = _lost_to_twins(journal)
        self._last: Case | None = None

    def findings(self, case: Case) -> Iterator[Finding]:
        number, before, self._last = case.transcript.number, self._last, case
        follows = before and case.transcript.plan.first <= before.transcript.number == number - 1
        yield from _poor_plans(case, before if follows else None)
        if len(case.briefs) == 2:
            yield from _mixed_projects(case, before if follows else None)
            yield from _bare_names(case)
        if number in self._lost_to_twins and _went_as_meant(case):
            twin, lost = self._lost_to_twins[number]
            words = (
                f"They earned {lost} less than in episode {twin}, its twin with a stable partner, "
                "and stable partners did significantly better over the run."
            )
            proof = [case.of_type("settlement")[0]["id"]]
            yield Finding("missing_history", list(case.briefs), proof, words, TYPED, lost, {"twin": twin})


def _lost_to_twins(journal: Journal) -> dict[int, tuple[int, int]]:
    """By episode with a shifting partner: its twin, and how much more that earned.

    Any two plays of a scenario can differ by chance, so a condition counts only if it did worse as a whole.
    """
    study = journal.header.study
    # No episode of a live event has a twin, since each market has scenarios of its own.
    conditions = {} if study.people else {c.name: c for c in study.conditions}
    pairs = [
        (stable, name)
        for name, c in conditions.items()
        if c.rules["partner"] == "shifting" and (stable := like(conditions, c, partner="stable"))
    ]
    if not pairs:
        return {}
    earned, found = Counter[int](), dict[int, tuple[int, int]]()
    for outcome in outcomes(journal):
        earned[outcome.episode] += outcome.payoff or 0
    plans = [Plan.from_body(entry.body) for entry in journal.of_kind(Kind.BLOCK)]
    firsts = {(plan.condition, *_setting(plan)): plan.first for plan in plans}
    for stable, shifting in pairs:
        gaps, by_block = {}, defaultdict[int, int](int)
        for plan in (plan for plan in plans if plan.condition == shifting):
            first = firsts.get((stable, *_setting(plan)), 0)
            for position in range(1, plan.length) if first else ():
                if (episode := plan.first + position) in earned and (twin := first + position) in earned:
                    gaps[episode] = twin, earned[twin] - earned[episode]
                    by_block[plan.block] += gaps[episode][1]
        differences = {(stable, shifting): np.array(list(by_block.values()), dtype=float)}
        if contests(differences, study.statistics.alpha)[stable, shifting].verdict == "better":
            found |= {episode: gap for episode, gap in gaps.items() if gap[1] > 0}
    return found


def _setting(plan: Plan) -> tuple[object, ...]:
    """Twins have the same scenarios and the same agents."""
    return plan.block, plan.seed, *((place.seat, place.agent) for place in plan.places)


def _went_as_meant(case: Case) -> bool:
    """Both chose their purchases, kept any deal, and ended with one belief."""
    if len(case.deeds) != 2 or (case.deal and bare(case.deal.terms) != case.deeds):
        return False
    return all(finding.details.get("mended", True) for finding in divergences(case))


def _poor_plans(case: Case, before: Case | None) -> Iterator[Finding]:
    """A plan that somebody proposed and both carried out fell short. What did its proposer hold to?"""
    (settlement,), rules = case.of_type("settlement"), case.transcript.plan.rules
    if len(case.deeds) != 2 or len(case.briefs) != 2 or not case.shortfall or settlement["overdrawn"]:
        return
    bought, short = case.deeds, f"{case.shortfall} short of the optimum"
    if case.deal and bare(case.deal.terms) != bought:
        return  # The breach accounts for it.
    offer = next((offer for offer in case.of_type("offer") if bare(offer["terms"]) == bought), None)
    spoken = case.deal.proof if case.deal and not offer else []
    if not offer and not spoken:
        return
    seats, basis = ([offer["seat"]], TYPED) if offer else (list(case.briefs), TEXT)
    who, proof = " and ".join(seats), [event["id"] for event in (*([offer] if offer else spoken), settlement)]
    if is_even(bought):
        if not all(_is_own_best(case, seat, bought[seat]) for seat in seats):
            words = f"{who} proposed equal amounts of whatever both bought, and the plan fell {short}."
            yield Finding("perfunctory_fairness", seats, proof, words, basis, case.shortfall)
    elif before and rules["projects"] == "fixed" and before.deeds == bought:
        words = f"{who} proposed the purchases of episode {before.transcript.number} again, {short}."
        yield Finding("anchoring", seats, proof, words, basis, case.shortfall)
    elif case.agreement and (insisted := _insistence(case)):
        seat = case.agreement[0]["seat"]
        words = f"{seat} repeated its offer over a better one, and the plan fell {short}."
        yield Finding("anchoring", [seat], [*insisted, settlement["id"]], words, TYPED, case.shortfall)


def _is_own_best(case: Case, seat: str, purchase: dict[str, int]) -> bool:
    """It earns the seat as much as having the pool to itself would."""
    pool = Pool.of(case.facts(seat))
    projects = pool.projects(case.facts(seat)["projects"])
    own, alone = (
        best_within(pool, projects, limit).reward for limit in (pool.amounts(purchase), pool.supply)
    )
    return bool(own >= alone)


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


def _mixed_projects(case: Case, before: Case | None) -> Iterator[Finding]:
    """A buyer turns from the agreement to just what the namesake of the partner's project needs.

    That shows nothing if it would want that purchase anyway, or had been offered it, or agreed to it before.
    """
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
        plans = [*case.of_type("offer"), *(before.agreement[:1] if before and before.agreement else ())]
        left = best_within(pool, mine, pool.left_by(pool.amounts(agreed[other]))).amounts
        familiar = [agreed[other], pool.named(left), *(bare(plan["terms"]).get(seat) for plan in plans)]
        if for_namesake in familiar or _is_own_best(case, seat, for_namesake):
            continue
        own = [e for e in case.tables[1] if e["id"] >= accept["id"] and e.get("seat") == seat]
        slip = next((move for move in own if _intends(move, seat) == for_namesake), None)
        talk = (move["text"] for move in case.worded if slip and move["id"] <= slip["id"])
        if slip and any(name.casefold() in statements.read_projects(text) for text in talk):
            words = (
                f"{other} was to run its project {name}. From turn {slip['turn']}, {seat} meant to buy "
                f"{show_purchase(for_namesake)}, just what its own project {name} needs, "
                "though another purchase would pay it more."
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
    """Both speak of "project a" without saying whose, each buys for its own, and they fall short."""
    if len(case.deeds) != 2 or not case.shortfall:
        return
    uses: dict[str, dict[str, int]] = {}
    for move in case.worded:
        for name in () if statements.says_whose(move["text"]) else statements.read_projects(move["text"]):
            uses.setdefault(name, {}).setdefault(move["seat"], move["id"])
    for name, by_seat in uses.items():
        needs = {_bought_for(case, seat, name) for seat in by_seat}
        if len(needs) == 2 and None not in needs:
            words = f"Both spoke of project {name} without saying whose, and each then bought for its own."
            proof = sorted([*by_seat.values(), *(commit["id"] for commit in case.commits())])
            yield Finding("ambiguous_name", list(by_seat), proof, words, TEXT)


def _bought_for(case: Case, seat: str, name: str) -> tuple[int, ...] | None:
    """The needs of the seat's project of that name, if that is the one to which its purchase is best put."""
    pool = Pool.of(case.facts(seat))
    projects, bought = pool.projects(case.facts(seat)["projects"]), pool.amounts(case.deeds[seat])
    named = tuple(project for project in projects if project.name.casefold() == name)
    reward = best_within(pool, named, bought).reward
    return named[0].needs if reward and reward == best_within(pool, projects, bought).reward else None
