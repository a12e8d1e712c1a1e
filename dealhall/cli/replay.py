"""dealhall replay"""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dealhall.base.errors import UserError

if TYPE_CHECKING:
    from dealhall.journal.store import Journal
    from dealhall.protocol.shapes import Event


def replay(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder.")],
    episode: Annotated[
        int | None, typer.Option(metavar="N", help="The episode to print. By default, the first.")
    ] = None,
    table: Annotated[int | None, typer.Option(metavar="N", help="Print this table's talk alone.")] = None,
    agent: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Print only what this agent was sent, and what it wrote itself."),
    ] = None,
    verify: Annotated[
        bool, typer.Option("--verify", help="Play the recorded moves through the rules again, and compare.")
    ] = False,
    records: Annotated[
        bool,
        typer.Option("--records", help="Print private records whole, such as a model's prompts and replies."),
    ] = False,
) -> None:
    """Print an episode's transcript, or verify a whole run."""
    from dealhall.analysis import verify as verification
    from dealhall.journal.outcomes import header_as_played
    from dealhall.journal.store import Journal

    with Journal(folder) as journal:
        total = header_as_played(journal).episodes
        if verify and agent is not None:
            raise UserError("--verify checks the whole run, so it cannot be held to one --agent.")
        checked = verification.verify(journal) if verify else None
        if episode is not None or not verify:
            if agent is None:
                _print_episode(journal, 1 if episode is None else episode, table, records=records)
            else:
                _print_view(journal, agent, episode, table, records=records)
        played = checked and f"{checked.episodes:,} episode{'s' * (checked.episodes != 1)}"
        if checked and journal.header.imported:
            print(
                f"Verified: {played} and {checked.moves:,} moves are as imported. "
                "An imported run has no rules to check its moves against."
            )
        elif checked:
            rest = "" if checked.finished else f" The run is unfinished: it is to have {total:,} episodes."
            rest = " The event is not closed yet." if rest and journal.header.study.people else rest
            print(f"Verified: {played} and {checked.moves:,} moves follow the rules.{rest}")
        elif episode is None:
            print(f"\nThis run has {total:,} episodes. Choose one with --episode N.")


def _print_episode(journal: "Journal", episode: int, table: int | None, *, records: bool) -> None:
    from dealhall.journal.transcript import Narrator, read_transcript
    from dealhall.protocol.games import public_half

    transcript, game = read_transcript(journal, episode), public_half(journal.header.study.game)
    _check_table(table, transcript.of_type("brief"), f"Episode {episode}")
    print("\n".join(Narrator(transcript, game, whole_records=records).lines(only_table=table)))


def _print_view(
    journal: "Journal", agent: str, episode: int | None, table: int | None, *, records: bool
) -> None:
    from dealhall.analysis.bundles.views import Viewpoint
    from dealhall.journal.transcript import read_transcript, transcripts
    from dealhall.protocol.games import public_half

    viewpoint, game = Viewpoint(journal.header, [agent]), public_half(journal.header.study.game)
    if not (first := next(transcripts(journal, [agent]), None)):
        raise UserError(f"{agent} has played no episode.")
    transcript = first if episode is None else read_transcript(journal, episode)
    if not (views := list(viewpoint.of_episode(transcript))):
        raise UserError(f"{agent} had no seat in episode {episode}. Its first episode is {first.number}.")
    _check_table(table, (view.events[0] for view in views), f"In episode {transcript.number}, {agent}")
    print("\n\n".join("\n".join(view.lines(game, whole_records=records, only_table=table)) for view in views))


def _check_table(number: int | None, briefs: Iterable["Event"], whose: str) -> None:
    if number is not None and all(table["table"] != number for one in briefs for table in one["tables"]):
        raise UserError(f"{whose} has no table {number}.")
