"""The numeric parameters of an algorithm, and their declaration in a hook's signature."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any

from smviz.core.errors import InputError

Hook = Callable[..., Any]
_BOOLEAN_TEXTS = {"true": True, "yes": True, "false": False, "no": False}


@dataclass(frozen=True)
class Parameter:
    """The declaration of a heuristic's parameter, for use as the default of a hook's argument.

    Parameters
    ----------
    default
        A bool, an int or a float. Every value is converted to this type.
    description
        The tooltip in the window.
    minimum, maximum
        The inclusive range of the values.

    Raises
    ------
    TypeError
        If `default` has another type.
    InputError
        If `default` is out of range.
    """

    default: float
    description: str = ""
    minimum: float = -math.inf
    maximum: float = math.inf

    def __post_init__(self) -> None:
        if type(self.default) not in (bool, int, float):
            kind = type(self.default).__name__
            raise TypeError(f"`default` must be a bool, an int or a float, not {kind}")
        self.convert_value("default", self.default)

    def convert_value(self, name: str, value: object) -> float:
        """Return `value`, a number or its text, in the type of `default`. Errors name `name`."""
        number = math.nan
        with suppress(ValueError, OverflowError):
            if isinstance(value, str):
                number = float(_BOOLEAN_TEXTS.get(value.strip().lower(), value))
            elif isinstance(value, Real):
                number = float(value)
        kind = type(self.default)
        is_representable = number == self.default or (
            math.isfinite(number) and kind(number) == number
        )
        if not (is_representable and self.minimum <= number <= self.maximum):
            raise InputError(f"{name} must be {self.describe_range()}, not “{value}”")
        return kind(number)

    def describe_range(self) -> str:
        if isinstance(self.default, bool):
            return "true or false"
        kind = "an integer" if isinstance(self.default, int) else "a number"
        limits = [
            f"{relation} {limit:g}"
            for relation, limit in (("at least", self.minimum), ("at most", self.maximum))
            if math.isfinite(limit)
        ]
        return f"{kind} of {' and '.join(limits)}" if limits else kind


def format_value(value: float) -> str:
    """Return text from which `Parameter.convert_value` restores `value` exactly."""
    return str(value).lower().removesuffix(".0")


def find_parameters(hooks: Iterable[Hook]) -> dict[str, Parameter]:
    """Return the parameters that `hooks` declare: their arguments with a numeric default.

    Arguments with one name are one parameter. If their defaults are different plain numbers, each
    keeps its own, and none is a parameter.

    Raises
    ------
    InputError
        If a `Parameter` conflicts with another declaration of its name.
    """
    declarations: dict[str, list[Any]] = {}
    for hook in hooks:
        for name, default in find_numeric_defaults(hook).items():
            declarations.setdefault(name, []).append(default)
    parameters = {}
    for name, defaults in declarations.items():
        distinct = {d if isinstance(d, Parameter) else Parameter(d) for d in defaults}
        if len(distinct) == 1:
            parameters[name] = distinct.pop()
        elif any(isinstance(default, Parameter) for default in defaults):
            raise InputError(f"the hooks declare the parameter `{name}` differently")
    return parameters


def find_numeric_defaults(hook: Hook) -> dict[str, "float | Parameter"]:
    """Return the default of each keyword argument of `hook` that is a number or a `Parameter`."""
    return {
        argument.name: argument.default
        for argument in list_arguments(hook)[1:]
        if argument.kind != argument.POSITIONAL_ONLY
        and type(argument.default) in (bool, int, float, Parameter)
        and argument.default == argument.default  # excludes NaN
    }


def list_arguments(hook: Hook) -> list[inspect.Parameter]:
    """Return the arguments of `hook`, or none for a built-in function without a signature."""
    try:
        return list(inspect.signature(hook).parameters.values())
    except ValueError:
        return []


def convert_values(
    values: Mapping[str, object], parameters: Mapping[str, Parameter]
) -> dict[str, float]:
    """Return `values` converted by their `parameters`, or raise `InputError`."""
    for name in values:
        if name not in parameters:
            choices = f"choose {', '.join(parameters)}" if parameters else "it has none"
            raise InputError(f"the algorithm has no parameter “{name}”; {choices}")
    return {name: parameters[name].convert_value(name, value) for name, value in values.items()}
