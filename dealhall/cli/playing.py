"""Plays a run at the terminal: its signals, its progress bar, and word of why it stopped."""

import asyncio
import resource
import shlex
import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from dealhall.base.errors import Halted, Stopped
from dealhall.broker.hub import Hub
from dealhall.cli.console import plain_console
from dealhall.cli.lobby import Lobby
from dealhall.journal.entries import Kind
from dealhall.journal.plan import AgentId
from dealhall.journal.store import CannotWrite, Journal
from dealhall.journal.transcript import harmless
from dealhall.runtime.confinement.hints import FAILURES, GRANTS
from dealhall.runtime.run import Run, RunObserver

if TYPE_CHECKING:
    from dealhall.analysis.results import Results

_OPEN_FILES = 10_000  # Room for a thousand agents' sockets.
_FOR_RESULTS = ("dealhall.cli.leaderboard", "dealhall.analysis.files", "dealhall.analysis.report")


def play_and_show(run: Run) -> "Results":
    with opened(run, console := plain_console()):
        play_with_progress(run, console)
        from dealhall.cli.leaderboard import show_results

        results = run.write_results()
        if run.was_finished:
            rebuilt = f" Its {', '.join(run.files_written)} had to be written again." * bool(
                run.files_written
            )
            console.print(f"This run is already finished.{rebuilt}")
        show_results(console, results, run.folder)
    failing = {AgentId(one.agent, one.role) for one in results.incidents if one.kind in FAILURES}
    if any(entrant.confined and entrant.who in failing for entrant in run.study.agents):
        print(GRANTS)
    print(f"Seed: {run.study.seed}")
    return results


@contextmanager
def opened(run: Run, console: Console) -> Iterator[None]:
    """Hold the run's folder. If play stops short, say why and how to go on, and exit."""
    for note in () if run.was_finished else run.loaded.notes:
        typer.echo(f"Note: {harmless(note)}", err=True)
    try:
        with run:
            console.print(f"{harmless(run.loaded.title)} -> {run.folder}", soft_wrap=True)
            yield
    except Stopped as stop:
        _exit(f"Stopped. Nothing is lost: {_again(run)} resumes the run.", 128 + stop.signal)
    except Halted as halt:
        _exit(f"Halted: {harmless(str(halt))} Nothing is lost: {_again(run)} then resumes the run.", 3)
    except (CannotWrite, OSError) as error:
        advice = f"Nothing is lost: when that is mended, {_again(run)} resumes."
        _exit(f"Cannot go on in {run.folder}: {error}. {advice}", 1)


def _again(run: Run) -> str:
    return "the same command" + ("" if run.out else f" with --out {shlex.quote(str(run.folder))}")


def _exit(message: str, status: int) -> NoReturn:
    typer.echo(f"dealhall: {message}", err=True)
    raise typer.Exit(status)


def play(run: Run, observer: RunObserver) -> None:
    """With the process given over to it."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (max(soft, min(hard, _OPEN_FILES) if hard > 0 else _OPEN_FILES), hard)
        )
    with ExitStack() as undo:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # Respect nohup.
                undo.callback(signal.signal, number, signal.signal(number, lambda n, _: run.stop(Stopped(n))))
        asyncio.run(run.play(observer))


def play_with_progress(run: Run, console: Console) -> None:
    with Journal(run.folder) as journal:
        if journal.count(Kind.START) and not journal.finished:
            console.print(f"Resuming, with {journal.count(Kind.OUTCOME):,} episodes already played.")
    errors = plain_console(stderr=True)
    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TextColumn("episodes")
    remaining = TimeRemainingColumn(elapsed_when_finished=True)
    with Progress(*columns, remaining, console=errors, refresh_per_second=4) as bar:
        play(run, _ProgressBar(errors if console.is_terminal else console, run, bar))


class _ProgressBar(Lobby):
    def __init__(self, console: Console, run: Run, bar: Progress) -> None:
        super().__init__(console, run.folder)
        self._bar = bar
        self._episodes = run.study.episodes
        self._next_update = 0.0

    def launched(self) -> None:
        for module in _FOR_RESULTS:
            import_module(module)

    def advanced(self, hub: Hub) -> None:
        if (now := time.monotonic()) >= self._next_update or hub.finished:
            everyone = len(hub.sessions)
            self._next_update = now + (0.1 if hub.started else min(max(0.1, everyone / 1000), 1))
            super().advanced(hub)
            doing = "Playing" if hub.started else f"Agents in: {everyone - hub.awaited} of {everyone}"
            self._show("Played" if hub.finished else doing, hub.episodes)

    def gathered(self, episodes: int, workers: int) -> None:
        if not workers and not self._bar.task_ids:
            self._say("The cluster has no worker yet. Waiting for one.")
        self._show(f"On {workers} workers", episodes)

    def spread(self, episodes: int, hubs: int) -> None:
        self._show("Played" if episodes == self._episodes else f"Playing on {hubs} hubs", episodes)

    def narrowed(self, reason: str) -> None:
        self._say(f"Going on with one hub. {harmless(reason)}")

    def _show(self, doing: str, episodes: int) -> None:
        bar = self._bar
        task = bar.task_ids[0] if bar.task_ids else bar.add_task(doing, total=self._episodes)
        bar.update(task, completed=episodes, description=doing)
