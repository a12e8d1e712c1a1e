"""dealhall install"""

from enum import StrEnum
from typing import Annotated

import typer


class Part(StrEnum):
    SHOWDOWN = "showdown"


def install(
    part: Annotated[Part, typer.Argument(case_sensitive=False, help="showdown: the duo battle's simulator.")],
) -> None:
    """Fetch an optional part into your cache."""
    import asyncio
    from contextlib import suppress

    from dealhall.base.errors import UserError
    from dealhall.games.duo.referee import installing
    from dealhall.games.duo.referee.showdown import Simulator

    async def try_out() -> None:
        await (simulator := Simulator()).start()
        await simulator.stop()

    name = f"Pokémon Showdown {installing.VERSION}"
    installing.find("node")
    if installing.is_installed():
        with suppress(UserError):  # A damaged copy is replaced.
            asyncio.run(try_out())
            print(f"{name} is already in {installing.home()}.")
            return
    print(f"Fetching {name} with npm. It takes 155 MB.", flush=True)
    installing.install()
    asyncio.run(try_out())
    print(f"It is in {installing.home()}. Try: dealhall run duo")
