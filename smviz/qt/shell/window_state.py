"""Stores the window's geometry, panels, splitters and toggles in the user's settings."""

from functools import partial

from PySide6.QtCore import QByteArray, QObject, QSettings, Qt
from PySide6.QtWidgets import QMainWindow, QSplitter

from smviz.qt.actions import ActionRegistry
from smviz.qt.commands import Command
from smviz.qt.widgets.dock_area import DockArea

PERSISTED_TOGGLES = (
    Command.DEBUGGER,
    Command.LINK,
    Command.FREQUENCIES,
    Command.RIGHT_EDGES,
    Command.LEFT_EDGES,
    Command.PSEUDOCODE,
)


def get_splitter_key(splitter: QSplitter) -> str:
    """Return the settings key of `splitter`: its object name, after those of its ancestors."""
    names: list[str] = []
    widget: QObject | None = splitter
    while widget:
        if widget.objectName() and not widget.objectName().startswith("qt_"):
            names.append(widget.objectName())
        widget = widget.parent()
    return f"splitters/{'.'.join(reversed(names))}"


class WindowStateStore:
    """Restores the stored state on construction, which must precede showing the window."""

    def __init__(self, window: QMainWindow, commands: ActionRegistry) -> None:
        self.window = window
        self.commands = commands
        self._moved_splitters: set[QSplitter] = set()
        settings = QSettings()
        if isinstance(geometry := settings.value("window/geometry"), QByteArray):
            window.restoreGeometry(geometry)
        elif window.size() == window.screen().availableSize():  # its frame would not fit
            window.setWindowState(Qt.WindowState.WindowMaximized)
        for splitter in window.findChildren(QSplitter):
            splitter.splitterMoved.connect(partial(self._on_splitter_moved, splitter))
            if isinstance(state := settings.value(get_splitter_key(splitter)), QByteArray):
                splitter.restoreState(state)
        for command in PERSISTED_TOGGLES:
            action = commands[command]
            stored = settings.value(f"window/{command.name.lower()}", action.isChecked(), bool)
            action.setChecked(bool(stored))
        for area in window.findChildren(DockArea):
            area.restore_state(settings)

    def _on_splitter_moved(self, splitter: QSplitter, _position: int, _handle: int) -> None:
        self._moved_splitters.add(splitter)

    def save_state(self) -> None:
        settings = QSettings()
        if not self.window.isFullScreen():
            settings.setValue("window/geometry", self.window.saveGeometry())
        for area in self.window.findChildren(DockArea):
            area.save_state(settings)
        for splitter in self._moved_splitters:
            settings.setValue(get_splitter_key(splitter), splitter.saveState())
        for command in PERSISTED_TOGGLES:
            settings.setValue(f"window/{command.name.lower()}", self.commands[command].isChecked())
