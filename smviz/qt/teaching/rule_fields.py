"""The fields for a worksheet's rule."""

from PySide6.QtWidgets import (
    QComboBox,
)

from smviz.core.word_graph import STRUCTURE_NAMES
from smviz.learning.blue_fringe.settings import HEURISTICS, ORDERS, Settings
from smviz.qt.widgets.builders import create_combo_box, set_accessible_name
from smviz.workspace.run_configuration import METHODS


class RuleFields:
    """The fields for a worksheet's method, blue state order and heuristic."""

    def __init__(self) -> None:
        self.method = set_accessible_name(QComboBox(), "Graph")
        for method in reversed(METHODS):
            self.method.addItem(STRUCTURE_NAMES[method], method)
        self.order = create_combo_box("Blue order")
        self.heuristic = create_combo_box("Heuristic")
        for box, choices in (self.order, ORDERS), (self.heuristic, HEURISTICS):
            for name, description in choices.items():
                box.addItem(f"{name}: {description}", name)
        boxes = self.method, self.order, self.heuristic
        self.rows = [(box.accessibleName(), box) for box in boxes]

    def set_values(self, values: dict[str, str]) -> None:
        for name, value in values.items():
            box: QComboBox = getattr(self, name)
            box.setCurrentIndex(box.findData(value))

    @property
    def settings(self) -> Settings:
        return Settings(self.heuristic.currentData(), order=self.order.currentData())
