"""The parts of the duo game."""

from dealhall.protocol.manifest import Manifest

MANIFEST = Manifest(
    "dealhall.games.duo",
    public="public:Duo",
    rules="rules.battle:DuoGame",
    agents={
        "random": "agents.simple:Random",
        "greedy": "agents.simple:Greedy",
        "coordinator": "agents.coordinator:Coordinator",
        "showdown": "referee.showdown:Showdown",
    },
    studies="studies",
)
