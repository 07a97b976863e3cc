from pathlib import Path

import pytest

from smviz.core import construction
from tests.cli.runner import get_error, read_files, run_cli

TRACE_COMMANDS = [
    "learn {} -o m.json --force",
    "evaluate m.json --test {}",
    "learn {} --method prefix --check alergia",
    "compare {} --order paper --order rpni",
    "inspect {} --table",
]


@pytest.mark.parametrize(
    "content", ["+ a b\n", "+\n", "-\n", "- a\n- b a\n", "+ a a\n- a\n", "1 0\n0\n"]
)
def test_minimal_samples(content):
    Path("x.txt").write_text(content)
    for line in TRACE_COMMANDS:
        assert run_cli(line.format("x.txt")).exit_code == 0, line


@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"\x89PNG\0\1", "binary")])
def test_unreadable_file_is_named(content, cause):
    Path("x").write_bytes(content)
    run_cli("learn t.txt -o m.json")
    others = "evaluate x --test t.txt", "learn t.txt --test t.txt --solution x", "export x -o o.svg"
    more = "generate x -o o", "homework x -o o", "check x t.txt", "check t.txt x"
    for line in *TRACE_COMMANDS, *others, *more, "learn x --method search":
        message = get_error(line.format("x"))
        assert message.startswith("x: ") and cause in message, line


def test_error_hints_match_command_options():
    Path("both.txt").write_text("+ a\n- a\n")
    assert "--contradictions drop" in get_error("export both.txt -o o.svg")
    assert get_error("check both.txt t.txt").endswith("line 2 rejects it")


def test_factor_limit_suggests_prefix_method(monkeypatch):
    Path("x.txt").write_text("+ a b a\n- a\n")
    monkeypatch.setattr(construction, "MAX_FACTORS", 7)
    assert run_cli("learn x.txt").exit_code == 0
    monkeypatch.setattr(construction, "MAX_FACTORS", 6)
    for line in "learn x.txt", "inspect x.txt", "export x.txt -o o.svg":
        assert get_error(line).endswith("can still be used with --method prefix")
    assert run_cli("learn x.txt --method prefix").exit_code == 0


def test_heuristic_error_shows_user_line():
    Path("h.py").write_text("def score(pairs):\n    return 1 / 0\n")
    for line in "learn t.txt", "export t.txt -o o.html", "generate --regex (ab)* --teaching -o o":
        result = run_cli(f"{line} --heuristic h.py")
        assert result.exit_code == 1 and "smviz" not in result.stderr.replace(str(Path.cwd()), "")
        assert result.stderr.endswith("h.py, line 2: ZeroDivisionError: division by zero\n")
    assert sorted(map(str, read_files())) == ["h.py", "t.txt"]
