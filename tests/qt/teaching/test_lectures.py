"""Capturing, editing, presenting, saving and exporting lectures in the real window."""

import re
from xml.etree import ElementTree

from PySide6.QtCore import QMimeData, QPointF, Qt
from PySide6.QtGui import QDropEvent

import smviz
from smviz.qt.monoid.monoid_views import MonoidTab
from smviz.qt.teaching.lecture_export import LectureExportDialog
from smviz.qt.widgets.dock_area import SidePanel
from tests.exporting.readers import extract_pdf_text, get_svg_texts, require_programs
from tests.qt.editor.test_editor import EditorDriver
from tests.qt.teaching.scenes import (
    capture_scene,
    export_lecture,
    get_lecture_controller,
    get_player,
    get_scene_text,
    list_titles,
    press_scene_keys,
    submit_scene_dialog,
    wait_for_scene,
)

STAR_FREE_EXPRESSION = "¬(bΣ*|Σ*a|Σ*aaΣ*|Σ*bbΣ*)"


def read_html_slides(path):
    sections = re.findall("<section>(.*?)</section>", path.read_text("utf-8"), re.DOTALL)
    return [" ".join(get_svg_texts(section)) for section in sections]


def add_word(user, word):
    user.enter_text(user.learn_page.sample_panel.editor.word_field, word)
    user.learn_page.interfix_pane.view.setFocus()


def get_camera_focus(view):
    """Return the key of the node nearest to the centre of `view`, and the zoom."""
    centre, zoom = view.camera
    boxes = view.figure.layout.boxes
    return min(boxes, key=lambda key: abs(boxes[key].centre - centre)), zoom


def select_tab(user, tab):
    tabs = user.window.monoid_page.monoid_views.tabs
    user.click_widget(tabs, tabs.tabRect(tab).center())


def build_star_freeness_lecture(user):
    editor, page = EditorDriver(user), user.window.monoid_page
    user.press_shortcut("draw_automaton")
    editor.double_click(-100)
    editor.double_click(-100)
    editor.drag(-100 + 25, 60)
    user.press_keys("Return")
    editor.drag(60 - 25, -100)
    editor.type_text("b")
    select_tab(user, MonoidTab.AUTOMATON)
    capture_scene(
        user, "An automaton", "We drew an automaton for `(ab)*`. Its [minimal DFA] is beside it."
    )
    select_tab(user, MonoidTab.CONSTRUCTION)
    page.go_to_step(4)
    capture_scene(
        user, "Words move states", "Each word has a [transformation]. That of `ab` is new."
    )
    page.go_to_end()
    capture_scene(
        user, "The transition monoid", "Six elements remain. Other words give a [relation]."
    )
    select_tab(user, MonoidTab.EGG_BOX)
    page.questions.select_class("SF")
    user.wait_until_idle()
    capture_scene(user, "No groups", "Each [H-class] has one element: the monoid is [aperiodic].")
    editor.double_click(editor.panel.canvas.get_routes()[1, 0].label.centre)
    editor.type_text("a")
    editor.assert_language("(aa)*")
    page.questions.select_class("SF")
    user.wait_until_idle()
    capture_scene(user, "A group", "With `a` in place of `b`, the automaton counts modulo 2.")
    user.enter_text(page.expression_field, STAR_FREE_EXPRESSION)
    select_tab(user, MonoidTab.CLASSES)
    note = "A regular language is [star-free] exactly when its monoid is [aperiodic]."
    capture_scene(user, "Schützenberger's theorem", note)


@require_programs("pdftotext")
def test_lecture_from_drawn_automaton_to_schuetzenberger(user, tmp_path):
    window, page, editor = user.window, user.window.monoid_page, EditorDriver(user)
    window.resize(1280, 720)
    build_star_freeness_lecture(user)
    drawing, titles = window.controller.drawing, list_titles(user)
    expected_scenes = [
        ("(ab)*", MonoidTab.AUTOMATON, "Minimal DFA"),
        ("(ab)*", MonoidTab.CONSTRUCTION, "is a new element"),
        ("(ab)*", MonoidTab.CONSTRUCTION, "bab = b"),
        ("(ab)*", MonoidTab.EGG_BOX, "no word permutes states"),
        ("(aa)*", MonoidTab.EGG_BOX, "cycles 2 states"),
        ("(ab)*", MonoidTab.CLASSES, STAR_FREE_EXPRESSION),
    ]
    user.press_shortcut("present_lecture")
    for index, (expression, tab, _) in enumerate(expected_scenes):
        wait_for_scene(user)
        assert window.isFullScreen() and get_scene_text(user).startswith(titles[index])
        editor.assert_language(expression)
        assert page.monoid_views.tabs.currentIndex() == tab
        assert page.editor_host.isVisible() == (index < 5)
        assert page.answer_bar.isVisible() == (index in (3, 4))
        user.press_keys("PgDown")
    assert STAR_FREE_EXPRESSION in page.verdict_bar.text.text()
    press_scene_keys(user, "Esc")
    assert not window.isFullScreen() and window.controller.drawing is drawing
    assert page.language_source.expression == STAR_FREE_EXPRESSION

    export_lecture(user, tmp_path / "lecture.pdf")
    pages = extract_pdf_text(tmp_path / "lecture.pdf").split("\f")[:-1]
    for text, title, (_, _, phrase) in zip(pages, titles, expected_scenes, strict=True):
        assert text.startswith(title) and phrase.replace(" ", "") in "".join(text.split())


