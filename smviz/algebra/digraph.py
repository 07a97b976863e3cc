"""Components and reachability in large digraphs.

SciPy is slow to load, so it is imported lazily.
"""

import pickle
import subprocess
from contextlib import suppress
from functools import partial
from threading import current_thread, main_thread

import numpy as np

from smviz.algebra import components_child
from smviz.algebra.components_child import build_adjacency_matrix, label_components
from smviz.algebra.partition import renumber_classes
from smviz.core.arrays import Bools, Ints
from smviz.core.cancelling import run_on_threads
from smviz.core.processes import start_python_process

MAX_IN_PROCESS_EDGES = 600_000
"""SciPy holds the GIL during its search, for about 50 ms on a table of this size."""


def find_strong_components(table: Ints) -> Ints:
    """Return the SCC of each state of the complete `table`, numbered by first state. O(edges)."""
    return find_components_of_each(table)[0]


def find_components_of_each(*tables: Ints) -> list[Ints]:
    """Return `find_strong_components` of each of `tables`.

    On a background thread, large tables go to a child process, so that the window does not stall.
    """
    is_large = max(table.size for table in tables) > MAX_IN_PROCESS_EDGES
    labels = None
    if is_large and current_thread() is not main_thread():
        labels = _label_in_child_process(tables)
    return [renumber_classes(each) for each in labels or map(label_components, tables)]


def _label_in_child_process(tables: tuple[Ints, ...]) -> list[Ints] | None:
    """Return the component labels of `tables`, or None if the child process fails."""

    def exchange_tables(child: subprocess.Popen[bytes]) -> list[Ints]:
        assert child.stdin and child.stdout
        pickle.dump(tables, child.stdin)
        child.stdin.flush()
        labels: list[Ints] = pickle.load(child.stdout)
        return labels

    with (
        suppress(OSError, EOFError, pickle.UnpicklingError),
        start_python_process(components_child.__file__, stderr=subprocess.DEVNULL) as child,
    ):
        return run_on_threads(partial(exchange_tables, child), stop=child.kill)[0]
    return None


def find_cycle_edges(table: Ints) -> Bools:
    """Return whether each edge of `table` lies on a cycle. O(edges)."""
    component = find_strong_components(table)
    return np.asarray(component[table] == component[:, None])


def find_descendants(edges: Ints, sources: Bools) -> Bools:
    """Return a mask of the nodes that a non-empty path reaches from `sources`.

    `edges` must be sorted (tail, head) pairs. O(edges).
    """
    from scipy.sparse.csgraph import breadth_first_order

    tails, heads = edges.T
    root = len(sources)
    targets = np.append(heads, heads[sources[tails]])
    starts = np.append(tails.searchsorted(np.arange(root + 1)), len(targets)).astype(np.int32)
    is_reached = np.zeros(root + 1, np.bool_)
    is_reached[
        breadth_first_order(
            build_adjacency_matrix(starts, targets), root, return_predecessors=False
        )
    ] = True
    return is_reached[:root]
