"""TikZ output for pictures, with named nodes and edges that an author can edit."""

from smviz.drawing.tikz.document import render_tikz

__all__ = ["render_tikz"]
