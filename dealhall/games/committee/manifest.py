"""The parts of the committee game."""

from dealhall.protocol.manifest import Manifest

MANIFEST = Manifest(
    "dealhall.games.committee",
    about="Parties vote on a deal that one secretly opposes.",
    public="public:Committee",
    rules="rules.meeting:CommitteeGame",
    agents={
        "general": "agents.honest:General",
        "hard-bargainer": "agents.honest:HardBargainer",
        "blocker": "agents.blocker:Blocker",
    },
    studies="studies",
    scenarios="scenarios:SCENARIOS",
    measures="analysis.measures:CommitteeResults",
    report="analysis.report:sections",
    diagnosis="analysis.diagnosis:DIAGNOSIS",
    findings="analysis.findings:GROUNDING",
    importers={"llm-deliberation": "importer:IMPORTER"},
    page="static/page.js",
    panels="static/panels.js",
    authoring="authoring:AUTHORING",
    llm="agents.llm:Trusting",
)
