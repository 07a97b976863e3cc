"""The edits of an experiment's sources and variants, with their menus and dialogs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QLineEdit, QMenu, QSpinBox, QWidget

from smviz.algebra.generation_automata import MAX_RANDOM_STATES, MAX_RANDOM_SYMBOLS
from smviz.experiments.definition import ExperimentDefinition
from smviz.experiments.sources import ExperimentSource, RandomAutomata, TargetSource, TraceSource
from smviz.experiments.variants import (
    Variant,
    describe_settings,
    expand_parameters,
    name_algorithm,
    split_values,
)
from smviz.formats.import_options import ImportOptions
from smviz.formats.languages import is_language_file
from smviz.formats.training_data import load_training_sample
from smviz.learning.blue_fringe.parameters import format_value
from smviz.learning.blue_fringe.settings import ALGORITHMS, HEURISTICS, Settings
from smviz.learning.blue_fringe.user_heuristic import UserHeuristic
from smviz.qt import rich_text
from smviz.qt.controllers.expression_syntax import read_expression
from smviz.qt.controllers.file_loader import FileLoader
from smviz.qt.dialogs.file_dialogs import prompt_open_path
from smviz.qt.experiment.form_dialog import FormDialog
from smviz.workspace.experiment_runs import (
    DEFAULT_TRAIN_SIZES,
    create_open_sample_source,
    suggest_definition,
)
from smviz.workspace.language_source import LanguageSource

GRAPH_TITLES = {"interfix": "On the &Interfix Graph", "prefix": "On the &Prefix Tree"}
METHOD_TITLES = {
    "search": "&Search",
    "minimal-monoid": "Minimal &Monoid",
    "minimal-dfa": "Minimal &DFA",
}


def _read_source(path: Path, notify: Callable[[str], object]) -> ExperimentSource:
    if is_language_file(path):
        language = LanguageSource.from_file(path)
        source: ExperimentSource = TargetSource(path.name, language.automaton)
        notices = language.notices
    else:
        sample = load_training_sample(path, ImportOptions())
        source, notices = TraceSource(path.name, sample), sample.notices
    for notice in notices:
        notify(f"{path.name}: {notice}")
    return source


class DefinitionEditor:
    """Makes each change to the definition as one undoable edit."""

    def __init__(self, parent: QWidget, file_loader: FileLoader) -> None:
        self._parent, self._file_loader = parent, file_loader
        self._controller = file_loader.controller
        self._suggestion: tuple[object, ExperimentDefinition] = None, ExperimentDefinition()

    @property
    def definition(self) -> ExperimentDefinition:
        """The workspace's definition, or else a suggestion that follows its sample and settings."""
        workspace = self._controller.workspace
        if workspace is None or workspace.experiment:
            return (workspace and workspace.experiment) or ExperimentDefinition()
        inputs = workspace.configuration, workspace.target, workspace.active_method
        if inputs != self._suggestion[0]:
            self._suggestion = inputs, suggest_definition(workspace)
        return self._suggestion[1]

    def add_sources(self, sources: Sequence[ExperimentSource]) -> None:
        definition = self.definition.add_sources(sources)
        if not definition.train_sizes and not all(isinstance(s, TraceSource) for s in sources):
            definition = replace(definition, train_sizes=DEFAULT_TRAIN_SIZES)
        self._controller.set_experiment("Add Samples", definition)

    def add_variant(self, method: str, name: str, settings: Settings | None) -> None:
        definition = self.definition.add_variants([Variant(name, method, settings)])
        self._controller.set_experiment("Add Algorithm", definition)

    def remove_source(self, index: int) -> None:
        sources = self.definition.sources
        definition = replace(self.definition, sources=sources[:index] + sources[index + 1 :])
        self._controller.set_experiment("Remove Samples", definition)

    def remove_variant(self, index: int) -> None:
        variants = self.definition.variants
        definition = replace(self.definition, variants=variants[:index] + variants[index + 1 :])
        self._controller.set_experiment("Remove Algorithm", definition)

    def populate_source_menu(self, menu: QMenu) -> None:
        menu.addAction("The &Open Sample", self._add_open_sample)
        menu.addAction("Trace or Automaton &Files…", self._prompt_files)
        menu.addSeparator()
        target_action = menu.addAction("The Debugger's &Target", self._add_target)
        menu.aboutToShow.connect(lambda: target_action.setEnabled(bool(self._controller.target)))
        menu.addAction("An &Expression…", self._prompt_expression)
        menu.addAction("&Random Automata…", self._prompt_random_automata)

    def populate_variant_menu(self, menu: QMenu) -> None:
        for method, title in GRAPH_TITLES.items():
            submenu = menu.addMenu(title)
            submenu.addAction("The &Learn Page's Settings", partial(self._add_settings, method))
            submenu.addAction("A Heuristic &File…", partial(self._prompt_heuristic, method))
            submenu.addSeparator()
            for name in HEURISTICS:
                submenu.addAction(name, partial(self.add_variant, method, name, Settings(name)))
            submenu.addSeparator()
            for name, settings in map(name_algorithm, ALGORITHMS):
                submenu.addAction(name, partial(self.add_variant, method, name, settings))
        for method, title in METHOD_TITLES.items():
            menu.addAction(title, partial(self.add_variant, method, method, None))

    def _add_open_sample(self) -> None:
        if workspace := self._controller.workspace:
            self.add_sources([create_open_sample_source(workspace)])

    def _add_target(self) -> None:
        if target := self._controller.target:
            self.add_sources([TargetSource(target.name, target.automaton)])

    def _add_settings(self, method: str) -> None:
        if configuration := self._controller.configuration:
            settings = configuration.settings
            self.add_variant(method, describe_settings(settings), settings)

    def add_files(self, paths: Sequence[str]) -> None:
        notices: list[str] = []

        def add_sources(sources: list[ExperimentSource]) -> None:
            self.add_sources(sources)
            if notices:
                self._file_loader.message_bar.show_message(" ".join(notices))

        self._file_loader.start_job(
            "Reading…",
            lambda: [_read_source(Path(path), notices.append) for path in paths],
            add_sources,
        )

    def _prompt_files(self) -> None:
        directory = str(Path(self._file_loader.get_last_path()).parent)
        dialog = QFileDialog(self._parent, "Add Trace or Automaton Files", directory)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
        dialog.filesSelected.connect(self.add_files)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _prompt_heuristic(self, method: str) -> None:
        def load_heuristic(path: Path) -> None:
            self._file_loader.start_job(
                "Loading…",
                lambda: Settings(UserHeuristic.read(path)),
                partial(self.add_variant, method, path.name),
            )

        last_path = self._file_loader.get_last_path()
        prompt_open_path(self._parent, "Add a Heuristic (.py)", last_path, load_heuristic)

    def _add_expression(self, text: str, alphabet: str) -> None:
        def read_target() -> list[TargetSource]:
            retry = partial(self._add_expression, text, alphabet)
            language = read_expression(text, alphabet, retry, self._controller.show_notice)
            return [TargetSource(language.name, language.automaton)]

        self._file_loader.start_job("Reading…", read_target, self.add_sources)

    def _prompt_expression(self) -> None:
        expression, alphabet = QLineEdit(placeholderText="(a|b)*aba(a|b)*"), QLineEdit()
        FormDialog(
            self._parent,
            "Add an Expression",
            "Each seed draws a sample from this language.",
            {"Expression": expression, "More symbols": alphabet},
            lambda: self._add_expression(expression.text().strip(), alphabet.text()),
        ).open()

    def _prompt_random_automata(self) -> None:
        states = QSpinBox(minimum=2, maximum=MAX_RANDOM_STATES, value=4)
        letters = QSpinBox(minimum=2, maximum=MAX_RANDOM_SYMBOLS)
        FormDialog(
            self._parent,
            "Add Random Automata",
            "Each seed draws a DFA of about this size, and a sample from it.",
            {"States": states, "Letters": letters},
            lambda: self.add_sources([RandomAutomata(states.value(), letters.value())]),
        ).open()

    def prompt_parameters(self, index: int) -> None:
        """Ask for lists of parameter values, and replace variant `index` by their combinations."""
        variant, fields = self.definition.variants[index], {}
        assert variant.settings
        values = variant.settings.get_parameter_values()
        for name, parameter in variant.settings.get_parameters().items():
            fields[name] = QLineEdit(placeholderText=format_value(values[name]))
            fields[name].setToolTip(rich_text.format_tooltip(parameter.description))

        def apply_values() -> None:
            grid = {name: split_values(field.text()) for name, field in fields.items()}
            expanded = expand_parameters(variant, {name: v for name, v in grid.items() if v})
            variants = self.definition.variants
            definition = replace(self.definition, variants=()).add_variants(
                [*variants[:index], *expanded, *variants[index + 1 :]]
            )
            self._controller.set_experiment("Vary Parameters", definition)

        text = "Give values such as 1, 2, 3. Every combination becomes an algorithm."
        FormDialog(self._parent, f"Vary {variant.name}", text, fields, apply_values).open()
