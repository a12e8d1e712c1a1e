"""Checks a run: the journal is whole, its events follow from its moves, and the result files from it."""

import csv
import io
import json
import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from dealhall.analysis.files import has_raw_scores
from dealhall.analysis.registry import file_tables
from dealhall.analysis.results import Results
from dealhall.base.errors import UserError
from dealhall.base.files import read_text
from dealhall.journal.block import Block
from dealhall.journal.entries import Kind
from dealhall.journal.fold import fold
from dealhall.journal.outcomes import header_as_played
from dealhall.journal.plan import Plan
from dealhall.journal.store import Damaged, Journal
from dealhall.market.game import rules_half
from dealhall.protocol import REFEREE

_INTERVALS = {"ci_low", "ci_high", "match_ci_low", "match_ci_high"}
_MOST_FACTS = 2**27  # Bytes of run.json, which holds the study.
_LAST_DIGIT = 1.5e-6  # Sums in another order, or on another machine, may round it the other way.


class Verified(NamedTuple):
    episodes: int
    moves: int
    finished: bool


def verify(journal: Journal) -> Verified:
    """Raise a UserError that names the first thing found wrong."""
    journal.hold_still()
    journal.check()
    header = header_as_played(journal)
    if header.imported:
        return _count_imported(journal)
    game = rules_half(header.study.game)
    if (version := header.versions.rules) != game.version:
        raise UserError(
            f"The journal is whole, but was played under version {version} of the rules, not {game.version}. "
            f"Verify it with dealhall {header.versions.dealhall}."
        )
    episodes = moves = 0
    for opening in journal.of_kind(Kind.BLOCK):
        try:
            plan = Plan.from_body(opening.body)
            for entry in fold(Block(game, plan), journal.of_episodes(plan.episodes)):
                if entry.kind == Kind.OUTCOME:
                    episodes += 1
                    moves += sum(seat["moves"] for seat in entry.body if seat["seat"] != REFEREE)
        except (KeyError, TypeError, ValueError) as error:
            raise Damaged(
                journal.path, f"the block of episode {opening.episode} is malformed ({error!r})"
            ) from None
    if episodes != journal.count(Kind.OUTCOME) or (journal.finished and episodes != header.episodes):
        raise Damaged(journal.path, f"it has {episodes} sound episodes of {header.episodes}")
    if not journal.finished:
        _check_not_cut_short(journal, episodes)
    elif episodes:
        _check_files(journal)
    return Verified(episodes, moves, journal.finished)


def _check_not_cut_short(journal: Journal, episodes: int) -> None:
    """A copy of the file alone, made while its log still held the run, is sound but not whole."""
    advice = f"If it is a copy, copy it again with any {journal.path.name}-wal that lies beside the original."
    if not episodes and not journal.header.study.people:  # An event may be open with none played.
        raise UserError(
            f"Nothing to verify: the run in {journal.path} is unfinished, with no episode. {advice}"
        )
    facts = journal.path.with_name("run.json")
    with suppress(OSError, ValueError, RecursionError, KeyError, TypeError):
        if facts.stat().st_size < _MOST_FACTS and json.loads(facts.read_bytes())["finished"] is True:
            raise UserError(
                f"{journal.path} is cut short: it holds an unfinished run of {episodes:,} episodes, and "
                f"{facts.name} is of a finished one. {advice}"
            )


def _count_imported(journal: Journal) -> Verified:
    moves = [sum(seat["moves"] for seat in entry.body) for entry in journal.of_kind(Kind.OUTCOME)]
    if not journal.finished or len(moves) != journal.header.episodes:
        raise Damaged(journal.path, f"it has {len(moves)} sound episodes of {journal.header.episodes}")
    return Verified(len(moves), sum(moves), finished=True)


def _check_files(journal: Journal) -> None:
    older = has_raw_scores(folder := journal.path.parent)
    results = Results(journal, raw=older)
    for name, table in file_tables(results).items():
        # An incident's words may hold a carriage return, which no reader of the file gives back.
        if (folder / name).exists() and name != "incidents.csv":
            _check_table(folder / name, table.columns_of(results), table.cells(results), older=older)


def _check_table(path: Path, columns: Iterable[str], rows: Iterable[Sequence[Any]], *, older: bool) -> None:
    """An `older` file has fewer columns, and intervals by another method."""
    found = csv.DictReader(io.StringIO(read_text(path, path.stat().st_size)))
    try:
        for line, (ours, theirs) in enumerate(zip_longest(rows, found), start=2):
            if ours is None or theirs is None:
                raise _differs(path, f"it has too {'many' if ours is None else 'few'} rows")
            for column, value in zip(columns, ours, strict=True):
                if older and (column in _INTERVALS or column not in theirs):
                    continue
                if not _same("" if value is None else str(value), cell := theirs.get(column)):
                    raise _differs(path, f"line {line} has {column} {cell!r:.40} for {value!r}")
    except csv.Error as error:
        raise _differs(path, str(error)) from None


def _same(ours: str, theirs: str | None) -> bool:
    """A spreadsheet that saves the file again writes 12.50 as 12.5."""
    try:
        return ours == theirs or math.isclose(
            float(ours), float(theirs or ""), rel_tol=1e-12, abs_tol=_LAST_DIGIT
        )
    except ValueError:
        return False


def _differs(path: Path, how: str) -> UserError:
    return UserError(f"{path} differs from the journal: {how}. Delete it, and `dealhall run` writes it anew.")
