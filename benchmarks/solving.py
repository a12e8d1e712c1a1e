"""Solving a billion deals against listing them, and any folders given against their published solutions."""

import json
import sys
import time
from pathlib import Path
from random import Random

import numpy as np

from dealhall.games.bargain.analysis.frontier import Frontier
from dealhall.games.bargain.rules.generator import draw_case
from dealhall.protocol.games import Facts
from dealhall.study.scenarios import read_scenarios


def opposed(places: int) -> list[Facts]:
    draws, (first, second) = Random(1), draw_case(["a", "b"], 9, 10, seed=1).facts()
    for issue, points in first["points"].items():
        points |= {option: round(draws.random(), places) for option in points}
        second["points"][issue] = {option: 1 - worth for option, worth in points.items()}
    return [first | {"no_deal": 0}, second | {"no_deal": 0}]


def listing_seconds(sides: list[Facts]) -> float:
    """For a million deals, by NumPy: add up both sides' payoffs, sort them, and keep the frontier."""
    start, payoffs = time.process_time(), np.zeros((1, 2))
    for issue in list(sides[0]["points"])[:6]:
        points = np.array([list(side["points"][issue].values()) for side in sides]).T
        payoffs = (payoffs[:, None] + points).reshape(-1, 2)
    np.unique(np.maximum.accumulate(payoffs[np.argsort(-payoffs[:, 0]), 1]))
    return time.process_time() - start


def against_listing() -> None:
    cases = {
        "drawn": draw_case(["a", "b"], 9, 10, seed=1).facts(),
        "strictly opposed, to 4 places": opposed(4),
        "strictly opposed, to 15 places": opposed(15),
    }
    for name, sides in cases.items():
        start, frontier = time.process_time(), Frontier(sides)
        seconds, listing = time.process_time() - start, 1000 * listing_seconds(sides)
        print(
            f"{name}: {seconds:.3f} s, {listing / seconds:,.0f} times as fast as listing (1,000 times a "
            f"million's, {listing:.0f} s); {len(frontier.payoffs):,} points, exact {frontier.exact}, "
            f"landmarks exact {frontier.landmarks_exact}"
        )


def against_published(folder: Path) -> None:
    """A GeniusWeb folder's are in specials.json, and a Genius folder's frontier is in pareto.xml."""
    (case,) = read_scenarios(folder, playing=False).found
    start, frontier = time.process_time(), Frontier(case.facts())
    seconds, same = time.process_time() - start, {}
    if (folder / "specials.json").exists():
        specials = json.loads((folder / "specials.json").read_text())
        published = np.array([point["utility"] for point in specials["pareto_front"]])
        same["size"] = frontier.deals == specials["size"]
        for name, theirs in (("nash", "nash"), ("kalai", "kalai"), ("welfare", "social_welfare")):
            same[name] = frontier.terms(getattr(frontier, name)) == specials[theirs]["bid"]
    else:
        published = np.loadtxt(folder / "pareto.xml", delimiter=",")
    found = (abs(published[:, None] - frontier.payoffs).max(axis=2) < 1e-6).any(axis=1).sum()
    print(
        f"{folder.name}: {found} of {len(published)} published points, among {len(frontier.payoffs)}; "
        f"exact {frontier.exact}; {seconds:.2f} s",
        same or "",
    )


if __name__ == "__main__":
    against_listing()
    for name in sys.argv[1:]:
        against_published(Path(name))
