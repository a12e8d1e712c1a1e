"""What the viewer says of how each table ended, held to the journal and to the result files."""

import json

import pytest

import dealhall as package
from dealhall.base.errors import UserError
from dealhall.journal.store import Journal
from dealhall.journal.transcript import Narrator, read_transcript, transcripts
from dealhall.protocol.games import public_half
from dealhall.web.viewer.findings import Examiner
from dealhall.web.viewer.reader import Reader
from dealhall.web.viewer.series import series
from tests.analysis.test_dialogues import HAGGLES, imported
from tests.support.viewers import listed, shown


def ledger(folder, number):
    with Reader(folder) as reader:
        rows = Examiner().examine(reader, read_transcript(reader, number))["ledger"]
    return [(row["seat"], row["words"], row["fate"]) for row in rows]


def test_tables_with_no_deal_are_found_and_say_what_their_seats_got_elsewhere(freight_run):
    bare, of_r = {}, {}
    with Journal(freight_run) as journal:
        for played in transcripts(journal):
            seats = {t["table"]: t["seats"] for brief in played.of_type("brief") for t in brief["tables"]}
            if none := sorted(seats.keys() - {accept["table"] for accept in played.of_type("accept")}):
                bare[played.number] = none
                of_r[played.number] = [t for t in none if "r" in map(played.agents.get, seats[t])]
    rows = listed(freight_run, outcome="no_deal")
    assert {n: row["tables"]["count"] for n, row in rows.items() if "tables" in row} == {
        n: len(none) for n, none in bare.items() if len(shown(freight_run, n)["tables"]) > 1
    }
    assert list(rows) == list(bare) == list(listed(freight_run, q="No Deal"))
    assert list(listed(freight_run, "r", outcome="no_deal")) == [n for n, own in of_r.items() if own]
    with pytest.raises(UserError, match="no outcome called tied"):
        listed(freight_run, outcome="tied")

    page = shown(freight_run, min(bare))
    kept = [page["tables"][e["data"]["table"] - 1] for e in page["events"] if e["data"]["type"] == "match"]
    assert [table for table in page["tables"] if table["ending"]["ways"] == [["deal", "deal"]]] == sorted(
        kept, key=lambda table: table["table"]
    )
    (shipper, carrier), number = kept[0]["seats"], kept[0]["table"]
    payoff = next(seat["payoff"] for seat in page["seats"] if seat["seat"] == shipper)
    told = {t["table"]: t["ending"]["seats"][shipper] for t in page["tables"] if shipper in t["seats"]}
    assert told.pop(number) == f"ends with {payoff} from this deal."
    assert set(told.values()) == {
        f"ends with {payoff} from elsewhere: its deal with {carrier} at table {number}."
    }
    own = shown(freight_run, min(bare), shipper)
    assert {seat for table in own["tables"] for seat in table["ending"]["seats"]} == {shipper}


def test_outcomes_are_those_of_the_table_of_dialogues(allocation_run, tmp_path):
    for folder in (allocation_run, imported(tmp_path, HAGGLES)):
        table = package.open_run(folder).dialogues.select("episode", "outcome", "final_basis").rows()
        rows = listed(folder)
        assert {(n, outcome or "unknown", basis == "text") for n, outcome, basis in table} == {
            (n, row["outcomes"][0][0], row["from_text"]) for n, row in rows.items()
        }


def test_an_imported_chat_is_found_by_its_id_and_its_spoken_deal_does_not_expire(tmp_path):
    deal = [("Ana", "I take 2 books, and you get the hat. That is 42."), ("Ben", "Deal.")]
    ids = ["c142", "٤٢", "对话七", "\uff21\uff22", "9007199254740993"]
    run = imported(tmp_path, [(id, *line) for id in ids for line in deal], "--items", "book=2,hat=1")
    assert ["".join(row["source"]) for row in listed(run).values()] == ids
    assert list(listed(run, q="42")) == list(listed(run, q="۴۲")) == [2, 1, 3, 4, 5]
    assert [list(listed(run, q=id)) for id in ("对话", "ab", "C142", ids[-1])] == [[3], [4], [1], [5]]
    page = shown(run, 1)
    ending = page["tables"][0]["ending"]
    assert (ending["terms"], ending["from_text"]) == ("2 books for Ana; 1 hat for Ben", True)
    assert [event["words"] for event in page["events"]] == ["says", "says"]
    assert ledger(run, 1) == [("Ana", "to take 2 books", "unchecked"), ("Ben", "to take 1 hat", "unchecked")]


def test_promises_about_a_price_and_single_points_are_plain_english(tmp_path):
    lines = [("seller", "I can't go below $100."), ("buyer", "$80?"), ("seller", "OK, $80 is a deal.")]
    run = imported(tmp_path, [("desk", *line) for line in lines])
    assert ledger(run, 1)[0] == ("seller", "not to go below $100", "broken")
    assert ("seller", "a deal on $80", "unchecked") in ledger(run, 1)
    assert [public_half("allocation").show_payoff(n) for n in (0, 1, 11)] == [
        "0 points",
        "1 point",
        "11 points",
    ]


def test_a_party_that_voted_against_a_deal_is_outvoted(trust_run):
    with Reader(trust_run) as reader:
        played, tally = next(
            (one, tally)
            for one in transcripts(reader)
            for tally in one.of_type("tally")
            if tally["passed"] and tally["against"]
        )
        replay = list(Narrator(played, reader.game).lines())
    outcomes = {seat["seat"]: seat["outcome"] for seat in shown(trust_run, played.number)["seats"]}
    assert outcomes == dict.fromkeys(tally["for"], "agreed") | dict.fromkeys(tally["against"], "outvoted")
    assert [line.split()[0] for line in replay if "outvoted" in line] == tally["against"]
    assert "(outvoted)" in json.dumps(shown(trust_run, played.number, tally["against"][0])["events"][-1])


def test_trust_is_charted_over_one_block_and_a_seat_sees_only_its_own_past(trust_run):
    with Reader(trust_run) as reader:
        whole = series(reader, 32, "trust", None)
        own = series(reader, 32, "trust", seat := whole[0]["seat"])
    assert {one["episode"] for one in whole} == set(range(31, 36))
    assert [(one["episode"], one["seat"]) for one in own] == [(31, seat), (32, seat)]
