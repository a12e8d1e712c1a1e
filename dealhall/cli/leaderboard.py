"""Ends a run with one screen: who won, any trouble, and where the report is. The report has all the rest."""

import math
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.table import Table
from rich.text import Text

from dealhall.analysis.boards import Board
from dealhall.analysis.duel import partings
from dealhall.analysis.experiments.words import effects_in_short
from dealhall.analysis.headlines import (
    VERDICTS,
    caveats,
    leaders,
    overall_caveats,
    overall_scope,
    rank_range,
    signed,
    standing,
)
from dealhall.analysis.measures import GameResults, Measure
from dealhall.analysis.model_usage import in_short
from dealhall.analysis.overall import Overall
from dealhall.analysis.questions import answers
from dealhall.analysis.results import Results
from dealhall.analysis.unfamiliar_inputs import NOTABLE
from dealhall.analysis.winners import who_won
from dealhall.journal.transcript import harmless
from dealhall.protocol.games import listed

_HEIGHT, _MOST_WIDTH = 21, 100  # That leaves room for the title, the progress bar and the seed.
_MOST_ROWS = 8  # Of a table. With more, it is summed up in a sentence.
_MOST_INCIDENTS, _MOST_AGENTS, _LONGEST_CAUSE = 3, 3, 300


class _Need(IntEnum):
    ALWAYS = 0
    ASKED = 1
    HIGH = 2
    LOW = 3
    DETAIL = 4


class _Part(NamedTuple):
    """It is shown whole, or else only named. Plain strings are wrapped, and a `Text` stays one line."""

    need: _Need
    name: str
    lines: Sequence[str | Text | Table]


def show_results(console: Console, results: Results, folder: Path) -> None:
    width = min(console.width, _MOST_WIDTH)
    parts = [part for part in _parts(results) if part.lines]
    hint = [Text(f"For commitments and misunderstandings: dealhall analyze {folder}")] * bool(results.of_game)
    sheet = [Text(f"Grades: {folder / 'grades.csv'}")] * any(one.entry for one in results.study.agents)
    footer = [*(sheet or hint), Text(f"Report: {folder / 'report.html'}")]

    def fits(lines: Iterable[str | Text | Table]) -> bool:
        heights = (_height(line, console, width) for line in _wrapped(lines, width))
        return all(total < _HEIGHT for total in accumulate(heights))

    def screen(shown: Sequence[_Part], incidents: int) -> list[str | Text | Table]:
        rest = ", ".join(dict.fromkeys(part.name for part in parts if part not in shown))
        lines = [line for part in parts if part in shown for line in part.lines]
        return [
            *lines,
            *_trouble(results, folder, incidents),
            *[f"Also in the report: {rest}."] * bool(rest),
            *footer,
        ]

    shown = [part for part in parts if part.need is _Need.ALWAYS]
    incidents = next((n for n in range(_MOST_INCIDENTS, 1, -1) if fits(screen(shown, n))), 1)
    for part in sorted(parts, key=lambda part: part.need)[len(shown) :]:
        if fits(screen([*shown, part], incidents)):
            shown.append(part)
    console.print()
    for line in _wrapped(screen(shown, incidents), width):
        console.print(line, width=width, soft_wrap=isinstance(line, Text))


def _height(line: Text | Table, console: Console, width: int) -> int:
    if isinstance(line, Text):
        return math.ceil(line.cell_len / width)
    if line.row_count >= _HEIGHT:  # It cannot fit, and a large field's is slow to lay out.
        return line.row_count
    return len(console.render_lines(line, console.options.update_width(width)))


def _wrapped(lines: Iterable[str | Text | Table], width: int) -> Iterator[Text | Table]:
    for line in lines:
        if isinstance(line, str):
            yield from map(Text, textwrap.wrap(harmless(line), width, subsequent_indent="  "))
        else:
            yield line


