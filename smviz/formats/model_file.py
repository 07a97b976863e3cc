"""The lossless, versioned JSON model format. `docs/automata.md` lists its fields."""

import json
import os
from itertools import pairwise
from typing import Any, get_args

import numpy as np

from smviz.algebra.language import Language
from smviz.core.alphabet import Alphabet
from smviz.core.arrays import Floats, Ints
from smviz.core.cancelling import checkpoint
from smviz.core.errors import InputError
from smviz.core.sample import Label
from smviz.core.word_graph import Edges
from smviz.formats.export_graph import ExportGraph, build_export_graph
from smviz.formats.json_text import parse_json
from smviz.formats.output import write_text
from smviz.formats.text import attach_error_path, read_lines
from smviz.learning.blue_fringe.settings import OPTIONAL_FIELDS, Alergia, Settings
from smviz.learning.blue_fringe.user_heuristic import UserHeuristic
from smviz.learning.model import (
    MINIMAL_METHODS,
    TWO_SIDED_METHODS,
    MinimalSettings,
    Model,
    ModelMethod,
    ModelSettings,
    SearchSettings,
)

FORMAT = "smviz-model"
VERSION = 1


def format_model(model: Model) -> str:
    """Return `model` as JSON with one field per line. Floats round-trip exactly."""
    fields = {
        "format": FORMAT,
        "version": VERSION,
        "method": model.method,
        "settings": model.settings.to_record(),
        "alphabet": model.alphabet.symbols,
        "states": {
            "name": [model.get_word(state) for state in range(len(model))],
            "label": model.labels.tolist(),
            "frequency": model.frequency.tolist(),
            "stops": model.stops.tolist(),
        },
        "edges": {key: part.tolist() for key, part in model.edges._asdict().items()},
    }
    lines = (f'  "{key}": {_dump_json(value)}' for key, value in fields.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _dump_json(value: object) -> str:
    """Serialise `value`. Lists are serialised in slices, because `json.dumps` holds the GIL."""
    checkpoint()
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{key}": {_dump_json(part)}' for key, part in value.items()) + "}"
    if isinstance(value, list):
        slices = (
            _dump_json(tuple(value[start : start + 500]))[1:-1]
            for start in range(0, len(value), 500)
        )
        return f"[{', '.join(slices)}]"
    return json.dumps(value)


def require_model(graph: ExportGraph) -> Model:
    """Return the model of `graph`, or raise `InputError` if its language was not learned."""
    if graph.model is None:
        raise InputError(
            f"a .json file stores learned frequencies, and `model` ({graph.method}) has none; "
            "use write_model with a path that ends in .dot, .gv, .graphml or .att"
        )
    return graph.model


def save_model(model: Language, path: str | os.PathLike[str]) -> None:
    """Write `model` to `path` as JSON, replacing any existing file.

    Parameters
    ----------
    model
        A `Model`, or a finished `Learner` or `Search`.
    path
        The output file, with any suffix.

    Raises
    ------
    InputError
        If `model` was not learned, or the file cannot be written.
    """
    write_text(path, format_model(require_model(build_export_graph(model))))


def load_model(path: str | os.PathLike[str]) -> Model:
    """Read a model that `save_model` wrote.

    Parameters
    ----------
    path
        The JSON model file.

    Returns
    -------
    Model
        The model, with its settings and frequencies.

    Raises
    ------
    InputError
        If the file is unreadable, is not a valid model, or has a newer format version.
    """
    with attach_error_path(path):
        lines = read_lines(path, limit_size=False)  # saved models have no size limit
        has_json_object = any(line.lstrip().startswith("{") for line in lines)
        if not (has_json_object and is_model(document := parse_json(lines))):
            raise InputError("this is not a saved smviz model; only the .json form can be loaded")
        return decode_model(document)


def is_model(document: object) -> bool:
    return isinstance(document, dict) and document.get("format") == FORMAT


def decode_model(document: dict[str, Any]) -> Model:
    """Validate the parsed model file `document` and return its model."""
    version = _get_field(document, "version", int)
    if version > VERSION:
        raise InputError(
            f"the model file has version {version}, and this smviz reads up to version "
            f"{VERSION}; update smviz"
        )
    _require_valid(version >= 1, f"there is no version {version}")
    return _build_model(document)


def _require_valid(condition: object, cause: str) -> None:
    if not condition:
        raise InputError(f"the model file is damaged: {cause}")


