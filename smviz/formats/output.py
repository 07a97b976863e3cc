"""Atomic file writing, and validation of output paths."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from smviz.core.cancelling import checkpoint
from smviz.core.errors import ExistingFileError, InputError
from smviz.formats.text import attach_error_path


@contextmanager
def _convert_write_errors(path: str | os.PathLike[str]) -> Iterator[None]:
    with attach_error_path(path):
        try:
            yield
        except OSError as error:
            raise InputError(f"the file cannot be written: {str(error.strerror).lower()}") from None
        except UnicodeEncodeError:
            raise InputError("the text has a character that is not valid Unicode") from None


def _create_temporary_file(path: str | os.PathLike[str], cleanup: ExitStack) -> tuple[Path, Path]:
    """Return a new empty file in the directory of `path`, and `path` with symlinks resolved.

    The new file is removed when `cleanup` exits.
    """
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise InputError("this is a directory or a device, not a file")
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError("the file is read-only")
    if not target.parent.is_dir():
        raise InputError("its directory does not exist")
    temporary_path = target.with_name(f".smviz-{os.urandom(8).hex()}.tmp")
    temporary_path.touch(exist_ok=False)
    cleanup.callback(temporary_path.unlink, missing_ok=True)
    return temporary_path, target


def check_writable(path: str | os.PathLike[str]) -> None:
    """Raise the `InputError` that `write_text` would raise for `path`, without writing to it."""
    with _convert_write_errors(path), ExitStack() as cleanup:
        _create_temporary_file(path, cleanup)


def check_overwrite(path: str | os.PathLike[str], overwrite: bool = False) -> None:
    """Raise `InputError` if `path` is not writable, or exists and `overwrite` is false."""
    check_writable(path)
    if not overwrite and os.path.lexists(path):
        raise ExistingFileError("the file exists already", os.fspath(path))


def check_directory(directory: str | os.PathLike[str]) -> None:
    if os.path.lexists(directory) and not Path(directory).is_dir():
        raise InputError("this is a file, not a directory", os.fspath(directory))


def create_directory(directory: str | os.PathLike[str]) -> None:
    try:
        Path(directory).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = f"the directory cannot be created: {str(error.strerror).lower()}"
        raise InputError(cause, os.fspath(directory)) from None


def write_files(files: Mapping[Path, str | bytes]) -> None:
    """Write `files`, which maps paths to contents.

    No file is replaced until all contents are on disk, so a full disk cannot leave a mix of old and
    new files.
    """
    with ExitStack() as cleanup:
        pending_files = {}
        for path, content in files.items():
            with _convert_write_errors(path):
                temporary_path, target = pending_files[path] = _create_temporary_file(path, cleanup)
                with temporary_path.open("wb") as file:
                    file.write(content.encode() if isinstance(content, str) else content)
                    file.flush()
                    os.fsync(file.fileno())
                if target.exists():
                    shutil.copymode(target, temporary_path)
        checkpoint()
        for path, (temporary_path, target) in pending_files.items():
            with _convert_write_errors(path):
                temporary_path.replace(target)


def write_text(path: str | os.PathLike[str], text: str | bytes) -> None:
    """Write `text` to `path` atomically, a string as UTF-8. Raise `InputError` on failure."""
    write_files({Path(path): text})
