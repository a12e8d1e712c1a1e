"""Refuses to serve a folder whose journal and private files do not hold the same event, whole."""

from pathlib import Path

from dealhall.base.errors import UserError
from dealhall.hosted.data import TABLE, read_table
from dealhall.hosted.participants import FILE as REGISTER
from dealhall.hosted.participants import Person, read_register
from dealhall.hosted.progress import Progress
from dealhall.journal.entries import Kind
from dealhall.journal.store import FILE as JOURNAL
from dealhall.journal.store import Journal
from dealhall.runtime.keys import KEYS, PRIVATE

_ADVICE = "Nothing was changed. Serve the event's own folder, whole, or begin a new event with another --out."
_EPISODES = ("episodes", "stand_in_episodes", "idle_episodes")


def check_has_journal(folder: Path) -> None:
    """Call it before the folder is claimed, which would begin a new journal."""
    if not (folder / JOURNAL).exists():
        for name in (name for name in (TABLE, REGISTER) if (folder / PRIVATE / name).exists()):
            raise UserError(
                f"{folder} has an event's {PRIVATE}/{name}, but its {JOURNAL} is missing. {_ADVICE}"
            )


def check_whole(folder: Path) -> None:
    private = folder / PRIVATE
    with Journal(folder) as journal:
        if journal.finished and not any((private / name).exists() for name in (TABLE, REGISTER)):
            return  # It was shared without its people, and only its results can be written.
        if journal.count(Kind.START):
            _check_files(folder, journal)
        register, progress = read_register(folder), Progress.of(journal)
        if register and not journal.count(Kind.START):
            raise _journal_behind(folder, f"{PRIVATE}/{REGISTER}")
        _check_register(folder, journal, progress, register)
        if not journal.finished:
            _check_table(folder, progress, register)


def _check_files(folder: Path, journal: Journal) -> None:
    # A copy without somebody is meant to get new links.
    keyless = journal.finished or journal.header.withdrawn
    needed = [REGISTER] if keyless else [REGISTER, KEYS]
    if not (missing := [name for name in needed if not (folder / PRIVATE / name).exists()]):
        return
    lacks = f"{folder} lacks {' and '.join(f'{PRIVATE}/{name}' for name in missing)}"
    if missing == [KEYS]:
        raise UserError(
            f"{lacks}, which holds the event's room code and links. Put it back. If it is lost, write {{}} "
            "in that file: the event gets new links, and its people need their rejoin links from the host."
        )
    download = " A download holds the results, and is no backup." * (folder / PRIVATE / TABLE).exists()
    raise UserError(f"{lacks}, so the event's people would lose their seats and codes.{download} {_ADVICE}")


def _check_register(folder: Path, journal: Journal, progress: Progress, register: dict[int, Person]) -> None:
    joined = {entry.body["person"]: entry.body["at"] for entry in journal.of_kind(Kind.JOINED)}
    for number in sorted({*joined, *progress.market_of} - set(journal.header.withdrawn)):
        if not (person := register.get(number)) or person.joined != joined.get(number, person.joined):
            raise _register_behind(folder, f"person {number}, who is in {JOURNAL}")
    for order in (entry.body for entry in journal.of_kind(Kind.HOST) if entry.body["action"] == "remove"):
        if not ((person := register.get(order["person"])) and person.exit):
            raise _register_behind(folder, f"the removal of person {order['person']}")


def _check_table(folder: Path, progress: Progress, register: dict[int, Person]) -> None:
    """The table will be written again, and must come out no shorter."""
    for row in read_table(folder):
        if (number := int(row["person"])) not in register:
            raise _register_behind(folder, f"person {number}, who is in {PRIVATE}/{TABLE}")
        listed = sum(int(row[column]) for column in _EPISODES if row.get(column, "").isdecimal())
        if listed > sum(part.over for part in progress.of_person[number]):
            raise _journal_behind(folder, f"{PRIVATE}/{TABLE}")


def _register_behind(folder: Path, what: str) -> UserError:
    return UserError(
        f"{folder / PRIVATE / REGISTER} lacks {what}. It is an older copy or another event's, or "
        f"{REGISTER}-wal is missing. {_ADVICE}"
    )


def _journal_behind(folder: Path, other: str) -> UserError:
    return UserError(
        f"{folder / JOURNAL} holds less of the event than {other} does. It is an older copy, or "
        f"{JOURNAL}-wal is missing. {_ADVICE}"
    )
