"""Application of the light or dark theme to the window."""

from dataclasses import asdict
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from smviz.core.assets import get_asset_path
from smviz.drawing.palette import DARK_THEME as DARK_THEME
from smviz.drawing.palette import LIGHT_THEME as LIGHT_THEME
from smviz.drawing.palette import Theme as Theme


def get_current_theme() -> Theme:
    return (
        DARK_THEME
        if QGuiApplication.palette().base().color() == QColor(DARK_THEME.paper)
        else LIGHT_THEME
    )


def apply_palette(app: QApplication, choice: str) -> None:
    """Give `app` the palette of `choice` ("light", "dark" or "system"), and no style sheet."""
    system_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    theme = DARK_THEME if choice == "dark" or (choice == "system" and system_dark) else LIGHT_THEME
    palette = QPalette(QColor(theme.window))
    role = QPalette.ColorRole
    for colour, roles in (
        (theme.paper, [role.Base]),
        (theme.ink, [role.Text, role.WindowText, role.ButtonText]),
        (theme.faint, [role.PlaceholderText]),
        (theme.selected, [role.Highlight, role.Link, role.Accent]),
        (theme.paper, [role.HighlightedText]),
    ):
        for colour_role in roles:
            palette.setColor(colour_role, QColor(colour))
    for colour_role in role.Text, role.WindowText, role.ButtonText:
        palette.setColor(QPalette.ColorGroup.Disabled, colour_role, QColor("#8a8d93"))
    # Replacing a style sheet without clearing it first polishes each widget many times.
    app.setStyleSheet("")
    app.setPalette(palette)


def apply_style_sheet(app: QApplication) -> None:
    """Give `app` the style sheet of its palette's theme."""
    sheet = Template(get_asset_path("resources/style.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(sheet.substitute(asdict(get_current_theme())))
