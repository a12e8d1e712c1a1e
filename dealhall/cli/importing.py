"""dealhall import"""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from dealhall.analysis.importers.corpus import Corpus

_SHOWN = 10  # Skipped records.


def import_(
    form: Annotated[
        str, typer.Argument(metavar="FORMAT", help="chat, deal-or-no-deal, casino or llm-deliberation.")
    ],
    path: Annotated[
        Path,
        typer.Argument(metavar="PATH", help="The file. For llm-deliberation, a log or a folder of logs."),
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The run's folder. By default, a fresh one in runs/.")
    ] = None,
) -> None:
    """Bring in transcripts from elsewhere, as a run to replay, analyze and export."""
    from dealhall.analysis.importers.formats import format_named, read_corpus
    from dealhall.analysis.importers.writing import check_free, write_run

    form = format_named(form)
    if out:
        check_free(out)
    corpus = read_corpus(form, path)
    if out is None:
        from dealhall.tournament.folder import fresh_folder

        out = fresh_folder(form)
    write_run(corpus, out, form, path.resolve().name)
    _show(corpus, out)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _show(corpus: "Corpus", folder: Path) -> None:
    from dealhall.analysis.importers.writing import SKIPPED
    from dealhall.analysis.transcript import harmless

    moves = _counted(sum(len(dialogue.moves) for dialogue in corpus.dialogues), "move")
    print(f"Imported {_counted(len(corpus.dialogues), 'dialogue')} with {moves} into {folder}.")
    for remark in corpus.remarks:
        print(harmless(remark))
    if corpus.skipped:
        print(f"Skipped {_counted(len(corpus.skipped), 'record')}, listed in {folder / SKIPPED}:")
        for skipped in corpus.skipped[:_SHOWN]:
            print(harmless(f"  {skipped.place}: {skipped.reason}."))
        if len(corpus.skipped) > _SHOWN:
            print(f"  and {len(corpus.skipped) - _SHOWN:,} more.")
    print(f"Next: dealhall analyze {shlex.quote(str(folder))}")
