"""The commands that choose the colour theme."""

from functools import partial

from PySide6.QtCore import QObject, QSettings
from PySide6.QtWidgets import QApplication

from smviz.qt import theme
from smviz.qt.actions import ActionRegistry
from smviz.qt.commands import Command
from smviz.qt.icons import update_icons

THEME_COMMANDS = {
    "system": Command.THEME_SYSTEM,
    "light": Command.THEME_LIGHT,
    "dark": Command.THEME_DARK,
}


class ThemeSwitcher(QObject):
    """Applies the palette at once. Call `apply_style_sheet` when the widgets are constructed.

    Under a style sheet, each new ancestor restyles all its descendants, which slows start-up.
    """

    def __init__(self, parent: QObject, commands: ActionRegistry) -> None:
        super().__init__(parent)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        self._app = app
        self._window = parent
        self.commands = commands
        for name, command in THEME_COMMANDS.items():
            commands.bind_handler(command, partial(self.set_theme, name))
        self._apply_palette(str(QSettings().value("theme", "system")))
        QApplication.styleHints().colorSchemeChanged.connect(self._on_system_theme_changed)

    def set_theme(self, name: str) -> None:
        self._apply_palette(name)
        self.apply_style_sheet()

    def apply_style_sheet(self) -> None:
        theme.apply_style_sheet(self._app)

    def _apply_palette(self, name: str) -> None:
        QSettings().setValue("theme", name)
        self.commands[THEME_COMMANDS.get(name, Command.THEME_SYSTEM)].setChecked(True)
        theme.apply_palette(self._app, name)
        update_icons(self._window)

    def _on_system_theme_changed(self) -> None:
        if self.commands[Command.THEME_SYSTEM].isChecked():
            self.set_theme("system")
