"""The example agents, which use no SDK or wrap another library."""

import pytest

from tests.support.authors import ENVIRONMENT, plays_cleanly
from tests.support.commands import ROOT, dealhall, node, program


@pytest.mark.node
@pytest.mark.mosquitto
def test_the_javascript_and_bare_mqtt_examples_share_a_market_with_zeromq(tmp_path):
    node(), program("mosquitto")
    dealhall("run", ROOT / "examples/mixed.toml", "--blocks", 2, "--out", tmp_path, env=ENVIRONMENT)
    plays_cleanly(tmp_path, "javascript", "bare-mqtt", "opt2")


@pytest.mark.negmas
def test_the_adapter_seats_stock_negmas_negotiators(tmp_path):
    if not (ROOT / ".venv-negmas").exists():
        pytest.skip("NegMAS is not installed: make negmas")
    dealhall("run", ROOT / "examples/negmas.toml", "--blocks", 3, "--out", tmp_path)
    plays_cleanly(tmp_path, "boulware", "tit-for-tat")
