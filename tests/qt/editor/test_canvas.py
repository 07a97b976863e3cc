import random

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest

from smviz.algebra.drawn_automaton import DrawnAutomaton
from smviz.qt.editor.canvas import EditorCanvas
from smviz.qt.editor.canvas_actions import CanvasActions

KEYS = [*"NTTSAERJ", "Return", "Return", "Esc", "Del", "Left", "Down", "Shift+Up", "Ctrl+A"]


def test_random_input_keeps_the_drawing_and_selection_valid(qtbot):
    canvas, rng, history = EditorCanvas(), random.Random(1), [DrawnAutomaton()]
    actions = CanvasActions(canvas)
    qtbot.addWidget(canvas)
    canvas.resize(300, 200)
    canvas.show()
    canvas.edit_requested.connect(lambda _, new: (history.append(new), canvas.show_drawing(new)))

    def get_position():
        anchor = rng.choice([0, *(state.position for state in canvas.drawing.states)])
        offset = rng.choice([0, 25, 25j, 55])
        return canvas.map_to_widget(anchor + offset).toPoint() + QPoint(1, 1)

    def press_key():
        widget = canvas.field if canvas.field.is_open else canvas
        QTest.keySequence(widget, QKeySequence(rng.choice(KEYS)))

    def drag():
        modifier = rng.choice([Qt.NoModifier, Qt.NoModifier, Qt.ShiftModifier])
        QTest.mousePress(canvas, Qt.LeftButton, modifier, get_position())
        QTest.mouseMove(canvas, get_position())
        rng.choice([press_key, undo, canvas.repaint, canvas.repaint])()
        QTest.mouseRelease(canvas, Qt.LeftButton, modifier, get_position())

    def undo():
        canvas.show_drawing(rng.choice(history[-4:]))

    def use_menu():
        canvas.field.commit_text()
        menu = canvas.build_context_menu(canvas.find_target_at(get_position().toPointF()))
        rng.choice(menu.actions()).trigger()
        menu.deleteLater()

    def double_click():
        QTest.mouseDClick(canvas, Qt.LeftButton, pos=get_position())

    for _ in range(500):
        rng.choice([press_key, press_key, press_key, drag, undo, use_menu, double_click])()
        assert actions.get_hint()
        assert DrawnAutomaton.from_json(canvas.drawing.to_json()) == canvas.drawing
        assert all(state < len(canvas.drawing.states) for state in canvas.selected_states)
        assert canvas.selected_edge in (None, *(canvas.preview or canvas.drawing).edges)
    assert any(len(drawing.edges) > 1 for drawing in history)
