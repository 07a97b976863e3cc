"""Test traces for scoring a model, optionally with their true probabilities."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from smviz.algebra.automaton import Automaton
from smviz.algebra.generation_sparse import draw_test_sample
from smviz.core.arrays import Floats
from smviz.core.sample import Label, Sample
from smviz.core.sentence import format_count
from smviz.formats.import_options import ImportOptions
from smviz.formats.pautomac import read_solution
from smviz.formats.traces import import_sample
from smviz.learning.evaluation import check_solution


@dataclass(frozen=True, eq=False)
class TestSet:
    sample: Sample
    name: str
    origin: str
    solution: Floats | None = None

    @classmethod
    def from_file(
        cls, path: str | os.PathLike[str], options: ImportOptions | None = None
    ) -> "TestSet":
        file = Path(path)
        sample = import_sample(path, options or ImportOptions())
        return cls(sample, file.stem.rpartition("_Test")[2], f"from {file.name}")

    @classmethod
    def from_held_out(cls, sample: Sample, seed: int) -> "TestSet":
        return cls(sample, "held out", f"held out with seed {seed}")

    @classmethod
    def from_target(
        cls, target: Automaton, target_name: str, training: Sample, seed: int = 0
    ) -> "TestSet":
        """Draw test words from `target` that are not in `training`."""
        sample = replace(draw_test_sample(target, training, seed=seed), source=target_name)
        return cls(sample, "target", f"drawn from {target_name} with seed {seed}")

    def load_solution(self, path: str | os.PathLike[str]) -> "TestSet":
        check_solution(self.sample, solution := read_solution(path), os.fspath(path))
        return replace(self, solution=solution)

    @property
    def description(self) -> str:
        reference = "the solution file" if self.solution is not None else "their own frequencies"
        summary = f"{format_count(len(self.sample), 'test trace')} {self.origin}."
        if self.solution is not None or not self.sample.count_label(Label.REJECTED):
            summary += f" Perplexity is against {reference}."
        return " ".join([summary, *self.sample.notices])
