"""Plays a study for a benchmark, through the real command."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def played(study: str, *options: str) -> Iterator[tuple[Path, float]]:
    """For a study's text or a built-in name: the run's folder, and the seconds of the whole process."""
    with tempfile.TemporaryDirectory() as scratch:
        path, folder = Path(scratch, "study.toml"), Path(scratch, "run")
        path.write_text(study)
        name = str(path) if "=" in study else study
        command = [sys.executable, "-m", "dealhall", "run", name, "--out", str(folder), *options]
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        yield folder, time.perf_counter() - start
