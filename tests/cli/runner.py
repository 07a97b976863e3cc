"""Runs the command line in-process."""

import json
from pathlib import Path

from click.testing import CliRunner

from smviz.cli.main import main

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "samples"
INPUTS = ROOT / "tests/inputs"
AB_STAR = INPUTS / "ab_star.txt"


def run_cli(line, *arguments, stdin=None):
    """`line` is split at spaces. Each of `arguments` is appended unsplit."""
    argv = [*line.split(), *map(str, arguments)]
    return CliRunner().invoke(main, argv, stdin, catch_exceptions=False)


def get_report(line, *arguments):
    result = run_cli(line, *arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def get_error(line, *arguments, stdin=None):
    """Return the one-line message of a command that must exit with status 1."""
    result = run_cli(line, *arguments, stdin=stdin)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1), result.output
    return result.stderr.removeprefix("Error: ").strip()


def read_files():
    """Return the content of every file under the working directory, by path."""
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
