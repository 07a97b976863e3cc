"""The fields for the parameters of a run's algorithm."""

from collections.abc import Mapping
from functools import partial
from math import isfinite

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from smviz.learning.blue_fringe.parameters import Parameter, format_value
from smviz.qt.rich_text import format_tooltip
from smviz.qt.widgets.builders import set_accessible_name


class ParameterForm(QWidget):
    value_entered = Signal(str, object)
    """Emitted with a parameter's name and its new value, which may be invalid text."""

    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, QLineEdit | QCheckBox] = {}
        self._parameters: Mapping[str, Parameter] = {}
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setVerticalSpacing(4)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)

    def show_values(self, parameters: Mapping[str, Parameter], values: Mapping[str, float]) -> None:
        """Show a field for each of `parameters`. An empty field stands for the default."""
        if parameters != self._parameters:
            self._create_fields(parameters)
        for name, field in self.fields.items():
            if isinstance(field, QCheckBox):
                field.setChecked(bool(values[name]))
            else:
                field.setText(format_value(values[name]) if isfinite(values[name]) else "")

    def set_field_visible(self, name: str, is_visible: bool) -> None:
        self._form.setRowVisible(self.fields[name], is_visible)

    def _create_fields(self, parameters: Mapping[str, Parameter]) -> None:
        for old_field in self.fields.values():
            old_field.blockSignals(True)  # losing the focus would submit its text
            self._form.removeRow(old_field)
        self._parameters, self.fields = parameters, {}
        for name, parameter in parameters.items():
            field: QLineEdit | QCheckBox
            if isinstance(parameter.default, bool):
                field = QCheckBox()
                field.clicked[bool].connect(partial(self.value_entered.emit, name))  # type: ignore[index]
            else:
                default = parameter.default
                field = QLineEdit(
                    placeholderText=format_value(default) if isfinite(default) else "none"
                )
                field.setMinimumWidth(field.fontMetrics().horizontalAdvance("0.00001") + 12)
                field.editingFinished.connect(partial(self._submit_text, name, field))
            description = parameter.description or parameter.describe_range().capitalize()
            field.setToolTip(format_tooltip(description))
            self.fields[name] = set_accessible_name(field, name)
            self._form.addRow(name, field)

    def _submit_text(self, name: str, field: QLineEdit) -> None:
        text = field.text().strip().replace(",", ".")
        self.value_entered.emit(name, text or self._parameters[name].default)
