import pytest

from dealhall.agents.view import Episode
from dealhall.market.table import Table
from dealhall.protocol.errors import Refusal
from dealhall.protocol.games import public_half

GAMES = {"closes": "freight", "agrees": "allocation", "votes": "committee"}
OFFER = {"type": "offer", "seat": "a", "terms": {"price": 1}}
ACCEPT, REJECT = ({"type": kind, "seat": "b", "offer": 1} for kind in ("accept", "reject"))
LEAVE = {"type": "leave", "seat": "b"}
PASSED, FAILED = ({"type": "tally", "offer": 1, "passed": passed} for passed in (True, False))


def sit(acceptance):
    """The rules' table, and seat b's view of it."""
    tables = [{"table": 1, "seats": ["a", "b"], "facts": {}}]
    brief = {"seat": "b", "role": "", "seed": 0, "turns": 9, "rules": {}, "facts": {}, "tables": tables}
    return Table(1, ("a", "b"), acceptance), Episode(public_half(GAMES[acceptance]), 1, brief)


def play(table, episode, *events):
    for event in events:
        event = event | {"table": 1, "turn": 1}
        (table.apply if "seat" in event else table.see)(event)
        episode.see([event])
    return episode.tables[1]


@pytest.mark.parametrize(
    ("acceptance", "events", "status", "deal", "standing"),
    [
        ("closes", [OFFER], "open", None, [2]),
        ("closes", [ACCEPT], "closed", 1, []),
        ("closes", [REJECT], "open", None, []),
        ("closes", [LEAVE], "left", None, []),
        ("agrees", [ACCEPT], "open", 1, []),
        ("agrees", [ACCEPT, OFFER], "open", 1, [2]),
        ("agrees", [ACCEPT, OFFER, ACCEPT | {"offer": 2}], "open", 2, []),
        ("agrees", [ACCEPT, OFFER, {"type": "field", "anew": True}], "open", None, []),
        ("agrees", [REJECT], "open", None, []),
        ("agrees", [LEAVE], "open", None, [1]),
        ("votes", [ACCEPT], "open", None, [1]),
        ("votes", [REJECT], "open", None, [1]),
        ("votes", [REJECT, FAILED], "open", None, []),
        ("votes", [ACCEPT, PASSED], "closed", 1, []),
    ],
)
def test_the_rules_and_an_agent_agree_on_what_follows_an_offer(acceptance, events, status, deal, standing):
    table, episode = sit(acceptance)
    seen = play(table, episode, OFFER, *events)
    assert (table.open, table.deal and table.deal["offer"]) == (status == "open", deal)
    assert [offer["offer"] for offer in table.standing.values()] == standing
    assert (seen.status, seen.deal and seen.deal.id) == (status, deal)
    if status == "open":
        assert ([seen.offer.id] if seen.offer else []) == standing


@pytest.mark.parametrize("move", ["accept", "reject", "leave", "propose"])
def test_a_pending_move_outlasts_the_others_talk_and_is_undone_by_its_refusal(move):
    table, episode = sit("closes")
    seen = play(table, episode, OFFER)
    before = repr(seen), seen.deal
    episode.apply_pending(seen, seen.propose(price=2) if move == "propose" else getattr(seen, move)())
    pending = repr(seen), seen.deal
    play(table, episode, {"type": "say", "seat": "a", "text": "Well?"})
    assert (repr(seen), seen.deal) == pending != before
    play(table, episode, {"type": "refused", "code": "out_of_limits"})
    assert (repr(seen), seen.deal) == before


def test_an_offer_that_was_replaced_within_the_turn_cannot_be_accepted():
    with pytest.raises(Refusal, match="no longer stands"):
        play(*sit("closes"), OFFER, OFFER, ACCEPT)
