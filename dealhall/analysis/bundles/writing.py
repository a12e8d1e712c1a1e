"""Writes each entrant's bundle. Only what is named here goes in."""

import csv
import io
import json
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from dealhall.analysis import incidents
from dealhall.analysis.bundles.archive import Archives
from dealhall.analysis.bundles.names import file_stems
from dealhall.analysis.bundles.tables import view_tables
from dealhall.analysis.bundles.views import SeatView, Viewpoint
from dealhall.analysis.diagnosis.pages import Diagnoses
from dealhall.analysis.registry import file_tables
from dealhall.analysis.report.agents import shareable_page
from dealhall.analysis.results import Results
from dealhall.analysis.table_format import ResultTable
from dealhall.base.errors import UserError
from dealhall.journal.plan import safe_name
from dealhall.journal.store import Journal
from dealhall.journal.transcript import harmless
from dealhall.protocol import REFEREE

# The columns that an entrant gets of its own rows. One that is added to a table stays out until it is here.
_OWN_ROWS = {
    "overall.csv": "agent score ci_low ci_high rank rank_low rank_high group beats mean_payoff match_rate n",
    "summary.csv": "condition role agent n match_rate mean_payoff ci_low ci_high raw_mean_payoff "
    "blocks moves missed refused failed",
}
_README = Path(__file__).with_name("readme.txt")


def write_bundles(journal: Journal, folder: Path, names: Collection[str] = ()) -> dict[str, Path]:
    """For the agents named, or else for every outside agent and every entry that was left out."""
    study = journal.header.study
    left_out = {one.name: one.reason for one in study.left_out}
    names = names or [*(entrant.name for entrant in study.agents if entrant.outside), *left_out]
    viewpoint = Viewpoint(journal.header, [name for name in names if name not in left_out])
    if not journal.finished:
        raise UserError("The run is unfinished, and a bundle could give away what is still to be played.")
    if not names:
        raise UserError("Every agent of this run is built in, so it has no entrants. Name one with --agent.")
    paths = _paths(folder, names, file_stems(study))
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder) as scratch:
        archives = Archives(scratch)
        if viewpoint.agents:
            for part in _Contents(Results(journal), viewpoint).parts():
                archives.add(*part)
        for name in left_out.keys() & paths.keys():
            reason = "\n".join(map(harmless, viewpoint.mask(left_out[name]).splitlines()))
            archives.add(name, "README.txt", f"{harmless(name)} was left out of the run.\n\n{reason}\n")
        for name, path in paths.items():
            archives.write(name, path)
    return paths


def _paths(folder: Path, names: Iterable[str], stems: Mapping[str, str]) -> dict[str, Path]:
    paths, taken = dict[str, Path](), dict[str, str]()
    for name in names:
        paths[name] = path = folder / f"{stems[name]}.zip"
        if (other := taken.setdefault(path.name.casefold(), name)) != name:
            raise UserError(
                f"{other!r} and {name!r} would share the file {path.name}. Bundle each with --agent."
            )
    return paths


def _csv(rows: Iterable[Iterable[Any]]) -> str:
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


_Part = tuple[str, str, str]  # An agent, one of its files, and the next piece of that.


class _Contents:
    def __init__(self, results: Results, viewpoint: Viewpoint) -> None:
        self._results, self._viewpoint, self._agents = results, viewpoint, viewpoint.agents
        tables = view_tables(results.game)
        self._tables = {f"data/{name}.csv": tables[name] for name in ("moves", "outcomes")}

    def parts(self) -> Iterator[_Part]:
        results, readme = self._results, _README.read_text(encoding="utf-8")
        game, diagnoses = results.game, Diagnoses(results, self._agents, whole=True)
        for agent in self._agents:
            unit = "each case's own unit" if game.fractional else game.unit
            yield agent, "README.txt", readme.format(agent=harmless(agent), game=game.name, unit=unit)
            yield (
                agent,
                "page.html",
                shareable_page(diagnoses, agent, "games/{}.txt".format, self._viewpoint.mask),
            )
            yield agent, "data/games.jsonl", ""
            yield from ((agent, name, _csv([table.columns])) for name, table in self._tables.items())
        yield from self._scores()
        trouble = self._viewpoint.incidents(results.incidents)
        yield from self._own_rows("incidents.csv", incidents.COLUMNS, [one._asdict() for one in trouble])
        yield from self._logs()
        for view in self._viewpoint.of_run(results.journal):
            yield from self._game(view)

    def _game(self, view: SeatView) -> Iterator[_Part]:
        lines = view.lines(self._results.game, whole_records=True)
        yield view.agent, f"games/{view.episode}.txt", "\n".join(lines) + "\n\n"
        data = {key: getattr(view, key) for key in ("episode", "seat", "role", "events", "records")}
        yield view.agent, "data/games.jsonl", json.dumps(data) + "\n"
        yield from ((view.agent, name, _csv(table.cells(view))) for name, table in self._tables.items())

    def _scores(self) -> Iterator[_Part]:
        results = self._results
        # A condition's name is never sent to a seat, and may be that of a hidden case.
        numbers = {one.name: number for number, one in enumerate(results.study.conditions, start=1)}
        for name, table in file_tables(results).items():
            if name in _OWN_ROWS:
                kinds = table.columns_of(results)
                columns = {key: kinds[key] for key in _OWN_ROWS[name].split() if key in kinds}
                rows = (
                    row | {"condition": numbers.get(row.get("condition", ""))}
                    for row in table.records(results)
                )
                yield from self._own_rows(f"results/{name}", columns, rows)

    def _own_rows(
        self, file: str, columns: Mapping[str, Any], rows: Iterable[dict[str, Any]]
    ) -> Iterator[_Part]:
        by_agent = defaultdict(list)
        for row in rows:
            by_agent[row["agent"]].append(row)
        table: ResultTable[str] = ResultTable(columns, by_agent.__getitem__)
        return ((agent, file, _csv([columns, *table.cells(agent)])) for agent in self._agents)

    def _logs(self) -> Iterator[_Part]:
        folder = self._results.journal.path.parent / "logs"
        for entrant in self._results.study.programs:
            log = folder / f"{entrant.who.slug}.log"
            if (
                entrant.name in self._agents
                and entrant.role != REFEREE
                and log.is_file()
                and not log.is_symlink()
            ):
                text = self._viewpoint.mask(log.read_bytes().decode(errors="replace"))
                yield entrant.name, f"logs/{safe_name(entrant.role)}.log", text
