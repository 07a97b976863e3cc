"""A copy of the part of a workspace that undo restores."""

from smviz.core.word_graph import WordGraph
from smviz.workspace.workspace import Workspace


class WorkspaceCheckpoint:
    """The configurations, target, drawing, experiment and lecture, and each run's annotations.

    Runs and graphs are shared, not copied. Current steps, search histories and the inspected
    language are not edits, so they are left out.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._configurations = list(workspace.configurations)
        self._current_index = workspace.current_index
        self._target = workspace.target
        self._experiment = workspace.experiment
        self._drawing = workspace.drawing
        self._lecture = workspace.lecture
        self._annotations = {
            run: (run.annotations.bookmarks.copy(), run.annotations.copy_node_offsets())
            for run in workspace.runs
        }

    @property
    def graphs(self) -> set[WordGraph]:
        return {run.graph for run in self._annotations}

    def is_identical(self, other: "WorkspaceCheckpoint") -> bool:
        return (
            [*map(id, self._configurations)] == [*map(id, other._configurations)]
            and self._current_index == other._current_index
            and self._target is other._target
            and self._experiment is other._experiment
            and self._lecture == other._lecture
            and self._drawing == other._drawing
            and self._annotations == other._annotations
        )

    def restore_workspace(self, workspace: Workspace) -> None:
        workspace.configurations = list(self._configurations)
        workspace.target = self._target
        workspace.experiment = self._experiment
        workspace.drawing = self._drawing
        workspace.lecture = self._lecture
        for run, (bookmarks, offsets) in self._annotations.items():
            run.annotations.bookmarks = bookmarks.copy()
            run.annotations.node_offsets = {key: dict(nodes) for key, nodes in offsets.items()}
        workspace.select_configuration(self._current_index)
