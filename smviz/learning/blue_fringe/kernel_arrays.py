"""Allocation of the kernel's arrays for a word graph and its settings."""

from collections.abc import Sequence
from functools import cache
from math import log, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smviz.core.cancelling import checkpoint
from smviz.core.word_graph import WordGraph
from smviz.learning.blue_fringe.kernel import memory
from smviz.learning.blue_fringe.kernel.memory import (
    EdgeLists,
    FoldRecord,
    GraphArrays,
    HookArrays,
    KernelSettings,
    KernelState,
    LogColumns,
    RefutationIndex,
    StateArrays,
)
from smviz.learning.blue_fringe.log import Override, StepLog
from smviz.learning.blue_fringe.settings import Settings
from smviz.learning.blue_fringe.user_heuristic import UserHeuristic

Ids = NDArray[np.uint32]  # unsigned, so that compiled code omits the check for negative indices


def _allocate_ids(size: int) -> Ids:
    return np.zeros(size, np.uint32)


def _compute_evidence_bits(heuristic: object, label: int, path_labels: int) -> int:
    """Return a state's evidence bits. A union scores for each bit that its two states share."""
    if heuristic == "edsm" or isinstance(heuristic, UserHeuristic):  # the default of `score`
        return label
    if heuristic == "future":
        return label or (0 if path_labels == memory.LABEL_MASK else path_labels)
    return int(heuristic == "states-merged")


def build_kernel_settings(
    settings: Settings, state_count: int, overrides: Sequence[Override]
) -> KernelSettings:
    alergia, hooks = settings.alergia, settings.get_hooks()
    kinds = range(memory.KIND_MASK + 1)
    evidence = [
        _compute_evidence_bits(
            settings.heuristic, kind & memory.LABEL_MASK, kind >> memory.PATH_LABELS_SHIFT
        )
        for kind in kinds
    ]
    forbidden = [
        (override.step, override.blue, override.red)
        for override in overrides
        if override.kind == "forbid"
    ]
    return KernelSettings(
        evidence=np.array(evidence, np.uint8),
        uses_scores=settings.uses_scores,
        shortlex=settings.order == "rpni",
        all_blues=settings.compares_all_blues,
        prioritizes_by_merge=bool(hooks and hooks.prioritizes_by_merge),
        sink_count=settings.sink_count,
        alergia_scale=sqrt(log(2 / alergia.alpha) / 2) if alergia else 0.0,
        alergia_depth=-1
        if not alergia
        else state_count
        if alergia.depth is None
        else alergia.depth,
        alergia_stopping=bool(alergia and alergia.stopping),
        forbidden=np.array(forbidden or [(state_count + 1, 0, 0)], np.int32),
    )


@cache
def _build_path_trie(letter_count: int, action_count: int, limit: int) -> Ids:
    """Return the child table of a trie of the shortest action paths, with about `limit` nodes.

    Left and right actions nearly commute, so each path has its right actions first.
    """
    min_actions, child = [0], []
    for min_action in min_actions:
        if len(min_actions) >= limit:
            break
        child += [0] * min_action + list(
            range(len(min_actions), len(min_actions) + action_count - min_action)
        )
        min_actions += [
            0 if action < letter_count else letter_count
            for action in range(min_action, action_count)
        ]
    return np.array(child, np.uint32)


