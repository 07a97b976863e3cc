import json

import pytest

from tests.cli.runner import get_error, run_cli

pytestmark = pytest.mark.usefixtures("qapp")


def test_generated_key_passes_check():
    rule = "--method prefix --order rpni"
    assert "2 worksheets" in run_cli(f"homework --regex (a|b)*a -n 2 -o w {rule}").stdout
    assert "--force" in run_cli("homework --regex ab -n 2 -o w").stderr
    result = run_cli(f"check w/sheet_2.txt w/keys/steps_2.txt --strict {rule}")
    assert result.exit_code == 0 and result.stdout.startswith("Correct")
    result = run_cli("check t.txt - --json", stdin="promote a\nmerge b with λ")
    output = json.loads(result.stdout)
    assert (result.exit_code, output["verdict"], output["line"]) == (3, "illegal", 2)


@pytest.mark.parametrize("expression", ["(a|b)*abb", "(<log in><log out>)*"])
def test_options_override_sheet_rule(tmp_path, expression):
    def get_status(*arguments):
        return run_cli(*arguments).exit_code

    rule = "--method", "prefix", "--order", "rpni"
    assert get_status("homework", "--regex", expression, "-n", 1, "-o", tmp_path, *rule) == 0
    files = tmp_path / "sheet_1.txt", tmp_path / "keys/steps_1.txt"
    assert get_status("check", *files, "--strict") == 0
    assert get_status("check", *files, "--method", "interfix") == 3


@pytest.mark.parametrize(
    "line, message",
    [
        ("homework --regex a( -o new", "position 2"),
        ("homework --regex ab -o t.txt", "is a file"),
        ("check t.txt absent.txt", "no such file"),
    ],
)
def test_invalid_arguments(tmp_path, line, message):
    result = run_cli(line)
    assert result.exit_code in (1, 2) and message in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["t.txt"]


def test_short_step_file_is_utf8(tmp_path):
    steps = "promote a\nmerge aa into a\nmerge ab into λ\nmerge abb into λ\n"
    (tmp_path / "steps.txt").write_text(steps, "utf-8")
    (tmp_path / "t.txt").write_text("\tFALSE\naa\tTRUE\nabba\tTRUE\n")
    assert run_cli("check t.txt steps.txt --method prefix --order rpni").stdout.startswith(
        "Correct"
    )


def test_steps_from_stdin():
    marking = run_cli("check t.txt - --json", stdin="promote a\r\n".encode("utf-16")).stdout
    assert json.loads(marking)["legal_steps"] == 1
    assert get_error("check t.txt -", stdin="# none") == "standard input: there is no step to check"


def test_trace_file_gives_one_sheet():
    result = run_cli("homework t.txt -o w --title Week --question graphs --question steps")
    assert "1 worksheet of" in result.stdout
    assert run_cli("check w/sheet_1.txt w/keys/steps_1.txt --strict").exit_code == 0
