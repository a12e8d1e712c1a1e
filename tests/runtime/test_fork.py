"""Forks real runs with the real command."""

import json
import os
import pty
import shutil
import signal
import subprocess
import sys

import pytest

from dealhall.analysis.verify import verify
from dealhall.base.errors import UserError
from dealhall.cli.fork import fork as fork_command
from dealhall.cli.replay import replay as replay_command
from dealhall.cli.run import run as run_command
from dealhall.journal.entries import Kind
from dealhall.journal.header import Header
from dealhall.journal.outcomes import incidents, outcomes
from dealhall.journal.store import FILE, Journal, Writer
from dealhall.journal.study import Entrant
from dealhall.journal.transcript import read_transcript, transcripts
from dealhall.runtime.forks.consent import needs_consent
from tests.support.commands import dealhall, start, until
from tests.support.games import records
from tests.support.model_server import ModelServer, failure
from tests.support.studies import write_study

DIARIST = """
import os, time
from dealhall import Agent

class Diarist(Agent):
    rehearses = False

    def __init__(self, word="old"):
        self.word, self.days = word, 0

    def begin(self, episode):
        self.days += 1
        episode.record("diary", self.word)

    def decide(self, table):
        while os.environ.get("WAIT") and table.turn > 2:
            print("waiting")
            time.sleep(0.02)
        told = sorted({r["data"] for r in table.episode.records}) if self.word != "old" else ""
        seen = f"episode {table.episode.number}, {len(table.their_offers)} offers"
        note = f"{self.word}, day {self.days}, {seen} {told}"
        return table.propose(price=table.limits.clamp(table.facts["lane_price"] * 3), note=note)
"""


def play(folder, agents, **top):
    dealhall("run", write_study(folder, agents, **top), "--out", folder / "run")
    return folder / "run"


def words(run, out, episode, turn, seat, *more):
    return "fork", run, "--episode", episode, "--turn", turn, "--seat", seat, "--out", out, "--trust", *more


def fork(run, out, *more, **options):
    return dealhall(*words(run, out, *more), **{"cwd": run.parent} | options)


def episode(folder, number):
    with Journal(folder) as journal:
        return read_transcript(journal, number)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_sound(folder):
    with Journal(folder) as journal:
        assert verify(journal).finished
        assert not incidents(journal)
        seats = sum(len(transcript.agents) for transcript in transcripts(journal))
        assert len(list(outcomes(journal))) == seats


def rewritten(run, folder, change):
    folder.mkdir()
    with Journal(run) as journal:
        change(header := journal.header.as_stored())
        Writer.create(folder / FILE, Header.model_validate(header), list(journal.of_episodes(range(1, 100))))
    return folder


@pytest.fixture(scope="module")
def freight(tmp_path_factory):
    folder = tmp_path_factory.mktemp("freight")
    (folder / "diarist.py").write_text(DIARIST)
    diarist = {"name": "diarist", "use": "diarist.py:Diarist", "roles": ["carrier"], "env": ["WAIT"]}
    return play(folder, ["r", diarist], episodes=3)


@pytest.fixture(scope="module")
def allocation(tmp_path_factory):
    folder = tmp_path_factory.mktemp("allocation")
    return play(folder, ["careful", "forgetter"], game="allocation", rules={"partner": "shifting"})


@pytest.fixture(scope="module")
def committee(tmp_path_factory):
    size = {"blocks": 2, "episodes": 3}
    conditions = [
        {"name": "formed", "options": {"*": {"trust": "beta"}}, **size},
        {
            "name": "replayed",
            "options": {"*": {"trust": "replay", "guidance": True}},
            "after": "formed",
            **size,
        },
    ]
    agents = [{"name": "general", "copies": 2}, "hard-bargainer"]
    return play(tmp_path_factory.mktemp("committee"), agents, game="committee", conditions=conditions)


