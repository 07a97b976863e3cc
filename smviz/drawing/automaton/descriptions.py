"""The text that accompanies a DFA's drawing: its summary, its notes and its tooltips."""

import numpy as np

from smviz.core.sentence import format_count
from smviz.drawing.automaton.diagram import (
    MAX_DRAWN_EDGE_COUNT,
    AutomatonDiagram,
    format_percentage,
)
from smviz.drawing.automaton.graph import NO_STATE, AutomatonGraph
from smviz.drawing.text import elide_text

MAX_LISTED_SYMBOL_COUNT = 12


def summarize_graph(graph: AutomatonGraph) -> str:
    transitions = format_count(int(np.count_nonzero(graph.table != NO_STATE)), "transition")
    suffix = "; a missing one rejects" if (graph.table == NO_STATE).any() else ""
    return f"{format_count(len(graph), 'state')}, {transitions}{suffix}"


def describe_omissions(diagram: AutomatonDiagram) -> str:
    """Return sentences on what is not drawn, or "" if everything is."""
    sentences = [_describe_filter(diagram)]
    if np.count_nonzero(~diagram.is_major_edge) > MAX_DRAWN_EDGE_COUNT:
        sentences.append(f"At most {MAX_DRAWN_EDGE_COUNT:,} faint edges are drawn at once.")
    return " ".join(sentences).strip()


def _describe_filter(diagram: AutomatonDiagram) -> str:
    graph = diagram.graph
    is_hidden = (graph.table != NO_STATE) & ~diagram.transition_mask
    if not is_hidden.any():
        return ""
    states = format_count(len(graph) - len(diagram.states), "state")
    sentence = f"Hidden: {states} and {format_count(int(is_hidden.sum()), 'transition')}"
    if graph.counts is not None and graph.counts.any():
        share = format_percentage(graph.counts[is_hidden].sum(), graph.counts.sum())
        sentence += f", with {share} of all traversals"
    return sentence + "."


def describe_state(diagram: AutomatonDiagram, state: int) -> str:
    graph = diagram.graph
    kind = (
        "accepting" if graph.accepting[state] else "sink" if graph.is_sink[state] else "rejecting"
    )
    lines = [
        elide_text(graph.alphabet.spell(graph.get_name(state)), 1000),
        f"State q{state}: {'start, ' if state == 0 else ''}{kind}",
    ]
    if graph.stops is not None:
        visits, stops = graph.visits[state], graph.stops[state]
        lines.append(f"Visits: {visits:,.0f}")
        lines.append(f"Stops: {stops:,.0f} ({format_percentage(stops, visits)})")
    return "\n".join(lines)


def describe_edge(diagram: AutomatonDiagram, edge: int) -> str:
    graph, letters = diagram.graph, diagram.get_letters(edge)
    source, target = diagram.sources.item(edge), diagram.targets.item(edge)
    lines = [f"{diagram.get_state_label(source)} → {diagram.get_state_label(target)}"]
    if len(letters) > MAX_LISTED_SYMBOL_COUNT:
        lines.append(diagram.aliases.format_letters(letters, 300))
    else:
        lines.append(", ".join(elide_text(graph.alphabet.symbols[a], 80) for a in letters))
    if diagram.has_counts:
        count, visits = diagram.counts[edge], graph.visits[source]
        lines.append(f"{count:,.0f} of {visits:,.0f} visits ({format_percentage(count, visits)})")
    return "\n".join(lines)
