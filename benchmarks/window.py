"""Times each feature in the real window, on each trace file.

The first three files come with the expressions of `benchmarks.features`.
A cell has the milliseconds to the screen, and in brackets the longest stall meanwhile.
"""

import gc
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import click
from PySide6.QtWidgets import QApplication

from benchmarks import markdown, process
from benchmarks.features import EXPRESSIONS, HOMEWORK
from benchmarks.launch import measure_launch
from benchmarks.stopwatch import (
    Action,
    Timing,
    compute_median_timing,
    compute_worst_timing,
    record_checkpoint_gaps,
    run_event_loop,
    time_action,
)
from smviz.core.assets import get_asset_path
from smviz.qt.app import configure_application, set_settings_directory
from smviz.qt.canvas.canvas_view import CanvasView
from smviz.qt.canvas.map_view import MapView
from smviz.qt.dialogs.export_dialog import ExportDialog
from smviz.qt.monoid.generate_dialog import GenerateDialog
from smviz.qt.teaching.homework_dialogs import HomeworkDialog
from smviz.qt.window import Window

Rows = Iterator[tuple[str, Timing]]


class WindowScript:
    """Drives `window` through its commands, with the interfix graph as the active pane."""

    def __init__(self, window: Window, directory: Path) -> None:
        self.window = window
        self.output_directory = directory
        self.learn_page = window.learn_page
        self.pane = window.learn_page.interfix_pane

    def list_map_views(self) -> list[MapView]:
        return [
            view
            for view in self.window.stack.current_page.get_figure_views()
            if isinstance(view, MapView) and view.isVisible()
        ]

    def is_idle(self) -> bool:
        if any(worker.is_running for worker in self.window.controller.workers):
            return False
        return all(view.is_sharp for view in self.list_map_views())

    def is_frame_shown(self) -> bool:
        if self.window.file_loader.worker.is_busy or self.pane.worker.is_busy:
            return False
        is_rendered = not self.pane.map_view.isVisible() or self.pane.map_view.is_sharp
        return self.pane.frame is not None and is_rendered

    def time_command(self, action: Action | str, is_done: Action | None = None) -> Timing:
        if isinstance(action, str):
            action = self.window.commands.get_by_name(action).trigger
        return time_action(action, is_done or self.is_idle)

    def time_frames(self, view: CanvasView, move: Action) -> Timing:
        times = []
        for _ in range(30):
            start_time = perf_counter()
            move()
            view.repaint()
            times.append(perf_counter() - start_time)
        return Timing(median(times), max(times))

    def time_zoom(self, view: CanvasView) -> Timing:
        return self.time_frames(view, partial(view.scale_zoom, 1.005))

    def time_animation(self) -> Timing:
        """Time the frames of the next animated merge."""
        view = self.pane.view
        for _ in range(50):
            self.time_command("step")
            if view.figure_animation:
                break
        view.animation.pause()
        times = iter(range(0, view.animation.duration(), view.animation.duration() // 31))
        timing = self.time_frames(view, lambda: view.animation.setCurrentTime(next(times)))
        view.animation.resume()
        return timing

    def open_file(self, file: Path) -> Timing:
        if workspace := self.window.controller.workspace:
            workspace.saved_fingerprint = workspace.compute_fingerprint()
        self.time_command("page_learn", self.is_frame_shown)
        self.time_command(self.window.cancel_jobs)
        return self.time_command(partial(self.window.open_file, file), self.is_frame_shown)

    def time_cancellation(self, start: Action | str, delay: float = 0.3) -> Timing:
        """Run `start`, cancel it `delay` seconds later, and time until its threads stop."""
        self.time_command(start, lambda: True)
        run_event_loop(delay)
        return self.time_command("cancel")

    def measure_stepping(self, file: Path) -> Rows:
        yield "Open, to the first picture", self.open_file(file)
        yield (
            "Step while the run goes on",
            compute_median_timing(
                [self.time_command("step", self.is_frame_shown) for _ in range(5)]
            ),
        )
        yield "Run to the end", self.time_command("end")
        assert self.pane.run
        steps = len(self.pane.run.log)
        jump_steps = [steps * tenth // 10 for tenth in (9, 1, 7, 3, 8, 2, 6, 4, 5)]
        jumps = [
            self.time_command(partial(self.learn_page.go_to_step, step)) for step in jump_steps
        ]
        yield "Jump", compute_median_timing(jumps)
        yield "Jump, the slowest", compute_worst_timing(jumps)
        moves = [self.time_command("step") for _ in range(min(steps // 4, 30))]
        yield "Step", compute_median_timing(moves)
        yield "Step, the slowest", compute_worst_timing(moves)
        yield (
            "Step back",
            compute_median_timing([self.time_command("step_back") for _ in moves[:5]]),
        )
        yield "Next trial", compute_median_timing([self.time_command("trial") for _ in range(5)])
        yield (
            "Choose a trace",
            self.time_command(partial(self.learn_page.sample_panel.table.selectRow, 1)),
        )
        self.time_command("deselect")
        self.time_command("start")
        yield "Focus on the step", self.time_command("focus")
        yield (
            "Step in the focus",
            compute_median_timing([self.time_command("step") for _ in range(2)]),
        )
        yield "A frame of a merge", self.time_animation()
        run_event_loop(0.6)
        yield "A frame of zooming", self.time_zoom(self.pane.view)
        self.time_command("focus")
        self.time_command(partial(self.learn_page.go_to_step, steps // 2))

    def measure_exports(self) -> Rows:
        self.pane.current_view.setFocus()
        yield "Preview an export", self.time_command("export")
        dialog = self.window.findChild(ExportDialog)
        assert dialog
        for suffix in "svg", "png":
            path = self.output_directory / f"figure.{suffix}"
            yield f"Export {suffix.upper()}", self.time_command(partial(dialog.write_file, path))
        dialog.choice_box.setCurrentText(f"Slides: {self.pane.view.accessibleName()}")
        self.time_command(partial(dialog.steps_field.setText, "1-10"))
        yield (
            "Export ten PDF slides",
            self.time_command(partial(dialog.write_file, self.output_directory / "slides.pdf")),
        )
        self.time_command(dialog.reject)
        path = self.output_directory / "model.json"
        yield (
            "Save the monoid",
            self.time_command(partial(self.window.model_saver.write_file, "interfix", path)),
        )

    def measure_inspection(self) -> Rows:
        monoid = self.window.monoid_page
        yield (
            "Cayley graphs",
            self.time_command("page_monoid", lambda: monoid.monoid_views.left_pane.frame),
        )
        yield "Then the classes", self.time_command(lambda: None)
        yield (
            "A frame of zooming a Cayley graph",
            self.time_zoom(monoid.monoid_views.left_pane.view),
        )
        self.time_command("page_learn")

    def measure_debugger(self) -> Rows:
        window, debugger = self.window, self.learn_page.debugger
        assert self.pane.run
        yield "Timeline", self.time_command("debugger")
        debugger.expression_field.setText(f"({self.pane.run.graph.alphabet.symbols[0]})*")
        yield "Grade by a target", self.time_command(debugger.expression_field.returnPressed.emit)
        yield (
            "Step with the debugger",
            compute_median_timing([self.time_command("step") for _ in range(3)]),
        )
        yield "First wrong step", self.time_command("first_wrong")
        path = self.output_directory / "work.smviz"
        yield (
            "Save the workspace",
            self.time_command(partial(window.save_controller.write_file, path)),
        )
        yield "Reopen it", self.open_file(path)
        self.time_command("debugger")
        settings = self.pane.run.settings
        self.time_command(
            partial(window.file_loader.apply_settings, replace(settings, heuristic="future")),
            self.is_frame_shown,
        )
        divergence_timing = self.time_command(
            "page_compare", lambda: "diverge" in window.compare_page.headline.text()
        )
        yield "Compare two heuristics: where they diverge", divergence_timing
        cancel_timing = self.time_command(
            "cancel", lambda: not window.compare_page.worker.is_running
        )
        yield "Cancel the rest of the comparison", cancel_timing
        self.time_command(lambda: None)
        self.time_command("page_learn", self.is_frame_shown)
        self.time_command(
            partial(self.learn_page.go_to_step, int((self.pane.run.log["red"] >= 0).argmax()))
        )
        yield "Override a step", self.time_command("override_promote", self.is_frame_shown)
        load = partial(
            window.heuristic_watcher.load_file, get_asset_path("samples/heuristics/shallow.py")
        )
        yield "Load your own heuristic", self.time_command(load, self.is_frame_shown)

    def measure_relearning(self, file: Path) -> Rows:
        window, search_page = self.window, self.window.search_page
        self.open_file(file)
        self.time_command("page_search", self.is_frame_shown)
        yield (
            "Search, to its first move",
            self.time_command(search_page.start_search, lambda: search_page.history[1:]),
        )
        yield "Watch it for 2 s", run_event_loop(2)
        yield "Stop it", self.time_command("cancel", lambda: not search_page.worker.is_running)
        yield "Then its whole DFA", self.time_command(lambda: None)
        self.time_command("page_learn")
        assert window.controller.configuration
        sample = window.controller.configuration.sample
        self.learn_page.sample_panel.editor.word_field.setText(
            sample.alphabet.spell(sample.word(0))
        )
        yield (
            "Edit a word",
            self.time_command(
                partial(self.learn_page.sample_panel.editor.apply_label, None), self.is_frame_shown
            ),
        )
        self.time_command("page_evaluate", self.is_frame_shown)
        score_timing = self.time_command(
            window.evaluate_page.split_button.click, lambda: window.evaluate_page.results
        )
        yield "Hold out 20 %, score the DFA", score_timing
        self.time_command("cancel")
        self.open_file(window.file_loader.bundled_requests[0].path)
        yield "Cancel opening", self.time_cancellation(partial(window.open_file, file), 0.1)

    def measure_language(self, size: int) -> Rows:
        window, monoid = self.window, self.window.monoid_page
        self.time_command("page_monoid")
        monoid.expression_field.setText(EXPRESSIONS[size])
        yield (
            "Inspect the expression",
            self.time_command(monoid.expression_field.returnPressed.emit),
        )
        yield "Its egg-box", self.time_command(partial(monoid.monoid_views.tabs.setCurrentIndex, 1))
        yield "Its table", self.time_command(partial(monoid.monoid_views.tabs.setCurrentIndex, 2))
        monoid.expression_field.setText(HOMEWORK[-1])
        self.time_command(monoid.expression_field.returnPressed.emit)
        self.time_command("generate")
        generate_dialog = window.findChildren(GenerateDialog)[-1]
        generate_dialog.kind_box.setCurrentIndex(size)
        generate_dialog.directory_field.setText(str(self.output_directory / f"sets {size}"))
        yield (
            "Generate Small, Mid or Large sets",
            self.time_command(generate_dialog.generate_button.click),
        )
        self.time_command(generate_dialog.reject)
        monoid.expression_field.setText(HOMEWORK[size])
        self.time_command("homework")
        homework_dialog = window.findChildren(HomeworkDialog)[-1]
        homework_dialog.directory_field.setText(str(self.output_directory / f"sheets {size}"))
        yield "Ten worksheets", self.time_command(homework_dialog.write_button.click)
        self.time_command(homework_dialog.reject)

    def measure_features(self, file: Path, size: int) -> Rows:
        yield from self.measure_stepping(file)
        yield from self.measure_exports()
        yield from self.measure_inspection()
        yield from self.measure_debugger()
        yield from self.measure_relearning(file)
        if size < len(EXPRESSIONS):
            yield from self.measure_language(size)


@contextmanager
def open_scripted_window() -> Iterator[WindowScript]:
    configure_application(QApplication([]))
    with TemporaryDirectory() as directory:
        set_settings_directory(directory)
        window = Window()
        window.show()
        gc.freeze()
        try:
            yield WindowScript(window, Path(directory))
        finally:
            window.close_without_saving()


@click.command(help=__doc__)
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
def main(files: tuple[Path, ...]) -> None:
    process.compile_kernel()  # so that the timings include loading, but not compiling
    process.compile_kernel("search")
    click.echo(f"First launch: {median(measure_launch()[0] for _ in range(5)):.2f} s\n")
    table: dict[str, dict[str, str]] = defaultdict(dict)
    for file in files:
        titles = "Launch on the file", "Quit during jobs"
        for title, seconds in zip(titles, measure_launch(file, cached=True), strict=True):
            table[title][file.name] = f"{1000 * seconds:,.0f}"
    with open_scripted_window() as script:
        for size, file in enumerate(files):
            with record_checkpoint_gaps() as gaps:
                for title, timing in script.measure_features(file, size):
                    table[title][file.name] = str(timing)
                    click.echo(f"{file.name}: {title}: {timing}", err=True)
            longest_gap = f"{1000 * max(gaps):,.0f}"
            table["The longest wait for a checkpoint, in all these jobs"][file.name] = longest_gap
    blanks = dict.fromkeys((file.name for file in files), markdown.BLANK)
    click.echo(
        markdown.format_table([{"Milliseconds": t} | blanks | row for t, row in table.items()])
    )


if __name__ == "__main__":
    main()
