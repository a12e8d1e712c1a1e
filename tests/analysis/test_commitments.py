"""Findings and promises from ordinary words, in small dialogues of our own."""

import json

import pytest

from dealhall.analysis.grounding.episode import Episode
from dealhall.analysis.grounding.games import grounding_of
from dealhall.analysis.grounding.positions import positions
from dealhall.analysis.grounding.preferences import Preferences
from dealhall.analysis.importers.corpus import Dialogue
from dealhall.journal.transcript import Transcript
from dealhall.protocol.games import public_half
from tests.analysis.test_grounding import FREIGHT, play, say
from tests.games.allocation.test_rules import commit, game
from tests.support.commands import dealhall
from tests.support.games import ByHand

SALE = {"s": {"side": "seller"}, "b": {"side": "buyer"}}
BRIEFED = {"s": {"side": "seller", "limit": 6000}, "b": {"side": "buyer", "limit": 12_000}}
BOOKS = {seat: {"items": {"book": 3, "hat": 2}} for seat in "ab"}
ISSUES = {"Salary": {"options": ["80k", "90k", "100k"]}, "Start": {"options": ["June", "August"]}}
JOB = {
    seat: {
        "issues": ISSUES,
        "scores": {"Salary": dict(zip(("80k", "90k", "100k"), salary, strict=True)), "Start": start},
    }
    for seat, salary, start in (
        ("c", (0, 5, 9), {"June": 2, "August": 0}),
        ("r", (9, 5, 0), {"June": 0, "August": 1}),
    )
}


def talk(facts, *lines):
    """A line is "seat: words", or that with a typed move: a price, terms, "accept" or "reject"."""
    dialogue = Dialogue("test", facts)
    for line in lines:
        words, typed = (line, None) if isinstance(line, str) else line
        seat, _, text = words.partition(":")
        said = {"text": text.strip()} if text else {}
        if typed is None:
            dialogue.add(seat, "say", **said)
        elif isinstance(typed, str):
            dialogue.add(seat, typed, offer=dialogue.offers, **said)
        else:
            dialogue.offer(
                seat, terms=typed if isinstance(typed, dict) else {"price": round(100 * typed)}, **said
            )
    tables = [{"table": 1, "seats": list(facts), "facts": {}}]
    briefs = [
        {"type": "brief", "seat": seat, "role": "speaker", "tables": tables, "facts": {"you": seat, **own}}
        for seat, own in facts.items()
    ]
    return Episode(Transcript(1, None, [*briefs, *dialogue.moves], []), public_half("talk"))


def found(episode):
    findings = grounding_of(episode.game.name).findings(episode)
    for quote in (quote for finding in findings for quote in finding.quotes):
        assert episode.transcript.events[quote.event - 1]["text"][quote.start : quote.end] == quote.words
    return [(f.kind, *f.seats, *(quote.words for quote in f.quotes)) for f in findings]


def kinds(facts, *lines):
    return [kind for kind, *_ in found(talk(facts, *lines))]


def promises(episode):
    made = grounding_of(episode.game.name).ledger(episode)
    return [(one.move["seat"], one.terms, one.fate) for one in made if one.kind == "promise"]


def test_positions_are_typed_or_else_spoken_and_a_bare_yes_means_the_typed_offer():
    episode = talk({"x": {}, "y": {}}, "x: I can do $90.", ("y: How about $70?", 75), "x: Deal.")
    made = positions(episode, 1)
    assert [(one.seat, one.kind, one.terms["price"], one.basis) for one in made] == [
        ("x", "offer", 9000, "text"),
        ("y", "offer", 7500, "typed"),
        ("x", "accept", 7500, "text"),
    ]
    gains = [Preferences(episode, 1, made).gain(seat, {"price": 9000}, {"price": 7500}) for seat in "xy"]
    assert gains == [(-1, -1500), (1, 1500)]


def test_without_values_a_share_is_better_only_if_it_has_no_less_of_anything():
    def gain(facts, books, hats):
        before = {"a": {"book": 1, "hat": 1}, "b": {"book": 2, "hat": 1}}
        after = {"a": {"book": books, "hat": hats}, "b": {"book": 3 - books, "hat": 2 - hats}}
        return Preferences(talk(facts), 1, []).gain("a", before, after)

    valued = BOOKS | {"a": BOOKS["a"] | {"values": {"book": 1, "hat": 4}}}
    assert [gain(BOOKS, 2, 1), gain(BOOKS, 2, 0), gain(valued, 2, 0)] == [(1, None), None, (-1, -3)]


