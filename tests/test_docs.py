"""The examples in the docs run, and the docs name what the code has."""

import json
import re

import jsonschema
import pytest
from websockets.sync.client import connect

from dealhall.agents.llm.settings import TEMPLATE, ModelSettings
from dealhall.agents.loading import load_agent
from dealhall.analysis.files import ANALYSED, CLAIMS, RESULT_FILES
from dealhall.analysis.grounding.case import KINDS
from dealhall.analysis.grounding.ledger import FATES
from dealhall.analysis.model_usage import COUNTS
from dealhall.analysis.tables import COLUMNS
from dealhall.games.allocation.analysis.measures import AllocationResults
from dealhall.games.allocation.rules.settings import AllocationRules
from dealhall.games.committee.agents.trust import METHODS
from dealhall.games.committee.analysis.measures import CommitteeResults
from dealhall.games.committee.rules.settings import CommitteeRules
from dealhall.games.duo.analysis.findings import CLAIM_COLUMNS
from dealhall.games.duo.analysis.measures import DuoResults
from dealhall.games.freight.agents.features import NAMES
from dealhall.games.freight.rules.settings import FreightRules
from dealhall.hosted import data
from dealhall.journal.entries import Kind
from dealhall.journal.people import People, SurveyQuestion
from dealhall.journal.settings import HubSettings, StatisticsSettings
from dealhall.protocol import limits
from dealhall.protocol.errors import Code
from dealhall.protocol.registry import built_in_agents, built_in_studies
from dealhall.study.file_format import AgentTable, ConditionTable, QuestionTable, StudyTable
from dealhall.study.loading import load_study
from dealhall.training.trainers import TRAINERS
from tests.support.commands import ROOT, dealhall, rows
from tests.support.hosting import Served
from tests.support.simulation import Simulation
from tests.support.studies import write_study

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TABLES = StudyTable, AgentTable, ConditionTable, QuestionTable, HubSettings, StatisticsSettings


def page(name):
    return (ROOT / name).read_text()


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), flags=re.DOTALL)


def agents_of(game):
    return [name for name in built_in_agents() if game in load_agent(name).games]


def own_words(rules, results):
    return [*rules.model_fields, *results.shares, *results.means]


def test_the_allocation_guides_example_plays_with_and_without_a_readback(tmp_path):
    (tmp_path / "obliging.py").write_text(blocks("docs/games/allocation.md", "python")[0])
    conditions = [
        {"name": str(on), "blocks": 2, "episodes": 2, "rules": {"readback": on}} for on in (False, True)
    ]
    study = write_study(
        tmp_path, [{"use": "obliging.py:Obliging"}, "careful"], game="allocation", conditions=conditions
    )
    dealhall("run", study, "--out", tmp_path / "run")
    assert {(row["matched"], row["defaults"]) for row in rows(tmp_path / "run/outcomes.csv")} == {("1", "0")}
    assert "1" in {row["agreed"] for row in rows(tmp_path / "run/episodes.csv")}


def test_the_committee_guides_example_plays_and_both_guides_scenarios_solve(tmp_path):
    (tmp_path / "voter.py").write_text(blocks("docs/games/committee.md", "python")[0])
    (tmp_path / "study.toml").write_text(blocks("docs/games/committee.md", "toml")[0])
    dealhall("run", "study.toml", "--blocks", 1, "--out", "run", cwd=tmp_path)
    assert {row["defaults"] for row in rows(tmp_path / "run/outcomes.csv")} == {"0"}
    for name, language, words in (
        ("committee", "yaml", "of 2 deals, 1 reach"),
        ("allocation", "json", "joint 18"),
    ):
        (tmp_path / f"one.{language}").write_text(blocks(f"docs/games/{name}.md", language)[0])
        assert words in dealhall("solve", tmp_path / f"one.{language}").stdout


def test_the_model_guides_studies_load_and_its_template_is_the_default(tmp_path):
    for text in blocks("docs/guides/models.md", "toml"):
        (tmp_path / "study.toml").write_text(text)
        assert len(load_study(tmp_path / "study.toml").study.agents) == 2
    assert blocks("docs/guides/models.md", "text") == [TEMPLATE + "\n"]


