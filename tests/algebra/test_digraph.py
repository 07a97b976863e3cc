from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest

from smviz.algebra import components_child, digraph


def compute_expected_components(table):
    graph = nx.DiGraph(
        (state, target) for state, row in enumerate(table.tolist()) for target in row
    )
    numbers = np.zeros(len(table), int)
    for number, members in enumerate(sorted(nx.strongly_connected_components(graph), key=min)):
        numbers[list(members)] = number
    return numbers.tolist()


@pytest.mark.parametrize("child_fails", [False, True])
def test_background_components_match_networkx(monkeypatch, child_fails):
    tables = [np.random.default_rng(seed).integers(0, 60, (60, 2), np.int32) for seed in (0, 1)]
    monkeypatch.setattr(digraph, "MAX_IN_PROCESS_EDGES", 0)
    if child_fails:
        monkeypatch.setattr(components_child, "__file__", "missing.py")
    else:
        monkeypatch.delattr(digraph, "label_components")
    with ThreadPoolExecutor(1) as pool:
        results = pool.submit(digraph.find_components_of_each, *tables).result()
    assert [each.tolist() for each in results] == list(map(compute_expected_components, tables))
