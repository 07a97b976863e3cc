from itertools import product

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog

from smviz.core.assets import get_asset_path
from smviz.drawing.palette import DARK_THEME
from smviz.drawing.svg import render_svg
from smviz.drawing.tikz import render_tikz
from smviz.qt.dialogs.export_choices import ExportRequest
from smviz.qt.monoid.monoid_views import MonoidTab
from tests.exporting.readers import get_svg_texts
from tests.exporting.test_pictures import read_slide_texts


def open_dialog(user, command):
    user.window.commands.get_by_name(command).trigger()
    user.wait_until_idle()
    return next(dialog for dialog in user.window.findChildren(QDialog) if dialog.isVisible())


def test_copy_figure_and_save_slides(user, tmp_path):
    user.press_keys("Right", "Right", "Ctrl+Shift+C")
    data = QGuiApplication.clipboard().mimeData()
    view = user.learn_page.active_pane.view
    assert data.hasImage()
    assert set(user.get_node_labels(view)) <= set(get_svg_texts(data.data("image/svg+xml").data()))
    QGuiApplication.clipboard().clear()  # the offscreen platform frees its data after Python ends

    position = user.cursor
    dialog = open_dialog(user, "export")
    dialog.choice_box.setCurrentIndex([choice.is_slides for choice in dialog.choices].index(True))
    for steps in "99", "4-5":
        dialog.steps_field.setText(steps)
        user.click_widget(dialog.save_button)
        user.answer_dialog(tmp_path / "x.html")
        assert ("no step 99" if steps == "99" else "2 slides") in dialog.status_label.text()
    assert "step 4 of" in read_slide_texts(tmp_path / "x.html")[0][0] and user.cursor == position


def copy_figure_texts(user):
    user.press_keys("Ctrl+Shift+C")
    svg = QGuiApplication.clipboard().mimeData().data("image/svg+xml").data()
    QGuiApplication.clipboard().clear()
    return set(get_svg_texts(svg))


def test_monoid_maps_and_automaton_are_exported_whole(user):
    user.window.commands.get_by_name("page_monoid").trigger()
    page = user.window.monoid_page
    user.enter_text(page.expression_field, "(a(a(a(ab)*b)*b)*b)*")
    page.monoid_views.right_pane.view.setFocus()
    user.press_keys("Ctrl++", "Ctrl++", "Ctrl++", "Ctrl++")
    assert {"λ", "a⁴b⁴", "b⁴a⁴", "0", "idempotent"} <= copy_figure_texts(user)

    page.monoid_views.tabs.setCurrentIndex(MonoidTab.AUTOMATON)
    user.qtbot.waitUntil(lambda: page.monoid_views.automaton_panel.automaton_map is not None)
    dialog = open_dialog(user, "export")
    assert dialog.choice_box.currentText() == "Minimal DFA"
    dialog.theme_box.setCurrentText("Print")
    user.click_widget(dialog.copy_tikz_button)
    tex = QGuiApplication.clipboard().text()
    QGuiApplication.clipboard().clear()
    assert tex.count(r"\node[state") == 6 and r"\rmfamily" in tex


def test_run_map_is_exported_with_every_name(user, tmp_path):
    words = ["".join(letters) for letters in product("abcde", repeat=3) if len(set(letters)) == 3]
    (tmp_path / "words.txt").write_text("".join(f"+ {word}\n" for word in words) + "- a\n")
    user.open_file(tmp_path / "words.txt")
    pane = user.learn_page.prefix_pane
    assert pane.current_view is pane.map_view
    pane.map_view.setFocus()
    assert set(words) <= copy_figure_texts(user)


def test_create_and_check_homework(user, tmp_path):
    dialog = open_dialog(user, "homework")
    dialog.expression_field.setText("(a|b)*a")
    dialog.count_box.setValue(1)
    dialog.directory_field.setText(str(tmp_path / "w"))
    user.click_widget(dialog.write_button)
    assert "1 worksheet" in dialog.status_label.text()
    dialog.reject()

    dialog = open_dialog(user, "check_steps")
    dialog.steps_field.setPlainText("promote a\nmerge b into λ")
    user.click_widget(dialog.check_button)
    assert "is illegal" in dialog.status_label.text()
    assert dialog.steps_field.textCursor().selectedText() == "merge b into λ"
    dialog.traces_field.setText(str(tmp_path / "w/sheet_1.txt"))
    dialog.steps_field.setPlainText((tmp_path / "w/keys/steps_1.txt").read_text("utf-8"))
    user.click_widget(dialog.check_button)
    assert dialog.status_label.text().startswith("Correct")


def test_chart_exports_contain_text(user):
    def export_text(name):
        choices = {c.name: c for c in user.window.stack.current_page.list_export_choices()}
        (picture,) = choices[name].build_pictures(ExportRequest())
        assert "25A" not in render_tikz([picture], DARK_THEME).partition("minimum size")[2]
        return " ".join(get_svg_texts(render_svg(picture, DARK_THEME).encode()))

    user.click_command_button("page_evaluate")
    user.click_widget(user.window.evaluate_page.split_button)
    user.click_command_button("page_learn")
    user.press_keys("F12", "Ctrl+B")
    user.enter_text(user.learn_page.debugger.expression_field, "(a|b)*")
    assert "states left" in export_text("Timeline of the run")
    user.click_command_button("page_search")
    user.window.search_page.move_limit_box.setValue(500)
    user.click_widget(user.window.search_page.start_button)
    assert "nats above the best comparable score" in export_text("The best score so far")
    user.click_command_button("page_learn")
    user.open_file(get_asset_path("samples/positive_only.txt"))
    user.answer_save_prompt("Discard")
    user.learn_page.interfix_pane.view.setFocus()
    user.press_keys("Right", "Shift+Right")
    assert "within the bound" in export_text("The two distributions")
