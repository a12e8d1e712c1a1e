import json

import pytest

from dealhall.analysis.bundles.masking import Mask
from dealhall.analysis.bundles.views import Viewpoint
from dealhall.journal.block import public_part
from dealhall.journal.store import Journal
from dealhall.journal.study import Entrant, Grants
from dealhall.protocol import REFEREE
from tests.support.commands import dealhall, rows
from tests.support.secretive import CONDITION, GAMES, secret, secretive_run


@pytest.mark.parametrize(("game", "rules"), GAMES)
def test_a_view_is_what_went_over_the_wire_with_the_seats_own_notes(tmp_path, game, rules):
    simulation = secretive_run(tmp_path, game, rules)
    for who in (who for who in simulation.told if who.role != REFEREE):
        sent = {}
        for message in simulation.messages(who):
            if message["type"] == "events":
                sent.setdefault(message["episode"], []).extend(message["events"])
        with Journal(tmp_path) as journal:
            views = [v for v in Viewpoint(journal.header, [who.agent]).of_run(journal) if v.role == who.role]
        assert sent and {view.episode: list(map(public_part, view.events)) for view in views} == sent
        for view in views:
            added = [event for event in view.events if event != public_part(event)]
            assert {event["seat"] for event in added} == {view.seat}
            notes = {event["note"] for event in added if "note" in event}
            assert notes <= {secret("note", view.episode, view.seat)}
            assert view.records[0] == {"kind": "diary", "data": secret("record", view.episode, view.seat)}
        assert any("note" in event for view in views for event in view.events)


def test_replay_and_export_are_held_to_one_agent(tmp_path):
    simulation = secretive_run(tmp_path, "freight", {})
    others = {entrant.name for entrant in simulation.study.agents} - {"newcomer"}
    whole, own = (dealhall("replay", tmp_path, *more).stdout for more in ([], ["--agent", "newcomer"]))
    seat = own.partition(" saw it")[0].split()[-1]
    assert f"{seat} (newcomer)" in own and secret("note", 1, seat) in own
    assert own.count("-of-") == own.count(f"-of-{seat}-") < whole.count("-of-")
    assert 0 < own.count("\nTable ") < whole.count("\nTable ")
    for hidden in (CONDITION, *(f"({name})" for name in others)):
        assert hidden in whole and hidden not in own

    for format in ("parquet", "jsonl", "csv"):
        dealhall("export", tmp_path, "--agent", "newcomer", "--format", format, "--out", tmp_path / "own")
    tables = ("moves", "outcomes", "briefs", "records", "events", "incidents")
    assert {path.name for path in (tmp_path / "own").iterdir()} == {
        "export.json",
        *(f"{t}.csv" for t in tables),
    }
    dealhall("export", tmp_path)
    paid = [r["payoff"] for r in rows(tmp_path / "export-csv/outcomes.csv") if r["agent"] == "newcomer"]
    assert [row["payoff"] for row in rows(tmp_path / "own/outcomes.csv")] == paid
    moves = rows(tmp_path / "own/moves.csv")
    assert {(row["seat"] == row["own_seat"], row["default"] == "") for row in moves} == {
        (True, False),
        (False, True),
    }
    assert all(row["seat"] == row["own_seat"] for row in moves if row["note"] or row["belief"])
    events = [row for row in rows(tmp_path / "own/events.csv") if row["episode"] == "1"]
    assert [int(row["event"]) for row in events] == list(range(1, len(events) + 1))  # No gaps to count.
    assert json.loads(events[0]["data"])["seat"] == seat

    for words, cause in (
        (["export", "--agent", "newcomer", "--out", tmp_path / "export-csv"], "may not be for newcomer"),
        (["export", "--agent", "new"], "no agent 'new'"),
        (["replay", "--agent", ""], "no agent ''"),
        (["replay", "--agent", "newcomer", "--verify"], "whole run"),
        (["replay", "--table", 99], "no table 99"),
    ):
        assert cause in dealhall(words[0], tmp_path, *words[1:], status=2).stderr


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ('File "/home/Ms Lee/class/ann/bot.py", line 3', 'File ".../bot.py", line 3'),
        ("at f (file:///srv/My%20Class/bot.mjs:4:11)", "at f (.../bot.mjs:4:11)"),
        ("No such file: '/home/j.lee/cases/final.toml'", "No such file: '[path]'"),
        ("cwd=/home/lee PATH=/opt/a:/opt/b", "cwd=[path] PATH=[path]"),
        ("in /home/Ms Lee/class /opt/My big class/a.py now", "in [path] .../a.py now"),
        ("key sk-0123456789 mode fast", "key [COURSE_KEY] mode fast"),
        ("3/4 and/or a / b, </p> http://localhost/v1 (x+1)/n", None),
    ],
)
def test_the_hosts_folders_and_keys_are_masked(monkeypatch, written, shown):
    monkeypatch.setenv("COURSE_KEY", "sk-0123456789")
    monkeypatch.setenv("MODE", "fast")
    mask = Mask([Entrant(name="a", role="r", grants=Grants(env=["COURSE_KEY", "MODE", "UNSET"]))])
    assert mask({"said": [written, 1]}) == {"said": [shown or written, 1]}
