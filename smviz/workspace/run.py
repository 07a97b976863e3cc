"""A learner's run, whose steps are computed ahead of the step on screen."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from threading import Lock

import numpy as np

from smviz.core.cancelling import checkpoint, hold_lock
from smviz.core.errors import InputError
from smviz.core.word_graph import WordGraph
from smviz.debugging.breakpoints import BreakpointHit, Breakpoints, find_next_merge
from smviz.debugging.comparison import (
    find_first_difference,
    find_first_different_decision,
    have_same_blue_order,
)
from smviz.debugging.target import Grader
from smviz.learning.blue_fringe.compiler import MIN_COMPILED_STATES
from smviz.learning.blue_fringe.kernel_choice import (
    MAX_WORK_BEFORE_COMPILING,
    MAX_WORK_BEFORE_LOADING,
)
from smviz.learning.blue_fringe.learner import NO_STEP_LIMIT, Learner
from smviz.learning.blue_fringe.log import STEP_DTYPE, Override, StepLog
from smviz.learning.blue_fringe.settings import Settings
from smviz.learning.kernel_loader import KernelLoader
from smviz.learning.model import Model

MAX_UNCOMPILED_STATES = 60_000  # the largest graph that is stepped during kernel compilation


@dataclass
class RunAnnotations:
    """The user's additions to a run. Only the GUI thread changes them."""

    current_step: int = 0
    """The number of steps taken when the run was last displayed."""
    bookmarks: set[int] = field(default_factory=set)
    """Step numbers, starting at 1."""
    node_offsets: dict[int, dict[int, complex]] = field(default_factory=dict)
    """Drag offsets by state, keyed by the number of states left, which a promotion preserves."""

    def copy_node_offsets(self) -> dict[int, dict[int, complex]]:
        return {states_left: dict(offsets) for states_left, offsets in self.node_offsets.items()}


