import re

import pytest
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from smviz.qt import keys
from smviz.qt.canvas.key_cursor import KEY_BINDINGS, format_hint
from smviz.qt.commands import Command
from smviz.qt.dialogs.shortcut_dialog import ShortcutDialog
from smviz.qt.widgets.glossary_text import format_glossary_html
from smviz.qt.widgets.traces import LABEL_BUTTONS
from smviz.teaching.glossary import parse_markup
from smviz.viewmodels.lessons import read_lessons

# In Qt's notation for macOS: Ctrl is ⌘, Meta is ⌃ and Alt is ⌥.
MACOS_RESERVED = (
    "F11; Ctrl+M; Ctrl+Alt+M; Ctrl+H; Ctrl+Alt+H; Ctrl+W; Ctrl+Space; Ctrl+Alt+Space; Meta+Space; "
    "Ctrl+Tab; Ctrl+`; Ctrl+Alt+Esc; Ctrl+Alt+D; Ctrl+Shift+Q; Ctrl+Meta+Q; Ctrl+Meta+F; Ctrl+F5; "
    "Ctrl+Shift+3; Ctrl+Shift+4; Ctrl+Shift+5; Ctrl+Shift+/; Meta+Left; Meta+Right; Meta+Up; "
    "Meta+Down; Alt+Del; Alt+Backspace"
)
KEY_NAME = re.compile(r"\b(Ctrl|Shift|Alt|Esc|F\d+|Page (Up|Down)|Pg(Up|Down)|Enter|Return)\b|[←→]")


def list_shortcuts():
    specifications = [command.value.keys for command in Command if command.value.keys]
    specifications += [specification for _, _, specification in LABEL_BUTTONS.values()]
    return [key.toString() for each in specifications for key in keys.parse_keys(each)]


def test_macos_shortcuts_are_unique_and_not_reserved(qapp, monkeypatch):
    monkeypatch.setattr(keys, "IS_MACOS", True)
    shortcuts = list_shortcuts()
    assert all(shortcuts) and len(set(shortcuts)) == len(shortcuts)
    shortcuts += [
        key.toString() for _, each in KEY_BINDINGS.values() for key in keys.parse_keys(each)
    ]
    reserved = {key.toString() for key in QKeySequence.listFromString(MACOS_RESERVED)}
    assert not reserved & set(shortcuts)
    # Option+letter types a character on macOS
    assert not [key for key in shortcuts if re.fullmatch(r"Alt\+(Shift\+)?.", key)]


def test_other_platforms_keep_their_shortcuts(qapp, monkeypatch):
    monkeypatch.setattr(keys, "IS_MACOS", False)
    assert {"F11", "Ctrl+M", "Ctrl+Shift+M", "Alt+Del"} <= set(list_shortcuts())


@pytest.fixture
def placeholder_key_names(monkeypatch):
    monkeypatch.setattr(QKeySequence, "toString", lambda *_: "⌘key")


def test_texts_take_key_names_from_key_sequences(placeholder_key_names, user):
    window = user.window
    window.teaching_controller.offer_tour()
    texts = [format_hint(), user.message]
    for widget in window.findChildren(QWidget):
        texts.append(widget.toolTip())
    texts += [
        window.teaching_controller.presenter.bar.hint.text(),
        window.teaching_controller.presenter.bar.exit_button.text(),
    ]
    texts += [
        row[2] for row in user.get_table_rows(ShortcutDialog(window, window.commands).table_model)
    ]
    tasks = [
        format_glossary_html(parse_markup(scene.task))
        for lesson in read_lessons(window.controller.kernel_loader)
        for scene in lesson.scenes
    ]
    assert any("⌘key" in task for task in tasks)
    assert [text for text in texts + tasks if KEY_NAME.search(text) or "{key:" in text] == []
