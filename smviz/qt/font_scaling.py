"""Font scaling for a widget and its children. Custom painting follows the font size."""

from string import Template

from PySide6.QtGui import QFontInfo
from PySide6.QtWidgets import QApplication, QTableView, QWidget

from smviz.core.assets import get_asset_path


def _get_base_font_size() -> int:
    return QFontInfo(QApplication.font()).pixelSize()


def get_font_scale(widget: QWidget) -> float:
    return max(widget.fontInfo().pixelSize() / _get_base_font_size(), 1)


def set_font_scale(widget: QWidget, factor: float) -> None:
    """Scale the font of `widget` and its children by `factor`; 1 restores the default."""
    size = _get_base_font_size() * factor
    template = Template(get_asset_path("resources/large.qss").read_text(encoding="utf-8"))
    sheet = template.substitute(text=round(size), title=round(1.2 * size), small=round(0.85 * size))
    tables = widget.findChildren(QTableView)
    for table in tables:
        table.ensurePolished()
    old_scales = list(map(get_font_scale, tables))
    widget.setStyleSheet("" if factor == 1 else sheet)
    for table, old_scale in zip(tables, old_scales, strict=True):
        rows = table.verticalHeader()
        columns = table.horizontalHeader()
        ratio = get_font_scale(table) / old_scale
        rows.setDefaultSectionSize(round(rows.defaultSectionSize() * ratio))
        if not columns.stretchLastSection():
            columns.setDefaultSectionSize(round(columns.defaultSectionSize() * ratio))
            continue
        for index in range(columns.count() - 1):
            columns.resizeSection(index, round(columns.sectionSize(index) * ratio))
