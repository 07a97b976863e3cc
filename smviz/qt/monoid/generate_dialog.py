"""The dialog that generates samples of the inspected language and writes them to files."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from smviz.algebra.generation import (
    SIZES,
    all_words,
    compute_max_enumerable_length,
    mlregtest_sets,
    some_words,
)
from smviz.algebra.generation_sparse import MAX_DRAWN_LENGTH
from smviz.core.sample import Sample
from smviz.core.sentence import format_count
from smviz.formats import sample_files
from smviz.qt.dialogs.file_dialogs import prompt_directory
from smviz.qt.dialogs.job_dialog import JobDialog
from smviz.qt.widgets.builders import create_label, create_row
from smviz.qt.worker import Worker
from smviz.workspace.language_source import LanguageSource

WrittenSamples = dict[Path, Sample]


class GenerateDialog(JobDialog):
    open_requested = Signal(object)
    """Emitted with the path of a generated file to open for learning."""

    def __init__(self, parent: QWidget, language_source: LanguageSource, worker: Worker) -> None:
        super().__init__(parent, "Generate Samples", worker)
        self.language_source = language_source
        self.kind_box = QComboBox()
        for size, word_count in SIZES.items():
            self.kind_box.addItem(f"MLRegTest's six sets, {size}: {word_count:,} words each", size)
        self.kind_box.addItem("All words up to a length", "all")
        self.kind_box.addItem("A sparse sample of short words", "some")
        self.word_count_box = QSpinBox(minimum=1, maximum=10**6, value=30)
        self.seed_box = QSpinBox(maximum=10**9)
        self.short_words_checkbox = QCheckBox("Add short words to Train")
        self.length_box = QSpinBox(value=6)
        self.directory_field = QLineEdit(str(Path.home()))
        self.name_field = QLineEdit(language_source.file_stem)
        browse_button = QPushButton("Choose…")
        self.overwrite_checkbox = QCheckBox("Replace existing files")
        browse_button.setAutoDefault(False)
        self._first_path: Path | None = None
        self.add_rows(
            ("From", create_label(language_source.name, wrap=True)),
            ("Draw", self.kind_box),
            ("Seed", self.seed_box),
            ("", self.short_words_checkbox),
            ("Words", self.word_count_box),
            ("Length", self.length_box),
            ("Directory", create_row(self.directory_field, browse_button)),
            ("Name", self.name_field),
            ("", self.overwrite_checkbox),
        )
        self.generate_button = self.add_button("&Generate", self._generate_samples)
        self.learn_button = self.buttons.addButton(
            "&Learn from It", self.buttons.ButtonRole.ActionRole
        )
        self.learn_button.setEnabled(False)
        self.learn_button.clicked.connect(self._open_generated_sample)
        self.kind_box.currentIndexChanged.connect(self._update_field_visibility)
        browse_button.clicked.connect(partial(prompt_directory, self, self.directory_field))
        self._update_field_visibility()

    def _update_field_visibility(self) -> None:
        fields: dict[str, list[QWidget]] = {
            "all": [self.length_box],
            "some": [self.seed_box, self.word_count_box, self.length_box],
        }
        self.length_box.setMaximum(
            compute_max_enumerable_length(len(self.language_source.automaton.alphabet))
            if self.kind_box.currentData() == "all"
            else MAX_DRAWN_LENGTH
        )
        visible_fields = fields.get(
            self.kind_box.currentData(), [self.seed_box, self.short_words_checkbox]
        )
        for widget in (
            self.seed_box,
            self.short_words_checkbox,
            self.word_count_box,
            self.length_box,
        ):
            self.form.setRowVisible(widget, widget in visible_fields)

    def _generate_samples(self) -> None:
        automaton = self.language_source.automaton
        kind = self.kind_box.currentData()
        output_directory = Path(self.directory_field.text()).expanduser()
        name = self.name_field.text()
        seed = self.seed_box.value()
        add_short_words = self.short_words_checkbox.isChecked()
        length = self.length_box.value()
        overwrite = self.overwrite_checkbox.isChecked()
        word_count = self.word_count_box.value()

        def write_samples() -> WrittenSamples:
            if kind not in SIZES:
                path = output_directory / f"{name}.txt"
                if kind == "all":
                    sample = all_words(automaton, length)
                else:
                    sample = some_words(automaton, word_count, length, seed)
                sample_files.write_sample(sample, path, overwrite)
                return {path: sample}
            sample_files.check_sets(output_directory, name, overwrite)
            sets = mlregtest_sets(automaton, kind, seed, add_short_words)
            paths = sample_files.write_sets(sets, output_directory, name, overwrite)
            return dict(zip(paths, sets.values(), strict=True))

        self.start_job("Drawing…", write_samples, self._on_samples_written)

    def _on_samples_written(self, written: WrittenSamples) -> str:
        self._first_path = next(iter(written))
        self.learn_button.setEnabled(True)
        lines = [
            " ".join([f"{path.name}: {format_count(len(sample), 'word')}.", *sample.notices])
            for path, sample in written.items()
        ]
        return ("\n\n" if any(item.notices for item in written.values()) else "\n").join(lines)

    def _open_generated_sample(self) -> None:
        self.open_requested.emit(self._first_path)
        self.accept()
