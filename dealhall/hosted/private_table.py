"""Writes a CSV file in an event's `private/`."""

import csv
import io
from collections.abc import Iterable
from typing import Any

from dealhall.journal.store import Journal
from dealhall.runtime.keys import PRIVATE, write_private


def write_table(journal: Journal, name: str, rows: Iterable[Iterable[Any]]) -> None:
    csv.writer(text := io.StringIO(), lineterminator="\r\n").writerows(rows)
    write_private(journal.path.parent / PRIVATE / name, text.getvalue())
