"""Reading and decoding of text files, and splitting of lines into cells."""

import csv
import gzip
import math
import os
import re
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import IO, cast

from charset_normalizer import from_bytes

from smviz.core.cancelling import checkpoint, iter_with_checkpoints
from smviz.core.errors import InputError, TooLargeError

MAX_BYTES = 200_000_000
_CHUNK_SIZE = 1 << 20
COMMENT = ("#", "//", "%", "```")
PADDING = ' \t\xa0,;"'
"""The characters that a spreadsheet may write around a value."""
UNREADABLE = re.compile("[\x00-\x1f\ufeff]")
"""Characters that are lost when a symbol is written to a text file and read back."""

_SEPARATOR = re.compile(
    r"""[,;]*"?(?:\d+\s*|[^\s,;"]"?|\d+")([,;])  # after the first count or sign
    | "?\d[^;]*(;) | \d\S*(,)"?\d  # in a header with attributes or padding
    | \d+\s+\d+(,) | .*\S([,;])\5$  # padding after a line that is one cell""",
    re.VERBOSE,
)

NumberedRow = tuple[int, list[str]]
"""A line number, counted from 1, and the cells that start on that line."""


@contextmanager
def attach_error_path(path: str | os.PathLike[str]) -> Iterator[None]:
    """Set `path` as the source of any `InputError`, keeping its type and attributes."""
    try:
        yield
    except InputError as error:
        InputError.__init__(error, error.cause, os.fspath(path), error.line)
        raise


@contextmanager
def open_input_file(path: str | os.PathLike[str]) -> Iterator[BufferedReader]:
    """Open `path` in binary mode. Convert read errors to an `InputError` that names `path`."""
    with attach_error_path(path):
        try:
            if Path(path).is_dir():
                raise InputError("this is a directory, not a file")
            with Path(path).open("rb") as file:
                yield file
        except FileNotFoundError:
            raise InputError("there is no such file") from None
        except OSError as error:
            raise InputError(f"the file cannot be read: {str(error.strerror).lower()}") from None


@contextmanager
def open_decompressed(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """Open `path` as `open_input_file` does, and decompress it if it is a gzip file."""
    with open_input_file(path) as file:
        if not file.peek(2).startswith(b"\x1f\x8b"):
            yield file
            return
        try:
            with gzip.GzipFile(fileobj=file) as stream:
                yield cast(IO[bytes], stream)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError("the gzip file is damaged or incomplete") from None


def _decode_text(data: bytes) -> str:
    """Decode `data`, preferring UTF-8: the detector can rank Î» above λ in a short file."""
    candidates = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf)
    return str(min(candidates, key=lambda candidate: candidate.encoding != "utf_8", default="\0"))


def read_bytes(stream: IO[bytes], max_size: int) -> bytes:
    """Read up to `max_size` bytes in chunks, because `read(max_size)` allocates all of them."""
    chunks = []
    while max_size > 0 and (chunk := stream.read(min(max_size, _CHUNK_SIZE))):
        checkpoint()
        chunks.append(chunk)
        max_size -= len(chunk)
    return b"".join(chunks)


def read_lines(path: str | os.PathLike[str], limit_size: bool = True) -> list[str]:
    """Return the lines of the non-empty text file `path`, without line terminators.

    If `limit_size` is true, raise `TooLargeError` above `MAX_BYTES`.
    """
    with open_input_file(path) as file:
        return read_stream_lines(file, limit_size)


def read_stream_lines(stream: IO[bytes], limit_size: bool = True) -> list[str]:
    """Return the lines of the open `stream`, as `read_lines` does for a path."""
    return decode_lines(read_limited_bytes(stream) if limit_size else stream.read())


