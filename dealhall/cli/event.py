"""Takes a host through a live event in the terminal: its links, then its results."""

from rich.console import Console

from dealhall.base.errors import Halted, Stopped
from dealhall.broker.hub import Hub
from dealhall.cli.console import plain_console
from dealhall.cli.leaderboard import show_results
from dealhall.cli.lobby import Lobby
from dealhall.cli.playing import opened, play
from dealhall.hosted.data import TABLE
from dealhall.hosted.debrief import FILE as DEBRIEF
from dealhall.hosted.live_event import LiveEvent
from dealhall.hosted.pay_files import BONUS, PAY
from dealhall.hosted.pay_words import EPISODE, rule_in_words
from dealhall.runtime.host_options import Invitation
from dealhall.runtime.keys import PRIVATE
from dealhall.web.event.host_view import id_query
from dealhall.web.event.site import ServedEvent

_PRIVATE_FILES = {
    TABLE: "People, codes and answers",
    PAY: "What each is owed",
    BONUS: "Bonuses for Prolific, to send once",
    DEBRIEF: "The debrief",
}


def host_event(run: ServedEvent) -> None:
    with opened(run, console := plain_console()):
        try:
            play(run, _EventConsole(console, run))
        except (Stopped, Halted):
            _show_results(console, run)
            raise
        if run.was_finished:
            console.print("This event is closed.")
        _show_results(console, run)
    print(f"Seed: {run.study.seed}")


def _show_results(console: Console, run: ServedEvent) -> None:
    if results := run.write_results_so_far():
        if not results.journal.finished:
            console.print("\nThe results so far:")
        show_results(console, results, run.folder)
        console.print(f"To replay it: dealhall view {run.folder}", soft_wrap=True)
    else:
        console.print("No episode was played to its end, so there are no results.")
    for name, what in _PRIVATE_FILES.items():
        if (path := run.folder / PRIVATE / name).exists():
            console.print(f"{what}: {path}", soft_wrap=True)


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


class _EventConsole(Lobby):
    def __init__(self, console: Console, run: ServedEvent) -> None:
        super().__init__(console, run.folder)
        self._run = run
        self._event: LiveEvent | None = None
        self._markets = 0
        self._state: str | None = None

    def listening(self, invitations: list[Invitation]) -> None:
        self._event, links = self._run.event, self._run.links
        self._markets = len(self._event.progress.markets)
        urls = {"Play": links.join_url, "Host": links.host_url, "Projector": links.watch_url}
        self._say("".join(f"\n  {page:<9}  {url}" for page, url in urls.items()) + "\n")
        if query := id_query(self._event.people):
            self._say(
                f"This study lets nobody in by the room code {links.room} alone. Each needs an id, as in"
            )
            self._say(f"  {links.join_url}{query}\nKeep the host's link to yourself.")
        else:
            self._say(f"Share the first link, or the room code {links.room}. Keep the second to yourself.")
        if payroll := self._event.payroll:
            rule = (f"\n  {line.replace(EPISODE, 'round')}" for line in rule_in_words(payroll))
            self._say(f"People are told this of their pay:{''.join(rule)}")
        if links.local_only:
            self._say("The links work on this machine only. For others, give --host or --public-url.")
        super().listening(invitations)

    def advanced(self, hub: Hub) -> None:
        if not self._event:
            return
        super().advanced(hub)
        progress = self._event.progress
        for market in progress.markets[self._markets :]:
            seated = f"{len(market.people)} people" if market.people[1:] else "one person"
            self._say(f"Market {market.number} seats {seated}.")
        self._markets, was, self._state = len(progress.markets), self._state, _state(self._event)
        if self._state and self._state != was:
            self._say(self._state)
