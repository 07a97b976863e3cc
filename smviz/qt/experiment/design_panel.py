"""The form that shows and edits the definition of an experiment."""

from collections.abc import Callable
from dataclasses import replace
from typing import get_args

from PySide6.QtWidgets import (
    QFormLayout,
    QLineEdit,
    QListWidget,
    QMenu,
    QPushButton,
    QSizePolicy,
    QSpinBox,
    QWidget,
)

from smviz.algebra.generation_sparse import MAX_DRAWN_LENGTH, MAX_TEST_SIZE, WordDistribution
from smviz.core.errors import InputError
from smviz.experiments.definition import MAX_RUNS, MAX_TIMEOUT, ExperimentDefinition
from smviz.experiments.sources import DrawOptions, ExperimentSource, TargetSource, TraceSource
from smviz.experiments.variants import split_values
from smviz.qt import rich_text
from smviz.qt.controllers.file_loader import FileLoader
from smviz.qt.experiment.definition_editor import DefinitionEditor
from smviz.qt.widgets.builders import (
    bind_shortcut,
    create_combo_box,
    create_label,
    create_row,
    set_accessible_name,
    set_box_layout,
)

DISTRIBUTION_TITLES = "Uniform lengths", "Uniform words", "Balanced labels"


def _describe_source(source: ExperimentSource) -> str:
    if isinstance(source, TraceSource):
        return f"{source.name}: {'with its test set' if source.test else 'split 80/20'}"
    return f"Draws from {source.name}" if isinstance(source, TargetSource) else source.name


def _parse_sizes(text: str) -> tuple[int, ...]:
    values = split_values(text)
    if not all(value.isdecimal() and len(value) < 10 and int(value) > 0 for value in values):
        raise InputError(f"sizes must be positive integers such as 20 40 80, got “{text}”")
    return tuple(map(int, values))


class _ItemList(QWidget):
    """A titled list with buttons that add and remove items."""

    def __init__(
        self,
        title: str,
        populate_menu: Callable[[QMenu], object],
        remove_item: Callable[[int], object],
        *extra_buttons: QPushButton,
    ) -> None:
        super().__init__()
        self._remove_item = remove_item
        self.items = set_accessible_name(QListWidget(), title)
        self.items.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.items.setMinimumHeight(3 * self.fontMetrics().height())
        self.menu = QMenu(self)
        populate_menu(self.menu)
        self.add_button = set_accessible_name(QPushButton("Add"), f"Add to {title}")
        self.add_button.setMenu(self.menu)
        self.remove_button = set_accessible_name(QPushButton("Remove"), f"Remove from {title}")
        self.remove_button.clicked.connect(self._remove_current)
        bind_shortcut(self.items, "Delete", self._remove_current)
        buttons = create_row(self.add_button, *extra_buttons, self.remove_button, None)
        set_box_layout(self, create_label(title, "title"), (self.items, 1), buttons, spacing=4)

    def _remove_current(self) -> None:
        if self.items.currentRow() >= 0:
            self._remove_item(self.items.currentRow())

    def show_items(self, texts: list[str]) -> None:
        """Show `texts`. The last one becomes current if the list has grown."""
        row = self.items.currentRow() if len(texts) <= self.items.count() else len(texts)
        self.items.clear()
        self.items.addItems(texts)
        for index, text in enumerate(texts):
            self.items.item(index).setToolTip(rich_text.format_tooltip(text))
        self.items.setCurrentRow(min(row, len(texts) - 1))
        self.remove_button.setEnabled(bool(texts))


