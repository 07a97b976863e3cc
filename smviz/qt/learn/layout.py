"""The Learn page's panel layout in the normal, scene and presentation modes."""

from collections.abc import Collection
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from smviz.qt.actions import ActionRegistry
from smviz.qt.commands import Command
from smviz.qt.learn.code_panel import CodePanel
from smviz.qt.widgets.builders import create_column, create_splitter
from smviz.qt.widgets.dock_area import BOTTOM_AREA, LEFT_AREA, RIGHT_AREA, DockArea

COMPACT_WIDTHS = {
    "sample": 170,
    "code": 250,
    "step": 280,
}  # pixels, in compact mode at font scale 1
CODE_PANEL_MARGIN = 8  # pixels of a dock's height that neither its header nor its content gets


class LearnMode(NamedTuple):
    shows_code: bool = False
    is_predicting: bool = False
    is_presenting: bool = False
    scene_panels: Collection[str] | None = None
    """The panels that the scene on screen requests, or None outside a scene."""
    highlights_step: bool = True

    @property
    def is_compact(self) -> bool:
        """Whether the page hides its controls."""
        return self.is_presenting or self.scene_panels is not None


class LearnLayout(DockArea):
    def __init__(
        self,
        commands: ActionRegistry,
        *,
        graphs: tuple[QWidget, QWidget],
        legend: QWidget,
        transport: QWidget,
        sample: QWidget,
        choices: QWidget,
        debugger: QWidget,
        step: QWidget,
        code: CodePanel,
    ) -> None:
        splitter = create_splitter("graphs", (graphs[0], 5), (graphs[1], 8))
        super().__init__("learn", create_column((splitter, 1), legend, transport))
        self._host.setCorner(Qt.Corner.BottomLeftCorner, BOTTOM_AREA)  # the debugger is wide
        self._code = code
        self._controls = transport, choices
        self.add_panel("sample", "Sample", create_column((sample, 1), choices), LEFT_AREA, 184)
        self.add_panel("step", "Step", step, RIGHT_AREA, 264)
        self.add_panel(
            "code", "Algorithm", code, RIGHT_AREA, 264, action=commands[Command.PSEUDOCODE]
        )
        self.add_panel(
            "debugger", "Debugger", debugger, BOTTOM_AREA, 250, action=commands[Command.DEBUGGER]
        )
        for name, width in COMPACT_WIDTHS.items():
            self.panels[name].fixed_size = width
        # The text's height is known only once the pending layouts have run.
        self._fit_timer = QTimer(self, singleShot=True, interval=0)
        self._fit_timer.timeout.connect(self._fit_code_panel)
        text_layout = code.listing.document().documentLayout()
        for signal in text_layout.documentSizeChanged, self.panels["code"].visibilityChanged:
            signal.connect(lambda _: self._fit_timer.start())

    def _fit_code_panel(self) -> None:
        """Give the pseudocode the height of its text, and the step the rest of their column."""
        panel = self.panels["code"]
        if panel.isVisible():
            extra_height = CODE_PANEL_MARGIN + (0 if self.is_fixed else panel.header.height())
            self.set_panel_height(panel, self._code.sizeHint().height() + extra_height)

    def _list_compact_panels(self, mode: LearnMode) -> set[str]:
        """Return the panels of a presentation or scene. A step cites lines of the sample."""
        names = {"step"} if mode.scene_panels is None else set(mode.scene_panels) - {"code"}
        if "step" in names or mode.is_predicting:
            names |= {"step", "sample"}
        return names | {"code"} if mode.shows_code else names

    def arrange_panels(self, mode: LearnMode) -> None:
        self._code.listing.set_expanding(mode.is_presenting)
        for control in self._controls:
            control.setVisible(not mode.is_compact)
        self.set_fixed_panels(self._list_compact_panels(mode) if mode.is_compact else None)
        # In a scene's large font, the debugger needs the whole width.
        corner_area = BOTTOM_AREA if mode.is_compact else RIGHT_AREA
        self._host.setCorner(Qt.Corner.BottomRightCorner, corner_area)
        self._fit_timer.start()
        if mode.is_compact:
            self.move_panel("sample", LEFT_AREA)
            self.move_panel("step", RIGHT_AREA)
            self.move_panel("code", LEFT_AREA if mode.is_presenting else RIGHT_AREA)
