"""Automaton files as other tools and people write them."""

import os
import random
from contextlib import suppress
from pathlib import Path

import pytest

from smviz import read_sample
from smviz.algebra.language import shortest_difference
from smviz.algebra.regex import from_regex
from smviz.core.errors import AmbiguousInputError, InputError
from smviz.core.sample import Label
from smviz.formats import dot_graph
from smviz.formats.dot_labels import parse_listed_arcs
from smviz.formats.import_options import ImportOptions
from smviz.formats.languages import is_language_file, preview_language, read_language
from smviz.formats.parsed_automaton import ParsedAutomaton

INPUTS = Path(__file__).parents[1] / "inputs"
MISREAD = INPUTS / "misread"


@pytest.fixture
def read_text(tmp_path):
    def read_text(suffix, text, encoding="utf-8", **options):
        (path := tmp_path / f"m{suffix}").write_bytes(text.encode(encoding))
        return read_language(path, **options)

    return read_text


def assert_language(automaton, expression):
    expected = from_regex(expression)
    assert shortest_difference(automaton, expected) is None
    assert automaton.alphabet == expected.alphabet


@pytest.mark.parametrize(
    "name, expression, state_count",
    [
        ("jflap.jff", "(y|xy*x)*", 2),
        ("dieck_verwer_model.txt", "1*0(1|01*0)*", 2),
        ("open_e.dot", "xy*", 3),
        ("eps_word.dot", "x", 3),
        ("empty_eps.att", "xy*", 3),
        ("whole_weight.att", "xy", 4),
        ("space_name.att", "x\\ y", 5),
        ("no_marker.dot", "xy*", 3),
        ("start_label.dot", "x", 3),
        ("triangle.dot", "ab*", 3),
    ],
)
def test_input_language(name, expression, state_count):
    assert is_language_file(MISREAD / name)
    assert_language(automaton := read_language(MISREAD / name), expression)
    assert len(automaton.minimize()) == state_count


@pytest.mark.parametrize(
    "name, message",
    [
        ("missing_label.dot", "line 5: .*“q2”.* no label"),
        ("guards.dot", r"line \d: .*formulas"),
        ("range_list.dot", "line 5: .*range"),
        ("mixed_mealy.dot", "line 3: .*Mealy"),
        ("wildcard.att", "line 2: .*wildcard"),
        ("several.att", "line 3: .*several automata"),
    ],
)
def test_input_error(name, message):
    with pytest.raises(InputError, match=message):
        read_language(MISREAD / name)


@pytest.mark.parametrize(
    "name, line, start_state, expression",
    [("stray_start.dot", 4, "even", "(xx)*"), ("start_not_first.att", 1, "0", "xyy*")],
)
def test_start_state_resolves_ambiguity(name, line, start_state, expression):
    preview = preview_language(MISREAD / name)
    assert isinstance(preview.error, AmbiguousInputError) and preview.language is None
    assert (preview.error.option, preview.error.line) == ("start_state", line)
    assert start_state in preview.state_names and preview.lines
    preview = preview_language(MISREAD / name, ImportOptions(start_state=start_state))
    assert_language(preview.language.automaton, expression)
    with pytest.raises(InputError, match="no state “absent”"):
        read_language(MISREAD / name, start_state="absent")


def test_preview_of_missing_file(tmp_path):
    assert "no such file" in str(preview_language(tmp_path / "m.att").error)


def test_unique_root_matches_brute_force():
    rng = random.Random(0)
    for _ in range(500):
        arcs = [(rng.choice("pqrs"), "a", rng.choice("pqrs")) for _ in range(rng.randint(1, 5))]
        states = sorted({state for arc in arcs for state in arc[::2]})
        closure = {(state, state) for state in states} | {arc[::2] for arc in arcs}
        for _ in range(2):
            closure |= {(p, r) for p, q in closure for middle, r in closure if q == middle}
        roots = [p for p in states if all((p, q) in closure for q in states)]
        expected = roots[0] if len(roots) == 1 else None
        assert ParsedAutomaton(arcs, states, [], []).find_unique_root() == expected


# AT&T


