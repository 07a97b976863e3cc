"""Parses DOT in a child process, because Graphviz reports errors only on standard error."""

import json
import sys
from typing import Any

# Requested by name, because pygraphviz omits inherited defaults when it lists attributes.
_NODE_KEYS = (
    *("label", "xlabel", "shape", "style", "color", "peripheries", "pos"),
    *("initial", "start", "is_start", "accepting", "final", "is_final"),
)
_EDGE_KEYS = ("label", "xlabel", "taillabel", "headlabel", "style", "dir", "literal")


def _get_attributes(item: Any, keys: list[str]) -> dict[str, str]:
    return {key: value for key in keys if (value := item.attr.get(key))}


def convert_dot_to_json() -> None:
    """Read UTF-8 DOT from standard input, and write the graph as JSON to standard output."""
    import pygraphviz

    graph = pygraphviz.AGraph(strict=False)
    graph.from_string(sys.stdin.buffer.read())  # AGraph(string=...) takes `charset` from comments
    node_keys = [key for key in graph.node_attr if key in _NODE_KEYS]
    edge_keys = [key for key in graph.edge_attr if key in _EDGE_KEYS]
    clusters = [part for part in graph.subgraphs() if (part.name or "").startswith("cluster")]
    record = {
        "name": graph.name or "",
        "label": graph.graph_attr.get("label") or "",
        "nodes": [[node, _get_attributes(node, node_keys)] for node in graph],
        "edges": [[*edge, _get_attributes(edge, edge_keys)] for edge in graph.edges()],
        "clusters": [part.nodes() for part in clusters],
    }
    json.dump(record, sys.stdout)


if __name__ == "__main__":
    convert_dot_to_json()
