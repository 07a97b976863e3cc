"""Times the real command's start, and its end in the middle of a job."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

# The real command, which prints a line when both graphs have been painted. With a file it then
# starts some jobs, and prints another line as it quits.
INSTRUMENTED_SCRIPT = """
import os, sys
from PySide6.QtCore import QTimer
from smviz.qt.canvas.figure_view import FigureView
from smviz.qt.canvas.map_view import MapView
painted_views = set()
def close_window(window):
    print(flush=True)
    window.close_without_saving()
def monitor_painting(view_class, has_content):
    paint = view_class.paintEvent
    def paint_and_report(view, event):
        paint(view, event)
        if view in painted_views or not has_content(view):
            return
        painted_views.add(view)
        if len(painted_views) == 2:
            window = view.window()
            print(flush=True)
            if not sys.argv[1:]:
                return os._exit(0)
            QTimer.singleShot(0, window.learn_page.go_to_end)
            QTimer.singleShot(0, window.search_page.start_search)
            QTimer.singleShot(1500, lambda: close_window(window))
    view_class.paintEvent = paint_and_report
monitor_painting(FigureView, lambda view: view.figure.diagram.nodes)
monitor_painting(MapView, lambda view: view.graph_map and view.is_sharp)
from smviz.cli.main import main
main(sys.argv[1:])
"""


def measure_launch(file: Path | None = None, cached: bool = False) -> tuple[float, float]:
    """Return the seconds from launch to the first picture, and from quitting to the last exit."""
    with TemporaryDirectory() as directory:
        environment = {"XDG_CONFIG_HOME": directory, "XDG_STATE_HOME": directory} | (
            {} if cached else {"XDG_CACHE_HOME": directory}
        )
        command = [sys.executable, "-c", INSTRUMENTED_SCRIPT, *([str(file)] if file else [])]
        start_time = perf_counter()
        with subprocess.Popen(
            command, env=os.environ | environment, stdout=subprocess.PIPE, start_new_session=True
        ) as child:
            assert child.stdout
            child.stdout.readline()
            paint_time = perf_counter()
            child.stdout.readline()
            quit_time = perf_counter()
        if child.returncode:
            raise subprocess.CalledProcessError(child.returncode, "smviz")
        while file and _is_group_alive(child.pid):
            if perf_counter() > quit_time + 5:
                os.killpg(child.pid, signal.SIGKILL)
                raise RuntimeError("a child process was still running 5 s after the window closed")
            sleep(0.01)
        return paint_time - start_time, perf_counter() - quit_time


def _is_group_alive(group: int) -> bool:
    try:
        os.killpg(group, 0)
    except ProcessLookupError:
        return False
    return True
