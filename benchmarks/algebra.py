"""Measures all MLRegTest automata, identities, and large monoids against libsemigroups.

For a large monoid, both sides start from the generators and end with the counts of Green's classes.
libsemigroups runs Froidure-Pin, then Gabow's SCCs on both Cayley graphs. That gives it the R- and
L-classes; only smviz goes on to J and H.
"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import libsemigroups_pybind11 as peer
import numpy as np

from benchmarks import markdown
from benchmarks.data import data_argument
from benchmarks.markdown import format_number
from smviz.algebra.analysis import Analysis, analyse
from smviz.algebra.automaton import Automaton
from smviz.algebra.green import Green
from smviz.algebra.groups.regular_class import list_regular_classes
from smviz.algebra.identities import check_identity
from smviz.algebra.monoid import syntactic_monoid
from smviz.algebra.order import SyntacticOrder
from smviz.core.alphabet import Alphabet
from smviz.formats.languages import read_language

Sizes = tuple[int, int, int]
"""Elements, R-classes and L-classes."""
RANDOM_DFA_PARAMETERS = (10, 3, 5), (16, 2, 7), (24, 2, 1)
"""States, letters, and the first seed that gives 150,000 to a million elements."""
LARGEST_AUTOMATON = "64.64.Reg.0.0.9.att"
IDENTITIES = (
    "(x y)^w x = x (y x)^w",
    "(x y)^w x y (x y)^w = x (y x)^w y",
    "(x y x)^w x y <= x (y x x)^w y",
    "x y (x y x)^w x y x y x = x y x y x (x y x)^w y x",
)
"""These hold in every monoid, so every assignment is evaluated."""


def build_automaton(maps: list[list[int]], accepting: list[int]) -> Automaton:
    alphabet = Alphabet.from_symbols(map(str, range(len(maps))))
    final = np.isin(np.arange(len(maps[0])), accepting)
    return Automaton.from_table(alphabet, np.transpose(maps), final).minimize()


def build_symmetric_generators(n: int) -> list[list[int]]:
    return [[*range(1, n), 0], [1, 0, *range(2, n)]]


def build_collapsing_map(n: int, source: int, target: int) -> list[int]:
    return [target if state == source else state for state in range(n)]


def build_random_automaton(state_count: int, letter_count: int, seed: int) -> Automaton:
    maps = np.random.default_rng(seed).integers(state_count, size=(letter_count, state_count))
    return build_automaton(maps.tolist(), [*range(0, state_count, 2)])


def build_large_monoid_cases() -> dict[str, Automaton]:
    increasing_maps = [build_collapsing_map(11, state, state + 1) for state in range(10)]
    decreasing_maps = [build_collapsing_map(11, state + 1, state) for state in range(10)]
    return {
        "All maps of 7 states": build_automaton(
            [*build_symmetric_generators(7), build_collapsing_map(7, 1, 0)], [0]
        ),
        "All permutations of 9 states": build_automaton(build_symmetric_generators(9), [0]),
        "Order-preserving maps of 11 states": build_automaton(
            increasing_maps + decreasing_maps, [10]
        ),
        "Catalan monoid of 13 states": build_automaton(
            [build_collapsing_map(13, q, q + 1) for q in range(12)], [12]
        ),
        **{
            f"Random, {n} states, seed {seed}": build_random_automaton(n, k, seed)
            for n, k, seed in RANDOM_DFA_PARAMETERS
        },
    }


def compute_smviz_sizes(dfa: Automaton) -> Sizes:
    green = Green(syntactic_monoid(dfa))
    return len(green.monoid), green.counts.r, green.counts.l


def compute_peer_sizes(dfa: Automaton) -> Sizes:
    """Return the sizes by libsemigroups. The identity is counted separately, not as a generator."""
    semigroup = peer.FroidurePin([peer.Transf(images) for images in dfa.generator_table.T.tolist()])
    size, identity_count = semigroup.size(), int(not semigroup.contains_one())
    graphs = semigroup.right_cayley_graph(), semigroup.left_cayley_graph()
    r_count, l_count = (peer.Gabow(graph).number_of_components() for graph in graphs)
    return size + identity_count, r_count + identity_count, l_count + identity_count


def measure_best_time(
    run: Callable[[Automaton], Sizes], dfa: Automaton, repeats: int
) -> tuple[float, Sizes]:
    results = []
    for _ in range(repeats):
        start = time.perf_counter()
        sizes = run(dfa)
        results.append((time.perf_counter() - start, sizes))
    return min(results)


def compare_with_peer(title: str, dfa: Automaton, repeats: int) -> dict[str, str]:
    (seconds, sizes), (peer_seconds, peer_sizes) = (
        measure_best_time(compute_smviz_sizes, dfa, repeats),
        measure_best_time(compute_peer_sizes, dfa, repeats),
    )
    if sizes != peer_sizes:
        raise click.ClickException(f"{title}: smviz has {sizes}, libsemigroups {peer_sizes}")
    return {
        "Monoid": title,
        "Letters": format_number(len(dfa.alphabet)),
        "Elements": format_number(sizes[0]),
        "smviz (s)": format_number(seconds, 2),
        "libsemigroups (s)": format_number(peer_seconds, 2),
        "Ratio": format_number(seconds / peer_seconds, 2),
    }


def measure_mlregtest(data: Path) -> dict[str, str]:
    paths = sorted((data / "data" / "mlregtest" / "att").glob("*.att"))
    start = time.perf_counter()
    undecided = sum(
        answer.member is None
        for path in paths
        for answer in analyse(read_language(path)).all_answers.values()
    )
    return {
        "MLRegTest automata": format_number(len(paths)),
        "Undecided answers": format_number(undecided),
        "Read, enumerated, and 16 classes and 12 varieties decided (s)": format_number(
            time.perf_counter() - start, 1
        ),
    }


def measure_questions(data: Path) -> list[dict[str, str]]:
    """Time identities, the order and the groups on MLRegTest's largest monoid."""
    analysis = analyse(read_language(data / "data" / "mlregtest" / "att" / LARGEST_AUTOMATON))
    assert analysis.monoid
    questions: dict[str, Callable[[], object]] = {
        f"`{identity}` holds": partial(_test_identity, analysis, identity)
        for identity in IDENTITIES
    }
    questions["Edges of the syntactic order"] = lambda: len(SyntacticOrder(analysis).covers)
    questions["Rees matrices"] = lambda: len(
        [c.rees_matrix for c in list_regular_classes(analysis)]
    )
    rows = []
    for title, compute_answer in questions.items():
        start = time.perf_counter()
        answer = compute_answer()
        rows.append(
            {
                f"Question on {format_number(len(analysis.monoid))} elements": title,
                "Answer": str(answer),
                "Time (s)": format_number(time.perf_counter() - start, 2),
            }
        )
    return rows


def _test_identity(analysis: Analysis, identity: str) -> bool | None:
    return check_identity(analysis, identity).holds


@click.command(help=__doc__)
@data_argument
@click.option("--repeats", type=click.IntRange(1), default=3, help="The minimum time is reported.")
def main(data: Path, repeats: int) -> None:
    click.echo(markdown.format_table([measure_mlregtest(data)]))
    click.echo(markdown.format_table(measure_questions(data)))
    report_guard = peer.ReportGuard(False)
    click.echo(
        markdown.format_table(
            [compare_with_peer(*case, repeats) for case in build_large_monoid_cases().items()]
        )
    )
    del report_guard


if __name__ == "__main__":
    main()
