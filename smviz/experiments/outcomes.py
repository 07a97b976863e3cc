"""The outcome of one run, and the measures that can be read from it."""

import math
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, get_args

from smviz.core.errors import InputError

RunStatus = Literal["ok", "timeout", "failed"]


class RunOutcome(NamedTuple):
    """The measurements of one run. A value is None where it is undefined or was not reached."""

    status: RunStatus
    train_size: int | None = None
    test_size: int | None = None
    initial_states: int | None = None
    final_states: int | None = None
    balanced_accuracy: float | None = None
    accuracy: float | None = None
    harmonic_bcr: float | None = None
    perplexity: float | None = None
    is_exact: bool | None = None
    is_monoid: bool | None = None
    steps: int | None = None
    first_wrong_step: int | None = None
    learn_seconds: float | None = None
    timeout: float | None = None
    """The limit that a run with the status "timeout" exceeded, in seconds."""
    heuristic: str = ""
    """The heuristic in force, after defaults were resolved."""
    error: str = ""

    def needs_rerun(self, timeout: float) -> bool:
        """Return whether the run failed, or timed out under a shorter limit than `timeout`."""
        return self.status == "failed" or (self.timeout is not None and self.timeout < timeout)

    def to_cells(self) -> dict[str, str]:
        return {name: format_cell(value) for name, value in self._asdict().items()}

    @classmethod
    def from_cells(cls, cells: Mapping[str, str]) -> "RunOutcome":
        """Invert `to_cells`. Raise `ValueError`, `KeyError` or `TypeError` for other `cells`."""
        values: dict[str, Any] = {}
        for name, annotation in cls.__annotations__.items():
            if not isinstance(text := cells[name], str):
                raise TypeError(f"`{name}` must be a string")
            value_type = next(iter(get_args(annotation)), str)
            if value_type in (int, float, bool):
                parse = {"true": True, "false": False}.get if value_type is bool else value_type
                values[name] = parse(text) if text else None
            else:
                values[name] = text
        if values["status"] not in get_args(RunStatus):
            raise ValueError(f"unknown status {values['status']!r}")
        return cls(**values)


def format_cell(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return "" if value is None else str(value)


class Measure(NamedTuple):
    name: str
    """A field of `RunOutcome`."""
    title: str
    decimals: int
    is_higher_better: bool = True
    is_fraction: bool = False
    is_binary: bool = False

    def get_value(self, outcome: RunOutcome) -> float | None:
        value = getattr(outcome, self.name)
        return float(value) if value is not None and math.isfinite(value) else None

    def compute_difference(self, outcome: RunOutcome, baseline: RunOutcome) -> float | None:
        """Return the value of `outcome` minus that of `baseline`, or None if either has none.

        A graded run without a wrong step counts as first wrong just after the longer run's end.
        """
        values = [self.get_value(outcome), self.get_value(baseline)]
        if self.name == "first_wrong_step" and outcome.is_exact is not None:
            if outcome.steps is None or baseline.steps is None:
                return None
            values = [value or max(outcome.steps, baseline.steps) + 1 for value in values]
        first, second = values
        return None if first is None or second is None else round(first - second, 12)

    def format_value(self, value: float | None, sign: str = "-") -> str:
        return "–" if value is None else f"{value:{sign}z,.{self.decimals}f}"


MEASURES = {
    measure.name: measure
    for measure in (
        Measure("balanced_accuracy", "Balanced accuracy", 3, is_fraction=True),
        Measure("perplexity", "Perplexity", 2, is_higher_better=False),
        Measure("accuracy", "Accuracy", 3, is_fraction=True),
        Measure("harmonic_bcr", "Harmonic BCR", 3, is_fraction=True),
        Measure("is_exact", "Exact", 2, is_fraction=True, is_binary=True),
        Measure("final_states", "States", 1, is_higher_better=False),
        Measure("is_monoid", "Monoid", 2, is_fraction=True, is_binary=True),
        Measure("first_wrong_step", "First wrong", 1),
        Measure("learn_seconds", "Seconds", 4, is_higher_better=False),
    )
}
"""The default measure is the first that some run has."""


def get_measure(name: str) -> Measure:
    if name not in MEASURES:
        raise InputError(f"there is no measure “{name}”; choose {', '.join(MEASURES)}")
    return MEASURES[name]
