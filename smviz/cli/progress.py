"""Progress reporting on standard error."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Self

import click

from smviz.core.word_graph import WordGraph
from smviz.learning.blue_fringe import compiler, kernel_choice
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.jit.compiler import is_writable_directory
from smviz.narration.minimum import describe_bounds

if TYPE_CHECKING:
    import rich.progress

    from smviz.learning.minimal import MinimalRun
    from smviz.learning.search import Search


class ProgressReporter:
    """Shows a progress bar on a terminal. Otherwise prints only compilations and SAT bounds."""

    def __init__(self, initial_text: str = "Building the graph") -> None:
        self._initial_text = initial_text
        self._bar = _create_bar() if sys.stderr.isatty() else None

    def __enter__(self) -> Self:
        if self._bar:
            self._bar.add_task(self._initial_text, total=None)
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def _update_bar(self, text: str, fraction: float | None = None) -> None:
        if self._bar:
            total = None if fraction is None else 1
            self._bar.update(
                self._bar.task_ids[0], description=text, completed=fraction, total=total
            )

    def on_graph_built(self, graph: WordGraph) -> None:
        self._update_bar(f"Preparing to merge {len(graph):,} states")
        if kernel_choice.KERNEL_POLICY.should_start_compiled(len(graph)):
            self._announce_learner_compilation()

    def _announce_learner_compilation(self) -> None:
        if not kernel_choice.is_kernel_available():
            self.announce_compilation("the learner", compiler.get_cache_directory())

    def announce_compilation(self, component: str, cache_directory: Path) -> None:
        text = f"Compiling {component}. This happens once, and can take half a minute."
        if not is_writable_directory(cache_directory):
            text = (
                f"Compiling {component}, which can take half a minute. This happens at every "
                f"start, because {cache_directory.parent} cannot be written to."
            )
        if self._bar:
            self._bar.console.print(text, markup=False)
        else:
            click.echo(text, err=True)

    def on_search_progress(self, search: "Search") -> None:
        best = f"{search.best.score:,.1f} nats with {len(search.best.automaton):,} states"
        self._update_bar(f"Move {search.moves_tried:,}: {best}", search.progress)

    def on_bounds_changed(self, run: "MinimalRun") -> None:
        text = describe_bounds(run.method, run.bounds)
        if self._bar:
            self._update_bar(text)
        elif not run.is_minimal:
            click.echo(f"{text}.", err=True)

    def on_merge_progress(self, learner: Learner) -> None:
        counts = f"{learner.red_count:,} red of {learner.states_left:,} states"
        self._update_bar(f"Step {learner.position:,}: {counts}", learner.progress)
        if learner.is_switch_due:
            self._announce_learner_compilation()


def _create_bar() -> "rich.progress.Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns = BarColumn(), TimeElapsedColumn(), "{task.description}"
    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