def _allocate_refutation_index(graph: WordGraph) -> RefutationIndex:
    """Allocate the refutation index. A finer index is worth its cost only for a large `graph`."""
    rank_bits, max_paths = (4, 600) if len(graph) > 100_000 and graph.action_count > 4 else (2, 320)
    limit = min(max_paths, len(graph) // 8, 100 + len(graph) // 80)
    child = _build_path_trie(len(graph.alphabet), graph.action_count, limit)
    path_count = int(child.max(initial=0)) + 1
    literal_count = path_count * (2 + 2 * rank_bits)
    return RefutationIndex(
        child,
        rank_bits,
        planes=np.zeros((literal_count, 0), np.uint32),
        excluded=_allocate_ids(len(graph) // 32 + 16),
        candidate_ranks=_allocate_ids(len(graph)),
        failed_unions=_allocate_ids(0),
        known_conflicts=_allocate_ids(len(graph)),
        visit_state=_allocate_ids(path_count + 1),
        visit_path=_allocate_ids(path_count + 1),
        blue_literals=_allocate_ids(literal_count),
        red_literals=_allocate_ids(literal_count),
    )


def get_graph_arrays(graph: WordGraph) -> GraphArrays:
    return GraphArrays(*graph.edges, graph.labels, graph.path_labels, graph.frequency, graph.stops)


def allocate_kernel_state(
    graph: WordGraph, settings: Settings, overrides: Sequence[Override], steps: StepLog
) -> KernelState:
    """Return zeroed arrays for `initialize_arrays`, with no capacity for red states.

    The kernel writes its log to `steps`.
    """
    state_count = len(graph)
    head_offset = len(graph.edges.source) + 1
    # Fields of one edge or state that are read together share a record, for a single cache miss.
    records = np.zeros((head_offset + state_count, 4), np.uint32)
    link, mark = records[:, 0], records[:, 1]
    action, target = records[:head_offset, 2:].T
    parent, flags = records[head_offset:, 2:].T
    counts = np.zeros((state_count, 3))
    history = counts.view(np.uint32)
    name, rank = history[:, 4:].T
    *queue, filled = np.zeros((8, max(head_offset, state_count) + 1), np.uint32)
    *unions, reds, tied_reds, deferred_blues = np.zeros((7, state_count), np.uint32)
    stack_top = _allocate_ids(memory.STACK_COUNT)
    written, old_link = np.zeros((2, len(link)), np.uint32)
    return KernelState(
        StateArrays(parent, flags, name, counts[:, 0], counts[:, 1], rank, reds),
        EdgeLists(
            link,
            head_offset,
            action,
            target,
            np.zeros(head_offset),
            _allocate_ids(0),
            graph.action_count,
        ),
        FoldRecord._make([*queue, stack_top, *unions, written, old_link, mark, filled]),
        history,
        _allocate_refutation_index(graph),
        build_kernel_settings(settings, state_count, overrides),
        fringe=np.zeros(2 << (state_count - 1).bit_length()),
        log=LogColumns._make(steps[column] for column in LogColumns._fields),
        counters=np.zeros(memory.COUNTER_COUNT, np.int64),
        tied_reds=tied_reds,
        deferred_blues=deferred_blues,
        differences=np.zeros(graph.action_count),
        hooks=_allocate_hook_arrays(settings, state_count, head_offset),
    )


def _allocate_hook_arrays(settings: Settings, state_count: int, edge_count: int) -> HookArrays:
    """Allocate the hook arrays. With hooks, `HookRunner` sets the minimum score."""
    has_hooks = settings.get_hooks() is not None
    row_count, flow_count = (state_count, edge_count) if has_hooks else (1, 1)
    min_score = None if has_hooks else settings.min_score
    return HookArrays(
        min_score=np.array([memory.NO_SCORE if min_score is None else min_score], np.float64),
        is_sink=np.zeros(state_count, np.uint8),
        scores=np.zeros((memory.SCORE_ROW_COUNT, memory.MAX_SCORE_LENGTH)),
        pairs=np.zeros((row_count, memory.PAIR_COLUMN_COUNT), np.int64),
        latest_union=_allocate_ids(row_count),
        label_flow=np.zeros(flow_count * memory.LABEL_COUNT),
        label_frequency=np.zeros(row_count * memory.LABEL_COUNT),
        label_stops=np.zeros(row_count * memory.LABEL_COUNT),
    )


def reserve_capacity(kernel_state: KernelState, red_count: int) -> KernelState:
    """Return `kernel_state` with edge rows and index bits for at least `red_count` red states."""
    arcs, index = kernel_state.arcs, kernel_state.red_index
    if red_count <= len(index.failed_unions):
        return kernel_state
    red_count = max(2 * red_count, 1000)
    arcs = arcs._replace(rows=_widen_array(arcs.rows, red_count * arcs.action_count))
    word_count = 16 * (red_count // 512 + 1 | 1)  # an odd stride in cache lines avoids aliasing
    index = index._replace(
        planes=_widen_array(index.planes, word_count),
        failed_unions=_widen_array(index.failed_unions, red_count),
    )
    return kernel_state._replace(arcs=arcs, red_index=index)


def _widen_array(old: Ids, width: int) -> Ids:
    new = np.zeros((*old.shape[:-1], width), np.uint32)
    new[..., : old.shape[-1]] = old
    return new


def to_memoryviews(value: Any) -> Any:
    """Return `value` with each nested array replaced by a memoryview, for the Python kernel."""
    if isinstance(value, tuple):
        return type(value)(*map(to_memoryviews, value))
    return value.data if isinstance(value, np.ndarray) else value


def find_live_states(states: StateArrays) -> NDArray[np.intp]:
    """Return the representative of each live state."""
    return np.flatnonzero(states.parent == np.arange(len(states.parent), dtype=np.uint32))


def list_edges(arcs: EdgeLists, roots: NDArray[np.intp]) -> tuple[NDArray[np.int32], Ids]:
    """Return the index in `roots` of the source, and the number, of each edge of `roots`."""
    source = np.arange(len(roots), dtype=np.int32)
    edge = arcs.link[arcs.head_offset + roots]
    chunks = [(source[:0], edge[:0])]
    while edge.any():  # traverses all the lists in parallel
        checkpoint()
        source, edge = source[edge > 0], edge[edge > 0]
        chunks.append((source, edge))
        edge = arcs.link[edge]
    source, edge = map(np.concatenate, zip(*chunks, strict=True))
    return source, edge


def find_representatives(states: StateArrays, members: NDArray[np.integer] | None) -> Ids:
    """Return the representative of each of `members`, or of every graph state if it is None."""
    root: Ids = states.parent if members is None else states.parent[members]
    while not np.array_equal(parents := states.parent[root], root):
        root = parents
    return root
