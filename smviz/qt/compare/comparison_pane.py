"""One side of the Compare page."""

from PySide6.QtWidgets import QPushButton

from smviz.narration.divergence import Decision
from smviz.qt.controllers.timeline_updater import TimelineUpdater
from smviz.qt.controllers.workspace_controller import WorkspaceController
from smviz.qt.pages.run_pane import RunPane
from smviz.qt.widgets.builders import (
    create_column,
    create_combo_box,
    create_label,
    create_row,
)
from smviz.qt.widgets.step_panel import StepPanel
from smviz.workspace.run_configuration import RunConfiguration


class ComparisonPane:
    """The widgets of one of the two compared runs."""

    def __init__(self, controller: WorkspaceController, letter: str) -> None:
        self.letter = letter
        self.run_box = create_combo_box(f"Run {letter}")
        self.pane = RunPane(controller, "interfix")
        self.step_panel = StepPanel(can_try=False)
        self.timeline_updater = TimelineUpdater(controller)
        self.configuration: RunConfiguration | None = None
        self.open_button = QPushButton("Open in Learn")
        self.widget = create_column(
            create_row(
                create_label(letter, "title"), (self.run_box, 1), self.open_button, margin=4
            ),
            (self.pane, 1),
        )
        self.widget.setObjectName(letter)
        self.pane.changed.connect(
            lambda: self.step_panel.show_frame(self.pane.run, self.pane.frame)
        )
        self.step_panel.step_requested.connect(self.pane.go_to_step)
        self.step_panel.states_selected.connect(
            lambda red, blue: self.pane.submit_command(lambda stepper: stepper.try_pair(red, blue))
        )

    def get_decision(self) -> Decision | None:
        """Return the next step of the frame on screen, if it has one."""
        run, frame = self.pane.run, self.pane.frame
        if not (run and frame and frame.next_step and frame.candidates):
            return None
        number = frame.cursor.step + 1
        is_overridden = any(o.step == number and o.kind != "forbid" for o in run.overrides)
        step, candidates = frame.next_step, frame.candidates
        return Decision(self.letter, run.graph, step, candidates, frame.scores_known, is_overridden)
