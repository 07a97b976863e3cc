"""Validated access to the view state that a workspace file holds."""

from typing import Any

from PySide6.QtWidgets import QComboBox, QSpinBox, QTabWidget

MAX_INDEX = 2**31 - 1


class ViewState:
    """JSON values from a file. Each getter treats a value of the wrong type or range as absent."""

    def __init__(self, values: object) -> None:
        self.values: dict[str, Any] = values if isinstance(values, dict) else {}

    def get_section(self, key: str) -> "ViewState":
        return ViewState(self.values.get(key))

    def get_index(self, key: str, count: int = MAX_INDEX) -> int | None:
        """Return the integer under `key` if it is in `range(count)`."""
        value = self.values.get(key)
        return value if type(value) is int and 0 <= value < count else None

    def get_flag(self, key: str, default: bool) -> bool:
        value = self.values.get(key)
        return value if isinstance(value, bool) else default

    def get_text(self, key: str) -> str:
        value = self.values.get(key)
        return value if isinstance(value, str) else ""

    def get_symbols(self, key: str) -> list[str] | None:
        value = self.values.get(key)
        is_valid = isinstance(value, list) and all(isinstance(item, str) for item in value)
        return value if is_valid else None

    def restore_index(self, key: str, widget: QComboBox | QTabWidget) -> None:
        if (index := self.get_index(key, widget.count())) is not None:
            widget.setCurrentIndex(index)

    def restore_value(self, key: str, box: QSpinBox) -> None:
        if (value := self.get_index(key, box.maximum() + 1)) is not None:
            box.setValue(value)
