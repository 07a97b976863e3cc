import csv
import shutil
from pathlib import Path

import pytest

from tests.cli.runner import AB_STAR, SAMPLES, get_error, get_report, read_files, run_cli


def read_rows():
    return list(csv.DictReader(Path("out.csv").read_text(encoding="utf-8").splitlines()))


def test_files_are_split_like_learn():
    line = "experiment --heuristic edsm frequency --method prefix interfix --seeds 2 -o out.csv"
    result = run_cli(line, SAMPLES / "file_protocol.txt", "--latex", "t.tex", "--figure", "f.svg")
    assert result.exit_code == 0, result.output
    assert "against edsm, prefix" in result.stdout
    assert {path.name for path in read_files()} >= {"out.csv", "t.tex", "f.svg"}
    rows = read_rows()
    assert len(rows) == 8
    for row in rows:
        options = "--method {method} --heuristic {heuristic} --seed {seed}".format(**row)
        report = get_report(f"learn --split {options}", row["source"])
        assert (row["train_size"], row["final_states"], row["accuracy"]) == tuple(
            map(str, (report["traces"], report["final_states"], report["tests"][0]["accuracy"]))
        )


def test_draws_with_parameters_and_other_methods():
    line = "experiment --regex [abcd]*a --train-size 8 12 --max-length 3 --seeds 1 -o out.csv"
    options = "--algorithm k-tails rpni -p k=1,2 --method prefix minimal-dfa --jobs 1"
    assert run_cli(f"{line} {options}").exit_code == 0
    rows = read_rows()
    variants = "k-tails, k=1", "k-tails, k=2", "RPNI", "minimal-dfa"
    assert [(row["variant"], row["train_size"], row["status"]) for row in rows] == [
        (variant, size, "ok") for size in ("8", "12") for variant in variants
    ]
    assert int(rows[-1]["final_states"]) <= 2


def test_test_file_needs_one_seed_and_target_grades():
    line = "experiment --regex (ab)* -o out.csv"
    assert run_cli(line, AB_STAR, "--test", AB_STAR).exit_code == 0
    [row] = read_rows()
    assert (row["accuracy"], row["is_exact"], row["first_wrong_step"]) == ("1.0", "true", "")


def test_existing_files_are_kept():
    shutil.copy(SAMPLES / "purchase_log.csv", "log.csv")
    Path("t.tex").write_text("mine", encoding="utf-8")
    before = read_files()
    assert "add --force" in get_error("experiment -o log.csv", AB_STAR)
    assert "add --force" in get_error("experiment -o out.csv --latex t.tex", AB_STAR)
    assert "replace an input" in get_error("experiment log.csv -o log.csv --force")
    assert "different files" in get_error("experiment --latex u.tex --figure u.tex", AB_STAR)
    assert "no variant" in get_error("experiment -o out.csv --baseline x", AB_STAR)
    assert read_files() == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "give FILE"),
        ("--regex a*", "needs --train-size"),
        ("x.txt --letters 3", "--letters needs --random"),
        ("x.txt --max-length 3", "--max-length needs"),
        ("x.txt --test y.txt z.txt", "one --test for each"),
        ("x.txt --method prefix suffix", "'suffix' is not one of"),
    ],
)
def test_usage_errors(options, message):
    result = run_cli(f"experiment {options}")
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr


@pytest.mark.parametrize(("regex", "is_equal"), [("(ab)*", True), ("(ab|ba)*", False)])
def test_learn_scores_by_target_alone(regex, is_equal):
    report = get_report(f"learn --regex {regex} --seed 1", AB_STAR)
    [test] = report["tests"]
    assert report["equals_target"] is is_equal
    assert (test["harmonic_bcr"] == 1) is is_equal
    assert test["confusion"]["true_negative"] == 500
