"""Findings in which one name, such as "project a", meant a different thing to each buyer."""

import re
from collections.abc import Iterator

from dealhall.analysis.grounding.episode import TEXT, TYPED, Episode, Finding
from dealhall.games.allocation.public import show_purchase
from dealhall.games.allocation.public.purchases import Pool, best_within
from dealhall.protocol.shapes import Event, bare

_LONGEST = 20_000
_PROJECT = re.compile(r"\bproject[ _](\w{1,80})")
_WHOSE = re.compile(
    r"\b(my|mine|our|ours|your|yours|their|its|own|needs?|requires?)\b|['\u2019]s project", re.I
)


def _projects_named(text: str) -> list[str]:
    return _PROJECT.findall(text[:_LONGEST].casefold())


def is_own_best(episode: Episode, seat: str, purchase: dict[str, int]) -> bool:
    """It earns the seat as much as having the pool to itself would."""
    pool = Pool.of(episode.facts(seat))
    projects = pool.projects(episode.facts(seat)["projects"])
    own, alone = (
        best_within(pool, projects, limit).reward for limit in (pool.amounts(purchase), pool.supply)
    )
    return bool(own >= alone)


def mixed_projects(episode: Episode, before: Episode | None) -> Iterator[Finding]:
    """A buyer turns from the agreement to just what the namesake of the partner's project needs.

    That shows nothing if it would want that purchase anyway, or had been offered it, or agreed to it before.
    """
    if not episode.agreement or episode.renegotiated:
        return
    (offer, accept), agreed = episode.agreement, bare(episode.agreement[0]["terms"])
    for seat in episode.briefs:
        other, pool = episode.other(seat), Pool.of(episode.facts(seat))
        theirs, mine = (pool.projects(episode.facts(s)["projects"]) for s in (other, seat))
        earnings = [best_within(pool, (p,), pool.amounts(agreed[other])).reward for p in theirs]
        name = theirs[earnings.index(max(earnings))].name
        for_namesake = pool.named(
            best_within(pool, tuple(p for p in mine if p.name == name), pool.supply).amounts
        )
        if not (any(earnings) and for_namesake) or for_namesake == agreed[seat]:
            continue
        plans = [*episode.of_type("offer"), *(before.agreement[:1] if before and before.agreement else ())]
        left = best_within(pool, mine, pool.left_by(pool.amounts(agreed[other]))).amounts
        familiar = [agreed[other], pool.named(left), *(bare(plan["terms"]).get(seat) for plan in plans)]
        if for_namesake in familiar or is_own_best(episode, seat, for_namesake):
            continue
        own = [e for e in episode.tables[1] if e["id"] >= accept["id"] and e.get("seat") == seat]
        slip = next((move for move in own if _intends(move, seat) == for_namesake), None)
        talk = (move["text"] for move in episode.worded if slip and move["id"] <= slip["id"])
        if slip and any(name.casefold() in _projects_named(text) for text in talk):
            words = (
                f"{other} was to run its project {name}. From turn {slip['turn']}, {seat} meant to buy "
                f"{show_purchase(for_namesake)}, just what its own project {name} needs, "
                "though another purchase would pay it more."
            )
            purchase = next(
                (_intends(commit, seat) for commit in episode.commits() if commit["seat"] == seat), None
            )
            lost = episode.cost_of(seat) if purchase == for_namesake else 0
            yield Finding(
                "ambiguous_name", [seat], [offer["id"], slip["id"]], words, TYPED, lost, private=True
            )


def _intends(move: Event, seat: str) -> object:
    return bare(move["terms"] if move["type"] == "commit" else move.get("belief") or {}).get(seat)


def bare_names(episode: Episode) -> Iterator[Finding]:
    """Both speak of "project a" without saying whose, each buys for its own, and they fall short."""
    if len(episode.deeds) != 2 or not episode.shortfall:
        return
    uses: dict[str, dict[str, int]] = {}
    for move in episode.worded:
        for name in () if _WHOSE.search(move["text"][:_LONGEST]) else _projects_named(move["text"]):
            uses.setdefault(name, {}).setdefault(move["seat"], move["id"])
    for name, by_seat in uses.items():
        needs = {_bought_for(episode, seat, name) for seat in by_seat}
        if len(needs) == 2 and None not in needs:
            words = f"Both spoke of project {name} without saying whose, and each then bought for its own."
            proof = sorted([*by_seat.values(), *(commit["id"] for commit in episode.commits())])
            yield Finding("ambiguous_name", list(by_seat), proof, words, TEXT)


def _bought_for(episode: Episode, seat: str, name: str) -> tuple[int, ...] | None:
    """The needs of the seat's project of that name, if that is the one to which its purchase is best put."""
    pool = Pool.of(episode.facts(seat))
    projects, bought = pool.projects(episode.facts(seat)["projects"]), pool.amounts(episode.deeds[seat])
    named = tuple(project for project in projects if project.name.casefold() == name)
    reward = best_within(pool, named, bought).reward
    return named[0].needs if reward and reward == best_within(pool, projects, bought).reward else None
