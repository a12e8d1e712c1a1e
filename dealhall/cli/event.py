"""Takes a host through a live event in the terminal: its links, then its results."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path

from rich.console import Console

from dealhall.analysis.files import write_results
from dealhall.broker.hub import Hub
from dealhall.broker.server import Halted
from dealhall.cli.console import plain_console
from dealhall.cli.leaderboard import show_results
from dealhall.cli.lobby import Lobby
from dealhall.cli.progress import resumable
from dealhall.hosted.data import TABLE, write_people
from dealhall.hosted.live_event import LiveEvent
from dealhall.hosted.participants import FILE as REGISTER
from dealhall.hosted.participants import read_register
from dealhall.hosted.resuming import check_has_journal, check_whole
from dealhall.journal.store import Journal
from dealhall.journal.study import LoadedStudy
from dealhall.journal.transcript import harmless
from dealhall.runtime.folder import claim, fresh_folder, is_finished
from dealhall.runtime.host_options import HostOptions
from dealhall.runtime.keys import PRIVATE
from dealhall.runtime.run import Stopped, play_study
from dealhall.study.preflight import preflight
from dealhall.web.event.api import Links
from dealhall.web.event.site import front


def host_event(loaded: LoadedStudy, out: Path | None, hosting: HostOptions) -> None:
    hosting.check(loaded.study)
    if not (out and is_finished(out)):
        preflight(loaded.study)
    console, folder = plain_console(), out or fresh_folder(loaded.name)
    check_has_journal(folder)
    with resumable(folder, named=bool(out)), claim(folder, loaded):
        check_whole(folder)
        console.print(f"{harmless(loaded.title)} -> {folder}", soft_wrap=True)
        crier = _Crier(console, Lobby(console, folder))
        shown = replace(
            hosting, front=partial(front, crier.show), invite=crier.lobby.invite, watch=crier.watch
        )
        try:
            played = play_study(loaded, folder, shown)
        except (Stopped, Halted):
            _leave_results(console, folder, played=True)
            raise
        if not played:
            console.print("This event is closed.")
        _leave_results(console, folder, played=played)


def _says_finished(folder: Path) -> bool | None:
    """What the result files in a folder say of their event. None if there are none."""
    try:
        return bool(json.loads((folder / "run.json").read_bytes())["finished"])
    except (OSError, ValueError, KeyError):
        return None


def _leave_results(console: Console, folder: Path, *, played: bool) -> None:
    """Final files are left as they are. A server killed as it closed may have left earlier ones."""
    table, finished = folder / PRIVATE / TABLE, _says_finished(folder)
    with Journal(folder) as journal:
        if (folder / PRIVATE / REGISTER).exists() and (played or not finished or not table.exists()):
            write_people(journal, read_register(folder))
        if journal.header["episodes"]:
            from dealhall.analysis.results import Results  # SciPy takes a second to load.

            write_results(results := Results(journal), replace=played or finished is False)
            console.print(
                "" if journal.finished else "\nThe results so far:", end="" if journal.finished else "\n"
            )
            show_results(console, results, folder)
            console.print(f"To replay it: dealhall view {folder}", soft_wrap=True)
        else:
            console.print("No episode was played to its end, so there are no results.")
        if table.exists():
            console.print(f"People, codes and answers: {table}", soft_wrap=True)


def _state(event: LiveEvent) -> str | None:
    """What the host should know before pressing Ctrl-C, once no market is in play."""
    if event.hub.blocks or not event.progress.markets or not event.progress.at_rest:
        return None
    if not event.answering:
        finished = "Every market has finished. Ctrl-C ends the event and writes the final results."
        return None if event.closing or event.hub.finished else finished
    if event.closing:
        return "The event closes when the surveys are in. Ctrl-C again closes it now, without their codes."
    return "Play is over. People are answering the survey, and get their codes after it."


class _Crier:
    _event: LiveEvent | None = None

    def __init__(self, console: Console, lobby: Lobby) -> None:
        self.lobby = lobby
        self._console = console
        self._markets = 0
        self._state: str | None = None

    def show(self, event: LiveEvent, links: Links) -> None:
        self._event, self._markets = event, len(event.progress.markets)
        urls = {"Play": links.join_url, "Host": links.host_url, "Projector": links.watch_url}
        self._say("".join(f"\n  {page:<9}  {url}" for page, url in urls.items()) + "\n")
        self._say(f"Share the first link, or the room code {links.room}. Keep the second to yourself.")
        if links.local_only:
            self._say("The links work on this machine only. For others, give --host or --public-url.")

    def watch(self, hub: Hub) -> None:
        if not self._event:
            return
        self.lobby.watch(hub)
        progress = self._event.progress
        for market in progress.markets[self._markets :]:
            seated = f"{len(market.people)} people" if market.people[1:] else "one person"
            self._say(f"Market {market.number} seats {seated}.")
        self._markets, was, self._state = len(progress.markets), self._state, _state(self._event)
        if self._state and self._state != was:
            self._say(self._state)

    def _say(self, line: str) -> None:
        self._console.print(line, soft_wrap=True)
