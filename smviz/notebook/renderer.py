"""The `NotebookRenderer`. An object has either a picture or an HTML table, never both."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from smviz.algebra.analysis import Analysis
from smviz.algebra.automaton import Automaton
from smviz.algebra.green import Green
from smviz.algebra.language import Language
from smviz.algebra.monoid import Monoid
from smviz.core.sample import Sample
from smviz.core.tables import Table
from smviz.exporting.figures import ViewName, export
from smviz.learning.model import Model
from smviz.notebook.tables import build_table

MAX_DRAWN_STATES = 100
MAX_DRAWN_EDGES = 2_000


def _choose_view(value: object) -> tuple[Language, ViewName] | None:
    """Return what to draw for `value`, or None if it has no picture or is too large for one."""
    if isinstance(value, Analysis | Green):
        value = value.monoid
    if not isinstance(value, Automaton | Model | Monoid):
        return None
    if len(value) > MAX_DRAWN_STATES or len(value) * len(value.alphabet) > MAX_DRAWN_EDGES:
        return None
    if isinstance(value, Monoid):
        return value, "egg-box"
    return value, "cayley" if isinstance(value, Model) and value.has_left_edges else "automaton"


def render_svg(value: object) -> str | None:
    if (choice := _choose_view(value)) is None:
        return None
    with TemporaryDirectory() as output_directory:
        path = Path(output_directory, "figure.svg")
        export(choice[0], path, view=choice[1])
        return path.read_text(encoding="utf-8")


def render_html(value: object) -> str | None:
    if _choose_view(value):
        return None
    table = build_table(value)
    if isinstance(value, Sample):  # the last column repeats the word as a tuple
        table = Table(table.columns[:-1], (row[:-1] for row in table.rows))
    return table.format_html(caption=repr(value)[1:-1])


def build_dataframe(value: object) -> Any:
    return build_table(value).to_dataframe()
