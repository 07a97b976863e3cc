"""Heuristics that consist of hooks: the functions of a user's Python file, or plain functions."""

import ast
import inspect
import linecache
import os
import pickle
import threading
import traceback
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from smviz.core.arguments import make_type_error
from smviz.core.cancelling import run_on_threads
from smviz.core.errors import InputError
from smviz.learning.blue_fringe.hook_names import HOOKS, find_misspelled_hook
from smviz.learning.blue_fringe.kernel.memory import PRIORITY_HOOK, SINK_HOOK, TRIAL_HOOK
from smviz.learning.blue_fringe.parameters import Hook, Parameter, find_parameters, list_arguments
from smviz.learning.blue_fringe.standard_heuristics import STANDARD_HOOKS

MAX_LOOP_ITERATIONS = 10_000_000  # of one while loop
_HOOK_COUNTERS = dict(zip(HOOKS, (TRIAL_HOOK, TRIAL_HOOK, PRIORITY_HOOK, SINK_HOOK), strict=True))


class HeuristicError(InputError):
    """An error in loading or running a user's heuristic."""


class UntrustedHeuristicError(HeuristicError):
    """An attempt to use a heuristic from a saved file before the user has allowed it to run."""


class CompiledHooks:
    """The hooks that numba could compile. `addresses` is keyed by the kernel's counter."""

    def __init__(self, callbacks: dict[int, Any]) -> None:
        self._callbacks = callbacks  # another thread may still run one after `disable`
        self.addresses = {key: value.address for key, value in callbacks.items() if value}

    @property
    def is_complete(self) -> bool:
        return len(self.addresses) == len(self._callbacks)

    def disable(self) -> None:
        self.addresses = {}


class _LoopLimiter(ast.NodeTransformer):
    """A transformer that bounds each `while` loop, since compiled code cannot be interrupted."""

    def visit_While(self, loop: ast.While) -> list[ast.stmt]:
        self.generic_visit(loop)
        counter = f"_iterations_{loop.lineno}"
        message = f"this loop exceeded {MAX_LOOP_ITERATIONS:,} iterations"
        guard = (
            f"{counter} = 0\n{counter} += 1\n"
            f"if {counter} > {MAX_LOOP_ITERATIONS}: raise RuntimeError({message!r})"
        )
        reset, *counting = statements = ast.parse(guard).body
        for node in (node for statement in statements for node in ast.walk(statement)):
            ast.copy_location(node, loop.test)
        loop.body[:0] = counting
        return [reset, loop]


@dataclass
class _LoadedCode:
    hooks: dict[str, Hook] = field(default_factory=dict)
    parameters: dict[str, Parameter] = field(default_factory=dict)
    prioritizes_by_merge: bool = False
    compiled_hooks: CompiledHooks | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


