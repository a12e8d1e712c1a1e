"""`dealhall withdraw`, on real events."""

import json
import shutil
import sqlite3
import zipfile
import zlib
from contextlib import closing
from dataclasses import asdict
from types import SimpleNamespace

import pytest

from dealhall.analysis.grounding.conduct import broken_agreements
from dealhall.analysis.grounding.episode import Episode
from dealhall.analysis.grounding.examination import examine
from dealhall.analysis.verify import verify
from dealhall.base.errors import UserError
from dealhall.hosted.withdrawal.copy import withdraw
from dealhall.hosted.withdrawal.quotes import GONE, Quotes
from dealhall.hosted.withdrawal.redaction import Redaction
from dealhall.journal.entries import Entry, Kind
from dealhall.journal.plan import Place, Plan
from dealhall.journal.store import Journal
from dealhall.journal.transcript import WITHDRAWN, Narrator, Transcript, transcripts
from dealhall.protocol.games import public_half
from dealhall.protocol.model_records import BILLED_RECORDS
from tests.support.commands import dealhall, rows, until
from tests.support.events import Event
from tests.support.model_server import ModelServer, sensible
from tests.support.studies import write_study

PEOPLE = {"name": "people", "human": True}
HUB = {"floor_seconds": 600, "move_seconds": 600, "break_seconds": 0}
SAID = 'My aunt in "Zanzibar" keeps\nnine marmots'
SECRETS = ("Zanzibar", "marmots", "Philippa", "Quist", "PID-7731", "gooseberry")


def held(folder, *secrets):
    """Those of the secrets that are anywhere in a folder."""
    data = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    with closing(sqlite3.connect(f"{(folder / 'journal.db').as_uri()}?mode=ro", uri=True)) as db:
        data += b"".join(zlib.decompress(body) for (body,) in db.execute("select body from entries"))
    return {secret for secret in secrets or SECRETS if secret.encode() in data}


def entries(folder):
    with Journal(folder) as journal:
        return list(journal.of_episodes(range(10**6)))


def verified(folder):
    with Journal(folder) as journal:
        return verify(journal)


def philippa(event, **more):
    person = event.person("Philippa Quist", participant="PID-7731", **more)
    person.says = SAID
    return person


@pytest.fixture(scope="module")
def committee(tmp_path_factory):
    """A closed event in which a model parrots person 1, and person 2 has the participant id 1."""
    home = tmp_path_factory.mktemp("committee")

    def parrot(body):
        heard = "marmots" in json.dumps(body)
        return json.dumps(json.loads(sensible(body)) | ({"text": f"You said: {SAID}"} if heard else {}))

    with ModelServer(parrot) as model:
        agents = [PEOPLE | {"copies": 2, "roles": ["general"]}, model.agent(roles=["general"])]
        conditions = [{"seats": {"general": 3}, "rules": {"quorum": 3}, "blocks": 1, "episodes": 1}]
        people = {"survey": [{"name": "why", "question": "Why?"}]}
        study = write_study(home, agents, game="committee", hub=HUB, people=people, conditions=conditions)
        with Event(study) as event:
            her, bob = philippa(event), event.person("Bob", participant="1")
            bob.says = "ok, my own words stay"
            event.act("announce", text="Thanks, philippa! Carry on.")
            event.act("start")
            event.played_out()
            for person, why in ((her, "gooseberry"), (bob, "I liked Philippa Quist")):
                event.call("/api/survey", {"answers": {"why": why}}, person.token)
            with event.fetch("/api/host/data", token=event.host_token) as response:
                (home / "data.zip").write_bytes(response.read())
            found = SimpleNamespace(folder=event.folder, zip=home / "data.zip", code=her.me()["code"])
            found.keys = (found.code, her.token, bob.token, event.host_token)
            event.close_down()
    return found


@pytest.mark.process
def test_the_copy_holds_nothing_of_theirs_and_the_results_stand(committee, tmp_path):
    original, copy = committee.folder, tmp_path / "copy"
    before = {path: path.read_bytes() for path in original.rglob("*") if path.is_file()}
    said = dealhall("withdraw", original, committee.code.lower(), "--out", copy).stdout
    assert "without person 1" in said and "prompts of models" in said and "Delete it" in said
    assert before == {path: path.read_bytes() for path in original.rglob("*") if path.is_file()}
    assert held(original, *SECRETS, *committee.keys) == {*SECRETS, *committee.keys}
    assert held(copy, *SECRETS, "philippa", *committee.keys) == set()
    kept = ("ok, my own words stay", f"You said: {GONE}", f"Thanks, {GONE}! Carry on.", f"I liked {GONE}")
    assert held(copy, *kept) == set(kept)
    assert verified(copy) == verified(original)
    for name in ("outcomes.csv", "summary.csv", "models.csv"):
        assert rows(copy / name) == rows(original / name)
    assert [(e.kind, e.time) for e in entries(copy)] == [(e.kind, e.time) for e in entries(original)]
    assert [row["name"] for row in rows(copy / "private/people.csv")] == ["Bob"]
    with Journal(copy) as journal:
        assert [episode.worded for episode, _ in examine(journal)] == [[]]


