"""Tests that open every file in tests/inputs through the window."""

import gzip
import re
from collections import Counter
from itertools import product

import pytest

from smviz.qt.widgets.traces import build_trace_row
from smviz.workspace.workspace_file import is_workspace_file
from tests.qt.conftest import INPUTS

# The rows of the trace table, as sign and word.
TRACES = {
    "empty_word.txt": ["+ λ", "− a"],
    "unlabelled.txt": ["? 0", "? 01", "? λ", "? 110"],
    "unknown_labels.txt": ["? 01", "+ 0", "− 1"],
    "padded_crlf.txt": ["+ 01", "− 1", "+ λ"],
    "header_attributes.txt": ["+ 01", "− 1"],
    "plus_minus.txt": ["+ 011", "− 01", "+ λ"],
    "word_symbols.txt": ["+ open read|ok close", "− re-open close"],
    "ten_and_one.txt": ["+ 1 0", "− 10"],
    "markup_symbols.txt": ['+ <b> "q" a\\n', "− =1+1 $x_1$"],
    "accents.txt": ["+ aéǎ", "− àa", "+ λ"],
    "one_row_a_trace.csv": ["+ login read logout", "− read", "+ login logout"],
    "one_row_an_event.csv": ["+ ‹GET /a› x:y", "− x:y"],
    "misread/word_list.txt": ["? p a t", "? t a p a", "? sh a", "? p a t"],
    "misread/counts.csv": ["? pl"] * 12 + ["? tr"] * 30 + ["? s"] * 5,
    "misread/judged.txt": ["+ pa", "− pta", "+ apa"],
    "misread/log.xes": ["? order ship", "? order ‹call back› ship"],
    "misread/unsorted.csv": ["? order ship"] * 2,
    "misread/unspaced_words.txt": ["+ ab", "+ abab", "+ ababab", "− a", "− ba", "− aab", "− abb"],
    "misread/semicolon_events.csv": [
        "+ ‹Create Order› ‹Pay Bill›",
        "− ‹Pay Bill›",
        "+ ‹Create Order› ‹Pay Bill› Ship",
    ],
    "misread/one_spaced_name.csv": ["+ login read", "− read login", "+ login ‹read file›"],
    "misread/numpy_lists.csv": ["+ ab", "− ba", "+ abab", "− a"],
    "misread/list_blank.csv": ["+ ab", "− ba", "+ λ"],
    "misread/quoted_cells.csv": ['+ ‹say "hi" , now›', '− ‹say "hi", now›'],
    "misread/minus_one.tsv": ["+ ab", "− b", "− aa", "+ abab"],
    "misread/commented.tsv": ["+ ab", "− b"],
    "misread/no_header.txt": ["+ λ", "− a", "+ aa", "− aaa"],
}
# A pattern for Python's `re`, and the size of the minimal complete DFA.
LANGUAGES = {
    "misread/jflap.jff": ("y*(xy*xy*)*", 2),
    "misread/dieck_verwer_model.txt": ("1*01*(01*01*)*", 2),
    "misread/open_e.dot": ("xy*", 3),
    "misread/eps_word.dot": ("x", 3),
    "misread/empty_eps.att": ("xy*", 3),
    "misread/whole_weight.att": ("xy", 4),
    "misread/space_name.att": ("x y", 5),
    "misread/no_marker.dot": ("xy*", 3),
    "misread/start_label.dot": ("x", 3),
    "misread/triangle.dot": ("ab*", 3),
}
# A pattern that the message must contain.
ERRORS = {
    "bad_length.txt": "line 3.*announces 3 symbols",
    "misread/joined_logs.csv": "line 5",
    "misread/one_spaced_word.csv": "line 6",
    "misread/stray_start.dot": "accepting",
    "misread/missing_label.dot": "label",
    "misread/guards.dot": "formulas",
    "misread/range_list.dot": "a-z",
    "misread/wildcard.att": "@_IDENTITY_SYMBOL_@",
    "misread/mixed_mealy.dot": "[xy] / [01]",
    "misread/several.att": "line 3",
    "misread/start_not_first.att": "line 1.*choose the start state",
}
# Prefix tree states, interfix graph states, and the title of the verdict.
RUNS = {
    "only_positive.txt": (6, 8, "are a monoid"),
    "ab_star.txt": (15, 18, "are a monoid"),
}
OTHER_CASES = "not_a_monoid.txt", "both_labels.txt", "cut_short.txt"
SEARCH_CASES = "one_wrong_label.txt", "one_accepted_word.txt"


