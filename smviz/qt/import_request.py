"""A file to import, and the errors and notices that lead back to the import dialog."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from smviz.core.errors import AmbiguousInputError, InputError
from smviz.formats.import_options import ImportOptions


class ImportRole(Enum):
    """What an imported file is used as. The values are the titles in the dialog."""

    TRAINING = "Training traces"
    TEST = "Test traces"
    AUTOMATON = "Automaton to inspect"
    TARGET = "Target"

    @property
    def is_traces(self) -> bool:
        return self in (ImportRole.TRAINING, ImportRole.TEST)


@dataclass(frozen=True)
class ImportRequest:
    path: Path | None
    role: ImportRole
    options: ImportOptions = field(default_factory=ImportOptions)


class FileImportError(InputError):
    """Reading the file of `request` failed; other `ImportOptions` may succeed."""

    def __init__(self, error: InputError, request: ImportRequest) -> None:
        super().__init__(error.cause, error.source, error.line)
        self.details, self.request = error.details, request
        self.option = error.option if isinstance(error, AmbiguousInputError) else ""


@contextmanager
def attach_import_request(request: ImportRequest) -> Iterator[None]:
    """Raise each `InputError` of the block as a `FileImportError` for `request`."""
    try:
        yield
    except InputError as error:
        raise FileImportError(error, request) from error
