"""Converts a `MonoidFocus` to and from view state, with words as lists of symbols."""

from typing import Any

from smviz.core.alphabet import Alphabet, Word
from smviz.qt.view_state import ViewState
from smviz.viewmodels.focus import MonoidFocus


def encode_focus(focus: MonoidFocus, alphabet: Alphabet) -> dict[str, Any]:
    def list_symbols(word: Word | None) -> list[str] | None:
        return None if word is None else list(alphabet.decode_word(word))

    return {
        "word": list_symbols(focus.word),
        "start_index": focus.start_index,
        "other_word": list_symbols(focus.other_word),
        "hidden_letters": list_symbols(tuple(sorted(focus.hidden_letters))),
    }


def decode_focus(state: ViewState, alphabet: Alphabet) -> MonoidFocus:
    """Return the focus in `state`, without any word that is not over `alphabet`."""

    def get_word(key: str) -> Word | None:
        symbols = state.get_symbols(key)
        if symbols is None or not set(symbols) <= alphabet.index.keys():
            return None
        return alphabet.encode_word(symbols)

    word = get_word("word")
    return MonoidFocus(
        word=word,
        start_index=None if word is None else state.get_index("start_index", len(word) + 1),
        other_word=get_word("other_word"),
        hidden_letters=frozenset(get_word("hidden_letters") or ()),
    )
