"""Plays one block of any game by hand, and reads back what a real run journalled."""

from dealhall.journal.block import Block
from dealhall.journal.entries import Kind
from dealhall.journal.plan import Place, Plan
from dealhall.journal.store import Journal
from dealhall.market.game import rules_half

BUYERS = {"buyer-1": "buyer", "buyer-2": "buyer"}


class ByHand:
    def __init__(self, game, seats, seed=1, **rules):
        places = tuple(Place(seat, role, seat, n) for n, (seat, role) in enumerate(seats.items()))
        self.block = Block(rules_half(game), Plan("main", 1, 1, 100, seed, rules, places))
        self.next_episode()

    def next_episode(self):
        self.events = self.block.open_episode()
        self.play = self.block.play

    @property
    def due(self):
        return list(self.play.due)

    def legal(self):
        return self.play.ask(self.due[0], self.play.tables[1])["legal"]

    def check(self, **move):
        self.block.check(self.due[0], self.play.tables[1], {"table": 1, **move})

    def turn(self, *moves):
        """One move for each due seat, in order."""
        held = {seat: {1: [{"table": 1, **move}]} for seat, move in zip(self.due, moves, strict=True)}
        for seat, tables in held.items():
            if tables[1][0]["type"] != "defaulted":
                self.block.check(seat, self.play.tables[1], tables[1][0])
        self.events += self.block.step(held)

    def seen_by(self, seat):
        return self.block.route(self.events)[seat]

    def of_type(self, kind):
        return [event for event in self.events if event["type"] == kind]

    @property
    def payoffs(self):
        return {event["seat"]: event["payoff"] for event in self.of_type("result")}


def records(folder, kind):
    with Journal(folder) as journal:
        found = journal.of_kind(Kind.RECORD)
        return [
            e.body["data"] | {"episode": e.episode, "seat": e.body["seat"]}
            for e in found
            if e.body["kind"] == kind
        ]


def events(folder, *types):
    with Journal(folder) as journal:
        return [
            event for entry in journal.of_kind(Kind.TURN) for event in entry.body if event["type"] in types
        ]
