"""How text is written in a cell of a CSV file."""

import json

as_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def as_text(cell: str) -> str:
    """A cell that a spreadsheet shows, and does not run as a formula."""
    cell = cell.replace("\0", "\\0")
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def from_text(cell: str) -> str:
    """Without the mark that `as_text` put before it."""
    return cell[1:] if as_text(cell[1:]) == cell else cell
