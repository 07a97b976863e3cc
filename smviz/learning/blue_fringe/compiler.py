"""The entry points of the blue-fringe kernel, in Python and compiled."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from smviz.learning.blue_fringe.kernel import (
    blue_selection,
    commit,
    fold,
    fringe,
    initialization,
    main_loop,
    refutation_index,
    scoring,
    speculative_trials,
    witness_filter,
)
from smviz.learning.blue_fringe.kernel.memory import KernelState
from smviz.learning.jit.compiler import compile_entries, compute_cache_directory, has_cached_entries

MIN_COMPILED_STATES = 1000
"""The Python kernel finishes a graph with fewer states before numba would have loaded."""


class BlueFringeKernel(NamedTuple):
    initialize_arrays: Callable[..., None]
    run_steps: Callable[..., None]
    replay_log: Callable[..., None]
    try_candidates: Callable[..., None]
    find_end_states: Callable[..., None]
    run_speculative_trials: Callable[..., None]


PYTHON_KERNEL = BlueFringeKernel(
    initialization.initialize_arrays,
    main_loop.run_steps,
    main_loop.replay_log,
    main_loop.try_candidates,
    main_loop.find_end_states,
    speculative_trials.run_speculative_trials,
)


def get_cache_directory() -> Path:
    return compute_cache_directory(Path(fold.__file__).parent)


def is_cached() -> bool:
    """Return whether the compiled kernel is in the disk cache, without importing numba."""
    return has_cached_entries(get_cache_directory(), PYTHON_KERNEL)


@cache
def get_compiled_kernel() -> BlueFringeKernel:
    """Return the compiled kernel. Each entry point is loaded or compiled on its first call."""
    modules = [fold, fringe, refutation_index, commit, scoring, blue_selection, main_loop]
    modules += [witness_filter, speculative_trials]
    entries = compile_entries(
        PYTHON_KERNEL, modules, get_cache_directory(), inline=True, reference_types=[KernelState]
    )
    return BlueFringeKernel(*entries)
