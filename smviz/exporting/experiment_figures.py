"""The learning curves of an experiment as a picture file."""

import os

from smviz.core.arguments import require_type
from smviz.core.errors import InputError
from smviz.drawing.palette import THEMES
from smviz.experiments.results import ExperimentResults
from smviz.exporting.picture_files import write_pictures


def write_curves(
    results: ExperimentResults,
    path: str | os.PathLike[str],
    measure: str | None = None,
    theme: str = "light",
) -> None:
    """Write the learning curves of an experiment, with their 95 % confidence intervals.

    Parameters
    ----------
    results
        The result of `experiment`.
    path
        A name that ends in .svg, .pdf, .png, .tex or .html.
    measure
        As for the methods of `ExperimentResults`.
    theme
        "light", "dark" or "print".

    Raises
    ------
    InputError
        If an argument is invalid, no run has `measure`, or the file cannot be written.
    TypeError
        If `results` has another type.
    """
    require_type("results", results, ExperimentResults, "call experiment() first")
    if theme not in THEMES:
        raise InputError(f"`theme` must be one of {', '.join(THEMES)}, got {theme!r}")
    picture = results.draw_curves(measure)
    if not picture.layers[0].elements:
        raise InputError("no run has a value to plot", os.fspath(path))
    write_pictures([picture], path, THEMES[theme])
