"""`python -m dealhall.agents USE [CAPACITY]`: how a run starts an SDK agent, with the fewest imports."""

import os
import sys

from dealhall.agents.connect import run
from dealhall.agents.loading import load_agent
from dealhall.base import log
from dealhall.base.errors import UserError
from dealhall.protocol import TOKEN_VARIABLE, URL_VARIABLE


def main(use: str, capacity: str | None = None) -> None:
    log.enable(os.environ.get(log.LEVEL_VARIABLE, "warning"))
    try:
        kind = load_agent(use)
        if capacity:
            kind.capacity = int(capacity)
        run(kind, os.environ[URL_VARIABLE], os.environ[TOKEN_VARIABLE])
    except UserError as error:
        print(error, file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main(*sys.argv[1:3])
