"""The focus that the Monoid page's views share, synchronised with the workspace's selection."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from smviz.core.alphabet import Alphabet, Word
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.monoid.focus_state import decode_focus, encode_focus
from smviz.qt.view_state import ViewState
from smviz.viewmodels.focus import MonoidFocus
from smviz.viewmodels.frame import WordSelection
from smviz.workspace.language_source import LanguageSource


class FocusController(QObject):
    """The focused word is the workspace's selection only if the language is a run's result."""

    changed = Signal()

    def __init__(self, controller: WorkspaceController) -> None:
        super().__init__()
        self.controller = controller
        self.focus = MonoidFocus()
        self._source: LanguageSource | None = None
        controller.selection_changed.connect(self._on_selection_changed)

    @property
    def alphabet(self) -> Alphabet:
        return self._source.automaton.alphabet if self._source else Alphabet(())

    @property
    def _is_linked(self) -> bool:
        return self._source is not None and self._source.run is not None

    def _get_selected_word(self) -> Word | None:
        return self.controller.selection.word if self.controller.selection else None

    def reset_focus(self, source: LanguageSource | None) -> bool:
        """Start with the default focus for `source`, without emitting `changed`.

        An edit of the drawn automaton that keeps its alphabet keeps the words too. Return
        whether `source` is such an edit.
        """
        previous, alphabet = self._source, self.alphabet
        self._source = source
        is_edit = source and previous and source.kind == previous.kind == "drawing"
        if is_edit and alphabet == self.alphabet:
            self.focus = replace(self.focus, counterexample=None)
            return True
        self.focus = MonoidFocus(self._get_selected_word() if self._is_linked else None)
        return False

    def set_focus(self, focus: MonoidFocus) -> None:
        self.focus = focus
        self.changed.emit()
        if self._is_linked and focus.word != self._get_selected_word():
            self.controller.set_selection(None if focus.word is None else WordSelection(focus.word))

    def select_word(self, word: Word | None) -> None:
        self.set_focus(replace(self.focus, word=word, start_index=None))

    def _on_selection_changed(self) -> None:
        if self._is_linked and self.focus.word != self._get_selected_word():
            self.set_focus(replace(self.focus, word=self._get_selected_word(), start_index=None))

    def get_view_state(self) -> dict[str, Any]:
        return encode_focus(self.focus, self.alphabet)

    def restore_view_state(self, state: ViewState) -> None:
        """Restore the focus. The workspace's selection takes precedence over the saved word."""
        focus = decode_focus(state, self.alphabet)
        if self._is_linked and focus.word != self.focus.word:
            focus = replace(focus, word=self.focus.word, start_index=None)
        self.set_focus(focus)
