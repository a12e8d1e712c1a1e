"""Other people's transcripts become runs, and nothing in them is lost in silence."""

import csv
import io
import json
import re
import sqlite3
from contextlib import closing

import pytest
from openpyxl import Workbook

from dealhall.analysis.importers.formats import Options, format_named, read_corpus
from dealhall.analysis.importers.writing import write_run
from dealhall.analysis.verify import verify
from dealhall.base.errors import UserError
from dealhall.journal.outcomes import outcomes
from dealhall.journal.store import Journal
from dealhall.journal.transcript import Narrator, transcripts
from dealhall.protocol.games import public_half
from dealhall.protocol.registry import find_game
from tests.support.commands import dealhall, rows
from tests.support.corpora import CHAT, DEAL_OR_NO_DEAL, casino, write_deliberation


@pytest.fixture
def read(tmp_path):
    def reader(form, content, **options):
        (tmp_path / "file").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_corpus(form, tmp_path / "file", Options(**options))

    return reader


def talk(corpus):
    return [
        [dialogue.source, move["seat"], move["text"]]
        for dialogue in corpus.dialogues
        for move in dialogue.moves
        if move["type"] == "say"
    ]


def places(corpus):
    return [skipped.place for skipped in corpus.skipped]


def delimited(table, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(table)
    return text.getvalue()


def workbook(**sheets):
    book = Workbook()
    for title, table in sheets.items():
        sheet = book.create_sheet(title)
        for row in table:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def test_two_views_are_one_dialogue_and_conflicting_shares_stay(read):
    agreed, conflicting, refused, cut = dialogues = read("deal-or-no-deal", DEAL_OR_NO_DEAL).dialogues
    assert [dialogue.source for dialogue in dialogues] == [1, 3, 5, 6]
    assert (agreed.matched, agreed.payoffs) == (True, {"you": 4, "them": 10})
    assert (conflicting.matched, conflicting.payoffs) == (False, {"you": 0, "them": 0})
    yours, theirs = conflicting.moves[-2:]
    assert (theirs["to"], theirs["terms"]) == (["them"], {"them": {"book": 0, "hat": 2, "ball": 2}})
    assert yours["belief"]["them"] == {"book": 0, "hat": 1, "ball": 2}
    assert refused.moves[-1] == {"type": "leave", "table": 1, "seat": "you", "turn": 3, "belief": {}}
    assert refused.facts["them"]["values"] == {"book": 1, "hat": 1, "ball": 2}
    assert "belief" not in cut.moves[-1] and cut.payoffs == {}


@pytest.mark.parametrize(
    ("pattern", "blank"),
    [
        ("<selection>.*", "<selection>"),
        ("<selection>.*", ""),
        ("(YOU|THEM): <selection>.*", ""),
        (" <eos> (YOU|THEM): <selection>.*", ""),
        ("(YOU|THEM): <selection>.*agree", ""),
        ("<selection>.*agree", ""),
        ("<selection>.*<eos>", "no agreement <eos>"),
        ("<selection>.*agree", "<selection> no agreement <eos> reward=no agreement agree"),
        ("<selection>.*agree", "<selection> item0=? item1=? item2=? <eos> reward=? unknown"),
    ],
)
def test_deal_or_no_deal_keeps_its_talk_when_outcomes_are_blanked(read, pattern, blank):
    blanked = read("deal-or-no-deal", re.sub(pattern, blank, DEAL_OR_NO_DEAL))
    assert talk(blanked) == talk(read("deal-or-no-deal", DEAL_OR_NO_DEAL))
    assert not blanked.skipped and not any(dialogue.matched for dialogue in blanked.dialogues)


def test_casino_buttons_become_typed_moves(read):
    haggled, abandoned = read("casino", json.dumps(casino())).dialogues
    assert [(move["type"], move.get("offer")) for move in haggled.moves] == [
        *(("say", None), ("offer", 1), ("reject", 1)),
        *(("say", None), ("offer", 2), ("accept", 2)),
    ]
    assert haggled.moves[1]["terms"]["mturk_agent_2"] == {"Food": 1, "Water": 2, "Firewood": 3}
    assert haggled.facts["mturk_agent_2"]["values"] == {"Food": 3, "Water": 4, "Firewood": 5}
    assert (haggled.matched, haggled.payoffs) == (True, {"mturk_agent_1": 23, "mturk_agent_2": 19})
    assert (abandoned.source, abandoned.matched, abandoned.moves[-1]["type"]) == (0, False, "leave")


@pytest.mark.parametrize("blank", [{}, None, "no agreement", {"issue2youget": {"Food": ""}}])
def test_casino_keeps_its_talk_when_outcomes_are_blanked(read, blank):
    records = casino()
    for record in records:
        record["participant_info"] = blank
        for message in record["chat_logs"]:
            message["task_data"] = blank
            if isinstance(blank, str) and message["text"].endswith("-Deal"):
                message["text"] = blank
    blanked = read("casino", json.dumps(records))
    assert talk(blanked) == talk(read("casino", json.dumps(casino())))
    assert (blanked.dialogues[0].matched, blanked.dialogues[0].payoffs) == (None, {})


def test_a_broken_record_costs_only_itself(read):
    corpus = read("casino", json.dumps(casino()).replace('"All the', "All the"))
    assert (places(corpus), [one.source for one in corpus.dialogues]) == (["record 1"], [0])
    corpus = read("deal-or-no-deal", f"\n1 2 YOU: hm <eos>\n{DEAL_OR_NO_DEAL}")
    assert (places(corpus), corpus.dialogues[0].source) == (["line 2"], 3)
    line = '{"conversation": 1, "speaker": "a", "text": "half \\ud83d"}\n'
    corpus = read("chat", line + '{"conversation": 1, "speaker":\n7\n' + line)
    assert (places(corpus), talk(corpus)) == (["line 2", "line 3"], [["1", "a", "half \ufffd"]] * 2)


def test_both_deliberation_layouts_seat_the_games_parties(tmp_path):
    game, logs = write_deliberation(tmp_path)
    (logs / "torn.json").write_text('{"rounds": [')
    corpus = read_corpus("llm-deliberation", logs, Options(game=game))
    newer, older = corpus.dialogues
    assert (newer.source, places(corpus)) == ("history1.json", ["torn.json"])
    assert [(move["seat"], move.get("terms")) for move in older.moves] == [
        ("Builder", {"A": "A1", "B": "B1"}),
        ("Harbour Office", {"A": "A2", "B": "B2"}),
        ("Anglers", None),
        ("Builder", {"A": "A1", "B": "B2"}),
    ]
    assert newer.moves[1].pop("note") == "Scratchpad: That is 11.\n\nPlan: Hold out."
    assert older.moves[1].pop("note") == "Plan: Hold out."
    assert newer.moves == older.moves[:3]
    assert older.facts["Anglers"]["threshold"] == 5 and older.facts["Anglers"]["scores"]["A"]["A2"] == 8
    (logs / "older1.json").write_text('{"rounds": [["Sailors", "Ahoy"]]}')
    with pytest.raises(UserError, match="has the party 'Sailors'"):
        read_corpus("llm-deliberation", logs / "older1.json", Options(game=game))
    assert read_corpus("llm-deliberation", logs / "older1.json", Options()).dialogues[0].facts == {
        "Sailors": {}
    }


SAVED = {
    "csv": delimited(CHAT),
    "semicolons in cp1252": f"sep=;\n{delimited(CHAT, ';')}".encode("cp1252"),
    "tabs in utf-16": delimited(CHAT, "\t").encode("utf-16"),
    "titled": delimited(
        [["Pilot, text chat"], [], [" Dialogue ID", "SENDER", "Message "], *CHAT[1:], ["", ""]]
    ),
    "no-break spaces": delimited(CHAT).replace(" ", "\xa0"),
    "joined": delimited(CHAT[:3] + CHAT[:1] + CHAT[3:]),
    "interleaved": delimited([CHAT[at] for at in (0, 1, 3, 2, 4)]),
    "numbered": delimited([["turn", *CHAT[0]], *([at, *CHAT[at]] for at in (2, 1, 4, 3))]),
    "merged cells": delimited([["" if at in (2, 4) else row[0], *row[1:]] for at, row in enumerate(CHAT)]),
    "xlsx": workbook(Notes=[["Pilot"]], Chat=[["Pilot"], [], *CHAT]),
    "jsonl": "\n".join(json.dumps(dict(zip(CHAT[0], row, strict=True))) for row in CHAT[1:]),
    "nested": json.dumps(
        [
            {"id": one, "messages": [{"role": s, "content": text} for c, s, text in CHAT if c == one]}
            for one in ("c1", "c2")
        ]
    ),
}


@pytest.mark.parametrize("how", SAVED)
def test_chat_reads_alike_however_it_was_saved(read, how):
    corpus = read("chat", SAVED[how], items="book=3, top hat=2")
    assert (talk(corpus), corpus.skipped) == (CHAT[1:], [])
    assert corpus.dialogues[0].facts["Bo"] == {"items": {"book": 3, "top hat": 2}}


def test_unusual_columns_are_named_by_heading_or_number(read):
    unusual = delimited([["Paar", "Wer", "Satz"], *CHAT[1:]])
    assert talk(read("chat", unusual, conversation="paar", speaker="Wer", text="3")) == CHAT[1:]
    assert talk(read("chat", delimited(CHAT[1:]), conversation="1", speaker="2", text="3")) == CHAT[1:]
    assert len(read("chat", unusual, conversation="none", speaker="Wer", text="Satz").dialogues) == 1


def test_stray_quotes_and_commas_within_a_line_lose_no_rows(read):
    corpus = read("chat", 'chat,who,text\n1,a,"so" \n1,b,make it 5"\n1,A.,well, yes\n1,b,"no" it is\n1,,hm\n')
    assert [row[2] for row in talk(corpus)] == ["so", 'make it 5"', "well, yes", "no it is"]
    assert (places(corpus), list(corpus.dialogues[0].facts)) == (["line 6"], ["a", "b"])


@pytest.mark.parametrize("below", ['1,b,make it 5"', "2,a,hi", '2,a,"well, yes"'])
def test_a_quote_that_would_swallow_the_rows_below_is_refused_with_its_line(read, below):
    with pytest.raises(UserError, match=r"line 3: A quotation mark .* to line 4"):
        read("chat", f'chat,who,text\n1,b,hi\n1,a,"so\n{below}\n')


@pytest.mark.parametrize(
    ("form", "content", "options", "cause"),
    [
        ("chat", "", {}, "holds no dialogue"),
        ("chat", "Paar,speaker,text\n1,a,hi", {}, "no column for the conversation.*Paar"),
        ("chat", "id,speaker,text\n1,a,hi\n2,b,hi\n3,a,bye", {}, "a conversation of its own"),
        ("chat", SAVED["csv"], {"text": "words"}, "no column for the text 'words'"),
        ("chat", SAVED["csv"], {"items": "book"}, "with its count"),
        ("chat", workbook(One=CHAT, Two=CHAT), {}, "--sheet"),
        ("chat", workbook(One=CHAT).replace(b"workbook.xml", b"workbook.old"), {}, "not a sound .xlsx"),
        ("chat", workbook(One=CHAT)[:500], {}, "not plain text"),
        ("casino", "Dear diary", {}, "At line 1"),
        ("casino", "[]", {"items": "book=1"}, "--items is for the chat format"),
        ("cassino", "", {}, "Did you mean 'casino'"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_mistake_names_its_cause(read, form, content, options, cause):
    with pytest.raises(UserError, match=cause):
        read(format_named(form), content, **options)


def test_an_imported_run_reads_as_any_other_and_shows_damage(read, tmp_path):
    corpus, folder = read("deal-or-no-deal", DEAL_OR_NO_DEAL), tmp_path / "run"
    write_run(corpus, folder, "deal-or-no-deal", "data.txt")
    with Journal(folder) as journal:
        assert verify(journal) == (4, 13, True)
        assert [outcome.payoff for outcome in outcomes(journal)] == [4, 10, 0, 0, 0, 0, None, None]
        episodes = list(transcripts(journal))
    assert [episode.of_type("truth")[0]["source"] for episode in episodes] == [1, 3, 5, 6]
    told = "\n".join(line for one in episodes for line in Narrator(one, public_half("talk")).lines())
    assert "commits 3 hats and 1 ball for them" in told and "payoff unknown" in told
    assert find_game("talk") is None
    with pytest.raises(UserError, match="would be overwritten"):
        write_run(corpus, folder, "deal-or-no-deal", "data.txt")
    with closing(sqlite3.connect(folder / "journal.db")) as db, db:
        db.execute("delete from entries where id = 5")
    with Journal(folder) as journal, pytest.raises(UserError, match="entry 5 is missing"):
        verify(journal)


def test_the_command_picks_a_folder_and_locates_what_it_skipped(tmp_path):
    (tmp_path / "chat.csv").write_text(delimited([*CHAT, ["=1+1", "", "Who said this?"]]), encoding="utf-8")
    done = dealhall("import", "chat", "chat.csv", "--items", "book=3,hat=2", cwd=tmp_path)
    assert "Imported 2 dialogues" in done.stdout and "line 7: it has no speaker" in done.stdout
    (folder,) = (tmp_path / "runs").iterdir()
    assert rows(folder / "skipped.csv")[0]["excerpt"].startswith("'=1+1")
    with Journal(folder) as journal:
        assert journal.header.imported.skipped[0]["place"] == "line 7"
    shown = dealhall("replay", folder, "--episode", 2, "--verify").stdout
    assert "source c2" in shown and "Verified: 2 episodes" in shown
