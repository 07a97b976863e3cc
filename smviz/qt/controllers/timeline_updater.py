"""Keeps the timeline of a run up to date while the run grows."""

from collections.abc import Callable
from functools import cache, partial

from PySide6.QtCore import QObject, QTimer, Signal

from smviz.core.sample import Sample
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.viewmodels.timeline import Timeline, TimelineBuilder
from smviz.workspace.run import Run


class TimelineUpdater(QObject):
    changed = Signal()

    def __init__(self, controller: WorkspaceController) -> None:
        super().__init__(controller)
        self.controller = controller
        self.worker = controller.create_worker(low_priority=True)
        self.timeline: Timeline | None = None
        self._inputs: tuple[object, ...] = ()
        self._get_builder: Callable[[], TimelineBuilder] | None = None
        self._timer = QTimer(self, interval=400)
        self._timer.timeout.connect(self.poll_run)

    def set_run(self, run: Run | None, test: Sample | None = None) -> None:
        """Follow `run`, or stop for None. With unchanged arguments this only polls."""
        target = self.controller.target
        if self._inputs == (run, target, test):
            return self.poll_run()
        self.worker.cancel()
        self._inputs = (run, target, test)
        self._get_builder = None
        if self.timeline and self.timeline.run is not run:
            self._set_timeline(None)
        self._timer.stop()
        if run:
            self._timer.start()
            self._get_builder = cache(partial(TimelineBuilder, run, target, test))
            self._rebuild_timeline(self._get_builder)
        return None

    def poll_run(self) -> None:
        timeline = self.timeline
        if (
            timeline
            and self._get_builder
            and len(timeline.run.log) > len(timeline)
            and not self.worker.is_busy
        ):
            self._rebuild_timeline(self._get_builder)

    def _rebuild_timeline(self, get_builder: Callable[[], TimelineBuilder]) -> None:
        """Publish the steps first, and the test accuracy once it has been computed."""
        self.worker.submit_job(lambda: get_builder().build_timeline(False), self._set_timeline)
        if self._inputs[2] is not None:
            self.worker.submit_job(lambda: get_builder().build_timeline(), self._set_timeline)

    def _set_timeline(self, timeline: Timeline | None) -> None:
        self.timeline = timeline
        if timeline and timeline.is_complete:
            self._timer.stop()
        self.changed.emit()
