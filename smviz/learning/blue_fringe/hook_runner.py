"""The connection between one learner's kernel and the hooks of its heuristic."""

import ctypes
import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from smviz.core.cancelling import checkpoint
from smviz.core.word_graph import WordGraph
from smviz.learning.blue_fringe.heuristic_interface import (
    GraphView,
    HeuristicPair,
    HeuristicState,
    View,
    get_letter,
    get_side,
    read_best_merge,
    read_state,
)
from smviz.learning.blue_fringe.kernel import memory
from smviz.learning.blue_fringe.kernel.memory import MAX_SCORE_LENGTH, NO_SCORE, KernelState
from smviz.learning.blue_fringe.label_counts import fill_label_counts
from smviz.learning.blue_fringe.parameters import find_numeric_defaults
from smviz.learning.blue_fringe.settings import Settings
from smviz.learning.blue_fringe.user_heuristic import UserHeuristic
from smviz.learning.jit.intrinsics import CallbackPrototype


class HookRunner:
    """The callbacks of a loaded `heuristic` on `arrays`, valid until an array is replaced."""

    def __init__(
        self, heuristic: UserHeuristic, settings: Settings, graph: WordGraph, arrays: KernelState
    ) -> None:
        self._heuristic, self._graph, self._arrays = heuristic, graph, arrays
        values = settings.get_heuristic_values()
        view = GraphView(graph, arrays, np.array([*values.values(), 0.0], np.float64))
        self._python_hooks = hooks = _PythonHooks(heuristic, values, view)
        methods = {
            memory.TRIAL_HOOK: hooks.score_trial,
            memory.PRIORITY_HOOK: hooks.prioritize_blue,
            memory.SINK_HOOK: hooks.mark_sink,
        }
        self._callbacks = {
            counter: CallbackPrototype(partial(hooks.call_safely, methods[counter]))
            for counter in heuristic.hook_counters
        }
        self._python_addresses = {
            counter: ctypes.cast(callback, ctypes.c_void_p).value or 0
            for counter, callback in self._callbacks.items()
        }
        arrays.counters[memory.VIEW_ADDRESS] = view.table.ctypes.data
        arrays.hooks.min_score[0] = NO_SCORE if settings.min_score is None else settings.min_score

    def run(self, call_kernel: Callable[[], None], compiled: bool) -> None:
        """Call `call_kernel` with the hooks installed, and raise any error of theirs.

        Compiled code has no traceback, so a call in which it fails is repeated in Python.
        """
        counters = self._arrays.counters
        while True:
            addresses = self._heuristic.get_compiled_hooks().addresses if compiled else {}
            for counter, address in (self._python_addresses | addresses).items():
                counters[counter] = address
            self._python_hooks.error = None
            call_kernel()
            if counters[memory.OUTCOME] != memory.ABORTED:
                return
            if error := self._python_hooks.error:
                raise error
            if counters[memory.NEEDS_LABEL_COUNTS]:
                fill_label_counts(self._graph, self._arrays)
                counters[memory.NEEDS_LABEL_COUNTS] = False
            elif addresses:
                self._heuristic.get_compiled_hooks().disable()
            else:  # the interrupt arrived outside `call_safely`, and ctypes discarded it
                raise KeyboardInterrupt


class _PythonHooks:
    """The uncompiled callbacks. Each returns the first element of its result."""

    def __init__(self, heuristic: UserHeuristic, values: Mapping[str, float], view: View) -> None:
        self.error: BaseException | None = None
        self._heuristic, self._view = heuristic, view
        self._takes_merge = heuristic.prioritizes_by_merge
        self._hooks = {
            name: partial(
                hook, **{n: values[n] for n in find_numeric_defaults(hook) if n in values}
            )
            for name, hook in heuristic.hooks.items()
        }

    def call_safely(self, method: Callable[[int], float], _address: int, argument: int) -> float:
        """Return the result of `method`, or NaN, since no exception can cross the kernel."""
        counters = self._view.counters
        try:
            checkpoint()
            try:
                result = method(argument)
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                if not counters[memory.NEEDS_LABEL_COUNTS]:
                    raise self._heuristic.wrap_error(error) from None
            return math.nan if counters[memory.NEEDS_LABEL_COUNTS] else result
        except BaseException as error:
            self.error = error
            return math.nan

    def score_trial(self, pair_count: int) -> float:
        view, hooks = self._view, self._hooks
        cells = iter(view.pairs[: pair_count * memory.PAIR_COLUMN_COUNT].tolist())
        pairs = [
            HeuristicPair(
                read_state(view, first, first_flags),
                read_state(view, second, second_flags),
                float(depth),
                get_side(view, action),
                get_letter(view, action),
                parent,
                first_previous,
                second_previous,
            )
            for (
                first,
                second,
                first_flags,
                second_flags,
                first_previous,
                second_previous,
                depth,
                action,
                parent,
                _,
            ) in zip(*[cells] * memory.PAIR_COLUMN_COUNT, strict=True)
        ]
        if "compatible" in hooks and not hooks["compatible"](pairs):
            return NO_SCORE
        score = hooks["score"](pairs) if "score" in hooks else view.counters[memory.SCORE]
        return self._store_result(score, "score(pairs) must return a finite number", False)

    def prioritize_blue(self, blue: int) -> float:
        merge = [read_best_merge(self._view)] if self._takes_merge else []
        priority = self._hooks["prioritize_blue"](self._read_state(blue), *merge)
        return self._store_result(priority, "prioritize_blue must return a number", True)

    def mark_sink(self, blue: int) -> float:
        return float(bool(self._hooks["mark_sink"](self._read_state(blue))))

    def _read_state(self, root: int) -> HeuristicState:
        return read_state(self._view, root, self._view.flags[root])

    def _store_result(self, result: Any, requirement: str, allows_infinity: bool) -> float:
        """Write `result` to the row `HOOK_RESULT`, or raise `TypeError` with `requirement`."""
        elements = result if isinstance(result, tuple) else (result,)
        if not 1 <= len(elements) <= MAX_SCORE_LENGTH:
            raise TypeError(f"a tuple must have 1 to {MAX_SCORE_LENGTH} numbers, not {len(result)}")
        scores = self._view.scores
        for index in range(MAX_SCORE_LENGTH):
            scores[index] = NO_SCORE
        for index, element in enumerate(elements):
            number = float(element) if hasattr(element, "__float__") else math.nan
            is_allowed_infinity = number == NO_SCORE or (allows_infinity and number == math.inf)
            if not (math.isfinite(number) or (index == 0 and is_allowed_infinity)):
                raise TypeError(f"{requirement}, not {result!r}; a tuple of them is allowed too")
            scores[index] = number
        return float(scores[0])
