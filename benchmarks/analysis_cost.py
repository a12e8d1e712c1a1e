"""The time that `dealhall analyze` takes, beside the time that the same run took to play, and its memory."""

import argparse
import json
import os
import sys
import time

from playing import played

from dealhall.protocol.registry import built_in_studies

NINE_A_SIDE = 'game = "freight"\nagents = [{ name = "r", copies = 9 }]\nconditions = [{ blocks = 220 }]'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "study", nargs="?", choices=built_in_studies(), help="by default, a million moves of freight"
    )
    name = parser.parse_args().study
    with played(built_in_studies()[name].read_text() if name else NINE_A_SIDE) as (folder, playing):
        start = time.perf_counter()
        pid = os.posix_spawn(
            sys.executable, [sys.executable, "-m", "dealhall", "analyze", folder], os.environ
        )
        _, status, usage = os.wait4(pid, 0)
        assert status == 0
        seconds, moves = time.perf_counter() - start, json.loads((folder / "run.json").read_text())["moves"]
    print(f"\n{moves:,} moves: played in {playing:.1f} s, and analysed in {seconds:.1f} s.")
    print(f"That is {seconds / playing:.2f} of the time, in {usage.ru_maxrss / 1024:.0f} MB.")


if __name__ == "__main__":
    main()
