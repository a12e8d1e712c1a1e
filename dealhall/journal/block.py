"""Drives a game through one block. Play, recovery and verification all take these same steps."""

from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from typing import Any

from dealhall.journal.plan import Plan
from dealhall.market.game import Game, Play, Rules
from dealhall.market.seeds import derive
from dealhall.market.table import Table
from dealhall.protocol.codec import MSGPACK
from dealhall.protocol.errors import Code, Refusal
from dealhall.protocol.shapes import MOVE_TYPES, Event, Move

# Journalled, and delivered to nobody. Only a stand-in's mark is, to the seat that it played.
PRIVATE = ("note", "belief", "default", "stand_in")
_SENT = {*MOVE_TYPES, "refused", "defaulted"}
_CONDUCT = ("moves", "defaults", "missed", "refused", "failed")
_COUNTED_AS = {"missed": "missed", "absent": "missed", "failed": "failed"}


class _LeanAsks(dict[int, dict[str, Any]]):
    """All lean requests share these, so none may be changed."""

    def __missing__(self, table: int) -> dict[str, Any]:
        return self.setdefault(table, {"table": table})


_LEAN_ASKS = _LeanAsks()


def _validated(kind: type[Rules], rules: dict[str, Any]) -> Rules:
    """A condition's blocks share their rules, and checking a case takes as long as ten turns."""
    try:
        packed = MSGPACK.encode(rules)
    except (TypeError, OverflowError):  # Those of a learning environment may hold objects.
        return kind.model_validate(rules)
    return _unpacked(kind, packed)


@lru_cache(maxsize=32)
def _unpacked(kind: type[Rules], packed: bytes) -> Rules:
    return kind.model_validate(MSGPACK.parse(packed))


def public_part(event: Event) -> Event:
    return {key: value for key, value in event.items() if key not in PRIVATE}


def route(
    events: Iterable[Event],
    seats: Iterable[str],
    tables: Mapping[int, Table],
    own: Collection[str] = ("stand_in",),
) -> dict[str, list[Event]]:
    """Who is told what. A seat also gets back the `own` private fields of the moves that it made or tried."""
    seen: dict[str, list[Event]] = {}
    for seat in seats:
        seen[seat] = []
    for event in events:
        audience = event["to"] if "to" in event else tables[event["table"]].seats
        if "note" in event or "belief" in event or "default" in event or "stand_in" in event:
            plain = public_part(event)
            kept = {key: event[key] for key in own if key in event}
            sender = event["seat"] if kept and event["type"] in _SENT else None
            for seat in audience:
                seen[seat].append(plain | kept if seat == sender else plain)
        else:
            for seat in audience:
                seen[seat].append(event)
    return seen


