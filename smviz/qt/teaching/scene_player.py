"""Shows the scenes of lectures on the real pages, and then returns to the user's own work."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from smviz.qt.actions import ActionRegistry
from smviz.qt.canvas.canvas_view import CanvasView
from smviz.qt.commands import Command
from smviz.qt.controllers.file_loader import FileLoader
from smviz.qt.pages.page import Page
from smviz.qt.teaching.scene_cameras import list_visible_views, restore_cameras
from smviz.qt.teaching.scene_state import SCENE_TOGGLES, capture_scene_state, get_scene_state
from smviz.qt.view_state import ViewState
from smviz.workspace.workspace import Lecture, LectureScene

POLL_INTERVAL_MS = 15
MIN_IDLE_POLLS = 2  # a finished job can start another through a timer


class ScenePosition(NamedTuple):
    lecture_index: int = 0
    scene_index: int = 0


class ScenePlayer(QObject):
    changed = Signal()
    """Another scene is shown, or none."""
    settled = Signal()
    """The views have finished drawing after `changed`."""

    def __init__(
        self,
        pages: QWidget,
        commands: ActionRegistry,
        file_loader: FileLoader,
        get_current_page: Callable[[], Page],
    ) -> None:
        super().__init__(pages)
        self.commands = commands
        self.controller = file_loader.controller
        self.message_bar = file_loader.message_bar
        self.get_current_page = get_current_page
        self.lectures: Sequence[Lecture] = ()
        self.position: ScenePosition | None = None
        """The scene on screen, or None while the user's own workspace is."""
        self._pages = pages
        self._pending_request: tuple[Sequence[Lecture], ScenePosition] | None = None
        self._scene_page: Page | None = None
        self._state = self._user_state = ViewState(None)
        self._idle_poll_count = 0
        self._is_settled = True
        self._request_timer = QTimer(self, interval=POLL_INTERVAL_MS)
        self._request_timer.timeout.connect(self._process_request)
        self._settle_timer = QTimer(self, interval=POLL_INTERVAL_MS)
        self._settle_timer.timeout.connect(self._poll_views)
        self.controller.scene_closed.connect(self._on_scene_closed)
        pages.installEventFilter(self)

    @property
    def scene(self) -> LectureScene | None:
        if self.position is None:
            return None
        return self.lectures[self.position.lecture_index].scenes[self.position.scene_index]

    @property
    def is_busy(self) -> bool:
        return self._request_timer.isActive() or self._settle_timer.isActive()

    def _list_pages(self) -> list[Page]:
        return self._pages.findChildren(Page)

    def play_scene(self, lectures: Sequence[Lecture], position: ScenePosition) -> None:
        """Show the scene at `position`, once no job still has to store a result."""
        self._pending_request = lectures, position
        self._process_request()
        if self._pending_request:
            self._request_timer.start()
            if progress := self._get_running_job():
                self.message_bar.show_message(
                    f"The scene is shown when this job ends: {progress}",
                    {"Stop the Job": self._cancel_jobs},
                )

    def _get_running_job(self) -> str:
        """Return the progress text of a job on the user's own workspace, or ""."""
        pages = [] if self.position else self._list_pages()
        return next((progress.text for page in pages if (progress := page.get_progress())), "")

    def _cancel_jobs(self) -> None:
        for page in self._list_pages():
            page.cancel_jobs()

    def _process_request(self) -> None:
        is_waiting = self.controller.load_worker.is_busy or self._get_running_job()
        if self._pending_request and not is_waiting:
            lectures, position = self._pending_request
            self._cancel_request()
            self._show_scene(lectures, position)

    def _cancel_request(self) -> None:
        if self._request_timer.isActive():
            self.message_bar.hide()
        self._pending_request = None
        self._request_timer.stop()

    def _show_scene(self, lectures: Sequence[Lecture], position: ScenePosition) -> None:
        if self.position is None:
            self._user_state = ViewState(capture_scene_state(self.get_current_page()))
        scene = lectures[position.lecture_index].scenes[position.scene_index]
        self.lectures, self.position = lectures, position
        self.message_bar.hide()
        self.commands[Command.PREDICT].setChecked(False)  # discards earlier predictions
        self.controller.show_scene(scene)
        self._scene_page = self.get_current_page()
        self._apply_state(get_scene_state(scene.workspace))

    def _apply_state(self, state: ViewState) -> None:
        self._state = state
        for toggle in SCENE_TOGGLES:
            self.commands[toggle].setChecked(state.get_flag(toggle.name.lower(), False))
        for view in list_visible_views(self.get_current_page()).values():
            view.fit_figure()
        self.apply_display_mode()
        self._is_settled = False
        self._start_polling()
        self.changed.emit()

    def _start_polling(self) -> None:
        self._idle_poll_count = 0
        self._settle_timer.start()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Restore the scene's cameras after a resize, whose new layouts reset them."""
        if event.type() == QEvent.Type.Resize and self.position:
            self._start_polling()
        return False

    def apply_display_mode(self) -> None:
        """Tell each page whether it is presented, and which panels the scene has."""
        is_presenting = self.commands[Command.PRESENT].isChecked()
        panels = self._state.get_symbols("panels") or []
        for page in self._list_pages():
            page.set_display_mode(is_presenting, panels if page is self._scene_page else None)

    def _poll_views(self) -> None:
        page = self.get_current_page()
        is_drawing = any(worker.is_busy for worker in self.controller.workers) or any(
            view.resize_timer.isActive() for view in page.findChildren(CanvasView)
        )
        self._idle_poll_count = 0 if is_drawing else self._idle_poll_count + 1
        if self._idle_poll_count >= MIN_IDLE_POLLS:
            self._settle_timer.stop()
            restore_cameras(page, self._state.get_section("cameras"))
            if not self._is_settled:
                self._is_settled = True
                self.settled.emit()

    def get_neighbour(self, direction: int) -> ScenePosition | None:
        """Return the position `direction` scenes away, across lectures, or None at either end."""
        positions = [
            ScenePosition(lecture_index, scene_index)
            for lecture_index, lecture in enumerate(self.lectures)
            for scene_index in range(len(lecture.scenes))
        ]
        index = positions.index(self.position) + direction if self.position else -1
        return positions[index] if 0 <= index < len(positions) else None

    def stop_playing(self) -> None:
        """Return to the user's own workspace and views."""
        self._cancel_request()
        if self.position:
            self.controller.close_scene()
            self._apply_state(self._user_state)

    def _on_scene_closed(self) -> None:
        """Undo what the scene set. The controller also calls this when a file is opened."""
        self.position = self._scene_page = None
        self.commands[Command.PREDICT].setChecked(False)
        is_code_shown = self._user_state.get_flag("pseudocode", False)
        self._apply_state(ViewState({"pseudocode": is_code_shown}))
