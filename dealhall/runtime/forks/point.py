"""Reads from a run all that a fork needs: one block up to a turn, and how that episode ended."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

from dealhall.base.errors import UserError, suggest
from dealhall.journal.block import Block
from dealhall.journal.entries import EVENT_KINDS, Entry, Kind
from dealhall.journal.fold import fold
from dealhall.journal.header import RunKind
from dealhall.journal.plan import STAND_IN, Place, Plan
from dealhall.journal.store import Journal
from dealhall.journal.study import Condition, Study
from dealhall.journal.transcript import Transcript, read_transcript
from dealhall.market.game import rules_half
from dealhall.protocol.codec import MSGPACK
from dealhall.protocol.games import listed
from dealhall.runtime.forks.people import named_by_moves

_CANNOT_BE_FORKED = {
    RunKind.IMPORT: "holds imported conversations. With no rules to play by, they cannot be forked.",
    RunKind.FORK: "is itself a fork. Fork the run that it came from.",
}
_HISTORY = (*EVENT_KINDS, Kind.AGAIN, Kind.OUTCOME, Kind.RECORD)


@dataclass(frozen=True)
class ForkPoint:
    title: str
    study: Study
    plan: Plan  # Cut short, so that the episode is its last.
    turn: int
    history: list[Entry]  # Of the block, up to the start of the turn.
    handed: list[Entry]  # The records of the block that this one comes after.
    block: Block  # As it stands at the start of the turn.
    due: dict[int, list[str]]  # The seats that moved in each of the episode's turns.
    original: Transcript

    @property
    def episode(self) -> int:
        return self.original.number

    @property
    def condition(self) -> Condition:
        return next(one for one in self.study.conditions if one.name == self.plan.condition)

    @property
    def digest(self) -> str:
        """Tells this original from any other, wherever its folder is."""
        events = [entry.body for entry in self.history if entry.kind in EVENT_KINDS]
        return hashlib.sha256(MSGPACK.encode([self.plan.seed, events, self.original.events])).hexdigest()[:32]

    @property
    def stand_ins(self) -> dict[str, str]:
        """For each seat that none of a live event's programs held, who plays it unless another is named."""
        places, people = self.plan.places, self.study.people
        return {
            p.seat: people.stand_in[p.role] for p in places if people and (p.person or p.agent == STAND_IN)
        }

    def replayed(self) -> Block:
        """As `block`, for a caller that plays on."""
        return _replayed(self.study, self.plan, self.history)

    def place(self, word: str) -> Place:
        """The seat with this alias, or else the one seat that an agent or a person of this name holds."""
        places, wanted = self.original.plan.places, word.strip().casefold()
        found = [p for p in places if p.seat.casefold() == wanted] or [
            p for p in places if wanted == p.agent.casefold() or (p.person and wanted == f"person {p.person}")
        ]
        if len(found) > 1:
            seats = listed([place.seat for place in found])
            raise UserError(f"In episode {self.episode}, {word!r} holds {seats}. Name one of those.")
        if not found:
            seats = listed([f"{place.seat} ({place.agent})" for place in places])
            near = suggest(word, [name for place in places for name in (place.seat, place.agent)])
            advice = f" {near}" if near.startswith("Did") else ""
            raise UserError(f"Episode {self.episode} has no seat {word!r}.{advice} It has {seats}.")
        return found[0]


def read_fork_point(folder: Path, episode: int, turn: int) -> ForkPoint:
    with Journal(folder) as journal:
        journal.hold_still()
        study = _playable(folder, journal)
        original = read_transcript(journal, episode)
        if not original.of_type("result"):
            raise UserError(
                f"Episode {episode} is unfinished, so it has no ending yet. Resume the run first."
            )
        opening = journal.last_before(Kind.BLOCK, episode)
        whole = Plan.from_body(opening.body) if opening else original.plan  # With any referee's seat.
        journal.check()
        plan = replace(whole, length=episode - whole.first + 1)
        plan = replace(plan, after=_after(journal, study, plan))
        entries = [
            entry for entry in journal.of_episodes(plan.episodes) if entry.kind in (*_HISTORY, Kind.STAND_IN)
        ]
        earlier = journal.of_episodes(plan.after.episodes) if plan.after else ()
        handed = [entry for entry in earlier if entry.kind == Kind.RECORD]
        title = journal.header.title

    block, due, cuts, cut = Block(rules_half(study.game), plan), dict[int, list[str]](), dict[int, int](), 0
    for count, entry in enumerate(fold(block, entries), start=1):
        # On an open floor, a turn has an entry for each move.
        if entry.episode == episode and entry.kind == Kind.TURN and block.play.turn not in due:
            due[block.play.turn], cuts[block.play.turn] = list(block.play.due), cut
        if entry.kind in (Kind.BRIEF, Kind.TURN):
            cut = count
    if turn not in due:
        unbroken = len(due) == max(due) > 1
        turns = f"1 to {max(due)}" if unbroken else listed([str(number) for number in due])
        raise UserError(f"Episode {episode} has no turn {turn}. It has turn{'s' * (len(due) > 1)} {turns}.")
    # What an agent records of one episode may reach the journal well into the next.
    before = [e for index, e in enumerate(entries) if index < cuts[turn] or e.episode < episode]
    plan, history = named_by_moves(plan, before), [entry for entry in before if entry.kind in _HISTORY]
    as_played = named_by_moves(original.plan, [entry for entry in entries if entry.episode == episode])
    block = _replayed(study, plan, history)
    return ForkPoint(title, study, plan, turn, history, handed, block, due, replace(original, plan=as_played))


def _replayed(study: Study, plan: Plan, history: list[Entry]) -> Block:
    list(fold(block := Block(rules_half(study.game), plan), history))
    return block


def _playable(folder: Path, journal: Journal) -> Study:
    header = journal.header
    study = header.study
    if obstacle := _CANNOT_BE_FORKED.get(header.kind):
        raise UserError(f"{folder} {obstacle}")
    if header.versions.rules != rules_half(study.game).version:
        played = header.versions.dealhall
        raise UserError(f"The run in {folder} was played under other rules. Fork it with dealhall {played}.")
    return study


def _after(journal: Journal, study: Study, plan: Plan) -> Plan | None:
    """A block's entry does not say which it comes after, but the study does."""
    conditions, firsts, first = {one.name: one for one in study.conditions}, {}, 1
    for condition in study.conditions:
        firsts[condition.name] = first
        first += condition.all_episodes
    own = conditions[plan.condition]
    if own.after is None:
        return None
    step = (plan.first - firsts[own.name]) // own.episodes
    opening = journal.last_before(Kind.BLOCK, firsts[own.after] + step * conditions[own.after].episodes)
    return Plan.from_body(opening.body) if opening else None
