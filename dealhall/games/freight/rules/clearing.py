"""The end of a freight day: the deals that stand go to the clearinghouse, and the matched are paid."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from dealhall.games.freight.rules.days import Load
from dealhall.games.freight.rules.settings import FreightRules
from dealhall.market.clearinghouse import stable_matching
from dealhall.market.seeds import Draws
from dealhall.market.table import Table
from dealhall.protocol.shapes import Event


def pay_out(
    rules: FreightRules,
    loads: Mapping[str, Load],
    carriers: Sequence[str],
    tables: Collection[Table],
    seed: int,
) -> list[Event]:
    """Each side ranks by its own interest, then by the earlier closing turn, then by lot."""
    lot = Draws(seed).fraction
    shipper_ranks: dict[str, dict[str, Any]] = {shipper: {} for shipper in loads}
    carrier_ranks: dict[str, dict[str, Any]] = {carrier: {} for carrier in carriers}
    deals: dict[tuple[str, str], tuple[int, int]] = {}
    for table in tables:
        shipper_lot, carrier_lot = lot(), lot()  # Drawn for every pair, so no deal moves another's lot.
        if table.deal:
            shipper, carrier = table.seats
            price = table.deal["terms"]["price"]
            gain = price - loads[shipper].lane["lane_price"] if rules.carriers_rank_by == "payoff" else price
            shipper_ranks[shipper][carrier] = (price, table.ended_on, shipper_lot)
            carrier_ranks[carrier][shipper] = (-gain, table.ended_on, carrier_lot)
            deals[shipper, carrier] = (table.id, price)

    results: dict[str, Event] = {
        seat: {"type": "result", "to": [seat], "seat": seat, "matched": False, "payoff": 0, "released": []}
        for seat in (*loads, *carriers)
    }
    matches: list[Event] = []
    for shipper, carrier in stable_matching(
        shipper_ranks,
        carrier_ranks,
        proposing="left" if rules.proposing == "shipper" else "right",
        right_capacity=rules.carrier_capacity,
    ):
        number, price = deals[shipper, carrier]
        load = loads[shipper]
        surplus = load.shipper["sale_price"] - load.shipper["goods_cost"] - price
        if surplus < 0:
            continue  # A shipper does not ship at a loss, and nobody is reassigned.
        del deals[shipper, carrier]
        matches.append({"type": "match", "table": number, "terms": {"price": price}})
        for seat, payoff in ((shipper, surplus), (carrier, price - load.lane["lane_price"])):
            results[seat]["matched"] = True
            results[seat]["payoff"] += payoff
    for pair, (number, _) in deals.items():
        for seat in pair:
            results[seat]["released"].append(number)
    return [*matches, *results.values()]
