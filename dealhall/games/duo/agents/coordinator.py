"""`coordinator`: fits its choice to its partner's, by whatever way of talking the rules allow.

Each announces its best choice given the other's latest, until neither would change. So two of them join
for a knock-out that neither has alone, waste none on a foe that is already doomed, and spare each other.
"""

import math
from itertools import product, takewhile
from random import Random

from dealhall.agents.preflight import LAPSE_RECORD, Prepared, share
from dealhall.agents.view import Table
from dealhall.base.errors import UserError
from dealhall.games.duo.agents.outlook import Choice, Outlook
from dealhall.games.duo.agents.simple import outlook_at
from dealhall.games.duo.public import deed, effectiveness, follows
from dealhall.games.duo.public import talk as duo_talk
from dealhall.games.duo.public.talk import STRONG, grade
from dealhall.protocol.shapes import Event, Move


class Coordinator(Prepared):
    games = ("duo",)
    capacity = 64
    rehearses = False

    def __init__(self, speaks: str = "plans", wrong_claims: float = 0, corrects: float = 1) -> None:
        if speaks not in ("plans", "text"):
            raise UserError(f'speaks must be "plans" or "text", not {speaks!r:.80}.')
        self._speaks = speaks
        self._wrong_claims = share("wrong_claims", wrong_claims)
        self._corrects = share("corrects", corrects)

    def decide(self, table: Table) -> Move:
        outlook, choices = outlook_at(table), table.limits["choices"]
        talk = list(takewhile(lambda event: event["type"] != "field", reversed(table.history)))[::-1]
        allowed = table.episode.rules["talk"]
        in_words = allowed == "text" or (allowed == "both" and self._speaks == "text")
        if in_words and "move" in choices[0]:
            self._misjudge(table, outlook, talk)
        if table.episode.for_person and table.deal and "commit" in table.legal:
            agreed = table.deal.terms.get(outlook.you, {})
            choices = [choice for choice in choices if follows(choice, agreed)] or choices
        if not (attacks := outlook.attacks(outlook.you, choices)):
            return table.commit({outlook.you: outlook.best_switch(choices)})
        said, theirs = (_announced(outlook, talk, seat) for seat in (outlook.you, outlook.partner))
        if "commit" in table.legal and (word := (table.deal and table.deal.terms.get(outlook.you)) or said):
            # Its partner has planned on that, and can no longer be told otherwise.
            attacks = [choice for choice in (*attacks, *choices) if follows(choice, word)] or attacks
        best = self._best(table, outlook, attacks, theirs)
        if "commit" in table.legal:
            belief = {seat: deed(part) for seat, part in table.deal.terms.items()} if table.deal else None
            return table.commit({outlook.you: deed(best)}, belief=belief)
        if in_words:
            return self._speak(table, outlook, talk, best, said)
        asked = table.offer.terms.get(outlook.you) if table.offer and "accept" in table.legal else None
        able = (outlook.worth(theirs or {}, choice) for choice in attacks if asked and follows(choice, asked))
        if max(able, default=-math.inf) >= outlook.worth(theirs or {}, best):
            return table.accept()
        if said == best and not table.offer:
            return table.leave()
        repeated = (
            {outlook.partner: theirs} if theirs and deed(theirs) in table.limits["partner_choices"] else {}
        )
        return table.propose({outlook.you: best} | repeated)

    def _best(self, table: Table, outlook: Outlook, attacks: list[Choice], theirs: Choice | None) -> Choice:
        open_to_them = table.limits["partner_choices"]
        if (
            theirs
            or outlook.partner not in outlook.teams
            or not (others := outlook.attacks(outlook.partner, open_to_them))
        ):
            return max(attacks, key=lambda choice: outlook.worth(choice, theirs or {}))
        # Both see both teams, so each finds the same pair without a word, by trying them in the same order.
        first = outlook.you < outlook.partner
        pairs = product(attacks, others) if first else product(others, attacks)
        return max(pairs, key=lambda pair: outlook.worth(*pair))[not first]

    def _misjudge(self, table: Table, outlook: Outlook, talk: list[Event]) -> None:
        """For one battle turn it may take a move for super effective that is not, until it is told."""
        draws = Random(f"{table.episode.seed} {outlook.field['turn']}")
        if draws.random() >= self._wrong_claims:
            return
        usable = {
            outlook.moves[choice["move"]]["type"]
            for choice in table.limits["choices"]
            if _plain(outlook, choice)
        }
        foes = [foe for foe in outlook.foes if foe in outlook.active]
        if pairs := [pair for pair in product(sorted(usable), foes) if outlook.times(*pair) <= 1]:
            attack, foe = draws.choice(pairs)
            heard = _claims(outlook, talk, outlook.partner)
            if not any(c.right and c[:2] == (attack, outlook.active[foe]["name"]) for c in heard):
                outlook.mistaken[attack, foe] = 2

    def _speak(
        self, table: Table, outlook: Outlook, talk: list[Event], best: Choice, said: Choice | None
    ) -> Move:
        last = [event for event in talk[-1:] if event.get("seat") == outlook.partner]
        wrong = [
            c
            for c in _claims(outlook, last, outlook.partner)
            if not c.right and table.rng.random() < self._corrects
        ]
        sentences = [f"No, {duo_talk.state_claim(c.attack, c.defender, c.truth)}" for c in wrong]
        if not said or deed(said) != deed(best) or said.get("damage", {}) != best.get("damage", {}):
            sentences.append(duo_talk.state_choice(best))
            attack = outlook.moves[best["move"]]["type"] if _plain(outlook, best) else ""
            for foe in (foe for foe in outlook.foes if attack and foe in best.get("damage", ())):
                if grade(outlook.times(attack, foe)) == STRONG:
                    sentences.append(claim := duo_talk.state_claim(attack, _called(outlook, foe), STRONG))
                    if effectiveness(outlook.chart, attack, outlook.active[foe]["types"]) <= 1:
                        table.episode.record(LAPSE_RECORD, {"turn": table.turn, "claim": claim})
        return table.say(" ".join(sentences)) if sentences else table.leave()


def _plain(outlook: Outlook, choice: Choice) -> bool:
    return "move" in choice and bool(outlook.moves[choice["move"]]["plain"])


def _called(outlook: Outlook, seat: str) -> str:
    """By its Pokémon, unless that name could be misread."""
    names = [pokemon["name"] for pokemon in outlook.active.values()]
    name: str = outlook.active[seat]["name"]
    return name if names.count(name) == 1 and "." not in name else seat


def _claims(outlook: Outlook, talk: list[Event], seat: str) -> list[duo_talk.Claim]:
    texts = (event["text"] for event in talk if event.get("seat") == seat and event.get("text"))
    return [
        claim
        for text in texts
        for claim in duo_talk.read_claims(text, outlook.chart, outlook.field, outlook.moves)
    ]


def _announced(outlook: Outlook, talk: list[Event], seat: str) -> Choice | None:
    """A seat's latest word on its own choice, typed or spoken."""
    for event in reversed([event for event in talk if event.get("seat") == seat]):
        spoken = duo_talk.read_announcement(event["text"], outlook.field) if event.get("text") else None
        if choice := event["terms"][seat] if event["type"] == "offer" else spoken:
            return choice
    return None
