"""The icons of `resources/icons.toml`, drawn in the theme's text colour."""

import tomllib
from functools import cache

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton

from smviz.core.assets import get_asset_path
from smviz.qt import theme

PIXMAP_SIZE = 64
_NAME_PROPERTY = "icon_name"


@cache
def _load_paths() -> dict[str, dict[str, str]]:
    return tomllib.loads(get_asset_path("resources/icons.toml").read_text(encoding="utf-8"))


def create_icon(name: str) -> QIcon:
    """Return the icon `name` in the current theme."""
    return _render_icon(name, theme.get_current_theme().ink)


@cache
def _render_icon(name: str, colour: str) -> QIcon:
    paths = "".join(
        f'<path d="{data}" fill="{colour if kind == "solid" else "none"}"/>'
        for kind, data in _load_paths()[name].items()
    )
    svg = (
        f'<svg viewBox="0 0 16 16"><g stroke="{colour}" stroke-width="1.35" '
        f'stroke-linejoin="round" stroke-linecap="round">{paths}</g></svg>'
    )
    pixmap = QPixmap(PIXMAP_SIZE, PIXMAP_SIZE)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(svg.encode()).render(painter)
    return QIcon(pixmap)


def set_icon(target: QAction | QAbstractButton, name: str) -> None:
    """Give `target` the icon `name`, which `update_icons` redraws when the theme changes."""
    target.setProperty(_NAME_PROPERTY, name)
    target.setIcon(create_icon(name))


def update_icons(root: QObject) -> None:
    """Redraw every icon that `set_icon` gave to a descendant of `root`."""
    targets: list[QAction | QAbstractButton] = [*root.findChildren(QAction)]
    targets += root.findChildren(QAbstractButton)
    for target in targets:
        if name := target.property(_NAME_PROPERTY):
            target.setIcon(create_icon(name))
