"""The Monoid page: views of a language's monoid and DFA, and the language's properties."""

from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtGui import QShowEvent

from smviz.core.alphabet import Word
from smviz.core.word_graph import Method
from smviz.formats.generators import GENERATOR_SUFFIXES, write_generators
from smviz.qt.actions import ActionRegistry
from smviz.qt.canvas.canvas_view import CanvasView
from smviz.qt.commands import Command
from smviz.qt.controllers.target_loader import TargetLoader
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.dialogs.export_choices import ExportChoice
from smviz.qt.dialogs.file_dialogs import prompt_save_path
from smviz.qt.font_scaling import get_font_scale
from smviz.qt.import_request import ImportRequest, ImportRole
from smviz.qt.monoid.detail_tabs import DetailTabs
from smviz.qt.monoid.editor_host import EditorHost
from smviz.qt.monoid.generate_dialog import GenerateDialog
from smviz.qt.monoid.monoid_views import MonoidTab
from smviz.qt.monoid.result_panel import ResultPanel
from smviz.qt.monoid.source_bar import SourceBar
from smviz.qt.monoid.table_exports import insert_table_choices
from smviz.qt.pages.page import Page
from smviz.qt.view_state import ViewState
from smviz.qt.widgets.builders import create_column, create_splitter, set_box_layout
from smviz.qt.widgets.dock_area import DockArea
from smviz.qt.widgets.progress_indicator import JobProgress
from smviz.viewmodels.focus import MonoidFocus
from smviz.viewmodels.inspection import Inspection
from smviz.workspace.language_source import LanguageSource

DETAILS_TITLE = "Classes, identities, calculator, language"


