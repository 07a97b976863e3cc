import json
import random
from contextlib import suppress

import pytest

from smviz import Sample, learn, read_sample, write_model
from smviz.algebra.language import shortest_difference
from smviz.algebra.regex import from_regex
from smviz.core.errors import InputError, TooLargeError
from smviz.core.sample import Label
from smviz.formats import dot_automaton
from smviz.formats.dot_graph import DotEdge, DotGraph, DotNode
from smviz.formats.languages import is_language_file, read_language

ATT = "7\t2\ta\ta\n2\t7\tb\tb\n7\n"
AALPY = """digraph LearnedModel {
s1 [label="s1"];
s0 [label="s0", shape=doublecircle];
s0 -> s1 [label="a"];
s1 -> s0 [label="b"];
__start0 [shape=none, label=""];
__start0 -> s0 [label=""];
}
"""
MOORE = AALPY.replace('"s1"]', '"s1|False", shape=record]').replace(
    '"s0", shape=doublecircle', '"s0|True", shape=record'
)
FLEXFRINGE_DOT = """// produced with flexfringe // 
digraph DFA {
\t-1 [label="root" shape=box];
\t\tI -> -1;
\t-1 [ label="-1 #9 fin: 1:4 , 
 path: 1:3 , 0:2 , " , penwidth=1];
\t\t-1 -> 4 [label="a " , penwidth=1 ];
\t4 [ label="4 #5 fin: 0:2 , 
 path: 1:3 , " , penwidth=1];
\t\t4 -> -1 [label="b " , penwidth=1 ];
}
"""  # noqa: W291
ALERGIA_DOT = FLEXFRINGE_DOT.replace(', " ,', ', \n5 4" ,').replace('"a "', '"a 5 "')
FLEXFRINGE_JSON = json.dumps(
    {
        "types": ["1", "0"],  # so the key "0" of final_counts accepts
        "alphabet": ["b", "a"],
        "nodes": [
            {"id": -1, "source": -1, "data": {"final_counts": {"0": 4, "1": 0}}},
            {"id": 4, "source": -1, "data": {"final_counts": {"1": 2}}},
            {"id": 6, "source": 4, "data": {"total_final": 0}},
        ],
        "edges": [
            {"id": "-1_4", "source": "-1", "target": "4", "name": "a", "appearances": ""},
            {"id": "4_6", "source": "4", "target": "6", "name": "a", "appearances": ""},
            {"id": "4_-1", "source": "4", "target": "-1", "name": "b", "appearances": ""},
            {"id": "-1_9", "source": "-1", "target": "9", "name": "b", "appearances": ""},
        ],
    },
    indent=1,
)
TEXTBOOK = """strict digraph {
  node [shape=doublecircle]; r; node [shape=circle]; "" [shape=none]
  "" -> p; p -> p [label="a, b"]; p -> q [label=a]; p -> q [label=c]; q -> r [label="&epsilon;"]
}"""


@pytest.fixture
def read_text(tmp_path):
    def read_text(suffix, text, encoding="utf-8"):
        (path := tmp_path / f"m{suffix}").write_bytes(text.encode(encoding))
        return read_language(path)

    return read_text


@pytest.mark.parametrize(
    "suffix, text, language",
    [
        (".att", ATT, "(ab)*"),
        (".ATT", "# by hand\r\n\r\n7 2 a\r\n2 7 b b 0.5\r\n7 0\r\n2 Infinity", "(ab)*"),
        (".att", "3\n0 3 b b\n3 0 a a\n", "(ab)*"),
        (".att", "0 0 a\n0 1 a\n1 2 <eps> <eps>\n2 3 0 0\n3\n", "aa*0"),
        (".att", "0\t1\tlog in\tlog in \n1\t\t\t\n", "<log in>"),
        (".dot", AALPY, "(ab)*"),
        (".dot", AALPY.replace('"a"', '"a,c"'), "(<a,c>b)*"),
        (".dot", AALPY.replace(", shape=doublecircle", ""), "∅"),
        (".gv", MOORE, "(ab)*"),
        (".dot", FLEXFRINGE_DOT, "(ab)*"),
        (".dot", ALERGIA_DOT.replace('"b "', '"b 3 "'), "(ab)*"),
        (".dot", TEXTBOOK, "[ab]*[ac]"),
        (".json", FLEXFRINGE_JSON, "(ab)*"),
    ],
)
def test_languages(read_text, suffix, text, language):
    assert is_language_file("m" + suffix)
    assert shortest_difference(read_text(suffix, text), from_regex(language)) is None


