"""Writers for trace files that read back exactly. The preferred format is MLRegTest's."""

import os
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from io import BytesIO
from itertools import filterfalse, pairwise
from pathlib import Path

import numpy as np

from smviz.core.arguments import make_type_error, require_type
from smviz.core.cancelling import iter_with_checkpoints
from smviz.core.errors import InputError
from smviz.core.sample import Label, Sample
from smviz.formats import abbadingo
from smviz.formats.import_options import ImportOptions
from smviz.formats.mlregtest import get_dataset_paths
from smviz.formats.output import (
    check_directory,
    check_overwrite,
    create_directory,
    write_files,
    write_text,
)
from smviz.formats.parse_context import ParseContext
from smviz.formats.spreadsheet import format_csv
from smviz.formats.text import UNREADABLE, attach_error_path, quote_excerpt
from smviz.formats.traces import FORMATS, parse_stream

_VERDICTS = {Label.ACCEPTED: "TRUE", Label.REJECTED: "FALSE", Label.UNLABELLED: "?"}
_DIGITS = {Label.ACCEPTED: "1", Label.REJECTED: "0"}
_XES_HEADER = """<?xml version="1.0" encoding="UTF-8"?>
<log xes.version="1.0" xes.features="" xmlns="http://www.xes-standard.org/">
  <extension name="Concept" prefix="concept" uri="http://www.xes-standard.org/concept.xesext"/>
"""


def _iter_traces(sample: Sample, spellings: Sequence[str]) -> Iterator[tuple[list[str], Label]]:
    symbols = np.array(spellings, object)
    letters = sample.letters
    words = (
        symbols[letters[start:end]].tolist()
        for start, end in iter_with_checkpoints(pairwise(sample.offsets.tolist()))
    )
    return zip(words, sample.labels.tolist(), strict=True)


def _format_mlregtest(sample: Sample) -> str:
    traces = _iter_traces(sample, sample.alphabet.symbols)
    return "".join(f"{''.join(word)}\t{_VERDICTS[label]}\n" for word, label in traces)


def _format_abbadingo(sample: Sample) -> str:
    traces = _iter_traces(sample, sample.alphabet.symbols)
    lines = (" ".join([_DIGITS[label], str(len(word)), *word]) + "\n" for word, label in traces)
    return f"{len(sample)} {len(sample.alphabet)}\n" + "".join(lines)


def _format_stamina(sample: Sample) -> str:
    traces = _iter_traces(sample, sample.alphabet.symbols)
    return "".join(" ".join(["?+-"[label], *word]) + "\n" for word, label in traces)


def _format_pautomac(sample: Sample) -> str:
    traces = _iter_traces(sample, sample.alphabet.symbols)
    lines = (" ".join([str(len(word)), *word]) + "\n" for word, _ in traces)
    return f"{len(sample)} {len(sample.alphabet)}\n" + "".join(lines)


def _format_csv_traces(sample: Sample) -> str:
    traces = _iter_traces(
        sample,
        [f'"{symbol}"' if "'" in symbol else f"'{symbol}'" for symbol in sample.alphabet.symbols],
    )
    return format_csv(
        [
            ["label", "trace"],
            *([_VERDICTS[label], f"[{', '.join(word)}]"] for word, label in traces),
        ]
    )


def _format_csv_events(sample: Sample) -> str:
    traces = enumerate(_iter_traces(sample, sample.alphabet.symbols), 1)
    rows = ([i, s, _VERDICTS[label]] for i, (word, label) in traces for s in word or [""])
    return format_csv([["id", "symb", "type"], *rows])


def _format_words(sample: Sample) -> str:
    traces = _iter_traces(sample, sample.alphabet.symbols)
    if not sample.labels.any():
        return "".join(f"{' '.join(word) or 'λ'}\n" for word, _ in traces)
    return "".join(f"{' '.join(word)}\t{_VERDICTS[label]}\n" for word, label in traces)


def _format_xes(sample: Sample) -> str:
    events = [
        f'    <event><string key="concept:name" value="{escape(symbol)}"/></event>\n'
        for symbol in sample.alphabet.symbols
    ]
    parts = [_XES_HEADER]
    for number, (word, label) in enumerate(_iter_traces(sample, events), 1):
        parts.append(f'  <trace>\n    <string key="concept:name" value="{number}"/>\n')
        if label:
            parts.append(f'    <boolean key="label" value="{_VERDICTS[label].lower()}"/>\n')
        parts += [*word, "  </trace>\n"]
    return "".join([*parts, "</log>\n"])


def _find_flexfringe_error(sample: Sample) -> str | None:
    """Return why FlexFringe's Abbadingo parser would refuse or misread the sample, if it would."""
    if sample.count_label(Label.UNLABELLED):
        return "FlexFringe has no label for an unlabelled trace"
    for symbol in filterfalse(abbadingo.SYMBOL.fullmatch, sample.alphabet.symbols):
        excerpt = quote_excerpt(symbol)
        return f"FlexFringe's symbols have only ASCII letters, digits and _, unlike {excerpt}"
    return None


_WRITERS = {
    "abbadingo": _format_abbadingo,
    "stamina": _format_stamina,
    "pautomac": _format_pautomac,
    "mlregtest": _format_mlregtest,
    "csv-traces": _format_csv_traces,
    "csv-events": _format_csv_events,
    "words": _format_words,
    "xes": _format_xes,
}
WRITABLE_FORMATS = tuple(_WRITERS)


