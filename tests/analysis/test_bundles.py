import csv
import html
import io
import json
import os
import re
import sqlite3
import zipfile
from contextlib import closing
from types import SimpleNamespace

import pytest

from dealhall.analysis.bundles.names import file_stems
from dealhall.journal.packing import unpack
from dealhall.journal.store import FILE, Journal, Writer
from dealhall.journal.transcript import transcripts
from dealhall.protocol import REFEREE
from tests.support.commands import dealhall, rows
from tests.support.secretive import CONDITION, GAMES, SEED, TITLE, secret, secretive_run
from tests.support.simulation import Simulation
from tests.support.studies import header_of, write_study


def unpacked(path):
    with zipfile.ZipFile(path) as bundle:
        return {name.partition("/")[2]: bundle.read(name).decode() for name in bundle.namelist()}


def every_byte(path):
    """Its name, its bytes as they are, and each file's name and text."""
    files = unpacked(path)
    return "\n".join([path.name, path.read_bytes().decode("latin-1"), *files, *files.values()])


def whole_run(folder):
    with closing(sqlite3.connect(folder / "journal.db")) as db:
        bodies = [unpack(body)[0] for (body,) in db.execute("select body from entries")]
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".zip")
    return "\n".join([json.dumps(bodies), *(path.read_bytes().decode(errors="replace") for path in files)])


def found(secrets, text):
    return {one for one in secrets if one in text or html.escape(one) in text}


@pytest.mark.parametrize(("game", "rules"), GAMES)
def test_in_every_game_a_bundle_has_its_own_seats_secrets_and_no_others(tmp_path, game, rules):
    study = secretive_run(tmp_path, game, rules).study
    whole, planted = whole_run(tmp_path), {}
    with Journal(tmp_path) as journal:
        for episode in transcripts(journal):
            for brief in episode.of_type("brief"):
                written = (
                    secret(kind, episode.number, brief["seat"]) for kind in ("note", "record", "error")
                )
                own = planted.setdefault(episode.agents[brief["seat"]], set())
                own |= found(written, whole) | {f'"seed": {brief["seed"]},'}
                own |= {json.dumps(brief["facts"])} if brief["facts"] else set()
    hosts = {str(SEED), CONDITION, TITLE, *(str(one.seed) for one in study.conditions)}
    hosts |= {f'"seat": "{REFEREE}"'} if game == "duo" else set()
    hosts |= {'"type": "truth"'} if game in ("allocation", "committee") else set()
    assert found(hosts, whole) == hosts

    dealhall("bundle", tmp_path, *(word for name in planted for word in ("--agent", name)))
    for name, own in planted.items():
        text = every_byte(path := tmp_path / "bundles" / f"{name}.zip")
        assert {"note", "record", "error"} <= {one.partition("-of-")[0] for one in own}
        assert found(hosts.union(*planted.values()), text) == own
        games = "\n".join(text for file, text in unpacked(path).items() if file.startswith("games/"))
        assert found((f"({other})" for other in planted), games) == {f"({name})"}


CASE = """\
issue,option,Buyer,Seller
Delivery,soon,30,0
,late,0,{points}
Warranty,short,0,25
,long,10,0
"""
ENTRY = """
import json, os
from dealhall import Agent

class Bot(Agent):
    def __init__(self, hint): pass

    def observe(self, event, episode):
        print("saw", json.dumps([episode.number, event]))

    def begin(self, episode):
        print("log-{mark}", os.getcwd(), __file__, os.environ["COURSE_KEY"])
        episode.record("diary", "record-{mark}")

    def decide(self, table):
        if table.turn > 2:
            open(os.path.abspath("error-{mark}.py"))  # code-{mark}
        return table.propose(Delivery="soon", Warranty="long", note="note-{mark}")
"""


