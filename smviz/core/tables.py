"""Tables of results, as HTML for notebooks and as pandas DataFrames."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import islice
from typing import Any, NamedTuple

from smviz.core.optional import import_optional

MAX_DISPLAYED_ROWS = 20
MAX_CELL_LENGTH = 80


class Table(NamedTuple):
    """Named columns and their rows. `rows` may be an iterator, which one method consumes."""

    columns: Sequence[str]
    rows: Iterable[Sequence[object]]

    def format_html(self, max_rows: int = MAX_DISPLAYED_ROWS, caption: str = "") -> str:
        """Return the first `max_rows` rows as an HTML table, with all text escaped."""
        rows = list(islice(self.rows, max_rows + 1))
        if len(rows) > max_rows:
            rows[-1] = ["…"] * len(self.columns)
        body = "".join(_format_row("td", row) for row in rows)
        return (
            f"{f'<p>{escape_html(caption)}</p>' if caption else ''}"
            f"<table><thead>{_format_row('th', self.columns)}</thead><tbody>{body}</tbody></table>"
        )

    def to_dataframe(self) -> Any:
        """Return a `pandas.DataFrame`, or raise `ImportError` if pandas is not installed."""
        pandas = import_optional("pandas", "pandas")
        return pandas.DataFrame(list(self.rows), columns=list(self.columns))


def escape_html(text: str) -> str:
    """Escape `text`. Each `$` gets its own element, so that MathJax finds no formula."""
    return escape(text).replace("$", "<span>$</span>")


def _format_row(tag: str, values: Sequence[object]) -> str:
    cells = (f"<{tag}>{escape_html(_format_cell(value))}</{tag}>" for value in values)
    return f"<tr>{''.join(cells)}</tr>"


def _format_cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    text = "" if value is None else str(value)
    return text if len(text) <= MAX_CELL_LENGTH else f"{text[: MAX_CELL_LENGTH - 1]}…"