def _parts(results: Results) -> Iterator[_Part]:
    """In the order of the screen."""
    own = results.of_game
    yield _Part(_Need.ALWAYS, "", effects_in_short(results))
    if between := results.between_conditions:
        need = _Need.LOW if results.study.factors else _Need.ALWAYS
        yield _Part(need, "pairs of conditions", between.in_short())
    if ranked := results.shows_overall and results.leads_with_overall:
        yield _Part(_Need.ALWAYS, "", list(_overall(results, results.overall)))
    elif results.shows_overall:
        yield _Part(_Need.DETAIL, "leaderboards", [_standings(results, results.overall)])
    if left_out := [one.name for one in results.study.left_out]:
        who = listed(left_out) if len(left_out) <= _MOST_AGENTS else f"{len(left_out)} entries"
        yield _Part(_Need.ALWAYS, "", [f"Left out, with no score: {who}. grades.csv says why."])
    if not (own and own.of_teams):
        boards = [board for board in results.boards if board.scores]
        yield _Part(_Need.DETAIL, "leaderboards", [_leaderboard(results, board) for board in boards])
        yield _Part(_Need.HIGH if ranked else _Need.ALWAYS, "leaderboards", _leaders(results, boards))
        yield _Part(_Need.ALWAYS, "", [] if ranked else [" ".join(who_won(results))])
        yield from (_Part(_Need.HIGH, "caveats", [caveat]) for caveat in caveats(results))
        unseated = [b for b in results.boards if b.unseated and not results.study.people]
        lines = [
            f"Too few blocks to seat: {', '.join(b.unseated)}, "
            f"as {results.labels.side(b.condition, b.role)} in {b.condition}."
            for b in unseated
        ]
        yield _Part(_Need.HIGH, "agents that had no seat", lines)
    yield _Part(_Need.LOW if ranked else _Need.HIGH, "leaderboards", list(_own_agents(results)))
    for question, found in answers(results):
        lines = [question.title]
        for a in found:
            figure = "no shared block" if a.difference is None else signed(a.difference, a.interval, a.places)
            units = f"{len(a.differences)} {a.unit}{'s' * (len(a.differences) != 1)}"
            where = f"{a.condition}, {results.labels.players(a.role, a.condition)}"
            lines.append(f"  {where}: {figure} over {units}: {VERDICTS[a.verdict]}")
        yield _Part(_Need.ASKED, "answers to the study's questions", lines)
    if own:
        yield _Part(_Need.ALWAYS if own.of_teams else _Need.HIGH, "measures", list(_measures(own)))
        for remark in own.remarks():
            yield _Part(_Need.LOW, "measures", [remark.heading, *(f"  {line}" for line in remark.lines)])
    yield _Part(_Need.ALWAYS, "", results.left_out_in_words)
    yield _listing(_Need.HIGH, "language models", "Language models:", in_short(results.usages))
    against = (
        f"{p.market}, {results.labels.players(p.role, p.market)}: {p.in_words()}" for p in partings(results)
    )
    yield _listing(_Need.LOW, "the duel's ranks", "Against the ranking in the duel:", against)
    worst = {(u.agent, u.role): u for u in sorted(results.unfamiliar, key=lambda u: u.share)}
    inputs = (
        f"{u.agent} ({u.role}): {u.input}, on {u.share:.0%} of its moves in {u.condition}"
        for _, u in sorted(worst.items())
        if u.share >= NOTABLE
    )
    heading = "Inputs outside what the agent saw in training, at worst:"
    yield _listing(_Need.LOW, "inputs outside training", heading, inputs)


def _listing(need: _Need, name: str, heading: str, items: Iterable[str]) -> _Part:
    lines = [f"  {item}" for item in items]
    return _Part(need, name, [heading, *lines] if lines else [])


def _table(*titles: str, figures: Sequence[str] = (), last: str | None = None) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    for title in titles:
        table.add_column(Text(title), overflow="fold")
    for title in figures:
        table.add_column(Text(title), justify="right", no_wrap=True)
    if last is not None:
        table.add_column(last)
    return table


def _standings(results: Results, overall: Overall) -> Table:
    """The leaders of each group, and the user's own agents if there are few."""
    unit, level = results.labels.unit, f"{100 - 100 * results.method.alpha:g}% interval"
    plain = [harmless(f"mean {unit}")] * bool(unit)
    table = _table("overall", figures=["score", level, "could rank", *plain, results.game.matched_word])
    owned = {entrant.name for entrant in results.study.agents if entrant.owner}
    favoured = owned if len(owned) <= _MOST_AGENTS else set()
    field = {entrant.name for entrant in results.study.agents if entrant.entry}
    groups = {one.group for one in overall.standings if one.agent in field}
    shown = sorted(
        overall.standings, key=lambda one: (one.agent not in favoured, one.group not in groups, one.rank)
    )[:_MOST_ROWS]
    for one in (one for one in overall.standings if one in shown):
        roles = f" ({', '.join(one.roles)})" * (overall.groups > 1)
        _, payoff, match_rate = results.plain_means[one.agent]
        table.add_row(
            Text(f"{one.rank:>2} {one.agent}{roles}", style="bold" * (one.rank == 1)),
            f"{one.score:z.3f}",
            "{:z.3f} to {:z.3f}".format(*one.interval) if one.interval else "none",
            rank_range(one),
            *[f"{payoff:z,.{results.places}f}"] * bool(unit),
            f"{match_rate:.1%}",
        )
    return table


def _overall(results: Results, overall: Overall) -> Iterator[str | Table]:
    yield _standings(results, overall)
    yield " ".join(who_won(results))
    rest = f"overall.csv has all {len(overall.standings)} agents."
    yield " ".join(
        [overall_scope(results), *overall_caveats(overall), *[rest] * (len(overall.standings) > _MOST_ROWS)]
    )


