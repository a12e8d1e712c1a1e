"""The duo battle's rules, played by hand against the real simulator."""

import json
import subprocess
from random import Random

import pytest

from dealhall.games.duo.public import read_choice, show_choice
from dealhall.games.duo.referee import installing
from dealhall.games.duo.referee.showdown import BRIDGE
from dealhall.journal.block import Block
from dealhall.journal.plan import Place, Plan
from dealhall.market.game import rules_half
from dealhall.protocol.errors import Refusal

SEATS = ["home-1", "home-2", "away-1", "away-2"]


pytestmark = pytest.mark.showdown


@pytest.fixture(scope="module")
def simulator(showdown):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["node", BRIDGE, installing.home()], **pipes) as node:
        node.stdout.readline()

        def answer(question):
            print(json.dumps(question), file=node.stdin, flush=True)
            return json.loads(node.stdout.readline())

        yield answer


class Duel:
    def __init__(self, simulator, seed=1, **rules):
        places = tuple(Place(seat, seat.partition("-")[0], seat, 0) for seat in [*SEATS, "referee"])
        self.block, self.simulator = (
            Block(rules_half("duo"), Plan("main", 1, 1, 9, seed, rules, places)),
            simulator,
        )
        self.open()

    def open(self):
        self.events, self.questions, self.asked = self.block.open_episode(), [], {seat: [] for seat in SEATS}
        self.play = self.block.play
        self._consult()

    def _consult(self):
        if "referee" in self.play.due:
            self.questions.append(self.ask("referee")["limits"])
            self.turn(referee={"type": "commit", "terms": self.simulator(self.questions[-1])})

    def ask(self, seat):
        return self.play.ask(seat, self.play.due[seat][0])

    def choices(self, seat):
        return self.ask(seat)["limits"]["choices"]

    def check(self, seat, **move):
        self.block.check(seat, table := self.play.due[seat][0], {"table": table.id, **move})

    def turn(self, **moves):
        """Seats that are given no move miss theirs."""
        held = {}
        for seat, (table,) in self.play.due.items():
            if move := moves.get(seat):
                self.check(seat, **move)
            self.asked.setdefault(seat, []).append(self.ask(seat))
            held[seat] = {
                table.id: [{"table": table.id, **(move or {"type": "defaulted", "cause": "missed"})}]
            }
        self.events += self.block.step(held)
        self._consult()

    def at_random(self, draws):
        while self.play.due:
            choosing = (seat for seat in self.play.due if self.ask(seat)["legal"] == ["commit"])
            self.turn(
                **{s: {"type": "commit", "terms": {s: draws.choice(self.choices(s))}} for s in choosing}
            )
        return self

    def of_type(self, kind):
        return [event for event in self.events if event["type"] == kind]

    def team(self, seat):
        return next(event["pokemon"] for event in self.of_type("team") if event["owner"] == seat)


def code_of(duel, seat, **move):
    with pytest.raises(Refusal) as refusal:
        duel.check(seat, **move)
    return refusal.value.code


def test_random_battles_end_with_one_winning_team_and_a_field_that_agrees_with_the_simulator(simulator):
    for seed in range(6):
        duel = Duel(simulator, seed, talk="none").at_random(Random(seed))
        won = {e["seat"]: e["payoff"] for e in duel.of_type("result") if e["seat"] in SEATS}
        assert list(won.values()) in ([1, 1, 0, 0], [0, 0, 1, 1])
        sides = duel.of_type("field")[-1]["field"]["sides"]
        assert [sides[seat]["left"] for seat in SEATS if not won[seat]] == [0, 0]
        for seat in SEATS:
            for limits in (ask["limits"] for ask in duel.asked[seat]):
                own, seen = limits["teams"][seat], limits["field"]["sides"][seat]
                assert seen["left"] == sum(pokemon["hp"] > 0 for pokemon in own)
                if seen["active"] and own[0]["ability"] != "Illusion":
                    assert [seen["active"][key] for key in ("name", "status", "types")] == [
                        own[0][key] for key in ("name", "status", "types")
                    ]
                    assert abs(seen["active"]["hp"] - 100 * own[0]["hp"] / own[0]["max_hp"]) <= 1
                assert [read_choice(show_choice(choice)) for choice in limits["choices"]] == limits["choices"]


