"""Times the maps in the real window: first picture, panning, zooming, stepping and memory.

DATA is a data directory with STAMINA 1 and PAutomaC 19. Run it under Xvfb or on a display.
"""

import gc
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from time import perf_counter

import click
from PySide6.QtCore import QEventLoop, QPointF, Qt, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks import markdown, process
from benchmarks.algebra import build_large_monoid_cases
from benchmarks.data import data_argument, get_instance
from benchmarks.stopwatch import Timing, compute_median_timing, run_event_loop, time_action
from benchmarks.window import WindowScript, open_scripted_window
from smviz.drawing.figure import Highlights
from smviz.drawing.sources import DisplayOptions
from smviz.qt.canvas.map_view import MapView
from smviz.viewmodels.run_map_builder import RunMapBuilder
from smviz.workspace.language_source import LanguageSource

FRAME_COUNT = 60  # in each gesture
FRAME_SECONDS = 1 / 60
STEP_COUNT = 40
Rows = Iterator[tuple[str, str]]


def format_milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.0f} ms"


class MapScript:
    def __init__(self, script: WindowScript) -> None:
        self.script, self.window, self.pane = script, script.window, script.pane
        self.stalls: dict[str, float] = {}
        """The longest stall of each measurement."""

    def record_timing(self, title: str, timing: Timing) -> tuple[str, str]:
        self.stalls[title] = timing.stall
        return title, format_milliseconds(timing.seconds)

    def is_sharp(self) -> bool:
        views = self.script.list_map_views()
        return bool(views) and all(view.graph_map and view.is_sharp for view in views)

    def is_step_shown(self) -> bool:
        return self.script.is_frame_shown() and self.is_sharp()

    def time_gesture(self, move: Callable[[], object]) -> tuple[list[float], Timing]:
        """Call `move` at 60 Hz. Return the time of each frame, and the time until it is sharp.

        A frame includes its painting and every event that the background renders cause.
        """
        frame_times = []
        for _ in range(FRAME_COUNT):
            start = perf_counter()
            move()
            QApplication.processEvents()
            frame_times.append(perf_counter() - start)
            stop = perf_counter()
            wait_until(start + FRAME_SECONDS)
        timing = time_action(lambda: None, self.is_sharp)
        return frame_times, Timing(perf_counter() - stop, timing.stall)

    def measure_navigation(self, subject: str, view: MapView) -> Rows:
        """Zoom from the whole map to its names in four gestures, and pan after each."""
        assert view.graph_map
        box = view.graph_map.get_node_box(view.graph_map.node_count // 2)
        assert box
        factor = view.get_zoom_limits()[1] ** (0.9 / (4 * FRAME_COUNT))
        anchor: QPointF = view.map_to_widget(box.centre)
        results: dict[str, list[tuple[list[float], Timing]]] = {"Zoom": [], "Pan": []}
        for _ in range(4):
            results["Zoom"].append(self.time_gesture(partial(view.scale_zoom, factor, anchor)))
            for offset in 7 + 2j, -7 - 2j:
                results["Pan"].append(self.time_gesture(partial(view.pan_by_pixels, offset)))
        for gesture, timings in results.items():
            frames = [seconds for frame_times, _ in timings for seconds in frame_times]
            late_share = sum(seconds > FRAME_SECONDS for seconds in frames) / len(frames)
            yield (
                f"{gesture}, {subject}",
                f"{len(frames) / sum(frames):,.0f} frames a second; {late_share:.1%} over 16.7 ms",
            )
            stall = max(*frames, *(timing.stall for _, timing in timings))
            slowest = Timing(max(timing.seconds for _, timing in timings), stall)
            yield self.record_timing(f"{gesture}, {subject}: sharp after, at worst", slowest)
        view.fit_figure()

    def measure_first_picture(self, file: Path) -> Rows:
        """Time a new pane's first map, from a graph that exists."""
        self.script.open_file(file)
        self.script.time_command(self.window.cancel_jobs)
        run = self.pane.run
        assert run
        self.pane.show_run(None)
        timing = time_action(partial(self.pane.show_run, run, False), self.is_step_shown)
        yield self.record_timing(f"First whole picture, {len(run.graph):,} states", timing)

    def measure_steps(self, subject: str, step: int) -> Rows:
        self.script.time_command(partial(self.script.learn_page.go_to_step, step))
        timings = [self.script.time_command("step", self.is_step_shown) for _ in range(STEP_COUNT)]
        title = f"A step on {subject}, with the map showing"
        yield self.record_timing(title, compute_median_timing(timings))
        yield f"{title}, at worst", format_milliseconds(max(t.seconds for t in timings))

    def measure_memory(self) -> Rows:
        """Count what two consecutive maps hold, since both exist during a step."""
        for pane in self.script.learn_page.panes:
            assert pane.run
            learner = pane.run.create_replay_learner().seek(10)
            gc.collect()
            tracemalloc.start()
            builder, maps = RunMapBuilder(learner.graph), []
            for step in 10, 11:
                highlights = Highlights(selected=0)
                maps.append(builder.build_map(learner.seek(step), highlights, DisplayOptions()))
            size = tracemalloc.get_traced_memory()[0] / len(learner.graph)
            tracemalloc.stop()
            yield f"Extra memory, {pane.method} map", f"{size:.0f} bytes a state"

    def measure_monoid(self) -> Rows:
        source = LanguageSource.from_language(build_large_monoid_cases()["All maps of 7 states"])
        self.script.time_command("page_monoid")

        def is_monoid_shown() -> bool:
            maps = [view.graph_map for view in self.script.list_map_views() if view.graph_map]
            return self.is_sharp() and maps[-1].node_count == 7**7

        inspect = partial(self.window.controller.inspect_language, source)
        timing = time_action(inspect, is_monoid_shown)
        yield self.record_timing("Enumerate and draw a monoid of 823,543 elements", timing)
        self.script.time_command(lambda: None)
        yield from self.measure_navigation("823,543 elements", self.script.list_map_views()[-1])

    def measure_maps(self, data: Path) -> Rows:
        yield from self.measure_first_picture(get_instance(data, "stamina", "1").train)
        yield from self.measure_steps("STAMINA 1", 6000)
        yield from self.measure_first_picture(get_instance(data, "pautomac", "19").train)
        yield from self.measure_steps("PAutomaC 19", 60)
        run_event_loop(0.3)
        yield from self.measure_navigation("2.6 million states", self.pane.map_view)
        yield from self.measure_memory()
        self.script.open_file(self.window.file_loader.bundled_requests[0].path)
        yield from self.measure_monoid()
        title = max(self.stalls, key=self.stalls.__getitem__)
        yield "Longest stall", f"{format_milliseconds(self.stalls[title])} ({title})"


def wait_until(deadline: float) -> None:
    """Run the event loop until `perf_counter` reaches `deadline`."""
    loop = QEventLoop()
    timer = QTimer(singleShot=True, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(loop.quit)
    timer.start(max(int(1000 * (deadline - perf_counter())), 0))
    loop.exec()


@click.command(help=__doc__)
@data_argument
@click.option("--size", type=(int, int), default=(1920, 1080), help="The window's size.")
def main(data: Path, size: tuple[int, int]) -> None:
    process.compile_kernel()
    rows = []
    with open_scripted_window() as script:
        script.window.resize(*size)
        for title, result in MapScript(script).measure_maps(data):
            rows.append({"Work": title, "Result": result})
            click.echo(f"{title}: {result}", err=True)
    click.echo(markdown.format_table(rows))


if __name__ == "__main__":
    main()
