"""Detection of a trace file's format and of the line on which its data begins."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from smviz.core.errors import InputError
from smviz.formats import count_header, mlregtest, stamina, table, word_list
from smviz.formats.import_options import ImportOptions
from smviz.formats.labels import LABELS, is_class_label, normalize_label
from smviz.formats.parse_context import COLUMN_OPTIONS, NONE
from smviz.formats.text import COMMENT, PADDING, iter_token_rows, quote_excerpt

_MAX_HEAD_LINES = 50
"""The number of lines searched for the start of the data, excluding comments and empty lines."""

_ARC = r"\d+\s+\d+\s+(\S+)\s+\1(?:\s+[\d.]+)?"
_SHORT_ARC = r"\d+[ \t]+\d+[ \t]+[^\s\d]\S*"
# Abbadingo's words of one letter look like short arcs to state 1.
_SHORT_ARCS = rf"(?=(?:.*\n)*\d+[ \t]+(?!1\s)\d)(?:{_SHORT_ARC}\n(?:\d+\n)*)+"
_ARC_START = re.compile(r"\s*\d+\t\d+\t\S")
_NOT_TRACES = {
    "an automaton in AT&T form (.att)": rf"(?:\d+\n)*(?:(?:{_ARC}\n(?:\d+\n)*)+|{_SHORT_ARCS})\Z",
    "a graph in DOT form": r"(?i:(?:strict\s+)?(?:di)?graph\b[^\n{]*\n?\{)",
    "a saved smviz model": r'\{\s*"format"\s*:\s*"smviz-model"',
    "JSON": r"""\{\s*"[^"\n]*"\s*:|\[\s*[\[{"]\s*["\[{\w](?!.*(?i:true|false)\n)|\{\s*\}\n\Z""",
    "XML or HTML": r"<(?:\?xml|(?i:!doctype|html|svg)\b)",
    "a PAutomaC solution (a list of probabilities)": r"\d+\n(?:\d(?:\.\d+)?(?:[eE]-\d+)?\n)+\Z",
    "a database of itemsets in SPMF's form": r"(?:@.*\n)*(?:(?:(?:\d+ )+-1 )+-2\n)+\Z",
    "a PAutomaC model": r"I: \(state\)\n",
}
# Lines that are more likely damaged traces than titles.
_DAMAGED = re.compile(
    r"-?\d+[\s,;]+\d+(?:[\s,;]|$)|\w(?: +\w)*$|[+-]\w|\S*\t\S+$|.*[\t,;](?:TRUE|FALSE)"
)


class _FormatStart(NamedTuple):
    """A candidate first line of a format. Candidates are ordered, and the minimum is chosen."""

    is_uncertain: bool
    start: int


def get_line_content(line: str) -> str:
    """Return `line` without padding, or an empty string if it is a comment."""
    text = line.strip(PADDING).strip()
    return "" if text.startswith(COMMENT) else text


def _get_head_lines(lines: list[str]) -> list[str]:
    """Return the first of `lines`, with comments and empty rows replaced by empty strings."""
    head = []
    remaining_count = _MAX_HEAD_LINES
    for line in lines:
        is_content = get_line_content(line) or _uses_comment_mark(line)
        head.append(line if is_content else "")
        remaining_count -= bool(is_content)
        if not remaining_count:
            break
    return head


def _uses_comment_mark(line: str) -> bool:
    """Return whether `line` is a header with a column `#`, or a word with a boolean label."""
    return bool(re.match(r"#[,;\t]|\S+[\t,;](?i:true|false)\s*$", line))


def _reject_other_formats(head: list[str]) -> None:
    text = "".join(line.strip()[:500] + "\n" for line in head if line)
    for kind, pattern in _NOT_TRACES.items():
        if re.match(pattern, text):
            raise InputError(f"this is {kind}, not a file of traces")


def _find_first_trace(head: list[str], is_trace: Callable[[str], bool]) -> _FormatStart | None:
    """Return the first line of `head` that satisfies `is_trace`, or None.

    It is marked uncertain unless most of the following lines also satisfy `is_trace`.
    """
    matching_indices = [i for i, line in enumerate(head) if is_trace(line)]
    if not matching_indices:
        return None
    return _FormatStart(
        2 * len(matching_indices) <= sum(map(bool, head[matching_indices[0] :])),
        matching_indices[0],
    )


def is_count_correct(lines: list[str], start: int) -> bool:
    header = count_header.parse_header(lines[start])
    return header is not None and header.trace_count == sum(
        1 for _ in count_header.iter_body_rows(lines, start)
    )


def _is_labelled_digit_list(lines: list[str], head: list[str], start: int) -> bool:
    """Return whether the apparent header at `start` is a word of digits labelled 0 or 1."""
    rows = [row for line in head[start:] if (row := get_line_content(line))]
    has_only_pairs = len(rows) > 1 and all(
        re.fullmatch(r"(?:\d+\W*[\t,;]\W*)?[01]", row) for row in rows
    )
    return has_only_pairs and not is_count_correct(lines, start)


