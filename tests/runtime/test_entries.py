"""A folder of entries, as a teacher gets it: who plays, who is left out and why, and the grade sheet."""

import shutil
import sys

import pytest

from dealhall import open_run
from dealhall.base.errors import UserError
from dealhall.runtime.trial import load_for_play
from dealhall.study.authoring import authoring_of
from dealhall.study.field_design import check_design
from dealhall.study.loading import load_study
from tests.support.commands import dealhall, node, rows
from tests.support.studies import write_study

STARTER = authoring_of("freight").starter_text("agent.py")
PLAIN = "from dealhall import Agent\nclass Bot(Agent):\n    def decide(self, table): return table.leave()\n"
CLASS = {"entries": "entries"}


def hand_in(folder, files):
    for name, text in files.items():
        (path := folder / "entries" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def test_each_entry_is_an_owner_with_only_its_own_files_or_has_a_reason(tmp_path):
    hand_in(
        tmp_path,
        {
            "Ana Garci\u0301a/work/agent.py": f"import base\n{STARTER}class Extra(Agent): pass",
            "Ana Garci\u0301a/work/base.py": PLAIN,
            "Ana Garci\u0301a/weights.json": "{}",
            "ANA GARCÍA.py": f"import tools, broken, rv, Two.b, solution\n{PLAIN}class Better(Bot): pass",
            "rv.py": "from dealhall.games.freight.agents.rv import RV as Base\nclass Mine(Base): pass",
            "=SUM(1).py": PLAIN,
            "tools.py": "RATE = 1",
            "broken.py": f"{PLAIN}def (",
            "Two/a.py": PLAIN,
            "Two/b.py": PLAIN,
            "Half/agent.py": "class (",
            "Half/base.py": PLAIN,
            "Essay/essay.pdf": "",
            "late.zip": "",
            "__MACOSX/._rv.py": "\0",
            ".DS_Store": "",
            "../solution.py": "",
        },
    )
    (tmp_path / "entries/link.py").symlink_to("rv.py")
    table = CLASS | {"name": "class", "roles": ["carrier"], "memory_gib": 1.0}
    conditions = [{"agents": {"carrier": ["class"]}}]
    loaded = load_study(write_study(tmp_path, [table, "rv"], conditions=conditions))
    field = {one.name: one for one in loaded.study.agents if one.entry}
    assert {name: (one.use.rpartition(":")[2], len(one.sources)) for name, one in field.items()} == {
        "SUM(1)": ("Bot", 1),
        "ANA GARCÍA": ("Better", 2),
        "Ana García (2)": ("Negotiator", 3),
        "rv (2)": ("Mine", 1),
    }
    assert "entries/tools.py" in field["ANA GARCÍA"].sources
    assert list(loaded.study.conditions[0].roster["carrier"]) == list(field)
    assert all(one.confined and one.grants.memory_gib == 1 for one in field.values())
    assert len({one.owner for one in field.values()}) == 4
    reasons = {one.name: one.reason for one in loaded.study.left_out}
    expected = {
        "broken": "syntax error on line 4",
        "Two": "several agents: a.py:Bot and b.py:Bot",
        "Half": "agent.py has a syntax error",
        "Essay": "no agent",
        "late": "Unpack",
        "link": "is a link",
    }
    assert reasons.keys() == expected.keys()
    assert all(words in reasons[name] for name, words in expected.items())


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"entries": "nowhere"}, "There is no folder"),
        ({"entries": "."}, "a folder of their own"),
        (CLASS | {"owner": "me"}, "no meaning for a folder"),
        (CLASS, "no entry that can play. a: It has no agent"),
    ],
)
def test_a_folder_that_gives_no_field_is_refused(tmp_path, table, words):
    hand_in(tmp_path, {"a.py": ""})
    with pytest.raises(UserError, match=words):
        load_study(write_study(tmp_path, [table]))


def test_a_large_field_is_told_what_design_would_do(tmp_path):
    hand_in(tmp_path, {f"{number}.py": PLAIN for number in range(56)})
    seats = {"seats": {"shipper": 8, "carrier": 8}}
    for game, condition, words in (
        ("freight", {}, "seats = { shipper = 8, carrier = 8 } and blocks = 210"),
        ("freight", seats | {"blocks": 6}, "too few to seat .* blocks = 210"),
        ("freight", {"seats": {"shipper": 1, "carrier": 1}}, "Seat several"),
        ("bargain", {}, 'lineups = "rotate" and blocks = 1680'),
    ):
        with pytest.raises(UserError, match=words):
            load_for_play(
                write_study(tmp_path, [CLASS], game=game, conditions=[condition]), None, trusted=False
            )
    assert not check_design(
        load_study(write_study(tmp_path, [CLASS], conditions=[seats | {"blocks": 210}])).study
    )


@pytest.mark.process
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can confine.")
def test_a_class_plays_without_those_that_cannot_load_and_keeps_its_field(tmp_path):
    node()
    script = authoring_of("freight").starter_text("agent.mjs")
    seen = "import os\nassert os.listdir('..') == ['Zoë Ng'] and open('rate.txt').read() == '4'\n"
    hand_in(
        tmp_path,
        {
            "Zoë Ng/agent.py": seen + STARTER,
            "Zoë Ng/rate.txt": "4",
            "Jo S/agent.mjs": script,
            "Lost/agent.mjs": f'import "./gone.mjs";\n{script}',
            "crash.py": PLAIN.replace("return table.leave()", "raise ValueError('=oops')"),
            "needy.py": f"import not_installed\n{PLAIN}",
        },
    )
    study, run = write_study(tmp_path, [CLASS], blocks=3), tmp_path / "run"
    done = dealhall("run", study, "--out", run)
    assert "needy is left out. It does not load: ModuleNotFoundError" in done.stderr
    assert "overall:" in done.stdout and "Left out, with no score: Lost and needy" in done.stdout
    grades = {row["agent"]: row for row in rows(run / "grades.csv")}
    assert {name: row["status"] for name, row in grades.items()} == {
        **dict.fromkeys(("Zoë Ng", "Jo S"), "played"),
        **dict.fromkeys(("Lost", "needy"), "left_out"),
        "crash": "had_errors",
    }
    assert (grades["needy"]["score"], float(grades["crash"]["score"]), grades["crash"]["rank"]) == (
        "",
        0,
        "3",
    )
    assert "(needy.py, line 1)" in grades["needy"]["reason"] and "=oops" in grades["crash"]["reason"]
    assert int(grades["crash"]["failed"]) and "gone.mjs" in grades["Lost"]["reason"]
    zoe = {key: float(grades["Zoë Ng"][key]) for key in ("score", "as_shipper", "as_carrier")}
    assert zoe["score"] == pytest.approx((zoe["as_shipper"] + zoe["as_carrier"]) / 2, abs=1e-5)
    assert open_run(run).grades["agent"].to_list() == list(grades)

    hand_in(tmp_path, {"needy.py": PLAIN, "late.py": PLAIN})
    assert "already finished" in dealhall("run", study, "--out", run).stdout
    shutil.rmtree(tmp_path / "entries/Jo S")
    assert "which is gone" in dealhall("run", study, "--out", run, status=2).stderr
