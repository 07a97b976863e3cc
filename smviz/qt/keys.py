"""Key sequences by platform, and their native names."""

import sys

from PySide6.QtGui import QKeySequence

IS_MACOS = sys.platform == "darwin"
# In Qt's portable notation, Ctrl is ⌘ and Alt is ⌥ on macOS.
MACOS_REPLACEMENTS = {
    "Ctrl+M": "Ctrl+Alt+S",  # ⌘M minimises the window
    "Ctrl+Shift+M": "Ctrl+Alt+Shift+S",  # stays the shifted form of the former
    "F11": "Ctrl+Shift+P",  # F11 shows the desktop
    "Del": "Backspace; Del",  # laptops have no forward-delete key
    "Alt+Del": "Ctrl+Shift+Backspace",  # a text field handles ⌥⌦ itself
}


def parse_keys(keys: str) -> list[QKeySequence]:
    """Return this platform's sequences for `keys`, which are portable names separated by "; "."""
    if IS_MACOS:
        keys = "; ".join(MACOS_REPLACEMENTS.get(key, key) for key in keys.split("; "))
    return QKeySequence.listFromString(keys)


def format_sequence(sequence: QKeySequence) -> str:
    return sequence.toString(QKeySequence.SequenceFormat.NativeText)


def format_keys(keys: str) -> str:
    """Return the native name of the first sequence in `keys`."""
    return format_sequence(parse_keys(keys)[0])
