import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

from smviz.drawing.figure import Box
from smviz.drawing.graph_map import GraphMap, Scale
from smviz.drawing.palette import get_category_colour
from smviz.drawing.picture import Layer, Paint, Raster
from smviz.qt import theme
from smviz.qt.canvas.map_view import MapView
from smviz.qt.worker import Worker

SIDE = 1000


class GridMap(GraphMap):
    """A grid of unit cells whose colour is (row + column + `shift`) modulo 8."""

    bounds = Box(SIDE / 2 + 0.5j * SIDE, SIDE, SIDE)
    node_count = SIDE * SIDE
    detail_scale, max_scale = Scale(30, 30), Scale(60, 60)

    def __init__(self, shift=0, layout_key="grid"):
        self.content_key, self.layout_key = shift, layout_key

    def draw_region(self, region):
        width, height = round(region.width), round(region.height)
        corner = region.to_map_point(0.5 + 0.5j)
        columns = np.floor(corner.real + np.arange(width) / region.scale.x)
        rows = np.floor(corner.imag + np.arange(height) / region.scale.y)
        codes = ((rows[:, None] + columns + self.content_key) % 8).astype(np.uint8)
        palette = [Paint(get_category_colour(index)) for index in range(8)]
        return [Layer([Raster(Box(complex(width, height) / 2, width, height), codes, palette)])]

    def find_key(self, point, scale):
        is_inside = self.bounds.contains_point(point)
        return int(point.imag) * SIDE + int(point.real) if is_inside else None

    def get_node_box(self, key):
        return Box(complex(key % SIDE + 0.5, key // SIDE + 0.5), 1, 1)

    def describe_node(self, key):
        return f"cell {key}"


@pytest.fixture
def create_view(qtbot, qapp):
    workers = []

    def create_view():
        workers.append(Worker(qapp))
        view = MapView("Grid", workers[-1])
        qtbot.addWidget(view)
        view.resize(400, 300)
        view.show_map(GridMap())  # before it is visible, as on a hidden page
        view.show()
        qtbot.waitUntil(lambda: view.is_sharp)
        return view

    yield create_view
    for worker in workers:
        worker.close()


def assert_cell_colour(view, key, shift=0):
    position = view.map_to_widget(view.graph_map.get_node_box(key).centre)
    actual = view.grab().toImage().pixelColor((position * view.devicePixelRatioF()).toPoint())
    category = get_category_colour(key // SIDE + key % SIDE + shift)
    assert actual.name() == theme.get_current_theme().get_colour(category)


def test_pixels_follow_camera_and_content(qtbot, create_view):
    view, key = create_view(), 700 * SIDE + 123
    view.zoom_to_node(key)
    assert not view.is_sharp
    qtbot.waitUntil(lambda: view.is_sharp)
    assert view.region.scale == pytest.approx(GridMap.detail_scale)
    assert_cell_colour(view, key)
    view.pan_by_pixels(30j)
    qtbot.waitUntil(lambda: view.is_sharp)
    view.pan_by_pixels(60 - 60j)  # within the margin that is rendered after a pan
    assert view.is_sharp
    assert_cell_colour(view, key + 8)
    view.scale_zoom(1.5)  # the old image is stretched
    assert_cell_colour(view, key + 1)
    camera = view.camera
    view.show_map(GridMap(shift=3))
    qtbot.waitUntil(lambda: view.is_sharp)
    assert view.camera == camera
    assert_cell_colour(view, key, shift=3)
    view.show_map(GridMap(layout_key="other"))
    assert view.is_fitted


def test_zoom_keeps_anchor_and_limits(create_view):
    view, anchor = create_view(), QPointF(150, 80)
    expected = view.map_to_figure(anchor)
    view.scale_zoom(1e9, anchor)
    assert view.map_to_figure(anchor) == pytest.approx(expected)
    assert view.region.scale == pytest.approx(GridMap.max_scale)
    view.pan_by_pixels(1e9)
    assert view.camera.centre.real == SIDE
    view.scale_zoom(1e-9, anchor)
    assert view.is_fitted
    assert view.camera.centre == GridMap.bounds.centre


def test_mouse_and_keyboard_pick_nodes(create_view):
    view, picked = create_view(), []
    view.picked.connect(picked.append)
    QTest.mouseClick(view, Qt.LeftButton, Qt.NoModifier, QPoint(2, 2))
    view.zoom_to_node(5005)
    QTest.mouseClick(view, Qt.LeftButton, Qt.NoModifier, QPoint(230, 150))
    view.pointed_key = None
    for key in Qt.Key_Down, Qt.Key_Down, Qt.Key_Return:
        QTest.keyClick(view, key)
    assert picked == [None, 5006, 1]
    assert view.accessibleDescription() == "cell 1"


def test_linked_cameras(qtbot, create_view):
    first, second = create_view(), create_view()
    first.link_camera(second)
    first.zoom_to_node(5005)
    second.pan_by_pixels(30)
    assert first.camera == second.camera
    assert first.camera.centre == pytest.approx(6.5 + 5.5j)
    qtbot.waitUntil(lambda: first.is_sharp and second.is_sharp)
    second.fit_figure()
    assert first.is_fitted
