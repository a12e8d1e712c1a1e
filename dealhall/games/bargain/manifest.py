"""The parts of the bargain game."""

from dealhall.protocol.manifest import Manifest

MANIFEST = Manifest(
    "dealhall.games.bargain",
    about="Sides negotiate a case, such as a job offer.",
    public="public:Bargain",
    rules="rules.bargaining:BargainGame",
    studies="studies",
    measures="analysis.measures:BargainResults",
    scale="analysis.scale:SCALE",
    report="analysis.report:sections",
    diagnosis="analysis.diagnosis:DIAGNOSIS",
    findings="analysis.findings:GROUNDING",
    panels="static/panels.js",
    panel_facts="analysis.panels:panel_facts",
    scenarios="scenarios:SCENARIOS",
    case_starter="case_starter",
    page="static/page.js",
    debrief="debrief:slides",
    authoring="authoring:AUTHORING",
    agents={
        "bargain.frequency": "agents.frequency:Frequency",  # The first stands in for people.
        "bargain.boulware": "agents.timed:Boulware",
        "bargain.linear": "agents.timed:Linear",
        "bargain.conceder": "agents.timed:Conceder",
        "bargain.hardliner": "agents.timed:Hardliner",
        "bargain.tit_for_tat": "agents.tit_for_tat:TitForTat",
        "bargain.micro": "agents.micro:Micro",
        "bargain.champion": "agents.champion:Champion",
    },
)
