"""Timing of actions in the real window, and of the stalls of its GUI thread."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from statistics import median
from time import perf_counter
from typing import Any, NamedTuple
from unittest.mock import patch

from PySide6.QtCore import QEventLoop, QTimer

from smviz.core.cancelling import cancelled_by
from smviz.qt.worker import Worker

Action = Callable[[], object]


class Timing(NamedTuple):
    seconds: float
    stall: float
    """The longest wait of a 2 ms timer on the window's thread."""

    def __str__(self) -> str:
        return f"{1000 * self.seconds:,.0f} ({1000 * self.stall:,.0f})"


def time_action(action: Action, is_done: Action) -> Timing:
    """Run `action`, and time until `is_done()` is true and the window has been painted."""
    loop, timer = QEventLoop(), QTimer(interval=2)
    start_time = last = perf_counter()
    stall, is_finished = 0.0, False

    def on_tick() -> None:
        nonlocal last, stall, is_finished
        now = perf_counter()
        stall, last = max(stall, now - last), now
        if is_finished:
            loop.quit()
        is_finished = is_finished or bool(is_done())

    timer.timeout.connect(on_tick)
    timer.start()
    action()
    loop.exec()
    timer.stop()
    return Timing(last - start_time, stall)


def compute_median_timing(timings: list[Timing]) -> Timing:
    """Return the median time and the longest stall of `timings`."""
    return Timing(median(t.seconds for t in timings), max(t.stall for t in timings))


def compute_worst_timing(timings: list[Timing]) -> Timing:
    return Timing(*map(max, zip(*timings, strict=True)))


def run_event_loop(seconds: float) -> Timing:
    end = perf_counter() + seconds
    return time_action(lambda: None, lambda: perf_counter() > end)


@contextmanager
def record_checkpoint_gaps() -> Iterator[list[float]]:
    """Collect each job's longest interval between checkpoints, which bounds its cancel delay."""
    gaps: list[float] = []
    submit = Worker.submit_job

    def run_monitored_job(work: Action) -> object:
        last, longest = perf_counter(), 0.0

        def record_checkpoint() -> None:
            nonlocal last, longest
            now = perf_counter()
            last, longest = now, max(longest, now - last)

        try:
            with cancelled_by(record_checkpoint):
                return work()
        finally:
            record_checkpoint()
            gaps.append(longest)

    def submit_monitored_job(worker: Worker, work: Action, *args: Any, **kwargs: Any) -> None:
        submit(worker, partial(run_monitored_job, work), *args, **kwargs)

    with patch.object(Worker, "submit_job", submit_monitored_job):
        yield gaps