@pytest.mark.process
def test_confined_entrants_get_what_they_saw_and_nothing_of_each_other_or_the_host(tmp_path):
    (entries := (course := tmp_path / "Private course") / "entries").mkdir(parents=True)
    marks = {"ann": "q1", "ann-1": "q2", "ann.Buyer": "q3"}  # Each begins as another's name or log does.
    for name, mark in marks.items():
        (entries / f"{name}.py").write_text(ENTRY.format(mark=mark))
    (entries / "broken.py").write_text("from dealhall import Agent\ndef reason_q4(:\n")
    (course / "twin.py").write_text(ENTRY.format(mark="q5"))
    (course / "hidden-final.csv").write_text(CASE.format(points=10))
    (course / "hidden-spare.csv").write_text(CASE.format(points=7654321))
    grants = {"env": ["COURSE_KEY"], "options": {"hint": "option-q0"}}
    twins = {"name": "twin", "use": "twin.py:Bot", "copies": 2, "owner": "owner-q0", "roles": ["Buyer"]}
    field = [*marks, "twin"]
    conditions = [
        {
            "rules": {"scenarios": "hidden-final.csv"},
            "blocks": 1,
            "agents": {"Buyer": field, "Seller": ["ann", "linear"]},
        },
        {
            "rules": {"scenarios": "hidden-spare.csv"},
            "blocks": 1,
            "agents": {"Buyer": ["ann"], "Seller": ["linear"]},
        },
    ]
    agents = [{"entries": "entries", **grants}, twins | grants, "linear"]
    top = {"game": "bargain", "seed": SEED, "title": TITLE, "rules": {"turns": 2}, "conditions": conditions}
    environment, run = os.environ | {"COURSE_KEY": "key-q0-123456"}, course / "run"
    dealhall("run", write_study(course, agents, **top), "--out", run, env=environment)
    dealhall("bundle", run, env=environment)

    marks |= {"twin-1": "q5", "twin-2": "q5"}
    planted = {
        name: {f"{kind}-{mark}" for kind in ("log", "record", "note", "error", "code")}
        for name, mark in marks.items()
    }
    planted["broken"] = {"broken.py"}
    hosts = {
        str(SEED),
        TITLE,
        "Private course",
        "course/",
        tmp_path.name,
        "hidden-final",
        "hidden-spare",
        "7654321",
    }
    hosts |= {"option-q0", "owner-q0", "key-q0"}
    secrets = hosts.union(*planted.values())
    assert found(secrets, whole_run(run)) == secrets
    paths = {path.stem: path for path in (run / "bundles").iterdir()}
    assert {name: found(secrets, every_byte(path)) for name, path in paths.items()} == planted
    assert list(unpacked(paths["broken"])) == ["README.txt"]

    outcomes, overall = rows(run / "outcomes.csv"), {row["agent"]: row for row in rows(run / "overall.csv")}
    for name in marks:
        files = unpacked(paths[name])
        played = {row["episode"] for row in outcomes if row["agent"] == name}
        assert {file for file in files if file.startswith("games/")} == {f"games/{n}.txt" for n in played}
        (row,) = csv.DictReader(io.StringIO(files["results/overall.csv"]))
        assert {"agent", "score", "rank"} <= set(row) and row.items() <= overall[name].items()
        logs = "".join(text for file, text in files.items() if file.startswith("logs/"))
        saw = [json.loads(line[4:]) for line in logs.splitlines() if line.startswith("saw ")]
        for game in map(json.loads, files["data/games.jsonl"].splitlines()):
            own = ("note", "belief", "default", "reason")
            received, kept = (
                [{key: value for key, value in event.items() if key not in own} for event in events]
                for events in (
                    [event for number, event in saw if number == game["episode"]],
                    game["events"][1:],
                )
            )
            assert received == kept != []


def test_the_page_quotes_an_entrants_error_without_the_hosts_folder(tmp_path):
    (tmp_path / "lost.py").write_text(
        "from dealhall import Agent\nclass Lost(Agent):\n    def decide(self, table): open(__file__ + '.txt')"
    )
    agents = [{"name": "lost", "use": f"{tmp_path}/lost.py:Lost", "roles": ["carrier"]}, "r"]
    simulation = Simulation(write_study(tmp_path, agents, blocks=12, episodes=1)).run()
    Writer.create(tmp_path / FILE, header_of(simulation.study), simulation.entries)
    dealhall("bundle", tmp_path)
    files = unpacked(tmp_path / "bundles/lost.zip")
    assert "FileNotFoundError" in files["page.html"] and str(tmp_path) in whole_run(tmp_path)
    assert tmp_path.name not in every_byte(tmp_path / "bundles/lost.zip")
    links = set(re.findall(r'href="(games/[^"]*)"', files["page.html"]))
    assert links and links <= set(files)


def test_a_files_name_keeps_the_letters_of_any_script_and_is_safe_and_its_own():
    plain = {"李明": "李明", "Ana Garci\u0301a": "Ana_García", "हिन्दी": "हिन्दी", "eve.v2": "eve.v2"}
    plain |= {"../a:b\u202e.": "_._a_b__", "Nul.x": "_Nul.x", "明" * 99: "明" * 40}
    entrants = [SimpleNamespace(name=name) for name in (*plain, "Bo Li")]
    stems = file_stems(SimpleNamespace(agents=entrants, left_out=[SimpleNamespace(name="bo_li")]))
    assert {name: stems[name] for name in plain} == plain
    assert re.fullmatch(r"Bo_Li-(\w{6}) bo_li-(?!\1)\w{6}", f"{stems['Bo Li']} {stems['bo_li']}")


def test_a_bundle_is_refused_where_it_would_be_empty_or_unsafe(tmp_path):
    secretive_run(tmp_path, "freight", {})
    assert "no entrants" in dealhall("bundle", tmp_path, status=2).stderr
    assert "no agent 'newcome'" in dealhall("bundle", tmp_path, "--agent", "newcome", status=2).stderr
    words = "bundle", tmp_path, "--agent", "newcomer"
    assert "Cannot write" in dealhall(*words, "--out", tmp_path / "study.toml", status=2).stderr
    with closing(sqlite3.connect(tmp_path / "journal.db")) as db, db:
        db.execute("delete from entries where kind = 'finish'")
    assert "unfinished" in dealhall(*words, status=2).stderr
    assert not (tmp_path / "bundles").exists()