@pytest.mark.parametrize(
    ("game", "number", "turn", "seat", "use", "here"),
    [
        ("freight", 5, 3, "diarist", "diarist.py:Diarist", 2),
        ("allocation", 4, 2, "careful", "careful", 2),
        ("committee", 12, 2, "general-2", "general", 3),
    ],
)
def test_the_same_agent_reproduces_the_ending_and_the_original_is_untouched(
    request, tmp_path, game, number, turn, seat, use, here
):
    run = request.getfixturevalue(game)
    before = contents(run)
    said = fork(run, tmp_path, number, turn, seat, "--use", use).stdout
    assert "Nothing is changed" in said and "the same, move for move" in said
    was, now = episode(run, number), episode(tmp_path, here)
    assert (now.events, now.agents) == (was.events, was.agents)
    assert sorted(map(str, now.records)) == sorted(map(str, was.records))
    assert contents(run) == before
    assert_sound(tmp_path)


def test_a_newcomer_is_told_the_history_but_no_records_and_is_not_credited_with_it(freight, tmp_path, capsys):
    said = fork(freight, tmp_path, 5, 4, "diarist", "--option", "word=new").stdout
    assert "is played by diarist [other options] in place of diarist" in said
    now = episode(tmp_path, 2)
    notes = {event["turn"]: event["note"] for event in now.events if "day" in event.get("note", "")}
    assert notes[2].startswith("old")
    assert notes[4] == "new, day 2, episode 5, 2 offers []"
    assert {record["data"] for record in now.records if record["kind"] == "diary"} == {"new"}
    replay_command(tmp_path, 2, verify=True)
    replayed = capsys.readouterr().out
    assert "(diarist then diarist [other options])" in replayed
    assert "All earlier moves are diarist's." in replayed
    with Journal(tmp_path) as journal:
        assert (journal.header.fork.episode, journal.header.fork.original.episode) == (2, 5)
        assert str(freight.parent) not in str(journal.header)
    assert {path.name for path in tmp_path.glob("*.*")} == {FILE, "endings.txt", "endings.json"}


def test_a_say_spends_the_turn_in_allocation_and_a_finished_fork_is_left_alone(allocation, tmp_path):
    seat = episode(allocation, 3).events[3]["seat"]
    said = fork(allocation, tmp_path, 3, 1, seat, "--say", "Take \x1b[2Jall.").stdout
    [move] = [event for event in episode(tmp_path, 1).events if event.get("turn") == 1]
    assert (move["type"], move["seat"], move["text"]) == ("say", seat, "Take \x1b[2Jall.")
    assert "Injected" in move["note"]
    assert "\x1b" not in said and f"| {seat} says" in said
    assert f"| {seat} says" in (tmp_path / "endings.txt").read_text()
    assert_sound(tmp_path)

    journal = (tmp_path / FILE).read_bytes()
    (tmp_path / "endings.json").unlink()
    fork_command(allocation, 3, 1, seat, say="Take \x1b[2Jall.", out=tmp_path)
    assert not json.loads((tmp_path / "endings.json").read_text())["same_moves"]
    with pytest.raises(UserError, match=r"a different fork: its said\.text"):
        fork_command(allocation, 3, 1, seat, say="Other words.", out=tmp_path)
    with pytest.raises(UserError, match="holds a fork"):
        run_command(str(allocation.parent / "study.toml"), out=tmp_path)
    with pytest.raises(UserError, match="is itself a fork"):
        fork_command(tmp_path, 1, 1, seat)
    assert (tmp_path / FILE).read_bytes() == journal


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"episode": 7}, "There is no episode 7"),
        ({"turn": 0}, "has no turn 0. It has turns 1 to"),
        ({"seat": "diarst"}, "Did you mean 'diarist'"),
        ({"seat": "r"}, "'r' holds shipper-1 and carrier-"),
        ({"use": "opt3"}, "There is no agent called 'opt3'"),
        ({"use": "careful"}, "does not play freight"),
        ({"option": ["wrd=1"]}, "has no option 'wrd'"),
        ({"option": ["word"]}, "KEY=VALUE"),
        ({"say": "Hello", "turn": 1}, "does not move in turn 1.*Its turns are 2"),
        ({"say": "Hello", "table": 9}, "does not move at table 9"),
        ({"say": " "}, "is not blank"),
        ({"say": "\udcff"}, "not valid text"),
        ({"table": 1}, "--say"),
        ({"stand_in": ["shipper-1"]}, "SEAT=USE"),
        ({"use": "r", "stand_in": ["diarist=rv"]}, "Two agents are named"),
    ],
)
def test_a_mistake_names_its_cause_and_writes_nothing(freight, tmp_path, given, cause):
    usual = {"episode": 1, "turn": 2, "seat": "diarist", "agents_in": freight.parent}
    with pytest.raises(UserError, match=cause):
        fork_command(freight, out=tmp_path / "fork", **usual | given)
    assert not any(tmp_path.iterdir())


