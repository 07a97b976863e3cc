"""A second thread that runs speculative trials during each batch of a learner."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Protocol

import numpy as np

from smviz.core.arrays import Longs
from smviz.learning.blue_fringe.kernel.memory import KernelState

STATE_COUNT_RANGE = range(60_000, 1_000_000)
"""The graph sizes for which the worker is used.

On smaller graphs the mean speed-up is under 1.2. On larger ones a second kernel state takes too
much memory.
"""
MIN_STEPS = 100


class TrialFollower(Protocol):
    """A second learner on the same graph, which replays the leader's log."""

    def run_speculative_trials(self, leader: KernelState, halt_flag: Longs) -> None: ...


class SpeculativeTrialWorker:
    """The thread of the follower of one learner, whose position must never decrease.

    An error on the thread is raised once in the learner's thread, and disables the worker. The
    learner's steps do not depend on the worker, so the run can be resumed.
    """

    def __init__(self, create_follower: Callable[[], TrialFollower]) -> None:
        self._get_follower = cache(create_follower)
        self._pool = ThreadPoolExecutor(1, "smviz speculation")
        self._halt_flag = np.zeros(1, np.int64)
        self._future: Future[None] | None = None
        self._has_failed = False

    @contextmanager
    def run_concurrently(self, leader: KernelState) -> Iterator[None]:
        """Run trials for `leader` during the `with` block. Exiting does not wait for the thread."""
        self.raise_pending_error()
        self._halt_flag[0] = 0
        if self._future is None and not self._has_failed:
            self._future = self._pool.submit(self._follow_leader, leader)
        try:
            yield
        finally:
            self._halt_flag[0] = 1

    def raise_pending_error(self) -> None:
        """Raise the error of the latest batch, if that batch has ended with one."""
        if (future := self._future) and future.done():
            self._future = None
            self._has_failed = future.exception() is not None
            future.result()

    def close(self) -> None:
        """Wait for the thread to exit, and raise the error of its last batch, if any."""
        self._pool.shutdown()
        self.raise_pending_error()

    def _follow_leader(self, leader: KernelState) -> None:
        self._get_follower().run_speculative_trials(leader, self._halt_flag)
