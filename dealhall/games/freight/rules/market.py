"""A day's bargaining in the freight market: whose turn it is, and what is legal."""

from collections.abc import Collection, Sequence
from itertools import product
from typing import Any, ClassVar, cast

from dealhall.games.freight.public import CARRIER, LARGEST_PRICE, SHIPPER, Freight, legal_moves, price_range
from dealhall.games.freight.rules.clearing import pay_out
from dealhall.games.freight.rules.days import Day, draw_days
from dealhall.games.freight.rules.settings import FreightRules
from dealhall.market.game import Game, Play, Seat
from dealhall.market.pairs import can_keep_apart, kept_apart
from dealhall.market.table import Table
from dealhall.protocol.errors import Code, Refusal
from dealhall.protocol.games import Facts
from dealhall.protocol.shapes import Event, Move


class FreightMarket(Game):
    public = Freight()
    rules_type = FreightRules
    version = 1
    stand_ins: ClassVar = {SHIPPER: "rv", CARRIER: "rv"}

    def __init__(self, rules: FreightRules, seats: Sequence[Seat], seed: int) -> None:
        self._rules = rules
        self._shippers, self._carriers = _by_role(seats)
        self._apart = kept_apart(self._shippers, self._carriers, seed)
        self.open_floor = rules.pacing == "open"
        self._days = draw_days(rules, len(self._shippers), seed)

    def next_episode(self) -> "FreightDay":
        return FreightDay(self._rules, self._shippers, self._carriers, next(self._days), self._apart)

    @classmethod
    def can_keep_apart(cls, seats: Sequence[Seat]) -> bool:
        return can_keep_apart(*_by_role(seats))


def _by_role(seats: Sequence[Seat]) -> tuple[list[Seat], list[Seat]]:
    return [seat for seat in seats if seat.role == SHIPPER], [seat for seat in seats if seat.role == CARRIER]


