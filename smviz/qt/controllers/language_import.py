"""Reads an automaton file for a page of the window."""

from collections.abc import Callable
from pathlib import Path

from smviz.formats.import_options import ImportOptions
from smviz.qt.import_request import ImportRequest, ImportRole, attach_import_request
from smviz.qt.widgets.message_bar import Notice
from smviz.workspace.language_source import LanguageSource


def read_language_file(
    path: Path, role: ImportRole, options: ImportOptions | None, notify: Callable[[Notice], object]
) -> LanguageSource:
    """Call this on a worker. `notify` receives the file's notices, and must be thread-safe."""
    request = ImportRequest(path, role, options or ImportOptions())
    with attach_import_request(request):
        source = LanguageSource.from_file(path, request.options)
    notify(Notice(" ".join(source.notices), request=request))
    return source
