"""The commands that open a file, and the routing of each file to its consumer."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from smviz.formats.languages import is_language_file
from smviz.qt.commands import Command
from smviz.qt.controllers.file_loader import FileLoader, OpenRequest
from smviz.qt.dialogs.file_dialogs import (
    AUTOMATON_FILTER,
    TRACE_FILTER,
    WORKSPACE_FILTER,
    prompt_open_path,
)
from smviz.qt.dialogs.import_dialog import ImportDialog
from smviz.qt.import_request import ImportRequest, ImportRole
from smviz.qt.shell.page_stack import PageStack


class FileRouter:
    def __init__(self, window: QWidget, stack: PageStack, file_loader: FileLoader) -> None:
        self.window = window
        self.stack = stack
        self.file_loader = file_loader
        self.preview_worker = file_loader.controller.create_worker()
        stack.commands.bind_handler(Command.OPEN, self._prompt_traces_path)
        stack.commands.bind_handler(Command.OPEN_LANGUAGE, self._prompt_automaton_path)
        stack.commands.bind_handler(Command.IMPORT, self._show_import_dialog)
        file_loader.message_bar.import_requested.connect(self._show_import_dialog)
        for page in stack.pages:
            page.open_requested.connect(self._open_on_first_page)

    def open_file(self, path: Path) -> None:
        role = ImportRole.AUTOMATON if is_language_file(path) else ImportRole.TRAINING
        self._route_request(ImportRequest(path, role))

    def import_file(self, request: ImportRequest) -> None:
        self.file_loader.message_bar.hide()
        self._route_request(request)

    def _route_request(self, request: ImportRequest) -> None:
        """Load training traces, or pass `request` to a page, preferably the current one."""
        assert request.path
        if request.role is ImportRole.TRAINING:
            self.file_loader.open_file(OpenRequest(request.path, options=request.options))
            return
        self.file_loader.message_bar.hide()
        pages = self.stack.current_page, *self.stack.pages
        page = next(page for page in pages if request.role in page.import_roles)
        page.import_file(request)
        page.activate()

    def _open_on_first_page(self, path: Path) -> None:
        self.stack.pages[0].activate()
        self.open_file(path)

    def _prompt_traces_path(self) -> None:
        self._prompt_path("Open Traces", [TRACE_FILTER, WORKSPACE_FILTER])

    def _prompt_automaton_path(self) -> None:
        self._prompt_path("Open Automaton", [AUTOMATON_FILTER])

    def _prompt_path(self, title: str, filters: list[str]) -> None:
        last_path = self.file_loader.get_last_path()
        prompt_open_path(self.window, title, last_path, self.open_file, filters)

    def _show_import_dialog(self, request: ImportRequest | None = None, option: str = "") -> None:
        """Without a `request`, the dialog starts with the open trace file, if there is one."""
        if request is None and self.file_loader.request:
            request = self.file_loader.request.to_import_request()
        request = request or ImportRequest(None, ImportRole.TRAINING)
        dialog = ImportDialog(self.window, self.preview_worker, request, option)
        dialog.submitted.connect(self.import_file)
        dialog.open()