@pytest.mark.parametrize(
    "text, expression",
    [
        ("0\t1\tx\t3\n1\t2\ty\n2\t7\n", "xy"),  # fstprint --acceptor
        ("0\t1\tx\t3\n1\t2\ty\t2\n2\n", "xy"),
        ("0\t1\t5\t3\n1\t2\t6\n2\n", "56"),
        ("0\t1\tx\tx\t2\n1\t2\t\t\t0\n2\n", "x"),
        ("0\t1\tx\tx\n1\t2\t\t\n2\n", "x"),
        ("0,1,x,x\n1,2,,\n2\n", "x"),
        ("0,1,x,x\n1,7,,\n", "x"),  # a padded final weight
        ("0\t1\tx\tx\t\n1\t2\tε\tε\t\n2\n", "x"),  # lt-print
        ("0\t1\t \t \n1\t2\tEPS\tEPS\n2\n", "\\ "),  # foma
        ("0\t1\t@_COLON_@\t@_COLON_@\t0.0\n1\t0.0\n", ":"),
        ("00 1 x\n01\n", "x"),
        ("0.0\t1.0\tx\tx\n\uff11\n", "x"),
        ("0 1 x\n0 1 y Infinity\n1\n", "x"),
    ],
)
def test_att_language(read_text, text, expression):
    assert_language(read_text(".att", text), expression)


@pytest.mark.parametrize(
    "text, message",
    [
        ("0 1 a 1\n1 0 b 0\n1\n", "line 1: .*transducer"),
        ("0 1 a a\n1 0 b 2\n1\n", "line 2: .*transducer"),
        ("0 1 a a\n1 2 @U.CASE.NOM@ @U.CASE.NOM@\n2\n", "line 2: .*flag"),
        ("0,1,x,x\n1,2,,\n2,,,\n", "line 2: .*either"),
        ("#N/A\t1\tx\tx\n1\n", "line 1: expected an arc"),
        ("1\n0 1 a\n", "line 1: .*choose the start"),
    ],
)
def test_att_error(read_text, text, message):
    with pytest.raises(InputError, match=message):
        read_text(".att", text)


@pytest.mark.parametrize(
    "table, labels, expression, notice",
    [
        (None, "012", "012", "0 is read as a symbol"),
        ("<eps> 0\nx 1\ny 2\n", "012", "xy", "the numbers in m.syms"),
        ("<eps> 0\n0 1\n1 2\n", "012", "01", "the numbers in m.syms"),
        ("<eps> 0\n0 1\n1 2\n", "010", "010", "the symbol names in m.syms"),
        ("- 0\nx 1\n", "x-x", "xx", "read as ε"),
        ("<eps> 0\nx 1\n", "567", "567", "lacks some labels"),
    ],
)
def test_att_symbol_table(read_text, tmp_path, table, labels, expression, notice):
    if table:
        (tmp_path / "m.syms").write_text(table)
    text = "".join(f"{state} {state + 1} {label}\n" for state, label in enumerate(labels))
    assert_language(automaton := read_text(".att", text + "3\n"), expression)
    assert len(automaton.notices) == 1 and notice in automaton.notices[0]


def test_att_invalid_symbol_table(read_text, tmp_path):
    (tmp_path / "m.syms").write_text("<eps> 0\nx\n")
    with pytest.raises(InputError, match=r"m\.syms, line 2"):
        read_text(".att", "0 1 x\n1\n")


# DOT

CYCLE = "p -> q [label=a]; q -> p [label=b]"


@pytest.mark.parametrize(
    "statements",
    [
        'q [peripheries=2]; i [shape=point]; i -> p [label="Inicio"]',
        'node [shape=doublecircle]; q; node [shape=circle]; start [label=""]; start -> p',
        'q [shape=doublecircle]; p [xlabel="start"]',
        'q [shape=doublecircle]; p [label="→ p"]',
        "q [final=true]; p [initial=true]",
        "q [shape=doublecircle]; p -> i [dir=back]",
        "I [shape=point]; F [shape=point]; I -> p; q -> F",
        'q [shape=doublecircle]; i -> p; title [shape=plaintext, label="Exercise 3"]',
    ],
)
def test_dot_markers(read_text, statements):
    assert_language(read_text(".dot", f"digraph {{ {statements}; {CYCLE} }}"), "a(ba)*")


def test_dot_epsilon_spellings(read_text):
    spellings = ["Λ", "ϵ", "𝜀", "EPS", "lambda", "&lambda;", "&#949;", r"\lambda", r"$\varepsilon$"]
    labels = [*(f'"{text}"' for text in spellings), "<&#949;>", "<<i>&epsilon;</i>>", '"a:a"']
    edges = "\n".join(f"{i} -> {i + 1} [label={label}]" for i, label in enumerate(labels))
    text = f"digraph {{ i -> 0; {len(labels)} [shape=doublecircle]; {edges} }}"
    assert_language(read_text(".dot", text), "a")


