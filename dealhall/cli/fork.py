"""dealhall fork"""

import shlex
import sys
import tomllib
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dealhall.base.errors import UserError
from dealhall.cli.options import Out, TokenBudget

if TYPE_CHECKING:
    from dealhall.runtime.forks.fork import Fork
    from dealhall.runtime.forks.point import ForkPoint

_LINES_OF_MOVES = 40  # In the terminal. The file has them all.


def fork(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder. It is only read.")],
    episode: Annotated[int, typer.Option(metavar="N", help="The episode to fork.")],
    turn: Annotated[int, typer.Option(metavar="T", help="The first turn to play anew.")],
    seat: Annotated[str, typer.Option("--seat", metavar="SEAT", help='An alias, its agent, or "person 3".')],
    use: Annotated[
        str | None,
        typer.Option(
            "--use", metavar="USE", help='Seat one of the study\'s agents, a built-in, or "file.py:Class".'
        ),
    ] = None,
    option: Annotated[
        list[str] | None,
        typer.Option(metavar="[SEAT:]KEY=VALUE", help="An option of the seat's agent. Repeat it for more."),
    ] = None,
    say: Annotated[str | None, typer.Option(metavar="TEXT", help="Have the seat say this in turn T.")] = None,
    table: Annotated[
        int | None,
        typer.Option(metavar="N", help="Say it there alone. By default, wherever the seat is due."),
    ] = None,
    stand_in: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SEAT=USE", help="Who plays for a person or a remote agent. Repeat it for more."
        ),
    ] = None,
    people: Annotated[
        str | None,
        typer.Option(
            metavar="USE",
            help="Who plays for a live event's people. By default the built-in stand-ins, not a study's own.",
        ),
    ] = None,
    agents_in: Annotated[
        Path, typer.Option(metavar="FOLDER", help="Where agents' files are found: the study's folder.")
    ] = Path(),
    token_budget: TokenBudget = None,
    out: Out = None,
    trust: Annotated[
        bool,
        typer.Option("--trust", help="Run the code that the journal names, even unconfined, without asking."),
    ] = False,
) -> None:
    """Play an episode again from a turn, with another agent or a message, and compare the endings."""
    from dealhall.runtime.forks.fork import Changes, Fork
    from dealhall.runtime.forks.point import read_fork_point
    from dealhall.runtime.host_options import HostOptions

    for word in (use, say, people, *(option or ()), *(stand_in or ())):
        if word and word.encode(errors="replace").decode() != word:
            raise UserError(f"{word!a:.80} is not valid text in UTF-8.")
    if not agents_in.is_dir():
        raise UserError(f"There is no folder {agents_in}. --agents-in names the folder of the study's file.")
    point = read_fork_point(folder, episode, turn)
    home = (folder if folder.is_dir() else folder.parent).resolve()
    if out and out.resolve().is_relative_to(home):
        raise UserError(f"A fork leaves {folder} untouched. Name a folder outside it with --out.")
    alias = point.place(seat).seat
    uses, options = _uses(point, alias, use, stand_in or []), _options(point, alias, option or [])
    changes = Changes(alias, _for_people(point, people) | uses, options, say, table, token_budget)
    _play(Fork(point, changes, agents_in.resolve(), out, HostOptions(trusted=trust)))


def _uses(point: "ForkPoint", alias: str, use: str | None, stand_ins: list[str]) -> dict[str, str]:
    if use is not None and not use.strip():
        raise UserError("--use needs the name of an agent.")
    uses = {alias: use.strip()} if use else {}
    for pair in stand_ins:
        word, _, named = (part.strip() for part in pair.partition("="))
        if not (word and named):
            raise UserError(f"Write a stand-in as --stand-in SEAT=USE, not {pair!r}.")
        if (seat := point.place(word).seat) in uses:
            raise UserError(f"Two agents are named for {seat}: {uses[seat]!r} and {named!r}.")
        uses[seat] = named
    return uses


def _for_people(point: "ForkPoint", use: str | None) -> dict[str, str]:
    if use is None:
        return {}
    if not use.strip():
        raise UserError("--people needs the name of an agent.")
    if not (seats := [place.seat for place in point.plan.places if place.person]):
        raise UserError(f"--people is for a live event, and no person sat in episode {point.episode}.")
    return dict.fromkeys(seats, use.strip())


def _options(point: "ForkPoint", alias: str, pairs: list[str]) -> dict[str, dict[str, Any]]:
    """A value is read as TOML where it can be, and is otherwise text."""
    options: dict[str, dict[str, Any]] = {}
    for pair in pairs:
        name, equals, text = (part.strip() for part in pair.partition("="))
        word, _, key = name.rpartition(":")
        if not (key and equals):
            raise UserError(f"Write an option as --option KEY=VALUE, not {pair!r}.")
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except (ValueError, RecursionError):
            value = text
        options.setdefault(point.place(word).seat if word else alias, {})[key] = value
    return options


def _get_consent(planned: "Fork") -> None:
    if not planned.to_consent_to:
        return
    typer.echo("The journal names what this fork would run or call:", err=True)
    for agent, acts in planned.to_consent_to.items():
        for line in (f"  {agent}", *(f"    {act}" for act in acts)):
            # Nothing in it may move the cursor, or turn the text around.
            typer.echo("".join(sign if sign.isprintable() else ascii(sign)[1:-1] for sign in line), err=True)
    if not (
        planned.options.trusted or (sys.stdin and sys.stdin.isatty() and typer.confirm("Go on?", err=True))
    ):
        raise UserError("Nothing was run. If you trust that, add --trust. Or seat others, with --stand-in.")


def _play(planned: "Fork") -> None:
    from dealhall.analysis.fork_comparison import TEXT_FILE
    from dealhall.cli.console import plain_console
    from dealhall.cli.playing import opened, play_with_progress

    if not planned.was_finished:
        _get_consent(planned)
    with opened(planned, console := plain_console()):
        play_with_progress(planned, console)
        endings, folder = planned.compare(), planned.folder
    if planned.was_finished:
        print("This fork is already finished.")
    moves = endings.moves(min(console.width, 160))
    print("\n".join([*endings.summary(), *islice(moves, _LINES_OF_MOVES)]))
    if rest := sum(1 for _ in moves):
        print(f"... and {rest:,} more lines.")
    print(f"\nBoth endings are in {folder / TEXT_FILE}.")
    print(f"The fork in full: dealhall replay {shlex.quote(str(folder))} --episode {endings.fork.episode}")