def _leaders(results: Results, boards: Sequence[Board]) -> list[str | Table]:
    if not 0 < len(boards) <= _MOST_ROWS:
        return list(leaders(results))
    table = _table(
        "condition",
        "role",
        "highest mean",
        figures=[harmless(results.labels.unit or "payoff")],
        last="by paired tests",
    )
    for board in boards:
        best = board.scores[0]
        names = board.leaders
        name = Text(", ".join(names) if len(names) < _MOST_AGENTS else f"{len(names)} agents", style="bold")
        side, mean = (
            results.labels.side(board.condition, board.role),
            f"{best.mean_payoff:z,.{board.places}f}",
        )
        table.add_row(Text(board.condition), Text(harmless(side)), name, mean, standing(board))
    return [table]


def _own_agents(results: Results) -> Iterator[str]:
    """Where each outside agent stands, if there are few of them."""
    names = list(dict.fromkeys(entrant.name for entrant in results.study.agents if entrant.owner))
    for name in names if len(names) <= _MOST_AGENTS else ():
        places = [
            f"{board.rank(name)} of {len(board.scores)} as "
            f"{results.labels.side(board.condition, board.role)} in {board.condition}"
            for board in results.boards
            if any(score.agent == name for score in board.scores)
        ]
        if places:
            yield f"By mean payoff, {name} is {'; '.join(places[:4])}{'; and more' * (len(places) > 4)}."


def _leaderboard(results: Results, board: Board) -> Table:
    level = f"{100 - 100 * results.method.alpha:g}% interval"
    table = _table(
        harmless(f"{board.condition}: {results.labels.players(board.role, board.condition)}"),
        figures=["payoff", level, results.game.matched_word, "beats"],
    )
    for score in board.scores:
        span = score.payoff_interval
        table.add_row(
            f"  {score.agent}",
            f"{score.mean_payoff:z,.{board.places}f}",
            f"{span[0]:z,.{board.places}f} to {span[1]:z,.{board.places}f}"
            if span
            else "no spread"
            if score.blocks > 1
            else "too few",
            f"{score.match_rate:.1%}",
            str(len(board.comparisons.rivals(score.agent, "better"))),
        )
    return table


def _measures(own: GameResults) -> Iterator[str | Table]:
    """The first of the game's headline measures comes with its interval."""

    def figure(measure: Measure, value: float) -> str:
        return format(value, ".1%" if measure.name in own.shares else ",.1f")

    if not (names := own.headline or (*own.shares, *own.means)[:3]):
        return
    words = [name.replace("_", " ") for name in names]
    if len(own.conditions) > _MOST_ROWS:
        if ranked := sorted(own.named(names[:1]), key=lambda measure: measure.value):
            low, high = (f"{figure(one, one.value)} ({one.condition})" for one in (ranked[0], ranked[-1]))
            yield f"{words[0].capitalize()} is from {low} to {high}."
        return
    table = _table("condition", figures=[words[0], f"{100 - 100 * own.alpha:g}% interval", *words[1:]])
    for condition in own.conditions:
        first, *rest = (own.measures.get((condition, name)) for name in names)
        span = " to ".join(figure(first, end) for end in first.interval or ()) if first else ""
        cells = [figure(one, one.value) if one else "none" for one in (first, *rest)]
        table.add_row(Text(condition), cells[0], span or "too few", *cells[1:])
    yield table


def _trouble(results: Results, folder: Path, incidents: int) -> Iterator[Text]:
    """The first incidents with their causes, whose moves went wrong, and where to read more."""
    for one in results.incidents[:incidents]:
        what = one.kind.replace("_", " ") + f" ({one.times:,} times)" * (one.times > 1)
        cause = harmless(one.detail)
        cause = cause[:_LONGEST_CAUSE] + " ..." * (len(cause) > _LONGEST_CAUSE)
        yield Text(f"{one.agent} ({one.role}): {what}. {cause}", style="yellow")
    if (more := len(results.incidents) - incidents) > 0:
        yield Text(f"{more:,} more, and every cause: {folder / 'incidents.csv'}", style="yellow")
    faults = Counter[str]()
    for score in (score for board in results.boards for score in board.scores):
        faults[score.agent] += score.missed + score.refused + score.failed
    if worst := [agent for agent, count in faults.most_common() if count]:
        counts = ", ".join(f"{agent} {faults[agent]:,}" for agent in worst[:_MOST_AGENTS])
        others = f", and {len(worst) - _MOST_AGENTS} more agents" * (len(worst) > _MOST_AGENTS)
        yield Text(f"Moves missed, refused or failed: {counts}{others}.", style="yellow")
    if results.incidents and (folder / "logs").is_dir():
        yield Text(f"What the agents printed: {folder / 'logs'}")
