"""Results as Markdown tables."""

from collections.abc import Sequence

from benchmarks.process import ProcessResult

BLANK = "–"


def format_number(value: float | str | None, decimals: int = 0) -> str:
    return BLANK if value is None or value == "" else f"{float(value):,.{decimals}f}"


def format_seconds(run: ProcessResult) -> str:
    if run.is_successful:
        return format_number(run.seconds, 4 if run.seconds < 1 else 2)
    return f"> {run.wall_seconds:,.0f}" if run.timed_out else "failed"


def format_table(rows: Sequence[dict[str, str]]) -> str:
    """Return `rows` as a Markdown table whose headings are the keys of the first row."""
    lines = [list(rows[0]), ["--:"] * len(rows[0]), *(list(row.values()) for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
