import json
import re

import pytest
from PySide6.QtCore import QUrl
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QTabBar

import smviz
from smviz.drawing.picture import Picture
from smviz.qt.canvas.canvas_view import ZOOM_STEP
from smviz.qt.monoid.generate_dialog import GenerateDialog
from smviz.qt.view_state import ViewState
from tests.qt.monoid.maps import (
    click_element,
    get_drawn_edges,
    get_drawn_names,
    get_names,
    get_path_edges,
    get_strip,
)


@pytest.fixture
def page(user):
    user.press_keys("Ctrl+2")
    return user.window.monoid_page


def select_tab(user, tabs, title):
    bar = tabs if isinstance(tabs, QTabBar) else tabs.tabBar()
    index = next(i for i in range(bar.count()) if bar.tabText(i) == title)
    user.click_widget(bar, bar.tabRect(index).center())


def show_details(user, page, title):
    user.click_widget(page.details_panel.expand_button)
    select_tab(user, page.side_tabs, title)


def get_overlay_texts(view):
    layers = view.graph_map.draw_overlay(view.region, view.pointed_key)
    return list(Picture(1, 1, layers).iter_texts())


def type_text(user, edit, text):
    edit.clear()
    QTest.keyClicks(edit, text)
    user.wait_until_idle()


def test_cayley_graphs_show_classes(user, page):
    assert page.verdict_bar.title.text() == "The learned graphs are a monoid ✓"
    left, right = page.get_figure_views()
    assert get_drawn_names(left) == get_drawn_names(right) == ["0", "a", "ab", "b", "ba", "λ"]
    assert (get_strip(left, "a"), get_strip(right, "a")) == (["a", "ba"], ["a", "ab"])
    assert "4 R-classes" in page.monoid_views.right_pane.summary.text()
    assert not page.verdict_bar.square_view.isVisible()


def test_non_monoid_shows_failing_square_and_sccs(user, page):
    user.open_bundled_sample("Not a monoid")
    assert page.verdict_bar.title.text() == "The learned graphs are not a monoid ✕"
    assert "(a·b)·b = b" in page.verdict_bar.text.text()
    square = page.verdict_bar.square_view.figure
    assert [node.label for node in square.diagram.nodes] == ["b", "λ", "b", "b", "λ"]
    left_pane = page.monoid_views.left_pane
    assert get_drawn_names(left_pane.view) == ["a", "b", "λ"]
    assert get_overlay_texts(left_pane.view).count("≠") == 2
    assert left_pane.summary.text() == "3 states, 2 SCCs, 1 failing square"

    user.click_widget(page.verdict_bar.syntactic_button)
    assert page.verdict_bar.title.text().startswith("The syntactic monoid: ")
    assert "L-classes" in left_pane.summary.text()
    user.click_widget(page.verdict_bar.learned_button)
    select_tab(user, page.monoid_views.tabs, "Egg-box")
    assert page.verdict_bar.syntactic_button.isChecked()


def test_incomplete_result_shows_added_zero(user, page):
    user.open_bundled_sample("Too few traces")
    assert "incomplete" in page.verdict_bar.text.text()
    assert get_drawn_names(page.monoid_views.right_pane.view) == ["0", "a", "λ"]
    square = page.verdict_bar.square_view.figure
    assert "missing" in {arrow.stroke for arrow in square.diagram.arrows}


def test_letter_filter_and_hidden_zero(user, page):
    view = page.monoid_views.right_pane.view
    user.enter_text(page.monoid_views.letters_field, "b")
    assert {letter for _, letter in get_drawn_edges(view)} == {"b"}
    page.monoid_views.zero_checkbox.click()
    user.wait_until_idle()
    assert get_drawn_edges(view) == {("λ", "b"): "b", ("a", "b"): "ab", ("ba", "b"): "b"}
    assert "0" not in get_drawn_names(view)


