"""Turns a run's outcomes into leaderboards and comparisons."""

from bisect import bisect
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from dealhall.analysis.boards import Board, Scoring, Sums, is_forfeited
from dealhall.analysis.cells import Cell, Played, against_par, on_own_scale
from dealhall.analysis.conditions import BetweenConditions
from dealhall.analysis.labels import USUAL_PLACES, Labels, places_for
from dealhall.analysis.left_out import seats_in_words
from dealhall.analysis.luck import luck_of
from dealhall.analysis.measures import GameResults
from dealhall.analysis.model_usage import Usage, usage_reader
from dealhall.analysis.one_pass import Gathered, Reader
from dealhall.analysis.overall import Overall, Terms, overall_of
from dealhall.analysis.parts import part_of
from dealhall.analysis.scale import Scale
from dealhall.analysis.unfamiliar_inputs import Unfamiliar, unfamiliar_inputs
from dealhall.journal.entries import Kind
from dealhall.journal.header import RunKind
from dealhall.journal.outcomes import header_as_played, incidents, outcomes, players_only
from dealhall.journal.plan import STAND_IN, AgentId, Plan
from dealhall.journal.store import Journal
from dealhall.protocol.games import public_half

_MOST_BOARDS_IN_VIEW = 8


def _opposing(plan: Plan, role: str) -> frozenset[AgentId]:
    return frozenset(place.who for place in plan.places if place.role != role)


def _game_measures(results: "Results") -> Reader[GameResults | None]:
    if not (measures := part_of(results.study.game, "measures")):
        return None
    found: GameResults = measures(results.journal)
    yield from found.reader(results.journal)
    return found


GAME_MEASURES = Gathered(_game_measures)
USAGES = Gathered(lambda results: usage_reader(results.journal))


