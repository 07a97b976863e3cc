"""The sources of an experiment, each of which gives a training and a test sample for each seed."""

import hashlib
import random
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.generation_automata import (
    check_random_size,
    compute_abbadingo_length,
    random_automaton,
)
from smviz.algebra.generation_sparse import (
    DEFAULT_TEST_SIZE,
    WordDistribution,
    check_draw,
    count_all_words,
    draw_sample,
    draw_test_sample,
)
from smviz.core.errors import InputError
from smviz.core.sample import Sample
from smviz.formats.testing_set import TestSet
from smviz.learning.evaluation import split

DEFAULT_MAX_LENGTH = 10


class DrawOptions(NamedTuple):
    """The parameters for drawing samples from a target."""

    max_length: int | None = None
    """None selects a length that suits the source and the sample size."""
    distribution: WordDistribution = "lengths"
    test_size: int = DEFAULT_TEST_SIZE


class ExperimentCase(NamedTuple):
    """The data that all variants share for one source, sample size and seed."""

    training: Sample
    test: TestSet
    target: Automaton | None


def compute_digest(*parts: object) -> str:
    """Return a digest of `parts`: arrays, and values whose `repr` is the same in every process."""
    digest = hashlib.sha256()
    for part in parts:
        data = part.tobytes() if isinstance(part, np.ndarray) else ascii(part).encode()
        digest.update(b"%d:%b" % (len(data), data))
    return digest.hexdigest()[:20]


def compute_sample_digest(sample: Sample) -> str:
    return compute_digest(sample.alphabet.symbols, sample.letters, sample.offsets, sample.labels)


def _compute_automaton_digest(automaton: Automaton) -> str:
    return compute_digest(automaton.alphabet.symbols, automaton.table, automaton.accepting)


@dataclass(frozen=True, eq=False)
class TraceSource:
    """Traces that each seed splits 80/20, unless they have a `test` set."""

    name: str
    sample: Sample
    test: TestSet | None = None
    target: Automaton | None = None
    """The language that grades the steps and decides exact recovery."""

    @cached_property
    def digest(self) -> str:
        test = self.test and (compute_sample_digest(self.test.sample), self.test.solution)
        target = self.target and _compute_automaton_digest(self.target)
        return compute_digest(compute_sample_digest(self.sample), target, *(test or ()))

    def check_train_size(self, train_size: int | None, options: DrawOptions) -> None:
        self.build_case(train_size, 0, options)

    def estimate_factor_count(self, train_size: int | None, options: DrawOptions) -> float:
        lengths = self.sample.lengths
        return float((lengths * (lengths + 1) / 2).mean() * (train_size or len(lengths)))

    def build_case(self, train_size: int | None, seed: int, options: DrawOptions) -> ExperimentCase:
        training, test = self.sample, self.test
        if test is None:
            training, held_out = split(training, seed)
            test = TestSet.from_held_out(held_out, seed)
        if train_size is not None:
            if train_size > len(training):
                cause = f"there are {len(training):,} training traces, so not {train_size:,}"
                raise InputError(cause, self.name)
            training = _select_random_traces(training, train_size, seed)
        return ExperimentCase(training, test, self.target)


def _select_random_traces(sample: Sample, count: int, seed: int) -> Sample:
    """Return `count` traces of `sample`, whatever their order in it."""
    draw_float = random.Random(f"{count} {seed}").random
    shuffled = np.argsort([draw_float() for _ in range(len(sample))], kind="stable")
    mask = np.zeros(len(sample), np.bool_)
    mask[np.lexsort((sample.labels, sample.word_ids))[shuffled[:count]]] = True
    return sample.select_traces(mask)


class _DrawnSource:
    """A source whose samples are drawn from a target."""

    name: str

    def get_target(self, seed: int) -> Automaton:
        raise NotImplementedError

    def _get_default_length(self) -> int:
        return DEFAULT_MAX_LENGTH

    def _choose_max_length(self, train_size: int, options: DrawOptions) -> int:
        """Return the given length, or else the default, raised until half the words are unseen."""
        if options.max_length is not None:
            return options.max_length
        max_length, symbol_count = self._get_default_length(), len(self.get_target(0).alphabet)
        if symbol_count < 2:
            return max(max_length, 2 * train_size)
        while count_all_words(symbol_count, max_length) < 2 * train_size:
            max_length += 1
        return max_length

    def check_train_size(self, train_size: int | None, options: DrawOptions) -> None:
        if train_size is None:
            raise InputError("drawing samples needs at least one training size", self.name)
        max_length = self._choose_max_length(train_size, options)
        try:
            check_draw(len(self.get_target(0).alphabet), train_size, max_length)
        except InputError as error:
            raise type(error)(error.cause, self.name) from None

    def estimate_factor_count(self, train_size: int | None, options: DrawOptions) -> float:
        assert train_size
        return train_size * self._choose_max_length(train_size, options) ** 2 / 4

    def build_case(self, train_size: int | None, seed: int, options: DrawOptions) -> ExperimentCase:
        assert train_size
        target, max_length = self.get_target(seed), self._choose_max_length(train_size, options)
        training = draw_sample(target, train_size, max_length, seed, options.distribution)
        test = draw_test_sample(target, training, options.test_size, seed)
        test_set = TestSet(test, "target", f"drawn from {self.name} with seed {seed}")
        return ExperimentCase(training, test_set, target)


@dataclass(frozen=True, eq=False)
class TargetSource(_DrawnSource):
    """A language from which each seed draws a sample."""

    name: str
    target: Automaton

    @cached_property
    def digest(self) -> str:
        return _compute_automaton_digest(self.target)

    def get_target(self, seed: int) -> Automaton:
        return self.target


@dataclass(frozen=True)
class RandomAutomata(_DrawnSource):
    """A source for `experiment` that draws a new `random_automaton` as the target of each seed.

    Parameters
    ----------
    state_count, symbol_count
        As for `random_automaton`.
    name
        The name in the results. By default it states both counts.

    Raises
    ------
    InputError
        If a count is out of range.
    """

    state_count: int
    symbol_count: int = 2
    name: str = ""

    def __post_init__(self) -> None:
        check_random_size(self.state_count, self.symbol_count)
        name = self.name or f"random, {self.state_count} states, {self.symbol_count} letters"
        object.__setattr__(self, "name", name)

    @cached_property
    def digest(self) -> str:
        return compute_digest(int(self.state_count), int(self.symbol_count))

    @cached_property
    def _first_target(self) -> Automaton:
        return random_automaton(self.state_count, self.symbol_count)

    def get_target(self, seed: int) -> Automaton:
        if seed == 0:
            return self._first_target
        return random_automaton(self.state_count, self.symbol_count, seed)

    def _get_default_length(self) -> int:
        return compute_abbadingo_length(self.state_count)


ExperimentSource = TraceSource | TargetSource | RandomAutomata


def rename_source(source: ExperimentSource, name: str) -> ExperimentSource:
    return source if name == source.name else replace(source, name=name)
