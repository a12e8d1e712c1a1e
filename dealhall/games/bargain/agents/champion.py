"""The strongest built-in agent: it holds out while waiting is cheap, and then plays the odds."""

import math

import numpy as np

from dealhall.agents.view import Episode, Table
from dealhall.games.bargain.agents.acceptance import Deals
from dealhall.games.bargain.agents.bidder import Bidder, Plan
from dealhall.games.bargain.agents.prospects import Outlook, Prospects
from dealhall.games.bargain.public import Limits, rounds_gone
from dealhall.games.bargain.public.points import after_delay
from dealhall.protocol.shapes import Terms

_YIELDS = 0.2  # The chance that an opponent who has held out so far gives in at our last offer.
_TOP = 0.03  # Of the room above no deal. Deals this near our best are offered without a thought.
_GIVEN = 0.2  # Of the way from our best to what waiting is worth: all that the deadline alone wins from us.
_GIVEN_AMONG_MANY = 1.0  # In a market others can outbid us, and among three no offer is an ultimatum.
_EXPONENT, _EXPONENT_AMONG_MANY = 12, 4
_PATIENCE = 0.15  # Of our best payoff. By the time that delay has cost this much, we have mostly given way.
_HASTE = 0.03  # The same, with an offer in hand that beats any deal at the deadline.
_READINGS, _REFUSALS, _RECEIVED = 50, 8, 8  # Offers of each kind that a decision rests on.


class Champion(Bidder):
    """Most opponents concede with time, so it stays near its best and learns what they want.

    Its last offer has the highest expected payoff, given what a refusal would leave it: nothing but no deal
    if that offer is the last of all, and otherwise the opponent's last, which it can still accept.
    """

    def begin(self, episode: Episode) -> None:
        super().begin(episode)
        self._received: dict[int, tuple[int, list[Terms]]] = {}  # By table: the offers read, and the best.
        self._outlook = Outlook(episode.points)

    def plan(self, table: Table) -> Plan:
        points, limits = table.points, table.limits
        if limits.offers_left <= 0:
            return Plan(points.best, points.no_deal)
        top = points.highest - _TOP * (points.highest - max(points.no_deal, points.lowest))
        given = self._given(table)
        if limits.offers_left > 1 and given < _TOP:
            deals: list[Terms] = points.between(top, points.highest) or [points.best]
            return Plan(deals[len(table.my_offers) % len(deals)], top)

        prospects, fallback = self._prospects(table), self._fallback(table)
        payoffs = prospects.payoffs
        chances = prospects.at_end + _YIELDS * (prospects.if_they_yield - prospects.at_end)
        expected = fallback + chances * (payoffs - fallback)
        if limits.offers_left == 1:
            chosen = int(expected.argmax())
            aim = max(points.no_deal, min(payoffs[chosen], _as_if_now(table, expected[chosen])))
        else:
            waiting = max(points.no_deal, _as_if_now(table, expected.max()), self._best_in_hand(table))
            # Counted from `top`, so that it passes an offer in hand rather than only nears it.
            aim = max(points.no_deal, top - given * (points.highest - waiting))
            gains = prospects.now * (payoffs - aim + (points.highest - top))
            chosen = int(np.where(payoffs >= min(aim, payoffs.max()), gains, -np.inf).argmax())
        return Plan(self._outlook.terms(prospects.choices[chosen]), aim)

    def _given(self, table: Table) -> float:
        """The share that it has conceded, of the way from its best to what waiting is worth."""
        points, rules = table.points, table.episode.rules
        among_many = rules["market"] or rules["sides"] > 2
        most, exponent = (_GIVEN_AMONG_MANY, _EXPONENT_AMONG_MANY) if among_many else (_GIVEN, _EXPONENT)
        left = after_delay(points.facts, points.highest, rounds_gone(rules, table.turn), rules["turns"])
        burnt = max(0, points.highest - left) / (points.highest - min(points.lowest, 0) or 1)
        hasty = burnt and self._best_in_hand(table) >= _as_if_now(table, points.highest)
        patience = _HASTE if hasty else _PATIENCE
        return float(1 - (1 - most * table.limits.progress**exponent) * math.exp(-((burnt / patience) ** 2)))

    def _fallback(self, table: Table) -> float:
        """What to expect if our last offer is refused."""
        points, rules = table.points, table.episode.rules
        answers_last = rules["sides"] == 2 and (table.turn % 2 == 1 or rules["pacing"] == "open")
        latest = [max(points.no_deal, points.of(offer)) for offer in table.their_offers[-5:]]
        return float(np.mean(latest) if answers_last and latest else points.no_deal)

    def _best_received(self, table: Table) -> list[Terms]:
        read, best = self._received.get(table.id, (0, []))
        for offer in table.their_offers[read:]:
            if offer.terms not in best:
                best = sorted([*best, offer.terms], key=table.points.of, reverse=True)[:_RECEIVED]
        self._received[table.id] = len(table.their_offers), best
        return best

    def _best_in_hand(self, table: Table) -> float:
        """Among three or more, one opponent's offer promises nothing."""
        best = self._best_received(table) if len(table.seats) == 2 else []
        return float(table.points.of(best[0]) if best else -math.inf)

    def _prospects(self, table: Table) -> Prospects:
        outlook, episode, now = self._outlook, table.episode, table.limits.progress

        def readings(shown: list[tuple[int, Terms]]) -> Deals:
            some = shown[:: len(shown) // _READINGS + 1]
            timed = [(Limits.on(turn, episode.rules, episode.facts).progress, terms) for turn, terms in some]
            # With only new deals to go by, an opponent that repeats itself would seem to be giving way.
            repeated = [(now, table.offer.terms)] if table.offer and len(table.seats) == 2 else []
            return outlook.deals(timed + repeated)

        return outlook.prospects(
            [readings(shown) for shown in self.shown(table).theirs],
            outlook.deals([(now, offer.terms) for offer in table.my_offers[-_REFUSALS:]]),
            outlook.deals([(now, terms) for terms in self._best_received(table)]),
            now,
        )


def _as_if_now(table: Table, payoff: float) -> float:
    """The deal of this round that is as good as one of that payoff at the deadline."""
    facts, rules = table.episode.facts, table.episode.rules
    left = rules["turns"] - 1 - (gone := rounds_gone(rules, table.turn))
    cost = facts["delay_cost"] * left / facts["discount"] ** (gone / rules["turns"])
    return float(payoff * facts["discount"] ** (left / rules["turns"]) - cost)
