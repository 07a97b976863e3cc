"""The panel that lists the lecture's scenes, with the controls that edit the list."""

from collections.abc import Collection
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QListWidget, QMenu, QPushButton

from smviz.qt import rich_text
from smviz.qt.actions import ActionRegistry
from smviz.qt.commands import Command
from smviz.qt.keys import format_keys
from smviz.qt.widgets.builders import (
    bind_shortcut,
    create_label,
    create_row,
    set_accessible_name,
    set_box_layout,
)
from smviz.qt.widgets.buttons import create_icon_button, create_labelled_button
from smviz.workspace.workspace import Lecture

PANEL_WIDTH = 236  # pixels
EMPTY_TEXT = (
    "Set up a view on any page, and press Capture. "
    "Each scene keeps its own sample, settings and language."
)


class SceneList(QListWidget):
    move_requested = Signal(object)
    """Carries the index at which the selected scenes are to start."""

    def __init__(self) -> None:
        super().__init__()
        self.setWordWrap(True)
        self.setSpacing(2)
        self.setAccessibleName("Scenes")
        self.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    @property
    def selected_indices(self) -> list[int]:
        return sorted(index.row() for index in self.selectedIndexes())

    def dropEvent(self, event: QDropEvent) -> None:
        """Request the move, instead of moving items: the list only mirrors the lecture."""
        y = event.position().y()
        others = set(range(self.count())) - set(self.selected_indices)
        destination = sum(self.visualItemRect(self.item(row)).center().y() < y for row in others)
        event.setDropAction(Qt.DropAction.IgnoreAction)
        event.accept()
        self.setState(QListWidget.State.NoState)
        self.move_requested.emit(destination)


class LecturePanel(QFrame):
    show_requested = Signal()
    edit_requested = Signal()
    delete_requested = Signal()

    def __init__(self, commands: ActionRegistry) -> None:
        super().__init__()
        self.hide()
        self.setProperty("kind", "lesson")
        self.setFixedWidth(PANEL_WIDTH)
        self._lecture = Lecture()
        self.title_field = set_accessible_name(
            QLineEdit(placeholderText="The lecture's title"), "Lecture title"
        )
        self.scene_list = SceneList()
        self.empty_label = create_label(EMPTY_TEXT, "faint", wrap=True)
        self.lesson_button = QPushButton("Add a Lesson")
        self.lesson_button.setToolTip("Copy the scenes of a lesson of the guided tour")
        self.lesson_menu = QMenu(self)
        self.lesson_button.setMenu(self.lesson_menu)
        self.buttons: dict[str, QPushButton] = {}
        for text, tooltip, keys, handler in (
            ("Show", "Show the scene", "Return", self.show_requested.emit),
            ("Edit…", "Edit the title and note", "E", self.edit_requested.emit),
            ("Delete", "Delete the selected scenes", "Del", self.delete_requested.emit),
            ("↑", "Move up", "Ctrl+Up", partial(self._request_move, -1)),
            ("↓", "Move down", "Ctrl+Down", partial(self._request_move, 1)),
        ):
            button = self.buttons[text] = set_accessible_name(QPushButton(text), tooltip)
            button.setProperty("small", True)
            button.setToolTip(f"{tooltip} ({format_keys(keys)})")
            button.clicked.connect(lambda _=False, handler=handler: handler())
            bind_shortcut(self.scene_list, keys, button.click)
        close_button = create_icon_button("collapse", "Hide the lecture")
        close_button.clicked.connect(commands[Command.LECTURE].toggle)
        capture, present, export = (
            create_labelled_button(commands[command])
            for command in (Command.CAPTURE, Command.PRESENT_LECTURE, Command.EXPORT_LECTURE)
        )
        self.lesson_button.setProperty("small", True)
        set_box_layout(
            self,
            create_row((self.title_field, 1), close_button, spacing=2),
            create_row(capture, None, self.lesson_button, spacing=0),
            self.empty_label,
            (self.scene_list, 1),
            create_row(*self.buttons.values(), spacing=2),
            create_row(present, None, export, spacing=0),
            margin=8,
            spacing=6,
        )
        self.scene_list.itemDoubleClicked.connect(self.show_requested)
        self.scene_list.itemSelectionChanged.connect(self._update_buttons)
        self._update_buttons()

    def _request_move(self, direction: int) -> None:
        self.scene_list.move_requested.emit(max(self.scene_list.selected_indices[0] + direction, 0))

    def _update_buttons(self) -> None:
        for button in self.buttons.values():
            button.setEnabled(bool(self.scene_list.selected_indices))

    def show_lecture(self, lecture: Lecture) -> None:
        if lecture is self._lecture:
            return
        if lecture.title not in (self._lecture.title, self.title_field.text().strip()):
            self.title_field.setText(lecture.title)
        self._lecture = lecture
        selected = self.scene_list.selected_indices[:1]
        self.empty_label.setVisible(not lecture.scenes)
        self.scene_list.clear()
        for index, scene in enumerate(lecture.scenes):
            self.scene_list.addItem(f"{index + 1}. {scene.title}")
            self.scene_list.item(index).setToolTip(rich_text.format_tooltip(scene.note))
        self.select_scenes([min(index, len(lecture.scenes) - 1) for index in selected])

    def select_scenes(self, indices: Collection[int]) -> None:
        self.scene_list.setCurrentRow(min(indices, default=-1))
        for row in range(self.scene_list.count()):
            self.scene_list.item(row).setSelected(row in indices)
