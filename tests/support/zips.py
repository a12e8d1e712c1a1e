"""Zips as various programs write them, sound or not."""

import io
import warnings
import zipfile


class RawName(zipfile.ZipInfo):
    """A name in bytes, with no word on their encoding."""

    def __init__(self, raw):
        super().__init__(raw.decode("cp437"))
        self._raw = raw

    def _encodeFilenameFlags(self):
        return self._raw, self.flag_bits


def zipped(files, method=zipfile.ZIP_DEFLATED):
    """`files` is a dict, or a list of pairs. A name may be text, bytes or a ZipInfo."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive, warnings.catch_warnings(action="ignore"):
        for name, content in files.items() if isinstance(files, dict) else files:
            archive.writestr(RawName(name) if isinstance(name, bytes) else name, content)
    return data.getvalue()