class MonoidPage(Page):
    name = "monoid"
    command = Command.PAGE_MONOID
    import_roles = ImportRole.AUTOMATON, ImportRole.TARGET

    def __init__(
        self, controller: WorkspaceController, commands: ActionRegistry, target_loader: TargetLoader
    ) -> None:
        super().__init__(controller, commands)
        self.target_loader = target_loader
        self.generation_worker = controller.create_worker()
        self._is_launching = True
        self.results = results = ResultPanel(controller, commands)
        self.verdict_bar, self.answer_bar = results.verdict_bar, results.answer_bar
        self.monoid_views, self.algebra_tabs = results.monoid_views, results.algebra_tabs
        self.focus_controller, self.questions = results.focus_controller, results.questions
        self.side_tabs = DetailTabs(controller, self.questions, target_loader)
        self.class_panel = self.side_tabs.class_panel
        self.calculator_panel = self.side_tabs.calculator_panel
        self.language_panel = self.side_tabs.language_panel
        self.source_bar = SourceBar(controller, commands, self.monoid_views.options_row)
        self.expression_field = self.source_bar.expression_field
        self.editor_host = EditorHost(self.source_bar, commands)
        body = create_splitter("editor", (self.editor_host, 1), (results, 2))
        body.setChildrenCollapsible(False)
        main = create_column(self.source_bar, (body, 1))
        self._square_size = self.verdict_bar.square_view.size()
        self.docks = DockArea("monoid", main)
        self.details_panel = self.docks.add_panel(
            "details", DETAILS_TITLE, self.side_tabs, size=320, is_open=False
        )
        set_box_layout(self, self.docks)
        self._connect_signals()
        self.results.show_source(None, None)

    def _connect_signals(self) -> None:
        self.source_bar.source_changed.connect(self.results.show_source)
        self.source_bar.inspected.connect(self.results.show_inspection)
        self.source_bar.stopped.connect(self.results.show_stop_reason)
        self.source_bar.source_box.activated.connect(self._on_source_selected)
        for command, handler in (
            (Command.GENERATE, self._open_generate_dialog),
            (Command.EXPORT_GENERATORS, self._prompt_generator_path),
        ):
            self.commands.bind_handler(command, handler, lambda: self.language_source is not None)
        self.editor_host.activation_requested.connect(self.activate)
        self.controller.inspection_requested.connect(self.show_model)
        self.controller.configuration_changed.connect(self._on_configuration_changed)
        self.results.inspection_changed.connect(self.side_tabs.show_inspection)
        self.results.inspection_changed.connect(lambda *_: self.commands.update_states())
        self.monoid_views.tabs.currentChanged.connect(self._on_tab_changed)
        self.class_panel.visibility_changed.connect(self._on_class_panel_visibility_changed)
        self.monoid_views.picked.connect(self._select_word)
        self.algebra_tabs.picked.connect(self._select_word)

    @property
    def language_source(self) -> LanguageSource | None:
        return self.results.language_source

    @property
    def inspection(self) -> Inspection | None:
        return self.results.inspection

    @property
    def focus(self) -> MonoidFocus:
        return self.focus_controller.focus

    def _on_class_panel_visibility_changed(self, is_visible: bool) -> None:
        self.answer_bar.set_reason_visible(not is_visible)

    def _on_tab_changed(self, tab: int) -> None:
        if self.is_current():
            self.commands[Command.PLAY].setChecked(False)
        self.can_step = self.can_play = tab == MonoidTab.CONSTRUCTION
        self.commands.update_states()

    def get_figure_views(self) -> list[CanvasView]:
        current = self.algebra_tabs.current_view
        views = [current.view] if current else self.monoid_views.get_figure_views()
        return self.editor_host.get_focused_views() or views

    def move_one_step(self, forward: bool) -> None:
        self.algebra_tabs.construction_view.move_by_steps(1 if forward else -1)

    def go_to_step(self, step: int) -> None:
        self.algebra_tabs.construction_view.go_to_step(step)

    def go_to_end(self) -> None:
        self.algebra_tabs.construction_view.go_to_end()

    def prompt_step(self) -> None:
        self.algebra_tabs.construction_view.prompt_step()

    def set_playing(self, is_playing: bool) -> None:
        if MonoidTab.CONSTRUCTION in self.algebra_tabs.views:
            self.algebra_tabs.construction_view.set_playing(is_playing)

    def set_display_mode(self, is_presenting: bool, scene_panels: Collection[str] | None) -> None:
        """Also hide the source bar: the verdict names the language or its expression."""
        super().set_display_mode(is_presenting, scene_panels)
        is_compact = is_presenting or scene_panels is not None
        self.source_bar.setVisible(not is_compact)
        self.editor_host.set_compact(is_compact)
        is_narrow = not (is_presenting and self.details_panel.isHidden())
        self.verdict_bar.set_stacked(is_compact and is_narrow)
        scale = get_font_scale(self) if scene_panels is None else 1
        self.verdict_bar.square_view.setFixedSize(self._square_size * scale)

    def show_result(self, method: Method) -> None:
        """Inspect the result of the run of `method`, unless it is already displayed."""
        assert self.controller.configuration
        self.source_bar.select_method(method)
        run = self.language_source.run if self.language_source and self.inspection else None
        if run is not self.controller.configuration.runs.get(method):
            self.source_bar.load_selected_source()

    def change_view(self, direction: int) -> bool:
        """Move `direction` products or else tabs, and return whether there was one."""
        if self.can_step and self.algebra_tabs.construction_view.move_by_steps(direction):
            return True
        tabs = self.monoid_views.tabs
        index = tabs.currentIndex() + direction
        if not 0 <= index < tabs.count():
            return False
        tabs.setCurrentIndex(index)
        return True

    def showEvent(self, event: QShowEvent) -> None:
        if self.inspection is None and not self.source_bar.worker.is_busy:
            self.source_bar.load_selected_source()

    def _on_configuration_changed(self) -> None:
        """Switch to the new run's result, unless an automaton was opened at launch."""
        assert self.controller.configuration
        runs = self.controller.configuration.runs
        at_launch = self._is_launching
        self._is_launching = False
        if self.language_source and self.language_source.run in runs.values():
            return
        if at_launch and (self.language_source or self.source_bar.worker.is_busy):
            return
        self.results.pending_state = None
        if self.source_bar.source_box.currentData() not in runs:
            self.source_bar.select_method(list(runs)[-1])
        self.source_bar.clear_source()
        if self.isVisible():
            self.source_bar.load_selected_source()

    def _on_source_selected(self) -> None:
        if self.source_bar.source_box.currentData() == "prefix":
            self.monoid_views.tabs.setCurrentIndex(MonoidTab.AUTOMATON)

    def show_model(self, source: LanguageSource) -> None:
        self.results.pending_state = None
        self.source_bar.load_source(source)
        self.activate()

    def _select_word(self, word: Word | None) -> None:
        self.focus_controller.select_word(word)
        if word is not None:
            self.side_tabs.setCurrentWidget(self.calculator_panel)

    def find_word(self, text: str) -> None:
        self._select_word(self.focus_controller.alphabet.parse(text) if text.strip() else None)

    def _prompt_generator_path(self) -> None:
        assert self.language_source
        automaton, name = self.language_source.automaton, self.language_source.file_stem

        def write_file(path: Path) -> None:
            self.controller.submit_write(path, partial(write_generators, automaton, path))

        stem = f"{name}_monoid".replace(".", "_")
        prompt_save_path(self, "Export the Generators", stem, GENERATOR_SUFFIXES, write_file)

    def _open_generate_dialog(self) -> None:
        """Open the dialog, first loading an expression that was typed but not confirmed."""
        if self.expression_field.isModified() and self.expression_field.text().strip():
            self.source_bar.load_expression(on_done=self._open_generate_dialog)
        elif self.language_source:
            dialog = GenerateDialog(self, self.language_source, self.generation_worker)
            dialog.open_requested.connect(self.open_requested)
            dialog.open()

    def get_progress(self) -> JobProgress | None:
        current = self.algebra_tabs.current_view
        is_busy = self.questions.worker.is_busy or (current and current.worker.is_busy)
        return self.source_bar.get_progress() or (JobProgress("Computing…") if is_busy else None)

    def cancel_jobs(self) -> None:
        self.source_bar.cancel_job()
        self.questions.cancel_job()
        if self.algebra_tabs.current_view:
            self.algebra_tabs.current_view.cancel_job()
        self.commands[Command.PLAY].setChecked(False)

    def import_file(self, request: ImportRequest) -> None:
        assert request.path
        if request.role is ImportRole.AUTOMATON:
            self.results.pending_state = None
            self.source_bar.load_file(request.path, request.options)
        else:
            self.target_loader.open_file(request.path, request.options)
            self.side_tabs.setCurrentWidget(self.language_panel)
            self.details_panel.expand()

    def clear_selection(self) -> None:
        self._select_word(None)
        self.questions.clear_marks()

    def get_expression(self) -> str:
        return self.expression_field.text()

    def get_result_methods(self) -> list[Method]:
        source = self.language_source
        return [source.run.graph.method] if source and source.run else []

    def list_export_choices(self) -> list[ExportChoice]:
        choices = super().list_export_choices()
        insert_table_choices(choices, self.algebra_tabs.context, self.monoid_views)
        return choices

    def get_view_state(self) -> dict[str, Any]:
        return {
            "source": self.source_bar.source_box.currentIndex(),
            "expression": self.expression_field.text(),
            "symbols": self.source_bar.symbols_field.text(),
            "side_tab": self.side_tabs.currentIndex(),
            "editor": self.editor_host.get_view_state(),
            "views": self.results.get_view_state(),
        }

    def restore_view_state(self, state: ViewState) -> None:
        self.source_bar.clear_source()
        self.expression_field.setText(state.get_text("expression"))
        self.source_bar.symbols_field.setText(state.get_text("symbols"))
        state.restore_index("source", self.source_bar.source_box)
        state.restore_index("side_tab", self.side_tabs)
        self.editor_host.restore_view_state(state.get_section("editor"))
        self.results.pending_state = state.get_section("views")
        if self.isVisible():
            self.source_bar.load_selected_source()
