"""Which files an outside agent is given, and what its host is told of those that it is not."""

import pytest

from dealhall import UserError
from dealhall.study.loading import load_study
from tests.support.studies import write_study


def study_with(folder, texts, *uses, begun=None, **keys):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{text}\nclass Bot: ...\n")
    entries = [
        {"name": f"bot{n}", "use": f"{use}:Bot", "roles": ["carrier"], **keys} for n, use in enumerate(uses)
    ]
    return load_study(write_study(folder, [*entries, "r"], seed=None), begun=begun)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("open('data/k.txt')", 'files = ["data/k.txt"]'),
        ("Path(__file__).parent / 'data' / 'k.txt'", 'files = ["data"]'),
        ("os.path.join(HERE, 'data', 'k.txt')", 'files = ["data"]'),
        ("open(f'weights_{role}.npz')", 'files = ["weights_carrier.npz"]'),
        ("glob('*.npz')", 'files = ["weights_carrier.npz"]'),
        ("os.environ.get('GREED', 0)", 'env = ["GREED"]'),
        ("os.getenv('GREED')", 'env = ["GREED"]'),
        (
            "print('Well, *.', '.', '..', f'{a}', f'{a}z', 'study.toml', os.getenv('PATH'), getenv('NO'))",
            None,
        ),
    ],
)
def test_the_host_is_told_what_an_agents_code_names_and_will_not_find(tmp_path, monkeypatch, line, advice):
    monkeypatch.setenv("GREED", "4")
    files = {"bot.py": line, "data/k.txt": "", "weights_carrier.npz": ""}
    assert [advice in note for note in study_with(tmp_path, files, "bot.py").notes] == [True] * bool(advice)
    granted = {"files": ["data", "weights_carrier.npz"], "env": ["GREED"]}
    assert not study_with(tmp_path, files, "bot.py", **granted).notes


def test_an_agent_with_a_folder_of_its_own_gets_nothing_outside_it_by_naming_it(tmp_path):
    files = {"eve/bot.py": "import hosts, helper, benched.bot", "hosts.py": "", "benched/bot.py": ""}
    loaded = study_with(
        tmp_path, files | {"flat.py": "import helper", "helper.py": ""}, "eve/bot.py", "flat.py"
    )
    assert [list(one.sources) for one in loaded.study.agents[:2]] == [
        ["eve/bot.py"],
        ["flat.py", "helper.py"],
    ]
    assert '["benched/bot.py", "helper.py", "hosts.py"]' in loaded.notes[0]


@pytest.mark.parametrize("inner", ["src", "package"])
def test_a_project_is_owned_from_its_top_but_not_the_folder_of_all_entrants(tmp_path, inner):
    names = [f"entrants/cy/{name}" for name in ("data/k.txt", "package/__init__.py", f"{inner}/bot.py")]
    loaded = study_with(tmp_path, dict.fromkeys([*names, "entrants/benched/bot.py"], ""), names[-1])
    assert set(loaded.study.agents[0].sources) == set(names)


def test_a_run_from_before_confinement_goes_on_only_if_its_agents_must_be_the_same(tmp_path, monkeypatch):
    def resumed(line):
        now = study_with(tmp_path, {"bot.py": line, "helper.py": "", "k.txt": ""}, "bot.py").study
        mine, *others = now.agents
        then = {"owner": None, "packages": {}, "sources": {"bot.py": mine.sources["bot.py"]}}
        begun = now.model_copy(update={"agents": [mine.model_copy(update=then), *others]})
        return study_with(tmp_path, {}, "bot.py", begun=begun), begun

    monkeypatch.setenv("GREED", "4")
    loaded, begun = resumed("import numpy")
    assert loaded.study == begun and "may meet itself" in loaded.notes[0]
    for line in ("import helper", "open('k.txt')", "os.getenv('GREED')"):
        with pytest.raises(UserError, match=r"a run of dealhall 0\.1"):
            resumed(line)