class Results:
    """What a run's journal adds up to. Each part is worked out when first asked for. `raw` leaves luck in."""

    def __init__(self, journal: Journal, *, raw: bool = False) -> None:
        self.journal: Journal = journal
        self.gathered: dict[Gathered[Any], Any] = {}
        self.header = header_as_played(journal)
        self.study = self.header.study
        self.game = public_half(self.study.game)
        self.method = self.study.statistics
        self.incidents = incidents(journal)
        self.luck = luck_of(self.study)
        # The conditions whose scores are net of it.
        self.net_of_luck = [
            condition.name
            for condition in self.study.conditions
            if self.luck and not raw and not self.luck.as_published(self.study, condition)
        ]
        self._measures: type[GameResults] | None = part_of(self.study.game, "measures")
        self.scale: Scale | None = part_of(self.study.game, "scale")
        self.labels = Labels(self.study, self.game, self.scale)

    @property
    def is_ranked(self) -> bool:
        """A finished study has leaderboards, and so has a live event at any time. Other runs have none."""
        kind = self.header.kind
        return kind is RunKind.LIVE_EVENT or (kind is RunKind.STUDY and self.journal.finished)

    @cached_property
    def plans(self) -> list[Plan]:
        return [players_only(Plan.from_body(entry.body)) for entry in self.journal.of_kind(Kind.BLOCK)]

    @cached_property
    def boards(self) -> list[Board]:
        pays_wins = bool(self._measures and self._measures.pays_wins)
        scoring = Scoring(
            self.method.alpha, 10**self.game.decimals, self.study.focus, pays_wins, self.game.fractional
        )
        return [one.board(*key, scoring) for key, one in self.sums().items()]

    @cached_property
    def overall(self) -> Overall:
        study, entered = self.study, dict[str, set[str]]()
        for one in study.agents:
            entered.setdefault(one.name, set()).add(one.role)
        # Stand-ins are on every roster, and so have no say in which roles count.
        entrants = [study.focus] if study.focus else [one.name for one in study.agents if one.entry]
        entrants, entered[STAND_IN] = entrants or list(entered), {*study.roles, *entered.get(STAND_IN, ())}
        cells, unit = on_own_scale(self._on_scale(self.scale)) if self.scale else (self._to_par(), "block")
        return overall_of(
            cells, Terms(entered, self.method.alpha, unit, bool(self.scale), set(entrants), study.focus)
        )

    @cached_property
    def plain_means(self) -> dict[str, tuple[int, float, float]]:
        """Each agent's episodes, mean payoff and match rate, over all boards."""
        sums: dict[str, tuple[int, float, float]] = {}
        for s in (score for board in self.boards for score in board.scores):
            n, payoff, matches = sums.get(s.agent, (0, 0, 0))
            sums[s.agent] = (
                n + s.episodes,
                payoff + s.episodes * s.raw_mean_payoff,
                matches + s.episodes * s.match_rate,
            )
        return {agent: (n, payoff / n, matches / n) for agent, (n, payoff, matches) in sums.items()}

    def _to_par(self) -> list[Cell]:
        cells = []
        for board in self.boards:
            if sample := board.sample:
                # The first markets of two conditions of people have nothing in common.
                apart = board.condition if self.study.people else ""
                units = [(apart, block) for block in range(sample.seen.shape[1])]
                cells.append(against_par(board.condition, board.role, sample, units))
        return cells

    def _on_scale(self, scale: Scale) -> Iterator[Played]:
        briefs = (
            (entry.episode, brief) for entry in self.journal.of_kind(Kind.BRIEF) for brief in entry.body
        )
        spans = {(episode, one["seat"]): scale.span(one) for episode, one in briefs if one["type"] == "brief"}
        seeds = {condition.name: condition.seed for condition in self.study.conditions}
        markets: dict[tuple[str, int], int] = {}
        for one in (one for one in outcomes(self.journal) if one.payoff is not None):
            low, high = spans[one.episode, one.seat]
            # A seat with nothing at stake favours nobody.
            score = min(max((one.payoff - low) / (high - low), 0), 1) if high > low else 0.5
            score, block = 0 if is_forfeited(one) else score, one.block
            if self.study.people:  # The first markets of two conditions have nothing in common.
                block = markets.setdefault((one.condition, one.block), len(markets))
            case = self.labels.settings[one.condition].case or (seeds[one.condition], block)
            yield Played(one.agent, one.condition, one.role, case, block, score)

    @property
    def places(self) -> int:
        """The decimals with which a mean over all conditions is shown."""
        means = (score.raw_mean_payoff for board in self.boards for score in board.scores)
        return places_for(means) if self.game.fractional else USUAL_PLACES

    def sums(self) -> dict[tuple[str, str], Sums]:
        """By condition and role."""
        opponents = self._opponents()
        sums = {
            (c.name, role): Sums(
                names,
                c.blocks,
                1 if self.method.unit == "block" else c.episodes,
                len(opponents.get((c.name, role), ())) or 1,
            )
            for c in self.study.conditions
            for role, names in c.roster.items()
        }
        net = {(name, self.luck.role) for name in self.net_of_luck} if self.luck else set()
        stakes = self.luck.by_episode(self.journal) if self.luck and net else {}
        firsts = [plan.first for plan in self.plans]
        for outcome in outcomes(self.journal):
            plan, key = self.plans[bisect(firsts, outcome.episode) - 1], (outcome.condition, outcome.role)
            stake = stakes[outcome.episode][outcome.seat] if key in net else 0
            opponent = opponents[key][_opposing(plan, outcome.role)] if key in opponents else 0
            sums[key].add(outcome, outcome.episode - plan.first, stake, opponent)
        return sums

    def _opponents(self) -> dict[tuple[str, str], dict[frozenset[AgentId], int]]:
        """By condition and role, the opposing line-ups, numbered.

        They are told apart where several play each block, and at lone tables from which an owner is kept.
        In a round robin, where nobody meets itself, they count as they came.
        """
        conditions = [] if self.study.people else [c for c in self.study.conditions if not c.no_mirror]
        guarded = {plan.condition for plan in self.plans if any(place.owner for place in plan.places)}
        roles = {
            c.name: c.roster
            for c in conditions
            if c.lineups > 1 or (c.name in guarded and max(c.seats.values()) == 1)
        }
        found: dict[tuple[str, str], dict[frozenset[AgentId], int]] = {}
        for plan in self.plans:
            for role in roles.get(plan.condition, ()):
                numbers = found.setdefault((plan.condition, role), {})
                numbers.setdefault(_opposing(plan, role), len(numbers))
        return found

    @cached_property
    def on_other_markets(self) -> list[str]:
        """The conditions in which the line-ups of one block did not all play on one seed."""
        seeds: dict[tuple[str, int], int] = {}
        apart = (
            p.condition for p in self.plans if seeds.setdefault((p.condition, p.block), p.seed) != p.seed
        )
        return [] if self.study.people else list(dict.fromkeys(apart))

    @cached_property
    def conditions_differ_in_markets(self) -> bool:
        """Two conditions with one seed played the same block on different ones."""
        given = {condition.name: condition.seed for condition in self.study.conditions}
        seeds: dict[tuple[int, int], dict[str, set[int]]] = {}
        for plan in [] if self.study.people else self.plans:
            by_condition = seeds.setdefault((given[plan.condition], plan.block), {})
            by_condition.setdefault(plan.condition, set()).add(plan.seed)
        return any(len(set(map(frozenset, block.values()))) > 1 for block in seeds.values())

    @cached_property
    def with_closed_tables(self) -> list[str]:
        """The conditions in which one owner sat on both sides of a market, with no table between."""
        owners = ((plan, [(p.owner, p.role) for p in plan.places if p.owner]) for plan in self.plans)
        return list(dict.fromkeys(plan.condition for plan, own in owners if len(set(own)) > len(dict(own))))

    @cached_property
    def unfamiliar(self) -> list[Unfamiliar]:
        moves = {(b.condition, b.role, s.agent): s.moves for b in self.boards for s in b.scores}
        return unfamiliar_inputs(self.journal, moves)

    @cached_property
    def of_game(self) -> GameResults | None:
        """The game's own measures, if it has any."""
        return GAME_MEASURES(self)

    @cached_property
    def left_out_in_words(self) -> list[str]:
        """What a live event's figures do not count, and why."""
        if not self.study.people:
            return []
        measures = self.of_game.left_out_in_words if self.of_game else ""
        return [*[measures] * bool(measures), *seats_in_words(self.journal)]

    @cached_property
    def between_conditions(self) -> BetweenConditions | None:
        """If it is a live event with several."""
        if self.study.people and len(self.journal.header.study.conditions) > 1:
            return BetweenConditions(self.journal, self.of_game)
        return None

    @cached_property
    def usages(self) -> list[Usage]:
        return USAGES(self)

    @property
    def has_many_boards(self) -> bool:
        """Then the report folds them away, below the game's own measures."""
        return self.of_game is not None and (self.of_game.of_teams or len(self.boards) > _MOST_BOARDS_IN_VIEW)

    @property
    def shows_overall(self) -> bool:
        """Not where it would only repeat the one leaderboard, or rank the partners of a team.

        Nor where the factors leave each agent in a group of its own: their effects compare those.
        """
        ranked = len(self.overall.standings)
        if ranked < 2 or (self.study.factors and self.overall.groups == ranked):
            return False
        if self.leads_with_overall:
            return True
        return (
            not (self.of_game and self.of_game.of_teams) and sum(len(b.scores) > 1 for b in self.boards) > 1
        )

    @property
    def leads_with_overall(self) -> bool:
        """The leaderboards are then mere detail."""
        return bool(self.scale) or any(one.entry for one in self.study.agents)

    @property
    def moves(self) -> int:
        return sum(score.moves for board in self.boards for score in board.scores)
