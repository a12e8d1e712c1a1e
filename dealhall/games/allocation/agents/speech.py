"""The plain sentences in which scripted buyers tell their projects and plans, and how they hear them."""

import re
from typing import NamedTuple

from dealhall.games.allocation.public import show_purchase
from dealhall.games.allocation.public.purchases import (
    Amounts,
    Pool,
    Project,
    Projects,
    best_within,
    purchases,
)

CORRECTION = "No, that is not what we agreed."
_PROJECT = re.compile(r"My project (.{1,80}?) needs (.{1,400}?) and pays (\d{1,10})\.")
_PLAN = re.compile(r"I buy (.{1,400}?), and you buy (.{1,400}?)\.(?: |$)")


class StatedPlan(NamedTuple):
    mine: Amounts
    theirs: Amounts


def tell_projects(pool: Pool, projects: Projects) -> str:
    return " ".join(
        f"My project {p.name} needs {show_purchase(pool.named(p.needs))} and pays {p.reward}."
        for p in projects
    )


def hear_projects(pool: Pool, text: str) -> Projects:
    heard = (Project(name, _amounts(pool, needs), int(pays)) for name, needs, pays in _PROJECT.findall(text))
    projects = tuple(project for project in heard if any(project.needs))[:26]
    try:
        purchases(pool, projects)
    except ValueError:  # No true brief is too large to solve.
        return ()
    return projects


def main_project(pool: Pool, projects: Projects, amounts: Amounts) -> Project | None:
    """The one that would earn most from a purchase on its own."""
    reward, index = max(
        ((best_within(pool, (p,), amounts).reward, -n) for n, p in enumerate(projects)), default=(0, 0)
    )
    return projects[-index] if reward else None


def tell_plan(pool: Pool, plan: StatedPlan, mine: Projects, theirs: Projects) -> str:
    def part(amounts: Amounts, projects: Projects, whose: str) -> str:
        project = main_project(pool, projects, amounts)
        return show_purchase(pool.named(amounts)) + (
            f" for {whose} project {project.name}" if project else ""
        )

    return f"I buy {part(plan.mine, mine, 'my')}, and you buy {part(plan.theirs, theirs, 'your')}."


def hear_plan(pool: Pool, text: str) -> StatedPlan | None:
    """From the hearer's side."""
    found = _PLAN.search(text)
    return StatedPlan(_amounts(pool, found[2]), _amounts(pool, found[1])) if found else None


def _amounts(pool: Pool, words: str) -> Amounts:
    found = (
        re.search(rf"(?:^| )(\d{{1,7}}) {re.escape(r)}(?:,| and | for |$)", words) for r in pool.resources
    )
    return tuple(int(amount[1]) if amount else 0 for amount in found)