def parse_label(label, **attributes):

    graph = dot_graph.DotGraph([], [dot_graph.DotEdge("p", "q", {"label": label, **attributes})])
    return [symbol for _, symbol, _ in parse_listed_arcs(graph)[0]]


@pytest.mark.parametrize(
    "label",
    [
        *("!a", "~done", "a & !b", "(a && b)", "¬p", "a or b", "true", "a, b / 1", "a/b", "a:b"),
        *("0-9", "a - z", "a-zA-Z", "a..z", "[^a]", "{a, b}", "a b", "a,,b", "Σ", "other"),
        *("a*", "a+b", r"\d", "a, Z → AZ", "a,Z;A"),
    ],
)
def test_dot_label_not_symbol(label):
    with pytest.raises(InputError, match="looks like"):
        parse_label(label)
    assert parse_label(label, literal="true") == [label]


@pytest.mark.parametrize(
    "label, expected",
    [
        ("+, -, *, /, ., |, !", list("+-*/.|!")),
        (",", [","]),
        ("'a', 'b'", ["a", "b"]),
        (r"a,\nb\l", ["a", "b"]),
        ("log in, GET /a, time-out, f(x, y)", ["log in", "GET /a", "time-out", "f(x, y)"]),
    ],
)
def test_dot_label_symbols(label, expected):
    assert parse_label(label) == expected


@pytest.mark.parametrize(
    "text, message",
    [
        (f"q [peripheries=2]; {CYCLE}", "no state is marked as the start"),
        ("q1 [peripheries=2]; q2 -> q0 -> q1 [label=a]", "no state is marked as the start"),
        ('label="[Büchi]"; I -> 0; 0 [peripheries=2]; 0 -> 0 [label=1]', "formulas"),
        (
            "node [shape=point]; i; j; node [shape=doublecircle]\n"
            "subgraph cluster_a { i -> p; p -> p [label=a] }\n"
            "subgraph cluster_b { j -> q; q -> q [label=b] }",
            r"line \d: .*several automata",
        ),
    ],
)
def test_dot_error(read_text, text, message):
    with pytest.raises(InputError, match=message):
        read_text(".dot", f"digraph {{ {text} }}")


@pytest.mark.parametrize(
    "charset, encoding, symbol",
    [("latin1", "latin1", "Ã©"), ('"Big-5"', "big5", "中"), ('"UTF-8"', "utf-8", "é")],
)
def test_dot_charset(read_text, charset, encoding, symbol):
    text = f"""// charset="ascii"
    digraph {{ charset={charset}; i -> p; p [peripheries=2]; p -> p [label="{symbol}, &#955;"] }}"""
    assert read_text(".dot", text, encoding).alphabet.symbols == (symbol,)


def test_dot_unknown_charset(read_text):
    with pytest.raises(InputError, match=r"line 2: .*charset"):
        read_text(".dot", "digraph {\ncharset=unknown }")


def test_dot_in_txt_file(read_text, tmp_path):
    assert_language(read_text(".txt", (MISREAD / "triangle.dot").read_text()), "ab*")
    assert is_language_file(tmp_path / "m.txt")


def test_dot_with_cayley_labels(read_text):
    text = """digraph model {
      start [shape=point, label=""]; start -> 0;
      0 [label="λ", shape=ellipse]; 1 [label="a", shape=ellipse, peripheries=2];
      0 -> 1 [label="·a, ·&amp;", style=solid]; 1 -> 0 [label="a·, b·", style=dashed];
    }"""
    assert_language(read_text(".dot", text), "a|\\&")


# JFLAP


def format_jflap(*labels, type_name="fa", wrapped=True):
    """Return a chain of transitions in JFLAP's layout, with Windows line ends."""
    lines = []
    for state in range(len(labels) + 1):
        flags = {0: "<initial/>", len(labels): "<final/>"}.get(state, "")
        lines.append(f'<state id="{state}" name="q{state}"><x>1.0</x>{flags}</state>')
    for state, label in enumerate(labels):
        read = f"<read>{label}</read>" if label else "<read/>"
        lines.append(f"<transition><from>{state}</from><to>{state + 1}</to>{read}</transition>")
    if wrapped:
        lines = ["<automaton>", *lines, "</automaton>"]
    header = '<?xml version="1.0" encoding="UTF-8"?><!--Created with JFLAP 7.1.--><structure>'
    return "&#13;\n".join([header, f"<type>{type_name}</type>", *lines, "</structure>"])


