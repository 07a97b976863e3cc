"""Tests of comments, empty-word spellings and spreadsheet corruption in input files."""

import pytest

import smviz
from smviz import InputError, Sample, read_sample


@pytest.fixture
def read_text(tmp_path):
    def read_text(text):
        (tmp_path / "x").write_text(text, "utf-8")
        return read_sample(tmp_path / "x")

    return read_text


def format_traces(sample):
    signs = ("?+-"[label] for label in sample.labels)
    return " ".join(s + "·".join(sample.get_trace(i).symbols) for i, s in enumerate(signs))


@pytest.mark.parametrize(
    ("text", "expected", "notice"),
    [
        (
            "trace,label\n# good ones,\nab,1\n,1\n// bad,\na,0\n",
            "+a·b + -a",
            "2 rows, first on line 2",
        ),
        ("label;trace\n# good ones;\n1;ab\n0;a\n", "+a·b -a", "Skipped as comments"),
        ("trace\n# a remark\nab\n", "?a·b", "Skipped as comments"),
        ("trace,label\n#a,\na#,1\n", "?#·a +a·#", ""),
        ('ab;TRUE\n"# a remark; or two"\na;FALSE\n', "+a·b -a", ""),
        ("+ λ\n+ a b\n- a\n", "+ +a·b -a", "“λ” alone is read as the empty word"),
        ("ε\tTRUE\nab\tFALSE\n", "+ -a·b", "“ε” alone"),
        ("label,trace\n1,λ\n0,a b\n", "+ -a·b", "“λ” alone"),
        ("+ λ\n- a λ\n", "+λ -a·λ", ""),
        ("1 1\n1 1 λ\n", "+λ", ""),
        ("0110\t1\n01\t0\n11\t1\n\t0\n", "+0·1·1·0 -0·1 +1·1 -", ""),
        ("110;1\n1;0\n0;0\n", "+1·1·0 -1 -0", ""),
        ("2\t1\n1\t0\n1\t0\n", "+ +", ""),
        ("Noise: false\nab\tTRUE\na\tFALSE\n", "+a·b -a", "Skipped as a title"),
        ("+ a b\n- a # bad\n- b\n", "+a·b -a·#·bad -b", "“#” on line 2 is read as a symbol"),
    ],
)
def test_traces_and_notices(read_text, text, expected, notice):
    sample = read_text(text)
    assert format_traces(sample) == expected
    assert notice in " ".join(sample.notices)
    assert set(sample.letters) == set(range(len(sample.alphabet)))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("trace,label\n110,0\n1.01011E+11,1\n", 3, "rounded"),
        ("1,01011E+11;TRUE\n110;FALSE\n", 1, "rounded"),
        ("#NAME?\n- a\n", 1, "formula"),
        ("+,a\nErr:509,,\n", 2, "formula"),
        ("0110 1\n01 0\n11 1\n", 3, "line 1 was taken for the two counts"),
    ],
)
def test_error_names_cause(read_text, text, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read_text(text)
    assert caught.value.line == line


@pytest.mark.parametrize("name", ["s.txt", "s.csv"])
def test_lambda_symbol_round_trip(tmp_path, name):
    smviz.write_sample(Sample.from_words(["λ", ""], ["ab"]), tmp_path / name)
    assert format_traces(read_sample(tmp_path / name)) == "+λ + -a·b"


def test_arc_symbols_are_stripped(tmp_path):
    (tmp_path / "a.att").write_text("0\t1\ta \ta \n1\t0\ta\ta\n0\n")
    assert not smviz.shortest_difference(
        smviz.read_language(tmp_path / "a.att"), smviz.from_regex("(aa)*")
    )
    assert smviz.read_language(tmp_path / "a.att").alphabet.symbols == ("a",)


@pytest.mark.parametrize(
    ("typeset", "typed"),
    [
        ("(ab)∗", "(ab)*"),
        ("a⁺ ∪ ϵ", "a*"),
        ("a·b⋅c⋆", "abc*"),
        ("a∣b", "a|b"),
        ("a\\·\\Σ", "a<·><Σ>"),
    ],
)
def test_typeset_expressions(typeset, typed):
    one, other = smviz.from_regex(typeset), smviz.from_regex(typed)
    assert one.alphabet == other.alphabet and smviz.shortest_difference(one, other) is None


@pytest.mark.parametrize("text", ["a¬", "a∩", "a·", "·a", "a··b", "‹" * 30_000])
def test_operator_signs_are_not_symbols(text):
    with pytest.raises(InputError, match="position"):
        smviz.from_regex(text)