class FreightDay(Play):
    """Every table's seats are (shipper, carrier). Shippers move on odd turns, carriers on even ones."""

    def __init__(
        self,
        rules: FreightRules,
        shippers: Sequence[Seat],
        carriers: Sequence[Seat],
        day: Day,
        apart: Collection[tuple[str, str]] = (),
    ) -> None:
        """The pairs in `apart` have no table. The others keep the numbers that they would have had."""
        self._rules = rules
        self._day = day
        self._carriers = [seat.name for seat in carriers]
        self._loads = {seat.name: load for seat, load in zip(shippers, day.loads, strict=True)}
        pairs = enumerate(product(self._loads, self._carriers), start=1)
        self.tables = {number: Table(number, pair) for number, pair in pairs if pair not in apart}
        carrying: dict[str, list[Table]] = {name: [] for name in self._carriers}
        shipping: dict[str, list[Table]] = {name: [] for name in self._loads}
        for table in self.tables.values():
            shipping[table.seats[0]].append(table)
            carrying[table.seats[1]].append(table)
        self._sides = carrying, shipping
        if rules.visiting_order == "roster":  # It would tell an outside agent whom it faces.
            listed = {seat.name: seat.listed for seat in (*shippers, *carriers)}
            for other, side in enumerate((carriers, shippers)):
                for seat in (seat for seat in side if not seat.outside):
                    self._sides[other][seat.name].sort(key=lambda table: listed[table.seats[other]])
        self.turns = rules.turns
        self.public_rules = rules.model_dump(
            include={"accept_past_limit", "carrier_capacity", "carriers_rank_by"}
        )
        if rules.pacing == "open":
            self.public_rules["pacing"] = rules.pacing
        self.turn = 1
        self.due = self._sides[1]

    def facts(self, seat: str) -> Facts:
        return cast(Facts, self._loads[seat].shipper) if seat in self._loads else {}

    def table_facts(self, seat: str, table: Table) -> Facts:
        return {} if seat in self._loads else cast(Facts, self._loads[table.seats[0]].lane)

    def ask(self, seat: str, table: Table) -> dict[str, Any]:
        shipper, carrier = table.seats
        selling, load, mine = seat == carrier, self._loads[shipper], table.latest.get(seat)
        low, high = price_range(selling, load.lane if selling else load.shipper, mine and mine["terms"])
        offer, terms = table.standing.get(shipper if selling else carrier), None
        if offer:
            terms = offer["terms"]
            payoff = terms["price"] - load.lane["lane_price"] if selling else high - terms["price"]
            offer = {"id": offer["offer"], "terms": terms, "payoff": payoff}
        legal = legal_moves(selling, low, high, terms, self._rules.accept_past_limit)
        return {
            "table": table.id,
            "legal": legal,
            "offer": offer,
            "limits": {"price": {"min": low, "max": high}},
        }

    def check(self, seat: str, table: Table, move: Move) -> None:
        kind, shipper = move["type"], table.seats[0]
        selling, load = seat != shipper, self._loads[shipper]
        # Only a new offer is bound by the last, which is slow to fetch with thousands of tables in play.
        mine = table.latest[seat]["terms"] if kind == "offer" and seat in table.latest else None
        low, high = price_range(selling, load.lane if selling else load.shipper, mine)
        if kind == "offer":
            price = (terms := move["terms"]).get("price")
            if type(price) is not int or len(terms) > 1 or price < -LARGEST_PRICE or price > LARGEST_PRICE:
                FreightMarket.public.check_terms(terms)  # Only to say what is wrong, since it is slow.
            if price > high or (low is not None and price < low):
                raise Refusal(Code.OUT_OF_LIMITS, self._why_illegal(seat, table, price, low, high))
        elif kind == "accept":
            terms = table.named_offer(seat, move)["terms"]
            if "accept" not in legal_moves(selling, low, high, terms, self._rules.accept_past_limit):
                limit = low if selling else high
                why = f"You cannot accept {terms['price']} cents, which is past your limit of {limit}."
                raise Refusal(Code.OUT_OF_LIMITS, why)
        elif kind == "reject":
            table.named_offer(seat, move)
        elif kind == "commit":
            raise Refusal(Code.NOT_ALLOWED, "The freight market has no commit: an accepted offer is a deal.")

    def check_stand_in(self, seat: str, table: Table, move: Move) -> None:
        if move["type"] in ("offer", "accept"):
            terms = table.terms_of(seat, move)
            role = SHIPPER if seat in self._loads else CARRIER
            if FreightMarket.public.payoff(role, self.facts(seat), self.table_facts(seat, table), terms) < 0:
                why = f"A stand-in may not deal at a loss, and {terms['price']} cents is one."
                raise Refusal(Code.OUT_OF_LIMITS, why)

    def _why_illegal(self, seat: str, table: Table, price: int, low: int | None, high: int) -> str:
        if seat in self._loads:
            why = f"above {high}, your sale price less your goods cost"
            why = why if price > high else f"below your last bid of {low}, and a bid may never fall"
        elif price <= high:
            why = f"below the lane's floor of {low}"
        elif seat in table.latest:
            why = f"above your last ask of {high}, and an ask may never rise"
        else:
            why = f"above the lane's ceiling of {high}"
        return f"A price of {price} cents is {why}."

    def default(self, seat: str, table: Table, refusal: Event | None) -> Move:
        return {"type": "leave", "table": table.id}

    apply = staticmethod(Table.apply)  # type: ignore[assignment]  # As `Play.apply`, less one call a move.

    def end_turn(self) -> list[Event]:
        self.due = {}
        if self.turn < self.turns:
            for seat, tables in self._sides[(self.turn + 1) % 2].items():
                if still_open := [table for table in tables if table.open]:
                    self.due[seat] = still_open
        if self.due:
            self.turn += 1
            return []
        return self.clear(self.tables.values())

    def clear(self, tables: Collection[Table]) -> list[Event]:
        """The matches and results if the day ended with these tables. It changes nothing."""
        return pay_out(self._rules, self._loads, self._carriers, tables, self._day.tie_seed)
