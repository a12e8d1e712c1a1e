"""The environment variables that an outside agent is given, and those that must not change in its run."""

import hashlib
import os
import re
from collections.abc import Collection

from dealhall.base import log

GIVEN_TO_ALL = (
    *("PATH", "HOME", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "TZ", "LD_LIBRARY_PATH", log.LEVEL_VARIABLE),
    *("PYTHONPATH", "PYTHONHASHSEED", "PYTHONUTF8", "VIRTUAL_ENV"),
    *("PYENV_ROOT", "PYENV_VERSION", "JAVA_HOME"),
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"),
)
# These give access to something, and may be renewed or moved before a resume. Nothing of them is journalled.
_FOR_ACCESS = re.compile(
    r"KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH|URL|URI|HOST|PORT|ENDPOINT|PROXY", re.IGNORECASE
)


def digests(granted: Collection[str]) -> dict[str, str]:
    settings = (name for name in granted if name in os.environ and not _FOR_ACCESS.search(name))
    return {name: hashlib.sha256(os.fsencode(os.environ[name])).hexdigest() for name in settings}


def withheld(wanted: Collection[str], granted: Collection[str]) -> list[str]:
    given = {*GIVEN_TO_ALL, *granted, "TMPDIR", "PWD"}
    return [
        name
        for name in wanted
        if name in os.environ and name not in given and not name.startswith("DEALHALL_")
    ]
