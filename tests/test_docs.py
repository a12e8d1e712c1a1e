"""The manual's examples run, its links lead somewhere, and it names what the code has."""

import json
import os
import re
import shlex
import signal
import sys
import tomllib
from contextlib import chdir
from dataclasses import fields
from pathlib import Path

import jsonschema
import pytest
import typer
from websockets.sync.client import connect

from dealhall.agents.llm.settings import TEMPLATE, option_names
from dealhall.analysis import groups
from dealhall.analysis.experiments.tables import EFFECTS, LEVEL_MEANS, POWER
from dealhall.analysis.files import result_files
from dealhall.analysis.grounding.files import analysis_files
from dealhall.analysis.grounding.games import grounding_of
from dealhall.analysis.grounding.ledger import FATES
from dealhall.analysis.model_usage import COUNTS
from dealhall.analysis.registry import listings
from dealhall.cli import app
from dealhall.games.committee.agents.trust import METHODS
from dealhall.games.duo.analysis.findings import CLAIM_COLUMNS
from dealhall.games.freight.agents.features import NAMES
from dealhall.hosted import data, pay_files, person_episodes
from dealhall.journal.entries import Kind
from dealhall.journal.pay import Pay
from dealhall.journal.people import People, SurveyQuestion
from dealhall.journal.settings import HubSettings, StatisticsSettings
from dealhall.protocol import limits
from dealhall.protocol.errors import Code
from dealhall.protocol.manifest import Manifest
from dealhall.protocol.registry import own_games, short_name
from dealhall.study.file_format import AgentTable, ConditionTable, QuestionTable, StudyTable
from dealhall.study.loading import load_study
from dealhall.training.trainers import TRAINERS
from tests.support.commands import ROOT, dealhall, rows
from tests.support.events import Event
from tests.support.hosting import Served
from tests.support.simulation import Simulation
from tests.support.studies import write_study

MANUAL = sorted(str(path.relative_to(ROOT)) for path in (ROOT / "docs").rglob("*.md"))
PAGES = ["README.md", "CHANGELOG.md", *MANUAL]
STUDY_TABLES = StudyTable, AgentTable, ConditionTable, QuestionTable, HubSettings, StatisticsSettings


def page(name):
    return (ROOT / name).read_text()


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), flags=re.DOTALL)


def follow(name, folder, *, leaving_out=(), shorten=True):
    """Does what a page says, in order: saves its files, runs its commands and Python, and compares output."""
    printed = []
    with chdir(folder):
        for words, language, text in re.findall(r"(?s)(.*?)```(\w+)\n(.*?)```", page(name)):
            if file := re.search(r"(?:Save this as|Replace the contents of) `(\S+)`", words):
                Path(file[1]).write_text(text)
            elif language == "python":
                exec(text, {})
            elif language == "jsonl":
                assert Path(re.search(r"Open `(\S+)`", words)[1]).read_text() == text
            elif language != "text":
                for program, *rest in (shlex.split(line, comments=True) for line in text.splitlines()):
                    if program == "cd":
                        os.chdir(*rest)
                    elif rest[0] not in leaving_out:
                        shorter = ["--blocks", 2] * (shorten and rest[0] in ("run", "benchmark"))
                        printed.append(dealhall(*rest, *shorter).stdout)
    return printed


def plays_cleanly(study):
    run = Simulation(study).run()
    return run.events("match", "settlement", "tally") and not run.events("refused", "defaulted")


def test_the_agent_tutorial_plays_the_starter_and_then_the_readers_strategy(tmp_path):
    follow("docs/start/own-agent.md", tmp_path, leaving_out=("check", "benchmark"))
    for run in ("first", "second"):
        own = [row for row in rows(tmp_path / f"mybot/runs/{run}/summary.csv") if row["agent"] == "mybot"]
        conduct = [(float(row["match_rate"]) > 0, row["refused"], row["failed"]) for row in own]
        assert conduct == [(True, "0", "0")] * 2


