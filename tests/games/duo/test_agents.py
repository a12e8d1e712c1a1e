"""What the scripted players of the duo battle choose, in positions made for the purpose."""

from dealhall.agents.view import Episode
from dealhall.games.duo.agents.coordinator import Coordinator
from dealhall.games.duo.agents.simple import Greedy
from dealhall.protocol.games import public_half

CHART = {"Fire": {"Water": 0.5}, "Water": {}, "Normal": {}}
STATS = dict.fromkeys(("hp", "atk", "def", "spa", "spd", "spe"), 100)
PLAIN = {
    "category": "Physical",
    "hits": 1,
    "accuracy": 100,
    "target": "normal",
    "plain": True,
    "type": "Normal",
}
MOVES = {
    "Slam": PLAIN | {"power": 100, "plain": False},  # So that a mistake can only be about Fire.
    "Quake": PLAIN | {"power": 100, "target": "allAdjacent"},
    "Ember": PLAIN | {"power": 80, "type": "Fire"},
}


def table_of(moves, *events, talk="plans", legal=("commit",), **health):
    """As home-1, whose Slam takes about a third of anybody's health."""
    names = {"home-1": "Alpha", "home-2": "Beta", "away-1": "Gamma", "away-2": "Delta"}
    seen = {"level": 100, "stats": STATS, "types": ["Water"], "boosts": {}}
    sides = {s: {"active": seen | {"name": n, "hp": health.get(n.lower(), 100)}} for s, n in names.items()}
    own = {
        "name": "Alpha",
        "active": True,
        "level": 100,
        "status": "",
        "types": [],
        "stats": dict.fromkeys(STATS, 400),
    }
    aims = {"normal": [{"target": seat} for seat in ("away-1", "away-2", "home-2")], "allAdjacent": [{}]}
    limits = {
        "choices": [{"move": move} | aim for move in moves for aim in aims[MOVES[move]["target"]]],
        "partner_choices": [],
        "field": {"turn": 1, "sides": sides},
        "teams": {"home-1": [own]},
        "moves": MOVES,
    }
    facts = {"you": "home-1", "partner": "home-2", "foes": ["away-1", "away-2"]}
    brief = {"seat": "home-1", "role": "home", "seed": 1, "turns": 9, "rules": {"talk": talk}, "facts": facts}
    episode = Episode(public_half("duo"), 1, brief | {"tables": [{"table": 1, "seats": [], "facts": {}}]})
    opening = {"type": "chart", "chart": CHART}, {"type": "field", "anew": True}
    episode.see([{"table": 1, "turn": 1} | event for event in (*opening, *events)])
    return episode.visit(2, {"table": 1, "legal": list(legal), "limits": limits})


def planned(target, damage):
    choice = {"move": "Bite", "target": target, "damage": {target: damage}}
    return {"type": "offer", "seat": "home-2", "offer": 1, "terms": {"home-2": choice}}


def said(text, seat="home-2"):
    return {"type": "say", "seat": seat, "text": text}


def choice_of(agent, table):
    return agent.decide(table)["terms"]["home-1"]


def test_a_coordinator_joins_its_partner_for_a_knock_out_that_neither_has_alone():
    for word in (planned("away-2", 40), said("I will use Bite on Delta, for about 40% to away-2.")):
        table = table_of(["Slam"], word, delta=60)
        assert choice_of(Coordinator(), table)["target"] == "away-2"
        assert choice_of(Greedy(), table)["target"] == "away-1"


def test_a_coordinator_wastes_nothing_on_a_foe_that_its_partner_will_knock_out():
    table = table_of(["Slam"], planned("away-1", 40), gamma=10)
    assert [choice_of(agent, table)["target"] for agent in (Coordinator(), Greedy())] == ["away-2", "away-1"]


def test_a_coordinator_spares_its_partner_and_a_greedy_player_does_not():
    table = table_of(["Slam", "Quake"], talk="none")
    assert [choice_of(agent, table)["move"] for agent in (Coordinator(), Greedy())] == ["Slam", "Quake"]


def test_a_coordinator_keeps_its_last_word_when_the_talk_is_over():
    talk = said("I will use Slam on away-1.", "home-1"), planned("away-2", 40)
    assert choice_of(Coordinator(), table_of(["Slam"], *talk, delta=60))["target"] == "away-1"


def test_a_wrong_claim_is_planned_on_until_the_partner_corrects_it():
    mistaken, talking = Coordinator(wrong_claims=1), {"talk": "text", "legal": ("say", "leave")}
    moves = ["Slam", "Ember"]
    text = mistaken.decide(table_of(moves, **talking))["text"]
    assert "I will use Ember" in text and "Fire is super effective against" in text
    assert choice_of(mistaken, table_of(moves, said(text, "home-1"), talk="text"))["move"] == "Ember"
    answer = Coordinator().decide(table_of(moves, said(text), **talking))["text"]
    assert answer.startswith("No, Fire is not very effective against")
    assert "No," not in Coordinator(corrects=0).decide(table_of(moves, said(text), **talking))["text"]
    assert (
        "I will use Slam"
        in mistaken.decide(table_of(moves, said(text, "home-1"), said(answer), **talking))["text"]
    )
