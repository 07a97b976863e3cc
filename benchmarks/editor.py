"""Measures how soon the Monoid page follows an edit of a drawn automaton, in the real window."""

import time
from functools import partial
from tempfile import TemporaryDirectory

import click
from PySide6.QtWidgets import QApplication

from benchmarks import markdown
from benchmarks.stopwatch import Timing, compute_median_timing, run_event_loop, time_action
from smviz.algebra.monoid import syntactic_monoid
from smviz.algebra.regex import from_regex
from smviz.algebra.short_regex import to_regex
from smviz.qt.app import configure_application, set_settings_directory
from smviz.qt.commands import Command
from smviz.qt.monoid.monoid_views import MonoidTab
from smviz.qt.window import Window
from smviz.workspace.language_source import LanguageSource

EXPRESSIONS = "(ab)*", "Σ*abaΣ*", "(0|1(01*0)*1)*", "(a(a(a(ab)*b)*b)*b)*"
TABS = MonoidTab.CAYLEY, MonoidTab.EGG_BOX, MonoidTab.AUTOMATON, MonoidTab.CLASSES
EDIT_COUNT = 8


def is_idle(window: Window) -> bool:
    return not any(worker.is_busy for worker in window.controller.workers)


def measure_edits(window: Window, tab: MonoidTab) -> Timing:
    """Toggle a state's acceptance repeatedly, and time until every view has been redrawn."""
    page = window.monoid_page
    assert page.editor_host.panel
    page.monoid_views.tabs.setCurrentIndex(tab)
    page.editor_host.panel.canvas.select_items({1})
    toggle = page.editor_host.panel.canvas_actions.toggle_accepting.trigger
    timings = []
    for _ in range(EDIT_COUNT):
        run_event_loop(0.25)
        timings.append(time_action(toggle, partial(is_idle, window)))
    return compute_median_timing(timings)


def measure_expression(window: Window, text: str) -> list[str]:
    window.controller.edit_drawing(
        "Edit", LanguageSource.from_expression(text).build_editable_drawing()
    )
    time_action(lambda: None, partial(is_idle, window))
    element_count = len(syntactic_monoid(from_regex(text)))
    timings = [str(measure_edits(window, tab)) for tab in TABS]
    start_time = time.perf_counter()
    to_regex(from_regex(text))
    milliseconds = 1000 * (time.perf_counter() - start_time)
    return [f"`{text}`".replace("|", "\\|"), str(element_count), *timings, f"{milliseconds:.0f}"]


@click.command()
def main() -> None:
    """Print the median milliseconds from an edit to the redrawn views, and the longest stall."""
    app = QApplication([])
    configure_application(app)
    with TemporaryDirectory() as settings_directory:
        set_settings_directory(settings_directory)
        window = Window()
        window.show()
        time_action(lambda: None, partial(is_idle, window))
        window.commands[Command.DRAW_AUTOMATON].trigger()
        rows = [measure_expression(window, text) for text in EXPRESSIONS]
        window.close_without_saving()
    headers = ["Cayley graphs", "Egg-box", "Minimal DFA", "Classes", "To an expression"]
    headers = ["Edited automaton", "Elements", *headers]
    click.echo(markdown.format_table([dict(zip(headers, row, strict=True)) for row in rows]))


if __name__ == "__main__":
    main()
