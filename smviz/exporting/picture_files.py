"""Picture output in the format given by the file suffix. Only PDF and PNG import Qt."""

import os
from collections.abc import Sequence
from html import escape
from pathlib import Path
from string import Template

from smviz.core.assets import get_asset_path
from smviz.core.cancelling import checkpoint
from smviz.core.errors import InputError
from smviz.drawing.palette import LIGHT_THEME, Theme
from smviz.drawing.picture import Picture, replace_control_characters
from smviz.drawing.svg import render_svg
from smviz.drawing.tikz import render_tikz
from smviz.formats.output import check_writable, write_text

PICTURE_FORMATS = {".svg": "SVG", ".pdf": "PDF", ".png": "PNG", ".tex": "TikZ", ".html": "Web page"}
MULTIPAGE_SUFFIXES = ".pdf", ".html", ".tex"


def check_picture_file(path: str | os.PathLike[str], is_multipage: bool = False) -> str:
    """Return the suffix of `path`, or raise the `InputError` that `write_pictures` would."""
    suffix = Path(path).suffix.lower()
    if suffix not in PICTURE_FORMATS:
        raise InputError(
            f"the name must end in one of {', '.join(PICTURE_FORMATS)}", os.fspath(path)
        )
    if is_multipage and suffix not in MULTIPAGE_SUFFIXES:
        suffixes = ", ".join(MULTIPAGE_SUFFIXES)
        cause = f"{PICTURE_FORMATS[suffix]} holds one picture; several need one of {suffixes}"
        raise InputError(cause, os.fspath(path))
    check_writable(path)
    return suffix


def _render_html(pictures: Sequence[Picture], theme: Theme, title: str) -> str:
    slides = []
    for picture in pictures:
        checkpoint()
        slides.append(f"<section>{render_svg(picture, theme)}</section>")
    page = Template(get_asset_path("resources/slides.html").read_text(encoding="utf-8"))
    title = escape(replace_control_characters(title or pictures[0].title.partition(":")[0]))
    return page.substitute(vars(theme), title=title, slides="\n".join(slides))


def write_pictures(
    pictures: Sequence[Picture],
    path: str | os.PathLike[str],
    theme: Theme = LIGHT_THEME,
    scale: float | None = None,
    title: str = "",
) -> None:
    """Write `pictures` to `path` atomically. Raise `InputError` on any failure.

    `scale` is that of `render_png`. `title` is that of a web page, by default the first picture's.
    """
    suffix = check_picture_file(path, len(pictures) > 1)
    data: str | bytes
    if suffix == ".svg":
        data = render_svg(pictures[0], theme) + "\n"
    elif suffix == ".tex":
        data = render_tikz(pictures, theme)
    elif suffix == ".html":
        data = _render_html(pictures, theme, title)
    else:
        from smviz.rendering.images import render_pdf, render_png

        pdf = suffix == ".pdf"
        data = render_pdf(pictures, theme) if pdf else render_png(pictures[0], theme, scale)
    write_text(path, data)
