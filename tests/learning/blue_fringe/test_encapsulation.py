"""Only the `blue_fringe` package may access the learner's arrays and kernel."""

import ast
import re
from pathlib import Path

import pytest

import smviz

PACKAGE_DIRECTORY = Path(smviz.__file__).parent
INTERNAL_MODULE = re.compile(r"smviz\.learning\.blue_fringe\.kernel(_arrays)?\b")
INTERNAL_ATTRIBUTES = {"arrays", "memory_views", "kernel", "kernel_state"}


def iter_internal_accesses(source, attributes=INTERNAL_ATTRIBUTES):
    """Yield the line number of each use in `source` of a kernel module or of `attributes`."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute) and node.attr in attributes:
            yield node.lineno
        elif isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            if any(INTERNAL_MODULE.match(prefix + name.name) for name in node.names):
                yield node.lineno


@pytest.mark.parametrize(
    "source",
    [
        "learner.arrays.history",
        "run.learner.memory_views",
        "learner.kernel_state",
        "from smviz.learning.blue_fringe import kernel_arrays",
        "from smviz.learning.blue_fringe.kernel import memory",
        "import smviz.learning.blue_fringe.kernel.fold",
    ],
)
def test_internal_access_is_detected(source):
    assert list(iter_internal_accesses(source)) == [1]


def test_other_packages_use_only_learner_methods():
    violations = []
    for path in PACKAGE_DIRECTORY.rglob("*.py"):
        if path.is_relative_to(PACKAGE_DIRECTORY / "learning" / "blue_fringe"):
            continue
        attributes = INTERNAL_ATTRIBUTES
        if path.is_relative_to(PACKAGE_DIRECTORY / "learning" / "search"):
            attributes = attributes - {"kernel_state"}  # the annealers have their own
        lines = iter_internal_accesses(path.read_text(encoding="utf-8"), attributes)
        violations += [f"{path}:{line}" for line in lines]
    assert violations == []
