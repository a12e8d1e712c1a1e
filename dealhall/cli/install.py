"""dealhall install"""

from typing import Annotated

import typer

from dealhall.base.errors import UserError, suggest
from dealhall.protocol.registry import manifests, own_games

_OURS = ", ".join(name for game in own_games().values() for name in game.installers)


def install(part: Annotated[str, typer.Argument(help=f"What a game needs, such as {_OURS}.")]) -> None:
    """Fetch an optional part into your cache."""
    known = {
        name.casefold(): (game, installer)
        for game in manifests().values()
        for name, installer in game.installers.items()
    }
    if part.casefold() not in known:
        raise UserError(f"There is no part {part!r} to install. {suggest(part, known)}")
    game, installer = known[part.casefold()]
    for line in game.load(installer)():  # A generator function, which tells how it is going.
        print(line, flush=True)
