"""dealhall import"""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dealhall.base.errors import UserError
from dealhall.base.words import counted
from dealhall.protocol.registry import own_games

if TYPE_CHECKING:
    from dealhall.analysis.importers.corpus import Corpus

_OF_GAMES = ", ".join(form for game in own_games().values() for form in game.importers)
_SHOWN = 10  # Skipped records.


def _column(job: str) -> Any:
    return typer.Option(metavar="COLUMN", help=f"For chat: the heading or number of the column that {job}.")


def import_(
    form: Annotated[
        str,
        typer.Argument(
            metavar="FORMAT",
            help=f"chat, deal-or-no-deal, casino, craigslist, negotiation-arena, or a game's: {_OF_GAMES}.",
        ),
    ],
    path: Annotated[
        Path,
        typer.Argument(metavar="PATH", help="The file. Chat and logs may also be a folder of files."),
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The run's folder. By default, a fresh one in runs/.")
    ] = None,
    items: Annotated[
        str | None, typer.Option(metavar="LIST", help='For chat: what is shared, as in "book=3,hat=2".')
    ] = None,
    case: Annotated[
        Path | None,
        typer.Option(
            "--case", metavar="CASE", help="For chat: the case discussed, as a file, folder or name."
        ),
    ] = None,
    conversation: Annotated[str | None, _column("tells conversations apart, or none")] = None,
    speaker: Annotated[str | None, _column("says who speaks")] = None,
    text: Annotated[str | None, _column("holds the words")] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="For chat: the workbook's sheet.")] = None,
    game: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="For a game's format: the folder with its scores and thresholds."),
    ] = None,
) -> None:
    """Bring in transcripts from elsewhere, as a run to replay, analyze and export."""
    from dealhall.analysis.importers.formats import Options, format_named, read_corpus
    from dealhall.analysis.importers.writing import check_free, write_run

    form = format_named(form)
    if out:
        check_free(out)
    facts = None
    if case is not None:
        from dealhall.study.scenarios import read_case_facts

        facts = read_case_facts(case)
    corpus = read_corpus(form, path, Options(game, items, conversation, speaker, text, sheet, facts))
    if out is None:
        from dealhall.runtime.folder import fresh_folder

        out = fresh_folder(form)
    write_run(corpus, out, form, path.resolve().name)
    _write_report(out)
    _show(corpus, out)


def _write_report(folder: Path) -> None:
    from dealhall.analysis.report import render
    from dealhall.analysis.results import Results
    from dealhall.base.files import atomic_text
    from dealhall.journal.store import Journal

    try:
        with Journal(folder) as journal, atomic_text(folder / "report.html") as file:
            file.write(render(Results(journal)))
    except OSError as error:
        raise UserError(f"The talk is imported, but {folder} takes no report: {error.strerror}.") from None


def _show(corpus: "Corpus", folder: Path) -> None:
    from dealhall.analysis.importers.writing import SKIPPED
    from dealhall.journal.transcript import harmless

    moves = counted(sum(len(dialogue.moves) for dialogue in corpus.dialogues), "move")
    print(f"Imported {counted(len(corpus.dialogues), 'dialogue')} with {moves} into {folder}.")
    for remark in corpus.remarks:
        print(harmless(remark))
    if corpus.skipped:
        print(f"Skipped {counted(len(corpus.skipped), 'record')}, listed in {folder / SKIPPED}:")
        for skipped in corpus.skipped[:_SHOWN]:
            print(harmless(f"  {skipped.place}: {skipped.reason}."))
        if len(corpus.skipped) > _SHOWN:
            print(f"  and {len(corpus.skipped) - _SHOWN:,} more.")
    print(f"How each ended: {folder / 'report.html'}")
    print(f"Next: dealhall analyze {shlex.quote(str(folder))}")
