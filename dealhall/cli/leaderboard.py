"""Prints a run's results in the terminal."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from dealhall.analysis.transcript import harmless

if TYPE_CHECKING:
    from dealhall.analysis.results import Board, Results


def show_results(console: Console, results: "Results", folder: Path) -> None:
    for board in results.boards:
        console.print()
        console.print(f"{board.condition}: {board.role}s", style="bold")
        console.print(_table(board, f"{100 - 100 * results.method.alpha:g}%"))
        if board.unseated:
            console.print(f"Too few blocks to seat: {', '.join(board.unseated)}.")
    console.print(f"\nMean payoffs are in {results.game.unit}. 'Beats' counts significant wins over rivals.")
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
    console.print(f"Report: {folder / 'report.html'}", soft_wrap=True)


def _findings(results: "Results") -> Iterator[str]:
    from dealhall.analysis.answers import answers
    from dealhall.analysis.duel import partings
    from dealhall.analysis.unfamiliar import NOTABLE

    if found := partings(results):
        yield from ("", "Against the ranking in the duel:")
        yield from (f"  {p.market}, {p.role}s: {p.in_words()}" for p in found)
    for question, answered in answers(results):
        yield from ("", question["title"])
        for a in answered:
            figure = "no shared block" if a.difference is None else f"{a.difference:+,.2f}"
            span = f" ({a.interval[0]:+,.2f} to {a.interval[1]:+,.2f})" if a.interval else ""
            units = f"{len(a.differences)} {a.unit}{'s' * (len(a.differences) != 1)}"
            yield f"  {a.condition}, {a.role}s: {figure}{span} over {units}: {a.verdict.replace('_', ' ')}"
    worst = {
        (u.agent, u.role): u for u in sorted(results.unfamiliar, key=lambda u: u.share) if u.share >= NOTABLE
    }
    if worst:
        yield from ("", "Inputs outside what the agent saw in training, at worst:")
        for _, u in sorted(worst.items()):
            yield f"  {u.agent} ({u.role}): {u.input}, on {u.share:.0%} of its moves in {u.condition}"


def _table(board: "Board", level: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=0, header_style="dim")
    table.add_column("agent", overflow="fold", min_width=6)
    for title in ("payoff", f"{level} interval", "matched", "beats", "missed", "refused", "failed"):
        table.add_column(f" {title}", justify="right", no_wrap=True)
    for score in board.scores:
        span = score.payoff_interval
        table.add_row(
            score.agent,
            f"{score.mean_payoff:,.2f}",
            f" {span[0]:,.2f} to {span[1]:,.2f}" if span else "too few",
            f"{score.match_rate:.1%}",
            str(len(board.beaten_by(score.agent))),
            *(
                Text(f"{n:,}", style="bold red" if n else "dim")
                for n in (score.missed, score.refused, score.failed)
            ),
        )
    return table
