"""Compilation of a heuristic's hooks to C callbacks. Importing this module imports numba."""

# The stubs of numba do not describe its extension API.
# mypy: disable-error-code="call-arg, call-overload, no-untyped-call, untyped-decorator"

import inspect
import math
import re
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import CellType, CodeType, FunctionType
from typing import Any

import numba
from numba import types
from numba.core.ccallback import CFunc
from numba.extending import overload, overload_attribute, overload_method, register_jitable

from smviz.learning.blue_fringe import heuristic_interface as interface
from smviz.learning.blue_fringe.compiler import get_cache_directory
from smviz.learning.blue_fringe.hook_types import PairType, StateType, read_pairs, to_state, to_view
from smviz.learning.blue_fringe.kernel import memory
from smviz.learning.blue_fringe.kernel.memory import MAX_SCORE_LENGTH, NO_SCORE
from smviz.learning.blue_fringe.parameters import Hook, Parameter, find_numeric_defaults
from smviz.learning.jit.compiler import compute_fingerprint, enable_caching

_CALLBACK_SIGNATURE = (types.int64, types.int64), types.float64
# A callback is generated, since each hook has its own keyword arguments.
_CALLBACK_SOURCE = """
def {name}(address, argument):
    view = to_view(address)
    try:
        result = {expression}
    except Exception:
        return nan
    return nan if view.counters[NEEDS_LABEL_COUNTS] else result
"""


def compile_callback(
    counter: int,
    hooks: Mapping[str, Hook],
    parameters: Mapping[str, Parameter],
    takes_merge: bool,
    has_bounded_loops: bool,
    standard_name: str | None = None,
) -> Any:
    """Return the `cfunc` for the kernel's hook `counter`, or None if numba cannot compile it.

    The callback reads the values of `parameters` from the view, so they can change between runs.
    `takes_merge` is whether `prioritize_blue` has the argument `merge`. Compiled code cannot be
    interrupted, so unless `has_bounded_loops`, code that may have a `while` loop is not compiled.
    `standard_name` is the name of a built-in heuristic, whose callback is cached on disk.
    """

    def format_call(name: str, *arguments: str) -> str:
        declared_names = find_numeric_defaults(hooks[name])
        keywords = [
            f"{key}={type(parameter.default).__name__}(view.parameters[{index}])"
            for index, (key, parameter) in enumerate(parameters.items())
            if key in declared_names
        ]
        return f"{name}({', '.join([*arguments, *keywords])})"

    pairs, state = "read_pairs(view, argument)", "read_state(view, argument, view.flags[argument])"
    if counter == memory.SINK_HOOK:
        expression = f"1.0 if {format_call('mark_sink', state)} else 0.0"
    elif counter == memory.PRIORITY_HOOK:
        call = format_call("prioritize_blue", state, *["read_best_merge(view)"] * takes_merge)
        expression = f"store_result(view, {call}, True)"
    else:
        score = format_call("score", pairs) if "score" in hooks else "view.counters[SCORE]"
        expression = f"store_result(view, {score}, False)"
        if "compatible" in hooks:
            expression += f" if {format_call('compatible', pairs)} else NO_SCORE"
    copies: dict[Hook, Hook] = {}
    namespace: dict[str, Any] = vars(memory) | vars(interface) | {"nan": math.nan}
    namespace.update(to_view=to_view, read_pairs=read_pairs, store_result=_store_result)
    # The name is numba's cache key and native symbol, so each cached callback needs its own.
    callback_name = re.sub(r"\W", "_", f"callback_{standard_name or 'user'}_{counter}")
    source = _CALLBACK_SOURCE.format(name=callback_name, expression=expression)
    exec(compile(source, __file__, "exec"), namespace)  # numba caches only code that has a file
    try:
        for name in hooks.keys() & namespace[callback_name].__code__.co_names:
            namespace[name] = _register_copy(hooks[name], copies)
        if not has_bounded_loops and any(map(_has_while_loop, copies)):
            return None
        callback = CFunc(namespace[callback_name], _CALLBACK_SIGNATURE, locals={}, options={})
        if standard_name:
            enable_caching(callback, _get_cache_directory())
        with warnings.catch_warnings(action="ignore"):
            callback.compile()
    except Exception:  # code that numba does not support runs in Python
        return None
    return callback


def _get_cache_directory() -> Path:
    """Return a directory whose name changes with the source of the kernel and of this package."""
    files = sorted(Path(__file__).parent.glob("*.py"))
    return get_cache_directory() / f"hooks-{compute_fingerprint(files)}"


def _has_while_loop(function: Hook) -> bool:
    """Return whether a line of `function` starts with `while`. Raise if its source is missing."""
    return bool(re.search(r"^\s*while\b", inspect.getsource(function), re.MULTILINE))


