"""dealhall power"""

import math
import textwrap
from pathlib import Path
from typing import Annotated

import typer

from dealhall.base.errors import UserError

_MOST_ROWS = 60


def power(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A pilot: the run of a study with factors.")],
    measure: Annotated[
        str | None, typer.Option(metavar="NAME", help="As in carrier.payoff. [default: the planned ones]")
    ] = None,
    effect: Annotated[
        float | None, typer.Option(metavar="SIZE", help="The difference to find. For a share, as in 0.05.")
    ] = None,
    chance: Annotated[float, typer.Option("--power", metavar="SHARE", help="The chance to find it.")] = 0.8,
) -> None:
    """Say how many blocks an effect needs, from a pilot."""
    from dealhall.analysis.experiments.effects import Experiment, experiment_of
    from dealhall.analysis.experiments.names import find, subjects
    from dealhall.analysis.experiments.words import Wording
    from dealhall.analysis.results import Results
    from dealhall.journal.store import Journal
    from dealhall.journal.transcript import harmless

    if not 0.5 <= chance <= 0.999:
        raise UserError(f"--power must be from 0.5 to 0.999, not {chance:g}.")
    if effect is not None and not 0 < abs(effect) < math.inf:
        raise UserError(f"--effect must be a number other than 0, not {effect:g}.")
    with Journal(folder) as journal:
        journal.hold_still()
        results = Results(journal)
        if not results.study.factors:
            raise UserError(f"The study in {folder} has no [factors], so it has no effects to plan for.")
        if not results.is_ranked:
            raise UserError(f"{folder} is unfinished or a fork. A pilot must be a finished run.")
        known = subjects(journal.header.study)
        asked = known[find(measure, known)] if measure is not None else []
        experiment = experiment_of.known[results] = Experiment(results, asked)
        words = Wording(results)
    chosen = [one for one in experiment.series if set(asked) & set(one.stands_for)] or experiment.measures
    if effect and len({(one.subject.what, one.measured_in) for one in chosen}) > 1 and not measure:
        names = ", ".join(dict.fromkeys(one.name for one in chosen))
        raise UserError(f"Say which measure the effect is on, with --measure. The study plans {names}.")
    if effect and abs(effect) > 1 and chosen[0].is_share:
        raise UserError(f"{chosen[0].name} is a share, so write 0.05 for five points, not {effect:g}.")
    effects = [one for one in experiment.planned if one.series in chosen]
    effects += [
        one for series in chosen if series not in experiment.measures for one in experiment.on(series)
    ]
    forecasts = experiment.forecast(effects, effect and abs(effect), chance)
    heading, *cautions = words.on_power(forecasts)
    print(heading)
    shown = forecasts[:_MOST_ROWS]
    width = max(len(words.contrast(one.effect.term)) for one in shown)
    for series in chosen:
        if own := [one for one in shown if one.effect.series is series]:
            size = f", to find {words.size(series, own[0].size)}" if own[0].size else ""
            print(harmless(f"{words.measure(series)}{size}:"))
        for one in own:
            print(harmless(f"  {words.contrast(one.effect.term):<{width}}  {words.needed(one)}"))
    if len(forecasts) > len(shown):
        cautions.append(f"{len(forecasts) - len(shown):,} more are not shown. Choose one with --measure.")
    if cautions:
        print(textwrap.fill(" ".join(cautions), 100))
