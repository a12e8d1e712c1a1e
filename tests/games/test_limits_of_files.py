"""Small files that would cost far more than their size are refused at a stated limit, in plain words."""

import pytest

from dealhall.analysis.importers.formats import Options, read_corpus
from dealhall.base.documents import read_document
from dealhall.base.errors import UserError
from dealhall.base.toml_source import TomlSource
from tests.test_limits import capped, one_thread  # noqa: F401

KEY = ".".join("a" * 10_000)


def saved(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def chat(*speakers):
    lines = (f"c{number},s{one},Hello\n" for number, count in enumerate(speakers) for one in range(count))
    return "conversation,speaker,text\n" + "".join(lines)


def test_a_dotted_key_of_20_kb_is_refused_under_a_cap(tmp_path):
    study = saved(tmp_path, "study.toml", f'game = "freight"\n{KEY} = 1\n')
    assert "line 2: A key may have 16 dotted parts at most" in capped("run", study, status=2).stderr


@pytest.mark.parametrize(
    "form",
    ["{} = 1", "[{}]", "[[{}]]", "x = {{ {} = 1 }}", "x = '''#'''\n{} = 1", "x = \u201ca\u201d\n{} = 1"],
)
@pytest.mark.parametrize("part", ["a", ' "b.=" ', "'#'"])
def test_a_key_may_have_16_parts_however_it_is_written(tmp_path, form, part):
    assert TomlSource(saved(tmp_path, "study.toml", form.format(".".join([part] * 16)))).data
    with pytest.raises(UserError, match="16 dotted parts"):
        TomlSource(saved(tmp_path, "study.toml", form.format(".".join([part] * 17))))


def test_dots_and_brackets_in_text_comments_and_numbers_are_free(tmp_path):
    marks = ".[" * 50
    text = (
        f'''a = "\\"{marks}"\nb = '{marks}' # {marks}\nc = """\n"{marks}\\"""{marks}""""\nd = {[0.5] * 50}'''
    )
    assert TomlSource(saved(tmp_path, "study.toml", text)).data["b"] == marks


def test_a_deep_study_is_refused_and_a_long_blank_line_costs_nothing(tmp_path):
    with pytest.raises(UserError, match="nested 16 deep at most"):
        TomlSource(saved(tmp_path, "study.toml", "a = " + "[" * 5000))
    source = TomlSource(saved(tmp_path, "study.toml", " " * 200_000 + "\n[ t ]\n  'k' = 1"))
    assert "line 3" in str(source.error(("t", "k"), "No."))


@pytest.mark.parametrize("name", ["deep.json", "deep.yaml"])
def test_a_scenario_may_be_nested_64_deep(tmp_path, name):
    core = "1" if name.endswith("json") else "one"
    assert read_document(saved(tmp_path, name, "[" * 64 + core + "]" * 64))
    for depth in (65, 100_000):
        with pytest.raises(UserError, match="nested over 64 deep"):
            read_document(saved(tmp_path, name, "[" * depth + core + "]" * depth))


def test_aliases_cannot_make_a_scenario_vast_or_endless(tmp_path):
    wide = f"a: &a [{'x,' * 2000}]\nscenarios: [{'*a,' * 2000}]"
    with pytest.raises(UserError, match="aliases that expand"):
        read_document(saved(tmp_path, "wide.yaml", wide))
    with pytest.raises(UserError, match="nested over 64 deep"):
        read_document(saved(tmp_path, "loop.yaml", "a: &a [*a]"))


def test_a_dialogue_of_over_256_speakers_is_left_out_and_listed(tmp_path):
    corpus = read_corpus("chat", saved(tmp_path, "chat.csv", chat(256, 257, 2)), Options())
    assert [one.source for one in corpus.dialogues] == ["c0", "c2"]
    assert [one.place for one in corpus.skipped] == ["dialogue 'c1'"]
    with pytest.raises(UserError, match="3,000 speakers, and a dialogue may have 256"):
        read_corpus("chat", saved(tmp_path, "chat.csv", chat(3000)), Options())


@pytest.mark.full_size
def test_3000_speakers_in_the_largest_dialogues_are_analysed_under_a_cap(tmp_path):
    capped("import", "chat", saved(tmp_path, "chat.csv", chat(*[256] * 12)), "--out", tmp_path / "run")
    assert "0 of 12 dialogues" in capped("analyze", tmp_path / "run").stdout


def test_a_deep_record_is_left_out_in_plain_words(tmp_path):
    text = f'[{{"speaker": {"[" * 100_000}, {{"speaker": "Ana", "conversation": "c1", "text": "Hello"}}]'
    (skipped,) = read_corpus("chat", saved(tmp_path, "chat.json", text), Options()).skipped
    assert skipped.reason == "its lists or maps are nested hundreds deep"
