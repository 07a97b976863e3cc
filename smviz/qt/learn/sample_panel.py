"""The panel that shows the open sample's format, counts and traces."""

import numpy as np
from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from smviz.core.arrays import Bools
from smviz.core.sample import Label, Sample
from smviz.core.sentence import format_count
from smviz.drawing.aliases import get_aliases
from smviz.formats.traces import FORMATS
from smviz.qt.automaton.alias_legend import AliasLegend
from smviz.qt.font_scaling import get_font_scale
from smviz.qt.learn.word_editor import WordEditor
from smviz.qt.widgets.builders import (
    bind_shortcut,
    create_column,
    create_label,
    create_row,
    create_table_view,
    set_box_layout,
)
from smviz.qt.widgets.table_model import TableModel, TableRow
from smviz.viewmodels.frame import WordSelection
from smviz.viewmodels.trace_groups import LABEL_SYMBOLS, TraceGroups
from smviz.workspace.run_configuration import RunConfiguration


class SamplePanel(QWidget):
    import_requested = Signal()
    trace_selected = Signal(object)
    """Emitted with a `WordSelection`."""

    def __init__(self) -> None:
        super().__init__()
        self._has_description = False
        self._can_import = False
        self.sample: Sample | None = None
        self.groups = TraceGroups(Sample.from_words())
        """The table has a row for each group of equal traces."""
        self.title = create_label(kind="title", wrap=True)
        self.counts_label = create_label(wrap=True)
        self.description_label = create_label(kind="faint", wrap=True)
        self.format_label = create_label(kind="faint", wrap=True)
        self.import_button = QPushButton("Import…")
        self.import_button.setProperty("small", True)
        self.import_button.setToolTip("Read the file again with another format or other columns")
        self.import_button.clicked.connect(self.import_requested)
        self._format_row = create_row((self.format_label, 1), self.import_button)
        self.trace_model = TableModel("Line", "", "Trace")
        self.table = create_table_view(self.trace_model, "Traces")
        # The frame around the table requests only this minimum, so the settings keep their height.
        self.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.table.setMinimumHeight(4 * self.fontMetrics().height())
        self.table.clicked.connect(self._select_trace)
        self.table.selectionModel().currentRowChanged.connect(self._select_trace)
        self._is_syncing = self._is_compact = self._is_predicting = False
        self._highlighted_traces: Bools | None = None
        self._highlighted_rows: Bools | None = None
        heading = create_column(
            self.title, self.description_label, self.counts_label, self._format_row, spacing=5
        )
        self.alias_legend = AliasLegend(3, is_vertical=True)
        self.editor = WordEditor()
        bind_shortcut(self.table, "Del", lambda: self._set_label(self.table.currentIndex(), None))
        self.table.doubleClicked.connect(self._toggle_label)
        set_box_layout(
            self,
            create_row(heading, margin=9, kind="bar"),
            (create_column(self.table), 1),
            self.alias_legend,
            self.editor,
        )

    def show_configuration(self, configuration: RunConfiguration, can_import: bool) -> None:
        """Show the sample. `can_import` is whether its file can be read with other options."""
        self._has_description = bool(configuration.description)
        self._can_import = can_import
        if configuration.sample is self.sample:
            return
        previous = self.sample
        sample = configuration.sample
        scroll_position = self.table.verticalScrollBar().value()
        self.sample = sample
        self.groups = TraceGroups(sample)
        self._highlighted_traces = self._highlighted_rows = None
        self.title.setText(configuration.title)
        self.description_label.setText(configuration.description)
        kinds = [
            f"{sample.count_label(k):,} {k.name.lower()}"
            for k in LABEL_SYMBOLS
            if sample.count_label(k)
        ]
        symbols = format_count(len(sample.alphabet), "symbol")
        counts = f"{format_count(len(sample), 'trace')} over {symbols}"
        if kinds:
            counts += f": {', '.join(kinds)}"
            if not sample.labels.any():
                counts += ", counted as accepted"
        has_repeats = len(self.groups) < len(sample)
        if has_repeats:
            counts += f"; {len(self.groups):,} distinct"
        self.counts_label.setText(counts)
        self.alias_legend.show_entries(get_aliases(sample.alphabet).legend)
        self.format_label.setText(FORMATS[sample.format].title if sample.format in FORMATS else "")
        self._update_optional_widgets()
        self.trace_model.set_rows(len(self.groups), self._build_row)
        if previous is not None and configuration.origin.endswith("edited"):
            self.table.doItemsLayout()
            self.table.verticalScrollBar().setValue(
                len(sample) if len(sample) > len(previous) else scroll_position
            )
        line_texts = "Line", str(sample.lines.max(initial=0))
        self.table.setColumnWidth(
            0, max(map(self.fontMetrics().horizontalAdvance, line_texts)) + 13
        )
        count_text = f" ×{self.groups.counts[0]:,}" if has_repeats else ""
        count_width = self.fontMetrics().horizontalAdvance(count_text)
        self.table.setColumnWidth(1, round(22 * get_font_scale(self)) + count_width)
        self.table.setColumnWidth(2, 40)  # it stretches from this minimum

    def _build_row(self, row: int) -> TableRow:
        sample, trace, count = self.sample, self._get_trace(row), self.groups.counts[row]
        assert sample is not None
        label = LABEL_SYMBOLS[Label(int(sample.labels[trace]))]
        cells = (
            str(sample.lines[trace]),
            f"{label} ×{count:,}" if count > 1 else label,
            get_aliases(sample.alphabet).spell(sample.word(trace), use_powers=False),
        )
        rows = self._highlighted_rows
        return TableRow(cells, rows is not None and bool(rows[row]))

    def _get_trace(self, row: int) -> int:
        """Return the index of the first trace of `row`."""
        return self.groups.first_traces.item(row)

    def set_mode(self, is_compact: bool, is_predicting: bool) -> None:
        """Set the display mode.

        If `is_compact`, only list the traces. If `is_predicting`, hide the sample's description,
        which can reveal steps.
        """
        self._is_compact = is_compact
        self._is_predicting = is_predicting
        self.editor.setVisible(not is_compact)
        self._update_optional_widgets()

    def _update_optional_widgets(self) -> None:
        is_reduced = self._is_compact or self._is_predicting
        self.description_label.setVisible(self._has_description and not is_reduced)
        self._format_row.setVisible(self._can_import and not self._is_compact)

    def highlight_traces(self, members: Bools | None) -> None:
        """Highlight the traces in the mask `members`; None clears the highlight."""
        sample = self.sample
        if members is not None and len(members) != len(self.groups.group_by_trace):
            members = None  # from a frame of the previous sample
        previous = self._highlighted_traces
        self._highlighted_traces = members
        if sample is None or members is previous:
            return
        self._highlighted_rows = None if members is None else self.groups.select_groups(members)
        self.trace_model.restyle_rows(self._build_row)
        self.table.viewport().update()
        has_changed = members is not None and (
            previous is None or not np.array_equal(previous, members)
        )
        if (
            members is not None
            and members.any()
            and has_changed
            and not self.table.selectionModel().hasSelection()
        ):
            row = int(self.groups.group_by_trace[members].min())
            self.table.scrollTo(self.trace_model.index(row, 0))

    def show_selection(self, selection: WordSelection | None) -> None:
        self._is_syncing = True
        trace = selection.trace if selection else None
        if selection and self.sample and trace is None:
            trace = self.sample.find_trace(selection.word)
        if trace is None:
            self.table.selectionModel().clear()
        else:
            self.table.selectRow(self.groups.group_by_trace.item(trace))
        self._is_syncing = False

    def _select_trace(self, index: QModelIndex) -> None:
        if self.sample and index.isValid() and not self._is_syncing:
            trace = self._get_trace(index.row())
            word = self.sample.word(trace)
            self.trace_selected.emit(WordSelection(word, trace))
            self.editor.word_field.setText(self.sample.alphabet.spell(word))

    def _toggle_label(self, index: QModelIndex) -> None:
        trace = self._get_trace(index.row())
        accepted = self.sample is not None and self.sample.labels[trace] == Label.ACCEPTED
        self._set_label(index, Label.REJECTED if accepted else Label.ACCEPTED)

    def _set_label(self, index: QModelIndex, label: Label | None) -> None:
        if self.sample and index.isValid() and not self._is_compact:
            symbols = self.sample.get_trace(self._get_trace(index.row())).symbols
            self.editor.edited.emit(lambda sample: sample.with_label(symbols, label))
