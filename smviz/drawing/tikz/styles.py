"""The styles of one `tikzpicture`, each defined once."""

from itertools import count

from smviz.drawing.palette import Theme
from smviz.drawing.tikz.syntax import Options, format_options

# The value that cancels each option of a base style.
_DEFAULT_VALUES = {
    "draw": "none",
    "fill": "none",
    "draw opacity": "1",
    "fill opacity": "1",
    "text opacity": "1",
    "dash pattern": "{}",
    "double": "none",
    "node font": "{}",
    "rounded corners": "0bp",
}


def subtract_options(options: Options, base: Options) -> Options:
    """Return the options that give `options` when they are applied after `base`."""
    resets = {key: _DEFAULT_VALUES[key] for key in base if key in _DEFAULT_VALUES}
    return {key: value for key, value in (resets | options).items() if base.get(key) != value}


class StyleTable:
    def __init__(self, theme: Theme) -> None:
        self.theme = theme
        self._definitions: dict[str, Options] = {}

    def register_style(self, name: str, options: Options) -> str:
        """Return the style with `options`: `name`, or `name` and a suffix if that one differs."""
        for number in count(1):
            candidate = name if number == 1 else f"{name} v{number}"
            if self._definitions.setdefault(candidate, options) == options:
                break
        return candidate

    def register_line_style(self, name: str, options: Options) -> list[str]:
        """Return the keys that give `options`. Lines that differ only in width share a style."""
        width = options["line width"]
        shared_width = self._definitions.get(name, options).get("line width", width)
        style = self.register_style(name, options | {"line width": shared_width})
        return [style] if width == shared_width else [style, f"line width={width}"]

    def register_variant(self, name: str, options: Options, base: Options) -> list[str]:
        """Return the style that changes `base` to `options`, or no style if they are equal."""
        difference = subtract_options(options, base)
        return [self.register_style(name, difference)] if difference else []

    def format_definitions(self) -> list[str]:
        return [
            f"{name}/.style={{{format_options(options)}}}"
            for name, options in self._definitions.items()
        ]
