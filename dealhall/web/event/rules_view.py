"""The rules that people are told before they have a seat."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

from dealhall.hosted.live_event import LiveEvent
from dealhall.journal.plan import Place
from dealhall.journal.study import Condition, Study
from dealhall.market.game import Game, rules_half
from dealhall.protocol.games import Facts
from dealhall.study.lineups import aliased

_SEEDS = (0, 1)  # Never the study's. With two, a rule that a game draws is unlikely to pass for a fixed one.
_told = WeakKeyDictionary[LiveEvent, Facts]()


def sample_block(name: str, condition: Condition, seed: int) -> Game:
    game = rules_half(name)
    rules = game.rules_type.model_validate(condition.rules)
    places = [Place("", role, "", n) for role, count in condition.seats.items() for n in range(count)]
    return game(rules, [place.as_seat() for place in aliased(name, places, seed)], seed)


def _told_in(name: str, condition: Condition) -> Iterator[Facts]:
    for seed in _SEEDS:
        block = sample_block(name, condition, seed)
        pacing = "open" if block.open_floor else "turns"
        yield {"pacing": pacing, "episodes": condition.episodes} | block.next_episode().public_rules


def common_rules(study: Study) -> Facts:
    """Those of a brief's `rules` that are the same in every condition, so that none tells what is varied."""
    first, *others = (rules for one in study.conditions for rules in _told_in(study.game, one))
    return {name: value for name, value in first.items() if all(one.get(name) == value for one in others)}


def rules_view(event: LiveEvent) -> Facts:
    if event not in _told:
        _told[event] = common_rules(event.study)
    return _told[event]
