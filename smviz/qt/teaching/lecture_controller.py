"""The commands that build, play and export lectures: the user's own, and the built-in lessons."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings
from PySide6.QtWidgets import QBoxLayout, QWidget

from smviz.core.errors import InputError
from smviz.exporting.picture_files import PICTURE_FORMATS
from smviz.qt.commands import Command
from smviz.qt.dialogs.file_dialogs import prompt_save_path
from smviz.qt.teaching.lecture_editor import LectureEditor
from smviz.qt.teaching.scene_panel import ScenePanel
from smviz.qt.teaching.scene_player import ScenePlayer, ScenePosition
from smviz.qt.widgets.builders import append_widget, create_row
from smviz.viewmodels.lessons import read_lessons
from smviz.workspace.workspace import Lecture, Workspace

LECTURE_FORMATS = {suffix: PICTURE_FORMATS[suffix] for suffix in (".pdf", ".html")}


class LectureController(QObject):
    """Owns `body`: the pages, with the list of scenes or the shown scene's note beside them."""

    def __init__(self, window: QWidget, pages: QWidget, player: ScenePlayer) -> None:
        super().__init__(window)
        self.window = window
        self.player = player
        self.controller = player.controller
        commands = self.commands = player.commands
        self._panel_row = create_row(spacing=0)
        self.body = create_row(self._panel_row, (pages, 1), spacing=0)
        self._lesson_worker = self.controller.create_worker()
        self._lessons: Sequence[Lecture] = ()
        self._tour_position = ScenePosition()
        self._stops_with_presentation = False
        self._is_exporting = False
        self._opened_workspace: Workspace | None = None
        commands.bind_handler(Command.TOUR, partial(self._load_lessons, self._start_tour))
        commands.bind_toggle(Command.LECTURE, self._on_list_toggled)
        commands.bind_handler(
            Command.CAPTURE,
            lambda: self.controller.run_after_edit(self.editor.capture_scene),
            lambda: self.controller.workspace is not None,
        )
        for command, handler in (
            (Command.PRESENT_LECTURE, self._present_lecture),
            (Command.EXPORT_LECTURE, self._prompt_export_path),
        ):
            commands.bind_handler(command, handler, lambda: bool(self.controller.lecture.scenes))
        player.changed.connect(self._on_scene_changed)
        self.controller.workspace_opened.connect(self._on_workspace_opened)

    @cached_property
    def editor(self) -> LectureEditor:
        editor = LectureEditor(self.window, self.player, self._load_lessons)
        append_widget(self._panel_row, editor.panel)
        return editor

    @cached_property
    def scene_panel(self) -> ScenePanel:
        panel = ScenePanel()
        append_widget(self._panel_row, panel)
        panel.navigation_requested.connect(self.change_scene)
        panel.lecture_selected.connect(
            lambda index: self.player.play_scene(self.player.lectures, ScenePosition(index))
        )
        panel.update_requested.connect(lambda: self.editor.update_shown_scene())
        panel.exit_requested.connect(self.player.stop_playing)
        return panel

    @property
    def _is_presenting(self) -> bool:
        return self.commands[Command.PRESENT].isChecked()

    @property
    def _is_touring(self) -> bool:
        return self.player.position is not None and self.player.lectures is self._lessons

    def _load_lessons(self, on_loaded: Callable[[Sequence[Lecture]], object]) -> None:
        def store_lessons(lessons: Sequence[Lecture]) -> None:
            self._lessons = self._lessons or lessons
            on_loaded(self._lessons)

        if self._lessons:
            on_loaded(self._lessons)
        else:
            read = partial(read_lessons, self.controller.kernel_loader)
            self._lesson_worker.submit_job(read, store_lessons)

    def _start_tour(self, lessons: Sequence[Lecture]) -> None:
        """Start the tour, or resume it at the last scene shown."""
        self.player.play_scene(lessons, self._tour_position)

    def offer_tour(self) -> None:
        """Offer the tour, on the first launch only."""
        if not QSettings().value("tour/offered", False, bool):
            QSettings().setValue("tour/offered", True)
            self.player.message_bar.show_message(
                "New here? The guided tour teaches state merging and syntactic monoids in a few "
                f"short lessons. It is always under Help, and on {Command.TOUR.format_key()}.",
                {"Start the Tour": self.commands[Command.TOUR].trigger},
            )

    def _present_lecture(self) -> None:
        self._stops_with_presentation = True
        self.commands[Command.PRESENT].setChecked(True)
        self.player.play_scene([self.controller.lecture], ScenePosition())

    def set_presenting(self, enabled: bool) -> None:
        if self._stops_with_presentation and not enabled:
            self._stops_with_presentation = False
            self.player.stop_playing()
        self._arrange_panels()

    def change_scene(self, direction: int) -> None:
        """Go to the next or previous scene. After the last, stop, except in full screen."""
        if position := self.player.get_neighbour(direction):
            self.player.play_scene(self.player.lectures, position)
        elif direction > 0 and self._is_presenting:
            self.controller.show_status("This is the last scene.")
        elif direction > 0:
            if self._is_touring:
                self._tour_position = ScenePosition()
            self.player.stop_playing()

    def _on_workspace_opened(self) -> None:
        """Show the list for a file that has a lecture."""
        previous, self._opened_workspace = self._opened_workspace, self.controller.user_workspace
        lecture = self.controller.lecture
        if lecture.scenes and not (previous and previous.lecture is lecture):
            self.commands[Command.LECTURE].setChecked(True)

    def _on_list_toggled(self, is_checked: bool) -> None:
        self.editor.panel.setVisible(is_checked)
        self._arrange_panels()

    def _on_scene_changed(self) -> None:
        panel, position = self.scene_panel, self.player.position
        had_focus = panel.isAncestorOf(self.window.focusWidget())
        if position is None:
            panel.hide()
            page = self.player.get_current_page()
            (page, *page.get_figure_views())[-1].setFocus()
        else:
            panel.show_scene(self.player.lectures, position)
            panel.update_button.setVisible(not self._is_touring)
            if self._is_touring:
                self._tour_position = position
            elif (index := self.editor.find_shown_scene()) is not None:
                self.editor.panel.select_scenes([index])
            if not had_focus:
                panel.next_button.setFocus()
        self._arrange_panels()

    def _arrange_panels(self) -> None:
        """Show the list or the note, not both. In full screen, the note is above the page."""
        is_playing = self.player.position is not None
        if self.commands[Command.LECTURE].isChecked():
            self.editor.panel.setVisible(not (is_playing or self._is_presenting))
        layout, directions = self.body.layout(), QBoxLayout.Direction
        assert isinstance(layout, QBoxLayout)
        layout.setDirection(
            directions.TopToBottom if self._is_presenting else directions.LeftToRight
        )
        if is_playing:
            self.scene_panel.set_banner(self._is_presenting)
            self.scene_panel.setVisible(not self._is_exporting)  # a slide has the full width

    def _prompt_export_path(self) -> None:
        prompt_save_path(
            self.window, "Export the Lecture", "lecture", LECTURE_FORMATS, self.export_lecture
        )

    def export_lecture(self, path: Path) -> None:
        from smviz.qt.teaching.lecture_export import LectureExportDialog

        if path.suffix.lower() not in LECTURE_FORMATS:
            cause = f"a lecture's name must end in {' or '.join(LECTURE_FORMATS)}"
            self.controller.report_error(InputError(cause, str(path)))
        else:
            dialog = LectureExportDialog(self.window, self.player, path)
            self._is_exporting = True
            dialog.finished.connect(self._on_export_finished)
            dialog.start_export()

    def _on_export_finished(self) -> None:
        self._is_exporting = False
