import json

from click.testing import CliRunner

from smviz.cli.inspect import inspect


def test_expressions_of_a_generator_file(tmp_path):
    path = tmp_path / "brandt.gens"
    path.write_text("a = [2, -]\nb = [-, 1]\n")
    result = CliRunner().invoke(inspect, [str(path), "--expression", "--word", "aa", "--json"])
    report = json.loads(result.stdout)
    assert (report["elements"], report["expression"]) == (6, "(ab)*")
    assert report["words"][0]["expression"] == "Σ*(aa|bb)Σ*"


def test_expression_beyond_a_limit_is_reported():
    arguments = ["--regex", "(ab)*", "--cap", "2", "--expression", "--word", "a"]
    output = CliRunner().invoke(inspect, arguments).stdout
    assert "The language: (ab)*" in output
    assert "equivalent to a: not computed, since the monoid is too large" in output
