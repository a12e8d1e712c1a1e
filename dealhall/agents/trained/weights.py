"""A folder of weights: for each role, arrays in ROLE.npz and the record of their making in ROLE.json."""

import json
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from dealhall.agents.trained.models import Arrays
from dealhall.base.errors import UserError
from dealhall.base.files import atomic_path, read_bytes

_MOST_BYTES = 2**28


def arrays_file(folder: Path, role: str) -> Path:
    return folder / f"{role}.npz"


def shipped(weights: Path, engine: str, seed: object) -> Path:
    """The folders in `weights` are named ENGINE/SEED."""
    seeds = sorted(int(folder.name) for folder in (weights / engine).glob("[0-9]*"))
    if type(seed) is not int or seed not in seeds:
        raise UserError(
            f"{engine} ships with training seed {', '.join(map(str, seeds))}, not {seed!r}. "
            f"For another, run `dealhall train {engine} --seed N`, and name its folder in the option weights."
        )
    return weights / engine / str(seed)


def read_arrays(path: Path) -> Arrays:
    """Never unpickles, so a stranger's weights cannot run code."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MOST_BYTES:
                raise ValueError(f"it holds over {_MOST_BYTES // 2**20} MiB")
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
        for name, array in arrays.items():
            if not (isinstance(array, np.ndarray) and array.dtype.kind in "iuf" and np.isfinite(array).all()):
                raise ValueError(f"{name} holds something other than finite numbers")
    except OSError as error:
        raise UserError(f"Cannot read the weights {path}: {error.strerror or error}.") from None
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise UserError(f"{path} is not a file of plain arrays: {str(error).rstrip('.')}.") from None
    return arrays


def check_record(folder: Path, role: str, engine: str) -> None:
    """Two engines, or two roles, can have arrays of one shape. Only the record tells them apart."""
    if not (path := folder / f"{role}.json").exists():
        return
    try:
        record = json.loads(read_bytes(path, 2**20))
        made_for = record.get("engine", engine), record.get("role", role)
    except (ValueError, AttributeError, RecursionError):
        raise UserError(f"{path} is not a record of training. Mend it, or delete it.") from None
    if made_for != (engine, role):
        raise UserError(
            f"{path} says that these weights are for {made_for[0]!r:.40} as a {made_for[1]!r:.40}."
        )


def write_weights(folder: Path, role: str, arrays: Arrays, record: Mapping[str, Any]) -> None:
    """The arrays appear last, and whole or not at all."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{role}.json").write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
    with atomic_path(arrays_file(folder, role)) as draft, draft.open("wb") as file:
        np.savez_compressed(file, **dict[str, Any](arrays))
