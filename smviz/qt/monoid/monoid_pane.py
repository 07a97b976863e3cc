"""A pane that displays one map of the Monoid page."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent

from smviz.drawing.monoid_map.cayley_map import CayleyMap
from smviz.qt.canvas.map_view import MapView
from smviz.qt.font_scaling import get_font_scale
from smviz.qt.widgets.canvas_pane import CanvasPane
from smviz.qt.worker import Worker
from smviz.viewmodels.monoid_maps import MAP_TITLES, MapFrame, MapName


class MonoidPane(CanvasPane):
    picked = Signal(object)
    """Emitted with the selected word, or None."""
    frame_requested = Signal()
    """Emitted when the pane is shown or resized."""

    def __init__(self, worker: Worker, name: MapName) -> None:
        view = MapView(MAP_TITLES[name], worker)
        super().__init__(MAP_TITLES[name], view)
        self.view = view
        self.map_name: MapName = name
        self.frame: MapFrame | None = None
        view.resized.connect(self.frame_requested)
        view.picked.connect(self._on_node_picked)

    def get_viewport(self) -> complex:
        """Return the view's size divided by the font scale."""
        return complex(self.view.width(), self.view.height()) / get_font_scale(self.view)

    def showEvent(self, event: QShowEvent) -> None:
        self.frame_requested.emit()

    def show_frame(self, frame: MapFrame | None) -> None:
        previous, self.frame = self.frame, frame
        self.view.show_map(frame.graph_map if frame else None)
        self.summary.setText(frame.summary if frame else "")
        self.note.setText(f"{frame.note} {frame.hint}".strip() if frame else "")
        if frame and isinstance(frame.graph_map, CayleyMap):
            selected = frame.graph_map.highlights.selected
            if previous is None or selected != previous.graph_map.highlights.selected:
                self.view.reveal_node(selected)

    def _on_node_picked(self, key: int | None) -> None:
        if self.frame:
            self.picked.emit(None if key is None else self.frame.graph_map.get_word(key))
