"""The report: one HTML file that needs no network."""

import json
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from dealhall.analysis.boards import Board
from dealhall.analysis.grounding.tally import Tally
from dealhall.analysis.headlines import VERDICTS, caveats, headline, leaders, overall_caveats, overall_scope
from dealhall.analysis.labels import figure, opening
from dealhall.analysis.parts import part_of
from dealhall.analysis.questions import answers
from dealhall.analysis.report.charts import MOST_IN_DETAIL, palette_of, scarcity
from dealhall.analysis.report.duel import duel
from dealhall.analysis.report.estimates import every_measure
from dealhall.analysis.report.grounding import grounding
from dealhall.analysis.results import Results
from dealhall.analysis.unfamiliar_inputs import NOTABLE, Unfamiliar
from dealhall.journal.entries import Kind
from dealhall.journal.store import Journal


@cache
def _template(name: str) -> jinja2.Template:
    return jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    ).get_template(name)


def render_analysed(journal: Journal, tally: Tally) -> str:
    """A run that is imported, forked or unfinished has no leaderboards, and so gets the analysis alone."""
    results, found = Results(journal), grounding(journal, tally)
    if results.header.episodes and results.is_ranked:
        return render(results, found)
    return _template("analysis.html.j2").render(
        header=results.header, finished=journal.finished, grounding=found, plotly=_plotly
    )


def render(results: Results, grounding: dict[str, Any] | None = None) -> str:
    makers = duel, scarcity, part_of(results.study.game, "report") or every_measure
    played = next(results.journal.of_kind(Kind.RUN)).time
    in_detail = results.study.conditions[: MOST_IN_DETAIL if results.scale else None]
    overall = results.overall if results.overall and len(results.overall.standings) > 1 else None
    return _template("report.html.j2").render(
        grounding=grounding,
        results=results,
        live=bool(results.study.people),
        header=results.header,
        date=f"{datetime.fromtimestamp(played, UTC):%Y-%m-%d}",
        conditions=[(c, [b for b in results.boards if b.condition == c.name]) for c in in_detail],
        overall=overall,
        overall_scope=overall and overall_scope(overall),
        overall_caveats=overall and list(overall_caveats(overall)),
        labels=results.labels,
        figure=figure,
        opening=opening,
        percent=lambda share: round(100 * min(max(share, 0), 1), 2),
        palette=palette_of(results),
        sections=[section for make in makers for section in make(results)],
        scripted=results.of_game and all(agent.scripted for agent in results.study.agents),
        folded=results.has_many_boards,
        answers=list(answers(results)),
        unfamiliar=_by_input(results),
        headline=headline,
        leaders=leaders(results),
        roles=[role for role in results.study.roles if any(board.role == role for board in results.boards)],
        caveats=caveats(results),
        verdicts=VERDICTS,
        axis=_axis,
        troubled=[
            (board, score)
            for board in results.boards
            for score in board.scores
            if score.missed or score.refused or score.failed
        ],
        study=_study(results),
        plotly=_plotly(),
    )


def _plotly() -> Markup:
    return Markup((files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8"))


def _study(results: Results) -> str:
    """A case can be long, and holds each side's secrets, so it is only named. `run.json` has it whole."""
    study = results.study.as_stored()
    for condition in study["conditions"] if results.scale else ():
        if case := results.labels.settings[condition["name"]].case:
            condition["rules"] = condition["rules"] | {"scenarios": case}
    return json.dumps(study, indent=2, ensure_ascii=False)


def _by_input(results: Results) -> dict[tuple[str, str, str], dict[str, Unfamiliar]]:
    """For each agent, role and input that is notably outside somewhere, its cases by condition."""
    found: dict[tuple[str, str, str], dict[str, Unfamiliar]] = {}
    for case in results.unfamiliar:
        found.setdefault((case.agent, case.role, case.input), {})[case.condition] = case
    return {key: found[key] for key in sorted(found) if any(c.share >= NOTABLE for c in found[key].values())}


def _axis(board: Board) -> Callable[[float], Any]:
    """Places a payoff along the board's strip of intervals, in percent."""
    ends = [end for score in board.scores for end in (*(score.payoff_interval or ()), score.mean_payoff)]
    low, span = min(ends, default=0), max(ends, default=0) - min(ends, default=0)
    return lambda value: round(4 + 92 * (value - low) / span, 2) if span else 50
