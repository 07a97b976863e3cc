"""The bar that reports a poor result of a finished run and suggests other methods."""

from functools import partial

from PySide6.QtWidgets import QFrame, QPushButton

from smviz.core.word_graph import Method
from smviz.qt.actions import ActionRegistry
from smviz.qt.commands import Command
from smviz.qt.widgets.builders import create_label, set_box_layout
from smviz.qt.worker import Worker
from smviz.viewmodels.search_results import describe_poor_result
from smviz.workspace.run_configuration import RunConfiguration


class SearchSuggestionBar(QFrame):
    def __init__(self, worker: Worker, commands: ActionRegistry) -> None:
        super().__init__()
        self.hide()
        self.setProperty("kind", "message")
        self.worker = worker
        self._inputs: object = None
        self.text = create_label()
        self.button = QPushButton("Search Instead")
        self.button.setToolTip("Learn by splitting states as well as merging them")
        self.minimal_button = QPushButton("Smallest Monoid…")
        self.minimal_button.clicked.connect(commands[Command.MINIMAL_MONOID].trigger)
        set_box_layout(self, self.text, self.minimal_button, self.button, across=True, spacing=8)
        self.setContentsMargins(8, 0, 2, 0)

    def check_results(self, configuration: RunConfiguration, methods: list[Method]) -> None:
        """Check the results of `methods`, whose final steps are displayed, on a worker."""

        runs = configuration.runs
        methods = [method for method in methods if method in runs and runs[method].is_complete]
        inputs = [runs[method] for method in methods], configuration.test_sets
        if inputs == self._inputs:
            return
        self._inputs = inputs
        self.worker.cancel()
        self.hide()
        self.minimal_button.hide()
        if "interfix" in methods:
            self.worker.submit_job(
                lambda: runs["interfix"].get_model().cayley.verdict.is_monoid,
                self.minimal_button.setHidden,
            )
        for method in methods:
            self.worker.submit_job(
                partial(describe_poor_result, configuration, method), self._show_message
            )

    def _show_message(self, text: str) -> None:
        if text:
            self.text.setText(text)
            self.show()
