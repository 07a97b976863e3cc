"""The entry points of the search kernel, in Python and compiled."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from smviz.learning.jit.compiler import (
    compile_entries,
    compute_cache_directory,
    has_cached_entries,
)
from smviz.learning.search.kernel import (
    chain,
    codes,
    detectors,
    label_code,
    merge_trials,
    pattern_moves,
    patterns,
    similarity,
    table_codes,
    table_moves,
    tables,
    trie,
    uniform,
)

_MODULES = (
    *(chain, codes, uniform, label_code, merge_trials),
    *(trie, similarity, table_moves, table_codes, tables),
    *(detectors, pattern_moves, patterns),
)


class SearchKernel(NamedTuple):
    anneal_tables: Callable[..., bool]
    anneal_patterns: Callable[..., bool]
    score_hypotheses: Callable[..., int]


PYTHON_KERNEL = SearchKernel(
    tables.anneal_tables, patterns.anneal_patterns, merge_trials.score_hypotheses
)


def get_cache_directory() -> Path:
    return compute_cache_directory(Path(chain.__file__).parent)


def is_cached() -> bool:
    """Return whether the compiled kernel is in the disk cache, without importing numba."""
    return has_cached_entries(get_cache_directory(), PYTHON_KERNEL)


@cache
def get_compiled_kernel() -> SearchKernel:
    return SearchKernel(
        *compile_entries(PYTHON_KERNEL, _MODULES, get_cache_directory(), inline=False)
    )
