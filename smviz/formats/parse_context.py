"""The input of a trace reader, and what the reader infers about it."""

from dataclasses import dataclass, field, replace

from smviz.formats.import_options import ImportOptions

NONE = "none"
"""The option value for no column or no separator."""
COLUMN_OPTIONS = ("id_column", "symbol_column", "label_column", "count_column", "time_column")
_SEPARATORS = {"tab": "\t", "space": " ", NONE: ""}


def decode_separator(value: str) -> str:
    """Return the string that a separator option stands for, which is empty for "none"."""
    return _SEPARATORS.get(value, "\t" if value == "\\t" else value)


def encode_separator(separator: str) -> str:
    return next((name for name, text in _SEPARATORS.items() if text == separator), separator)


@dataclass
class ParseContext:
    """The lines and options that a trace reader parses, and the values that it infers.

    Readers set `columns` and `resolved` during parsing, so both are available after an error.
    """

    options: ImportOptions
    lines: list[str] = field(default_factory=list)
    start: int = 0
    """The index in `lines` at which the format begins."""
    is_truncated: bool = False
    """Whether only the beginning of the file was read."""
    columns: tuple[str, ...] = ()
    notices: list[str] = field(default_factory=list)
    resolved: ImportOptions = field(init=False)

    def __post_init__(self) -> None:
        self.resolved = self.options

    def resolve_option(self, name: str, value: str) -> None:
        """Record an inferred value, unless the option was given."""
        if getattr(self.options, name) is None:
            self.resolved = replace(self.resolved, **{name: value})
