"""How often a factor's test raises a false alarm, its interval holds the truth, and a planned study has
its promised power: on made-up values, and on real blocks of the freight market. Give `power` for the last.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from playing import played

from dealhall.analysis.experiments.effects import Experiment
from dealhall.analysis.experiments.power import need
from dealhall.analysis.intervals import Values
from dealhall.analysis.results import Results
from dealhall.journal.store import Journal

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.support.experiments import EPISODES, SHAPES, MadeUp

STUDIES, PILOTS, POOL, TESTS = 2000, 400, 400, 6
# The factor changes nothing but the random draws.
STUDY = f"""
game = "freight"
seed = 1
agents = [{{ name = "rv" }}, {{ name = "r", roles = ["shipper"] }}]
conditions = [{{ blocks = {POOL}, episodes = {EPISODES} }}]
factors.seed = [1, 2, 3, 4, 5, 6]
"""
DRAWS = np.random.default_rng(0)
Draw = Callable[[MadeUp], Values]


def apart(blocks: int) -> MadeUp:
    return MadeUp(blocks, lambda cell: cell)


def real_blocks() -> Iterator[tuple[str, Values, bool]]:
    with played(STUDY) as (folder, _), Journal(folder) as journal:
        experiment = Experiment(Results(journal))
    shown = [one.is_shown for one in experiment.planned]
    print(f"The run itself shows {sum(shown)} of {len(shown)} effects")
    for series in experiment.measures:
        yield (
            series.name,
            np.array([one.totals / one.counts for one in series.ratios.values()]),
            series.is_share,
        )


def resampled(pool: Values, made: MadeUp) -> Values:
    return DRAWS.choice(pool.ravel(), (6, made.blocks))


def lopsided(cells: int, draws: np.random.Generator, made: MadeUp) -> Values:
    """Equal means, but the last cells are skewed and the rest hardly vary: the worst case for a t-test."""
    skewed = made.draw("skewed", draws) - np.exp(0.5)
    values: Values = skewed * np.repeat([0.1, 1], [6 - cells, cells])[:, None]
    return values


def with_no_effect(name: str, draw: Draw, share: bool, design: Callable[[int], MadeUp]) -> None:
    cells = []
    for made in map(design, (6, 12, 30)):
        studies = [made.effects(draw(made), share=share) for _ in range(STUDIES)]
        alarms = np.mean([any(one.is_shown for one in study) for study in studies])
        spans = [one.interval for study in studies for one in study if one.interval]
        cells.append(f"{alarms:.1%}, {np.mean([low <= 0 <= high for low, high in spans]):.1%}")
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def with_an_effect(name: str, draw: Draw, share: bool, design: Callable[[int], MadeUp]) -> None:
    """The effect is one that needs about 40 blocks, or else most of a rare share."""

    def planted(made: MadeUp) -> Values:
        values = draw(made)
        if share:  # At the first level, each success is lost with a chance of `size` over the mean.
            return np.vstack(
                [DRAWS.binomial(np.rint(values[:3] * seats).astype(int), 1 - size / mean) / seats, values[3:]]
            )
        lifted: Values = values + np.repeat([0, size], 3)[:, None]
        return lifted

    large = design(5000)
    mean = (values := draw(large)).mean()
    seats = 2 * EPISODES if (values * EPISODES % 1).any() else EPISODES
    size = 0.58 * large.effects(values)[0].estimate.error * np.sqrt(5000)
    size = min(size, 0.7 * mean) if share else size
    truth = need(large.effects(planted(large), share=share)[0].estimate, size, 0.05 / TESTS, 0.8)
    assert truth and truth.units
    made, pilot = design(truth.units), design(12)
    power = np.mean([made.effects(planted(made), share=share)[0].verdict == "higher" for _ in range(STUDIES)])
    asked = [
        need(pilot.effects(planted(pilot), share=share)[0].estimate, size, 0.05 / TESTS, 0.8)
        for _ in range(PILOTS)
    ]
    ranges = np.array([one for one in asked if one], float)
    held = np.mean((ranges[:, 1] <= truth.units) & (truth.units <= ranges[:, 2]))
    low, high = np.quantile(ranges[:, 0], [0.1, 0.9])
    print(f"| {name} | {truth.units} | {power:.1%} | {low:.0f} to {high:.0f} | {held:.0%} |", flush=True)


def main() -> None:
    kinds: list[tuple[str, Draw, bool, Callable[[int], MadeUp]]] = [
        (
            f"{shape}, {word}",
            partial(MadeUp.draw, shape=shape, draws=DRAWS),
            shape in ("share", "rare"),
            design,
        )
        for shape in SHAPES
        for word, design in (("paired", MadeUp), ("apart", apart))
    ]
    kinds += [(name, partial(resampled, pool), share, apart) for name, pool, share in real_blocks()]
    if sys.argv[1:] == ["power"]:
        print(
            "Blocks needed, the power there, what 8 in 10 pilots of 12 asked for, ranges that held the need"
        )
        for kind in kinds:
            with_an_effect(*kind)
        return
    print("False alarms, and intervals that hold the truth, at 6, 12 and 30 blocks")
    for kind in kinds:
        with_no_effect(*kind)
    with_no_effect("one level skewed", partial(lopsided, 3, DRAWS), False, MadeUp)
    with_no_effect("one condition skewed", partial(lopsided, 1, np.random.default_rng(1)), False, MadeUp)


if __name__ == "__main__":
    main()
