"""The comment in a worksheet's trace file that stores the learner settings."""

import os
import re
from collections.abc import Container

from smviz.core.word_graph import STRUCTURE_NAMES, Method
from smviz.formats import xes
from smviz.formats.text import decode_lines, open_decompressed, read_bytes, read_limited_bytes
from smviz.learning.blue_fringe.settings import HEURISTICS, ORDERS, Settings

_CHOICES: dict[str, Container[str]] = {
    "method": STRUCTURE_NAMES,
    "order": ORDERS,
    "heuristic": HEURISTICS,
}


def format_settings_comment(method: Method, settings: Settings) -> str:
    """Return the settings comment. Append it to the traces, to preserve their line numbers."""
    return f"# smviz rule: method={method} order={settings.order} heuristic={settings.heuristic}\n"


def read_worksheet_settings(path: str | os.PathLike[str]) -> dict[str, str]:
    """Return the settings in `path`. Only built-in values are read, so no user code can run."""
    with open_decompressed(path) as stream:
        head = read_bytes(stream, xes.HEAD_SIZE)
        lines = [] if xes.is_xes(head) else decode_lines(read_limited_bytes(stream, head))
    rules = " ".join(line for line in lines if re.search(r"#\W*smviz\W+rule:", line))
    pairs = re.findall(r"(\w+)=([\w.-]+)", rules)
    return {key: value for key, value in pairs if value in _CHOICES.get(key, ())}