class Run:
    """A thread-safe run. Its log is append-only, so it can be read while it is extended."""

    def __init__(
        self,
        graph: WordGraph,
        settings: Settings,
        loader: KernelLoader,
        overrides: Sequence[Override] = (),
        log: StepLog | None = None,
    ) -> None:
        self.graph = graph
        self.kernel_loader = loader
        self.overrides = tuple(overrides)
        self.settings = settings.resolve_for_graph(graph)
        self.log = np.zeros(0, STEP_DTYPE) if log is None else log
        self.annotations = RunAnnotations()
        self.is_large = len(graph) >= MIN_COMPILED_STATES
        """Whether the run needs the compiled kernel. A small graph's run can prove long."""
        self._work = 0
        self._lookahead_learner: Learner | None = None
        self._lock = Lock()
        self._model: Model | None = None
        if self.is_large:
            loader.start()

    @property
    def progress(self) -> float:
        """The fraction of the graph's states that are known to be red or merged."""
        last = self.log[-1:]
        return (int(last["merges"].sum()) + int(last["reds"].max(initial=1))) / len(self.graph)

    @property
    def is_complete(self) -> bool:
        return self.progress == 1

    def wait_for_kernel(self) -> None:
        if self.is_large:
            self.kernel_loader.wait_until_ready()

    def should_use_compiled(self, is_prioritized: bool = False) -> bool:
        """Return whether the compiled kernel is ready, waiting for it if that is faster."""
        if (
            (is_prioritized and self._work > MAX_WORK_BEFORE_COMPILING)
            or not self.kernel_loader.is_compiling
            or len(self.graph) > MAX_UNCOMPILED_STATES
        ):
            self.wait_for_kernel()
        return self.is_large and self.kernel_loader.ready_event.is_set()

    def create_replay_learner(self, is_prioritized: bool = True) -> Learner:
        """Return a new learner at step 0 that shares the log computed so far."""
        learner = Learner(
            self.graph, self.settings, self.should_use_compiled(is_prioritized), self.overrides
        )
        learner.log = self.log
        return learner

    @contextmanager
    def _acquire_lookahead_learner(self, is_prioritized: bool) -> Iterator[Learner]:
        """Lock and yield the learner that extends the log, at the last logged step."""
        compiled = self.should_use_compiled(is_prioritized)
        checkpoint()
        with hold_lock(self._lock):
            learner = self._lookahead_learner = (
                self._lookahead_learner or self.create_replay_learner(is_prioritized=False)
            )
            learner.compiled = compiled
            try:
                yield learner.seek(len(self.log))
            finally:
                self.log, self._work = learner.log, learner.work
                if not self.is_large and self._work > MAX_WORK_BEFORE_LOADING:
                    self.kernel_loader.start()
                    self.is_large = True

    def extend_log(self, step_count: int) -> None:
        """Compute steps until the log has `step_count` entries or the run is complete."""
        while len(self.log) < step_count and not self.is_complete:
            self.advance_batch(step_count)

    def advance_batch(self, step_count: int = NO_STEP_LIMIT) -> None:
        """Compute one batch of steps, up to a total of `step_count`."""
        with self._acquire_lookahead_learner(
            is_prioritized=step_count > len(self.log) + 50
        ) as learner:
            learner.advance(step_count)

    def get_final_learner(self) -> Learner:
        """Complete the run and return its learner, which the caller must not modify."""
        self.extend_log(NO_STEP_LIMIT)
        with self._acquire_lookahead_learner(is_prioritized=True) as learner:
            return learner

    def get_model(self) -> Model:
        """Complete the run and return its model."""
        if self._model is None:
            self._model = self.get_final_learner().model()
        return self._model

    def release_learner(self) -> None:
        """Free the lookahead learner. It is rebuilt from the log when needed."""
        self._lookahead_learner = None

    def create_copy(self) -> "Run":
        """Return a run with the same steps and model, and with its own annotations."""
        run = Run(self.graph, self.settings, self.kernel_loader, self.overrides, self.log)
        run.annotations = deepcopy(self.annotations)
        run._model = self._model
        return run

    def create_branch(self, override: Override) -> "Run":
        """Return a run with the same steps before `override.step`, where it applies `override`."""
        kept = [
            earlier
            for earlier in self.overrides
            if earlier.step < override.step + (earlier.kind == "forbid")
        ]
        common_log = self.log[: override.step - 1].copy()
        branch = Run(self.graph, self.settings, self.kernel_loader, [*kept, override], common_log)
        branch.annotations.current_step = override.step - 1
        return branch

    def run_to_breakpoint(
        self, breakpoints: Breakpoints, first: int, grader: Grader | None
    ) -> BreakpointHit | None:
        """Return the earliest hit of `breakpoints` at step `first` or later, if any."""
        graph = self.graph
        state = None
        if breakpoints.word is not None:
            word = graph.alphabet.encode_word(breakpoints.word)
            if (state := graph.state(word)) < 0:
                kind = "prefix" if graph.method == "prefix" else "factor"
                raise InputError(f"{graph.alphabet.spell(word)} is not a {kind} of any trace")
        while True:
            with self._acquire_lookahead_learner(is_prioritized=True) as learner:
                log, is_finished = learner.log, learner.finished
                merged = None if state is None else find_next_merge(learner, state, first)
            hits = [
                breakpoints.find_first_hit(log, first, grader.grade_steps(log) if grader else None)
            ]
            if merged and state is not None:
                hits.append(BreakpointHit(merged, f"{graph.spell(state)} is merged"))
            if any(hits) or is_finished:
                return min(filter(None, hits), default=None)
            self.extend_log(len(log) * 21 // 20 + 16)

    def count_states_left(self, step_count: int) -> int:
        """Return the number of states after `step_count` steps, or after the last logged step."""
        return len(self.graph) - int(self.log[:step_count]["merges"][-1:].sum())

    def inherit_node_offsets(self, base: "Run") -> None:
        """Copy the node offsets of `base` to the states with the same words, step by step.

        Where several steps share a key, the offsets of the current step take precedence.
        """
        if not base.annotations.node_offsets:
            return
        steps = [(step, step) for step in range(min(len(base.log), len(self.log)) + 1)]
        if base.is_complete and self.is_complete:
            steps.append((len(base.log), len(self.log)))
        if self.annotations.current_step:
            steps.append((base.annotations.current_step, self.annotations.current_step))
        for base_step, step in steps:
            offsets = base.annotations.node_offsets.get(base.count_states_left(base_step), {})
            for base_state, offset in offsets.items():
                symbols = base.graph.alphabet.decode_word(base.graph.get_word(base_state))
                if not set(symbols) <= self.graph.alphabet.index.keys():
                    continue
                if (state := self.graph.state(self.graph.alphabet.encode_word(symbols))) >= 0:
                    key = self.count_states_left(step)
                    self.annotations.node_offsets.setdefault(key, {})[state] = offset


def find_divergence_step(runs: Sequence[Run]) -> int | None:
    """Return the first step at which two `runs` differ, computing no further than needed."""
    first, second = runs

    def get_log(run: Run, step_count: int) -> StepLog:
        run.extend_log(step_count)
        return run.log

    if have_same_blue_order(first, second):
        return find_first_different_decision(first, second, get_log)
    return find_first_difference(first.get_final_learner(), second.get_final_learner())
