"""The versions of the workspace format, and the migrations between them.

To change the format, append a function to `_MIGRATIONS` and add a fixture to `tests/workspaces`.
"""

from typing import Any

from smviz.core.errors import InputError

Record = dict[str, Any]


def _migrate_version_1(manifest: Record) -> Record:
    """Add the keys of version 2: view state, inspected language, drawing and lecture."""
    lecture = {"title": "", "scenes": []}
    return manifest | {"view_state": {}, "language": None, "drawing": None, "lecture": lecture}


_MIGRATIONS = (_migrate_version_1,)
"""The function at index `i` converts a manifest of version `i + 1` to version `i + 2`."""
FORMAT_NAME = "smviz workspace"
FORMAT_VERSION = len(_MIGRATIONS) + 1


def migrate_manifest(manifest: Record) -> Record:
    """Return `manifest` converted to `FORMAT_VERSION`.

    Raise `InputError` for a newer version, and `ValueError` for an invalid format or version.
    """
    name, version = manifest["format"], manifest["version"]
    if name != FORMAT_NAME or type(version) is not int or version < 1:
        raise ValueError(f"invalid format {name!r} or version {version!r}")
    if version > FORMAT_VERSION:
        raise InputError(
            f"the workspace has version {version}, and this smviz reads up to version "
            f"{FORMAT_VERSION}; update smviz"
        )
    for migrate in _MIGRATIONS[version - 1 :]:
        manifest = migrate(manifest)
    return manifest | {"version": FORMAT_VERSION}
