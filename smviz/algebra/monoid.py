"""The syntactic monoid of a regular language."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.breadth_first import find_shortest_cycle, find_shortest_word
from smviz.algebra.enumeration import Enumeration, MonoidTooLargeError
from smviz.algebra.language import Language, to_automaton
from smviz.algebra.limits import DEFAULT_MAX_ELEMENTS
from smviz.algebra.transformations import Rows, compose_transformations
from smviz.core.alphabet import Word, WordLike
from smviz.core.arguments import is_integer, require_index, require_type
from smviz.core.arrays import Bools, Ints
from smviz.core.cancelling import CancellationCheck, cancelled_by, checkpoint
from smviz.core.display import Displayable
from smviz.core.sentence import format_count


class Power(NamedTuple):
    element: int
    exponent: int


class Presentation(NamedTuple):
    rules: list[tuple[Word, Word]]
    """Pairs (word, smaller equivalent word), in shortlex order of their left sides."""
    rule_count: int


class Monoid(Displayable):
    """A syntactic monoid, as `syntactic_monoid` returns it.

    Elements are numbered in shortlex order of their least words, so 0 is λ. Methods accept an
    element as its number or as any of its words.

    Parameters
    ----------
    enumeration
        A completed enumeration of the transition monoid of a minimal DFA.
    """

    def __init__(self, enumeration: Enumeration) -> None:
        require_type("enumeration", enumeration, Enumeration, "call syntactic_monoid(language)")
        self._enumeration = enumeration
        size = len(enumeration)
        self.automaton, self.alphabet = enumeration.automaton, enumeration.automaton.alphabet
        self.right, self.left = enumeration.right[:size], enumeration.left[:size]
        """The Cayley graphs by [element, generator]; see `automaton.generators`."""
        self.transformations = enumeration.transformations
        """The target state in the minimal DFA, indexed by [element, state]."""

    def __repr__(self) -> str:
        elements = format_count(len(self), "element")
        return f"<Monoid: {elements}, {format_count(len(self.alphabet), 'symbol')}>"

    def __len__(self) -> int:
        return len(self.right)

    @cached_property
    def tables(self) -> Ints:
        """The Cayley graphs by [side, element, letter]."""
        return np.stack([self.right, self.left]).take(self.automaton.letter_class, axis=2)

    @cached_property
    def accepting(self) -> Bools:
        return self.automaton.accepting.take(self.transformations[:, 0])

    @cached_property
    def zero(self) -> int | None:
        """The absorbing element, which may be accepting, or None if there is none."""
        elements = np.arange(len(self))[:, None]
        zeros = np.flatnonzero(((self.right == elements) & (self.left == elements)).all(axis=1))
        return int(zeros[0]) if len(zeros) else None

    @cached_property
    def idempotents(self) -> Ints:
        """The idempotent elements, in ascending order."""
        batches: list[Ints] = []
        rows = self.transformations
        batch_size = max(2**20 // rows.shape[1], 1)
        for start in range(0, len(self), batch_size):
            batch_rows = np.ascontiguousarray(rows[start : start + batch_size])
            elements = np.arange(start, start + len(batch_rows), dtype=np.int32)
            # Testing two states first eliminates most elements cheaply.
            for states in slice(2), slice(None):
                keep = (
                    compose_transformations(batch_rows[:, states], batch_rows)
                    == batch_rows[:, states]
                ).all(axis=1)
                batch_rows, elements = batch_rows[keep], elements[keep]
            batches.append(elements)
        return np.concatenate(batches)

    @cached_property
    def is_idempotent(self) -> Bools:
        flags = np.zeros(len(self), np.bool_)
        flags[self.idempotents] = True
        return flags

    @cached_property
    def semigroup_start(self) -> int:
        """The first element of S, the elements of non-empty words: 0 if λ is one, or else 1."""
        return int(self.right.all())

    def find_nonempty_word(self, element: int) -> Word:
        """Return a shortest non-empty word of `element`, which must be in S."""
        if element:
            return self.get_word(element)
        cycle = find_shortest_cycle(0, lambda other: self.right[other].tolist())
        return self.automaton.get_generator_letters(cycle)

    def resolve_element(self, element: int | WordLike, parameter: str = "element") -> int:
        """Return the number of an element that is given by its number or by a word.

        Raises
        ------
        InputError
            If the number is out of range, or a symbol unknown. The message names `parameter`.
        TypeError
            If `element` is neither an integer nor a word.
        """
        if is_integer(element):
            return require_index(parameter, element, len(self))
        return self._follow_letters(
            self.alphabet.normalize_word(cast(WordLike, element), parameter), 0
        )

    def get_word(self, element: int | WordLike) -> Word:
        """Return the letter indices of the shortlex-least word of `element`."""
        return self._enumeration.get_word(self.resolve_element(element))

    def name(self, element: int | WordLike) -> str:
        """Return the shortlex-least word of an element as text.

        Parameters
        ----------
        element
            The element's number, or any of its words.

        Returns
        -------
        str

        Raises
        ------
        InputError
            If the number is out of range, or a symbol is unknown.
        """
        return self.alphabet.spell(self.get_word(element))

    def evaluate_word(self, word: WordLike, start: int = 0) -> int:
        """Return the element of `word`, multiplied on the left by the element `start`.

        Raises
        ------
        InputError
            If `word` is not a word over `alphabet` (see `Alphabet.normalize_word`).
        """
        start = self.resolve_element(start, "start")
        return self._follow_letters(self.alphabet.normalize_word(word), start)

    def _follow_letters(self, letters: Word, element: int) -> int:
        for letter in letters:
            element = self.right.item(element, self.automaton.letter_class.item(letter))
        return element

    def accepts(self, word: WordLike) -> bool:
        """Return whether `word` is in the language, as `Automaton.accepts` does."""
        return self.automaton.accepts(word)

    def multiply_elements(self, x: int | WordLike, y: int | WordLike) -> int:
        """Return the element x·y."""
        x, y = self.resolve_element(x, "x"), self.resolve_element(y, "y")
        return self._follow_letters(self._enumeration.get_word(y), x)

    def multiply_arrays(self, xs: Ints, ys: Ints) -> Ints:
        """Return the broadcast products `xs`·`ys`. O(products × the longest word in `ys`)."""
        xs = xs + np.zeros_like(ys)
        while ys.any():
            products = self.right.take(xs * self.right.shape[1] + self._enumeration.first.take(ys))
            xs, ys = np.where(ys > 0, products, xs), self._enumeration.suffix.take(ys)
        return xs

    def compute_table_row(self, x: int | WordLike) -> Ints:
        """Return the row of `x` in the multiplication table. O(elements × the length of `x`)."""
        row = np.arange(len(self), dtype=np.int32)
        for generator in reversed(self._enumeration.get_generators(self.resolve_element(x, "x"))):
            row = self.left[row, generator]
        return row

    def compute_table_column(self, y: int | WordLike) -> Ints:
        """Return the column of `y` in the multiplication table. O(elements × the length of `y`)."""
        column = np.arange(len(self), dtype=np.int32)
        for generator in self._enumeration.get_generators(self.resolve_element(y, "y")):
            column = self.right[column, generator]
        return column

    def compute_table(self) -> Rows:
        """Return x·y by [x, y], in the smallest integer type. O(elements²)."""
        table = np.empty((len(self), len(self)), np.min_scalar_type(len(self)))
        table[0] = np.arange(len(self))
        left_columns = self.left.T.astype(np.intp, order="C")
        prefixes, lasts = self._enumeration.prefix, self._enumeration.last
        for x in range(1, len(self)):
            checkpoint()
            table[x] = table[prefixes[x]].take(left_columns[lasts[x]])  # (p·a)·y = p·(a·y)
        return table

    def list_computed_edges(self) -> Ints:
        """Return the pairs (x, generator), x ≠ λ, whose product is a new element or a rule.

        They are in shortlex order. The word of any other product contains a rule's left side.
        """
        reduced = self._enumeration.reduced[: len(self)]
        edges = np.argwhere(reduced[self._enumeration.suffix[1 : len(self)]]).astype(np.int32)
        edges[:, 0] += 1
        return edges

    def compute_idempotent_power(self, x: int | WordLike) -> Power:
        """Return the idempotent power of `x`, with the least exponent from 1 that gives it."""
        x = self.resolve_element(x, "x")
        word, power, exponent = self.get_word(x), x, 1
        while not self.is_idempotent[power]:
            power, exponent = self._follow_letters(word, power), exponent + 1
        return Power(power, exponent)

    def compute_presentation(self, limit: int | None = None) -> Presentation:
        """Return the first `limit` rules of the reduced confluent rewriting system.

        O(elements × generators).
        """
        enumeration, automaton = self._enumeration, self.automaton
        letters = ((letter,) for letter in range(len(self.alphabet)))
        rules: list[tuple[Word, Word]] = [
            (word, least)
            for word in letters
            if (least := self.get_word(self.evaluate_word(word))) != word
        ]
        edges = self.list_computed_edges()
        edges = edges[~enumeration.reduced[edges[:, 0], edges[:, 1]]]
        total = len(rules) + len(edges)
        rules += [
            ((*self.get_word(x), automaton.generators[a]), self.get_word(self.right.item(x, a)))
            for x, a in edges[:limit].tolist()
        ]
        return Presentation(rules[:limit], total)


def syntactic_monoid(
    automaton: Language, cap: int = DEFAULT_MAX_ELEMENTS, check: CancellationCheck | None = None
) -> Monoid:
    """Return the transition monoid of a language's minimal complete DFA.

    Parameters
    ----------
    automaton
        An `Automaton`, `Model`, `Monoid` or `Analysis`, or a finished `Learner` or `Search`.
    cap
        The maximum number of elements.
    check
        Called between batches. It may raise to cancel.

    Returns
    -------
    Monoid

    Raises
    ------
    MonoidTooLargeError
        If the monoid exceeds `cap` or another limit.
    TypeError
        If `automaton` is not a language.
    """
    enumeration = Enumeration(to_automaton(automaton, "automaton").minimize(), cap)
    with cancelled_by(check):
        enumeration.run()
    return Monoid(enumeration)


def to_monoid(language: Language, parameter: str = "monoid") -> Monoid:
    """Return the syntactic monoid of `language`, enumerating it only if `language` lacks it."""
    monoid = getattr(language, "monoid", language)
    if isinstance(monoid, Monoid):
        return monoid
    if limit_message := getattr(language, "limit_message", None):  # an `Analysis`
        raise MonoidTooLargeError(limit_message)
    return syntactic_monoid(to_automaton(language, parameter))


def separating_context(
    monoid: Language, x: int | WordLike, y: int | WordLike
) -> tuple[Word, Word] | None:
    """Return shortest words l and r such that exactly one of l·x·r and l·y·r is accepted.

    Parameters
    ----------
    monoid
        An `Automaton`, `Model`, `Monoid` or `Analysis`, or a finished `Learner` or `Search`.
    x, y
        Two words. For a `Monoid`, they may also be element numbers.

    Returns
    -------
    tuple of Word or None
        The letter indices of l and r, or None if `x` and `y` are the same element.

    Raises
    ------
    InputError
        If `x` or `y` has an unknown symbol or is out of range.
    TypeError
        If an argument has another type.
    """
    if isinstance(monoid, Monoid):
        x, y = monoid.resolve_element(x, "x"), monoid.resolve_element(y, "y")
        return find_separating_context(monoid.automaton, monoid.get_word(x), monoid.get_word(y))
    automaton = to_automaton(monoid, "monoid").minimize()
    normalize = automaton.alphabet.normalize_word
    return find_separating_context(
        automaton, normalize(cast(WordLike, x), "x"), normalize(cast(WordLike, y), "y")
    )


def find_separating_context(automaton: Automaton, x: Word, y: Word) -> tuple[Word, Word] | None:
    """Return `separating_context` for the words `x` and `y` of the minimal `automaton`.

    O(pairs of states × generators).
    """
    after_x, after_y = (
        automaton.compute_transformation(x).tolist(),
        automaton.compute_transformation(y).tolist(),
    )
    if after_x == after_y:
        return None

    # A node is one state while the left word is read, and a pair after one more step for x and y.
    def get_successors(node: tuple[int, ...]) -> Iterable[tuple[int, ...]]:
        if len(node) == 2:
            return automaton.get_pair_successors((node[0], node[1]))
        return [
            *zip(automaton.generator_table[node[0]].tolist()),
            (after_x[node[0]], after_y[node[0]]),
        ]

    accepts = automaton.accepting.item
    start: tuple[int, ...] = (0,)
    path = find_shortest_word(
        [start], get_successors, lambda node: accepts(node[0]) != accepts(node[-1])
    )
    assert path
    middle = path.word.index(len(automaton.generators))
    left, right = path.word[:middle], path.word[middle + 1 :]
    return automaton.get_generator_letters(left), automaton.get_generator_letters(right)
