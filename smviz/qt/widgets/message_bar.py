"""A non-modal message bar with buttons for recovery actions."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QPushButton

from smviz.core.errors import InputError
from smviz.qt.import_request import FileImportError, ImportRequest
from smviz.qt.widgets.builders import (
    create_column,
    create_label,
    create_row,
    set_accessible_name,
    set_box_layout,
)

DETAILS_HEIGHT_FRACTION = 0.1  # of the window's height
MessageActions = Mapping[str, Callable[[], object]]


class RecoverableError(InputError):
    """An error whose message offers `choices` as buttons."""

    def __init__(self, cause: str, choices: MessageActions) -> None:
        super().__init__(cause)
        self.choices = choices


class Notice(NamedTuple):
    """A message on how an input was parsed. Empty `text` only clears the previous notice."""

    text: str = ""
    choices: MessageActions | None = None
    request: ImportRequest | None = None
    """The file that the notice concerns, which the user can then import with other options."""


class MessageBar(QFrame):
    import_requested = Signal(object, str)
    """Emitted with an `ImportRequest` and the name of the option to focus."""

    def __init__(self, stacked: bool = False) -> None:
        """Create a hidden bar. If `stacked`, the buttons are below the text, to save width."""
        super().__init__()
        self.hide()
        self.setProperty("kind", "message")
        self.text = create_label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons: dict[str, QPushButton] = {}
        self._row = create_row()
        self._is_error = False
        self._is_notice = False
        self.details = set_accessible_name(QPlainTextEdit(readOnly=True), "Details")
        self.details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        create_container = create_column if stacked else create_row
        set_box_layout(
            self,
            create_container((self.text, 1), self._row, spacing=10),
            self.details,
            margin=10,
            spacing=6,
        )

    def show_error(self, error: InputError) -> None:
        self.show_message(str(error), self.get_recovery_actions(error), error.details)
        self._is_error = True

    def get_recovery_actions(self, error: InputError) -> MessageActions:
        if isinstance(error, FileImportError):
            return self._create_import_action(error.request, error.option)
        return error.choices if isinstance(error, RecoverableError) else {}

    def _create_import_action(self, request: ImportRequest, option: str = "") -> MessageActions:
        return {"Import…": partial(self.import_requested.emit, request, option)}

    def show_notice(self, notice: Notice) -> None:
        if notice.text or self._is_notice:
            request = notice.request
            self.show_message(
                notice.text, self._create_import_action(request) if request else notice.choices
            )
            self._is_notice = True

    @property
    def is_showing_error(self) -> bool:
        return self._is_error and self.isVisible()

    def dismiss_error(self) -> None:
        """Hide the bar if it displays an error, after a retry or another user action."""
        if self._is_error:
            self.hide()

    def show_message(
        self, text: str, choices: MessageActions | None = None, details: str = ""
    ) -> None:
        self._is_error = self._is_notice = False
        for button in self.buttons.values():
            button.hide()
            button.deleteLater()
        self.buttons = {}
        layout = self._row.layout()
        assert layout
        for title, choice in {**(choices or {}), "Close": lambda: None}.items():
            button = self.buttons[title] = QPushButton(title.replace("&", "&&"))
            button.setAutoDefault(False)  # In a dialog, Enter must not activate a recovery action.
            button.clicked.connect(self.hide)
            button.clicked.connect(lambda _=False, choice=choice: choice())
            layout.addWidget(button)
        self.text.setText(text)
        self.details.setPlainText(details.rstrip())
        max_line_count = (
            DETAILS_HEIGHT_FRACTION
            * self.window().height()
            / self.details.fontMetrics().lineSpacing()
        )
        lines = min(self.details.blockCount(), max(round(max_line_count), 3))
        self.details.setFixedHeight(lines * (self.details.fontMetrics().lineSpacing() + 1) + 14)
        self.details.setVisible(bool(details))
        self.setVisible(bool(text))