@pytest.mark.process
def test_the_agent_tutorials_strategy_is_checked_and_ranked(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    assert "opt2" in follow("docs/start/own-agent.md", tmp_path, leaving_out=("run", "replay"))[-1]


@pytest.mark.process
def test_the_event_tutorial_seats_two_people_in_both_roles_and_ends_on_ctrl_c(tmp_path):
    study = blocks("docs/start/live-event.md", "toml")[0]
    quicker = study.replace("floor_seconds = 60", "floor_seconds = 2, break_seconds = 0")
    (tmp_path / "class.toml").write_text(quicker)
    with Event(tmp_path / "class.toml") as event:
        people = [event.person(name) for name in ("Ana", "Bo")]
        event.act("start")
        event.played_out()
        event.process.send_signal(signal.SIGINT)
        assert event.process.wait(120) == 0, event.output
    for person in people:
        assert {brief["role"] for brief in person.heard("brief")} == {"shipper", "carrier"}
    assert [row["name"] for row in rows(event.folder / "private/people.csv")] == ["Ana", "Bo"]
    assert json.loads((event.folder / "run.json").read_text())["finished"]


@pytest.mark.full_size
def test_the_transcripts_tutorial_reads_the_deals_that_it_shows_and_finds_broken_agreements(tmp_path):
    printed = follow("docs/start/transcripts.md", tmp_path, leaving_out=("view",))
    assert all(words in printed[1] for words in ("2 of 3", "2 findings", "broken_final_offer"))
    assert "broken_agreement" in printed[-1]


def test_the_guide_to_cases_writes_and_solves_its_cases(tmp_path):
    assert follow("docs/guides/cases.md", tmp_path, leaving_out=("run",))[-1].startswith("supply: 136 deals")


@pytest.mark.process
def test_the_bargain_games_example_plays_its_spreadsheet(tmp_path):
    assert follow("docs/games/bargain.md", tmp_path)[0].startswith("offer: 4 deals")
    own = [row for row in rows(next(tmp_path.glob("runs/*/outcomes.csv"))) if row["agent"] == "Firm"]
    assert {(row["role"], row["defaults"]) for row in own} == {("Candidate", "0"), ("Recruiter", "0")}


@pytest.mark.full_size
def test_the_guide_to_studies_runs_from_the_terminal_and_from_python(tmp_path):
    follow("docs/guides/studies.md", tmp_path)
    assert len(list(tmp_path.glob("runs/*/report.html"))) == 2


@pytest.mark.full_size
def test_the_guide_to_analysis_replays_exports_and_forks(tmp_path):
    follow("docs/guides/analysis.md", tmp_path)
    assert (tmp_path / "runs/talk/export-parquet/moves.parquet").exists()
    assert {"same_results", "same_moves"} <= set(
        json.loads((tmp_path / "runs/what-if/endings.json").read_text())
    )


@pytest.mark.process
def test_the_guide_to_competitions_grades_a_class_and_hands_back_its_bundles(tmp_path):
    follow("docs/guides/competitions.md", tmp_path)
    grades = {row["agent"]: row for row in rows(tmp_path / "runs/class/grades.csv")}
    assert [name for name, row in grades.items() if row["status"] != "played"] == ["Cy"]
    assert len(grades) == 4 and grades["Cy"]["reason"] in page("docs/guides/competitions.md")
    assert len(list(tmp_path.glob("runs/class/bundles/*.zip"))) == 3


def test_the_guide_to_experiments_plays_its_pilot_and_gets_the_figures_that_it_shows(tmp_path):
    name = "docs/guides/experiments.md"
    printed = " ".join(" ".join(follow(name, tmp_path, shorten=False)).split())
    for shown in blocks(name, "text"):
        assert " ".join(shown.split()) in printed


@pytest.mark.full_size
def test_the_guide_to_a_paper_writes_latex_and_reads_deals(tmp_path):
    assert "summary.tex" in follow("docs/guides/paper.md", tmp_path)[-1]


def test_the_readmes_agent_is_the_example():
    assert blocks("README.md", "python") == [page("examples/patient.py")]
    assert {agent.name for agent in load_study(ROOT / "examples/patient.toml").study.agents} >= {"patient"}


@pytest.mark.parametrize(
    ("name", "agent", "rival", "study"),
    [
        ("README.md", "Patient", "r", {}),
        ("docs/guides/agents.md", "Conceder", "r", {}),
        ("docs/games/allocation.md", "Obliging", "careful", {"game": "allocation"}),
        (
            "docs/games/allocation.md",
            "Obliging",
            "careful",
            {"game": "allocation", "rules": {"readback": True}},
        ),
    ],
)
def test_an_example_agent_plays_with_no_move_refused(tmp_path, name, agent, rival, study):
    (tmp_path / f"{agent}.py").write_text(blocks(name, "python")[0])
    assert plays_cleanly(write_study(tmp_path, [{"use": f"{tmp_path}/{agent}.py:{agent}"}, rival], **study))


@pytest.mark.full_size
def test_the_committees_example_plays_in_its_study(tmp_path):
    (tmp_path / "voter.py").write_text(blocks("docs/games/committee.md", "python")[0])
    (tmp_path / "study.toml").write_text(blocks("docs/games/committee.md", "toml")[0])
    dealhall("run", "study.toml", "--blocks", 1, "--out", "run", cwd=tmp_path)
    assert {row["defaults"] for row in rows(tmp_path / "run/outcomes.csv")} == {"0"}


@pytest.mark.parametrize(
    ("game", "language", "words"),
    [("committee", "yaml", "of 2 deals, 1 reach"), ("allocation", "json", "joint 18")],
)
def test_an_example_scenario_is_solved(tmp_path, game, language, words):
    (tmp_path / f"one.{language}").write_text(blocks(f"docs/games/{game}.md", language)[0])
    assert words in dealhall("solve", tmp_path / f"one.{language}").stdout


def test_the_model_guides_studies_load_and_the_references_template_is_the_default():
    studies = [load_study(tomllib.loads(text)).study for text in blocks("docs/guides/models.md", "toml")]
    assert [len(study.agents) for study in studies] == [2, 2]
    assert blocks("docs/reference/llm.md", "text") == [TEMPLATE + "\n"]


def test_the_studies_for_a_class_and_for_paid_participants_load():
    guides = (blocks(f"docs/guides/{name}.md", "toml")[0] for name in ("events", "paid-study"))
    pairs, study = (load_study(tomllib.loads(text)).study for text in guides)
    assert pairs.conditions[0].seats == {"Buyer": 1, "Seller": 1}
    assert [(condition.blocks, condition.episodes) for condition in study.conditions] == [(1, 4)] * 2
    assert len(study.people.survey) == 1


def test_the_guide_to_adding_a_game_quotes_the_example():
    assert blocks("docs/guides/adding-a-game.md", "python")[0] in page(
        "examples/ultimatum/ultimatum/manifest.py"
    )
    assert blocks("docs/guides/adding-a-game.md", "toml")[0] in page("examples/ultimatum/pyproject.toml")


@pytest.mark.parametrize("name", ["docs/games/freight.md", "docs/reference/reading.md"])
def test_an_example_with_an_assertion_holds(name):
    (code,) = blocks(name, "python")
    assert "assert" in code
    exec(code, {})


def test_the_schema_has_not_drifted_from_the_types():
    assert dealhall("schema").stdout == page("docs/protocol.schema.json"), "dealhall schema > that file"


def singly(messages):
    """With one event in each message."""
    return [m | {"events": [e]} if e else m for m in messages for e in m.get("events", [None])]


@pytest.mark.process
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
            if frame["type"] == "update":  # A slow machine may spread the events over more updates.
                seq += 1
                frame["messages"], heard["messages"] = singly(frame["messages"]), singly(heard["messages"])
                while len(heard["messages"]) < len(frame["messages"]):
                    heard["messages"] += singly(json.loads(socket.recv(30))["messages"])
                heard["seq"] = seq
                for shown, message in zip(frame["messages"], heard["messages"], strict=True):
                    if "ms" in message and 0 < message["ms"] <= 10_000:
                        message["ms"] = shown["ms"]
            assert heard == frame
        hub.finish()


def unnamed(name, words):
    text = "".join(map(page, name.split()))
    return [word for word in words if not re.search(rf"`\[*(\w+\.)?{word}(\]*`| = )", text)]


@pytest.mark.parametrize("game", own_games())
def test_the_manual_names_a_games_rules_agents_measures_findings_files_and_studies(game):
    manifest = own_games()[game]
    words = [*manifest.load(manifest.rules).rules_type.model_fields, *map(short_name, manifest.agents)]
    if manifest.measures:
        words += [*(measures := manifest.load(manifest.measures)).shares, *measures.means]
    assert unnamed(f"docs/games/{game}.md", words) == []
    assert unnamed("docs/reference/findings.md", [*grounding_of(game).meanings, *analysis_files(game)]) == []
    assert unnamed("docs/reference/result-files.md", result_files(game)) == []
    studies = (manifest.folder / manifest.studies).glob("*.toml")
    assert unnamed("docs/guides/studies.md", [path.stem for path in studies]) == []


COVERED = {
    "docs/reference/study-file.md": [key for table in STUDY_TABLES for key in table.model_fields],
    " ".join(f"docs/reference/{name}.md" for name in ("people", "joining", "stand-ins", "pay")): [
        *People.model_fields,
        *SurveyQuestion.model_fields,
    ],
    "docs/reference/people-data.md": [
        *data.COLUMNS,
        *person_episodes.PERSON_EPISODES.columns,
        *groups.COLUMNS,
    ],
    "docs/reference/effects.md": [*EFFECTS.columns, *LEVEL_MEANS.columns, *POWER.columns],
    "docs/reference/pay.md": [*Pay.model_fields, *pay_files.COLUMNS],
    "docs/reference/llm.md": [*option_names(), *COUNTS],
    "docs/reference/findings.md": FATES,
    "docs/reference/result-files.md docs/reference/agent-page.md": [
        word
        for name, one in listings("talk", private=True).items()
        if not one.is_file
        for word in (name, *one.table.columns)
    ],
    "docs/reference/journal.md": list(Kind),
    "docs/reference/game-parts.md": [part.name for part in fields(Manifest)][3:],  # The optional ones.
    "docs/reference/architecture.md": [path.parent.name for path in ROOT.glob("dealhall/*/__init__.py")],
    "docs/games/committee.md": METHODS,
    "docs/games/duo.md": CLAIM_COLUMNS,
    "docs/guides/training.md": [*NAMES, *TRAINERS],
    "docs/protocol.md": [*Code, *limits.STATED],
}


@pytest.mark.parametrize("name", COVERED)
def test_a_page_names_everything_that_it_covers(name):
    assert unnamed(name, COVERED[name]) == []


def test_every_command_is_shown_and_every_option_that_is_shown_exists():
    commands = typer.main.get_command(app).commands
    options = {name: {o for one in command.params for o in one.opts} for name, command in commands.items()}
    code = [line for name in PAGES for block in blocks(name, "sh") for line in block.splitlines()]
    code += [span for name in PAGES for span in re.findall(r"`(dealhall [^`\n]+)`", page(name))]
    shown = [found.groups() for line in code if (found := re.match(r"dealhall ([a-z]+)(.*)", line))]
    assert {name for name, _ in shown} == set(commands)
    assert [(n, o) for n, rest in shown for o in re.findall(r"--[\w-]+", rest) if o not in options[n]] == []


def links(name):
    """The file and the anchor of each link within the repository."""
    for target in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', page(name)):
        file, _, anchor = target.partition("#")
        yield (ROOT / name).parent.joinpath(file).resolve() if file else ROOT / name, anchor


def anchors(path):
    """As GitHub makes them from headings."""
    headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"(?s)```.*?```", "", path.read_text()))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_to_a_file_and_a_heading(name):
    assert [(f, a) for f, a in links(name) if not f.exists() or (a and a not in anchors(f))] == []


def test_the_index_lists_every_page():
    listed = {file for file, _ in links("docs/README.md")}
    assert [name for name in MANUAL if ROOT / name not in listed] == ["docs/README.md"]
