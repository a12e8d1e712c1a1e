"""A live event with people on real WebSockets, but no browser."""

import csv
import io
import json
import signal
import stat
import zipfile
from statistics import fmean

import pytest
from websockets.exceptions import InvalidStatus

from dealhall.journal.entries import Kind
from dealhall.journal.store import Journal
from tests.support.commands import dealhall, incidents, rows, start, until
from tests.support.events import Event, EventInThread, Refused
from tests.support.hosting import certificate, remote
from tests.support.studies import write_study

PEOPLE = {"name": "people", "human": True}
LONG = {"floor_seconds": 600, "move_seconds": 600, "break_seconds": 0}


def study_of(folder, *, agents=(PEOPLE,), pacing="open", hub=LONG, blocks=1, episodes=1, **people):
    rules = {"pacing": pacing, "lane_price_max": 1000}
    return write_study(folder, agents, rules=rules, hub=hub, people=people, blocks=blocks, episodes=episodes)


def event_of(folder, **study):
    return EventInThread(study_of(folder, **study))


def pair(event):
    """A shipper and a carrier who do nothing by themselves."""
    both = [event.person(name, plays=False) for name in ("Ann", "Bob")]
    event.act("start")
    until(lambda: all(person.heard("clock") for person in both))
    return sorted(both, key=lambda person: person.brief["role"], reverse=True)


def bid(price=100, **more):
    return {"type": "offer", "table": 1, "terms": {"price": price}, **more}


def status_of(call, *arguments, **more):
    with pytest.raises(Refused) as refusal:
        call(*arguments, **more)
    return refusal.value.status


def journalled(folder):
    with Journal(folder) as journal:
        return [entry for kind in Kind for entry in journal.of_kind(kind)]


@pytest.mark.full_size
def test_only_those_who_are_present_and_ready_are_seated_and_a_long_wait_has_its_own_code(tmp_path):
    with event_of(tmp_path, lobby_seconds=3, completion_code="DONE", timeout_code="LATE") as event:
        here, reading, gone = event.person(plays=False), event.person(ready=False), event.person()
        gone.drop()
        until(lambda: not event.state()["people"][2]["present"])
        assert status_of(event.act, "start", fill=False) == status_of(here.ask, "alone") == 409
        assert [market["people"] for market in event.act("start")["markets"]] == [[here.number]]
        assert status_of(event.act, "start") == 409
        until(lambda: gone.me()["stage"] == "timed_out")
        assert (gone.me()["code"], reading.me()["stage"], here.me()["code"]) == ("LATE", "rules", None)
        until(lambda: here.floor)
        here.send({"type": "leave", "table": 1})
        until(lambda: here.me()["code"] == "DONE")
        event.act("end")
        assert (reading.me()["code"], status_of(event.person)) == ("LATE", 409)


def test_a_class_is_split_plays_both_roles_and_every_file_agrees(tmp_path):
    survey = [
        {"name": "why", "question": "Why?"},
        {"name": "fun", "question": "Fun?", "kind": "scale", "required": True},
    ]
    agents = [PEOPLE | {"copies": 2}, "opt2"]
    hub = {"floor_seconds": 3, "break_seconds": 0.2}
    with event_of(
        tmp_path, agents=agents, hub=hub, blocks=2, start="full", survey=survey, consent="Fine?"
    ) as event:
        assert status_of(event.call, "/api/join", {"code": event.room}) == 400
        people = [event.person(f"=Name {n}", participant=f"secret-pid-{n}") for n in range(9)]
        assert status_of(event.person, participant="secret-pid-0") == 409
        until(lambda: len(event.state()["markets"]) == 2)
        event.act("start")
        event.played_out()
        answer = lambda person, answers: event.call("/api/survey", {"answers": answers}, person.token)  # noqa: E731
        assert status_of(answer, people[0], {"why": "x"}) == 400
        codes = [answer(person, {"why": "@secret-answer\0\n", "fun": 5})["code"] for person in people]
        earned = [person.me()["earned"]["total"] for person in people]
        event.close_down()
    folder = event.folder
    assert "6 episodes" in dealhall("replay", folder, "--verify").stdout
    assert "secret-" not in repr(journalled(folder)) and "Name 1" not in repr(journalled(folder))
    assert stat.S_IMODE((folder / "private/people.db").stat().st_mode) == 0o600
    outcomes, table = rows(folder / "outcomes.csv"), rows(folder / "private/people.csv")
    assert len(set(codes)) == 9 and [row["code"] for row in table] == codes
    assert {(row["name"][:2], row["survey_why"][:2], row["survey_fun"]) for row in table} == {
        ("'=", "'@", "5")
    }
    for row, cents in zip(table, earned, strict=True):
        own = [o for o in outcomes if o["person"] == row["person"]]
        assert sorted((o["agent"], o["role"]) for o in own) == [("people", "carrier"), ("people", "shipper")]
        assert float(row["payoff"]) == cents / 100 == pytest.approx(sum(float(o["payoff"]) for o in own))
    for row in rows(folder / "summary.csv"):
        own = [o for o in outcomes if (o["agent"], o["role"]) == (row["agent"], row["role"])]
        assert (int(row["n"]), int(row["blocks"])) == (len(own), len({o["block"] for o in own}))
        assert float(row["raw_mean_payoff"]) == pytest.approx(fmean(float(o["payoff"]) for o in own))
    assert {o["block"] for o in outcomes if o["agent"] == "stand-in"} == {"3"}
    assert "event is closed" in dealhall("serve", tmp_path / "study.toml", "--out", folder).stdout


