"""Keeps the report's compiled templates in the user's cache. Compiling takes longer than filling them."""

import os
from contextlib import suppress

import jinja2
from jinja2.bccache import Bucket

from dealhall.base.files import cache_folder
from dealhall.base.version import VERSION


class _Cache(jinja2.FileSystemBytecodeCache):
    """A file that cannot be read or written costs only the time to compile it again."""

    def load_bytecode(self, bucket: Bucket) -> None:
        try:
            super().load_bytecode(bucket)
        except Exception:  # Damaged bytes can raise nearly anything in `pickle`.
            bucket.reset()

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def compiled_templates() -> jinja2.BytecodeCache | None:
    """The files are code, so there is no cache unless only this user can write to it."""
    with suppress(OSError, RuntimeError):  # The last is for a user with no home.
        (folder := cache_folder() / "templates").mkdir(0o700, parents=True, exist_ok=True)
        if (found := folder.stat()).st_uid == os.getuid() and not found.st_mode & 0o022:
            return _Cache(str(folder), f"{VERSION}-{jinja2.__version__}-%s")
    return None