def read_limited_bytes(stream: IO[bytes], prefix: bytes = b"") -> bytes:
    """Return `prefix` and the rest of `stream`, which together must not exceed `MAX_BYTES`."""
    data = prefix + read_bytes(stream, MAX_BYTES + 1 - len(prefix))
    if len(data) > MAX_BYTES:
        raise TooLargeError(f"the file is larger than the limit of {MAX_BYTES / 1e6:,.0f} MB")
    return data


def decode_lines(data: bytes) -> list[str]:
    """Decode `data` and split it into lines. Accents are composed (NFC)."""
    text = unicodedata.normalize("NFC", _decode_text(data).rstrip("\x1a").replace("\ufeff", ""))
    if data.startswith(b"PK\3\4") and b"manifest.json" in data[:64]:
        raise InputError("this is a workspace, which only the window opens")
    if "\0" in text or re.search("[\x01-\x08\x0e-\x1a]", text[:4096]):
        raise InputError(
            "this is a binary file, not text in UTF-8, Windows-1252 or UTF-16 with its byte-order "
            "mark; unpack an archive, or save a workbook as CSV"
        )
    if not text.strip():
        raise InputError("the file is empty")
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def quote_excerpt(text: str) -> str:
    """Return `text` in quotation marks for a message, truncated to 40 characters."""
    text = " ".join(text.split())
    return f"“{text[:40]}…”" if len(text) > 40 else f"“{text}”"


def iter_cell_rows(lines: list[str], start: int, delimiter: str) -> Iterator[NumberedRow]:
    """Yield the non-empty CSV rows from index `start`, without spaces or trailing empty cells."""
    csv.field_size_limit(MAX_BYTES)
    body = lines[start:]
    if delimiter != " " and any('" ' in line for line in body):
        # Strict mode refuses spaces after a closing quotation mark.
        quoted_cell = rf'((?:^|{re.escape(delimiter)}) *"(?:[^"]++|"")*+") *'
        body = re.sub(quoted_cell, r"\1", "\n".join(body), flags=re.MULTILINE).split("\n")
    terminated = (line + "\n" for line in iter_with_checkpoints(body))
    reader = csv.reader(terminated, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = start + 1
    try:
        for row in reader:
            cells = list(map(str.strip, row))
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield number, cells
            number = start + reader.line_num + 1
    except csv.Error:
        raise InputError(
            "a quotation mark opens a cell but none closes it at its end", line=number
        ) from None


def _find_trailing_delimiter(lines: list[str], start: int) -> str:
    """Return the comma or semicolon that occurs exactly at the end of every line, or ""."""
    delimiter = lines[start].rstrip()[-1:]
    data_lines = (line for line in map(str.strip, lines[start:]) if not line.startswith(COMMENT))
    pattern = re.compile(r"(?:[^,;]*[^\s,;])?[,;]")
    is_padded = all(
        line[-1] == delimiter and pattern.fullmatch(line) for line in data_lines if line
    )
    return delimiter if is_padded else ""


def iter_token_rows(lines: list[str], start: int, leading: int) -> Iterator[NumberedRow]:
    """Yield rows of up to `leading` fields followed by symbols, skipping comments.

    The delimiter is inferred from the line at index `start`. Whitespace-separated tokens are not
    unquoted.
    """
    first = lines[start].strip()
    match = _SEPARATOR.match(first.split(" #")[0])
    quoted_delimiter = ("\t" if "\t" in first else " ") if first.startswith('"') else ""
    delimiter = (
        match[match.lastindex or 0]
        if match
        else quoted_delimiter or _find_trailing_delimiter(lines, start)
    )
    rows: Iterator[NumberedRow] = enumerate(map(str.split, lines[start:]), start + 1)
    if delimiter:
        table = [
            (n, list(filter(None, cells))) for n, cells in iter_cell_rows(lines, start, delimiter)
        ]
        if all(len(cells) <= leading + 1 for _, cells in table):  # one cell holds the whole word
            table = [(n, " ".join(cells).split()) for n, cells in table]
        rows = iter(table)
    return (row for row in rows if row[1] and not row[1][0].startswith(COMMENT))
