"""The Markov chain that both annealers share: counters, a random generator and the acceptance rule.

A move is accepted by the Metropolis rule: its energy must be below `energy - temperature * ln(u)`
for a uniform u in (0, 1]. That limit is drawn before the move is evaluated, so that evaluation can
stop as soon as the limit is out of reach. A record is an accepted move whose description length is
the lowest so far.

Invariants:

- All randomness comes from `chain.random`, and work is counted instead of timed. So a run depends
  only on its seed and its limits.
- `chain.energy` is the energy of the last accepted move, or infinite before the first.
"""

import math
from typing import Any

import numpy as np

Array = Any
Record = Any

CHAIN_DTYPE = np.dtype(
    [
        ("random", "u8"),
        ("work", "i8"),  # estimated cost, in units of about a nanosecond
        ("work_limit", "i8"),
        ("moves", "i8"),
        ("move_limit", "i8"),
        ("accepted", "i8"),
        ("temperature", "f8"),
        ("energy", "f8"),  # the annealing objective; infinite until the start is evaluated
        ("record_threshold", "f8"),  # the lowest description length so far
        ("model", "f8"),  # the description length of the last proposal, in three parts
        ("words", "f8"),
        ("labels", "f8"),
    ]
)
_GAMMA, _MIX = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)
_HALF_WORD_BITS = np.uint64(32)


def create_record(dtype: np.dtype[np.void]) -> Record:
    """Return a zeroed record of `dtype` whose fields are attributes."""
    return np.zeros(1, dtype).view(np.recarray)[0]


def _draw_bits(chain: Record) -> int:
    """Return 32 random bits from `chain`: a Weyl sequence passed through a multiply-shift mixer."""
    chain.random += _GAMMA
    bits = (chain.random ^ (chain.random >> _HALF_WORD_BITS)) * _MIX
    return np.int64(((bits ^ (bits >> _HALF_WORD_BITS)) * _MIX) >> _HALF_WORD_BITS)  # type: ignore[return-value]


def draw_integer(chain: Record, bound: int) -> int:
    """Return a random integer in `range(bound)`, or 0 if `bound` is 0."""
    return (_draw_bits(chain) * bound) >> 32


def draw_boolean(chain: Record, probability: float) -> bool:
    """Return True with the given `probability`."""
    return _draw_bits(chain) < probability * 2.0**32


def has_budget(chain: Record) -> bool:
    """Return whether `chain` is below both its work limit and its move limit."""
    return bool(chain.work < chain.work_limit and chain.moves < chain.move_limit)


def draw_energy_limit(chain: Record) -> float:
    """Count one move of `chain`, and return the energy below which that move is accepted."""
    chain.moves += 1
    return float(chain.energy - chain.temperature * math.log((_draw_bits(chain) + 1) / 2.0**32))


def accept_move(chain: Record, energy: float) -> bool:
    """Make `energy` the current energy of `chain`, and return whether the move is a record."""
    chain.energy = energy
    chain.accepted += 1
    description_length = chain.model + chain.words + chain.labels
    if description_length >= chain.record_threshold - 1e-6:
        return False
    chain.record_threshold = description_length
    return True
