"""Fills the zeroed arrays of a `KernelState` from a word graph.

Afterwards every state is its own representative and is white. Edges are prepended to their lists
in reverse order, so each list is sorted by action. States and edges occupy disjoint array elements,
so two threads can fill them concurrently.
"""

from smviz.learning.blue_fringe.kernel.commit import compute_flags
from smviz.learning.blue_fringe.kernel.memory import (
    HALT_FLAG,
    PATH_LABELS_SHIFT,
    GraphArrays,
    KernelState,
)
from smviz.learning.jit.intrinsics import atomic_load


def initialize_arrays(kernel_state: KernelState, graph: GraphArrays, fills_states: bool) -> None:
    """Copy the states of `graph` if `fills_states` is true, and otherwise its edges.

    Return early, leaving the arrays incomplete, if `HALT_FLAG` is set.
    """
    states, arcs = kernel_state.states, kernel_state.arcs
    for state in range(len(graph.labels) if fills_states else 0):
        if state & 0xFFF == 0xFFF and atomic_load(kernel_state.counters, HALT_FLAG):
            return
        states.parent[state] = states.name[state] = state
        states.frequency[state], states.stops[state] = graph.frequency[state], graph.stops[state]
        kind = graph.labels[state] | graph.path_labels[state] << PATH_LABELS_SHIFT
        states.flags[state] = compute_flags(kernel_state, kind, graph.frequency[state])
    for edge in range(0 if fills_states else len(graph.source), 0, -1):
        if edge & 0xFFF == 0 and atomic_load(kernel_state.counters, HALT_FLAG):
            return
        head = arcs.head_offset + graph.source[edge - 1]
        arcs.link[edge] = arcs.link[head]
        arcs.link[head] = edge
        arcs.action[edge], arcs.target[edge] = graph.action[edge - 1], graph.target[edge - 1]
        arcs.flow[edge] = graph.flow[edge - 1]
