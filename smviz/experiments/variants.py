"""The variants of an experiment: the algorithms that it compares."""

import inspect
import json
import pickle
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple, get_args

from smviz.core.errors import InputError
from smviz.core.word_graph import Method
from smviz.experiments.defaults import EXPERIMENT_METHODS
from smviz.experiments.sources import compute_digest
from smviz.learning.blue_fringe.settings import ALGORITHMS, Settings, combine_settings
from smviz.learning.blue_fringe.user_heuristic import UserHeuristic

BLUE_FRINGE_METHODS: tuple[str, ...] = get_args(Method)
MAX_VARIANTS = 1000


class Variant(NamedTuple):
    """A method, with its settings if it is blue-fringe."""

    name: str
    """Unique among the variants of one method."""
    method: str
    settings: Settings | None = None

    @property
    def user_heuristic(self) -> UserHeuristic | None:
        heuristic = self.settings and self.settings.heuristic
        return heuristic if isinstance(heuristic, UserHeuristic) else None

    def compute_digest(self) -> str:
        record = self.settings and json.dumps(self.settings.to_record(), sort_keys=True)
        heuristic = self.user_heuristic
        code: list[object] = [heuristic and heuristic.source]
        if heuristic and heuristic.functions:
            code.append(pickle.dumps(heuristic))  # has the closures, or an importable name
            for _, function in heuristic.functions:
                with suppress(OSError, TypeError):
                    code.append(inspect.getsource(function))
        return compute_digest(self.method, record, *code)


def describe_settings(settings: Settings) -> str:
    """Return a short name for `settings`: a preset's title, or the fields that are not default."""
    for algorithm in ALGORITHMS.values():
        if settings == algorithm.settings:
            return algorithm.title
    parts = [
        str(settings.heuristic or ALGORITHMS["paper"].title),
        "" if settings.order == "paper" else f"{settings.order} order",
        settings.check if settings.check == "alergia" else "",
        f"alpha={settings.alergia.alpha:g}" if settings.alergia else "",
        settings.format_parameters(),
    ]
    return ", ".join(filter(None, parts))


def name_algorithm(algorithm: str) -> tuple[str, Settings]:
    """Return the title and the settings of the preset `algorithm`."""
    settings = combine_settings(None, algorithm=algorithm)
    return ALGORITHMS[algorithm].title, settings


def expand_parameters(variant: Variant, grid: Mapping[str, Sequence[object]]) -> list[Variant]:
    """Return a variant for each combination of the values in `grid` that `variant` declares."""
    if variant.settings is None:
        return [variant]
    names = [name for name in grid if name in variant.settings.get_parameters()]
    variants: list[Variant] = []
    for values in product(*(grid[name] for name in names)):
        if len(variants) == MAX_VARIANTS:
            raise InputError(f"the parameter values give over {MAX_VARIANTS:,} variants")
        assignment = dict(zip(names, values, strict=True))
        # A later assignment to a parameter replaces the earlier one in the name.
        parts = [part for part in variant.name.split(", ") if part.partition("=")[0] not in names]
        parts += [f"{name}={value}" for name, value in assignment.items()]
        settings = variant.settings.replace_parameters(assignment)
        variants.append(Variant(", ".join(parts), variant.method, settings))
    return variants


def build_variants(
    named_settings: Sequence[tuple[str, Settings]],
    methods: Iterable[str],
    grid: Mapping[str, Sequence[object]],
) -> list[Variant]:
    """Return the product of `methods`, `named_settings` and the parameter values in `grid`.

    A method other than blue-fringe has no settings, and gives one variant.
    """
    variants: list[Variant] = []
    for method in methods:
        if method not in EXPERIMENT_METHODS:
            choices = ", ".join(EXPERIMENT_METHODS)
            raise InputError(f"there is no method “{method}”; choose {choices}")
        if method in BLUE_FRINGE_METHODS:
            variants += [
                Variant(name, method, settings)
                for name, settings in named_settings or [name_algorithm("paper")]
            ]
        else:
            variants.append(Variant(method, method))
    all_settings = [variant.settings for variant in variants if variant.settings]
    if named_settings and not all_settings:
        raise InputError("heuristics and algorithms need the method interfix or prefix")
    declared = sorted({name for settings in all_settings for name in settings.get_parameters()})
    for name, values in grid.items():
        if name not in declared:
            choices = f"; choose {', '.join(declared)}" if declared else ""
            raise InputError(f"no algorithm of this experiment has a parameter “{name}”{choices}")
        if not values:
            raise InputError(f"the parameter “{name}” has no values")
    return [expanded for variant in variants for expanded in expand_parameters(variant, grid)]


def split_values(text: str) -> list[str]:
    """Return the values in `text`, which commas or spaces separate."""
    return text.replace(",", " ").split()
