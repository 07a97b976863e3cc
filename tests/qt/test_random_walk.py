"""A seeded random walk over the window's controls. `SMVIZ_WALK` sets its length."""

import os
import random

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QLineEdit,
    QMessageBox,
    QSlider,
    QTabBar,
    QTableView,
    QToolButton,
)

from smviz.qt.canvas.canvas_view import CanvasView
from smviz.qt.canvas.figure_view import FigureView
from smviz.qt.canvas.map_view import MapView
from smviz.qt.canvas.timeline_plot import TimelinePlot
from smviz.qt.commands import Command
from smviz.qt.editor.drawing_view import DrawingView
from smviz.qt.search.score_plot import ScorePlot

TEXTS = ["", "λ", "a", "ab", "bb", "aba", "1", "0 1", "(ab)*", "(a|b)*a", "(", "<b>", "2.5", "c"]
NEVER = {"quit", "copy_figure"}  # the offscreen platform cannot exit with a full clipboard


class Walker:
    def __init__(self, user, seed, directory):
        self.user = user
        self.window = user.window
        self.rng = random.Random(seed)
        self.directory = directory
        self.samples = [
            r for r in self.window.file_loader.bundled_requests if r.path.stat().st_size < 2000
        ]
        self.window.search_page.move_limit_box.setValue(2000)

    def pick_widget(self, kind):
        found = [w for w in self.window.findChildren(kind) if w.isVisible() and w.isEnabled()]
        found = [w for w in found if w.window() is self.window]
        return self.rng.choice(found) if found else None

    def trigger_command(self):
        self.window.commands.get_by_name(
            self.rng.choice(
                sorted({command.name.lower() for command in self.window.commands} - NEVER)
            )
        ).trigger()

    def trigger_step(self):
        self.window.commands.get_by_name(
            self.rng.choice(["step", "step", "trial", "pair", "step_back"])
        ).trigger()

    def click_button(self):
        button = self.pick_widget(QAbstractButton)
        if isinstance(button, QToolButton) and button.menu():  # a click would block in the menu
            self.trigger_menu_entry(button.menu())
        else:
            button.click()

    def trigger_menu_entry(self, menu):
        entries = [a for a in menu.actions() if a.isEnabled() and a.text()]
        # The offscreen platform cannot exit with a full clipboard.
        if entries := [action for action in entries if not action.text().startswith("Copy")]:
            self.rng.choice(entries).trigger()

    def pick_position(self, view):
        """Return the position of a random node of `view`, or else any position."""
        boxes = []
        if isinstance(view, FigureView | DrawingView):
            boxes = list(view.figure.layout.boxes.values())
        elif isinstance(view, MapView) and view.graph_map and view.graph_map.node_count:
            key = None
            for _ in range(self.rng.randint(1, 8)):
                key = view.graph_map.find_adjacent_key(key, 1)
            boxes = list(filter(None, [view.graph_map.get_node_box(key)]))
        if boxes and self.rng.random() < 0.8:
            return view.map_to_widget(self.rng.choice(boxes).centre).toPoint()
        return QPoint(self.rng.randrange(view.width()), self.rng.randrange(view.height()))

    def use_context_menu(self):
        if view := self.pick_widget(CanvasView):
            position = self.rng.choice([QPointF(self.pick_position(view))] * 3 + [None])
            menu = view.build_context_menu(view.find_target_at(position))
            self.trigger_menu_entry(menu)
            menu.close()

    def navigate_view(self):
        if view := self.pick_widget(CanvasView):
            position = self.pick_position(view)
            view.scale_zoom(self.rng.choice([0.3, 2, 8]), QPointF(position))
            view.on_hover(QPointF(position))
            view.get_tooltip_at(QPointF(position))
            QTest.keySequence(view, self.rng.choice(["Down", "Up", "Return", "Alt+Left", "0", "O"]))

    def change_tab_or_slider(self):
        if tabs := self.pick_widget(QTabBar):
            tabs.setCurrentIndex(self.rng.randrange(tabs.count()))
        if slider := self.pick_widget(QSlider):
            slider.setValue(self.rng.randint(slider.minimum(), slider.maximum()))

    def select_item(self):
        if (box := self.pick_widget(QComboBox)) and box.count():
            box.setCurrentIndex(self.rng.randrange(box.count()))
            if box.currentText():
                box.activated.emit(box.currentIndex())

    def type_text(self):
        if (field := self.pick_widget(QLineEdit)) and not field.objectName():
            field.setText(self.rng.choice(TEXTS))
            field.setFocus()
            QTest.keySequence(field, self.rng.choice(["Return", "Return", "Shift+Return"]))

    def click_view(self):
        target = self.pick_widget(
            self.rng.choice([FigureView, MapView, CanvasView, QTableView, TimelinePlot, ScorePlot])
        )
        if isinstance(target, QTableView):
            target = target.viewport()
        if target and target.width() > 0 < target.height():
            position = self.pick_position(target)
            press = self.rng.choice([QTest.mouseClick] * 4 + [QTest.mouseDClick])
            if target.rect().contains(position):
                press(
                    target,
                    Qt.LeftButton,
                    self.rng.choice([Qt.NoModifier, Qt.ShiftModifier]),
                    position,
                )

    def open_or_save_file(self):
        if self.rng.random() < 0.7:
            self.window.file_loader.open_file(self.rng.choice(self.samples))
        elif self.rng.random() < 0.5:
            self.window.save_controller.write_file(self.directory / "walk.smviz")
        else:
            self.window.open_file(self.directory / "walk.smviz")

    def close_dialogs(self):
        if self.window.save_controller.confirmation_dialog:
            answers = QMessageBox.Discard, QMessageBox.Discard, QMessageBox.Cancel
            self.window.save_controller.confirmation_dialog.button(self.rng.choice(answers)).click()
        for dialog in self.window.findChildren(QDialog):
            if dialog.isVisible():
                is_safe = dialog.metaObject().className() == "QInputDialog"
                if is_safe:
                    dialog.accept()
                else:
                    dialog.reject()

    def perform_action(self):
        moves = [
            self.trigger_command,
            self.trigger_step,
            self.click_button,
            self.select_item,
            self.type_text,
            self.click_view,
            self.open_or_save_file,
            self.undo_or_redo,
            self.drag_node,
            self.use_context_menu,
            self.navigate_view,
            self.change_tab_or_slider,
            self.change_page,
        ]
        self.rng.choices(moves, [8, 5, 6, 3, 3, 5, 0.4, 3, 1, 3, 3, 2, 1.5])[0]()
        QApplication.processEvents()
        self.close_dialogs()

    def check_invariants(self):
        """Assert that the idle panes display the current runs with consistent counts."""
        self.window.learn_page.pause_playback()
        self.user.wait_until_idle()
        configuration = self.window.controller.configuration
        for pane in self.window.learn_page.panes:
            assert (
                pane.run is configuration.runs[pane.method]
                and pane.run.graph.sample is configuration.sample
            )
            learner = pane.run.create_replay_learner().seek(pane.frame.cursor.step)
            frame = pane.frame
            assert (frame.red_count, frame.states_left) == (learner.red_count, learner.states_left)
            assert {node.key for node in frame.figure.diagram.nodes} <= set(
                learner.get_names().tolist()
            )
        assert self.window.learn_page.sample_panel.groups.counts.sum() == len(configuration.sample)

    def change_page(self):
        self.window.commands[self.rng.choice(self.window.stack.pages).command].trigger()

    def undo_or_redo(self):
        self.window.commands[self.rng.choice([Command.UNDO, Command.UNDO, Command.REDO])].trigger()

    def drag_node(self):
        if view := self.pick_widget(self.rng.choice([FigureView, DrawingView])):
            start, end = self.pick_position(view), self.pick_position(view) + QPoint(20, 20)
            if view.rect().contains(start) and view.rect().contains(end):
                QTest.mousePress(view, Qt.LeftButton, pos=start)
                QTest.mouseMove(view, end)
                QTest.mouseRelease(view, Qt.LeftButton, pos=end)


def test_random_walk_raises_no_exception(user, tmp_path):
    walker = Walker(user, int(os.environ.get("SMVIZ_SEED", 0)), tmp_path)
    for action in range(int(os.environ.get("SMVIZ_WALK", 400))):
        walker.perform_action()
        if walker.rng.random() < 0.3:
            user.qtbot.wait(15)
        if action % 50 == 49:
            walker.check_invariants()
