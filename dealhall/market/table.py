"""A table as the rules hold it: who sits at it, the numbers of its offers, and which may be answered."""

from dealhall.protocol.errors import Code, Refusal
from dealhall.protocol.shapes import Event, Move, Terms
from dealhall.protocol.tables import TABLE_KINDS, Acceptance, TableState


class Table(TableState):
    """Offers are numbered within their table, so an id tells a seat nothing about other tables."""

    __slots__ = ("id", "offers_made", "seats")

    def __init__(self, id: int, seats: tuple[str, ...], acceptance: Acceptance = "closes") -> None:
        TableState.__init__(self, TABLE_KINDS[acceptance])
        self.id = id
        self.seats = seats
        self.offers_made = 0

    def named_offer(self, seat: str, move: Move) -> Event:
        """The offer that an accept or a reject names, if it stands and is somebody else's."""
        number, offer = move["offer"], self.standing_offer(move)
        if offer and offer["seat"] != seat:
            return offer
        gone = "no longer stands" if 1 <= number <= self.offers_made else "was never made"
        raise Refusal(
            Code.NO_SUCH_OFFER, f"Offer {number} at table {self.id} {'is your own' if offer else gone}."
        )

    def terms_of(self, seat: str, move: Move) -> Terms:
        """What an offer proposes, or an accept agrees to."""
        terms: Terms = (move if move["type"] == "offer" else self.named_offer(seat, move))["terms"]
        return terms

    def overtaken(self, seat: str, move: Move) -> str | None:
        """On an open floor: what got here before a move, and has made it impossible."""
        if not self.open:
            return "A deal was struck at this table first." if self.deal else "This table was left first."
        if move["type"] not in ("accept", "reject") or not 1 <= move["offer"] <= self.offers_made:
            return None
        if self.standing_offer(move):
            return None
        newer = (
            maker for maker, offer in self.latest.items() if maker != seat and offer["offer"] > move["offer"]
        )
        maker = next(newer, None)
        return maker and f"A new offer from {maker} got here first, and replaced the one that you answered."

    def apply(self, move: Event) -> None:
        """Carry out a checked move. An offer gets its number."""
        seat = move["seat"]
        if move["type"] == "offer":
            self.offers_made = move["offer"] = self.offers_made + 1
            self.latest[seat] = self.standing[seat] = move  # As `see`, less a call on four moves in five.
            return
        if "offer" in move:  # A move of the same turn may have ended the offer since this was checked.
            self.named_offer(seat, move)
        self.kind.step(self, move)


def as_asked(offer: Event, payoff: float) -> Event:
    """A standing offer as a request shows it, with what it is worth to the seat that is asked."""
    return {"id": offer["offer"], "terms": offer["terms"], "payoff": payoff}
