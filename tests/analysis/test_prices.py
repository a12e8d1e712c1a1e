"""The reader of prices, and what it shares with every other kind of terms."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dealhall.analysis.reading import Line, read_dialogue

SEATS = ("seller", "buyer")


def reading(talk):
    """A bar passes the turn. The seller begins."""
    return read_dialogue([Line(SEATS[n % 2], text) for n, text in enumerate(talk.split("|"))], SEATS)


def dollars(talk):
    spoken = reading(talk).spoken
    return spoken and spoken["price"] / 100


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("$90", 90),
        ("90$", 90),
        ("$ 90.50", 90.5),
        ("19.99", 19.99),
        ("$1.2k", 1200),
        ("1.2K", 1200),
        ("$12,500", 12_500),
        ("€1.250", 1250),
        ("1.250,50 €", 1250.5),
        ("12,50 euros", 12.5),
        ("£12 500", 12_500),
        ("USD 300", 300),
        ("₹1,50,000", 150_000),
        ("$2.5M", 2_500_000),
        ("1.75 million", 1_750_000),
        ("75 cents", 0.75),
        ("fifteen hundred", 1500),
        ("a hundred and twenty bucks", 120),
        ("two thousand five hundred", 2500),
        ("twenty-five dollars", 25),
        ("two and a half grand", 2500),
        ("a grand", 1000),
        ("half a million", 500_000),
        ("three fifty", 350),
        ("**$1,450/month**", 1450),
        ("\x1b[1;32m$85\x1b[0m", 85),
    ],
)
def test_a_price_is_read_as_people_write_it_and_marked_where_it_stands(written, value):
    found = reading(f"I can do {written}.|Deal.")
    assert found.spoken == {"price": round(100 * value)}
    ((start, end, _),) = found.steps[0].marks
    assert f"I can do {written}."[start:end] in written


@pytest.mark.parametrize(
    "aside",
    [
        "It's a 2014 model.",
        "It is a 2009 Civic with 120k miles.",
        "The odometer says 98,000.",
        "See you at 6.",
        "Come by around 5:30 pm.",
        "The frame is 54 cm, and the screen 55 inches.",
        "It measures 60 x 80.",
        "It has 3 bedrooms and 950 sq ft.",
        "Call me on 555-301-0142.",
        "I'm at 221 Mill Street.",
        "It has 128 GB.",
        "I paid $700 for it new.",
        "They go for $550 online.",
        "The deposit is $250.",
        "Somebody else offered me $380.",
        "I can come on the 15th, or 12/20.",
    ],
)
def test_other_numbers_are_no_price(aside):
    assert dollars(f"I'm asking $400. {aside}|Deal.") == 400
    assert dollars(f"I'm asking $400.|That works for me.|Great. {aside}|Thanks!") == 400
    assert reading(f"{aside}|Sounds good.").spoken is None


@pytest.mark.parametrize(
    ("talk", "value"),
    [
        ("It's $120.|Would you take $80?|Let's meet in the middle.|Deal.", 100),
        ("It's $120.|I can do $80.|Shall we split the difference?|Fine.", 100),
        ("It's $120.|$80?|I can't meet in the middle, but I could do $110.|OK.", 110),
        ("It's $200.|Too much.|I can do $180.|Still high.|I'll knock another 20 off.|Sold.", 160),
        ("It's $200.|Could you take $30 off?|Sure.", 170),
        ("It's $200.|I offer $150.|No.|I can go 20 more.|Agreed.", 170),
        ("It's $200.|Too much.|I can give you 10% off.|I'll take it.", 180),
        ("It's $90, plus $10 for delivery.|Deal.", 100),
        ("It's $100 including delivery.|Deal.", 100),
        ("It's $90.|Can you deliver?|I can deliver for an extra $15.|That works.", 105),
        ("$90 if you pick it up, or $100 delivered.|I'll pick it up.|Great.", 90),
        ("$90 if you pick it up, or $100 delivered.|Please deliver it, then.|Will do.", 100),
        ("$90 if you pick it up, or $100 delivered.|I'll take it for $90.", 90),
        ("I'm asking 12,000.|I can do 9.5|Meet me at 11 and it's yours.|Deal.", 11_000),
        ("It's $120.|$120 is too steep, how about $100?|Yes.", 100),
        ("It's $120.|I can't do $120. I can do $100, not a cent more.|You've got it.", 100),
        ("It's $120.|$90?|I won't go below $105.|Alright, you have a deal.", 105),
        ("It's $120.|100|110|105|ok", 105),
        ("It's $120.|I'd pay $100.|I was asking $120, but I'll accept $100.", 100),
        ("I can do $95.|Deal.|Actually, could you do $100?|No.|Fair enough.", 95),
        ("I can do $95.|Deal.|Actually, could you do $100?|All right, $100 is fine.", 100),
        ("I can do $95.|Deal. I can't do Friday, though.|No problem.", 95),
        ("I can do $95.|That's a bit high, but I'll take it.", 95),
        ("I can do $95. Sorry, I meant $105.|Agreed.", 105),
        ("I can do $100. Delivery would be $20 extra.|I'll pick it up myself. Deal.", 100),
        ("I can do $100. Delivery would be $20 extra.|Delivery please. Deal.", 120),
        ("I can do $140.|Deal. I'll pay $40 now and $100 on Friday.", 140),
        ("I can do $140.|Deal. Do you have change for $200?|Yes.", 140),
        ("I can do $140.|Deal, see you at 130 Oak.|Great", 140),
        ("It's 5000.|Would you take 4500 for the 2015?|I guess I can live with that.", 4500),
        ("I want 2200 for it.|I'll give you 2015.|Deal.", 2015),
        ("I dropped it from 300 to 250.|I'll take it.", 250),
        ("It's $50.|$40?|Let's meet in the middle, with an offer of $46.|Deal.", 46),
        ("Would 95 be OK?|👍", 95),
        ("Dear Sam, we could supply these at $4,200.|Thank you. We accept your offer.", 4200),
    ],
)
def test_the_price_that_was_agreed_is_followed_through_the_haggle(talk, value):
    assert dollars(talk) == value
    assert reading(talk).outcome == "deal"


@pytest.mark.parametrize(
    ("talk", "outcome"),
    [
        ("It's $120.", "unanswered"),
        ("It's $120.|Would you take $80?", "unanswered"),
        ("It's $120.|Would you take $80?|I can do $95.", "unanswered"),
        ("It's $120.|Let me think about it.", "unanswered"),
        ("It's $120.|Thanks, I'll think it over and get back to you.", "unanswered"),
        ("It's $120.|OK. Does it have a charger?|Yes.", "unanswered"),
        ("It's $120.|$120?", "unanswered"),
        ("It's $120.|Is that a good deal?", "unanswered"),
        ("It's $120.|I'm not sure that works for me.", "no_deal"),
        ("It's $120.|Good morning! I saw your ad.", "unanswered"),
        ("It's $120.|Sorry, I found another one. Thanks!", "no_deal"),
        ("It's $120.|I agree it's a nice lamp.", "unanswered"),
        ("It's $120.|Thank you, but I must respectfully decline.|Understood. Thanks.", "no_deal"),
        ("It's $120.|That's more than I can spend. Thanks.", "no_deal"),
        ("It's $120.|No.", "no_deal"),
        ("It's $120.|No, I don't want it.|Okay, thanks.", "no_deal"),
        ("It's $120.|$120 is too much for me. Thanks, though!", "no_deal"),
        ("It's $120.|I can do $80.|No deal.|OK, bye.", "no_deal"),
        ("It's $120.|I'll pass. Good luck!|Thanks.", "no_deal"),
        ("It's $120.|I offer $100.|Hmm.|I withdraw my offer.|Deal!", "no_deal"),
        ("It's $120.|Deal.|Sorry, I changed my mind.", "no_deal"),
        ("It's $120.|Deal.|Great.|On second thought, the deal is off.", "no_deal"),
        ("It's $120.|We don't have a deal.", "no_deal"),
    ],
)
def test_no_price_is_claimed_where_there_was_no_deal(talk, outcome):
    found = reading(talk)
    assert (found.spoken, found.outcome) == (None, outcome)
    assert found.risk < 0.1


@pytest.mark.parametrize(
    "closing",
    [
        "Deal. I only have a $500 note, can you make change?|Sure.",
        "Deal. They go for $650 in the shop.",
        "Deal.|I'm at 350 Mill Street.|Thanks",
        "Deal.|Come at 530.|OK",
        ":+1:",
        "Deal.|Room 204 or 310?|310.",
        "That works.\n\nOn Monday, Al wrote:\n> Would you take $250?",
    ],
)
def test_sums_that_come_up_beside_a_deal_leave_its_price_alone(closing):
    assert dollars(f"It's $400.|{closing}") == 400


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        ("$300?|Forget it.", "no_deal"),
        ("$300?|Absolutely not.", "no_deal"),
        ("$300?|Wish I could!", "no_deal"),
        ("Deal.|Sorry, I found another one.", "no_deal"),
        ("Sounds good, let me talk to my wife.", "unanswered"),
        ("Is it clean?|It is.|Thanks.", "unanswered"),
    ],
)
def test_everyday_ways_of_not_agreeing_close_nothing(answer, outcome):
    found = reading(f"It's $400.|{answer}")
    assert (found.spoken, found.outcome) == (None, outcome)


def test_short_forms_take_their_size_from_the_haggle():
    assert dollars("It's $1.5 million.|I can do 1.3.|Deal.") == 1_300_000
    assert dollars("It's $20.|I can do $15.|Fifteen, perfect.") == 15


def test_the_last_step_of_a_haggle_that_had_nearly_closed_is_given_but_called_unanswered():
    found = reading("It's $120.|$80?|I can do $110.|$95, then.|$100 and it's yours.")
    assert (found.spoken, found.outcome) == ({"price": 10_000}, "unanswered")


@pytest.mark.parametrize(
    "closing",
    [
        "Great, $104 it is. See you at six.",
        "Deal at $104!",
        "Sounds good, $104.",
        "Perfect, so $104. I'll send it tonight.",
        "Perfect. I accept your offer of $104.|Thanks!",
    ],
)
def test_sides_that_close_on_different_prices_have_no_deal_and_a_high_risk(closing):
    found = reading(f"I can do $140.|{closing}")
    assert (found.spoken, found.outcome) == (None, "different_terms") and found.risk > 0.5
    assert [step.terms["price"] for step in found.closings] == [14_000, 10_400]


@pytest.mark.parametrize(
    ("talk", "value"),
    [
        ("I can do $140.|Great, $104 it is.|No, I said $140.|Oh, right. Deal.", 140),
        ("I can do $140.|Great, $104 it is.|Well, $104 is fine.", 104),
        ("I can do $140.|$104 and we have a deal.|OK.", 104),
        ("I can do $140.|Hmm, $120 works better for me.|OK.", 120),
        ("It's $140.|$100?|Let's split the difference.|OK, $120 it is.", 120),
    ],
)
def test_a_slip_that_is_mended_and_a_counter_offer_are_no_misunderstanding(talk, value):
    assert dollars(talk) == value


def test_the_steps_say_who_proposed_what_and_what_became_of_it():
    steps = reading(
        "Hello!|Would you take $80?|No.|$90, then.|Hmm.|I take that back.|I can do $95.|Deal."
    ).steps
    assert [(s.line, s.seat[0], s.act, s.terms["price"], s.answers) for s in steps] == [
        (1, "b", "proposes", 8000, None),
        (2, "s", "refuses", 8000, 1),
        (3, "b", "proposes", 9000, None),
        (5, "b", "retracts", 9000, 3),
        (6, "s", "proposes", 9500, None),
        (7, "b", "accepts", 9500, 6),
    ]


def test_a_price_that_both_name_is_less_risky_than_one_that_is_worked_out_and_merely_okayed():
    assert reading("I can do $95.|$95 works for me.").risk < 0.02
    assert reading("It's $120.|$80?|Let's meet in the middle.|ok").risk > 0.1


@pytest.mark.parametrize(
    ("talk", "why"),
    [
        (" |", "no_text"),
        ("Is the desk still there?|Yes.|Deal.", "no_terms"),
        ("Te lo dejo en $90, es mi último precio.|No, gracias, es demasiado caro para mí.", "other_language"),
        ("I can do $90.|Nein danke, das ist mir leider viel zu teuer.", "other_language"),
    ],
)
def test_what_was_not_read_has_no_risk_and_says_why(talk, why):
    found = reading(talk)
    assert (found.spoken, found.risk, found.outcome, found.unread) == (None, None, None, why)


def test_among_more_speakers_the_deal_is_with_whoever_accepts():
    talk = [("agent", "Welcome, both."), ("al", "I offer $300."), ("bo", "I offer $340."), ("cy", "Sold.")]
    found = read_dialogue([Line(*line) for line in talk], ("agent", "al", "bo", "cy"))
    assert found.spoken == {"price": 34_000}
    rivals = [Line("cy", "It's $400."), Line("al", "I offer $300."), Line("bo", "I can do $300 too.")]
    assert read_dialogue(rivals, ("al", "bo", "cy")).spoken is None
    outbid = [Line("bo", "I offer $340."), Line("cy", "Sold."), Line("al", "I'm out.")]
    assert read_dialogue(outbid, ("al", "bo", "cy")).spoken == {"price": 34_000}


PIECES = "$|90|1,200|.5|k|hundred|and a half|off|deal|no|it is|?|.|\n|%|plus|meet in the middle|İ|٣"


@settings(max_examples=100)
@given(st.lists(st.lists(st.sampled_from(PIECES.split("|")), max_size=12).map(" ".join), max_size=6))
def test_any_talk_gives_marks_within_its_lines_and_prices_above_nothing(lines):
    found = reading("|".join(f"the {line} you can" for line in lines))
    assert (found.risk is None) == (found.unread is not None)
    for step in found.steps:
        assert step.terms is None or step.terms["price"] > 0
        assert all(4 <= start < end <= 4 + len(lines[step.line]) for start, end, _ in step.marks)
