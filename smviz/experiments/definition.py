"""The definition of an experiment, and the runs that it consists of."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, product
from typing import NamedTuple

from smviz.algebra.generation_sparse import MAX_DRAWN_LENGTH, MAX_TEST_SIZE, check_distribution
from smviz.core.arguments import require_integer
from smviz.core.cancelling import iter_with_checkpoints
from smviz.core.errors import InputError, TooLargeError
from smviz.experiments.defaults import DEFAULT_SEED_COUNT, DEFAULT_TIMEOUT
from smviz.experiments.sources import (
    DrawOptions,
    ExperimentCase,
    ExperimentSource,
    TraceSource,
    compute_digest,
    rename_source,
)
from smviz.experiments.variants import Variant

MAX_RUNS = 100_000
MAX_TIMEOUT = 1_000_000


class CaseKey(NamedTuple):
    source_index: int
    train_size: int | None
    """None for all training traces of a `TraceSource`."""
    seed: int


class PlannedRun(NamedTuple):
    case: CaseKey
    variant_index: int
    key: str
    """A digest of the inputs, under which the outcome is stored."""


def _choose_unused_name(name: str, used_names: Collection[str]) -> str:
    candidates = (f"{name} ({number})" if number > 1 else name for number in count(1))
    return next(candidate for candidate in candidates if candidate not in used_names)


@dataclass(frozen=True)
class ExperimentDefinition:
    """Sources × training sizes × seeds × variants. It may be incomplete until `runs` is read."""

    sources: tuple[ExperimentSource, ...] = ()
    variants: tuple[Variant, ...] = ()
    train_sizes: tuple[int, ...] = ()
    seed_count: int = DEFAULT_SEED_COUNT
    draw_options: DrawOptions = DrawOptions()  # noqa: RUF009 (a tuple)
    timeout: float = DEFAULT_TIMEOUT
    """In seconds, for each run."""

    def __post_init__(self) -> None:
        sizes = {require_integer("train_sizes", size, 1, 1 << 30) for size in self.train_sizes}
        object.__setattr__(self, "train_sizes", tuple(sorted(sizes)))
        require_integer("seeds", self.seed_count, 1, MAX_RUNS)
        max_length, distribution, test_size = self.draw_options
        if max_length is not None:
            max_length = require_integer("max_length", max_length, 1, MAX_DRAWN_LENGTH)
        check_distribution(distribution)
        test_size = require_integer("test_size", test_size, 2, MAX_TEST_SIZE)
        object.__setattr__(self, "draw_options", DrawOptions(max_length, distribution, test_size))
        if not 0 < self.timeout <= MAX_TIMEOUT:
            raise InputError(f"`timeout` must be > 0 and <= {MAX_TIMEOUT:,}, got {self.timeout}")

    def add_sources(self, sources: Iterable[ExperimentSource]) -> "ExperimentDefinition":
        """Return a copy with `sources`, which get distinct names. A repeated one is skipped."""
        by_name = {source.name: source for source in self.sources}
        for source in sources:
            if source.name not in by_name or by_name[source.name].digest != source.digest:
                name = _choose_unused_name(source.name, by_name)
                by_name[name] = rename_source(source, name)
        return replace(self, sources=tuple(by_name.values()))

    def add_variants(self, variants: Iterable[Variant]) -> "ExperimentDefinition":
        """Return a copy with `variants`, which get distinct names. A repeated one is skipped."""
        combined = list(self.variants)
        for variant in variants:
            if variant not in combined:
                used_names = {other.name for other in combined if other.method == variant.method}
                name = _choose_unused_name(variant.name, used_names)
                combined.append(variant._replace(name=name))
        return replace(self, variants=tuple(combined))

    @cached_property
    def variant_labels(self) -> list[str]:
        """The name of each variant, with its graph if the experiment has several methods."""
        has_one_method = len({variant.method for variant in self.variants}) == 1
        return [
            name if has_one_method or settings is None else f"{name}, {method}"
            for name, method, settings in self.variants
        ]

    def has_fixed_samples(self, source: ExperimentSource) -> bool:
        """Return whether every seed gives the same training and test sample for `source`."""
        return isinstance(source, TraceSource) and bool(source.test) and not self.train_sizes

    def _count_seeds(self, source: ExperimentSource) -> int:
        has_search = any(variant.method == "search" for variant in self.variants)
        return 1 if self.has_fixed_samples(source) and not has_search else self.seed_count

    @property
    def run_count(self) -> int:
        seed_total = sum(map(self._count_seeds, self.sources))
        return seed_total * len(self.train_sizes or [None]) * len(self.variants)

    def _check_run_count(self) -> None:
        if self.run_count > MAX_RUNS:
            raise TooLargeError(f"{self.run_count:,} runs exceed the limit of {MAX_RUNS:,}")

    @cached_property
    def runs(self) -> list[PlannedRun]:
        """All runs, ordered by source, training size, seed and variant."""
        self._check_run_count()
        variant_keys = [(variant.name, variant.compute_digest()) for variant in self.variants]
        runs = []
        for source_index, source in enumerate(self.sources):
            options = None if isinstance(source, TraceSource) else tuple(self.draw_options)
            cases = product(self.train_sizes or [None], range(self._count_seeds(source)))
            for train_size, seed in iter_with_checkpoints(cases):
                case = CaseKey(source_index, train_size, seed)
                inputs = source.name, source.digest, options, train_size, seed
                runs += [
                    PlannedRun(case, index, f"run-{compute_digest((inputs, variant_key))}")
                    for index, variant_key in enumerate(variant_keys)
                ]
        return runs

    def check_runnable(self) -> None:
        """Raise `InputError` if a list is empty, a size cannot be drawn, or code is untrusted."""
        if not self.sources:
            raise InputError("an experiment needs at least one source of samples")
        if not self.variants:
            raise InputError("an experiment needs at least one algorithm")
        self._check_run_count()
        for source in self.sources:
            source.check_train_size(max(self.train_sizes, default=None), self.draw_options)
        for variant in self.variants:
            if variant.user_heuristic:
                variant.user_heuristic.require_loaded()

    def build_case(self, case: CaseKey) -> ExperimentCase:
        source = self.sources[case.source_index]
        return source.build_case(case.train_size, case.seed, self.draw_options)