@pytest.mark.parametrize(
    "suffix, text, message",
    [
        (".att", "0 1 a a\n1 0 a b\n", "line 2: .*transducer"),
        (".att", "0 1 1 2\n", "transducer"),
        (".att", "0 1 a a\n1 x\n", "line 2: expected an arc"),
        (".att", "p\tq\ta\ta\n", "line 1: .*numbers"),
        (".dot", AALPY.replace("s1 -> s0", "s1 -> ;"), "line 5: .*syntax error"),
        (".dot", AALPY.replace("s1 -> s0", "s1 -> 0s"), "line 5: .*ambiguity"),
        (".dot", AALPY + AALPY, "line 9: .*continues"),
        (".dot", "graph { a -- b }", "digraph"),
        (".dot", "digraph { p [peripheries=2]; p -> q -> p [label=a] }", "start"),
        (".dot", "digraph { i -> p; p -> p [label=a] }", "accepting"),
        (".dot", 'digraph { __start0 -> p; p -> p [label="a/1"] }', "Mealy"),
        (".dot", MOORE.replace("False", "red"), "Moore"),
        (".dot", AALPY.replace('"a"', '"a / push(a)"'), "pushdown"),
        (".dot", AALPY.replace('[label="a"]', ""), "no label"),
        (".dot", TEXTBOOK.replace("a, b", "a-z"), "plain symbols"),
        (".dot", FLEXFRINGE_DOT.replace('"a "', r'"a \nsize >= 2"'), "attribute"),
        (".dot", FLEXFRINGE_DOT.replace("fin: 0", "fin: 2"), "not a verdict"),
        (".dot", FLEXFRINGE_DOT.replace("fin: 1", "fin: 0"), "no state accepts"),
        (".json", FLEXFRINGE_JSON.replace('"types"', '"other"'), "types"),
        (".json", FLEXFRINGE_JSON.replace('"name": "b"', '"name": "a"'), "several edges"),
        (".json", FLEXFRINGE_JSON[:40], r"line \d+: .*truncated"),
        (".json", "[]", "neither"),
        (".txt", ATT, "must end in"),
    ],
)
def test_invalid_file_errors(read_text, suffix, text, message):
    with pytest.raises(InputError, match=message) as caught:
        read_text(suffix, text)
    assert caught.value.source.endswith(suffix)


def test_determinization_limit(read_text):
    chain = [f"{q} {q + 1} {a}" for q in range(1, 30) for a in "ab"]
    with pytest.raises(TooLargeError, match="50,000 states"):
        read_text(".att", "\n".join(["0 0 a", "0 0 b", "0 1 a", *chain, "30"]))


SPECIAL_SYMBOLS = [
    "a b",
    " ",
    "a,",
    ", ·a",
    "·",
    "λ",
    "‹x›",
    "›",
    '"',
    "\\",
    "\\n",
    "&lt;",
    "<b>",
    "#",
    "0",
    "é",
]


@pytest.mark.parametrize("suffix", [".att", ".dot", ".gv", ".json"])
@pytest.mark.parametrize("method", ["prefix", "interfix"])
def test_export_round_trip(tmp_path, suffix, method):
    symbols = [
        *SPECIAL_SYMBOLS,
        "\t",
        "ε",
        "eps",
        "a/b",
        "{a}",
        "->",
        "__start0 -> s1",
        "doublecircle",
    ]
    if suffix != ".att":
        symbols += ["\r", "\n", "\x01", "\ufeff", "<eps>"]
    if suffix in (".gv", ".json"):
        symbols.append("")
    rng = random.Random(0)
    words = [[symbol, *rng.choices(symbols, k=i % 3)] for i, symbol in enumerate(symbols * 2)]
    rejected = [word for word in words[1::2] if word not in words[::2]]
    for sample in [
        Sample.from_words(words[::2], rejected),
        Sample.from_words([""]),
        Sample.from_words([], [""]),
    ]:
        model = learn(sample, method).model()
        write_model(model, path := tmp_path / f"m{suffix}")
        automaton = read_language(path)
        assert automaton.alphabet == model.alphabet
        assert shortest_difference(automaton, model.automaton()) is None
        for i in range(len(sample)):
            assert automaton.accepts(sample.word(i)) == (sample.labels[i] == Label.ACCEPTED)


