"""Exports a lecture by showing each of its scenes, and drawing what the page then holds."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressDialog, QWidget

from smviz.core.cancelling import iter_with_checkpoints
from smviz.drawing.picture import Picture
from smviz.drawing.typesetting import Paragraph
from smviz.exporting.picture_files import write_pictures
from smviz.exporting.slide_blocks import BlockRow, SlideBlock, TableBlock, TextBlock
from smviz.exporting.slide_layout import build_slide
from smviz.exporting.slides import build_trace_table, find_cited_traces
from smviz.qt.learn.code_panel import CodePanel
from smviz.qt.learn.sample_panel import SamplePanel
from smviz.qt.pages.page import Page
from smviz.qt.teaching.scene_player import ScenePlayer, ScenePosition
from smviz.qt.teaching.scene_state import describe_algorithms, list_visible_runs
from smviz.qt.teaching.widget_blocks import BlockBuilder, capture_content, convert_document
from smviz.qt.widgets.explanation_view import ExplanationView
from smviz.qt.widgets.glossary_text import substitute_keys
from smviz.teaching.glossary import parse_paragraphs
from smviz.workspace.workspace import Lecture

CODE_FONT_SCALE = 0.72
PAGE_WEIGHT = 370  # the width of a page's content, if an added column has the width 100


def _list_cited_traces(page: Page) -> TableBlock | None:
    """Return a table with the traces that the explanations on `page` cite, if there are any."""
    samples = {run.graph.sample for run in list_visible_runs(page)}
    if len(samples) != 1:
        return None
    (sample,) = samples
    views = page.findChildren(ExplanationView)
    cited = find_cited_traces(sample, (view.toPlainText() for view in views if view.isVisible()))
    return build_trace_table(sample, cited) if cited else None


def _capture_page(page: Page) -> BlockBuilder:
    """Return a builder of the content of `page`, with columns for cited traces and pseudocode."""
    replacements: dict[QWidget, SlideBlock] = {}
    columns: list[SlideBlock] = []
    if traces := _list_cited_traces(page):
        replacements = {p.table: traces for p in page.findChildren(SamplePanel) if p.isVisible()}
        columns = [] if replacements else [traces]
    for panel in filter(QWidget.isVisible, page.findChildren(CodePanel)):
        replacements[panel] = TextBlock([])
        columns += filter(None, [convert_document(panel.listing.document(), CODE_FONT_SCALE)])
    build_content = capture_content(page, replacements) or partial(TextBlock, [])
    weights = [PAGE_WEIGHT, *[100] * len(columns)]
    return lambda: BlockRow([build_content(), *columns], weights)


def _build_scene_slide(
    lecture: Lecture, index: int, build_body: BlockBuilder, algorithm: str
) -> Picture:
    scene = lecture.scenes[index]
    note = [
        Paragraph(text, colour, space_above=0.3)
        for markup, colour in ((scene.note, "ink"), (scene.task, "selected"))
        for text in parse_paragraphs(substitute_keys(markup))
    ]
    position = " · ".join(filter(None, [lecture.title, f"{index + 1} of {len(lecture.scenes)}"]))
    return build_slide(scene.title, [position, algorithm], build_body(), note)


class LectureExportDialog(QProgressDialog):
    """Window-modal, so that no input changes a scene between its display and its capture."""

    def __init__(self, window: QWidget, player: ScenePlayer, path: Path) -> None:
        lecture = player.controller.lecture
        super().__init__("Drawing the scenes…", "Cancel", 0, len(lecture.scenes), window)
        self.setWindowTitle("Export the Lecture")
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self._player = player
        self._lectures = [lecture]
        self._path = path
        self._slide_builders: list[Callable[[], Picture]] = []
        player.settled.connect(self._capture_slide)
        self.canceled.connect(self._finish_export)

    def start_export(self) -> None:
        self.show()
        self._player.play_scene(self._lectures, ScenePosition())

    def _capture_slide(self) -> None:
        player, (lecture,) = self._player, self._lectures
        if player.position is None or player.lectures is not self._lectures:
            return
        index, page = len(self._slide_builders), player.get_current_page()
        content, algorithm = _capture_page(page), describe_algorithms(page)
        self._slide_builders.append(partial(_build_scene_slide, lecture, index, content, algorithm))
        if next_position := player.get_neighbour(1):
            player.play_scene(self._lectures, next_position)
            self.setValue(index + 1)  # last, because it processes events
        else:
            player.controller.submit_write(
                self._path, partial(_write_slides, self._slide_builders, self._path, lecture.title)
            )
            self._finish_export()

    def _finish_export(self) -> None:
        self._player.settled.disconnect(self._capture_slide)
        self.canceled.disconnect(self._finish_export)
        self._player.stop_playing()
        self.accept()
        self.deleteLater()


def _write_slides(builders: list[Callable[[], Picture]], path: Path, title: str) -> None:
    pictures = [build_picture() for build_picture in iter_with_checkpoints(builders)]
    write_pictures(pictures, path, title=title)
