"""The controls below the graphs that step through a run, and the timer that plays it."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QFrame, QInputDialog, QSlider, QWidget

from smviz.qt.actions import ActionRegistry
from smviz.qt.canvas.figure_view import ANIMATION_MS
from smviz.qt.commands import Command
from smviz.qt.pages.run_pane import RunPane
from smviz.qt.widgets.builders import (
    create_label,
    create_row,
    create_tool_button,
    set_accessible_name,
    set_box_layout,
)

STEP_INTERVALS_MS = {"½×": 2400, "1×": 1200, "2×": 600, "5×": 240, "20×": 60}
STEP_COMMANDS = {
    "Step": (Command.STEP_BACK, Command.STEP),
    "Trial": (Command.TRIAL_BACK, Command.TRIAL),
    "Pair": (Command.PAIR_BACK, Command.PAIR),
}


class PlaybackBar(QFrame):
    """Plays those of `panes` that `get_controlled_panes` returns."""

    step_requested = Signal(int)
    """Emitted with a number of completed steps."""

    def __init__(
        self,
        commands: ActionRegistry,
        panes: Sequence[RunPane],
        get_controlled_panes: Callable[[], Sequence[RunPane]],
    ) -> None:
        super().__init__()
        self.setProperty("kind", "section")
        self._play_action = commands[Command.PLAY]
        self._panes = panes
        self._get_controlled_panes = get_controlled_panes
        self.slider = set_accessible_name(QSlider(Qt.Orientation.Horizontal), "Timeline")
        self.speed_box = set_accessible_name(QComboBox(), "Speed of play")
        self.speed_box.addItems(list(STEP_INTERVALS_MS))
        self.speed_box.setCurrentText("1×")
        self.timer = QTimer(self)

        def create_step_buttons(title: str) -> QWidget:
            back, forward = (create_tool_button(commands[c]) for c in STEP_COMMANDS[title])
            return create_row(back, create_label(title), forward, spacing=0)

        playback_commands = Command.START, Command.PLAY, Command.END
        set_box_layout(
            self,
            create_row(*(create_tool_button(commands[c]) for c in playback_commands), spacing=0),
            *map(create_step_buttons, STEP_COMMANDS),
            (create_row(self.slider), 1),  # the row keeps its space while the slider is hidden
            self.speed_box,
            create_tool_button(commands[Command.LINK]),
            create_tool_button(commands[Command.SINGLE_GRAPH]),
            across=True,
            margin=4,
            spacing=6,
        )
        self.speed_box.currentTextChanged.connect(self._update_speed)
        self.timer.timeout.connect(self._on_tick)
        self.slider.valueChanged.connect(self.step_requested)

    def show_step(self, step: int, step_count: int) -> None:
        self.slider.blockSignals(True)
        self.slider.setMaximum(step_count)
        self.slider.setPageStep(max(step_count // 20, 1))
        if not self.slider.isSliderDown():
            self.slider.setValue(step)
        self.slider.blockSignals(False)

    def prompt_step(self) -> None:
        dialog = QInputDialog(self)
        dialog.setWindowTitle("Go to Step")
        dialog.setLabelText("Step:")
        dialog.setIntRange(1, self.slider.maximum() + 1)
        dialog.setIntValue(self.slider.value() + 1)
        dialog.intValueSelected.connect(lambda step: self.step_requested.emit(step - 1))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def set_playing(self, is_playing: bool) -> None:
        self._update_speed()
        if not is_playing:
            self.timer.stop()
            return
        self.timer.start()
        if self._is_at_end():
            for pane in self._get_controlled_panes():
                pane.go_to_step(0)
        else:
            self._on_tick()

    def _update_speed(self) -> None:
        interval = STEP_INTERVALS_MS[self.speed_box.currentText()]
        is_playing = self._play_action.isChecked()
        self.timer.setInterval(interval)
        for pane in self._panes:
            pane.animation_ms = min(ANIMATION_MS, interval * 2 // 3) if is_playing else ANIMATION_MS

    def _is_at_end(self) -> bool:
        return all(
            not pane.run or (pane.frame and not pane.frame.next_step)
            for pane in self._get_controlled_panes()
        )

    def _on_tick(self) -> None:
        panes = self._get_controlled_panes()
        if any(pane.worker.is_busy for pane in panes):
            return
        if self._is_at_end():
            self._play_action.setChecked(False)
            return
        for pane in panes:
            pane.submit_command(lambda stepper: stepper.move_cursor("step", True))
