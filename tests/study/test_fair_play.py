"""A cheat gains nothing: not from the seed, its memory, trade with itself, or the order of its tables."""

import json
import re
from collections import Counter

import pytest

from dealhall.base.errors import UserError
from dealhall.hosted.markets import Market, rounds
from dealhall.journal.block import Block
from dealhall.market.game import rules_half
from dealhall.study.authoring import authoring_of
from dealhall.study.benchmark import load_benchmark
from dealhall.study.lineups import plans
from dealhall.study.loading import load_study
from tests.support.commands import dealhall, rows
from tests.support.hosting import remote
from tests.support.studies import ours, write_study

DUEL = {"name": "duel", "seats": {"shipper": 1, "carrier": 1}, "lineups": "all", "blocks": 3, "episodes": 1}
TWINS = [{"name": name, "blocks": 3, "episodes": 2} for name in ("first", "second")]
BOTH = {"roles": ["shipper", "carrier"]}
RECALLER = """
from dealhall import Agent

class Recaller(Agent):
    capacity, seen = 8, set()

    def begin(self, episode):
        load = tuple(episode.facts.values())
        print("known" if load in self.seen else "new")
        self.seen.add(load)

    def decide(self, table):
        return table.propose(price=table.limits.worst)
"""


def study_of(folder, agents, **top):
    return load_study(write_study(folder, agents, **top)).study


def opened(game, plan):
    (block := Block(rules_half(game), plan)).open_episode()
    return block


def meetings(game, plan):
    """The pairs of agents that share a table."""
    tables = opened(game, plan).play.tables.values()
    return [tuple(plan.place(seat).agent for seat in table.seats) for table in tables]


def test_with_no_seed_a_run_draws_a_secret_one_and_keeps_it(tmp_path):
    study = write_study(tmp_path, ["r"], seed=None)
    first, again = (dealhall("run", study, "--out", tmp_path / "run").stdout for _ in range(2))
    seed = json.loads((tmp_path / "run/run.json").read_text())["seed"]
    assert re.findall(r"Seed: (\d+)", first + again) == [str(seed)] * 2
    others = [
        load_study(study).study.seed,
        load_benchmark(authoring_of("freight"), ["r"], None, ["carrier"], {}).study.seed,
    ]
    assert len({seed, *others}) == 3
    assert max(seed, *others) > 2**45


@pytest.mark.full_size
def test_a_launched_agent_meets_no_market_twice_in_one_process_and_the_pairing_is_kept(tmp_path):
    (tmp_path / "bot.py").write_text(RECALLER)
    agents = [{"name": "bot", "use": "bot.py:Recaller", "roles": ["shipper"]}, "r", "opt"]
    dealhall(
        "run", write_study(tmp_path, agents, conditions=[*TWINS, DUEL]), "--out", run := tmp_path / "run"
    )
    assert Counter((run / "logs/bot.shipper.log").read_text().split()) == {"new": 2 * 6 + 2 * 3}
    first, second = (
        [row["payoff"] for row in rows(run / "outcomes.csv") if row["condition"] == name]
        for name in ("first", "second")
    )
    assert first == second
    assert not json.loads((run / "run.json").read_text())["incidents"]


@pytest.mark.parametrize("guest", [remote("guest", "shipper"), ours("Taker", "shipper", network=True)])
def test_an_agent_that_cannot_be_made_to_forget_gets_fresh_markets_and_others_keep_theirs(tmp_path, guest):
    planned = list(plans(study_of(tmp_path, [guest, "r", "opt"], conditions=[*TWINS, DUEL])))
    met = [plan.seed for plan in planned if any(place.agent == guest["name"] for place in plan.places)]
    assert len(met) == len(set(met)) == 2 * 3 + 2 * 3
    without = {plan.seed for plan in planned if all(p.agent != guest["name"] for p in plan.places)}
    assert without == {plan.seed for plan in planned if plan.condition == "first"}


@pytest.mark.parametrize(
    "entries",
    [
        [ours("Taker", name="a", **BOTH)],
        [ours("Taker", "shipper", name="a", owner="Ann"), ours("Bidder", name="b", owner="ann")],
    ],
    ids=["one agent in both roles", "two agents of one owner"],
)
def test_an_owner_shares_no_table_with_itself_and_has_as_many_as_its_rivals(tmp_path, entries):
    study = study_of(tmp_path, [*entries, "r", "opt", "is"], conditions=[TWINS[0], DUEL])
    own, duels = (entries[0]["name"], entries[-1]["name"]), set()
    for plan in plans(study):
        pairs = meetings("freight", plan)
        assert own not in pairs
        if plan.condition == "duel":
            duels.update(pairs)
        else:
            assert [set(Counter(side).values()) for side in zip(*pairs, strict=True)] == [{3}, {3}]
    assert len(duels) == 4 * 4 - 1


def test_copies_in_a_game_of_one_table_never_meet_unless_the_study_says_so(tmp_path):
    agents = [ours("Taker", "buyer", copies=2), "careful"]
    study = study_of(tmp_path, agents, game="allocation", blocks=6)
    assert all("careful" in meetings("allocation", plan)[0] for plan in plans(study))
    three = [ours("Taker", **BOTH), {"name": "r", "roles": ["carrier"]}]
    with pytest.raises(UserError, match="self_play = true"):
        study_of(tmp_path, three)
    (plan,) = plans(study_of(tmp_path, three, conditions=[{"blocks": 1, "self_play": True}]))
    assert ("taker", "taker") in meetings("freight", plan)


@pytest.mark.parametrize("people", [1, 2, 4])
def test_nor_does_an_owner_meet_itself_in_a_live_event(tmp_path, people):
    agents = [{"human": True, "copies": 2}, ours("Taker", **BOTH)]
    study = study_of(tmp_path, agents, conditions=[{"blocks": 4, "seats": {"shipper": 2, "carrier": 2}}])
    for plan in rounds(study, Market(1, "main", 1, 1, 4, 1, list(range(1, people + 1)))):
        assert ("taker", "taker") not in meetings("freight", plan)
        assert sum(bool(place.person) for place in plan.places) == people


def test_under_the_published_rules_an_outside_agent_visits_its_tables_in_an_order_that_tells_nothing(
    tmp_path,
):
    agents = [ours("Taker", "shipper"), "r", "opt", "is"]
    study = study_of(tmp_path, agents, rules={"preset": "published"}, blocks=40)
    orders = {"taker": set(), "r": set()}
    for plan in plans(study):
        for seat, tables in opened("freight", plan).play.due.items():
            faced = tuple(plan.place(table.seats[1]).agent for table in tables)
            orders.get(plan.place(seat).agent, set()).add(faced)
    assert orders["r"] == {("r", "opt", "is")}
    assert len(orders["taker"]) == 6