@pytest.mark.parametrize(
    "labels, expression, notice_count",
    [
        (["abc", "", "de"], "abcde", 0),
        (["[0-2]", "["], "[012]\\[", 0),
        (["0,1", "ab, λ"], "[01](ab)?", 2),
        ([",", "0,1"], "\\,0\\,1", 0),
        (["&lt;", "é"], "\\<é", 0),
    ],
)
@pytest.mark.parametrize("wrapped", [True, False])
def test_jflap_language(read_text, labels, expression, notice_count, wrapped):
    automaton = read_text(".jff", format_jflap(*labels, wrapped=wrapped))
    assert_language(automaton, expression)
    assert len(automaton.notices) == notice_count


@pytest.mark.parametrize(
    "text, message",
    [
        (format_jflap("a", type_name="pda"), "line 2: .*pushdown"),
        (format_jflap("a|b"), "line 6: .*expression"),
        (format_jflap("a-z"), "line 6: .*expression"),
        (format_jflap("a").replace("<to>1", "<to>5"), "line 6: .*not the id"),
        (format_jflap("a").replace("<initial/>", ""), "choose the start state from “q0”"),
        (format_jflap("a")[:-5], "line 8: .*truncated"),
    ],
    ids=["type", "union", "range", "id", "initial", "truncated"],
)
def test_jflap_error(read_text, text, message):
    with pytest.raises(InputError, match=message):
        read_text(".jff", text)


# Transition lists


def test_transition_list_without_accepting_states(read_text):
    automaton = read_text(".txt", "1 2\n0\n\n0 0 0\n0 1 0\n")
    assert automaton.alphabet.symbols == ("0", "1") and not automaton.accepting.any()


def test_truncated_transition_list_has_notice(read_text):
    assert "3 of the 4" in read_text(".txt", "2 2\n0\n1\n0 0 1\n0 1 0\n1 0 0\n").notices[0]


def test_trace_files_not_language_files(tmp_path):
    (pautomac := tmp_path / "traces.txt").write_text("4 3\n0\n1 2\n2 0 1\n2 1 1\n")
    (words := tmp_path / "words.txt").write_text("digraph\ntrigraph\n")
    paths = [pautomac, words, tmp_path / "absent.txt", *INPUTS.rglob("*.txt")]
    assert [path.name for path in paths if is_language_file(path)] == ["dieck_verwer_model.txt"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="requires named pipes")
def test_pipe_not_consumed(tmp_path):
    os.mkfifo(path := tmp_path / "pipe.txt")
    with os.fdopen(os.open(path, os.O_RDWR | os.O_NONBLOCK), "r+b", buffering=0) as pipe:
        pipe.write(b"1 1\n0\n0\n0 0 0\n")
        assert not is_language_file(path)
        assert pipe.read(3) == b"1 1"


def test_targets_classify_their_traces(data):
    # The labels of composite 2 and 3 contradict their targets for about 1% of the traces.
    paths = [*data.glob("data/signature/*_model.txt"), *data.glob("data/composite/[15]_model.txt")]
    assert paths
    for path in paths:
        traces_path = path.with_name(path.name.replace("model", "train"))
        assert is_language_file(path) and not is_language_file(traces_path)
        automaton, sample = read_language(path), read_sample(traces_path)
        for trace in map(sample.get_trace, range(0, len(sample), 10)):
            assert automaton.accepts(trace.symbols) == (trace.label == Label.ACCEPTED), path


@pytest.mark.parametrize("name", ["jflap.jff", "dieck_verwer_model.txt", "empty_eps.att"])
def test_mutated_file_raises_only_input_error(read_text, name):
    rng = random.Random(0)
    text = (MISREAD / name).read_text()
    fragments = [*'\t\n "<>&,[-01a²٣', "&#0;", "9" * 5000, "--", "inf"]
    for _ in range(300):
        index = rng.randrange(len(text))
        mutated = text[:index] + rng.choice(fragments) + text[index + rng.randrange(4) :]
        with suppress(InputError):
            automaton = read_text(Path(name).suffix, mutated)
            assert automaton.table.max(initial=0) < len(automaton)
