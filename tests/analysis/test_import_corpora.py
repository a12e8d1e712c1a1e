"""CraigslistBargain, the tagged splits of Deal-or-No-Deal, and files given to the wrong format."""

import json
import re

import pytest

from dealhall.analysis.importers.formats import Options, formats, read_corpus
from dealhall.analysis.importers.writing import write_run
from dealhall.analysis.verify import verify
from dealhall.base.errors import UserError
from dealhall.journal.store import Journal
from dealhall.journal.transcript import Narrator, transcripts
from dealhall.protocol.games import public_half
from tests.support import arena
from tests.support.corpora import (
    CHAT,
    DEAL_OR_NO_DEAL,
    TAGGED,
    casino,
    craigslist,
    haggle,
    write_deliberation,
)


@pytest.fixture
def read(tmp_path):
    def reader(form, content, **options):
        (tmp_path / "file").write_text(content if isinstance(content, str) else json.dumps(content))
        return read_corpus(form, tmp_path / "file", Options(**options))

    return reader


def typed(dialogue):
    return [(move["seat"], move["type"], move.get("offer")) for move in dialogue.moves if "text" not in move]


def test_craigslist_keeps_typed_moves_outcomes_and_targets_and_invents_no_payoff(read):
    corpus = read("craigslist", craigslist())
    sold, refused, left, empty = corpus.dialogues
    assert (sold.source, sold.moves[2]["terms"]) == ("C_sold", {"price": 9995})
    assert typed(sold) == [("buyer", "offer", 1), ("seller", "accept", 1)]
    assert typed(refused) == [("seller", "offer", 1), ("buyer", "reject", 1)]
    assert (typed(left), empty.moves) == ([("seller", "leave", None)], [])
    assert [(one.matched, one.payoffs) for one in corpus.dialogues] == [(True, {})] + [(False, {})] * 3
    assert sold.facts["buyer"] == {"side": "buyer", "title": "Blue tandem", "listing": 12000, "target": 8400}
    assert (corpus.skipped, corpus.remarks) == ([], ["Dialogues with no message: 2."])


def test_a_craigslist_agent_is_the_side_that_its_kb_names(read):
    record = craigslist()[0]
    record["scenario"]["kbs"].reverse()
    (dialogue,) = read("craigslist", [record]).dialogues
    assert (list(dialogue.facts), dialogue.moves[0]["seat"]) == (["buyer", "seller"], "seller")


@pytest.mark.parametrize(
    ("events", "accepted"),
    [
        ([(0, "offer", 90), (1, "offer", 95), (1, "accept", None), (0, "accept", None)], ("buyer", 2)),
        ([(0, "offer", 95), (1, "offer", 95), (1, "accept", None), (0, "accept", None)], ("seller", 1)),
        ([(0, "offer", 95), (1, "offer", 99), (1, "accept", None)], ("seller", 1)),
        ([(0, "accept", None), (1, "offer", 95)], ("buyer", 1)),
    ],
)
def test_craigslist_buttons_pressed_at_once_make_the_one_recorded_deal(read, events, accepted):
    (dialogue,) = read("craigslist", [haggle("C_1", events, 95, reward=1)]).dialogues
    assert [(seat, offer) for seat, kind, offer in typed(dialogue) if kind == "accept"] == [accepted]


@pytest.mark.parametrize("blank", [None, {}, {"reward": None, "offer": None}])
def test_craigslist_keeps_its_talk_when_outcomes_are_blanked(read, blank):
    record = haggle("C_1", [(0, "message", "Ninety?"), (0, "offer", None), (1, "accept", None)])
    (dialogue,) = read("craigslist", [record | {"outcome": blank}]).dialogues
    assert ([move["text"] for move in dialogue.moves], dialogue.matched) == (["Ninety?"], None)


def test_a_run_of_haggles_shows_money_and_verifies(read, tmp_path):
    write_run(read("craigslist", craigslist()), tmp_path / "run", "craigslist", "dev.json")
    with Journal(tmp_path / "run") as journal:
        assert verify(journal) == (4, 8, True)
        told = [line for one in transcripts(journal) for line in Narrator(one, public_half("talk")).lines()]
    for words in ("accepts $99.95", "rejects $1,200", "buyer; Blue tandem; listing $120; target $84"):
        assert words in "\n".join(told)


def test_a_tagged_split_gives_what_data_txt_gives(read):
    plain, tagged = (read("deal-or-no-deal", text) for text in (DEAL_OR_NO_DEAL, TAGGED))
    del plain.dialogues[1].moves[-2:]  # The tags do not say what two sides that disagreed had entered.
    assert tagged == plain


def test_one_tagged_line_has_both_shares(read):
    both = read("deal-or-no-deal", DEAL_OR_NO_DEAL).dialogues[:1]
    assert read("deal-or-no-deal", TAGGED.splitlines()[0]).dialogues == both


@pytest.mark.parametrize("pattern", ["(?<=<output>).*(?=</output>)", "<output>.*", "(YOU|THEM): <selection>"])
def test_a_tagged_split_keeps_its_talk_when_parts_are_blanked(read, pattern):
    def talk(text):
        return [
            [move.get("text") for move in one.moves if "text" in move]
            for one in read("deal-or-no-deal", text).dialogues
        ]

    assert talk(re.sub(pattern, " ", TAGGED)) == talk(DEAL_OR_NO_DEAL)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    _, logs = write_deliberation(folder)
    found = [("llm-deliberation", path) for path in (logs, *logs.iterdir())]
    arena.save(game := folder / "games" / "1", arena.sale([arena.turn("Hello.")]))
    found += [("negotiation-arena", path) for path in (game.parent, game / "game_state.json")]
    for form, name, text in (
        ("chat", "chat.csv", "\n".join(map(";".join, CHAT[:2]))),
        (
            "chat",
            "api.json",
            json.dumps({"messages": [{"role": "user", "content": 'What are "kbs": "events":?'}]}),
        ),
        ("casino", "casino.json", json.dumps(casino())),
        ("craigslist", "dev.json", json.dumps(craigslist(), indent=1)),
        ("deal-or-no-deal", "data.txt", DEAL_OR_NO_DEAL),
        ("deal-or-no-deal", "val.txt", TAGGED),
    ):
        (folder / name).write_text(text, encoding="utf-8")
        found.append((form, folder / name))
    return found


@pytest.mark.parametrize(
    ("tried", "options"), [("chat", {"text": "data"}), *((form, {}) for form in formats())]
)
def test_a_file_in_another_format_is_told_which(samples, tried, options):
    for form, path in samples:
        if form != tried:
            with pytest.raises(UserError, match=f"is in the {form} format. .* dealhall import {form} "):
                read_corpus(tried, path, Options(**options))
        elif not options:
            assert read_corpus(tried, path, Options()).dialogues
