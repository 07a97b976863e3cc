import json
from pathlib import Path

import pytest

import smviz
from tests.cli.runner import run_cli

CONTAINS_AB = "(a|b)*ab(a|b)*"
TWO_HEURISTICS = "--heuristic edsm --heuristic frequency"


@pytest.fixture(autouse=True)
def sparse_sample():
    smviz.write_sample(smviz.some_words(smviz.from_regex(CONTAINS_AB), 20, 6, 4), "sparse.txt")


def test_divergence_step_and_verdicts():
    fields = json.loads(
        run_cli(f"compare sparse.txt {TWO_HEURISTICS} --regex {CONTAINS_AB} --json").stdout
    )
    assert (fields["first_difference"], fields["shortest_disagreement"]) == (5, list("abaa"))
    assert [(r["step"]["red"], r["first_wrong_step"]) for r in fields["runs"]] == [
        ("ba", None),
        ("λ", 5),
    ]
    text = run_cli(f"compare sparse.txt {TWO_HEURISTICS} --regex {CONTAINS_AB}").stdout
    assert "Legal merges: ba (score 5), λ (score 4), b (score 4), a (score 2)" in text
    assert "✕ Wrong merge. The context (a, λ) tells baa and λ apart" in text


def test_heuristic_file():
    Path("mine.py").write_text("def score(pairs):\n    return len(pairs)\n")
    line = "compare sparse.txt --method prefix --heuristic mine.py --heuristic states-merged --json"
    assert json.loads(run_cli(line).stdout)["first_difference"] is None
    fields = json.loads(run_cli("learn sparse.txt --heuristic mine.py --json").stdout)
    assert (fields["settings"]["heuristic"], fields["final_states"]) == ("mine.py", 10)
    Path("mine.py").write_text("def score(pairs):\n    return pairs.size\n")
    result = run_cli("learn sparse.txt --heuristic mine.py")
    assert result.exit_code == 1 and "    return pairs.size\n" in result.stderr
    assert result.stderr.splitlines()[-1].startswith("Error: mine.py, line 2: AttributeError")


def test_shrunk_sample_diverges():
    assert (
        "Saved small.txt"
        in run_cli(f"compare sparse.txt {TWO_HEURISTICS} --shrink small.txt").stdout
    )
    fields = json.loads(run_cli(f"compare small.txt {TWO_HEURISTICS} --json").stdout)
    assert [run["step"]["red"] for run in fields["runs"]] == ["ba", "λ"]
    assert len(smviz.read_sample("small.txt")) < 15
    assert (
        "would replace an input"
        in run_cli(f"compare sparse.txt {TWO_HEURISTICS} --shrink sparse.txt").stderr
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--heuristic edsm", "twice"),
        (f"{TWO_HEURISTICS} --heuristic future", "once for each"),
        ("--heuristic edsm --heuristic best", "there is no heuristic “best”"),
        ("--heuristic edsm --heuristic gone.py", "gone.py: No such file"),
    ],
)
def test_invalid_options(options, cause):
    result = run_cli(f"compare sparse.txt {options}")
    assert result.exit_code != 0 and cause in result.stderr
