"""The controls in the header of a run pane."""

from collections.abc import Collection
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QHBoxLayout, QMenu, QToolButton, QWidget

from smviz.core.word_graph import Method
from smviz.drawing.run_map.colouring import COLOUR_MODE_TITLES, ColourMode
from smviz.qt.commands import Command
from smviz.qt.icons import set_icon
from smviz.qt.widgets.buttons import create_icon_button
from smviz.viewmodels.frame import RunView

RESULT_BUTTONS = {  # icon, text and tooltip
    "prefix": ("automaton", "DFA", "Show the learned DFA"),
    "interfix": ("monoid", "Monoid", "Open the result on the Monoid page"),
}


class RunViewControls(QWidget):
    """Its signals are emitted only for the user's actions."""

    focus_toggled = Signal(bool)
    colour_mode_selected = Signal(str)
    result_clicked = Signal()

    def __init__(self) -> None:
        super().__init__()
        name = f"Focus on the step, or show the whole graph ({Command.FOCUS.format_key()})"
        self.focus_button = create_icon_button("focus", name, "Focus", is_toggle=True)
        self.colour_button = create_icon_button("colour", "Colour the map", "Colour")
        self.result_button = create_icon_button("automaton", "Result", "Result")
        self.result_button.setVisible(False)
        menu, group = QMenu(self), QActionGroup(self)
        self.colour_actions: dict[ColourMode, QAction] = {}
        for mode, title in COLOUR_MODE_TITLES.items():
            action = self.colour_actions[mode] = menu.addAction(title)
            action.setCheckable(True)
            action.triggered.connect(partial(self._select_colour_mode, mode))
            group.addAction(action)
        self.colour_button.setMenu(menu)
        self.colour_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        layout = QHBoxLayout(self)
        layout.setSpacing(2)
        layout.setContentsMargins(0, 0, 0, 0)
        for button in self.result_button, self.colour_button, self.focus_button:
            layout.addWidget(button)
        self.focus_button.clicked.connect(self.focus_toggled)
        self.result_button.clicked.connect(self.result_clicked)

    def _select_colour_mode(self, mode: ColourMode, _checked: bool = True) -> None:
        self.colour_mode_selected.emit(mode)

    def show_view(self, view: RunView, unavailable_modes: Collection[ColourMode]) -> None:
        self.focus_button.setChecked(view.is_focused)
        for mode, action in self.colour_actions.items():
            action.setChecked(mode == view.colour_mode)
            action.setEnabled(mode not in unavailable_modes)

    def show_result_button(self, method: Method | None, is_checked: bool) -> None:
        """Offer the result of a finished run of `method`, or hide the button for None."""
        button = self.result_button
        button.setVisible(method is not None)
        if method:
            icon, text, name = RESULT_BUTTONS[method]
            set_icon(button, icon)
            button.setText(text)
            button.setToolTip(name)
            button.setAccessibleName(name)
            button.setCheckable(method == "prefix")
            button.setChecked(is_checked)

    def set_compact(self, is_compact: bool) -> None:
        """Show only the icons of the view buttons if `is_compact`."""
        styles = Qt.ToolButtonStyle
        style = styles.ToolButtonIconOnly if is_compact else styles.ToolButtonTextBesideIcon
        for button in self.colour_button, self.focus_button:
            button.setToolButtonStyle(style)
