from smviz import read_sample
from smviz.qt.teaching.homework_dialogs import HomeworkDialog


def test_preview_follows_the_fields_and_the_open_sample_is_written(user, tmp_path):
    user.window.commands.get_by_name("homework").trigger()
    dialog = user.find_dialog(HomeworkDialog)

    def get_preview():
        user.qtbot.waitUntil(lambda: not dialog.preview_timer.isActive())
        user.wait_until_idle()
        return dialog.preview.pixmap().toImage()

    dialog.expression_field.setText("a(")
    assert get_preview().isNull() and "position 2" in dialog.preview.text()
    dialog.source_box.setCurrentText("The open sample, as it is")
    sheet = get_preview()
    dialog.key_checkbox.click()
    assert not sheet.isNull() and get_preview() != sheet
    dialog.directory_field.setText(str(tmp_path))
    user.click_widget(dialog.write_button)
    assert len(read_sample(tmp_path / "sheet_1.txt")) == len(
        user.window.controller.configuration.sample
    )


def test_inspected_drawing_is_the_default_source(user):
    user.press_keys("Ctrl+2")
    user.enter_text(user.window.monoid_page.expression_field, "(aa)*b")
    user.press_shortcut("draw_automaton")
    user.window.commands.get_by_name("homework").trigger()
    dialog = user.find_dialog(HomeworkDialog)
    assert dialog.source_box.currentText() == "The language on the Monoid page"
    dialog.reject()
