"""Takes the host's folders and keys out of what an agent itself wrote, such as a traceback."""

import os
import re
from collections.abc import Iterable
from typing import Any

from dealhall.journal.study import Entrant

_SHORTEST_KEY = 8  # A shorter value is a setting, which would be found all over.
_CODE = re.compile(r"\.(py[cx]?|[cm]?[jt]s|java|go|rs|rb|jl|r|c|cc|cpp|h|sh|so)(:\d+)*$", re.IGNORECASE)
_START = r"(?:file://)?/[^\W\d]"
_WORD, _REST = r"""[^\s"',;()/:=]+""", r"""[^\s"',;()]*"""
_PATH = re.compile(
    "|".join(
        [
            # Within quotes or brackets, a path may hold spaces.
            rf'(?<="){_START}[^"\n]{{0,4096}}(?=")',
            rf"(?<='){_START}[^'\n]{{0,4096}}(?=')",
            rf"(?<=\(){_START}[^()\n]{{0,4096}}(?=\))",
            # Elsewhere it goes on over a few spaces, if a slash follows them.
            rf"(?<![\w/.<)\]-]){_START}{_REST}(?:(?: {_WORD}){{1,4}}/{_REST})*",
        ]
    )
)


def _without_folders(path: re.Match[str]) -> str:
    """A file of code keeps its name and line, so that a traceback is still of use."""
    name = path[0].rpartition("/")[2]
    return f".../{name}" if _CODE.search(name) else "[path]"


class Mask:
    def __init__(self, entrants: Iterable[Entrant]) -> None:
        names = {name for entrant in entrants for name in entrant.grants.env}
        keys = {value: name for name in sorted(names) if len(value := os.getenv(name, "")) >= _SHORTEST_KEY}
        self._keys = sorted(keys.items(), key=lambda key: -len(key[0]))

    def without_keys(self, text: str) -> str:
        for value, name in self._keys:
            text = text.replace(value, f"[{name}]")
        return text

    def __call__(self, value: Any) -> Any:
        if isinstance(value, str):
            text = self.without_keys(value)
            return _PATH.sub(_without_folders, text) if "/" in text else text
        if isinstance(value, dict):
            return {self(key): self(part) for key, part in value.items()}
        return [self(part) for part in value] if isinstance(value, list) else value
