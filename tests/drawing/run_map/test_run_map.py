import random
import tracemalloc

import numpy as np
import pytest

import smviz
from smviz.debugging.word_classes import compute_word_classes
from smviz.drawing.figure import Highlights
from smviz.drawing.graph_map import Region
from smviz.drawing.legend import LegendSymbol
from smviz.drawing.palette import LIGHT_THEME
from smviz.drawing.picture import EdgeGroup, Paint, Picture
from smviz.drawing.raster import compute_rgba
from smviz.drawing.run_map.colouring import COLOUR_MODE_TITLES
from smviz.drawing.run_map.layout import create_layout
from smviz.drawing.run_map.markers import place_markers
from smviz.drawing.sources import DisplayOptions
from smviz.viewmodels.run_map_builder import NO_UNIONS, RunMapBuilder

LANGUAGE = smviz.from_regex("(a|b)*ab(a|b)*a")
METHODS = pytest.mark.parametrize("method", ["prefix", "interfix"])


def create_graph(method, seed=0, word_count=40, max_length=9):
    generator = random.Random(seed)
    words = [
        "".join(generator.choices("ab", k=generator.randint(0, max_length)))
        for _ in range(word_count)
    ]
    accepted = [word for word in words if LANGUAGE.accepts(word)]
    sample = smviz.Sample.from_words(accepted, [word for word in words if word not in accepted])
    return smviz.build_graph(sample, method)


def build_map(learner, mode="state", unions=NO_UNIONS, highlights=None, target=LANGUAGE):
    highlights = highlights or Highlights()
    builder = RunMapBuilder(learner.graph)
    return builder.build_map(learner, highlights, DisplayOptions(), mode, unions, target, LANGUAGE)


def list_paints(run_map):
    states = np.arange(run_map.node_count)
    codes = run_map.colouring.compute_codes(states, run_map.partition.find_roots(states))
    return [run_map.colouring.palette[code] for code in codes]


def fit_region(run_map, width=500, height=400):
    return Region(run_map.bounds.centre, run_map.compute_fit_scale(width, height), width, height)


@pytest.mark.parametrize("seed", range(5))
def test_icicle_spans_count_traces_and_nest(seed):
    graph = create_graph("prefix", seed)
    lefts, widths = create_layout(graph).get_spans(np.arange(len(graph)))
    words = [tuple(graph.sample.word(index)) for index in range(len(graph.sample))]
    for state in range(1, len(graph)):
        prefix = graph.get_word(state)
        share = sum(word[: len(prefix)] == prefix for word in words) / len(words)
        assert widths[state] == pytest.approx(share)
        parent = graph.state(prefix[:-1])
        assert lefts[parent] - 1e-9 <= lefts[state] <= lefts[parent] + widths[parent] - share + 1e-9
        if len(graph.get_word(state - 1)) == len(prefix):
            assert lefts[state] >= lefts[state - 1] + widths[state - 1] - 1e-9


@METHODS
def test_every_state_is_found_and_named_at_its_position(method):
    learner = smviz.Learner(create_graph(method)).seek(6)
    run_map = build_map(learner)
    for state in range(run_map.node_count):
        centre = run_map.get_node_box(state).centre
        assert run_map.find_key(centre, run_map.detail_scale) == state
        assert run_map.get_name(state) == learner.get_name(state)
        layers = run_map.draw_region(Region(centre, run_map.detail_scale, 300, 40))
        texts = Picture(300, 40, layers).iter_texts()
        assert learner.graph.spell(state) in [text.split(" = ")[0] for text in texts]


@METHODS
def test_state_colours_match_learner_and_survive_later_steps(method):
    learner = smviz.Learner(create_graph(method)).seek(7)
    run_map = build_map(learner)
    states = [learner.get_state(state) for state in range(run_map.node_count)]
    learner.run()
    for state, (expected, paint) in enumerate(zip(states, list_paints(run_map), strict=True)):
        assert paint.colour == ("red" if expected.red else "blue" if expected.blue else "faint")
        assert (paint.alpha >= 0.5) == (expected.name == state)


@METHODS
@pytest.mark.parametrize("seed", range(3))
def test_word_classes_match_grader(method, seed):
    graph = create_graph(method, seed)
    grader, least_states = smviz.Grader(LANGUAGE, graph), {}
    expected = [least_states.setdefault(grader.get_class(q), q) for q in range(len(graph))]
    classes = compute_word_classes(LANGUAGE, graph)
    assert classes.representatives[classes.indices].tolist() == expected
    assert classes.representatives.tolist() == sorted(set(expected))


@METHODS
def test_fold_colours_match_the_next_step(method):
    graph = create_graph(method, seed=1, word_count=12)
    learner, grader = smviz.Learner(graph).run(), smviz.Grader(LANGUAGE, graph)
    grades = grader.grade_steps(learner.log)
    wrong_step = grades.tolist().index(smviz.Grade.WRONG_MERGE)
    for index in np.flatnonzero(learner.log["red"][: wrong_step + 1] >= 0).tolist():
        step = learner.seek(index).step(index + 1)
        unions = smviz.try_pair(learner, step.red, step.blue).joined
        paints = list_paints(build_map(learner, unions=unions))
        before = [learner.find_representative(state) for state in range(len(graph))]
        names = learner.get_names().tolist()
        learner.seek(index + 1)
        for state, paint in enumerate(paints):
            root = learner.find_representative(state)
            is_wrong = grader.get_class(state) != grader.get_class(names[root])
            assert (paint == Paint("conflict")) == (root != before[state] and is_wrong)
            assert (paint == Paint("trial")) == (root != before[state] and not is_wrong)
        assert (Paint("conflict") in paints) == (index == wrong_step)
    corrupted = [paint == Paint("conflict") for paint in list_paints(build_map(learner, "target"))]
    names = learner.get_names().tolist()
    assert corrupted == [grader.get_class(q) != grader.get_class(n) for q, n in enumerate(names)]