def _is_round_trip_exact(text: str, sample: Sample) -> bool:
    try:
        parsed = parse_stream(ParseContext(ImportOptions()), text.encode(), BytesIO())
        letters = np.array(sample.alphabet.encode_word(parsed.alphabet.symbols), np.int32)[
            parsed.letters
        ]
    except InputError:
        return False
    return (
        np.array_equal(letters, sample.letters)
        and np.array_equal(parsed.offsets, sample.offsets)
        and np.array_equal(parsed.labels, sample.labels)
    )


def format_sample(sample: Sample, as_csv: bool = False) -> str:
    """Return `sample` in the first format that round-trips it, or "" if it has no traces.

    If `as_csv` is true, only the CSV formats are tried.
    """
    symbols = sample.alphabet.symbols
    has_character_symbols = all(len(symbol) == 1 for symbol in symbols)
    is_latin = has_character_symbols and all(
        symbol.isalnum() and symbol < "\u0250" for symbol in symbols
    )
    if not len(sample) or (is_latin and not as_csv and not sample.count_label(Label.UNLABELLED)):
        return _format_mlregtest(sample)
    for symbol in filter(UNREADABLE.search, symbols):
        raise InputError(f"no file of traces can hold the symbol {symbol!r}")
    formatters = [_format_mlregtest] if has_character_symbols and not as_csv else []
    if not as_csv:
        formatters.append(_format_stamina if _find_flexfringe_error(sample) else _format_abbadingo)
    for formatter in [*formatters, _format_csv_traces, _format_csv_events]:
        if _is_round_trip_exact(text := formatter(sample), sample):
            return text
    raise InputError("no one format can hold these symbols; rename those with quotes or spaces")


def _format_sample_as(sample: Sample, format: str) -> str:
    if format not in _WRITERS:
        raise InputError(f"“{format}” is not a format; choose from {', '.join(_WRITERS)}")
    if len(sample) == 0:
        raise InputError("the sample has no traces")
    if format == "pautomac" and sample.labels.any():
        raise InputError("the PAutomaC format has no labels, so they would be lost; choose another")
    if format == "abbadingo" and (cause := _find_flexfringe_error(sample)):
        alternative = "csv-events" if sample.labels.any() else "pautomac"
        raise InputError(f"{cause}; choose another format, such as “{alternative}”")
    if not _is_round_trip_exact(text := _WRITERS[format](sample), sample):
        title = FORMATS[format].title
        raise InputError(f"as {title}, these traces would not read back the same; choose another")
    return text


def write_sample(
    sample: Sample, path: str | os.PathLike[str], overwrite: bool = False, format: str | None = None
) -> None:
    """Write `sample` to a trace file that `read_sample` reads back exactly.

    Parameters
    ----------
    sample
        The traces to write.
    path
        The output file.
    overwrite
        Whether to replace an existing file.
    format
        A key of `WRITABLE_FORMATS`. By default, CSV if `path` ends in .csv, and otherwise
        the first format that can represent the traces.

    Raises
    ------
    InputError
        If the format cannot represent the traces, the file cannot be written, or it exists
        and `overwrite` is false.
    """
    require_type("sample", sample, Sample)
    check_overwrite(path, overwrite)
    with attach_error_path(path):
        as_csv = Path(path).suffix.lower() == ".csv"
        write_text(
            path, _format_sample_as(sample, format) if format else format_sample(sample, as_csv)
        )


def check_sets(
    output_directory: str | os.PathLike[str], name: str, overwrite: bool = False
) -> None:
    """Raise the `InputError` that `write_sets` would raise for `name` or for existing files."""
    if not name or Path(name).name != name:
        raise InputError(f"the name must be a file name prefix without a directory, got “{name}”")
    check_directory(output_directory)
    if os.path.lexists(output_directory):
        for path in get_dataset_paths(output_directory, name).values():
            check_overwrite(path, overwrite)


def write_sets(
    sets: Mapping[str, Sample],
    output_directory: str | os.PathLike[str],
    name: str,
    overwrite: bool = False,
) -> list[Path]:
    """Write MLRegTest sets as `name_Train.txt` etc. All are validated before any is written.

    Parameters
    ----------
    sets
        Samples by set name: Train, Dev, SR, LR, SA or LA.
    output_directory
        The directory for the files. It is created if necessary.
    name
        The prefix of the file names.
    overwrite
        Whether to replace existing files.

    Returns
    -------
    list of Path
        The written files, in the order of `sets`.

    Raises
    ------
    InputError
        If `name` or a key is invalid, a file cannot be written, or one exists and
        `overwrite` is false.
    """
    if not isinstance(sets, Mapping):
        raise make_type_error("sets", "a mapping of set names to samples", sets)
    check_sets(output_directory, name, overwrite)
    paths = get_dataset_paths(output_directory, name)
    for key, sample in sets.items():
        if key not in paths:
            raise InputError(f"the keys of `sets` must be among {', '.join(paths)}, got {key!r}")
        require_type(f"sets[{key!r}]", sample, Sample)
    with attach_error_path(output_directory):
        texts = {paths[key]: format_sample(sample) for key, sample in sets.items()}
    create_directory(output_directory)
    write_files(texts)
    return list(texts)
