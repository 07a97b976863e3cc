"""Drawn automata as JSON, as text and as files."""

import json
import random
from contextlib import suppress
from itertools import combinations, product

import pytest

from smviz.algebra.drawn_automaton import DrawnAutomaton, DrawnState, DrawnTransition
from smviz.algebra.language import shortest_difference
from smviz.algebra.monoid import syntactic_monoid
from smviz.algebra.regex import from_regex
from smviz.algebra.state_placement import arrange_states
from smviz.core.errors import InputError, TooLargeError
from smviz.formats.automaton_text import format_table, parse_label, parse_table
from smviz.formats.generator_text import format_generators, parse_generators
from smviz.formats.languages import read_language
from smviz.formats.models import write_drawing, write_model
from smviz.workspace.language_source import LanguageSource

AWKWARD_NAMES = ["-", "*q", "a b", "ε", "{x,y}", "›", "#", "start", '<&">', "a|b", "x=y", "0", ">"]


def generate_drawing(rng, symbols="ab", names="pqrs"):
    states = tuple(
        DrawnState(name, complex(50 + 90 * i, rng.randrange(1, 300)), i == 1, rng.random() < 0.4)
        for i, name in enumerate(rng.sample(list(names), 4))
    )
    arcs = product(range(4), [*symbols, None], range(4))
    transitions = frozenset(DrawnTransition(*arc) for arc in arcs if rng.random() < 0.2)
    return DrawnAutomaton(states, transitions).declare_symbols(symbols)


def test_language_agrees_with_automata_lib():
    rng = random.Random(6)
    words = ["".join(word) for length in range(5) for word in product("ab", repeat=length)]
    for _ in range(30):
        drawing = generate_drawing(rng)
        table = {state: {} for state in range(4)}
        for source, symbol, target in drawing.transitions:
            table[source].setdefault(symbol or "", set()).add(target)
        final = set(drawing.accepting_states)
        oracle = pytest.importorskip("automata.fa.nfa").NFA(
            states=set(table),
            input_symbols=set("ab"),
            transitions=table,
            initial_state=1,
            final_states=final,
        )
        for word in words:
            assert drawing.automaton.accepts(word) == oracle.accepts_input(word)
            assert bool(drawing.find_reached_states(word) & final) == oracle.accepts_input(word)


def test_json_and_text_round_trip():
    rng = random.Random(7)
    for _ in range(60):
        drawing = generate_drawing(rng, rng.sample(AWKWARD_NAMES, 2), AWKWARD_NAMES)
        bent = drawing.bend_edge((0, 1), 3 - 4j)
        assert DrawnAutomaton.from_json(json.loads(json.dumps(bent.to_json()))) == bent
        expected = drawing.move_states(dict.fromkeys(range(4), 0j))
        assert parse_table(format_table(drawing)) == expected
        assert parse_generators(format_generators(drawing)) == (expected, False)


@pytest.mark.parametrize(
    "change",
    [
        {"transitions": [[0, "a", 9]]},
        {"transitions": [[0, 1, 0]]},
        {"states": [["p", float("nan"), 0, True, True]]},
        {"bends": [[0, -1, 0, 0]]},
        {"symbols": None},
    ],
)
def test_damaged_json_is_refused(change):
    with pytest.raises(InputError, match="damaged"):
        DrawnAutomaton.from_json(DrawnAutomaton().add_state(0).to_json() | change)


@pytest.mark.parametrize("suffix", [".jff", ".dot", ".att", ".gens"])
def test_files_keep_the_language_and_alphabet(tmp_path, suffix):
    rng, path = random.Random(8), tmp_path / f"drawn{suffix}"
    for starts in [1], [], [0, 2]:
        drawing = generate_drawing(rng, "a&", AWKWARD_NAMES).declare_symbols("c")
        drawing = drawing.update_states([1], is_start=False).update_states(starts, is_start=True)
        write_drawing(drawing, path)
        automaton = read_language(path)
        assert shortest_difference(automaton, drawing.automaton) is None
        assert automaton.alphabet == drawing.alphabet


@pytest.mark.parametrize("suffix", [".jff", ".dot"])
def test_files_keep_names_and_positions(tmp_path, suffix):
    drawing = generate_drawing(random.Random(9), names=AWKWARD_NAMES).set_edge((0, 2), "ab")
    if suffix == ".jff":
        drawing = drawing.move_states({0: 50 + 40j, 2: 230 + 60j}).bend_edge((0, 2), 10 - 30j)
    write_drawing(drawing, tmp_path / f"drawn{suffix}")
    assert LanguageSource.from_file(tmp_path / f"drawn{suffix}").build_editable_drawing() == drawing


