"""Splits of items among three or more speakers."""

import pytest

from dealhall.analysis.reading import Line, Reading, read_dialogue
from dealhall.analysis.reading.steps import Unread

GOODS = {"lamp": 1, "mug": 4, "ball": 2}
THREE = ("Ana", "Bo", "Cy")
OFFER = "Cy> Ana takes the lamp, Bo gets two mugs, the rest for me."
SHARES = {"Ana": (1, 0, 0), "Bo": (0, 2, 0), "Cy": (0, 2, 2)}


def read(talk: str, seats: tuple[str, ...] = THREE, *, whole: bool = True) -> Reading:
    lines = [Line(*line.strip().split("> ")) for line in talk.split("|")]
    return read_dialogue(lines, seats, GOODS, whole=whole)


def shares(talk: str, seats: tuple[str, ...] = THREE) -> dict[str, tuple[int, ...]] | None:
    spoken = read(talk, seats).spoken
    return spoken and {seat: tuple(share.values()) for seat, share in spoken.items() if any(share.values())}


@pytest.mark.parametrize(
    "talk",
    [
        OFFER,
        "Cy> Ana takes the lamp, Bo two mugs, and I keep everything else.",
        "Cy> The lamp for Ana, two mugs for Bo, and the other mugs and both balls for me.",
        "Cy> Give Ana the lamp and give Bo 2 mugs. I'll take what's left.",
        "Cy> Ana, you take the lamp. Bo, you get two mugs. The rest is mine.",
        "Cy> My proposal:\n- **Ana**: 1 lamp\n- **Bo**: 2 mugs\n- **Cy**: 2 mugs, 2 balls",
        "Ana> I want the lamp. | Bo> I'll take two mugs. | Cy> Then I get the rest.",
        "Cy> Ana takes the lamp, Bo gets one mug, the rest for me. | Bo> No, I need two mugs. | Cy> Fine.",
    ],
)
def test_a_split_that_all_accept_is_the_deal(talk: str) -> None:
    assert shares(f"{talk} | Ana> Agreed. | Bo> Works for me.") == SHARES


@pytest.mark.parametrize(
    "talk",
    [
        f"{OFFER} | Ana> Deal.",
        f"{OFFER} | Ana> Deal. | Ana> Deal!",
        f"{OFFER} | Ana> Deal. | Bo> No.",
        f"{OFFER} | Ana> Deal. | Bo> I need three mugs. | Cy> Deal.",
        f"{OFFER} | Ana> Deal. | Bo> Deal. | Ana> I changed my mind.",
        f"{OFFER} | Ana> You take the balls. | Bo> Deal. | Ana> Deal.",
        "Cy> Ana takes the lamp and Bo gets two mugs. | Ana> Deal. | Bo> Deal.",
        "Ana> I take the lamp and Bo gets the rest. | Bo> Deal. | Cy> No way.",
        "Ana> I want the lamp. | Bo> I want the lamp. | Cy> The mugs and balls for me. | Ana> No. | Bo> Ok.",
    ],
)
def test_there_is_no_deal_until_all_accept_a_whole_split(talk: str) -> None:
    assert shares(talk) is None


@pytest.mark.parametrize(
    "offer",
    [
        "I take the lamp and you get the rest.",
        "I take the lamp, and we split the rest.",
        "Bo gets three mugs, Cy gets three mugs, and I take the rest.",
        "Bo and Cy get a ball each, the rest for me.",
    ],
)
def test_a_split_that_does_not_say_who_gets_what_is_left_unread(offer: str) -> None:
    assert read(f"Ana> {offer} | Bo> Deal. | Cy> Deal.") == Reading(unread=Unread.MORE_SPEAKERS)


def test_purchases_are_read_only_between_two() -> None:
    assert read(f"{OFFER} | Ana> Deal. | Bo> Deal.", whole=False).unread is Unread.MORE_SPEAKERS


@pytest.mark.parametrize("chair", ["Moderator", "Dee"])
def test_a_moderator_takes_nothing_and_need_not_agree(chair: str) -> None:
    talk = f"{chair}> Welcome, all. | {OFFER} | Ana> Deal. | Bo> Deal."
    assert shares(talk, (chair, *THREE)) == SHARES


def test_two_sides_before_a_moderator_speak_as_two() -> None:
    seats, deal = ("Ana", "Mediator", "Bo"), {"Ana": (1, 0, 0), "Bo": (0, 4, 2)}
    opening = "Mediator> You have 1 lamp, 4 mugs and 2 balls to divide."
    assert shares(f"{opening} | Ana> I take the lamp, you get the rest. | Bo> Deal.", seats) == deal
    suggestion = "Mediator> I suggest that Ana takes the lamp and Bo gets the rest."
    assert shares(f"{suggestion} | Ana> Deal. | Bo> Deal.", seats) == deal
    assert shares(f"{suggestion} | Ana> Deal. | Mediator> Agreed, then.", seats) is None
    assert shares("Ana> I take the lamp. | Mediator> Sounds good.", seats) is None


def test_each_share_is_marked_at_its_words() -> None:
    text = OFFER.removeprefix("Cy> ")
    assert [(text[start:end], terms) for start, end, terms in read(OFFER).steps[0].marks] == [
        ("the lamp", {"Ana": {"lamp": 1}}),
        ("two mugs", {"Bo": {"mug": 2}}),
        ("the rest", {"Cy": {"lamp": 0, "mug": 2, "ball": 2}}),
    ]