def test_a_stand_in_takes_a_dropouts_seat_is_marked_for_it_and_gives_it_back(tmp_path):
    with event_of(tmp_path, pacing="turns", episodes=2, grace_seconds=0.3) as event:
        shipper, carrier = pair(event)
        shipper.drop()
        until(lambda: carrier.heard("request"))
        assert shipper.me()["stand_in"]
        shipper.come_back()
        until(lambda: not shipper.me()["stand_in"] and shipper.heard("offer"))
        carrier.send({"type": "leave", "table": 1}, request=carrier.heard("request")[-1]["id"])
        request = until(lambda: [r for r in shipper.heard("request") if r["episode"] == 2])[0]
        shipper.send({"type": "leave", "table": 1}, request=request["id"])
        event.close_down()
    own = [
        row["agent"] for row in rows(event.folder / "outcomes.csv") if row["person"] == str(shipper.number)
    ]
    assert own == ["stand-in", "people"]
    assert (
        f"shipper-1 (stand-in for person {shipper.number})"
        in dealhall("replay", event.folder, "--verify", "--episode", 1).stdout
    )
    assert (f"person {shipper.number}", "dropped") in incidents(event.folder)


def test_with_defaults_as_the_fallback_a_dropout_stalls_nobody(tmp_path):
    with event_of(tmp_path, pacing="turns", grace_seconds=0.3) as event:
        event.act("settings", fallback="defaults")
        shipper, carrier = pair(event)
        shipper.drop()
        until(lambda: carrier.heard("result"))
        event.close_down()
    assert [(row["agent"], row["defaults"]) for row in rows(event.folder / "outcomes.csv")] == [
        ("idle-person", "1"),
        ("idle-person", "0"),
    ]


@pytest.mark.process
def test_the_host_holds_the_clock_and_the_floor_and_a_restart_changes_nothing(tmp_path):
    with Event(study_of(tmp_path)) as event:
        shipper, carrier = pair(event)
        event.act("mute", person=shipper.number)
        shipper.send({"type": "say", "table": 1, "text": "rude"}, bid(text="ruder"))
        assert "text" not in until(lambda: carrier.heard("offer"))[0] and not carrier.heard("say")
        left = event.act("pause")["markets"][0]["ms"]
        shipper.send(bid(200))
        event.act("announce", text="<b>Listen</b>")
        assert event.act("add_time", seconds=60)["markets"][0]["ms"] == pytest.approx(left + 60_000, abs=1)
        until(lambda: carrier.heard("clock")[-1]["of"] == 660_000)
        assert carrier.heard("clock")[-1]["paused"] and len(carrier.heard("offer")) == 1
        assert carrier.heard("notice")[-1]["text"] == "<b>Listen</b>"
        assert event.act("resume")["markets"][0]["ms"] <= left + 60_001
        until(lambda: len(carrier.heard("offer")) == 2)

        event.act("pause")
        links, floor = (event.join_url, event.host_url), carrier.floor
        event.restart()
        until(lambda: carrier.floor not in (None, floor))
        assert (event.join_url, event.host_url) == links and carrier.brief["role"] == "carrier"
        assert [e["terms"]["price"] for e in carrier.heard("offer")] == [100, 200] * 2
        me = shipper.me()
        assert (me["paused"], me["muted"], me["announcement"]) == (True, True, "<b>Listen</b>")
        event.act("resume")

        assert event.act("remove", person=shipper.number)["markets"][0]["stand_ins"] == 1
        assert until(lambda: shipper.heard("error"))[-1]["code"] == "expelled"
        assert (shipper.me()["stage"], shipper.me()["code"], status_of(event.act, "close")) == (
            "removed",
            None,
            409,
        )
        carrier.send({"type": "leave", "table": 1})
        event.close_down()
    assert "rude" not in repr(journalled(event.folder))
    dealhall("replay", event.folder, "--verify")


