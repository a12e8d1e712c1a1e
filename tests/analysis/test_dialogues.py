"""What `analyze` says that it read, the tidy table of dialogues, and the report's charts of it."""

import json
import os
import re

import pytest

import dealhall as package
from tests.support.commands import dealhall, rows
from tests.support.model_server import ModelServer, is_trial
from tests.support.studies import write_study

HAGGLES = [
    ("desk", "seller", "The desk is $120."),
    ("desk", "buyer", "Would you take $80?"),
    ("desk", "seller", "I can do $110."),
    ("desk", "buyer", "How about $90?"),
    ("desk", "seller", "I can do $95.50."),
    ("desk", "buyer", "Deal."),
    ("=van", "buyer", "I offer $9,000."),
    ("=van", "seller", "Deal."),
    ("apart", "seller", "I can do $140."),
    ("apart", "buyer", "Great, $104 it is."),
    ("chat", "buyer", "Hello there, how are you?"),
    ("chat", "seller", "Good, thanks."),
]
CASE = """issue,option,Ann,Bo
Start,June,80,0
,August,0,40
City,Leeds,30,0
,York,0,50
No deal,,10,10
"""
JOB = [
    ("job", "Ann", "I propose June and Leeds."),
    ("job", "Bo", "I propose August and York."),
    ("job", "Ann", "How about June and York?"),
    ("job", "Bo", "Deal."),
]


