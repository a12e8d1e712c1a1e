"""What SQLite's write-ahead log asks of a run's files: a local disk, and folding back in at the end."""

import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from dealhall.base.errors import UserError
from dealhall.base.files import atomic_path

# As Linux and macOS name them, less any "fuse." in front.
_NETWORK_DISKS = frozenset(
    (
        *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "webdav", "afs", "sshfs"),
        *("lustre", "gpfs", "beegfs", "ceph", "ceph-fuse", "glusterfs", "panfs", "wekafs", "gfs2", "ocfs2"),
        *("rclone", "s3fs", "gcsfuse", "juicefs"),
    )
)


def check_local(folder: Path) -> None:
    """The log's index is shared memory, so a process on another machine would misread or damage the file."""
    import psutil

    place = folder.resolve()
    mounts = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    kind = next((mounts[above] for above in (place, *place.parents) if above in mounts), "")
    if kind.removeprefix("fuse.") in _NETWORK_DISKS:
        raise UserError(
            f"{folder} is on a network disk ({kind}), where SQLite cannot keep a journal safe while it is "
            "written. Play in a folder on a local disk, with --out, and move it there afterwards."
        )


def roll_back(path: Path) -> None:
    """A writer that is killed as it takes up or gives up its log leaves a change that no reader may undo."""
    if Path(f"{path.resolve()}-journal").exists():
        address = f"{path.resolve().as_uri()}?mode=rw"
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as db:
            db.execute("pragma application_id")


def close_whole(db: sqlite3.Connection, path: Path, *, final: bool = False) -> None:
    """Close the only writer, and leave a file that can be copied alone, whoever else has it open.

    If this raises, the log is still beside the file, and nothing is lost. A `final` file changes no more.
    """
    with closing(db):
        db.execute("pragma busy_timeout = 200")
        try:
            db.execute("pragma journal_mode = delete")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY":
                raise
            # Any reader prevents that. Only one inside a transaction prevents this.
            blocked, *_ = db.execute("pragma wal_checkpoint(truncate)").fetchone()
            if blocked:
                _replace_with_copy(db, path.resolve())
            elif final:  # It is whole, but would want a log beside it, which a read-only folder cannot give.
                with suppress(sqlite3.Error, OSError):
                    _replace_with_copy(db, path.resolve())


def _replace_with_copy(db: sqlite3.Connection, path: Path) -> None:
    """Readers keep the old file and its log, and SQLite leaves the name alone on closing a moved file."""
    with atomic_path(path, private=True) as draft:
        with closing(sqlite3.connect(draft, isolation_level=None)) as copy:
            db.backup(copy)
            copy.execute("pragma journal_mode = delete")
        shutil.copymode(path, draft)
    # If we die before this, the old log is played over a copy that has the same pages already.
    for ending in ("wal", "shm"):
        Path(f"{path}-{ending}").unlink(missing_ok=True)
