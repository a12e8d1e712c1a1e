"""Agents with one weakness each, planted in a game's own agent, and small studies in which they meet it."""

from contextlib import contextmanager
from typing import NamedTuple
from unittest import mock

from dealhall.agents.loading import load_agent
from dealhall.analysis.results import Results
from dealhall.games.allocation.agents.careful import Careful
from dealhall.games.allocation.agents.speech import StatedPlan
from dealhall.games.bargain.agents.timed import Boulware, Linear
from dealhall.games.committee.agents.honest import General, HardBargainer
from dealhall.games.duo.agents.coordinator import Coordinator
from dealhall.games.duo.public import deed
from dealhall.games.freight.agents.rv import RV
from dealhall.journal.entries import Entry, Kind
from dealhall.journal.store import FILE, Journal, Writer
from dealhall.protocol.games import public_half
from tests.support.contracts import blocking_agents
from tests.support.simulation import Simulation
from tests.support.studies import header_of

CASE = """
sides = {{ Buyer = {{ delay_cost = 20 }}, Seller = {{}} }}
issues.Price = {{ min = 0, max = 20, points = {{ Buyer = [{0}, 0], Seller = [0, 100] }} }}
"""
GREETING = "Good day."


class Crashes:
    def decide(self, table):
        if table.rng.random() < 0.3:
            raise RuntimeError("<b>planted</b> in /home/host/data.txt")
        return super().decide(table)


class Illegal:
    def decide(self, table):
        if table.error or table.rng.random() < 0.3:
            return table.propose({"nonsense": 1})
        return super().decide(table)


class Greets:
    """An opponent that can be recognised."""

    def decide(self, table):
        move = super().decide(table)
        return move | {"text": f"{GREETING} {move.get('text', '')}"}


def is_greeted(table):
    return any(GREETING in event.get("text", "") for event in table.history)


class Shuns:
    def decide(self, table):
        return self.sulk(table) if is_greeted(table) else super().decide(table)

    def sulk(self, table):
        return table.leave()


class FreightLate(RV):
    def decide(self, table):
        return table.reject() if table.offer and table.turn < 9 else super().decide(table)


class FreightYields(RV):
    def weigh(self, at):
        return at.reference - 0.1 * at.gain * at.spread, False


class FreightGreedy(RV):
    def weigh(self, at):
        return at.best, False


class FreightLowballs(RV):
    def weigh(self, at):
        return at.reference + 3 * at.gain * at.spread, False

    def decide(self, table):
        return table.propose(price=table.limits.clamp(self.weigh(self.position(table))[0]))


class FreightDear(RV):
    """A little above the going price, it gets deals, and then loses them to cheaper carriers."""

    def weigh(self, at):
        return at.opening + 0.01 * at.gain * at.spread, False


class Steady(Linear):
    """Waiting gains nothing against it."""

    def aim(self, table):
        return 0.4 * table.points.highest


class BargainLate(Linear):
    def decide(self, table):
        return table.reject() if table.offer and table.turns_left > 6 else super().decide(table)


class BargainYields(Boulware):
    usual_exponent = 0.1


class BargainGreedy(Boulware):
    def aim(self, table):
        return table.points.highest