def test_cameras_are_linked_and_one_graph_can_be_maximized(user, page):
    user.enter_text(page.expression_field, "(a(a(a(ab)*b)*b)*b)*")
    left, right = page.get_figure_views()
    assert len(get_drawn_names(left)) == 56
    assert left.graph_map.layout is right.graph_map.layout
    left.scale_zoom(2)
    left.pan_by_pixels(30 + 40j)
    assert right.camera == left.camera and right.camera.zoom == 2
    width = right.width()
    button = page.monoid_views.maximize_buttons[page.monoid_views.right_pane]
    user.click_widget(button)
    assert page.get_figure_views() == [right] and right.width() > 1.9 * width
    user.click_widget(button)
    assert left.isVisible() and left.graph_map.layout is right.graph_map.layout


def test_zoom_command_zooms_linked_graphs_once(user, page):
    user.window.commands.get_by_name("zoom_in").trigger()
    assert [view.camera.zoom for view in page.get_figure_views()] == [ZOOM_STEP] * 2


def test_graphs_get_70_percent_of_720p(user, page):
    user.window.resize(1280, 720)
    user.enter_text(page.expression_field, "(a(ab)*b)*")
    area = sum(view.width() * view.height() for view in page.get_figure_views())
    assert area >= 0.7 * 1280 * 720


def test_view_options_are_restored(user, page):
    views = page.monoid_views
    views.zero_checkbox.click()
    views.maximize_buttons[views.left_pane].click()
    state = json.loads(json.dumps(page.get_view_state()))
    views.zero_checkbox.click()
    views.show_both_graphs()
    page.restore_view_state(ViewState(state))
    user.wait_until_idle()
    (view,) = page.get_figure_views()
    assert view is views.left_pane.view and len(get_drawn_names(view)) == 5


def test_selection_syncs_views_and_pages(user, page):
    views = page.monoid_views
    click_element(user, views.left_pane.view, "ba")
    for title, pane in ("Cayley graphs", views.right_pane), ("Egg-box", views.egg_box_pane):
        select_tab(user, views.tabs, title)
        assert get_names(pane.view, [pane.view.graph_map.highlights.selected]) == ["ba"]
    assert user.window.controller.selection.word == (1, 0)
    click_element(user, views.egg_box_pane.view, "a")
    assert page.calculator_panel.word_field.text() == "a"
    select_tab(user, views.tabs, "Multiplication table")
    view = views.table_pane.view
    names = [view.graph_map.structure.get_name(x) for x in view.graph_map.elements.tolist()]
    position = view.map_to_widget(complex(names.index("a") + 0.5, names.index("b") + 0.5))
    assert view.get_tooltip_at(position) == "b · a = ba"
    user.click_widget(view, position.toPoint())
    assert page.calculator_panel.word_field.text() == "ba"
    select_tab(user, views.tabs, "Presentation")
    rules = [rule for (rule,) in user.get_table_rows(views.presentation_table.table_model)]
    user.click_row(views.presentation_table.table, rules.index("aba = a"))
    assert "aba = a is rejected" in page.calculator_panel.explanation_view.toPlainText()


def test_egg_box_marks_idempotents_and_lists_classes(user, page):
    user.enter_text(page.expression_field, "(aaa)*|b")
    select_tab(user, page.monoid_views.tabs, "Egg-box")
    view = page.monoid_views.egg_box_pane.view
    assert get_drawn_names(view, shape="accepting") == ["a³", "b", "λ"]
    assert get_drawn_names(view, style_name="idempotent") == ["0", "a³", "λ"]
    rows = user.get_table_rows(page.monoid_views.j_class_table.table_model)
    assert [row[2:] for row in rows] == [["1", "λ"], ["3", "a"], ["–", "b"], ["1", "0"]]


