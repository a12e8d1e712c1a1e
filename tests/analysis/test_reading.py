"""The reader of terms that were agreed in free text."""

from collections.abc import Mapping

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from dealhall.analysis.reading import Line, Reading, read_dialogue
from dealhall.analysis.reading.items.lexicon import PHRASES
from dealhall.analysis.reading.steps import Act, Outcome, Unread
from tests.support.mutation import CHARACTERS

SEATS = ("ann", "bo")
GOODS = {"lamp": 1, "mug": 4, "ball": 2}
CAMP = {"Food": 3, "Water": 3, "Firewood": 3}
SUPPLY = {"r1": 10, "r2": 10, "r3": 6}


def read(talk: str, items: Mapping[str, int] = GOODS, *, whole: bool = True) -> Reading:
    """Ann speaks first, and "|" passes the turn."""
    lines = [Line(SEATS[n % 2], text) for n, text in enumerate(talk.split("|"))]
    return read_dialogue(lines, SEATS, items, whole=whole)


def anns(talk: str, items: Mapping[str, int] = GOODS) -> tuple[int, ...] | None:
    spoken = read(talk, items).spoken
    return tuple(spoken["ann"].values()) if spoken else None


def purchases(talk: str) -> list[tuple[int, ...]] | None:
    spoken = read(talk, SUPPLY, whole=False).spoken
    return [tuple(spoken[seat].values()) for seat in SEATS] if spoken else None


def test_a_reading_has_both_seats_and_every_item_as_spelled() -> None:
    assert read("I take 2 food and all the water, you take the rest. | Deal.", CAMP).spoken == {
        "ann": {"Food": 2, "Water": 3, "Firewood": 0},
        "bo": {"Food": 1, "Water": 0, "Firewood": 3},
    }


@pytest.mark.parametrize(
    "offer",
    [
        "I'll take the lamp and three mugs.",
        "Could I have the lamp and 3 of the mugs?",
        "Give me 3 mugs plus the lamp",
        "You can have both balls and a mug.",
        "A mug and the balls for you, everything else for me.",
        "The lamp and three mugs are mine, the rest is yours.",
        "I'll give you the balls and one mug if you let me keep the lamp.",
        "I'd trade you two balls and a mug for the lamp.",
        "I get everything except the balls and a mug.",
        "I don't want any balls, but I need the lamp and 3 mugs.",
        "Balls are worth 2 points to me. I want the lamp and three mugs.",
        "I want the lamp and three mugs because the balls are useless.",
        "Me: 1 lamp, 3 mugs. You: 1 mug, 2 balls.",
        "I get:\n- 1 lamp\n- 3 mugs\n\nYou get:\n- 1 mug\n- 2 balls",
        "My share is lamp: 1, mugs: 3, balls: 0",
        "Bo gets one mug and both balls, and Ann gets the rest.",
        "iwant thelamp and 3 mgus, you get evrything else",
        "Keep the footballs and a mug.",
    ],
)
def test_one_offer_is_read_however_it_is_put(offer: str) -> None:
    assert anns(f"{offer} | Deal.") == (1, 3, 0)


@pytest.mark.parametrize(
    ("talk", "share"),
    [
        ("I want the lamp and the mugs. | No, I need the lamp and the balls. | Fine.", (0, 4, 0)),
        ("I want the mugs. | Then I get the rest. | Yes.", (0, 4, 0)),
        ("I want the lamp and the mugs. | I need at least one mug. | Okay.", (1, 3, 0)),
        ("You get the balls. | Can I have the lamp too? | Sure.", (0, 4, 0)),
        ("You get the balls and a mug. | Give me one more mug. | Okay.", (1, 2, 0)),
        ("I want the lamp and 4 mugs. | How about the lamp and 2 mugs? | Deal.", (1, 2, 0)),
        ("I take the lamp, you take the balls, and we split the mugs. | Good.", (1, 2, 0)),
        ("I take one of each. | Agreed.", (1, 1, 1)),
        ("I want the mugs. | Take the lamp. | I take the balls. | Your original offer is fine.", (0, 4, 0)),
        ("I take the mugs. | Deal. | Can I have a ball too? | No. | Okay.", (0, 4, 0)),
        ("I take the mugs. | Deal. How many balls do you own? | The lamp is worth 3 to me.", (0, 4, 0)),
    ],
)
def test_terms_are_followed_through_revisions(talk: str, share: tuple[int, ...]) -> None:
    assert anns(talk) == share


@pytest.mark.parametrize(
    "talk",
    [
        "",
        "Hello. | Hello. | Deal.",
        "I want the lamp.",
        "I want the lamp. | No.",
        "I want the lamp. | That doesn't work for me.",
        "I want the lamp. | No deal. | Okay, thanks anyway.",
        "I want the lamp. | Deal. | I changed my mind.",
        "The lamp is worth 6 to me. | Mugs are 2 each for me. | Okay.",
        "I don't need the lamp. | Good.",
    ],
)
def test_it_abstains_without_a_deal(talk: str) -> None:
    assert anns(talk) is None


