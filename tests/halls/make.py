"""`python -m tests.halls.make`: keeps a hall as today's tables have it, for tests/test_compatibility.py.

Run it after adding a migration, and commit its two files. Once they are released, never write them again.
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path

from dealhall.hall.migrations import revisions
from dealhall.hall.storage.backup import back_up
from dealhall.hall.tables import Competition
from tests.support.commands import ROOT
from tests.support.full_hall import PASSWORD, fill, rows_in
from tests.support.halls import running_hall

MOST_BYTES = 300_000
_YEAR_2100 = 4_102_444_800  # So that an open competition stays open.


def make(kept):
    with (
        tempfile.TemporaryDirectory() as scratch,
        running_hall(Path(scratch, "hall"), "--game", "bargain", "--games-at-once", 0) as running,
    ):
        full = fill(running)
        facts = {"password": PASSWORD, "bot": full.tokens["Ann"], "ids": vars(full.ids)}
        facts["people"] = {state: event.tokens["Ann"] for state, event in full.events.items()}
        running.stop()
        with running.hall.writing() as db:
            db.get_one(Competition, full.ids.cup).deadline = _YEAR_2100
        facts["rows"] = rows_in(running.hall)
        for report in running.folder.rglob("report.html"):  # Each holds megabytes of a charting library.
            report.write_text("<!doctype html><title>A report</title>")
        back_up(running.hall, draft := Path(scratch, "backup"))
        whole = gzip.decompress(draft.read_bytes())
    for path in (scratch, ROOT, sys.prefix, sys.base_prefix):
        assert str(path).encode() not in whole, f"It names {path}."
    packed = gzip.compress(whole, 9, mtime=0)
    assert len(packed) < MOST_BYTES, f"It has {len(packed):,} bytes."
    kept.write_bytes(packed)
    kept.with_suffix(".json").write_text(json.dumps(facts, indent=2) + "\n")


if __name__ == "__main__":
    if (file := Path(__file__).with_name(f"{revisions()[-1]}.tgz")).exists():
        sys.exit(f"{file} is there already.")
    make(file)
