"""A table's state machine. The rules, an agent's view and the ledger all pass a table's events through it.

At any table, an offer stands until its maker offers again. What else happens depends on the table's
kind, which a game names in `Public.acceptance`:

    kind     accept                    reject             leave            an event with `passed`
    closes   the deal; table closed    the offer lapses   table closed     -
    agrees   the deal; talk goes on    the offer lapses   -                -
    votes    a vote for                a vote against     -                the offer lapses, or is the deal

Where a table closes only when all its seats agree, the rules mark each earlier accept with who is `waiting`.

Whether a move is legal is for the rules to say. Here, one that names no standing offer changes nothing,
since imported talk has such moves.
"""

from abc import ABC, abstractmethod
from typing import ClassVar, Literal

from dealhall.protocol.shapes import Event, Move

Acceptance = Literal["closes", "agrees", "votes"]


class TableState:
    __slots__ = ("deal", "ended_on", "kind", "latest", "open", "standing")

    def __init__(self, kind: "TableKind") -> None:
        self.kind = kind
        self.open = True
        self.latest: dict[str, Event] = {}  # Each seat's last offer, whether or not it stands.
        # The very same dictionary until an offer lapses, since most never do. So remove nothing in place.
        self.standing = self.latest
        self.deal: Event | None = None  # The offer that was accepted.
        self.ended_on = 0

    def see(self, event: Event) -> None:
        if event["type"] == "offer":
            seat = event["seat"]
            self.latest[seat] = self.standing[seat] = event
        else:
            self.kind.step(self, event)

    def standing_offer(self, move: Move) -> Event | None:
        """The offer that a move names, if it stands."""
        if "offer" in move:
            for offer in self.standing.values():
                if offer["offer"] == move["offer"]:
                    return offer
        return None

    def decline(self, move: Move) -> None:
        if offer := self.standing_offer(move):
            self.standing = {seat: one for seat, one in self.standing.items() if one is not offer}

    def start_over(self) -> None:
        """What was offered and agreed so far was about another situation. An event says so with `anew`."""
        self.latest = self.standing = {}
        self.deal = None

    def close(self, deal: Event | None, turn: int) -> None:
        self.open, self.deal, self.ended_on = False, deal, turn
        self.standing = {}


class TableKind(ABC):
    closed_by_a_move: ClassVar[bool] = False  # One seat ends the table alone, by accepting or by leaving.
    deal_is_final: ClassVar[bool] = True  # Otherwise the talk goes on, and a later deal replaces it.
    decided_by: ClassVar[str] = "accept"  # The type of the event that can make a deal.

    @abstractmethod
    def step(self, table: TableState, event: Event) -> None:
        """Take in any event but an offer."""


class Closes(TableKind):
    closed_by_a_move = True

    def step(self, table: TableState, event: Event) -> None:
        kind = event["type"]
        if kind == "accept" and "waiting" not in event and (offer := table.standing_offer(event)):
            table.close(offer, event["turn"])
        elif kind == "leave":
            table.close(None, event["turn"])
        elif kind == "reject":
            table.decline(event)


class Agrees(TableKind):
    deal_is_final = False

    def step(self, table: TableState, event: Event) -> None:
        if event.get("anew"):
            table.start_over()
        if event["type"] == "accept" and (offer := table.standing_offer(event)):
            table.deal, table.standing = offer, {}
        elif event["type"] == "reject":
            table.decline(event)


class Votes(TableKind):
    decided_by = "tally"

    def step(self, table: TableState, event: Event) -> None:
        if event.get("anew"):
            table.start_over()
        if event.get("passed"):
            table.close(table.standing_offer(event), event.get("turn", 0))
        elif "passed" in event:
            table.standing = {}


TABLE_KINDS: dict[Acceptance, TableKind] = {"closes": Closes(), "agrees": Agrees(), "votes": Votes()}
