"""Loading of training samples and their test sets, for the command line and the window."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from smviz.core.errors import InputError
from smviz.core.sample import ContradictionPolicy, Sample
from smviz.formats.import_options import ImportOptions
from smviz.formats.testing_set import TestSet
from smviz.formats.traces import import_sample


class LoadedTestSets(NamedTuple):
    test_sets: tuple[TestSet, ...]
    errors: tuple[InputError, ...]
    """One error for each file that could not be read."""


def load_training_sample(
    path: str | os.PathLike[str],
    options: ImportOptions,
    contradiction_policy: ContradictionPolicy | None = None,
) -> Sample:
    """Read a consistent sample from `path`, applying `contradiction_policy` if it is given.

    Raise `InputError` if the file is invalid, contradictions remain or the policy leaves no trace.
    """
    sample = import_sample(path, options)
    if contradiction_policy:
        sample = sample.resolve_contradictions(contradiction_policy)
        if len(sample) == 0:
            raise InputError("no trace is left without the contradictory ones", os.fspath(path))
    sample.require_consistent()
    return sample


def load_test_sets(
    paths: Iterable[str | os.PathLike[str]], training_options: ImportOptions | None = None
) -> LoadedTestSets:
    """Read `paths` with `training_options`, except its `rejected` file, and collect the errors."""
    options = replace(training_options or ImportOptions(), rejected=None)
    test_sets, errors = [], []
    for path in paths:
        try:
            test_sets.append(TestSet.from_file(path, options))
        except InputError as error:
            errors.append(error)
    return LoadedTestSets(tuple(test_sets), tuple(errors))
