"""Tool buttons with icons. The style sheet draws toggles and actions differently."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QToolButton

from smviz.qt.icons import set_icon
from smviz.qt.widgets.builders import create_tool_button


def _show_text(button: QToolButton) -> None:
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    button.setIconSize(QSize(19, 16))  # Qt leaves no gap between an icon and its text


def create_icon_button(
    icon: str, name: str, text: str = "", is_toggle: bool = False
) -> QToolButton:
    """Return a button with `icon` and `text`. `name` is for tooltips and screen readers."""
    button = QToolButton()
    button.setText(text)
    button.setToolTip(name)
    button.setAccessibleName(name)
    button.setCheckable(is_toggle)
    button.setProperty("toggle", is_toggle)
    set_icon(button, icon)
    if text:
        _show_text(button)
    return button


def create_labelled_button(action: QAction) -> QToolButton:
    """Return a button for `action` that shows its text beside its icon."""
    button = create_tool_button(action)
    _show_text(button)
    return button