def test_scene_is_unchanged_by_later_edits_and_keeps_the_users_work(launch, tmp_path):
    user = launch()
    controller, pane = user.window.controller, user.learn_page.interfix_pane
    user.press_keys("Right", "Right", "Shift+Right", "Ctrl++", "Ctrl++")
    focus = get_camera_focus(pane.view)
    capture_scene(user, "A <b>trial</b>", "See [fold], [a|b] and {key:nothing}.")
    user.select_item(user.learn_page.settings_panel.heuristic_box, "frequency")
    add_word(user, "ababab")
    user.press_keys("End", "Ctrl+0")
    workspace, cursor = controller.workspace, user.cursor
    edit_count = controller.history.count()

    def assert_scene_is_shown(user):
        pane = user.learn_page.interfix_pane
        assert (len(pane.run.graph.sample), pane.run.settings.heuristic) == (11, "edsm")
        assert (user.cursor, get_camera_focus(pane.view)) == ((2, 0, None), focus)
        assert get_scene_text(user) == "A <b>trial</b>\nSee fold, [a|b] and {key:nothing}."

    for _ in range(2):  # changes inside the scene are gone the second time
        user.click_widget(get_lecture_controller(user).editor.panel.buttons["Show"])
        wait_for_scene(user)
        assert_scene_is_shown(user)
        user.press_keys("Ctrl+Z", "Right", "Ctrl+B")
        user.window.save_controller.write_file(tmp_path / "lecture.smviz")
        press_scene_keys(user, "Esc")
        assert controller.workspace is workspace and user.cursor == cursor
        assert controller.history.index() == edit_count and not workspace.has_unsaved_changes

    user = launch(tmp_path / "lecture.smviz")
    assert len(user.window.controller.configuration.sample) == 12 and user.cursor == cursor
    panel = get_lecture_controller(user).editor.panel
    user.click_row(panel.scene_list, 0)
    press_scene_keys(user, "Return")
    assert_scene_is_shown(user)


def test_zoom_follows_its_node_through_presentation_and_export(user, tmp_path):
    window, view = user.window, user.learn_page.interfix_pane.view
    window.resize(1280, 720)
    user.wait_until_idle()
    view.zoom_to_node(user.find_node(view, "abab").key)
    view.scale_zoom(1.5)
    focus = get_camera_focus(view)
    capture_scene(user, "Zoomed")
    user.click_widget(get_lecture_controller(user).editor.panel.buttons["Show"])
    wait_for_scene(user)
    for keys in "F11", "F11":
        press_scene_keys(user, keys)
        assert get_camera_focus(view) == focus
    press_scene_keys(user, "Esc")

    export_lecture(user, tmp_path / "lecture.html")
    html = (tmp_path / "lecture.html").read_text("utf-8")
    (clipped,) = map(ElementTree.fromstring, re.findall("<svg viewBox.*?</svg>", html, re.DOTALL))
    left, top, width, height = map(float, clipped.get("viewBox").split())
    labels = {
        text.text
        for text in clipped.iter("text")
        if 0 < float(text.get("x")) - left < width and 0 < float(text.get("y")) - top < height
    }
    assert "abab" in labels and "λ" not in labels
    assert "img-src data:" in html  # dense maps are embedded images


def test_editor_camera_is_not_applied_to_the_monoid(user):
    page, editor = user.window.monoid_page, EditorDriver(user)
    user.press_shortcut("draw_automaton")
    editor.double_click(0)
    editor.panel.canvas.scale_zoom(1.5)
    zoom = editor.panel.canvas.camera.zoom
    capture_scene(user, "A drawing")
    user.click_widget(get_lecture_controller(user).editor.panel.buttons["Show"])
    wait_for_scene(user)
    assert editor.panel.canvas.camera.zoom == zoom and page.monoid_views.left_pane.view.is_fitted


