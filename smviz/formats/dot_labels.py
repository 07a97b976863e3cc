"""Converts the edge labels of a DOT drawing to symbols, by the conventions of its producer."""

import re
import unicodedata
from collections import Counter

from smviz.algebra.nfa import Arc
from smviz.core.errors import InputError
from smviz.formats.dot_graph import DotEdge, DotGraph, render_label
from smviz.formats.fst_labels import WEIGHT, decode_labels
from smviz.formats.text import quote_excerpt

LITERAL_ATTRIBUTE = "literal"
"""`literal=true` on an edge makes its drawn label exactly one symbol."""

_SPELLING = r"‹(?:[^›]|››)*›|[^\s‹]\S*"
_RIGHT_ACTION = re.compile(rf"·({_SPELLING})(?:, |\Z)")
_LEFT_ACTION = re.compile(rf"({_SPELLING})·(?:, |\Z)")

_EPSILON = frozenset(["ε", "ɛ", "є", "λ", "eps", "epsilon", "varepsilon", "lambda", "@0@"])
_ESCAPED_EPSILON = re.compile(r"\$?\\+(?:(?:var)?epsilon|lambda|u03[bB][5bB])\b\$?")
_POSSIBLE_EPSILON = frozenset("eE$#_&-")
_FONT_TAG = re.compile(r"(?i)</?(?:i|b|u|font)\b[^<>]*>")
_SEPARATOR = re.compile(r"\s*(?:,(?![^(]*\))|\n)\s*")
_IDENTITY_PAIR = re.compile(rf"(.+):\1(?:/(?:{WEIGHT.pattern}))?")
_OMEGA_ACCEPTANCE = re.compile(r"B(?:ü|&uuml;|u)chi|\b(?:Inf|Fin)\(|\[all\]")
_NON_SYMBOLS = {
    "a stack operation of a pushdown automaton": r" / (?:push|pop)?\(|\S\s*(?:→|->)\s*\S",
    "markup": r"</|/>|^\$.+\$$|^·.",
    "an output or a weight, as in a Mealy machine or a transducer": r"\w(?:/|\s*/\s+|\s*:\s*)\S",
    "a formula": r"^\(*[!~¬]\s*[\w(]|[\w)]\s*(?:&&?|\|\|?|[∧∨∪])\s*[\w(!~¬]|\s(?:and|or)\s|^not\s",
    "a range or a set": (
        r"^\[.|^\{.|.[\]}]$|^\^\w|\.\.|…|^'?\w'?\s*[-–]\s*'?\w'?$|^(?:\w-\w)+$|^\w(?:[\s;]+\w)+$"
    ),
    "a regular expression": r"[\w)]\*|^\w\+$|\w\s*\+\s*\w|^\\[dwsDWS]\+?$",
    "a wildcard": r"Σ|∑|^@_\w+_@$|(?i:^(?:any|anything|others?|otherwise|else)$)",
}
_NON_SYMBOL_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _NON_SYMBOLS.items()}
_LITERAL_HINT = f"or set {LITERAL_ATTRIBUTE}=true on the edge if the label is one symbol"


def parse_cayley_arcs(graph: DotGraph) -> list[Arc] | None:
    """Return the right edges if all labels are `·a, ·b` or dashed `a·, b·`, else None."""
    arcs: list[Arc] = []
    for edge in graph.edges:
        label = render_label(edge.label)
        pattern = _LEFT_ACTION if edge.style == "dashed" else _RIGHT_ACTION
        if not label or pattern.sub("", label) or _is_literal(edge):
            return None
        for spelling in pattern.findall(label) if pattern is _RIGHT_ACTION else ():
            symbol = spelling[1:-1].replace("››", "›") if spelling.startswith("‹") else spelling
            arcs.append((edge.source, symbol, edge.target))
    return arcs


def parse_aalpy_arcs(graph: DotGraph, has_accepting_states: bool) -> list[Arc]:
    """Return one arc for each edge. AALpy writes a symbol without escapes."""
    arcs: list[Arc] = []
    has_outputs = all(re.search(".[/:].", edge.label) for edge in graph.edges)
    for edge in graph.edges:
        symbol: str | None = _get_label(graph, edge)
        if _is_literal(edge):
            symbol = render_label(edge.label)
        elif re.search(r" / (?:push|pop)?\(", edge.label):
            raise graph.make_error("this is a pushdown automaton, not a finite acceptor", edge)
        elif has_outputs and not has_accepting_states:
            raise graph.make_error(
                f"edges such as {quote_excerpt(edge.label)} have an output or a weight, "
                "so this is a "
                "Mealy machine, a transducer or a stochastic model, not an acceptor",
                edge,
            )
        elif len(text := render_label(edge.label)) == 1 and text != "λ" and is_epsilon(text):
            symbol = None
        arcs.append((edge.source, symbol, edge.target))
    return arcs