@pytest.mark.process
def test_a_download_works_and_so_does_the_copy_of_one(committee, tmp_path):
    with zipfile.ZipFile(committee.zip) as archive:
        archive.extractall(tmp_path / "download")
    withdraw(tmp_path / "download", ["PID-7731"], first := tmp_path / "first")
    assert held(first) == set()
    assert [row["name"] for row in rows(first / "private/people.csv")] == ["Bob"]
    (second := tmp_path / "second").mkdir()
    assert withdraw(first, ["id:1"], second).people == [2]
    assert held(second, *SECRETS, "own words") == set()
    assert (entries(second)[0].body["withdrawn"], rows(second / "private/people.csv")) == ([1, 2], [])


@pytest.mark.process
def test_mistakes_name_their_cause_and_leave_nothing(committee, tmp_path):
    original, out = committee.folder, tmp_path / "out"
    damaged = shutil.copytree(original, tmp_path / "damaged")
    with closing(sqlite3.connect(damaged / "journal.db")) as db, db:
        db.execute("update entries set time = 1 where id = 3")
    for folder, person, target, cause in (
        (original, "1", out, "Say which: number:1 or id:1"),
        (original, "9", out, "Nobody has the number or"),
        (original, "id:2", out, "Nobody has the participant id '2'"),
        (original, "2", original / "copy", "inside the original"),
        (original, "2", damaged, "not an empty folder"),
        (original, "2", damaged / "journal.db" / "copy", "Cannot write"),
        (damaged, "2", out, "is damaged"),
    ):
        with pytest.raises(UserError, match=cause):
            withdraw(folder, [person], target)
    assert list(tmp_path.iterdir()) == [damaged]


@pytest.mark.process
def test_a_running_floor_is_copied_and_its_copy_gives_out_no_withdrawn_number(tmp_path):
    rules = {"pacing": "open", "lane_price_max": 1000}
    study, copy = (
        write_study(tmp_path, [PEOPLE], rules=rules, hub=HUB, blocks=1, episodes=1),
        tmp_path / "copy",
    )
    with Event(study) as event:
        her, bob = philippa(event, plays=False), event.person("Bob", plays=False)
        event.act("start")
        unseated = event.person(ready=False)
        until(lambda: her.floor and bob.floor)
        her.send(
            {"type": "offer", "table": 1, "terms": {"gooseberry": 1}},
            {"type": "say", "table": 1, "text": SAID, "note": "gooseberry", "belief": {"price": 4242}},
            {"type": "say", "table": 1, "text": "ok"},
        )
        until(lambda: len(bob.heard("say")) == 2)
        bob.send({"type": "say", "table": 1, "text": "ok", "note": f"She wrote: {SAID}"})
        until(lambda: len(her.heard("say")) == 3)
        removed = withdraw(event.folder, ["1", str(unseated.number)], copy).removed
    assert (removed["messages"], removed["beliefs"], removed["refusal messages"]) == (2, 1, 1)
    assert held(copy) == set()
    with Journal(copy) as journal:
        (transcript,) = transcripts(journal)
    told = "\n".join(Narrator(transcript, public_half("freight")).lines())
    assert told.count(f'says "{GONE}"') == 2 and 'says "ok"' in told
    assert "passes" not in told and "belief" not in told
    with Event(study, folder=copy) as event:
        assert event.person().number == unseated.number + 1


@pytest.mark.process
def test_words_that_allocation_passes_on_with_a_purchase_go_too(tmp_path):
    study = write_study(tmp_path, [PEOPLE | {"copies": 2}], game="allocation", hub=HUB, blocks=1, episodes=1)
    with Event(study) as event:
        philippa(event)
        event.person("Bob").says = "Bob's words"
        event.act("start")
        event.played_out()
    withdraw(event.folder, ["PID-7731"], copy := tmp_path / "copy")  # The hub was killed.
    assert held(copy) == set() and verified(copy).episodes == 1
    with Journal(copy) as journal:
        ((episode, _),) = examine(journal)
    assert {event["text"] for event in episode.of_type("locked")} == {GONE, "Bob's words"}
    assert episode.worded == []


