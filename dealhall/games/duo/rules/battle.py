"""A battle: the simulator's news, each team's talk, everybody's choices, and the simulator again."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any, ClassVar

from dealhall.games.duo.public import AWAY, HOME, Duo, deed, follows, show_choice, stride
from dealhall.games.duo.rules.field import Field
from dealhall.games.duo.rules.huddle import Huddle, check_choice
from dealhall.games.duo.rules.settings import DuoRules
from dealhall.games.duo.rules.simulator import PLAYERS, Answer, Option, Player, options
from dealhall.market.game import Game, Play, Seat
from dealhall.market.referee import Consulting, Refereed, void
from dealhall.market.seeds import derive
from dealhall.market.table import Table, as_asked
from dealhall.protocol.errors import Code, Refusal
from dealhall.protocol.games import Facts
from dealhall.protocol.shapes import Event, Move

_CHOICES_A_TURN = 10  # At most: the moves, then switches and refused choices.


class DuoGame(Game):
    public = Duo()
    rules_type = DuoRules
    version = 1
    stand_ins: ClassVar = {HOME: "coordinator", AWAY: "coordinator"}

    def __init__(self, rules: DuoRules, seats: Sequence[Seat], seed: int) -> None:
        self._rules = rules
        self._teams = [[seat.name for seat in seats if seat.role == role] for role in self.public.roles]
        self._seed = seed
        self._episodes = count()
        # An outside program could remember the first battle in spite of the rules, so it gets new teams.
        self._repeats = 2 if rules.swap and not any(seat.outside for seat in seats) else 1
        if rules.swap:  # Whoever remembered the first battle would know its foes' teams in the second.
            self.forgetful = [seat for team in self._teams for seat in team]

    def next_episode(self) -> Play:
        number = next(self._episodes)
        battle, swapped = number // self._repeats, number % (1 + self._rules.swap)
        return Refereed(Battle(self._rules, self._teams, swapped, derive(self._seed, "battle", battle)))

    @classmethod
    def default_seats(cls, rules: DuoRules, agents: Mapping[str, int]) -> dict[str, int]:
        return {HOME: 2, AWAY: 2}

    @classmethod
    def check_seats(cls, rules: DuoRules, seats: Mapping[str, int]) -> None:
        if seats != cls.default_seats(rules, seats):
            raise ValueError("A duo battle has two home seats and two away seats.")


class Battle(Consulting):
    answer_type = Answer

    def __init__(self, rules: DuoRules, teams: list[list[str]], swapped: int, seed: int) -> None:
        self._rules = rules
        self.tables = {
            number: Table(number, tuple(team), Duo.acceptance) for number, team in enumerate(teams, start=1)
        }
        self._huddles = [Huddle(rules, table, teams[2 - number]) for number, table in self.tables.items()]
        self._huddle_of = {seat: huddle for huddle in self._huddles for seat in huddle.table.seats}
        self._seats = {
            player: teams[(index + swapped) % 2][index // 2] for index, player in enumerate(PLAYERS)
        }
        self._players = {seat: player for player, seat in self._seats.items()}
        self._field = Field(self._seats)
        self._teams: dict[str, list[dict[str, Any]]] = {}
        self._moves: dict[str, Any] = {}
        self._options: dict[str, list[Option]] = {}
        self._tried: list[tuple[str, dict[str, Any]]] = []
        self._chosen: dict[str, Option] = {}
        # The battle's seed, then each player's, which decides its team.
        self._seeds = [[derive(seed, part, n) % 2**16 for n in range(4)] for part in ("battle", *PLAYERS)]
        self._history: list[dict[Player, list[int]]] = []
        self.public_rules = rules.model_dump()
        self._stride = stride(self.public_rules)
        self.turns = self._stride * rules.most_turns * _CHOICES_A_TURN + 1
        self._consult()

    def _consult(self) -> None:
        """The whole battle is in each question, so a referee that has lost its memory can play it again."""
        self.question = {"seeds": self._seeds, "choices": list(self._history)}
        self.turn, self.due = self._stride * len(self._history) + 1, {}

    def facts(self, seat: str) -> Facts:
        huddle = self._huddle_of[seat]
        return {"you": seat, "partner": huddle.partner(seat), "foes": huddle.foes}

    def _in_sight(self, seat: str) -> list[str]:
        return [seat, self._huddle_of[seat].partner(seat)] if self._rules.shared else [seat]

    def _choices(self, seat: str) -> list[dict[str, Any]]:
        return [choice for choice, _ in self._options[seat]]

    def _moves_of(self, *seats: str) -> dict[str, Any]:
        names = [name for seat in seats for pokemon in self._teams[seat] for name in pokemon["moves"]]
        names += [
            choice["move"] for seat in seats for choice, _ in self._options.get(seat, ()) if "move" in choice
        ]
        return {name: self._moves[name] for name in names}

    def ask(self, seat: str, table: Table) -> dict[str, Any]:
        huddle = self._huddle_of[seat]
        offer = table.standing.get(huddle.partner(seat)) if huddle.speakers else None
        return {
            "table": table.id,
            "legal": huddle.legal(seat) if huddle.speakers else ["commit"],
            "offer": offer and as_asked(offer, 0),
            "limits": {
                "choices": self._choices(seat),
                "partner_choices": huddle.known_of_partner(seat),
                "field": self._field.snapshot(),
                "teams": {owner: self._teams[owner] for owner in self._in_sight(seat)},
                "moves": self._moves_of(*self._in_sight(seat)),
            },
        }

    def check(self, seat: str, table: Table, move: Move) -> None:
        if "terms" in move:
            DuoGame.public.check_terms(move["terms"])
        if move.get("belief") and move["belief"].keys() - set(table.seats):
            raise Refusal(Code.BAD_TERMS, "Your belief may name only you and your partner.")
        if (huddle := self._huddle_of[seat]).speakers:
            huddle.check(seat, move)
        elif move["type"] != "commit":
            raise Refusal(Code.NOT_ALLOWED, "There is no talk now. Commit a choice.")
        elif move["terms"].keys() != {seat}:
            raise Refusal(Code.BAD_TERMS, f"Your commit must have a choice for {seat}, and no more.")
        else:
            check_choice(move["terms"][seat], self._choices(seat))

    def check_stand_in(self, seat: str, table: Table, move: Move) -> None:
        if move["type"] == "offer":  # Any other name for the partner's move would be free text.
            self._huddle_of[seat].check_partners_part(seat, move["terms"])
        elif move["type"] == "commit" and table.deal:
            agreed = table.deal["terms"].get(seat, {})
            if not follows(move["terms"][seat], agreed) and any(
                follows(c, agreed) for c in self._choices(seat)
            ):
                raise Refusal(Code.OUT_OF_LIMITS, f"A stand-in must play as agreed: {show_choice(agreed)}.")

    def default(self, seat: str, table: Table, refusal: Event | None) -> Move:
        if self._huddle_of[seat].speakers:
            return {"type": "leave", "table": table.id}
        return {"type": "commit", "table": table.id, "terms": {seat: self._choices(seat)[0]}}

    def apply(self, table: Table, move: Event) -> None:
        seat = move["seat"]
        if move["type"] == "commit":
            move["to"] = [seat]
            self._chosen[seat] = self._options[seat][self._choices(seat).index(deed(move["terms"][seat]))]
        else:
            self._huddle_of[seat].apply(move)

    def end_turn(self) -> list[Event]:
        if self._chosen:
            self._history.append(
                {self._players[seat]: numbers for seat, (_, numbers) in self._chosen.items()}
            )
            self._consult()
        else:
            self._call_next()
        return []

    def _call_next(self) -> None:
        self.due = {huddle.speakers[0]: [huddle.table] for huddle in self._huddles if huddle.speakers}
        self.turn = self.turn + 1 if self.due else self._stride * (len(self._history) + 1)
        self.due = self.due or {s: [h.table] for s, h in self._huddle_of.items() if s in self._options}

    def hear(self, answer: Answer) -> list[Event]:
        chosen, self._chosen, battle_turn = self._chosen, {}, self._field.turn
        lines = self._field.see(answer.log, answer.species)
        self._moves |= answer.moves
        self._teams |= {self._seats[player]: team for player, team in answer.teams.items()}
        blocked = {self._seats[player]: chosen[self._seats[player]][0] for player in answer.refused}
        self._offer_choices(answer, blocked)
        events = self._news(answer, lines, blocked)
        if answer.winner is not None or self._field.turn > self._rules.most_turns:
            return events + self._results(answer.winner)
        if not (self._options and all(self._options.values())) or self.turn >= self.turns:
            return events + void(self, "The simulator allowed no choice.")
        choices = {seat: self._choices(seat) for seat in self._options}
        for huddle in self._huddles:
            huddle.begin(choices, self._field.turn if self._field.turn > battle_turn else None)
        self._call_next()
        return events

    def _offer_choices(self, answer: Answer, blocked: dict[str, Any]) -> None:
        """A choice that the simulator has refused is not offered again until the battle moves on."""
        standing = {player for player, seat in self._seats.items() if self._field.stands(seat)}
        self._tried = [*self._tried, *blocked.items()] if blocked else []
        self._options = {}
        for player, request in answer.requests.items():
            seat = self._seats[player]
            found = options(player, request, self._teams[seat], self._seats, standing)
            self._options[seat] = [one for one in found if (seat, one[0]) not in self._tried]

    def _news(self, answer: Answer, lines: list[str], blocked: dict[str, Any]) -> list[Event]:
        events: list[Event] = []
        for number, table in self.tables.items():
            at = {"table": number, "turn": self.turn}
            if answer.chart:
                events.append({"type": "chart", **at, "chart": answer.chart, "version": answer.version})
            if answer.log:
                events.append(
                    {"type": "field", **at, "anew": True, "lines": lines, "field": self._field.snapshot()}
                )
            for seat in table.seats:
                if seat in blocked:
                    events.append(
                        {"type": "blocked", **at, "to": [seat], "owner": seat, "choice": blocked[seat]}
                    )
                if self._players[seat] in answer.teams:
                    new = {name: move for name, move in self._moves_of(seat).items() if name in answer.moves}
                    team = {"owner": seat, "pokemon": self._teams[seat], "moves": new}
                    events.append({"type": "team", **at, "to": self._in_sight(seat), **team})
        return events

    def _results(self, winner: int | str | None) -> list[Event]:
        self.due = {}
        won = {seat: PLAYERS.index(self._players[seat]) % 2 == winner for seat in self._huddle_of}
        return [
            {"type": "result", "to": [seat], "seat": seat, "matched": won[seat], "payoff": int(won[seat])}
            | {"tied": not any(won.values())}
            for seat in won
        ]