class DesignPanel(QWidget):
    def __init__(self, file_loader: FileLoader) -> None:
        super().__init__()
        self._controller = file_loader.controller
        editor = self.editor = DefinitionEditor(self, file_loader)
        self._shown: ExperimentDefinition | None = None
        self.vary_button = QPushButton("Vary…")
        self.vary_button.setToolTip("Run with several parameter values")
        self.sources = _ItemList("Samples", editor.populate_source_menu, editor.remove_source)
        self.variants = _ItemList(
            "Algorithms", editor.populate_variant_menu, editor.remove_variant, self.vary_button
        )
        self.sizes_field = QLineEdit(placeholderText="all traces, or 20 40 80")
        self.seeds_box = QSpinBox(minimum=1, maximum=MAX_RUNS)
        self.timeout_box = QSpinBox(minimum=1, maximum=MAX_TIMEOUT, suffix=" s for each run")
        self.length_box = QSpinBox(maximum=MAX_DRAWN_LENGTH)
        self.length_box.setSpecialValueText("automatic")
        self.test_size_box = QSpinBox(minimum=2, maximum=MAX_TEST_SIZE)
        self.distribution_box = create_combo_box("Draw")
        for title, distribution in zip(
            DISTRIBUTION_TITLES, get_args(WordDistribution), strict=True
        ):
            self.distribution_box.addItem(title, distribution)
        self._draw_fields = {
            "Draw": self.distribution_box,
            "Max. length": self.length_box,
            "Test words": self.test_size_box,
        }
        fields = QWidget()
        self._form = QFormLayout(fields)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setVerticalSpacing(4)
        for title, field in {
            "Training sizes": self.sizes_field,
            "Seeds": self.seeds_box,
            **self._draw_fields,
            "Timeout": self.timeout_box,
        }.items():
            self._form.addRow(title, set_accessible_name(field, title))
        set_box_layout(self, (self.sources, 2), (self.variants, 3), fields, margin=9, spacing=9)

        for box in self.seeds_box, self.timeout_box, self.length_box, self.test_size_box:
            box.setKeyboardTracking(False)
            box.valueChanged.connect(self.commit_fields)
        self.sizes_field.editingFinished.connect(self.commit_fields)
        self.distribution_box.activated.connect(self.commit_fields)
        self.variants.items.currentRowChanged.connect(self._update_vary_button)
        self.vary_button.clicked.connect(
            lambda: editor.prompt_parameters(self.variants.items.currentRow())
        )

    def show_definition(self, definition: ExperimentDefinition) -> None:
        if definition is self._shown:
            return
        self._shown = None  # so that setting the fields commits nothing
        self.sources.show_items([_describe_source(source) for source in definition.sources])
        self.variants.show_items(definition.variant_labels)
        max_length, distribution, test_size = definition.draw_options
        self.sizes_field.setText(" ".join(map(str, definition.train_sizes)))
        self.seeds_box.setValue(definition.seed_count)
        self.timeout_box.setValue(round(definition.timeout))
        self.length_box.setValue(max_length or 0)
        self.test_size_box.setValue(test_size)
        self.distribution_box.setCurrentIndex(self.distribution_box.findData(distribution))
        is_drawing = not all(isinstance(source, TraceSource) for source in definition.sources)
        for field in self._draw_fields.values():
            self._form.setRowVisible(field, is_drawing)
        self._shown = definition
        self._update_vary_button()

    def _update_vary_button(self) -> None:
        row = self.variants.items.currentRow()
        settings = self._shown.variants[row].settings if self._shown and row >= 0 else None
        self.vary_button.setEnabled(bool(settings and settings.get_parameters()))

    def commit_fields(self) -> bool:
        """Store the values of the fields, and return whether they are valid."""
        if self._shown is None:
            return False
        try:
            definition = replace(
                self._shown,
                train_sizes=_parse_sizes(self.sizes_field.text()),
                seed_count=self.seeds_box.value(),
                timeout=self.timeout_box.value(),
                draw_options=DrawOptions(
                    self.length_box.value() or None,
                    self.distribution_box.currentData(),
                    self.test_size_box.value(),
                ),
            )
        except InputError as error:
            self._controller.report_error(error)
            return False
        if definition != self._shown:
            self._controller.set_experiment("Edit Experiment", definition)
        return True
