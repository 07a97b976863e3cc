"""The selector of the Monoid page's views: tabs, or a combo box where the tabs do not fit."""

from PySide6.QtWidgets import QComboBox, QTabBar, QWidget

from smviz.qt.widgets.builders import set_accessible_name, set_box_layout
from smviz.qt.widgets.slide_controls import mark_as_control


class ViewSelector(QWidget):
    """`tabs` holds the current index, also while `combo_box` is shown instead."""

    def __init__(self) -> None:
        super().__init__()
        self.tabs = set_accessible_name(
            QTabBar(documentMode=True, drawBase=False, expanding=False), "Views"
        )
        self.combo_box = set_accessible_name(QComboBox(), "View")
        self.combo_box.hide()
        set_box_layout(self, self.tabs, self.combo_box, across=True)
        mark_as_control(self)
        self.combo_box.activated.connect(self.tabs.setCurrentIndex)
        self.tabs.currentChanged.connect(self.combo_box.setCurrentIndex)

    def add_view(self, title: str) -> None:
        self.combo_box.addItem(title)
        self.tabs.addTab(title)

    def fit_width(self, width: int) -> int:
        """Show the tabs if they fit in `width` pixels, and return the width that remains."""
        has_tabs = self.tabs.sizeHint().width() <= width
        self.tabs.setVisible(has_tabs)
        self.combo_box.setVisible(not has_tabs)
        margin = 0 if has_tabs else 3
        self.setContentsMargins(2 * margin, margin, 0, margin)
        return width - (self.tabs if has_tabs else self.combo_box).sizeHint().width()
