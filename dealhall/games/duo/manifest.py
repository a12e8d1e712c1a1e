"""The parts of the duo game."""

from dealhall.protocol.manifest import Manifest

MANIFEST = Manifest(
    "dealhall.games.duo",
    about="Two partners plan a Pokémon battle.",
    public="public:Duo",
    rules="rules.battle:DuoGame",
    agents={
        "random": "agents.simple:Random",
        "greedy": "agents.simple:Greedy",
        "coordinator": "agents.coordinator:Coordinator",
        "showdown": "referee.showdown:Showdown",
    },
    studies="studies",
    measures="analysis.measures:DuoResults",
    report="analysis.report:sections",
    diagnosis="analysis.diagnosis:DIAGNOSIS",
    findings="analysis.findings:GROUNDING",
    page="static/page.js",
    panels="static/panels.js",
    authoring="authoring:AUTHORING",
    installers={"showdown": "referee.installing:install"},
)
