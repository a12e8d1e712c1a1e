"""Real processes on all three transports at once, under faults, against the same study without them.

It soaks freight and bargain, with confined agents, and then a hall.
"""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random

from dealhall.analysis.verify import verify
from dealhall.journal.block import public_part
from dealhall.journal.store import Journal
from dealhall.journal.transcript import transcripts
from dealhall.runtime.processes import LOG_BYTES

TRANSPORTS = ("zmq", "ws", "mqtt")
AGENTS = {"freight": ("rv", "is", "opt2"), "bargain": ("boulware", "linear", "conceder")}
BLOCKS = {"freight": 300, "bargain": 40}  # Every event is logged, and more would fill the agents' logs.
CONDITION = (
    "conditions = [{{ blocks = {blocks}, episodes = 4, self_play = true }}]"  # As built-in agents play.
)
HUB = "hub = { move_seconds = 120, restarts = 10000, blocks_at_once = 8, join_seconds = 120 }"


def write_study(path: Path, game: str, blocks: int, *, faulty: bool) -> list[str]:
    """Return the command that plays it. The faulty agents are commands, and so are confined."""
    lines = [f'game = "{game}"', "seed = 1", HUB, CONDITION.format(blocks=blocks)]
    for use, transport in zip(AGENTS[game], TRANSPORTS, strict=True):
        command = [sys.executable, str(Path(__file__).resolve().with_name("soak_agent.py")), use]
        how = f'command = {json.dumps(command)}\ntransport = "{transport}"' if faulty else ""
        lines.append(f'[[agents]]\nname = "{use}"\n{how}')
    path.write_text("\n".join(lines))
    out = str(path.with_suffix(""))
    return [sys.executable, "-m", "dealhall", "run", str(path), "--out", out, "--hubs", "1"]


def torment(command: list[str], period: float, faults: Counter[str]) -> None:
    """Kill the hub or its Mosquitto now and then, until the run is over."""
    draws = Random(0)
    while True:
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as hub:
            while hub.poll() is None:
                with suppress(subprocess.TimeoutExpired):
                    hub.wait(period * (0.5 + draws.random()))
                    break
                if draws.random() < 0.5:
                    hub.kill()
                    faults["hub killed"] += 1
                    break
                for pid in Path(f"/proc/{hub.pid}/task/{hub.pid}/children").read_text().split():
                    with suppress(OSError):
                        if Path(f"/proc/{pid}/comm").read_text() == "mosquitto\n":
                            os.kill(int(pid), signal.SIGKILL)
                            faults["broker killed"] += 1
            if hub.wait() == 0:
                return
            if hub.returncode != -signal.SIGKILL:
                sys.exit(f"The hub stopped by itself: {hub.stderr.read()}")


def allowed(journal: Journal) -> dict[tuple[str, int], set[str]]:
    """What each agent may have been sent in each episode, by the protocol's rule and not the hub's code."""
    may: dict[tuple[str, int], set[str]] = {}
    for transcript in transcripts(journal):
        seats = {t["table"]: t["seats"] for brief in transcript.of_type("brief") for t in brief["tables"]}
        for event in transcript.events:
            event.pop("void", None)
            for place in map(transcript.plan.place, event["to"] if "to" in event else seats[event["table"]]):
                told = json.dumps(public_part(event), sort_keys=True)
                may.setdefault((place.who.slug, transcript.number), set()).add(told)
    return may


def moves_in(journal: Journal) -> list[list[dict]]:
    return [[event for event in one.events if event["type"] != "refused"] for one in transcripts(journal)]


def soak_study(game: str, blocks: int, period: float) -> bool:
    """Whether all is well."""
    faults, began = Counter[str](), time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        subprocess.run(
            write_study(folder / "calm.toml", game, blocks, faulty=False), check=True, capture_output=True
        )
        torment(write_study(folder / "rough.toml", game, blocks, faulty=True), period, faults)
        with Journal(folder / "calm") as calm, Journal(folder / "rough") as rough:
            moves, may = verify(rough).moves, allowed(rough)
            differing = sum(a != b for a, b in zip(moves_in(calm), moves_in(rough), strict=True))
            agents = [entrant.who.slug for entrant in rough.header.study.agents]
        seen = strays = 0
        for agent in agents:
            if (log := folder / f"rough/logs/{agent}.log").stat().st_size >= LOG_BYTES:
                sys.exit(
                    f"The log of {agent} is full, so not all of its events can be checked. Play fewer blocks."
                )
            for note in map(json.loads, re.findall(r"(?m)^(\{.*\}) NOTED", log.read_text())):
                faults.update([note["fault"]] if "fault" in note else [])
                for event in note.get("events", ()):
                    seen += 1
                    strays += json.dumps(event, sort_keys=True) not in may[agent, note["episode"]]
    print(f"{faults.total():,} faults in {time.monotonic() - began:.0f} s: {dict(faults.most_common())}")
    print(f"{moves:,} moves verify. {differing} episodes differ from the run without faults.")
    print(f"Of {seen:,} events that agents were sent, {strays} are not in the journal for that seat to see.")
    return bool(seen and not differing and not strays)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=[*AGENTS, "hall"], help="by default, all three")
    parser.add_argument("--blocks", type=int, help=f"of each study, in place of {BLOCKS}")
    parser.add_argument("--period", type=float, default=12, help="seconds between kills of the hub or broker")
    parser.add_argument("--rounds", type=int, default=20, help="of every kind of fault in the hall")
    arguments, well = parser.parse_args(), True
    for part in arguments.part or [*AGENTS, "hall"]:
        print(f"{part}:", flush=True)
        if part == "hall":
            from soak_hall import soak_hall  # It needs the tests' packages.

            soak_hall(arguments.rounds)
        else:
            well &= soak_study(part, arguments.blocks or BLOCKS[part], arguments.period)
    sys.exit(not well)


if __name__ == "__main__":
    main()
