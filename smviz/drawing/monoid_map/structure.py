"""The data that the maps draw: a monoid, learned Cayley graphs, or a partial enumeration."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.cayley import CayleyGraphs, Square
from smviz.algebra.enumeration import Enumeration, MonoidTooLargeError
from smviz.algebra.green import MAX_ORDERED_CLASSES, Green
from smviz.algebra.monoid import Monoid
from smviz.algebra.partition import find_first_members, group_equal_rows
from smviz.core.alphabet import Alphabet, Word
from smviz.core.arrays import Bools, Ints
from smviz.core.cancelling import checkpoint
from smviz.core.sample import Label
from smviz.core.sentence import format_count
from smviz.core.word_graph import LEFT, RIGHT
from smviz.drawing.aliases import Aliases, get_aliases
from smviz.drawing.figure import NodeShape
from smviz.drawing.palette import CATEGORY_COUNT
from smviz.drawing.text import elide_text
from smviz.learning.model import Model

MAX_NAME_LENGTH = 48
MAX_CACHED_NAMES = 20_000
MAX_LABEL_LENGTH = 14


class GreenClasses(NamedTuple):
    """Green's relations, by element."""

    r: Ints
    l: Ints  # noqa: E741
    j: Ints
    is_idempotent: Bools
    ranks: Ints
    """By J-class: the length of the longest chain from the identity's class."""
    order_edges: Ints
    """Pairs (upper, lower) that generate the J-order; the covering pairs if they are known."""

    @classmethod
    def from_green(cls, green: Green, elements: Ints | slice = slice(None)) -> "GreenClasses":
        """Index the relations by position in `elements`."""
        edges = green.covers if green.counts.j <= MAX_ORDERED_CLASSES else green.j_order_edges
        return cls(
            green.r[elements],
            green.l[elements],
            green.j[elements],
            green.monoid.is_idempotent[elements],
            green.ranks,
            edges,
        )


