"""Every file in tests/inputs has its expected result from the command line."""

import gzip
import json
import re
import shutil
from pathlib import Path

import pytest

from smviz.cli.inputs import InputReader
from smviz.core.sample import Label
from smviz.formats.traces import FORMATS
from tests.cli.runner import INPUTS, get_error, get_report, run_cli

SIGNS = {Label.ACCEPTED: "+", Label.REJECTED: "-", Label.UNLABELLED: "?"}

TRACE_CASES = {  # a sign, then the symbols, joined by _
    "empty_word.txt": ["+", "-a"],
    "unlabelled.txt": ["?0", "?0_1", "?", "?1_1_0"],
    "unknown_labels.txt": ["?0_1", "+0", "-1"],
    "padded_crlf.txt": ["+0_1", "-1", "+"],
    "header_attributes.txt": ["+0_1", "-1"],
    "plus_minus.txt": ["+0_1_1", "-0_1", "+"],
    "word_symbols.txt": ["+open_read|ok_close", "-re-open_close"],
    "ten_and_one.txt": ["+1_0", "-10"],
    "markup_symbols.txt": ['+<b>_"q"_a\\n', "-=1+1_$x_1$"],
    "accents.txt": ["+a_é_ǎ", "-à_a", "+"],
    "one_row_a_trace.csv": ["+login_read_logout", "-read", "+login_logout"],
    "one_row_an_event.csv": ["+GET /a_x:y", "-x:y"],
    "cut_short.txt": ["+a_b", "-a"],
    "misread/word_list.txt": ["?p_a_t", "?t_a_p_a", "?sh_a", "?p_a_t"],
    "misread/counts.csv": 12 * ["?p_l"] + 30 * ["?t_r"] + 5 * ["?s"],
    "misread/judged.txt": ["+p_a", "-p_t_a", "+a_p_a"],
    "misread/log.xes": ["?order_ship", "?order_call back_ship"],
    "misread/unsorted.csv": 2 * ["?order_ship"],
    "misread/unspaced_words.txt": [
        *("+a_b", "+a_b_a_b", "+a_b_a_b_a_b"),
        *("-a", "-b_a", "-a_a_b", "-a_b_b"),
    ],
    "misread/semicolon_events.csv": [
        "+Create Order_Pay Bill",
        "-Pay Bill",
        "+Create Order_Pay Bill_Ship",
    ],
    "misread/one_spaced_name.csv": ["+login_read", "-read_login", "+login_read file"],
    "misread/numpy_lists.csv": ["+a_b", "-b_a", "+a_b_a_b", "-a"],
    "misread/list_blank.csv": ["+a_b", "-b_a", "+"],
    "misread/quoted_cells.csv": ['+say "hi" , now', '-say "hi", now'],
    "misread/minus_one.tsv": ["+a_b", "-b", "-a_a", "+a_b_a_b"],
    "misread/commented.tsv": ["+a_b", "-b"],
    "misread/no_header.txt": ["+", "-a", "+a_a", "-a_a_a"],
}
LEARNING_CASES = [
    ("only_positive.txt", "--method prefix", {"initial_states": 6}),
    ("only_positive.txt", "--check labels", {"initial_states": 8, "final_states": 1}),
    ("not_a_monoid.txt", "", {"steps": 4, "final_states": 3, "is_monoid": False}),
    ("ab_star.txt", "", {"initial_states": 18, "final_states": 6, "is_monoid": True}),
    ("both_labels.txt", "--contradictions drop", {"traces": 1}),
]
LANGUAGE_CASES = {  # an expression, and the size of the minimal complete DFA
    "ab_star.txt": ("(ab)*", 3),
    "misread/jflap.jff": ("y*(xy*xy*)*", 2),
    "misread/dieck_verwer_model.txt": ("1*0(1|01*0)*", 2),
    "misread/open_e.dot": ("xy*", 3),
    "misread/eps_word.dot": ("x", 3),
    "misread/empty_eps.att": ("xy*", 3),
    "misread/whole_weight.att": ("xy", 4),
    "misread/space_name.att": ("x\\ y", 5),
    "misread/no_marker.dot": ("xy*", 3),
    "misread/start_label.dot": ("x", 3),
    "misread/triangle.dot": ("ab*", 3),
}
ERROR_CASES = {  # a pattern for the message
    "bad_length.txt": r"line 3\b.*\b3\b.*\b2\b",
    "both_labels.txt": r"line 2\b.*line 4\b.*--contradictions drop.*--contradictions majority",
    "misread/joined_logs.csv": r"line 5\b",
    "misread/one_spaced_word.csv": r"line 6\b.*; add --symbol-separator SEP$",
    "misread/start_not_first.att": r"; add --start-state STATE$",
    "misread/stray_start.dot": r"no accepting state.*; add --start-state STATE$",
    "misread/missing_label.dot": r"line 5\b.*label",
    "misread/guards.dot": r"line \d.*formulas",
    "misread/range_list.dot": r"a-z",
    "misread/wildcard.att": r"line 2\b.*@_IDENTITY_SYMBOL_@",
    "misread/mixed_mealy.dot": r"line \d",
    "misread/several.att": r"line 3\b",
}
SEARCH_CASES = {"one_wrong_label.txt", "one_accepted_word.txt"}  # tested with the search


@pytest.fixture
def learn_traces(monkeypatch):
    """Return a function that runs `smviz learn` and lists the traces that it learned from."""
    samples = []
    read_training_sample = InputReader.read_training_sample

    def record_sample(*arguments):
        samples.append(read_training_sample(*arguments))
        return samples[-1]

    def run_learn(*arguments):
        report = get_report("learn", *arguments)
        sample = samples.pop()
        assert report["traces"] == len(sample)
        words = (sample.alphabet.decode_word(sample.word(index)) for index in range(len(sample)))
        return [
            SIGNS[label] + "_".join(word) for label, word in zip(sample.labels, words, strict=True)
        ]

    monkeypatch.setattr(InputReader, "read_training_sample", record_sample)
    return run_learn