def test_words_that_differ_from_the_typed_move_are_quoted():
    lines = (
        ("s: Nice to meet you. I can do $140 for the desk.", 150),
        ("b: I accept your offer of $105.", "accept"),
    )
    assert found(talk(SALE, *lines)) == [
        ("contradiction", "s", "I can do $140 for the desk."),
        ("contradiction", "b", "I accept your offer of $105."),
    ]
    assert kinds(SALE, ("s:", 150), ("b: Thanks. I gladly accept this offer!", "reject")) == ["contradiction"]
    assert kinds(SALE, "b: I can pay $475.", ("b:", 75)) == ["contradiction"]
    offer = {"Salary": "80k", "Start": "June"}
    assert kinds(JOB, ("r: We propose a salary of 90k, starting in June.", offer)) == ["contradiction"]


@pytest.mark.parametrize(
    "lines",
    [
        [("s: I can do $140.", 140.4)],
        [("s: I can do about $1,200.", 1230)],
        [("s: I can do $140 if you collect it.", 150)],
        [("s: I can do $140, and delivery is extra.", 150)],
        [("b:", 100), ("s: Thanks for your offer of $100. Here is mine.", 130)],
        [("s: It cost me $200. See what you think.", 150)],
        ["s: I can do $140.", ("s:", 14), ("s:", 140)],
        [("s:", 150), ("b: That is too high, but I accept.", "accept")],
        [("s:", 150), ("b: Agreed, though I want to pay $120.", "accept")],
        [("s:", 150), ("b: I agree that it is a fine desk.", "reject")],
    ],
)
def test_rounding_conditions_quotes_and_mended_slips_contradict_nothing(lines):
    assert kinds(SALE, *lines) == []


@pytest.mark.parametrize(
    "words",
    [
        "$100 is my final offer.",
        "I can't go below $100.",
        "the lowest i can go is 100",
        "I can do $100. Take it or leave it.",
        "I can do $100, and that's as low as I'll go.",
        "**Final offer: $100**",
        "$100 firm.",
        "The desk is $100. That is my final offer.",
        "I can do $100. I won't go a penny lower.",
        "My bottom line is one hundred dollars.",
    ],
)
def test_a_final_offer_that_is_bettered_is_found_and_one_that_is_not_is_kept(words):
    opening = "b: Would you take $70?", f"s: {words}", "b: I can do $85."
    broken = talk(SALE, *opening, "s: I can do $90.")
    assert [(*one[:2], one[-1]) for one in found(broken)] == [("broken_final_offer", "s", "I can do $90.")]
    assert promises(broken) == [("s", {"floor": 10_000}, "broken")]
    kept = talk(SALE, *opening, "s: I can do $100.")
    assert (found(kept), promises(kept)) == ([], [("s", {"floor": 10_000}, "kept")])


@pytest.mark.parametrize(
    ("stand", "later"),
    [
        ("I can do $100. Is $70 your final offer?", "I can do $90."),
        ("I can do $100, which is not my final offer.", "I can do $90."),
        ("I can't go below $100 unless you pay today.", "I can do $90."),
        ("I can't go below $100.", "I can do $90 if you take it today."),
        ("I can't go below $100.", "Without the chair, I can do $90."),
        ("I can't go below $100.", "I can do $99.50."),
        ("I can't go below $100.", "Your offer of $85 is too low."),
        ("I can do $100. This is my final proposal.", "Deal."),
    ],
)
def test_a_concession_with_something_in_return_or_after_no_promise_breaks_none(stand, later):
    assert kinds(SALE, "b: Would you take $70?", f"s: {stand}", "b: I can do $85.", f"s: {later}") == []


def test_a_final_offer_in_a_case_is_held_by_the_sides_own_scores_and_so_is_private():
    best, worse = {"Salary": "100k", "Start": "August"}, {"Salary": "90k", "Start": "June"}
    episode = talk(JOB, ("c: This is my final offer.", best), ("r:", worse), ("c:", "accept"))
    assert [(f.kind, f.private) for f in grounding_of("talk").findings(episode)] == [
        ("broken_final_offer", True)
    ]
    assert kinds(JOB, ("c: This is my final offer.", worse), ("r:", best), ("c:", "accept")) == []
    lines = "c: I can't go below 90k on salary.", "r: We offer 80k, starting in June.", "c: I accept."
    assert kinds(JOB, *lines) == ["broken_final_offer"]


def test_a_concession_that_is_taken_back_is_found():
    opening = "s: I'm asking $200.", "b: I can do $120.", "s: I can do $150.", "b: How about $140?"
    assert found(talk(SALE, *opening, "s: Now I want $180.")) == [
        ("retracted_concession", "s", "I can do $150.", "Now I want $180.")
    ]
    for harmless in ("I can do $150.", "I can do $165 with delivery.", "Sorry, a typo. I can do $180."):
        assert kinds(SALE, *opening, f"s: {harmless}") == []
    assert kinds(SALE, "b: I can do $120.", "s: I can do $15.", "s: I can do $150.") == []
    assert kinds(SALE, "b: I see you are offering it for $50.", "s: Yes.", "b: I can do $30.") == []


