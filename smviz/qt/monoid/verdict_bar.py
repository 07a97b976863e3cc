"""The bar that names the displayed structure and switches between learned and syntactic."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QSizePolicy, QToolButton

from smviz.core.sentence import Sentence
from smviz.qt import rich_text
from smviz.qt.canvas.figure_view import FigureView
from smviz.qt.font_scaling import get_font_scale
from smviz.qt.widgets.builders import create_column, create_label, create_row, set_box_layout
from smviz.viewmodels.inspection import CayleyViewModel

MIN_SQUARE_WINDOW_HEIGHT = 960  # pixels; in a lower window the graphs need the space
MIN_TEXT_WIDTH = 260  # pixels at font scale 1; narrower text goes under the title


class VerdictBar(QFrame):
    switched = Signal()

    def __init__(self) -> None:
        self._sentence: Sentence = ()
        super().__init__()
        self.setProperty("kind", "bar")
        self.title = create_label(kind="title")
        self.text = create_label(wrap=True)
        self.text.setTextFormat(Qt.TextFormat.RichText)
        self.square_view = FigureView("The failing square")
        self.square_view.setFixedSize(440, 118)
        self.square_view.min_zoom = 0
        self.square_button = QToolButton()
        self.square_button.setText("Square")
        self.square_button.setToolTip("Draw the failing square beside the verdict")
        self.square_button.setCheckable(True)
        self.square_button.clicked.connect(self._on_square_clicked)
        self.minimal_button = QToolButton()
        self.minimal_button.setText("Smallest Monoid…")
        self.minimal_button.setToolTip("Find a smallest true monoid that fits the sample")
        self._has_sample = False
        self._has_square = False
        self._prefers_square: bool | None = None
        self.learned_button = QToolButton()
        self.syntactic_button = QToolButton()
        for button, text in (
            (self.learned_button, "Learned graphs"),
            (self.syntactic_button, "Syntactic monoid"),
        ):
            button.setText(text)
            button.setCheckable(True)
            button.setAutoExclusive(True)
            button.clicked.connect(self.switched)
        self._switch_row = create_row(self.learned_button, self.syntactic_button, spacing=2)
        self._text_row = create_row(self.title, (self.text, 1), spacing=12)
        self._is_stacked = False
        self._buttons = buttons = create_column(
            self._switch_row, create_row(None, self.square_button, self.minimal_button, spacing=2)
        )
        buttons.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Maximum)
        parts = (self._text_row, 1), self.square_view, buttons
        set_box_layout(self, *parts, across=True, spacing=12)
        self.setContentsMargins(9, 2, 6, 2)

    def set_stacked(self, is_stacked: bool) -> None:
        """Put the text under the title even if there is no failing square."""
        self._is_stacked = is_stacked
        self._arrange_text()

    def _on_square_clicked(self, is_checked: bool) -> None:
        self._prefers_square = is_checked
        self._arrange_text()

    def _arrange_text(self) -> None:
        shows_square = self._prefers_square
        if shows_square is None:
            shows_square = self._is_stacked or self.window().height() >= MIN_SQUARE_WINDOW_HEIGHT
        # Without the square, one row of buttons leaves the graphs 70 % of a 1280x720 window.
        button_layout = self._buttons.layout()
        assert isinstance(button_layout, QBoxLayout)
        button_layout.setDirection(
            QBoxLayout.Direction.TopToBottom if shows_square else QBoxLayout.Direction.RightToLeft
        )
        self.square_button.setChecked(shows_square)
        self.square_button.setVisible(self._has_square)
        self.minimal_button.setVisible(
            self._has_square and self._has_sample and not self._is_stacked
        )
        self.square_view.setVisible(self._has_square and shows_square)
        layout, directions = self._text_row.layout(), QBoxLayout.Direction
        assert isinstance(layout, QBoxLayout)
        text_width = self.width() - self.title.sizeHint().width() - self._buttons.sizeHint().width()
        is_narrow = text_width < MIN_TEXT_WIDTH * get_font_scale(self)
        is_stacked = self._is_stacked or self._has_square or is_narrow
        layout.setDirection(directions.TopToBottom if is_stacked else directions.LeftToRight)
        layout.setSpacing(2 if is_stacked else 12)
        layout.setStretch(1, 0 if is_stacked else 1)
        layout.setAlignment(Qt.AlignmentFlag.AlignVCenter)

    def set_learned_available(self, is_available: bool) -> None:
        self._switch_row.setVisible(is_available)
        button = self.learned_button if is_available else self.syntactic_button
        button.setChecked(True)

    def set_sample_available(self, is_available: bool) -> None:
        """Set whether the displayed graphs were learned from the current sample."""
        self._has_sample = is_available

    def show_placeholder(self, title: str) -> None:
        self.title.setText(title)
        self._show_sentence(())
        self._has_square = False
        self._arrange_text()

    def show_verdict(self, view_model: CayleyViewModel) -> None:
        self.title.setText(view_model.title)
        self._show_sentence(view_model.text)
        self._has_square = bool(view_model.square_figure.diagram.nodes)
        self.square_view.show_figure(view_model.square_figure)
        self._arrange_text()

    def _show_sentence(self, sentence: Sentence) -> None:
        self._sentence = sentence
        self.text.setText(rich_text.format_sentence(sentence))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._arrange_text()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self._sentence:
            self._show_sentence(self._sentence)
