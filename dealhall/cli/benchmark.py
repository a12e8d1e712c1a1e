"""dealhall benchmark"""

from typing import Annotated

import typer

from dealhall.cli.check import passed
from dealhall.cli.options import Blocks, OneRole, Out, Role, Seed, Transport, Via

_VERDICTS = {
    "better": "beats",
    "worse": "loses to",
    "tie": "ties with",
    "too_few": "needs more --blocks against",
}


def benchmark(
    use: Annotated[
        list[str],
        typer.Argument(metavar="USE | -- COMMAND...", help='A built-in, "file.py:Class", or a command.'),
    ],
    out: Out = None,
    seed: Seed = None,
    blocks: Blocks = None,
    role: OneRole = None,
    name: Annotated[str | None, typer.Option(help="Its label in the results.")] = None,
    transport: Via = None,
) -> None:
    """Seat an agent among the built-in engines, in all three markets, and say whom it beats."""
    from dealhall.cli.tournament import carry_out
    from dealhall.tournament.hosting import Hosting
    from dealhall.tournament.reference_field import benchmark_study
    from dealhall.tournament.venue import Venue

    loaded = benchmark_study(use, name, [role.value] if role else None, seed, blocks)
    newcomer = loaded.study.agents[0]
    label = newcomer.name
    if newcomer.command:
        joining = loaded.study.hub.join_seconds
        transport = Transport(
            passed(newcomer.command, Role(newcomer.role), transport, joining, show=False).transport
        )
    results = carry_out(loaded, out, Hosting(Venue([str(transport or "zmq")])))
    if not any(score.moves for board in results.boards for score in board.scores if score.agent == label):
        typer.echo(
            f"\ndealhall: {label} made no legal move, so it has no rank. The cause is given above.", err=True
        )
        raise typer.Exit(1)
    print(f"\nHow {label} did, by paired tests on shared blocks:")
    for board in results.boards:
        agents = [score.agent for score in board.scores]
        if label in agents:
            parts = []
            for verdict, words in _VERDICTS.items():
                if rivals := [
                    a for a in agents if a != label and board.comparisons[label, a].verdict == verdict
                ]:
                    parts.append(f"{words} {', '.join(rivals)}")
            score = board.scores[rank := agents.index(label)]
            if faults := score.missed + score.refused + score.failed:
                parts.append(f"but {faults:,} of its moves were missed, refused or failed")
            print(f"  {board.condition}, {board.role}: {rank + 1} of {len(agents)}; {'; '.join(parts)}")
