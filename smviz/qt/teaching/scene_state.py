"""The part of a scene's view state that belongs to no page: panels, toggles and cameras."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QWidget

from smviz.exporting.slides import describe_algorithm
from smviz.qt.commands import Command
from smviz.qt.pages.page import Page
from smviz.qt.pages.run_pane import RunPane
from smviz.qt.teaching.scene_cameras import capture_cameras
from smviz.qt.view_state import ViewState
from smviz.workspace.run import Run
from smviz.workspace.workspace import Workspace

SCENE_SECTION = "scene"
SCENE_TOGGLES = Command.PSEUDOCODE, Command.PREDICT


def capture_scene_state(page: Page) -> dict[str, Any]:
    return {
        "panels": page.list_open_panels(),
        **{toggle.name.lower(): page.commands[toggle].isChecked() for toggle in SCENE_TOGGLES},
        "cameras": capture_cameras(page),
    }


def capture_workspace(page: Page) -> Workspace:
    """Return a copy of the workspace on screen, with the view of the current `page`."""
    controller = page.controller
    assert controller.workspace
    controller.capture_view_state()
    view_state = controller.workspace.view_state | {SCENE_SECTION: capture_scene_state(page)}
    return replace(controller.workspace, view_state=view_state).create_copy()


def list_visible_runs(page: QWidget) -> list[Run]:
    """Return the runs that `page` shows, from left to right."""
    panes = sorted(page.findChildren(RunPane), key=lambda pane: pane.mapTo(page, QPoint()).x())
    return [pane.run for pane in panes if pane.isVisible() and pane.run]


def describe_algorithms(page: QWidget) -> str:
    """Return the names of the algorithms whose runs `page` shows."""
    names = (describe_algorithm(run.settings) for run in list_visible_runs(page))
    return " | ".join(dict.fromkeys(names))


def get_scene_state(workspace: Workspace) -> ViewState:
    return ViewState(workspace.view_state).get_section(SCENE_SECTION)
