"""The main window: it creates the controllers and pages, and shows their messages."""

from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QMainWindow

from smviz.core.assets import get_asset_path
from smviz.core.errors import InputError
from smviz.drawing.graphviz import GraphvizProcess
from smviz.formats.languages import is_language_file
from smviz.learning.blue_fringe.user_heuristic import UntrustedHeuristicError
from smviz.qt.actions import ActionRegistry
from smviz.qt.commands import Command
from smviz.qt.compare.page import ComparePage
from smviz.qt.controllers.export_controller import ExportController
from smviz.qt.controllers.expression_syntax import populate_syntax_menu
from smviz.qt.controllers.file_loader import FileLoader, OpenRequest
from smviz.qt.controllers.heuristic_watcher import HeuristicWatcher
from smviz.qt.controllers.model_saver import ModelSaver
from smviz.qt.controllers.sample_controller import SampleController
from smviz.qt.controllers.save_controller import SaveController
from smviz.qt.controllers.target_loader import TargetLoader
from smviz.qt.controllers.undo_actions import bind_undo_commands
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.dialogs.shortcut_dialog import ShortcutDialog
from smviz.qt.evaluate.page import EvaluatePage
from smviz.qt.experiment.page import ExperimentPage
from smviz.qt.learn.minimal_dialog import bind_minimal_commands
from smviz.qt.learn.page import LearnPage
from smviz.qt.monoid.page import MonoidPage
from smviz.qt.pages.run_pane import RunPane
from smviz.qt.search.page import SearchPage
from smviz.qt.search.suggestion_bar import SearchSuggestionBar
from smviz.qt.shell.file_router import FileRouter
from smviz.qt.shell.page_stack import PageStack
from smviz.qt.shell.panel_commands import PanelCommands
from smviz.qt.shell.theme_switcher import ThemeSwitcher
from smviz.qt.shell.toolbar import MainToolbar
from smviz.qt.shell.window_state import WindowStateStore
from smviz.qt.teaching.teaching_controller import TeachingController
from smviz.qt.widgets.builders import create_column
from smviz.qt.widgets.control_key_filter import ControlKeyFilter
from smviz.qt.widgets.message_bar import MessageBar
from smviz.qt.widgets.progress_indicator import JobProgress, ProgressIndicator
from smviz.workspace.run_configuration import RunConfiguration


