"""Conversion of the kernel's arrays to a `Model`."""

import numpy as np

from smviz.core.word_graph import Edges, WordGraph
from smviz.learning.blue_fringe.kernel.memory import LABEL_MASK, KernelState
from smviz.learning.blue_fringe.kernel_arrays import (
    find_live_states,
    find_representatives,
    list_edges,
)
from smviz.learning.blue_fringe.settings import Settings
from smviz.learning.model import Model


def build_model(graph: WordGraph, settings: Settings, kernel_state: KernelState) -> Model:
    """Return a model of the live states of `kernel_state` and their edges."""
    states, arcs = kernel_state.states, kernel_state.arcs
    live = find_live_states(states)
    live = live[np.argsort(states.name[live], kind="stable")]
    model_index = np.zeros(len(graph), np.int32)
    model_index[live] = np.arange(len(live))
    source, edge = list_edges(arcs, live)
    order = np.lexsort((arcs.action[edge], source))
    source, edge = source[order], edge[order]
    target = model_index[find_representatives(states, arcs.target[edge])]
    return Model(
        graph.alphabet,
        graph.method,
        settings,
        *graph.get_words(states.name[live].astype(np.int64)),
        (states.flags[live] & LABEL_MASK).astype(np.uint8),
        states.frequency[live],
        states.stops[live],
        Edges(source, arcs.action[edge].astype(np.int32), target, arcs.flow[edge]),
    )
