from itertools import pairwise

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QPainter, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from smviz.drawing.geometry import compute_stub_box
from smviz.qt import theme
from smviz.qt.canvas.image_cache import is_cheap_to_paint
from smviz.rendering.painting import FigurePainter


def drag_mouse(view, start, offset):
    QTest.mousePress(view, Qt.LeftButton, pos=start)
    QTest.mouseMove(view, start + offset)
    QTest.mouseRelease(view, Qt.LeftButton, pos=start + offset)


def get_selection(user):
    return [
        user.get_node_labels(v, [v.figure.highlights.selected])
        for v in (pane.view for pane in user.learn_page.panes)
    ]


def test_pan_zoom_and_fit(user):
    view = user.learn_page.interfix_pane.view
    home = user.get_node_position(view, "ab")
    camera = view.camera
    drag_mouse(view, QPoint(4, 4), QPoint(50, 30))
    position = user.get_node_position(view, "ab")
    assert position == home + QPoint(50, 30)
    turn = QPoint(), QPoint(0, 240), Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False
    QApplication.sendEvent(view, QWheelEvent(QPointF(position), QPointF(position), *turn))
    assert view.camera.zoom > camera.zoom
    assert (user.get_node_position(view, "ab") - position).manhattanLength() <= 2
    user.press_keys("Ctrl+0")
    assert view.camera == camera


def test_node_drag_moves_arrows_and_survives_promotion(user):
    view = user.learn_page.interfix_pane.view
    start = user.get_node_position(view, "abab")
    key = user.find_node(view, "abab").key
    drag_mouse(view, start, QPoint(40, 25))
    user.press_keys("Right")
    assert user.get_node_position(view, "abab") == start + QPoint(40, 25)
    box = view.figure.layout.boxes[key]
    figure = view.figure
    tooltips = [
        r.points[-1]
        for a, r in zip(figure.diagram.arrows, figure.layout.routes, strict=True)
        if a.target == key
    ]
    assert [box.add_margin(2).contains_point(tooltip) for tooltip in tooltips] == [True, True]


def test_state_and_edge_tooltips(user):
    view = user.learn_page.prefix_pane.view
    assert (
        view.get_tooltip_at(user.get_node_position(view, "ab"))
        == "ab\nwhite, accepting\nfrequency 5, stops 1"
    )
    assert (
        view.get_tooltip_at(view.map_to_widget(view.figure.layout.routes[0].label.centre)) == "·a"
    )


def test_frequency_and_side_options(user):
    view = user.learn_page.interfix_pane.view
    user.click_command_button("frequencies")
    assert user.find_node(user.learn_page.prefix_pane.view, "a").detail == "8"
    assert user.find_node(view, "λ").detail == "11"
    user.click_command_button("frequencies")
    assert {arrow.stroke for arrow in view.figure.diagram.arrows} == {"right", "left", "both"}
    user.click_command_button("right_edges")
    assert {(a.stroke, a.label) for a in view.figure.diagram.arrows} == {
        ("left", "a·"),
        ("left", "b·"),
    }


def test_selection_syncs_graphs_and_trace_table(user):
    table = user.learn_page.sample_panel.table
    traces = user.learn_page.sample_panel.trace_model
    user.click_node(user.learn_page.prefix_pane.view, "abb")
    assert get_selection(user) == [["abb"], ["abb"]]
    assert traces.get_row(table.currentIndex().row()).cells[2] == "abb"
    user.click_row(table, 0)
    assert get_selection(user) == [["λ"], ["λ"]]
    user.enter_text(user.window.toolbar.search_field, "bab")
    assert get_selection(user) == [[], ["bab"]]
    assert user.window.statusBar().currentMessage() == "bab is a factor of a trace."
    user.press_keys("F6", "End")
    user.enter_text(user.window.toolbar.search_field, "ababab")
    assert get_selection(user)[1] == ["ab"]
    assert [row.cells[2] for row in map(traces.get_row, range(11)) if row.is_highlighted] == [
        "ab",
        "abab",
    ]
    user.enter_text(user.window.toolbar.search_field, "abc")
    assert "“c” is not a symbol" in user.window.statusBar().currentMessage()


def test_trace_flow_matches_paper_figure_2(user):
    user.open_file(user.inputs / "only_positive.txt")
    user.click_row(user.learn_page.sample_panel.table, 1)
    view = user.learn_page.interfix_pane.view
    badges = {
        user.get_node_labels(view, [key])[0]: text
        for key, text in view.figure.highlights.badges.items()
    }
    assert badges == {"λ": "1", "0": "0.5", "1": "0.5", "11": "0.33", "10": "0.67", "110": "1"}
    assert len(view.figure.highlights.arrows) == 7


def test_large_graph_excerpt_stubs_and_search(user):
    user.open_bundled_sample("3,000 traces")
    user.press_shortcut("focus")
    pane = user.learn_page.interfix_pane
    view = user.learn_page.interfix_pane.view
    displayed = set(user.get_node_labels(view))
    assert pane.note.text() == f"Showing {len(displayed)} of 8,071 states."
    node = next(node for node in view.figure.diagram.nodes if node.hidden_successor_count)
    stub = compute_stub_box(node, view.figure.layout.boxes[node.key])
    user.click_widget(view, view.map_to_widget(stub.centre).toPoint())
    assert len(set(user.get_node_labels(view)) - displayed) == node.hidden_successor_count
    assert user.find_node(view, node.label).hidden_successor_count == 0
    user.enter_text(user.window.toolbar.search_field, "cabba")
    assert get_selection(user)[1] == ["cabba"]


@pytest.mark.parametrize("more", [False, True])
def test_cached_image_matches_uncached_rendering(user, sparse, more):
    """Compare after a merge, zoom, long pan and theme change, for a small and a large figure."""
    view = user.learn_page.interfix_pane.view
    if more:
        user.open_file(sparse)
    user.learn_page.go_to_step(3)
    user.wait_until_idle()
    assert is_cheap_to_paint(view.figure) != more

    def extract_foreground(image):
        image = image.convertToFormat(QImage.Format_Grayscale8).scaled(
            40, 40, mode=Qt.SmoothTransformation
        )
        return np.frombuffer(image.constBits(), np.uint8).astype(int)

    def render_uncached():
        image = QImage(view.size(), QImage.Format_RGB32)
        image.fill(theme.get_current_theme().paper)
        with QPainter(image) as painter:
            painter.translate(view.map_to_widget(0j))
            painter.scale(view.camera.zoom, view.camera.zoom)
            FigurePainter(painter, theme.get_current_theme()).draw_figure(view.figure)
        return extract_foreground(image)

    def pan_view():
        far = max(view.figure.layout.boxes.values(), key=lambda box: box.centre.real)
        view.camera = view.camera._replace(centre=far.centre)

    tolerance = 24  # the phase of a dashed line depends on where Qt clips it
    observed = []
    for change in (
        view.fit_figure,
        lambda: view.scale_zoom(4),
        pan_view,
        lambda: user.window.theme_switcher.set_theme("dark"),
    ):
        change()
        user.wait_until_idle()
        user.qtbot.waitUntil(
            lambda: (
                abs(extract_foreground(view.grab().toImage()) - render_uncached()).max()
                <= tolerance
            )
        )
        observed.append(render_uncached())
    assert all(abs(a - b).max() > tolerance for a, b in pairwise(observed))


def test_merge_does_not_mirror_layout(user):
    view = user.learn_page.interfix_pane.view
    for step in range(7):
        user.learn_page.go_to_step(step)
        user.wait_until_idle()
        assert user.get_node_position(view, "a").x() < user.get_node_position(view, "b").x()