@dataclass(eq=False)
class CayleyData:
    """Two Cayley graphs on elements in shortlex order. Letters that act alike share a generator."""

    alphabet: Alphabet
    letter_generators: Ints
    tables: tuple[Ints, Ints]
    """By side: the target of each [element, generator], or -1 if it is unknown."""
    accepting: Bools
    word_lengths: Ints
    get_word: Callable[[int], Word | None]
    """Returns None for a zero that was added to learned graphs."""
    zero: int | None = None
    classes: GreenClasses | None = None
    """None unless the graphs are a whole monoid."""
    model: Model | None = None
    """The model, for learned graphs."""
    _names: dict[int, str] = field(default_factory=dict, repr=False)

    @classmethod
    def from_green(cls, green: Green) -> "CayleyData":
        """Return the structure of a whole monoid."""
        monoid = green.monoid
        level_starts = [0, 1]
        while level_starts[-1] < len(monoid):
            level_starts.append(int(monoid.right[level_starts[-2] : level_starts[-1]].max()) + 1)
        return cls(
            monoid.alphabet,
            monoid.automaton.letter_class,
            (monoid.right, monoid.left),
            monoid.accepting,
            _compute_word_lengths(level_starts),
            monoid.get_word,
            monoid.zero if len(monoid) > 1 else None,
            GreenClasses.from_green(green),
        )

    @classmethod
    def from_enumeration(cls, enumeration: Enumeration) -> "CayleyData":
        """Return the elements that `enumeration` found before it exceeded a limit."""
        count, automaton = len(enumeration), enumeration.automaton
        prefixes, level_starts = enumeration.prefix[:count], [0, 1]
        while level_starts[-1] < count:
            level_starts.append(int(prefixes.searchsorted(np.int32(level_starts[-1]))))
        # The last two levels have unfinished rows. Only the edges that spell a word are known.
        finished_count = level_starts[max(len(level_starts) - 3, 0)]
        right, left = enumeration.right[:count].copy(), enumeration.left[:count].copy()
        right[finished_count:] = left[finished_count:] = -1
        elements = np.arange(1, count)
        right[prefixes[1:], enumeration.last[1:count]] = elements
        left[enumeration.suffix[1:count], enumeration.first[1:count]] = elements
        return cls(
            automaton.alphabet,
            automaton.letter_class,
            (right, left),
            automaton.accepting[enumeration.transformations[:, 0]],
            _compute_word_lengths(level_starts),
            enumeration.get_word,
        )

    @classmethod
    def from_model(cls, model: Model) -> "CayleyData":
        """Return the learned graphs of `model`, with missing edges sent to the zero."""
        cayley = model.cayley
        columns = np.where(cayley.is_learned, cayley.tables, -1).reshape(2 * len(cayley), -1)
        letter_generators = group_equal_rows(np.ascontiguousarray(columns.T))
        right, left = cayley.tables[:, :, find_first_members(letter_generators)]
        lengths = np.diff(model.name_offsets).astype(np.int32)
        return cls(
            model.alphabet,
            letter_generators,
            (right, left),
            cayley.accepting,
            np.append(lengths, lengths.max() + 1)[: len(cayley)],
            lambda element: model.get_word(element) if element < len(model) else None,
            _find_learned_zero(cayley),
            _compute_learned_classes(model) if cayley.verdict.is_monoid else None,
            model,
        )

    def __len__(self) -> int:
        return len(self.accepting)

    @property
    def generator_count(self) -> int:
        return int(self.tables[RIGHT].shape[1])

    @cached_property
    def generator_letters(self) -> list[list[int]]:
        """The letters of each generator."""
        letters: list[list[int]] = [[] for _ in range(self.generator_count)]
        for letter, generator in enumerate(self.letter_generators.tolist()):
            letters[generator].append(letter)
        return letters

    @cached_property
    def aliases(self) -> Aliases:
        return get_aliases(self.alphabet)

    @property
    def is_partial(self) -> bool:
        """Whether these are only the first elements of a monoid."""
        return self.model is None and self.classes is None

    @property
    def failing_square(self) -> Square | None:
        """The square that the verdict cites."""
        return self.model.cayley.verdict.square if self.model else None

    @property
    def is_contradictory(self) -> bool:
        """Whether a square of four learned edges fails. Missing edges are then not drawn."""
        return self.model is not None and self.model.cayley.verdict.kind == "contradictory"

    @property
    def unused_zero(self) -> int | None:
        """The added zero of contradictory graphs, which no drawn edge reaches."""
        is_unused = self.model and self.is_contradictory and self.model.cayley.zero_added
        return self.zero if is_unused else None

    def is_edge_learned(self, side: int, element: int, generator: int) -> bool:
        """Return False for an edge that the sample lacks and that was sent to the zero."""
        letter = self.generator_letters[generator][0]
        return self.model is None or bool(self.model.cayley.is_learned[side, element, letter])

    def get_name(self, element: int) -> str:
        """Return the label of `element`: 0 for the zero, or else its word with powers."""
        if (name := self._names.get(element)) is None:
            word = None if element == self.zero else self.get_word(element)
            if word is None:
                name = "0 (zero)" if "0" in self.aliases.names else "0"
            else:
                name = elide_text(self.aliases.spell(word), MAX_NAME_LENGTH)
            if len(self._names) >= MAX_CACHED_NAMES:
                self._names.clear()
            self._names[element] = name
        return name

    def get_shape(self, element: int) -> NodeShape:
        if self.accepting[element]:
            return "accepting"
        if self.model is None:
            return "rejecting"
        is_labelled = element < len(self.model) and self.model.labels[element] == Label.REJECTED
        return "rejecting" if is_labelled else "unlabelled"

    def format_generators(self, generators: Iterable[int]) -> str:
        """Return the letters of `generators` as a short label."""
        letters = (letter for index in generators for letter in self.generator_letters[index])
        return self.aliases.format_letters(letters, MAX_LABEL_LENGTH)

    def compute_path(self, word: Word, side: int = RIGHT, start: int = 0) -> list[int]:
        """Return the elements passed as each letter is added on `side`. Unknown ones are -1."""
        path = [start]
        for letter in word:
            generator = self.letter_generators[letter]
            path.append(self.tables[side].item(path[-1], generator) if path[-1] >= 0 else -1)
        return path

    @cached_property
    def component_categories(self) -> list[Ints]:
        """By side: a colour index for each element's SCC, or -1 if the SCC has one element."""
        if self.model is None:
            return [np.broadcast_to(np.int32(-1), len(self))] * 2
        categories = []
        for components in self.model.cayley.components:
            sizes = np.bincount(components)
            size_ranks = np.argsort(np.argsort(-sizes, kind="stable")) % CATEGORY_COUNT
            categories.append(np.where(sizes > 1, size_ranks, -1).astype(np.int32)[components])
        return categories

    @cached_property
    def failing_square_counts(self) -> Ints:
        """For each element q, the number of letter pairs (a, b) with (a·q)·b ≠ a·(q·b)."""
        counts = np.zeros(len(self), np.int32)
        if self.model and self.failing_square:
            for letter in range(len(self.alphabet)):
                checkpoint()
                states = np.arange(len(self), dtype=np.int32)
                if self.is_contradictory:
                    states = states[self.model.cayley.is_learned[LEFT, :, letter]]
                counts[states] += _test_squares(self.model.cayley, letter, states).sum(axis=1)
        return counts

    def find_failing_square(self, element: int) -> Square | None:
        """Return the first failing square that starts at `element`."""
        if self.model and self.failing_square_counts[element]:
            for letter in range(len(self.alphabet)):
                fails = _test_squares(self.model.cayley, letter, np.array([element], np.int32))[0]
                if fails.any():
                    return self.model.cayley.compute_square(letter, element, int(fails.argmax()))
        return None

    def describe_element(self, element: int) -> str:
        """Return the plain-text tooltip of `element`."""
        word = self.get_word(element)
        if word is None:
            return "The zero, added for the edges that the sample lacks"
        facts: list[str] = [self.get_shape(element)]
        if self.classes and self.classes.is_idempotent[element]:
            facts.append("idempotent")
        if element == self.zero:
            facts.append("the zero")
        lines = [elide_text(self.alphabet.spell(word), 200), ", ".join(facts)]
        if classes := self.classes:
            numbers = zip("JRL", (classes.j, classes.r, classes.l), strict=True)
            lines.append(", ".join(f"{name}{ids[element] + 1}" for name, ids in numbers))
        if square := self.find_failing_square(element):
            count = format_count(int(self.failing_square_counts[element]), "failing square")
            a, b = self.aliases.names[square.a], self.aliases.names[square.b]
            name, first, second = map(self.get_name, (element, square.aq_b, square.a_qb))
            lines.append(f"{count}: ({a}·{name})·{b} = {first}, but {a}·({name}·{b}) = {second}")
        return "\n".join(lines)


