"""Exports checked with AALpy and OpenFst, and the exporters' handling of each kind of language."""

import random
import shutil
import subprocess
from itertools import product
from pathlib import Path

import pytest

import smviz
from smviz import InputError, Sample, learn, read_language, write_model
from smviz.algebra.automaton import Automaton
from smviz.algebra.language import shortest_difference
from smviz.core.alphabet import Alphabet
from smviz.core.errors import ExistingFileError
from smviz.formats.models import get_output_paths

requires_openfst = pytest.mark.skipif(
    not shutil.which("fstcompile"), reason="requires OpenFst's command-line tools"
)


def learn_random_model(symbols, method):
    rng = random.Random(0)
    words = sorted({tuple(rng.choices(symbols, k=rng.randrange(5))) for _ in range(20)})
    return learn(Sample.from_words(words[::2], words[1::2]), method).model()


def iter_words(symbols):
    return (word for length in range(5) for word in product(symbols, repeat=length))


def run_tool(*command, input_bytes=None):
    return subprocess.run(command, input=input_bytes, capture_output=True, check=True).stdout


@pytest.mark.parametrize("method", ["prefix", "interfix"])
@pytest.mark.parametrize(
    "symbols", [["0", "1"], ["log in", "a,b", "doublecircle", "->", "x/y", "&"]]
)
def test_aalpy_loads_dot(tmp_path, symbols, method):
    utils = pytest.importorskip("aalpy.utils", reason="requires AALpy")
    model = learn_random_model(symbols, method)
    write_model(model, path := tmp_path / "m.dot")
    dfa = utils.load_automaton_from_file(path, "dfa")
    assert dfa.is_input_complete()
    for word in iter_words(symbols):
        dfa.reset_to_initial()
        for symbol in word:
            dfa.step(int(symbol) if symbol.isdigit() else symbol)
        assert dfa.current_state.is_accepting == model.accepts(word)


@requires_openfst
@pytest.mark.parametrize("symbols", [["0", "1"], ["log in", "#", "é", "eps"]])
def test_fstcompile_compiles_att(tmp_path, symbols):
    model = learn_random_model(symbols, "interfix")
    write_model(model, path := tmp_path / "m.att")
    table = tmp_path / "m.syms"
    compiled = run_tool("fstcompile", f"--isymbols={table}", f"--osymbols={table}", path)
    numeric = run_tool("fstprint", input_bytes=compiled).decode()
    ids = dict(line.split("\t") for line in table.read_text(encoding="utf-8").splitlines())
    rows = [line.split("\t") for line in numeric.splitlines()]
    arcs = {(row[0], row[2]): row[1] for row in rows if len(row) == 4}
    assert all(label != "0" for _, label in arcs)
    for word in iter_words(symbols):
        state = rows[0][0]
        for symbol in word:
            state = arcs.get((state, ids[symbol.replace(" ", "@_SPACE_@")]))
        assert ([state] in rows) == model.accepts(word)
    path.write_text(numeric)
    assert shortest_difference(read_language(path), model.automaton()) is None


@requires_openfst
@pytest.mark.parametrize("flags", [[], ["--acceptor"]])
@pytest.mark.parametrize("tool, suffix", [("fstprint", ".att"), ("fstdraw", ".dot")])
def test_openfst_output_reads(tmp_path, tool, suffix, flags):
    (table := tmp_path / "table").write_text("<eps> 0\nx 1\n, 2\n")
    tables = f"--isymbols={table}", f"--osymbols={table}"
    source = b"0 1 x x 3\n1 2 <eps> <eps> 0.5\n2 2 , ,\n2 7\n"
    compiled = run_tool("fstcompile", *tables, input_bytes=source)
    path = tmp_path / f"m{suffix}"
    path.write_bytes(run_tool(tool, *tables, *flags, input_bytes=compiled))
    assert shortest_difference(read_language(path), smviz.from_regex("x\\,*")) is None


@requires_openfst
def test_fstdraw_transducer_refused(tmp_path):
    compiled = run_tool("fstcompile", input_bytes=b"0 1 1 1\n1 1 1 2\n1\n")
    (path := tmp_path / "m.dot").write_bytes(run_tool("fstdraw", input_bytes=compiled))
    with pytest.raises(InputError, match=r"“1:2”.*transducer"):
        read_language(path)


def test_symbol_table_replaces_only_its_predecessor(tmp_path):
    path, table = get_output_paths(tmp_path / "m.att")
    write_model(smviz.from_regex("a"), path)
    write_model(smviz.from_regex("b"), path)
    assert table.read_text() == "<eps>\t0\nb\t1\n"
    table.write_text("<eps>\t0\nunrelated\t1\n")
    before = path.read_text()
    with pytest.raises(ExistingFileError, match=r"m\.syms"):
        write_model(smviz.from_regex("c"), path)
    assert path.read_text() == before and "unrelated" in table.read_text()
    write_model(smviz.from_regex("c"), path, replace_symbol_table=True)
    assert table.read_text() == "<eps>\t0\nc\t1\n"
    assert sorted(tmp_path.iterdir()) == [path, table]


def test_unwritable_symbol_table_keeps_att(tmp_path):
    (path := tmp_path / "m.att").write_text("old")
    (tmp_path / "m.syms").mkdir()
    with pytest.raises(InputError, match=r"m\.syms"):
        write_model(smviz.from_regex("a"), path, replace_symbol_table=True)
    assert path.read_text() == "old"


@pytest.mark.parametrize("suffix", [".att", ".dot", ".gv"])
def test_any_language_round_trips(tmp_path, suffix):
    automaton = smviz.from_regex("(ab)*")
    unreachable = Automaton.from_table(Alphabet.from_symbols("a"), [[0], [1]], [False, True])
    learner = learn(Path(__file__).parents[1] / "inputs" / "ab_star.txt")
    for language in (automaton, smviz.syntactic_monoid(automaton), learner, unreachable):
        write_model(language, path := tmp_path / f"m{suffix}")
        assert shortest_difference(read_language(path), language) is None


def test_monoid_graph_has_both_cayley_graphs():
    monoid = smviz.syntactic_monoid(smviz.from_regex("(ab)*"))
    graph = smviz.to_networkx(monoid)
    assert (len(graph), graph.number_of_edges()) == (6, 24)
    for source, target, edge in graph.edges(data=True):
        letter = monoid.alphabet.index[edge["symbol"]]
        word = monoid.get_word(source)
        word = (letter, *word) if edge["side"] == "left" else (*word, letter)
        assert monoid.evaluate_word(word) == target


@pytest.mark.parametrize("write", [write_model, smviz.save_model])
def test_json_requires_model(tmp_path, write):
    with pytest.raises(InputError, match=r"frequencies.*\.att"):
        write(smviz.from_regex("a"), tmp_path / "m.json")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", [".att", ".dot", ".gv", ".json"])
def test_unlabelled_traces_accepted(tmp_path, suffix):
    (traces := tmp_path / "traces.txt").write_text("2 2\n2 0 1\n0\n")
    model = smviz.Learner(smviz.build_graph(smviz.read_sample(traces, "pautomac"))).model()
    assert not model.labels.any()
    write_model(model, path := tmp_path / f"m{suffix}")
    assert shortest_difference(read_language(path), smviz.from_regex("(01)?")) is None
    assert smviz.to_networkx(model).nodes[0]["label"] == "accepted"
