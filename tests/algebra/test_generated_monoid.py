import random

import pytest

from smviz.algebra.generated_monoid import from_transformations
from smviz.algebra.monoid import syntactic_monoid
from smviz.core.errors import InputError


def count_by_closure(generators):
    elements = [tuple(range(len(generators[0])))]
    for element in elements:
        for images in generators:
            composed = tuple(None if point is None else images[point] for point in element)
            if composed not in elements:
                elements.append(composed)
    return len(elements)


@pytest.mark.parametrize(
    "generators, size",
    [
        ({"a": [1, 2, 0], "b": [1, 0, 2], "c": [0, 0, 2]}, 27),
        ({"a": [1, 0, 2, 3, 4], "b": [0, 1, 3, 4, 2]}, 6),  # not transitive
        ({"a": [1, None], "b": [None, 0]}, 6),
        ({"a": [0]}, 1),
    ],
)
def test_known_monoids(generators, size):
    assert len(syntactic_monoid(from_transformations(generators))) == size


def test_no_element_is_lost_silently():
    rng, refusal_count = random.Random(5), 0
    for _ in range(60):
        points = range(rng.randint(1, 4))
        generators = {
            symbol: rng.choices([*points, *points, None], k=len(points)) for symbol in "ab"
        }
        try:
            monoid = syntactic_monoid(from_transformations(generators))
        except InputError:
            refusal_count += 1
        else:
            assert len(monoid) == count_by_closure(list(generators.values()))
    assert refusal_count < 10


def test_monoid_that_is_not_syntactic_needs_accepting_states():
    constants = {"a": [0, 0, 0], "b": [1, 1, 1], "c": [2, 2, 2]}
    with pytest.raises(InputError, match="generate 4 elements"):
        from_transformations(constants)
    automaton = from_transformations(constants, start=1, accepting=[0])
    assert [automaton.accepts(word) for word in ("", "ca", "ac")] == [False, True, False]


@pytest.mark.parametrize("generators", [{}, {"a": []}, {"a": [1]}, {"a": [0], "b": [0, 1]}])
def test_invalid_generators(generators):
    with pytest.raises(InputError, match="`generators"):
        from_transformations(generators)
