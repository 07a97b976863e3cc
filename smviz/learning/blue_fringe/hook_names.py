"""Detection of a misspelled hook in a heuristic file, which would otherwise be ignored."""

import ast
import builtins
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import NamedTuple

HOOKS = "score", "compatible", "prioritize_blue", "mark_sink"
MIN_SIMILARITY = 0.75
"""The `difflib` ratio from which a name is a misspelling: `compat` is one, `compare` is not."""


class Misspelling(NamedTuple):
    name: str
    hook: str
    line: int


def find_misspelled_hook(tree: ast.Module, namespace: Mapping[str, object]) -> Misspelling | None:
    """Return the first unused function whose name is close to that of an undefined hook.

    Parameters
    ----------
    tree
        The file's syntax tree.
    namespace
        The file's globals after it has run.
    """
    undefined_hooks = [hook for hook in HOOKS if hook not in namespace]
    used_names = {name for statement in tree.body for name in _iter_used_names(statement)}
    for name, line in _iter_bindings(tree):
        value = namespace.get(name)
        is_function = callable(value) and not isinstance(value, type)
        if not is_function or name in used_names or hasattr(builtins, name):
            continue
        if matches := get_close_matches(name.lower(), undefined_hooks, 1, MIN_SIMILARITY):
            return Misspelling(name, matches[0], line)
    return None


def _iter_used_names(statement: ast.stmt) -> Iterator[str]:
    """Yield the names that `statement` reads, other than in a function's calls of itself."""
    own_name = statement.name if isinstance(statement, ast.FunctionDef) else None
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id != own_name:
            yield node.id


def _iter_bindings(tree: ast.Module) -> Iterator[tuple[str, int]]:
    """Yield each name that is defined, assigned or imported, with its line."""
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name=name) | ast.Name(id=name, ctx=ast.Store()):
                yield name, node.lineno
            case ast.alias():
                yield node.asname or node.name, node.lineno