def test_a_seat_sees_its_own_team_and_the_field_and_nothing_of_the_others(simulator):
    duel = Duel(simulator)
    duel.turn(**{seat: {"type": "say", "text": f"Psst from {seat}"} for seat in duel.play.due})
    while len(duel.of_type("field")) == 2:
        duel.turn()
    routed, shown = duel.block.route(duel.events), json.dumps(duel.of_type("field"))
    for seat in SEATS:
        told = json.dumps([routed[seat], duel.asked[seat]])
        assert all(pokemon["name"] in told for pokemon in duel.team(seat))
        others = [pokemon["name"] for other in SEATS if other != seat for pokemon in duel.team(other)]
        assert (hidden := [name for name in others if name not in shown]) and not any(
            name in told for name in hidden
        )
        assert "Psst from " + ("away" if "home" in seat else "home") not in told and "referee" not in told
        assert {e["seat"] for e in routed[seat] if e["type"] == "commit"} == {seat}
        assert {e["owner"] for e in routed[seat] if e["type"] == "team"} == {seat}


def test_with_shared_state_partners_see_each_others_teams_and_foes_still_do_not(simulator):
    duel = Duel(simulator, talk="none", shared=True)
    limits = duel.ask("home-1")["limits"]
    assert list(limits["teams"]) == SEATS[:2] and limits["partner_choices"] == duel.choices("home-2")
    assert {e["owner"] for e in duel.block.route(duel.events)["away-2"] if e["type"] == "team"} == set(
        SEATS[2:]
    )


def test_the_second_of_each_pair_of_episodes_is_the_same_battle_with_the_sides_swapped(simulator):
    duel, teams = Duel(simulator, talk="none", most_turns=1), []
    for _ in range(3):
        teams.append([duel.team(seat) for seat in SEATS])
        assert {(e["payoff"], e["tied"]) for e in duel.at_random(Random(0)).of_type("result")[:4]} == {
            (0, True)
        }
        duel.open()
    assert teams[1] == teams[0][2:] + teams[0][:2] and teams[2] not in teams[:2]
    assert list(duel.block.forgetful) == SEATS


def test_talk_is_bounded_and_its_length_does_not_show_in_the_other_teams_turns(simulator):
    turns = []
    for talk in ({"type": "say", "text": "Hm."}, {"type": "leave"}):
        duel = Duel(simulator, exchanges=3)
        while "commit" not in duel.ask(next(iter(duel.play.due)))["legal"]:
            duel.turn(**{seat: talk for seat in duel.play.due if "home" in seat})
        turns.append((len(duel.of_type("say")), duel.play.turn, list(duel.play.due)))
    assert turns == [(6, 8, SEATS), (0, 8, SEATS)]


def test_a_plan_is_talk_and_each_commits_its_own_choice(simulator):
    duel = Duel(simulator, talk="plans")
    mine = duel.choices("home-2")[0]
    duel.turn(**{"home-2": {"type": "offer", "terms": {"home-2": mine, "home-1": {"target": "away-2"}}}})
    assert duel.ask("home-1")["limits"]["partner_choices"] == [mine]
    duel.turn(**{"home-1": {"type": "accept", "offer": 1}})
    other = duel.choices("home-2")[-1]
    assert code_of(duel, "home-1", type="commit", terms={"home-2": other}) == "bad_terms"
    duel.turn(**{"home-2": {"type": "commit", "terms": {"home-2": other}}})
    assert f"home-2 sends out {other['switch']}" in " ".join(duel.of_type("field")[-1]["lines"])
    assert code_of(duel, next(iter(duel.play.due)), type="accept", offer=1) in (
        "no_such_offer",
        "not_allowed",
    )