class Block:
    play: Play

    def __init__(self, game: type[Game], plan: Plan) -> None:
        self.plan = plan
        self.public = game.public
        self.roles = {place.seat: place.role for place in plan.places}
        seats = [place.as_seat() for place in plan.places]
        self._game = game(_validated(game.rules_type, plan.rules), seats, plan.seed)
        self.forgetful = self._game.forgetful
        self.open_floor = self._game.open_floor
        self.moved: set[tuple[str, int]] = set()  # On an open floor, who has moved at which table this turn.
        self.episode = plan.first - 1
        self.in_episode = False
        self.size = 0  # Tables, in the latest episode.
        self.refusals: list[Event] = []  # Of the open turn.
        self._conduct: dict[str, dict[str, int]] = {}

    @property
    def over(self) -> bool:
        return not self.in_episode and self.episode == self.plan.episodes[-1]

    def id_for(self, seat: str) -> int:
        """The block's number on the wire. To a seat that must forget, each episode is a block of its own."""
        return max(self.episode, self.plan.first) if seat in self.forgetful else self.plan.first

    def open_episode(self) -> list[Event]:
        self.episode += 1
        self.in_episode = True
        self.play = play = self._game.next_episode()
        self.size = len(play.tables)
        self._conduct = {seat: dict.fromkeys(_CONDUCT, 0) for seat in self.roles}
        tables: dict[str, list[dict[str, Any]]] = {seat: [] for seat in self.roles}
        for table in play.tables.values():
            seats = list(table.seats)
            for seat in seats:
                tables[seat].append(
                    {"table": table.id, "seats": seats, "facts": play.table_facts(seat, table)}
                )
        briefs = [
            {
                "type": "brief",
                "to": [seat],
                "seat": seat,
                "role": role,
                # 31 bits suit every language's generators.
                "seed": derive(self.plan.seed, "seat", self.episode - self.plan.first, seat) % 2**31,
                "turns": play.turns,
                "rules": play.public_rules,
                "facts": play.facts(seat),
                "tables": tables[seat],
            }
            for seat, role in self.roles.items()
        ]
        return [*briefs, *play.opening()]

    def request(self, seat: str, tables: Iterable[Table], lean: bool = False) -> dict[str, Any]:
        """Without its id and its time."""
        play, asks = self.play, []
        lean = lean and self.public.lean
        for table in tables:
            asks.append(_LEAN_ASKS[table.id] if lean else play.ask(seat, table))
        return {
            "type": "request",
            "block": self.episode if seat in self.forgetful else self.plan.first,
            "episode": self.episode,
            "role": self.roles[seat],
            "turn": play.turn,
            "turns_left": play.turns - play.turn,
            "facts": play.repeated_facts(seat),
            "tables": asks,
        }

    def check(self, seat: str, table: Table, move: Move) -> None:
        self.play.check(seat, table, move)
        self.check_extras(seat, table, move)

    def check_extras(self, seat: str, table: Table, move: Move) -> None:
        """Of a legal move: its belief, and whether a stand-in may make it."""
        if "stand_in" in move:
            self.play.check_stand_in(seat, table, move)
        if move.get("belief"):  # An empty belief says that nothing is agreed.
            self.public.check_terms(move["belief"], "belief")

    def step(self, held: Mapping[str, Mapping[int, list[Move]]]) -> list[Event]:
        """Play one turn from each due seat's checked moves at each of its due tables.

        The order is the game's, never that of arrival. A `defaulted` notice stands for a missing move.
        """
        play, events = self.play, []
        last_tries: dict[tuple[str, int], Event] = {}
        for refusal in self.refusals:
            self._conduct[refusal["seat"]]["refused"] += 1
            if not refusal["tries_left"]:
                last_tries[refusal["seat"], refusal["table"]] = refusal
        self.refusals = []
        turn, apply = play.turn, play.apply
        for seat, tables in play.due.items():
            moves, conduct, applied = held[seat], self._conduct[seat], 0
            for table in tables:
                for move in moves[table.id]:
                    if move["type"] == "defaulted":
                        events.append({**move, "to": [seat], "seat": seat, "turn": turn})
                        conduct["defaults"] += 1
                        if counted := _COUNTED_AS.get(move["cause"]):
                            conduct[counted] += 1
                        last = last_tries.get((seat, table.id)) if move["cause"] == "refused" else None
                        move = {**play.default(seat, table, last), "default": True}
                    else:
                        applied += 1
                    move["seat"] = seat
                    move["turn"] = turn
                    apply(table, move)
                    events.append(move)
            conduct["moves"] += applied
        events += play.end_turn()
        self.in_episode = bool(play.due)
        return events

    def check_on_floor(self, seat: str, move: Move) -> None:
        table = self.play.tables.get(move["table"])
        if table is None or seat not in table.seats:
            raise Refusal(Code.NOT_DUE, f"You have no table {move['table']}.")
        if first := table.overtaken(seat, move):
            raise Refusal(Code.CROSSED, f"Your {move['type']} had no effect. {first}")
        if move["type"] != "defaulted":
            self.check(seat, table, move)

    def move(self, seat: str, move: Move) -> list[Event]:
        """Play one checked move on an open floor. Nothing is played in place of a `defaulted` one."""
        move["seat"], move["turn"] = seat, self.play.turn
        if move["type"] != "say":
            self.moved.add((seat, move["table"]))
        if move["type"] == "defaulted":
            move["to"] = [seat]
            self._conduct[seat][_COUNTED_AS[move["cause"]]] += 1
        else:
            self._conduct[seat]["moves"] += 1
            self.play.apply(self.play.tables[move["table"]], move)
        return [move]

    def tick(self) -> list[Event]:
        """End a turn of an open floor. The bell ends the last, or the first in which no table is open."""
        for refusal in self.refusals:  # Losing a race is nobody's fault.
            self._conduct[refusal["seat"]]["refused"] += refusal["code"] != Code.CROSSED
        self.refusals = []
        self.moved.clear()
        events = self.play.end_turn()
        self.in_episode = bool(self.play.due)
        kind = "tick" if self.in_episode else "bell"
        return [{"type": kind, "to": list(self.roles), "turn": self.play.turn}, *events]

    def outcome(self, last_events: list[Event]) -> list[dict[str, Any]]:
        results = {event["seat"]: event for event in last_events if event["type"] == "result"}
        return [
            {"seat": seat, "matched": results[seat]["matched"], "payoff": results[seat]["payoff"], **conduct}
            for seat, conduct in self._conduct.items()
        ]

    def route(self, events: list[Event]) -> dict[str, list[Event]]:
        """What each seat may see of these events."""
        return route(events, self.roles, self.play.tables)