@pytest.mark.process
def test_the_projector_cannot_tell_a_deal_from_an_offer_until_the_bell(tmp_path):
    agents = [
        PEOPLE | {"roles": ["shipper"]},
        PEOPLE | {"name": "sellers", "roles": ["carrier"], "copies": 2},
    ]
    with Event(study_of(tmp_path, agents=agents, hub=LONG | {"break_seconds": 1}, episodes=2)) as event:
        people = [event.person(f"Name {n}", plays=False) for n in range(3)]
        event.act("start")
        until(lambda: all(person.floor for person in people))
        shipper, one, two = sorted(people, key=lambda p: (p.brief["role"] != "shipper", p.brief["seat"]))
        price = one.brief["tables"][0]["facts"]["ceiling"]
        shipper.send(*(bid(price - 1) | {"table": table} for table in (1, 2)))
        until(lambda: one.heard("offer") and two.heard("offer"))
        one.send({"type": "accept", "table": 1, "offer": 1, "text": "Secret"})
        two.send(bid(price) | {"table": 2})
        until(lambda: shipper.heard("accept") and len(shipper.heard("offer")) == 3)
        seen = event.watch()
        (market,) = seen["markets"]
        assert [table | {"id": 0, "nodes": 0} for table in market["tables"]] == [
            {"id": 0, "nodes": 0, "moves": 2, "deal": None, "matched": None, "terms": None}
        ] * 2
        assert not any(word in json.dumps(market) for word in ("Name", "Secret", "-1", "people"))
        event.act("pause")
        two.send({"type": "leave", "table": 2})
        event.act("resume")
        until(lambda: shipper.heard("result"))
        seen = event.act("pause") and event.watch()
        assert sorted((t["matched"], t["terms"]) for t in seen["markets"][0]["tables"]) == [
            (False, None),
            (True, None),
        ]
        assert seen["standings"] == [] and "Name" not in json.dumps(seen)
        event.act("end")
        event.act("resume")
        event.played_out()
        seen = event.watch()
        ranked = [one, shipper, two]  # The only shipper has nobody to lead.
        assert [row["total"] for row in seen["standings"]] == [p.heard("result")[0]["payoff"] for p in ranked]
        assert {node["name"] for node in seen["markets"][0]["nodes"]} == {"Name 0", "Name 1", "Name 2"}
        event.process.send_signal(signal.SIGINT)
        assert event.process.wait(60) == 0
    assert "1 episode " in dealhall("replay", event.folder, "--verify").stdout


@pytest.mark.process
def test_a_download_in_mid_play_is_of_one_moment_and_a_stop_leaves_the_results_so_far(tmp_path):
    with Event(study_of(tmp_path, episodes=2)) as event:
        shipper, carrier = pair(event)
        first = shipper.floor
        shipper.send(bid(), {"type": "leave", "table": 1})
        until(lambda: shipper.floor not in (None, first))
        shipper.send(bid(text="=1+1"))
        until(lambda: len(carrier.heard("offer")) == 2)
        with event.fetch("/api/host/data", token=event.host_token) as response:
            bundle = zipfile.ZipFile(io.BytesIO(response.read()))
        event.process.send_signal(signal.SIGINT)
        assert event.process.wait(60) == 130 and "results so far" in event.output

    def read(name):
        return list(csv.DictReader(io.StringIO(bundle.read(name).decode())))

    assert [row["text"] for row in read("export/moves.csv")] == ["", "", "'=1+1"]
    assert [len(read(name)) for name in ("outcomes.csv", "export/outcomes.csv", "private/people.csv")] == [
        2
    ] * 3
    assert read("outcomes.csv") == rows(event.folder / "outcomes.csv")
    assert json.loads(bundle.read("run.json"))["finished"] is False
    assert not any(
        token.encode() in bundle.read(name)
        for name in bundle.namelist()
        for token in (shipper.token, event.host_token)
    )
    bundle.extractall(tmp_path / "unzipped")
    assert "not closed yet" in dealhall("replay", tmp_path / "unzipped", "--verify").stdout


