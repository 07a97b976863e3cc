"""The menu that inserts the symbols of an expression that a keyboard lacks."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QMenu, QToolButton

OPERATOR_DESCRIPTIONS = {
    "Σ": "Any letter\t.",
    "λ": "The empty word\t()",
    "∅": "The empty language",
    "¬∅": "All words, without a star",
    "¬": "Complement\t! or ~",
    "∩": "Intersection\t&&",
    "∖": "Difference\t&&!",
}
"""Menu texts, with any ASCII spelling after the tab."""


class OperatorButton(QToolButton):
    def __init__(self, field: QLineEdit) -> None:
        super().__init__(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self._field = field
        self.setText("Σ ▾")
        self.setAccessibleName("Insert an operator")
        self.setToolTip("Insert Σ, ∅, a complement, an intersection or a difference")
        menu = QMenu(self)
        for symbol, description in OPERATOR_DESCRIPTIONS.items():
            menu.addAction(f"{symbol}   {description}", partial(self._insert_symbol, symbol))
        self.setMenu(menu)

    def _insert_symbol(self, symbol: str) -> None:
        self._field.insert(symbol)
        self._field.setFocus()
