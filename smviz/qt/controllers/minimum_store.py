"""The SAT solver's latest runs, whose bounds several views display."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal

from smviz.core.sample import Sample
from smviz.core.word_graph import Method
from smviz.learning.model import MINIMAL_METHOD_BY_GRAPH

if TYPE_CHECKING:
    from smviz.learning.minimal import Bounds, MinimalRun


class MinimumStore(QObject):
    """Keeps one run for each graph. The runs are derived data, so they are not saved."""

    changed = Signal()
    """Emitted on the GUI thread after the bounds of a run have changed."""
    _bounds_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._runs: dict[Method, MinimalRun] = {}
        self._bounds_changed.connect(self.changed, Qt.ConnectionType.QueuedConnection)

    def get_run(self, sample: Sample, method: Method) -> "MinimalRun | None":
        run = self._runs.get(method)
        return run if run and run.sample is sample else None

    def get_bounds(self, sample: Sample, method: Method) -> "Bounds | None":
        run = self.get_run(sample, method)
        return run.bounds if run else None

    def solve(self, sample: Sample, method: Method) -> "MinimalRun":
        """Start or resume the run for the `method` graph of `sample`. Call this on a worker."""
        from smviz.learning.minimal import MinimalRun

        def publish_run(run: MinimalRun) -> None:
            self._runs[method] = run
            self._bounds_changed.emit()

        run = self.get_run(sample, method) or MinimalRun(sample, MINIMAL_METHOD_BY_GRAPH[method])
        publish_run(run.run(publish_run))
        return run
