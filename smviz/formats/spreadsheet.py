"""CSV output for spreadsheet applications."""

import csv
import re
from collections.abc import Iterable, Sequence
from io import StringIO


def format_csv(rows: Iterable[Sequence[object]]) -> str:
    csv.writer(text := StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


def escape_cell(word: str) -> str:
    """Escape `word` so that a spreadsheet does not parse it as a formula, number or date."""
    return "'" + word if re.match(r"[\s=+\-@'.\d]", word) else word


def format_excel_csv(rows: Iterable[Sequence[object]]) -> str:
    """Return `rows` as CSV with a byte-order mark, which Excel needs to detect UTF-8."""
    return "\ufeff" + format_csv(rows)
