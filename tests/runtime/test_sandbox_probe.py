"""The test of whether this system can confine."""

import signal
import subprocess
import sys

import pytest

from dealhall.base.errors import UserError
from dealhall.runtime.confinement.sandbox import obstacle


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux is tested for it.")
def test_a_probe_that_is_killed_does_not_say_that_the_system_cannot_confine(monkeypatch):
    killed = subprocess.CompletedProcess([], -signal.SIGKILL, "", "")
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: killed)
    with pytest.raises(UserError, match="ended by signal 9"):
        obstacle.__wrapped__()
