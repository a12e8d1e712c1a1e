"""`python -m dealhall.agents.trial USE OPTIONS`: makes one instance of an agent, and says how that went."""

import json
import os
import sys
import traceback
from pathlib import Path

from dealhall.agents.loading import load_agent


def outcome(use: str, options: str) -> str:
    try:
        load_agent(use)(**json.loads(options))
    except BaseException as error:
        home = os.path.dirname(use)
        own = [one for one in traceback.extract_tb(error.__traceback__) if one.filename.startswith(home)]
        where = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
        return " ".join(f"{type(error).__name__}: {error}".split())[:240] + where
    return "loaded"


if __name__ == "__main__":
    # Whatever the agent prints, or leaves running, has no say in the verdict.
    verdict = os.dup(1)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    os.write(verdict, outcome(*sys.argv[1:3]).encode(errors="replace"))
    os._exit(0)