def _is_header(header: table.TableHeader, head: list[str], options: ImportOptions) -> bool:
    """Return False for a line of a word list that happens to be a column name, such as “y”."""
    column_names = {getattr(options, name) for name in COLUMN_OPTIONS} - {NONE}
    if len(header.roles) > 1 or any(n in column_names and not n.isdecimal() for n in header.names):
        return True
    preceding_lines = list(filter(None, head[: header.start]))
    following_lines = list(filter(None, head[header.start + 1 :]))
    if (width := len(header.names)) > 1:
        layout = word_list.WordListLayout(header.separator)
        is_widest = all(len(layout.split_line(line)) < width for line in preceding_lines)
        full_count = sum(line.count(header.separator) >= width - 1 for line in following_lines)
        # In “p a,valid”, the name is a label if the rows below are labelled in words too.
        cells = {
            normalize_label(cell) for line in following_lines for cell in layout.split_line(line)
        }
        answers = {"true", "false", "yes"}
        if not {"yes", "no"}.isdisjoint(map(normalize_label, header.names)):
            answers.remove("yes")
        has_label_words = any(map(word_list.is_verdict_word, cells - answers))
        is_data = any(
            name.isdecimal()
            or (is_class_label(name) and (has_label_words or len(name) < 2 or not following_lines))
            for name in header.names
        )
        return (
            is_widest
            and not is_data
            and (not preceding_lines or 2 * full_count > len(following_lines))
        )
    has_title = word_list.is_title(preceding_lines, following_lines, is_paragraph=True)
    return "trace" in header.roles and (has_title or not preceding_lines)


def _find_format_starts(
    lines: list[str], head: list[str], options: ImportOptions
) -> dict[str, _FormatStart]:
    """Return where each format could begin. Of two on one line, the one listed first wins."""
    candidates = {}
    if (header_index := count_header.find_header(head)) is not None and not _is_labelled_digit_list(
        lines, head, header_index
    ):
        for key in "abbadingo", "flexfringe", "pautomac":
            candidates[key] = _FormatStart(False, header_index)
    for key, is_trace in (("stamina", stamina.is_trace), ("mlregtest", mlregtest.is_trace)):
        if first := _find_first_trace(head, is_trace):
            candidates[key] = first
    is_minority = 2 * sum(map(mlregtest.is_trace, head)) <= sum(map(bool, head))
    if is_minority and not any(map(mlregtest.has_boolean, head)):
        candidates.pop("mlregtest", None)  # a word “true”, or a last symbol “t”
    header = table.find_header(head, options)
    is_forced = (options.format or "").startswith("csv")
    if header and (is_forced or _is_header(header, head, options)):
        # A lone “Trace” may be the title of a file in another format.
        is_uncertain = len(header.names) == 1 and any(
            is_count_correct(lines, index) if index == header_index else not is_candidate_uncertain
            for is_candidate_uncertain, index in candidates.values()
        )
        mlregtest_start = candidates.get("mlregtest")
        if mlregtest_start and mlregtest_start.start == header.start and len(header.names) > 1:
            del candidates["mlregtest"]  # “word,valid” is a header
        keys = ["csv-traces", "csv-events"]
        for key in reversed(keys) if _has_events(header, options) else keys:
            candidates[key] = _FormatStart(is_uncertain, header.start)
    return candidates


def _has_events(header: table.TableHeader, options: ImportOptions) -> bool:
    if options.id_column is not None:
        return options.id_column != NONE
    return "symbol" in header.roles


def _choose_counted_format(lines: list[str], start: int) -> str:
    """Return Abbadingo or PAutomaC: the one whose length field is right on more lines."""
    abbadingo_margin = 0
    is_labelled = True
    has_header = count_header.parse_header(lines[start])
    for _, tokens in (
        count_header.iter_body_rows(lines, start)
        if has_header
        else iter_token_rows(lines, start, 2)
    ):
        abbadingo_margin += count_header.is_trace(tokens, 1) - count_header.is_trace(tokens, 0)
        is_labelled &= tokens[0] in LABELS or not tokens[0].isdigit()
        if (
            abs(abbadingo_margin) > _MAX_HEAD_LINES
        ):  # the other format has too many errors to be right
            break
    return (
        "abbadingo"
        if abbadingo_margin > 0 or (abbadingo_margin == 0 and is_labelled)
        else "pautomac"
    )


def _find_first_damaged(head: list[str], start: int, options: ImportOptions) -> int:
    """Return the first line above `start` that is a damaged trace and no title, or `start`."""
    for index, line in enumerate(head[:start]):
        is_damaged = line and _DAMAGED.match(get_line_content(line))
        if is_damaged and not table.TableHeader.from_line(head, index, options).roles:
            return index
    return start


