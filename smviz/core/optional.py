"""Imports of the libraries that smviz converts to but does not depend on."""

from importlib import import_module
from types import ModuleType


def import_optional(module: str, distribution: str) -> ModuleType:
    """Return `module`, or raise `ImportError` with the command that installs `distribution`."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(f"this needs {distribution}: pip install {distribution}") from error
