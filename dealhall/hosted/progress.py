"""How far an event has come, as its journal tells it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

from dealhall.analysis.luck import luck_of
from dealhall.hosted.markets import Market
from dealhall.hosted.participation import Part, Participation
from dealhall.hosted.standings import Standing, rank, rank_by_side
from dealhall.hosted.table_terms import TableTerms
from dealhall.journal.entries import Entry, Kind
from dealhall.journal.outcomes import players_only
from dealhall.journal.plan import Plan
from dealhall.journal.store import Journal
from dealhall.journal.study import Study
from dealhall.protocol import REFEREE
from dealhall.protocol.games import public_half
from dealhall.protocol.shapes import MOVE_TYPES, Event

_EARLY = {"early": True}


@dataclass
class Scene:
    """A market's latest episode."""

    plan: Plan
    episode: int
    tables: dict[int, list[str]]
    parts: dict[str, Part]  # By seat.
    ticks_to_half: int  # On an open floor, the turns left until half of them are gone.
    sides: dict[str, str]  # What each role is called.
    terms: dict[int, TableTerms]  # By table.
    moves: Counter[int] = field(default_factory=Counter)
    matched: dict[str, bool] = field(default_factory=dict)  # By seat. Empty until it is over.

    def see_turn(self, events: list[Event]) -> None:
        for event in events:
            if (kind := event["type"]) in MOVE_TYPES:
                self.moves[event["table"]] += 1
                if "default" not in event and (part := self.parts.get(event["seat"])):
                    part.note_move()
            if (terms := self.terms.get(event.get("table", 0))) and event.get("seat") != REFEREE:
                terms.see(event)
            if kind in ("tick", "bell"):
                self.ticks_to_half -= 1

    def see_outcome(self, seats: list[dict[str, Any]]) -> None:
        self.plan = self.plan.with_stand_ins([seat for seat, part in self.parts.items() if part.stood_in])
        for seat in (seat for seat in seats if seat["seat"] != REFEREE):
            self.matched[seat["seat"]] = bool(seat["matched"])
            # An open floor asks nobody. There, a chance is a floor that stayed open for over half its time.
            had_turn = bool(seat["defaults"]) or self.ticks_to_half < 0
            self.parts[seat["seat"]].finish(seat["payoff"], had_turn=had_turn)


