"""Structural rules for the package: unique class names, acyclic imports, documented exports."""

import ast
import inspect
import re
from collections import defaultdict
from enum import EnumType
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import smviz

PACKAGE_DIRECTORY = Path(smviz.__file__).parent
CALLABLE_EXPORTS = [name for name in smviz.__all__ if callable(getattr(smviz, name))]


def parse_modules():
    """Return the syntax tree of each module, by dotted name."""
    trees = {}
    for path in PACKAGE_DIRECTORY.rglob("*.py"):
        parts = path.relative_to(PACKAGE_DIRECTORY.parent).with_suffix("").parts
        trees[".".join(parts).removesuffix(".__init__")] = ast.parse(path.read_bytes())
    return trees


def iter_imports(tree, module_names):
    """Yield every module that `tree` imports, at any nesting depth."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports must be absolute"
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                yield submodule if submodule in module_names else node.module


def find_import_cycle(trees):
    """Return the module names on one import cycle, or an empty list."""
    graph = {name: set(iter_imports(tree, trees)) for name, tree in trees.items()}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return []


def parse_documented_parameters(docstring):
    """Return the names in the Parameters or Attributes sections of a NumPy-style `docstring`."""
    _, *sections = re.split(r"(?m)^(\w[\w ]*)\n-{3,}$", docstring)
    names = set()
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        if title in ("Parameters", "Attributes"):
            for line in re.findall(r"(?m)^[\w*][^:\n]*", body):
                names.update(re.findall(r"\w+", line))
    return names


@pytest.fixture(scope="module")
def trees():
    return parse_modules()


def test_class_names_are_unique(trees):
    modules_by_class = defaultdict(list)
    for module, tree in trees.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef):
                modules_by_class[node.name.lstrip("_")].append(module)
    assert "Sample" in modules_by_class
    assert {name: modules for name, modules in modules_by_class.items() if len(modules) > 1} == {}


def test_imports_are_acyclic(trees):
    assert find_import_cycle(trees) == []


def test_cycle_detection_includes_nested_imports():
    sources = {
        "p.a": "if TYPE_CHECKING:\n    from p.b import B",
        "p.b": "def load():\n    from p import c",
        "p.c": "import p.a",
    }
    trees = {name: ast.parse(source) for name, source in sources.items()}
    assert set(find_import_cycle(trees)) == set(sources)


@pytest.mark.parametrize("name", CALLABLE_EXPORTS)
def test_export_documents_summary_and_parameters(name):
    export = getattr(smviz, name)
    docstring = inspect.cleandoc(export.__doc__ or "")
    assert docstring.partition("\n\n")[0].endswith("."), "the summary is missing"
    if isinstance(export, EnumType):
        return
    parameters = {key for key in inspect.signature(export).parameters if not key.startswith("_")}
    assert parameters - parse_documented_parameters(docstring) == set()
