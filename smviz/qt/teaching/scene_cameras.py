"""Stores the pan and zoom of a scene's views relative to what they draw.

A layout depends on the size of its view, which differs between the window, a presentation and an
export. So a camera is stored relative to the nearest node of a figure, or to the bounds of a map.
"""

from collections import Counter
from math import isfinite
from typing import Any

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QWidget

from smviz.drawing.figure import Box
from smviz.qt.canvas.canvas_view import Camera, CanvasView
from smviz.qt.canvas.figure_view import FigureView
from smviz.qt.canvas.map_view import MapView
from smviz.qt.editor.drawing_view import DrawingView
from smviz.qt.view_state import ViewState

MAP_ANCHOR_KEY = 0


def list_visible_views(page: QWidget) -> dict[str, CanvasView]:
    """Return the views on `page` by name. Views with the same name are numbered from the left."""
    views = filter(QWidget.isVisible, page.findChildren(CanvasView))
    name_counts: Counter[str] = Counter()
    views_by_name = {}
    for view in sorted(views, key=lambda view: view.mapTo(page, QPoint()).x()):
        name = view.accessibleName()
        name_counts[name] += 1
        views_by_name[f"{name} {name_counts[name]}"] = view
    return views_by_name


def _list_anchors(view: CanvasView) -> dict[int, Box]:
    """Return the boxes to which the camera of `view` can be relative, by key."""
    if isinstance(view, FigureView | DrawingView):
        return dict(view.figure.layout.boxes)
    graph_map = view.graph_map if isinstance(view, MapView) else None
    return {MAP_ANCHOR_KEY: graph_map.bounds} if graph_map else {}


def capture_cameras(page: QWidget) -> dict[str, Any]:
    """Return the anchor's key, the offset in anchor sizes and the zoom of each unfitted view."""
    cameras = {}
    for name, view in list_visible_views(page).items():
        if not view.is_fitted and (anchors := _list_anchors(view)):
            centre, zoom = view.camera
            key, box = min(anchors.items(), key=lambda item: abs(item[1].centre - centre))
            offset = centre - box.centre
            x, y = offset.real / (box.width or 1), offset.imag / (box.height or 1)
            cameras[name] = [int(key), float(x), float(y), float(zoom)]
    return cameras


def restore_cameras(page: QWidget, cameras: ViewState) -> None:
    """Apply the result of `capture_cameras`. A view that lacks its anchor keeps its camera."""
    for name, view in list_visible_views(page).items():
        match cameras.values.get(name):
            case [int(key), float(x), float(y), float(zoom)] if isfinite(x + y + zoom):
                if box := _list_anchors(view).get(key):
                    centre = box.centre + complex(x * box.width, y * box.height)
                    minimum, maximum = view.get_zoom_limits()
                    view.set_camera(Camera(centre, min(max(zoom, minimum), maximum)))
