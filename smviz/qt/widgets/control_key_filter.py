"""An event filter that resolves key conflicts between the focused control and the menus.

The control keeps Space, which the Run menu also uses. A text field yields the X11 editing keys that
are also command shortcuts.
"""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QWidget

Control = QAbstractButton | QComboBox | QLineEdit
X11_EDITING_KEYS = Qt.Key.Key_E, Qt.Key.Key_K, Qt.Key.Key_D


class ControlKeyFilter(QObject):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._on_focus_changed)

    def _on_focus_changed(self, old: QWidget | None, new: QWidget | None) -> None:
        if isinstance(old, Control):
            old.removeEventFilter(self)
        if isinstance(new, Control):
            new.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_override = event.type() == QEvent.Type.ShortcutOverride
        if not (is_override and isinstance(event, QKeyEvent)):
            return False
        if isinstance(watched, QLineEdit):
            return (
                event.modifiers() == Qt.KeyboardModifier.ControlModifier
                and event.key() in X11_EDITING_KEYS
            )
        if event.key() == Qt.Key.Key_Space:
            event.accept()
            return True
        return False