def test_a_fork_goes_neither_into_the_original_nor_into_another_run(freight, allocation):
    for out, cause in ((freight, "untouched"), (freight / "in", "untouched"), (allocation, "no fork")):
        with pytest.raises(UserError, match=cause):
            fork_command(freight, 1, 2, "diarist", use="rv", out=out)


def test_an_agent_whose_file_is_missing_or_changed_is_refused(freight, tmp_path):
    with pytest.raises(UserError, match=r"diarist\.py, which is not in .*--agents-in"):
        fork_command(freight, 1, 1, "shipper-1", agents_in=tmp_path, out=tmp_path / "fork")
    (tmp_path / "diarist.py").write_text(DIARIST + "# Edited.")
    with pytest.raises(UserError, match=r"diarist\.py has changed since the run"):
        fork_command(freight, 1, 1, "shipper-1", agents_in=tmp_path, out=tmp_path / "fork")


def test_an_imported_run_is_neither_forked_nor_played_on(freight, tmp_path):
    origin = {"format": "chat", "file": "talk.csv", "skipped": [], "remarks": []}
    imported = rewritten(freight, tmp_path / "talk", lambda h: h.update(imported=origin))
    with pytest.raises(UserError, match="imported conversations"):
        fork_command(imported, 1, 1, "you")
    with pytest.raises(UserError, match="imported conversations"):
        run_command("freight", out=imported)


def test_a_remote_seat_needs_a_stand_in(allocation, tmp_path):
    run = rewritten(
        allocation, tmp_path / "run", lambda h: h["study"]["agents"][1].update(use=None, remote=True)
    )
    with pytest.raises(UserError, match=r"'forgetter', a remote agent.*--stand-in buyer-\d=USE"):
        fork_command(run, 1, 2, "careful", out=tmp_path / "fork")
    fork(run, tmp_path / "fork", 1, 2, "careful", "--use", "anchorer", "--stand-in", "forgetter=splitter")
    assert set(episode(tmp_path / "fork", 1).agents.values()) == {
        "careful then anchorer",
        "forgetter then splitter",
    }
    assert_sound(tmp_path / "fork")


@pytest.mark.parametrize(("game", "turn", "seat"), [("freight", 1, "shipper-1"), ("committee", 2, None)])
def test_elsewhere_a_say_comes_before_the_seats_own_move(request, tmp_path, game, turn, seat):
    run = request.getfixturevalue(game)
    seat = seat or next(event["seat"] for event in episode(run, 1).events if event.get("turn") == turn)
    fork(run, tmp_path, 1, turn, seat, "--say", "Hear me.", "--table", 1)
    own = [e for e in episode(tmp_path, 1).events if (e.get("turn"), e.get("seat")) == (turn, seat)]
    assert [event.get("text") == "Hear me." for event in own] == [True, *[False] * (len(own) - 1)]
    assert own[1]["table"] == 1 and own[1]["type"] != "say"
    assert_sound(tmp_path)


def test_an_edited_file_can_be_seated_as_a_newcomer(freight, tmp_path):
    (file := tmp_path / "diarist.py").write_text(DIARIST.replace("* 3", "* 1"))
    said = fork(freight, tmp_path / "fork", 2, 2, "diarist", "--use", f"{file}:Diarist", cwd=tmp_path).stdout
    assert "played by diarist [edited]" in said
    with Journal(tmp_path / "fork") as journal:
        assert str(tmp_path) not in str(journal.header)


