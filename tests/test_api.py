import ast
from pathlib import Path

import pytest

import smviz


def test_stub_matches_lazy_exports():
    tree = ast.parse(Path(smviz.__file__).with_suffix(".pyi").read_text(encoding="utf-8"))
    declared = {node.asname for node in ast.walk(tree) if isinstance(node, ast.alias)} - {None}
    assert declared == set(smviz.__all__) <= set(dir(smviz))
    assert all(getattr(smviz, name) for name in declared)
    assert not hasattr(smviz, "absent")


@pytest.mark.parametrize("choice", ["method", "heuristic", "check", "order"])
def test_learn_rejects_unknown_choice(choice):
    with pytest.raises(smviz.InputError, match=f"there is no {choice} “x”"):
        smviz.learn(smviz.Sample.from_words(["a"]), **{choice: "x"})


@pytest.mark.parametrize("heuristic", [42, Path("heuristic.py")])
def test_settings_reject_invalid_heuristic(heuristic):
    with pytest.raises(smviz.InputError, match="UserHeuristic"):
        smviz.Settings(heuristic)


def test_from_words_accepts_integers_and_rejects_bare_string():
    assert smviz.Sample.from_words([[0, 10]], [[1]]).get_trace(0).symbols == ("0", "10")
    with pytest.raises(smviz.InputError, match="list of words"):
        smviz.Sample.from_words("abab")
