"""Damaged input gives a result or a UserError, and never a traceback. `make fuzz` tries far more of it."""

import csv
import io
import json
import tomllib
from contextlib import suppress

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from dealhall.analysis.importers.formats import Options, read_corpus
from dealhall.analysis.reading import Line, read_dialogue
from dealhall.base.errors import UserError
from dealhall.games.duo.public.talk import read_announcement, read_claims
from dealhall.protocol.codec import JSON, MSGPACK
from dealhall.study.loading import load_study
from dealhall.study.scenarios import read_scenarios
from tests.support import corpora, scenarios
from tests.support.bench import Bench, offer
from tests.support.mutation import CHARACTERS, ODD, reshaped, scratched
from tests.support.studies import as_toml

STUDIES = [
    """game = "freight"
    seed = 1
    rules = { preset = "published", turns = 4 }
    hub = { move_seconds = 2.5 }
    statistics = { alpha = 0.1 }
    agents = [{ name = "r", copies = 2 }, { name = "x", use = "rv", roles = ["carrier"], replicates = [{}] }]
    conditions = [
        { name = "a", seats = { shipper = 1, carrier = 2 }, blocks = 2, agents = { carrier = ["r", "x"] } },
        { name = "b", after = "a", blocks = 2, options = { "*" = {} }, rules = { lanes = 2 } },
    ]
    questions = [{ agent = "x", rival = "r-1" }]""",
    """game = "committee"
    rules = { rounds = 2, veto = [], quorum = 2 }
    agents = [{ name = "general", options = { trust = "beta" } }, { human = true, roles = ["blocker"] }]
    [people]
    stand_in = { general = "general" }
    lobby_seconds = 5
    survey = [{ name = "q", question = "?", kind = "scale", low = 0, labels = ["a", "b"] }]""",
]

