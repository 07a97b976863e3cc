from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import networkx
import pygraphviz
import pytest

from smviz import (
    InputError,
    Learner,
    Sample,
    build_graph,
    learn,
    read_sample,
    to_networkx,
    write_model,
)
from smviz.formats.models import MODEL_SUFFIXES

INPUTS = Path(__file__).parents[1] / "inputs"
SAMPLES = {
    name: read_sample(INPUTS / name)
    for name in ("markup_symbols.txt", "accents.txt", "ten_and_one.txt", "one_row_an_event.csv")
} | {"escapes": Sample.from_words([["&amp;", "\\N", "x\\"], ["{a|b}", "λ", "->"]])}


@pytest.fixture(params=SAMPLES)
def model(request):
    return Learner(build_graph(SAMPLES[request.param])).model()


@pytest.mark.parametrize("suffix", [".dot", ".gv"])
def test_graphviz_draws_symbols_literally(model, tmp_path, suffix):
    write_model(model, path := tmp_path / f"m{suffix}")
    svg = pygraphviz.AGraph(filename=str(path)).draw(format="svg", prog="dot")
    drawn = {text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")}
    labels = {label for s in model.alphabet.display_symbols for label in (f"·{s}", f"{s}·")}
    if suffix == ".dot":
        labels = {*model.alphabet.symbols, "(sink)"}
    assert drawn == labels | {model.name(state) for state in range(len(model))}


def test_parallel_edges_are_merged(tmp_path):
    write_model(learn(Sample.from_words(["ab"])).model(), path := tmp_path / "m.gv")
    graph = pygraphviz.AGraph(filename=str(path))
    arrows = {edge.attr["style"]: edge.attr["label"] for edge in graph.out_edges("0")}
    assert arrows == {"solid": "·a, ·b", "dashed": "a·, b·"}
    assert graph.get_node("0").attr["peripheries"] == "2"


def test_graphml_matches_networkx(model, tmp_path):
    write_model(model, path := tmp_path / "m.GraphML")
    parsed, graph = networkx.read_graphml(path, int, force_multigraph=True), to_networkx(model)
    assert dict(parsed.nodes) == dict(graph.nodes)
    assert dict(parsed.edges) == dict(graph.edges)
    assert {symbol for *_, symbol in parsed.edges(data="symbol")} == set(model.alphabet.symbols)


def test_networkx_flows_match_paper():
    graph = to_networkx(Learner(build_graph(Sample.from_words(["110"]))).model())
    graph = networkx.relabel_nodes(graph, dict(graph.nodes(data="name")))
    frequencies = {"λ": 1, "0": 1 / 2, "1": 1 / 2, "10": 2 / 3, "11": 1 / 3, "110": 1}
    assert dict(graph.nodes(data="frequency")) == pytest.approx(frequencies)
    assert graph.nodes["110"]["label"] == "accepted"
    assert list(graph["0"]["10"].values()) == [{"symbol": "1", "side": "left", "flow": 0.5}]


def test_att_preserves_symbols(model, tmp_path):
    write_model(model, path := tmp_path / "m.att")
    rows = [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]
    labels = [symbol.replace(" ", "@_SPACE_@") for symbol in model.alphabet.symbols]
    assert {tuple(row[2:]) for row in rows} == {(), *((label, label) for label in labels)}


def test_att_accepts_the_learned_language(tmp_path):
    write_model(learn(INPUTS / "ab_star.txt").model(), path := tmp_path / "m.att")
    rows = [line.split() for line in path.read_text().splitlines()]
    arcs = {(row[0], row[2]): row[1] for row in rows if len(row) == 4}
    for word in ("".join(letters) for n in range(7) for letters in product("ab", repeat=n)):
        state = rows[0][0]
        for symbol in word:
            state = arcs.get((state, symbol))
        assert ([state] in rows) == (word == "ab" * (len(word) // 2))


@pytest.mark.parametrize("suffix", MODEL_SUFFIXES)
def test_empty_alphabet_export(tmp_path, suffix):
    write_model(learn(Sample.from_words([""])).model(), path := tmp_path / f"m{suffix}")
    assert path.read_bytes()


@pytest.mark.parametrize(
    "name, symbol, message",
    [("m.png", "a", r"\.json, \.dot"), ("m.att", "a\nb", "hold"), ("m.graphml", "\x1b", "hold")],
)
def test_error_preserves_existing_file(tmp_path, name, symbol, message):
    (path := tmp_path / name).write_text("old")
    with pytest.raises(InputError, match=message) as caught:
        write_model(learn(Sample.from_words([[symbol]])).model(), path)
    assert (caught.value.source, path.read_text()) == (str(path), "old")
