"""Reads a DOT drawing as an acceptor: smviz's, AALpy's, FlexFringe's, OpenFst's or a course's."""

import re
from collections.abc import Hashable

from smviz.core.sample import Label
from smviz.formats import dot_labels, flexfringe
from smviz.formats.dot_graph import DotGraph, DotNode, parse_graph, render_label
from smviz.formats.dot_states import StateGraph, extract_states, set_start_states
from smviz.formats.labels import LABELS, normalize_label
from smviz.formats.parsed_automaton import ParsedAutomaton
from smviz.formats.text import quote_excerpt

AALPY_START_NODE = "__start0"
_POSITION = re.compile(r"(-?[0-9]{1,6}(?:\.[0-9]*)?),(-?[0-9]{1,6}(?:\.[0-9]*)?)!?")
_MIN_EXTENT = 50


def parse_dot(lines: list[str]) -> ParsedAutomaton:
    """Parse the one automaton in `lines`."""
    states = extract_states(parse_graph("\n".join(lines)))
    if flexfringe.is_flexfringe_dot(lines, states.graph):
        parsed = flexfringe.parse_dot(states.graph)
    else:
        parsed = _parse_states(states)
    set_start_states(parsed, states)
    return parsed


def _parse_states(states: StateGraph) -> ParsedAutomaton:
    """Return the automaton without its start states."""
    graph = states.graph
    accepting = states.accepting_states
    notices: list[str] = []
    if (arcs := dot_labels.parse_cayley_arcs(graph)) is not None:
        pass  # smviz's own drawing, which may accept nothing
    elif any(edge.source == AALPY_START_NODE for edge in states.start_arrows):
        arcs = dot_labels.parse_aalpy_arcs(graph, bool(accepting))
        accepting = accepting or _find_moore_accepting(graph, allow_none=_is_plain_dfa(graph))
    elif _is_fstdraw_output(graph):
        arcs, notices = dot_labels.parse_fst_arcs(graph)
    else:
        arcs, notices = dot_labels.parse_listed_arcs(graph)
        accepting = accepting or _find_moore_accepting(graph, allow_none=False)
    names = [node.name for node in graph.nodes]
    parsed = ParsedAutomaton(arcs, names, [], accepting, notices=states.notices + notices)
    labels = [render_label(node.label) for node in graph.nodes]
    if len(set(labels)) == len(labels) and all(label and label.isprintable() for label in labels):
        parsed.display_names = dict(zip(names, labels, strict=True))
    parsed.positions = _read_positions(graph)
    return parsed


def _read_positions(graph: DotGraph) -> dict[Hashable, complex]:
    """Return the `pos` attributes if all nodes have one in points, rather than in inches."""
    positions: dict[Hashable, complex] = {}
    for node in graph.nodes:
        if not (match := _POSITION.fullmatch(node.attributes.get("pos", ""))):
            return {}
        positions[node.name] = complex(float(match[1]), 0 - float(match[2]))
    extent = max(map(abs, positions.values()), default=0)
    return positions if extent >= _MIN_EXTENT else {}


def _is_fstdraw_output(graph: DotGraph) -> bool:
    return graph.name == "FST" and all(node.style in ("bold", "solid") for node in graph.nodes)


def _is_plain_dfa(graph: DotGraph) -> bool:
    """Return whether node labels are only names, so that no accepting state can be overlooked."""
    is_own_export = graph.name == "smviz"
    return is_own_export or all(node.label == node.name for node in graph.nodes)


def _find_moore_accepting(graph: DotGraph, allow_none: bool) -> list[str]:
    """Return the states whose `name|output` label accepts, in a graph without double outlines."""
    if allow_none:
        return []
    if not all("|" in node.label for node in graph.nodes):
        raise graph.make_error(
            "no state is marked as accepting with shape=doublecircle or peripheries=2"
        )
    return [node.name for node in graph.nodes if _parse_output(graph, node) == Label.ACCEPTED]


def _parse_output(graph: DotGraph, node: DotNode) -> Label:
    output = node.label.partition("|")[2].strip(" {}")
    if (label := LABELS.get(normalize_label(output))) is None:
        raise graph.make_error(
            f"state {quote_excerpt(node.name)} has the output {quote_excerpt(output)}; "
            "a Moore machine is an "
            "acceptor only if its outputs are verdicts such as True and False",
            node,
        )
    return label
