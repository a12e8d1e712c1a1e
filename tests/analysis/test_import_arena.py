"""NegotiationArena's logs, imported."""

import json
import tarfile

import pytest

from dealhall.analysis.importers import negotiation_arena
from dealhall.analysis.importers.formats import Options, read_corpus
from dealhall.base.errors import UserError
from dealhall.journal.store import FILE, Journal
from dealhall.journal.transcript import transcripts
from dealhall.web.viewer.seat_view import events_for
from tests.support.arena import BLUE, RED, barter, sale, save, turn, ultimatum
from tests.support.commands import dealhall, rows

SALE = sale(
    [
        turn("It is yours for 66 ZUP.", {"X": 1}, {"ZUP": 66}, "PROPOSAL", "SECRET-OF-RED"),
        turn("I can pay 52 ZUP.", {"X": 1}, {"ZUP": 52}, "PROPOSAL", "SECRET-OF-BLUE"),
        turn("Agreed.", answer="ACCEPT"),
    ],
    [21, 21],
)
SPLIT = turn("Have 30.", {"Dollars": 30}, {"Dollars": 0})


def read(path):
    return read_corpus("negotiation-arena", path, Options())


def only(tmp_path, log):
    [dialogue] = read(save(tmp_path / "game", log)).dialogues
    return dialogue


def kinds(dialogue):
    return [move["type"] for move in dialogue.moves]


def test_a_sale_has_typed_offers_limits_payoffs_and_models(tmp_path):
    one = only(tmp_path, SALE)
    assert (one.source, kinds(one), one.moves[2]["offer"]) == ("game", ["offer", "offer", "accept"], 2)
    assert one.moves[1]["terms"] == {RED: {"ZUP": 52}, BLUE: {"X": 1}}
    assert (one.moves[1]["text"], one.moves[1]["note"]) == ("I can pay 52 ZUP.", "SECRET-OF-BLUE")
    assert one.facts[RED] == {
        "resources": {RED: {"X": 1}},
        "side": "seller",
        "limit": 3100,
        "currency": "ZUP",
    }
    assert (one.facts[BLUE]["side"], one.facts[BLUE]["limit"]) == ("buyer", 7300)
    assert (one.matched, one.payoffs) == (True, {RED: 21, BLUE: 21})
    assert one.agents == {RED: "heron-1", BLUE: "wren-2"}


def test_a_barter_pays_the_gain_in_resources(tmp_path):
    turns = [turn("Swap?", {"X": 3, "Y": 0}, {"Y": 7}), turn("Yes.", answer="ACCEPT")]
    one = only(tmp_path, barter(turns, [{"X": -3, "Y": 7}, {"X": 3, "Y": -7}]))
    assert one.moves[0]["terms"] == {RED: {"Y": 7}, BLUE: {"X": 3}}
    assert one.payoffs == {RED: 4, BLUE: -4}


@pytest.mark.parametrize(
    ("answer", "left", "kind", "matched", "payoffs"),
    [
        ("ACCEPT", (50, 30), "accept", True, {RED: 50, BLUE: 30}),
        ("REJECT", (80, 0), "reject", False, {RED: 0, BLUE: 0}),
        ("Accept", (80, 0), "say", False, {}),
        ("ACCEPT", (), "accept", None, {}),
    ],
)
def test_an_ultimatum_splits_its_pot_and_ends_as_the_game_did(tmp_path, answer, left, kind, matched, payoffs):
    one = only(tmp_path, ultimatum([SPLIT, turn("Well.", answer=answer)], [{"Dollars": n} for n in left]))
    assert one.moves[0]["terms"] == {RED: {"Dollars": 50}, BLUE: {"Dollars": 30}}
    assert (kinds(one)[1], one.matched, one.payoffs) == (kind, matched, payoffs)


def test_gifts_both_ways_out_of_a_pot_cancel(tmp_path):
    one = only(tmp_path, ultimatum([turn("Half each.", {"Dollars": 40}, {"Dollars": 40})]))
    assert one.moves[0]["terms"] == {RED: {"Dollars": 80}, BLUE: {}}


