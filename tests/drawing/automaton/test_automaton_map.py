from collections import Counter
from itertools import combinations, groupby

import networkx as nx
import numpy as np
import pytest

import smviz
from smviz.algebra.automaton import Automaton
from smviz.core.alphabet import Alphabet
from smviz.core.assets import get_asset_path
from smviz.core.sample import Sample
from smviz.drawing.automaton.automaton_map import AutomatonMap, AutomatonMarks
from smviz.drawing.automaton.descriptions import describe_omissions
from smviz.drawing.automaton.diagram import AutomatonDiagram, AutomatonOptions
from smviz.drawing.automaton.graph import build_automaton_graph
from smviz.drawing.automaton.layout import compute_automaton_layout
from smviz.drawing.geometry import compute_signed_distance
from smviz.drawing.graph_map import Region
from smviz.drawing.graphviz import GraphvizProcess
from smviz.drawing.picture import EdgeGroup, NodeGroup, Picture, Raster
from smviz.viewmodels.automaton_table import TransitionTable
from smviz.viewmodels.automaton_view import (
    build_automaton_export,
    list_frequency_thresholds,
    parse_options,
)
from smviz.viewmodels.trace_groups import TraceGroups

WIDTH, HEIGHT = 1500, 850


@pytest.fixture(scope="module")
def graphviz():
    process = GraphvizProcess()
    yield process
    process.close()


@pytest.fixture(scope="module")
def log():
    return smviz.read_sample(get_asset_path("samples/purchase_log.csv"))


def create_random_dfa(seed, state_count, symbols="ab"):
    rng = np.random.default_rng(seed)
    table = rng.integers(0, state_count, (state_count, len(symbols)), np.int32)
    return Automaton(Alphabet.from_symbols(symbols), table, rng.random(state_count) < 0.4)


def create_random_sample(seed, symbols="ab"):
    rng = np.random.default_rng(seed)
    return Sample.from_words(
        rng.choice(list(symbols), rng.integers(0, 9)).tolist() for _ in range(120)
    )


def build_map(graph, graphviz, marks=None, **options):
    diagram = AutomatonDiagram(graph, AutomatonOptions(**options))
    return AutomatonMap(compute_automaton_layout(diagram, WIDTH, HEIGHT, graphviz), marks)


def draw_fitted(automaton_map):
    scale = automaton_map.compute_fit_scale(WIDTH, HEIGHT)
    region = Region(automaton_map.bounds.centre, scale, WIDTH, HEIGHT)
    return Picture(WIDTH, HEIGHT, automaton_map.draw_region(region))


def list_primitives(picture, kind):
    return [item for layer in picture.layers for item in layer.elements if isinstance(item, kind)]


def assert_readable(automaton_map):
    """Assert that no two nodes or labels overlap, and that edges end on their nodes."""
    layout, diagram = automaton_map.layout, automaton_map.diagram
    boxes = [layout.get_box(state) for state in diagram.states]
    boxes += [route.label for route in layout.routes.values()]
    for a, b in combinations(boxes, 2):
        offset = 2 * (a.centre - b.centre)
        assert abs(offset.real) >= a.width + b.width or abs(offset.imag) >= a.height + b.height
    for box in boxes:
        assert automaton_map.bounds.contains_point(box.centre + complex(*box[1:]) / 2)
        assert automaton_map.bounds.contains_point(box.centre - complex(*box[1:]) / 2)
    for edge, route in layout.routes.items():
        for state, index in (diagram.sources[edge], 0), (diagram.targets[edge], -1):
            box = layout.get_box(state)
            assert abs(compute_signed_distance(route.points[[index]], box, box.height / 2)) < 3
        assert compute_signed_distance(route.points, route.label).min() < 10