def test_every_edit_of_the_lecture_can_be_undone(user):
    controller = user.window.controller
    lectures = [controller.lecture]

    def assert_titles(expected):
        assert "".join(list_titles(user)) == expected
        lectures.append(controller.lecture)

    for titles in "A", "AB", "ABC":
        capture_scene(user, titles[-1])
        assert_titles(titles)
    panel = get_lecture_controller(user).editor.panel
    user.click_widget(panel.buttons["↑"])
    assert_titles("ACB")
    position = QPointF(5, panel.scene_list.viewport().height() - 2)
    data = QMimeData()
    panel.scene_list.dropEvent(
        QDropEvent(position, Qt.MoveAction, data, Qt.LeftButton, Qt.NoModifier)
    )
    assert_titles("ABC")
    user.click_row(panel.scene_list, 0)
    user.click_widget(panel.buttons["Edit…"])
    submit_scene_dialog(user, "D")
    assert_titles("DBC")
    user.click_widget(panel.buttons["Show"])
    press_scene_keys(user, "Right")
    user.click_widget(get_lecture_controller(user).scene_panel.update_button)
    press_scene_keys(user, "PgDown", "PgUp")
    assert user.cursor[0] == 1
    press_scene_keys(user, "Esc")
    assert_titles("DBC")
    user.click_row(panel.scene_list, 1)
    user.press_keys("Del")
    assert_titles("DC")
    user.enter_text(panel.title_field, "Week 1")
    assert_titles("DC")
    panel.lesson_menu.actions()[0].trigger()
    assert len(list_titles(user)) == 7 and list_titles(user)[2] == "Learning from examples"
    panel.scene_list.setFocus()
    for lecture in reversed(lectures):
        user.press_keys("Ctrl+Z")
        assert controller.lecture is lecture and panel.scene_list.count() == len(lecture.scenes)
        assert panel.title_field.text() == lecture.title


def test_lecture_survives_opening_a_sample_and_counts_as_unsaved(user):
    capture_scene(user, "First")
    user.open_bundled_sample("(aa)*")
    capture_scene(user, "Second")
    controller = user.window.controller
    assert [len(s.workspace.configuration.sample) for s in controller.lecture.scenes] == [11, 2]
    user.press_shortcut("present_lecture")
    wait_for_scene(user)
    user.window.close()
    user.answer_save_prompt("Cancel")
    assert user.window.isVisible() and list_titles(user) == ["First", "Second"]


def test_scene_waits_for_a_running_search(user):
    capture_scene(user, "First")
    user.press_shortcut("page_search")
    page = user.window.search_page
    page.start_button.click()
    user.window.commands.get_by_name("present_lecture").trigger()
    assert get_player(user).position is None and "when this job ends" in user.message
    user.click_choice("Stop the Job")
    wait_for_scene(user)
    assert get_player(user).position == (0, 0)


def test_exported_scenes_show_what_they_cite(launch, tmp_path):
    path = tmp_path / "long.txt"
    words = smviz.all_words(smviz.from_regex("(ab)*"), 4)
    traces = [words.get_trace(index)._replace(line=0) for index in reversed(range(len(words)))]
    smviz.write_sample(smviz.Sample.from_traces(traces), path)
    user = launch(path)
    user.press_keys("Right", "Right")
    cited = re.findall(r"line (\d+)", user.explanation_text)
    capture_scene(user, "A <step>", "A </svg> note")
    user.press_shortcut("page_compare")
    user.select_item(user.window.compare_page.sides[1].run_box, "frequency")
    user.window.compare_page.findChild(SidePanel, "step_a").expand()
    user.window.compare_page.go_to_step(2)
    user.wait_until_idle()
    capture_scene(user, "Two runs")
    export_lecture(user, tmp_path / "lecture.html")
    slides = read_html_slides(tmp_path / "lecture.html")
    assert len(slides) == 2 and slides[0].startswith("A <step>") and "A </svg> note" in slides[0]
    sample = user.window.controller.configuration.sample
    traces = {str(t.line): t for t in map(sample.get_trace, range(len(sample)))}
    assert max(map(int, cited)) > 21  # beyond the table's first rows
    for slide in slides:
        assert "Blue-fringe, score edsm" in slide and "Red" in slide
        for line in cited:
            assert re.search(f" {line} [+−] {''.join(traces[line].symbols) or 'λ'} ", slide)

    lecture_controller = get_lecture_controller(user)
    lecture_controller.export_lecture(tmp_path / "cancelled.pdf")
    user.find_dialog(LectureExportDialog).close()
    wait_for_scene(user)
    assert not (tmp_path / "cancelled.pdf").exists() and get_player(user).position is None
    lecture_controller.export_lecture(tmp_path / "lecture.png")
    assert ".pdf or .html" in user.message
