"""Tests of the light and dark themes."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor

from smviz.qt import theme


@pytest.mark.parametrize(
    ("name", "colours"), [("light", theme.LIGHT_THEME), ("dark", theme.DARK_THEME)]
)
def test_theme_switching(user, name, colours):
    user.window.commands.get_by_name(f"theme_{name}").trigger()
    view = user.learn_page.interfix_pane.view
    image = view.grab().toImage()
    assert image.pixelColor(1, 1) == QColor(colours.paper)
    assert image.pixelColor(user.get_node_position(view, "λ") + QPoint(-10, 0)) == QColor(
        colours.red
    )
