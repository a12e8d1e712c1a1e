"""Reads a payoff table."""

from pathlib import Path
from typing import Any

from dealhall.analysis.importers.sheets import delimited_rows
from dealhall.base.documents import as_number
from dealhall.base.files import read_text
from dealhall.base.sources import Source
from dealhall.games.bargain.rules.case import Case


def read_sheet(path: Path) -> Case:
    header, *rows = (row.cells for row in delimited_rows(read_text(path, 2**23).splitlines(True), ","))
    sides: list[dict[str, Any]] = [{"name": name, "points": {}} for name in header[2:]]
    issues: dict[str, Any] = {}
    issue = ""
    for first, option, *numbers in filter(None, rows):
        for side, number in zip(sides, map(as_number, numbers), strict=True):
            if first.casefold() == "no deal":
                side["no_deal"] = number
            else:
                side["points"].setdefault(issue := first or issue, {})[option] = number
        if first.casefold() != "no deal":
            issues.setdefault(issue, {"options": []})["options"].append(option)
    return Source(path).validate(Case, {"id": path.stem, "issues": issues, "sides": sides})