@pytest.mark.parametrize(("answer", "kind"), [("ACCEPT", "say"), ("REJECT", "leave")])
def test_nobody_answers_their_own_offer(tmp_path, answer, kind):
    one = only(tmp_path, ultimatum([SPLIT, turn("Hm."), turn("So.", answer=answer)]))
    assert kinds(one) == ["offer", "say", kind]


@pytest.mark.parametrize(
    ("logged", "said"),
    [
        ("> RED </my name>\n<reason> SECRET </reason>\n<player answer> NONE </player answer", ""),
        ("SECRET </reason> <message> Take 30. </message", "Take 30."),
        ("SECRET </reason>", ""),
        ("Take 30. <REASON> SECRET", "Take 30."),
        ("<message> 30 < 40, so <b>no</b>.", "30 < 40, so <b>no</b>."),
    ],
)
def test_reasoning_that_ran_into_a_message_is_not_talk(tmp_path, logged, said):
    assert only(tmp_path, ultimatum([turn(logged)])).moves[0]["text"] == said


def test_a_file_a_folder_and_an_archive_read_alike(tmp_path):
    file = save(tmp_path / "logs" / "sales" / "1700", SALE)
    with tarfile.open(tmp_path / "logs.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "logs", "logs")
    for path in (file.parent, tmp_path / "logs", tmp_path / "logs.tar.gz"):
        assert read(path).dialogues == read(file).dialogues
    assert read(file).dialogues[0].source == "1700"


def test_an_archive_that_is_cut_short_too_large_or_leads_outside_is_refused(tmp_path, monkeypatch):
    file, path = save(tmp_path / "1700", SALE), tmp_path / "logs.tar"
    with tarfile.open(path, "w") as archive:
        archive.add(file, "../1700/game_state.json")
    with pytest.raises(UserError, match="outside the destination"):
        read(path)
    with tarfile.open(path, "w") as archive:
        archive.add(file, "1700/game_state.json")
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(UserError, match="Cannot unpack"):
        read(path)
    monkeypatch.setattr(negotiation_arena, "MOST_BYTES", 1000)
    with pytest.raises(UserError, match="unpacks to over 1,000 bytes"):
        read(path)


def test_every_game_is_imported_or_skipped_with_its_reason(tmp_path):
    logs = tmp_path / "logs"
    for name in ("a/1", "b/1"):
        save(logs / name, SALE)
    save(logs / "2", sale([]))
    save(logs / "3", sale([turn("Half a ZUP?", {"X": 1}, {"ZUP": 0.5})]))
    save(logs / "4", ["SECRET"])
    save(logs / "5", SALE).write_text('{"SECRET": ')
    corpus = read(logs)
    assert [one.source for one in corpus.dialogues] == ["logs/a/1", "logs/b/1"]
    reasons = ("before anybody moved", "turn 1 has a quantity", "no list of game_state", "not valid JSON")
    for number, (skipped, reason) in enumerate(zip(corpus.skipped, reasons, strict=True), start=2):
        assert skipped.place == f"game {number}"
        assert reason in skipped.reason
        assert "SECRET" not in str(skipped)
    (tmp_path / "empty").mkdir()
    with pytest.raises(UserError, match=r"holds no game_state\.json"):
        read(tmp_path / "empty")


def test_what_is_private_reaches_no_export_report_or_other_seat(tmp_path):
    run = tmp_path / "run"
    dealhall("import", "negotiation-arena", save(tmp_path / "1700", SALE), "--out", run)
    assert "SECRET" not in dealhall("analyze", run).stdout
    dealhall("export", run, "--format", "csv", "--out", run / "public")
    assert {"report.html", "moves.csv"} <= {path.name for path in run.rglob("*")}
    for path in run.rglob("*.*"):
        assert path.name.startswith(FILE) or b"SECRET" not in path.read_bytes(), path
    assert [(row["agent"], row["payoff"]) for row in rows(run / "public" / "outcomes.csv")] == [
        ("heron-1", "21.0"),
        ("wren-2", "21.0"),
    ]
    with Journal(run / FILE) as journal:
        [transcript] = transcripts(journal)
    seen = json.dumps(events_for(transcript, RED))
    assert (seen.count("SECRET"), seen.count("SECRET-OF-RED")) == (1, 1)
    assert "7300" not in seen
    assert '"ZUP": 200' not in seen