def test_every_input_file_has_a_case():
    names = {
        path.relative_to(INPUTS).as_posix() for path in INPUTS.rglob("[!.]*") if path.is_file()
    }
    learning_names = {name for name, *_ in LEARNING_CASES}
    assert names == {*TRACE_CASES, *learning_names, *LANGUAGE_CASES, *ERROR_CASES, *SEARCH_CASES}


@pytest.mark.parametrize("name", TRACE_CASES)
def test_traces(learn_traces, name):
    assert learn_traces(INPUTS / name) == TRACE_CASES[name]


@pytest.mark.parametrize(("name", "options", "expected"), LEARNING_CASES)
def test_learning_result(name, options, expected):
    assert get_report(f"learn {options}", INPUTS / name).items() >= expected.items()


@pytest.mark.parametrize("name", LANGUAGE_CASES)
def test_language(name):
    regex, state_count = LANGUAGE_CASES[name]
    report = get_report("inspect", INPUTS / name, "--target-regex", regex)
    assert (report["target"]["difference"], report["dfa_states"]) == (None, state_count)


@pytest.mark.parametrize("name", ERROR_CASES)
def test_error(name):
    message = get_error("inspect", INPUTS / name)
    assert message.startswith(str(INPUTS / name)) and re.search(ERROR_CASES[name], message)


def test_gzipped_xes(learn_traces):
    Path("log.xes.gz").write_bytes(gzip.compress((INPUTS / "misread/log.xes").read_bytes()))
    assert learn_traces("log.xes.gz") == TRACE_CASES["misread/log.xes"]


def test_symbol_separator_resolves_ambiguity(learn_traces):
    path = INPUTS / "misread/one_spaced_word.csv"
    traces = learn_traces(path, "--symbol-separator", "space")
    assert traces == ["+ab", "+abab", "-ba", "-aab", "-a_b"]
    message = get_error("learn --symbol-separator none", path)
    assert "line 2 accepts ab but line 6 rejects it" in message


def test_column_options_apply_to_training_and_test_files(learn_traces):
    Path("log.txt").write_text("who|n|what|ok\nu|2|b|1\nv|1|b|0\nu|1|a|1\n")
    options = "--separator | --id-column who --symbol-column what --label-column ok --time-column n"
    assert learn_traces("log.txt", *options.split()) == ["+a_b", "-b"]
    (test,) = get_report(f"learn log.txt --test log.txt -o m.json {options}")["tests"]
    assert (test["traces"], test["accuracy"]) == (2, 1)
    assert get_report(f"evaluate m.json --test log.txt {options}")["tests"] == [test]


def test_count_column(learn_traces):
    Path("x.csv").write_text("w,k\na b,2\nb,1\n")
    traces = learn_traces("x.csv", "--symbol-column", "w", "--count-column", "k")
    assert traces == ["?a_b", "?a_b", "?b"]


def test_rejected_file_applies_only_to_training(learn_traces):
    Path("good.txt").write_text("a b\na b a b\n")
    Path("bad.txt").write_text("b a\na\n")
    assert learn_traces("good.txt", "--rejected", "bad.txt") == ["+a_b", "+a_b_a_b", "-b_a", "-a"]
    assert get_report("learn good.txt --rejected bad.txt --test t.txt")["tests"][0]["traces"] == 11


@pytest.mark.parametrize(
    "line",
    [
        "inspect x.att",
        "inspect --regex xy --target x.att",
        "inspect t.txt --target x.att",
        "compare t.txt --order paper --order rpni --target x.att",
        "generate x.att --up-to 3 -o out.txt",
        "export x.att -o out.svg",
        "homework x.att -n 1 -o out",
    ],
)
def test_start_state_resolves_ambiguity(qapp, line):
    shutil.copy(INPUTS / "misread/start_not_first.att", "x.att")
    assert get_error(line).endswith("; add --start-state STATE")
    assert run_cli(line, "--start-state", 0).exit_code == 0


def test_start_state_applies_to_file_before_target():
    shutil.copy(INPUTS / "misread/start_not_first.att", "x.att")
    Path("target.att").write_text("1 0 x\n0 2 y\n2 2 y\n2\n")
    assert get_report("inspect x.att --start-state 0 --target target.att")["target"]["equal"]


@pytest.mark.parametrize(
    "line", ["inspect x.att --json", "export x.att -o out.svg", "generate x.att --up-to 1 -o out"]
)
def test_automaton_notices_are_printed(line):
    Path("x.att").write_text("0 1 0 0\n1 2 1 1\n2\n")
    result = run_cli(line)
    assert result.exit_code == 0 and result.stderr.startswith("Note: x.att: ")
    if "--json" in line:
        assert json.loads(result.stdout)["notices"][0] in result.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("inspect --regex a --separator ;", "--separator needs a trace file"),
        ("export --regex a -o out.svg --format words", "--format needs a trace file"),
        ("inspect t.txt --start-state 0", "--start-state needs an automaton file"),
        ("generate --regex a -o out --start-state 0", "--start-state needs an automaton file"),
        ("compare t.txt --order paper --order rpni --start-state 0", "needs --target"),
    ],
)
def test_ineffective_import_option_is_rejected(line, message):
    result = run_cli(line)
    assert result.exit_code == 2 and message in result.stderr


def test_help_lists_every_format():
    help_text = "".join(run_cli("learn --help").stdout.split())
    assert [key for key in FORMATS if key not in help_text] == []
