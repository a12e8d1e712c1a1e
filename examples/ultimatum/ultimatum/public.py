"""What any agent may know."""

from typing_extensions import TypedDict

from dealhall.protocol.games import Facts, Public
from dealhall.protocol.shapes import Terms, strict


@strict
class Share(TypedDict):
    gift: int  # For the responder.


class Ultimatum(Public):
    name = "ultimatum"
    roles = ("proposer", "responder")
    terms = Share

    def payoff(self, role: str, facts: Facts, table_facts: Facts, terms: Terms) -> int:
        return int(terms["gift"] if role == "responder" else facts["pot"] - terms["gift"])
