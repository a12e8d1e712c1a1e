import pytest

from dealhall.base.errors import UserError
from dealhall.base.files import atomic_path, atomic_text, read_text


def test_a_write_that_fails_leaves_the_old_file_and_no_draft(tmp_path):
    (path := tmp_path / "a.csv").write_text("old")
    with pytest.raises(ZeroDivisionError), atomic_text(path) as file:
        file.write("half")
        file.write(str(1 / 0))
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_a_private_file_is_never_readable_by_others_even_over_a_leftover_draft(tmp_path):
    (tmp_path / ".keys.new").touch(0o644)
    with atomic_path(path := tmp_path / "keys", private=True) as draft:
        assert draft.stat().st_mode & 0o777 == 0o600
        draft.write_bytes(b"secret")
        assert not path.exists()
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"secret", 0o600)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    "text",
    ["", "5", "é", "café", "Zoë\n", "€5 \u2013 \u201cok\u201d", "ÀÉÎõü ñ ç", "a,b\n" * 60_000 + "1,é\n"],
    ids=range(8),
)
def test_a_file_reads_the_same_in_every_encoding_however_short_or_long(tmp_path, text, encoding):
    (path := tmp_path / "a.txt").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_text(path, 2**22) == text


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_needs_no_mark(tmp_path, encoding):
    (path := tmp_path / "a.txt").write_bytes("A1,Zoë".encode(encoding))
    assert read_text(path, 100) == "A1,Zoë"


@pytest.mark.parametrize(
    ("data", "cause"), [(b"a,b\n" * 30 + b"\0", "line 31 has a NUL"), (b"\x81\x8d", "Save it")]
)
def test_what_is_not_text_is_refused(tmp_path, data, cause):
    (path := tmp_path / "a.txt").write_bytes(data)
    with pytest.raises(UserError, match=f"not plain text.*{cause}"):
        read_text(path, 1000)
