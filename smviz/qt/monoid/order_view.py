"""The syntactic order as a Hasse diagram."""

from functools import partial

from smviz.algebra.order import SyntacticOrder
from smviz.core.errors import TooLargeError
from smviz.drawing.order_map import OrderMap
from smviz.qt.canvas.map_view import MapView
from smviz.qt.monoid.algebra_view import AlgebraContext, AlgebraView
from smviz.qt.widgets.builders import set_box_layout
from smviz.qt.widgets.canvas_pane import CanvasPane
from smviz.viewmodels.inspection import Inspection
from smviz.viewmodels.monoid_maps import build_highlights

SUMMARY = "u is below v if every context that accepts v also accepts u"


def _build_map(inspection: Inspection) -> OrderMap | TooLargeError:
    try:
        structure = inspection.cayley_view_model.maps.structure
        return OrderMap(structure, SyntacticOrder(inspection.analysis))
    except TooLargeError as error:
        return error


class OrderView(AlgebraView):
    view: MapView

    def __init__(self, context: AlgebraContext) -> None:
        super().__init__(context)
        self._result: OrderMap | TooLargeError | None = None
        self.view = MapView("Syntactic order", context.controller.create_worker())
        self.pane = CanvasPane("Syntactic order", self.view)
        self.pane.summary.setText(SUMMARY)
        set_box_layout(self, self.pane)
        self.view.picked.connect(self._on_element_picked)

    def get_placeholder(self) -> str:
        if isinstance(self._result, TooLargeError):
            return f"Not computed: {self._result.cause}."
        return super().get_placeholder()

    def load_inspection(self, inspection: Inspection | None) -> None:
        self._result = None
        self.show_state()
        if inspection:
            self.worker.submit_job(partial(_build_map, inspection), self._set_result)

    def _set_result(self, result: OrderMap | TooLargeError) -> None:
        self._result = result
        self.update_view()

    def show_state(self) -> None:
        order_map = self._result if isinstance(self._result, OrderMap) else None
        self.pane.note.setText(order_map.note if order_map else "")
        if order_map:
            highlights = build_highlights(order_map.structure, None, self.context.focus)
            self.view.show_map(order_map.with_highlights(highlights))
            self.view.reveal_node(highlights.selected)
        else:
            self.view.show_map(None)

    def _on_element_picked(self, key: int | None) -> None:
        if isinstance(self._result, OrderMap):
            self.picked.emit(None if key is None else self._result.structure.get_word(key))
