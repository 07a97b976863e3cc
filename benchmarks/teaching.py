"""Times the whole `smviz homework` command: python -m benchmarks.teaching"""

import subprocess
import sys
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.features import HOMEWORK

TARGET_SECONDS = 2.0
REPEAT_COUNT = 5


def time_homework(expression: str, seed: int) -> float:
    with TemporaryDirectory() as output_directory:
        options = "--regex", expression, "--seed", str(seed), "-o", output_directory
        start_time = perf_counter()
        command = sys.executable, "-m", "smviz", "homework", *options
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return perf_counter() - start_time


def main() -> None:
    print(f"| Ten worksheets, {REPEAT_COUNT} seeds | Median s | Maximum s | Target s |")
    print("|---|--:|--:|--:|")
    for expression in HOMEWORK:
        seconds = [time_homework(expression, seed) for seed in range(REPEAT_COUNT)]
        name = expression.replace("|", r"\|")
        print(f"| `{name}` | {median(seconds):.2f} | {max(seconds):.2f} | {TARGET_SECONDS:g} |")


if __name__ == "__main__":
    main()
