"""`dealhall.run_study`: a whole run in one call, from a script or a notebook."""

import asyncio
import warnings
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from os import PathLike
from pathlib import Path
from typing import Any

from dealhall.analysis.frames import RunData
from dealhall.base.collector import rare_collections
from dealhall.base.errors import Stopped
from dealhall.runtime.cluster.cores import SpreadRun
from dealhall.runtime.host_options import HostOptions
from dealhall.runtime.run import Run
from dealhall.runtime.trial import load_for_play


def run_study(
    study: str | PathLike[str] | Mapping[str, Any],
    out: str | PathLike[str] | None = None,
    *,
    seed: int | None = None,
    blocks: int | None = None,
    trust: bool = False,
    hubs: int | None = None,
) -> RunData:
    """Play a built-in study, a file or a dict, write its result files, and open them. As `dealhall run`."""
    folder = None if out is None else Path(out)
    loaded = load_for_play(study, folder, trusted=trust, seed=seed, blocks=blocks)
    for note in loaded.notes:
        warnings.warn(note, stacklevel=2)
    run = SpreadRun(loaded, folder, HostOptions(trusted=trust), hubs)
    with ThreadPoolExecutor(1) as thread:  # A notebook's own thread is running an event loop already.
        try:
            thread.submit(_complete, run).result()
        finally:
            run.stop(Stopped())  # If the caller was interrupted.
    return RunData(run.folder)


def _complete(run: Run) -> None:
    with rare_collections(), run:
        asyncio.run(run.play())
        run.write_results()
