"""Highlights for a trial, the flow of a trace and the path of a word."""

from collections import defaultdict

import numpy as np

from smviz.core.alphabet import Alphabet
from smviz.core.arrays import Ints
from smviz.core.construction import build_graph
from smviz.core.word_graph import RIGHT, WordGraph
from smviz.drawing.figure import Connector, HighlightRole, Highlights
from smviz.drawing.sources import format_flow
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.blue_fringe.trial import Trial
from smviz.narration.sentences import MAX_CHAIN_LENGTH

MAX_CONNECTORS = 8  # per compatible trial
MAX_FLOW_TRACE_LENGTH = 300  # symbols; a longer trace has too many factors to display


def highlight_trial(
    highlights: Highlights, learner: Learner, trial: Trial, pair_index: int | None
) -> list[int]:
    """Add `trial` to `highlights` and return the states that must be visible.

    If `pair_index` is not None, highlight only the forcing chain that leads to that pair.
    """
    if len(trial) == 0:
        return []
    last = len(trial) - 1 if pair_index is None else pair_index
    is_conflict = trial.has_conflict and last == len(trial) - 1
    is_summary = pair_index is None and not is_conflict
    indices = (
        list(range(min(len(trial), MAX_CONNECTORS)))
        if is_summary
        else trial.get_forcing_chain(last)
    )
    indices[1:] = indices[1:][-MAX_CHAIN_LENGTH - 1 :]
    pairs = [trial.get_pair(index) for index in indices]
    for position, (index, pair) in enumerate(zip(indices, pairs, strict=True)):
        role: HighlightRole = "conflict" if is_conflict and index == last else "trial"
        text = "✕" if role == "conflict" else str(position + 1) if len(pairs) > 1 else "~"
        highlights.connectors.append(Connector(pair.first, pair.second, role, text))
        highlights.nodes.update({pair.first: role, pair.second: role})
        if index and not is_summary:
            edges = trial.edges[index]
            sources = learner.get_names(learner.graph.edges.source[edges]).tolist()
            highlights.arrows.update(dict.fromkeys(zip(sources, pair[:2], strict=True), "trial"))
    required_states = [state for pair in pairs[: 1 if is_summary else None] for state in pair[:2]]
    if is_conflict:
        conflicting: list[int] = learner.get_names(trial.joined[-1]).tolist()
        highlights.nodes.update(dict.fromkeys(conflicting, "conflict"))
        required_states += conflicting
    return required_states


def _sum_edge_flows(
    trace_graph: WordGraph, names: Ints, alphabet: Alphabet
) -> dict[tuple[int, int], float]:
    """Return the flows of `trace_graph` by merged source state and by action over `alphabet`."""
    edges = trace_graph.edges
    letters = alphabet.encode_word(trace_graph.alphabet.symbols)
    sources, actions = names[edges.source].tolist(), edges.action.tolist()
    flows: dict[tuple[int, int], float] = defaultdict(float)
    for source, action, flow in zip(sources, actions, edges.flow.tolist(), strict=True):
        side, letter = divmod(action, len(letters))
        flows[source, side * len(alphabet) + letters[letter]] += flow
    return flows


def highlight_flow(highlights: Highlights, learner: Learner, trace: int) -> list[int]:
    """Add the flow of `trace` (Algorithm 2) to `highlights`; return its prefixes' states."""
    graph, sample = learner.graph, learner.graph.sample
    if sample.lengths[trace] > MAX_FLOW_TRACE_LENGTH:
        return []
    trace_graph = build_graph(sample.select_traces(np.arange(len(sample)) == trace), graph.method)
    letters = graph.alphabet.encode_word(trace_graph.alphabet.symbols)
    states = [0]
    for parent, letter in zip(
        *(part[RIGHT, 1:].tolist() for part in (trace_graph.parent, trace_graph.letter)),
        strict=True,
    ):
        states.append(graph.edges.find_target(states[parent], letters[letter]))
    names = learner.get_names(np.array(states, np.int32))
    flow: dict[int, float] = defaultdict(float)
    for name, share in zip(names.tolist(), trace_graph.frequency.tolist(), strict=True):
        flow[name] += share
    highlights.badges.update({name: format_flow(share) for name, share in flow.items()})
    highlights.dim_unmarked = True
    for parents in trace_graph.parent:
        arrows = zip(names[parents[1:]].tolist(), names[1:].tolist(), strict=True)
        highlights.arrows.update(dict.fromkeys(arrows, "selected"))
    highlights.edge_flows = _sum_edge_flows(trace_graph, names, graph.alphabet)
    word = trace_graph.get_word(len(trace_graph) - 1)
    return [int(names[trace_graph.state(word[:end])]) for end in range(len(word) + 1)]