def test_jflap_word_labels_get_positioned_states(tmp_path):
    path = tmp_path / "word.jff"
    path.write_text(
        '<structure><type>fa</type><state id="0"><x>70</x><y>80</y><initial/><final/></state>'
        "<transition><from>0</from><to>0</to><read>abc</read></transition></structure>"
    )
    drawing = LanguageSource.from_file(path).build_editable_drawing()
    assert drawing.states[0] == ("q0", 70 + 80j, True, True)
    assert len({state.position for state in drawing.states}) == 3
    assert shortest_difference(drawing.automaton, from_regex("(abc)*")) is None


def test_any_language_is_written_as_jflap(tmp_path):
    write_model(from_regex("(ab)*", "c"), tmp_path / "model.jff")
    assert shortest_difference(read_language(tmp_path / "model.jff"), from_regex("(ab)*")) is None
    with pytest.raises(InputError, match="cannot hold the symbol 'open'"):
        write_model(from_regex("<open>"), tmp_path / "model.jff")


@pytest.mark.parametrize("text", ["(ab)*", "Σ*abaΣ*", "(a{12})*", "[ab]*a[ab]{3}", "abc|bca|cab"])
def test_arranged_states_do_not_overlap(text):
    drawing = arrange_states(DrawnAutomaton.from_automaton(from_regex(text)))
    assert min(abs(p.position - q.position) for p, q in combinations(drawing.states, 2)) > 60
    assert shortest_difference(drawing.automaton, from_regex(text)) is None


def test_size_limit():
    with pytest.raises(TooLargeError, match="501 states"):
        DrawnAutomaton.from_automaton(from_regex("a{500}"))
    with pytest.raises(TooLargeError):
        parse_generators("a = (1 999999999999)")


@pytest.mark.parametrize(
    "text",
    [
        "a b\n>*p q -\nq - p",
        "| | a | b |\n|---|---|---|\n| -> * p | q | ∅ |\n| q | {} | {p} |",
        "# comment\n\ta\tb\teps\n*p\tq\t-\t-\nq\t-\tr\t-\nr\t-\t-\tp, r",
    ],
)
def test_table_spellings(text):
    assert shortest_difference(parse_table(text).automaton, from_regex("(ab)*")) is None


@pytest.mark.parametrize(
    "text, size",
    [
        ("a = [2, 3, 1]\nb = (1 2)", 6),
        ("a := Transformation([2,3,1]);\nb := (1,2);\nc: 1 1 3", 27),
        ("states = 0 1\na = [1, -]\nb = [-, 0]", 6),
        ("a = (1 2 3 4)\naccept = 1, 3", 2),
    ],
)
def test_generator_file(tmp_path, text, size):
    (tmp_path / "monoid.gens").write_text(text)
    assert len(syntactic_monoid(read_language(tmp_path / "monoid.gens"))) == size


@pytest.mark.parametrize(
    "parse, text, message",
    [
        (parse_table, "a b\np q", "line 2: expected a state and a target for each of a, b"),
        (parse_table, "a\np q", "line 2: there is no state “q”"),
        (parse_table, "a a\np p p", "two columns"),
        (parse_table, "a\np p\np p", "line 3: .* two lines"),
        (parse_generators, "a = [1, 0]", "numbered from 1"),
        (parse_generators, "a = [1, 2]\nb = [1]", "line 2: expected 2 images"),
        (parse_generators, "a = (1 2)(2 3)", "disjoint"),
        (parse_generators, "a = [{1,2}, 1]", "accepting states must be given"),
        (parse_generators, "a = [1]\na = [1]", "twice"),
        (parse_label, "a-z", "looks like an expression"),
        (parse_label, "a|b", "separate names with commas"),
    ],
)
def test_errors(parse, text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


def test_invalid_text_raises_only_input_error():
    rng = random.Random(10)
    pieces = [*"a12 \n\n,{}[]()‹›*>-|=", "a = ", "states = ", "accept = ", "start = ", "eps"]
    for _ in range(2_000):
        text = "".join(rng.choices(pieces, k=rng.randrange(9)))
        for parse in parse_table, parse_generators, parse_label:
            with suppress(InputError):
                parse(text)
