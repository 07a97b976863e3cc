"""Converts the figures, tables and text that a page shows to the blocks of a slide."""

import re
from collections.abc import Callable, Iterator, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QTextBlock, QTextCharFormat, QTextDocument
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QLabel,
    QLineEdit,
    QListWidget,
    QPlainTextEdit,
    QSlider,
    QTableView,
    QTextEdit,
    QWidget,
)

from smviz.core.sentence import Term
from smviz.drawing.page_layout import OVERVIEW_PIXEL_RATIO, compose_panels
from smviz.drawing.typesetting import Paragraph
from smviz.exporting.region_picture import draw_region_picture
from smviz.exporting.slide_blocks import (
    LegendBlock,
    PictureBlock,
    SlideBlock,
    SlideTableRow,
    TableBlock,
    TextBlock,
)
from smviz.exporting.slide_layout import PlacedBlock, arrange_blocks
from smviz.exporting.slides import MAX_TABLE_ROWS
from smviz.qt.automaton.alias_legend import AliasLegend
from smviz.qt.canvas.canvas_view import CanvasView
from smviz.qt.canvas.chart import Chart
from smviz.qt.canvas.legend import Legend
from smviz.qt.canvas.map_view import MapView
from smviz.qt.pages.figure_exports import create_view_panel_builder
from smviz.qt.widgets.slide_controls import is_marked_as_control

BlockBuilder = Callable[[], SlideBlock]
"""A function that accesses no widget, so it can run on a worker thread."""
MAX_PARAGRAPHS = 60
SPACE_WIDTH = 5  # pixels of indentation on screen for each space on a slide
MAX_TABLE_COLUMNS = 12


def _iter_pieces(block: QTextBlock) -> Iterator[str]:
    for span in block.textFormats():
        text = block.text().encode("utf-16-le", "surrogatepass")  # Qt counts UTF-16 code units
        piece = text[2 * span.start : 2 * (span.start + span.length)].decode("utf-16-le", "replace")
        if span.format.verticalAlignment() == QTextCharFormat.VerticalAlignment.AlignSuperScript:
            piece = f"^{piece}" if len(piece) == 1 else f"^({piece})"
        piece = re.sub("[\u2028\t]", " ", piece)
        yield Term(piece) if span.format.fontWeight() > QFont.Weight.Normal else piece


def convert_document(document: QTextDocument, font_scale: float = 1) -> TextBlock | None:
    paragraphs = []
    for number in range(min(document.blockCount(), MAX_PARAGRAPHS)):
        block = document.findBlockByNumber(number)
        if block.text().strip():
            space_above = 0.7 if block.blockFormat().headingLevel() else 0.25
            indent = block.blockFormat().leftMargin() + block.blockFormat().textIndent()
            spaces = "\N{NO-BREAK SPACE}" * round(indent / SPACE_WIDTH)
            paragraphs.append(
                Paragraph((spaces, *_iter_pieces(block)), "ink", font_scale, space_above)
            )
    return TextBlock(paragraphs) if paragraphs else None


def _convert_label(label: QLabel) -> TextBlock | None:
    kind = label.property("kind")
    if label.textFormat() == Qt.TextFormat.RichText:
        document = QTextDocument()
        document.setHtml(label.text())
        return convert_document(document)
    if not label.text() or kind == "note":  # a figure's panel has its note
        return None
    convert = Term if kind in ("title", "strong") else str
    colour = "faint" if kind == "faint" else "ink"
    return TextBlock([Paragraph((convert(line),), colour) for line in label.text().splitlines()])


