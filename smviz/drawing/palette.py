"""The light, dark and print themes. Red and blue are reserved for state colours."""

from dataclasses import dataclass

from smviz.drawing.picture import Pen

CATEGORY_COUNT = 8
SERIF_FAMILIES = "Times New Roman", "Liberation Serif", "Times", "DejaVu Serif"
_CATEGORY_PREFIX = "category"
_CATEGORY_DASHES = (), (3, 2.4), (6, 2.2, 0.3, 2.2), (8, 3), (1.5, 2)


def get_category_colour(index: int) -> str:
    """Return the name of the colour of category `index`. They repeat after `CATEGORY_COUNT`."""
    return f"{_CATEGORY_PREFIX}{index % CATEGORY_COUNT}"


@dataclass(frozen=True)
class Theme:
    paper: str
    window: str
    line: str
    ink: str
    faint: str
    edge: str
    hull: str
    red: str
    blue: str
    blue_fill: str
    trial: str
    conflict: str
    selected: str
    tint: str
    warning: str
    idempotent: str
    categories: tuple[str, ...]
    """Colours for letters and classes, all distinct from the red and blue of states."""
    is_serif: bool = False
    """Whether text uses a serif font instead of the default sans-serif one."""
    is_monochrome: bool = False

    def get_dashes(self, pen: Pen) -> tuple[float, ...]:
        """Return the dashes of `pen`. In a monochrome theme, they replace a category's hue."""
        colour = pen.paint.colour
        if self.is_monochrome and not pen.dashes and colour.startswith(_CATEGORY_PREFIX):
            index = int(colour.removeprefix(_CATEGORY_PREFIX))
            return _CATEGORY_DASHES[index % len(_CATEGORY_DASHES)]
        return pen.dashes

    def list_colours(self) -> dict[str, str]:
        """Return every colour of the theme by its name."""
        colours = {name: value for name, value in vars(self).items() if isinstance(value, str)}
        return colours | {get_category_colour(i): value for i, value in enumerate(self.categories)}

    def get_colour(self, name: str) -> str:
        """Return the colour `name` as #rrggbb: a field, "white" or a category's name."""
        if name.startswith(_CATEGORY_PREFIX):
            return self.categories[int(name.removeprefix(_CATEGORY_PREFIX))]
        return "#ffffff" if name == "white" else str(getattr(self, name))


LIGHT_THEME = Theme(
    paper="#ffffff",
    window="#f5f5f3",
    line="#dededa",
    ink="#1f2227",
    faint="#676b73",
    edge="#55595f",
    hull="#f3f1ea",
    red="#cf3339",
    blue="#2563eb",
    blue_fill="#dce9ff",
    trial="#9b34d6",
    conflict="#d97b00",
    selected="#12875e",
    tint="#dff2e9",
    warning="#fff3dc",
    idempotent="#f0b800",
    categories=(
        "#008b99",
        "#c23c96",
        "#7c8a00",
        "#8a5a2b",
        "#6d55c4",
        "#b08900",
        "#2f7d32",
        "#5f6f7d",
    ),
)
DARK_THEME = Theme(
    paper="#1a1b1e",
    window="#242529",
    line="#3a3c42",
    ink="#e9eaec",
    faint="#a0a4ab",
    edge="#a9adb5",
    hull="#2a2a29",
    red="#d63c42",
    blue="#6aa5ff",
    blue_fill="#1b3159",
    trial="#cf8bff",
    conflict="#ffb340",
    selected="#3fcf96",
    tint="#1f3d33",
    warning="#41341a",
    idempotent="#e0b93a",
    categories=(
        "#35c9d6",
        "#f581cb",
        "#bccb3c",
        "#d19d6a",
        "#a996f5",
        "#ecd056",
        "#72c775",
        "#9fb0bf",
    ),
)
PRINT_THEME = Theme(
    paper="#ffffff",
    window="#f4f4f4",
    line="#d4d4d4",
    ink="#000000",
    faint="#707070",
    edge="#1a1a1a",
    hull="#f4f4f4",
    red="#141414",
    blue="#6a6a6a",
    blue_fill="#d9d9d9",
    trial="#444444",
    conflict="#000000",
    selected="#262626",
    tint="#ececec",
    warning="#ececec",
    idempotent="#707070",
    categories=(
        "#000000",
        "#5c5c5c",
        "#242424",
        "#747474",
        "#484848",
        "#383838",
        "#686868",
        "#121212",
    ),
    is_serif=True,
    is_monochrome=True,
)
"""Greys for exports. Each category is dark enough for text and thin lines."""
THEMES = {"light": LIGHT_THEME, "dark": DARK_THEME, "print": PRINT_THEME}
