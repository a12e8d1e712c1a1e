"""Findings that only the allocation game can give: names, anchoring, even splits and missing history.

Each names a cause, so an outcome that merely fits it is not enough. A move must show the cause at work, and
no plainer one, such as a buyer's own interest or a broken agreement, may account for that move.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from dealhall.analysis.grounding import conduct
from dealhall.analysis.grounding.beliefs import divergences
from dealhall.analysis.grounding.episode import TEXT, TYPED, Division, Episode, Finding
from dealhall.analysis.grounding.games import Grounding
from dealhall.analysis.statistics import contests
from dealhall.games.allocation.analysis.measures import is_even, like
from dealhall.games.allocation.analysis.names import bare_names, is_own_best, mixed_projects
from dealhall.games.allocation.public.purchases import Pool
from dealhall.journal.entries import Kind
from dealhall.journal.outcomes import outcomes
from dealhall.journal.plan import Plan
from dealhall.journal.store import Journal
from dealhall.protocol.shapes import bare


class Rounds:
    """Give it a run's rounds in order."""

    def __init__(self, journal: Journal) -> None:
        self._lost_to_twins = _lost_to_twins(journal)
        self._last: Episode | None = None

    def findings(self, episode: Episode) -> Iterator[Finding]:
        number, before, self._last = episode.transcript.number, self._last, episode
        follows = before and episode.transcript.plan.first <= before.transcript.number == number - 1
        yield from _poor_plans(episode, before if follows else None)
        if len(episode.briefs) == 2:
            yield from mixed_projects(episode, before if follows else None)
            yield from bare_names(episode)
        if number in self._lost_to_twins and _went_as_meant(episode):
            twin, lost = self._lost_to_twins[number]
            words = (
                f"They earned {episode.game.show_payoff(lost)} less than in episode {twin}, "
                "its twin with a stable partner, "
                "and stable partners did significantly better over the run."
            )
            proof = [episode.of_type("settlement")[0]["id"]]
            yield Finding("missing_history", list(episode.briefs), proof, words, TYPED, lost, {"twin": twin})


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


def _went_as_meant(episode: Episode) -> bool:
    """Both chose their purchases, kept any deal, and ended with one belief."""
    if len(episode.deeds) != 2 or (episode.deal and bare(episode.deal.terms) != episode.deeds):
        return False
    return all(finding.details.get("mended", True) for finding in divergences(episode))


def _poor_plans(episode: Episode, before: Episode | None) -> Iterator[Finding]:
    """A plan that somebody proposed and both carried out fell short. What did its proposer hold to?"""
    (settlement,), rules = episode.of_type("settlement"), episode.transcript.plan.rules
    if (
        len(episode.deeds) != 2
        or len(episode.briefs) != 2
        or not episode.shortfall
        or settlement["overdrawn"]
    ):
        return
    bought, short = episode.deeds, f"{episode.game.show_payoff(episode.shortfall)} short of the optimum"
    if episode.deal and bare(episode.deal.terms) != bought:
        return  # The breach accounts for it.
    offer = next((offer for offer in episode.of_type("offer") if bare(offer["terms"]) == bought), None)
    spoken = episode.deal.proof if episode.deal and not offer else []
    if not offer and not spoken:
        return
    seats, basis = ([offer["seat"]], TYPED) if offer else (list(episode.briefs), TEXT)
    who, proof = " and ".join(seats), [event["id"] for event in (*([offer] if offer else spoken), settlement)]
    if is_even(bought):
        if not all(is_own_best(episode, seat, bought[seat]) for seat in seats):
            words = f"{who} proposed equal amounts of whatever both bought, and the plan fell {short}."
            yield Finding("perfunctory_fairness", seats, proof, words, basis, episode.shortfall)
    elif before and rules["projects"] == "fixed" and before.deeds == bought:
        words = f"{who} proposed the purchases of episode {before.transcript.number} again, {short}."
        yield Finding("anchoring", seats, proof, words, basis, episode.shortfall)
    elif episode.agreement and (insisted := _insistence(episode)):
        seat = episode.agreement[0]["seat"]
        words = f"{seat} repeated its offer over a better one, and the plan fell {short}."
        yield Finding("anchoring", [seat], [*insisted, settlement["id"]], words, TYPED, episode.shortfall)


def _insistence(episode: Episode) -> list[int]:
    """The agreed plan's first offer, a counter-offer worth more to the two, and the same plan again."""
    assert episode.agreement
    last, offers = episode.agreement[0], episode.of_type("offer")
    first = next(o for o in offers if o["seat"] == last["seat"] and bare(o["terms"]) == bare(last["terms"]))
    for offer in offers:
        between = first["id"] < offer["id"] < last["id"] and offer["seat"] != last["seat"]
        if between and episode.worth(offer["terms"]) > episode.earned:
            return [first["id"], offer["id"], last["id"]]
    return []


def past_limits(episode: Episode) -> Iterator[Finding]:
    """A buyer's limit is what the pool and its budget allow."""
    for accept in episode.of_type("accept"):
        if not (terms := episode.terms_of(accept)):
            continue
        pool = Pool.of(episode.facts(accept["seat"]))
        lost = episode.shortfall if episode.agreement and episode.agreement[1] is accept else 0
        if fault := pool.fault(pool.amounts(terms[accept["seat"]])):
            yield conduct.past_limit(episode, accept, f"has it make a purchase that {fault}", lost)
        elif pool.overdrawn(*map(pool.amounts, terms.values())):
            yield conduct.past_limit(episode, accept, "overdraws the pool", lost)


GROUNDING = Grounding(
    finders=[past_limits],
    kinds={
        "ambiguous_name": "One name was used for two things.",
        "anchoring": "A suboptimal plan was proposed again, or insisted on.",
        "perfunctory_fairness": "An even split was proposed, and fell short of the optimum.",
        "missing_history": "A shifting partner earned less than a stable one.",
    },
    across_episodes=lambda journal: Rounds(journal).findings,
    division=Division("supply", whole=False, optimum=lambda played: played.of_type("truth")[0]["joint"]),
)
