import errno
import os
import sys

import pytest

from smviz import api, build_graph, read_sample
from smviz.cli.progress import ProgressReporter
from smviz.learning.blue_fringe import compiler, kernel_choice
from smviz.learning.jit import compiler as jit_compiler


@pytest.mark.parametrize("cached, limit, expected", [(0, 18, True), (1, 18, False), (0, 19, False)])
def test_only_uncached_compilation_is_announced(monkeypatch, capsys, cached, limit, expected):
    monkeypatch.setattr(kernel_choice, "is_kernel_available", lambda: cached)
    monkeypatch.setattr(kernel_choice, "MAX_PYTHON_STATES", 1)
    monkeypatch.setattr(compiler, "MIN_COMPILED_STATES", limit)
    ProgressReporter().on_graph_built(build_graph(read_sample("t.txt")))
    assert ("Compiling" in capsys.readouterr().err) == expected


def test_progress_bar_on_terminal(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with ProgressReporter() as progress:
        api.learn("t.txt", on_graph=progress.on_graph_built, progress=progress.on_merge_progress)
    captured = capsys.readouterr()
    assert captured.out == "" and "6 red of 6 states" in captured.err


def _double(x):
    return 2 * x


def test_compilation_with_unwritable_cache(tmp_path, monkeypatch):
    def raise_no_space(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    unusable, cache = tmp_path / "t.txt/cache", tmp_path / "cache"
    (entry,) = jit_compiler.compile_entries([_double], [], unusable, inline=False)
    assert (entry(2), entry.stats.cache_path, jit_compiler.is_writable_directory(unusable)) == (
        4,
        None,
        False,
    )
    (entry,) = jit_compiler.compile_entries([_double], [], cache, inline=False)
    monkeypatch.setattr(os, "replace", raise_no_space)
    assert (entry(3), jit_compiler.has_cached_entries(cache, [_double])) == (6, False)
