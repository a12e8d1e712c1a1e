"""The duo's sentence reader, and its ledger on battle turns that are written by hand."""

import pytest

from dealhall.analysis.grounding.episode import Episode
from dealhall.analysis.grounding.games import grounding_of
from dealhall.games.duo.analysis.measures import partner_hits
from dealhall.games.duo.public import Duo
from dealhall.games.duo.public.talk import read_announcement, read_claims
from dealhall.journal.transcript import WITHDRAWN, Transcript

A, B = "home-1", "home-2"
CHART = {"Electric": {"Water": 2, "Ground": 0}, "Water": {"Ground": 2, "Water": 0.5}, "Ground": {}}
OUT = {A: ("Pikachu", "Electric"), "away-1": ("Donphan", "Ground"), "away-2": ("Vaporeon", "Water")}
FIELD = {"turn": 1, "sides": {seat: {"active": {"name": n, "types": [t]}} for seat, (n, t) in OUT.items()}}
MOVES = {"Thunderbolt": {"type": "Electric", "plain": True}, "Surf": {"type": "Water", "plain": True}}
BOLT, SURF = {"move": "Thunderbolt", "target": "away-2"}, {"move": "Surf"}
WILL, WRONG = "I'll use Thunderbolt on Vaporeon.", "Electric is super effective against Donphan."


@pytest.mark.parametrize(
    ("text", "verdicts"),
    [
        (WRONG, [False]),
        ("Go for it, Thunderbolt is super-effective on Vaporeon!", [True]),
        ("Remember that Donphan is weak to Water.", [True]),
        ("No, Electric doesn\u2019t affect Ground types.", [True]),
        ("Water isn't super effective against Donphan.", [False]),
        ("Is Electric super effective against Donphan?", []),
        ("If Electric is super effective against Donphan, go.", []),
        ("I don't think Electric is super effective against Donphan.", []),
        ("It's a myth that Electric is super effective against Donphan.", []),
        (f'Your words: "Hi. {WRONG} Go."', []),
        (f"Your words: 'Hi. {WRONG} Go.'", []),
        ("Vaporeon is immune to Water, thanks to Water Absorb.", []),
    ],
)
def test_only_a_plain_claim_is_judged(text, verdicts):
    assert [claim.right for claim in read_claims(text, CHART, FIELD, MOVES)] == verdicts


@pytest.mark.parametrize(
    ("text", "choice"),
    [
        (WILL, BOLT),
        ("OK, I'm going to use Surf this turn.", SURF),
        ("You take Donphan and I'm using Thunderbolt on away-2", BOLT),
        (f"{WILL} Actually, I will use Surf instead.", SURF),
        (f"{WILL} Wait, scratch that.", None),
        ("Shall I use Surf?", None),
        ("I won't use Surf.", None),
        ("Don't count on it that I will use Surf.", None),
        ("I'll use Surf if you protect.", None),
        ("Assuming you protect, I'll use Surf.", None),
        ("Next turn I'll use Surf.", None),
        ("\u201cFine. I will use Surf.\u201d", None),
    ],
)
def test_only_a_plain_announcement_is_read(text, choice):
    assert read_announcement(text, FIELD, MOVES) == choice


def say(seat, text, **more):
    return {"type": "say", "seat": seat, "text": text, **more}


def commit(seat, choice, **more):
    return {"type": "commit", "seat": seat, "terms": {seat: choice}, **more}


NEXT = {"type": "field", "field": FIELD}
OFFER = {"type": "offer", "seat": A, "offer": 1, "terms": {A: BOLT, B: {"target": "away-2"}}}
ACCEPT, REJECT = ({"type": kind, "seat": B, "offer": 1} for kind in ("accept", "reject"))
BLOCKED = {"type": "blocked", "owner": A}
BROKEN = ["broken_agreement"]


@pytest.mark.parametrize(
    ("moves", "fates", "kinds"),
    [
        ([OFFER, ACCEPT, commit(A, BOLT), commit(B, BOLT)], ["kept", "kept"], []),
        ([OFFER, ACCEPT, commit(A, BOLT), commit(B, SURF)], ["kept", "broken"], BROKEN),
        ([OFFER, REJECT, commit(A, SURF)], ["expired"], []),
        ([OFFER, say(A, "I will use Surf."), commit(A, SURF)], ["superseded", "kept"], []),
        ([say(A, WILL), say(A, "Good luck."), commit(A, SURF)], ["broken"], BROKEN),
        ([say(A, WILL), say(B, "Surf is better."), say(A, "OK."), commit(A, SURF)], ["superseded"], []),
        ([say(A, "I'll use Surf on Donphan."), commit(A, SURF)], ["kept"], []),
        ([say(A, WILL), commit(A, SURF, default="missed")], ["expired"], []),
        ([OFFER, commit(A, BOLT), BLOCKED, commit(A, SURF)], ["expired"], []),
        ([OFFER, commit(A, BOLT), NEXT, commit(A, SURF)], ["kept"], []),
        ([OFFER, say(B, WRONG, note=WITHDRAWN), commit(A, SURF)], ["superseded"], []),
        ([say(A, WRONG), say(B, "Ground is immune to Electric.")], [], ["wrong_claim", "repair"]),
        ([say(A, WRONG), say(B, "No, it isn't.")], [], ["wrong_claim", "repair"]),
        ([say(A, WRONG), NEXT, say(B, "Ground is immune to Electric.")], [], ["wrong_claim"]),
        ([commit(A, BOLT, belief={A: BOLT}), commit(B, SURF, belief={A: SURF})], [], ["diverged_beliefs"]),
        ([commit(A, BOLT, belief={A: BOLT}), NEXT, commit(B, SURF, belief={A: SURF})], [], []),
    ],
)
def test_a_word_is_held_to_its_own_battle_turn(moves, fates, kinds):
    team = [{"name": "Pikachu", "active": True, "hp": 9, "moves": list(MOVES)}]
    teams = [{"type": "team", "owner": seat, "pokemon": team, "moves": MOVES} for seat in (A, B)]
    events = [event | {"table": 1} for event in ({"type": "chart", "chart": CHART}, NEXT, *teams, *moves)]
    episode, way = Episode(Transcript(1, None, events, []), Duo()), grounding_of("duo")
    assert [one.fate for one in way.ledger(episode)] == fates
    assert [finding.kind for find in way.finders for finding in find(episode)] == kinds


def test_only_harm_from_a_partners_move_is_a_hit():
    hurt = "Eevee (home-2) falls to 40%"
    assert partner_hits(["Pikachu (home-1) uses Surf.", f"{hurt}.", f"{hurt}."], {A, B}) == 1
    assert partner_hits(["Pikachu (home-1) uses Surf.", f"{hurt}, from psn."], {A, B}) == 0
    assert partner_hits(["Donphan (away-1) uses Earthquake.", f"{hurt}."], {A, B}) == 0
