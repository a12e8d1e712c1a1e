import pytest

from dealhall.base.errors import UserError
from dealhall.study.loading import load_study
from tests.support.commands import dealhall

CLEAN = """\
# Café study
game = "freight"
seed = 7

[rules]
preset = "published"

[[agents]]
name = "opt2"

[[agents]]
name = "Zoë"
use = "r"
roles = ["carrier"]

[[conditions]]
name = "scarce"
seats = { shipper = 1, carrier = 2 }
blocks = 4
episodes = 12
"""


def load(folder, content, **overrides):
    path = folder / "study.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_study(path, **overrides).study


@pytest.mark.parametrize(
    "saved",
    [
        *(
            CLEAN.encode(name)
            for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
        ),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace('"freight"', '"Freight"').replace("opt2", "OPT2").replace('"r"', '"R"'),
        CLEAN.replace("published", "Published").replace("carrier", "Carrier"),
        CLEAN.replace('"freight"', "\u201cfreight\u201d").replace("seed = ", "seed\u00a0= "),
        CLEAN.replace("Zoë", "Zoe\u0308"),
    ],
    ids=range(14),
)
def test_a_study_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    assert load(tmp_path, saved) == load(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("seed =", "sead =", ["line 3", "Did you mean 'seed'?"]),
        ("blocks =", "check_tries =", ["line 19", "It belongs right under [people]"]),
        ("[rules]", "[pay]", ["line 5", "[people.pay]"]),
        ("preset =", "presett =", ["line 6", "rules.presett", "'preset'"]),
        ("blocks =", "block =", ["line 19", "conditions[1].block", "'blocks'"]),
        ("[[agents]]", "[[agent]]", ["line 8", "'agents'"]),
        ('"freight"', '"frieght"', ["line 2", "Did you mean 'freight'?"]),
        ('"opt2"', '"opt22"', ["line 9", "agents[1].name", "Did you mean 'opt2'?"]),
        ('"published"', '"publishd"', ["line 6", "Did you mean 'published'?"]),
        ('["carrier"]', '["carriers"]', ["line 14", "Did you mean 'carrier'?"]),
        ("shipper = 1", "shiper = 1", ["line 18", "Did you mean 'shipper'?"]),
        ("shipper = 1", "shipper = 2", ["line 18", "2 shipper seats", "there are 1"]),
        ("shipper = 1", "shipper = 0", ["line 18", "at least one shipper"]),
        ("blocks = 4", "blocks = 0", ["line 19", "at least 1, not 0"]),
        ("blocks = 4", "blocks = 4.5", ["line 19", "a whole number"]),
        ("blocks = 4", "blocks = true", ["line 19", "a whole number"]),
        ("blocks = 4", "blocks = 1,000", ["line 19", "plain digits"]),
        ("seed = 7", "seed = -1", ["line 3", "at least 0"]),
        ('preset = "published"', "spread = nan", ["line 6", "finite"]),
        (
            'preset = "published"',
            "lane_price_min = 5000",
            ["line 5", "lane_price_min (5000)", "lane_price_max"],
        ),
        ('preset = "published"', "seed = 1", ["line 6", "top of the file"]),
        ("episodes = 12", "rules = { turn = 3 }", ["line 20", "conditions[1].rules.turn", "'turns'"]),
        ("episodes = 12", 'agents = ["opt"]', ["line 20", "Did you mean 'opt2'?"]),
        ("episodes = 12", 'after = "scarce"', ["line 20", "no earlier condition"]),
        ("episodes = 12", "options = { opt2 = { greed = 1 } }", ["line 20", "no option 'greed'"]),
        ('"Zoë"', '"OPT2"', ["line 12", "already a carrier"]),
        ('"Zoë"', '"=1+1"', ["line 12", "formula"]),
        ('use = "r"', 'use = "mine.py"', ["line 13", "mine.py:MyAgent"]),
        ('use = "r"', 'use = "myne.py:Mine"', ["line 13", "Did you mean 'mine.py'?"]),
        ('use = "r"', 'use = "mine.py:mine"', ["line 13", "Did you mean 'Mine'?"]),
        ('use = "r"', 'use = "mine.py:Mine"\noptions = { stpe = 1 }', ["line 14", "Did you mean 'step'?"]),
        ("seed = 7", "blocks = 7", ["line 3", "under [[conditions]]"]),
        ('use = "r"', 'use = "broken.py:Mine"', ["line 13", "not valid Python"]),
        ('use = "r"', 'use = "agents\\mine.py:Mine"', ["line 13", "forward slashes"]),
        ('use = "r"', 'command = ["node bot.js"]', ["line 13", "its own item"]),
        ('use = "r"', 'use = "r"\nremote = true', ["line 14", "only one of"]),
        ('"freight"', "freight", ["line 2", "quotes"]),
        ('game = "freight"', "", ["game", "required"]),
        ("[[conditions]]", "[conditions]", ["line 16", "double brackets"]),
    ],
)
def test_a_mistake_is_named_with_its_place_and_the_nearest_valid_word(tmp_path, old, new, words):
    (tmp_path / "mine.py").write_text("class Mine:\n def __init__(self, step=1): ...")
    (tmp_path / "broken.py").write_text("class Mine")
    with pytest.raises(UserError) as caught:
        load(tmp_path, CLEAN.replace(old, new))
    assert [word for word in ("study.toml", *words) if word not in str(caught.value)] == [], caught.value


@pytest.mark.parametrize(
    "content", [b"PK\x03\x04\0\0\0\0\x81", b"a = " + b"[" * 5000, b"#" * 2**21], ids=range(3)
)
def test_a_file_that_is_no_study_is_refused(tmp_path, content):
    with pytest.raises(UserError, match=r"study\.toml"):
        load(tmp_path, content)


def test_a_condition_overrides_rules_agents_and_options(tmp_path):
    (tmp_path / "mine.py").write_text("class Mine: ...")
    more = """
        [[agents]]
        use = "mine.py:Mine"
        options = { a = 1, b = 1 }
        [[conditions]]
        name = "other"
        rules = { carriers_rank_by = "payoff" }
        agents = { shipper = ["mine"] }
        options = { Mine = { b = 2 } }
        self_play = true
    """
    first, second = load(tmp_path, CLEAN + more, seed=0, blocks=9).conditions
    assert (first.rules["carriers_rank_by"], second.rules["carriers_rank_by"]) == ("price", "payoff")
    assert second.rules["shipper_spread"] == "exact"
    assert second.roster["shipper"] == {"Mine": {"a": 1, "b": 2}}
    assert second.seats == {"shipper": 1, "carrier": 3}
    assert (first.seed, first.blocks, second.blocks) == (0, 9, 9)


def test_the_command_exits_with_2_and_makes_no_folder(tmp_path):
    assert "Did you mean 'freight'?" in dealhall("run", "fright", status=2, cwd=tmp_path).stderr
    assert "--blocks" in dealhall("run", "freight", "--blocks", 0, status=2, cwd=tmp_path).stderr
    assert list(tmp_path.iterdir()) == []
