import signal

import pytest

from smviz.cli.progress import ProgressReporter
from tests.cli.runner import AB_STAR, ROOT, get_report, run_cli


def run_search(file, *options):
    return get_report("learn", file, "--method", "search", "--moves", 5000, *options)


def test_json_keys():
    fields = run_search(AB_STAR, "--test", AB_STAR, "--steps", "--seed", 2)
    expected = {"traces": 11, "distinct_traces": 11, "alphabet": ["a", "b"], "method": "search"}
    expected |= {"initial_states": 1, "final_states": 3, "elements": 6, "disagreeing_lines": []}
    assert expected.items() <= fields.items()
    assert fields["settings"]["seed"] == 2 and fields["learn_seconds"] > 0
    assert fields["tests"][0]["balanced_accuracy"] == 1
    assert len(fields["step_log"]) == fields["steps"]
    assert fields["step_log"][-1]["score"] == fields["description_length"]["total"]


def test_selection_is_reported():
    traces = ROOT / "samples/contains_aba.txt"
    selection = run_search(traces)["selection"]
    assert selection["winner"] in {row["method"] for row in selection["candidates"]}
    assert not selection["is_sparse"]
    text = run_cli("learn", AB_STAR, "--method", "search", "--moves", 5000).stdout
    assert "it describes the sample most briefly" in text and "No accuracy estimate" in text


@pytest.mark.parametrize("start", [(), ("--start", "prefix"), ("--start", "interfix")])
def test_contradictions_are_reported(start, tmp_path):
    lines = [f"{'ab' * n}\tTRUE" for n in (1, 1, 2, 3, 4)]
    lines += [f"{word}\tFALSE" for word in ("a", "b", "ab", "ba", "aba", "abb", "aab")]
    (file := tmp_path / "traces.txt").write_text("\n".join(lines))
    assert run_search(file, *start)["disagreeing_lines"] == [8]
    text = run_cli("learn", file, "--method", "search", "--moves", 5000, *start).stdout
    assert "It disagrees with 1 training trace: line 8\n" in text
    assert run_search(file, "--contradictions", "drop", *start)["disagreeing_lines"] == []


@pytest.mark.parametrize("suffix", [".json", ".att", ".dot"])
def test_inspect_saved_result(suffix, tmp_path):
    run_search(AB_STAR, "-o", saved := tmp_path / f"model{suffix}")
    assert get_report("inspect", saved)["elements"] == 6


def test_evaluate_matches_learn(tmp_path):
    traces = ROOT / "samples/positive_only.txt"
    learned = run_search(traces, "--test", traces, "-o", saved := tmp_path / "model.json")
    assert learned["tests"][0]["perplexity"] > 1
    assert get_report("evaluate", saved, "--test", traces)["tests"] == learned["tests"]


def test_interrupt_reports_best_model(monkeypatch):
    monkeypatch.setattr(
        ProgressReporter, "on_search_progress", lambda *_: signal.raise_signal(signal.SIGINT)
    )
    previous_handler = signal.getsignal(signal.SIGINT)
    fields = get_report("learn", AB_STAR, "--method", "search", "--seconds", 1000)
    assert fields["interrupted"] and fields["final_states"] == 3
    assert signal.getsignal(signal.SIGINT) is previous_handler


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--moves 5", "--moves needs --method search"),
        ("--method prefix --start prefix", "--start needs --method search"),
        ("--method search --heuristic edsm", "--heuristic needs --start"),
        ("--method search --seconds inf", "finite"),
    ],
)
def test_ineffective_options_are_rejected(options, message):
    result = run_cli("learn", AB_STAR, *options.split())
    assert result.exit_code and message in result.stderr