def test_the_readmes_agent_is_the_example_and_it_plays(tmp_path):
    assert blocks("README.md", "python") == [page("examples/patient.py")]
    dealhall("run", "examples/patient.toml", "--blocks", 2, "--out", tmp_path, cwd=ROOT)
    own = [row for row in rows(tmp_path / "summary.csv") if row["agent"] == "patient"]
    assert [(int(row["moves"]) > 0, row["refused"], row["failed"]) for row in own] == [(True, "0", "0")] * 2


def test_the_agent_guides_example_plays(tmp_path):
    (tmp_path / "stepper.py").write_text(blocks("docs/guides/agents.md", "python")[0])
    (tmp_path / "study.toml").write_text(blocks("docs/guides/agents.md", "toml")[0])
    dealhall("run", "study.toml", "--blocks", 2, "--out", "run", cwd=tmp_path)
    assert {row["defaults"] for row in rows(tmp_path / "run/outcomes.csv")} == {"0"}


def test_the_agent_guides_numpy_example_plays(tmp_path):
    (tmp_path / "conceder.py").write_text(blocks("docs/guides/agents.md", "python")[1])
    run = Simulation(write_study(tmp_path, [{"use": f"{tmp_path}/conceder.py:Conceder"}, "r"])).run()
    assert run.events("match") and not run.events("refused", "defaulted")


def test_the_study_guides_example_loads(tmp_path):
    (tmp_path / "patient.py").write_text(page("examples/patient.py"))
    (tmp_path / "study.toml").write_text(blocks("docs/reference/study-file.md", "toml")[0])
    assert [c.name for c in load_study(tmp_path / "study.toml").study.conditions] == [
        "balanced",
        "carriers_scarce",
    ]


def test_the_event_guides_example_loads(tmp_path):
    (tmp_path / "study.toml").write_text(blocks("docs/guides/events.md", "toml")[0])
    study = load_study(tmp_path / "study.toml").study
    assert [(c.blocks, c.episodes) for c in study.conditions] == [(1, 4)] * 2 and len(
        study.people.survey
    ) == 1


def test_the_data_frames_example_runs(allocation_run, capsys):
    exec(blocks("docs/reference/exports.md", "python")[0].replace("runs/first", str(allocation_run)), {})
    assert capsys.readouterr().out.count("shape:") == 4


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
    (code,) = blocks("docs/games/freight.md", "python")
    assert "assert" in code
    exec(code, {})


@pytest.mark.parametrize(
    ("name", "words"),
    [
        (
            "docs/reference/study-file.md",
            [*built_in_studies(), *(key for table in TABLES for key in table.model_fields)],
        ),
        ("docs/reference/people.md", [*People.model_fields, *SurveyQuestion.model_fields, *data.COLUMNS]),
        ("docs/games/freight.md", [*FreightRules.model_fields, *agents_of("freight")]),
        (
            "docs/games/allocation.md",
            [*own_words(AllocationRules, AllocationResults), *agents_of("allocation")],
        ),
        (
            "docs/games/committee.md",
            [*own_words(CommitteeRules, CommitteeResults), *agents_of("committee"), *METHODS],
        ),
        ("docs/guides/models.md", [*ModelSettings.model_fields, *COUNTS]),
        ("docs/reference/findings.md", [*KINDS, *FATES, *ANALYSED, CLAIMS]),
        ("docs/results/duo.md", [*DuoResults.shares, *DuoResults.means, *CLAIM_COLUMNS]),
        (
            "docs/reference/exports.md",
            [*COLUMNS, *(column for table in COLUMNS.values() for column in table)],
        ),
        ("docs/guides/training.md", [*NAMES, *TRAINERS]),
        ("docs/reference/result-files.md", list(RESULT_FILES)),
        ("docs/protocol.md", [*Code, *limits.STATED]),
        ("docs/reference/journal.md", list(Kind)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_reference_page_names_everything_that_it_covers(name, words):
    assert [word for word in words if not re.search(rf"`\[*{word}\]*`", page(name))] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\((?!http)([^)#]+)", path.read_text())
    assert [target for target in targets if not (path.parent / target).exists()] == []
