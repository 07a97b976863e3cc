"""The runs of `smviz learn` that Ctrl+C stops with the best model so far."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from smviz.cli.progress import ProgressReporter
from smviz.core.cancelling import cancelled_by
from smviz.core.sample import Sample
from smviz.learning.blue_fringe.learner import Learner
from smviz.learning.minimal import MinimalMethod, MinimalRun
from smviz.learning.model import DEFAULT_MINIMAL_SECONDS

if TYPE_CHECKING:
    from smviz.learning.search import Search


@contextmanager
def _record_interrupts() -> Iterator[list[int]]:
    """Append each SIGINT in this block to the yielded list, instead of raising."""
    received_signals: list[int] = []
    previous_handler = signal.signal(
        signal.SIGINT, lambda number, _: received_signals.append(number)
    )
    try:
        yield received_signals
    finally:
        signal.signal(signal.SIGINT, previous_handler)


def run_search(
    sample: Sample,
    seed: int,
    run_blue_fringe: Callable[[Sample], Learner] | None,
    moves: int | None,
    seconds: float | None,
) -> "Search":
    """Run the search. Once it has started, Ctrl+C stops it after the current batch."""
    from smviz.learning.search import Search, check_limits, is_cached
    from smviz.learning.search.compiler import get_cache_directory

    check_limits(sample)
    start = (
        run_blue_fringe(sample.resolve_contradictions("majority")).model()
        if run_blue_fringe
        else None
    )
    with ProgressReporter("Preparing the search") as progress:
        if not is_cached():
            progress.announce_compilation("the search", get_cache_directory())
        search = Search(sample, seed=seed, start=start, moves=moves, seconds=seconds)
        with _record_interrupts() as received_signals:
            while not (search.finished or received_signals):
                search.advance()
                progress.on_search_progress(search)
    return search


def run_minimal(sample: Sample, method: MinimalMethod, seconds: float | None) -> MinimalRun:
    """Run the SAT solver. Once it has started, Ctrl+C stops it at the next checkpoint."""
    with ProgressReporter("Computing the first bounds") as progress:
        run = MinimalRun(sample, method, seconds or DEFAULT_MINIMAL_SECONDS)
        with _record_interrupts() as received_signals:

            def check_interrupts() -> None:
                if received_signals:
                    raise KeyboardInterrupt

            with suppress(KeyboardInterrupt), cancelled_by(check_interrupts):
                run.run(progress.on_bounds_changed)
    return run
