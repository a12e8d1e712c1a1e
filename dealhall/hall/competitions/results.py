"""A final's files, and what is made of them for its host and for the members."""

import csv
import fcntl
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from dealhall.analysis.bundles.masking import Mask
from dealhall.analysis.csv_cells import as_text
from dealhall.analysis.overall_tables import GRADES
from dealhall.analysis.results import Results
from dealhall.analysis.table_format import Row
from dealhall.base.files import atomic_path, atomic_text
from dealhall.hall.archives import write_zip
from dealhall.hall.competitions.design import ENTRIES
from dealhall.hall.competitions.entries import Entrant
from dealhall.hall.competitions.setting_up import CASES
from dealhall.runtime.confinement.hints import without_grants

# In a competition's folder.
STUDY, RUN, BUNDLES, PROGRESS = "study.toml", "run", "bundles", "progress"
REPORT, GRADE_SHEET, STUDY_ZIP = f"{RUN}/report.html", "grades.csv", "study.zip"

_GAMES = BUNDLES, ENTRIES, RUN  # All that grows with a final.
_SHOWN = ("agent", "status", "score", "ci_low", "ci_high", "rank", "rank_low", "rank_high", "group", "n")


class Progress(NamedTuple):
    episodes: int
    of: int
    workers: int  # -1 without a cluster.


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The job of a final that was cancelled, or of a hall that was killed, may not have gone yet."""
    with (folder / "final.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def has_games(folder: Path) -> bool:
    return any((folder / name).exists() for name in _GAMES)


def delete_games(folder: Path) -> None:
    """The grade sheet and the study stay."""
    if has_games(folder):
        with locked(folder):
            for path in filter(Path.exists, (folder / name for name in _GAMES)):
                shutil.rmtree(path)


def write_progress(folder: Path, progress: Progress) -> None:
    with suppress(OSError), atomic_text(folder / PROGRESS) as file:
        print(*progress, file=file)


def read_progress(folder: Path) -> Progress | None:
    with suppress(OSError, ValueError, TypeError):
        return Progress(*map(int, (folder / PROGRESS).read_text().split()))
    return None


def grades(results: Results | None, entrants: Sequence[Entrant], unplayed: Mapping[int, str]) -> list[Row]:
    """The run's own rows, best first, and then one for each other entrant. `unplayed` says why, by user."""
    rows = list(GRADES.records(results)) if results else []
    by_entry = {Path(row["entry"]).name: row for row in rows if row["entry"]}
    for user, bot, version, reason, _ in entrants:
        if not (row := by_entry.pop(bot.name, None) if version else None):
            rows.append(
                row := {"agent": bot.name, "status": "left_out", "reason": reason or unplayed[user.id]}
            )
        row |= {"account": user.name, "user": user.id, "bot": bot.id, "version": version and version.number}
    assert not by_entry, "An entry is nobody's."
    mask = Mask([])
    return [row | {"reason": mask(without_grants(row.get("reason") or ""))} for row in rows]


def standings(rows: Sequence[Row]) -> list[dict[str, Any]]:
    """What every member may see of the grades. House bots that share no role with entrants are no rivals."""
    rivals = (row for row in rows if "bot" in row or row["group"] in (1, None))
    return [{key: row.get(key) for key in ("account", "bot", *_SHOWN)} for row in rivals]


def write_grade_sheet(folder: Path, rows: Sequence[Row], results: Results | None) -> None:
    own = [key for key in (GRADES.columns_of(results) if results else GRADES.columns) if key != "entry"]
    columns = ["account", own[0], "version", *own[1:]]
    with atomic_text(folder / GRADE_SHEET, private=True) as file:
        file.write("\ufeff")  # Without it, Excel garbles people's names.
        csv.writer(file).writerows([columns, *([_cell(row.get(key)) for key in columns] for row in rows)])


def _cell(value: object) -> object:
    return as_text(value) if isinstance(value, str) else f"{value:z.6f}" if type(value) is float else value


def write_study_zip(folder: Path) -> None:
    """All that the final was played from, but the entries."""
    with atomic_path(folder / STUDY_ZIP) as draft:
        write_zip(draft, folder, STUDY, CASES)