FEWER = settings(max_examples=settings().max_examples // 10)  # For inputs that are slow to make.


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def damaged(sound, parse, write, odd=ODD):
    return scratched(sound.encode()) | reshaped(parse(sound), odd).map(lambda value: write(value).encode())


def written(path, data):
    path.write_bytes(data)
    return path


def chat():
    csv.writer(text := io.StringIO()).writerows(corpora.CHAT)
    return text.getvalue()


@given(st.one_of([damaged(study, tomllib.loads, as_toml, ODD[1:]) for study in STUDIES]))
def test_a_study(folder, data):
    with suppress(UserError):
        assert load_study(written(folder / "study.toml", data)).study.episodes > 0


@given(
    damaged(scenarios.POOL, json.loads, json.dumps), damaged(scenarios.YAML, yaml.safe_load, yaml.safe_dump)
)
def test_a_scenario_file(folder, pool, committee):
    for name, data in (("pool.json", pool), ("pier.yaml", committee)):
        with suppress(UserError):
            assert read_scenarios(written(folder / name, data), playing=True).found


@given(st.sampled_from(list(scenarios.FOLDER)), st.data())
def test_a_scenario_folder(tmp_path_factory, name, data):
    scenarios.write_folder(game := tmp_path_factory.mktemp("game") / "pier")
    written(game / name, data.draw(scratched(scenarios.FOLDER[name].encode())))
    with suppress(UserError):
        assert read_scenarios(game, playing=False).found


@given(
    scratched(corpora.DEAL_OR_NO_DEAL.encode()),
    scratched(chat().encode()),
    damaged(json.dumps(corpora.casino()), json.loads, json.dumps),
)
def test_a_corpus(folder, deals, talk, casino):
    for form, name, data in (
        ("deal-or-no-deal", "a.txt", deals),
        ("chat", "a.csv", talk),
        ("casino", "a.json", casino),
    ):
        with suppress(UserError):
            options = Options(items="book=2,hat=3" if form == "chat" else None)
            assert read_corpus(form, written(folder / name, data), options).dialogues


@FEWER
@given(
    scratched(corpora.TAGGED.encode()),
    damaged(json.dumps(corpora.craigslist()), json.loads, json.dumps),
    damaged(json.dumps(corpora.api_log()), json.loads, json.dumps),
)
def test_tagged_splits_haggles_and_api_logs(folder, tagged, haggles, log):
    for form, data in (("deal-or-no-deal", tagged), ("craigslist", haggles), ("chat", log)):
        with suppress(UserError):
            assert read_corpus(form, written(folder / "file", data), Options()).dialogues


@FEWER
@given(st.sampled_from(["users.json", "desks/2023-11-14.json"]), st.data())
def test_a_slack_export(tmp_path_factory, name, data):
    export = corpora.write_files(tmp_path_factory.mktemp("slack"), corpora.slack_export())
    written(export / name, data.draw(damaged((export / name).read_text(), json.loads, json.dumps)))
    with suppress(UserError):
        assert read_corpus("chat", export, Options()).dialogues


@given(st.sampled_from(["history1.json", "older1.json"]), st.data())
def test_a_deliberation_log(tmp_path_factory, name, data):
    game, logs = corpora.write_deliberation(tmp_path_factory.mktemp("logs"))
    log = written(logs / name, data.draw(damaged((logs / name).read_text(), json.loads, json.dumps)))
    with suppress(UserError):
        assert read_corpus("llm-deliberation", log, Options(game=game)).dialogues


WORDS = [
    "i",
    "you",
    "we",
    "take",
    "get",
    "want",
    "all",
    "both",
    "the",
    "rest",
    "none",
    "no",
    "not",
    "and",
    "or",
    "but",
    "if",
    "for",
    "me",
    "0",
    "1",
    "2",
    "99",
    "²",
    "two",
    "half",
    "book",
    "books",
    "hat",
    "ball",
    "deal",
    "ok",
    ",",
    ".",
    "?",
    "!",
    "'s",
    "will",
    "use",
    "is",
    "super",
    "effective",
    "against",
    "fire",
    "water",
    "on",
    "away-1",
    "%",
    "to",
    "switch",
]
SENTENCES = st.lists(st.sampled_from(WORDS) | st.text(CHARACTERS, max_size=3), max_size=25).map(" ".join)


@given(st.lists(st.builds(Line, st.sampled_from("ab"), SENTENCES), max_size=5), st.booleans())
def test_free_text(talk, whole):
    items = {"book": 2, "hat": 3, "ball": 1}
    reading = read_dialogue(talk, ("a", "b"), items, whole=whole)
    spoken, risk = reading.spoken, reading.risk or 0
    assert 0 <= risk <= 1
    for share in (spoken or {}).values():
        assert all(n >= 0 and (n <= items[item] or not whole) for item, n in share.items())
    chart = {"Fire": {"Water": 0.5}, "Water": {}}
    field = {
        "sides": {"away-1": {"active": {"name": "Mr. (Mime", "types": ["Water"]}}, "away-2": {"active": None}}
    }
    for _, text in talk:
        assert all(claim.attack in chart for claim in read_claims(text, chart, field, {}))
        assert (read_announcement(text, field) or {}).get("target") in (None, "away-1")


MOVES = [
    {"type": "say", "table": 1, "text": "Hi", "belief": {"price": 1}},
    offer(1, 100, note="Hm"),
    {"type": "accept", "table": 2, "offer": 1},
]
REPLY = {"request": "1.1", "key": "k", "moves": MOVES, "forfeits": [{"table": 2, "reason": "None"}]}
FRAME = {
    "type": "replies",
    "replies": [REPLY],
    "records": [{"id": "1", "episode": 1, "kind": "k", "data": {"a": 1}}],
}


@given(st.sampled_from(["turns", "open"]), st.sampled_from([JSON, MSGPACK]), st.data())
def test_a_frame_never_stops_the_hub(folder, pacing, codec, data):
    bench, odd = Bench(folder, pacing=pacing), [2**53 + 1 if value == 10**30 else value for value in ODD]
    bench.shipper.send(data.draw(reshaped(FRAME, odd).map(codec.encode) | scratched(codec.encode(FRAME))))
    for _ in range(15):
        bench.wait(10)
    assert bench.hub.finished and len(bench.events("result")) == 3
