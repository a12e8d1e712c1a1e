"""dealhall analyze"""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dealhall.base.errors import UserError

if TYPE_CHECKING:
    from dealhall.analysis.grounding.tally import Tally


def analyze(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder, played or imported.")],
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="A language model, as a second reader of spoken deals.")
    ] = None,
    endpoint: Annotated[
        str | None, typer.Option(metavar="URL", help="Its server. [default: OPENAI_BASE_URL]")
    ] = None,
) -> None:
    """Read the terms in the talk, follow every commitment, and find misunderstandings."""
    from dealhall.analysis.files import has_raw_scores, write_results
    from dealhall.analysis.grounding.files import analyse, analysis_files
    from dealhall.analysis.grounding.tally import losses
    from dealhall.analysis.report import render
    from dealhall.analysis.results import Results
    from dealhall.base.files import atomic_text
    from dealhall.journal.store import Journal

    if endpoint and not model:
        raise UserError("--endpoint needs --model.")
    with Journal(folder) as journal, ExitStack() as stack:
        journal.hold_still()
        journal.check()
        folder, reader = journal.path.parent, None
        try:
            if model:
                from dealhall.agents.llm.deal_reader import DealReader

                reader = stack.enter_context(DealReader(model, endpoint, folder)).read
            tally = analyse(journal, reader)
            # The tables must not go on to contradict the report.
            renewed = write_results(Results(journal), replace=False) if has_raw_scores(folder) else []
            with atomic_text(folder / "report.html") as file:
                file.write(render(Results(journal), tally))
        except OSError as error:
            raise UserError(f"Cannot write in {folder}: {error.strerror}.") from None
        _show(tally, losses(journal, tally), finished=journal.finished)
        written = analysis_files(journal.header.study.game)
        written += [name for name in renewed if name != "report.html"]
    print(f"\nWrote {', '.join(written)}.\nReport: {folder / 'report.html'}")


def _show(tally: "Tally", losses: dict[str, str], *, finished: bool) -> None:
    from dealhall.analysis.grounding.coverage import OUTCOMES

    coverage = tally.coverage
    print(coverage.headline)
    for outcome, words in OUTCOMES.items():
        if count := coverage.outcomes[outcome]:
            print(f"{count:>8,}  {words}")
    if coverage.gaps:
        print("Not read:")
    for gap in coverage.gaps:
        print(f"{gap.dialogues:>8,}  {gap.reason}, as in episode {gap.first}")
        if gap.advice:
            print(f"{'':>10}{gap.advice}")
    print(f"\n{coverage.scope(tally.found.total(), tally.episodes)}")
    if not finished:
        print("The run is unfinished. These are the episodes that have ended so far.")
    if tally.void:
        print(f"Void episodes are left out of every rate: {tally.void:,} of them.")
    if tally.kinds:
        print(f"\n{'kind':<24}{'typed':>8}{'from text':>11}{'lost':>18}")
    for kind in tally.kinds:
        lost = losses.get(kind, "")
        print(
            f"{kind:<24}{tally.found[kind, 'typed']:>8,}{tally.found[kind, 'text']:>11,}{lost:>18}".rstrip()
        )
