"""The page's own reckoning, run in Node and held to the hub's."""

import json
import random
import subprocess
from collections import Counter

import pytest

from dealhall.games.allocation.public.purchases import Pool
from dealhall.games.allocation.rules.rounds import AllocationGame
from dealhall.games.allocation.rules.settings import AllocationRules
from dealhall.games.bargain.rules.bargaining import BargainGame
from dealhall.games.bargain.rules.settings import BargainRules
from dealhall.games.freight.rules import clearing
from dealhall.games.freight.rules.market import FreightMarket
from dealhall.games.freight.rules.settings import FreightRules
from dealhall.market.game import Seat
from dealhall.web.site import STATIC
from tests.support.commands import ROOT, node

pytestmark = pytest.mark.node

GAMES, EPISODE = ROOT / "dealhall/games", STATIC / "play/episode.js"


def in_node(modules, function, cases):
    """Calls a JavaScript function on each case, with the modules' exports on `page`."""
    imports = ", ".join(f"...await import({json.dumps(m.as_uri())})" for m in modules)
    script = f"""import {{ readFileSync }} from "node:fs";
        const page = {{ {imports} }};
        console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map({function})));"""
    command = [node(), "--experimental-detect-module", "--input-type=module", "-e", script]
    done = subprocess.run(command, input=json.dumps(cases), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_dollars_are_read_as_typed_and_never_guessed():
    clear = {"$1,250.5": 125050, "1250,50": 125050, " 1 250 ": 125000, "1,250": 125000, "1.250,50": 125050}
    clear |= {"1\u202f250,5 $": 125050, "1'250.05": 125005, "1.250.000": 125000000, "12,5": 1250, ".5": 50}
    clear |= {"1250.": 125000, "0": 0, "-0": 0, "-$12.30": -1230, "− 5": -500, "19.99": 1999, "usd 7": 700}
    unclear = ["1.250", "12,5000", "0,250", "1 25", "12,50,0", "1,250,50", "1.250.50", "1250.505", "1e3"]
    unclear += ["1$2", "1.2k", "0x10", "-", ".", "--5", "5-", "900 950 0", "1,250 000", "€5", "9" * 20]
    read = in_node(
        [GAMES / "freight/static/amounts.js"], "(text) => page.readDollars(text)", [*clear, *unclear, " "]
    )
    assert [one.get("cents") for one in read[: len(clear)]] == list(clear.values())
    assert [list(one) for one in read[len(clear) :]] == [["fault"]] * len(unclear) + [[]]


@pytest.mark.parametrize("baseline", ["none", "oracle"])
def test_a_purchase_earns_what_the_hub_would_pay(baseline):
    draws, cases, wanted = random.Random(1), [], []
    seats = [Seat(f"buyer-{n}", "buyer", n) for n in range(1, 2 if baseline == "oracle" else 3)]
    odd_pool = {"supply": {"x": 12, "y": 7, "z": 9}, "costs": {"x": 0.1, "y": 0.7, "z": 0.2}, "budget": 3.3}
    for seed in range(30):
        rules = AllocationRules.model_validate({"baseline": baseline} | (odd_pool if seed % 2 else {}))
        facts = AllocationGame(rules, seats, seed).next_episode().facts(draws.choice(seats).name)
        pool = Pool.of(facts)
        for _ in range(40):
            terms = {
                buyer: {r: draws.randint(0, 7) for r in draws.sample(pool.resources, draws.randint(1, 3))}
                for buyer in draws.sample(["buyer-1", "buyer-2"], draws.randint(1, 2))
            }
            cases.append([facts, terms])
            faults = [bool(pool.fault(pool.amounts(purchase))) for purchase in terms.values()]
            wanted.append([AllocationGame.public.payoff("buyer", facts, {}, terms), faults])
    function = """([facts, terms]) =>
        [page.earns(facts, terms), Object.values(terms).map((one) => Boolean(page.fault(facts, one)))]"""
    assert in_node([GAMES / "allocation/static/purchases.js"], function, cases) == wanted
    assert sum(earned > 0 for earned, _ in wanted) > 100

    paid = [(case, earned) for case, (earned, _) in zip(cases, wanted, strict=True) if earned]
    function = """([facts, terms]) => facts.buys_for
        .filter((buyer) => terms[buyer] && !page.fault(facts, terms[buyer]))
        .map((buyer) => [terms[buyer], page.bestUse(facts, buyer, terms[buyer])])"""
    shown = in_node([GAMES / "allocation/static/purchases.js"], function, [case for case, _ in paid])
    for (_, earned), uses in zip(paid, shown, strict=True):
        assert (
            sum(run["times"] * run["project"]["reward"] for _, use in uses for run in use["runs"]) == earned
        )
        for purchase, use in uses:
            for resource, left in use["left"].items():
                used = sum(run["times"] * run["project"]["needs"].get(resource, 0) for run in use["runs"])
                assert 0 <= left == purchase.get(resource, 0) - used


def random_day(seed, look):
    """Plays a day at random, on few prices so that deals tie. Returns each seat's brief and events."""
    draws = random.Random(seed)
    rules = FreightRules(
        turns=4,
        lanes=draws.choice([1, 3]),
        lane_price_min=2700.0,
        lane_price_max=3200.0,
        accept_past_limit=draws.random() < 0.6,
        carrier_capacity=draws.choice([1, 2]),
        carriers_rank_by=draws.choice(["price", "payoff"]),
        proposing=draws.choice(["shipper", "carrier"]),
    )
    seats = [
        Seat(f"{role}-{n}", role, n) for role in ("shipper", "carrier") for n in range(draws.randint(1, 4))
    ]
    day = FreightMarket(rules, seats, seed).next_episode()
    told = {}
    for name, role, *_ in seats:
        tables = [t for t in day.tables.values() if name in t.seats]
        brief = {"seat": name, "role": role, "rules": day.public_rules, "facts": day.facts(name), "turns": 4}
        brief["tables"] = [
            {"table": t.id, "seats": t.seats, "facts": day.table_facts(name, t)} for t in tables
        ]
        told[name] = (brief, [])
    while day.due:
        events = []
        for seat, table in [(seat, table) for seat, tables in day.due.items() for table in tables]:
            look(told[seat], asked := day.ask(seat, table))
            low, high = asked["limits"]["price"].values()
            kind = draws.choice(
                [k for k in ["accept"] * 3 + ["offer"] * 2 + ["reject"] if k in asked["legal"]]
            )
            move = {"type": kind, "table": table.id, "seat": seat, "turn": day.turn}
            if kind == "offer":
                move["terms"] = {"price": draws.choice([high, high - 20_000 if low is None else low])}
            else:
                move["offer"] = asked["offer"]["id"]
            day.apply(table, move)
            events.append(move)
        for event in events + day.end_turn():
            for seat in event.get("to") or day.tables[event["table"]].seats:
                told[seat][1].append(event)
    return day, told


FOLD = "const episode = new page.Episode(1, brief); for (const event of events) episode.add(event);"


def test_a_freight_table_allows_and_earns_what_the_hub_says():
    cases, wanted = [], []

    def look(told, asked):
        cases.append([told[0], list(told[1]), asked["table"]])
        offer = asked["offer"] and [
            asked["offer"]["id"],
            asked["offer"]["payoff"],
            "accept" in asked["legal"],
        ]
        wanted.append([asked["limits"]["price"], offer])

    for seed in range(60):
        random_day(seed, look)
    function = f"""([brief, events, id]) => {{ {FOLD}
        const table = episode.table(id), price = table.theirs?.terms.price;
        const worth = [page.earns(episode, table, price), page.mayAccept(episode, table, price)];
        return [page.limits(episode, table), table.theirs && [table.theirs.offer, ...worth]];
    }}"""
    assert in_node([EPISODE, GAMES / "freight/static/prices.js"], function, cases) == wanted


def test_the_causes_given_for_a_deals_fate_are_true(monkeypatch):
    cleared, match = [], clearing.stable_matching

    def overhear(shippers, carriers, **options):
        cleared.append((shippers | carriers, pairs := match(shippers, carriers, **options)))
        return pairs

    monkeypatch.setattr(clearing, "stable_matching", overhear)
    days = [random_day(seed, lambda *_: None) for seed in range(500)]
    seats = [(day, seat, *truth) for (day, told), truth in zip(days, cleared, strict=True) for seat in told]
    function = f"""([brief, events]) => {{ {FOLD}
        return page.fates(episode).map((fate) => [fate.table.id, fate.causes]);
    }}"""
    said = in_node(
        [EPISODE, GAMES / "freight/static/fates.js"], function, [c for _, t in days for c in t.values()]
    )
    seen = Counter()
    for (day, seat, ranks, pairs), fates in zip(seats, said, strict=True):
        assert len(fates) == len(ranks[seat])
        for table, causes in fates:
            true = true_causes(day, seat, day.tables[table], ranks, pairs)
            assert true & set(causes), (causes, true)
            seen.update(true & set(causes))
    assert seen.keys() == {"matched", "better", "earlier", "lot", "theirs", "void", "displaced"}


def true_causes(day, seat, table, ranks, pairs):
    """From both sides' rankings, and the matching as it was before any match was made void."""
    [other] = set(table.seats) - {seat}
    worth = day.facts(table.seats[0])["sale_price"] - day.facts(table.seats[0])["goods_cost"]
    prices = {t.seats: t.deal["terms"]["price"] for t in day.tables.values() if t.deal}
    void = {pair for pair, price in prices.items() if price > worth}
    true = {"void"} if table.seats in void else set()
    if table.seats in pairs:
        return true or {"matched"}

    def full_of_better(one, than):
        held = [ranks[one][pair[pair[0] == one]] for pair in pairs if one in pair]
        room = day.public_rules["carrier_capacity"] if one.startswith("carrier") else 1
        return len(held) == room and max(held) < ranks[one][than] and max(held)

    if full_of_better(other, seat):
        true.add("theirs")
    if least := full_of_better(seat, other):
        first_difference = next(n for n in range(3) if least[n] != ranks[seat][other][n])
        lost_one = any(seat in pair and pair in void for pair in pairs)
        true.add("displaced" if lost_one else ["better", "earlier", "lot"][first_difference])
    return true


def test_the_delay_that_a_bargainer_is_told_of_is_the_one_that_was_charged():
    cases, wanted = [], []
    for seed in range(150):
        draws, rules = random.Random(seed), BargainRules(turns=4, issues=1)
        sides = [Seat(f"{role}-{n}", role) for role in rules.side_roles for n in range(draws.randint(1, 3))]
        play, events = BargainGame(rules, sides, seed).next_episode(), []
        for seat in sides:
            play.facts(seat.name).update(discount=0.5, delay_cost=1)
        while play.due:
            for seat, table in [(seat, table) for seat, tables in play.due.items() for table in tables]:
                asked = play.ask(seat, table)
                kind = draws.choice([k for k in ["offer"] * 6 + ["accept", "leave"] if k in asked["legal"]])
                parts = {"offer": {"terms": asked["limits"]["best"]}, "leave": {}}
                move = {"type": kind, "table": table.id, "seat": seat, "turn": play.turn}
                move |= parts[kind] if kind in parts else {"offer": asked["offer"]["id"]}
                play.apply(table, move)
                events.append(move)
            events += play.end_turn()
        for result in (one for one in events if one["type"] == "result"):
            seat = result["seat"]
            own = {t.id: {"table": t.id, "seats": t.seats} for t in play.tables.values() if seat in t.seats}
            brief = {"seat": seat, "rules": play.public_rules, "facts": play.facts(seat), "turns": play.turns}
            cases.append(
                [brief | {"tables": list(own.values())}, [e for e in events if e.get("table") in own]]
            )
            wanted.append(result["payoff"])
    function = f"""([brief, events]) => {{ {FOLD}
        const match = events.find(({{ type }}) => type === "match");
        const gross = match ? page.score(brief.facts, match.terms) : brief.facts.no_deal;
        return page.afterDelay(episode, gross, page.paidAt(episode));
    }}"""
    assert in_node([EPISODE, GAMES / "bargain/static/points.js"], function, cases) == pytest.approx(wanted)


def test_a_stand_ins_move_is_not_taken_for_the_one_that_the_person_sent():
    brief = {"seat": "shipper-1", "rules": {}, "turns": 12, "tables": [{"table": 1, "seats": []}]}
    function = """([brief, price]) => {
        const episode = new page.Episode(1, brief), lost = [];
        const outbox = new page.Outbox(() => {}, (move) => lost.push(move.terms.price));
        episode.floor = "1.1";
        outbox.add(episode, [{ type: "offer", table: 1, terms: { price: 500 } }]);
        episode.add({ type: "offer", table: 1, seat: brief.seat, turn: 1, offer: 1, terms: { price } });
        outbox.reconcile(episode);
        outbox.floorOpened("1.2");
        return lost;
    }"""
    assert in_node([EPISODE, STATIC / "play/outbox.js"], function, [[brief, 500], [brief, 400]]) == [
        [],
        [500],
    ]
