"""An exportable figure or slide series, and the options of an export."""

from collections.abc import Callable
from typing import NamedTuple

from smviz.drawing.picture import Picture
from smviz.exporting.slides import StepRange


class ExportRequest(NamedTuple):
    legend: bool = False
    steps: StepRange = StepRange()


class ExportChoice(NamedTuple):
    name: str
    build_pictures: Callable[[ExportRequest], list[Picture]]
    """A function that accesses no widget, so it can run on a worker thread."""
    is_slides: bool = False
