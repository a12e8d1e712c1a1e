"""A table: who sits at it, which offers stand, and how each move changes that."""

from dealhall.protocol.errors import Code, Refusal
from dealhall.protocol.shapes import Event, Move


class Table:
    """Offers are numbered within their table, so an id tells a seat nothing about other tables."""

    __slots__ = ("deal", "ended_on", "id", "latest", "offers_made", "open", "seats", "standing")

    def __init__(self, id: int, seats: tuple[str, ...]) -> None:
        self.id = id
        self.seats = seats
        self.open = True
        self.offers_made = 0
        self.latest: dict[str, Event] = {}  # Each seat's last offer, whether or not it stands.
        self.standing: dict[str, Event] = {}
        self.deal: Event | None = None  # The offer that was accepted.
        self.ended_on = 0

    def named_offer(self, seat: str, move: Move) -> Event:
        """The offer that an accept or a reject names, if it stands and is somebody else's."""
        number = move["offer"]
        for maker, offer in self.standing.items():
            if offer["offer"] == number:
                if maker == seat:
                    raise Refusal(Code.NO_SUCH_OFFER, f"Offer {number} at table {self.id} is your own.")
                return offer
        fate = "no longer stands" if 1 <= number <= self.offers_made else "was never made"
        raise Refusal(Code.NO_SUCH_OFFER, f"Offer {number} at table {self.id} {fate}.")

    def overtaken(self, seat: str, move: Move) -> str | None:
        """On an open floor: what got here before a move, and has made it impossible."""
        if not self.open:
            return "A deal was struck at this table first." if self.deal else "This table was left first."
        if move["type"] not in ("accept", "reject") or not 1 <= move["offer"] <= self.offers_made:
            return None
        if any(offer["offer"] == move["offer"] for offer in self.standing.values()):
            return None
        newer = (
            maker for maker, offer in self.latest.items() if maker != seat and offer["offer"] > move["offer"]
        )
        maker = next(newer, None)
        return maker and f"A new offer from {maker} got here first, and replaced the one that you answered."

    def apply(self, move: Event) -> None:
        """Bargaining between two seats. A game with votes or commits does these its own way."""
        kind, seat = move["type"], move["seat"]
        if kind == "offer":
            self.offers_made = move["offer"] = self.offers_made + 1
            self.latest[seat] = self.standing[seat] = move
        elif kind == "reject":
            del self.standing[self.named_offer(seat, move)["seat"]]
        elif kind == "accept" or kind == "leave":
            self.deal = self.named_offer(seat, move) if kind == "accept" else None
            self.open = False
            self.ended_on = move["turn"]
            self.standing.clear()