@pytest.mark.parametrize("answer", [None, "n", "y"], ids=["no terminal", "no", "yes"])
def test_a_command_in_a_strangers_journal_is_shown_and_runs_only_with_consent(allocation, tmp_path, answer):
    command = ["sh", "-c", f"echo RAN '\x1b[2K'; exec {sys.executable} -m dealhall agent careful"]
    run = rewritten(
        allocation, tmp_path / "run", lambda h: h["study"]["agents"][0].update(use=None, command=command)
    )
    typed, terminal = pty.openpty()
    os.write(typed, f"{answer}\n".encode())
    done = dealhall(
        *("fork", run, "--episode", 1, "--turn", 2, "--seat", "forgetter", "--out", tmp_path / "fork"),
        cwd=tmp_path,
        stdin=terminal if answer else subprocess.DEVNULL,
        status=0 if answer == "y" else 2,
    )
    os.close(typed), os.close(terminal)
    assert "runs the command: sh -c 'echo RAN" in done.stderr and "\x1b" not in done.stderr
    assert ["RAN" in log.read_text() for log in tmp_path.glob("fork/logs/*")] == [True] * (answer == "y")


def test_nor_is_a_key_sent_to_an_endpoint_that_only_the_journal_names():
    model, far = Entrant(name="m", role="buyer", use="llm"), {"endpoint": "https://models.example/v1"}
    assert list(needs_consent(model, far, {})) == [
        "calls https://models.example/v1 with the key in your OPENAI_API_KEY"
    ]
    assert not list(needs_consent(model, far, typed=far))


@pytest.mark.process
def test_a_command_agent_is_started_again(tmp_path):
    command = {"name": "bot", "command": [sys.executable, "-m", "dealhall", "agent", "careful"]}
    run = play(tmp_path, ["anchorer", command], game="allocation")
    assert "move for move" in fork(run, tmp_path / "fork", 4, 2, "bot", "--use", "bot").stdout


@pytest.mark.process
def test_a_killed_fork_resumes_with_the_same_command(freight, tmp_path):
    shutil.copy(freight.parent / "diarist.py", tmp_path)
    command = words(freight, tmp_path / "fork", 5, 2, "diarist", "--say", "Once.")
    process = start(*command, cwd=tmp_path, stdout=subprocess.DEVNULL, env=os.environ | {"WAIT": "1"})
    try:
        until((tmp_path / "fork/logs/diarist.carrier.log").exists)
    finally:
        process.send_signal(signal.SIGKILL)
        process.wait()
    dealhall(*command, cwd=tmp_path)
    now = episode(tmp_path / "fork", 2)
    assert [event for event in now.events if event["type"] != "say"] == episode(freight, 5).events
    assert len(now.of_type("say")) == 1
    assert_sound(tmp_path / "fork")
    with Journal(tmp_path / "fork") as journal:
        assert journal.count(Kind.START) == 2


@pytest.mark.process
def test_a_model_is_not_paid_again_for_calls_before_the_fork(tmp_path):
    with ModelServer() as server:
        agents = [server.agent(options={"trust": "freeform"}, roles=["general"]), "hard-bargainer"]
        run = play(tmp_path, agents, game="committee", episodes=3)
    calls = [call for call in records(run, "model_call") if call["episode"] >= 4]
    later = [call["messages"] for call in calls if call["episode"] == 6 and call.get("turn", 2) >= 2]
    assert 0 < len(later) < len(calls)
    with ModelServer() as moved:
        more = 6, 2, "hard-bargainer", "--option", f"llm:endpoint={moved.url}"
        moved.answer = lambda body: failure(401, "No.")
        fork(run, tmp_path / "fork", *more, status=2)
        assert not (tmp_path / "fork").exists()
        moved.answer = lambda body: None
        assert "move for move" in fork(run, tmp_path / "fork", *more).stdout
        assert [body["messages"] for body in moved.asked] == later
    assert_sound(tmp_path / "fork")
