"""Opens, steps and closes trace files in the real window, and reports memory as it goes."""

import gc
from functools import partial
from itertools import cycle
from pathlib import Path
from time import monotonic

import click
from psutil import Process

from benchmarks.stopwatch import run_event_loop
from benchmarks.window import WindowScript, open_scripted_window


def exercise_file(script: WindowScript, file: Path) -> None:
    script.open_file(file)
    for command in *["step"] * 8, "trial", "pair", "step_back", "debugger", "end", "debugger":
        script.time_command(command)
    script.time_command(partial(script.learn_page.go_to_step, 2))
    script.time_command("page_monoid", lambda: script.window.monoid_page.language_source)


@click.command(help=__doc__)
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--minutes", default=60.0, show_default=True)
@click.option("--pause", default=2.0, show_default=True, help="Seconds between files.")
def main(files: tuple[Path, ...], minutes: float, pause: float) -> None:
    start_time = monotonic()
    with open_scripted_window() as script:
        for file_count, file in enumerate(cycle(files), 1):
            exercise_file(script, file)
            run_event_loop(pause)
            if file_count % len(files) == 0:
                script.open_file(files[0])
                elapsed, objects = (monotonic() - start_time) / 60, len(gc.get_objects())
                memory = Process().memory_info().rss / 1e6
                click.echo(
                    f"{elapsed:.1f} min, {file_count} files: {memory:.0f} MB, {objects} objects"
                )
                if elapsed > minutes:
                    return


if __name__ == "__main__":
    main()
