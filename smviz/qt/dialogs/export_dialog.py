"""The dialog that saves or copies a figure or slides."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QGuiApplication, QImage, QPixmap
from PySide6.QtWidgets import QCheckBox, QComboBox, QLabel, QLineEdit, QWidget

from smviz.core.errors import InputError
from smviz.core.sentence import format_count
from smviz.drawing.palette import LIGHT_THEME, THEMES, Theme
from smviz.drawing.picture import Picture
from smviz.drawing.svg import render_svg
from smviz.drawing.tikz import render_tikz
from smviz.exporting.picture_files import (
    MULTIPAGE_SUFFIXES,
    PICTURE_FORMATS,
    write_pictures,
)
from smviz.exporting.slides import StepRange
from smviz.qt.dialogs.export_choices import ExportChoice, ExportRequest
from smviz.qt.dialogs.file_dialogs import prompt_save_path
from smviz.qt.dialogs.job_dialog import JobDialog
from smviz.qt.widgets.builders import create_label, set_accessible_name
from smviz.qt.worker import Worker
from smviz.rendering.images import DEFAULT_SCALE, render_image

PREVIEW_SIZE = 560, 300
MAX_CLIPBOARD_SIDE = 6000  # pixels


def _render_for_clipboard(picture: Picture, theme: Theme) -> tuple[QImage, str]:
    scale = min(DEFAULT_SCALE, MAX_CLIPBOARD_SIDE / max(picture.width, picture.height))
    return render_image(picture, theme, scale), render_svg(picture, theme)


def _set_clipboard_image(rendered: tuple[QImage, str]) -> str:
    data = QMimeData()
    data.setImageData(rendered[0])
    data.setData("image/svg+xml", rendered[1].encode())
    QGuiApplication.clipboard().setMimeData(data)
    return "Copied as an image and as SVG."


def copy_figure(choice: ExportChoice, worker: Worker, show_status: Callable[[str], object]) -> None:
    """Copy `choice` to the clipboard in the light theme, which suits most documents."""
    worker.submit_job(
        lambda: _render_for_clipboard(choice.build_pictures(ExportRequest())[0], LIGHT_THEME),
        lambda rendered: show_status(f"{choice.name}. {_set_clipboard_image(rendered)}"),
    )


class ExportDialog(JobDialog):
    def __init__(self, parent: QWidget, choices: list[ExportChoice], worker: Worker) -> None:
        super().__init__(parent, "Export", worker)
        self.choices = choices
        self.choice_box = set_accessible_name(QComboBox(), "What")
        self.theme_box = set_accessible_name(QComboBox(), "Theme")
        self.choice_box.addItems([choice.name for choice in choices])
        self.theme_box.addItems([name.title() for name in THEMES])
        self.steps_field = set_accessible_name(
            QLineEdit(placeholderText="all, or a range such as 3-7"), "Steps"
        )
        self.legend_checkbox = QCheckBox("With a legend")
        self.formats_label = create_label(kind="faint")
        self.preview = set_accessible_name(
            QLabel(alignment=Qt.AlignmentFlag.AlignCenter), "Preview"
        )
        self.preview.setMinimumSize(*PREVIEW_SIZE)
        self.form.addRow(self.preview)
        self.add_rows(
            ("&What", self.choice_box),
            ("S&teps", self.steps_field),
            ("", self.legend_checkbox),
            ("T&heme", self.theme_box),
            ("Saves as", self.formats_label),
        )
        self.save_button = self.add_button("&Save…", self._prompt_save_path)
        self.copy_button = self.add_button("&Copy", self._copy_image)
        self.copy_tikz_button = self.add_button("Copy Ti&kZ", self._copy_tikz)
        for signal in (
            self.choice_box.activated,
            self.theme_box.activated,
            self.legend_checkbox.toggled,
        ):
            signal.connect(self._update_preview)
        self.steps_field.textChanged.connect(self._update_preview)
        self._update_preview()

    @property
    def _choice(self) -> ExportChoice:
        return self.choices[self.choice_box.currentIndex()]

    @property
    def _theme(self) -> Theme:
        return THEMES[self.theme_box.currentText().lower()]

    def _create_picture_builder(self, first_only: bool = False) -> Callable[[], list[Picture]]:
        """Return a function that builds the pictures for the current fields on a worker."""
        choice = self._choice
        legend = self.legend_checkbox.isChecked()
        text = self.steps_field.text().strip()

        def build_pictures() -> list[Picture]:
            steps = StepRange.from_text(text) if choice.is_slides and text else StepRange()
            steps = steps._replace(last=steps.first) if first_only else steps
            return choice.build_pictures(ExportRequest(legend, steps))

        return build_pictures

    def _update_preview(self) -> None:
        is_slides = self._choice.is_slides
        build_pictures = self._create_picture_builder(first_only=True)
        theme = self._theme
        self.formats_label.setText(", ".join(self._formats.values()))
        self.form.setRowVisible(self.steps_field, is_slides)
        self.form.setRowVisible(self.legend_checkbox, not is_slides)
        for button in self.copy_button, self.copy_tikz_button:
            button.setVisible(not is_slides)
        ratio = self.devicePixelRatioF()

        def render_preview() -> QImage:
            with suppress(InputError):  # the error is reported on saving
                picture = build_pictures()[0]
                scale = min(PREVIEW_SIZE[0] / picture.width, PREVIEW_SIZE[1] / picture.height, 1)
                image = render_image(picture, theme, ratio * scale)
                image.setDevicePixelRatio(ratio)
                return image
            return QImage()

        self.submit_job(render_preview, self._show_preview, key="preview")

    def _show_preview(self, image: QImage) -> None:
        self.preview.setPixmap(QPixmap.fromImage(image))

    @property
    def _formats(self) -> dict[str, str]:
        suffixes = (
            MULTIPAGE_SUFFIXES
            if self._choice.is_slides
            else [item for item in PICTURE_FORMATS if item != ".html"]
        )
        return {suffix: PICTURE_FORMATS[suffix] for suffix in suffixes}

    def _prompt_save_path(self) -> None:
        name = "slides" if self._choice.is_slides else "figure"
        prompt_save_path(self, "Export", name, self._formats, self.write_file)

    def write_file(self, path: Path) -> None:
        build_pictures = self._create_picture_builder()
        theme = self._theme

        def write_output() -> str:
            write_pictures(pictures := build_pictures(), path, theme)
            suffix = f": {format_count(len(pictures), 'slide')}" if len(pictures) > 1 else ""
            return f"Saved {path}{suffix}"

        self.start_job("Drawing…", write_output, str)

    def _copy_image(self) -> None:
        build_pictures = self._create_picture_builder()
        theme = self._theme
        self.start_job(
            "Drawing…",
            lambda: _render_for_clipboard(build_pictures()[0], theme),
            _set_clipboard_image,
        )

    def _copy_tikz(self) -> None:
        def set_clipboard_text(text: str) -> str:
            QGuiApplication.clipboard().setText(text)
            return "Copied as a LaTeX document."

        build_pictures = self._create_picture_builder()
        as_tikz = partial(render_tikz, theme=self._theme)
        self.start_job("Drawing…", lambda: as_tikz(build_pictures()), set_clipboard_text)
