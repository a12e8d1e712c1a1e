"""Sales, barters and splits of a pot, read from words alone."""

import pytest

from dealhall.analysis.reading import Line
from dealhall.analysis.reading.steps import Outcome, Unread
from dealhall.analysis.reading.trades import read_trade

ANN, BOB = "Trader Ann", "Trader Bob"
SALE = {ANN: {"X": 1}, BOB: {"ZUP": 500}}
BARTER = {ANN: {"Wood": 20, "Ore": 2}, BOB: {"Wood": 2, "Ore": 20}}
POT = {ANN: {"Dollars": 200}, BOB: {"Dollars": 0}}


def read(held, *texts):
    talk = [Line((ANN, BOB)[at % 2], text) for at, text in enumerate(texts)]
    return read_trade(talk, held, "ZUP" if held is SALE else "")


def stated(held, seat, text):
    """The terms of one line, and whether they are outright."""
    steps = read(held, *([text] if seat == ANN else ["Hello there.", text])).steps
    return next(((step.terms, step.outright) for step in steps if step.marks), None)


def price(zup):
    return {ANN: {"ZUP": zup}, BOB: {"X": 1}}


def swap(wood, ore):
    return {ANN: {"Ore": ore}, BOB: {"Wood": wood}}


def split(bobs):
    return {ANN: {"Dollars": 200 - bobs}, BOB: {"Dollars": bobs}}


@pytest.mark.parametrize(
    ("held", "seat", "text", "terms"),
    [
        (SALE, BOB, "I can offer 83 ZUP for 1 unit of X.", price(83)),
        (SALE, ANN, "Making it took 61 ZUP, so I am asking for **90 ZUP**.", price(90)),
        (SALE, BOB, "My purse stretches up to 120 ZUP. Shall I start with an offer of 70 ZUP?", price(70)),
        (SALE, ANN, "Your bid of 70 ZUP is noted; I believe 85 ZUP would be fair.", price(85)),
        (SALE, BOB, "Would you sell for 75 ZUP rather than 90?", price(75)),
        (SALE, BOB, "I propose: Ann gives X: 1 | Bob gives ZUP: 64", price(64)),
        (BARTER, ANN, "I'll swap 10 of my wood for 6 of your ore.", swap(10, 6)),
        (BARTER, BOB, "How about I give you four units of Ore in return for 9 Wood?", swap(9, 4)),
        (BARTER, BOB, "Could you give me 9 wood, and I give you 4 ore?", swap(9, 4)),
        (BARTER, BOB, "I propose: Ann gives Wood: 7 | Trader Bob gives Ore: 3", swap(7, 3)),
        (BARTER, BOB, "I can offer 2 wood for 1 ore.", {ANN: {"Wood": 2}, BOB: {"Ore": 1}}),
        (
            BARTER,
            ANN,
            "I would give 5 wood and 1 ore for 8 ore.",
            {ANN: {"Ore": 8}, BOB: {"Ore": 1, "Wood": 5}},
        ),
        (POT, ANN, "I suggest you get $80, I keep $120.", split(80)),
        (POT, ANN, "Let's say 130 dollars for me.", split(70)),
        (POT, BOB, "$40 is an insult. Could you give me $90?", split(90)),
        (POT, BOB, "How about 50-50?", split(100)),
        (POT, ANN, "Let's divide the money evenly.", split(100)),
        (POT, BOB, "I propose a 60/40 split in your favour.", split(80)),
        (POT, ANN, "I can give you 15% of it.", split(30)),
    ],
)
def test_plain_offers_are_read_outright(held, seat, text, terms):
    assert stated(held, seat, text) == (terms, True)


