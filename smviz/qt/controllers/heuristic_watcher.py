"""Loads a user heuristic, and reloads it whenever its file changes."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer
from PySide6.QtWidgets import QWidget

from smviz.learning.blue_fringe.user_heuristic import UserHeuristic
from smviz.qt.actions import ActionRegistry
from smviz.qt.commands import Command
from smviz.qt.controllers.file_loader import FileLoader
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.dialogs.file_dialogs import prompt_open_path
from smviz.workspace.run_configuration import RunConfiguration


class HeuristicWatcher(QObject):
    """Watches the heuristic file that the user chose, until another heuristic is chosen."""

    def __init__(
        self,
        controller: WorkspaceController,
        commands: ActionRegistry,
        file_loader: FileLoader,
        window: QWidget,
    ) -> None:
        super().__init__(controller)
        self.controller = controller
        self.file_loader = file_loader
        self.window = window
        commands.bind_handler(Command.HEURISTIC, self.prompt_path)
        self.path: Path | None = None
        self._watcher = QFileSystemWatcher(self)
        self._contents: object = None
        self._debounce_timer = QTimer(self, singleShot=True, interval=150)
        self._debounce_timer.timeout.connect(self._reload_file)
        # Many editors save by replacing the file, which only a watch on its directory detects.
        for signal in self._watcher.fileChanged, self._watcher.directoryChanged:
            signal.connect(lambda _: self._debounce_timer.start())
        controller.configuration_changed.connect(self._on_configuration_changed)

    def load_file(self, path: Path) -> None:
        """Load `path`. It is watched even if loading fails, so that saving a fix reloads it."""
        self._watch_file(path.absolute())
        workspace = self.controller.workspace
        untrusted = workspace.untrusted_heuristics if workspace else []
        self.file_loader.derive_configuration(
            "Load Heuristic", partial(_apply_heuristic_file, path, untrusted)
        )

    def _watch_file(self, path: Path | None) -> None:
        self.path = path
        self._contents = _read_contents(path)
        if watched := [*self._watcher.files(), *self._watcher.directories()]:
            self._watcher.removePaths(watched)
        if path and path.exists():
            self._watcher.addPaths([str(path), str(path.parent)])

    def _reload_file(self) -> None:
        if self.path and _read_contents(self.path) not in (None, self._contents):
            self.file_loader.message_bar.hide()
            self.load_file(self.path)

    def _on_configuration_changed(self) -> None:
        assert self.controller.configuration
        user_heuristic = self.controller.configuration.settings.heuristic
        path = user_heuristic.path if isinstance(user_heuristic, UserHeuristic) else None
        if path != self.path and not (self.path and str(user_heuristic) == self.path.name):
            self._watch_file(path)

    def prompt_path(self) -> None:
        last_path = self.file_loader.get_last_path()
        prompt_open_path(self.window, "Load a Heuristic (.py)", last_path, self.load_file)


def _read_contents(path: Path | None) -> object:
    try:
        return path and path.read_bytes()
    except OSError:
        return None


def _apply_heuristic_file(
    path: Path, untrusted: list[UserHeuristic], configuration: RunConfiguration
) -> RunConfiguration:
    user_heuristic = UserHeuristic.read(path)
    if user_heuristic in untrusted:
        untrusted[untrusted.index(user_heuristic)].load()
    reloaded = configuration.replace_settings(
        configuration.settings.replace_heuristic(user_heuristic)
    )
    if str(configuration.settings.heuristic) == user_heuristic.name:
        reloaded.copy_current_steps(configuration)
    return reloaded
