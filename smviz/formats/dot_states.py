"""Finds the states of a DOT drawing, and which of them are initial and accepting."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from smviz.formats.dot_graph import ANONYMOUS_NODE, DotEdge, DotGraph, DotNode, render_label
from smviz.formats.parsed_automaton import ParsedAutomaton, format_states
from smviz.formats.text import quote_excerpt

_START_WORD = re.compile(r"(?i)[\W_]*(?:start|init(?:ial)?|begin|entry)(?:[ _]?state)?[\W_\d]*")
_START_ARROW = re.compile(r"\s*(?:→|->|>)\s*\w")
_ZERO_NAME = re.compile(r"\D*0")
_BORDERLESS_SHAPES = ("point", "none", "plain", "plaintext")
_DOUBLE_SHAPES = ("doublecircle", "doubleoctagon", "tripleoctagon")


class StateGraph(NamedTuple):
    graph: DotGraph
    """The states and transitions, without marker nodes and their arrows."""
    start_arrows: list[DotEdge]
    accepting_states: list[str]
    notices: list[str]


def _has_flag(node: DotNode, *keys: str) -> bool:
    return any(node.attributes.get(key, "").lower() in ("true", "1", "yes") for key in keys)


def _is_accepting(node: DotNode) -> bool:
    if re.fullmatch("[2-9]", node.attributes.get("peripheries", "")):
        return True
    return node.shape in _DOUBLE_SHAPES or _has_flag(node, "accepting", "final", "is_final")


def _is_hidden(node: DotNode) -> bool:
    return (
        node.shape in _BORDERLESS_SHAPES
        or "invis" in node.style
        or node.attributes.get("color") in ("white", "transparent", "none")
        or node.attributes.get("peripheries") == "0"
    )


def _get_text(item: DotNode | DotEdge) -> str:
    return render_label(item.label).strip()


def _get_directed_edges(graph: DotGraph) -> list[DotEdge]:
    """Return the visible edges, each in the direction in which it is drawn."""
    edges = []
    for edge in graph.edges:
        direction = edge.attributes.get("dir", "forward")
        if "invis" in edge.style:
            continue
        if direction == "back":
            edge = DotEdge(edge.target, edge.source, edge.attributes)
        elif direction != "forward":
            cause = f"{edge} has dir={direction}; write one edge for each direction"
            raise graph.make_error(cause, edge)
        edges.append(edge)
    return edges


def extract_states(graph: DotGraph) -> StateGraph:
    """Separate the states from the nodes that only anchor a start arrow or an exit arrow."""
    edges = _get_directed_edges(graph)
    outgoing, incoming = defaultdict(list), defaultdict(list)
    for edge in edges:
        outgoing[edge.source].append(edge)
        incoming[edge.target].append(edge)
    accepting = [node.name for node in graph.nodes if _is_accepting(node)]
    candidates = [node for node in graph.nodes if not _is_accepting(node)]
    hidden = {node.name for node in candidates if _is_hidden(node)}
    sources = [node for node in candidates if outgoing[node.name] and not incoming[node.name]]

    def is_start_arrow(edge: DotEdge) -> bool:
        if not (text := _get_text(edge)):
            return True
        is_caption = len(text) > 1 and text.isalpha() and edge.target not in hidden
        return edge.source in hidden and bool(is_caption or _START_WORD.fullmatch(text))

    sources = [node for node in sources if all(map(is_start_arrow, outgoing[node.name]))]
    anchors = {
        node.name
        for node in sources
        if node.name in hidden or node.name == ANONYMOUS_NODE or _has_start_caption(node)
    }
    if not anchors and len(sources) == 1:  # beside a real marker, it is a state that lacks a label
        anchors = {sources[0].name}
    start_arrows = [edge for edge in edges if edge.source in anchors]
    notices = [
        f"{quote_excerpt(edge.label)} is read as the caption of the start arrow, not as a symbol."
        for edge in start_arrows
        if _get_text(edge) and not _START_WORD.fullmatch(_get_text(edge))
    ]
    for name in hidden:
        arrows = incoming[name]
        if not outgoing[name] and not any(_get_text(e) or e.source in anchors for e in arrows):
            anchors.add(name)
            accepting += [edge.source for edge in arrows]
    is_single_node = len(graph.nodes) == 1
    nodes = [
        node
        for node in graph.nodes
        if node.name not in anchors
        and (outgoing[node.name] or incoming[node.name] or _is_accepting(node) or is_single_node)
    ]
    transitions = [edge for edge in edges if anchors.isdisjoint(edge[:2])]
    if not nodes:
        raise graph.make_error("the graph has no states")
    return StateGraph(
        replace(graph, nodes=nodes, edges=transitions), start_arrows, accepting, notices
    )


def set_start_states(parsed: ParsedAutomaton, states: StateGraph) -> None:
    """Set the start from arrows, else from marked nodes, else from the only possible root."""
    graph = states.graph
    if states.start_arrows:
        _check_one_automaton(states)
        parsed.start_states = list(dict.fromkeys(edge.target for edge in states.start_arrows))
        marker: DotNode | DotEdge = states.start_arrows[0]
    elif marked_nodes := _find_marked_nodes(graph):
        parsed.start_states = [node.name for node in marked_nodes]
        marker = marked_nodes[0]
    elif (root := parsed.find_unique_root()) and not _has_other_zero_state(parsed, root):
        parsed.start_states = [root]
        parsed.start_notice = (
            f"No start state is marked. {quote_excerpt(root)} is read as the start, "
            "because it is the only state that reaches all others."
        )
        marker = next(node for node in graph.nodes if node.name == root)
    else:
        cause = "no state is marked as the start with an arrow such as “start -> q0”"
        parsed.mark_start_ambiguous(cause, graph.find_line())
        return
    names = format_states(parsed.start_states)
    is_doubtful = parsed.accepting_states and graph.name != "smviz"
    if is_doubtful and not parsed.has_reachable_accepting_state():
        cause = f"no accepting state is reachable from the start {names}"
        parsed.mark_start_ambiguous(cause, graph.find_line(marker))
    elif len(parsed.start_states) > 1:
        parsed.start_notice = f"The automaton has several start states: {names}."


def _has_other_zero_state(parsed: ParsedAutomaton, root: str) -> bool:
    """Return whether a name such as q0 contradicts `root`, which may be an unreachable state."""
    names = [name for name in parsed.state_names if _ZERO_NAME.fullmatch(name)]
    return bool(names) and root not in names


def _find_marked_nodes(graph: DotGraph) -> list[DotNode]:
    """Return the nodes with the most explicit kind of start mark that occurs."""
    flagged = [node for node in graph.nodes if _has_flag(node, "initial", "start", "is_start")]
    captioned = [node for node in graph.nodes if _has_start_caption(node)]
    triangles = [node for node in graph.nodes if "triangle" in node.shape]  # GAP
    bold = [node for node in graph.nodes if "bold" in node.style]  # OpenFst
    if len(triangles) == len(graph.nodes) > 1:
        triangles = []
    unique_marks = (nodes for nodes in (bold, captioned) if len(nodes) == 1)
    return flagged or triangles or next(unique_marks, [])


def _has_start_caption(node: DotNode) -> bool:
    texts = [*(_get_text(node) or node.name).split("\n"), node.attributes.get("xlabel", "")]
    return any(_START_WORD.fullmatch(text) or _START_ARROW.match(text) for text in texts)


def _check_one_automaton(states: StateGraph) -> None:
    """Raise `InputError` if start arrows point into different clusters."""
    arrows = [
        next((edge for edge in states.start_arrows if edge.target in cluster), None)
        for cluster in map(set, states.graph.clusters)
    ]
    if len(present := [edge for edge in arrows if edge]) > 1:
        raise states.graph.make_error(
            "several clusters have a start state, so the file has several automata; keep one",
            present[1],
        )