class AllocationYields(Careful):
    def wish(self):
        return StatedPlan(self.within(tuple(one // 4 for one in self.pool.supply)), super().wish().theirs)

    def will_take(self, offered, table):
        return False


class AllocationGrabs(Careful):
    def decide(self, table):
        move = super().decide(table)
        grab = {self.me: self.pool.named(self.within(self.pool.supply))}
        return table.commit(grab) if move["type"] == "commit" else move


class AllocationShuns(Shuns, Careful):
    def sulk(self, table):
        return table.commit({self.me: {}})


class CommitteeGreedy(General):
    def aspiration(self, table):
        return sum(max(points.values()) for points in self.scores.values())


class CommitteeYields(General):
    def decide(self, table):
        return table.accept() if table.offer else super().decide(table)


class CommitteeShuns(General):
    def aspiration(self, table):
        return CommitteeGreedy.aspiration(self, table) if is_greeted(table) else self.threshold


class DuoClashes(Coordinator):
    def decide(self, table):
        partner = table.episode.facts["partner"]
        aimed = [one for one in table.limits["choices"] if one.get("target") == partner]
        if aimed and "commit" in table.legal:
            return table.commit({table.episode.seat: deed(table.rng.choice(aimed))})
        return table.leave() if aimed else super().decide(table)


class DuoBreaks(Coordinator):
    def decide(self, table):
        move = super().decide(table)
        others = [
            one
            for one in table.limits["choices"]
            if "move" in one and one.get("target") != table.episode.facts["partner"]
        ]
        if move["type"] == "commit" and others:
            return table.commit({table.episode.seat: deed(table.rng.choice(others))})
        return move


class DuoSwitches(Coordinator):
    def decide(self, table):
        if switches := [one for one in table.limits["choices"] if "switch" in one]:
            return (
                table.commit({table.episode.seat: switches[0]}) if "commit" in table.legal else table.leave()
            )
        return super().decide(table)


def mixed(*bases):
    return type(bases[0].__name__, bases, {})


class Field(NamedTuple):
    base: type  # The leader, of which the planted agent is a changed copy.
    role: str
    others: dict  # Each other agent's role and class.
    condition: dict
    plants: dict  # Each weakness's class, and the heading under which a page should name it.
    rules: dict | None = None
    cases: int = 0  # Written ones, in place of those that the game draws.


def errors(base):
    return {
        "crashes": (mixed(Crashes, base), "It crashes"),
        "illegal": (mixed(Illegal, base), "It makes illegal moves"),
    }


LATE, YIELDS, GREEDY = "It closes later", "It concedes more", "It asks for more"
SHUNS = "It does worse with greeter"
FIELDS = {
    "freight": Field(
        RV,
        "carrier",
        dict.fromkeys("xy", ("carrier", RV))
        | {"a": ("shipper", RV), "b": ("shipper", RV), "greeter": ("shipper", mixed(Greets, RV))},
        {"episodes": 3},
        {
            "late": (FreightLate, LATE),
            "yields": (FreightYields, YIELDS),
            "greedy": (FreightGreedy, GREEDY),
            "dropped": (FreightDear, "Its deals are dropped"),
            "shuns": (mixed(Shuns, RV), SHUNS),
        }
        | errors(RV),
    ),
    "freight shippers": Field(
        RV,
        "shipper",
        {"x": ("shipper", RV)} | dict.fromkeys("ab", ("carrier", RV)),
        {"episodes": 3},
        {"greedy": (FreightLowballs, GREEDY)},
    ),
    "bargain": Field(
        Boulware,
        "first",
        {"a": ("second", Linear), "b": ("second", Boulware), "greeter": ("second", mixed(Greets, Linear))},
        {"episodes": 1, "lineups": "all"},
        {
            "yields": (BargainYields, YIELDS),
            "greedy": (BargainGreedy, GREEDY),
            "shuns": (mixed(Shuns, Boulware), SHUNS),
        }
        | errors(Boulware),
        {"turns": 10},
    ),
    "bargain cases": Field(
        Linear,
        "Buyer",
        {"a": ("Seller", Steady), "b": ("Seller", Steady)},
        {"episodes": 1, "lineups": "all"},
        {"late": (BargainLate, LATE)},
        {"turns": 10},
        cases=12,
    ),
    "allocation": Field(
        Careful,
        "buyer",
        {"greeter": ("buyer", mixed(Greets, Careful)), "a": ("buyer", Careful)},
        {"episodes": 2, "lineups": "all"},
        {
            "yields": (AllocationYields, YIELDS),
            "dropped": (AllocationGrabs, "It breaks agreements"),
            "shuns": (AllocationShuns, SHUNS),
        }
        | errors(Careful),
        {"projects": "changing"},
    ),
    "committee": Field(
        General,
        "general",
        {
            "a": ("hard_bargainer", HardBargainer),
            "b": ("hard_bargainer", HardBargainer),
            "greeter": ("hard_bargainer", mixed(Greets, HardBargainer)),
        },
        {"episodes": 2, "lineups": "all", "seats": {"general": 1, "hard_bargainer": 2, "blocker": 0}},
        {
            "yields": (CommitteeYields, YIELDS),
            "greedy": (CommitteeGreedy, GREEDY),
            "shuns": (CommitteeShuns, SHUNS),
        }
        | errors(General),
        {"quorum": 3},
    ),
    "duo": Field(
        Coordinator,
        "home",
        {"a": ("home", Coordinator), "b": ("away", Coordinator), "c": ("away", Coordinator)},
        {"episodes": 1, "lineups": "all"},
        {
            "clashes": (DuoClashes, "It clashes with its partner"),
            "dropped": (DuoBreaks, "It breaks its word"),
            "switches": (DuoSwitches, "It switches more"),
        }
        | errors(Coordinator),
    ),
}


@contextmanager
def played(folder, study, kinds):
    """The results of a study that is simulated, with these classes for the agents of those names."""
    uses = {name: f"{folder / 'agents.py'}:A{number}" for number, name in enumerate(kinds)}
    (folder / "agents.py").write_text("".join(f"class A{n}: ...\n" for n in range(len(kinds))))
    agents = [one | {"use": uses[one["name"]]} if one["name"] in uses else one for one in study["agents"]]
    by_use = {uses[name]: kind for name, kind in kinds.items()}
    # Only a referee needs an event loop, which cannot run beside a browser's.
    loading = mock.patch(
        "tests.support.simulation.load_agent", lambda use: by_use.get(use) or load_agent(use)
    )
    with blocking_agents(**by_use) if public_half(study["game"]).referee else loading:
        run = Simulation(study | {"agents": agents}).run()
    Writer.create(folder / FILE, header_of(run.study), [*run.entries, Entry(Kind.FINISH, 0, {})])
    with Journal(folder) as journal:
        yield Results(journal)


def planted(folder, name, weakness, seed, blocks):
    """`mine` has the weakness, or with None is a copy of the leader."""
    field = FIELDS[name]
    own = field.plants[weakness][0] if weakness else field.base
    agents = {"leader": (field.role, field.base), "mine": (field.role, own)} | field.others
    cases = [folder / f"secret-{number}.toml" for number in range(field.cases)]
    for number, path in enumerate(cases):
        path.write_text(CASE.format(100 + 10 * number))
    study = {
        "game": name.split()[0],
        "seed": seed,
        "rules": (field.rules or {}) | ({"scenarios": list(map(str, cases))} if cases else {}),
        "agents": [{"name": name, "roles": [role]} for name, (role, _) in agents.items()],
        "conditions": [field.condition | {"blocks": 1 if cases else blocks}],
    }
    return played(folder, study, {name: kind for name, (_, kind) in agents.items()})
