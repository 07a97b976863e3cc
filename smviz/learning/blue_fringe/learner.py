"""A blue-fringe run on one graph, which can seek forward and backward."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property, partial
from time import perf_counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from smviz.core.alphabet import WordLike
from smviz.core.arguments import require_type
from smviz.core.arrays import Bools, Bytes, Floats, Ints, Longs
from smviz.core.cancelling import checkpoint, run_on_threads
from smviz.core.construction import build_graph
from smviz.core.display import Displayable
from smviz.core.errors import InputError
from smviz.core.sample import Label, Sample
from smviz.core.word_graph import WordGraph
from smviz.learning.blue_fringe import compiler, kernel_choice, speculation
from smviz.learning.blue_fringe.hook_runner import HookRunner
from smviz.learning.blue_fringe.kernel import memory
from smviz.learning.blue_fringe.kernel.fold import compute_alergia_bound, find_representative
from smviz.learning.blue_fringe.kernel.memory import KernelState
from smviz.learning.blue_fringe.kernel_arrays import (
    allocate_kernel_state,
    build_kernel_settings,
    find_live_states,
    find_representatives,
    get_graph_arrays,
    reserve_capacity,
    to_memoryviews,
)
from smviz.learning.blue_fringe.log import (
    STEP_DTYPE,
    Override,
    Step,
    StepLog,
    UnionRecord,
    read_step,
)
from smviz.learning.blue_fringe.model_builder import build_model
from smviz.learning.blue_fringe.settings import Settings, combine_settings
from smviz.learning.model import Model

NO_STEP_LIMIT = 1 << 60
THREADED_STATE_THRESHOLD = {True: 100_000, False: 5_000}
"""The state count above which kernel calls run on a thread, so that they can be cancelled.

The key is whether the kernel is compiled and a step tries only one blue state.
"""
REPLAY_BATCH_SIZE = 100_000  # unions
BATCH_WORK = {True: 1_000_000, False: 5_000}  # about 30 ms; the key is `compiled`
COMPILED_HOOK_BATCH_WORK = 200_000  # a hook may read every count of each pair


class LearnerState(NamedTuple):
    name: int
    label: Label
    red: bool
    blue: bool
    frequency: float
    stops: float


class LiveStates(NamedTuple):
    """The states that have not been merged away."""

    names: Ints
    flags: Bytes
    """The kernel's bit flags. Read them through `is_red` and `is_blue`."""

    @property
    def is_red(self) -> Bools:
        return self.flags & memory.RED > 0

    @property
    def is_blue(self) -> Bools:
        is_blue: Bools = self.flags & (memory.RED | memory.BLUE) == memory.BLUE
        return is_blue


class Partition(NamedTuple):
    """A copy of the learner's union-find forest, which later steps do not change.

    Every array but `parents` and `red_roots` is indexed by state and is valid only at a root.
    """

    parents: Ints
    names: Ints
    flags: Bytes
    """The kernel's bit flags. Read them through the methods."""
    frequencies: NDArray[np.float32]
    has_stops: Bools | None
    """Whether a trace ends in the state, or None if the sample has labels."""
    red_roots: Ints
    """In the order of promotion."""

    def find_roots(self, states: NDArray[np.integer]) -> Ints:
        roots: Ints = self.parents.take(states)
        while not np.array_equal(parents := self.parents.take(roots), roots):
            roots = parents
        return roots

    def is_red(self, roots: Ints) -> Bools:
        return self.flags.take(roots) & memory.RED > 0

    def is_blue(self, roots: Ints) -> Bools:
        is_blue: Bools = self.flags.take(roots) & (memory.RED | memory.BLUE) == memory.BLUE
        return is_blue

    def find_blue_roots(self) -> Longs:
        """Return the root of each blue state. An absorbed state has no colour flag."""
        return np.flatnonzero(self.flags & (memory.RED | memory.BLUE) == memory.BLUE)

    def get_labels(self, roots: Ints) -> Bytes:
        """Return the effective `Label` of each of `roots`."""
        if self.has_stops is not None:
            return self.has_stops.take(roots) * np.uint8(Label.ACCEPTED)
        labels: Bytes = self.flags.take(roots) & np.uint8(memory.LABEL_MASK)
        return labels


