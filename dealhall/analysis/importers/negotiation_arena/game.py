"""Reads one game of NegotiationArena: a sale, a barter, or an ultimatum over a pot."""

import re
from typing import Any

from dealhall.analysis.importers.corpus import Dialogue, by_plain_key, label, plain, spoken
from dealhall.base.documents import as_number
from dealhall.protocol.games import Facts
from dealhall.protocol.shapes import Event, Terms

SEATS = ("Player RED", "Player BLUE")
_IN_A_TRADE = ("red", "blue")
_FIELDS = (
    "message|reason|my name|my resources|my goals|move|proposal count|player answer|newly proposed trade"
)
_TAG = re.compile(rf"<(?P<closes>/?)(?P<field>{_FIELDS})\b", re.IGNORECASE)
_OPENING = re.compile("<message>", re.IGNORECASE)

_UNFINISHED = "Games that stopped before their end, and so have no outcome"
_LOOSE = 'Answers such as "Accept" that the game did not count, since only ACCEPT and REJECT do, kept as talk'
_OF_NOTHING = "Acceptances with no offer of the other side's to accept, kept as talk"
_IGNORED = "Trades that the game ignored, since they came with ACCEPT or REJECT, left out"
_CUT = "Messages that ran into other fields of the reply, cut to their own words"
_POT_LOST = (
    "Rejected ultimatums, which pay nothing by the rules though the log leaves the pot with its holder"
)

Resources = dict[str, int]


class Unreadable(Exception):
    """Its words name the fault, and quote nothing of the log."""


def read_game(source: str, log: dict[str, Any]) -> tuple[Dialogue, list[str]]:
    """With a remark for each choice that was made in reading it."""
    if not isinstance(log.get("gamestate"), list):
        raise Unreadable("it has no list of game_state")
    states = [by_plain_key(state) for state in log["gamestate"]]
    settings = by_plain_key(next((state["settings"] for state in states if "settings" in state), None))
    game = _Game(source, settings)
    for number, state in enumerate(states):
        if "settings" not in state and "summary" not in state:
            game.play(number, state)
    if not game.dialogue.moves:
        raise Unreadable("it stopped before anybody moved")
    game.end(by_plain_key(states[-1].get("summary")))
    for seat, player in _by_seat(log.get("players")).items():
        # The log has a class's name in place of what it could not save.
        if (model := label(by_plain_key(player).get("model"))) and not model.endswith("Object"):
            game.dialogue.agents[seat] = model
    return game.dialogue, game.remarks


