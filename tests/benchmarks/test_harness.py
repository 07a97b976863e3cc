import json
import os
import shlex
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

if os.name == "nt":
    pytest.skip("the benchmarks measure with POSIX calls", allow_module_level=True)

from benchmarks import building, peer, process, tables
from benchmarks.data import parse_instance_numbers
from benchmarks.process import ProcessResult
from benchmarks.store import ResultStore

ROOT = Path(__file__).parents[2]
AB_STAR = (ROOT / "samples/ab_star.txt").read_text(encoding="utf-8")
FILES = {
    "data/stamina/1_train.txt": AB_STAR,
    "data/stamina/1_test.txt": AB_STAR,
    "data/pautomac/4.pautomac.train": "3 2\n3 1 0 1\n3 1 1 0\n0\n",
    "data/pautomac/4.pautomac.test": "2 2\n3 1 0 1\n3 1 1 0\n",
    "data/pautomac/4.pautomac_solution.txt": "2\n0.5\n0.5\n",
    "expected/blue_fringe.tsv": "instance\theuristic\n1\tfuture\n2\tedsm\n",
    "expected/paper_stamina.tsv": "instance\tinterfix_states\tmonoid_states\t"
    "monoid_balanced_accuracy\n1\t18\t\t0.5\n2\t1\t1\t1\n",
    "expected/paper_pautomac.tsv": "instance\tinterfix_states\tdfa_perplexity\ttrue_perplexity\n"
    "4\t8\t9\t2\n",
}


@pytest.fixture
def data_directory(tmp_path, monkeypatch):
    """Return a minimal data directory with a space in its name. STAMINA 2 is listed but missing."""
    monkeypatch.setattr(process, "compile_kernel", lambda: None)
    monkeypatch.chdir(ROOT)
    for name, text in FILES.items():
        path = tmp_path / "my data" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return tmp_path / "my data"


def run_benchmark(module, *arguments):
    result = CliRunner().invoke(module.main, list(map(str, arguments)), catch_exceptions=False)
    lines = [line[2:-2].split(" | ") for line in result.stdout.splitlines() if line[:1] == "|"]
    return result, [dict(zip(lines[0], line, strict=True)) for line in lines[2:]]


def build_python_command(code):
    return [sys.executable, "-c", code]


def test_tables_compare_and_resume(data_directory):
    arguments = (
        data_directory,
        "--table=stamina",
        "--method=interfix",
        "--instances=1",
        "--results",
        data_directory,
    )
    result, [row] = run_benchmark(tables, *arguments)
    expected = {"Input": "18", "States": "6", "Paper's states": "–", "Balanced accuracy": "1.00"}
    assert row.items() >= expected.items()
    assert "0 of 1 runs" in result.stderr

    second_result, rows = run_benchmark(tables, *arguments)
    assert rows[0] == row
    assert "0 of 1 runs" not in second_result.stderr

    missing_result, _ = run_benchmark(tables, *arguments, "--instances=2")
    assert (missing_result.exit_code, "2_test.txt" in missing_result.stderr) == (1, True)


def test_tables_score_perplexity(data_directory):
    options = "--table=pautomac", "--method=prefix", "--authors-alergia"
    result, [row] = run_benchmark(tables, data_directory, *options, "--results", data_directory)
    assert (row["Perplexity"], row["Paper's perplexity"]) == ("2.00", "9.00")
    assert "on 1 of 1. The median is" in result.stdout


def test_peer_receives_row_settings(data_directory):
    code = (
        "import os, sys; assert os.path.exists(sys.argv[1]);"
        "assert sys.argv[2:] == ['interfix', 'future', 'labels'];"
        f"print('chatter'); print({json.dumps({'final_states': 5, 'learn_seconds': 99})!r})"
    )
    command = shlex.join(build_python_command(code)) + " {file} {method} {heuristic} {check}"
    result, [row] = run_benchmark(
        peer, data_directory, "--command", command, "--instances=1", "--repeats=1"
    )
    assert (row["States"], row["Difference"], row["Peer's seconds"]) == ("6", "+20.00%", "99.00")
    assert result.exit_code == 0


def test_summary_excludes_unfinished_runs():
    smviz_run = ProcessResult({"learn_seconds": 2, "final_states": 99}, 7, 0)
    peers = [
        ProcessResult({"learn_seconds": 8, "final_states": 100}, 50, 0),
        ProcessResult({}, 18, 0),
        ProcessResult({}, 600, 0, timed_out=True),
    ]
    comparisons = [peer.PeerComparison("1", "edsm", smviz_run, run) for run in peers]
    assert [peer.format_row(comparison)["Ratio"] for comparison in comparisons] == [
        "4.0",
        "9.0",
        "> 300.0",
    ]
    assert peer.format_summary(comparisons) == (
        "Both finished 2 of 3. On those, the peer's time over ours has geometric mean 6.0 and "
        "minimum 4.0. Sizes differ by at most 1.00%."
    )


@pytest.mark.parametrize(("seconds", "best"), [([3, 1, 2], 1), ([60, 1, 1], 60)])
def test_only_short_runs_are_repeated(monkeypatch, seconds, best):
    runs = (ProcessResult({}, wall, 0) for wall in seconds)
    monkeypatch.setattr(process, "run_command", lambda *_: next(runs))
    assert peer.measure_best_run([], 3, 600).seconds == best


def test_building_reports_both_files(data_directory):
    _, (largest, generated) = run_benchmark(building, data_directory, "--traces=2", "--repeats=1")
    assert (largest["File"], largest["Interfix states"]) == ("PAutomaC 4", "8")
    assert generated["Traces"] == "2"
    assert len(set(building.SYMBOLS)) == 64


def test_longer_timeout_retries_run(tmp_path):
    command, store = (
        build_python_command("import signal; signal.pause()"),
        ResultStore(tmp_path, "one"),
    )
    run = process.run_command(command, 0.05)
    store.save_result(command, run)
    assert run.timed_out
    assert store.load_result(command, 0.05) == run
    assert store.load_result(command, 9999) is None
    assert ResultStore(tmp_path, "another").load_result(command, 0.05) is None


def test_failure_reports_cause(tmp_path):
    assert (
        process.run_command(build_python_command("exit('no room')"), 600).error
        == "exit status 1. no room"
    )
    assert "No such file" in process.run_command([str(tmp_path / "absent")], 600).error


def test_parse_instance_ranges():
    assert parse_instance_numbers("1-3,8") == {1, 2, 3, 8}
