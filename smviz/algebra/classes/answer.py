"""The result of a class membership test, with its counterexample."""

from dataclasses import dataclass

from smviz.algebra.automaton import Automaton
from smviz.core.alphabet import Alphabet, Word
from smviz.core.sentence import Sentence, Term, format_list


@dataclass(frozen=True)
class Witness:
    """A counterexample to an identity or closure property that characterises a class."""

    equation: str
    values: dict[str, Word]
    """A word for each variable of the equation."""
    accepted: Word
    rejected: Word
    """`accepted` and `rejected` would have equal membership if the property held."""
    sides: tuple[Word, Word] | None = None
    """The two sides of the identity as words, with ω replaced by a sufficient exponent."""
    context: tuple[Word, Word] | None = None
    """The prefix and suffix that extend `sides` to `accepted` and `rejected`."""
    cycle: tuple[int, ...] = ()
    """The states of the minimal automaton that x permutes, if the language is not star-free."""

    @classmethod
    def from_context(
        cls,
        automaton: Automaton,
        equation: str,
        values: dict[str, Word],
        sides: tuple[Word, Word],
        context: tuple[Word, Word],
        cycle: tuple[int, ...] = (),
    ) -> "Witness":
        rejected, accepted = sorted(
            (context[0] + side + context[1] for side in sides), key=automaton.accepts
        )
        return cls(equation, values, accepted, rejected, sides, context, cycle)

    @classmethod
    def from_state(
        cls,
        automaton: Automaton,
        equation: str,
        values: dict[str, Word],
        sides: tuple[Word, Word],
        state: int,
        cycle: tuple[int, ...] = (),
    ) -> "Witness":
        """Build a witness from `sides` that lead from `state` to distinct states.

        `automaton` must be minimal.
        """
        end_states = automaton.read_word(sides[0], state), automaton.read_word(sides[1], state)
        suffix = automaton.find_suffix(end_states, lambda first, second: first != second)
        assert suffix is not None
        context = automaton.access_words[state], suffix
        return cls.from_context(automaton, equation, values, sides, context, cycle)

    @property
    def labelled_words(self) -> list[tuple[str, Word]]:
        """Each variable and each side of the equation, with its word."""
        if self.sides is None:
            return [*self.values.items(), ("✓", self.accepted), ("✕", self.rejected)]
        return [*self.values.items(), ("lhs", self.sides[0]), ("rhs", self.sides[1])]

    @property
    def words(self) -> tuple[Word, ...]:
        """The words whose elements a view should highlight."""
        return tuple(dict.fromkeys(word for _, word in self.labelled_words))

    def describe_sides(self, alphabet: Alphabet) -> Sentence:
        """Return the sentence that gives `sides` and `context`, or () if there are none."""
        if self.sides is None or self.context is None:
            return ()
        left, right = (
            Term(f"{name} = {alphabet.spell(word)}") for name, word in self.labelled_words[-2:]
        )
        sentence: Sentence = "The sides are ", left, " and ", right
        if any(self.context):
            sentence += ", in the context ", Term(alphabet.format_context(*self.context))
        return *sentence, "."

    def describe_violation(self, automaton: Automaton) -> Sentence:
        spell = automaton.alphabet.spell
        values = format_list(
            [Term(f"{name} = {spell(word)}") for name, word in self.values.items()]
        )
        return (
            f"The law “{self.equation}” fails for ", *values, ": ",
            Term(spell(self.accepted)), " is accepted but ",
            Term(spell(self.rejected)), " is rejected.",
        )  # fmt: skip


@dataclass(frozen=True)
class MembershipAnswer:
    member: bool | None
    """Whether the language is in the class, or None if that is undecided."""
    reason: Sentence
    witness: Witness | None = None
    """The counterexample of a negative answer. Only the trivial monoid, for Zp, has none."""
    via: str | None = None
    """The class from whose answer this one follows by inclusion, if any."""

    @classmethod
    def from_reason(cls, reason: str) -> "MembershipAnswer":
        return cls(True, (reason,))

    @classmethod
    def from_witness(
        cls, automaton: Automaton, witness: Witness, *introduction: str
    ) -> "MembershipAnswer":
        return cls(False, (*introduction, " ", *witness.describe_violation(automaton)), witness)

    @property
    def words(self) -> tuple[Word, ...]:
        return self.witness.words if self.witness else ()
