"""The Monoid page's tabs for the construction, the groups, the order and the classes."""

from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from smviz.core.alphabet import Word
from smviz.qt.monoid.algebra_view import AlgebraContext, AlgebraView
from smviz.qt.monoid.class_view import ClassView
from smviz.qt.monoid.construction_view import ConstructionView
from smviz.qt.monoid.group_view import GroupView
from smviz.qt.monoid.monoid_views import MonoidTab, MonoidViews
from smviz.qt.monoid.order_view import OrderView
from smviz.qt.view_state import ViewState
from smviz.qt.widgets.builders import append_widget, create_column
from smviz.viewmodels.inspection import Inspection

_TABS: dict[int, tuple[str, type[AlgebraView]]] = {
    MonoidTab.CONSTRUCTION: ("Construction", ConstructionView),
    MonoidTab.GROUPS: ("Groups", GroupView),
    MonoidTab.ORDER: ("Order", OrderView),
    MonoidTab.CLASSES: ("Classes", ClassView),
}


class AlgebraTabs(QObject):
    """Adds its tabs to `monoid_views`. A view is constructed and updated only while current."""

    picked = Signal(object)
    """Emitted with the selected word, or None."""

    def __init__(self, context: AlgebraContext, monoid_views: MonoidViews) -> None:
        super().__init__()
        self.context, self.monoid_views = context, monoid_views
        self._word: Word | None = None
        self.views: dict[int, AlgebraView] = {}
        self._containers: dict[int, QWidget] = {tab: create_column() for tab in _TABS}
        for tab, (title, _) in _TABS.items():
            monoid_views.add_tab(title, self._containers[tab])
        context.questions.changed.connect(self.update_view)
        context.questions.focus_controller.changed.connect(self._on_focus_changed)

    @property
    def current_view(self) -> AlgebraView | None:
        return self.views.get(self.monoid_views.tabs.currentIndex())

    @property
    def construction_view(self) -> ConstructionView:
        """The Construction tab's view. That tab must have been shown."""
        view = self.views[MonoidTab.CONSTRUCTION]
        assert isinstance(view, ConstructionView)
        return view

    def reset_positions(self) -> None:
        self.context.construction_step, self.context.j_class = 0, None

    def set_inspection(self, inspection: Inspection | None, placeholder: str) -> None:
        """Store `inspection` for the next `update_view`, and stop the work of hidden views."""
        self.context.inspection, self.context.placeholder = inspection, placeholder
        for view in self.views.values():
            view.set_inspection(None)

    def _on_focus_changed(self) -> None:
        """Select the J-class of a newly selected word, if it is regular."""
        word, inspection = self.context.focus.word, self.context.inspection
        green = inspection.analysis.green if inspection else None
        if green and word is not None and word != self._word:
            j_class = green.j.item(green.monoid.evaluate_word(word))
            if green.is_regular[j_class]:
                self.context.j_class = j_class
        self._word = word
        self.update_view()

    def update_view(self) -> None:
        tab = self.monoid_views.tabs.currentIndex()
        if tab in _TABS and tab not in self.views:
            view = self.views[tab] = _TABS[tab][1](self.context)
            view.picked.connect(self.picked)
            append_widget(self._containers[tab], view)
            if tab != MonoidTab.CLASSES:
                self.monoid_views.legend.add_view(view.view)
        if self.current_view:
            self.current_view.update_view()

    def get_view_state(self) -> dict[str, Any]:
        return {
            "construction_step": self.context.construction_step,
            "j_class": self.context.j_class,
            "question": self.context.questions.get_view_state(),
        }

    def restore_view_state(self, state: ViewState) -> None:
        self.context.construction_step = state.get_index("construction_step") or 0
        self.context.j_class = state.get_index("j_class")
        self.context.questions.restore_view_state(state.get_section("question"))