def _convert_table(table: QTableView) -> TableBlock | None:
    """Return the rows from the first one in view, and any selected row."""
    model, roles = table.model(), Qt.ItemDataRole
    row_count = model.rowCount()
    columns = [column for column in range(model.columnCount()) if not table.isColumnHidden(column)]
    columns = columns[:MAX_TABLE_COLUMNS]
    if not (row_count and columns):
        return None
    selected = {index.row() for index in table.selectedIndexes()[:MAX_TABLE_ROWS]}
    first = max(min(table.rowAt(0), row_count - MAX_TABLE_ROWS), 0)
    rows = [
        SlideTableRow(
            [str(model.index(row, column).data() or "") for column in columns],
            row in selected or model.index(row, 0).data(roles.BackgroundRole) is not None,
            model.index(row, 0).data(roles.ForegroundRole) is not None,
        )
        for row in sorted(selected.union(range(first, min(first + MAX_TABLE_ROWS, row_count))))
    ]
    headers = [str(model.headerData(column, Qt.Orientation.Horizontal) or "") for column in columns]
    return TableBlock(headers, rows, row_count)


def _convert_widget(widget: QWidget) -> SlideBlock | None:
    match widget:
        case Chart():
            return PictureBlock(widget.to_picture(), 1.3)
        case Legend():
            return LegendBlock(widget.entries) if widget.entries else None
        case QTableView():
            return _convert_table(widget)
        case QTextEdit() | QPlainTextEdit():
            return convert_document(widget.document())
        case QLabel():
            return _convert_label(widget)
        case QListWidget() if widget.count():
            rows = range(min(widget.count(), MAX_PARAGRAPHS))
            return TextBlock([Paragraph((widget.item(row).text(),), space_above=0) for row in rows])
        case QLineEdit() if widget.text():
            return TextBlock([Paragraph((Term(widget.text()),))])
        case QComboBox() if widget.currentText():
            return TextBlock([Paragraph((widget.currentText(),))])
    return None


def _capture_view(view: CanvasView) -> BlockBuilder | None:
    """Return a builder of the whole drawing if `view` is fitted, or else of its visible region."""
    build_panel = create_view_panel_builder(view)
    if build_panel is None:
        return None
    if view.is_fitted:
        return lambda: PictureBlock(compose_panels([build_panel()]))
    # The panel of a run's map has another layout than the screen.
    screen_map = view.graph_map if isinstance(view, MapView) else None
    region = view.region._replace(pixel_ratio=OVERVIEW_PIXEL_RATIO)

    def draw_region() -> SlideBlock:
        panel = build_panel()
        return PictureBlock(draw_region_picture(screen_map or panel.figure, region, panel.aliases))

    return draw_region


def _is_control_row(widget: QWidget) -> bool:
    """Return whether `widget` holds a slider, or only buttons with a label that ends in a colon."""
    children = [child for child in widget.children() if isinstance(child, QWidget)]
    return any(isinstance(child, QSlider) for child in children) or all(
        isinstance(child, QAbstractButton)
        or (isinstance(child, QLabel) and child.text()[-1:] == ":")
        for child in children
    )


def capture_content(
    widget: QWidget, replacements: Mapping[QWidget, SlideBlock]
) -> BlockBuilder | None:
    """Return a builder of all that `widget` shows except buttons, or None if that is nothing.

    A widget in `replacements` is drawn as the given block. Each figure lists its own aliases.
    """
    if isinstance(widget, CanvasView):
        return _capture_view(widget)
    if block := replacements.get(widget) or _convert_widget(widget):
        return lambda: block
    if is_marked_as_control(widget) or _is_control_row(widget):
        return None
    builders = []
    for child in widget.children():
        if not isinstance(child, QWidget) or isinstance(child, QAbstractButton | AliasLegend):
            continue
        box = child.geometry()
        is_in_view = widget.rect().intersects(box)  # Qt parks the hidden tabs of docks outside
        is_shown = is_in_view and not (child.isHidden() or child.isWindow())
        if is_shown and (build_block := capture_content(child, replacements)):
            builders.append((build_block, (box.left(), box.right()), (box.top(), box.bottom())))
    if not builders:
        return None
    return lambda: arrange_blocks([PlacedBlock(build(), *ranges) for build, *ranges in builders])