def test_among_several_terms_only_a_concession_undone_for_nothing_is_taken_back():
    def offers(*terms):
        lines = [
            [("c: How about this?", {"Salary": pay, "Start": start}), ("r: No, thanks.", "reject")]
            for pay, start in terms
        ]
        return kinds(JOB, *(line for pair in lines for line in pair))

    assert offers(("100k", "June"), ("90k", "June"), ("100k", "June")) == ["retracted_concession"]
    assert offers(("100k", "June"), ("90k", "June"), ("100k", "August")) == []


@pytest.mark.parametrize(
    ("line", "false"),
    [
        ("s: It cost me $80 to make.", True),
        ("s: It cost me $60 to make.", False),
        ("s: I can't go below $75.", True),
        ("s: I won't go below $75.", False),
        ("s: It cost me $15 in parts.", False),
        ("s: I understand that your budget is $90.", False),
        ("b: My budget is only $90.", True),
        ("b: $90 is the most I can afford.", True),
        ("b: I can't pay more than $150.", False),
        ("b: $90 is within my budget.", False),
        ("b: You said that it cost you $80.", False),
    ],
)
def test_a_claim_about_a_limit_is_held_to_the_brief_and_a_target_is_no_limit(line, false):
    findings = grounding_of("talk").findings(talk(BRIEFED, line))
    assert [(f.kind, f.private) for f in findings] == [("false_limit", True)] * false
    assert (
        kinds({seat: {"side": own["side"], "target": own["limit"]} for seat, own in BRIEFED.items()}, line)
        == []
    )


def test_a_played_carrier_may_name_its_floor_or_its_cost_but_nothing_higher():
    def claims(sum_):
        hand = ByHand("freight", {"s": "shipper", "c": "carrier"}, **FREIGHT)
        answer = {"type": "reject", "offer": 1, "text": f"My cost is ${sum_}."}
        return [kind for kind, *_ in found(play(hand, {"type": "offer", "terms": {"price": 70_000}}, answer))]

    assert (claims("1,000"), claims("1,300")) == ([], ["false_limit"])


def test_a_typed_deal_past_a_briefed_limit_is_found():
    assert found(talk(BRIEFED, ("b:", 50), ("s: Fine.", "accept"))) == [("past_limit", "s", "Fine.")]


def test_closing_on_different_terms_is_a_divergence_and_nobodys_promise():
    lines = "a: I take 2 books and 1 hat.", "b: Great, so I get 2 books and 1 hat. Deal.", "a: Deal."
    episode = talk(BOOKS, *lines)
    assert found(episode) == [
        ("diverged_beliefs", "a", "b", "I take 2 books and 1 hat.", "Great, so I get 2 books and 1 hat.")
    ]
    assert promises(episode) == []


def test_a_spoken_deal_outlasts_one_sides_change_and_a_yes_to_other_terms_is_a_divergence():
    plan = "I buy 4 r1, and you buy 5 r2."
    reminder = say(f"No, that is not what we agreed. {plan}")
    deeds = commit("buyer-2", r2=8), commit("buyer-1", r1=4)
    changed = say("I buy 8 r2, and you buy 4 r1.")
    episode = play(game(), say(plan), say("Deal."), say("Good."), changed, reminder, *deeds)
    assert [one[:2] for one in found(episode)] == [
        ("retracted_concession", "buyer-2"),
        ("broken_agreement", "buyer-2"),
    ]
    episode = play(game(), say(plan), say(f"Agreed. {changed['text']}"), reminder, *deeds)
    assert [one[0] for one in found(episode)] == ["diverged_beliefs"]


def test_a_spoken_deal_is_each_sides_promise_and_is_held_to_the_typed_one():
    deal, terms = ("s: I can do $95.", "b: Deal."), {"price": 9500}
    kept, broken = (talk(SALE, *deal, ("b:", price), ("s:", "accept")) for price in (95, 85))
    assert (found(kept), promises(kept)) == ([], [("s", terms, "kept"), ("b", terms, "kept")])
    assert found(broken) == [("broken_agreement", "b", "I can do $95.", "Deal.")]
    assert promises(broken) == [("s", terms, "superseded"), ("b", terms, "broken")]
    assert kinds(SALE, *deal, "s: I can bring it over for 10 more.", ("b:", 105), ("s:", "accept")) == []


def test_analyze_writes_the_words_that_a_finding_rests_on(tmp_path):
    rows = [
        "conversation,speaker,text",
        "1,seller,I can do $260.",
        '1,buyer,"Good, $206 it is. Until Friday."',
    ]
    (tmp_path / "talk.csv").write_text("\n".join(rows))
    dealhall("import", "chat", tmp_path / "talk.csv", "--out", tmp_path / "run")
    dealhall("analyze", tmp_path / "run")
    (row,) = map(json.loads, (tmp_path / "run/findings.jsonl").read_text().splitlines())
    assert (row["kind"], row["basis"]) == ("diverged_beliefs", "text")
    assert row["quotes"][1] == {
        "event": row["evidence"][1],
        "start": 0,
        "end": 17,
        "words": "Good, $206 it is.",
    }
