"""The parts of the game. Only the first two are required."""

from dealhall.protocol.manifest import Manifest

MANIFEST = Manifest(
    "ultimatum",
    public="public:Ultimatum",
    rules="rules:UltimatumGame",
    agents={"proud": "agents:Proud"},
    studies="studies",
    measures="analysis:Gifts",
    report="analysis:sections",
    page="static/page.js",
    panels="static/panels.js",
)
