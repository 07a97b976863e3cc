"""The language whose syntactic monoid a set of transformations generates."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.drawn_automaton import DrawnAutomaton, DrawnState, DrawnTransition
from smviz.algebra.enumeration import Enumeration
from smviz.algebra.nfa import SubsetBudget, from_arcs
from smviz.core.arguments import make_type_error, require_index
from smviz.core.cancelling import checkpoint
from smviz.core.errors import InputError, TooLargeError

MAX_COMPARED_ELEMENTS = 20_000
"""The size up to which monoids are enumerated to check a choice of start and accepting states."""
_RANDOM_CHOICE_COUNT = 40
_MAX_SUBSET_STEPS = 200_000


def from_transformations(
    generators: Mapping[str, Sequence[int | None]],
    start: int | None = None,
    accepting: Iterable[int] | None = None,
) -> Automaton:
    """Return a DFA whose letters act as the given transformations.

    Parameters
    ----------
    generators
        For each symbol, the images of the points 0, 1, ..., n - 1. None is undefined.
    start
        The start state. With `accepting`, it defaults to 0.
    accepting
        The accepting states. By default they are chosen, with the start, so that the syntactic
        monoid is the whole monoid that `generators` generate. Otherwise it can be a quotient.

    Returns
    -------
    Automaton

    Raises
    ------
    InputError
        If the lists differ in length, an image is out of range, or no such choice is found.
    TypeError
        If an argument has another type.
    """
    if not isinstance(generators, Mapping):
        raise make_type_error("generators", "a mapping from symbols to images", generators)
    rows = {str(symbol): list(images) for symbol, images in generators.items()}
    lengths = sorted(set(map(len, rows.values())))
    if len(lengths) != 1 or lengths == [0]:
        raise InputError(f"`generators` must have lists of one positive length, got {lengths}")
    (degree,) = lengths
    transitions = frozenset(
        DrawnTransition(point, symbol, require_index(f"generators[{symbol!r}]", image, degree))
        for symbol, images in rows.items()
        for point, image in enumerate(images)
        if image is not None
    )
    states = tuple(DrawnState(str(point)) for point in range(degree))
    drawing = DrawnAutomaton(states, transitions).declare_symbols(rows)
    if start is not None or accepting is not None:
        drawing = drawing.update_states([require_index("start", start or 0, degree)], is_start=True)
    if accepting is None:
        return choose_language(drawing).automaton
    indices = {require_index("accepting", state, degree) for state in accepting}
    return drawing.update_states(indices, is_accepting=True).automaton


def count_generated_elements(drawing: DrawnAutomaton) -> int | None:
    """Return the size of the monoid of the partial maps in `drawing`, or None if it is large."""
    table = np.full((len(drawing.states), len(drawing.alphabet)), -1, np.int32)
    for source, symbol, target in drawing.transitions:
        assert symbol is not None
        table[source, drawing.alphabet.index[symbol]] = target
    return _count_elements(Automaton.from_table(drawing.alphabet, table, np.zeros(len(table))))


def _count_elements(automaton: Automaton) -> int | None:
    enumeration = Enumeration(automaton, MAX_COMPARED_ELEMENTS)
    try:
        enumeration.run()
    except TooLargeError:
        return None
    return len(enumeration)


def choose_language(drawing: DrawnAutomaton) -> DrawnAutomaton:
    """Mark accepting states, and start states if there are none, so that no element is lost.

    The syntactic monoid of the result is the monoid that the letters of `drawing` generate.
    Raise `InputError` if no such choice is found: some monoids are not syntactic.
    """
    if not replace(
        drawing, states=tuple(DrawnState(s.name) for s in drawing.states)
    ).is_deterministic:
        raise InputError("with ε or sets of images, the accepting states must be given")
    point_count = len(drawing.states)
    is_partial = len(drawing.transitions) < point_count * len(drawing.alphabet)
    arcs, symbols = drawing.list_transitions(), drawing.alphabet.symbols
    element_count = count_generated_elements(drawing)
    for starts, accepting in _iter_choices(drawing):
        checkpoint()
        try:
            budget = SubsetBudget(_MAX_SUBSET_STEPS)
            minimal = from_arcs(arcs, starts, accepting, symbols, budget).minimize()
        except TooLargeError:
            continue
        # If no point is lost, the two monoids are equal without being enumerated.
        if (len(starts) == 1 and len(minimal) == point_count + is_partial) or (
            element_count is not None and _count_elements(minimal) == element_count
        ):
            marked = drawing.update_states(starts, is_start=True)
            return marked.update_states(accepting, is_accepting=True)
    size = f"over {MAX_COMPARED_ELEMENTS:,}" if element_count is None else f"{element_count:,}"
    raise InputError(
        f"the transformations generate {size} elements, and no language was found with that "
        "syntactic monoid; give the accepting states to inspect a quotient of it"
    )


def _iter_choices(drawing: DrawnAutomaton) -> Iterator[tuple[list[int], list[int]]]:
    """Yield (start states, accepting states), the simplest first."""
    points, rng = range(len(drawing.states)), random.Random(0)
    roots = drawing.start_states or _find_roots(drawing)
    for point in sorted(points, key=lambda point: point not in roots)[:_RANDOM_CHOICE_COUNT]:
        yield roots, [point]
    for attempt in range(_RANDOM_CHOICE_COUNT):
        is_fixed = drawing.start_states or attempt % 2 == 0
        starts = roots if is_fixed else [p for p in points if p in roots or rng.random() < 0.5]
        yield starts, [point for point in points if rng.random() < 0.5]


def _find_roots(drawing: DrawnAutomaton) -> list[int]:
    """Return a smallest set of states from which all are reachable."""
    successors: list[list[int]] = [[] for _ in drawing.states]
    for source, target in drawing.edges:
        successors[source].append(target)
    roots: list[int] = []
    covered: set[int] = set()
    for state in range(len(drawing.states)):
        if state not in covered:
            reached, queue = {state}, [state]
            for source in queue:
                queue += (target for target in successors[source] if target not in reached)
                reached.update(successors[source])
            roots = [*(root for root in roots if root not in reached), state]
            covered |= reached
    return roots
