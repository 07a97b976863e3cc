"""Preview data for the import dialog, for a trace file or an automaton file."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from smviz.algebra.automaton import Automaton
from smviz.core.errors import InputError
from smviz.core.sample import Label, Sample
from smviz.core.sentence import format_count
from smviz.drawing.text import abbreviate_texts
from smviz.formats.import_options import ImportOptions
from smviz.formats.languages import preview_language
from smviz.formats.parse_context import COLUMN_OPTIONS
from smviz.formats.preview import preview_traces

MAX_ROWS = 200
MAX_LISTED_SYMBOLS = 12


@dataclass(frozen=True)
class ImportPreview:
    lines: Sequence[str] = ()
    """The first lines of the file."""
    candidates: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The candidate values of each option that depends on the file's content."""
    inferred: Mapping[str, str | None] = field(default_factory=dict)
    """The value that the reader used for each option."""
    rows: Sequence[tuple[str, str, str]] = ()
    """Line, label and word of each trace; or state, label and transitions of each state."""
    summary: str = ""
    error: InputError | None = None


def build_trace_preview(path: Path, options: ImportOptions) -> ImportPreview:
    preview = preview_traces(path, options)
    rows, summary = [], ""
    if (sample := preview.sample) is not None:
        rows = [_format_trace(sample, index) for index in range(min(len(sample), MAX_ROWS))]
        traces = f"The previewed part of the file has {format_count(len(sample), 'trace')}"
        summary = " ".join(
            [traces, _describe_symbols(sample.alphabet.display_symbols), *sample.notices]
        )
    candidates = dict.fromkeys(COLUMN_OPTIONS, preview.columns)
    inferred = asdict(preview.resolved)
    return ImportPreview(preview.lines, candidates, inferred, rows, summary, preview.error)


def build_automaton_preview(path: Path, options: ImportOptions) -> ImportPreview:
    preview = preview_language(path, options)
    rows, summary = [], ""
    if (language := preview.language) is not None:
        dfa = language.automaton
        rows = [_format_state(dfa, state) for state in range(min(len(dfa), MAX_ROWS))]
        states = f"The complete DFA starts in state 0 and has {format_count(len(dfa), 'state')}"
        summary = " ".join(
            [states, _describe_symbols(dfa.alphabet.display_symbols), *language.notices]
        )
    candidates = {"start_state": preview.state_names}
    return ImportPreview(preview.lines, candidates, {}, rows, summary, preview.error)


def _describe_symbols(symbols: Sequence[str]) -> str:
    visible_symbols = symbols[:MAX_LISTED_SYMBOLS]
    abbreviations = abbreviate_texts(visible_symbols)
    names = [abbreviations[symbol] for symbol in visible_symbols]
    if len(symbols) > len(visible_symbols):
        names.append("…")
    count = f"over {format_count(len(symbols), 'symbol')}"
    return f"{count} ({', '.join(names)})." if names else f"{count}."


def _format_trace(sample: Sample, index: int) -> tuple[str, str, str]:
    label = Label(int(sample.labels[index])).name.lower()
    return str(sample.lines[index]), label, sample.alphabet.spell(sample.word(index))


def _format_state(dfa: Automaton, state: int) -> tuple[str, str, str]:
    symbols = dfa.alphabet.display_symbols[:MAX_ROWS]
    targets = dfa.table[state, : len(symbols)]
    transitions = ",  ".join(f"{a} → {q}" for a, q in zip(symbols, targets, strict=True))
    return str(state), "accepting" if dfa.accepting[state] else "rejecting", transitions
