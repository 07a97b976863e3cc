"""The commands that collapse, expand and resize the panels of the current page."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QWidget

from smviz.qt.commands import Command
from smviz.qt.shell.page_stack import PageStack
from smviz.qt.widgets.builders import RESIZE_FACTOR, resize_pane
from smviz.qt.widgets.dock_area import DockArea, SidePanel


class PanelCommands(QObject):
    def __init__(self, stack: PageStack) -> None:
        super().__init__(stack)
        self._stack = stack
        self._collapsed_panels: list[SidePanel] = []
        """The panels that `toggle_panels` collapsed, on any page."""
        commands = stack.commands
        commands.bind_handler(
            Command.SIDE_PANELS, self.toggle_panels, lambda: bool(self._list_panels())
        )
        commands.bind_handler(Command.GROW, lambda: self._resize_focused_pane(1))
        commands.bind_handler(Command.NARROW, lambda: self._resize_focused_pane(-1))
        self._menu = commands.submenus[Command.PANELS]
        self._menu.aboutToShow.connect(self._populate_menu)

    def _list_areas(self) -> list[DockArea]:
        areas = self._stack.current_page.findChildren(DockArea)
        return [area for area in areas if not area.is_fixed]

    def _list_panels(self) -> list[SidePanel]:
        panels = [panel for area in self._list_areas() for panel in area.panels.values()]
        return [panel for panel in panels if panel.action.isVisible()]

    def toggle_panels(self) -> None:
        """Collapse the page's open panels. If none is open, expand the ones collapsed last."""
        panels = self._list_panels()
        if open_panels := [panel for panel in panels if panel.action.isChecked()]:
            others = [panel for panel in self._collapsed_panels if panel not in panels]
            self._collapsed_panels = others + open_panels
            for panel in open_panels:
                panel.collapse()
            return
        previous = [panel for panel in panels if panel in self._collapsed_panels]
        for panel in previous or [panel for panel in panels if panel.has_own_action]:
            panel.expand()

    def _populate_menu(self) -> None:
        self._menu.clear()
        self._menu.addActions([panel.action for panel in self._list_panels()])
        self._menu.addSeparator()
        reset_action = self._menu.addAction("&Reset the Panels")
        reset_action.setEnabled(bool(self._list_areas()))
        reset_action.triggered.connect(self._reset_panels)

    def _reset_panels(self) -> None:
        for area in self._list_areas():
            area.reset_panels()

    def _resize_focused_pane(self, direction: int) -> None:
        focused: QWidget | None = QApplication.focusWidget()
        for area in self._list_areas():
            for panel in area.panels.values():
                if focused and panel.isAncestorOf(focused):
                    area.scale_panel(panel, RESIZE_FACTOR**direction)
                    return
        resize_pane(focused, direction)
