"""Reads the target language from an expression or a file, on a worker."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from smviz.algebra.regex_terms import format_symbol
from smviz.debugging.target import TargetLanguage
from smviz.formats.import_options import ImportOptions
from smviz.qt.controllers.expression_syntax import read_expression
from smviz.qt.controllers.language_import import read_language_file
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.import_request import ImportRole

Callback = Callable[[], object]


class TargetLoader:
    def __init__(self, controller: WorkspaceController) -> None:
        self.controller = controller
        self.worker = controller.create_worker()

    def apply_text(self, text: str, on_done: Callback = lambda: None) -> None:
        """Make the target match `text` (an expression, its name, or empty), then call `on_done`."""
        text = text.strip()
        target = self.controller.target
        if not text:
            self.controller.set_target(None)
        if not text or (target and target.name == text):
            on_done()
            return

        # Σ, “.” and complements range over the sample's symbols too.
        configuration = self.controller.configuration
        symbols = configuration.sample.alphabet.symbols if configuration else ()

        def read_target() -> TargetLanguage:
            alphabet = " ".join(map(format_symbol, symbols))
            retry = partial(self.apply_text, text, on_done)
            source = read_expression(text, alphabet, retry, self.controller.show_notice)
            return TargetLanguage(source.name, source.automaton)

        self._submit_read(read_target, on_done)

    def open_file(self, path: Path, options: ImportOptions | None = None) -> None:
        def read_target() -> TargetLanguage:
            notify = self.controller.show_notice
            source = read_language_file(path, ImportRole.TARGET, options, notify)
            return TargetLanguage(path.name, source.automaton)

        self._submit_read(read_target, lambda: None)

    def _submit_read(self, read_target: Callable[[], TargetLanguage], on_done: Callback) -> None:
        def store_target(target: TargetLanguage) -> None:
            self.controller.set_target(target)
            on_done()

        self.worker.cancel()
        self.worker.submit_job(read_target, store_target)
