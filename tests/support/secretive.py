"""A simulated run of any game, in which every seat writes secrets of its own."""

from dealhall.agents.loading import load_agent
from dealhall.journal.store import FILE, Writer
from dealhall.protocol import REFEREE
from dealhall.study.authoring import authoring_of
from dealhall.study.loading import load_study
from tests.support.contracts import blocking_agents, case
from tests.support.simulation import Simulation
from tests.support.studies import as_toml, header_of

SEED, CONDITION, TITLE = 918273645546372, "unseen-condition", "Unseen title"
GAMES = [
    case("freight", {}),
    case("freight", {"pacing": "open"}),
    case("bargain", {}),
    case("allocation", {}),
    case("committee", {}),
    case("duo", {}),
]


def secret(kind, episode, seat):
    return f"{kind}-of-{seat}-in-{episode}-"


def _secretive(kind):
    class Secretive(kind):
        tried = False

        def begin(self, episode):
            episode.record("diary", secret("record", episode.number, episode.seat))
            return super().begin(episode)

        def decide(self, table):
            number, seat = table.episode.number, table.episode.seat
            if number % 2 == 0 and table.turns_left < 2:
                raise ValueError(secret("error", number, seat))
            moves = super().decide(table)
            *says, move = [moves] if isinstance(moves, dict) else moves
            move = move | {"note": secret("note", number, seat), "belief": move.get("belief") or {}}
            if not self.tried:
                self.tried = True
                return move | {"type": "accept", "offer": 10**6, "terms": None}
            return [*says, move]

        def end(self, episode):
            super().end(episode)
            raise ValueError(secret("error", episode.number, episode.seat))

    return Secretive


def secretive_run(folder, game, rules):
    """Return the simulation, whose journal is then in the folder."""
    authoring = authoring_of(game)
    role = authoring.roles_for(None)[0]
    study = authoring.check_study(role)
    first = authoring.benchmark_study([role])["agents"]
    entry = next(entry for entry in first if role in entry.get("roles", [role]))
    newcomer = {"name": "newcomer", "use": entry.get("use", entry["name"])}
    study = authoring.with_newcomer(study, newcomer, [role])
    if game == "freight":  # So that there are tables at which it does not sit.
        study["agents"].append(newcomer | {"name": "newcomer-2", "roles": [role]})
    study |= {"title": TITLE, "seed": SEED, "rules": study["rules"] | rules}
    study["conditions"] = [{"name": CONDITION, "blocks": 2, "episodes": 2}]
    (path := folder / "study.toml").write_text(as_toml(study))
    uses = {entrant.use for entrant in load_study(path).study.agents if entrant.role != REFEREE}
    with blocking_agents(**{use: _secretive(load_agent(use)) for use in uses}):
        simulation = Simulation(path).run()
    Writer.create(folder / FILE, header_of(simulation.study, title=TITLE), simulation.entries)
    return simulation
