"""The views of a monoid, which share one `MonoidFocus`."""

from collections.abc import Callable
from dataclasses import replace
from enum import IntEnum
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QStackedWidget, QWidget

from smviz.core.alphabet import Alphabet
from smviz.core.errors import InputError
from smviz.qt.automaton.panel import AutomatonPanel
from smviz.qt.canvas.canvas_view import CanvasView
from smviz.qt.canvas.legend import ViewLegend
from smviz.qt.font_scaling import get_font_scale
from smviz.qt.monoid.monoid_pane import MonoidPane
from smviz.qt.monoid.tables import JClassTable, PresentationTable
from smviz.qt.monoid.view_selector import ViewSelector
from smviz.qt.view_state import ViewState
from smviz.qt.widgets.builders import (
    append_widget,
    create_row,
    create_splitter,
    set_accessible_name,
    set_box_layout,
)
from smviz.qt.widgets.buttons import create_icon_button
from smviz.qt.widgets.canvas_pane import HEADER_HEIGHT
from smviz.qt.worker import Worker
from smviz.viewmodels.focus import MonoidFocus
from smviz.viewmodels.inspection import CayleyViewModel, Inspection
from smviz.viewmodels.monoid_maps import MapFrame, MonoidMaps

MIN_LEGEND_WIDTH = 380  # pixels, at font scale 1


class MonoidTab(IntEnum):
    CAYLEY = 0
    EGG_BOX = 1
    TABLE = 2
    PRESENTATION = 3
    AUTOMATON = 4
    CONSTRUCTION = 5
    GROUPS = 6
    ORDER = 7
    CLASSES = 8


