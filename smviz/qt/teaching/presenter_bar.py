"""The presentation toolbar: bookmarks, a help line, and navigation and exit buttons."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QToolButton

from smviz.qt.commands import Command
from smviz.qt.widgets.builders import (
    LayoutItem,
    create_label,
    create_row,
    set_accessible_name,
    set_box_layout,
)
from smviz.qt.widgets.buttons import create_labelled_button

MAX_BOOKMARKS = 5  # the bookmarks nearest to the current step are displayed
STEP_HELP = {Command.FORWARD: "on", Command.BACK: "back", Command.NEXT_BOOKMARK: "next bookmark"}
SCENE_HELP = {Command.FORWARD: "next scene", Command.BACK: "back", Command.STEP: "next step"}


def _format_help(descriptions: Mapping[Command, str]) -> str:
    return " · ".join(f"{command.format_key()}: {text}" for command, text in descriptions.items())


class PresenterBar(QFrame):
    picked = Signal(object)
    """Emitted with the number of completed steps at the selected bookmark."""
    exit_requested = Signal()

    def __init__(self, first: Sequence[QAction], last: Sequence[QAction]) -> None:
        """Create buttons for the actions `first` before the bookmarks and `last` after them."""
        super().__init__()
        self.hide()
        self.setProperty("kind", "section")
        self.bookmark_buttons = [
            set_accessible_name(QToolButton(), "Bookmark") for _ in range(MAX_BOOKMARKS)
        ]
        self._steps: list[int] = []
        for index, bookmark in enumerate(self.bookmark_buttons):
            bookmark.setCheckable(True)
            bookmark.clicked.connect(partial(self._on_bookmark_clicked, index))
        self._help_text = _format_help(STEP_HELP)
        self.hint = create_label(self._help_text, "faint")
        self.hint.setMinimumWidth(40)
        self.algorithm_label = create_label()
        self.exit_button = set_accessible_name(QToolButton(), "Leave the presentation")
        self.exit_button.setText(f"Leave ({Command.CANCEL.format_key()})")
        self.exit_button.clicked.connect(self.exit_requested)
        parts: tuple[LayoutItem, ...] = (
            *map(create_labelled_button, first),
            *self.bookmark_buttons,
            (create_row(self.hint, margin=6), 1),
            self.algorithm_label,
            *map(create_labelled_button, last),
        )
        set_box_layout(self, *parts, self.exit_button, across=True, margin=4, spacing=4)

    def show_message(self, text: str) -> None:
        self.hint.setText(text or self._help_text)

    def show_help(self, is_showing_scene: bool) -> None:
        self._help_text = _format_help(SCENE_HELP if is_showing_scene else STEP_HELP)
        self.show_message("")

    def show_bookmarks(self, steps: Collection[int], current: int) -> None:
        """Display the bookmarks in `steps` nearest to `current`. Step numbers are 1-based."""
        self._steps = sorted(sorted(steps, key=lambda step: abs(step - current))[:MAX_BOOKMARKS])
        for index, bookmark in enumerate(self.bookmark_buttons):
            bookmark.setVisible(index < len(self._steps))
        for bookmark, step in zip(self.bookmark_buttons, self._steps, strict=False):
            bookmark.setText(f"◆ {step:,}")
            bookmark.setAccessibleName(f"Go to the bookmark at step {step:,}")
            bookmark.setChecked(step == current)

    def _on_bookmark_clicked(self, index: int) -> None:
        self.picked.emit(self._steps[index] - 1)
