"""A sample, a run on each of its graphs, and optional test sets."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from smviz.core.alphabet import Word
from smviz.core.cancelling import iter_with_checkpoints
from smviz.core.construction import build_graph, check_size
from smviz.core.errors import InputError
from smviz.core.sample import Sample, Trace
from smviz.core.sentence import format_count
from smviz.core.word_graph import Method
from smviz.drawing.text import abbreviate_texts
from smviz.formats.import_options import ImportOptions
from smviz.formats.mlregtest import sibling_tests
from smviz.formats.testing_set import TestSet
from smviz.formats.training_data import load_test_sets
from smviz.formats.worksheet_settings import read_worksheet_settings
from smviz.learning.blue_fringe.log import Override
from smviz.learning.blue_fringe.settings import Settings
from smviz.learning.evaluation import split
from smviz.learning.kernel_loader import KernelLoader
from smviz.narration.results import describe_sibling_tests
from smviz.workspace.run import Run

METHODS: tuple[Method, ...] = ("prefix", "interfix")
MAX_WORKSHEET_TRACES = 1000
RESULT_NAMES: dict[Method, str] = {"prefix": "DFA", "interfix": "monoid"}


@dataclass(frozen=True)
class RunConfiguration:
    sample: Sample
    title: str
    description: str
    settings: Settings
    runs: dict[Method, Run]
    """The interfix run is absent if its graph was too large."""
    name: str
    """The display name, unique within the workspace."""
    origin: str = ""
    """A description of how `sample` was derived from the opened sample."""
    test_sets: tuple[TestSet, ...] = ()
    unsplit_sample: Sample | None = None
    """The sample together with its held-out part, if it has one."""

    @classmethod
    def from_sample(
        cls,
        sample: Sample,
        title: str,
        description: str,
        loader: KernelLoader,
        methods: tuple[Method, ...] = METHODS,
        progress: Callable[[float], None] | None = None,
    ) -> "RunConfiguration":
        sample.require_consistent()
        for method in methods:
            check_size(sample, method)
        runs = {
            method: Run(build_graph(sample, method, progress), Settings(), loader)
            for method in methods
        }
        return cls(sample, title, description, Settings(), runs, _format_name(runs, ""))

    @property
    def test_traces(self) -> Sample | None:
        return self.test_sets[0].sample if self.test_sets else None

    def replace_settings(self, settings: Settings) -> "RunConfiguration":
        """Return a copy with new runs that use `settings` on the same graphs."""
        runs = {
            method: Run(run.graph, settings, run.kernel_loader) for method, run in self.runs.items()
        }
        return replace(self, settings=settings, runs=runs, name=_format_name(runs, self.origin))

    def replace_sample(
        self, sample: Sample, origin: str, settings: Settings | None = None
    ) -> "RunConfiguration":
        """Return a copy with new graphs and runs for `sample`."""
        sample.require_consistent()
        settings = settings or self.settings
        runs = {
            method: Run(build_graph(sample, method), settings, run.kernel_loader)
            for method, run in self.runs.items()
        }
        changed = replace(self, sample=sample, settings=settings, runs=runs, origin=origin)
        return replace(changed, name=_format_name(runs, origin))

    def add_traces(self, traces: Sequence[Trace], template_run: Run) -> "RunConfiguration":
        """Return a copy with `traces` added, and the check and heuristic of `template_run`."""
        sample = self.renumber_lines(self.sample.with_traces(traces))
        settings = replace(
            self.settings,
            heuristic=template_run.settings.heuristic,
            check=template_run.settings.check,
        )
        return self._replace_training_sample(sample, format_count(len(sample), "trace"), settings)

    def renumber_lines(self, sample: Sample) -> Sample:
        """Return `sample` with line numbers that no held-out trace uses."""
        if (
            self.unsplit_sample is None
            or not (is_held_out := np.isin(sample.lines, self._held_out_sample.lines)).any()
        ):
            return sample
        after = max(sample.lines.max(), self.unsplit_sample.lines.max()) + np.cumsum(
            is_held_out, dtype=np.int32
        )
        return replace(sample, lines=np.where(is_held_out, after, sample.lines))

    @property
    def _held_out_sample(self) -> Sample:
        return self.test_sets[0].sample

    def _replace_training_sample(
        self, sample: Sample, origin: str, settings: Settings | None = None
    ) -> "RunConfiguration":
        """Return a copy that trains on `sample` and keeps the held-out traces."""
        if self.unsplit_sample is None:
            return self.replace_sample(sample, origin, settings)
        traces, held_out = (
            [*map(part.get_trace, iter_with_checkpoints(range(len(part))))]
            for part in (sample, self._held_out_sample)
        )
        known = {trace.symbols for trace in traces}
        traces += [trace for trace in held_out if trace.symbols not in known]
        unsplit = Sample.from_traces(sorted(traces, key=lambda trace: trace.line))
        unsplit = replace(unsplit, source=sample.source, format=sample.format)
        return replace(
            self.replace_sample(sample, f"80 %, {origin}", settings), unsplit_sample=unsplit
        )

    def apply_sample_edit(self, sample: Sample) -> "RunConfiguration":
        """Return a copy for `sample`. Small runs keep their step, or stay at their end."""
        edited = replace(self._replace_training_sample(sample, "edited"), description="")
        for method, run in edited.runs.items():
            if run.is_large:
                continue
            base = self.runs[method]
            step, max_step = base.annotations.current_step, len(run.graph) - 1
            is_at_end = base.is_complete and step == len(base.log) > 0
            run.annotations.current_step = max_step if is_at_end else min(step, max_step)
            if base.annotations.node_offsets:  # `Run.inherit_node_offsets` needs the log
                with suppress(InputError):  # a heuristic's error is reported at its step
                    run.extend_log(max_step)
        return edited

    @property
    def has_annotations(self) -> bool:
        """Whether a run has overrides or bookmarks, which cannot be recomputed."""
        return any(run.overrides or run.annotations.bookmarks for run in self.runs.values())

    def apply_shrunk_sample(self, sample: Sample, template_run: Run) -> "RunConfiguration":
        shrunk = self.replace_sample(sample, f"shrunk to {len(sample):,}", template_run.settings)
        return replace(shrunk, unsplit_sample=None)

    def create_branch(self, method: Method, override: Override) -> "RunConfiguration":
        run = self.runs[method].create_branch(override)
        words = [run.graph.spell(state or 0) for state in override[2:]]
        abbreviations = abbreviate_texts(words, 16)
        blue, red = (abbreviations[word] for word in words)
        change = f"{override.kind} {blue}"
        if override.red is not None:
            change += f" ~ {red}"
        name = f"{self.name}, {change} at {override.step:,}"
        return replace(self, runs=self.runs | {method: run}, name=name)

    def is_equivalent(self, other: "RunConfiguration") -> bool:
        """Return whether `other` has the same graphs, settings and overrides."""

        def get_inputs(configuration: RunConfiguration) -> list[object]:
            return [(run.graph, run.settings, run.overrides) for run in configuration.runs.values()]

        return get_inputs(self) == get_inputs(other)

    def split_sample(self, seed: int) -> "RunConfiguration":
        unsplit = self.unsplit_sample or self.sample
        train, test = split(unsplit, seed)
        held_out = TestSet.from_held_out(test, seed)
        return replace(
            self.replace_sample(train, f"80 %, seed {seed}"),
            test_sets=(held_out,),
            unsplit_sample=unsplit,
        )

    def load_test_set(self, path: Path, options: ImportOptions | None = None) -> "RunConfiguration":
        """Return a copy that is tested on `path`, with any held-out traces back in the sample."""
        learned = self.replace_sample(self.unsplit_sample, "") if self.unsplit_sample else self
        return replace(learned, test_sets=(TestSet.from_file(path, options),), unsplit_sample=None)

    def load_solution(self, path: Path, test: TestSet) -> "RunConfiguration":
        solved = test.load_solution(path)
        return replace(
            self, test_sets=tuple(solved if item is test else item for item in self.test_sets)
        )

    def load_sibling_tests(self) -> "RunConfiguration":
        """Return a copy with the test sets beside an MLRegTest file; errors become notes."""
        loaded = load_test_sets(sibling_tests(self.sample.source), None)
        tests = loaded.test_sets
        messages = [f"{error}." for error in loaded.errors]
        if tests:
            messages.append(describe_sibling_tests(test.name for test in tests))
        return replace(
            self,
            test_sets=tuple(tests),
            description=" ".join([self.description, *messages]).strip(),
        )

    def apply_worksheet_settings(self) -> tuple["RunConfiguration", Method | None]:
        """Return a copy with the settings that a worksheet file states, and its method."""
        worksheet: dict[str, Any] = {}
        if len(self.sample) < MAX_WORKSHEET_TRACES:
            with suppress(InputError):  # a pipe cannot be read twice
                worksheet = read_worksheet_settings(self.sample.source)
        if not worksheet:
            return self, None
        method = worksheet.pop("method", None)
        description = "The settings are those of this worksheet's rule."
        return replace(
            self.replace_settings(Settings(**worksheet)), description=description
        ), method

    def describe_word(self, word: Word) -> str:
        """Return a sentence that says whether `word` is a trace, a prefix or a factor."""
        name, trace = self.sample.alphabet.spell(word), self.sample.find_trace(word)
        if trace is not None:
            return f"{name} is the trace on line {self.sample.lines[trace]}."
        for method, run in self.runs.items():
            if run.graph.state(word) >= 0:
                return f"{name} is a {'prefix' if method == 'prefix' else 'factor'} of a trace."
        return f"{name} is not in the sample. It shows only where merges have made a path for it."

    def copy_current_steps(self, base: "RunConfiguration") -> None:
        for method, run in self.runs.items():
            run.annotations.current_step = base.runs[method].annotations.current_step


def _describe_alpha(runs: dict[Method, Run]) -> str:
    """Return Alergia's alpha, for each run where they differ, or "" for another check."""
    alphas = {
        method: run.settings.alergia.alpha for method, run in runs.items() if run.settings.alergia
    }
    values = [f"{alpha:g}" for alpha in set(alphas.values())]
    if len(values) > 1:
        values = [f"{alpha:g} ({RESULT_NAMES[method]})" for method, alpha in alphas.items()]
    return f"Alergia {' and '.join(values)}" if values else ""


def _describe_algorithm(settings: Settings) -> str:
    if settings.algorithm == "rpni":
        return "RPNI"
    if settings.algorithm == "alergia":
        return "rpni order"  # `_describe_alpha` adds the name
    order = "" if settings.order == "paper" else f", {settings.order} order"
    return f"{settings.heuristic}{order}"


def _format_name(runs: dict[Method, Run], origin: str) -> str:
    settings = list(runs.values())[-1].settings
    parts = [
        _describe_algorithm(settings),
        settings.format_parameters(),
        _describe_alpha(runs),
        origin,
    ]
    return ", ".join(filter(None, parts))
