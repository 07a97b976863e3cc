"""Tests of the word editor."""


def test_editor_adds_word_list_as_one_edit(user):
    before = user.get_table_rows(user.learn_page.sample_panel.trace_model)
    user.enter_text(user.learn_page.sample_panel.editor.word_field, "abbbb, bbbab")
    added = user.get_table_rows(user.learn_page.sample_panel.trace_model)[len(before) :]
    assert [row[1:] for row in added] == [["+", "abbbb"], ["+", "bbbab"]]
    user.press_keys("Ctrl+Z")
    assert user.get_table_rows(user.learn_page.sample_panel.trace_model) == before


def test_editor_keeps_text_after_error(user):
    user.open_file(user.inputs / "one_row_a_trace.csv")
    editor = user.learn_page.sample_panel.editor
    sample = user.window.controller.configuration.sample
    user.enter_text(editor.word_field, "first, second")
    assert "one word or 2" in user.message
    assert editor.word_field.text() == "first, second"
    assert user.window.controller.configuration.sample is sample
