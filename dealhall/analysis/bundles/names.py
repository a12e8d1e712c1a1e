"""Names of files by which a person knows an agent, in any script and on any file system."""

import hashlib
import re
import unicodedata
from collections import Counter

from dealhall.journal.study import Study

_MOST_BYTES = 120
_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)\d)(\.|$)")  # Windows opens no file of such a name.


def _readable(name: str) -> str:
    letters = unicodedata.normalize("NFC", name)
    kept = "".join(one if unicodedata.category(one)[0] in "LMN" or one in "-." else "_" for one in letters)
    kept = re.sub(r"^[.-]|\.$", "_", kept.encode()[:_MOST_BYTES].decode(errors="ignore"))
    return f"_{kept}" if _DEVICE.match(_folded(kept)) else kept


def _folded(stem: str) -> str:
    """Some file systems tell neither cases nor ways of writing an accent apart."""
    return unicodedata.normalize("NFKC", stem).casefold()


def file_stems(study: Study) -> dict[str, str]:
    """By agent, with those left out. Names that would share a file each get a few digits of their own."""
    names = [*(one.name for one in study.agents), *(one.name for one in study.left_out)]
    stems = {name: _readable(name) for name in names}
    uses = Counter(map(_folded, stems.values()))
    return {
        name: stem if uses[_folded(stem)] == 1 else f"{stem}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
        for name, stem in stems.items()
    }