def _compute_word_lengths(level_starts: list[int]) -> Ints:
    return np.repeat(np.arange(len(level_starts) - 1, dtype=np.int32), np.diff(level_starts))


def _find_learned_zero(cayley: CayleyGraphs) -> int | None:
    """Return the target of the missing edges or else, in a monoid, an accepting zero."""
    zero = cayley.zero
    if zero is None and cayley.verdict.is_monoid:
        is_absorbing = (cayley.tables == np.arange(len(cayley))[:, None]).all(axis=(0, 2))
        zero = int(is_absorbing.argmax())
    return zero or None  # the identity keeps its name


def _compute_learned_classes(model: Model) -> GreenClasses | None:
    """Return Green's relations of a learned monoid, or None if it exceeds the memory limit."""
    cayley = model.cayley
    enumeration = Enumeration(Automaton(model.alphabet, cayley.tables[RIGHT], cayley.accepting))
    with suppress(MonoidTooLargeError):
        enumeration.run()
        # The monoid acts on itself, so each transformation is determined by its image of λ.
        elements = np.argsort(enumeration.transformations[:, 0]).astype(np.int32)
        return GreenClasses.from_green(Green(Monoid(enumeration)), elements)
    return None


def _test_squares(cayley: CayleyGraphs, letter: int, states: Ints) -> Bools:
    """Return whether (`letter`·q)·b ≠ `letter`·(q·b), by [q in `states`, b].

    In contradictory graphs, only squares of four learned edges count.
    """
    right, left = cayley.tables
    prepended, appended = left[states, letter], right[states]
    fails: Bools = right[prepended] != left[appended, letter]
    if cayley.verdict.kind == "contradictory":
        has_right, has_left = cayley.is_learned
        fails &= has_left[states, letter, None] & has_right[states]
        fails &= has_right[prepended] & has_left[appended, letter]
    return fails
