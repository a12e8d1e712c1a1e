"""For tests that do as the author of an agent would."""

import os
import sys
from pathlib import Path

from tests.support.commands import rows

# As with the environment activated.
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def plays_cleanly(folder, *names):
    own = [row for row in rows(folder / "summary.csv") if row["agent"] in names]
    assert {row["agent"] for row in own} == set(names)
    assert all((row["missed"], row["refused"], row["failed"]) == ("0", "0", "0") for row in own)
    assert all(sum(float(row["match_rate"]) for row in own if row["agent"] == name) > 0 for name in names)
