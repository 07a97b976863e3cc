"""Helpers for the tests of saving and recovery."""

from PySide6.QtWidgets import QMessageBox


def add_word(user, word):
    user.enter_text(user.learn_page.sample_panel.editor.word_field, word)


def get_words(workspace):
    sample = workspace.configuration.sample
    return {"".join(sample.get_trace(index).symbols) for index in range(len(sample))}


def find_question(user):
    """Return the visible message box, or None."""
    return next((box for box in user.window.findChildren(QMessageBox) if box.isVisible()), None)


def answer_question(user, label):
    next(button for button in find_question(user).buttons() if button.text() == label).click()
    user.wait_until_idle()
