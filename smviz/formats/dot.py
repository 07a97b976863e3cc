"""Writes DOT: a complete DFA for AALpy, or a drawing of the right and left edges."""

import re
from collections import defaultdict
from collections.abc import Iterable

from smviz.core.cancelling import iter_with_checkpoints
from smviz.core.errors import InputError
from smviz.core.sample import Label
from smviz.formats.dot_automaton import AALPY_START_NODE
from smviz.formats.dot_labels import LITERAL_ATTRIBUTE, is_epsilon
from smviz.formats.export_graph import ExportGraph
from smviz.narration.sentences import format_action

_DRAWING_SHAPES = {
    Label.UNLABELLED: "shape=ellipse",
    Label.ACCEPTED: "shape=ellipse, peripheries=2",
    Label.REJECTED: "shape=box",
}
_DFA_SHAPES = _DRAWING_SHAPES | {Label.ACCEPTED: "shape=doublecircle"}
_SINK_STYLE = "color=gray, fontcolor=gray"
# Graphviz resolves entities. AALpy ends a label at any quotation mark, strips braces around it,
# and classifies each line by searching it for "__start0", "->" and "doublecircle".
_UNSAFE_IN_EDGE = re.compile(r'["\x00-\x1f\ufeff]|&(?=#?\w*;)|_(?=_start0)|^\{(?=.*\}$)')
_UNSAFE_IN_NODE = re.compile(rf"{_UNSAFE_IN_EDGE.pattern}|(?<=-)>|d(?=oublecircle)")


def _escape_label(text: str, unsafe: re.Pattern[str] = _UNSAFE_IN_EDGE) -> str:
    return unsafe.sub(lambda match: f"&#{ord(match[0])};", text.replace("\\", "\\\\"))


def escape_node_label(name: str) -> str:
    return _escape_label(name, _UNSAFE_IN_NODE)


def format_dot_graph(name: str, statements: Iterable[str]) -> str:
    return f"digraph {name} {{\n" + "".join(f"  {line};\n" for line in statements) + "}\n"


def format_symbol_attributes(symbol: str) -> str:
    """Return the attributes of an edge. `literal` marks a label that could read back otherwise."""
    if not symbol:
        raise InputError("a .dot label cannot hold the empty symbol; save as .gv or .json")
    label = _escape_label(symbol)
    if label == symbol and not is_epsilon(symbol) and not re.search("[/:·]", symbol):
        return f'label="{label}"'
    return f'label="{label}", {LITERAL_ATTRIBUTE}=true'


def format_dfa_dot(graph: ExportGraph) -> str:
    """Return the right edges, one on each line. AALpy needs a sink for the missing ones."""
    symbol_attributes = list(map(format_symbol_attributes, graph.alphabet.symbols))
    table = graph.build_right_table()
    lines = ["rankdir=LR"]
    for state, label in iter_with_checkpoints(enumerate(graph.labels.tolist())):
        name = escape_node_label(graph.get_name(state))
        lines.append(f's{state} [label="{name}", {_DFA_SHAPES[label]}]')
    if (table < 0).any():
        lines.append(f'sink [label="(sink)", shape=box, {_SINK_STYLE}]')
        lines += [f"sink -> sink [{text}, {_SINK_STYLE}]" for text in symbol_attributes]
    for state, row in iter_with_checkpoints(enumerate(table)):
        for text, target in zip(symbol_attributes, row.tolist(), strict=True):
            if target < 0:
                lines.append(f"s{state} -> sink [{text}, {_SINK_STYLE}]")
            else:
                lines.append(f"s{state} -> s{target} [{text}]")
    lines += [f'{AALPY_START_NODE} [label="", shape=none]', f"{AALPY_START_NODE} -> s0"]
    return format_dot_graph("smviz", lines)


def format_drawing_dot(graph: ExportGraph) -> str:
    """Return all edges. Left edges are dashed, and parallel edges share an arrow."""
    lines = ["rankdir=LR", 'start [shape=point, label=""]', "start -> 0"]
    for state, label in iter_with_checkpoints(enumerate(graph.labels.tolist())):
        name = _escape_label(graph.get_name(state))
        lines.append(f'{state} [label="{name}", {_DRAWING_SHAPES[label]}]')
    arrows = defaultdict(list)
    for source, action, target in graph.iter_edges():
        style = "solid" if action < len(graph.alphabet) else "dashed"
        arrows[source, target, style].append(format_action(graph.alphabet, action))
    for (source, target, style), actions in iter_with_checkpoints(arrows.items()):
        text = _escape_label(", ".join(actions))
        lines.append(f'{source} -> {target} [label="{text}", style={style}]')
    return format_dot_graph("model", lines)