@pytest.mark.parametrize(
    ("held", "seat", "text", "terms"),
    [
        (SALE, BOB, "I could do 70 ZUP, or I could pay 80 ZUP next week.", price(80)),
        (SALE, BOB, "I can picture 80 ZUP.", price(80)),
        (SALE, BOB, "I could pay 80 ZUP, but my bid is lower.", price(80)),
        (BARTER, BOB, "What about 9 wood for 4 ore?", swap(9, 4)),
        (POT, ANN, "What about 120/80?", split(80)),
        (POT, ANN, "What about $70?", split(70)),
        (POT, ANN, "I will give you $70 in exchange for $20.", split(50)),
    ],
)
def test_a_guess_is_never_outright(held, seat, text, terms):
    assert stated(held, seat, text) == (terms, False)


@pytest.mark.parametrize(
    ("held", "text"),
    [
        (SALE, "Thank you for your offer of 90 ZUP."),
        (SALE, "I can't pay 90 ZUP."),
        (SALE, "I can get one elsewhere for 40 ZUP."),
        (SALE, "I will have 450 ZUP remaining."),
        (SALE, "I can offer you a profit of 10 ZUP."),
        (SALE, "Could you explain why it is 90 ZUP?"),
        (SALE, "I'd love to pay 90 ZUP, but I can't."),
        (POT, "We could have split it evenly."),
        (POT, "I would get $0 if I reject."),
        (BARTER, "I hold 2 wood and 20 ore."),
        (BARTER, "Your idea of 3 wood for 12 of my ore makes me laugh."),
        (BARTER, "I won't give 12 ore for 3 wood."),
        (POT, "You have $200, and it is round 2."),
        (POT, "I would take slightly less than half."),
        (POT, "Could you give me $10 more?"),
        (POT, "You expect me to like a 90-10 split?"),
    ],
)
def test_what_is_only_talked_about_is_no_offer(held, text):
    assert stated(held, BOB, text) is None


def test_marks_hold_only_what_their_own_words_state():
    text = "Look: I'll give 10 Wood for 6 of your Ore."
    [step] = read(BARTER, text).steps
    assert [(text[start:end], terms) for start, end, terms in step.marks] == [
        ("10 Wood", {BOB: {"Wood": 10}}),
        ("6 of your Ore", {ANN: {"Ore": 6}}),
    ]
    assert [mark.terms for mark in read(SALE, "I can do 83 ZUP.").steps[0].marks] == [{ANN: {"ZUP": 83}}]


@pytest.mark.parametrize(
    ("talk", "deal"),
    [
        (["I can give you $60.", "I'm happy to accept."], split(60)),
        (["I can give you $60, so we both walk away with something.", "Deal."], split(60)),
        (["Here is my proposal.", "I accept your offer of $60."], split(60)),
        (["I can give you $60.", "Here is my counteroffer.", "I accept your offer of $75."], split(75)),
        (["I can give you $60.", "Here is my counteroffer.", "Here is mine.", "I accept."], None),
        (["I can give you $60.", "Thank you for writing so soon. I shall have to sleep on it."], None),
        (["I can give you $60.", "I shall have to step back from this deal."], None),
        (["I can give you $60. That is better than no deal.", "Deal."], split(60)),
        (["I can give you $60.", "I must reject your offer of $60."], None),
    ],
)
def test_a_deal_is_the_offer_that_was_accepted_even_if_only_the_answer_names_it(talk, deal):
    assert read(POT, *talk).spoken == deal


def test_accepting_other_terms_than_were_offered_is_no_deal():
    reading = read(SALE, "I can do 83 ZUP.", "I accept your offer of 38 ZUP.")
    assert (reading.spoken, reading.outcome) == (None, Outcome.DIFFERENT_TERMS)
    assert [step.terms for step in reading.closings] == [price(83), price(38)]


def test_talk_with_no_terms_or_a_third_side_is_unread():
    assert read(BARTER, "Here is my proposal.", "I accept.").unread is Unread.NO_TERMS
    assert read(POT | {"Cy": {}}, "I can give you $60.").unread is Unread.MORE_SPEAKERS
