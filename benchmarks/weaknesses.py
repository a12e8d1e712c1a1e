"""How often an agent's page names a planted weakness first, and one in a copy of the leader.

The agents and their studies are those of the tests, on other seeds. Give games' names to run only those.
"""

import contextlib
import io
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from dealhall.analysis.diagnosis.pages import Diagnoses
from tests.support.weaknesses import FIELDS, planted

FIRST_SEED, BLOCKS = 300, 20
STUDIES = {"committee": 2, "duo": 1}  # They are slow. The other games get USUAL_STUDIES.
USUAL_STUDIES = 5
COPIES = {
    "freight": 100,
    "freight shippers": 50,
    "allocation": 10,
}  # In the others, a copy plays exactly as the leader does.


def headings(field: str, weakness: str | None, studies: int) -> list[list[str]]:
    found = []
    for seed in range(FIRST_SEED, FIRST_SEED + studies):
        with (
            tempfile.TemporaryDirectory() as folder,
            contextlib.redirect_stderr(io.StringIO()),  # The planted crashes.
            planted(Path(folder), field, weakness, seed, BLOCKS) as results,
        ):
            found.append([one.heading for one in Diagnoses(results).page("mine").findings])
    return found


def main() -> None:
    for name in sys.argv[1:] or FIELDS:
        studies = STUDIES.get(name, USUAL_STUDIES)
        for weakness, (_, heading) in FIELDS[name].plants.items():
            found = headings(name, weakness, studies)
            first, named = sum(one[:1] == [heading] for one in found), sum(heading in one for one in found)
            others = [one[:1] for one in found if one[:1] != [heading]]
            print(f"{name}, {weakness}: first in {first} of {studies}, named in {named}", *others, flush=True)
        copies = headings(name, None, COPIES.get(name, 1))
        print(f"{name}, a copy: a weakness in {sum(map(bool, copies))} of {len(copies)}", flush=True)


if __name__ == "__main__":
    main()
