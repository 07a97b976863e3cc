"""The frequency slider and the menu that edit the options of a DFA's drawing."""

from bisect import bisect_right
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QSlider, QToolButton, QWidget

from smviz.drawing.automaton.diagram import AutomatonOptions
from smviz.drawing.automaton.graph import AutomatonGraph
from smviz.qt.widgets.builders import create_label, set_accessible_name, set_box_layout
from smviz.qt.widgets.buttons import create_icon_button
from smviz.viewmodels.automaton_view import list_frequency_thresholds

TOGGLE_TITLES = {
    "hide_sink": "Hide the Sink",
    "show_widths": "Show Frequency as Width",
    "label_all_edges": "Label Every Edge",
}
CHOICE_TITLES = {
    "edge_labels": {
        "letters": "Letters Only",
        "counts": "With Counts",
        "probabilities": "With Probabilities",
    },
    "state_labels": {
        "auto": "Names if They Are Short",
        "names": "Names",
        "numbers": "Numbers",
    },
    "program": {
        "auto": "Automatic Layout",
        "dot": "Layered (dot)",
        "neato": "Springs (neato)",
        "sfdp": "Forces (sfdp)",
    },
}


class OptionControls(QWidget):
    changed = Signal(object)
    """The `AutomatonOptions` that the user chose."""

    def __init__(self) -> None:
        super().__init__()
        self._options = AutomatonOptions()
        self._thresholds = [0]
        self.slider = set_accessible_name(QSlider(Qt.Orientation.Horizontal), "Minimum frequency")
        self.slider.setToolTip("Hide rare transitions, and the states that only they reach")
        self.slider.setFixedWidth(90)
        self.slider.setPageStep(4)
        self.slider.valueChanged.connect(self._on_slider_moved)
        self.slider_label = create_label(kind="faint")
        self.button = create_icon_button("options", "Automaton options")
        self.button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menu = QMenu(self)
        self.button.setMenu(menu)
        self.toggle_actions: dict[str, QAction] = {}
        self.choice_actions: dict[tuple[str, str], QAction] = {}
        for name, title in TOGGLE_TITLES.items():
            action = self.toggle_actions[name] = QAction(title, self, checkable=True)
            action.triggered.connect(partial(self._toggle_option, name))
            menu.addAction(action)
        for name, titles in CHOICE_TITLES.items():
            menu.addSeparator()
            group = QActionGroup(self)
            for value, title in titles.items():
                action = self.choice_actions[name, value] = QAction(title, group, checkable=True)
                action.triggered.connect(partial(self._set_option, name, value))
                menu.addAction(action)
        set_box_layout(self, self.slider_label, self.slider, self.button, across=True, spacing=5)
        self.show_graph(None)

    def show_graph(self, graph: AutomatonGraph | None) -> None:
        """Enable the options that apply to `graph`."""
        self._thresholds = list_frequency_thresholds(graph) if graph else [0]
        for widget in self.slider, self.slider_label:
            widget.setVisible(len(self._thresholds) > 1)
        has_counts = graph is not None and graph.counts is not None
        self.toggle_actions["hide_sink"].setEnabled(graph is not None and bool(graph.is_sink.any()))
        self.toggle_actions["show_widths"].setEnabled(has_counts)
        for value in CHOICE_TITLES["edge_labels"]:
            self.choice_actions["edge_labels", value].setEnabled(has_counts)
        self.show_options(self._options)

    def show_options(self, options: AutomatonOptions) -> None:
        self._options = options
        for name, action in self.toggle_actions.items():
            action.setChecked(getattr(options, name))
        for name in CHOICE_TITLES:
            self.choice_actions[name, getattr(options, name)].setChecked(True)
        minimum = options.min_frequency
        self.slider.blockSignals(True)
        self.slider.setMaximum(len(self._thresholds) - 1)
        self.slider.setValue(max(bisect_right(self._thresholds, minimum) - 1, int(minimum > 0)))
        self.slider.blockSignals(False)
        self.slider_label.setText(f"Count ≥ {minimum:,}" if minimum else "Filter")

    def _on_slider_moved(self, index: int) -> None:
        self._set_option("min_frequency", self._thresholds[index])

    def _toggle_option(self, name: str, _is_checked: bool = False) -> None:
        self._set_option(name, not getattr(self._options, name))

    def _set_option(self, name: str, value: object, _is_checked: bool = False) -> None:
        self.changed.emit(replace(self._options, **{name: value}))  # type: ignore[arg-type]
