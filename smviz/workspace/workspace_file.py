"""Workspace files: zip archives of a JSON manifest and the members that it references."""

import hashlib
import json
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from tokenize import TokenError
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from smviz.core.errors import InputError, TooLargeError
from smviz.formats.output import write_text
from smviz.formats.text import open_input_file
from smviz.learning.kernel_loader import KernelLoader
from smviz.workspace.workspace import Workspace
from smviz.workspace.workspace_migration import Record, migrate_manifest
from smviz.workspace.workspace_reader import WorkspaceReader
from smviz.workspace.workspace_writer import WorkspaceSnapshot

WORKSPACE_SUFFIX = ".smviz"
MAX_UNPACKED_BYTES = 2 << 30
DIGEST_ALGORITHM = "sha256"
_CORRUPTION_ERRORS = (
    *(BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError),
    *(LookupError, TypeError, ValueError, AttributeError, OverflowError),
    *(SyntaxError, TokenError),  # raised for an invalid .npy header
)


class WorkspaceArchive(NamedTuple):
    manifest: Record
    """The manifest, migrated to the current version."""
    members: dict[str, bytes]
    file_digest: str


def is_workspace_file(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() == WORKSPACE_SUFFIX


def compute_file_digest(path: Path) -> str | None:
    """Return the digest of the content of `path`, or None if it is not a regular file."""
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file can raise PermissionError)
        return None
    with open_input_file(path) as file:
        return _hash_file(file)


def write_workspace(path: Path, snapshot: WorkspaceSnapshot) -> str:
    """Write `snapshot` to `path` atomically, and return the digest of the written content."""
    if not is_workspace_file(path):
        raise InputError(f"a workspace's name must end in {WORKSPACE_SUFFIX}", str(path))
    content = snapshot.build_archive()
    write_text(path, content)
    return hashlib.new(DIGEST_ALGORITHM, content).hexdigest()


def read_workspace(
    path: Path, kernel_loader: KernelLoader, on_progress: Callable[[float], None] | None = None
) -> Workspace:
    """Return the workspace in `path`. The source of a user heuristic is read but not executed."""
    with open_archive(path) as archive:
        reader = WorkspaceReader(archive.manifest, archive.members, kernel_loader, on_progress)
        return reader.decode_workspace(path, archive.file_digest)


@contextmanager
def open_archive(path: Path) -> Iterator[WorkspaceArchive]:
    """Unpack `path`, and convert decoding errors in the `with` block to `InputError`."""
    with open_input_file(path) as file:
        try:
            members = _unpack_members(file)
            manifest = migrate_manifest(json.loads(members["manifest.json"]))
            yield WorkspaceArchive(manifest, members, _hash_file(file))
        except InputError:
            raise
        except _CORRUPTION_ERRORS as error:
            cause = "this workspace is damaged or truncated, or the file is not a workspace"
            raise InputError(cause) from error


def _hash_file(file: BufferedReader) -> str:
    file.seek(0)
    return hashlib.file_digest(file, DIGEST_ALGORITHM).hexdigest()


def _unpack_members(file: BufferedReader) -> dict[str, bytes]:
    """Return the members of the archive `file`, each inflated to at most its declared size."""
    with ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise TooLargeError(
                f"this workspace is damaged, or unpacks to over {MAX_UNPACKED_BYTES >> 30} GB"
            )
        members = {}
        for member in archive.infolist():
            if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise ValueError(f"unsupported compression type {member.compress_type}")
            with archive.open(member) as content:
                members[member.filename] = content.read(member.file_size)
        return members
