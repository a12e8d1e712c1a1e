"""What `dealhall train` refuses. tests/studies/test_training.py runs it."""

import os

from tests.support.commands import dealhall


def test_train_names_the_cause_and_overwrites_nothing(tmp_path):
    def refusal(*words, **options):
        return dealhall("train", *words, status=2, cwd=tmp_path, **options).stderr

    assert "Did you mean 'rl2-fixed'?" in refusal("rl2fixed")
    assert "--scale" in refusal("ml", "--scale", "nan")
    (tmp_path / "carrier.npz").write_text("precious")
    assert "--role shipper" in refusal("ml", "--out", ".")
    assert "it is a file" in refusal("ml", "--out", "carrier.npz")
    assert (tmp_path / "carrier.npz").read_text() == "precious"
    (tmp_path / "gymnasium.py").write_text("raise ModuleNotFoundError(name='gymnasium')")
    assert "pip install '.[train]'" in refusal("rl", env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert not (tmp_path / "weights").exists()
