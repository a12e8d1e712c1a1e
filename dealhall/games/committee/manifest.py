"""The parts of the committee game."""

from dealhall.protocol.manifest import Manifest

MANIFEST = Manifest(
    "dealhall.games.committee",
    public="public:Committee",
    rules="rules.meeting:CommitteeGame",
    agents={
        "general": "agents.honest:General",
        "hard-bargainer": "agents.honest:HardBargainer",
        "blocker": "agents.blocker:Blocker",
    },
    studies="studies",
)
