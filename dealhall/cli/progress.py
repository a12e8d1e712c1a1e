"""Takes a person through a run: a progress bar, then a leaderboard, or word of why it stopped."""

import shlex
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from dealhall.analysis.files import write_results
from dealhall.broker.hub import Hub
from dealhall.broker.server import Halted
from dealhall.cli.console import plain_console
from dealhall.cli.leaderboard import show_results
from dealhall.cli.lobby import Lobby
from dealhall.journal.entries import Kind
from dealhall.journal.plan import AgentId
from dealhall.journal.store import CannotWrite, Journal
from dealhall.journal.study import LoadedStudy
from dealhall.journal.transcript import harmless
from dealhall.runtime.confinement.hints import FAILURES, GRANTS
from dealhall.runtime.folder import claim, fresh_folder, is_finished
from dealhall.runtime.host_options import HostOptions
from dealhall.runtime.run import Stopped, play_study
from dealhall.study.preflight import preflight

if TYPE_CHECKING:
    from dealhall.analysis.results import Results

Play = Callable[[Console, LoadedStudy, Path, HostOptions], bool]  # It returns whether any was left to play.


def carry_out(
    loaded: LoadedStudy, out: Path | None, hosting: HostOptions, cluster: str | None = None
) -> "Results":
    finished = bool(out and is_finished(out))
    # Only a machine that starts agents must be able to confine them.
    replace(hosting, trusted=hosting.trusted or finished or bool(cluster)).check(loaded.study)
    with ExitStack() as stack:
        play: Play = _play_here
        if not finished:
            show_notes(loaded)
            if cluster:
                play = stack.enter_context(_on_cluster(cluster, loaded, hosting))
            else:
                preflight(loaded.study)
        return _see_through(loaded, out, hosting, play)


def show_notes(loaded: LoadedStudy) -> None:
    for note in loaded.notes:
        typer.echo(f"Note: {harmless(note)}", err=True)


def show_seed(loaded: LoadedStudy) -> None:
    print(f"Seed: {loaded.study.seed}")


def _play_here(console: Console, loaded: LoadedStudy, folder: Path, hosting: HostOptions) -> bool:
    with watched(console, folder, loaded.study.episodes, hosting) as shown:
        return play_study(loaded, folder, shown)


@contextmanager
def _on_cluster(address: str, study: LoadedStudy, hosting: HostOptions) -> Iterator[Play]:
    from dealhall.runtime.cluster.coordinator import check_cluster, connected, play_on_cluster

    def play(console: Console, loaded: LoadedStudy, folder: Path, hosting: HostOptions) -> bool:
        with _Bar(plain_console(stderr=True), loaded.study.episodes, Lobby(console, folder)) as bar:
            if not (workers := len(client.nthreads())):
                console.print("The cluster has no worker yet. Waiting for one.")
            return play_on_cluster(
                client, loaded, folder, hosting, partial(bar.show, f"On {workers} workers")
            )

    check_cluster(study.study, hosting)
    with connected(address) as client:
        yield play


def _see_through(loaded: LoadedStudy, out: Path | None, hosting: HostOptions, play: Play) -> "Results":
    console, folder = plain_console(), out or fresh_folder(loaded.name)
    with resumable(folder, named=bool(out)), claim(folder, loaded):
        console.print(f"{harmless(loaded.title)} -> {folder}", soft_wrap=True)
        with Journal(folder) as journal:
            if journal.count(Kind.START) and not journal.finished:
                console.print(f"Resuming, with {journal.count(Kind.OUTCOME):,} episodes already played.")
        played = play(console, loaded, folder, hosting)
        from dealhall.analysis.results import Results  # Only now, so that play starts sooner.

        with Journal(folder) as journal:
            results = Results(journal)
            written = write_results(results, replace=played)
            if not played:
                rebuilt = f" Its {', '.join(written)} had to be written again." if written else ""
                console.print(f"This run is already finished.{rebuilt}")
            show_results(console, results, folder)
        failing = {AgentId(one.agent, one.role) for one in results.incidents if one.kind in FAILURES}
        if any(entrant.confined and entrant.who in failing for entrant in loaded.study.agents):
            print(GRANTS)
        show_seed(loaded)
        return results


@contextmanager
def watched(console: Console, folder: Path, episodes: int, hosting: HostOptions) -> Iterator[HostOptions]:
    """The same hosting, with a lobby and a progress bar."""
    errors = plain_console(stderr=True)
    lobby = Lobby(errors if console.is_terminal else console, folder)
    with _Bar(errors, episodes, lobby) as bar:
        yield replace(hosting, invite=lobby.invite, watch=bar.watch)


@contextmanager
def resumable(folder: Path, *, named: bool) -> Iterator[None]:
    """If play stops short, say why and how to go on, and exit."""
    again = "the same command" if named else f"the same command with --out {shlex.quote(str(folder))}"
    try:
        yield
    except Stopped as stop:
        _stop(f"Stopped. Nothing is lost: {again} resumes the run.", 128 + stop.signal)
    except Halted as halt:
        _stop(f"Halted: {harmless(str(halt))} Nothing is lost: {again} then resumes the run.", 3)
    except (CannotWrite, OSError) as error:
        _stop(f"Cannot go on in {folder}: {error}. Nothing is lost: when that is mended, {again} resumes.", 1)


def _stop(message: str, status: int) -> NoReturn:
    typer.echo(f"dealhall: {message}", err=True)
    raise typer.Exit(status)


class _Bar(Progress):
    def __init__(self, console: Console, episodes: int, lobby: Lobby) -> None:
        columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TextColumn("episodes")
        remaining = TimeRemainingColumn(elapsed_when_finished=True)
        super().__init__(*columns, remaining, console=console, refresh_per_second=4)
        self._lobby = lobby
        self._episodes = episodes
        self._next_update = 0.0

    def watch(self, hub: Hub) -> None:
        if (now := time.monotonic()) >= self._next_update or hub.finished:
            self._next_update = now + 0.1
            self._lobby.watch(hub)
            everyone = len(hub.sessions)
            doing = "Playing" if hub.started else f"Agents in: {everyone - hub.awaited} of {everyone}"
            self.show("Played" if hub.finished else doing, hub.episodes)

    def show(self, doing: str, episodes: int) -> None:
        task = self.task_ids[0] if self.task_ids else self.add_task(doing, total=self._episodes)
        self.update(task, completed=episodes, description=doing)
