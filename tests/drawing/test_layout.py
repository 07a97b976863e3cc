from itertools import combinations

import numpy as np
import pytest

from smviz.core.assets import get_asset_path, list_bundled_samples
from smviz.core.construction import build_graph
from smviz.drawing import graphviz
from smviz.drawing.excerpt import ExcerptBuilder, Viewport, build_diagram
from smviz.drawing.figure import Arrow, Box, Diagram, Highlights, Layout, Node
from smviz.drawing.geometry import (
    compute_fit_zoom,
    compute_signed_distance,
    get_corner_radius,
    reposition_loop_labels,
)
from smviz.drawing.layout import MIN_READABLE_ZOOM, LayoutEngine, Spacing
from smviz.drawing.sources import DisplayOptions, RunSource
from smviz.drawing.text import wrap_label
from smviz.formats.traces import read_sample
from smviz.learning.blue_fringe.learner import Learner

SAMPLES = list_bundled_samples()


@pytest.fixture
def layout_engine():
    layout_engine = LayoutEngine()
    yield layout_engine
    layout_engine.graphviz.close()


def is_overlapping(a, b):
    offset = a.centre - b.centre
    return (
        abs(offset.real) < (a.width + b.width) / 2 and abs(offset.imag) < (a.height + b.height) / 2
    )


@pytest.mark.parametrize("method", ["prefix", "interfix"])
@pytest.mark.parametrize("sample", SAMPLES[:-2], ids=lambda sample: sample.path.stem)
def test_small_sample_layouts_are_readable(layout_engine, sample, method):
    learner = Learner(build_graph(read_sample(sample.path), method)).run()
    excerpt_builder, view = ExcerptBuilder(layout_engine), Viewport(520, 640)
    for step in range(len(learner.log) + 1):
        excerpt_builder.clear_cache()
        figure = excerpt_builder.build_figure(
            RunSource(learner.seek(step), DisplayOptions()), [0], Highlights(), view
        )
        boxes = figure.layout.boxes
        assert compute_fit_zoom(figure.layout, view.width, view.height) >= MIN_READABLE_ZOOM
        assert not any(is_overlapping(a, b) for a, b in combinations(boxes.values(), 2))
        for arrow, route in zip(figure.diagram.arrows, figure.layout.routes, strict=True):
            for node in figure.diagram.nodes:
                box = boxes[node.key]
                distance = compute_signed_distance(
                    route.points, box, get_corner_radius(node.shape, box)
                )
                assert distance.min() > -3, f"an arrow runs through {node.label} at step {step}"
                assert not is_overlapping(route.label, box)
                if node.key == arrow.target:
                    assert abs(distance[-1]) < 3


@pytest.mark.parametrize("child", ["raise SystemExit", "import time; time.sleep(60)", "print(':')"])
def test_graphviz_failure_uses_fallback_layout(layout_engine, monkeypatch, child):
    monkeypatch.setattr(graphviz, "LAYOUT_TIMEOUT_SECONDS", 0.3)
    original_arguments = layout_engine.graphviz.arguments
    layout_engine.graphviz.arguments = ["-c", child]
    learner = Learner(build_graph(read_sample(SAMPLES[0].path))).seek(5)
    figure = ExcerptBuilder(layout_engine).build_figure(
        RunSource(learner, DisplayOptions()), [0], Highlights(), Viewport()
    )
    assert "Graphviz failed" in figure.note
    assert len(figure.layout.boxes) == learner.states_left
    assert not any(is_overlapping(a, b) for a, b in combinations(figure.layout.boxes.values(), 2))

    monkeypatch.undo()
    layout_engine.graphviz.arguments = original_arguments
    source = RunSource(learner.run(), DisplayOptions())
    assert (
        not ExcerptBuilder(layout_engine).build_figure(source, [0], Highlights(), Viewport()).note
    )


def test_whole_figures_reuse_layouts_and_spacings(layout_engine, monkeypatch):
    requests, compute_layout = [], layout_engine.graphviz.compute_layout
    monkeypatch.setattr(
        layout_engine.graphviz,
        "compute_layout",
        lambda dot: requests.append(dot) or compute_layout(dot),
    )
    learner = Learner(build_graph(read_sample(get_asset_path("samples/contains_aba.txt")))).run()
    builder, layouts = ExcerptBuilder(layout_engine), {}
    steps = range(len(learner.log) + 1)
    for step in *steps, *reversed(steps):
        source = RunSource(learner.seek(step), DisplayOptions())
        diagram = build_diagram(source, source.iter_states())
        layout = builder.build_whole_figure(diagram, Highlights(), Viewport(500, 560)).layout
        assert layouts.setdefault(len(source), layout) is layout
    assert len(layouts) <= len(requests) <= 2 * len(layouts)


def test_wrap_label_wraps_before_eliding():
    assert wrap_label("0123456789abcd") == "0123456\n789abcd"
    assert wrap_label("open read read close") == "open read\nread close"
    assert (
        wrap_label("a" * 24 + "b" * 12 + "c" * 12) == "a" * 12 + "\n" + "a" * 12 + "…\n" + "c" * 12
    )


def test_loop_label_avoids_other_labels_and_arrows(layout_engine):
    long_label = "a label that is far wider than its node"
    nodes = tuple(Node(key, "q", "unlabelled") for key in range(2))
    diagram = Diagram(
        nodes,
        (
            Arrow(0, 0, long_label, "right"),
            Arrow(0, 1, f"{long_label}\n{long_label}\n{long_label}", "right"),
        ),
    )
    loop, edge = layout_engine.get_layout(diagram, Spacing(is_horizontal=True)).routes
    assert not is_overlapping(loop.label, edge.label)
    crossing = edge._replace(points=loop.label.centre + np.linspace(-30j, 30j, 20))
    layout = Layout({0: Box(loop.points[0] + 15j, 20, 20)}, (loop, crossing))
    assert (
        compute_signed_distance(
            crossing.points, reposition_loop_labels(diagram, layout).routes[0].label
        ).min()
        > 0
    )
