"""Validation of the arguments of public functions."""

from numbers import Integral
from typing import Any

from smviz.core.errors import InputError


def make_type_error(parameter: str, expected: str, value: object, hint: str = "") -> TypeError:
    """Return a `TypeError` that names `parameter`, the `expected` type and that of `value`."""
    message = f"`{parameter}` must be {expected}, got {type(value).__name__}"
    return TypeError(f"{message}; {hint}" if hint else message)


def require_type(parameter: str, value: object, expected: type[Any], hint: str = "") -> None:
    """Raise `TypeError` unless `value` is an instance of `expected`."""
    if not isinstance(value, expected):
        raise make_type_error(parameter, f"of type {expected.__name__}", value, hint)


def is_integer(value: object) -> bool:
    """Return whether `value` is a Python or NumPy integer, and not a boolean."""
    return type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))


def require_index(parameter: str, value: Any, count: int) -> int:
    """Return `value` as an `int`, or raise unless it is an integer in `range(count)`."""
    if not is_integer(value):
        raise make_type_error(parameter, "an integer", value)
    if not 0 <= value < count:
        raise InputError(f"`{parameter}` must be >= 0 and < {count:,}, got {value}")
    return int(value)


def require_integer(parameter: str, value: Any, minimum: int, maximum: int | None = None) -> int:
    """Return `value` as an `int`, or raise unless it is an integer in [`minimum`, `maximum`]."""
    if not is_integer(value):
        raise make_type_error(parameter, "an integer", value)
    if value < minimum or (maximum is not None and value > maximum):
        upper_bound = "" if maximum is None else f" and <= {maximum:,}"
        raise InputError(f"`{parameter}` must be >= {minimum:,}{upper_bound}, got {value}")
    return int(value)
