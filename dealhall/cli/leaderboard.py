"""Prints a run's results in the terminal."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from dealhall.journal.outcomes import outcomes
from dealhall.journal.transcript import harmless

if TYPE_CHECKING:
    from dealhall.analysis.boards import Board
    from dealhall.analysis.measures import GameResults
    from dealhall.analysis.results import Results


def show_results(console: Console, results: "Results", folder: Path) -> None:
    from dealhall.analysis.headlines import caveats

    for board in [] if results.has_many_boards else results.boards:
        console.print()
        console.print(f"{board.condition}: {board.role}s", style="bold")
        console.print(_table(board, f"{100 - 100 * results.method.alpha:g}%", results.game.matched_word))
        if board.unseated and not results.study.people:
            console.print(f"Too few blocks to seat: {', '.join(board.unseated)}.")
    if not results.has_many_boards:
        console.print(
            f"\nMean payoffs are in {results.game.unit}. 'Beats' counts significant wins over rivals."
        )
        for line in caveats(results):
            console.print(harmless(line))
    if results.of_game:
        console.print()
        console.print((_teams if results.of_game.of_teams else _measures)(results, results.of_game))
    for line in _findings(results):
        console.print(harmless(line), soft_wrap=True)
    for incident in results.incidents:
        what = (
            f"{incident.kind.replace('_', ' ')}{f' ({incident.times:,} times)' if incident.times > 1 else ''}"
        )
        line = f"{incident.agent} ({incident.role}): {what}. {harmless(incident.detail)}"
        console.print(line, style="yellow", soft_wrap=True)
    if results.incidents and (folder / "logs").is_dir():
        console.print(f"What the agents printed: {folder / 'logs'}", soft_wrap=True)
    if results.of_game:
        console.print(f"For commitments and misunderstandings: dealhall analyze {folder}", soft_wrap=True)
    console.print(f"Report: {folder / 'report.html'}", soft_wrap=True)


def _findings(results: "Results") -> Iterator[str]:
    from dealhall.analysis.duel import partings
    from dealhall.analysis.headlines import VERDICTS, signed
    from dealhall.analysis.questions import answers
    from dealhall.analysis.unfamiliar_inputs import NOTABLE

    if results.of_game and (lines := list(results.of_game.findings())):
        yield from ("", *lines)
    yield from _models(results)
    if found := partings(results):
        yield from ("", "Against the ranking in the duel:")
        yield from (f"  {p.market}, {p.role}s: {p.in_words()}" for p in found)
    for question, answered in answers(results):
        yield from ("", question.title)
        for a in answered:
            figure = "no shared block" if a.difference is None else signed(a.difference, a.interval)
            units = f"{len(a.differences)} {a.unit}{'s' * (len(a.differences) != 1)}"
            yield f"  {a.condition}, {a.role}s: {figure} over {units}: {VERDICTS[a.verdict]}"
    worst = {
        (u.agent, u.role): u for u in sorted(results.unfamiliar, key=lambda u: u.share) if u.share >= NOTABLE
    }
    if worst:
        yield from ("", "Inputs outside what the agent saw in training, at worst:")
        for _, u in sorted(worst.items()):
            yield f"  {u.agent} ({u.role}): {u.input}, on {u.share:.0%} of its moves in {u.condition}"


def _models(results: "Results") -> Iterator[str]:
    from dealhall.analysis.model_usage import in_short

    if results.usages:
        yield from ("", "Language models:", *(f"  {line}" for line in in_short(results.usages)))


def _columns(first: str, *figures: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=0, header_style="dim")
    table.add_column(first, overflow="fold", min_width=6)
    for title in figures:
        table.add_column(f" {title}", justify="right", no_wrap=True)
    return table


def _trouble(count: int) -> Text:
    return Text(f"{count:,}", style="bold red" if count else "dim")


def _measures(results: "Results", own: "GameResults") -> Table:
    table = _columns(
        "condition", *(name.partition("_")[0] for name in own.headline), "missed", "refused", "failed"
    )
    for condition in own.conditions:
        found = (own.measures.get((condition, name)) for name in own.headline)
        scores = [score for board in results.boards if board.condition == condition for score in board.scores]
        table.add_row(
            condition,
            *(f"{m.value:{'.1%' if m.name in own.shares else '.1f'}}" if m else "" for m in found),
            *(_trouble(sum(getattr(s, key) for s in scores)) for key in ("missed", "refused", "failed")),
        )
    return table


def _teams(results: "Results", own: "GameResults") -> Table:
    """The first measure is a rate, and the rest are what it cost."""
    rate, *costs = own.headline
    table = _columns("condition", rate, f"{100 - 100 * results.method.alpha:g}% interval", *costs, "defaults")
    defaults = Counter[str]()
    for outcome in outcomes(results.journal):
        defaults[outcome.condition] += outcome.defaults
    for condition in own.conditions:
        won, *spent = (own.measures.get((condition, name)) for name in own.headline)
        span = won.interval if won else None
        table.add_row(
            condition,
            f" {won.value:.1%}" if won else " none",
            f" {span[0]:.1%} to {span[1]:.1%}" if span else "too few",
            *(f"{m.value:,.1f}" if m else "" for m in spent),
            _trouble(defaults[condition]),
        )
    return table


def _table(board: "Board", level: str, matched: str) -> Table:
    table = _columns("agent", "payoff", f"{level} interval", matched, "beats", "missed", "refused", "failed")
    for score in board.scores:
        span = score.payoff_interval
        table.add_row(
            score.agent,
            f"{score.mean_payoff:,.2f}",
            f" {span[0]:,.2f} to {span[1]:,.2f}" if span else "no spread" if score.blocks > 1 else "too few",
            f"{score.match_rate:.1%}",
            str(len(board.beaten_by(score.agent))),
            *map(_trouble, (score.missed, score.refused, score.failed)),
        )
    return table