def test_calculator(user, page):
    calculator = page.calculator_panel
    show_details(user, page, "Calculator")
    type_text(user, calculator.word_field, "bab")
    calculator.start_index_box.setValue(1)
    user.wait_until_idle()
    assert "bab = b is rejected" in calculator.explanation_view.toPlainText()
    assert "idempotent power is aa, at exponent 2" in calculator.explanation_view.toPlainText()
    left, right = page.get_figure_views()
    assert get_path_edges(right) == [("λ", "a"), ("a", "ab")]
    assert get_path_edges(left) == [("ab", "b")]
    type_text(user, calculator.other_word_field, "b")
    assert "no context separates them" in calculator.explanation_view.toPlainText()
    type_text(user, calculator.other_word_field, "bb")
    assert (
        "(a, λ) separates them: abab is accepted, and abb is rejected"
        in calculator.explanation_view.toPlainText()
    )
    type_text(user, calculator.other_word_field, "z")
    assert "“z” is not a symbol" in calculator.explanation_view.toPlainText()


def test_learned_element_links_to_its_merge(user, page):
    user.enter_text(user.window.toolbar.search_field, "aba")
    explanation = page.calculator_panel.explanation_view.toPlainText()
    assert "turned red in step 1. The word became one state with it in step 4" in explanation
    assert "supported by 1 trace: aba (line 6)" in explanation
    links = re.findall(r'href="([^"]+)"', page.calculator_panel.explanation_view.toHtml())
    page.calculator_panel.explanation_view.anchorClicked.emit(QUrl(links[1]))
    user.wait_until_idle()
    assert user.learn_page.isVisible()
    assert "aba merges into a" in user.explanation_text


def test_class_witness_is_highlighted(user, page):
    user.enter_text(page.expression_field, "(aa)*")
    assert page.verdict_bar.title.text() == "The syntactic monoid: 2 elements, not star-free"
    assert not page.verdict_bar.learned_button.isVisible()
    rows = [text for (text,) in user.get_table_rows(page.class_panel.table_model)]
    members = [text.split()[1].rstrip(",") for text in rows if text.startswith("✓")]
    assert members == ["Zp", "Reg", "commutative", "group"]
    show_details(user, page, "Classes")
    user.click_row(page.class_panel.table, rows.index("✕ SF, star-free"))
    assert "fails for x = a" in page.class_panel.explanation_view.toPlainText()
    view = page.monoid_views.right_pane.view
    assert get_names(view, view.graph_map.highlights.roles) == ["a", "λ"]


def test_language_description_and_target_comparison(user, page):
    page.source_bar.symbols_field.setText("cd")
    user.enter_text(page.expression_field, "[bcd]*(a[cd]*b[bcd]*)*")
    show_details(user, page, "Language")
    assert re.search("c and d are neutral", page.language_panel.explanation_view.toPlainText())
    assert "aa" in page.language_panel.explanation_view.toPlainText()
    user.enter_text(page.language_panel.expression_field, "(b|c|d|a(c|d)*b)*")
    assert "Equal to the target" in page.language_panel.explanation_view.toPlainText()
    user.enter_text(page.language_panel.expression_field, "(b|c|d|ab)*")
    assert (
        "differ is acb: this language accepts it"
        in page.language_panel.explanation_view.toPlainText()
    )


def test_inspect_files_and_keep_state_on_error(launch, tmp_path):
    model = smviz.learn(smviz.Sample.from_words(["", "ab"], ["bb"])).model()
    smviz.save_model(model, tmp_path / "model.json")
    (tmp_path / "even.att").write_text("0\t1\ta\ta\n1\t0\ta\ta\n0\n")
    user = launch(tmp_path / "even.att")
    page = user.window.monoid_page
    assert page.verdict_bar.title.text() == "The syntactic monoid: 2 elements, not star-free"
    user.enter_text(page.expression_field, "(a")
    assert user.message
    assert len(get_drawn_names(page.monoid_views.left_pane.view)) == 2
    user.open_file(tmp_path / "model.json")
    assert page.verdict_bar.title.text() == "The learned graphs are not a monoid ✕"
    user.select_item(page.source_bar.source_box, "prefix")
    assert "prefix tree" in page.verdict_bar.text.text()


