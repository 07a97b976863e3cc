"""The methods with which notebooks and pandas see smviz's objects.

Drawing needs the top layers, which this one cannot import, so `smviz/__init__.py` supplies them.
"""

from collections.abc import Callable
from typing import Any, ClassVar, Protocol


class NotebookRenderer(Protocol):
    def render_svg(self, value: object, /) -> str | None: ...

    def render_html(self, value: object, /) -> str | None: ...

    def build_dataframe(self, value: object, /) -> Any: ...


class Displayable:
    """A mixin for the classes that `smviz.notebook` displays as a picture or a table."""

    load_renderer: ClassVar[Callable[[], NotebookRenderer]]

    def _repr_svg_(self) -> str | None:
        return Displayable.load_renderer().render_svg(self)

    def _repr_html_(self) -> str | None:
        return Displayable.load_renderer().render_html(self)

    def to_dataframe(self) -> Any:
        """Return this object's table, in which states are named by words.

        Returns
        -------
        pandas.DataFrame
            A row for each trace of a sample, step of a run, or edge of a model or language.

        Raises
        ------
        ImportError
            If pandas is not installed.
        """
        return Displayable.load_renderer().build_dataframe(self)
