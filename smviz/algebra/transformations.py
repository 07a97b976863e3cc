"""Composition of transformations, and a hash set of them with batch insertion."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from smviz.core.arrays import Ints, Longs
from smviz.core.cancelling import checkpoint

Rows = NDArray[Any]
"""Transformations by [row, state], as integers of any width."""


def compose_transformations(first: Rows, second: Rows) -> Rows:
    """Apply `first` and then `second`, row by row. `first` may cover a subset of the states."""
    return np.asarray(second.take(first + np.arange(len(second))[:, None] * second.shape[1]))


def compute_stable_power(rows: Rows) -> Rows:
    """Return a power of each of `rows` that maps every state onto a cycle. O(size × log states)."""
    for _ in range((rows.shape[1] - 1).bit_length()):
        rows = compose_transformations(rows, rows)
    return rows


def grow_array(array: NDArray[Any], row_count: int, size: int) -> NDArray[Any]:
    """Return an array of `size` rows that starts with the first `row_count` rows of `array`."""
    grown = np.empty((size, *array.shape[1:]), array.dtype)
    stride = 2**24 // max(array[:1].nbytes, 1) + 1  # page faults make the copy slow
    for index in range(0, row_count, stride):
        checkpoint()
        grown[index : min(index + stride, row_count)] = array[
            index : min(index + stride, row_count)
        ]
    return grown


class TransformationSet:
    """An open-addressing hash set with exact comparison. Rows are numbered in insertion order."""

    def __init__(self, state_count: int) -> None:
        self.dtype = np.min_scalar_type(state_count - 1)
        entries_per_word = 8 // self.dtype.itemsize
        self.width = -(-state_count // entries_per_word) * entries_per_word
        """The row length, padded to a whole number of 64-bit words."""
        half_word_count = self.width * self.dtype.itemsize // 4
        self._weights = np.random.default_rng(0).integers(
            2**64, size=half_word_count, dtype=np.uint64
        )
        self.rows: Rows = np.empty((0, self.width), self.dtype)
        self.row_count = 0
        self._slots: Ints = np.empty(0, np.int32)

    def reserve_capacity(self, size: int) -> None:
        """Allocate `size` rows. A batch needs capacity for its duplicates too."""
        self.rows = grow_array(self.rows, self.row_count, size)
        self._slots = np.full(2 << size.bit_length(), -1, np.int32)
        self._insert_rows(0, self.row_count)

    def add_rows(self, batch: Rows) -> tuple[Ints, Longs]:
        """Insert `batch`. Return each row's number, and the indices in `batch` of the new rows.

        O(size) expected.
        """
        start, end = self.row_count, self.row_count + len(batch)
        self.rows[start:end] = batch
        slots = self._insert_rows(start, end)
        new = np.flatnonzero(self._slots.take(slots) == np.arange(start, end))
        self.row_count += len(new)
        self._slots[slots.take(new)] = np.arange(start, self.row_count)
        self.rows[start : self.row_count] = batch.take(new, axis=0)
        return self._slots.take(slots), new

    def _insert_rows(self, start: int, end: int) -> Longs:
        """Hash the rows in `range(start, end)` and return their slots.

        Equal rows follow the same probe sequence, and the first one occupies the slot.
        """
        table, words = self._slots, self.rows.view(np.uint64)
        hashes = np.einsum("ij,j->i", self.rows[start:end].view(np.uint32), self._weights)
        hashes = (hashes ^ hashes >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
        slots: Longs = (hashes >> np.uint64(65 - len(table).bit_length())).view(np.int64)
        rows, index, stride = np.arange(start, end, dtype=np.int32), slots, 0
        while len(rows):
            vacant = np.flatnonzero(table.take(index) < 0)[::-1]
            table[index.take(vacant)] = rows.take(
                vacant
            )  # of repeated indices, the last is assigned
            occupants = table.take(index)
            occupied = np.flatnonzero(occupants != rows)
            rows, occupants = rows.take(occupied), occupants.take(occupied)
            differ = (words.take(rows, axis=0) != words.take(occupants, axis=0)).any(axis=1)
            stride += 1
            rows, index = rows[differ], (index.take(occupied[differ]) + stride) & (len(table) - 1)
            slots[rows - start] = index
        return slots
