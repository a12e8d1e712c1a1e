"""dealhall solve"""

import json
from pathlib import Path
from typing import Annotated

import typer


def solve(
    scenario: Annotated[
        Path,
        typer.Argument(metavar="SCENARIO", help="Any game's scenario file or folder, or a folder of them."),
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")] = False,
) -> None:
    """Work out what a scenario allows, such as its optima or the deals that could pass."""
    from dealhall.journal.transcript import harmless
    from dealhall.study.scenarios import read_scenarios

    reader, scenarios = read_scenarios(scenario, playing=False)
    solved = [(one.id, reader.solve(one)) for one in scenarios]
    if not as_json:
        for id, solution in solved:
            print(harmless(f"{id}:"), "\n  ".join(map(harmless, solution.words.split("\n"))))
    elif len(solved) == 1 and not reader.many_in_a_file:
        print(json.dumps(solved[0][1].figures))
    else:
        lines = (json.dumps({"id": id, **solution.figures}) for id, solution in solved)
        print("[\n" + ",\n".join(f"  {line}" for line in lines) + "\n]")
