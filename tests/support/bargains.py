"""Runs of the bargain game that are played in this process, some by seats that follow a script."""

from unittest import mock

from dealhall.agents.loading import load_agent
from dealhall.analysis.files import write_results
from dealhall.analysis.results import Results
from dealhall.journal.header import Header, Versions
from dealhall.journal.store import FILE, Journal, Writer
from tests.support.simulation import Simulation


def played(folder, study, *, scripts=None, files=False):
    """A script has a role's moves. Each names a method of a table under `do`, beside its keywords."""
    moves = {role: iter(script) for role, script in (scripts or {}).items()}

    class Reciter(load_agent("bargain.linear")):
        def decide(self, table):
            move = dict(next(moves[table.role], {"do": "leave"}))
            return getattr(table, move.pop("do"))(*[move.pop("terms")] if "terms" in move else [], **move)

    with mock.patch("tests.support.simulation.load_agent", (lambda use: Reciter) if scripts else load_agent):
        run = Simulation(study).run()
    versions = Versions.present(1, scenarios=True)
    folder.mkdir(exist_ok=True)
    header = Header(title="A run", study=run.study, episodes=run.study.episodes, versions=versions)
    Writer.create(folder / FILE, header, run.entries)
    if files:
        with Journal(folder) as journal:
            write_results(Results(journal), replace=True)
    return folder
