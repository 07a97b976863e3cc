"""SciPy's search for strong components, as a function and as a script.

The script reads a pickled list of tables from standard input, and writes the list of their
component labels. It imports nothing from smviz, so it runs without the package on `sys.path`.
"""

import pickle
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray


def build_adjacency_matrix(starts: NDArray[np.int32], targets: NDArray[np.int32]) -> Any:
    """Return a sparse matrix in which node i has edges to `targets[starts[i]:starts[i + 1]]`."""
    from scipy.sparse import csr_array

    node_count = len(starts) - 1
    return csr_array((np.ones(len(targets)), targets, starts), shape=(node_count, node_count))


def label_components(table: NDArray[np.int32]) -> NDArray[np.int32]:
    """Return a label for the SCC of each state of the complete `table`."""
    from scipy.sparse.csgraph import connected_components

    starts = np.arange(len(table) + 1, dtype=np.int32) * np.int32(table.shape[1])
    graph = build_adjacency_matrix(starts, table.flatten())
    graph.sum_duplicates()  # SciPy's search does not allow parallel edges
    return np.asarray(connected_components(graph, connection="strong")[1])


if __name__ == "__main__":
    tables = pickle.load(sys.stdin.buffer)
    pickle.dump(list(map(label_components, tables)), sys.stdout.buffer)
