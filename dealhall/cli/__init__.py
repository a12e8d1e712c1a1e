"""The `dealhall` command. Each command imports what it needs when it runs, so that --help is quick."""

import atexit
import gc
import os
import sys
import warnings
from typing import Annotated

import typer

from dealhall.base import log
from dealhall.base.collector import rare_collections
from dealhall.base.errors import UserError
from dealhall.base.version import VERSION
from dealhall.cli import (
    agent,
    analyze,
    benchmark,
    bundle,
    check,
    diagnose,
    export,
    fork,
    hall,
    importing,
    install,
    mcp,
    new,
    power,
    replay,
    run,
    schema,
    serve,
    solve,
    train,
    view,
    withdraw,
)

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    run.run,
    serve.serve,
    replay.replay,
    importing.import_,
    analyze.analyze,
    power.power,
    view.view,
    export.export,
    bundle.bundle,
    withdraw.withdraw,
    fork.fork,
    new.new,
    agent.agent,
    mcp.mcp,
    check.check,
    benchmark.benchmark,
    diagnose.diagnose,
    solve.solve,
    train.train,
    install.install,
    schema.schema,
):
    app.command(command.__name__.rstrip("_"))(command)
app.add_typer(hall.app, name="hall")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"dealhall {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Log what the hub is doing.")] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """A messaging platform for negotiators. Start with: dealhall new mybot"""
    if level := "info" if verbose else os.environ.get(log.LEVEL_VARIABLE):
        log.enable(level)


def main(arguments: list[str] | None = None) -> None:
    if hasattr(sys.stdout, "reconfigure"):  # An agent's words may be more than this terminal can show.
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.formatwarning = lambda message, *_, **__: f"dealhall: {message}\n"
    atexit.register(gc.freeze)  # A last search for cycles would only delay the exit.
    try:
        with rare_collections():
            app(arguments, prog_name="dealhall")
    except UserError as mistake:
        print(f"dealhall: {mistake}", file=sys.stderr)
        sys.exit(2)
