import signal

import pytest

import smviz
from smviz.learning.minimal.encoding import Encoding
from tests.cli.runner import INPUTS, get_error, get_report, run_cli

NOT_A_MONOID = INPUTS / "not_a_monoid.txt"


@pytest.fixture
def sparse():
    target = smviz.from_regex("(a|b)*abba(a|b)*")
    smviz.write_sample(smviz.some_words(target, 60, 10, 1), "sparse.txt")
    return "sparse.txt"


@pytest.mark.parametrize(("method", "size"), [("minimal-monoid", 3), ("minimal-dfa", 3)])
def test_proved_model_is_saved_and_reloaded(method, size):
    report = get_report(f"learn --method {method} -o m.json", NOT_A_MONOID)
    assert (report["final_states"], report["lower_bound"]) == (size, size)
    assert (report["method"], report["is_minimal"]) == (method, True)
    assert report.get("is_monoid") == (True if method == "minimal-monoid" else None)
    reloaded = get_report("evaluate m.json --test", NOT_A_MONOID)
    assert (reloaded["is_minimal"], reloaded["tests"][0]["harmonic_bcr"]) == (True, 1)


def test_interrupt_keeps_unproved_model(sparse, monkeypatch):
    extend_colours = Encoding.extend_colours

    def interrupt_and_extend(*arguments):
        signal.raise_signal(signal.SIGINT)
        extend_colours(*arguments)

    monkeypatch.setattr(Encoding, "extend_colours", interrupt_and_extend)
    result = run_cli("learn --method minimal-monoid -o m.json", sparse)
    assert result.exit_code == 0
    assert "not proved minimal" in result.stdout and "(interrupted)" in result.stdout
    assert result.stderr.startswith("The smallest consistent monoid has between ")
    model = smviz.load_model("m.json")
    assert not model.settings.is_minimal and smviz.evaluate(model, sparse).accuracy == 1


def test_time_limit_is_reported(sparse):
    report = get_report("learn --method minimal-dfa --seconds 1e-9", sparse)
    assert (report["is_minimal"], report["stop_reason"]) == (False, "time limit")
    assert report["lower_bound"] < report["final_states"]


def test_large_sample_is_refused():
    smviz.write_sample(smviz.Sample.from_words(["a" * 201], ["b"]), "long.txt")
    assert "too large for minimal-dfa" in get_error("learn long.txt --method minimal-dfa")


@pytest.mark.parametrize("option", ["--heuristic edsm", "--steps", "--moves 5", "-p k=2"])
def test_options_of_other_methods_are_refused(option):
    result = run_cli(f"learn t.txt --method minimal-dfa {option}")
    assert result.exit_code == 2 and "needs --method" in result.stderr


def test_compare_reports_final_scores():
    pattern = "(a|b)*ab(a|b)*"
    sample = smviz.some_words(smviz.from_regex(pattern), 20, 6, 4)
    smviz.write_sample(sample, "sparse.txt")
    smviz.write_sample(smviz.all_words(smviz.from_regex(pattern), 5), "test.txt")
    line = "compare sparse.txt --heuristic edsm --heuristic frequency --test test.txt --regex"
    first, second = get_report(line, pattern)["runs"]
    expected = smviz.evaluate(smviz.learn(sample, heuristic="frequency"), "test.txt")
    assert (first["equals_target"], first["target_balanced_accuracy"]) == (True, 1)
    assert not second["equals_target"] and second["target_balanced_accuracy"] < 1
    assert second["test_balanced_accuracy"] == expected.balanced_accuracy < 1
