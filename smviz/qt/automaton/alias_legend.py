"""The list of the aliases of long symbols."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QSizePolicy, QTextBrowser

from smviz.drawing.aliases import format_legend
from smviz.drawing.text import elide_text
from smviz.qt import rich_text

MAX_TOOLTIP_LINE_COUNT = 40


class AliasLegend(QTextBrowser):
    """Hidden while empty. It scrolls if it has more than `line_count` lines."""

    def __init__(self, line_count: int, is_vertical: bool = False) -> None:
        super().__init__()
        self.setAccessibleName("Aliases of long symbols")
        self.hide()
        self._line_count, self._is_vertical = line_count, is_vertical
        self._separator = "<br>" if is_vertical else " &nbsp;·&nbsp; "
        self.entries: Sequence[tuple[str, str]] = ()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)

    def show_entries(self, entries: Sequence[tuple[str, str]]) -> None:
        """List the (alias, symbol) pairs `entries`."""
        if entries != self.entries:
            self.entries = entries
            items = (rich_text.format_alias(alias, elide_text(text, 80)) for alias, text in entries)
            if self._is_vertical:  # an entry can be wider than a side panel
                items = (item.replace("&nbsp;", " ") for item in items)
            self.setHtml(self._separator.join(items))
            self.setToolTip(
                rich_text.format_tooltip("\n".join(format_legend(entries[:MAX_TOOLTIP_LINE_COUNT])))
            )
        self.setVisible(bool(entries))

    def sizeHint(self) -> QSize:
        layout = self.document().firstBlock().layout()
        line_height = layout.lineAt(0).height() if layout.lineCount() else 0
        limit = round(self._line_count * line_height + self.document().documentMargin())
        return QSize(100, min(round(self.document().size().height()) + 1, limit))

    def minimumSizeHint(self) -> QSize:
        return QSize(40, self.fontMetrics().lineSpacing() + 8)
