"""The panel that displays a scene's title and note: beside the page, or above it in full screen."""

from collections.abc import Sequence
from html import escape

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QResizeEvent, QTextDocument
from PySide6.QtWidgets import QFrame, QProgressBar, QPushButton

from smviz.qt import theme
from smviz.qt.commands import Command
from smviz.qt.font_scaling import get_font_scale
from smviz.qt.teaching.scene_player import ScenePosition
from smviz.qt.widgets.builders import (
    create_column,
    create_combo_box,
    create_label,
    create_row,
    set_accessible_name,
    set_box_layout,
)
from smviz.qt.widgets.glossary_text import GlossaryTextView, format_glossary_html
from smviz.teaching.glossary import parse_paragraphs
from smviz.workspace.workspace import Lecture, LectureScene

WIDTH_RANGE = 290, 420  # minimum and maximum, in pixels at font scale 1
WIDTH_FRACTION = 0.235  # of the window's width
MAX_BANNER_FRACTION = 0.3  # of the window's height
MIN_FONT_SIZE = 12
BORDER_WIDTH = 2  # pixels, as in the style sheet
MAX_WIDGET_SIDE = (1 << 24) - 1  # Qt's QWIDGETSIZE_MAX


class ScenePanel(QFrame):
    navigation_requested = Signal(int)
    """Emitted with 1 for the next scene or -1 for the previous scene."""
    lecture_selected = Signal(int)
    update_requested = Signal()
    exit_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.hide()
        self.setProperty("kind", "lesson")
        self._scene: LectureScene | None = None
        self._is_banner = False
        self.lecture_box = create_combo_box("Lesson")
        self.text = GlossaryTextView("Scene text")
        self.position_label = create_label(kind="faint")
        self.progress_bar = set_accessible_name(QProgressBar(textVisible=False), "Progress")
        self.back_button, self.next_button, self.exit_button, self.update_button = map(
            QPushButton, ("Back", "Next", "Leave", "Keep This View in the Scene")
        )
        self.update_button.setToolTip("Otherwise, changes last only while the scene is shown")
        self.next_button.setProperty("primary", True)
        for button, command in (
            (self.back_button, Command.BACK),
            (self.next_button, Command.FORWARD),
            (self.exit_button, Command.CANCEL),
        ):
            button.setToolTip(f"{button.text()} ({command.format_key()})")
            button.setProperty("small", button is not self.next_button)
            button.setAutoDefault(True)  # Enter presses it
        progress = create_row((self.progress_bar, 1), self.position_label)
        self._header = create_column(self.lecture_box, progress, margin=12, spacing=6)
        buttons = create_row(self.exit_button, None, self.back_button, self.next_button)
        self._footer = create_column(self.update_button, buttons, margin=12, spacing=6)
        set_box_layout(self, self._header, (self.text, 1), self._footer)
        self.lecture_box.activated.connect(self.lecture_selected)
        self.back_button.clicked.connect(lambda: self.navigation_requested.emit(-1))
        self.next_button.clicked.connect(lambda: self.navigation_requested.emit(1))
        self.update_button.clicked.connect(self.update_requested)
        self.exit_button.clicked.connect(self.exit_requested)

    def show_scene(self, lectures: Sequence[Lecture], position: ScenePosition) -> None:
        lecture_index, scene_index = position
        scenes = lectures[lecture_index].scenes
        self._scene = scenes[scene_index]
        self.lecture_box.clear()
        self.lecture_box.addItems([f"{n}. {item.title}" for n, item in enumerate(lectures, 1)])
        self.lecture_box.setCurrentIndex(lecture_index)
        self.lecture_box.setVisible(len(lectures) > 1)
        self.position_label.setText(f"{scene_index + 1} of {len(scenes)}")
        self.progress_bar.setRange(0, len(scenes))
        self.progress_bar.setValue(scene_index + 1)
        if position == ScenePosition() and self.back_button.hasFocus():
            self.next_button.setFocus()
        self.back_button.setEnabled(position != ScenePosition())
        last_text = "Finish" if lecture_index == len(lectures) - 1 else "Next Lesson"
        self.next_button.setText(last_text if scene_index == len(scenes) - 1 else "Next")
        self.show()
        self.text.set_html_builder(self._build_html)

    def set_banner(self, is_banner: bool) -> None:
        """Show only the text, as wide as the window, if `is_banner`."""
        self._is_banner = is_banner
        self.setProperty("kind", "bar" if is_banner else "lesson")
        self.style().polish(self)
        self.setContentsMargins(0, 0, 0 if is_banner else BORDER_WIDTH, 0)
        self._header.setVisible(not is_banner)
        self._footer.setVisible(not is_banner)
        self.text.setFocusPolicy(
            Qt.FocusPolicy.NoFocus if is_banner else Qt.FocusPolicy.StrongFocus
        )
        self.text.set_html_builder(self._build_html)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._is_banner and event.size().width() != event.oldSize().width():
            self.text.set_html_builder(self._build_html)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self.text.set_html_builder(self._build_html)

    def _build_html(self) -> str:
        """Set the panel's size, and return its text in the largest font that fits."""
        window, size = self.window(), self.text.fontInfo().pixelSize()
        margin = 8 if self._is_banner else 12
        self.text.document().setDocumentMargin(margin)
        self.setMinimumSize(0, 0)
        self.setMaximumSize(MAX_WIDGET_SIDE, MAX_WIDGET_SIDE)
        if self._is_banner:
            width, max_height = window.width(), round(MAX_BANNER_FRACTION * window.height())
            size = round(1.1 * size)
        else:
            min_width, max_width = (bound * get_font_scale(self) for bound in WIDTH_RANGE)
            width = round(min(max(WIDTH_FRACTION * window.width(), min_width), max_width))
            max_height = MAX_WIDGET_SIDE
            size = round(size * (width / min_width) ** 0.7) + 2
            self.setFixedWidth(width)
        document = QTextDocument(defaultFont=self.text.font(), documentMargin=margin)
        document.setTextWidth(width - 2 * margin)
        for font_size in range(size, min(size, MIN_FONT_SIZE) - 1, -1):
            document.setHtml(html := self._format_html(font_size))
            if document.size().height() <= max_height:
                break
        if self._is_banner:
            self.setFixedHeight(min(round(document.size().height()), max_height) + 4)
        return html

    def _format_html(self, size: int) -> str:
        if (scene := self._scene) is None:
            return ""
        colours, gap = theme.get_current_theme(), 3 if self._is_banner else 12
        style = f"font-size: {size}px; margin-top: {gap}px; margin-bottom: 0"
        title = f"<b style='font-size: {round(1.25 * size)}px'>{escape(scene.title)}</b>"
        if self._is_banner:
            position = 3 * "&nbsp;" + self.position_label.text()
            title += f"<span style='color: {colours.faint}'>{position}</span>"
        else:
            style += "; line-height: 112%"
        note = map(format_glossary_html, parse_paragraphs(scene.note))
        html = f"<div>{title}</div>" + "".join(f"<p style='{style}'>{text}</p>" for text in note)
        if task := "<br>".join(map(format_glossary_html, parse_paragraphs(scene.task))):
            html += (
                f"<table width='100%' cellpadding='{min(gap, 8)}' style='margin-top: {gap + 2}px' "
                f"bgcolor='{colours.tint}'><tr><td style='font-size: {size - 1}px'>{task}</td></tr>"
                "</table>"
            )
        return html
