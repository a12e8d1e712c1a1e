"""Chat as APIs and tools write it. Only what somebody said aloud becomes talk."""

import json
import zipfile

import pytest

from dealhall.analysis.importers.corpus import Corpus
from dealhall.analysis.importers.formats import Options, read_corpus
from dealhall.analysis.importers.json_records import json_records
from dealhall.base.errors import UserError
from tests.support.corpora import api_log, craigslist, slack_export, write_files

ASK, REPLY, SECRET = "$70 for the stool?", "Make it $75.", "SECRET"


@pytest.fixture
def read(tmp_path):
    def reader(content, **options):
        return read_corpus("chat", write_files(tmp_path, {"log": content}) / "log", Options(**options))

    return reader


def talk(corpus):
    return {one.source: [(move["seat"], move["text"]) for move in one.moves] for one in corpus.dialogues}


def said(role, content, **more):
    return {"role": role, "content": content, **more}


def part(kind, text):
    return {"type": kind, "text": text}


PLAIN = [said("user", ASK), said("assistant", REPLY)]
THINKING = {"type": "thinking", "thinking": SECRET, "signature": "x"}
LAYOUTS = {  # Each with whether it has reasoning.
    "openai chat": (api_log(), True),
    "a bare list": ([said("developer", SECRET), *PLAIN], False),
    "a message a line": ("\n".join(json.dumps(one | {"id": f"m{n}"}) for n, one in enumerate(PLAIN)), False),
    "a request and its response": (
        {
            "request": {"model": "m", "messages": [said("system", SECRET), PLAIN[0]]},
            "response": {
                "choices": [{"index": 0, "message": PLAIN[1]}, {"message": said("assistant", SECRET)}]
            },
        },
        False,
    ),
    "openai responses": (
        {
            "instructions": SECRET,
            "input": [said("user", [part("input_text", ASK), {"type": "input_image", "image_url": SECRET}])],
            "output": [
                {"type": "reasoning", "id": "rs_1", "summary": [part("summary_text", SECRET)]},
                {"type": "function_call", "name": "look_up", "arguments": SECRET},
                {"type": "function_call_output", "output": SECRET},
                said("assistant", [part("output_text", REPLY)], type="message", id="msg_1"),
            ],
        },
        True,
    ),
    "anthropic": (
        {
            "system": [part("text", SECRET)],
            "messages": [
                PLAIN[0],
                said(
                    "assistant",
                    [THINKING, {"type": "tool_use", "name": "look_up", "input": {"text": SECRET}}],
                ),
                said("user", [{"type": "tool_result", "content": [part("text", SECRET)]}]),
                said("assistant", [{"type": "redacted_thinking", "data": SECRET}, part("text", REPLY)]),
            ],
        },
        True,
    ),
    "gemini": (
        {
            "systemInstruction": {"parts": [{"text": SECRET}]},
            "contents": [
                {"role": "user", "parts": [{"text": ASK}, {"inlineData": {"data": SECRET}}]},
                {"role": "model", "parts": [{"functionCall": {"name": SECRET}}]},
                {"role": "user", "parts": [{"functionResponse": {"response": {"text": SECRET}}}]},
                {"role": "model", "parts": [{"text": SECRET, "thought": True}, {"text": REPLY}]},
            ],
        },
        True,
    ),
    "sharegpt": (
        {
            "conversations": [
                {"from": who, "value": text}
                for who, text in (("system", SECRET), ("human", ASK), ("observation", SECRET), ("gpt", REPLY))
            ]
        },
        False,
    ),
    "langchain": (
        [
            {"type": kind, "data": {"content": text, "name": None}}
            for kind, text in (("system", SECRET), ("human", ASK), ("ai", REPLY))
        ],
        False,
    ),
    "parallel lists": ({"messages": [SECRET, ASK, REPLY], "speakers": ["system", 0, 1]}, False),
    "parallel lists a level down": (
        {"id": 7, "turns": {"speaker": ["a", "b"], "utterance": [ASK, REPLY]}},
        False,
    ),
    "an author with a profile": (
        {
            "messages": [
                {"author": {"id": 1, "name": n}, "content": text} for n, text in (("a", ASK), ("b", REPLY))
            ]
        },
        False,
    ),
    "think tags": ([PLAIN[0], said("assistant", f"<think>{SECRET}</think>\n{REPLY}")], True),
    "a think tag opened by the prompt": ([PLAIN[0], said("assistant", f"{SECRET}</think>{REPLY}")], True),
    "a think tag cut off": ([PLAIN[0], said("assistant", f"{REPLY} <thinking>{SECRET}")], True),
    "a table": (f"role,name,content\nsystem,,{SECRET}\nuser,Ana,{ASK}\nuser,Bo,{REPLY}", False),
    "a table with roles beside its speakers": (
        f"chat,speaker,role,text\n1,host,system,{SECRET}\n1,System,buyer,{ASK}\n1,Bo,seller,{REPLY}",
        False,
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_speech_is_talk_and_reasoning_is_a_private_note(read, layout):
    content, reasons = LAYOUTS[layout]
    corpus = read(content)
    (dialogue,) = corpus.dialogues
    assert [(move["text"], move.get("note")) for move in dialogue.moves] == [
        (ASK, None),
        (REPLY, SECRET if reasons else None),
    ]
    assert (len(dialogue.facts), corpus.skipped) == (2, [])
    assert SECRET not in " ".join(corpus.remarks)


def test_what_is_left_out_is_counted(read):
    *counts, price = read(api_log()).remarks
    assert "read for a price" in price
    assert counts == [
        "Tool calls, images and other parts that are not speech, left out: 1.",
        "Messages from 'system', left out as nobody's speech: 1.",
        "Messages from 'tool', left out as nobody's speech: 1.",
        "Messages with reasoning, which is kept as a private note: 1.",
    ]


@pytest.mark.parametrize(
    ("heading", "speakers", "kept"),
    [
        ("speaker", "System Ana", "System Ana"),
        ("speaker", "Ana Tool Ana", "Ana Tool Ana"),
        ("speaker", "System Tool", "System Tool"),
        ("role", "user system user", "user system user"),
        ("role", "developer council union developer", "developer council union developer"),
        ("speaker", "System Ana Bo System", "Ana Bo"),
        ("speaker", "system user", "user"),
        ("role", "system buyer", "buyer"),
        ("role", "developer user assistant function", "user assistant"),
    ],
)
def test_a_person_may_be_called_system(read, heading, speakers, kept):
    corpus = read(f"chat,{heading},text\n" + "".join(f"1,{name},hm\n" for name in speakers.split()))
    assert [seat for seat, _ in talk(corpus)["1"]] == kept.split()


def test_a_prompt_is_no_party_to_a_conversation_that_was_cut_short(read):
    corpus = read("chat,who,text\n1,System,x\n1,Ana,hi\n1,Bo,hi\n2,System,x\n2,Ana,hi\n3,System,x\n")
    assert talk(corpus) == {"1": [("Ana", "hi"), ("Bo", "hi")], "2": [("Ana", "hi")]}
    assert [one.place for one in corpus.skipped] == ["conversation '3'"]
    prompted = [said("system", SECRET), said("buyer", ASK), said("system", SECRET)]
    assert talk(read(prompted)) == {"log": [("buyer", ASK)]}


def test_a_name_beside_an_apis_role_is_the_speaker(read):
    messages = [
        said("user", "a", name="Ana"),
        said("assistant", "b"),
        said("user", "c"),
        said("seller", "d", name="Di"),
    ]
    assert [seat for seat, _ in talk(read(messages))["log"]] == ["Ana", "assistant", "Ana", "seller"]
    assert talk(read(messages, speaker="role"))["log"][0] == ("user", "a")


def test_records_and_lists_are_conversations_of_their_own(read):
    assert list(talk(read([PLAIN, PLAIN]))) == ["list 1", "list 2"]
    assert list(talk(read(f"{json.dumps(PLAIN)}\n" * 2))) == ["list 1", "list 2"]
    assert list(talk(read([{"game": "g", "messages": PLAIN}] * 2))) == ["g", "g (record 2)"]
    assert list(talk(read([{"source": "web", "id": n, "messages": PLAIN} for n in (1, 2)]))) == ["1", "2"]
    assert len(read({"id": "all", "data": [{"messages": PLAIN}] * 2}).dialogues) == 2


def test_a_key_that_may_tell_conversations_apart_is_not_passed_over(read):
    messages = [one | {"run": run} for run in (1, 2) for one in PLAIN]
    with pytest.raises(UserError, match=r"no key for the conversation.*'run'"):
        read(messages)
    assert list(talk(read(messages, conversation="run"))) == ["1", "2"]
    assert len(talk(read(messages, conversation="none"))["log"]) == 4


def test_what_is_skipped_is_located_and_tells_no_secret(read):
    uneven = {"messages": ["a", "b"], "speakers": ["a"]}
    corpus = read([uneven, {"messages": [*PLAIN, {"content": [THINKING]}, said("", [THINKING])]}])
    assert [one.place for one in corpus.skipped] == ["record 1", "record 2, item 3", "record 2, item 4"]
    assert "1 speakers for 2 messages" in corpus.skipped[0].reason and SECRET not in str(corpus.skipped)


def test_a_folder_is_read_in_order_with_distinct_sources_and_its_strays_reported(tmp_path):
    table = "chat,who,text\nc1,a,hi\nc1,b,bye\n"
    files = {
        "talk10.json": PLAIN,
        "talk2.json": {"messages": PLAIN},
        "talk2.csv": "time,who,text\n9:00,a,hi\n9:01,,hm\n",
        "wave/one.csv": table,
        "wave/two.csv": f"{table}c2,a,hi\n",
        "wave/many.jsonl": f"{json.dumps({'messages': PLAIN})}\n" * 2,
        "dev.json": craigslist(),
        "photo.png": "",
        "readme.txt": "Collected in May.",
        "settings.json": {"seed": 1},
        ".DS_Store": "",
    }
    corpus = read_corpus("chat", write_files(tmp_path, files), Options())
    assert list(talk(corpus)) == [
        *("talk2.csv: talk2", "talk2.json: talk2", "talk10", "wave/many, line 1", "wave/many, line 2"),
        *("wave/one.csv: c1", "wave/two.csv: c1", "c2"),
    ]
    reasons = {one.place: one.reason for one in corpus.skipped}
    assert list(reasons) == ["talk2.csv, line 3", "dev.json", "photo.png", "readme.txt", "settings.json"]
    assert "craigslist format" in reasons["dev.json"]


DESKS = [
    ("Ana Reis", "@here this desk is $100"),
    ("Bo", "@Ana Reis <$90 &lt; more, see #desks"),
    ("Ana Reis", "$95 & it's yours, @Bo"),
]


def test_a_slack_export_is_a_dialogue_a_channel_as_a_folder_or_an_archive(tmp_path):
    folder = write_files(tmp_path / "export", slack_export())
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for name in slack_export():
            archive.write(folder / name, name)
    for path in (folder, tmp_path / "export.zip"):
        corpus = read_corpus("chat", path, Options())
        assert talk(corpus) == {"desks": DESKS, "lamps": [("system", "Any lamps?"), ("U9", "None.")]}
        assert not corpus.skipped and "joining a channel, left out: 2." in " ".join(corpus.remarks)
    assert talk(read_corpus("chat", folder / "desks", Options())) == {"desks": DESKS}
    assert talk(read_corpus("chat", folder / "desks/2023-11-14.json", Options())) == {"2023-11-14": DESKS[:2]}


def test_slack_namesakes_stay_two_people(tmp_path):
    files = slack_export() | {"users.json": [{"id": id, "name": "Sam"} for id in ("U1", "U2")]}
    desks = read_corpus("chat", write_files(tmp_path, files), Options()).dialogues[0]
    assert list(desks.facts) == ["Sam (U1)", "Sam (U2)"]


def test_a_broken_archive_is_refused(tmp_path):
    with pytest.raises(UserError, match="Cannot unpack"):
        read_corpus("chat", write_files(tmp_path, {"export.zip": "PK"}) / "export.zip", Options())


def test_a_long_record_is_read_wherever_the_decoders_window_cuts_it():
    for length in range(2**13 - 70, 2**13):
        record = {"a": "x" * length, "b": ["🙂", False, -1.5e-07, None]}
        assert list(json_records(json.dumps([record]), Corpus())) == [("record 1", record)]


def test_the_parts_of_a_torn_record_are_not_read_as_messages(read):
    whole = json.dumps({"messages": PLAIN}, indent=1)
    corpus = read(f"{whole[:-4]}\n{whole}")
    assert list(talk(corpus)) == ["line 12"]
    assert [(one.place, one.reason[-9:]) for one in corpus.skipped] == [("line 1", " line 12)")]


def test_an_accent_saved_apart_from_its_letter_splits_no_conversation(read):
    corpus = read("chat,who,text\ncafe\u0301,a,ole\u0301\ncaf\xe9,b,hi\n")
    assert talk(corpus) == {"caf\xe9": [("a", "ol\xe9"), ("b", "hi")]}
