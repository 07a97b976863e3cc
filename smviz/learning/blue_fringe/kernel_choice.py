"""The choice between the Python kernel and the compiled one, which take the same steps.

A run stays in Python until it has spent about as long as the compiled kernel takes to load. If the
kernel must be compiled first, the budget is larger, and all the runs of a process share it.
"""

from smviz.learning.blue_fringe import compiler

# The Python kernel takes about 6 µs for a unit of work.
MAX_WORK_BEFORE_LOADING = 60_000
MAX_WORK_BEFORE_COMPILING = 700_000
MAX_PYTHON_STATES = 250_000
"""A larger graph would exceed `MAX_WORK_BEFORE_COMPILING` anyway."""


def is_kernel_loaded() -> bool:
    """Return whether this process has the compiled kernel, without importing numba."""
    if not compiler.get_compiled_kernel.cache_info().currsize:
        return False
    entry = compiler.get_compiled_kernel().run_speculative_trials  # the last one to be loaded
    return bool(entry.overloads)  # type: ignore[attr-defined]


def is_kernel_available() -> bool:
    """Return whether the compiled kernel can be used without compiling it."""
    return is_kernel_loaded() or compiler.is_cached()


class KernelPolicy:
    """The decisions for the learners of one process that were not given a kernel."""

    def __init__(self) -> None:
        self._python_work = 0

    def should_start_compiled(self, state_count: int) -> bool:
        if state_count < compiler.MIN_COMPILED_STATES:
            return False
        return state_count > MAX_PYTHON_STATES or self._is_compiling_due() or is_kernel_available()

    def record_python_work(self, work: int) -> None:
        self._python_work += work

    def should_switch(self, run_work: int) -> bool:
        """Return whether a run that has done `run_work` in Python should continue compiled."""
        return run_work > MAX_WORK_BEFORE_LOADING and (
            self._is_compiling_due() or is_kernel_available()
        )

    def _is_compiling_due(self) -> bool:
        return self._python_work > MAX_WORK_BEFORE_COMPILING


KERNEL_POLICY = KernelPolicy()