class Progress:
    def __init__(self, study: Study) -> None:
        self._luck = luck_of(study)
        self._game = public_half(study.game)
        self.sides: dict[tuple[str, str], str] = {}  # What each role of each condition is called.
        self.markets: list[Market] = []
        self.market_of: dict[int, Market] = {}  # By person.
        self.scenes: dict[int, Scene] = {}  # By market.
        self.paused = self.ended = self.locked = False
        self.announcement: str | None = None
        self.settings: dict[str, Any] = {}  # Those that the host has changed.
        self.of_person: dict[int, Participation] = defaultdict(Participation)
        # Standings take in a block only when it is over, since a payoff tells of a brief.
        self._ranked: list[Part] = []
        self._unranked: dict[int, list[Part]] = defaultdict(list)  # By market.
        self._standings: list[Standing] | None = None
        self.people_in: dict[int, dict[str, Part]] = {}  # By episode and seat.
        self._plans: dict[int, Plan] = {}  # Each market's open one.
        self._closed: set[int] = set()
        self._market_at: dict[int, Market] = {}  # By episode.

    @classmethod
    def of(cls, journal: Journal) -> Self:
        progress = cls(journal.header.study)
        for kind in (Kind.MARKET, Kind.HOST):
            progress.see(journal.of_kind(kind))
        for market in progress.markets:
            progress.see(journal.of_episodes(market.episodes))
        return progress

    def is_over(self, market: Market) -> bool:
        return market.firsts[-1] in self._closed or (self.ended and market.number not in self._plans)

    @property
    def at_rest(self) -> bool:
        return all(map(self.is_over, self.markets))

    @property
    def played_out(self) -> bool:
        """No market has an episode in play or to come, though some may be in their last break."""
        return all(map(self.has_played_out, self.markets))

    @property
    def is_final(self) -> bool:
        """No result can change any more."""
        return self.ended and self.played_out

    def episode_of(self, market: Market) -> int:
        """The one that it is playing, or is about to, or played last."""
        if not (scene := self.scenes.get(market.number)):
            return market.first
        return scene.episode + (market.number not in self._plans and not self.is_over(market))

    def has_played_out(self, market: Market) -> bool:
        return self.is_over(market) or self._in_last_break(market)

    def _in_last_break(self, market: Market) -> bool:
        scene = self.scenes.get(market.number)
        return bool(scene and scene.matched and (self.ended or scene.episode == market.episodes[-1]))

    @property
    def standings(self) -> list[Standing]:
        if self._standings is None:
            self._standings = (rank if self._game.sides_compare else rank_by_side)(self._ranked)
        return self._standings

    def closing_entries(self) -> list[Entry]:
        """What the hub will write of its blocks, once the last breaks of a played-out event are over."""
        return [
            Entry(
                Kind.CLOSE, plan.first, None if self.scenes[market].episode == plan.episodes[-1] else _EARLY
            )
            for market, plan in self._plans.items()
        ]

    def see(self, entries: Iterable[Entry]) -> None:
        for kind, episode, body, *_ in entries:
            if kind == Kind.MARKET:
                self.markets.append(market := Market(**body))
                self.market_of |= dict.fromkeys(market.people, market)
                self._market_at |= dict.fromkeys(market.episodes, market)
            elif kind == Kind.HOST:
                self._see_host(body)
            elif episode:
                self._see_play(self._market_at[episode].number, kind, episode, body)

    def _see_host(self, body: dict[str, Any]) -> None:
        match body["action"]:
            case "pause" | "resume":
                self.paused = body["action"] == "pause"
            case "lock" | "unlock":
                self.locked = body["action"] == "lock"
            case "end":
                self.ended = True
            case "announce":
                self.announcement = body["text"] or None
            case "settings":
                self.settings |= {key: value for key, value in body.items() if key != "action"}

    def _see_play(self, market: int, kind: Kind, episode: int, body: Any) -> None:
        if kind == Kind.TURN:
            self.scenes[market].see_turn(body)
        elif kind == Kind.BLOCK:
            self._plans[market] = players_only(Plan.from_body(body))
        elif kind == Kind.BRIEF:
            self._see_opening(market, episode, body)
        elif kind == Kind.STAND_IN:
            self.people_in[episode][body["seat"]].note_stand_in(body.get("moves"))
        elif kind == Kind.IDLE:
            self.people_in[episode][body["seat"]].note_idle(body["cause"])
        elif kind == Kind.OUTCOME:
            self._see_outcome(market, episode, body)
        elif kind == Kind.CLOSE:
            self._rank(market)
            self._closed.add(self._plans.pop(market).first)

    def _see_opening(self, market: int, episode: int, opening: list[Event]) -> None:
        plan, briefs = self._plans[market], [event for event in opening if event["type"] == "brief"]
        stakes = self._luck.stakes(opening) if self._luck else {}
        tables = {t["table"]: t["seats"] for one in briefs for t in one["tables"] if one["seat"] != REFEREE}
        parts = {p.seat: Part(episode, plan.condition, p, stakes.get(p.seat, 0)) for p in plan.places}
        sides = {brief["role"]: self._game.show_role(brief) for brief in briefs}
        self.sides |= {(plan.condition, role): name for role, name in sides.items()}
        terms = {table: TableTerms(self._game.table_kind) for table in tables}
        self.scenes[market] = Scene(plan, episode, tables, parts, briefs[0]["turns"] // 2, sides, terms)
        self.people_in[episode] = {seat: part for seat, part in parts.items() if part.place.person}
        for part in self.people_in[episode].values():
            self.of_person[part.place.person].append(part)

    def _see_outcome(self, market: int, episode: int, seats: list[dict[str, Any]]) -> None:
        scene = self.scenes[market]
        scene.see_outcome(seats)
        self._unranked[market] += (scene.parts[seat] for seat in scene.matched)
        if episode == scene.plan.episodes[-1]:
            self._rank(market)

    def _rank(self, market: int) -> None:
        self._ranked += self._unranked.pop(market, ())
        self._standings = None