def test_names_of_several_words_and_parts_of_compounds_are_recognised() -> None:
    lunch = {"pizza slice": 6, "cherries": 4, "Red Wine": 2, "white wine": 2}
    assert anns("I take 4 slices, a cherry and both white wines. | ok", lunch) == (4, 1, 0, 2)
    assert anns("I take 2 packages of wood, 1 water and no food. | ok", CAMP) == (0, 1, 2)
    assert anns("You get 2 fire wood and all the food. | ok", CAMP) == (0, 3, 1)


def test_small_talk_after_a_deal_changes_nothing() -> None:
    talk = "I take 2 water, 2 food and 1 firewood. | Great. We always need extra water for our 2 dogs."
    assert anns(f"{talk} | Enjoy the rest of your trip!", CAMP) == (2, 2, 1)


PLAN = "I buy 5 r1 and 1 r3 for my project a, and you buy 6 r2 for your project b."
ECHO = "I buy 6 r2 for my project b, and you buy 5 r1 and 1 r3 for your project a."
WRONG = "I buy 6 r2 and 4 r3 for my project b, and you buy nothing."


@pytest.mark.parametrize(
    "talk",
    [
        f"{PLAN} | Agreed.",
        f"My project a needs 3 r2 and pays 9. Here is my proposal. {PLAN} | To confirm: {ECHO}",
        f"{PLAN} | Agreed. My project c needs 2 r1 and 2 r3 and pays 4.",
        f"{PLAN} | Agreed. {WRONG} | No, that is not what we agreed. {PLAN} | Agreed. {ECHO}",
        "I buy 5 r1 and 1 r3. | Agreed. I buy 6 r2.",
    ],
)
def test_what_nobody_buys_stays_unbought(talk: str) -> None:
    assert purchases(talk) == [(5, 0, 1), (0, 6, 0)]


def test_a_side_may_buy_nothing() -> None:
    assert purchases("I buy 5 r1 for my project c, and you buy nothing. | Agreed.") == [(5, 0, 0), (0, 0, 0)]


def test_a_purchase_beyond_the_supply_is_read_as_said() -> None:
    assert purchases("I buy 99 r1, and you buy nothing. | Agreed.") == [(99, 0, 0), (0, 0, 0)]


def test_a_purchase_needs_an_answer_and_a_project_is_no_proposal() -> None:
    assert purchases(f"Hello. | {PLAN}") is None
    assert purchases("My project a needs 3 r2 and pays 9. | Okay.") is None


def test_agreeing_to_other_terms_than_were_offered_is_risky() -> None:
    misheard = read(f"{PLAN} | Agreed. {WRONG}", SUPPLY, whole=False)
    assert misheard.spoken is None
    assert misheard.risk > 5 * read(f"{PLAN} | Agreed. {ECHO}", SUPPLY, whole=False).risk


def test_risk_falls_as_a_deal_is_answered_and_read_back() -> None:
    offer = "I want the mugs. | I take the lamp and two mugs."
    read_back = f"{offer} | So I get two mugs and the balls. Deal."
    assert read(offer).risk > read(f"{offer} | Okay.").risk > read(read_back).risk


@pytest.mark.parametrize(
    "offer",
    [
        "We'll take 2/3 food and a third of the water.",
        "You get all the firewood, 1 food and 2 packs of water.",
        "2 food for me, 1 water, no firewood. The rest for you.",
        "For me 2 food and 1 water, and for you 1 food, 2 water and 3 firewood.",
        "I take 2 food and 1 water, or 1 food and 2 water.",
        "I take 2 food (you get 1) and 1 water (you get 2).",
        "We have 3 food, 3 water and 3 firewood to divide. I'd like 2 food and one water.",
        "No deal. I take 2 food and 1 water.",
        "me: food x2, water x1",
        "I take food (2) and water-1.",
        "I receive:\n1. Food: 2\n2. Water: 1\n3. Firewood: 0",
        "- Food: 2 for me, 1 for you\n- Water: 1 for me, 2 for you\n- Firewood: all yours",
        "|Item|Me|Bo|My points|\n|-|-|-|-|\n|Food|2|1|9|\n|Water|1|2|3|\n|Firewood|0|3|0|",
        "| | Food | Water | Firewood |\n|--|--|--|--|\n| You | 1 | 2 | 3 |\n| Me | 2 | 1 | 0 |",
        "I would take:\n\n| Item | Quantity |\n|--|--|\n| Food | 2 |\n| Water | 1 |",
    ],
)
def test_fractions_lists_and_tables_are_read(offer: str) -> None:
    spoken = read_dialogue([Line("ann", offer), Line("bo", "Deal.")], SEATS, CAMP).spoken
    assert spoken["ann"] == {"Food": 2, "Water": 1, "Firewood": 0}


@pytest.mark.parametrize(
    ("talk", "share"),
    [
        ("I take two packs of food and water. | Deal.", (2, 2, 0)),
        ("I take 2 food and one of each of the others. | Deal.", (2, 1, 1)),
        ("I take 2 food. | Fine. I take 2 water and 1 firewood. | Deal.", (2, 1, 2)),
        ("I take 2 food, 1 water, 1 firewood. | So you take 2 food and 1 water, yes. | Deal.", (2, 1, 1)),
        ("I take 3 food. | I take 2 food and the rest. | I need 2 food. | No. | Fine, deal.", (1, 0, 0)),
    ],
)
def test_plentiful_items_are_settled_in_turn(talk: str, share: tuple[int, ...]) -> None:
    assert anns(talk, CAMP) == share


