"""The report: one HTML file that needs no network."""

import json
from collections.abc import Callable
from datetime import UTC, datetime
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from dealhall.analysis.boards import Board
from dealhall.analysis.grounding.tally import Tally
from dealhall.analysis.headlines import VERDICTS, caveats, headline
from dealhall.analysis.questions import answers
from dealhall.analysis.report.charts import Palette, Section, scarcity
from dealhall.analysis.report.duel import duel
from dealhall.analysis.report.grounding import grounding
from dealhall.analysis.results import Results
from dealhall.analysis.unfamiliar_inputs import NOTABLE, Unfamiliar
from dealhall.games.allocation.analysis import report as allocation
from dealhall.games.committee.analysis import report as committee
from dealhall.games.duo.analysis import report as duo
from dealhall.games.freight.analysis import report as freight
from dealhall.journal.entries import Kind
from dealhall.journal.header import RunKind
from dealhall.journal.outcomes import IDLE, header_as_played
from dealhall.journal.plan import STAND_IN
from dealhall.journal.store import Journal

_GAME_SECTIONS: dict[str, Callable[[Results, Palette], list[Section]]] = {
    "freight": freight.sections,
    "allocation": allocation.sections,
    "committee": committee.sections,
    "duo": duo.sections,
}


# Kinds of run that have leaderboards, and whether they are finished.
_RANKED = {(RunKind.STUDY, True), (RunKind.LIVE_EVENT, True), (RunKind.LIVE_EVENT, False)}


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
    header, found = header_as_played(journal), grounding(journal, tally)
    if header.episodes and (header.kind, journal.finished) in _RANKED:
        return render(Results(journal), found)
    return _template("analysis.html.j2").render(header=header, finished=journal.finished, grounding=found)


def render(results: Results, grounding: dict[str, Any] | None = None) -> str:
    live = bool(results.study.people)
    palette = Palette([*(agent.name for agent in results.study.agents), *[STAND_IN, IDLE] * live])
    makers = [duel, scarcity, _GAME_SECTIONS.get(results.game.name)]
    sections = [section for make in makers if make for section in make(results, palette)]
    played = next(results.journal.of_kind(Kind.RUN)).time
    return _template("report.html.j2").render(
        grounding=grounding,
        results=results,
        live=live,
        header=results.header,
        date=f"{datetime.fromtimestamp(played, UTC):%Y-%m-%d}",
        conditions=[
            (c, [b for b in results.boards if b.condition == c.name]) for c in results.study.conditions
        ],
        palette=palette,
        sections=sections,
        scripted=results.of_game and all(agent.scripted for agent in results.study.agents),
        folded=results.has_many_boards,
        answers=list(answers(results)),
        unfamiliar=_by_input(results),
        headline=headline,
        caveats=caveats(results),
        verdicts=VERDICTS,
        axis=_axis,
        troubled=[
            (board, score)
            for board in results.boards
            for score in board.scores
            if score.missed or score.refused or score.failed
        ],
        study=json.dumps(results.study.as_stored(), indent=2, ensure_ascii=False),
        plotly=Markup((files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")),
    )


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
