import pytest

from dealhall.base.files import atomic_path, atomic_text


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
