import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest

from smviz.cli.progress import ProgressReporter
from smviz.learning.blue_fringe.settings import get_default_alergia
from tests.cli.runner import INPUTS, get_report, run_cli


@pytest.fixture(autouse=True)
def input_files(tmp_path):
    shutil.copytree(INPUTS, tmp_path, dirs_exist_ok=True)
    Path("solution.txt").write_text("4\n0.1\n0.2\n0.3\n0.1\n")


def test_json_keys():
    fields = get_report("learn ab_star.txt --test not_a_monoid.txt --test unlabelled.txt")
    expected = {"traces": 11, "distinct_traces": 11, "alphabet": ["a", "b"], "is_monoid": True}
    assert fields.items() >= (expected | {"initial_states": 18, "final_states": 6}).items()
    assert {"steps", "learn_seconds"} <= fields.keys()
    labelled, unlabelled = fields["tests"]
    assert (labelled["balanced_accuracy"], labelled["perplexity"]) == (1, None)
    assert (unlabelled["balanced_accuracy"], unlabelled["perplexity_against"]) == (
        None,
        "empirical",
    )


def test_prefix_method_has_no_verdict():
    fields = get_report("learn only_positive.txt --method prefix --heuristic future --order rpni")
    assert (fields["initial_states"], "is_monoid" in fields) == (6, False)
    assert (fields["settings"]["heuristic"], fields["settings"]["order"]) == ("future", "rpni")


def test_step_log_and_failing_square():
    text = run_cli("learn not_a_monoid.txt --steps").stdout
    assert "Step 1: promote b" in text and "Step 2: merge ab into λ, score 1" in text
    assert "(a·b)·b = b but a·(b·b) = λ" in text
    fields = get_report("learn not_a_monoid.txt --steps")
    steps = [(step["blue"], step["red"]) for step in fields["step_log"]]
    assert steps == [("b", None), ("ab", "λ"), ("bb", "b"), ("a", None)]
    assert (fields["verdict"], fields["failing_square"]["a_qb"]) == ("contradictory", "λ")


def test_collapse_message():
    assert "no trace is rejected" in run_cli("learn only_positive.txt --check labels").stdout


@pytest.mark.parametrize("method", ["prefix", "interfix"])
@pytest.mark.parametrize(
    "options, changes",
    [
        ("--check alergia", {}),
        ("--alpha 0.3", {"alpha": 0.3}),
        ("--depth all", {"depth": None}),
        ("--authors-alergia --depth 3", {"alpha": 0.001, "depth": 3, "stopping": False}),
    ],
)
def test_alergia_options_override_defaults(method, options, changes):
    settings = get_report(f"learn ab_star.txt --method {method} {options}")["settings"]
    assert settings["alergia"] == asdict(get_default_alergia(method, 11)) | changes


def test_notices_in_stderr_and_json():
    result = run_cli("learn cut_short.txt --json")
    (notice,) = json.loads(result.stdout)["notices"]
    assert "promises 5" in notice and notice in result.stderr


@pytest.mark.parametrize("policy, traces", [("drop", 1), ("majority", 3)])
def test_contradiction_policy(policy, traces):
    Path("both.txt").write_text("+ a\n+ a\n- a\n- b\n")
    fields = get_report(f"learn both.txt --contradictions {policy}")
    assert (fields["traces"], len(fields["notices"])) == (traces, 1)


def test_split_is_seeded():
    runs = [get_report(f"learn ab_star.txt --split --steps --seed {seed}") for seed in (0, 0, 1)]
    assert (runs[0]["traces"], runs[0]["tests"][0]["traces"]) == (9, 2)
    assert runs[0]["step_log"] == runs[1]["step_log"] != runs[2]["step_log"]


def test_evaluate_matches_learn():
    scoring = "--test unlabelled.txt --solution solution.txt"
    tests = get_report(f"learn only_positive.txt -o m.json {scoring}")["tests"]
    assert tests[0]["perplexity_against"] == "solution"
    assert get_report(f"evaluate m.json {scoring}")["tests"] == tests
    assert (
        f"perplexity {tests[0]['perplexity']:.2f}" in run_cli(f"evaluate m.json {scoring}").stdout
    )


@pytest.mark.parametrize(
    "line, message",
    [
        ("learn absent.txt", "absent.txt: there is no such file"),
        ("learn bad_length.txt", "bad_length.txt, line 3"),
        ("learn both_labels.txt", "line 4 rejects it; add --contradictions drop"),
        ("learn ab_star.txt --format stamina", "ab_star.txt, line"),
        ("learn ab_star.txt --format xml", "choose from abbadingo"),
        ("learn ab_star.txt --test bad_length.txt", "bad_length.txt, line 3"),
        ("learn ab_star.txt --test ab_star.txt --solution solution.txt", "solution.txt: the sol"),
        ("learn ab_star.txt --solution solution.txt", "one --solution for each --test"),
        ("learn ab_star.txt -o m.png", "m.png: a model's file name"),
        ("learn ab_star.txt -o absent/m.json", "does not exist"),
        ("learn ab_star.txt --alpha 0", "alpha must be above 0"),
        ("learn ab_star.txt --depth deep", "an integer or all"),
        ("learn ab_star.txt --alpha 0.1 --check labels", "need the alergia check"),
        ("learn ab_star.txt --seed 1", "--seed needs --split"),
        ("evaluate ab_star.txt --test ab_star.txt", "not a saved smviz model"),
        ("evaluate absent.json --test ab_star.txt", "absent.json: there is no such file"),
        ("evaluate m.json", "--test"),
        ("lern ab_star.txt", "No such command"),
    ],
)
def test_invalid_input_fails_before_learning(monkeypatch, line, message):
    monkeypatch.setattr(
        ProgressReporter, "on_graph_built", lambda *_: pytest.fail("learning began")
    )
    result = run_cli(line)
    assert result.exit_code != 0
    assert (result.stdout, result.stderr.count("Error:")) == ("", 1)
    assert message in result.stderr


def test_mismatch_caveats():
    Path("up.txt").write_text("+ A B\n- a\n")
    assert (
        "not seen in training are rejected: “A” and “B”"
        in run_cli("learn t.txt --test up.txt").stdout
    )
    assert "not seen" not in run_cli("learn t.txt --test t.txt").stdout
    output = run_cli(
        "compare t.txt --order paper --order paper --regex (AB)* --shrink s.txt"
    ).stdout
    assert "disagrees with the label of 2 traces" in output and "s.txt is not written" in output
    assert (
        "on the prefix tree, with order"
        in run_cli("check t.txt - --method prefix", stdin="P a").stdout
    )


def test_stamina_graph_size_matches_paper(data):
    directory = data / "data/stamina"
    fields = get_report("learn --test", directory / "1_test.txt", directory / "1_train.txt")
    assert fields["initial_states"] == 43_330
    assert 0.5 <= fields["tests"][0]["balanced_accuracy"] <= 1
