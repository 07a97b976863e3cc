"""The reach of the SAT methods: `python -m benchmarks.minimal [--peer COMMAND]...`."""

import random
import shlex
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click
import numpy as np

import smviz
from benchmarks.markdown import format_table
from benchmarks.process import ProcessResult, build_learn_command, run_command
from smviz.core.alphabet import Alphabet

ALPHABET = Alphabet(("0", "1"))
MONOID_CASES = [
    (range(11, 13), 100, 10, 10),
    (range(25, 26), 250, 12, 5),
    (range(25, 26), 500, 12, 5),
]
"""The target's element counts, the word count, the maximum word length and the target count."""
DFA_CASES = [(10, 200), (14, 300), (18, 500), (22, 800)]
"""The target's state count and the word count."""
DFA_MAX_LENGTH = 14


def iter_random_automata(state_counts: range) -> Iterator[smviz.Automaton]:
    """Yield minimised automata with uniform transitions, the same ones in every run."""
    generator = np.random.default_rng(0)
    for index in count():
        size = state_counts[index % len(state_counts)]
        table = generator.integers(0, size, (size, len(ALPHABET)))
        yield smviz.Automaton.from_table(ALPHABET, table, generator.random(size) < 0.5).minimize()


def has_monoid_size(automaton: smviz.Automaton, sizes: range) -> bool:
    try:
        return len(smviz.syntactic_monoid(automaton, sizes[-1])) in sizes
    except smviz.MonoidTooLargeError:
        return False


def draw_words(target: smviz.Automaton, word_count: int, max_length: int) -> smviz.Sample:
    """Draw distinct non-empty words, each with a uniform length. Not every peer reads λ."""
    generator, words = random.Random(0), set[str]()
    while len(words) < word_count:
        length = generator.randint(1, max_length)
        words.add("".join(generator.choices(ALPHABET.symbols, k=length)))
    accepted = {word for word in words if target.accepts(word)}
    return smviz.Sample.from_words(sorted(accepted), sorted(words - accepted))


def write_abbadingo(sample: smviz.Sample, path: Path) -> None:
    lines = [f"{len(sample)} {len(sample.alphabet)}"]
    for symbols, label, _ in map(sample.get_trace, range(len(sample))):
        lines.append(f"{int(label == smviz.Label.ACCEPTED)} {len(symbols)} {' '.join(symbols)}")
    path.write_text("\n".join(lines) + "\n", encoding="ascii")


def measure_monoids(timeout: float) -> Iterator[dict[str, str]]:
    for sizes, word_count, max_length, target_count in MONOID_CASES:
        automata = iter_random_automata(range(3, 7))
        targets = list(islice((a for a in automata if has_monoid_size(a, sizes)), target_count))
        runs = [
            smviz.find_minimal(draw_words(target, word_count, max_length), seconds=timeout)
            for target in targets
        ]
        seconds, minima = [run.seconds for run in runs], [run.lower_bound for run in runs]
        differences = map(smviz.shortest_difference, runs, targets)
        yield {
            "Target's elements": " or ".join(map(str, sizes)),
            "Words": str(word_count),
            "Proved": f"{sum(run.is_minimal for run in runs)} of {target_count}",
            "Minimum": f"{min(minima)} to {max(minima)}",
            "Target recovered": str(sum(word is None for word in differences)),
            "Median, s": f"{median(seconds):.2f}",
            "Slowest, s": f"{max(seconds):.2f}",
        }


def format_wall_time(result: ProcessResult) -> str:
    if result.error:
        raise click.ClickException(result.error)
    return f"{'> ' if result.timed_out else ''}{result.wall_seconds:.2f}"


def measure_dfas(peers: tuple[str, ...], timeout: float) -> Iterator[dict[str, str]]:
    """Time whole processes, including their start-up."""
    for state_count, word_count in DFA_CASES:
        automata = iter_random_automata(range(state_count, state_count + 5))
        target = next(automaton for automaton in automata if len(automaton) == state_count)
        with TemporaryDirectory() as input_directory:
            path = Path(input_directory, "sample.txt")
            write_abbadingo(draw_words(target, word_count, DFA_MAX_LENGTH), path)
            result = run_command(build_learn_command(path, "minimal-dfa"), timeout)
            row = {
                "Target's states": str(state_count),
                "Words": str(word_count),
                "Minimum": str(result.output.get("final_states", "unknown")),
                "smviz, s": format_wall_time(result),
            }
            for number, peer in enumerate(peers, 1):
                command = [part.replace("{file}", str(path)) for part in shlex.split(peer)]
                peer_result = run_command(command, timeout)
                ratio = peer_result.wall_seconds / result.wall_seconds
                row[f"Peer {number}, s"] = f"{format_wall_time(peer_result)} ({ratio:.1f}×)"
        yield row


@click.command(help=__doc__)
@click.option(
    "--peer",
    "peers",
    metavar="COMMAND",
    multiple=True,
    help="Another minimal-DFA tool. {file} stands for the sample, in the Abbadingo format.",
)
@click.option("--timeout", default=12.0, show_default=True, help="Seconds for each run.")
def main(peers: tuple[str, ...], timeout: float) -> None:
    click.echo(format_table(list(measure_monoids(timeout))))
    click.echo(format_table(list(measure_dfas(peers, timeout))))


if __name__ == "__main__":
    main()