@pytest.mark.process
def test_strangers_other_sites_and_guessers_are_turned_away(tmp_path):
    with Event(study_of(tmp_path, most=1), "--public-url", "http://localhost:1") as event:
        port = json.loads((event.folder / "private/keys.json").read_text())["ports"]["ws"]
        assert event.join_url.startswith("http://localhost:1/?room=")
        event.url = f"http://127.0.0.1:{port}"
        person, watch = event.person(), event.watch_url.partition("#")[2]
        assert status_of(event.person) == 409
        for path in ("/api/host", "/api/host/data"):
            assert {status_of(event.call, path, token=token) for token in (None, person.token, watch)} == {
                401
            }
        assert (
            status_of(event.call, "/api/watch", token=person.token) == status_of(event.call, "/api/me") == 401
        )
        for body in (
            b"{",
            b'{"action": "announce", "text": "\\ud800"}',
            {"action": "add_time", "seconds": -1},
            [],
        ):
            assert status_of(event.call, "/api/host", body, event.host_token) == 400
        assert status_of(event.call, "/api/join", {"code": event.room, "name": "a\0b"}) == 400
        assert (
            status_of(event.call, "/api/me", token=person.token, headers={"origin": "http://a.invalid"})
            == 403
        )
        assert status_of(event.call, "/", headers={"host": "a.invalid"}) == 403
        with pytest.raises(InvalidStatus):
            event.socket(origin="http://a.invalid").__enter__()
        with event.fetch("/") as response:
            assert "default-src 'none'" in response.headers["content-security-policy"]
        assert event.call(f"/api/room?code={event.room.lower().replace('-', '+')}")["open"] is False
        tries = [status_of(event.call, f"/api/room?code=AAAA{n}") for n in range(60)]
        assert tries[:30] == [404] * 30 and tries.count(429) > 20
        assert person.me()["stage"] == "lobby"


@pytest.mark.process
def test_a_person_and_a_remote_agent_share_one_encrypted_port(tmp_path):
    agents = [PEOPLE | {"roles": ["shipper"]}, remote("guest", "carrier")]
    flags = *certificate(tmp_path), "--transport", "ws"
    with Event(
        study_of(tmp_path, agents=agents, pacing="turns", alone=True), *flags, trust=flags[1]
    ) as event:
        person = event.person()
        assert person.ask("alone")["market"]["state"] == "waiting"
        invitation = until(
            lambda: (path := event.folder / "private/guest.carrier.env").exists() and path.read_text()
        )
        variables = dict(line.removeprefix("export ").split("=", 1) for line in invitation.splitlines())
        assert variables["DEALHALL_URL"] == f"wss{event.url.removeprefix('https')}/ws"
        guest = event.enter_context(start("agent", "opt", env=variables | {"SSL_CERT_FILE": str(flags[1])}))
        event.callback(guest.kill)
        until(lambda: person.heard("result"))
        event.close_down()
        assert guest.wait(30) == 0
    assert [(row["agent"], row["matched"]) for row in rows(event.folder / "outcomes.csv")] == [
        ("people", "1"),
        ("guest", "1"),
    ]


def test_a_practice_round_is_played_apart_and_leaves_no_trace(tmp_path):
    with event_of(tmp_path, pacing="turns") as event:
        person, heard = event.person(ready=False), []
        with event.socket("/practice") as socket:
            socket.send(json.dumps({"type": "hello", "protocol": 1, "token": "nobody"}))
            assert json.loads(socket.recv(30))["code"] == "bad_token"
        with event.socket("/practice?role=carrier") as socket:
            socket.send(json.dumps({"type": "hello", "protocol": 1, "token": person.token, "live": True}))
            for frame in map(json.loads, socket):
                heard += frame.get("messages", [frame])
                for request in (m for m in frame.get("messages", ()) if m["type"] == "request"):
                    reply = {"request": request["id"], "moves": [{"type": "leave", "table": 1}]}
                    socket.send(json.dumps({"type": "replies", "replies": [reply]}))
        assert [e["type"] for m in heard for e in m.get("events", ())][-1] == "result" and heard[-1][
            "type"
        ] == "bye"
        event.close_down()
    assert [entry.kind for entry in journalled(event.folder) if entry.episode] == []
    assert "no results" in dealhall("serve", tmp_path / "study.toml", "--out", event.folder).stdout
    assert "0 episodes" in dealhall("replay", event.folder, "--verify").stdout