@dataclass(frozen=True)
class UserHeuristic:
    """A Python file that defines some of `score`, `compatible`, `prioritize_blue`, `mark_sink`.

    The constructor does not run the code; `load` and `read` do. `from_functions` needs no file.

    Parameters
    ----------
    name
        The file name, for messages and saved files.
    source
        The Python source code.
    path
        The file's location, if known.
    functions
        The hooks with their names, in place of `source`. Only `from_functions` sets this.
    """

    name: str
    source: str = field(repr=False)
    path: Path | None = field(default=None, compare=False)
    functions: tuple[tuple[str, Hook], ...] = field(default=(), repr=False)
    _code: _LoadedCode = field(default_factory=_LoadedCode, init=False, compare=False, repr=False)

    @classmethod
    def from_functions(
        cls,
        score: Hook | None = None,
        *,
        compatible: Hook | None = None,
        prioritize_blue: Hook | None = None,
        mark_sink: Hook | None = None,
    ) -> "UserHeuristic":
        """Return the heuristic with the given hooks, which is named after the first one.

        Parameters
        ----------
        score, compatible, prioritize_blue, mark_sink
            Functions like those of a heuristic file.

        Returns
        -------
        UserHeuristic

        Raises
        ------
        TypeError
            If no hook is given, or one is not callable.
        """
        hooks = zip(HOOKS, (score, compatible, prioritize_blue, mark_sink), strict=True)
        functions = tuple((n, _unwrap_dispatcher(hook)) for n, hook in hooks if hook is not None)
        for name, hook in functions or [("score", None)]:
            if not callable(hook):
                raise make_type_error(name, "a function", hook)
        name = getattr(functions[0][1], "__name__", functions[0][0]).strip("<>")
        return cls(f"{name}()", "", functions=functions).load()

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "UserHeuristic":
        """Read the Python file `path` and run it.

        Returns
        -------
        UserHeuristic

        Raises
        ------
        InputError
            If the file cannot be read or run, has no hook, or misspells a hook's name.
        """
        path = Path(path)
        if path.suffix.lower() != ".py":
            raise HeuristicError("a heuristic's file name must end in .py", str(path))
        try:
            source = decode_source(path.read_bytes())
        except OSError as error:
            raise HeuristicError(str(error.strerror), str(path)) from None
        except (SyntaxError, UnicodeError) as error:
            raise HeuristicError(f"this is not Python source: {error}", str(path)) from None
        return cls(path.name, source, path.absolute()).load()

    def __str__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        functions = b""
        if self.functions:  # pickle would store only their names, which a notebook cannot export
            import cloudpickle

            functions = cloudpickle.dumps(self.functions)
        return _restore_heuristic, (self.name, self.source, self.path, functions, self.is_loaded)

    @property
    def is_loaded(self) -> bool:
        return bool(self._code.hooks)

    @property
    def hooks(self) -> dict[str, Hook]:
        """The defined hooks by name. Like `parameters`, it is empty until the code has run."""
        return self._code.hooks

    @property
    def parameters(self) -> dict[str, Parameter]:
        return self._code.parameters

    @property
    def hook_counters(self) -> set[int]:
        """The kernel's counters that need the address of a callback."""
        return {_HOOK_COUNTERS[name] for name in self.hooks}

    @property
    def prioritizes_by_merge(self) -> bool:
        """Whether `prioritize_blue` takes each blue state's best merge as its second argument."""
        return self._code.prioritizes_by_merge

    def has_hook(self, name: str) -> bool:
        """Return whether the hook `name` is defined or, before the code has run, is mentioned."""
        return name in self.hooks if self.is_loaded else name in self.source

    @property
    def _code_filename(self) -> str:
        return f"<{self.name} {hash(self.source) & 0xFFFFFF:06x}>"

    def require_loaded(self) -> None:
        if not self.is_loaded:
            raise UntrustedHeuristicError("this code has not been allowed to run", self.name)

    def load(self) -> "UserHeuristic":
        """Run the source code, unless it has already run, and return `self`."""
        if self.is_loaded:
            return self
        hooks = dict(self.functions) or self._run_source()
        try:
            self._code.parameters = find_parameters(hooks.values())
        except InputError as error:
            raise HeuristicError(error.cause, self.name) from None
        if "prioritize_blue" in hooks:
            arguments = list_arguments(hooks["prioritize_blue"])[1:2]
            self._code.prioritizes_by_merge = any(a.default is a.empty for a in arguments)
        self._code.hooks = hooks
        return self

    def _run_source(self) -> dict[str, Hook]:
        namespace: dict[str, Any] = {"__name__": "heuristic", "__file__": str(self.path or self)}
        linecache.cache[self._code_filename] = (
            0,
            None,
            self.source.splitlines(True),
            self._code_filename,
        )
        try:
            tree = _LoopLimiter().visit(ast.parse(self.source, self._code_filename))
            exec(compile(tree, self._code_filename, "exec", dont_inherit=True), namespace)
        except (Exception, SystemExit) as error:
            raise self.wrap_error(error) from None
        if misspelling := find_misspelled_hook(tree, namespace):
            name, hook, line = misspelling
            cause = f"`{name}` is never called; did you mean `{hook}`? Rename or remove it"
            raise HeuristicError(cause, self.name, line)
        for name, value in namespace.items():
            if getattr(function := _unwrap_dispatcher(value), "__globals__", None) is namespace:
                namespace[name] = function
        hooks = {name: namespace[name] for name in HOOKS if name in namespace}
        for name, hook in hooks.items():
            if not callable(hook):
                raise HeuristicError(f"`{name}` must be a function", self.name)
        if not hooks:
            raise HeuristicError("it needs a function score(pairs), or another hook", self.name)
        return hooks

    def get_compiled_hooks(self) -> CompiledHooks:
        """Return the hooks that numba supports, which are compiled on the first call."""
        code = self._code

        def compile_once() -> CompiledHooks:
            with code.lock:
                code.compiled_hooks = code.compiled_hooks or self._compile_hooks()
                return code.compiled_hooks

        return code.compiled_hooks or run_on_threads(compile_once)[0]

    def _compile_hooks(self) -> CompiledHooks:
        from smviz.learning.blue_fringe.hook_compiler import compile_callback

        arguments = self.hooks, self.parameters, self.prioritizes_by_merge, not self.functions
        name = self.name if self.hooks == STANDARD_HOOKS.get(self.name) else None
        return CompiledHooks(
            {key: compile_callback(key, *arguments, name) for key in self.hook_counters}
        )

    def wrap_error(self, error: BaseException) -> HeuristicError:
        """Return `error`, which the heuristic's code raised, with its line and traceback."""
        filenames = {self._code_filename} | {
            hook.__code__.co_filename for _, hook in self.functions if inspect.isfunction(hook)
        }
        report = traceback.TracebackException.from_exception(error)
        while report.stack and report.stack[0].filename not in filenames:
            del report.stack[0]
        lines = [frame.lineno for frame in report.stack if frame.filename in filenames]
        cause = f"{type(error).__name__}: {error}"
        if isinstance(error, SyntaxError) and error.filename == self._code_filename:
            lines, cause = [error.lineno], f"{type(error).__name__}: {error.msg}"
        failure = HeuristicError(cause, self.name, lines[-1] if lines else None)
        failure.details = "".join(report.format()).replace(
            self._code_filename, str(self.path or self)
        )
        return failure


def _unwrap_dispatcher(value: Any) -> Any:
    """Return the Python function of a `numba.njit` dispatcher, and any other `value` unchanged.

    A dispatcher cannot take the states that an uncompiled hook receives.
    """
    return getattr(value, "py_func", value) if callable(value) else value


@cache
def get_standard_heuristic(name: str) -> UserHeuristic:
    """Return the hooks of the built-in heuristic `name`, a key of `STANDARD_HOOKS`."""
    return UserHeuristic(name, "", functions=tuple(STANDARD_HOOKS[name].items())).load()


@lru_cache(maxsize=64)
def _restore_heuristic(
    name: str, source: str, path: Path | None, functions: bytes, is_loaded: bool
) -> UserHeuristic:
    """Unpickle a heuristic. The cache lets a worker process compile it only once."""
    heuristic = UserHeuristic(name, source, path, pickle.loads(functions) if functions else ())
    return heuristic.load() if is_loaded else heuristic


def resolve_heuristic(name: "str | os.PathLike[str] | UserHeuristic | Hook") -> Any:
    """Load `name` if it is a path or ends in .py, and otherwise return it unchanged."""
    if isinstance(name, os.PathLike) or (isinstance(name, str) and name.lower().endswith(".py")):
        return UserHeuristic.read(name)
    return name
