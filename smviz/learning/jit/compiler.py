"""Lazy compilation of a kernel with numba, into a cache directory per kernel."""

import hashlib
import inspect
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from types import ModuleType
from typing import Any

from platformdirs import user_cache_path

from smviz.learning.jit import intrinsics

EntryPoint = Callable[..., Any]
_CONFIG_LOCK = Lock()
_register_intrinsics = cache(intrinsics.register_intrinsics)


@cache
def compute_cache_directory(package: Path) -> Path:
    """Return the cache directory for the kernel whose source is in `package`.

    The name is a hash over all the kernel's files, since numba checks only the file that defines an
    entry point for changes.
    """
    numba = find_spec("numba")
    files = [*sorted(Path(__file__).parent.glob("*.py")), package.parent / "compiler.py"]
    files += sorted(package.glob("*.py"))
    files += [Path(numba.origin)] if numba and numba.origin else []
    return user_cache_path("smviz") / compute_fingerprint(files)


def compute_fingerprint(files: Iterable[Path]) -> str:
    """Return a hash of the Python version, and of the paths and modification times of `files`."""
    fingerprint = repr([sys.version, *((file, file.stat().st_mtime_ns) for file in files)])
    return hashlib.sha256(fingerprint.encode()).hexdigest()[:16]


def has_cached_entries(cache_directory: Path, entries: Sequence[EntryPoint]) -> bool:
    """Return whether `cache_directory` has at least one compiled file per entry point."""
    return len(list(cache_directory.glob("*/*.nbc"))) >= len(entries)


def is_writable_directory(cache_directory: Path) -> bool:
    """Create `cache_directory` and return whether it is writable.

    With an unwritable directory, numba would fail or write into the package.
    """
    try:
        cache_directory.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=cache_directory).close()
    except OSError:
        return False
    return True


def _ignore_cache_write_errors(entry: Any) -> Any:
    """Patch and return `entry`, so that a full disk only prevents caching."""
    save_overload = entry._cache.save_overload

    def try_save_overload(*compiled: object) -> None:
        with suppress(OSError):
            save_overload(*compiled)

    entry._cache.save_overload = try_save_overload
    return entry


def enable_caching(function: Any, cache_directory: Path) -> Any:
    """Cache the numba dispatcher or `CFunc` `function` in `cache_directory`, if it is writable."""
    import numba

    if not is_writable_directory(cache_directory):
        return function
    with _CONFIG_LOCK:
        default_directory, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_directory)
        try:
            function.enable_caching()
        finally:
            numba.config.CACHE_DIR = default_directory
    return _ignore_cache_write_errors(function)


def compile_entries(
    entries: Sequence[EntryPoint],
    modules: Iterable[ModuleType],
    cache_directory: Path,
    inline: bool,
    reference_types: Iterable[type] = (),
) -> list[EntryPoint]:
    """Return a numba dispatcher for each of `entries`, cached in `cache_directory`.

    The entry points can call the other functions of `modules`, which are inlined if `inline`.
    Named tuples of the `reference_types` are passed by reference, which compiles much faster.
    """
    import numba

    from smviz.learning.jit.pipelines import EntryCompiler, register_helper
    from smviz.learning.jit.references import register_reference_type

    # A kernel never allocates, and reference counting would cost more than a trial does.
    options: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
    with _CONFIG_LOCK:
        _register_intrinsics()
        for reference_type in reference_types:
            register_reference_type(reference_type)
        for module in modules:
            for _, function in inspect.getmembers(module, inspect.isfunction):
                if function.__module__ == module.__name__ and function not in entries:
                    register_helper(function, forceinline=inline, **options)
    jit = numba.njit(nogil=True, pipeline_class=EntryCompiler, **options)
    return [enable_caching(jit(entry), cache_directory) for entry in entries]
