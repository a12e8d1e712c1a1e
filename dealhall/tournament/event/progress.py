"""How far an event has come, as its journal tells it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

from dealhall.analysis.outcomes import players_only
from dealhall.broker.entries import Entry, Kind
from dealhall.broker.journal import Journal
from dealhall.broker.plan import STAND_IN, Plan
from dealhall.protocol import REFEREE
from dealhall.protocol.shapes import MOVE_TYPES, Terms
from dealhall.tournament.event.markets import Market


@dataclass
class Earned:
    episodes: int = 0
    total: int = 0

    def add(self, payoff: int) -> None:
        self.episodes += 1
        self.total += payoff


@dataclass
class Scene:
    """A market's latest episode."""

    plan: Plan
    episode: int
    tables: dict[int, list[str]]
    moves: Counter[int] = field(default_factory=Counter)
    deals: set[int] = field(default_factory=set)
    matches: dict[int, Terms] = field(default_factory=dict)
    matched: dict[str, bool] = field(default_factory=dict)  # By seat. Empty until it is over.


class Progress:
    def __init__(self) -> None:
        self.markets: list[Market] = []
        self.market_of: dict[int, Market] = {}  # By person.
        self.scenes: dict[int, Scene] = {}  # By market.
        self.paused = self.ended = False
        self.announcement: str | None = None
        self.settings: dict[str, Any] = {}  # Those that the host has changed.
        self.earned: dict[int, Earned] = defaultdict(Earned)  # By person, without a stand-in's episodes.
        self.stood_in: dict[int, set[str]] = defaultdict(set)  # Seats, by episode.
        self.sat_out = Counter[int]()  # Episodes that went to a stand-in, by person.
        # By person or agent. They take in a round only when it is over, since a payoff tells of a brief.
        self.standings: dict[int | str, Earned] = defaultdict(Earned)
        self._unranked: dict[int, list[tuple[int | str, int]]] = defaultdict(list)
        self._plans: dict[int, Plan] = {}  # Each market's open one.
        self._closed: set[int] = set()
        self._market_at: dict[int, Market] = {}  # By episode.

    @classmethod
    def of(cls, journal: Journal) -> Self:
        progress = cls()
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
            case "end":
                self.ended = True
            case "announce":
                self.announcement = body["text"] or None
            case "settings":
                self.settings |= {key: value for key, value in body.items() if key != "action"}

    def _see_play(self, market: int, kind: Kind, episode: int, body: Any) -> None:
        if kind == Kind.TURN:
            scene = self.scenes[market]
            for event in body:
                if event["type"] in MOVE_TYPES:
                    scene.moves[event["table"]] += 1
                if event["type"] == "accept":
                    scene.deals.add(event["table"])
                elif event["type"] == "match":
                    scene.matches[event["table"]] = event["terms"]
        elif kind == Kind.BLOCK:
            self._plans[market] = players_only(Plan.from_body(body))
        elif kind == Kind.BRIEF:
            tables = {
                t["table"]: t["seats"]
                for event in body
                for t in event.get("tables", ())
                if event["seat"] != REFEREE
            }
            self.scenes[market] = Scene(self._plans[market], episode, tables)
        elif kind == Kind.STAND_IN:
            self.stood_in[episode].add(body["seat"])
        elif kind == Kind.OUTCOME:
            self._see_outcome(market, episode, body)
        elif kind == Kind.CLOSE:
            self._rank(market)
            self._closed.add(self._plans.pop(market).first)

    def _see_outcome(self, market: int, episode: int, seats: list[dict[str, Any]]) -> None:
        scene = self.scenes[market]
        scene.plan = self._plans[market].with_stand_ins(self.stood_in.pop(episode, ()))
        for seat in (seat for seat in seats if seat["seat"] != REFEREE):
            place = scene.plan.place(seat["seat"])
            scene.matched[place.seat] = bool(seat["matched"])
            if seat["payoff"] is None:  # The episode is void.
                continue
            if own := place.person and place.agent != STAND_IN:
                self.earned[place.person].add(seat["payoff"])
            elif place.person:
                self.sat_out[place.person] += 1
            self._unranked[market].append((place.person if own else place.agent, seat["payoff"]))
        if episode == scene.plan.episodes[-1]:
            self._rank(market)

    def _rank(self, market: int) -> None:
        for who, payoff in self._unranked.pop(market, ()):
            self.standings[who].add(payoff)
