"""Sample edits whose graphs are still being built."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from smviz.core.sample import Sample
from smviz.qt.worker import Worker
from smviz.workspace.run_configuration import RunConfiguration


@dataclass
class PendingSampleEdit:
    base: RunConfiguration
    """The configuration that the first of `samples` is applied to."""
    samples: list[Sample]
    """The result of each edit, oldest first. Each includes the edits before it."""
    callbacks: list[Callable[[], object]] = field(default_factory=list)
    """Called when all of `samples` have been applied; dropped on an error or a cancellation."""


class SampleEditQueue:
    """Builds the graphs of each edited sample in turn, on `worker`."""

    def __init__(
        self,
        worker: Worker,
        apply_edit: Callable[[RunConfiguration, RunConfiguration], RunConfiguration],
    ) -> None:
        """`apply_edit(base, edited)` stores `edited` and returns the stored configuration."""
        self.pending: PendingSampleEdit | None = None
        self._worker = worker
        self._apply_edit = apply_edit
        worker.changed.connect(self._discard_if_stopped)

    def submit_sample(self, base: RunConfiguration, sample: Sample) -> None:
        """Queue `sample`. Edits that wait for a large graph are combined into one."""
        if self.pending is None:
            self._worker.cancel()
            self.pending = PendingSampleEdit(base, [sample])
            self._start_build(self.pending)
        elif any(run.is_large for run in self.pending.base.runs.values()):
            self.pending.samples[1:] = [sample]
        else:
            self.pending.samples.append(sample)

    def _start_build(self, pending: PendingSampleEdit) -> None:
        build = partial(pending.base.apply_sample_edit, pending.samples[0])
        self._worker.submit_job(build, partial(self._on_build_finished, pending))

    def _on_build_finished(self, pending: PendingSampleEdit, edited: RunConfiguration) -> None:
        del pending.samples[0]
        if not pending.samples:
            self.pending = None
        pending.base = self._apply_edit(pending.base, edited)
        if pending.samples:
            self._start_build(pending)
            return
        for callback in pending.callbacks:
            callback()

    def _discard_if_stopped(self) -> None:
        if not self._worker.is_busy:
            self.pending = None