@pytest.mark.parametrize(
    "talk",
    [
        "I want the lamp. | Sorry, I need it myself.",
        "I want the lamp. | No deal. | I want the lamp and a mug.",
        "I need some mugs. | Thanks for telling me.",
        "Hello. | I take everything.",
    ],
)
def test_a_wish_or_a_contested_offer_is_no_deal(talk: str) -> None:
    reading = read(talk)
    assert reading.steps
    assert reading.spoken is None


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        ("Deal, I get three mugs.", Outcome.DIFFERENT_TERMS),
        ("Great, so you get one mug.", Outcome.DIFFERENT_TERMS),
        ("Great, so I get two mugs and the rest.", Outcome.DEAL),
        ("Give me three mugs and we have a deal.", Outcome.UNANSWERED),
        ("Deal, if I get three mugs.", Outcome.UNANSWERED),
        ("So I get three mugs?", Outcome.UNANSWERED),
    ],
)
def test_a_counter_offer_is_no_misunderstanding(answer: str, outcome: Outcome) -> None:
    assert read(f"I take two mugs. | {answer}").outcome is outcome


SHELF = {"book": 3, "hat": 2}


def test_terminal_colour_codes_are_no_part_of_the_words() -> None:
    assert anns("\x1b[1;32mTwo books for me, and the rest for you?\x1b[0m | Deal.", SHELF) == (2, 0)


def test_two_sides_that_each_claim_the_same_share_close_on_different_terms() -> None:
    reading = read("I take 2 books and 1 hat. | Great, so I get 2 books and 1 hat. Deal. | Deal.", SHELF)
    assert (reading.outcome, reading.spoken) == (Outcome.DIFFERENT_TERMS, None)
    assert reading.risk > 0.5
    assert [(step.line, step.terms[step.seat]) for step in reading.closings] == [
        (0, {"book": 2, "hat": 1}),
        (1, {"book": 2, "hat": 1}),
    ]


def test_each_amount_is_marked_at_its_words() -> None:
    text = "\x1b[32mI'd like **two of the mugs**; Bo gets the rest."
    offer, answer = read(f"{text} | Deal.").steps
    assert [(text[start:end], terms) for start, end, terms in offer.marks] == [
        ("two of the mugs", {"ann": {"mug": 2}}),
        ("the rest", {"bo": {"lamp": 1, "mug": 2, "ball": 2}}),
    ]
    assert (offer.act, answer.act, answer.answers) == (Act.PROPOSES, Act.ACCEPTS, 0)


@pytest.mark.parametrize(
    ("text", "outright"),
    [("I take two mugs.", True), ("I need some mugs.", False), ("two mugs and the lamp", False)],
)
def test_only_plain_amounts_with_an_owner_are_outright(text: str, outright: bool) -> None:
    assert read(text).steps[0].outright is outright


def test_talk_without_terms_has_no_risk() -> None:
    assert read("Hello. | Hello. | Deal.") == Reading(unread=Unread.NO_TERMS)


def test_a_seat_that_is_called_you_does_not_change_the_word() -> None:
    talk = [Line("you", "The lamp for you, the rest for me."), Line("them", "Deal.")]
    assert read_dialogue(talk, ("you", "them"), GOODS).spoken["them"] == {"lamp": 1, "mug": 0, "ball": 0}


WORDS = st.sampled_from(
    [*map(" ".join, PHRASES), *["mug", "mugs", "lamp", "2", "0", "99", "ann", "\n|", "|"] * 30]
)
TEXT = st.text(CHARACTERS, max_size=30) | st.lists(WORDS, max_size=15).map(" ".join)


@seed(1)
@settings(max_examples=100, deadline=None, database=None)
@given(
    st.lists(st.builds(Line, st.sampled_from([*SEATS, "host"]), TEXT), max_size=6),
    st.dictionaries(
        st.sampled_from(["mug", "lamp"]) | st.text(CHARACTERS, max_size=5), st.integers(0, 5), max_size=3
    ),
    st.booleans(),
    st.sampled_from([SEATS, (*SEATS, "host"), (*SEATS, "cy", "host")]),
)
def test_any_text_gives_a_well_formed_reading(
    talk: list[Line], items: dict[str, int], whole: bool, seats: tuple[str, ...]
) -> None:
    reading = read_dialogue(talk, seats, items, whole=whole)
    spoken, risk = reading.spoken, reading.risk or 0
    assert 0 <= risk <= 1
    assert all(
        0 <= m.start < m.end <= len(talk[step.line].text) for step in reading.steps for m in step.marks
    )
    if spoken is not None and items:
        assert all(list(spoken[seat]) == list(items) for seat in SEATS)
        assert all(n >= 0 for share in spoken.values() for n in share.values())
        assert not whole or all(sum(s[item] for s in spoken.values()) == n for item, n in items.items())
