"""The panel that edits a run's algorithm: its heuristic, blue order, check and parameters."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from smviz.core.assets import get_asset_path
from smviz.core.errors import InputError
from smviz.core.word_graph import STRUCTURE_NAMES, Method
from smviz.learning.blue_fringe.settings import (
    ALGORITHMS,
    ALL_HEURISTICS,
    AUTHORS_ALERGIA,
    CHECKS,
    HEURISTICS,
    ORDERS,
    Alergia,
    Settings,
)
from smviz.learning.blue_fringe.user_heuristic import UserHeuristic
from smviz.qt.learn.parameter_form import ParameterForm
from smviz.qt.widgets.builders import create_combo_box, create_label, create_row
from smviz.workspace.run_configuration import RunConfiguration

ORDER_TITLES = {"paper": "frequency", "rpni": "shortlex", "edsm": "best merge"}
MAX_PREFERRED_ROWS = 6  # further rows scroll, and leave room for the traces
PRESETS = {
    "default": "The setting that suits each structure; the fields show the active graph's",
    "authors'": "As in the paper's code: the first pair only, without stopping",
    "custom": "The fields below, for both structures",
}


def _describe_differences(configuration: RunConfiguration, active: Method) -> str:
    """Return the Alergia settings of each run that differ from those of the `active` run."""
    lines = []
    for method, run in configuration.runs.items():
        alergia = run.settings.alergia
        if alergia and alergia != configuration.runs[active].settings.alergia:
            depth = "all" if alergia.depth is None else alergia.depth
            lines.append(f"{STRUCTURE_NAMES[method]}: alpha {alergia.alpha:g}, depth {depth}")
    return "\n".join(lines)


class SettingsPanel(QWidget):
    failed = Signal(object)
    """Emitted with an `InputError`."""
    settings_selected = Signal(object)
    file_selected = Signal(object)
    """Emitted with the path of a heuristic file, or None to prompt for one."""

    def __init__(self) -> None:
        super().__init__()
        self._configuration: RunConfiguration | None = None
        self.algorithm_box = self._create_option_box(
            {name: algorithm.description for name, algorithm in ALGORITHMS.items()},
            {name: algorithm.title for name, algorithm in ALGORITHMS.items()},
        )
        self.algorithm_box.setPlaceholderText("Custom")
        self.heuristic_box = self._create_option_box(ALL_HEURISTICS)
        self.heuristic_box.setPlaceholderText("none")
        self.parameter_form = ParameterForm()
        self.check_box = self._create_option_box(CHECKS)
        self.order_box = self._create_option_box(ORDERS, ORDER_TITLES)
        self.preset_box = self._create_option_box(PRESETS)
        self.alpha_field = QLineEdit()
        self.depth_box = QSpinBox(minimum=-1, maximum=999)
        self.depth_box.setSpecialValueText("all")
        self.depth_box.setKeyboardTracking(False)
        self.depth_box.setToolTip("Test the pairs at most this many edges from the first")
        self.stopping_checkbox = QCheckBox("test stopping")
        self.active_graph = create_label(kind="strong")
        self.other_graph = create_label()
        self._method: Method = "interfix"
        self.form = QFormLayout(self)
        self.form.setContentsMargins(9, 8, 9, 8)
        self.form.setVerticalSpacing(4)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.more_button = QPushButton("More")
        self.more_button.setCheckable(True)
        self.more_button.setProperty("small", True)
        self.more_button.setToolTip("Show every field, including min_score and sink_count")
        self.more_button.clicked.connect(self._toggle_common_parameters)
        self.form.addRow(create_row(create_label("Settings", "title"), None, self.more_button))
        for name, widget in (
            ("Algorithm", self.algorithm_box),
            ("Heuristic", self.heuristic_box),
            ("Blue order", self.order_box),
            ("Check", self.check_box),
            ("Alergia", self.preset_box),
            ("Alpha", self.alpha_field),
            ("Depth", self.depth_box),
            ("", self.stopping_checkbox),
        ):
            if widget is self.alpha_field:
                self.form.addRow(self.active_graph)
            self.form.addRow(name, widget)
        self.form.addRow(self.other_graph)
        self.form.addRow(self.parameter_form)
        self.heuristic_box.insertSeparator(len(ALL_HEURISTICS))
        for path in sorted(get_asset_path("samples/heuristics").glob("*.py")):
            self.heuristic_box.addItem(f"{path.name} (example)", str(path))
        self.heuristic_box.addItem("Your own file…", "")
        self._builtin_item_count = self.heuristic_box.count()
        self.algorithm_box.activated.connect(self._select_algorithm)
        self.parameter_form.value_entered.connect(self._edit_parameter)
        self.heuristic_box.activated.connect(self._select_heuristic)
        self.order_box.activated.connect(
            lambda: self._change_settings(order=self.order_box.currentData())
        )
        self.check_box.activated.connect(
            lambda: self._change_settings(check=self.check_box.currentData(), alergia=None)
        )
        self.preset_box.activated.connect(self._select_preset)
        for signal in (
            self.alpha_field.editingFinished,
            self.depth_box.valueChanged,
            self.stopping_checkbox.clicked,
        ):
            signal.connect(self._edit_alergia)
        self._displayed_alergia: Alergia | None = None
        self._show_alergia(False)

    def sizeHint(self) -> QSize:
        size, row_height = super().sizeHint(), self.check_box.sizeHint().height() + 4
        if not self.more_button.isChecked():
            size.setHeight(min(size.height(), MAX_PREFERRED_ROWS * row_height + 20))
        return size

    def _create_option_box(
        self, descriptions: dict[str, str], titles: dict[str, str] | None = None
    ) -> QComboBox:
        box = create_combo_box("")
        box.setMinimumContentsLength(5)  # leaves room for a scroll bar
        for i, (name, description) in enumerate(descriptions.items()):
            box.addItem(titles[name] if titles else name, name)
            box.setItemData(i, description, Qt.ItemDataRole.ToolTipRole)
        return box

    def _show_alergia(self, visible: bool) -> None:
        for widget in self.preset_box, self.alpha_field, self.depth_box, self.stopping_checkbox:
            self.form.setRowVisible(widget, visible)
        for line in self.active_graph, self.other_graph:
            self.form.setRowVisible(line, bool(self.other_graph.text()))

    def set_active_method(self, method: Method) -> None:
        """Fill the fields from the run of `method`."""
        if method != self._method:
            self._method = method
            if self._configuration:
                self.show_settings()

    def show_settings(self) -> None:
        configuration = self._configuration
        assert configuration
        method = (
            self._method if self._method in configuration.runs else next(iter(configuration.runs))
        )
        run_settings = configuration.runs[method].settings
        requested = configuration.settings.alergia
        self.active_graph.setText(f"{STRUCTURE_NAMES[method]}:")
        self.other_graph.setText(_describe_differences(configuration, method))
        preset = (
            "default"
            if requested is None
            else "authors'"
            if requested == AUTHORS_ALERGIA
            else "custom"
        )
        self.heuristic_box.removeItem(self._builtin_item_count)
        if isinstance(heuristic := run_settings.heuristic, UserHeuristic):
            self.heuristic_box.addItem(heuristic.name, heuristic.name)
        ignores_heuristic = run_settings.order == "rpni" and run_settings.min_score is None
        is_unused = ignores_heuristic and heuristic in HEURISTICS
        for box, value in (
            (self.algorithm_box, run_settings.algorithm or "custom"),
            (self.heuristic_box, "none" if is_unused else str(heuristic)),
            (self.check_box, run_settings.check),
            (self.order_box, run_settings.order),
            (self.preset_box, preset),
        ):
            box.setCurrentIndex(box.findData(value))
            box.setToolTip(box.currentData(Qt.ItemDataRole.ToolTipRole) or "")
        # Ignore the change signals that the following assignments emit.
        self._displayed_alergia = None
        if alergia := run_settings.alergia:
            self.alpha_field.setText(repr(alergia.alpha))
            self.depth_box.setValue(-1 if alergia.depth is None else alergia.depth)
            self.stopping_checkbox.setChecked(alergia.stopping)
        self._displayed_alergia = alergia
        self._show_alergia(alergia is not None)
        other_settings = replace(run_settings, alergia=None)  # Alergia has its own fields
        parameters, values = other_settings.get_parameters(), other_settings.get_parameter_values()
        self.parameter_form.show_values(parameters, values)
        for name in parameters.keys() - other_settings.get_heuristic_parameters().keys():
            is_set = values[name] != parameters[name].default
            self.parameter_form.set_field_visible(name, is_set or self.more_button.isChecked())

    def _toggle_common_parameters(self) -> None:
        if self._configuration:
            self.show_settings()

    def _update_settings(self, update: Callable[[Settings], Settings]) -> None:
        """Request the settings that `update` derives from the current ones, if they differ."""
        if configuration := self._configuration:
            try:
                settings = update(configuration.settings)
            except InputError as error:
                self.show_settings()
                self.failed.emit(error)
                return
            if settings != configuration.settings:
                self.settings_selected.emit(settings)
            else:
                self.show_settings()

    def _change_settings(self, **changes: Any) -> None:
        self._update_settings(lambda settings: replace(settings, **changes))

    def _select_algorithm(self) -> None:
        self._update_settings(lambda _: ALGORITHMS[self.algorithm_box.currentData()].settings)

    def _edit_parameter(self, name: str, value: object) -> None:
        self._update_settings(lambda settings: settings.replace_parameters({name: value}))

    def _select_heuristic(self, index: int) -> None:
        choice = self.heuristic_box.currentData()
        if choice in ALL_HEURISTICS:
            self._update_settings(lambda settings: settings.replace_heuristic(choice))
        elif index < self._builtin_item_count:
            self.show_settings()
            self.file_selected.emit(Path(choice) if choice else None)

    def _select_preset(self) -> None:
        presets = {"default": None, "authors'": AUTHORS_ALERGIA, "custom": self._displayed_alergia}
        self._change_settings(alergia=presets[self.preset_box.currentData()])

    def _edit_alergia(self) -> None:
        if self._displayed_alergia is None:
            return
        depth = self.depth_box.value()
        text = self.alpha_field.text()
        try:
            alpha = float(text.replace(",", "."))
            alergia = Alergia(
                alpha, None if depth < 0 else depth, self.stopping_checkbox.isChecked()
            )
        except ValueError:
            self.show_settings()
            self.failed.emit(InputError(f"alpha must be above 0 and at most 1, not “{text}”"))
            return
        if alergia != self._displayed_alergia:
            self._change_settings(alergia=alergia)

    def show_configuration(self, configuration: RunConfiguration) -> None:
        self._configuration = configuration
        self.show_settings()