@pytest.mark.parametrize("seed", range(5))
def test_counts_and_filter_match_oracle(seed):
    sample = create_random_sample(seed, "abc")  # c is not in the DFA's alphabet
    graph = build_automaton_graph(create_random_dfa(seed, 12), sample)
    counts, stops = Counter(), Counter()
    for trace in range(len(sample)):
        state = 0
        for letter in sample.word(trace):
            if letter == 2:
                break
            counts[state, letter] += 1
            state = graph.table[state, letter]
        else:
            stops[state] += 1
    assert Counter(dict(np.ndenumerate(graph.counts))) == counts
    assert Counter(dict(enumerate(graph.stops))) == stops
    transition_counts = []
    for minimum in list_frequency_thresholds(graph):
        kept = [key for key in np.ndindex(graph.table.shape) if counts[key] >= minimum]
        digraph = nx.DiGraph([(0, 0), *((key[0], graph.table[key]) for key in kept)])
        expected_states = nx.descendants(digraph, 0) | {0}
        states, mask = graph.filter_transitions(False, minimum)
        assert set(states) == expected_states
        assert set(map(tuple, np.argwhere(mask))) == {k for k in kept if k[0] in expected_states}
        transition_counts.append(mask.sum())
    assert transition_counts == sorted(transition_counts, reverse=True)


@pytest.mark.parametrize("minimize", [False, True])
@pytest.mark.parametrize("method", ["prefix", "interfix"])
@pytest.mark.parametrize("name", ["ab_star.txt", "positive_only.txt", "incomplete.txt"])
def test_model_graph_has_model_language_and_frequencies(name, method, minimize):
    sample = smviz.read_sample(get_asset_path(f"samples/{name}"))
    model = smviz.learn(sample, method).model()
    graph = build_automaton_graph(model, None, minimize)
    drawn = Automaton.from_table(graph.alphabet, graph.table, graph.accepting)
    assert smviz.shortest_difference(drawn, model) is None
    if method == "interfix":
        assert graph.counts is None
    else:
        counted = build_automaton_graph(model, sample, minimize)
        assert np.array_equal(graph.counts, counted.counts)
        assert np.array_equal(graph.stops, counted.stops)


@pytest.mark.parametrize(
    ("state_count", "program"),
    [(1, "sfdp"), (2, "neato"), (6, "auto"), (20, "dot"), (20, "sfdp"), (55, "auto")],
)
def test_random_dfa_is_whole_and_readable(graphviz, state_count, program):
    graph = build_automaton_graph(create_random_dfa(1, state_count))
    automaton_map = build_map(graph, graphviz, program=program)
    assert_readable(automaton_map)
    picture = draw_fitted(automaton_map)
    assert sorted(node.key for node in list_primitives(picture, NodeGroup)) == [*range(len(graph))]
    expected = {(state, target) for (state, _), target in np.ndenumerate(graph.table)}
    assert {edge[:2] for edge in list_primitives(picture, EdgeGroup)} == expected | {(None, 0)}
    assert automaton_map.compute_fit_scale(WIDTH, HEIGHT).x >= 0.8


def test_layout_without_graphviz_is_readable():
    closed = GraphvizProcess()
    closed.close()
    assert_readable(build_map(build_automaton_graph(create_random_dfa(2, 10)), closed))


@pytest.mark.parametrize("method", ["prefix", "interfix"])
def test_event_log_spells_most_frequent_variant(graphviz, log, method):
    graph = build_automaton_graph(smviz.learn(log, method).model(), log, minimize=False)
    automaton_map = build_map(graph, graphviz)
    assert_readable(automaton_map)
    diagram = automaton_map.diagram
    variant = Counter(map(log.word, range(len(log)))).most_common(1)[0][0]
    path = graph.find_path(variant)
    assert diagram.usual_path == [state for state, _ in groupby(path)]
    for letter, source, target in zip(variant, path, path[1:], strict=False):
        label = diagram.get_edge_label(diagram.find_edge(source, target))
        assert label.replace("\n", " ").startswith(log.alphabet.symbols[letter])


def test_large_dfa_is_raster_and_zooms_to_labels(graphviz):
    automaton_map = build_map(build_automaton_graph(create_random_dfa(0, 2000)), graphviz)
    (raster,) = list_primitives(draw_fitted(automaton_map), Raster)
    assert np.count_nonzero(raster.codes) >= automaton_map.node_count > 1000
    centre, scale = automaton_map.get_node_box(700).centre, automaton_map.detail_scale
    layers = automaton_map.draw_region(Region(centre, scale, 400, 300))
    assert {"q700", "a", "b"} <= set(Picture(400, 300, layers).iter_texts())
    assert automaton_map.find_key(centre, scale) == 700


