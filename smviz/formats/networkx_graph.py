"""A language as a networkx graph."""

from typing import TYPE_CHECKING

from smviz.algebra.language import Language
from smviz.core.cancelling import iter_with_checkpoints
from smviz.core.sample import Label
from smviz.formats.export_graph import ExportGraph, build_export_graph

if TYPE_CHECKING:
    import networkx


def to_networkx(model: Language) -> "networkx.MultiDiGraph":
    """Convert a language to a networkx graph.

    Parameters
    ----------
    model
        Any language. A `Model` gives its own graph, a `Monoid` its Cayley graphs, and
        any other language its DFA.

    Returns
    -------
    networkx.MultiDiGraph
        Nodes are state numbers, with 0 the start, and have `name` and `label`. Edges have
        `symbol` and `side`. A `Model` adds `frequency` and `stops` to nodes and `flow` to
        edges, and an edge's key is its index in `model.edges`.

    Raises
    ------
    TypeError
        If `model` is not a language.
    """
    return build_networkx_graph(build_export_graph(model))


def build_networkx_graph(source: ExportGraph) -> "networkx.MultiDiGraph":
    """Return `source` with the attributes that `to_networkx` documents."""
    import networkx

    graph = networkx.MultiDiGraph(method=source.method)
    model = source.model
    for state, label in iter_with_checkpoints(enumerate(source.labels.tolist())):
        graph.add_node(state, name=source.get_name(state), label=Label(label).name.lower())
        if model is not None:
            graph.nodes[state].update(
                frequency=float(model.frequency[state]), stops=float(model.stops[state])
            )
    for key, (state, action, target) in enumerate(source.iter_edges()):
        is_left, letter = divmod(action, len(source.alphabet))
        attributes: dict[str, str | float] = {
            "symbol": source.alphabet.symbols[letter],
            "side": "left" if is_left else "right",
        }
        if model is not None:
            attributes["flow"] = float(model.edges.flow[key])
        graph.add_edge(state, target, key, **attributes)
    return graph