class MonoidViews(QWidget):
    failed = Signal(object)
    """Emitted with an `InputError`."""
    picked = Signal(object)
    """Emitted with the selected word, or None."""
    filter_changed = Signal(object)
    """Emitted with the new `MonoidFocus`."""

    def __init__(
        self, create_worker: Callable[[], Worker], automaton_panel: AutomatonPanel
    ) -> None:
        super().__init__()
        self.automaton_panel = automaton_panel
        self.worker = create_worker()
        self.alphabet = Alphabet(())
        self.focus = MonoidFocus()
        self.left_pane = MonoidPane(create_worker(), "left")
        self.right_pane = MonoidPane(create_worker(), "right")
        self.egg_box_pane = MonoidPane(create_worker(), "egg-box")
        self.table_pane = MonoidPane(create_worker(), "table")
        self._maps: dict[MonoidPane, MonoidMaps | None] = dict.fromkeys(
            [self.left_pane, self.right_pane, self.egg_box_pane, self.table_pane]
        )
        self.j_class_table = JClassTable()
        self.presentation_table = PresentationTable()
        self.zero_checkbox = QCheckBox("Hide the zero")
        self.letters_field = set_accessible_name(
            QLineEdit(placeholderText="letters to draw"), "Letters to draw"
        )
        self.letters_field.setFixedWidth(110)
        self.options_row = create_row(self.zero_checkbox, self.letters_field)
        """Not a child of this widget: the page places it."""
        self.maximize_buttons = {
            pane: create_icon_button("maximise", f"Show only the {side} graph", is_toggle=True)
            for pane, side in ((self.left_pane, "left"), (self.right_pane, "right"))
        }
        self.legend = ViewLegend.from_panes(*self._maps, automaton_panel.pane)
        automaton_panel.legend.hide()
        self.view_selector = ViewSelector()
        self.tabs = self.view_selector.tabs
        self._stack = QStackedWidget()
        graphs = create_splitter("graphs", (self.left_pane, 1), (self.right_pane, 1))
        egg_box = create_splitter("egg_box", (self.egg_box_pane, 3), (self.j_class_table, 1))
        for title, widget in (
            ("Cayley graphs", graphs),
            ("Egg-box", egg_box),
            ("Multiplication table", self.table_pane),
            ("Presentation", self.presentation_table),
            ("Automaton", automaton_panel),
        ):
            self.add_tab(title, widget)
        self._legend_slots = create_row(self.legend), create_row()
        """Beside the tabs, and below the views."""
        tab_row = create_row(self.view_selector, (self._legend_slots[0], 1))
        set_box_layout(self, tab_row, (self._stack, 1), self._legend_slots[1])
        self._connect_signals()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Move the legend below the views if the selector leaves it too little width."""
        free_width = self.view_selector.fit_width(self.width())
        slot = self._legend_slots[free_width < MIN_LEGEND_WIDTH * get_font_scale(self)]
        if self.legend.parent() is not slot:
            append_widget(slot, self.legend)
            self.legend.show()

    def add_tab(self, title: str, widget: QWidget) -> None:
        self._stack.addWidget(widget)
        self.view_selector.add_view(title)

    def _connect_signals(self) -> None:
        self.left_pane.view.link_camera(self.right_pane.view)
        for pane in self._maps:
            pane.picked.connect(self.picked)
            pane.frame_requested.connect(self._request_frames)
        for pane, button in self.maximize_buttons.items():
            button.setMaximumHeight(HEADER_HEIGHT - 2)
            pane.add_tools(button)
            button.toggled.connect(partial(self._set_maximized, pane))
        for table in self.j_class_table, self.presentation_table:
            table.picked.connect(self.picked)
        self.zero_checkbox.toggled.connect(self._request_frames)
        self.letters_field.editingFinished.connect(self._apply_letter_filter)
        self.tabs.currentChanged.connect(self._stack.setCurrentIndex)
        self.tabs.currentChanged.connect(self._update_options)
        self.tabs.currentChanged.connect(self.legend.update_entries)

    def get_figure_views(self) -> list[CanvasView]:
        """Return the views of the current tab, or the egg-box's if it has none."""
        if self.tabs.currentIndex() == MonoidTab.CAYLEY:
            return [pane.view for pane in self.maximize_buttons if not pane.isHidden()]
        if self.tabs.currentIndex() == MonoidTab.AUTOMATON:
            return [self.automaton_panel.view]
        is_table = self.tabs.currentIndex() == MonoidTab.TABLE
        return [(self.table_pane if is_table else self.egg_box_pane).view]

    def show_graphs(self, view_model: CayleyViewModel | None) -> None:
        self._set_maps(view_model, self.left_pane, self.right_pane)

    def show_inspection(self, inspection: Inspection | None) -> None:
        view_model = inspection.cayley_view_model if inspection else None
        self._set_maps(view_model, self.egg_box_pane, self.table_pane)
        self.j_class_table.show_j_classes(view_model.maps.geometry.grids if view_model else None)
        self.presentation_table.show_rules(inspection)

    def show_placeholder(self, text: str) -> None:
        """Show `text` in each pane that has no map."""
        for pane in self._maps:
            pane.view.placeholder = text
            pane.view.update()

    def show_focus(self, alphabet: Alphabet, focus: MonoidFocus) -> None:
        self.alphabet = alphabet
        self.focus = focus
        if not focus.hidden_letters and not self.letters_field.hasFocus():
            self.letters_field.clear()
        self._request_frames()
        path, word = (
            None if letters is None else alphabet.decode_word(letters)
            for letters in (focus.path_word, focus.word)
        )
        self.automaton_panel.show_path(path)
        self.automaton_panel.show_transformation(word if path is None else None)
        for table in self.j_class_table, self.presentation_table:
            table.show_focus(focus)

    def _set_maps(self, view_model: CayleyViewModel | None, *panes: MonoidPane) -> None:
        maps = view_model.maps if view_model else None
        for pane in panes:
            if self._maps[pane] is not maps:
                self._maps[pane] = maps
                self.worker.cancel()
                pane.show_frame(None)
        self._update_options()
        self._request_frames()

    def _update_options(self) -> None:
        tab = self.tabs.currentIndex()
        maps = self._maps[self.left_pane if tab == MonoidTab.CAYLEY else self.egg_box_pane]
        structure = maps.structure if maps and tab <= MonoidTab.TABLE else None
        self.zero_checkbox.setVisible(
            structure is not None and structure.zero not in (None, structure.unused_zero)
        )
        self.letters_field.setVisible(tab == MonoidTab.CAYLEY)

    def _request_frames(self) -> None:
        """Build the visible maps. Both Cayley graphs get one viewport, and so one layout."""
        jobs = [(pane, maps) for pane, maps in self._maps.items() if maps and pane.isVisible()]
        if not jobs:
            return
        viewport = min((pane.get_viewport() for pane, _ in jobs), key=abs)
        options = viewport, self.focus, self.zero_checkbox.isChecked(), len(jobs) == 1
        self.worker.submit_job(
            lambda: {pane: maps.build_frame(pane.map_name, *options) for pane, maps in jobs},
            self._show_frames,
            key="frames",
        )

    def _show_frames(self, frames: dict[MonoidPane, MapFrame]) -> None:
        for pane, frame in frames.items():
            pane.show_frame(frame)

    def _set_maximized(self, maximized_pane: MonoidPane, is_maximized: bool) -> None:
        for pane in self.maximize_buttons:
            pane.setVisible(pane is maximized_pane or not is_maximized)

    def _apply_letter_filter(self) -> None:
        all_letters = frozenset(range(len(self.alphabet)))
        try:
            visible_letters = (
                frozenset(self.alphabet.parse(self.letters_field.text())) or all_letters
            )
        except InputError as error:
            self.failed.emit(error)
            return
        self.filter_changed.emit(replace(self.focus, hidden_letters=all_letters - visible_letters))

    def get_view_state(self) -> dict[str, Any]:
        maximized = [
            p.map_name for p, button in self.maximize_buttons.items() if button.isChecked()
        ]
        return {
            "tab": self.tabs.currentIndex(),
            "is_zero_hidden": self.zero_checkbox.isChecked(),
            "maximized": maximized[0] if maximized else "",
            "automaton": self.automaton_panel.get_view_state(),
        }

    def restore_view_state(self, state: ViewState) -> None:
        self.tabs.setCurrentIndex(state.get_index("tab", self.tabs.count()) or 0)
        self.zero_checkbox.setChecked(state.get_flag("is_zero_hidden", False))
        self.automaton_panel.set_view_state(state.get_section("automaton").values)
        self.show_both_graphs()
        for pane, button in self.maximize_buttons.items():
            if pane.map_name == state.get_text("maximized"):
                button.setChecked(True)

    def show_both_graphs(self) -> None:
        for button in self.maximize_buttons.values():
            button.setChecked(False)
