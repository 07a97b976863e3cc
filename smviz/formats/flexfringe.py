"""FlexFringe's models, in JSON and in DOT. A state has the counts of the traces that end in it."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from smviz.core.errors import InputError
from smviz.core.sample import Label
from smviz.formats.dot_graph import DotGraph
from smviz.formats.labels import LABELS, normalize_label
from smviz.formats.parsed_automaton import ParsedAutomaton
from smviz.formats.text import quote_excerpt

_STATE = re.compile(r"-?\d+ #\d+ fin: ?(.*?)\s+path:[^\n]*(\n\s*\d+ \d+)?", re.DOTALL)
_COUNT = re.compile(r"(\S+):(\d{1,18}) ,")

FinalCounts = Mapping[str, list[tuple[str, int]]]
"""For each state, the types of the traces that end in it, with their counts."""


def is_flexfringe_dot(lines: list[str], graph: DotGraph) -> bool:
    has_signature = "produced with flexfringe" in lines[0]
    return has_signature or any(_STATE.match(node.label) for node in graph.nodes)


def parse_dot(graph: DotGraph) -> ParsedAutomaton:
    """Return the automaton without its start states."""
    final_counts = {}
    has_edge_counts = False
    for node in graph.nodes:
        if not (match := _STATE.match(node.label)):
            raise _create_missing_counts_error(node.name)
        final_counts[node.name] = [(kind, int(count)) for kind, count in _COUNT.findall(match[1])]
        has_edge_counts |= bool(match[2])  # probabilistic heuristics put a count after each symbol
    arcs = []
    for edge in graph.edges:
        if re.search(r"\\n.* (?:>=|<) ", edge.label):
            cause = f"{edge} tests an attribute, so the model is not a plain acceptor"
            raise graph.make_error(cause, edge)
        symbol = re.sub(r" \d+ *$" if has_edge_counts else " $", "", edge.label)
        if not symbol:
            raise graph.make_error(f"{edge} has no symbol", edge)
        arcs.append((edge.source, symbol, edge.target))
    return _build_automaton(arcs, [], final_counts)


def parse_document(document: Any) -> ParsedAutomaton:
    """Parse a decoded JSON model. The keys of a node's `final_counts` are indices into `types`."""
    if not isinstance(document, dict) or not {"nodes", "edges"} <= document.keys():
        raise InputError("this JSON is neither a FlexFringe model nor a saved smviz model")
    if "types" not in document:
        raise InputError(
            "the file has no list “types”, so its accepting states are unknown; "
            "it is not a complete model from a current FlexFringe"
        )
    types = {str(i): _parse_name(kind) for i, kind in enumerate(_get_list(document, "types"))} | {
        "-1": "-1"
    }
    final_counts = {
        _parse_name(_get_field(node, "id")): _parse_final_counts(node, types)
        for node in _get_list(document, "nodes")
    }
    arcs = [
        (
            _parse_name(_get_field(edge, "source")),
            _parse_name(_get_field(edge, "name")),
            _parse_name(_get_field(edge, "target")),
        )
        for edge in _get_list(document, "edges")
    ]
    # The source -1 means none, unless the root itself has that number.
    roots = [
        _parse_name(n["id"])
        for n in document["nodes"]
        if _parse_name(_get_field(n, "source")) == "-1"
    ]
    starts = ["-1"] if "-1" in final_counts else roots
    if len(starts) != 1:
        raise _create_corruption_error(
            "exactly one node must have the source -1, which marks the root"
        )
    return _build_automaton(
        arcs, starts, final_counts, map(_parse_name, _get_list(document, "alphabet"))
    )


def _parse_final_counts(node: dict[str, Any], types: dict[str, str]) -> list[tuple[str, int]]:
    data = node.get("data")
    if not isinstance(data, dict) or not {"final_counts", "total_final"} & data.keys():
        raise _create_missing_counts_error(_parse_name(node["id"]))
    counts = data.get("final_counts") or {}
    if not isinstance(counts, dict) or any(
        key not in types or type(count) is not int for key, count in counts.items()
    ):
        raise _create_corruption_error(
            f"the “final_counts” of node {node['id']} do not fit “types”"
        )
    return [(types[key], count) for key, count in counts.items()]


def _build_automaton(
    arcs: list[tuple[str, str, str]],
    starts: list[str],
    final_counts: FinalCounts,
    symbols: Iterable[str] = (),
) -> ParsedAutomaton:
    targets: dict[tuple[str, str], str] = {}
    for source, symbol, target in arcs:
        if targets.setdefault((source, symbol), target) != target:
            raise InputError(
                f"state {quote_excerpt(source)} has several edges for {quote_excerpt(symbol)}; "
                "a model that tests attributes is not a plain acceptor"
            )
    accepting = [
        state for state, counts in final_counts.items() if _compute_acceptance_margin(counts) > 0
    ]
    if not accepting:
        raise InputError("no state accepts; FlexFringe needs traces of type 1 to learn an acceptor")
    return ParsedAutomaton(arcs, list(final_counts), starts, accepting, list(symbols))


def _compute_acceptance_margin(counts: list[tuple[str, int]]) -> int:
    """Return the number of accepted traces minus the number of rejected traces in `counts`."""
    margin = 0
    for kind, count in counts:
        label = LABELS.get(normalize_label(kind))
        if label is None and count:
            raise InputError(f"the type {quote_excerpt(kind)} is not a verdict such as 1 or 0")
        if label == Label.ACCEPTED:
            margin += count
        elif label == Label.REJECTED:
            margin -= count
    return margin


def _create_missing_counts_error(state: str) -> InputError:
    return InputError(
        f"state {quote_excerpt(state)} does not say which traces end in it; "
        "learn with a current FlexFringe and a heuristic that counts them, such as EDSM"
    )


def _create_corruption_error(cause: str) -> InputError:
    return InputError(f"the FlexFringe model is damaged: {cause}")


def _get_field(record: Any, key: str) -> Any:
    if not isinstance(record, dict) or key not in record:
        raise _create_corruption_error(f"“{key}” is missing")
    return record[key]


def _get_list(record: Any, key: str) -> list[Any]:
    if not isinstance(values := _get_field(record, key), list):
        raise _create_corruption_error(f"“{key}” is not a list")
    return values


def _parse_name(value: Any) -> str:
    """Return `value` as a string. State ids are integers in nodes and strings in edges."""
    if type(value) not in (str, int):
        raise _create_corruption_error(f"{quote_excerpt(str(value))} is not a name")
    return str(value)