def test_aalpy_output_reads(read_text):
    utils = pytest.importorskip("aalpy.utils")
    random.seed(0)
    dfa = utils.generate_random_dfa(6, ["go", "a/b", 3], 3)
    automaton = read_text(".dot", utils.save_automaton_to_file(dfa, file_type="string"))
    for _ in range(100):
        word = random.choices(["go", "a/b", 3], k=random.randint(1, 8))
        verdict = dfa.execute_sequence(dfa.initial_state, word)[-1]
        assert automaton.accepts(automaton.alphabet.encode_word(list(map(str, word)))) == verdict
    for machine in (utils.generate_random_mealy_machine, utils.generate_random_moore_machine):
        text = utils.save_automaton_to_file(machine(3, ["a"], ["x", "y"]), file_type="string")
        with pytest.raises(InputError, match="acceptor"):
            read_text(".dot", text)


PIECES = [*'\t\n "{}[],:-01a²\\', "null", "[]", "{}", "1e999", "->", "<eps>", "9" * 5000]


@pytest.mark.parametrize(
    "suffix, text, run_count",
    [(".att", ATT, 400), (".json", FLEXFRINGE_JSON, 400), (".dot", AALPY, 8)],
    ids=["att", "json", "dot"],
)
def test_only_input_errors_escape(read_text, suffix, text, run_count):
    rng = random.Random(0)
    for _ in range(run_count):
        index = rng.randrange(len(text))
        with suppress(InputError):
            read_text(suffix, text[:index] + rng.choice(PIECES) + text[index + rng.randrange(4) :])


def test_only_input_errors_escape_from_any_graph(monkeypatch):
    rng = random.Random(0)
    names = ["p", "q", "__start0"]
    labels = ["", "", "a", "·a", "a/b", ",", "p|1", "&#999999;", "·‹", "0 #1 fin: 1:1 , path:"]
    for _ in range(3000):
        shapes = rng.choices(["", "point", "doublecircle"], k=3)
        nodes = [
            DotNode(name, {"label": rng.choice(labels), "shape": shape})
            for name, shape in zip(names, shapes, strict=True)
        ]
        edges = [DotEdge(*rng.choices(names, k=2), {"label": rng.choice(labels)}) for _ in range(3)]
        graph = DotGraph(nodes, edges[: rng.randrange(4)], rng.choice(["", "FST"]))
        monkeypatch.setattr(dot_automaton, "parse_graph", lambda _, graph=graph: graph)
        with suppress(InputError):
            dot_automaton.parse_dot([""]).build_automaton(None)


def test_mlregtest_automata_label_their_sets(data):
    directory = data / "data" / "mlregtest"
    files = sorted((directory / "small").glob("*.txt"))[::5]  # all languages, and all six kinds
    assert files
    for path in files:
        name = path.name.partition("_")[0]
        automaton = read_language(directory / "att" / f"{name.replace('co', '')}.att")
        sample = read_sample(path)
        for trace in map(sample.get_trace, range(0, len(sample), 20)):
            accepted = automaton.accepts(automaton.alphabet.encode_word(trace.symbols))
            assert (accepted != ("co" in name)) == (trace.label == Label.ACCEPTED), path.name


@pytest.mark.parametrize("label", ["{a,b}", "a|b", "a | b", "$x_1$"])
def test_non_symbol_label_refused(read_text, label):
    dot = f'digraph {{ s -> 0; 0 [shape=doublecircle]; 0 -> 0 [label="{label}"] }}'
    with pytest.raises(InputError, match="plain symbols"):
        read_text(".dot", dot)