@METHODS
@pytest.mark.parametrize("mode", COLOUR_MODE_TITLES)
def test_legend_lists_the_colours_of_a_small_run(method, mode):
    graph = smviz.build_graph(smviz.Sample.from_words(["aba", "aba"], ["", "b"]), method)
    run_map = build_map(smviz.Learner(graph).seek(2), mode)
    symbols = [symbol for symbol, _ in run_map.legend if isinstance(symbol, LegendSymbol)]
    listed = {swatch.fill for symbol in symbols for swatch in symbol.draw(0j)}
    assert set(list_paints(run_map)) <= listed


@METHODS
@pytest.mark.parametrize("words", [[""], ["a" * 300], ["a", "b"]])
def test_degenerate_samples_draw(method, words):
    run_map = build_map(
        smviz.Learner(smviz.build_graph(smviz.Sample.from_words(words, []), method))
    )
    for region in fit_region(run_map), Region(0.5 + 0.5j, run_map.max_scale, 300, 200, 1.5):
        layers = run_map.draw_region(region) + run_map.draw_overlay(region, 0)
        has_root_name = "λ" in Picture(0, 0, layers).iter_texts()
        assert has_root_name or compute_rgba(layers[0].elements[0], LIGHT_THEME)[..., 3].any()


@METHODS
def test_large_graph_has_bounded_cost_and_visible_step(method):
    graph = create_graph(method, word_count=1500, max_length=30)
    learner, last = smviz.Learner(graph, compiled=False), len(graph) // 2
    highlights = Highlights(nodes={1: "trial", 0: "trial"}, selected=last)
    build_map(learner)  # loads the lazily imported modules
    tracemalloc.start()
    run_map = build_map(learner, highlights=highlights)
    assert tracemalloc.get_traced_memory()[0] < 50 * len(graph)
    tracemalloc.stop()
    region = fit_region(run_map)
    layers = run_map.draw_region(region)
    assert sum(len(layer.elements) for layer in layers) < 200 < len(graph) / 50
    raster = layers[0].elements[0]
    pixel = region.to_pixel(run_map.get_node_box(last).centre)
    red, green, _, alpha = compute_rgba(raster, LIGHT_THEME)[int(pixel.imag), int(pixel.real)]
    assert alpha > 100 and int(green) - int(red) > 60
    far_region = Region(run_map.get_node_box(len(graph) - 1).centre, run_map.max_scale, 500, 400)
    for view in region, far_region:
        chips = [chip for _, chip, _ in place_markers(run_map.layout, view, run_map.markers)]
        assert len({chip.centre for chip in chips}) == 3
        assert all(0 < chip.centre.real < 500 and 0 < chip.centre.imag < 400 for chip in chips)
    bounds = region.to_pixel_box(run_map.bounds)
    for _, chip, _ in place_markers(run_map.layout, region, run_map.markers):
        assert 2 * abs((chip.centre - bounds.centre).imag) > bounds.height + chip.height


@METHODS
def test_small_graph_has_every_name_and_edge_as_vectors(method):
    graph = create_graph(method, word_count=25, max_length=14)
    builder = RunMapBuilder(graph, is_compact=True)
    run_map = builder.build_map(smviz.Learner(graph), Highlights(), DisplayOptions())
    (centre, width, height), scale = run_map.bounds, run_map.detail_scale
    rasters, edges, nodes = run_map.draw_region(
        Region(centre, scale, width * scale.x + 28, height * scale.y + 28)
    )
    assert not rasters.elements
    assert list(Picture(0, 0, [nodes]).iter_texts()) == list(map(graph.spell, range(len(graph))))
    drawn = sorted(edge[:2] for edge in edges.elements if isinstance(edge, EdgeGroup))
    assert drawn == sorted(zip(graph.edges.source, graph.edges.target, strict=True))


def test_event_log_cells_show_whole_symbols():
    path = ["Confirmation of receipt", "Check the application", "Send the decision"]
    sample = smviz.Sample.from_words([path] * 9 + [path[:1] * 2], [])
    run_map = build_map(smviz.Learner(smviz.build_graph(sample, "prefix")), target=None)
    texts = list(Picture(500, 400, run_map.draw_region(fit_region(run_map))).iter_texts())
    assert {f"{path[0]}  (10)", f"{path[1]}  (9)", f"{path[2]}  (9)"} <= set(texts)
    narrow_region = Region(run_map.bounds.centre, run_map.compute_fit_scale(170, 400), 170, 400)
    texts = list(Picture(170, 400, run_map.draw_region(narrow_region)).iter_texts())
    assert {"CR  (10)", "CA  (9)"} <= set(texts) and not any("…" in text for text in texts)
