"""Actions, each with its handler and conditions, and the menus that are assembled from them."""

from collections.abc import Callable, Iterable

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMainWindow, QMenu

from smviz.qt.commands import Command, Menu
from smviz.qt.icons import set_icon
from smviz.qt.keys import format_sequence, parse_keys

Condition = Callable[[], bool]


class Action(QAction):
    """The action of one `Command`. Its conditions determine its state; do not set that directly."""

    def __init__(self, command: Command, window: QMainWindow) -> None:
        spec = command.value
        super().__init__(spec.title, window, checkable=spec.default_checked is not None)
        self.handler: Callable[..., object] | None = None
        self.enabled_condition: Condition | None = None
        self.checked_condition: Condition | None = None
        self.visible_conditions: list[Condition] = []
        self.setChecked(bool(spec.default_checked))
        self.setIconVisibleInMenu(not self.isCheckable())  # an icon would hide the check mark
        if spec.icon:
            set_icon(self, spec.icon)
        tooltip = self.toolTip()
        if spec.keys:
            self.setShortcuts(parse_keys(spec.keys))
            tooltip += f" ({format_sequence(self.shortcut())})"
        self.setToolTip(tooltip)
        if spec.button_text:
            self.setIconText(spec.button_text)

    def update_state(self) -> None:
        if self.visible_conditions:
            self.setVisible(all(condition() for condition in self.visible_conditions))
        if self.enabled_condition:
            self.setEnabled(self.enabled_condition())
        if self.checked_condition:
            self.setChecked(self.checked_condition())


class ActionRegistry(dict[Command, Action]):
    """The window's actions. A page or controller binds each one that it owns."""

    def __init__(self, window: QMainWindow) -> None:
        self.submenus: dict[Command, QMenu] = {}
        self._is_started = False
        menus = {menu: window.menuBar().addMenu(menu.value) for menu in Menu}
        group_names = {command.value.group for command in Command} - {""}
        groups = {name: QActionGroup(window) for name in group_names}
        for command in Command:
            spec = command.value
            menu = menus[spec.menu]
            if spec.starts_section:
                menu.addSeparator()
            if spec.is_submenu:
                self.submenus[command] = menu.addMenu(spec.title)
                continue
            action = self[command] = Action(command, window)
            menu.addAction(action)
            if spec.group:
                groups[spec.group].addAction(action)

    def get_by_name(self, name: str) -> Action:
        return self[Command.from_name(name)]

    def bind_handler(
        self,
        command: Command,
        handler: Callable[[], object],
        enabled: Condition | None = None,
        *,
        visible: Condition | None = None,
        checked: Condition | None = None,
    ) -> None:
        """Call `handler` when `command` is triggered, and derive its state from the conditions."""
        action = self._claim_action(command, handler, enabled, visible)
        action.checked_condition = checked
        action.triggered.connect(lambda: handler())

    def bind_toggle(
        self,
        command: Command,
        handler: Callable[[bool], object],
        enabled: Condition | None = None,
        *,
        visible: Condition | None = None,
    ) -> None:
        """Call `handler` with the checked state of `command` whenever that changes."""
        action = self._claim_action(command, handler, enabled, visible)
        action.toggled.connect(lambda checked: handler(checked))

    def _claim_action(
        self,
        command: Command,
        handler: Callable[..., object],
        enabled: Condition | None,
        visible: Condition | None,
    ) -> Action:
        action = self[command]
        assert action.handler is None, f"{command} already has a handler"
        action.handler = handler
        action.enabled_condition = enabled
        if visible:
            action.visible_conditions.append(visible)
        return action

    def restrict_visibility(self, commands: Iterable[Command], condition: Condition) -> None:
        """Hide, and thereby disable, `commands` while `condition` is false."""
        for command in commands:
            self[command].visible_conditions.append(condition)

    def start_updates(self) -> None:
        """Begin to evaluate conditions. Call this once all owners have been constructed."""
        self._is_started = True
        self.update_states()

    def update_states(self) -> None:
        """Evaluate the conditions of every action."""
        if self._is_started:
            for action in self.values():
                action.update_state()
