"""Prints a run's results in the terminal."""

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
    for incident in results.incidents:
        what = (
            f"{incident.kind.replace('_', ' ')}{f' ({incident.times:,} times)' if incident.times > 1 else ''}"
        )
        line = f"{incident.agent} ({incident.role}): {what}. {harmless(incident.detail)}"
        console.print(line, style="yellow", soft_wrap=True)
    if results.incidents and (folder / "logs").is_dir():
        console.print(f"What the agents printed: {folder / 'logs'}", soft_wrap=True)
    console.print(f"Report: {folder / 'report.html'}", soft_wrap=True)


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