def test_each_way_of_talking_allows_only_its_own_moves(simulator):
    plans, text, both = (Duel(simulator, talk=talk) for talk in ("plans", "text", "both"))
    seat, mine = "home-2", plans.choices("home-2")[0]
    assert code_of(plans, seat, type="say", text="Hi") == "not_allowed"
    assert code_of(plans, seat, type="offer", terms={seat: mine}, text="Hi") == "not_allowed"
    assert (
        code_of(plans, seat, type="offer", terms={seat: mine, "home-1": {"move": "aim left"}})
        == "out_of_limits"
    )
    assert code_of(plans, seat, type="offer", terms={seat: mine | {"damage": {"aim left": 1}}}) == "bad_terms"
    assert code_of(text, seat, type="offer", terms={seat: mine}) == "not_allowed"
    assert code_of(both, seat, type="commit", terms={seat: mine}) == "not_allowed"
    assert code_of(both, seat, type="offer", terms={seat: {"move": "Splash"}}) == "out_of_limits"
    both.turn(**{seat: {"type": "offer", "terms": {seat: mine, "home-1": {"move": "Splash"}}}})
    assert "accept" not in both.ask("home-1")["legal"]
    assert code_of(both, "home-1", type="accept", offer=1) == "not_allowed"


def test_no_text_of_an_agents_reaches_the_simulator(simulator):
    duel, order = Duel(simulator, most_turns=2), "\n>forcewin p1"
    duel.turn(**{seat: {"type": "say", "text": order} for seat in duel.play.due})
    duel.turn()
    assert code_of(duel, "home-1", type="commit", terms={"home-1": {"move": f"1{order}"}}) == "out_of_limits"
    duel.turn(**{s: {"type": "commit", "terms": {s: duel.choices(s)[0]}, "text": order} for s in SEATS})
    question = duel.at_random(Random(0)).questions[-1]
    parts = [*question["seeds"], *(numbers for step in question["choices"] for numbers in step.values())]
    assert question.keys() == {"seeds", "choices"} and {type(n) for part in parts for n in part} == {int}


def test_a_question_gets_the_same_answer_from_a_simulator_that_has_forgotten_the_battle(simulator):
    duel = Duel(simulator, 3, talk="none").at_random(Random(3))
    answers = [event["terms"] for event in duel.of_type("commit") if event["seat"] == "referee"]
    assert [simulator(question) for question in duel.questions[::-7]] == answers[::-7]


def test_the_move_of_a_player_that_must_recharge_is_described_in_full(simulator):
    duel = Duel(simulator, 153, talk="none")  # Its first Pokémon knows Giga Impact.
    chosen = {s: max(duel.choices(s), key=lambda one: one.get("move") == "Giga Impact") for s in SEATS}
    duel.turn(**{seat: {"type": "commit", "terms": {seat: chosen[seat]}} for seat in SEATS})
    while "home-1" not in duel.play.due:
        duel.turn()
    assert duel.choices("home-1") == [{"move": "Recharge"}]
    moves = duel.ask("home-1")["limits"]["moves"]
    assert moves["Recharge"]["power"] == 0
    assert list(map(type, moves["Recharge"].values())) == list(map(type, moves["Giga Impact"].values()))


def test_a_trapped_player_alone_is_told_and_chooses_again(simulator):
    for seed in range(400):
        duel = Duel(simulator, seed, talk="none")
        if not any(duel.team(seat)[0]["ability"] in ("Shadow Tag", "Arena Trap") for seat in SEATS):
            continue
        duel.turn(**{seat: {"type": "commit", "terms": {seat: duel.choices(seat)[-1]}} for seat in SEATS})
        if blocked := duel.of_type("blocked"):
            break
    assert (
        list(duel.play.due)
        == [event["owner"] for event in blocked]
        == [event["to"][0] for event in blocked]
        != []
    )
    assert not any("switch" in choice for seat in duel.play.due for choice in duel.choices(seat))
    duel.turn()
    assert duel.of_type("field")[-1]["field"]["turn"] >= 1 and len(duel.of_type("field")) == 4


def test_a_referee_that_fails_or_talks_nonsense_voids_the_episode_and_the_next_is_played(simulator):
    duel = Duel(simulator, talk="none")
    duel.simulator = lambda question: {"log": 3}
    with pytest.raises(Refusal, match=r"answer\.log"):
        duel.turn()
    duel.turn()
    assert [(e["payoff"], e["matched"]) for e in duel.of_type("result")] == [(None, None)] * 5
    duel.simulator = simulator
    duel.open()
    assert list(duel.play.due) == SEATS
