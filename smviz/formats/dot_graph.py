"""The nodes and edges of a DOT file, as Graphviz parses them."""

import codecs
import html
import json
import re
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

from smviz.core.cancelling import run_on_threads
from smviz.core.errors import InputError, TooLargeError
from smviz.core.processes import start_python_process
from smviz.formats import dot_child
from smviz.formats.text import quote_excerpt

MAX_SECONDS = 60
ANONYMOUS_NODE = "(no name)"

_STRING_OR_COMMENT = r'"(?:[^"\\]|\\.)*+"?|/\*.*?(?:\*/|\Z)|(?://|(?<!&)#|^```)[^\n]*'
_FLAGS = re.DOTALL | re.MULTILINE
_CHARSET = re.compile(rf'"?\bcharset"?\s*=\s*"?([\w-]+)"?|{_STRING_OR_COMMENT}', _FLAGS)
_EMPTY_STRING = re.compile(rf'[=+]\s*""|{_STRING_OR_COMMENT}', _FLAGS)
_OPENING = re.compile(r"(?i)\s*(?:strict\s+)?(digraph)\b")
_ESCAPE = re.compile(r"\\([\\nlr])|&#(\d{1,6});|&#?\w+;")
_CODEC_NAMES = {"big-5": "big5", "iso-ir-100": "latin1"}


class DotNode(NamedTuple):
    name: str
    attributes: Mapping[str, str]

    @property
    def label(self) -> str:
        """The label as written. Graphviz's default, `\\N`, is the name."""
        return self.attributes.get("label", "").replace("\\N", self.name)

    @property
    def shape(self) -> str:
        return self.attributes.get("shape", "").lower()

    @property
    def style(self) -> str:
        return self.attributes.get("style", "")


class DotEdge(NamedTuple):
    source: str
    target: str
    attributes: Mapping[str, str]

    @property
    def label(self) -> str:
        """The label as written, wherever on the edge it is drawn."""
        keys = ("label", "xlabel", "taillabel", "headlabel")
        return next((self.attributes[key] for key in keys if key in self.attributes), "")

    @property
    def style(self) -> str:
        return self.attributes.get("style", "")

    def __str__(self) -> str:
        return f"the edge from {quote_excerpt(self.source)} to {quote_excerpt(self.target)}"


@dataclass(frozen=True)
class DotGraph:
    nodes: Sequence[DotNode]
    edges: Sequence[DotEdge]
    name: str = ""
    label: str = ""
    clusters: Sequence[Sequence[str]] = ()
    text: str = ""

    @cached_property
    def _code_lines(self) -> list[str]:
        return _blank_tokens(self.text, keep_strings=True).split("\n")

    def find_line(self, item: DotNode | DotEdge | None = None) -> int | None:
        """Return the line that most probably declares `item`, by default the graph itself.

        Graphviz does not report positions, so this searches the text.
        """
        if isinstance(item, DotEdge):
            source, target = map(_make_name_pattern, (item.source, item.target))
            patterns = [rf"{source}(?::\w+)*\s*->\s*{target}", rf"{source}.*->.*{target}", source]
        else:
            patterns = [_make_name_pattern(item.name)] if item else ["(?i)digraph"]
        label = item.label if item else ""
        for pattern in map(re.compile, patterns):
            numbers = [n for n, line in enumerate(self._code_lines, 1) if pattern.search(line)]
            if numbers:
                return max(numbers, key=lambda n: self._has_label(n, label))
        return None

    def _has_label(self, line_number: int, label: str) -> bool:
        line = self._code_lines[line_number - 1]
        return label in line.partition("label")[2] if label else "label" not in line

    def make_error(self, cause: str, item: DotNode | DotEdge | None = None) -> InputError:
        """Return an `InputError` with the line of `item`."""
        return InputError(cause, line=self.find_line(item))


def _make_name_pattern(name: str) -> str:
    return '""' if name == ANONYMOUS_NODE else rf'"?(?<!\w){re.escape(name)}(?!\w)"?'


def render_label(label: str) -> str:
    """Return `label` as Graphviz draws it, with escapes and entities resolved."""

    def resolve_escape(match: re.Match[str]) -> str:
        if match[1]:
            return "\\" if match[1] == "\\" else "\n"
        return chr(int(match[2])) if match[2] else html.unescape(match[0])

    return _ESCAPE.sub(resolve_escape, label)