def parse_fst_arcs(graph: DotGraph) -> tuple[list[Arc], list[str]]:
    """Return the arcs and notices of `fstdraw`'s `input[:output][/weight]`."""
    edges = []
    notices = []
    for edge in graph.edges:
        label, _, weight = _get_label(graph, edge).rpartition("/")
        if not label or not WEIGHT.fullmatch(weight):
            edges.append((edge, edge.label))
        elif not weight.lower().startswith("inf"):
            edges.append((edge, label))
            notices = ["Weights are ignored."]
    if all(":" in label[1:-1] for _, label in edges):
        for edge, label in edges:
            if label != f"{label[: len(label) // 2]}:{label[: len(label) // 2]}":
                raise graph.make_error(
                    f"the input and output of {quote_excerpt(label)} differ, "
                    "so this is a transducer, "
                    "not an acceptor; project it to one side with fstproject",
                    edge,
                )
        edges = [(edge, label[: len(label) // 2]) for edge, label in edges]
    edges_by_label = {label: edge for edge, label in reversed(edges)}
    symbols, label_notices = decode_labels(
        edges_by_label, None, lambda label: graph.find_line(edges_by_label[label])
    )
    arcs: list[Arc] = [(edge.source, symbols[label], edge.target) for edge, label in edges]
    return arcs, notices + label_notices


def parse_listed_arcs(graph: DotGraph) -> tuple[list[Arc], list[str]]:
    """Return the arcs and notices of labels that list symbols, separated by commas or lines."""
    if graph.name == "MONA_DFA" or _OMEGA_ACCEPTANCE.search(graph.label):
        edge = graph.edges[0] if graph.edges else None
        raise graph.make_error(
            "MONA and Spot label edges with formulas over propositions, not with symbols; "
            "write an automaton on finite words with one symbol for each valuation",
            edge,
        )
    labels = {edge.label for edge in graph.edges}
    symbols_by_label: dict[str, list[str | None]] = {}
    arcs: list[Arc] = []
    for edge in graph.edges:
        if _is_literal(edge):
            arcs.append((edge.source, render_label(_get_label(graph, edge)), edge.target))
            continue
        if edge.label not in symbols_by_label:
            symbols_by_label[edge.label] = _split_symbols(graph, edge)
        if edge.label == "true" and "false" not in labels:
            raise _make_label_error(graph, edge, "a formula")
        arcs += [(edge.source, symbol, edge.target) for symbol in symbols_by_label[edge.label]]
    branch_counts = Counter(arc[:2] for arc in set(arcs) if arc[1] in _POSSIBLE_EPSILON)
    suspects = sorted({str(symbol) for (_, symbol), count in branch_counts.items() if count > 1})
    return arcs, [
        f"{quote_excerpt(s)} is read as a symbol. If it means ε, write ε." for s in suspects
    ]


def is_epsilon(symbol: str) -> bool:
    """Return whether `symbol` spells ε, in any letter case and with or without `<>`."""
    return unicodedata.normalize("NFKC", symbol).lower().strip("<>") in _EPSILON


def _is_literal(edge: DotEdge) -> bool:
    return edge.attributes.get(LITERAL_ATTRIBUTE) == "true"


def _get_label(graph: DotGraph, edge: DotEdge) -> str:
    if not edge.label:
        raise graph.make_error(f"{edge} has no label; write its symbol, or ε", edge)
    return edge.label


def _split_symbols(graph: DotGraph, edge: DotEdge) -> list[str | None]:
    label = edge.label
    if "</" in label:
        label = _FONT_TAG.sub("", label)
    label = render_label(_ESCAPED_EPSILON.sub("ε", re.sub(r"(?i)<br\s*/>", "\n", label))).strip()
    if not label:
        raise graph.make_error(f"{edge} has no label; write its symbol, or ε", edge)
    parts = _SEPARATOR.split(re.sub(r"(?<=\S),\s*\n", "\n", label))
    if not all(parts):  # a comma is a symbol, or the list is malformed
        if label != ",":
            raise _make_label_error(graph, edge, "a list with an empty item")
        parts = [label]
    symbols: list[str | None] = []
    for part in parts:
        if match := _IDENTITY_PAIR.fullmatch(part) or re.fullmatch(r"'(.)'", part):
            part = match[1]
        if is_epsilon(part):
            symbols.append(None)
            continue
        for kind, pattern in _NON_SYMBOL_PATTERNS.items():
            if pattern.search(part):
                raise _make_label_error(graph, edge, kind)
        symbols.append(part)
    return symbols


def _make_label_error(graph: DotGraph, edge: DotEdge, kind: str) -> InputError:
    return graph.make_error(
        f"the label {quote_excerpt(edge.label)} of {edge} looks like {kind}; "
        f"list plain symbols with commas, {_LITERAL_HINT}",
        edge,
    )