def _is_plain_mlregtest(head: list[str], options: ImportOptions) -> bool:
    """Return whether labelled lines need nothing that only the word list reader has."""
    if options.separator or any(getattr(options, name) for name in COLUMN_OPTIONS):
        return False
    rows = [line for line in head if line]
    layout = word_list.infer_layout(rows, options)
    cells = [layout.split_line(line) for line in rows if mlregtest.is_trace(line)]
    if any(re.search(r"[^\s,;][\s,;]+[^\s,;]", cell) for row in cells for cell in row[:2]):
        return False
    if any(map(mlregtest.has_boolean, rows)) or not layout.separator:
        has_word = any(len(row) > 1 and is_class_label(row[1]) for row in cells)
        is_wide = any(len(row) > 2 for row in cells)
        return not is_wide or (has_word and not any(row[-1].isdecimal() for row in cells))
    labels = {normalize_label(row[-1]) for row in map(layout.split_line, rows) if row}
    is_count = labels == {"1"} or any(label.isdecimal() for label in labels - {"0", "1"})
    return not is_count and all(len(row) <= 2 for row in cells)


def _find_word_list(head: list[str], options: ImportOptions) -> int:
    """Return the index of the first word. Unless options were given, refuse prose and code."""
    nonempty_indices = [index for index, line in enumerate(head) if line]
    rows = [head[index] for index in nonempty_indices]
    layout = word_list.infer_layout(rows, options)
    first = _find_first_trace(head, lambda line: word_list.has_value(line, layout))
    if first and not first.is_uncertain:
        start = _find_first_damaged(head, first.start, options)
        if start and word_list.is_damaged_row(head[start - 1], layout):
            start -= 1
    else:
        size = next(
            (
                i
                for i in range(1, len(nonempty_indices[:4]))
                if nonempty_indices[i] > nonempty_indices[i - 1] + 1
            ),
            0,
        )
        title_size = size or 1
        has_title = word_list.is_title(rows[:title_size], rows[title_size:], is_paragraph=size > 0)
        start = nonempty_indices[title_size if has_title else 0]
    rows = list(filter(None, head[start:]))
    if replace(options, rejected=None, start_state=None) == ImportOptions():
        if 2 * sum(bool(_ARC_START.match(row)) for row in rows) >= len(rows):
            raise InputError("this seems to be an automaton's list of arcs, not a file of traces")
        has_enough_rows = len(rows) > 1 or layout.separator or options.rejected
        if not (
            has_enough_rows and word_list.is_plausible(rows, word_list.infer_layout(rows, options))
        ):
            raise InputError(
                f"{quote_excerpt(head[nonempty_indices[0]])} begins no known format; "
                "expected two counts, + or - "
                "and symbols, a word with a label or a count, or a CSV header such as "
                "“label,trace” (for a plain list of words, choose the format “words”)",
                line=nonempty_indices[0] + 1,
            )
    return start


def _infer_headerless_format(head: list[str], options: ImportOptions) -> str:
    """Return the format of a file for which `_find_format_starts` has no candidate.

    A malformed file keeps its apparent format, so that its reader reports the error.
    """
    rows = [get_line_content(line) for line in head if line]
    if options.separator or options.symbol_separator:
        return "words"
    if re.match(r"-?\d+ +\d|-?\d+\t\d+\s", rows[0]):
        return "abbadingo"
    if len(rows) > 1 and all(count_header.is_trace(row.split(), 0) for row in rows if row):
        return "abbadingo"
    is_signed = 2 * sum(row.startswith(("+", "-")) and not row[1:2].isdigit() for row in rows)
    return "stamina" if is_signed > len(rows) else "words"


def detect_format(lines: list[str], options: ImportOptions) -> tuple[str, int]:
    """Return the format that begins earliest, and that line's index."""
    head = _get_head_lines(lines)
    key = options.format
    first = next((index for index, line in enumerate(head) if line), None)
    if first is None:
        if key == "words":  # every word may begin with a comment mark
            return key, 0
        raise InputError("the file has no traces")
    if key == "words":
        return key, _find_word_list(head, options)
    candidates = _find_format_starts(lines, head, options)
    if key not in candidates:
        _reject_other_formats(head)
    if key is None:
        key = min(candidates, key=candidates.__getitem__, default=None)
        key = key or _infer_headerless_format(head, options)
    start = candidates[key].start if key in candidates else first
    if not key.startswith("csv"):
        start = _find_first_damaged(head, start, options)
    if options.format is not None:
        return key, start
    if key == "words" or (key == "mlregtest" and not _is_plain_mlregtest(head[start:], options)):
        return "words", _find_word_list(head, options)
    return _choose_counted_format(lines, start) if key == "abbadingo" else key, start
