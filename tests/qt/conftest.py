import threading
from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QMessageBox, QToolButton

import smviz
from smviz.drawing.graphviz import GraphvizProcess
from smviz.qt.app import configure_application, set_settings_directory
from smviz.qt.canvas.canvas_view import CanvasView
from smviz.qt.canvas.figure_view import FigureView
from smviz.qt.commands import Command
from smviz.qt.window import Window

CONTAINS_AB = "(a|b)*ab(a|b)*"
BY_SIZE = "def score(pairs):\n    return len(pairs)\n"
INPUTS = Path(__file__).parents[1] / "inputs"


class WindowDriver:
    """Fixtures that send input events to the real window and wait until it is idle."""

    inputs = INPUTS
    left_button = Qt.LeftButton

    def __init__(self, qtbot, window):
        self.qtbot = qtbot
        self.window = window
        self.learn_page = window.learn_page

    def wait_until_idle(self):
        views = self.window.findChildren(CanvasView)
        self.qtbot.waitUntil(
            lambda: (
                not any(worker.is_busy for worker in self.window.controller.workers)
                and not any(view.resize_timer.isActive() for view in views)
            ),
            timeout=120_000,
        )

    def press_keys(self, *keys):
        for key in keys:
            QTest.keySequence(self.window.focusWidget() or self.window, QKeySequence(key))
        self.wait_until_idle()

    def press_shortcut(self, command):
        """Press this platform's primary shortcut of `command`."""
        self.press_keys(self.window.commands.get_by_name(command).shortcut())

    def click_choice(self, prefix, messages=None):
        """Click the message bar's button whose title starts with `prefix`."""
        buttons = (messages or self.window.message_bar).buttons
        self.click_widget(
            next(button for title, button in buttons.items() if title.startswith(prefix))
        )

    def find_dialog(self, dialog_type):
        return next(d for d in self.window.findChildren(dialog_type) if d.isVisible())

    def click_command_button(self, command):
        """Click the button that triggers `command`."""
        action = self.window.commands.get_by_name(command)
        buttons = self.window.findChildren(QToolButton)
        self.click_widget(next(b for b in buttons if b.defaultAction() is action and b.isVisible()))

    def click_widget(self, widget, *position, modifier=Qt.NoModifier):
        QTest.mouseClick(widget, Qt.LeftButton, modifier, *position)
        self.wait_until_idle()

    def click_row(self, table, row, column=0):
        index = table.model().index(row, column)
        table.scrollTo(index)
        self.click_widget(table.viewport(), table.visualRect(index).center())

    def find_node(self, view, label):
        return next(node for node in view.figure.diagram.nodes if node.label == label)

    def get_node_position(self, view, label):
        box = view.figure.layout.boxes[self.find_node(view, label).key]
        return view.map_to_widget(box.centre).toPoint()

    def click_node(self, view, label, modifier=Qt.NoModifier):
        self.click_widget(view, self.get_node_position(view, label), modifier=modifier)

    def get_node_labels(self, view, keys=None, **expected):
        return sorted(
            node.label
            for node in view.figure.diagram.nodes
            if keys is None or node.key in keys
            if all(getattr(node, name) == value for name, value in expected.items())
        )

    def enter_text(self, edit, text):
        edit.setFocus()
        edit.setText(text)
        QTest.keyClick(edit, Qt.Key_Return)
        self.wait_until_idle()

    def select_item(self, box, data):
        box.setCurrentIndex(box.findData(data))
        box.activated.emit(box.currentIndex())
        self.wait_until_idle()

    def answer_dialog(self, path):
        dialog = next(d for d in self.window.findChildren(QFileDialog) if d.isVisible())
        dialog.setDirectory(str(path.parent))
        dialog.findChild(type(self.window.toolbar.search_field), "fileNameEdit").setText(path.name)
        dialog.accept()
        self.activate_window()

    def answer_save_prompt(self, choice):
        """Click `choice` (Save, Discard or Cancel) in the save prompt."""
        self.window.save_controller.confirmation_dialog.button(getattr(QMessageBox, choice)).click()
        self.wait_until_idle()

    def activate_window(self):
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)
        self.wait_until_idle()

    def open_file(self, path):
        self.window.open_file(path)
        self.wait_until_idle()

    def open_bundled_sample(self, title):
        menu = self.window.commands.submenus[Command.BUNDLED_SAMPLES]
        next(action for action in menu.actions() if action.text() == title).trigger()
        self.wait_until_idle()

    def get_table_rows(self, model):
        columns = range(model.columnCount())
        return [[model.index(r, c).data() for c in columns] for r in range(model.rowCount())]

    @property
    def message(self):
        return self.window.message_bar.text.text() if self.window.message_bar.isVisible() else ""

    @property
    def explanation_text(self):
        return self.learn_page.step_panel.explanation_view.toPlainText().replace("\xa0", " ")

    @property
    def cursor(self):
        return tuple(self.learn_page.active_pane.frame.cursor)


@pytest.fixture(scope="session")
def application(qapp):
    configure_application(qapp)
    qapp.setAttribute(Qt.AA_DontUseNativeDialogs)
    return qapp


class SharedGraphvizProcess(GraphvizProcess):
    """A layout process that outlives each window, which saves its start-up in every test."""

    def close(self):
        pass


@pytest.fixture(scope="session")
def graphviz():
    process = SharedGraphvizProcess()
    yield process
    GraphvizProcess.close(process)


@pytest.fixture
def launch(qtbot, application, graphviz, tmp_path):
    set_settings_directory(str(tmp_path / "settings"))
    windows = []

    def launch(path=None):
        window = Window(path, graphviz)
        windows.append(window)
        window.setWindowState(Qt.WindowNoState)
        window.resize(1560, 920)
        window.show()
        user = WindowDriver(qtbot, window)
        user.activate_window()
        for view in window.findChildren(FigureView):  # the first resize can start an animation
            view.animation.setCurrentTime(view.animation.duration())
        return user

    yield launch
    for window in windows:
        window.close_without_saving()
        window.deleteLater()
    qtbot.waitUntil(lambda: not any(t.name == "smviz worker" for t in threading.enumerate()))
    application.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # or the next test restyles them


@pytest.fixture
def user(launch):
    return launch()


@pytest.fixture
def sparse(tmp_path):
    path = tmp_path / "sparse.txt"
    smviz.write_sample(smviz.some_words(smviz.from_regex(CONTAINS_AB), 20, 6, 4), path)
    return path


@pytest.fixture
def debugging(launch, sparse):
    """Return a driver with the debugger open on a run whose fifth step is wrong."""
    user = launch(sparse)
    user.select_item(user.learn_page.settings_panel.heuristic_box, "frequency")
    user.click_command_button("debugger")
    user.enter_text(user.learn_page.debugger.expression_field, CONTAINS_AB)
    user.learn_page.interfix_pane.view.setFocus()
    return user


def get_run_names(user):
    return [configuration.name for configuration in user.window.controller.workspace.configurations]


def get_panel_text(panel):
    return panel.explanation_view.toPlainText()