class _Game:
    def __init__(self, source: str, settings: dict[str, Any]) -> None:
        held = _by_seat(settings.get("playerinitialresources"))
        if not held:
            raise Unreadable("its settings do not give two players' resources")
        self.held = {seat: _resources(one, "its settings have") for seat, one in held.items()}
        self.goals = {seat: _kind_of_goal(one) for seat, one in _by_seat(settings.get("playergoals")).items()}
        self.names = {name for one in self.held.values() for name in one}
        self.pot = min(self.names) if len(self.names) == 1 else None
        self.dialogue = Dialogue(source, {seat: self._facts(seat, settings) for seat in SEATS})
        self.standing: Event | None = None
        self.remarks: list[str] = []

    def _facts(self, seat: str, settings: dict[str, Any]) -> Facts:
        """Both know of a pot. Otherwise, a player knows only what it holds itself."""
        facts: Facts = {"resources": self.held if self.pot else {seat: self.held[seat]}}
        if valuation := _by_seat(settings.get("playervaluation")).get(seat):
            values = _resources(valuation, "its valuations have")
            money = self.names - values.keys()
            if len(values) == len(money) == 1:
                [(good, limit)] = values.items()
                side = "seller" if self.held[seat].get(good) else "buyer"
                facts |= {"side": side, "limit": 100 * limit, "currency": money.pop()}
        if manner := _text(_by_seat(settings.get("playersocialbehaviour")).get(seat)):
            facts["instructions"] = manner
        return facts

    def play(self, number: int, state: dict[str, Any]) -> None:
        public, turn = by_plain_key(state.get("playerpublicinfodict")), as_number(state.get("turn"))
        if not public or turn not in (0, 1):
            raise Unreadable(f"its turn {number} does not say who moved, or what the move was")
        seat, answer = SEATS[int(turn)], label(public.get("playeranswer"))
        words = {"text": self._message(_text(public.get("message")))}
        if reason := _text(by_plain_key(state.get("playerprivateinfodict")).get("reason")):
            words["note"] = reason
        trade = _unwrapped(public.get("newlyproposedtrade"))
        if answer in ("ACCEPT", "REJECT"):
            self.remarks += [_IGNORED] * isinstance(trade, dict)
            self._answer(seat, answer.lower(), words)
        elif isinstance(trade, dict):
            self.standing = self.dialogue.offer(seat, terms=self._terms(trade, number), **words)
        else:
            self.remarks += [_LOOSE] * any(word in answer.lower() for word in ("accept", "reject"))
            self.dialogue.add(seat, "say", **words)

    def _message(self, text: str) -> str:
        """Where a reply lacks a tag, the log's message holds other fields too, the reasoning among them."""
        own = _OPENING.split(text)[-1]
        if not (tag := _TAG.search(own)):
            return own.strip()
        self.remarks.append(_CUT)
        in_another_field = tag["closes"] and tag["field"].lower() != "message"
        return "" if in_another_field else own[: tag.start()].strip()

    def _answer(self, seat: str, kind: str, words: dict[str, str]) -> None:
        if self.standing and self.standing["seat"] != seat:
            self.dialogue.add(seat, kind, offer=self.standing["offer"], **words)
        elif kind == "reject":
            self.dialogue.add(seat, "leave", **words)
        else:
            self.remarks.append(_OF_NOTHING)
            self.dialogue.add(seat, "say", **words)

    def _terms(self, trade: dict[str, Any], number: int) -> Terms:
        """The log says what each gives. Terms say what each gets: from the other, or else of the pot."""
        by_colour = {name.removeprefix("player"): one for name, one in by_plain_key(trade).items()}
        red, blue = (_resources(by_colour.get(name), f"its turn {number} has") for name in _IN_A_TRADE)
        terms = {}
        for seat, gives, gets in zip(SEATS, (red, blue), (blue, red), strict=True):
            if pot := self.pot:
                gets = gets | {pot: self.held[seat].get(pot, 0) - gives.get(pot, 0) + gets.get(pot, 0)}
            terms[seat] = {name: quantity for name, quantity in sorted(gets.items()) if quantity}
        return terms

    def end(self, summary: dict[str, Any]) -> None:
        if not summary:
            self.remarks.append(_UNFINISHED)
            return
        answer = label(summary.get("finalresponse"))
        self.dialogue.matched = answer == "ACCEPT"
        if self.pot and answer != "ACCEPT":
            if answer == "REJECT":  # The rules do not say what a pot pays when the turns run out.
                self.dialogue.payoffs = dict.fromkeys(SEATS, 0)
                self.remarks.append(_POT_LOST)
            return
        for seat, outcome in _by_seat(summary.get("playeroutcome")).items():
            if isinstance(profit := as_number(outcome), int) and abs(profit) < 2**53:
                self.dialogue.payoffs[seat] = profit
            elif self.pot:
                self.dialogue.payoffs[seat] = _resources(outcome, "its summary has").get(self.pot, 0)
            elif self.goals.get(seat) == "maximisationgoal":
                self.dialogue.payoffs[seat] = sum(_resources(outcome, "its summary has").values())


def _by_seat(pair: object) -> dict[str, Any]:
    return dict(zip(SEATS, pair, strict=True)) if isinstance(pair, list) and len(pair) == len(SEATS) else {}


def _unwrapped(value: object) -> object:
    """The log writes an object as `{"_type": ..., "_value": ...}`."""
    return value["_value"] if isinstance(value, dict) and "_value" in value else value


def _kind_of_goal(goal: object) -> str:
    return plain(by_plain_key(_unwrapped(goal)).get("type"))


def _text(value: object) -> str:
    return spoken(value) if isinstance(value, str) else label(value)


def _resources(value: object, whose: str) -> Resources:
    if not isinstance(found := _unwrapped(value), dict):
        raise Unreadable(f"{whose} no list of resources where one is due")
    resources = {}
    for name, quantity in found.items():
        if not isinstance(number := as_number(quantity), int) or abs(number) >= 10**13:
            raise Unreadable(f"{whose} a quantity that is not a whole number of up to 13 digits")
        resources[label(name)] = number
    return resources
