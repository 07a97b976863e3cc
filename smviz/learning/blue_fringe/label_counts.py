"""The frequencies of a graph's states and edges, separately for the traces with each label."""

import numpy as np

from smviz.core.arrays import Floats
from smviz.core.construction import build_graph
from smviz.core.sample import Label
from smviz.core.word_graph import RIGHT, WordGraph
from smviz.learning.blue_fringe.kernel.memory import HAS_LABEL_COUNTS, LABEL_COUNT, KernelState
from smviz.learning.blue_fringe.kernel_arrays import (
    find_live_states,
    find_representatives,
    list_edges,
)


def fill_label_counts(graph: WordGraph, kernel_state: KernelState) -> None:
    """Fill the counts by label for the current step, after which the kernel maintains them."""
    arcs, hooks, edges = kernel_state.arcs, kernel_state.hooks, graph.edges
    roots = find_representatives(kernel_state.states, None).astype(np.int64)
    live_states = find_live_states(kernel_state.states)
    sources, live_edges = list_edges(arcs, live_states)
    keys = live_states[sources] * graph.action_count + arcs.action[live_edges]
    order = np.argsort(keys)
    graph_keys = roots[edges.source] * graph.action_count + edges.action
    merged_edges = live_edges[order[keys[order].searchsorted(graph_keys)]]
    sides = edges.action // max(len(graph.alphabet), 1)
    for label in Label:
        has_label = graph.sample.labels == label
        flow = _compute_flow(graph, label)
        frequency = flow.sum(axis=0)
        frequency[0] = has_label.sum()
        hooks.label_frequency[label::LABEL_COUNT] = np.bincount(roots, frequency, len(graph))
        hooks.label_stops[label::LABEL_COUNT] = np.bincount(
            roots[graph.trace_states[has_label]], minlength=len(graph)
        )
        hooks.label_flow[label::LABEL_COUNT] = np.bincount(
            merged_edges, flow[sides, edges.target], arcs.head_offset
        )
    kernel_state.counters[HAS_LABEL_COUNTS] = True


def _compute_flow(graph: WordGraph, label: Label) -> Floats:
    """Return the part of `graph.flow` from the traces with `label`."""
    has_label = graph.sample.labels == label
    if has_label.all():
        return graph.flow
    has_label &= graph.sample.lengths > 0  # the empty word takes no edge
    flow = np.zeros_like(graph.flow)
    if has_label.any():
        part = build_graph(graph.sample.select_traces(has_label), graph.method)
        # In shortlex order, the states are sorted by right parent and then by last letter.
        letter_count = len(graph.alphabet)
        keys = graph.parent[RIGHT].astype(np.int64) * letter_count + graph.letter[RIGHT]
        letters = part.alphabet.translate_letters(part.letter[RIGHT], graph.alphabet)
        states = np.zeros(len(part), np.int64)
        for level in map(slice, part.levels[1:-1], part.levels[2:]):
            parents = states[part.parent[RIGHT, level]]
            states[level] = keys.searchsorted(parents * letter_count + letters[level])
        flow[:, states] = part.flow
    return flow