def _register_copy(function: Any, copies: dict[Hook, Hook]) -> Any:
    """Return a copy of `function` that compiled code can call, as it can the helpers it uses.

    numba freezes the globals of a function once, so the original would keep outdated values. The
    helpers are the functions of the same module. A value of another type is returned unchanged.
    """
    if not inspect.isfunction(function):
        return function
    if function not in copies:
        namespace = dict(function.__globals__)
        cells = tuple(CellType() for _ in function.__closure__ or ())
        copy = FunctionType(function.__code__, namespace, None, function.__defaults__, cells)
        copy.__kwdefaults__ = function.__kwdefaults__
        copies[function] = copy

        def convert_value(value: Any) -> Any:
            is_helper = getattr(value, "__globals__", None) is function.__globals__
            return _register_copy(value, copies) if is_helper else value

        for name in namespace.keys() & set(_iter_global_names(function.__code__)):
            namespace[name] = convert_value(namespace[name])
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = convert_value(original.cell_contents)
        register_jitable(boundscheck=True)(copy)
    return copies[function]


def _iter_global_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _iter_global_names(constant)


@register_jitable
def _store_result(view: Any, result: Any, allows_infinity: bool) -> float:
    """Write `result` to the row `HOOK_RESULT`. Return its first element, or NaN if invalid."""
    for index in range(MAX_SCORE_LENGTH):
        view.scores[index] = NO_SCORE
    if not _store_elements(view.scores, 0, result):
        return math.nan
    first: float = view.scores[0]
    return math.nan if first == math.inf and not allows_infinity else first


def _store_elements(scores: Any, index: int, result: Any) -> bool:
    """Write `result` to `scores` from `index` on; return whether all but element 0 are finite."""
    raise NotImplementedError("this function exists only in compiled code")


@overload(_store_elements)
def _select_store_elements(scores: Any, index: Any, result: Any) -> Any:
    def store_number(scores: Any, index: Any, result: Any) -> Any:
        scores[index] = 1.0 * result  # numba has no float(bool)
        return index == 0 or math.isfinite(scores[index])

    def store_single(scores: Any, index: Any, result: Any) -> Any:
        return _store_elements(scores, index, 1.0 * result[0])

    def store_tuple(scores: Any, index: Any, result: Any) -> Any:
        is_valid = _store_elements(scores, index, 1.0 * result[0])
        return is_valid and _store_elements(scores, index + 1, result[1:])

    if isinstance(result, types.Number | types.Boolean):
        return store_number
    if isinstance(result, types.BaseTuple) and 1 <= len(result) <= MAX_SCORE_LENGTH:
        return store_single if len(result) == 1 else store_tuple
    return None


def _register_interface() -> None:
    """Make the functions, methods and properties of `heuristic_interface` compilable."""
    for _, function in inspect.getmembers(interface, inspect.isfunction):
        if function.__module__ == interface.__name__ and function is not interface.read_state:
            register_jitable(forceinline=True)(function)
    options: dict[str, Any] = {"strict": False, "jit_options": {"forceinline": True}}
    read_fields = numba.njit(forceinline=True, no_cpython_wrapper=True)(interface.read_state)
    overload(interface.read_state, **options)(
        _return_constant(lambda view, root, flags: to_state(read_fields(view, root, flags)))
    )
    for name in "word", "letter_count", "side_count":
        getter = getattr(interface.HeuristicState, name).fget
        overload_attribute(StateType, name, **options)(_return_constant(getter))
    for name in "get_count", "get_frequency", "get_stops", "has_edge", "get_successor":
        method = getattr(interface.HeuristicState, name)
        overload_method(StateType, name, **options)(_return_constant(method))
    read_state, get_side, get_letter = (
        interface.read_state,
        interface.get_side,
        interface.get_letter,
    )
    pair_getters = {
        "first": lambda pair: read_state(
            to_view(pair.graph_view), pair.first_root, pair.first_flags
        ),
        "second": lambda pair: read_state(
            to_view(pair.graph_view), pair.second_root, pair.second_flags
        ),
        "depth": lambda pair: float(pair.integer_depth),
        "side": lambda pair: get_side(to_view(pair.graph_view), pair.action),
        "letter": lambda pair: get_letter(to_view(pair.graph_view), pair.action),
    }
    for name, getter in pair_getters.items():
        overload_attribute(PairType, name, **options)(_return_constant(getter))


def _return_constant(implementation: Hook) -> Hook:
    """Return a typing function that selects `implementation` for all argument types."""

    def select_implementation(*arguments: Any, **keywords: Any) -> Hook:
        return implementation

    vars(select_implementation)["__signature__"] = inspect.signature(implementation)
    return select_implementation


_register_interface()
