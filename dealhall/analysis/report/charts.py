"""The makings of a report's charts, as plain Plotly data, and the chart that every two-sided game gets."""

import html
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any, NamedTuple

from dealhall.analysis.intervals import Interval
from dealhall.analysis.labels import opening
from dealhall.analysis.report.field import IN_PART, featured, own_agents
from dealhall.analysis.results import Results
from dealhall.journal.outcomes import IDLE
from dealhall.journal.plan import STAND_IN
from dealhall.journal.study import Condition

BLUE, ORANGE, GREEN, RED, VIOLET, GREY = "#2f7ed8", "#e8772e", "#2ca58d", "#d6455d", "#8e6bd1", "#8a8f99"
COLOURS = BLUE, ORANGE, GREEN, RED, VIOLET, "#b08a1e", "#d167b8", "#3fb5d6", "#7a9a2e", GREY
MOST_IN_DETAIL = 24  # Of a study of many cases, the conditions that get charts and leaderboards of their own.


class Palette(dict[str, str]):
    """One colour for each agent, the same in every chart where no other has it too."""

    def __init__(self, agents: Iterable[str]) -> None:
        super().__init__(zip(dict.fromkeys(agents), cycle(COLOURS)))

    def among(self, agents: Container[str]) -> dict[str, str]:
        """For those in one chart. Colours repeat in a large field, so a repeat gets a spare one."""
        usual = {agent: colour for agent, colour in self.items() if agent in agents}
        spare = (colour for colour in COLOURS if colour not in usual.values())
        given: dict[str, str] = {}
        for agent, colour in usual.items():
            given[agent] = next(spare, colour) if colour in given.values() else colour
        return given


def palette_of(results: Results) -> Palette:
    return Palette(
        [*(agent.name for agent in results.study.agents), *[STAND_IN, IDLE] * bool(results.study.people)]
    )


@dataclass(frozen=True)
class Chart:
    """A Plotly figure, as its traces and its layout.

    The page lists its figures as a table, by each trace's `name` and each axis's title. Traces with
    `hoverinfo = "skip"` are left out, and one whose points do not speak for themselves gives `figures`.
    """

    title: str
    data: list[dict[str, Any]]
    layout: dict[str, Any] = field(default_factory=dict)
    notes: tuple[tuple[str, str], ...] = ()  # Under it: a heading and a sentence each.
    legend: Mapping[str, str] = field(default_factory=dict)  # Colours, where they are its own.


class Cell(NamedTuple):
    text: str
    small: str = ""
    tip: str = ""  # A second small line.


class Grid(NamedTuple):
    columns: list[str]
    rows: dict[str, list[Cell]]  # By the first column.
    first: str = "Condition"


@dataclass(frozen=True)
class Section:
    """A manifest's `report` is a function that gives these, from a run's `Results`."""

    id: str  # For a link to it.
    title: str
    explanation: str
    charts: Sequence[Chart] = ()
    legend: Mapping[str, str] = field(default_factory=dict)  # Colours.
    grid: Grid | None = None
    parts: Sequence["Section"] = ()  # Under it, each folded away unless they are few.


def label(name: str) -> str:
    """Plotly reads tags in a label, and %{...} in a hover text."""
    return html.escape(name, quote=False).replace("%", "&#37;")


def figures(columns: Mapping[str, Sequence[str | float]]) -> dict[str, Any]:
    """For a trace: its rows in the chart's table, as columns of text or numbers under their headings."""
    return {
        "meta": [
            [heading, [label(cell) if isinstance(cell, str) else cell for cell in cells]]
            for heading, cells in columns.items()
        ]
    }


def error_bars(points: Iterable[tuple[float, Interval]], scale: float = 1, **style: Any) -> dict[str, Any]:
    """From each value and its interval, if it has one."""
    reaches = [(span[1] - value, value - span[0]) if span else (0, 0) for value, span in points]
    return {
        "array": [scale * up for up, _ in reaches],
        "arrayminus": [scale * down for _, down in reaches],
        **style,
    }


def scarcity(results: Results) -> list[Section]:
    roles, palette = results.study.roles, palette_of(results)
    # A duel has no rivals.
    conditions = [c for c in results.study.conditions if max(c.seats.values()) > 1]
    if (
        len(roles) != 2
        or len(results.game.roles) != 2
        or len({results.labels.settings[c.name].case for c in conditions})
        > 1  # Scarcity is not all that differs.
        or len({c.seats[roles[0]] / c.seats[roles[1]] for c in conditions}) < 2
    ):
        return []
    shown = {role: leaders_as(results, role) for role in roles}
    legend = palette.among(shown[roles[0]] | shown[roles[1]])
    charts = [
        _match_rates(results, conditions, {a: legend[a] for a in legend if a in shown[own]}, own, other)
        for own, other in (roles, roles[::-1])
    ]
    is_cut = any(s.agent not in shown[board.role] for board in results.boards for s in board.scores)
    explanation = (
        "The share of episodes in which each agent was matched, with its interval. From left to right, "
        "more rivals compete for each partner. A steep line marks an agent that does well only when "
        "it is needed."
    )
    return [Section("scarcity", "Match rate and scarcity", explanation + IN_PART * is_cut, charts, legend)]


def leaders_as(results: Results, role: str) -> set[str]:
    """Those to draw in this role, by their overall scores. Of a small field, that is everybody."""
    ranked = [one.agent for one in results.overall.standings if role in one.roles]
    played = (score.agent for board in results.boards if board.role == role for score in board.scores)
    return set(featured(list(dict.fromkeys([*ranked, *played])), own_agents(results)))


def _match_rates(
    results: Results, conditions: list[Condition], palette: Mapping[str, str], own: str, other: str
) -> Chart:
    conditions = sorted(conditions, key=lambda c: c.seats[own] / c.seats[other])
    position = {condition.name: index for index, condition in enumerate(conditions)}
    points: dict[str, list[tuple[int, float, Interval]]] = {}
    boards = (board for board in results.boards if board.role == own and board.condition in position)
    for board in sorted(boards, key=lambda b: position[b.condition]):
        for score in board.scores:
            point = position[board.condition], score.match_rate, score.match_interval
            points.setdefault(score.agent, []).append(point)
    agents = [agent for agent in palette if agent in points]
    data = [
        {
            "name": label(agent),
            "mode": "lines+markers",
            # Each agent is set a little to one side, so that the intervals do not hide each other.
            "x": [x + 0.2 * ((index + 0.5) / len(agents) - 0.5) for x, *_ in points[agent]],
            "y": [rate for _, rate, _ in points[agent]],
            "error_y": error_bars((point[1:] for point in points[agent]), thickness=1, width=2),
            "line": {"color": palette[agent]},
            "hovertemplate": f"{label(agent)}: %{{y:.1%}}<extra></extra>",
        }
        for index, agent in enumerate(agents)
    ]
    ticks = [
        f"{label(c.name)}<br>{label(results.labels.seats(c.name, own, c.seats[own]))}<br>for {c.seats[other]}"
        for c in conditions
    ]
    layout = {
        "height": 340,
        "xaxis": {"tickvals": list(position.values()), "ticktext": ticks, "range": [-0.4, len(ticks) - 0.6]},
        "yaxis": {"tickformat": ".0%", "range": [0, 1.03], "title": {"text": "match rate"}},
    }
    return Chart(opening(results.labels.players(own, conditions[0].name)), data, layout)
