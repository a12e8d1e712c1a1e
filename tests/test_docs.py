"""The examples in the docs run, and the docs name what the code has."""

import json
import re

import jsonschema
import pytest
from websockets.sync.client import connect

from dealhall.analysis.method import Method
from dealhall.broker.entries import Kind
from dealhall.broker.plan import Settings
from dealhall.market.freight.rules import FreightRules
from dealhall.protocol import limits
from dealhall.protocol.errors import Code
from dealhall.tournament.study_file import load_study
from dealhall.tournament.study_format import AgentTable, ConditionTable, StudyTable
from tests.support.commands import ROOT, dealhall, rows
from tests.support.hosting import Served

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / name).read_text()


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), flags=re.DOTALL)


def test_the_readmes_agent_is_the_example_and_it_plays(tmp_path):
    assert blocks("README.md", "python") == [page("examples/patient.py")]
    dealhall("run", "examples/patient.toml", "--blocks", 2, "--out", tmp_path, cwd=ROOT)
    own = [row for row in rows(tmp_path / "summary.csv") if row["agent"] == "patient"]
    assert [(int(row["moves"]) > 0, row["refused"], row["failed"]) for row in own] == [(True, "0", "0")] * 2


def test_the_agent_guides_example_plays(tmp_path):
    (tmp_path / "stepper.py").write_text(blocks("docs/agents.md", "python")[0])
    (tmp_path / "study.toml").write_text(blocks("docs/agents.md", "toml")[0])
    dealhall("run", "study.toml", "--blocks", 2, "--out", "run", cwd=tmp_path)
    assert {row["defaults"] for row in rows(tmp_path / "run/outcomes.csv")} == {"0"}


def test_the_study_guides_example_loads(tmp_path):
    (tmp_path / "patient.py").write_text(page("examples/patient.py"))
    (tmp_path / "study.toml").write_text(blocks("docs/studies.md", "toml")[0])
    assert [c.name for c in load_study(tmp_path / "study.toml").study.conditions] == [
        "balanced",
        "carriers_scarce",
    ]


def test_the_schema_has_not_drifted_from_the_types():
    assert dealhall("schema").stdout == page("docs/protocol.schema.json"), "dealhall schema > that file"


def test_the_protocols_annotated_exchange_is_a_real_one_and_fits_the_schema(tmp_path):
    (tmp_path / "study.toml").write_text(blocks("docs/protocol.md", "toml")[0])
    schema = json.loads(page("docs/protocol.schema.json"))
    steps = re.findall(
        r"\*\*(Agent|Hub)\.\*\*.*?```json\n(.*?)```", page("docs/protocol.md"), flags=re.DOTALL
    )
    assert len(steps) > 6
    with Served(tmp_path / "study.toml") as hub, connect(hub.url("me.carrier", "ws"), proxy=None) as socket:
        seq = 0
        for sender, text in steps:
            frame = json.loads(text.replace("TOKEN", hub.token("me.carrier")))
            jsonschema.validate(frame, {"$defs": schema["$defs"], "$ref": f"#/$defs/{sender}Frame"})
            if sender == "Agent":
                socket.send(json.dumps(frame))
                continue
            heard = json.loads(socket.recv(30))
            if frame["type"] == "update":  # A slow machine may spread the messages over more updates.
                seq += 1
                while len(heard["messages"]) < len(frame["messages"]):
                    heard["messages"] += json.loads(socket.recv(30))["messages"]
                heard["seq"] = seq
                for shown, message in zip(frame["messages"], heard["messages"], strict=True):
                    if "ms" in message and 0 < message["ms"] <= 10_000:
                        message["ms"] = shown["ms"]
            assert heard == frame
        hub.finish()


def test_the_clearinghouse_example_holds():
    (code,) = blocks("docs/freight.md", "python")
    assert "assert" in code
    exec(code, {})


@pytest.mark.parametrize(
    ("name", "words"),
    [
        (
            "docs/studies.md",
            [k for m in (StudyTable, AgentTable, ConditionTable, Settings, Method) for k in m.model_fields],
        ),
        ("docs/freight.md", list(FreightRules.model_fields)),
        ("docs/protocol.md", [*Code, *limits.STATED]),
        ("docs/journal.md", list(Kind)),
    ],
    ids=["studies", "freight", "protocol", "journal"],
)
def test_a_reference_page_names_everything_that_it_covers(name, words):
    assert [word for word in words if not re.search(rf"`\[*{word}\]*`", page(name))] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\((?!http)([^)#]+)", path.read_text())
    assert [target for target in targets if not (path.parent / target).exists()] == []
