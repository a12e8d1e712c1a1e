"""The viewer's command and server, on real runs."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.parse import parse_qs, urlencode, urlsplit
from urllib.request import Request, urlopen

import pytest

from dealhall.analysis.grounding.examination import examine
from dealhall.analysis.grounding.ledger import commitments
from dealhall.base.errors import UserError
from dealhall.journal.block import Block, public_part
from dealhall.journal.entries import Entry, Kind
from dealhall.journal.store import FILE, Journal
from dealhall.journal.transcript import INJECTED, read_transcript
from dealhall.web.viewer import listing
from dealhall.web.viewer.episode import episode
from dealhall.web.viewer.filters import Filter
from dealhall.web.viewer.findings import Examiner
from dealhall.web.viewer.reader import Reader, readable
from dealhall.web.viewer.search import Search
from dealhall.web.viewer.seat_view import events_for, records_for
from tests.support.commands import dealhall, start, until
from tests.support.corpora import DEAL_OR_NO_DEAL
from tests.support.studies import ours, write_study
from tests.support.viewers import SEATS, begin_journal, ending, listed, move, opening, shown

RUNS = ["freight_run", "allocation_run", "trust_run"]


@contextmanager
def view_command(folder, *more, **options):
    """The link that the real command prints."""
    with start("view", folder, "--port", 0, *more, **options) as process:
        try:
            yield process.stdout.readline().removeprefix("Viewer: ").strip()
        finally:
            process.send_signal(signal.SIGINT)
            said = process.stdout.read()
    assert (process.returncode, said) == (0, "Press Ctrl-C to stop.\n")


def ask(link, what, *, token=None, headers=(), body=None, **query):
    parts = urlsplit(link)
    token = parse_qs(parts.fragment)["key"][0] if token is None else token
    sent = {"authorization": f"Bearer {token}", **dict(headers)}
    try:
        with urlopen(Request(f"http://{parts.netloc}/api/{what}?{urlencode(query)}", body, sent)) as answer:
            return json.load(answer)
    except HTTPError as error:
        with error:
            return error.code, json.load(error)["error"]


@cache
def examination_of(folder):
    with Journal(folder) as journal:
        return list(examine(journal))


@pytest.mark.parametrize("run", RUNS)
def test_a_seat_is_shown_what_the_hub_routed_to_it_and_only_its_own_private_fields(run, request):
    with Reader(request.getfixturevalue(run)) as reader:
        transcript = read_transcript(reader, 2)
        seated = {t["table"]: SimpleNamespace(**t) for b in transcript.of_type("brief") for t in b["tables"]}
        block = SimpleNamespace(roles=transcript.agents, play=SimpleNamespace(tables=seated))
        for seat, routed in Block.route(block, transcript.events).items():
            seen = events_for(transcript, seat)
            assert [public_part(event) for event in seen.values()] == routed
            for id, event in seen.items():
                for key in ("note", "belief"):
                    assert (key in event) == (key in transcript.events[id - 1] and event["seat"] == seat)
            page = episode(reader, 2, seat, Filter())
            assert [one["seat"] for one in page["seats"] if one.keys() != {"seat"}] == [seat]
            assert {known["seat"] for table in page["tables"] for known in table["known"]} == {seat}
            assert {whose for event in page["events"] for whose, _ in event.get("worth", ())} <= {seat}
            assert '"agent"' not in json.dumps(page)
            assert "condition" not in page
            assert {record["seat"] for record in records_for(transcript, seat)} <= {seat}


def test_a_match_is_told_in_words_that_suit_any_game(freight_run):
    matches = [event for event in shown(freight_run, 1)["events"] if event["data"]["type"] == "match"]
    assert matches and all(event["words"].startswith("Matched at $") for event in matches)


def test_a_shipper_is_shown_nothing_of_its_rivals(freight_run):
    page = shown(freight_run, 1, "shipper-1")
    assert len(page["tables"]) == 9
    assert "shipper-2" not in json.dumps(page)
    assert len(shown(freight_run, 1)["tables"]) == 81
    with pytest.raises(UserError, match="no seat nobody"):
        shown(freight_run, 1, "nobody")


@pytest.mark.parametrize("run", RUNS)
def test_findings_and_ledger_are_those_of_analyze_in_whatever_order_they_are_asked_for(run, request):
    folder, examiner = request.getfixturevalue(run), Examiner()
    with Reader(folder) as reader:
        examined = examination_of(folder)
        for case, findings in reversed(examined):
            got = examiner.examine(reader, read_transcript(reader, case.transcript.number))
            assert [(f["kind"], f["evidence"], f["explanation"]) for f in got["findings"]] == [
                (f.kind, f.evidence, f.explanation) for f in findings
            ]
            assert [(bool(f["lost"]), bool(f["gained"])) for f in got["findings"]] == [
                ((f.lost or 0) > 0, (f.lost or 0) < 0) for f in findings
            ]
            assert [one["fate"] for one in got["ledger"]] == [one.fate for one in commitments(case)]
    assert list(listed(folder, finding="any")) == [
        case.transcript.number for case, found in examined if found
    ]


def test_the_kinds_of_finding_on_offer_are_the_games_own(allocation_run, trust_run):
    found = {finding.kind for _, findings in examination_of(allocation_run) for finding in findings}
    with Reader(allocation_run) as reader:
        own = listing.choices(reader)["findings"].keys()
    with Reader(trust_run) as reader:
        only_its_own = found - listing.choices(reader)["findings"].keys()
    assert found <= own and listed(allocation_run, finding=min(only_its_own))
    with pytest.raises(UserError, match="no kind of finding"):
        listed(trust_run, finding=min(only_its_own))


def test_filters_combine(allocation_run):
    wanted = [
        case.transcript.number
        for case, findings in examination_of(allocation_run)
        if "forgetter" in case.transcript.agents.values()
        and case.transcript.plan.condition == "0.5_stable_fixed"
        and any(finding.kind == "diverged_beliefs" for finding in findings)
    ]
    assert wanted
    assert list(listed(allocation_run, "forgetter", "0.5_stable_fixed", "diverged_beliefs")) == wanted


@pytest.mark.parametrize(
    ("wanted", "text", "pieces"),
    [
        ("STRASSE", "die Straße da", ["die ", "Straße", " da"]),
        ("οδός", "ΟΔΌΣ!", ["", "ΟΔΌΣ", "!"]),
        ("zoë", "ZOE\u0308", ["", "ZOË", ""]),
        ("istanbul", "İstanbul", ["", "İstanbul", ""]),
        ('%_"*', 'a%_"*\0%_"*', ["a", '%_"*', "\0", '%_"*', ""]),
        ("a.c", "abc", ["abc"]),
    ],
)
def test_search_is_for_plain_text_in_any_case(wanted, text, pieces):
    assert Search(wanted).pieces(text) == pieces
    assert Search(wanted).hit({"note": text}) == (text if len(pieces) > 1 else None)


def test_a_live_event_is_listed_from_its_entries_with_people_by_number(tmp_path):
    writer = begin_journal(tmp_path, "freight")
    writer.append([*opening(41, "a"), *opening(3, "a"), *opening(20, "b", (8, 12)), ending(3)])
    writer.append([Entry(Kind.STAND_IN, 41, {"seat": "shipper-1"}), move(20, SEATS[0], "say", text="Привет")])
    assert list(listed(tmp_path)) == [3, 20, 41]
    assert list(listed(tmp_path, condition="a")) == [3, 41]
    assert list(listed(tmp_path, agent="people #8")) == list(listed(tmp_path, q="привет")) == [20]
    assert listed(tmp_path, agent="stand-in")[41]["agents"] == ["person 7 or stand-in", "people #12"]
    assert (shown(tmp_path, 20)["previous"], shown(tmp_path, 20)["next"]) == (3, 41)
    assert shown(tmp_path, 3, "carrier-1")["events"][0]["words"] == "The bell rings."
    with Reader(tmp_path) as reader:
        agents = listing.choices(reader)["agents"]
        page = listing.page(reader, Examiner(), Filter(finding="any"), 0)
    assert agents == ["people", "people #7", "people #8", "people #12", "stand-in"]
    assert (page["rows"], page["unexamined"]) == ([], 2)
    writer.close()


def test_a_game_that_is_not_installed_is_shown_plainly_and_not_called_free_of_findings(tmp_path):
    writer = begin_journal(tmp_path, "auction")
    hammer = Entry(Kind.TURN, 1, [{"type": "hammer_falls", "table": 1, "lot": 4}])
    writer.append(
        [*opening(1, "a"), move(1, SEATS[0], "offer", offer=1, terms={"bid": 5}), hammer, ending(1)]
    )
    writer.close()
    assert [e["words"] for e in shown(tmp_path, 1)["events"][:2]] == ["offers bid 5", "Hammer falls: lot 4."]
    with Reader(tmp_path) as reader:
        assert "not installed" in Examiner().examine(reader, read_transcript(reader, 1))["unexamined"]


def test_an_imported_run_is_searched_and_examined(tmp_path):
    (tmp_path / "talk.txt").write_text(DEAL_OR_NO_DEAL)
    dealhall("import", "deal-or-no-deal", tmp_path / "talk.txt", "--out", run := tmp_path / "run")
    (row,) = listed(run, q="APIECE").values()
    events = {event["id"]: event for event in shown(run, row["episode"])["events"]}
    assert events[row["move"]]["text"] == ["one apiece , yes"]
    with Reader(run) as reader:
        assert all("ledger" in Examiner().examine(reader, read_transcript(reader, n)) for n in listed(run))


def test_a_forked_seat_is_not_shown_what_the_fork_wrote_in_its_name(tmp_path):
    study = write_study(tmp_path, [{"name": "r", "roles": ["shipper"]}, ours("Talker")], blocks=1, episodes=1)
    dealhall("run", study, "--out", tmp_path / "run")
    point = "--episode", 1, "--turn", 2, "--seat", "carrier-1"
    dealhall("fork", tmp_path / "run", *point, "--use", "rv", "--say", "Hello", "--out", tmp_path / "fork")
    whole, own = shown(tmp_path / "fork", 1), shown(tmp_path / "fork", 1, "carrier-1")
    assert (INJECTED in json.dumps(whole), whole["records"]) == (True, 1)
    assert (INJECTED in json.dumps(own), own["records"]) == (False, 0)


@pytest.mark.process
def test_the_command_serves_a_read_only_folder_to_holders_of_its_key(trust_run, tmp_path):
    (folder := tmp_path / "run").mkdir()
    shutil.copy(trust_run / FILE, folder)
    folder.chmod(0o555)
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/draft && mv {tmp_path}/draft {tmp_path}/opened\n')
    browser.chmod(0o755)
    with view_command(
        folder, "--episode", 7, "--move", 9, env=os.environ | {"BROWSER": str(browser)}
    ) as link:
        assert link.startswith("http://127.0.0.1:")
        assert ask(link, "run")["episodes"] == 60
        for what in ("run", "choices", "episodes", "kinds", "episode", "examination", "records", "series"):
            assert ask(link, what, token="wrong")[0] == 401
        assert ask(link, "run", headers={"origin": "http://elsewhere.example"})[0] == 403
        assert ask(link, "episode", episode="x") == (400, "'x' is not an episode's number.")
        assert ask(link, "episode", episode=61)[0] == ask(link, "episodes", finding="x")[0] == 400
        assert ask(link, "examination", seat="party-1").keys() == {"unexamined"}
        until((tmp_path / "opened").exists)
        opened = parse_qs(urlsplit((tmp_path / "opened").read_text().strip()).fragment)
        assert (opened.keys(), opened["episode"]) == ({"episode", "move", "ticket"}, ["7"])
        assert link.endswith("key=" + ask(link, "key", token=opened["ticket"][0], body=b"")["key"])
        assert ask(link, "key", token=opened["ticket"][0], body=b"")[0] == 401
        port = urlsplit(link).port
        assert "Choose another --port" in dealhall("view", folder, "--port", port, status=2).stderr
    assert os.listdir(folder) == [FILE]
    folder.chmod(0o755)


def test_a_killed_run_is_read_where_its_log_cannot_be_indexed(tmp_path):
    writer = begin_journal(tmp_path, "freight")
    writer.append(opening(4, "a"))
    (killed := tmp_path / "killed").mkdir()
    for name in (FILE, f"{FILE}-wal"):
        shutil.copy(tmp_path / name, killed)
    writer.close()
    (killed / f"{FILE}-shm").symlink_to("no/such/place")  # Unlike a read-only folder, this stops root too.
    with readable(killed) as path:
        assert list(listed(path)) == [4]
    assert not path.exists()


@pytest.mark.process
def test_ctrl_c_is_quiet_while_an_answer_is_being_worked_out(trust_run):
    with socket.socket() as waiting, view_command(trust_run, "--no-open") as link:
        parts = urlsplit(link)
        waiting.connect((parts.hostname, parts.port))
        key = parse_qs(parts.fragment)["key"][0]
        headers = f"host: {parts.netloc}\r\nauthorization: Bearer {key}"
        waiting.sendall(f"GET /api/examination HTTP/1.1\r\n{headers}\r\n\r\n".encode())
        assert ask(link, "run")["finished"]


def test_mistakes_are_named(trust_run, tmp_path):
    assert "There is no journal" in dealhall("view", tmp_path, status=2).stderr
    assert "episode 999" in dealhall("view", trust_run, "--episode", 999, status=2).stderr
    assert "no move 9999" in dealhall("view", trust_run, "--episode", 1, "--move", 9999, status=2).stderr
    assert "needs --episode" in dealhall("view", trust_run, "--move", 9, status=2).stderr


def test_no_heavy_library_stands_before_the_first_episode(allocation_run):
    code = (
        "import sys, pathlib, dealhall.cli; from dealhall.web.viewer.app import *;"
        "episode(Reader(pathlib.Path(sys.argv[1])), 1, None, Filter());"
        "print({'scipy', 'polars', 'plotly'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code, allocation_run], text=True) == "set()\n"
