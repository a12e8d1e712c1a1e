"""The user's own files that a study's agents play from, packed for another machine."""

import os
from pathlib import Path

from dealhall.base.errors import UserError
from dealhall.study.loading import LoadedStudy

MOST_BYTES = 2**28

Bundle = dict[str, bytes]  # By path from the study's folder, which may climb out of it.


def for_workers(loaded: LoadedStudy, run: Path) -> LoadedStudy:
    """Each fills in its own folder. One that shares this machine's disks must hide what is hidden here."""
    return LoadedStudy(loaded.study, "", "", Path()).hiding(*loaded.secrets, loaded.folder, run.resolve())


def pack(loaded: LoadedStudy) -> Bundle:
    """Each agent's own files, and its weights. Nothing else is sent: it may be secret.

    A file that is named by an absolute path stays behind, and must be at that path on every worker.
    """
    files: set[Path] = set()
    for entrant in loaded.study.agents:
        for name in (name for name in entrant.sources if not os.path.isabs(name)):
            files.add(path := loaded.folder / name.replace("\\", "/"))
            if entrant.built_in:
                files.add(path.with_suffix(".json"))
    files = {path for path in files if path.is_file()}
    if sum(path.stat().st_size for path in files) > MOST_BYTES:
        raise UserError(
            f"The agents' files come to over {MOST_BYTES // 2**20} MiB. Install them on the workers."
        )
    return {os.path.relpath(path, loaded.folder): path.read_bytes() for path in sorted(files)}


def unpack(bundle: Bundle, root: Path) -> Path:
    """Return the study's folder, which lies deep enough in `root` for every path to stay inside."""
    depth = max((Path(name).parts.count("..") for name in bundle), default=0)
    (folder := root.joinpath("study", *["within"] * depth)).mkdir(parents=True)
    for name, data in bundle.items():
        (path := Path(os.path.normpath(folder / name))).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        path.chmod(0o700)
    return folder