@pytest.mark.parametrize(
    ("theirs", "text", "left"),
    [
        ("ok", 'ok, I said "ok" to the broker', None),
        ("5", "I offer 5 or 55", None),
        ("no deal", 'no deal, since you said "no deal"', f'no deal, since you said "{GONE}"'),
        ("I was ill all of last week, sadly", "So: WAS ill all of last week?", f"So: {GONE}?"),
        ("Ich hätte gern mehr Käse", json.dumps("Ich hätte gern mehr Käse"), f'"{GONE}"'),
        ("That is my final offer today", "That is my final offer today", None),
        ("", "Will will, says Willow", f"{GONE} will, says Willow"),
    ],
)
def test_quotations_go_and_coincidences_stay(theirs, text, left):
    quotes = Quotes(["Will"], ["5"])
    quotes.note_others("That is my final offer today.")
    quotes.note_theirs(theirs)
    assert quotes.without(text) == (left or text)


@pytest.mark.parametrize("withdrawn", [False, True])
def test_a_purchase_is_no_broken_agreement_if_the_talk_before_it_is_missing(withdrawn):
    terms, at = {"a": {"r1": 1}, "b": {"r1": 1}}, {"table": 1, "turn": 1}
    brief = {"type": "brief", "facts": {"supply": {"r1": 4}}, "tables": [{"table": 1, "seats": [*terms]}]}
    events = [brief | {"seat": seat} for seat in terms]
    events += [
        at | {"type": "offer", "seat": "a", "offer": 1, "terms": terms},
        at | {"type": "accept", "seat": "b", "offer": 1},
        at | {"type": "say", "seat": "a", "text": GONE} | ({"note": WITHDRAWN} if withdrawn else {}),
        at | {"type": "commit", "seat": "a", "terms": {"a": {"r1": 1}}},
        at | {"type": "commit", "seat": "b", "terms": {"b": {"r1": 3}}},
        {"type": "truth", "joint": None},
    ]
    episode = Episode(Transcript(1, None, events, []), public_half("allocation"))
    assert [finding.seats for finding in broken_agreements(episode)] == ([] if withdrawn else [["b"]])


def test_their_records_and_forfeits_go_and_a_pass_stays_a_pass():
    place = {"seat": "a", "role": "r", "agent": "people", "listed": 0, "person": 1}
    plan = {"condition": "c", "block": 1, "first": 1, "length": 1, "seed": 1, "rules": {}, "places": [place]}
    at = {"seat": "a", "table": 1}
    events = [at | {"type": "defaulted", "reason": "mine"}, at | {"type": "say", "text": ""}]
    events.append(at | {"type": "leave", "belief": {}})
    given = [
        Entry(Kind.BLOCK, 1, plan),
        Entry(Kind.RECORD, 1, at | {"data": "mine"}),
        Entry(Kind.TURN, 1, events),
    ]
    _, turn = Redaction([1], [], Quotes([], [])).of(given)
    assert turn.body == [
        at | {"type": "defaulted", "reason": GONE},
        at | {"type": "say", "text": ""},
        at | {"type": "leave", "note": WITHDRAWN},
    ]


@pytest.mark.parametrize("kind", BILLED_RECORDS)
def test_a_filters_error_that_quotes_a_cut_piece_of_their_words_goes_wherever_it_was_repeated(kind):
    places = Place("a", "buyer", "people", 0, person=1), Place("b", "buyer", "llm", 1)
    error = "Flagged: 'my neighbour...is wife'"
    call = {"model": "m", "served": "m-1", "prompt_tokens": 7}
    given = [
        Entry(Kind.BLOCK, 1, asdict(Plan("c", 1, 1, 1, 0, {}, places))),
        Entry(Kind.BRIEF, 1, [{"type": "brief", "tables": [{"table": 1, "seats": ["a", "b"]}]}]),
        Entry(Kind.TURN, 1, [{"type": "say", "seat": "a", "table": 1, "text": "my neighbour left his wife"}]),
        Entry(Kind.RECORD, 1, {"seat": "b", "id": "1", "kind": kind, "data": call | {"error": error}}),
        Entry(Kind.TURN, 1, [{"type": "defaulted", "seat": "b", "table": 1, "reason": error}]),
        Entry(Kind.INCIDENT, 0, {"agent": "llm", "kind": "failed", "detail": error}),
    ]
    copy = list(Redaction([1], ["llm"], Quotes([], [])).of(given))
    assert "neighbour" not in repr(copy) and copy[3].body["data"] == call | {"error": GONE}