def imported(folder, talk, *options):
    records = [dict(zip(("conversation", "speaker", "text"), line, strict=True)) for line in talk]
    (folder / "talk.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    dealhall("import", "chat", folder / "talk.jsonl", *options, "--out", folder / "run")
    return folder / "run"


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def cells(row, names):
    return [row[name] for name in names.split()]


@pytest.fixture(scope="module")
def haggled(tmp_path_factory):
    run = imported(tmp_path_factory.mktemp("haggled"), HAGGLES)
    return run, dealhall("analyze", run).stdout


def test_coverage_comes_first_with_the_reason_and_what_to_do(haggled):
    run, printed = haggled
    assert printed.startswith("Terms were read from the text of 3 of 4 dialogues.")
    for told in (printed, (run / "report.html").read_text()):
        assert "no terms were found, as in episode 4" in told
        assert "--items or --case" in told
        assert "The text of 1 of them was not checked." in told
    assert cells(lines(run / "agreements.jsonl")[3], "spoken risk unread") == [None, None, "no_terms"]
    assert cells(rows(run / "failures.csv")[0], "kind affected episodes unread") == [
        "diverged_beliefs",
        "1",
        "3",
        "1",
    ]


def test_a_row_has_a_seats_offers_as_plain_numbers_and_blanks_where_nothing_is_known(haggled):
    seller, buyer, _, silent, apart, _, unread, _ = rows(haggled[0] / "dialogues.csv")
    course = "role opened opening first_offer last_offer offers concessions conceded final unit"
    assert cells(seller, course) == [
        "seller",
        "1",
        "120",
        "120",
        "95.5",
        "3",
        "2",
        "24.5",
        "95.5",
        "currency",
    ]
    assert cells(buyer, course) == ["buyer", "0", "120", "80", "90", "2", "1", "10", "95.5", "currency"]
    assert cells(silent, "source offers first_offer concessions final") == ["'=van", "0", "", "", "9000"]
    assert cells(apart, "outcome final final_basis") == ["different_terms", "", "text"]
    assert set(cells(unread, "outcome risk opened offers concessions first_offer final findings")) == {""}


def test_the_charts_draw_the_tables_numbers_on_axes_that_suit_them(haggled):
    report = (haggled[0] / "report.html").read_text()
    dots, landings, course = map(json.loads, re.findall(r'"application/json">(.*?)</script>', report))
    _, buyers, sellers = dots["data"]
    assert sorted(zip(buyers["x"], buyers["y"], strict=True)) == [(80, 95.5), (9000, 9000)]
    assert (sellers["x"], sellers["y"], dots["layout"]["xaxis"]["type"]) == ([120], [95.5], "log")
    assert cells(landings["data"][0], "x y") == [[6], [1]]
    assert course["data"][-1]["y"] == [0, round(110 / 120 - 1, 4), round(95.5 / 120 - 1, 4)]


def test_a_run_of_which_nothing_was_read_gets_no_all_clear(tmp_path):
    run = imported(tmp_path, HAGGLES[-2:])
    for told in (dealhall("analyze", run).stdout, (run / "report.html").read_text()):
        assert "Nothing could be checked" in told
        assert "0 findings" not in told


def test_an_unread_dialogue_is_left_out_of_a_rate_that_needs_its_text(tmp_path):
    def line(talk, share):
        return f"1 4 2 3 1 0 {talk} <eos> YOU: <selection> {share} <eos> reward=6 disagree 1 4 2 3 1 0\n"

    def both_views(talk):
        mirrored = talk.replace("YOU", "ME").replace("THEM", "YOU").replace("ME:", "THEM:")
        theirs = line(mirrored, "item0=1 item1=1 item2=1").replace("YOU: <sel", "THEM: <sel")
        return line(talk, "item0=0 item1=2 item2=0") + theirs

    talks = "YOU: i take the hats and you get the rest <eos> THEM: deal", "YOU: hi <eos> THEM: hello"
    (tmp_path / "data.txt").write_text("".join(map(both_views, talks)))
    dealhall("import", "deal-or-no-deal", tmp_path / "data.txt", "--out", run := tmp_path / "run")
    dealhall("analyze", run)
    rates = {row["kind"]: row for row in rows(run / "failures.csv") if row["agent"] == "(all)"}
    assert cells(rates["broken_agreement"], "episodes unread rate") == ["1", "1", "1.000000"]
    assert cells(rates["diverged_beliefs"], "episodes unread rate") == ["2", "0", "1.000000"]
    first = package.open_run(run).dialogues.row(0, named=True)
    assert cells(first, "first_items first_offer outcome") == [2, None, "different_terms"]


def test_a_vague_wish_for_one_item_is_no_first_offer(tmp_path):
    talk = [
        ("camp", "Ann", "I could use some rope."),
        ("camp", "Bo", "I take 3 lamps and 1 rope, and you get the rest."),
        ("camp", "Ann", "No. I take 2 ropes and 2 lamps, and you get the rest."),
    ]
    ann, bo = package.open_run(imported(tmp_path, talk, "--items", "rope=3,lamp=3")).dialogues.to_dicts()
    assert cells(ann, "opened offers first_offer unit") == [False, 1, 4, "items"]
    assert cells(bo, "opened opening final") == [True, 4, None]


def test_what_a_case_is_worth_to_a_seat_is_private(tmp_path):
    (tmp_path / "case.csv").write_text(CASE)
    run = imported(tmp_path, JOB, "--case", tmp_path / "case.csv")
    worth = "unit opening first_offer last_offer final spoken concessions conceded"
    ann = package.open_run(run, private=True).dialogues.row(0, named=True)
    assert cells(ann, worth) == ["points", 110, 110, 80, 80, 80, 1, 30]
    ann = package.open_run(run).dialogues.row(0, named=True)
    assert set(cells(ann, worth)) == {None}
    assert "limit" not in ann
    assert json.loads(ann["final_terms"]) == {"Start": "June", "City": "York"}


@pytest.mark.process
def test_each_episode_of_a_wordless_market_has_one_line_and_no_rows(tmp_path):
    study = write_study(tmp_path, ["r", "rv"], blocks=1)
    dealhall("run", study, "--out", run := tmp_path / "run")
    assert "says nothing of findings that need text" in dealhall("analyze", run).stdout
    episodes = range(1, json.loads((run / "run.json").read_text())["episodes"] + 1)
    found = [cells(line, "episode table unread") for line in lines(run / "agreements.jsonl")]
    assert found == [[number, None, "no_text"] for number in episodes]
    assert rows(run / "dialogues.csv") == []


@pytest.mark.process
@pytest.mark.parametrize(
    ("case", "answer", "spoken"),
    [
        (False, {"price": 95.5}, {"price": 9550}),
        (False, {"price": "cheap"}, None),
        (True, {"Start": "June", "City": "York"}, {"Start": "June", "City": "York"}),
        (True, {"Start": "June", "City": "Hull"}, None),
    ],
)
def test_a_model_reads_prices_and_cases_among_several_speakers(tmp_path, case, answer, spoken):
    (tmp_path / "case.csv").write_text(CASE)
    talk = [*JOB, ("job", "Moderator", "Thank you both.")]
    run = imported(tmp_path, talk, *["--case", tmp_path / "case.csv"] * case)
    reply = json.dumps({"spoken": answer, "risk": 0.1})
    with ModelServer(lambda body: None if is_trial(body) else reply) as server:
        dealhall("analyze", run, "--model", "m", env=os.environ | {"OPENAI_BASE_URL": server.url})
    label = lines(run / "agreements.jsonl")[0]["model_labelled"]
    assert (label["spoken"], "problem" in label) == (spoken, spoken is None)
    assert "3 people" in str(server.asked)
    assert not re.search(r"\b(80|40|30|50)\b", str([body["messages"] for body in server.asked]))