class Learner(Displayable):
    """A blue-fringe run, positioned at one of its steps.

    A `state` parameter accepts any member of the merged state, as a graph state index or a word.

    Parameters
    ----------
    graph
        The result of `build_graph`.
    settings
        Fields that are None get defaults that depend on the graph's sample.
    compiled
        Whether to use the compiled kernel. The default depends on the graph's size and the
        kernel's cache, and a run that proves long switches to it. The attribute can be changed
        at any step.
    overrides
        Steps that the user chose or forbade.

    Raises
    ------
    TypeError
        If `graph` or `settings` has another type.
    ContradictionError
        If the sample both accepts and rejects a word.
    """

    def __init__(
        self,
        graph: WordGraph,
        settings: Settings | None = None,
        compiled: bool | None = None,
        overrides: Sequence[Override] = (),
    ) -> None:
        require_type("graph", graph, WordGraph, "call build_graph(traces) first")
        graph.sample.require_consistent()
        self.graph = graph
        self.overrides = tuple(overrides)
        self.settings = combine_settings(settings).resolve_for_graph(graph)
        self._chooses_kernel = compiled is None
        if compiled is None:
            compiled = kernel_choice.KERNEL_POLICY.should_start_compiled(len(graph))
        self._compiled = compiled
        if self.compiled:
            load_compiled_kernel()
        self.log: StepLog = np.zeros(0, STEP_DTYPE)
        """All computed steps. After seeking backward, there are more than `position`."""
        self._steps = np.zeros(len(graph), STEP_DTYPE)
        self._speculative_worker: speculation.SpeculativeTrialWorker | None = None
        start_time = perf_counter()
        self._reset_arrays()
        self.seconds = perf_counter() - start_time
        """The time spent in initializing the arrays and in `advance`."""

    def __repr__(self) -> str:
        return (
            f"<Learner {self.graph.method}, {self.settings.heuristic}: {self.states_left:,} of "
            f"{len(self.graph):,} states after step {self.position:,}, "
            f"{'finished' if self.finished else 'unfinished'}>"
        )

    def _reset_arrays(self) -> None:
        self._close_speculative_worker()
        self._hook_runner: HookRunner | None = None
        self.arrays = allocate_kernel_state(self.graph, self.settings, self.overrides, self._steps)
        self.reserve_capacity(1)
        arrays = get_graph_arrays(self.graph)
        initialize = partial(
            self.kernel.initialize_arrays,
            self.kernel_state,
            arrays if self.compiled else to_memoryviews(arrays),
        )
        self._call_kernel(partial(initialize, True), partial(initialize, False))
        self.kernel.replay_log(self.kernel_state, 0)

    def _call_kernel(self, *calls: Callable[[], None]) -> None:
        """Run `calls`. On a large graph each gets a thread, so that it can be cancelled."""
        counters = self.arrays.counters
        counters[memory.HALT_FLAG], counters[memory.OUTCOME] = False, memory.COMPATIBLE
        if (
            len(self.graph)
            > THREADED_STATE_THRESHOLD[self.compiled and not self.arrays.settings.all_blues]
        ):
            run_on_threads(*calls, stop=partial(counters.put, memory.HALT_FLAG, True))
        else:
            for call in calls:
                call()

    def _replay_log(self, last_step: int) -> None:
        self._call_kernel(partial(self.kernel.replay_log, self.kernel_state, last_step))

    def reserve_capacity(self, red_count: int) -> None:
        self.arrays = reserve_capacity(self.arrays, red_count)
        self._counters = self.arrays.counters.data
        vars(self).pop("memory_views", None)
        self._hook_runner = None

    @cached_property
    def memory_views(self) -> KernelState:
        """`arrays` as memoryviews, which Python indexes faster than NumPy arrays."""
        views: KernelState = to_memoryviews(self.arrays)
        return views

    @property
    def compiled(self) -> bool:
        """Whether the compiled kernel is in use. Assigning to it ends the automatic choice."""
        return self._compiled

    @compiled.setter
    def compiled(self, compiled: bool) -> None:
        self._compiled, self._chooses_kernel = compiled, False

    @property
    def is_switch_due(self) -> bool:
        """Whether the next batch will switch to the compiled kernel."""
        may_switch = self._chooses_kernel and not (self._compiled or self.finished)
        return may_switch and kernel_choice.KERNEL_POLICY.should_switch(self.work)

    @property
    def work(self) -> int:
        """A count of the kernel's elementary operations since step 0."""
        return int(self._counters[memory.WORK])

    @property
    def kernel(self) -> compiler.BlueFringeKernel:
        return compiler.get_compiled_kernel() if self.compiled else compiler.PYTHON_KERNEL

    @property
    def kernel_state(self) -> KernelState:
        """The arrays in the form that the selected kernel requires."""
        return self.arrays if self.compiled else self.memory_views

    @property
    def position(self) -> int:
        """The number of steps taken."""
        return int(self._counters[memory.STEP_COUNT])

    @property
    def states_left(self) -> int:
        return len(self.graph) - int(self._counters[memory.MERGE_COUNT])

    @property
    def red_count(self) -> int:
        return int(self._counters[memory.RED_COUNT])

    @property
    def blue_count(self) -> int:
        return int(self._counters[memory.BLUE_COUNT])

    @property
    def finished(self) -> bool:
        return self.states_left == self.red_count

    @property
    def progress(self) -> float:
        """The fraction of the graph's states that are red or merged away."""
        return 1 - (self.states_left - self.red_count) / len(self.graph)

    @property
    def has_scores(self) -> bool:
        """Whether trials are scored. This is false while a user heuristic is untrusted."""
        hooks = self.settings.get_hooks()
        return self.settings.uses_scores and (hooks is None or hooks.is_loaded)

    def advance(self, last_step: int = NO_STEP_LIMIT) -> None:
        """Run one batch of about 30 ms, stopping after step `last_step` at the latest."""
        checkpoint()
        if self.is_switch_due:
            load_compiled_kernel()
            self._compiled = True
        is_compiled, start_work = self.compiled, self.work
        if hooks := self.settings.get_hooks():
            hooks.require_loaded()
            is_compiled = is_compiled and hooks.get_compiled_hooks().is_complete
        work = COMPILED_HOOK_BATCH_WORK if hooks and is_compiled else BATCH_WORK[is_compiled]
        start_time = perf_counter()
        if self.red_count >= len(self.arrays.red_index.failed_unions):
            self.reserve_capacity(self.red_count + 1)
        pending_overrides = [
            o for o in self.overrides if o.kind != "forbid" and o.step > self.position
        ]
        override = min(pending_overrides, default=None)
        try:
            if override and override.step == self.position + 1 <= last_step:
                self._apply_override(override)
            else:
                last_step = min(last_step, override.step - 1) if override else last_step
                self._run_batch(last_step, work)
        finally:  # keep the steps taken before an error in the user's heuristic
            if self.position > len(self.log):
                self.log = self._steps[: self.position]
            self.seconds += perf_counter() - start_time
            if self._chooses_kernel and not self._compiled:
                kernel_choice.KERNEL_POLICY.record_python_work(self.work - start_work)
        if self.finished:
            self._close_speculative_worker()
        elif self._speculative_worker:
            self._speculative_worker.raise_pending_error()

    def _close_speculative_worker(self) -> None:
        if worker := self._speculative_worker:
            self._speculative_worker = None
            worker.close()

    def run_speculative_trials(self, leader: KernelState, halt_flag: Longs) -> None:
        """Replay the log of `leader` and try its next blue states, until `halt_flag[0]` is set."""
        self.reserve_capacity(int(leader.counters[memory.RED_COUNT]) + 500)
        self.kernel.run_speculative_trials(self.arrays, leader, halt_flag)

    def _run_batch(self, last_step: int, work: int) -> None:
        """Take steps until step `last_step`, or until `work` units have been spent.

        Speculative trials are used only in a long run without Alergia, since they detect only
        conflicts.
        """
        steps = last_step - self.position
        is_long_run = self.graph.method == "interfix" and steps > speculation.MIN_STEPS
        is_eligible = (
            len(self.graph) in speculation.STATE_COUNT_RANGE and self.settings.alergia is None
        )
        speculation_context: AbstractContextManager[None] = nullcontext()
        if self.compiled and is_long_run and is_eligible:
            create_follower = partial(Learner, self.graph, self.settings, True)
            self._speculative_worker = (
                self._speculative_worker or speculation.SpeculativeTrialWorker(create_follower)
            )
            speculation_context = self._speculative_worker.run_concurrently(self.arrays)
        with speculation_context:
            self._call_with_heuristic(self.kernel.run_steps, last_step, self.work + work)

    def _call_with_heuristic(self, entry: Callable[..., None], *arguments: object) -> None:
        """Call `entry`, which runs trials, and re-raise any error of the heuristic's hooks."""
        hooks = self.settings.get_hooks()
        if hooks is None or not hooks.is_loaded:
            self._call_kernel(partial(entry, self.kernel_state, *arguments))
            return
        if self._hook_runner is None:
            # The hooks may have been untrusted, and so unknown, when the arrays were allocated.
            settings = build_kernel_settings(self.settings, len(self.graph), self.overrides)
            self.arrays = self.arrays._replace(settings=settings)
            vars(self).pop("memory_views", None)
            self._hook_runner = HookRunner(hooks, self.settings, self.graph, self.arrays)
        call = partial(entry, self.kernel_state, *arguments)
        self._hook_runner.run(partial(self._call_kernel, call), self.compiled)

    def try_candidates(self, firsts: NDArray[np.integer], second: int) -> tuple[Ints, Floats]:
        """Try merging `second` with each representative in `firsts`, and return rows and scores.

        Each row holds the outcome, the union count and the two conflicting states. Each score is a
        row of elements, padded with -inf.
        """
        results = np.zeros((len(firsts), 4), np.int32)
        scores = np.zeros((len(firsts), memory.MAX_SCORE_LENGTH))
        firsts, second = firsts.astype(np.uint32), self.find_representative(second)
        self._call_with_heuristic(self.kernel.try_candidates, firsts, second, results, scores)
        return results, scores

    def _apply_override(self, override: Override) -> None:
        start_position = self.position
        row = self._steps[start_position]
        row["blue"], row["red"], row["flags"] = override.blue, -1, 0
        row["score"] = row["runner_up"] = memory.NO_SCORE
        is_legal = True
        if override.red is not None:
            reds = self.arrays.states.reds[: self.red_count]
            results, scores = self.try_candidates(reds, override.blue)
            is_chosen, is_compatible = (
                reds == self.find_representative(override.red),
                results[:, 0] == 0,
            )
            if is_legal := bool((is_chosen & is_compatible).any()):
                score = scores[is_chosen][0]
                row["red"], row["score"] = override.red, score[0]
                other_scores = scores[is_compatible & ~is_chosen & self.settings.uses_scores]
                row["runner_up"] = other_scores[:, 0].max(initial=memory.NO_SCORE)
                if row["runner_up"] == score[0] and not (other_scores == score).all(axis=1).any():
                    row["flags"] = memory.UNTIED_STEP
        if is_legal:
            self._replay_log(start_position + 1)
        if self.position == start_position:
            raise InputError(f"the override of step {override.step:,} is not a legal step")

    def run(self, progress: Callable[["Learner"], object] | None = None) -> "Learner":
        """Take all remaining steps.

        Parameters
        ----------
        progress
            Called with the learner between batches. It may raise to cancel.

        Returns
        -------
        Learner
            This learner, finished.

        Raises
        ------
        InputError
            If an override is illegal, or the user's heuristic fails.
        """
        return self.seek(NO_STEP_LIMIT, progress)

    def seek(self, step: int, progress: Callable[["Learner"], object] | None = None) -> "Learner":
        """Move to the state after `step`. Logged steps are replayed without trials, in O(unions).

        Parameters
        ----------
        step
            The step number, or 0 for the start. A number past the end finishes the run.
        progress
            Called with the learner between batches. It may raise to cancel.

        Returns
        -------
        Learner
            This learner.

        Raises
        ------
        InputError
            If a logged step or an override is illegal, or the user's heuristic fails.
        """
        if step < self.position or not self.red_count:  # a reset can have been cancelled
            self._reset_arrays()
        start_position, known_step_count = self.position, min(step, len(self.log))
        if known_step_count > start_position:
            self._steps[start_position:known_step_count] = self.log[start_position:known_step_count]
            self.reserve_capacity(int(self.log["reds"][known_step_count - 1]))
        while self.position < known_step_count:
            merge_limit = int(self._counters[memory.MERGE_COUNT]) + REPLAY_BATCH_SIZE
            batch_end = int(np.searchsorted(self.log["merges"][:known_step_count], merge_limit))
            checkpoint()
            self._replay_log(batch_end := min(max(batch_end, self.position) + 1, known_step_count))
            if self.position < batch_end:
                raise InputError(f"step {self.position + 1:,} of the run is not a legal step")
            if progress and batch_end < known_step_count:
                progress(self)
        while self.position < step and not self.finished:
            self.advance(step)
            if progress:
                progress(self)
        return self

    def step(self, number: int) -> Step:
        """Return a logged step.

        Parameters
        ----------
        number
            The step number, from 1 to `len(log)`.

        Returns
        -------
        Step

        Raises
        ------
        IndexError
            If `number` is out of range.
        """
        return read_step(self.log, number, len(self.graph))

    def is_overridden(self, number: int) -> bool:
        """Return whether an override, rather than the heuristic, chose step `number`."""
        return any(o.step == number and o.kind != "forbid" for o in self.overrides)

    def find_representative(self, state: int | WordLike) -> int:
        """Return the union-find root of `state`."""
        return find_representative(self.memory_views.states, self.graph.resolve_state(state))

    def get_name(self, state: int | WordLike) -> int:
        return int(self.memory_views.states.name[self.find_representative(state)])

    def get_state(self, state: int | WordLike) -> LearnerState:
        states = self.memory_views.states
        representative = self.find_representative(state)
        flags = states.flags[representative]
        colour = flags & (memory.RED | memory.BLUE)
        return LearnerState(
            states.name[representative],
            Label(flags & memory.LABEL_MASK),
            bool(colour & memory.RED),
            colour == memory.BLUE,
            states.frequency[representative],
            states.stops[representative],
        )

    @cached_property
    def accepts_by_stops(self) -> bool:
        """Whether no trace has a label, so that the states where traces stop are accepting."""
        return not self.graph.sample.labels.any()

    def get_effective_label(self, state: int | WordLike) -> Label:
        """Return the label of `state`, or `Label.ACCEPTED` if it accepts by its stops."""
        learner_state = self.get_state(state)
        return (
            Label.ACCEPTED
            if self.accepts_by_stops and learner_state.stops > 0
            else learner_state.label
        )

    def find_promotion_step(self, red: int) -> int | None:
        """Return the number of the step that promoted `red`, or None for the root."""
        rank = self.memory_views.states.rank[self.find_representative(red)]
        return int(np.argmax(self.log["reds"] > rank)) + 1 if rank else None

    def get_edges(self, state: int | WordLike) -> list[tuple[int, int, float]]:
        """Return the action, target name and frequency of each edge of `state`, by action."""
        arcs = self.memory_views.arcs
        edges = []
        edge = arcs.link[arcs.head_offset + self.find_representative(state)]
        while edge:
            edges.append((arcs.action[edge], self.get_name(arcs.target[edge]), arcs.flow[edge]))
            edge = arcs.link[edge]
        return sorted(edges)

    def get_names(self, states: Ints | None = None) -> Ints:
        """Return the name of the merged state of each of `states` (default: all graph states)."""
        root = find_representatives(self.arrays.states, states)
        names: Ints = self.arrays.states.name[root].view(np.int32)
        return names

    def get_live_states(self) -> LiveStates:
        """Return the name and colour of every state that has not been merged away."""
        states = self.arrays.states
        roots = find_live_states(states)
        return LiveStates(states.name[roots].view(np.int32), states.flags[roots])

    def find_blue_roots(self) -> Ints:
        """Return the representative of each blue state."""
        colours = self.arrays.states.flags & (memory.RED | memory.BLUE)
        return np.flatnonzero(colours == memory.BLUE).astype(np.int32)

    def copy_partition(self) -> Partition:
        """Return the merged states at the current step, in 14 bytes a state."""
        states = self.arrays.states
        return Partition(
            states.parent.astype(np.int32),
            states.name.astype(np.int32),
            states.flags.astype(np.uint8),
            states.frequency.astype(np.float32),
            states.stops > 0 if self.accepts_by_stops else None,
            states.reds[: self.red_count].astype(np.int32),
        )

    def get_absorbing_union(self, state: int) -> UnionRecord | None:
        """Return the union that absorbed the graph state `state`, or None for a representative."""
        if self.memory_views.states.parent[state] == state:
            return None
        parent, union_index, kept_edge, dropped_edge = self.arrays.history[state, :4].tolist()
        return UnionRecord(parent, union_index, (kept_edge - 1, dropped_edge - 1))

    def get_union_indices(self, absorbed_states: NDArray[np.integer]) -> NDArray[np.integer]:
        """Return the index of the union that absorbed each of `absorbed_states`."""
        indices: NDArray[np.integer] = self.arrays.history[absorbed_states, memory.UNION_INDEX]
        return indices

    def find_next_union(self, state: int, start_index: int) -> int | None:
        """Return the first union index >= `start_index` that extends the class of `state`."""
        history = self.arrays.history
        is_absorbed = self.arrays.states.flags == memory.ABSORBED
        while is_absorbed[state] and history[state, memory.UNION_INDEX] < start_index:
            state = history[state, memory.MERGED_INTO]
        is_involved = history[:, memory.MERGED_INTO] == state
        is_involved[state] = True
        indices = history[is_absorbed & is_involved, memory.UNION_INDEX]
        indices = indices[indices >= start_index]
        return int(indices.min()) if len(indices) else None

    def compute_alergia_bound(self, first_frequency: float, second_frequency: float) -> float:
        """Return the Alergia test's bound for two states with the given frequencies."""
        scale = self.arrays.settings.alergia_scale
        return compute_alergia_bound(scale, first_frequency, second_frequency)

    def find_end_states(self, letters: Longs, offsets: Longs) -> Longs:
        """Return the representative that each word reaches by right edges, or -1.

        Word i is `letters[offsets[i]:offsets[i + 1]]`.
        """
        ends = np.zeros(len(offsets) - 1, np.int64)
        self.kernel.find_end_states(self.kernel_state, letters, offsets, ends)
        return ends

    def classify_traces(self, sample: Sample) -> Bools:
        """Return whether the current graph accepts each trace of `sample`, building no `Model`."""
        require_type("sample", sample, Sample)
        ends = self.find_end_states(sample.translate_letters(self.graph.alphabet), sample.offsets)
        states = self.arrays.states
        if self.accepts_by_stops:
            accepts = states.stops[ends] > 0
        else:
            accepts = states.flags[ends] & memory.LABEL_MASK == Label.ACCEPTED
        accepted: Bools = accepts & (ends >= 0)
        return accepted

    def model(self) -> Model:
        """Return a snapshot of the merged graph at the current step.

        Returns
        -------
        Model
            Independent of later steps.
        """
        return build_model(self.graph, self.settings, self.arrays)


def load_compiled_kernel() -> None:
    """Compile the kernel or load it from the cache, by running each entry point on a tiny graph."""
    if not kernel_choice.is_kernel_loaded():
        kernel = compiler.get_compiled_kernel()
        learner = Learner(build_graph(Sample.from_words(["abab"], ["b"])), compiled=False)
        learner.compiled = True
        learner.seek(1).seek(0).seek(1).try_candidates(np.zeros(1, np.uint32), 1)
        learner.classify_traces(learner.graph.sample)
        kernel.run_speculative_trials(learner.arrays, learner.arrays, np.ones(1, np.int64))
