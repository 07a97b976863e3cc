"""JSON parsing with errors that name the line."""

import json
from typing import Any

from smviz.core.errors import InputError
from smviz.formats.text import COMMENT


def parse_json(lines: list[str]) -> Any:
    """Return the JSON value in `lines`, ignoring comment lines and Markdown fences."""
    text = "\n".join("" if line.lstrip().startswith(COMMENT) else line for line in lines)
    try:
        return json.loads(text, strict=False)  # FlexFringe escapes nothing
    except json.JSONDecodeError as error:
        cause = f"this is not JSON, or it is truncated (column {error.colno}: {error.msg})"
        raise InputError(cause, line=error.lineno) from None
    except (ValueError, RecursionError):
        raise InputError("the JSON is nested too deeply or has too long a number") from None
