"""The parts of the freight game."""

from dealhall.protocol.manifest import Manifest

MANIFEST = Manifest(
    "dealhall.games.freight",
    about="Shippers and carriers bargain over prices.",
    public="public:Freight",
    rules="rules.market:FreightMarket",
    agents={
        "r": "agents.r:R",
        "rv": "agents.rv:RV",
        "is": "agents.is_:IS",
        "opt": "agents.opt:OPT",
        "opt2": "agents.opt2:OPT2",
        "ml": "agents.ml:ML",
        "ml2": "agents.ml:ML2",
        "rl": "agents.rl:RL",
        "rl2": "agents.rl:RL2",
        "rl2-fixed": "agents.rl:RL2Fixed",
        "champion": "agents.champion:Champion",
    },
    studies="studies",
    luck="analysis.luck:LUCK",
    report="analysis.report:sections",
    diagnosis="analysis.diagnosis:DIAGNOSIS",
    findings="analysis.findings:GROUNDING",
    page="static/page.js",
    panels="static/panels.js",
    authoring="authoring:AUTHORING",
    is_default=True,
    llm="agents.llm:Reflexes",
)
