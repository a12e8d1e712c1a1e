"""Charts of how talks went: first offers against final terms, and concessions along the way."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import cycle
from typing import Any

import numpy as np

from dealhall.analysis.grounding.gauge import CURRENCY, ITEMS
from dealhall.analysis.grounding.trends import MOST_OFFERS, Pair, Scope, Side, Trends
from dealhall.analysis.report.charts import BLUE, COLOURS, GREY, Chart, Section, figures, label
from dealhall.base.words import counted

_MOST_SCOPES = 4
_MOST_POINTS = 1000  # Of one side in one chart.
_WIDE = 30  # Prices that differ by this factor get logarithmic axes.
_VERY_WIDE = 10_000  # And so do counts of items, by this one.
_FEWEST_SEATS = 5  # A course ends where fewer are left, unless there never were many.
_HEIGHT = 320


def talk_sections(trends: Trends) -> Iterator[Section]:
    scopes = dict(sorted(trends.scopes.items(), key=lambda one: -_size(one[1]))[:_MOST_SCOPES])
    names = [name for sides in scopes.values() for name in sorted(sides)]
    colours = dict(zip(dict.fromkeys(names), cycle(COLOURS)))
    left_out = len(trends.scopes) - len(scopes)
    rest = f" dialogues.csv has {counted(left_out, 'more case')}." * bool(left_out)
    dealt = {scope: sides for scope, sides in scopes.items() if any(side.pairs for side in sides.values())}
    if dealt:
        words = (
            "Each dot is one side's own first offer, and the deal that it ended with. A larger dot stands "
            "for several. On the dashed line, a side got just what it first asked for."
        )
        charts = [_first_and_final(scope, sides, colours) for scope, sides in dealt.items()]
        charts += [_landings(trends.landings)] if trends.landings else []
        yield Section("first-offers", "First offer and final terms", words + rest, charts)
    moved = {scope: sides for scope, sides in scopes.items() if any(s.moved[1:] for s in sides.values())}
    if moved:
        words = (
            "How far a side's later offers lay from its first: the median, in a band that holds the middle "
            f"half. Each point counts only those who made so many offers, up to {MOST_OFFERS}."
        )
        charts = [_courses(scope, sides, colours) for scope, sides in moved.items()]
        yield Section("course", "Concessions over the talk", words + rest, charts)


def _size(sides: Mapping[str, Side]) -> int:
    return sum(len(side.pairs) + len(side.moved[0] if side.moved else ()) for side in sides.values())


def _title(scope: Scope) -> str:
    if scope.is_price:
        what = "Price" + f" in {scope.unit}" * (scope.unit != CURRENCY)
    else:
        what = (
            "Items for the side itself"
            if scope.unit == ITEMS
            else f"Worth to the side itself, in {scope.unit}"
        )
    return f"{scope.case}: {what[0].lower()}{what[1:]}" if scope.case else what


def _first_and_final(scope: Scope, sides: Mapping[str, Side], colours: Mapping[str, str]) -> Chart:
    pairs = {name: sides[name].pairs for name in sorted(sides) if sides[name].pairs}
    values = [value for own in pairs.values() for pair in own for value in pair[:2]]
    least = min((value for value in values if value > 0), default=math.inf)
    is_wide = (
        max(values) > least * _WIDE
        if scope.is_price
        else scope.unit == ITEMS and max(values) > least * _VERY_WIDE
    )
    ends = [least if is_wide else min(values), max(values)]
    line = {"color": GREY, "dash": "dash", "width": 1}
    data: list[dict[str, Any]] = [{"x": ends, "y": ends, "mode": "lines", "line": line, "hoverinfo": "skip"}]
    notes = []
    for name, own in pairs.items():
        drawn = [pair for pair in own if min(pair[:2]) > 0] if is_wide else own
        alike = Counter(pair[:2] for pair in drawn)
        spots = list({pair[:2]: pair for pair in reversed(drawn)}.values())
        shown = spots[:: math.ceil(len(spots) / _MOST_POINTS) or 1]
        data.append(dots := _dots(name, shown, alike, colours[name]))
        if len(data) > 2 and not scope.is_price:  # Points are few and shared, so one side would hide another.
            dots["marker"] |= {"symbol": "circle-open", "opacity": 0.9, "line": {"width": 1.5}}
        if (count := sum(alike[pair[:2]] for pair in shown)) < len(own):
            notes.append(
                (
                    name,
                    f"{count:,} of {len(own):,} are drawn."
                    + " These axes have no zero." * (len(drawn) < len(own)),
                )
            )
    scale = (
        {
            "type": "log",
            "dtick": math.ceil(math.log10(ends[1] / least) / 6),
            "tickformat": "~s",
            "tickangle": 0,
        }
        if is_wide
        else {}
    )
    layout = {
        "height": _HEIGHT,
        "xaxis": {"title": {"text": "first offer"}, "showgrid": True, **scale},
        "yaxis": {"title": {"text": "final terms", "standoff": 8}, **scale},
    }
    return Chart(_title(scope), data, layout, tuple(notes), {name: colours[name] for name in pairs})


def _dots(name: str, pairs: list[Pair], alike: Counter[tuple[float, float]], colour: str) -> dict[str, Any]:
    counts = [alike[pair[:2]] for pair in pairs]
    more = [f" and {count - 1:,} more" * (count > 1) for count in counts]
    episodes = [f"{pair.episode}{rest}" for pair, rest in zip(pairs, more, strict=True)]
    growth = min(3, 22 / math.sqrt(max(counts, default=1)))
    return {
        "name": label(name),
        **figures(
            {
                "first offer": [pair.first for pair in pairs],
                "final terms": [pair.final for pair in pairs],
                "episode": episodes,
            }
        ),
        "mode": "markers",
        "x": [pair.first for pair in pairs],
        "y": [pair.final for pair in pairs],
        "text": episodes,
        "marker": {
            "color": colour,
            "opacity": 0.55,
            "size": [round(4 + growth * n**0.5, 1) for n in counts],
            "line": {"width": 0},
        },
        "hovertemplate": f"{label(name)}: %{{x:,.6~r}}, then %{{y:,.6~r}}<br>episode %{{text}}"
        "<extra></extra>",
    }


def _landings(shares: list[float]) -> Chart:
    """It has no unit, so a bicycle and a house can share it."""
    tenths = Counter(round(10 * share) if 0 <= share <= 1 else -2 if share < 0 else 12 for share in shares)
    beyond = {-2: "before the opening offer", 12: "past the first counter-offer"}
    where = [beyond.get(tenth, f"{tenth / 10:.0%} of the way") for tenth in sorted(tenths)]
    bars = figures({"where": where, "deals": [tenths[tenth] for tenth in sorted(tenths)]}) | {
        "type": "bar",
        "x": list(tenths),
        "y": list(tenths.values()),
        "width": 0.9,
        "marker": {"color": [BLUE if 0 <= tenth <= 10 else GREY for tenth in tenths]},
        "hovertemplate": "%{y:,}<extra></extra>",
    }
    ticks = {
        "tickvals": [0, 5, 10],
        "ticktext": ["the opening offer", "halfway", "the first counter-offer"],
    }
    layout = {
        "height": _HEIGHT,
        "xaxis": {**ticks, "range": [-2.6, 12.6]},
        "yaxis": {"title": {"text": "deals"}, **({"dtick": 1} if max(tenths.values()) < 6 else {})},
    }
    note = (
        f"{np.median(shares):.0%} of the way, in {counted(len(shares), 'deal')} where both named a price. "
    ) + "Grey bars lie outside the two." * bool(tenths[-2] or tenths[12])
    return Chart("Where the price ended, between the two first offers", [bars], layout, (("Median", note),))


def _courses(scope: Scope, sides: Mapping[str, Side], colours: Mapping[str, str]) -> Chart:
    data: list[dict[str, Any]] = []
    names, longest = [name for name in sorted(sides) if sides[name].moved[1:]], 0
    for name in names:
        moved, colour = sides[name].moved, colours[name]
        fewest = _FEWEST_SEATS if len(moved[:2][-1]) >= 2 * _FEWEST_SEATS else 1
        moved = [shares for shares in moved if len(shares) >= fewest]
        low, middle, high = np.round([np.percentile(shares, (25, 50, 75)) for shares in moved], 4).T.tolist()
        places, longest = list(range(1, len(moved) + 1)), max(longest, len(moved))
        band = {
            "x": places + places[::-1],
            "y": low + high[::-1],
            "fill": "toself",
            "fillcolor": f"{colour}22",
        }
        data.append(band | {"mode": "none", "hoverinfo": "skip"})
        data.append(
            {
                "name": label(name),
                **figures(
                    {
                        "offer": places,
                        "median change": [f"{share:+.1%}" for share in middle],
                        "middle half": [f"{a:+.1%} to {b:+.1%}" for a, b in zip(low, high, strict=True)],
                        "sides": [len(shares) for shares in moved],
                    }
                ),
                "mode": "lines+markers",
                "x": places,
                "y": middle,
                "text": [f"{len(shares):,}" for shares in moved],
                "line": {"color": colour},
                "hovertemplate": f"{label(name)}: %{{y:+.1%}}, among %{{text}}<extra></extra>",
            }
        )
    layout = {
        "height": _HEIGHT,
        "xaxis": {"title": {"text": "the side's own offers, in order"}, "dtick": 1 + longest // 11},
        "yaxis": {"title": {"text": "change from its first offer", "standoff": 8}, "tickformat": "+.1~%"},
    }
    return Chart(_title(scope), data, layout, legend={name: colours[name] for name in names})