def test_other_label_is_complement_of_drawn_edges(graphviz):
    automaton = smviz.from_regex(".*(abbababbaab|cdc).*", "abcdefghijklmnop")
    diagram = build_map(build_automaton_graph(automaton), graphviz).diagram
    edges = [e for e in range(len(diagram.sources)) if diagram.get_edge_label(e) == "other"]
    assert edges and len(set(diagram.sources[edges])) == len(edges)
    for edge in edges:
        siblings = set(diagram.get_outgoing_edges(diagram.sources[edge])) - {edge}
        letters = {letter for e in siblings for letter in diagram.get_edge_label(e).split(", ")}
        assert letters == set("abcdefghijklmnop") - set(
            automaton.alphabet.decode_word(diagram.get_letters(edge))
        )


def test_hidden_sink_is_reported(graphviz):
    graph = build_automaton_graph(smviz.from_regex("(ab)*"))
    automaton_map = build_map(graph, graphviz, hide_sink=True)
    assert sorted(draw_fitted(automaton_map).iter_texts()) == ["a", "a", "b", "λ"]
    assert describe_omissions(automaton_map.diagram) == "Hidden: 1 state and 4 transitions."


def test_probabilities_and_stops_are_labelled(graphviz):
    sample = Sample.from_words(["", "ab", "ab", "abab"])
    graph = build_automaton_graph(smviz.from_regex("(ab)*"), sample)
    automaton_map = build_map(graph, graphviz, min_frequency=1, edge_labels="probabilities")
    texts = set(draw_fitted(automaton_map).iter_texts())
    assert texts == {"λ", "stop 50%", "a", "a (50%)", "b (100%)"}
    assert automaton_map.diagram.is_rare.all()


def test_transformation_matches_automaton(graphviz):
    automaton, word = create_random_dfa(3, 8).minimize(), (0, 1, 1)
    marks = AutomatonMarks(transformation_word=word)
    automaton_map = build_map(
        build_automaton_graph(automaton), graphviz, marks, state_labels="numbers"
    )
    expected = [(state, automaton.read_word(word, state)) for state in range(len(automaton))]
    edges = list_primitives(draw_fitted(automaton_map), EdgeGroup)
    assert [edge[:2] for edge in edges[-len(automaton) :]] == expected
    table = TransitionTable(automaton_map)
    assert table.headers == ["State", "Image", "a", "b"]
    for state, image in expected:
        assert table.get_cells(state)[1:] == [f"q{q}" for q in (image, *automaton.table[state])]


def test_export_labels_every_edge_and_explains_aliases(graphviz, log):
    export = build_automaton_export(smviz.learn(log, "prefix").model(), graphviz)
    diagram, picture = export.panel.figure.diagram, draw_fitted(export.panel.figure)
    assert not diagram.is_major_edge.all()
    labels = [diagram.get_edge_label(edge) for edge in range(len(diagram.sources))]
    assert Counter(line for label in labels for line in label.split("\n")) <= Counter(
        picture.iter_texts()
    )
    tokens = {token for label in labels for token in label.replace(",", " ").split()}
    assert {entry for entry in diagram.aliases.legend if entry[0] in tokens} == set(export.aliases)


def test_invalid_stored_options_give_defaults():
    state = {"hide_sink": True, "program": "circo", "min_frequency": "7", "edge_labels": []}
    assert parse_options(state) == AutomatonOptions(hide_sink=True)


def test_trace_groups_match_counter():
    sample = create_random_sample(0).concatenate(Sample.from_words(unlabelled=["a", "a", ""]))
    keys = [(sample.word(trace), sample.labels[trace]) for trace in range(len(sample))]
    groups = TraceGroups(sample)
    rows = [(keys[t], count) for t, count in zip(groups.first_traces, groups.counts, strict=True)]
    assert rows == Counter(keys).most_common()
    assert [rows[group][0] for group in groups.group_by_trace] == keys
