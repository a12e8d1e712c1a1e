"""dealhall replay"""

from pathlib import Path
from typing import Annotated

import typer


def replay(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder.")],
    episode: Annotated[
        int | None, typer.Option(metavar="N", help="The episode to print. By default, 1.")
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
    from dealhall.journal.transcript import Narrator, read_transcript
    from dealhall.protocol.games import public_half

    with Journal(folder) as journal:
        total = header_as_played(journal).episodes
        checked = verification.verify(journal) if verify else None
        if episode is not None or not verify:
            transcript = read_transcript(journal, 1 if episode is None else episode)
            game = public_half(journal.header.study.game)
            print("\n".join(Narrator(transcript, game, whole_records=records).lines()))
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
