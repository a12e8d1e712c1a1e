"""Jobs, background work and the ladders' log."""

import asyncio
import errno
import os

import pytest

from dealhall.base.errors import UserError
from dealhall.hall import faults
from dealhall.hall.faults import LaddersLog, Warnings
from dealhall.hall.home import Hall, Settings
from dealhall.hall.jobs import JobFailed, Jobs
from dealhall.hall.service import BackOff
from dealhall.hall.storage.database import Unavailable
from dealhall.runtime.processes import Processes


def test_the_wait_doubles_up_to_a_limit_and_starts_over_after_a_long_life():
    back_off = BackOff()
    assert [back_off.after(life) for life in [1] * 8 + [3600, 1]] == [0.5, 1, 2, 4, 8, 16, 30, 30, 0.5, 1]


def test_a_flood_of_faults_is_one_warning_and_does_not_push_out_the_last_crash(tmp_path, monkeypatch):
    heard = []
    monkeypatch.setattr(faults.log, "warning", lambda event, **fields: heard.append(fields["cause"]))
    monkeypatch.setattr(faults, "_SECONDS_TO_FINISH_PRINTING", 0)

    async def suffer():
        ladders = LaddersLog(tmp_path, Warnings())
        ladders.add(b"MemoryError\n")
        ladders.crashed("It exited with status 1.")
        for _ in range(60):
            ladders.add(b"  File x\n" * 1000 + b"x" * 50_000 + b"\nKeyError: 7\n")
            await asyncio.sleep(0.001)
        ladders.close()

    asyncio.run(suffer())
    assert heard == ["KeyError: 7"]
    assert "MemoryError" in (tmp_path / "ladders.crash.log").read_text()
    assert (tmp_path / "ladders.log").read_text().endswith("KeyError: 7\n")
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 2 * faults.LOG_BYTES


WORK = f"""
import os
from dealhall.base.errors import UserError

def work(hall, text):
    if text == "full":
        raise OSError({errno.ENOSPC}, "No space left on device")
    if text == "wrong":
        raise UserError("That is wrong.")
    return os._exit(0) if text == "gone" else len(text)
"""


@pytest.mark.process
def test_a_job_takes_large_arguments_and_tells_a_mistake_from_a_full_disk_and_from_dying(
    tmp_path, monkeypatch
):
    (tmp_path / "own_job.py").write_text(WORK)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    exec(WORK, module := {"__name__": "own_job"})

    async def run_all():
        jobs = Jobs(Hall(Settings(data=tmp_path)), processes := Processes())
        runs = (jobs.run(None, module["work"], text) for text in ("x" * 10**6, "wrong", "full", "gone"))
        outcomes = await asyncio.gather(*runs, return_exceptions=True)
        assert not os.listdir(processes.temporary)
        await processes.close()
        return outcomes

    size, *errors = asyncio.run(run_all())
    assert (size, *map(type, errors)) == (10**6, UserError, Unavailable, JobFailed)
    assert "disk is full" in str(errors[1])
