"""The edits of the workspace's lecture: capturing, changing, moving and deleting scenes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from smviz.qt.commands import Command
from smviz.qt.teaching.lecture_panel import LecturePanel
from smviz.qt.teaching.scene_dialog import SceneDialog
from smviz.qt.teaching.scene_player import ScenePlayer, ScenePosition
from smviz.qt.teaching.scene_state import capture_workspace
from smviz.workspace.workspace import Lecture, LectureScene

RENAME_DELAY_MS = 400  # after the last key, so that saving needs no change of focus
LessonLoader = Callable[[Callable[[Sequence[Lecture]], object]], None]
"""Passes the built-in lessons to its argument once they have been read."""


class LectureEditor(QObject):
    def __init__(self, window: QWidget, player: ScenePlayer, load_lessons: LessonLoader) -> None:
        super().__init__(window)
        self.window = window
        self.player = player
        self.controller = player.controller
        panel = self.panel = LecturePanel(player.commands)
        panel.show_lecture(self.controller.lecture)
        rename_timer = QTimer(self, singleShot=True, interval=RENAME_DELAY_MS)
        panel.title_field.textEdited.connect(lambda _: rename_timer.start())
        for signal in rename_timer.timeout, panel.title_field.editingFinished:
            signal.connect(self._rename_lecture)
        panel.show_requested.connect(self._show_selected_scene)
        panel.edit_requested.connect(self._open_edit_dialog)
        panel.delete_requested.connect(self._delete_scenes)
        panel.scene_list.move_requested.connect(self._move_scenes)
        self.controller.workspace_changed.connect(
            lambda: panel.show_lecture(self.controller.lecture)
        )
        load_lessons(self._populate_lesson_menu)

    @property
    def _selected_indices(self) -> list[int]:
        return self.panel.scene_list.selected_indices

    def _populate_lesson_menu(self, lessons: Sequence[Lecture]) -> None:
        for lesson in lessons:
            action = self.panel.lesson_menu.addAction(lesson.title.replace("&", "&&"))
            action.triggered.connect(partial(self._insert_scenes, "Add Lesson", lesson.scenes))

    def capture_scene(self) -> None:
        """Capture the current view now, and add it once the user has confirmed its note."""
        page = self.player.get_current_page()
        workspace = capture_workspace(page)
        title = f"Scene {len(self.controller.lecture.scenes) + 1}"
        dialog = SceneDialog(self.window, "Capture a Scene", LectureScene(title, "", "", workspace))
        dialog.submitted.connect(lambda scene: self._insert_scenes("Capture Scene", [scene]))
        dialog.open()

    def _insert_scenes(self, edit_name: str, scenes: Sequence[LectureScene]) -> None:
        """Insert `scenes` after the selection, or at the end, and select them."""
        lecture = self.controller.lecture
        index = max(self._selected_indices, default=len(lecture.scenes) - 1) + 1
        self.controller.set_lecture(edit_name, lecture.insert_scenes(index, scenes))
        self.panel.select_scenes(range(index, index + len(scenes)))
        self.player.commands[Command.LECTURE].setChecked(True)
        self.controller.show_status(f"Added to the lecture as scene {index + 1}.")

    def find_shown_scene(self) -> int | None:
        """Return the index in the lecture of the scene on screen, if it is one of its scenes."""
        position, scenes = self.player.position, self.controller.lecture.scenes
        if position is None or len(self.player.lectures) > 1:
            return None
        indices = [index for index, scene in enumerate(scenes) if scene is self.player.scene]
        return min(indices, key=lambda index: abs(index - position.scene_index), default=None)

    def update_shown_scene(self) -> None:
        """Replace the view of the scene on screen with the current view."""
        if (index := self.find_shown_scene()) is not None:
            workspace = capture_workspace(self.player.get_current_page())
            scene = replace(self.controller.lecture.scenes[index], workspace=workspace)
            self._replace_scene("Update Scene", index, scene)
            self.player.play_scene([self.controller.lecture], ScenePosition(0, index))
            self.controller.show_status(f"Scene {index + 1} now has this view.")

    def _replace_scene(self, edit_name: str, index: int, scene: LectureScene) -> None:
        self.controller.set_lecture(edit_name, self.controller.lecture.replace_scene(index, scene))

    def _rename_lecture(self) -> None:
        title = self.panel.title_field.text().strip()
        self.controller.set_lecture("Rename Lecture", replace(self.controller.lecture, title=title))

    def _show_selected_scene(self) -> None:
        position = ScenePosition(0, self._selected_indices[0])
        self.player.play_scene([self.controller.lecture], position)

    def _open_edit_dialog(self) -> None:
        index = self._selected_indices[0]
        dialog = SceneDialog(self.window, "Edit the Scene", self.controller.lecture.scenes[index])
        dialog.submitted.connect(partial(self._replace_scene, "Edit Scene", index))
        dialog.open()

    def _delete_scenes(self) -> None:
        lecture = self.controller.lecture.remove_scenes(self._selected_indices)
        self.controller.set_lecture("Delete Scene", lecture)

    def _move_scenes(self, destination: int) -> None:
        indices, lecture = self._selected_indices, self.controller.lecture
        destination = min(destination, len(lecture.scenes) - len(indices))
        self.controller.set_lecture("Move Scene", lecture.move_scenes(indices, destination))
        self.panel.select_scenes(range(destination, destination + len(indices)))
