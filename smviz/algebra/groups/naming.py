"""The name of a finite group, where its element orders or a direct decomposition prove one."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import numpy as np

from smviz.algebra.groups.permutation_group import PermutationGroup
from smviz.core.arrays import Bools

MAX_DECOMPOSED_ORDER = 2000
MAX_NORMAL_SUBGROUPS = 200
"""Direct factors are searched for among this many normal subgroups."""

_NAMED_HISTOGRAMS = {
    "C5 : C4": {1: 1, 2: 5, 4: 10, 5: 4},
    "C7 : C3": {1: 1, 3: 14, 7: 6},
    "SL(2,3)": {1: 1, 2: 1, 3: 8, 4: 6, 6: 8},
    "PSL(2,7)": {1: 1, 2: 21, 3: 56, 4: 42, 7: 48},
}
"""The element counts by order of groups that share them with no other group."""


def _list_prime_factors(number: int) -> list[int]:
    primes: list[int] = []
    for divisor in range(2, number + 1):
        if number % divisor == 0 and all(divisor % prime for prime in primes):
            primes.append(divisor)
    return primes


def _format_abelian_product(groups: Sequence[PermutationGroup]) -> str:
    """Return the direct product of the abelian `groups` by its invariant factors."""
    prime_powers: list[list[int]] = []
    for prime in _list_prime_factors(math.prod(map(len, groups))):
        # The solutions of x^(p^k) = 1 grow by a factor p for each cyclic factor of order >= p^k.
        powers: list[int] = []
        modulus, solution_count = 1, 1
        while True:
            modulus *= prime
            new_count = math.prod(int((modulus % g.element_orders == 0).sum()) for g in groups)
            factor_count = round(math.log(new_count // solution_count, prime))
            if not factor_count:
                break
            powers[:factor_count], solution_count = [modulus] * factor_count, new_count
        prime_powers.append(powers)
    orders = map(math.prod, zip_longest(*prime_powers, fillvalue=1))
    return " x ".join(f"C{order}" for order in orders) or "1"


def _iter_partitions(total: int, max_part: int) -> Iterator[tuple[int, ...]]:
    if total == 0:
        yield ()
    for part in range(1, min(total, max_part) + 1):
        for rest in _iter_partitions(total - part, part):
            yield part, *rest


def _compute_symmetric_spectrum(degree: int, is_even: bool) -> set[int]:
    """Return the element orders of the symmetric group, or of the alternating one if `is_even`."""
    return {
        math.lcm(*cycle_type)
        for cycle_type in _iter_partitions(degree, degree)
        if not is_even or (degree - len(cycle_type)) % 2 == 0
    }


def _name_by_element_orders(group: PermutationGroup) -> str | None:
    """Return the name of the non-abelian `group` if its element orders determine it."""
    order, histogram = len(group), Counter(group.element_orders.tolist())
    # Order and spectrum determine the symmetric groups (Bi) and alternating groups (Shi and Bi).
    for degree in range(3, order.bit_length() + 2):
        for letter, index in ("S", 1), ("A", 2):
            if math.factorial(degree) == index * order and set(histogram) == (
                _compute_symmetric_spectrum(degree, index == 2)
            ):
                return f"{letter}{degree}"
    half = order // 2
    if order % 2 == 0 and histogram[half]:  # a cyclic subgroup of index 2
        if histogram[2] >= half:  # all other elements are involutions
            return f"D{half}"
        if histogram[2] == 1 and histogram[4] >= half:  # all other elements have order 4
            return f"Q{order}" if order.bit_count() == 1 else f"Dic{order // 4}"
    return next((name for name, counts in _NAMED_HISTOGRAMS.items() if counts == histogram), None)


def _list_normal_subgroups(group: PermutationGroup) -> list[Bools]:
    """Return at most `MAX_NORMAL_SUBGROUPS` normal subgroups, the smallest first."""
    closures = [group.compute_normal_closure([x]) for x in group.list_conjugacy_representatives()]
    subgroups = {members.tobytes(): members for members, _ in closures}
    principal_elements = [np.flatnonzero(members) for members in subgroups.values()]
    queue = list(subgroups.values())
    for members in queue:
        for elements in principal_elements:
            if len(subgroups) < MAX_NORMAL_SUBGROUPS and not members[elements].all():
                join = members.copy()
                while not (is_joined := join[elements]).all():  # add one coset at a time
                    coset = group.multiply_arrays(
                        members.nonzero()[0], elements[is_joined.argmin()]
                    )
                    join[coset] = True
                if subgroups.setdefault(join.tobytes(), join) is join:
                    queue.append(join)
    return sorted(queue, key=np.count_nonzero)


def _iter_decompositions(group: PermutationGroup) -> Iterator[list[PermutationGroup]]:
    """Yield pairs of proper subgroups whose direct product is `group`."""
    subgroups = np.array(_list_normal_subgroups(group))
    orders = subgroups.sum(axis=1)
    for first, order in zip(subgroups, orders, strict=True):
        is_complement = (orders * order == len(group)) & ((subgroups & first).sum(axis=1) == 1)
        if 1 < order < len(group) and is_complement.any():
            second = subgroups[is_complement.argmax()]
            yield [PermutationGroup(group.permutations[members]) for members in (first, second)]


def _list_direct_factors(group: PermutationGroup) -> list[PermutationGroup]:
    """Split `group` until each factor is abelian, has a name, or has no known decomposition."""
    if group.is_abelian or _name_by_element_orders(group) or len(group) > MAX_DECOMPOSED_ORDER:
        return [group]
    pair = next(_iter_decompositions(group), [])
    return [factor for part in pair for factor in _list_direct_factors(part)] or [group]


def find_group_name(group: PermutationGroup) -> str:
    """Return a name such as "C2 x S4", or else a description with the order and the solvability."""
    factors = sorted(_list_direct_factors(group), key=len)
    abelian_factors = [factor for factor in factors if factor.is_abelian]
    names = [_format_abelian_product(abelian_factors)] if abelian_factors else []
    for factor in factors:
        if not factor.is_abelian:
            if (name := _name_by_element_orders(factor)) is None:
                kind = "solvable" if group.is_solvable else "non-solvable"
                return f"non-abelian, {kind}, of order {len(group):,}"
            names.append(f"({name})" if ":" in name and len(factors) > 1 else name)
    return " x ".join(names)