def _get_field(record: dict[str, Any], key: str, *types: type) -> Any:
    _require_valid(key in record, f"“{key}” is missing")
    _require_valid(type(record[key]) in types, f"“{key}” has the wrong type")
    return record[key]


def _decode_indices(values: list[Any], key: str, limit: int) -> Ints:
    is_valid = all(type(value) is int and 0 <= value < limit for value in values)
    _require_valid(is_valid, f"“{key}” must hold integers from 0 to {limit - 1}")
    return np.array(values, np.int32)


def _decode_counts(values: list[Any], key: str) -> Floats:
    is_valid = all(type(value) in (int, float) and 0 <= value < 1e300 for value in values)
    _require_valid(is_valid, f"“{key}” must hold finite numbers that are not negative")
    return np.array(values, np.float64)


def _get_columns(document: dict[str, Any], table: str, *keys: str) -> list[list[Any]]:
    columns = [_get_field(_get_field(document, table, dict), key, list) for key in keys]
    _require_valid(len(set(map(len, columns))) == 1, f"the lists in “{table}” differ in length")
    return columns


def _decode_settings(record: dict[str, Any], method: str) -> ModelSettings:
    if method in MINIMAL_METHODS:
        lower_bound = _get_field(record, "lower_bound", int)
        return MinimalSettings(lower_bound, _get_field(record, "is_minimal", bool))
    if method == "search":
        _require_valid(
            "order" not in record, "there is no method “search” with blue-fringe's settings"
        )
        return SearchSettings(_get_field(record, "seed", int), _get_field(record, "moves", int))
    none_type = type(None)
    alergia_record = _get_field(record, "alergia", dict, none_type)
    alergia = None
    if alergia_record is not None:
        alpha, depth = (
            _get_field(alergia_record, "alpha", float, int),
            _get_field(alergia_record, "depth", int, none_type),
        )
        alergia = Alergia(alpha, depth, _get_field(alergia_record, "stopping", bool))
    heuristic, check = (_get_field(record, key, str, none_type) for key in ("heuristic", "check"))
    if heuristic and heuristic.lower().endswith((".py", "()")):  # a file or a function
        heuristic = UserHeuristic(heuristic, "")
    field_types = (dict,), (float, int), (float, int)
    optional = {
        key: _get_field(record, key, *types)
        for key, types in zip(OPTIONAL_FIELDS, field_types, strict=True)
        if key in record
    }
    return Settings(heuristic, check, _get_field(record, "order", str), alergia, **optional)


def _build_model(document: dict[str, Any]) -> Model:
    method, symbols = _get_field(document, "method", str), _get_field(document, "alphabet", list)
    _require_valid(method in get_args(ModelMethod), f"there is no method “{method}”")
    _require_valid(all(type(symbol) is str for symbol in symbols), "a symbol is not text")
    _require_valid(len(set(symbols)) == len(symbols), "a symbol is listed twice")
    names, labels, frequency, stops = _get_columns(
        document, "states", "name", "label", "frequency", "stops"
    )
    _require_valid(all(type(name) is list for name in names), "a name is not a list of letters")
    _require_valid(names[:1] == [[]], "the first state is not the empty word")
    letters = _decode_indices([letter for name in names for letter in name], "name", len(symbols))
    shortlex_keys = [(len(name), name) for name in names]
    _require_valid(
        all(a < b for a, b in pairwise(shortlex_keys)), "the names are not in shortlex order"
    )
    source, action, target, flow = _get_columns(document, "edges", *Edges._fields)
    model = Model(
        Alphabet(tuple(symbols)),
        method,
        _decode_settings(_get_field(document, "settings", dict), method),
        letters,
        np.cumsum([0, *map(len, names)], dtype=np.int64),
        _decode_indices(labels, "label", len(Label)).astype(np.uint8),
        _decode_counts(frequency, "frequency"),
        _decode_counts(stops, "stops"),
        Edges(
            _decode_indices(source, "source", len(names)),
            _decode_indices(
                action, "action", len(symbols) * (2 if method in TWO_SIDED_METHODS else 1)
            ),
            _decode_indices(target, "target", len(names)),
            _decode_counts(flow, "flow"),
        ),
    )
    is_sorted = all(a < b for a, b in pairwise(zip(source, action, strict=True)))
    _require_valid(is_sorted, "the edges are out of order, or a state has two with one action")
    outflow = model.stops + np.bincount(model.edges.source, model.edges.flow, len(model))
    _require_valid(
        np.allclose(outflow, model.frequency, rtol=1e-6),
        "a state's frequency is not the sum of its stops and its edges' flows",
    )
    return model
