import json

import pytest

from tests.cli.runner import SAMPLES, get_report, run_cli

COUNT_KEYS = ["dfa_states", "elements", *(f"{name}_classes" for name in "rljh"), "idempotents"]


def inspect_json(*arguments):
    return get_report("inspect", *arguments)


def test_regex_report():
    fields = inspect_json("--regex", "(ab)*", "--table")
    assert [fields[key] for key in COUNT_KEYS] == [3, 6, 4, 4, 3, 6, 4]
    assert fields["star_free"] is True and fields["least_classes"] == ["SL"]
    assert ["aba", "a"] in fields["presentation"] and fields["forbidden_factors"] == ["aa", "bb"]
    assert fields["egg_boxes"][1]["cells"] == [[["a"], ["ab"]], [["ba"], ["b"]]]
    assert fields["table"]["elements"][fields["table"]["products"][1][2]] == "ab"
    assert fields["answers"]["SP"]["witness"]["accepted"] == "ab"


def test_words_and_target():
    fields = inspect_json("--regex", "(aa)*", "--alphabet", "b", "--word", "aaa", "--word", "λ")
    assert fields["words"][0] == {
        "word": "aaa",
        "accepted": False,
        "element": "a",
        "idempotent_power": "λ",
        "exponent": 2,
    }
    assert (fields["equal"], fields["context"]) == (False, ["λ", "λ"])
    assert inspect_json("--regex", "(ab)*", "--word", "aba", "--word", "a")["equal"]
    target = inspect_json("--regex", "a*", "--target-regex", "a*|ab")["target"]
    assert target == {"equal": False, "difference": "ab", "accepted": False}


def test_traces_and_saved_model_agree(tmp_path):
    traces, model = SAMPLES / "contradictory.txt", tmp_path / "model.json"
    run_cli("learn", traces, "-o", model)
    learned, saved = inspect_json(traces, model, "--target", model)
    assert learned["verdict"] == saved["verdict"] == "contradictory"
    assert learned["answers"] == saved["answers"] and learned["target"]["equal"]
    assert "the learned language and its own syntactic monoid" in run_cli("inspect", traces).stdout


def test_cap_exceeded():
    arguments = (
        "--regex",
        "(ab+|ac+)*ab+d(b+d|c+d)*",
        "--cap",
        5,
        "--table",
        "--word",
        "a",
        "--word",
        "b",
    )
    fields = inspect_json(*arguments)
    assert fields["elements"] is fields["star_free"] is fields["table"] is None
    assert "SF" in fields["undecided"] and fields["context"]
    assert "Undecided: its size" in run_cli("inspect", *arguments).stdout


@pytest.mark.parametrize("limit", [0, 1])
def test_truncated_list_heading(limit):
    assert (
        f"Egg-boxes (the first {limit} of 3"
        in run_cli("inspect", "--regex", "(ab)*", "--limit", limit).stdout
    )


def test_invalid_file_does_not_stop_others(tmp_path):
    (good := tmp_path / "good.att").write_text("0\t1\ta\ta\n1\t0\ta\ta\n0\n")
    result = run_cli("inspect", tmp_path / "absent.att", good, "--json")
    bad, fields = json.loads(result.stdout)
    assert result.exit_code == 1 and "absent.att" in bad["error"] and "absent.att" in result.stderr
    assert fields["classes"] == ["Zp", "Reg"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "either FILE or --regex"),
        (["x.att", "--regex", "a"], 2, "either FILE or --regex"),
        (["x.att", "--alphabet", "ab"], 2, "--alphabet needs"),
        (["--regex", "a", *["--word", "a"] * 3], 2, "once or twice"),
        (["--regex", "a", "--word", "ax"], 1, "“ax” is not a word over a"),
        (["absent.json"], 1, "absent.json"),
    ],
)
def test_invalid_arguments(arguments, status, message):
    result = run_cli("inspect", *arguments)
    assert result.exit_code == status and message in result.stderr
