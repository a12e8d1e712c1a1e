import shlex

import pytest

from dealhall.broker.output import Output
from dealhall.journal.entries import Moment
from dealhall.journal.outcomes import incidents
from dealhall.journal.plan import AgentId
from dealhall.journal.store import FILE, Journal, Writer
from tests.support.commands import dealhall, rows
from tests.support.studies import header_of, write_study

AGENTS = """
import asyncio, os
from dealhall import Agent

class Firm(Agent):
    def decide(self, table):
        if table.episode.number == 2 and table.turn == 4:
            return self.go_wrong(table)
        return table.propose(price=table.limits.best)

class Raiser(Firm):
    def go_wrong(self, table): 1 / 0

class Greedy(Firm):
    def go_wrong(self, table): return table.propose(price=12345678)

class Dier(Firm):
    def go_wrong(self, table): os._exit(3)

class Sleeper(Firm):
    def go_wrong(self, table): return asyncio.sleep(60)
"""


@pytest.mark.process
def test_an_incident_says_where_it_first_happened_and_counts_as_the_results_do(tmp_path):
    (tmp_path / "a.py").write_text(AGENTS)
    kinds = {"Raiser": "failed", "Greedy": "refused", "Dier": "crashed", "Sleeper": "missed"}
    agents = [{"name": name, "use": f"a.py:{name}", "roles": ["carrier"]} for name in kinds]
    agents.append({"name": "r", "roles": ["shipper"], "copies": 3})
    study = write_study(tmp_path, agents, blocks=1, hub={"move_seconds": 2, "restarts": 0})
    screen = dealhall("run", study, "--out", run := tmp_path / "my run").stdout
    found = {(row["agent"], row["kind"]): row for row in rows(run / "incidents.csv")}
    summary = {row["agent"]: row for row in rows(run / "summary.csv")}
    shown = {"failed": "fails to decide", "refused": "is refused", "crashed": "is absent", "missed": "misses"}
    for name, kind in kinds.items():
        row = found[name, kind]
        assert (row["episode"], row["turn"]) == ("2", "4")
        replayed = dealhall(*shlex.split(row["replay"])[1:]).stdout
        at_table = replayed.partition(f"\nTable {row['table']}:")[2].partition("\n\n")[0]
        assert any(
            line.startswith("  turn  4") and f"({name})" in line and shown[kind] in line
            for line in at_table.splitlines()
        )
        assert kind == "crashed" or row["times"] == summary[name][kind]
    assert found["Sleeper", "missed"]["times"] == "3"  # At one deadline.
    assert "A price of $123,456.78" in found["Greedy", "refused"]["detail"] and "cents" not in screen
    assert "In episode 2, table " in (run / "report.html").read_text()


@pytest.mark.parametrize("episodes", [(2, 5, 9, 7), (9, 2, 5, 7), (9, 7, 2, 5), (9, 7, 5, 2)])
def test_the_first_case_is_the_same_in_whatever_order_blocks_were_played(tmp_path, episodes):
    output = Output()
    for episode in episodes:
        output.incident(AgentId("ann", "carrier"), "failed", f"Fault {episode}", 0, Moment(episode, 1, 4))
    output.write_repeats()
    Writer.create(tmp_path / FILE, header_of(), output.entries)
    with Journal(tmp_path) as journal:
        assert incidents(journal) == [("ann", "carrier", "failed", 4, "Fault 2", 2, 1, 4)]
