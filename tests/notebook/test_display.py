import subprocess
import sys
from xml.etree import ElementTree

import pytest

import smviz

formatters = pytest.importorskip("IPython.core.formatters")
SAMPLE = smviz.all_words(smviz.from_regex("(ab)*"), 4)


def get_bundle(value):
    return formatters.DisplayFormatter().format(value)[0]


def get_texts(bundle):
    root = ElementTree.fromstring(bundle["image/svg+xml"])
    return {"".join(node.itertext()) for node in root.iterfind(".//{*}text")}


def get_rows(bundle):
    root = ElementTree.fromstring(f"<div>{bundle['text/html']}</div>")
    return [["".join(cell.itertext()) for cell in row] for row in root.iter("tr")]


@pytest.mark.parametrize(
    ("build", "text", "label"),
    [
        (lambda: smviz.from_regex("(ab)*"), "<Automaton: 3 states, 2 symbols>", "a"),
        (lambda: smviz.learn(SAMPLE).model(), "<Model interfix: 6 states, 2 symbols>", "ba"),
        (lambda: smviz.learn(SAMPLE, "prefix").model(), "<Model prefix: 3 states, 2 symbols>", "λ"),
        (
            lambda: smviz.find_minimal(SAMPLE).model(),
            "<Model minimal-monoid: 6 states, 2 symbols>",
            "ba",
        ),
        (
            lambda: smviz.syntactic_monoid(smviz.from_regex("(ab)*")),
            "<Monoid: 6 elements, 2 symbols>",
            "ba",
        ),
        (
            lambda: smviz.analyse(smviz.from_regex("(ab)*")),
            "<Analysis: 3 DFA states, 6 elements>",
            "ba",
        ),
    ],
)
def test_language_displays_as_picture(build, text, label):
    bundle = get_bundle(build())
    assert set(bundle) == {"text/plain", "image/svg+xml"}
    assert bundle["text/plain"] == text
    assert label in {text.strip("*★ ") for text in get_texts(bundle)}


def test_sample_displays_first_traces():
    bundle = get_bundle(SAMPLE)
    rows = get_rows(bundle)
    assert bundle["text/plain"] == "<Sample: 3 accepted, 28 rejected; 2 symbols>"
    assert rows[:3] == [["line", "word", "label"], ["1", "λ", "accepted"], ["2", "a", "rejected"]]
    assert (len(rows), rows[-1]) == (22, ["…"] * 3)


def test_run_displays_steps_so_far():
    learner = smviz.learn(smviz.Sample.from_words(["", "ab"], ["bb"])).seek(2)
    bundle = get_bundle(learner)
    assert "4 of 5 states after step 2, unfinished" in bundle["text/plain"]
    assert [row[:4] for row in get_rows(bundle)[1:]] == [
        ["1", "promote", "b", ""],
        ["2", "merge", "ab", "λ"],
    ]


def test_large_language_displays_as_table():
    automaton = smviz.from_regex("(a|b)*a(a|b){6}")
    for value in automaton, smviz.syntactic_monoid(automaton), smviz.Green(automaton):
        bundle = get_bundle(value)
        assert set(bundle) == {"text/plain", "text/html"}
        assert get_rows(bundle)[1][0] == "λ"


def test_other_results_display_as_tables():
    run = smviz.find_minimal(SAMPLE, "minimal-dfa")
    for value in run, smviz.evaluate(run, SAMPLE), smviz.search(SAMPLE, moves=1):
        bundle = get_bundle(value)
        assert len(bundle["text/plain"]) < 80
        assert get_rows(bundle)[0] == list(value.to_dataframe().columns)


def test_symbols_stay_text():
    sample = smviz.Sample.from_words([["<b>", "$x$"]], [["&"]])
    bundle = get_bundle(sample)
    assert [row[1] for row in get_rows(bundle)[1:]] == ["<b> $x$", "&"]
    assert "$x$" not in bundle["text/html"]


def test_optional_libraries_are_not_required():
    code = """
import sys
sys.modules.update(dict.fromkeys(["pandas", "IPython", "aalpy", "automata"]))
import smviz
run = smviz.learn(smviz.Sample.from_words(["a"], ["b"]))
assert "<table>" in run._repr_html_()
for call in run.to_dataframe, lambda: smviz.to_aalpy(run), lambda: smviz.to_automata_lib(run):
    try:
        call()
    except ImportError as error:
        print(str(error).split()[-1])
"""
    process = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert process.stdout.split() == ["pandas", "aalpy", "automata-lib"], process.stderr
