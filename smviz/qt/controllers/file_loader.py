"""Loads samples and workspaces on a worker; the current workspace stays open meanwhile."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings
from PySide6.QtWidgets import QMenu

from smviz.core.assets import list_bundled_samples
from smviz.core.errors import ContradictionError, InputError, TooManyFactorsError
from smviz.core.sample import ContradictionPolicy
from smviz.core.sentence import format_count
from smviz.core.word_graph import Method
from smviz.formats.import_options import ImportOptions
from smviz.formats.training_data import load_training_sample
from smviz.learning.blue_fringe.settings import Settings
from smviz.qt.controllers.save_controller import SaveController
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.import_request import ImportRequest, ImportRole, attach_import_request
from smviz.qt.widgets.message_bar import MessageActions, MessageBar, Notice
from smviz.qt.widgets.progress_indicator import JobProgress
from smviz.workspace.run_configuration import METHODS, RunConfiguration
from smviz.workspace.shrinking import ShrunkConfigurations
from smviz.workspace.workspace import Workspace
from smviz.workspace.workspace_file import is_workspace_file, read_workspace

MAX_RECENT_FILES = 10


@dataclass(frozen=True)
class OpenRequest:
    path: Path
    title: str = ""
    """Set, like `description`, only for a bundled sample."""
    description: str = ""
    options: ImportOptions = field(default_factory=ImportOptions)
    contradiction_policy: ContradictionPolicy | None = None
    methods: tuple[Method, ...] = METHODS

    def to_import_request(self) -> ImportRequest:
        return ImportRequest(self.path, ImportRole.TRAINING, self.options)


class FileLoader(QObject):
    def __init__(
        self,
        controller: WorkspaceController,
        save_controller: SaveController,
        messages: MessageBar,
        recent: QMenu,
        samples: QMenu,
    ) -> None:
        super().__init__(controller)
        self.controller = controller
        self.message_bar = messages
        self.recent_menu = recent
        self.worker = controller.load_worker
        self.save_controller = save_controller
        self.request: OpenRequest | None = None
        """The request for the open trace file, if the workspace came from one."""
        self._progress = JobProgress("")

        self.bundled_requests = [OpenRequest(*sample) for sample in list_bundled_samples()]
        samples.setToolTipsVisible(True)
        for request in self.bundled_requests:
            action = samples.addAction(request.title)
            action.setToolTip(request.description)
            action.triggered.connect(partial(self.open_file, request))
        self._update_recent_menu()

    def get_progress(self) -> JobProgress | None:
        if self.controller.is_edit_pending:
            return JobProgress("Building the graphs…")
        return self._progress if self.worker.is_busy else None

    def open_file(self, request: OpenRequest) -> None:
        active_method = (
            self.controller.workspace.active_method if self.controller.workspace else "interfix"
        )

        def read_file() -> Workspace | InputError:
            try:
                if is_workspace_file(request.path):
                    return read_workspace(
                        request.path, self.controller.kernel_loader, self._on_build_progress
                    )
                with attach_import_request(request.to_import_request()):
                    sample = load_training_sample(
                        request.path, request.options, request.contradiction_policy
                    )
                title, loader = request.title or request.path.name, self.controller.kernel_loader
                configuration = RunConfiguration.from_sample(
                    sample,
                    title,
                    request.description,
                    loader,
                    request.methods,
                    self._on_build_progress,
                )
                configuration, method = (
                    configuration.load_sibling_tests().apply_worksheet_settings()
                )
                return Workspace([configuration], active_method=method or active_method)
            except InputError as error:
                return error

        self.start_job(
            f"Reading {request.path.name}…", read_file, partial(self._on_file_loaded, request)
        )

    def open_generated_workspace(
        self, build: Callable[[], Workspace], on_done: Callable[[], object] = lambda: None
    ) -> None:
        """Open the workspace that `build` returns on the worker, then call `on_done`."""

        def show_workspace(workspace: Workspace) -> None:
            self.message_bar.hide()
            self.request = None
            self.controller.open_workspace(workspace)
            on_done()

        self.start_job(
            "Opening…",
            build,
            lambda workspace: self.save_controller.confirm_replacement(
                workspace, partial(show_workspace, workspace)
            ),
        )

    def derive_configuration(
        self, edit_name: str, change: Callable[[RunConfiguration], RunConfiguration]
    ) -> None:
        """Add and select the result of `change`, which gets the current configuration."""

        def start_change() -> None:
            if configuration := self.controller.configuration:
                add = partial(self.controller.add_configurations, edit_name)
                self.start_job("Restarting…", partial(change, configuration), add)

        self.controller.run_after_edit(start_change)

    def apply_settings(self, settings: Settings) -> None:
        self.derive_configuration("Change Settings", lambda base: base.replace_settings(settings))

    def shrink_sample(
        self,
        shrink: Callable[[Callable[[int], None]], ShrunkConfigurations],
        on_added: Callable[[list[int]], None] | None = None,
    ) -> None:
        """Add the result of `shrink`. Pass its indices to `on_added`, or else select it."""

        def report_progress(trace_count: int) -> None:
            self._progress = JobProgress(f"Shrinking: {format_count(trace_count, 'trace')}…")

        def add_result(shrunk: ShrunkConfigurations) -> None:
            indices = self.controller.add_configurations(
                "Shrink Sample", *shrunk.configurations, select=on_added is None
            )
            if on_added:
                on_added(indices)
            self.message_bar.show_message(shrunk.message)

        self.start_job("Shrinking…", partial(shrink, report_progress), add_result)

    def start_job(
        self, text: str, job: Callable[[], object], on_finished: Callable[..., object]
    ) -> None:
        """Run `job` after any pending sample edit, and cancel any other job."""
        self.controller.run_after_edit(partial(self._replace_job, text, job, on_finished))

    def _replace_job(
        self, text: str, job: Callable[[], object], on_finished: Callable[..., object]
    ) -> None:
        self.worker.cancel()
        self._progress = JobProgress(text)
        self.worker.submit_job(job, on_finished)

    def _on_build_progress(self, fraction: float) -> None:
        self._progress = JobProgress("Building the graphs…", fraction)

    def _on_file_loaded(self, request: OpenRequest, result: Workspace | InputError) -> None:
        if isinstance(result, Workspace):
            self.save_controller.confirm_replacement(
                result, partial(self._show_workspace, request, result)
            )
            return
        self.message_bar.show_message(str(result), self._get_recovery_actions(request, result))
        if self.controller.configuration is None:
            self.open_file(self.bundled_requests[0])

    def _show_workspace(self, request: OpenRequest, workspace: Workspace) -> None:
        notices = workspace.configuration.sample.notices
        if self.controller.configuration:
            self.message_bar.hide()
        import_request = None if workspace.path else request.to_import_request()
        self.message_bar.show_notice(Notice(" ".join(notices), request=import_request))
        self.request = None if workspace.path else request
        self.controller.open_workspace(workspace)
        self.confirm_untrusted_heuristics()
        if not request.title:
            paths = dict.fromkeys([str(request.path.resolve()), *self.get_recent_paths()])
            QSettings().setValue("recent", list(paths)[:MAX_RECENT_FILES])
            self._update_recent_menu()

    def confirm_untrusted_heuristics(self) -> None:
        """Show the code that came with the workspace, and ask whether it may run."""
        untrusted = (
            self.controller.workspace.untrusted_heuristics if self.controller.workspace else []
        )

        def on_loaded(_: object) -> None:
            self.controller.redraw_figures()

        def load_heuristics() -> None:
            self.start_job(
                "Loading…",
                lambda: [user_heuristic.load() for user_heuristic in untrusted],
                on_loaded,
            )

        if untrusted:
            self.message_bar.show_message(
                "This workspace holds Python code, which has not been run. The saved steps can be "
                "browsed without it. Run it only if you trust whoever wrote it.",
                {"Run This Code": load_heuristics},
                "\n".join(
                    f"# {user_heuristic.name}\n{user_heuristic.source}"
                    for user_heuristic in untrusted
                ),
            )

    def _get_recovery_actions(self, request: OpenRequest, error: InputError) -> MessageActions:
        alternatives = {}
        if isinstance(error.__cause__ or error, ContradictionError):  # see `attach_import_request`
            alternatives["Drop Both"] = replace(request, contradiction_policy="drop")
            alternatives["Keep the Majority"] = replace(request, contradiction_policy="majority")
        elif isinstance(error, TooManyFactorsError):
            alternatives["Open the Prefix Tree Alone"] = replace(request, methods=("prefix",))
        choices = {
            title: partial(self.open_file, alternative)
            for title, alternative in alternatives.items()
        }
        return choices or self.message_bar.get_recovery_actions(error)

    def get_recent_paths(self) -> list[str]:
        paths = QSettings().value("recent", [], list)
        return [str(path) for path in paths] if isinstance(paths, list) else []

    def _update_recent_menu(self) -> None:
        self.recent_menu.clear()
        for path in self.get_recent_paths():
            action = self.recent_menu.addAction(path.replace("&", "&&"))
            action.triggered.connect(partial(self.open_file, OpenRequest(Path(path))))
        self.recent_menu.setEnabled(not self.recent_menu.isEmpty())

    def get_last_path(self) -> str:
        return next(iter(self.get_recent_paths()), "")

    def cancel_jobs(self) -> None:
        """Cancel loading. If nothing is open yet, open the default sample instead."""
        self.worker.cancel()
        if self.controller.configuration is None:
            self.open_file(self.bundled_requests[0])