def get_traces(user):
    sample = user.learn_page.sample_panel.sample
    return Counter(" ".join(build_trace_row(sample, i).cells[1:]) for i in range(len(sample)))


def test_all_input_files_have_cases():
    names = {path.relative_to(INPUTS).as_posix() for path in INPUTS.rglob("[!.]*.*")}
    assert names == {*TRACES, *LANGUAGES, *ERRORS, *RUNS, *OTHER_CASES, *SEARCH_CASES}


def test_trace_files(user):
    actual = {}
    for name in TRACES:
        user.open_file(INPUTS / name)
        is_open = user.window.controller.configuration.sample.source == str(INPUTS / name)
        actual[name] = get_traces(user) if is_open else user.message
    assert actual == {name: Counter(rows) for name, rows in TRACES.items()}


def test_gzipped_xes_is_read_as_traces(user, tmp_path):
    path = tmp_path / "log.xes.gz"
    path.write_bytes(gzip.compress((INPUTS / "misread/log.xes").read_bytes()))
    assert not is_workspace_file(path)
    user.open_file(path)
    assert get_traces(user) == Counter(TRACES["misread/log.xes"])


def test_automaton_files(user):
    page = user.window.monoid_page
    for name, (pattern, state_count) in LANGUAGES.items():
        user.open_file(INPUTS / name)
        assert page.isVisible() and (INPUTS / name).name in page.language_source.name, user.message
        dfa = page.inspection.analysis.automaton
        assert len(dfa) == state_count, name
        assert set(dfa.alphabet.symbols) == set(pattern) - set("()*+"), name
        for length in range(6):
            for word in product(dfa.alphabet.symbols, repeat=length):
                assert dfa.accepts(word) == bool(re.fullmatch(pattern, "".join(word))), name


def test_invalid_files_give_message_and_import_button(user):
    configuration = user.window.controller.configuration
    for name, pattern in ERRORS.items():
        user.open_file(INPUTS / name)
        _, file_name, cause = user.message.partition((INPUTS / name).name)
        assert file_name and re.search(pattern, cause), (name, user.message)
        assert "Import…" in user.window.message_bar.buttons
        assert user.window.controller.configuration is configuration


@pytest.mark.parametrize("name", RUNS)
def test_graph_sizes_and_verdict(user, name):
    user.open_file(INPUTS / name)
    prefix_count, interfix_count, verdict = RUNS[name]
    assert [pane.frame.states_left for pane in user.learn_page.panes] == [
        prefix_count,
        interfix_count,
    ]
    user.click_command_button("page_monoid")
    assert verdict in user.window.monoid_page.verdict_bar.title.text()
    if name == "ab_star.txt":
        green = user.window.monoid_page.inspection.analysis.green
        assert (len(green.monoid), green.counts.r, green.counts.l, green.counts.j) == (6, 4, 4, 3)


def test_label_check_on_positive_sample_is_explained(user):
    user.open_file(INPUTS / "only_positive.txt")
    user.select_item(user.learn_page.settings_panel.check_box, "labels")
    user.press_keys("End")
    assert user.learn_page.active_pane.frame.states_left == 1
    assert "no trace is rejected" in user.explanation_text


def test_non_monoid_result(user):
    user.open_file(INPUTS / "not_a_monoid.txt")
    user.press_keys("End")
    assert (user.cursor[0], user.learn_page.active_pane.frame.states_left) == (4, 3)
    user.click_command_button("page_monoid")
    assert "are not a monoid" in user.window.monoid_page.verdict_bar.title.text()


def test_contradiction_and_truncation_are_reported(user):
    user.open_file(INPUTS / "both_labels.txt")
    assert re.search("line 2.*line 4", user.message)
    assert {"Drop Both", "Keep the Majority"} <= set(user.window.message_bar.buttons)
    user.open_file(INPUTS / "cut_short.txt")
    assert get_traces(user).total() == 2 and "5" in user.message
