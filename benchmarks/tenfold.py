"""Each command's time and peak memory at a usual size and at ten times that. No ratio should pass 10."""

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urlsplit
from urllib.request import ProxyHandler, Request, build_opener

from dealhall.base.errors import UserError
from dealhall.journal.entries import Kind
from dealhall.journal.store import Journal

STUDY = """game = "freight"
seed = 81726354
hub = {{ join_seconds = 120, move_seconds = 120 }}
agents = [{{ name = "r", copies = 9 }}]
conditions = [{{ blocks = {blocks}, episodes = 4 }}]
"""
DIALOGUES_A_BLOCK = 10

Process = subprocess.Popen[str]


class Cost(NamedTuple):
    seconds: float
    processor: float  # Seconds, with those of the processes that it waited for.
    megabytes: float  # Of the largest process.


def cost(*words: object, meanwhile: Callable[[Process], None] | None = None, check: bool = True) -> Cost:
    command, start = [sys.executable, "-m", "dealhall", *map(str, words)], time.perf_counter()
    with tempfile.TemporaryFile("w+") as errors:
        output = subprocess.PIPE if words[0] == "view" else subprocess.DEVNULL
        with subprocess.Popen(command, stdout=output, stderr=errors, text=True) as process:
            try:
                if meanwhile:
                    meanwhile(process)
            finally:
                if meanwhile:
                    os.kill(process.pid, signal.SIGINT)
                _, status, used = os.wait4(process.pid, 0)
        if status and check:
            errors.seek(0)
            sys.exit(f"dealhall {words[0]} failed:\n{errors.read()}")
    megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(time.perf_counter() - start, used.ru_utime + used.ru_stime, megabytes)


def until_half_of(folder: Path) -> Callable[[Process], None]:
    def wait(_: Process) -> None:
        stop = time.monotonic() + 300
        while time.monotonic() < stop:
            with suppress(UserError), Journal(folder) as journal:
                if 2 * journal.count(Kind.OUTCOME) >= journal.header.episodes:
                    return
            time.sleep(0.02)
        sys.exit("The run did not get half way.")

    return wait


def browse(server: Process) -> None:
    """Ask what the page asks when it opens, and then search the whole run."""
    assert server.stdout
    link = urlsplit(server.stdout.readline().split()[-1])
    headers = {"Authorization": f"Bearer {parse_qs(link.fragment)['key'][0]}"}
    opener = build_opener(ProxyHandler({}))

    def ask(path: str) -> Any:
        with opener.open(Request(f"http://{link.netloc}/api/{path}", headers=headers), timeout=60) as answer:
            return json.load(answer)

    for path in ("run", "choices", "episodes", "episode", "examination"):
        ask(path)
    page = {"after": 0, "done": False}
    while not page["done"]:
        page = ask(f"episodes?q=zebra&after={page['after']}")


def chat(dialogues: int) -> Iterator[str]:
    chance = random.Random(1)
    yield "conversation,speaker,text"
    for number in range(dialogues):
        low, middle, high = sorted(chance.sample(range(50, 5000), 3))
        yield f"{number},seller,The desk is ${high}."
        yield f"{number},buyer,Would you take ${low}?"
        yield f"{number},seller,I can do ${middle} if you fetch it."
        yield f"{number},buyer,{chance.choice(['Deal.', 'No thanks.', f'Great. ${middle} it is.'])}"


def costs(blocks: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as scratch:
        study, talk, run, resumed, imported = (
            Path(scratch, name) for name in ("study.toml", "chat.csv", "run", "resumed", "imported")
        )
        study.write_text(STUDY.format(blocks=blocks))
        talk.write_text("\n".join(chat(DIALOGUES_A_BLOCK * blocks)) + "\n")
        cost("run", study, "--out", resumed, meanwhile=until_half_of(resumed), check=False)
        with Journal(resumed) as journal:
            if journal.finished:
                sys.exit("The run ended before it could be stopped. Give it more --blocks.")
        return {
            "run": cost("run", study, "--out", run),
            "resume from half way": cost("run", study, "--out", resumed),
            "analyze a run": cost("analyze", run),
            "import a chat": cost("import", "chat", talk, "--out", imported),
            "analyze the chat": cost("analyze", imported),
            "export": cost("export", run),
            "view and search": cost("view", run, "--no-open", "--port", 0, meanwhile=browse),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--blocks", type=int, default=32, help="the usual size, at 1,600 moves a block")
    blocks = parser.parse_args().blocks
    usual, large = costs(blocks), costs(10 * blocks)
    print(
        f"From {blocks} blocks of 9 a side, or {DIALOGUES_A_BLOCK * blocks} dialogues, to ten times as many:"
    )
    print(f"{'':22}{'Seconds':>24}{'Processor seconds':>24}{'Peak MB':>24}")
    for name, small in usual.items():
        cells = (f"{a:.1f} to {b:.1f}, {b / a:.1f} ×" for a, b in zip(small, large[name], strict=True))
        print(f"{name:22}" + "".join(f"{cell:>24}" for cell in cells))


if __name__ == "__main__":
    main()
