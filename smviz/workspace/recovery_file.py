"""Recovery files: workspace files whose manifest also records where the workspace came from."""

from pathlib import Path
from typing import NamedTuple

from smviz.learning.kernel_loader import KernelLoader
from smviz.workspace.workspace import Workspace
from smviz.workspace.workspace_file import open_archive
from smviz.workspace.workspace_migration import Record
from smviz.workspace.workspace_reader import WorkspaceReader, require_string
from smviz.workspace.workspace_writer import WorkspaceSnapshot


class WorkspaceOrigin(NamedTuple):
    title: str
    path: str | None
    """The absolute path of the workspace's own file, or None if it was never saved."""
    file_digest: str | None


class RecoverySnapshot:
    """A `WorkspaceSnapshot` together with the workspace's origin."""

    def __init__(self, workspace: Workspace) -> None:
        self._snapshot = WorkspaceSnapshot(workspace)
        path = workspace.path
        self._origin = WorkspaceOrigin(
            title=path.name if path else workspace.configuration.title,
            path=str(path.absolute()) if path else None,
            file_digest=workspace.file_digest,
        )

    def build_archive(self) -> bytes:
        return self._snapshot.build_archive(recovery=self._origin._asdict())


def read_recovery_origin(path: Path) -> WorkspaceOrigin:
    """Return the origin in the recovery file `path`, without building the workspace's graphs."""
    with open_archive(path) as archive:
        return _decode_origin(archive.manifest["recovery"])


def read_recovery_file(path: Path, kernel_loader: KernelLoader) -> Workspace:
    """Return the workspace in the recovery file `path`: unsaved, and with its original path."""
    with open_archive(path) as archive:
        origin = _decode_origin(archive.manifest["recovery"])
        reader = WorkspaceReader(archive.manifest, archive.members, kernel_loader, None)
        original_path = Path(origin.path) if origin.path else None
        workspace = reader.decode_workspace(original_path, origin.file_digest)
    workspace.saved_fingerprint = {}  # differs from every computed fingerprint
    return workspace


def _decode_origin(record: Record) -> WorkspaceOrigin:
    path, file_digest = (
        None if record[key] is None else require_string(record[key])
        for key in ("path", "file_digest")
    )
    return WorkspaceOrigin(require_string(record["title"]), path, file_digest)
