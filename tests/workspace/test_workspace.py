from dataclasses import replace
from pathlib import Path

import pytest

from smviz.algebra.drawn_automaton import DrawnAutomaton
from smviz.learning.kernel_loader import KernelLoader
from smviz.workspace.workspace import Lecture
from smviz.workspace.workspace_file import read_workspace

FIXTURE = Path(__file__).parents[1] / "workspaces/version_1.smviz"
PARTS = {"drawing": DrawnAutomaton().add_state(0j), "lecture": Lecture("Monoids")}


@pytest.mark.parametrize("name", PARTS)
@pytest.mark.parametrize("is_saved", [False, True])
def test_inherited_part_keeps_saved_state(name, is_saved):
    previous = read_workspace(FIXTURE, KernelLoader())
    replacement = replace(previous, path=None)
    setattr(previous, name, PARTS[name])
    if is_saved:
        previous.saved_fingerprint = previous.compute_fingerprint()
    replacement.inherit_parts(previous)
    assert getattr(replacement, name) is PARTS[name]
    assert replacement.list_unsaved_parts() == (set() if is_saved else {name})


def test_workspace_from_file_inherits_nothing():
    workspace = read_workspace(FIXTURE, KernelLoader())
    workspace.inherit_parts(replace(workspace, **PARTS))
    assert (workspace.drawing, workspace.lecture) == (None, Lecture())
