"""Says which bots are due a game, and which are free to be a rival. It does no I/O, and has no clock."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from dealhall.hall.play.matchmaking import Pairing
from dealhall.hall.play.roster import Player
from dealhall.hall.tables import BotKind
from dealhall.protocol.games import public_half

WITH_PROCESSES = 4  # Games at once that start any.
_SHARE_OF_ONE_OWNER = 0.25  # Of the games in play, and of those, so that one's slow bots cannot fill them.
_REST_WITH_A_REFEREE = 30  # Times the usual, for house bots. Such a game costs about as much more.
_LONG_WAIT = 15.0
_LONGEST_PAUSE = 600


def pause_after(failures: int) -> float:
    """In seconds, after so many in a row."""
    return min(2.0 ** min(failures - 1, 20), _LONGEST_PAUSE)


@dataclass
class _Turn:
    due_at: float = -math.inf
    waiting_since: float = math.inf  # Since when it could have played.
    seconds_used: float = 0  # In its last game. It waits so much longer before it goes ahead of others.
    failures: int = 0
    barred_until: float = -math.inf


class Availability:
    def __init__(self, games_at_once: int, rest_seconds: float) -> None:
        self._games_at_once = games_at_once
        self._rest_seconds = rest_seconds
        self._ladders: dict[int, list[tuple[Player, _Turn]]] = {}
        self._turns: dict[Player, _Turn] = {}
        self._in_play: list[Pairing] = []

    def update(self, players: Iterable[Player]) -> None:
        """A bot with a new version or token starts afresh."""
        self._turns = {player: self._turns.get(player) or _Turn() for player in players}
        self._ladders = {}
        for player, turn in self._turns.items():
            self._ladders.setdefault(player.ladder, []).append((player, turn))

    def choices(self, present: Collection[int], now: float) -> Iterator[tuple[list[Player], list[Player]]]:
        """Bots that are due, each time with those of their ladder that are free. Take the first that pairs.

        Any that has waited long comes alone, so that no matchmaker can pass it over for good.
        """
        if len(self._in_play) >= self._games_at_once:
            return
        busy = {player.bot for pairing in self._in_play for player, _ in pairing.seats}
        heavy = [one for one in self._in_play if any(_starts_processes(player) for player, _ in one.seats)]
        full, full_of_heavy = _at_limit(self._in_play, self._games_at_once), _at_limit(heavy, WITH_PROCESSES)
        no_processes = len(heavy) >= WITH_PROCESSES
        overdue, usual = [], []
        for players in self._ladders.values():
            due, free, since = [], [], now
            for player, turn in players:
                if turn.barred_until > now or (
                    player.kind is BotKind.CONNECTED and player.bot not in present
                ):
                    turn.waiting_since = math.inf
                    continue
                if is_due := turn.due_at <= now and player.bot not in busy:
                    turn.waiting_since = min(turn.waiting_since, now)
                # A house bot can play any number of games at once, and is due no more while it plays one.
                if player.owner and (player.bot in busy or player.owner in full):
                    continue
                if (no_processes or player.owner in full_of_heavy) and _starts_processes(player):
                    continue
                free.append(player)
                if is_due:
                    due.append(player)
                    since = min(since, own := turn.waiting_since + turn.seconds_used)
                    if now - own > _LONG_WAIT:
                        overdue.append((own, [player], free))
            if due:
                usual.append((since, due, free))
        for group in (overdue, usual):
            yield from ((due, free) for _, due, free in sorted(group, key=lambda choice: choice[0]))

    def began(self, pairing: Pairing) -> None:
        self._in_play.append(pairing)

    def ended(self, pairing: Pairing, rests: Mapping[Player, float], now: float) -> None:
        """`rests` are the matchmaker's, in full rests."""
        self._in_play.remove(pairing)
        for player, share in rests.items():
            if turn := self._turns.get(player):
                turn.due_at, turn.waiting_since = now + self._rest(player, share), math.inf

    def report(self, player: Player, seconds_used: float, now: float, *, failed: bool) -> None:
        """One that keeps failing to play, or whose games keep failing, pauses for ever longer."""
        if turn := self._turns.get(player):
            turn.seconds_used, turn.failures = seconds_used, turn.failures + 1 if failed else 0
            if failed:
                turn.barred_until = now + pause_after(turn.failures)

    def _rest(self, player: Player, share: float) -> float:
        """It grows with a version's games, so a quiet hall does little. A connected bot's has a limit."""
        if player.kind is BotKind.CONNECTED:
            share = min(share, 1)
        elif player.kind is BotKind.HOUSE and _starts_processes(player):
            share *= _REST_WITH_A_REFEREE
        return self._rest_seconds * share


def _at_limit(pairings: list[Pairing], places: int) -> set[int]:
    """The owners who have their share of those games."""
    games = Counter(player.owner for pairing in pairings for player, _ in pairing.seats if player.owner)
    return {owner for owner, count in games.items() if count >= _SHARE_OF_ONE_OWNER * places}


def _starts_processes(player: Player) -> bool:
    return player.kind is BotKind.UPLOADED or bool(public_half(player.game).referee)
