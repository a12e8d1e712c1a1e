"""Finding an agent's class by its `use`."""

from dealhall.agents.loading import load_agent


def test_an_agents_file_may_have_its_suffix_in_capitals(tmp_path):
    (tmp_path / "SHOUTED.PY").write_text("from dealhall import Agent\nclass Loud(Agent): ...\n")
    assert load_agent(f"{tmp_path / 'SHOUTED.PY'}:Loud").__name__ == "Loud"
