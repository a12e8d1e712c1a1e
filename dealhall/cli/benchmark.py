"""dealhall benchmark"""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from dealhall.cli.check import passed
from dealhall.cli.diagnose import show_page
from dealhall.cli.options import (
    DEFAULT_GAME,
    Blocks,
    Env,
    Files,
    GameName,
    Network,
    OneRole,
    Out,
    Seed,
    TransportName,
    Trust,
    Via,
    grants,
)

if TYPE_CHECKING:
    from dealhall.analysis.boards import Board

_VERDICTS = {
    "better": "beats",
    "worse": "loses to",
    "tie": "is not shown to differ from",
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
    game: GameName = DEFAULT_GAME,
    role: OneRole = None,
    name: Annotated[str | None, typer.Option(help="Its label in the results.")] = None,
    against: Annotated[
        str | None,
        typer.Option(
            metavar="USE", help="An earlier version, or its command in quotes, to play the same markets."
        ),
    ] = None,
    transport: Via = None,
    files: Files = None,
    env: Env = None,
    network: Network = False,
    trust: Trust = False,
) -> None:
    """Seat an agent among its game's own agents, and say whom it beats and why it loses."""
    from dealhall.cli.playing import play_and_show
    from dealhall.runtime.cluster.cores import SpreadRun
    from dealhall.runtime.folder import study_in
    from dealhall.runtime.host_options import HostOptions
    from dealhall.runtime.listen_config import ListenConfig
    from dealhall.study.authoring import authoring_of
    from dealhall.study.benchmark import load_benchmark

    authoring = authoring_of(game)
    granted, roles = grants(files, env, network), authoring.roles_for(role)
    loaded = load_benchmark(
        authoring, use, name, roles, granted, against, seed=seed, blocks=blocks, begun=study_in(out)
    )
    given = {"game": game, "role": role, "blocks": blocks, "name": name, "against": against}
    flags = [(key, value) for key, value in given.items() if value is not None]
    flags += [("files", one) for one in files or ()] + [("env", one) for one in env or ()]
    words = [word for key, value in flags for word in (f"--{key}", str(value))] + ["--network"] * network
    loaded = replace(loaded, command=("benchmark", *words, *["--"] * (len(use) > 1), *use))
    label = loaded.study.agents[0].name
    for version in {one.name: one for one in reversed(loaded.study.agents) if one.command}.values():
        entry, joining = {"command": version.command, **granted}, loaded.study.hub.join_seconds
        transport = TransportName(
            passed(authoring, entry, version.role, transport, joining, show=False, trusted=trust).transport
        )
    results = play_and_show(
        SpreadRun(loaded, out, HostOptions(ListenConfig([str(transport or "zmq")]), trusted=trust))
    )
    if not any(score.moves for board in results.boards for score in board.scores if score.agent == label):
        typer.echo(
            f"\ndealhall: {label} made no legal move, so it has no rank. The cause is given above.", err=True
        )
        raise typer.Exit(1)
    level = f"{100 - 100 * results.method.alpha:g}%"
    print(f"\nHow {label} did, by paired tests on shared blocks, corrected over its own comparisons.")
    unit = results.labels.unit_in_words
    print(
        f"Each figure is its mean payoff less the rival's, in {unit}, with any {level} interval uncorrected."
    )
    for board in results.boards:
        for line in _standing(board, label):
            print(line)
    print()
    show_page(results.journal.path.parent, label)


def _standing(board: "Board", label: str) -> Iterator[str]:
    from dealhall.analysis.headlines import signed

    agents = [score.agent for score in board.scores]
    if label not in agents:
        return
    score = board.scores[rank := agents.index(label)]
    faults = score.missed + score.refused + score.failed
    trouble = f", but {faults:,} of its moves were missed, refused or failed" if faults else ""
    yield f"  {board.condition}, {board.role}: {rank + 1} of {len(agents)}{trouble}"
    against = {rival: board.comparisons[label, rival] for rival in agents if rival != label}
    for verdict, words in _VERDICTS.items():
        parts = []
        for rival, c in against.items():
            # Where the test leaves it open, the interval says how large the difference could be.
            span = c.interval if verdict == "tie" else None
            if c.verdict == verdict:
                parts.append(
                    rival if c.difference is None else f"{rival} {signed(c.difference, span, board.places)}"
                )
        if parts:
            yield f"    {words} {', '.join(parts)}"
