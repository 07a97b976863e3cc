"""Tests of shortcuts, accessible names and keyboard operation."""

import re
from collections import Counter

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QWidget

from smviz.qt.commands import Command, Menu
from smviz.qt.dialogs.shortcut_dialog import ShortcutDialog


def test_shortcuts_and_mnemonics_are_unique(user):
    keys = Counter(k.toString() for a in user.window.commands.values() for k in a.shortcuts())
    assert [key for key, count in keys.items() if count > 1] == []
    menus = [
        [command.value.title for command in Command if command.value.menu is menu] for menu in Menu
    ]
    for titles in [*menus, [menu.value for menu in Menu]]:
        letters = Counter(re.findall("&(.)", " ".join(titles).lower()))
        assert [letter for letter, count in letters.items() if count > 1] == [], titles


def test_shortcut_dialog_lists_all_shortcuts(user):
    user.press_keys("Ctrl+/")
    rows = user.get_table_rows(user.window.findChild(ShortcutDialog).table_model)
    assert ["Run", "Next Step", "Right"] in rows
    assert len(rows) > sum(bool(command.value.keys) for command in Command)


def test_controls_have_accessible_names_and_pages_fit_720p(user):
    window = user.window
    unnamed = []
    assert window.width() == 1560
    user.click_command_button("debugger")
    user.open_bundled_sample(window.file_loader.bundled_requests[-2].title)
    for page in [page.command.name.lower() for page in window.stack.pages]:
        user.click_command_button(page)
        minimum = window.minimumSizeHint()
        frame_height = window.height() - window.stack.height()
        assert (
            minimum.width() <= 1280
            and window.stack.minimumSizeHint().height() + frame_height <= 690
        )
    for widget in window.findChildren(QWidget):
        inner = widget.objectName().startswith("qt_") or widget.window() is not window
        if widget.focusPolicy() & Qt.TabFocus and not inner and not widget.focusProxy():
            name = QAccessible.queryAccessibleInterface(widget).text(QAccessible.Name)
            if not name:
                unnamed.append(f"{widget} in {widget.parent()}")
    assert unnamed == []


def test_keyboard_resizes_splitter(user):
    view = user.learn_page.interfix_pane.view
    view.setFocus()
    before = view.width()
    user.press_keys("Ctrl+]")
    assert view.width() > before + 20
    user.press_keys("Ctrl+[")
    assert abs(view.width() - before) <= 3
