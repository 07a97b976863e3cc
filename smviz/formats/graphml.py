"""Writes GraphML, with the attributes of `to_networkx`."""

import re
from io import BytesIO

from smviz.core.errors import InputError
from smviz.formats.export_graph import ExportGraph
from smviz.formats.networkx_graph import build_networkx_graph

_INVALID_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def format_graphml(graph: ExportGraph) -> str:
    import networkx

    for symbol in filter(_INVALID_XML.search, graph.alphabet.symbols):
        raise InputError(f"XML cannot hold a character of the symbol {symbol!r}; save as .json")
    buffer = BytesIO()
    networkx.write_graphml_xml(build_networkx_graph(graph), buffer)
    return buffer.getvalue().decode().replace("\r", "&#13;")  # XML reads a bare CR as LF