def test_monoid_over_limit_reports_undecided_and_cancels(user, page, tmp_path):
    n = 12
    arcs = [(q, (q + 1) % n, "a") for q in range(n)] + [
        (q, 1 - q if q < 2 else q, "b") for q in range(n)
    ]
    path = tmp_path / "symmetric.att"
    path.write_text("".join(f"{p} {q} {a} {a}\n" for p, q, a in arcs) + "0\n")
    user.window.open_file(path)
    user.qtbot.waitUntil(lambda: page.language_source.run is None, timeout=60_000)
    user.window.commands.get_by_name("cancel").trigger()
    user.wait_until_idle()
    assert page.verdict_bar.title.text() == "Stopped before the end"
    user.click_widget(page.source_bar.resume_button)
    assert page.verdict_bar.title.text().startswith("Part of the syntactic monoid: its first 1,0")
    assert all(view.graph_map.node_count > 1_000_000 for view in page.get_figure_views())
    assert "Enumeration stopped" in page.monoid_views.left_pane.note.text()
    assert "Undecided: its size" in page.verdict_bar.text.text()
    assert "star-free: no" in page.class_panel.explanation_view.toPlainText()


def test_generated_sets_are_learned_and_scored(user, page, tmp_path):
    user.enter_text(page.expression_field, "(a|b)*a")
    user.click_command_button("generate")
    dialog = page.findChild(GenerateDialog)
    dialog.directory_field.setText(str(tmp_path))
    user.click_widget(dialog.generate_button)
    assert "language_Train.txt: 1,000 words." in dialog.status_label.text()
    user.click_widget(dialog.generate_button)
    assert "exists already" in dialog.status_label.text()
    user.click_widget(dialog.learn_button)
    user.activate_window()
    description = user.learn_page.sample_panel.description_label.text()
    assert re.findall(r"\b[SL][RA]\b", description) == ["SR", "LR", "SA", "LA"]
    user.press_keys("Ctrl+3")
    rows = user.get_table_rows(user.window.evaluate_page.score_model)[-4:]
    model = user.window.evaluate_page.results["prefix"].model
    for name, row in zip(["SR", "LR", "SA", "LA"], rows, strict=True):
        score = smviz.evaluate(model, smviz.read_sample(tmp_path / f"language_Test{name}.txt"))
        assert row[:2] == [f"Balanced accuracy on {name}", f"{score.balanced_accuracy:.3f}"]


def test_large_j_class_is_drawn_whole(user, page):
    user.enter_text(page.expression_field, "(abcdefghij)*")
    select_tab(user, page.monoid_views.tabs, "Egg-box")
    assert len(get_drawn_names(page.monoid_views.egg_box_pane.view)) == 102


def test_resume_reloads_cancelled_file(user, page, tmp_path):
    (tmp_path / "a.att").write_text("0 1 a a\n1\n")
    page.source_bar.source_box.setCurrentIndex(0)
    page.source_bar.load_selected_source()
    page.source_bar.load_file(tmp_path / "a.att")
    page.cancel_jobs()
    user.click_widget(page.source_bar.resume_button)
    assert page.language_source.name == "the language of a.att"


def test_export_shortcut_in_text_field(user, page):
    user.enter_text(page.expression_field, "(ab)*")
    assert not user.window.findChildren(QDialog)
    user.press_keys("Ctrl+E")
    assert user.window.findChild(QDialog).windowTitle() == "Export"


def test_selected_element_shows_its_transformation_on_the_dfa(user, page):
    click_element(user, page.monoid_views.right_pane.view, "ba")
    select_tab(user, page.monoid_views.tabs, "Automaton")
    panel = page.monoid_views.automaton_panel
    user.qtbot.waitUntil(lambda: panel.automaton_map is not None, timeout=60_000)
    assert (1, 0) in panel.automaton_map.content_key[1]
    assert page.get_figure_views() == [panel.view]
