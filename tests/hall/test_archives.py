import io
import random
import stat
import struct
import zipfile

import pytest

from dealhall.base.errors import UserError
from dealhall.hall.archives import MOST_FILES, UNPACKED_BYTES, UPLOAD_BYTES, store_upload
from dealhall.hall.ladders.uploaded_cases import cases_in
from tests.support.zips import zipped

SHEET = "issue,option,Ann,Bob\nPrice,low,0,9\n,high,9,0\n"


def stored(tmp_path, data, name="sent.zip"):
    return store_upload(io.BytesIO(data), name, tmp_path / "uploads/one")


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


def with_field(offset, layout, value):
    """A zip of one file, with a field of its entry in the index changed."""
    data = bytearray(zipped({"a.py": "x" * 1000}))
    struct.pack_into(layout, data, data.index(b"PK\1\2") + offset, value)
    return bytes(data)


MADE_BY = {
    "hand": {"a.py": "1", "data/é.txt": "2"},
    "GitHub": {"r-main/": "", "r-main/a.py": "1", "r-main/data/é.txt": "2", "r-main/.gitignore": ""},
    "Dropbox": {"/": "", "./a.py": "1", "data/é.txt": "2"},
    "Windows": {b"b\\data\\": "", b"b\\a.py": "1", b"b\\data\\\x82.txt": "2", b"b\\Thumbs.db": ""},
    "macOS": {
        "b/a.py": "1",
        "b/data/e\u0301.txt".encode(): "2",
        "b/Icon\r": "",
        "__MACOSX/b/._a.py": "",
        link("b/.venv/bin/python"): "python3",
        link("b/env/bin/python"): "python3",
        "b/env/pyvenv.cfg": "",
        "b/runs/first/journal.db": "",
        "b/runs/first/report.html": "",
    },
}


@pytest.mark.parametrize("maker", MADE_BY)
def test_a_zip_gives_the_same_files_whatever_made_it(tmp_path, maker):
    home = stored(tmp_path, zipped(MADE_BY[maker]))
    found = {str(path.relative_to(home)): path.read_text() for path in home.rglob("*") if path.is_file()}
    assert found == MADE_BY["hand"]
    assert list((tmp_path / "uploads/one").iterdir()) == [home]


REFUSED = {
    "leads out": lambda: zipped({"a/../../b.py": ""}),
    "leads out of": lambda: zipped({"/b.py": ""}),
    "leads out of its": lambda: zipped({b"C:\\b.py": ""}),
    "is a link": lambda: zipped({"a.py": "", link("b"): "a.py"}),
    "a.py twice": lambda: zipped([("a.py", "1"), ("./a.py", "2")]),
    "both a folder a and a file a": lambda: zipped({"a": "", "a/b": ""}),
    "both a file a and a file A": lambda: zipped({"a": "", "A": ""}),
    "20 deep": lambda: zipped({"a/" * 20 + "b": ""}),
    "200 bytes": lambda: zipped({"é" * 101: ""}),
    "600 with": lambda: zipped({".a" + "\u0301\u0323" * 16_000: ""}),
    "cannot be shown": lambda: zipped({b"a\0.py": ""}),
    "2,000 files and folders": lambda: zipped({f"{n}/a/b/c/d": "" for n in range(MOST_FILES // 5 + 1)}),
    "lists over": lambda: b"PK\1\2" * 40_000,
    "100 MiB": lambda: with_field(24, "<I", UNPACKED_BYTES + 1),
    "damaged": lambda: with_field(24, "<I", 10),
    "encrypted": lambda: with_field(8, "<H", 1),
    "Deflate": lambda: zipped({"a.py": ""}, zipfile.ZIP_BZIP2),
    "is no zip": lambda: b"Rar!",
    "no files": lambda: zipped({".env": ""}),
    "is empty": lambda: b"",
    "20 MiB": lambda: bytes(UPLOAD_BYTES + 1),
}


@pytest.mark.parametrize("words", REFUSED)
def test_a_refusal_names_its_cause_and_leaves_nothing(tmp_path, words):
    with pytest.raises(UserError, match=words) as refusal:
        stored(tmp_path, REFUSED[words]())
    assert str(tmp_path) not in str(refusal.value)
    assert list(tmp_path.rglob("*")) in ([], [tmp_path / "uploads"])


def test_damage_anywhere_in_a_zip_is_refused_or_harmless(tmp_path, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)
    sound, draw = zipped({"é.py": "print(1)" * 9}), random.Random(1)
    for at in range(len(sound)):
        data = sound[:at] + bytes([draw.randrange(256)]) + sound[at + 1 :]
        try:
            home = store_upload(io.BytesIO(data), "a.zip", tmp_path / str(at))
        except UserError:
            assert not (tmp_path / str(at)).exists()
        else:
            assert (home / "é.py").read_text() == "print(1)" * 9


def test_a_single_file_keeps_only_its_own_name(tmp_path):
    for name in ("..", "", "a/", ".py"):
        with pytest.raises(UserError, match="Rename"):
            stored(tmp_path, b"1", name)
    assert stored(tmp_path, b"1", "C:\\me/../a.py") == tmp_path / "uploads/one/a/a.py"


def test_a_case_may_take_its_table_from_its_own_zip(tmp_path):
    path = stored(tmp_path, zipped({"lease/case.toml": 'table = "t/p.csv"', "lease/t/p.csv": SHEET}))
    (case,) = cases_in(None, "bargain", str(path), {})
    assert (case["name"], case["seats"]) == ("lease", {"Ann": 1, "Bob": 1})


@pytest.mark.parametrize("name", ["case.toml", "cases.zip"])
@pytest.mark.parametrize("table", ["{}/hidden.csv", "../../../hidden.csv", "..\\..\\..\\hidden.csv"])
def test_a_case_cannot_take_a_table_from_elsewhere(tmp_path, name, table):
    (tmp_path / "hidden.csv").write_text(SHEET)
    text = f"table = '{table.format(tmp_path)}'".encode()
    path = stored(tmp_path, zipped({"case.toml": text}) if name.endswith("zip") else text, name)
    with pytest.raises(UserError, match="outside its own folder"):
        cases_in(None, "bargain", str(path), {})


def test_a_case_that_is_gone_is_not_taken_for_a_built_in_one(tmp_path):
    with pytest.raises(UserError, match="Upload it again"):
        cases_in(None, "bargain", str(tmp_path / "job-offer"), {})


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.csv", SHEET.replace("9,0", "x,0")), ("a.xml", "<utility_space/>"), ("a.toml", 'table = "\\u0000"')],
)
def test_a_mistake_in_a_case_names_no_path_of_the_server(tmp_path, name, text):
    with pytest.raises(UserError) as mistake:
        cases_in(None, "bargain", str(stored(tmp_path, text.encode(), name)), {})
    assert "uploads" not in str(mistake.value)
