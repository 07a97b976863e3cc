"""Marks the widgets that only take input, which an exported slide omits."""

from PySide6.QtWidgets import QWidget

_CONTROL_PROPERTY = "is_control"


def mark_as_control(widget: QWidget) -> None:
    widget.setProperty(_CONTROL_PROPERTY, True)


def is_marked_as_control(widget: QWidget) -> bool:
    return bool(widget.property(_CONTROL_PROPERTY))
