"""numba pipelines that skip the work that a kernel does not need. Importing this imports numba.

By default, numba optimises each function and generates its machine code, together with everything
that it calls. So a helper at call depth d is processed d + 1 times, although only the copy that is
linked into the entry point ever runs. Here that work is done once, for the entry point.
"""

# The stubs of numba do not describe its compiler.
# mypy: disable-error-code="attr-defined, misc, no-untyped-call, untyped-decorator"

from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite.binding import Linkage
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numba.core.typing.templates import infer_global


class _EntryLibrary(JITCodeLibrary):
    """A library that LLVM optimises in one pass. numba's other passes prune reference counts."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal  # so that a helper with one call is inlined
        pass_manager, pass_builder = self._codegen._module_pass_manager()
        pass_manager.run(self._final_module, pass_builder)


class _HelperLibrary(_EntryLibrary):
    """A library whose functions can be linked into another library, but have no machine code."""

    def _optimize_final_module(self) -> None:
        self._shared_module = self._final_module.clone()  # the module that callers link
        for function in self._shared_module.functions:
            if not function.is_declaration and function.linkage == Linkage.external:
                function.linkage = Linkage.linkonce_odr
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = Linkage.available_externally  # LLVM emits no code for it


class EntryCompiler(Compiler):
    """numba's default compiler, with a `library_class` for its output."""

    library_class = _EntryLibrary

    def compile_extra(self, function: Any) -> Any:
        library = self.library_class(self.state.targetctx.codegen(), function.__qualname__)
        library.enable_object_caching()
        self.state.library = library
        return super().compile_extra(function)


class _HelperCompiler(EntryCompiler):
    library_class = _HelperLibrary


class _HelperDispatcher(CPUDispatcher):
    """A dispatcher that compiles one specialisation for all literal and narrow integer types."""

    def get_call_template(self, argument_types: Any, keyword_types: Any) -> Any:
        return super().get_call_template(tuple(map(_widen_type, argument_types)), keyword_types)


def _widen_type(numba_type: Any) -> Any:
    numba_type = types.unliteral(numba_type)
    is_narrow = isinstance(numba_type, types.Integer) and numba_type.bitwidth < 64
    return types.int64 if is_narrow else numba_type


@cache  # also keeps the dispatcher alive, since numba refers to it weakly
def register_helper(function: Callable[..., Any], **options: Any) -> Any:
    """Let compiled code call `function`, compiled with numba's `options`. Return its dispatcher."""
    options |= {"nopython": True, "no_cpython_wrapper": True}
    dispatcher = _HelperDispatcher(function, targetoptions=options, pipeline_class=_HelperCompiler)
    infer_global(function, types.Dispatcher(dispatcher))
    return dispatcher
