"""Reads a folder of GeniusWeb JSON."""

from pathlib import Path

from dealhall.base.documents import read_document
from dealhall.base.sources import Source
from dealhall.games.bargain.rules.case import Case

_KIND = "LinearAdditiveUtilitySpace"


def profiles(folder: Path) -> list[Path]:
    return [
        p for p in sorted(folder.glob("*.json")) if isinstance(d := read_document(p), dict) and _KIND in d
    ]


def read_folder(folder: Path) -> Case:
    sides, issues = [], {}
    for path in profiles(folder):
        given = read_document(path)[_KIND]
        issues = {name: {"options": one["values"]} for name, one in given["domain"]["issuesValues"].items()}
        points = {
            name: {k: v * given["issueWeights"][name] for k, v in kind["valueUtilities"].items()}
            for name, one in given["issueUtilities"].items()
            for kind in one.values()
        }
        bid = (given.get("reservationBid") or {}).get("issuevalues", {})
        sides.append(
            {"name": path.stem, "points": points, "no_deal": sum(points[k][v] for k, v in bid.items())}
        )
    case = {"id": folder.resolve().name, "unit": "utility", "issues": issues, "sides": sides}
    return Source(folder).validate(Case, case)
