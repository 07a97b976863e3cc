"""How traces and their labels appear in tables and on buttons."""

from smviz.core.sample import Label, Sample
from smviz.qt.widgets.table_model import TableRow
from smviz.viewmodels.trace_groups import LABEL_SYMBOLS

LABEL_BUTTONS = {
    Label.ACCEPTED: ("+", "Accept the word", "Return"),
    Label.REJECTED: ("−", "Reject the word", "Shift+Return"),
    Label.UNLABELLED: ("?", "Give the word no label", "Ctrl+Return"),
    None: ("Remove", "Remove the word", "Alt+Del"),
}


def build_trace_row(sample: Sample, trace: int, is_highlighted: bool = False) -> TableRow:
    word = sample.alphabet.spell(sample.word(trace))
    return TableRow(
        (str(sample.lines[trace]), LABEL_SYMBOLS[Label(int(sample.labels[trace]))], word),
        is_highlighted,
    )
