"""dealhall diagnose"""

from pathlib import Path
from typing import Annotated

import typer

from dealhall.base.errors import UserError, suggest


def diagnose(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A finished run's folder.")],
    agent: Annotated[str, typer.Argument(metavar="AGENT", help="Its name in the results.")],
) -> None:
    """Set an agent's play beside the leaders', and say where it differs most."""
    show_page(folder, agent)


def show_page(folder: Path, agent: str) -> None:
    """Write an agent's page into the run's folder, and print its main sentences."""
    from dealhall.analysis.bundles.names import file_stems
    from dealhall.analysis.diagnosis.pages import Diagnoses
    from dealhall.analysis.diagnosis.wording import Wording
    from dealhall.analysis.report.agents import own_page
    from dealhall.analysis.results import Results
    from dealhall.base.files import atomic_text
    from dealhall.journal.store import Journal
    from dealhall.journal.transcript import harmless

    with Journal(folder) as journal:
        journal.hold_still()
        if not (results := Results(journal)).is_ranked:
            raise UserError("A run that is unfinished, imported or a fork has no leaders to compare with.")
        names = {one.name.casefold(): one.name for one in results.study.programs}
        if not (name := names.get(agent.casefold())):
            for one in results.study.left_out:
                if one.name.casefold() == agent.casefold():
                    why = "\n".join(map(harmless, one.reason.splitlines()))
                    raise UserError(
                        f"{harmless(one.name)} was left out of this run, so it has no page. {why}"
                    )
            raise UserError(
                f"No program in this run is named {agent!r}. {suggest(agent, list(names.values()))}"
            )
        diagnoses = Diagnoses(results, [name], whole=True)
        pages = [diagnoses.page(name)]
        if (versions := diagnoses.versions()) and versions.agent == name:
            pages.insert(0, versions)
        print("\n\n".join("\n".join(map(harmless, Wording(results).lines(page))) for page in pages[::-1]))
        path = journal.path.parent / f"agent.{file_stems(results.study)[name]}.html"
        try:
            with atomic_text(path) as file:
                file.write(own_page(diagnoses, pages))
        except OSError as error:
            raise UserError(f"Cannot write in {path.parent}: {error.strerror}.") from None
    print(f"Its page: {path}")
