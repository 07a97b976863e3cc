"""Only the workspace controller changes the workspace or emits the signals about it."""

import ast
import re
from dataclasses import fields
from pathlib import Path

import pytest
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSplitter

import smviz.qt
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.shell.window_state import get_splitter_key
from smviz.workspace.workspace import Workspace

SIGNALS = "|".join(
    name for name, value in vars(WorkspaceController).items() if isinstance(value, Signal)
)
FIELDS = "|".join([*(field.name for field in fields(Workspace)), "saved_fingerprint"])
MODEL_ATTRIBUTE = rf"(workspace\.({FIELDS})|annotations\.\w+|(?<![_\w])controller\.\w+)"
MUTATORS = "add|append|clear|discard|extend|insert|pop|remove|setdefault|update"
FORBIDDEN_ACCESS = re.compile(
    rf"\bcontroller\.({SIGNALS})\.emit$|{MODEL_ATTRIBUTE}\.({MUTATORS})$"
    r"|workspace\.(add|select|replace|remove|store|mark|release)_\w+$"
)


def find_violations(source):
    violations = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute | ast.Subscript):
            text = ast.unparse(node)
            is_write = not isinstance(node.ctx, ast.Load) and re.search(MODEL_ATTRIBUTE, text)
            if is_write or FORBIDDEN_ACCESS.search(text):
                violations.append(text)
    return violations


@pytest.mark.parametrize(
    "source",
    [
        "self.controller.failed.emit(error)",
        "notify = controller.noticed.emit",
        "run.annotations.bookmarks ^= {1}",
        "run.annotations.node_offsets.clear()",
        "self.controller.workspace.target = None",
        "del workspace.configurations[0]",
        "workspace.store_search_history(history)",
    ],
)
def test_checker_detects_violation(source):
    assert find_violations(source)


def test_only_controller_mutates_workspace():
    violations = {
        path.name: found
        for path in Path(smviz.qt.__file__).parent.rglob("*.py")
        if path.name != "workspace_controller.py"
        and (found := find_violations(path.read_text("utf-8")))
    }
    assert violations == {}


def test_every_action_has_handler(user):
    assert [command for command, action in user.window.commands.items() if not action.handler] == []


def test_splitter_keys_are_unique(user):
    keys = [get_splitter_key(splitter) for splitter in user.window.findChildren(QSplitter)]
    assert len(set(keys)) == len(keys) > 10