class Window(QMainWindow):
    def __init__(self, path: Path | None = None, graphviz: GraphvizProcess | None = None) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowIcon(QIcon(str(get_asset_path("resources/icon.svg"))))
        controller = self.controller = WorkspaceController(self, graphviz)
        commands = self.commands = ActionRegistry(self)
        self.theme_switcher = ThemeSwitcher(self, commands)
        self.message_bar = MessageBar()
        self.save_controller = SaveController(controller, self)
        loader = self.file_loader = FileLoader(
            controller,
            self.save_controller,
            self.message_bar,
            commands.submenus[Command.RECENT_FILES],
            commands.submenus[Command.BUNDLED_SAMPLES],
        )
        if path and not is_language_file(path):  # loads while the pages are constructed
            loader.open_file(OpenRequest(path))
        else:
            loader.open_file(loader.bundled_requests[0])
        self.heuristic_watcher = HeuristicWatcher(controller, commands, loader, self)
        self.model_saver = ModelSaver(controller, commands, self)
        self.sample_controller = SampleController(controller, commands, loader, self)
        self.target_loader = TargetLoader(controller)

        self.learn_page = LearnPage(
            controller, commands, loader, self.target_loader, self.heuristic_watcher
        )
        self.monoid_page = MonoidPage(controller, commands, self.target_loader)
        self.evaluate_page = EvaluatePage(controller, commands, loader)
        self.compare_page = ComparePage(controller, commands, loader)
        self.search_page = SearchPage(controller, commands)
        self.experiment_page = ExperimentPage(controller, commands, loader)
        self.stack = PageStack(controller, commands)
        self.teaching_controller = TeachingController(
            self,
            self.stack,
            commands,
            loader,
            self.learn_page,
            self.monoid_page,
            lambda: self.stack.current_page,
        )
        self.setCentralWidget(create_column(self.message_bar, (self.teaching_controller.body, 1)))
        self.stack.add_pages(
            [
                self.learn_page,
                self.monoid_page,
                self.evaluate_page,
                self.compare_page,
                self.search_page,
                self.experiment_page,
            ]
        )

        self.file_router = FileRouter(self, self.stack, loader)
        self.export_controller = ExportController(
            controller, commands, self, lambda: self.stack.current_page.list_export_choices()
        )
        self.panel_commands = PanelCommands(self.stack)
        self.toolbar = MainToolbar(self.stack)
        self.addToolBar(self.toolbar)
        self.suggestion_bar = SearchSuggestionBar(controller.create_worker(), commands)
        self.progress_indicator = ProgressIndicator(self._get_progress, commands[Command.CANCEL])
        for widget in self.suggestion_bar, self.progress_indicator:
            self.statusBar().addPermanentWidget(widget)
            widget.hide()
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().setFixedHeight(self.fontMetrics().height() + 8)
        self.theme_switcher.apply_style_sheet()
        self._bind_commands()
        self._connect_signals()
        ControlKeyFilter(self)
        self.resize(self.screen().availableSize().boundedTo(QSize(1560, 920)))
        self.state_store = WindowStateStore(self, commands)
        commands.start_updates()
        self.stack.current_page.get_figure_views()[-1].setFocus()
        if path and is_language_file(path):
            self.open_file(path)

    def _connect_signals(self) -> None:
        controller = self.controller
        for signal in (
            controller.workspace_changed,
            controller.undo_group.indexChanged,
            controller.load_worker.changed,
            self.stack.page_changed,
        ):
            signal.connect(lambda *_: self.commands.update_states())
        controller.jobs_changed.connect(self.progress_indicator.start_polling)
        controller.jobs_changed.connect(self._update_suggestion)
        self.stack.page_changed.connect(self._update_suggestion)
        controller.failed.connect(self._show_error)
        controller.noticed.connect(self.message_bar.show_notice)
        controller.status_message.connect(self._show_status)
        for signal in (
            controller.retried,
            controller.status_message,
            controller.configuration_changed,
        ):
            signal.connect(self.message_bar.dismiss_error)
        controller.configuration_removed.connect(self._offer_restore)
        controller.workspace_changed.connect(self._update_title)
        self.suggestion_bar.button.clicked.connect(self.search_page.start_search)
        for pane in self.findChildren(RunPane):
            pane.monoid_requested.connect(self._show_learned_monoid)

    def _show_learned_monoid(self) -> None:
        self.monoid_page.show_result("interfix")
        self.monoid_page.activate()

    def _update_suggestion(self) -> None:
        if configuration := self.controller.configuration:
            methods = self.stack.current_page.get_result_methods()
            is_suppressed = self.controller.is_showing_scene
            self.suggestion_bar.check_results(configuration, [] if is_suppressed else methods)

    def open_file(self, path: Path) -> None:
        self.file_router.open_file(path)

    def _update_title(self) -> None:
        workspace = self.controller.user_workspace
        assert workspace
        title = workspace.path.name if workspace.path else workspace.configuration.title
        if workspace.has_unsaved_changes:
            title += " •"
        self.setWindowTitle(f"{title} – smviz".replace("[*]", "[*][*]"))

    def _show_status(self, text: str) -> None:
        self.statusBar().showMessage(text, 8000)

    def _show_error(self, error: InputError) -> None:
        workspace = self.controller.workspace
        if (
            isinstance(error, UntrustedHeuristicError)
            and workspace
            and workspace.untrusted_heuristics
        ):
            self.file_loader.confirm_untrusted_heuristics()
        else:
            self.statusBar().clearMessage()
            self.message_bar.show_error(error)

    def _offer_restore(self, configuration: RunConfiguration) -> None:
        workspace = self.controller.workspace

        def restore_run() -> None:
            if self.controller.workspace is workspace:
                self.controller.add_configurations("Restore Run", configuration)

        self.message_bar.show_message(
            f"The run “{configuration.name}” is removed.", {"Restore": restore_run}
        )

    def _get_progress(self) -> JobProgress | None:
        page_progress = [page.get_progress() for page in self.stack.pages]
        progress = self.model_saver.get_progress(), self.file_loader.get_progress(), *page_progress
        return next(filter(None, progress), None)

    def cancel_jobs(self) -> None:
        self.file_loader.cancel_jobs()
        self.model_saver.cancel_jobs()
        for page in self.stack.pages:
            page.cancel_jobs()
        self.progress_indicator.update_progress()

    def _show_about(self) -> None:
        name = "smviz"
        with suppress(PackageNotFoundError):  # run from a checkout that is not installed
            name += f" {version('smviz')}"
        self.message_bar.show_message(
            f"{name} follows Simon Dieck and Sicco Verwer, “Learning Syntactic "
            "Monoids from Samples by extending known Algorithms for learning State Machines” "
            "(ICGI 2023)."
        )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_file(
            next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
        )

    def closeEvent(self, event: QCloseEvent) -> None:
        workspace = self.controller.user_workspace
        if self.controller.is_edit_pending:
            event.ignore()
            self.controller.run_after_edit(self.close)
            return
        if self.model_saver.worker.is_busy or self.controller.write_worker.is_busy:
            event.ignore()
            choices = {"Quit Without It": self._cancel_writes_and_close}
            self.message_bar.show_message(
                "A file is still being computed, and is not saved yet.", choices
            )
            if not self.model_saver.worker.is_busy:  # a plain write is short, so close after it
                self.controller.write_worker.submit_job(lambda: None, self._close_after_write)
            return
        if workspace and workspace.has_unsaved_changes:
            event.ignore()
            self.save_controller.confirm_unsaved_changes(self.close_without_saving)
            return
        self.teaching_controller.exit_all_modes()
        self.state_store.save_state()
        for page in self.stack.pages:
            page.shut_down()
        self.controller.close()

    def _close_after_write(self, _: None) -> None:
        if not self.message_bar.is_showing_error:
            self.close()

    def _cancel_writes_and_close(self) -> None:
        self.model_saver.cancel_jobs()
        self.controller.write_worker.cancel()
        self.close()

    def close_without_saving(self) -> None:
        """Close the window, discarding unsaved changes and unfinished writes."""
        self.file_loader.worker.cancel()
        if workspace := self.controller.user_workspace:
            self.controller.mark_saved(
                workspace.path, workspace.compute_fingerprint(), workspace.file_digest
            )
        self._cancel_writes_and_close()

    def _bind_commands(self) -> None:
        commands = self.commands
        bind_undo_commands(self.controller, commands)
        bind_minimal_commands(self, self.controller, commands)
        populate_syntax_menu(commands.submenus[Command.EXPRESSION_SYNTAX])
        commands.bind_handler(Command.SAVE, self.save_controller.save_workspace)
        commands.bind_handler(Command.SAVE_AS, self.save_controller.save_workspace_as)
        commands.bind_handler(Command.QUIT, self.close)
        commands.bind_handler(Command.CANCEL, self._on_cancel_triggered)
        commands.bind_handler(Command.SHORTCUTS, lambda: ShortcutDialog(self, commands).show())
        commands.bind_handler(Command.ABOUT, self._show_about)

    def _on_cancel_triggered(self) -> None:
        self.cancel_jobs()  # first, since leaving a scene starts the jobs that restore the views
        self.teaching_controller.exit_current_mode()
