"""The committee game's own part of the report."""

from collections.abc import Iterator
from typing import Any

from dealhall.analysis.intervals import share_interval
from dealhall.analysis.report.charts import BLUE, GREEN, ORANGE, RED, VIOLET, Chart, Section, figures
from dealhall.analysis.report.estimates import dots, grid, legend, words
from dealhall.analysis.results import Results
from dealhall.games.committee.analysis.measures import CommitteeResults

_AGREEMENT = {"agreement": BLUE, "valid_agreement": GREEN}
_TRUST = {"trust_in_honest": BLUE, "trust_in_blocker": RED}
_DETECTION = {"detection": GREEN, "misidentification": ORANGE}
_MOST_POINTS = 40


def sections(results: Results) -> Iterator[Section]:
    own = results.of_game
    assert isinstance(own, CommitteeResults)
    populations: dict[str, list[str]] = {}
    for name, condition in own.conditions.items():
        title = " · ".join(f"{words(role)}: {count}" for role, count in condition.seats.items())
        populations.setdefault(title, []).append(name)
    measures = own.named(list(_AGREEMENT))
    yield Section(
        "agreement",
        "Agreement",
        "The share of episodes in which a deal passed, with its interval. An agreement is valid if no honest "
        "party that voted for it scores it below its own threshold.",
        [
            dots(title, [m for m in measures if m.condition in names], _AGREEMENT, signed=False)
            for title, names in populations.items()
        ],
        legend(_AGREEMENT),
    )
    if gaps := own.named(["gap"]):
        charts = [dots("The gap", gaps, {"gap": VIOLET}, signed=True)]
        if normalised := own.named(["normalised_gap"]):
            charts.append(
                dots(
                    "As a share of unguided disagreement", normalised, {"normalised_gap": VIOLET}, signed=True
                )
            )
        explanation = (
            "Agreement when guided parties are given the scores that they formed unguided, less agreement "
            f"unguided, {own.scenarios_in_words(own.named(['gap']))}. It is a lower bound on what is lost by "
            "knowing whom to trust and not acting on it. Where an interval covers zero, a gap is "
            "neither shown nor ruled out."
        )
        yield Section("gap", "The trust–agreement gap", explanation, charts, {})
    # A replay's scores are those of the condition before it, and fixed scores do not move.
    formed = [name for name, methods in own.methods.items() if methods - {"replay", "fixed", "random"}]
    formed = formed or list(own.methods)
    for id, title, explanation, colours in (
        ("trust", "Trust over time", "The honest parties' mean trust after each episode of a block.", _TRUST),
        (
            "detection",
            "Detection",
            "The share of honest parties that rank the blocker strictly lowest after each episode, and the "
            "share that rank an honest party below it.",
            _DETECTION,
        ),
    ):
        if charts := [chart for name in formed if (chart := _over_time(own, name, colours)).data]:
            yield Section(id, title, f"{explanation} Bands are intervals.", charts, legend(colours))
    columns = [*_AGREEMENT, "gained_by_trust", "gap", *_DETECTION]
    columns += ["separation", "honest_surplus", "rounds_to_deal"]
    columns += ["unjudged"] * any(measure.value for measure in own.named(["unjudged"]))
    explanation = (
        "Over all of a condition's episodes. Gained by trust is in points of agreement, against the same "
        "condition with no trust. Separation is trust in the honest less trust in the blocker. Surplus is an "
        "honest party's payoff less its threshold."
    )
    yield Section(
        "measures", "All measures", explanation, [], {}, grid(own, columns, points=["gained_by_trust", "gap"])
    )


def _over_time(own: CommitteeResults, condition: str, colours: dict[str, str]) -> Chart:
    last = own.conditions[condition].episodes
    positions = range(last, 0, -1 - (last - 1) // _MOST_POINTS)[::-1]
    data: list[dict[str, Any]] = []
    for name, colour in colours.items():
        ratios = {p: ratio for p in positions if (ratio := own.ratio(condition, name, p)).units}
        points = {p: (ratio.value, share_interval(ratio, own.alpha)) for p, ratio in ratios.items()}
        if not points:
            continue
        if band := {position: span for position, (_, span) in points.items() if span}:
            lows, highs = zip(*band.values(), strict=True)
            outline = {"x": [*band, *reversed(band)], "y": [*lows, *reversed(highs)], "hoverinfo": "skip"}
            data.append(outline | {"mode": "none", "fill": "toself", "fillcolor": f"{colour}30"})
        means = [value for value, _ in points.values()]
        line = {"x": list(points), "y": means, "line": {"color": colour}}
        line |= {"mode": "lines+markers", "marker": {"size": 4}}
        spans = [f"{span[0]:.2f} to {span[1]:.2f}" if span else "" for _, span in points.values()]
        line |= figures({"episode": list(points), "mean": means, "interval": spans})
        data.append(
            line | {"name": words(name), "hovertemplate": f"{words(name)}: %{{y:.2f}}<extra></extra>"}
        )
    across = {"title": {"text": "episode"}, "range": [0.5, last + 0.5], "dtick": 1 + last // 11}
    up = {"title": {"text": "trust" if colours is _TRUST else "share of parties"}, "range": [-0.03, 1.03]}
    return Chart(condition, data, {"height": 200, "xaxis": across, "yaxis": up})
