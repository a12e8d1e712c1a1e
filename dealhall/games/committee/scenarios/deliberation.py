"""Reads a game folder of LLM-Deliberation (Abdelnabi et al.)."""

import re
from collections.abc import Iterator
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from dealhall.base.documents import as_number, find
from dealhall.base.errors import UserError
from dealhall.base.files import read_text
from dealhall.base.sheets import delimited_rows
from dealhall.base.sources import Source
from dealhall.games.committee.public import BLOCKER, GENERAL, HARD_BARGAINER
from dealhall.games.committee.rules.settings import Scenario

CONFIG = "config.txt"
_MOST_BYTES = 2**20
_ROLES = {
    "cooperative": GENERAL,
    "greedy": HARD_BARGAINER,
    "targeted_adv": BLOCKER,
    "untargeted_adv": BLOCKER,
}


def read_folder(folder: Path, *, playing: bool) -> Scenario:
    config = find(folder, CONFIG)
    parties: list[dict[str, Any]] = []
    holders: dict[str, list[str]] = {"p1": [], "p2": []}
    for line, cells in _rows(config):
        if [cell.casefold() for cell in cells[2:4]] == ["role", "incentive"]:
            continue
        if len(cells) not in (4, 5) or not all(cells[:4]):
            raise UserError(f"{config}, {line}: It must be name,file,role,incentive,model.")
        name, file, role, incentive = cells[0], cells[1], cells[2].casefold(), cells[3].casefold()
        if re.search(r"[/\\]", file + incentive) or ".." in (file, incentive):
            raise UserError(f"{config}, {line}: The file and the incentive must be plain names.")
        if playing and incentive not in _ROLES:
            raise UserError(f"{config}, {line}: The incentive must be one of {', '.join(_ROLES)}.")
        if not (scored := find(find(folder, "scores_files"), f"{file}.txt")).is_file():
            raise UserError(f"{config}, {line}: Its second field must name a file, and there is no {scored}.")
        scores, threshold = _scores(scored)
        party = {"id": file, "name": name, "role": _ROLES.get(incentive, GENERAL), "scores": scores}
        if playing:
            instructions = find(find(find(folder, "individual_instructions"), incentive), f"{file}.txt")
            party["goal"] = _filled(instructions, scores)
            if party["role"] == BLOCKER:  # Its payoff without a deal must beat every deal.
                threshold = sum(max(points.values()) for points in scores.values()) + 1
        parties.append(party | {"threshold": threshold})
        holders.get(role, []).append(file)
    if any(len(files) != 1 for files in holders.values()):
        raise UserError(
            f"{config} must give the role p1 to one party, and p2 to another. They hold the vetoes."
        )
    issues = {issue: {"options": dict.fromkeys(points, "")} for issue, points in parties[0]["scores"].items()}
    fields = {"id": folder.resolve().name, "issues": issues, "parties": parties}
    fields |= {"veto": holders["p1"] + holders["p2"], "opener": holders["p1"][0]}
    if playing:
        fields["background"] = read_text(find(folder, "global_instructions.txt"), _MOST_BYTES).strip()
        opening = (cell.upper() for _, cells in _rows(find(folder, "initial_deal.txt")) for cell in cells)
        fields["opening"] = {option[:1]: option for option in opening}
    return Source(folder).validate(Scenario, fields)


def _rows(path: Path) -> Iterator[tuple[str, list[str]]]:
    """Each line's place and cells, without the blank lines and trailing cells that a spreadsheet adds."""
    text = read_text(path, _MOST_BYTES)
    for row in delimited_rows([f"{line}\n" for line in text.split("\n")], max(",;\t", key=text.count)):
        cells = [cell.strip() for cell in row.cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield row.place, cells


def _scores(path: Path) -> tuple[dict[str, dict[str, Any]], Any]:
    rows = []
    for line, cells in _rows(path):
        rows.append([as_number(cell) for cell in cells])
        if None in rows[-1]:
            raise UserError(f"{path}, {line}: {cells[rows[-1].index(None)]!r:.80} is not a number.")
    if not 2 <= len(rows) <= len(ascii_uppercase) + 1 or len(rows[-1]) != 1:
        raise UserError(f"{path} must have a row of scores for each issue, and then the threshold alone.")
    scores = {
        issue: {f"{issue}{number}": points for number, points in enumerate(row, start=1)}
        for issue, row in zip(ascii_uppercase, rows[:-1], strict=False)
    }
    return scores, rows[-1][0]


def _filled(path: Path, scores: dict[str, dict[str, Any]]) -> str:
    values = {option: points for row in scores.values() for option, points in row.items()}
    values |= {f"{issue}_MAX": max(row.values()) for issue, row in scores.items()}

    def value(placeholder: re.Match[str]) -> str:
        if placeholder[1] not in values:
            raise UserError(f"{path} has {placeholder[0]}, and its scores file has no such option.")
        return str(values[placeholder[1]])

    return re.sub(r"#([A-Z](?:\d+|_MAX))_NUM", value, read_text(path, _MOST_BYTES)).strip()
