"""The toolbar: the page tabs, the current page's toggles, the view actions and the search field."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLineEdit, QToolBar, QToolButton

from smviz.core.errors import InputError
from smviz.qt.commands import Command
from smviz.qt.shell.page_stack import RUN_TOGGLES, PageStack
from smviz.qt.widgets.builders import create_row, create_tool_button
from smviz.qt.widgets.buttons import create_labelled_button
from smviz.qt.widgets.dock_area import DockArea

VIEW_ACTIONS = Command.ZOOM_OUT, Command.ZOOM_IN, Command.FIT, Command.SIDE_PANELS, Command.EXPORT
SEARCH_FIELD_WIDTHS = 96, 220  # pixels


class MainToolbar(QToolBar):
    """Pages are underlined tabs, toggles are outlined, and actions are bare icons."""

    def __init__(self, stack: PageStack) -> None:
        super().__init__("Pages and views", movable=False, iconSize=QSize(16, 16))
        self.stack = stack
        commands = stack.commands
        self.search_field = QLineEdit(placeholderText="Find a word")
        self.search_field.setAccessibleName("Find a word")
        self.search_field.setToolTip("Find a word. Type λ for the empty word.")
        self.search_field.setMinimumWidth(SEARCH_FIELD_WIDTHS[0])
        self.search_field.setMaximumWidth(SEARCH_FIELD_WIDTHS[1])
        self.search_field.returnPressed.connect(self._find_word)
        commands.bind_handler(Command.FIND, self._focus_search_field)
        self._buttons: dict[Command, QToolButton] = {}
        for page in stack.pages:
            self._buttons[page.command] = create_labelled_button(commands[page.command])
            self._buttons[page.command].setProperty("page", True)
        tabs = create_row(*self._buttons.values(), spacing=0)
        page_toggles = [toggle for page in stack.pages for toggle in page.toolbar_toggles]
        self._toggles = {
            toggle: create_labelled_button(commands[toggle])
            for toggle in (*RUN_TOGGLES, *page_toggles)
        }
        actions = {action: create_tool_button(commands[action]) for action in VIEW_ACTIONS}
        actions[Command.TOUR] = create_tool_button(commands[Command.TOUR])
        self._buttons |= self._toggles | actions
        self._row = create_row(
            tabs,
            None,
            *self._toggles.values(),
            create_row(*actions.values(), spacing=0),
            (self.search_field, 9),
            spacing=4,
        )
        self._row.setContentsMargins(0, 0, 6, 0)
        self._row.setMinimumWidth(1)  # `_update_buttons` makes it fit
        self.addWidget(self._row)
        self.toggleViewAction().setVisible(False)
        stack.page_changed.connect(self._update_buttons)
        for command in self._buttons:
            commands[command].visibleChanged.connect(self._update_buttons)

    def _update_buttons(self) -> None:
        """Show the buttons that apply to the page. Toggles drop their text if it does not fit."""
        page = self.stack.current_page
        toggles = *(RUN_TOGGLES if page.shows_runs else ()), *page.toolbar_toggles
        for command, button in self._buttons.items():
            applies = command in toggles or command not in self._toggles
            if command is Command.SIDE_PANELS:
                applies = bool(page.findChildren(DockArea))
            button.setVisible(applies and self.stack.commands[command].isVisible())
        layout = self._row.layout()
        assert layout
        styles = Qt.ToolButtonStyle
        for style in styles.ToolButtonTextBesideIcon, styles.ToolButtonIconOnly:
            for button in self._toggles.values():
                button.setToolButtonStyle(style)
            layout.invalidate()
            if layout.minimumSize().width() <= self.width() - 16:
                break

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_buttons()

    def _focus_search_field(self) -> None:
        self.search_field.setFocus()
        self.search_field.selectAll()

    def _find_word(self) -> None:
        try:
            self.stack.current_page.find_word(self.search_field.text())
        except InputError as error:
            self.stack.controller.show_status(f"Not found: {error}")
