import pytest

from smviz.cli.main import main
from tests.cli.runner import get_error, get_report, run_cli

CONTAINS_ABA = "(a+b)*aba(a+b)*"


@pytest.mark.parametrize(("syntax", "element_count"), [("textbook", 12), ("posix", 36)])
def test_syntax_selects_reading(syntax, element_count):
    report = get_report(f"inspect --regex {CONTAINS_ABA} --syntax {syntax}")
    assert report["elements"] == element_count


@pytest.mark.parametrize(
    "line",
    [
        "inspect --regex",
        "inspect t.txt --target-regex",
        "compare t.txt --order paper --order rpni --regex",
        "generate --up-to 3 -o out.txt --regex",
        "export -o out.svg --regex",
        "homework -n 1 -o out --regex",
    ],
)
def test_ambiguous_expression_needs_syntax(qapp, line):
    assert get_error(line, "(a+b)*a").endswith("; add --syntax textbook or --syntax posix")
    assert run_cli(line, "(a+b)*a", "--syntax", "textbook").exit_code == 0


def test_every_regex_option_has_syntax():
    for command in main.commands.values():
        names = {param.name for param in command.params}
        assert ("regex" in names) == ("syntax" in names), command.name


def test_syntax_needs_regex():
    result = run_cli("inspect t.txt --syntax posix")
    assert result.exit_code == 2 and "--syntax needs --regex" in result.stderr


def test_single_quotes_from_cmd_exe_are_rejected():
    assert "'" in get_error("inspect --regex '(ab)*'")
