import json
from pathlib import Path

import pytest

from smviz import read_sample
from tests.cli.runner import get_error, run_cli


def test_six_sets_are_written(tmp_path):
    result = run_cli("generate --regex .*aba.* --alphabet c -o sets/new --seed 2 --short")
    assert (result.exit_code, result.stdout.count("Saved")) == (0, 6)
    assert "language_Train.txt: Too few accepted words" in result.stderr
    assert "c" in (tmp_path / "sets/new/language_TestLA.txt").read_text()
    assert "--force" in run_cli("generate --regex a -o sets/new").stderr
    assert run_cli("generate --regex a -o sets/new --force").exit_code == 0


def test_learn_finds_sibling_test_sets(tmp_path):
    (tmp_path / "x.att").write_text("0 0 b\n0 1 a\n1 0 b\n0\n1\n")
    assert run_cli("generate x.att -o .").exit_code == 0
    assert run_cli("generate x.att -o x_Train.txt --up-to 4 --force").exit_code == 0
    result = run_cli("learn x_Train.txt --json")
    scores = {t["source"]: t["balanced_accuracy"] for t in json.loads(result.stdout)["tests"]}
    assert scores == {f"x_Test{key}.txt": 1 for key in ("SR", "LR", "SA", "LA")}
    assert "beside it" in result.stderr
    for options in ("--split", "--test x_Dev.txt"):
        assert len(json.loads(run_cli(f"learn x_Train.txt --json {options}").stdout)["tests"]) == 1


def test_words_option_is_seeded():
    for name, seed in ("a", 1), ("b", 1), ("c", 2):
        run_cli(f"generate --regex (ab)* --up-to 6 --words 20 --seed {seed} -o {name}")
    sample = read_sample("a")
    assert sample.distinct_word_count == len(sample) == 20 and sample.lengths.max() <= 6
    assert Path("a").read_bytes() == Path("b").read_bytes() != Path("c").read_bytes()
    assert "there are 3 words" in get_error("generate --regex ab --up-to 1 --words 4 -o d")
    assert run_cli("generate --regex ab --words 4 -o d").exit_code == 2


@pytest.mark.parametrize(
    "line, status, message",
    [
        ("-o out", 2, "either"),
        ("x.att --regex a -o out", 2, "either"),
        ("--regex a --up-to 3 --seed 0 -o out", 2, "takes no"),
        ("--regex ab --up-to 99 -o out", 1, "longest length is 18"),
        ("--regex a( -o out", 1, "position 2"),
        ("--regex a --name a/b -o out", 1, "name"),
        ("--regex a -o x.att", 1, "is a file"),
        ("x.att --up-to 1 -o x.att --force", 1, "input file"),
        ("y.att -o out", 1, "no such file"),
    ],
)
def test_invalid_arguments(tmp_path, line, status, message):
    (tmp_path / "x.att").write_text("0\n")
    result = run_cli(f"generate {line}")
    assert (result.exit_code, message in result.stderr) == (status, True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["t.txt", "x.att"]
