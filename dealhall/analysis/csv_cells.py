"""How a value is written in a cell of a CSV file."""

import json
from typing import Any

as_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def as_text(cell: str) -> str:
    """A cell that a spreadsheet shows, and does not run as a formula."""
    cell = cell.replace("\0", "\\0")
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def ends(interval: tuple[float, float] | None) -> tuple[float | None, float | None]:
    return interval or (None, None)


def figure(value: float | None) -> str:
    return "" if value is None else f"{round(value, 6) + 0.0:.6f}"  # Adding zero turns -0.0 into 0.0.


def csv_cells(row: dict[str, Any]) -> list[Any]:
    return [write(cell) if (write := _BY_TYPE.get(type(cell))) else cell for cell in row.values()]


_BY_TYPE: dict[type, Any] = {str: as_text, dict: as_json, list: as_json, bool: int}
