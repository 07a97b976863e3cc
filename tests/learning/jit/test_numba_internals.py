"""Covers the private numba API that `compile_entries` uses, so that a change in it is detected."""

import errno
from typing import NamedTuple

import numpy as np
import pytest
from numba.core.caching import IndexDataCacheFile
from numba.core.errors import NumbaError

from smviz.learning.jit.compiler import compile_entries
from smviz.learning.jit.pipelines import register_helper
from smviz.learning.jit.references import TupleReference


def increment(value):
    return value + 1


def allocate_list(length):
    return len([0] * length)


def compile_entry(function, cache_directory):
    (entry,) = compile_entries([function], [], cache_directory, inline=False)
    return entry


def test_entry_is_saved_to_and_loaded_from_cache_directory(tmp_path):
    for expected_hit_count in 0, 1:
        entry = compile_entry(increment, tmp_path)
        assert entry(1) == 2
        assert entry.stats.cache_hits.total() == expected_hit_count
    assert len(list(tmp_path.glob("*/*.nbc"))) == 1


def test_cache_write_error_is_suppressed(tmp_path, monkeypatch):
    failed_saves = []

    def raise_disk_full(*arguments):
        failed_saves.append(arguments)
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "save", raise_disk_full)
    assert compile_entry(increment, tmp_path)(1) == 2
    assert len(failed_saves) == 1


def test_nrt_option_disables_runtime_allocation(tmp_path):
    with pytest.raises(NumbaError, match="NRT"):
        compile_entry(allocate_list, tmp_path)(3)


class Table(NamedTuple):
    cells: np.ndarray
    offset: int


class NestedState(NamedTuple):
    indices: np.ndarray
    table: Table


def add_offset(table, index):
    table.cells[index] += table.offset


def add_offsets(state):
    add_offset(state.table, 0)
    for index in state.indices:
        add_offset(state.table, index)
    return state.table.cells[0]


def test_helper_is_linked_into_cached_entry_and_reads_tuple_by_reference(tmp_path):
    helper = register_helper(add_offset, _nrt=False)
    for expected_hit_count in 0, 1:
        (entry,) = compile_entries([add_offsets], [], tmp_path, True, [NestedState])
        records = np.zeros((3, 2), np.int64)
        state = NestedState(np.array([2, 0, 2], np.uint32), Table(records[:, 1], 5))
        assert entry(state) == 10
        assert records.tolist() == [[0, 10], [0, 0], [0, 10]]
        assert entry.stats.cache_hits.total() == expected_hit_count
        assert isinstance(entry.signatures[0][0], TupleReference)
    assert len(helper.signatures) == 1  # for both the literal and the uint32 index
