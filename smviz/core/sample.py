"""A sample: a multiset of words, each accepted, rejected or unlabelled."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import count
from typing import Literal, NamedTuple

import numpy as np

from smviz.core.alphabet import Alphabet, Word, WordLike
from smviz.core.arrays import Bools, Bytes, Ints, Longs
from smviz.core.cancelling import iter_with_checkpoints
from smviz.core.display import Displayable
from smviz.core.errors import ContradictionError, InputError
from smviz.core.sentence import format_count


class Label(IntEnum):
    """The label of a trace. The values are bit flags, so ACCEPTED | REJECTED is 3."""

    UNLABELLED = 0
    ACCEPTED = 1
    REJECTED = 2


class Trace(NamedTuple):
    """One word with its label.

    Attributes
    ----------
    symbols
        The symbols of the word.
    label
        Whether the word is accepted, rejected or unlabelled.
    line
        The 1-based line on which the trace starts in its file, or 0 if it has none.
    """

    symbols: Sequence[str]
    label: Label = Label.UNLABELLED
    line: int = 0


TraceTuple = tuple[Sequence[str], Label, int]
"""A `Trace`, or its fields in a plain tuple for speed."""
ContradictionPolicy = Literal["drop", "majority"]


@dataclass(frozen=True, eq=False)
class Sample(Displayable):
    """An immutable sequence of traces, in file order.

    Create one with `from_words` or `read_sample`.

    Attributes
    ----------
    alphabet
        The symbols.
    letters, offsets
        The letter indices of trace i are `letters[offsets[i]:offsets[i + 1]]`.
    labels, lines
        The `Label` and the line number of each trace.
    source
        The name of the file, for error messages.
    format
        The name of the file format.
    notices
        Messages for the user about how the file was interpreted.
    """

    alphabet: Alphabet
    letters: Ints
    offsets: Longs
    labels: Bytes
    lines: Ints
    source: str = ""
    format: str = ""
    notices: tuple[str, ...] = ()

    @classmethod
    def from_traces(cls, traces: Iterable[TraceTuple]) -> "Sample":
        """Build a sample from `traces`, without retaining an object for each.

        A trace whose line is 0 gets its 1-based index as its line.
        """
        symbol_indices: dict[str, int] = defaultdict(count().__next__)
        get_index = symbol_indices.__getitem__
        letters: list[int] = []
        offsets, labels, lines = [0], bytearray(), []
        for symbols, label, line in iter_with_checkpoints(traces):
            letters += map(get_index, symbols)
            offsets.append(len(letters))
            labels.append(label)
            lines.append(line or len(labels))
        alphabet = Alphabet.from_symbols(symbol_indices)
        return cls(
            alphabet,
            np.array(alphabet.encode_word(list(symbol_indices)), np.int32)[
                np.fromiter(letters, np.int32)
            ],
            np.array(offsets, np.int64),
            np.array(labels, np.uint8),
            np.array(lines, np.int32),
        )

    @classmethod
    def from_words(
        cls,
        accepted: Iterable[Sequence[str]] = (),
        rejected: Iterable[Sequence[str]] = (),
        unlabelled: Iterable[Sequence[str]] = (),
    ) -> "Sample":
        """Build a sample from lists of words.

        Parameters
        ----------
        accepted, rejected, unlabelled
            The words with each label. A word is a list of symbols, or a string with one character
            for each symbol.

        Returns
        -------
        Sample

        Raises
        ------
        InputError
            If an argument is a string instead of a list of words.
        """
        groups = {Label.ACCEPTED: accepted, Label.REJECTED: rejected, Label.UNLABELLED: unlabelled}
        for label, words in groups.items():
            if isinstance(words, str):
                raise InputError(f"`{label.name.lower()}` must be a list of words, got a string")
        return cls.from_traces(
            Trace([*map(str, word)], label) for label, words in groups.items() for word in words
        )

    def __repr__(self) -> str:
        counts = ((self.count_label(label), label.name.lower()) for label in Label)
        labels = ", ".join(f"{count:,} {name}" for count, name in counts if count) or "no traces"
        return f"<Sample: {labels}; {format_count(len(self.alphabet), 'symbol')}>"

    def __len__(self) -> int:
        return len(self.labels)

    def word(self, trace: int) -> Word:
        """Return the word of a trace.

        Parameters
        ----------
        trace
            The 0-based index of the trace.

        Returns
        -------
        Word
            A tuple of letter indices.
        """
        return tuple(self.letters[self.offsets[trace] : self.offsets[trace + 1]].tolist())

    def get_trace(self, trace: int) -> Trace:
        symbols = self.alphabet.decode_word(self.word(trace))
        return Trace(symbols, Label(int(self.labels[trace])), int(self.lines[trace]))

    def find_occurrences(self, word: WordLike) -> Longs:
        """Return the indices of the traces that equal `word`."""
        word = self.alphabet.normalize_word(word, allow_unknown=True)
        traces = np.flatnonzero(self.lengths == len(word))
        for position, letter in enumerate(word):
            traces = traces[self.letters[self.offsets[traces] + position] == letter]
        return traces

    def get_word_labels(self, symbols: WordLike) -> Bytes:
        """Return the label of each trace whose word is `symbols`."""
        return self.labels[self.find_occurrences(symbols)]

    def find_trace(self, word: WordLike) -> int | None:
        """Return the index of the first trace that equals `word`, or None."""
        return next(map(int, self.find_occurrences(word)), None)

    def translate_letters(self, alphabet: Alphabet) -> Longs:
        return self.alphabet.translate_letters(self.letters, alphabet)

    def count_label(self, label: Label) -> int:
        return int(np.count_nonzero(self.labels == label))

    @property
    def has_rejected(self) -> bool:
        return self.count_label(Label.REJECTED) > 0

    @cached_property
    def lengths(self) -> Longs:
        return np.diff(self.offsets)

    @cached_property
    def word_ids(self) -> Longs:
        """For each trace, the shortlex rank of its word among the distinct words."""
        data = self.letters.astype(">u4").tobytes()
        ends = (4 * self.offsets).tolist()
        words = [data[ends[i] : ends[i + 1]] for i in range(len(self))]
        rank = {word: i for i, word in enumerate(sorted(sorted(set(words)), key=len))}
        return np.fromiter(map(rank.__getitem__, words), np.int64, len(words))

    @property
    def distinct_word_count(self) -> int:
        return int(self.word_ids.max(initial=-1)) + 1

    def count_label_by_word(self, label: Label) -> Longs:
        """Return the number of traces with `label` for each distinct word."""
        return np.bincount(self.word_ids[self.labels == label], minlength=self.distinct_word_count)

    def select_traces(self, mask: Bools) -> "Sample":
        """Return the traces that `mask` selects, with unused symbols removed from the alphabet."""
        used, letters = np.unique(self.letters[np.repeat(mask, self.lengths)], return_inverse=True)
        return replace(
            self,
            alphabet=Alphabet(self.alphabet.decode_word(used)),
            letters=letters.astype(np.int32),
            offsets=np.concatenate([[0], np.cumsum(self.lengths[mask])]),
            labels=self.labels[mask],
            lines=self.lines[mask],
        )

    def with_traces(self, traces: Iterable[Trace]) -> "Sample":
        """Return a copy with `traces` appended on new lines.

        A trace is skipped if the sample already has its word with the same label.
        """
        other = Sample.from_traces(
            t for t in traces if t.label not in self.get_word_labels([*t.symbols])
        )
        lines = self.lines.max(initial=0) + np.arange(1, len(other) + 1, dtype=np.int32)
        return self.concatenate(replace(other, lines=lines))

    def concatenate(self, other: "Sample") -> "Sample":
        alphabet = Alphabet.from_symbols(self.alphabet.symbols + other.alphabet.symbols)
        letters = np.append(self.translate_letters(alphabet), other.translate_letters(alphabet))
        return replace(
            self,
            alphabet=alphabet,
            letters=letters.astype(np.int32),
            offsets=np.append(self.offsets, self.offsets[-1] + other.offsets[1:]),
            labels=np.append(self.labels, other.labels),
            lines=np.append(self.lines, other.lines),
        )

    def with_label(self, symbols: Sequence[str], label: Label | None) -> "Sample":
        """Return a copy in which every trace of the word `symbols` has `label`.

        A missing word is appended. If `label` is None, the word is removed.
        """
        if not all(isinstance(symbol, str) for symbol in symbols):
            symbols = self.alphabet.decode_word(self.alphabet.normalize_word(symbols))
        is_occurrence = np.isin(np.arange(len(self)), self.find_occurrences([*symbols]))
        if label is None:
            if not is_occurrence.any():
                alphabet = Alphabet.from_symbols(symbols)
                raise InputError(
                    f"{alphabet.spell(alphabet.encode_word(symbols))} is not in the sample"
                )
            return self.select_traces(~is_occurrence)
        if not is_occurrence.any():
            return self.with_traces([Trace(symbols, label)])
        if (self.labels[is_occurrence] == label).all():
            return self
        return replace(self, labels=np.where(is_occurrence, np.uint8(label), self.labels))

    def require_consistent(self) -> None:
        """Raise `ContradictionError` if a word is both accepted and rejected."""
        is_contradictory = (self.count_label_by_word(Label.ACCEPTED) > 0) & (
            self.count_label_by_word(Label.REJECTED) > 0
        )
        if not is_contradictory.any():
            return
        first = int(np.argmax(is_contradictory[self.word_ids]))
        is_occurrence = self.word_ids == self.word_ids[first]
        accepted = self.lines[is_occurrence & (self.labels == Label.ACCEPTED)][0]
        rejected = self.lines[is_occurrence & (self.labels == Label.REJECTED)][0]
        count_suffix = (
            f" ({is_contradictory.sum():,} words have both labels)"
            if is_contradictory.sum() > 1
            else ""
        )
        word = self.alphabet.spell(self.word(first))
        raise ContradictionError(
            f"line {accepted} accepts {word} but line {rejected} rejects it{count_suffix}",
            self.source,
        )

    def resolve_contradictions(self, policy: ContradictionPolicy) -> "Sample":
        """Return a copy in which no word is both accepted and rejected.

        The `policy` "drop" removes such words. "majority" removes only the traces with the minority
        label, or the whole word on a tie.
        """
        accepted = self.count_label_by_word(Label.ACCEPTED)[self.word_ids]
        rejected = self.count_label_by_word(Label.REJECTED)[self.word_ids]
        mask = (accepted == 0) | (rejected == 0)
        if policy == "majority":
            mask |= (accepted > rejected) & (self.labels != Label.REJECTED)
            mask |= (rejected > accepted) & (self.labels != Label.ACCEPTED)
        if mask.all():
            return self
        notice = f"Left out for contradictory labels: {(~mask).sum():,} of {len(self):,} traces."
        return self.select_traces(mask).with_notices(notice)

    def with_notices(self, *notices: str) -> "Sample":
        return replace(self, notices=(*self.notices, *notices))
