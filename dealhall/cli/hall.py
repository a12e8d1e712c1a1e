"""dealhall hall"""

import math
import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dealhall.base import log
from dealhall.base.collector import settle_as_service
from dealhall.base.errors import UserError
from dealhall.cli.options import Host, NoEncryption, PublicHost, TlsCert, TlsKey

if TYPE_CHECKING:
    from dealhall.hall.home import Hall
    from dealhall.runtime.listen_config import ListenConfig

USUAL_PORT = 8400
DATABASE_VARIABLE = "DEALHALL_DATABASE"

Data = Annotated[Path | None, typer.Option(metavar="DIR", help="The hall's folder. It is made if it is new.")]
OwnData = Annotated[Path, typer.Option(metavar="DIR", help="The hall's folder.")]
Database = Annotated[
    str | None,
    typer.Option(
        metavar="URL",
        envvar=DATABASE_VARIABLE,
        help="postgresql://USER:PASSWORD@HOST/NAME, in place of SQLite in the hall's folder.",
    ),
]

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def hall(
    context: typer.Context,
    data: Data = None,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 is any free one.")] = USUAL_PORT,
    database: Database = None,
    host: Host = "127.0.0.1",
    public_host: PublicHost = None,
    public_url: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Where a proxy is reached that passes requests on to here."),
    ] = None,
    tls_cert: TlsCert = None,
    tls_key: TlsKey = None,
    no_encryption: NoEncryption = False,
    game: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A game whose ladder plays. Repeat it for more. [default: all]"),
    ] = None,
    rest: Annotated[
        float,
        typer.Option(metavar="SECONDS", min=0, max=86_400, help="A bot's usual rest by its 100th game."),
    ] = 10,
    games_at_once: Annotated[
        int, typer.Option(metavar="N", min=0, max=1000, help="On all ladders together.")
    ] = 32,
    disk_gb: Annotated[
        float, typer.Option(metavar="GB", min=0, max=10**6, help="For the replays of ladder games.")
    ] = 10,
    cluster: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS", help="Play competitions' finals on this Dask scheduler's workers, or `local`."
        ),
    ] = None,
    trust: Annotated[
        bool, typer.Option("--trust", help="Run uploads even on a system that cannot confine them.")
    ] = False,
) -> None:
    """Keep a hall open: accounts, ladders, competitions and live events, on one port."""
    if command := context.invoked_subcommand:
        if data:
            raise UserError(
                f"Put the options after the command, as in: dealhall hall {command} --data {data}"
            )
        return
    import asyncio

    from dealhall.hall.home import Settings, claim
    from dealhall.runtime.listen_config import ListenConfig, parse_public_url

    if not data:
        raise UserError("Name the hall's folder, as in: dealhall hall --data hall")
    if math.isnan(rest + disk_gb):
        raise UserError("--rest and --disk-gb must be numbers.")
    os.environ.pop(DATABASE_VARIABLE, None)  # No agent is to inherit its password.
    listen = ListenConfig(
        ["ws"],
        host="127.0.0.1" if host == "localhost" else host,
        public_host=public_host,
        public_url=parse_public_url(public_url),
        ports={"ws": port},
        certificate=tls_cert,
        key=tls_key,
        unencrypted=no_encryption,
    )
    listen.check(["ws"], pages=True)
    settings = Settings(
        data=data,
        database=database,
        games=game or [],
        rest_seconds=rest,
        games_at_once=games_at_once,
        disk_gb=disk_gb,
        cluster=cluster,
        trusted=trust,
    )
    log.enable("warning")
    with claim(settings) as opened:
        asyncio.run(_keep_open(opened, listen))


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="A new file, or an earlier backup to replace.")],
    data: OwnData,
    database: Database = None,
) -> None:
    """Write the whole hall to one file. The hall may be running."""
    from dealhall.hall.home import look_into
    from dealhall.hall.storage.backup import back_up

    with look_into(data, database) as opened:
        back_up(opened, file)
    print(f"Wrote {file} ({file.stat().st_size / 10**6:,.1f} MB). It holds everybody's secrets.")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="What `dealhall hall backup` wrote.")],
    data: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    database: Database = None,
) -> None:
    """Make a hall from a backup, on SQLite or in an empty PostgreSQL database."""
    from dealhall.hall.storage.restore import restore

    restore(file, data, database)
    same = ", with the same --database" if database else ""
    print(f"Restored. Open it with: dealhall hall --data {shlex.quote(str(data))}{same}")


@app.command()
def link(data: OwnData, database: Database = None) -> None:
    """Print a new link that signs the owner in. The hall may be running."""
    from dealhall.hall.accounts import owner_link
    from dealhall.hall.home import look_into
    from dealhall.hall.migrations import revision_of, revisions
    from dealhall.hall.tables import Home

    with look_into(data, database) as opened, opened.writing() as db:
        if revision_of(db.connection(), str(data)) != revisions()[-1]:
            raise UserError("That hall is from an earlier release. Start it with this one first.")
        base, secret = Home.of(db).address, owner_link(db)
    print(f"The owner signs in at {base}/join/{secret}")
    print("That link works once, for an hour. Earlier ones have stopped working.")


async def _keep_open(hall: "Hall", listen: "ListenConfig") -> None:
    import asyncio
    import signal

    from dealhall.hall.ladders import open_public_ladders
    from dealhall.hall.service import hold_database
    from dealhall.web.hall.site import served

    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # As it is under nohup.
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    with hall.database.opening():
        notes = open_public_ladders(hall)
    async with served(hall, listen) as base:
        secret = await asyncio.to_thread(_announce, hall, base)
        print(*(f"Note: {note}\n" for note in notes), sep="", end="")
        print(f"The hall is open at {base}")
        if secret:
            print(f"The owner signs in at {base}/join/{secret}")
            print("That link works once, for an hour.", end=" ")
        else:
            print(f"The owner signs in at {base}/sign-in")
            print("For a forgotten password, use `dealhall hall link`.", end=" ")
        print("Ctrl-C stops the hall, and nothing is lost.", flush=True)
        settle_as_service()
        await hold_database(hall, stop)


def _announce(hall: "Hall", base: str) -> str | None:
    """No link once the owner has a password, since whoever reads a log could then replace it."""
    from dealhall.hall.accounts import owner_has_password, owner_link
    from dealhall.hall.tables import Home

    with hall.database.opening(), hall.writing() as db:
        Home.of(db).address = base
        return None if owner_has_password(db) else owner_link(db)
