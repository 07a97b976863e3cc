"""File dialogs that do not block the window's event loop."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QLineEdit, QMessageBox, QWidget

from smviz.formats.languages import LANGUAGE_SUFFIXES
from smviz.formats.models import MODEL_SUFFIXES, get_output_paths
from smviz.workspace.workspace_file import WORKSPACE_SUFFIX

TRACE_FILTER = "Traces (*.txt *.csv *.tsv *.dat *.train *.test *.xes *.xes.gz *.gz)"
AUTOMATON_FILTER = f"Automata and models (*{' *'.join(LANGUAGE_SUFFIXES)} *.txt)"
WORKSPACE_FILTER = f"Workspaces (*{WORKSPACE_SUFFIX})"


def _show_dialog(dialog: QFileDialog, on_chosen: Callable[[Path], object]) -> None:
    dialog.fileSelected.connect(lambda path: on_chosen(Path(path)))
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def prompt_open_path(
    parent: QWidget,
    title: str,
    initial_path: str,
    on_chosen: Callable[[Path], object],
    filters: Sequence[str] = (),
) -> None:
    """Prompt for an existing file and pass its path to `on_chosen`.

    All files are listed by default, because the content determines a trace file's format.
    """
    dialog = QFileDialog(parent, title, str(Path(initial_path).parent))
    dialog.setNameFilters(["All files (*)", *filters])
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    _show_dialog(dialog, on_chosen)


def _store_save_directory(path: str) -> None:
    QSettings().setValue("saved in", str(Path(path).parent))


def prompt_save_path(
    parent: QWidget,
    title: str,
    name: str,
    kinds: Mapping[str, str],
    on_chosen: Callable[[Path], object],
) -> None:
    """Prompt for an output path and pass it to `on_chosen`.

    `kinds` maps suffixes to titles. A name without a suffix gets that of the selected filter.
    """
    suffixes = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    dialog = QFileDialog(parent, title, str(QSettings().value("saved in", "")))
    dialog.fileSelected.connect(_store_save_directory)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(suffixes))
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(suffixes[kind]))
    dialog.selectFile(name)
    _show_dialog(dialog, on_chosen)


def prompt_model_save_path(
    parent: QWidget,
    title: str,
    name: str,
    on_chosen: Callable[[Path, bool], object],
    kinds: Mapping[str, str] = MODEL_SUFFIXES,
) -> None:
    """Prompt for a model's output path.

    `on_chosen` receives the path, and whether the user agreed to replace its symbol table.
    """

    def confirm_other_files(path: Path) -> None:
        existing = [
            other.name for other in get_output_paths(path) if other != path and other.exists()
        ]
        if not existing:
            on_chosen(path, False)
            return
        buttons = QMessageBox.StandardButton
        text = f"Saving {path.name} also writes {', '.join(existing)}, which exists. Replace it?"
        prompt = QMessageBox(
            QMessageBox.Icon.Warning, title, text, buttons.Yes | buttons.Cancel, parent
        )
        prompt.setTextFormat(Qt.TextFormat.PlainText)
        prompt.setDefaultButton(buttons.Cancel)
        prompt.button(buttons.Yes).clicked.connect(lambda: on_chosen(path, True))
        prompt.finished.connect(prompt.deleteLater)
        prompt.open()

    prompt_save_path(parent, title, name, kinds, confirm_other_files)


def prompt_directory(parent: QWidget, field: QLineEdit) -> None:
    dialog = QFileDialog(parent, "Directory", field.text())
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    _show_dialog(dialog, lambda path: field.setText(str(path)))
