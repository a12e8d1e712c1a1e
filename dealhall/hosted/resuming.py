"""Refuses to serve a folder whose journal and private files do not hold the same event, whole."""

from pathlib import Path

from dealhall.base.errors import UserError
from dealhall.hosted.data import TABLE, read_table
from dealhall.hosted.participants import FILE as PARTICIPANTS
from dealhall.hosted.participants import Person, read_participants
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
        for name in (name for name in (TABLE, PARTICIPANTS) if (folder / PRIVATE / name).exists()):
            raise UserError(
                f"{folder} has an event's {PRIVATE}/{name}, but its {JOURNAL} is missing. {_ADVICE}"
            )


def check_whole(folder: Path) -> None:
    private = folder / PRIVATE
    with Journal(folder) as journal:
        if journal.finished and not any((private / name).exists() for name in (TABLE, PARTICIPANTS)):
            return  # It was shared without its people, and only its results can be written.
        if journal.count(Kind.START):
            _check_files(folder, journal)
        participants, progress = read_participants(folder), Progress.of(journal)
        if participants and not journal.count(Kind.START):
            raise _journal_behind(folder, f"{PRIVATE}/{PARTICIPANTS}")
        _check_participants(folder, journal, progress, participants)
        if not journal.finished:
            _check_table(folder, progress, participants)


def _check_files(folder: Path, journal: Journal) -> None:
    # A copy without somebody is meant to get new links.
    keyless = journal.finished or journal.header.withdrawn
    needed = [PARTICIPANTS] if keyless else [PARTICIPANTS, KEYS]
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


def _check_participants(
    folder: Path, journal: Journal, progress: Progress, participants: dict[int, Person]
) -> None:
    joined = {entry.body["person"]: entry.body["at"] for entry in journal.of_kind(Kind.JOINED)}
    for number in sorted({*joined, *progress.market_of} - set(journal.header.withdrawn)):
        if not (person := participants.get(number)) or person.joined != joined.get(number, person.joined):
            raise _participants_behind(folder, f"person {number}, who is in {JOURNAL}")
    for command in (entry.body for entry in journal.of_kind(Kind.HOST) if entry.body["action"] == "remove"):
        if not ((person := participants.get(command["person"])) and person.exit):
            raise _participants_behind(folder, f"the removal of person {command['person']}")


def _check_table(folder: Path, progress: Progress, participants: dict[int, Person]) -> None:
    """The table will be written again, and must come out no shorter."""
    for row in read_table(folder):
        if (number := int(row["person"])) not in participants:
            raise _participants_behind(folder, f"person {number}, who is in {PRIVATE}/{TABLE}")
        listed = sum(int(row[column]) for column in _EPISODES if row.get(column, "").isdecimal())
        if listed > sum(part.over for part in progress.of_person[number]):
            raise _journal_behind(folder, f"{PRIVATE}/{TABLE}")


def _participants_behind(folder: Path, what: str) -> UserError:
    return UserError(
        f"{folder / PRIVATE / PARTICIPANTS} lacks {what}. It is an older copy or another event's, or "
        f"{PARTICIPANTS}-wal is missing. {_ADVICE}"
    )


def _journal_behind(folder: Path, other: str) -> UserError:
    return UserError(
        f"{folder / JOURNAL} holds less of the event than {other} does. It is an older copy, or "
        f"{JOURNAL}-wal is missing. {_ADVICE}"
    )
