import pytest

from tests.cli.runner import get_report, run_cli


def test_identities_varieties_and_groups():
    laws = "--identity", "x^w x = x^w", "--identity", "x y = y x"
    fields = get_report("inspect", "--regex", "(aaa)*", *laws, "--rees")
    failed, passed = fields["identities"]
    assert (failed["identity"], failed["holds"], passed["holds"]) == ("x^w x = x^w", False, True)
    assert failed["witness"]["values"] == {"x": "a"} and passed["witness"] is None
    assert [key for key, member in fields["varieties"].items() if member] == [
        "commutative",
        "group",
    ]
    assert len(fields["varieties"]) == 12
    assert fields["variety_answers"]["idempotent"]["witness"]["sides"] == ["aa", "a"]
    (box,) = fields["egg_boxes"]
    assert (box["group_name"], box["rees_matrix"]["entries"]) == ("C3", [["λ"]])


def test_domain_order_and_construction():
    arguments = "inspect", "--regex", "(a|b)*a", "--identity", "y x = x"
    assert get_report(*arguments)["identities"][0]["holds"] is False
    fields = get_report(*arguments, "--over", "S", "--order", "--construction")
    assert fields["identities"][0]["holds"] is True
    assert fields["order"] == [["λ", "b"], ["a", "λ"]]
    assert [step["is_new"] for step in fields["construction"]] == [True] * 2 + [False] * 4
    capped = get_report(*arguments, "--cap", "2", "--order", "--construction")
    assert capped["identities"][0]["holds"] is capped["order"] is capped["construction"] is None


def test_generators_replace_a_file_only_with_force(tmp_path):
    path = tmp_path / "monoid.g"
    path.write_text("mine")
    arguments = "inspect", "--regex", "(aa)*", "--generators", path
    assert run_cli(*arguments).exit_code and path.read_text() == "mine"
    get_report(*arguments, "--force")
    assert "Transformation([2, 1])" in path.read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--identity", "x +"], "“+” at character 3"),
        (["--over", "S"], "--over needs --identity"),
        (["--generators", "monoid.txt"], "must end in .g"),
    ],
)
def test_invalid_options(arguments, message):
    result = run_cli("inspect", "--regex", "a", *arguments)
    assert result.exit_code and message in result.output
