"""Reading and validation of a command's input files before learning starts."""

from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from typing import TYPE_CHECKING

import click

from smviz.algebra.automaton import Automaton
from smviz.algebra.regex import from_regex
from smviz.algebra.regex_syntax import Syntax
from smviz.algebra.regex_tokens import parse_alphabet
from smviz.cli.import_flags import AUTOMATON_FIELDS, TRAINING_FIELDS, get_given_flags, reject_flags
from smviz.core.alphabet import Alphabet
from smviz.core.sample import ContradictionPolicy, Sample
from smviz.formats.import_options import ImportOptions
from smviz.formats.mlregtest import sibling_tests
from smviz.formats.testing_set import TestSet
from smviz.formats.traces import import_sample
from smviz.formats.training_data import load_test_sets, load_training_sample
from smviz.narration.results import describe_sibling_tests

if TYPE_CHECKING:
    from smviz.formats.languages import LanguageFile


class InputReader:
    """An input reader that prints each file's notices to stderr and stores them in `notices`."""

    def __init__(self, options: ImportOptions) -> None:
        self.options = options
        self.notices: list[str] = []

    def add_notices(self, source: str, notices: Iterable[str]) -> None:
        for notice in notices:
            self._add_notice(source, notice)

    def _report_notices(self, sample: Sample) -> Sample:
        self.add_notices(sample.source, sample.notices)
        return sample

    def _add_notice(self, source: str, notice: str) -> None:
        self.notices.append(f"{source}: {notice}")
        click.echo(f"Note: {self.notices[-1]}", err=True)

    def find_sibling_tests(self, path: str) -> tuple[str, ...]:
        """Return the paths of the test sets beside `path`, if it is an MLRegTest Train file."""
        if test_paths := sibling_tests(path):
            self._add_notice(path, describe_sibling_tests(test.name for test in test_paths))
        return tuple(map(str, test_paths))

    def read_traces(self, path: str) -> Sample:
        return self._report_notices(import_sample(path, self.options))

    def read_training_sample(
        self, path: str, contradiction_policy: ContradictionPolicy | None
    ) -> Sample:
        return self._report_notices(load_training_sample(path, self.options, contradiction_policy))

    def read_test_sets(self, tests: Sequence[str], solutions: Sequence[str]) -> list[TestSet]:
        if solutions and len(solutions) != len(tests):
            raise click.UsageError("give one --solution for each --test, or none")
        loaded = load_test_sets(tests, self.options)
        if loaded.errors:
            raise loaded.errors[0]
        test_sets = []
        for test, solution_path in zip_longest(loaded.test_sets, solutions):
            self._report_notices(test.sample)
            test_sets.append(test if solution_path is None else test.load_solution(solution_path))
        return test_sets

    def is_trace_file(self, path: str) -> bool:
        """Return whether to read `path` as traces. Any import option for traces forces that."""
        from smviz.formats.languages import is_language_file

        return bool(get_given_flags(self.options, TRAINING_FIELDS)) or not is_language_file(path)

    def read_language_file(self, path: str) -> "LanguageFile":
        from smviz.formats.languages import import_language

        language_file = import_language(path, ImportOptions(start_state=self.options.start_state))
        self.add_notices(path, language_file.notices)
        return language_file

    def load_language(
        self,
        path: str | None,
        regex: str | None,
        syntax: Syntax | None,
        alphabet: str | None = None,
    ) -> Automaton:
        """Return the language of `path`, or else of `regex`, with the symbols in `alphabet`."""
        if path is None:
            reject_flags(self.options, AUTOMATON_FIELDS, "an automaton file")
            return from_regex(regex or "", alphabet, syntax)
        automaton = self.read_language_file(path).automaton
        symbols = [*automaton.alphabet.symbols, *parse_alphabet(alphabet or "")]
        return automaton.extend_alphabet(Alphabet.from_symbols(symbols))

    def get_training_arguments(
        self, path: str, contradiction_policy: ContradictionPolicy | None
    ) -> list[str]:
        """Return the arguments with which `smviz learn` reads the same training sample."""
        flags = get_given_flags(self.options, TRAINING_FIELDS)
        if contradiction_policy:
            flags["--contradictions"] = contradiction_policy
        return [path, *chain.from_iterable(flags.items())]
