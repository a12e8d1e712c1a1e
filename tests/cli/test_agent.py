import os

from tests.support.commands import dealhall


def test_agent_names_what_it_lacks():
    bare = {name: value for name, value in os.environ.items() if not name.startswith("DEALHALL")}
    assert "--connect" in dealhall("agent", "r", status=2, env=bare).stderr
    assert (
        "DEALHALL_TOKEN" in dealhall("agent", "r", "--connect", "ws://127.0.0.1:1", status=2, env=bare).stderr
    )
    bare["DEALHALL_TOKEN"] = "some"
    assert "tcp://" in dealhall("agent", "r", "--connect", "127.0.0.1:1", status=2, env=bare).stderr
    silent = dealhall("agent", "r", "--connect", "ws://127.0.0.1:1", "--patience", 1, status=2, env=bare)
    assert "No answer from a hub at ws://127.0.0.1:1" in silent.stderr
