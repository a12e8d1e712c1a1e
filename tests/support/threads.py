"""Runs a server beside a test, which spares the seconds that a process of its own spends on imports."""

import asyncio
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress


@contextmanager
def in_thread(coroutine):
    """Gives its future. At the end it is cancelled if it still runs, and its error is raised if it failed."""
    begun = Future()

    async def run():
        begun.set_result(asyncio.current_task())
        return await coroutine

    with ThreadPoolExecutor(1) as thread:
        done = thread.submit(asyncio.run, run())
        try:
            yield done
        finally:
            with suppress(RuntimeError):  # Its loop has closed.
                (task := begun.result()).get_loop().call_soon_threadsafe(task.cancel)
            with suppress(CancelledError, asyncio.CancelledError):
                done.result()
