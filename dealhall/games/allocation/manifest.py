"""The parts of the allocation game."""

from dealhall.protocol.manifest import Manifest

MANIFEST = Manifest(
    "dealhall.games.allocation",
    about="Two buyers share a pool of resources.",
    public="public:Allocation",
    rules="rules.rounds:AllocationGame",
    agents={
        "careful": "agents.careful:Careful",
        "anchorer": "agents.lapses:Anchorer",
        "splitter": "agents.lapses:Splitter",
        "forgetter": "agents.lapses:Forgetter",
        "confuser": "agents.lapses:Confuser",
    },
    studies="studies",
    scenarios="scenarios:SCENARIOS",
    measures="analysis.measures:AllocationResults",
    luck="analysis.luck:LUCK",
    report="analysis.report:sections",
    diagnosis="analysis.diagnosis:DIAGNOSIS",
    findings="analysis.findings:GROUNDING",
    page="static/page.js",
    panels="static/panels.js",
    authoring="authoring:AUTHORING",
)