def apply_charset(data: bytes) -> bytes:
    """Transcode `data` to UTF-8 from its `charset` attribute, unless it has a byte-order mark."""
    if b"charset" not in data or data.startswith(codecs.BOM_UTF8):
        return data
    text = data.decode("latin1")
    if not (match := next((match for match in _CHARSET.finditer(text) if match[1]), None)):
        return data
    try:
        return data.decode(_CODEC_NAMES.get(match[1].lower(), match[1])).encode()
    except (LookupError, UnicodeError):
        raise InputError(
            f"the file cannot be decoded with charset={quote_excerpt(match[1])}; "
            "correct or remove that attribute",
            line=_get_line(text, match.start()),
        ) from None


def is_digraph(lines: list[str]) -> bool:
    """Return whether the text starts with `digraph [name] {`, after any comments."""
    code = _blank_tokens("\n".join(lines))
    opening = _OPENING.match(code)
    return bool(opening and re.match(r"\s*+\w*+\s*+\{", code[opening.end() :]))


def parse_graph(text: str) -> DotGraph:
    """Parse one digraph. A warning of Graphviz is an error, since it reads `1a` as two nodes."""
    # pygraphviz cannot represent a node named "", from which start arrows often come.
    source = _EMPTY_STRING.sub(
        lambda match: f'"{ANONYMOUS_NODE}"' if match[0] == '""' else match[0],
        _extract_digraph(text),
    )
    # It also decodes with `charset`, which `apply_charset` has applied already.
    source = _CHARSET.sub(lambda match: 'charset="utf-8"' if match[1] else match[0], source)
    record = _run_child(source.encode())
    return DotGraph(
        [DotNode(*node) for node in record["nodes"]],
        [DotEdge(*edge) for edge in record["edges"]],
        record["name"],
        record["label"],
        record["clusters"],
        text,
    )


def _run_child(source: bytes) -> Any:
    with start_python_process(dot_child.__file__) as child:
        try:
            communicate = partial(child.communicate, source, MAX_SECONDS)
            ((output, error_output),) = run_on_threads(communicate, stop=child.kill)
        except subprocess.TimeoutExpired:
            child.kill()
            raise TooLargeError(f"Graphviz did not read the file within {MAX_SECONDS} s") from None
    message = error_output.decode(errors="replace").replace("\r", "").strip()
    pattern = r"(?m)^(?:Error|Warning): (.*?) in line (\d+)(?: of input)?(.*)"
    if match := re.search(pattern, message):
        raise InputError(f"Graphviz reports: {match[1]}{match[3]}", line=int(match[2]))
    if child.returncode:
        raise InputError("Graphviz cannot read the file: " + message.rpartition("\n")[2])
    return json.loads(output)


def _blank_tokens(text: str, keep_strings: bool = False) -> str:
    """Replace comments, and strings unless `keep_strings`, by spaces. Offsets are preserved."""

    def blank_token(match: re.Match[str]) -> str:
        return match[0] if keep_strings and match[0][0] == '"' else re.sub(r"[^\n]", " ", match[0])

    return re.sub(_STRING_OR_COMMENT, blank_token, text, flags=_FLAGS)


def _extract_digraph(text: str) -> str:
    """Drop `strict`, which merges parallel edges, and refuse a second graph, which is skipped."""
    code = _blank_tokens(text)
    if not (opening := _OPENING.match(code)):
        raise InputError("expected “digraph”, which begins an automaton", line=_get_line(code, 0))
    depth = 0
    end = len(text)
    for brace in re.finditer("[{}]", code):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            end = brace.end()
            break
    if re.search(r"(?i)\bdigraph\b|->|doublecircle", code[end:]):
        raise InputError(
            "the file continues after the end of its graph; keep one automaton in the file",
            line=_get_line(code, end),
        )
    return "\n" * text.count("\n", 0, opening.start(1)) + text[opening.start(1) :]


def _get_line(text: str, offset: int) -> int:
    """Return the line of the first character from `offset` that is not white space."""
    return text.count("\n", 0, len(text) - len(text[offset:].lstrip())) + 1
